//! CSV, JSON Lines, Parquet and ORC as sources and targets, and tables over them.

mod bad_input;
mod calendars;
mod codes;
mod columnar;
mod conventions;
mod external;
mod folders;
mod foreign_types;
mod inference;
mod limits;
mod ordinary;
#[cfg(unix)]
mod publishing;
mod round_trip;
mod saved;
mod skipping;
mod table_logs;
mod web;
mod workbooks;

use serde_json::Value;
use typehop_test_support::{Outcome, Sandbox, repository};

/// Copies a file with this content to stdout as JSON Lines.
fn print(name: &str, content: impl AsRef<[u8]>, flags: &[&str]) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.write(name, content);
    print_from(&sandbox, name, flags)
}

fn print_from(sandbox: &Sandbox, source: &str, flags: &[&str]) -> Outcome {
    sandbox.run(&[&["copy", source, "-", "--target-format", "jsonl"], flags].concat())
}

/// Each column's type in the file.
fn types(sandbox: &Sandbox, source: &str, flags: &[&str]) -> Vec<String> {
    let plan = sandbox.run(&[&["ddl", source, "--to", "postgresql", "--json"], flags].concat()).succeeds().json();
    let columns = plan["tables"][0]["columns"].as_array().unwrap();
    columns.iter().map(|column| column["source_type"].as_str().unwrap().to_owned()).collect()
}

fn fixture(name: &str) -> String {
    repository().join("tests/files/fixtures").join(name).display().to_string()
}

/// The findings of this code, from a command that was given `--json`.
fn findings(outcome: &Outcome, code: &str) -> Vec<Value> {
    let all = outcome.json()["findings"].as_array().unwrap().clone();
    all.into_iter().filter(|finding| finding["code"] == code).collect()
}
