//! `verify` counts and lists every row that differs, and allows for those that were set aside.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use typehop_test_support::{Database, Mariadb, Outcome, Postgresql, Proxy, Sandbox, Sqlite, Verdict, repository};

use crate::{copy, one_of_each, verify, with};

fn run(sandbox: &Sandbox, command: &str, ends: [&dyn Database; 2], flags: &[&str]) -> Outcome {
    sandbox.run(&[&[command, ends[0].url(), ends[1].url(), "--json"], flags].concat())
}

/// Missing, extra, changed and rejected.
fn counts(table: &Value) -> [u64; 4] {
    ["missing", "extra", "changed", "rejected"].map(|count| table[count].as_u64().unwrap())
}

fn first_counts(outcome: Outcome) -> [u64; 4] {
    counts(&outcome.json()["tables"][0])
}

fn sorted_lines(text: &str) -> Vec<&str> {
    let mut lines = Vec::from_iter(text.lines());
    lines.sort_unstable();
    lines
}

/// A key and a value.
type Row = [Option<String>; 2];

/// The source's rows that have no equal in the target.
fn without_equals(source: &[Row], target: &[Row]) -> Vec<Row> {
    let mut left = source.to_vec();
    for row in target {
        left.iter().position(|own| own == row).map(|at| left.swap_remove(at));
    }
    left.sort();
    left
}

fn fill(database: &dyn Database, table: &str, rows: &[Row]) {
    let literal = |value: &Option<String>| value.as_ref().map_or("NULL".into(), |text| format!("'{text}'"));
    let rows = Vec::from_iter(rows.iter().map(|[key, value]| format!("({}, {})", literal(key), literal(value))));
    database
        .sql(&format!("CREATE TABLE {table} (k varchar(9), v integer); INSERT INTO {table} VALUES {}", rows.join(",")));
}

/// Keys repeat, are NULL, and differ only in what a collation may ignore.
fn random_rows(chance: &mut fastrand::Rng) -> [Vec<Row>; 2] {
    let keys = chance.usize(1..200);
    let row = |chance: &mut fastrand::Rng| {
        let key =
            format!("{}{}{}", ["a", "A", "á"][chance.usize(..3)], chance.usize(..keys), ["", " "][chance.usize(..2)]);
        [(chance.f64() > 0.05).then_some(key), (chance.f64() > 0.1).then(|| chance.i32(-2..3).to_string())]
    };
    let source = Vec::from_iter((0..chance.usize(1..300)).map(|_| row(chance)));
    let mut target = source.clone();
    for _ in 0..chance.usize(..100) {
        let at = chance.usize(..target.len());
        match chance.u8(..4) {
            0 if target.len() > 1 => _ = target.swap_remove(at),
            1 => target.push(target[at].clone()),
            2 => target[at][1] = row(chance)[1].clone(),
            _ => target.push(row(chance)),
        }
    }
    chance.shuffle(&mut target);
    [source, target]
}

/// The rows that a diff file has for one side of a table.
fn listed(lines: &[Value], table: &str, side: &str) -> Vec<Row> {
    let row = |line: &Value| {
        let key = if line["kind"] == "changed" { &line["key"] } else { &line[side] };
        [&key["k"], &line[side]["v"]].map(|value| value.as_str().map(String::from))
    };
    let mut rows = Vec::from_iter(lines.iter().filter(|line| line["table"] == table && !line[side].is_null()).map(row));
    rows.sort();
    rows
}

#[test]
fn the_counts_and_the_file_are_a_plain_models_on_every_route() {
    let mut chance = fastrand::Rng::with_seed(18);
    let sandbox = Sandbox::new();
    let tables = ["t0", "t1", "t2", "t3"].map(|table| (table, random_rows(&mut chance)));
    let [sources, targets] = [0, 1].map(|side| {
        let databases = one_of_each();
        for database in &databases {
            tables.iter().for_each(|(table, rows)| fill(database.as_ref(), table, &rows[side]));
        }
        databases
    });
    let routes = sources.iter().flat_map(|source| targets.iter().map(|target| [source.as_ref(), target.as_ref()]));
    for (ends, key) in routes.flat_map(|ends| [(ends, &["--key", "k"][..]), (ends, &[])]) {
        let report = run(&sandbox, "verify", ends, &[key, &["--diff", "d.jsonl"]].concat()).exits(4).json();
        let text = fs::read_to_string(sandbox.path("d.jsonl")).unwrap();
        let lines = Vec::from_iter(text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
        for ((table, [source, target]), found) in tables.iter().zip(report["tables"].as_array().unwrap()) {
            let (ours, theirs) = (without_equals(source, target), without_equals(target, source));
            let keys = |rows: &[Row]| Vec::from_iter(rows.iter().map(|row| [row[0].clone(), None]));
            let missing = if key.is_empty() { ours.len() } else { without_equals(&keys(&ours), &keys(&theirs)).len() };
            let changed = ours.len() - missing;
            let expected = [missing, theirs.len() - changed, changed, 0].map(|count| count as u64);
            assert_eq!(counts(found), expected, "{table} {key:?} from {} to {}", ends[0].url(), ends[1].url());
            for (kind, count) in ["missing", "extra", "changed"].into_iter().zip(expected) {
                let of_kind = lines.iter().filter(|line| line["table"] == *table && line["kind"] == kind);
                assert_eq!(of_kind.count() as u64, count);
            }
            assert_eq!((listed(&lines, table, "source"), listed(&lines, table, "target")), (ours, theirs));
        }
    }
}

const VISIT: &str =
    "CREATE TABLE visit (id integer PRIMARY KEY, day date, weight double precision, photo blob, note text);
    INSERT INTO visit VALUES (1, '2024-02-29', 1.5, NULL, '');";

fn visits() -> (Sqlite, Sqlite) {
    (with(&format!("{VISIT} INSERT INTO visit VALUES (2, 'soon', 0.5, x'00ff', NULL)")), with(VISIT))
}

fn sample(name: &str) -> String {
    fs::read_to_string(repository().join("tests/fixtures/formats").join(name)).unwrap()
}

#[test]
fn the_file_has_its_documented_form_and_is_emptied_by_equal_tables() {
    let ((source, target), sandbox) = (visits(), Sandbox::new());
    target.sql("UPDATE visit SET note = 'a \"b\"' || char(10) || 'c'; INSERT INTO visit (id) VALUES (3)");
    let written = || fs::read_to_string(sandbox.path("d.jsonl")).unwrap();
    let outcome = sandbox.run(&["verify", source.url(), target.url(), "--diff", "d.jsonl"]).exits(4);
    let outcome = outcome.says(&["1 row missing, 1 extra, 1 changed"]);
    let last = outcome.stdout.lines().last().unwrap();
    assert_eq!(Vec::from_iter(last.split_whitespace()), ["visit", "2", "2", "1", "1", "1", "different"]);
    assert_eq!(sorted_lines(&written()), sorted_lines(&sample("differences-1.jsonl")));

    run(&sandbox, "verify", [&source, &target], &["--diff", "d.jsonl", "--key", "absent"]).exits(2);
    assert_eq!(written().lines().count(), 3);
    run(&sandbox, "verify", [&source, &source], &["--diff", "d.jsonl"]).succeeds();
    assert_eq!(written(), "");
}

#[test]
fn the_file_is_never_one_that_is_read() {
    let sandbox = Sandbox::new();
    let files = ["a.jsonl", "b.jsonl", "folder/a.jsonl", "other.db"].map(|name| sandbox.write(name, "{\"n\":1}\n"));
    fs::hard_link(&files[0], sandbox.path("link.jsonl")).unwrap();
    for file in ["a.jsonl", "./b.jsonl", "link.jsonl", "other.db", "-"] {
        sandbox.run(&["verify", "a.jsonl", "b.jsonl", "--diff", file]).exits(2);
    }
    for file in ["folder/a.jsonl", "folder/new.jsonl"] {
        sandbox.run(&["verify", "a.jsonl", "folder/", "--diff", file]).exits(2).says(&["is read"]);
    }
    sandbox
        .run(&["verify", "a.jsonl", "a.jsonl", "--rejects", "b.jsonl", "--diff", "b.jsonl"])
        .exits(2)
        .says(&["is read"]);
    files.iter().for_each(|file| assert_eq!(fs::read_to_string(file).unwrap(), "{\"n\":1}\n"));
}

#[test]
fn a_key_can_be_given_for_a_query_or_in_a_spec() {
    let table =
        "CREATE TABLE t (a int, b int, v text); CREATE TABLE u (id int PRIMARY KEY, a int); INSERT INTO t VALUES";
    let source: Sqlite = with(&format!("{table} (1, 1, 'x'), (1, 2, 'y')"));
    let target: Sqlite = with(&format!("{table} (1, 1, 'z'), (1, 3, 'y')"));
    let sandbox = Sandbox::new();
    sandbox.write("spec.yaml", "bindings: [{ source: t, key: [a, b] }]");
    let query = ["--query", "SELECT * FROM t", "--into", "t", "--key", "A", "--key", "b"];
    for flags in [&query[..], &["--spec", "spec.yaml"]] {
        let report = run(&sandbox, "verify", [&source, &target], flags).exits(4).json();
        assert_eq!((counts(&report["tables"][0]), &report["tables"][0]["key"]), ([1, 1, 1, 0], &json!(["a", "b"])));
    }
    let report = verify(&source, &target, &["--key", "a", "--json"]).exits(4).json();
    assert_eq!([&report["tables"][0]["key"], &report["tables"][1]["key"]], [&json!(["a"]), &json!(["id"])]);
    verify(&source, &target, &["--key", "id"]).exits(2).says(&["no chosen table without a key has id"]);
    verify(&source, &target, &[]).exits(4).says(&["a = 1, b = 2, v = 'y': missing from the target"]);
}

#[test]
fn only_the_very_rows_that_were_set_aside_are_not_missing() {
    for key in ["PRIMARY KEY", ""] {
        let source: Mariadb = with(&format!(
            "SET sql_mode = '';
             CREATE TABLE t (id bigint unsigned {key}, day date, paid tinyint(1), span time, price decimal(9,2), f float,
                 raw blob, twice int AS (paid * 2));
             INSERT INTO t (id, day, paid, span, price, f, raw)
             SELECT seq, IF(seq < 4, '0000-00-00', '2024-02-29'), seq % 2, '10:00:00', 1.50, 0.1, x'ff' FROM seq_1_to_9"
        ));
        let (target, sandbox) = (Postgresql::new(), Sandbox::new());
        let ends: [&dyn Database; 2] = [&source, &target];
        let copied = run(&sandbox, "copy", ends, &["--on-misfit", "reject", "--verify"]).succeeds().json();
        assert_eq!(counts(&copied["tables"][0]["verified"]), [0, 0, 0, 3]);
        let allowing = || run(&sandbox, "verify", ends, &["--rejects", "rejects.jsonl"]);
        assert_eq!(first_counts(run(&sandbox, "verify", ends, &[]).exits(4)), [3, 0, 0, 0]);
        let report = allowing().succeeds().json();
        assert_eq!(counts(&report["tables"][0]), [0, 0, 0, 3]);
        assert_eq!(
            [&report["findings"][0]["code"], &report["findings"][0]["count"]],
            [&json!("rows_rejected"), &json!(3)]
        );

        target.sql("DELETE FROM t WHERE id = 9");
        source.sql("SET sql_mode = ''; UPDATE t SET price = 2 WHERE id = 1");
        assert_eq!(first_counts(allowing().exits(4)), [2, 0, 0, 2]);
    }
}

#[test]
fn the_rejected_rows_of_a_text_file_are_known_again() {
    let sandbox = Sandbox::new();
    sandbox
        .write("t.csv", "n,price,day,paid\n1,1.50,2024-02-29,true\nx,2.50,2024-03-01,false\nx,2.50,2024-03-01,false\n");
    let ends = ["t.csv", "t.db", "--read-as", "n=INTEGER", "--json"];
    sandbox.run(&[&["copy"], &ends[..], &["--on-misfit", "reject"]].concat()).succeeds();
    let allowing = || sandbox.run(&[&["verify"], &ends[..], &["--rejects", "rejects.jsonl"]].concat());
    assert_eq!(first_counts(allowing().succeeds()), [0, 0, 0, 2]);
    let lines = fs::read_to_string(sandbox.path("rejects.jsonl")).unwrap();
    sandbox.write("rejects.jsonl", lines.lines().next().unwrap());
    assert_eq!(first_counts(allowing().exits(4)), [1, 0, 0, 1]);
}

#[test]
fn a_rejects_file_is_read_as_copies_leave_it_and_any_other_is_refused() {
    let ((source, target), sandbox) = (visits(), Sandbox::new());
    let allowing = |text: &str| {
        sandbox.write("r.jsonl", text);
        run(&sandbox, "verify", [&source, &target], &["--rejects", "r.jsonl"])
    };
    let line = sample("rejects-1.jsonl");
    for text in [line.clone(), format!("\u{feff}{}\r\n\r\n", line.trim()), format!("{}\n{line}{line}", &line[..50])] {
        assert_eq!(first_counts(allowing(&text).succeeds()), [0, 0, 0, 1]);
    }
    for text in [String::new(), line.replace("visit", "other"), line.replace(",\"note\":null", "")] {
        assert_eq!(first_counts(allowing(&text).exits(4)), [1, 0, 0, 0]);
    }
    allowing(&line.replace("\"version\":1", "\"version\":2")).exits(2).says(&["line 1", "upgrade typehop"]);
    allowing(&format!("{line}id,day\n")).exits(2).says(&["r.jsonl, line 2: it is not a rejected row"]);
    verify(&source, &target, &["--rejects", "absent.jsonl"]).exits(2).says(&["there is no rejects file"]);

    target.sql("INSERT INTO visit VALUES (2, '2024-03-01', 0.5, x'00ff', NULL)");
    assert_eq!(first_counts(allowing(&line).exits(4)), [0, 0, 1, 0]);
}

#[test]
fn a_target_that_is_mended_between_the_readings_is_not_called_equal() {
    let table = "CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 1)";
    let source: Sqlite = with(&format!("{table}, (2, 2)"));
    // It has no snapshot.
    let target: Arc<Mariadb> = Arc::new(with(&format!("{table}, (2, 3); ALTER TABLE t ENGINE = MyISAM")));
    // Gives the number of its prepared statements too, of which the second reading is the last.
    let mended_before = |number: usize| {
        let (writer, seen) = (Arc::clone(&target), Arc::new(AtomicUsize::new(0)));
        let counter = Arc::clone(&seen);
        let proxy = Proxy::start(target.url(), move |statement| {
            if statement.starts_with("(prepared)") && counter.fetch_add(1, Ordering::SeqCst) + 1 == number {
                writer.sql("UPDATE t SET v = id");
            }
            Verdict::Pass
        });
        (Sandbox::new().run(&["verify", source.url(), &proxy.url, "--json"]).exits(4), seen.load(Ordering::SeqCst))
    };
    let (outcome, _) = mended_before(mended_before(0).1);
    assert_eq!(outcome.says(&["changed while they were compared"]).json()["tables"][0]["unsteady"], true);
}

#[test]
fn an_append_counts_only_what_went_wrong() {
    let source: Sqlite =
        with("CREATE TABLE t (id integer PRIMARY KEY, s text); INSERT INTO t VALUES (1, 'a'), (2, 'B')");
    let target: Sqlite = with(
        "CREATE TABLE t (id integer PRIMARY KEY, s text); INSERT INTO t VALUES (8, 'own'), (9, 'own');
         CREATE TRIGGER shout AFTER INSERT ON t BEGIN UPDATE t SET s = upper(s) WHERE id = new.id; END",
    );
    let report = copy(&source, &target, &["--mode", "append", "--verify", "--json"]).exits(4).json();
    assert_eq!(counts(&report["tables"][0]["verified"]), [0, 0, 1, 0]);
}

#[test]
fn a_spec_excuses_misfits_aloud_and_a_rejects_file_only_its_own_rows() {
    let source: Sqlite =
        with("CREATE TABLE t (d date, n integer); INSERT INTO t VALUES ('x', 1), ('x', 1), (NULL, 'y')");
    let (target, sandbox) = (Postgresql::new(), Sandbox::new());
    sandbox.write("s.yaml", "fields: { require: { d: { onMisfit: reject }, n: { onMisfit: null } } }");
    let run =
        |command, flags: &[&str]| run(&sandbox, command, [&source, &target], &[&["--spec=s.yaml"], flags].concat());
    run("copy", &[]).succeeds();
    run("copy", &["--mode", "replace"]).succeeds();
    assert_eq!(first_counts(run("verify", &["--rejects", "rejects.jsonl"]).succeeds()), [0, 0, 0, 2]);

    source.sql("INSERT INTO t VALUES ('x', 1)");
    assert_eq!(first_counts(run("verify", &["--rejects", "rejects.jsonl"]).exits(4)), [1, 0, 0, 2]);
    let report = run("verify", &["--strict"]).exits(4).json();
    let told = report["findings"].as_array().unwrap().iter().map(|it| json!([it["code"], it["count"]]));
    assert_eq!(Value::from_iter(told), json!([["values_nulled", 1], ["rows_rejected", 3]]));
}

#[test]
fn one_table_of_the_target_does_not_stand_for_two() {
    let source: Postgresql = with(r#"CREATE TABLE t AS SELECT 1 AS n; CREATE TABLE "T" AS SELECT 1 AS n"#);
    let target: Sqlite = with("CREATE TABLE t (n integer); INSERT INTO t VALUES (1)");
    verify(&source, &target, &[]).exits(4).says(&["cannot both be"]);
}

#[test]
fn a_value_is_equal_just_if_a_copy_would_have_written_it_so() {
    let source: Sqlite = with("CREATE TABLE t (b boolean, v text); INSERT INTO t VALUES ('true', 'a ')");
    let target: Mariadb = with("CREATE TABLE t (b boolean, v char(3)); INSERT INTO t VALUES (1, 'a')");
    assert_eq!(verify(&source, &target, &["--json"]).exits(4).json()["tables"][0]["columns"], json!(["v"]));
}
