//! `copy --resume`.

use std::sync::atomic::{AtomicUsize, Ordering};

use typehop_test_support::{Database, Mariadb, Outcome, Postgresql, Proxy, Sandbox, Sqlite, Verdict};

use super::{assert_same, big_table, is_commit};
use crate::{copy, with};

const ROWS: u32 = 60_000;
const SMALL: &str = "CREATE TABLE a (id int PRIMARY KEY); INSERT INTO a VALUES (1), (2);";

/// A copy whose connection is cut after so many commits into the table where its rows wait.
fn cut_short(source: &dyn Database, target: &dyn Database, flags: &[&str], loads: usize) -> Outcome {
    let seen = AtomicUsize::new(0);
    let proxy = Proxy::start(target.url(), move |statement| {
        let has_begun =
            seen.load(Ordering::SeqCst) > 0 || statement.contains("_typehop_kept") && statement.starts_with("CREATE");
        let counts = has_begun && (is_commit(statement) || seen.load(Ordering::SeqCst) == 0);
        if seen.fetch_add(usize::from(counts), Ordering::SeqCst) > loads { Verdict::CutBefore } else { Verdict::Pass }
    });
    Sandbox::new().run(&[&["copy", source.url(), &proxy.url, "--resume"], flags].concat())
}

#[test]
fn a_copy_goes_on_inside_a_table_and_ends_equal_to_the_source_as_it_is_then() {
    let routes: [[Box<dyn Database>; 2]; 3] = [
        [Box::new(Postgresql::new()), Box::new(Postgresql::new())],
        [Box::new(Mariadb::new()), Box::new(Mariadb::new())],
        [Box::new(Sqlite::new()), Box::new(Postgresql::new())],
    ];
    for [source, target] in routes {
        source.sql(&format!("{SMALL} {}", big_table(ROWS)));
        cut_short(&*source, &*target, &[], 9).exits(1);
        assert!(target.tables().contains(&"a".into()) && !target.tables().contains(&"big".into()));
        source.sql(
            "UPDATE big SET n = NULL WHERE id IN (7, 59000); DELETE FROM big WHERE id IN (300, 58000);
             INSERT INTO big VALUES (-1, 0, ''); DELETE FROM a WHERE id = 1",
        );
        let report = copy(&*source, &*target, &["--resume", "--verify", "--json"]).succeeds().json();
        let resumed = report["findings"].as_array().unwrap().iter().find(|it| it["code"] == "resumed").unwrap();
        assert!(!resumed["message"].as_str().unwrap().contains(" 0 rows"), "{resumed}");
        ["a", "big"].iter().for_each(|table| assert_same(&*source, &*target, table));
        assert_eq!(target.tables(), ["a", "big"]);
        assert!(target.try_sql("INSERT INTO big (id) VALUES (1)").is_err());
    }
}

#[test]
fn rows_that_arrived_are_not_sent_again() {
    let (source, target): (Postgresql, _) = (with(&big_table(ROWS)), Postgresql::new());
    let proxy = Proxy::start(source.url(), |_| Verdict::Pass);
    Sandbox::new().run(&["copy", &proxy.url, Postgresql::new().url()]).succeeds();
    let whole = proxy.bytes();
    let through = |target: &str| Sandbox::new().run(&["copy", &proxy.url, target, "--resume"]);
    let at_the_end =
        Proxy::start(target.url(), |it| if it.contains("RENAME") { Verdict::CutBefore } else { Verdict::Pass });
    through(&at_the_end.url).exits(1);
    let before = proxy.bytes();
    through(target.url()).succeeds();
    assert!(proxy.bytes() - before < whole / 10);
    assert_same(&source, &target, "big");
}

#[test]
fn a_replace_shows_the_old_rows_until_it_is_done() {
    let source: Postgresql = with(&big_table(ROWS));
    let target: Mariadb = with(&big_table(3));
    cut_short(&source, &target, &["--mode", "replace"], 5).exits(1);
    assert_eq!(target.value("SELECT count(*) FROM big"), "3");
    copy(&source, &target, &["--mode", "replace", "--resume"]).succeeds();
    assert_same(&source, &target, "big");
}

#[test]
fn a_table_that_no_unfinished_copy_made_is_left_alone() {
    let (source, target): (Postgresql, _) = (with(SMALL), Sqlite::new());
    (0..2).for_each(|_| _ = copy(&source, &target, &["--resume"]).succeeds());
    target.sql("INSERT INTO a VALUES (3)");
    copy(&source, &target, &["--resume"]).exits(4).says(&["already exists"]);
    assert_eq!(target.value("SELECT count(*) FROM a"), "3");
    copy(&source, &target, &["--resume", "--mode", "append"]).exits(2);
}

#[test]
fn a_failed_copy_has_no_claim_on_what_it_did_not_make_or_another_run_finished() {
    let source: Sqlite =
        with(&format!("{SMALL} CREATE TABLE b (d date); INSERT INTO b VALUES ('junk'); CREATE TABLE c (n int)"));
    let target = Postgresql::new();
    copy(&source, &target, &["--resume"]).exits(4);
    source.sql("UPDATE b SET d = NULL");
    target.sql("CREATE TABLE c (n bigint); INSERT INTO c VALUES (7)");
    copy(&source, &target, &["--resume", "--table", "c"]).exits(4).says(&["already exists"]);
    copy(&source, &target, &["--table", "a", "--mode", "replace"]).succeeds();
    target.sql("INSERT INTO a VALUES (9)");
    copy(&source, &target, &["--resume", "--table", "a"]).exits(4).says(&["already exists"]);
    assert_eq!(target.lines("SELECT max(id) FROM a UNION ALL SELECT n FROM c"), ["9", "7"]);
}
