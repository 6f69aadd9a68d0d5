//! A large table is read only where it has moved, and nothing that moves it is missed.

use std::sync::{Arc, Mutex};

use typehop_test_support::{Database, Mariadb, Postgresql, Proxy, Sandbox, Verdict, repository};

use super::{assert_same, big_table, counts, sync, synced};
use crate::with;

const ROWS: u32 = 20_000;

#[test]
fn the_rows_of_an_unchanged_table_stay_off_the_wire() {
    let pairs: [[Box<dyn Database>; 2]; 2] = [
        [Box::new(Postgresql::new()), Box::new(Mariadb::new())],
        [Box::new(Mariadb::new()), Box::new(Postgresql::new())],
    ];
    for [source, target] in pairs {
        source.sql(&big_table(ROWS));
        let proxy = Proxy::start(source.url(), |_| Verdict::Pass);
        let run = || {
            let before = proxy.bytes();
            let report = Sandbox::new().run(&["sync", &proxy.url, target.url(), "--json"]).succeeds().json();
            (counts(&report), proxy.bytes() - before)
        };
        let (_, whole) = run();
        let (written, bytes) = run();
        assert!(written == [0, 0, 0] && bytes < whole / 8, "{written:?}, {bytes} of {whole}");
        source.sql("UPDATE big SET n = NULL WHERE id = 5000");
        target.sql("UPDATE big SET note = 'The note of the row 900' WHERE id = 900; DELETE FROM big WHERE id = 17000");
        let (written, bytes) = run();
        assert!(written == [1, 2, 0] && bytes < whole / 5, "{written:?}, {bytes} of {whole}");
        assert_same(&*source, &*target, "big");
    }
}

#[test]
fn what_changes_values_without_writing_rows_is_seen() {
    let source: Postgresql = with(&format!(
        "{} CREATE TYPE mood AS ENUM ('sad'); ALTER TABLE big ADD mood mood DEFAULT 'sad', ADD m int DEFAULT 1",
        big_table(ROWS)
    ));
    let target: Postgresql = with("CREATE TABLE big (id int PRIMARY KEY, n int, note varchar(40), mood text, m int)");
    sync(&source, &target, &[]).succeeds();
    for change in [
        "ALTER TYPE mood RENAME VALUE 'sad' TO 'glad'",
        "ALTER TABLE big DROP m, ADD m int DEFAULT 2",
        "ALTER TABLE big RENAME n TO x; ALTER TABLE big RENAME m TO n; ALTER TABLE big RENAME x TO m",
        "ALTER TABLE big ALTER n TYPE int USING n + 1",
    ] {
        source.sql(change);
        assert!(synced(&source, &target, &[])[1] > 19_000, "{change}");
        let query = "SELECT sum(n), sum(m), min(mood::text) FROM big";
        assert_eq!(source.lines(query), target.lines(query), "{change}");
    }
}

#[test]
fn another_source_or_filter_does_not_inherit_what_was_noted() {
    let [one, other]: [Mariadb; 2] = [(); 2].map(|()| with(&big_table(ROWS)));
    let target = Postgresql::new();
    sync(&one, &target, &[]).succeeds();
    other.sql("UPDATE big SET n = -1 WHERE id = 3");
    assert_eq!(synced(&other, &target, &[]), [0, 1, 0]);
    let spec = Sandbox::new();
    let file = spec.write("spec.yaml", "version: 1\nbindings:\n  - source: big\n    where: id > 10\n");
    assert_eq!(synced(&other, &target, &["--spec", file.to_str().unwrap()]), [0, 0, 10]);
    assert_eq!(synced(&other, &target, &[]), [10, 0, 0]);
}

#[test]
fn nothing_is_written_to_the_source() {
    let source: Postgresql = with(&big_table(ROWS));
    let (target, seen) = (Postgresql::new(), Arc::new(Mutex::new(Vec::new())));
    source.sql(&format!("ALTER DATABASE {} SET default_transaction_read_only = on", source.name()));
    let statements = seen.clone();
    let proxy = Proxy::start(source.url(), move |statement| {
        statements.lock().unwrap().push(statement.to_uppercase());
        Verdict::Pass
    });
    (0..2).for_each(|_| _ = Sandbox::new().run(&["sync", &proxy.url, target.url()]).succeeds());
    assert!(!seen.lock().unwrap().iter().any(|statement| statement.contains("READ WRITE")));
    assert_same(&source, &target, "big");
}

#[test]
fn the_state_table_of_each_version_opens_and_keeps_its_items() {
    for version in [1, 2] {
        let script = std::fs::read_to_string(repository().join(format!("tests/fixtures/formats/state-{version}.sql")));
        let (source, target): (Postgresql, Postgresql) = (with(&big_table(ROWS)), with(&script.unwrap()));
        let others = "SELECT * FROM typehop_state WHERE table_name = 'payments' ORDER BY 2, 3";
        let before = target.lines(others);
        assert_eq!(synced(&source, &target, &["--evolve"]), [ROWS.into(), 0, 0]);
        assert_eq!(synced(&source, &target, &["--evolve"]), [0, 0, 0]);
        assert_eq!(target.lines("SELECT DISTINCT format_version FROM typehop_state WHERE table_name = 'big'"), ["2"]);
        assert!(!before.is_empty() && target.lines(others) == before);
        target.sql("UPDATE typehop_state SET format_version = 3");
        sync(&source, &target, &[]).exits(1).says(&["upgrade typehop"]);
    }
}
