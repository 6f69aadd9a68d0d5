//! `sync`, `--mode upsert`, `--resume`, and large tables in several jobs.

mod constraints;
mod jobs;
mod random;
mod ranges;
mod repeating;
mod resuming;
mod rows;
mod upsert;

use serde_json::Value;
use typehop_test_support::{Database, Outcome, Sandbox};

fn sync(source: &dyn Database, target: &dyn Database, flags: &[&str]) -> Outcome {
    Sandbox::new().run(&[&["sync", source.url(), target.url()], flags].concat())
}

/// The rows that a sync inserted, updated and deleted, in all tables.
#[track_caller]
fn synced(source: &dyn Database, target: &dyn Database, flags: &[&str]) -> [u64; 3] {
    counts(&sync(source, target, &[flags, &["--json"]].concat()).succeeds().json())
}

fn counts(report: &Value) -> [u64; 3] {
    let tables = report["tables"].as_array().unwrap();
    ["inserted", "updated", "deleted"].map(|count| tables.iter().map(|table| table[count].as_u64().unwrap()).sum())
}

#[track_caller]
fn assert_same(source: &dyn Database, target: &dyn Database, table: &str) {
    let [mut expected, mut found] = [source, target].map(|it| it.lines(&format!("SELECT * FROM {table}")));
    expected.sort();
    found.sort();
    let first = expected.iter().zip(&found).find(|(one, other)| one != other);
    assert_eq!((first, expected.len()), (None, found.len()), "{table} of {}", target.url());
}

fn is_commit(statement: &str) -> bool {
    statement.split(';').any(|part| part.trim() == "COMMIT")
}

/// The script of a table `big`, which is large enough to be split.
fn big_table(rows: u32) -> String {
    let values = Vec::from_iter((1..=rows).map(|n| format!("({n}, {}, 'the note of the row {n}')", n % 97)));
    format!(
        "CREATE TABLE big (id int PRIMARY KEY, n int, note varchar(40)); INSERT INTO big VALUES {};",
        values.join(", ")
    )
}
