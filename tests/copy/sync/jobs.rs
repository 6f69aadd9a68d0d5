//! `--jobs` on one large table.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use typehop_test_support::{Database, Mariadb, Postgresql, Proxy, Sandbox, Verdict};

use super::{assert_same, big_table, is_commit};
use crate::{copy, one_of_each, with};

const ROWS: u32 = 40_000;

/// The source is changed when its first range is asked for, so a lane with a snapshot of its own would see that.
#[test]
fn the_ranges_of_each_command_are_of_one_snapshot() {
    let sources: [Arc<dyn Database>; 2] = [Arc::new(Postgresql::new()), Arc::new(Mariadb::new())];
    for source in sources {
        source.sql(&big_table(ROWS));
        for target in one_of_each() {
            let (ranges, changed) = (Arc::new(Mutex::new(0)), source.clone());
            let seen = ranges.clone();
            let proxy = Proxy::start(source.url(), move |statement| {
                if statement.contains("note") && statement.contains(" >= ") {
                    let mut seen = seen.lock().unwrap();
                    *seen += 1;
                    if *seen == 1 {
                        changed.sql("UPDATE big SET n = n + 1 WHERE id % 1000 = 0");
                    }
                }
                Verdict::Pass
            });
            let before = source.value("SELECT sum(n) FROM big");
            let run = |command| Sandbox::new().run(&[command, &proxy.url, target.url(), "--jobs", "4"]);
            run("copy").succeeds();
            assert_eq!(target.value("SELECT sum(n) FROM big"), before);
            assert_ne!(source.value("SELECT sum(n) FROM big"), before);
            let mut split = *ranges.lock().unwrap();
            for (command, code) in [("verify", 4), ("sync", 0), ("verify", 0)] {
                run(command).exits(code);
                assert!(std::mem::replace(&mut split, *ranges.lock().unwrap()) + 3 <= split, "{command}");
            }
            assert_same(&*source, &*target, "big");
        }
    }
}

#[test]
fn a_table_arrives_whole_or_not_at_all() {
    let source: Postgresql = with(&big_table(ROWS));
    let targets: [Box<dyn Database>; 2] = [Box::new(Postgresql::new()), Box::new(Mariadb::new())];
    for target in targets {
        let commits = AtomicUsize::new(0);
        let proxy = Proxy::start(target.url(), move |statement| {
            let is_third = is_commit(statement) && commits.fetch_add(1, Ordering::SeqCst) == 2;
            if is_third { Verdict::CutBefore } else { Verdict::Pass }
        });
        Sandbox::new().run(&["copy", source.url(), &proxy.url, "--jobs", "4"]).exits(1);
        assert!(!target.tables().contains(&"big".into()));
        target.sql("CREATE TABLE big (id int PRIMARY KEY, n int CHECK (n < 96), note varchar(40)); INSERT INTO big VALUES (0, 0, '')");
        assert_ne!(copy(&source, &*target, &["--jobs", "4", "--mode", "replace"]).code, Some(0));
        assert_eq!((target.lines("SELECT id FROM big"), target.tables()), (vec!["0".into()], vec!["big".into()]));
    }
}

#[test]
fn a_table_made_by_several_jobs_is_the_same_table() {
    let source: Postgresql = with(&format!(
        "{} ALTER TABLE big ADD seq serial, ADD ident int GENERATED ALWAYS AS IDENTITY, ADD UNIQUE (note), ADD CHECK (n >= 0);
         CREATE INDEX by_n ON big (n); CREATE INDEX by_note ON big (lower(note)); COMMENT ON TABLE big IS 'large'",
        big_table(ROWS)
    ));
    let shape = "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
        UNION ALL SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'big'::regclass
        UNION ALL SELECT sequencename || last_value FROM pg_sequences
        UNION ALL SELECT obj_description('big'::regclass) ORDER BY 1";
    let [one, several] = ["1", "4"].map(|jobs| {
        let target = Postgresql::new();
        copy(&source, &target, &["--jobs", jobs, "--verify"]).succeeds();
        target.lines(shape)
    });
    assert_eq!(one, several);
}

#[test]
fn a_window_sees_the_whole_table_with_several_jobs() {
    let (source, target, sandbox): (Postgresql, _, _) = (with(&big_table(ROWS)), Postgresql::new(), Sandbox::new());
    sandbox.write("spec.yaml", "fields: {require: {n: {expression: \"(row_number() over (order by id))::int\"}}}");
    sandbox.run(&["copy", source.url(), target.url(), "--spec", "spec.yaml", "--jobs", "4"]).succeeds();
    assert_eq!(target.value("SELECT count(DISTINCT n) FROM big"), source.value("SELECT count(*) FROM big"));
}

#[test]
fn keys_of_text_are_split_and_an_assessment_counts_every_misfit() {
    let source: Postgresql = with(
        "CREATE TABLE t (k text COLLATE \"und-x-icu\", part int, at date, PRIMARY KEY (k, part));
         INSERT INTO t SELECT CASE n % 2 WHEN 0 THEN upper(md5(n::text)) ELSE 'é''' || md5(n::text) END, n,
           CASE n % 1000 WHEN 0 THEN 'infinity'::date END FROM generate_series(1, 30000) n; ANALYZE t",
    );
    let target = Postgresql::new();
    copy(&source, &target, &["--jobs", "4"]).succeeds();
    assert_same(&source, &target, "t");
    let report = Sandbox::new().run(&["assess", source.url(), Mariadb::new().url(), "--jobs", "4", "--json"]).json();
    let misfit = report["findings"].as_array().unwrap().iter().find(|it| it["code"] == "misfit").unwrap();
    assert_eq!(misfit["count"], 30);
}
