//! The native way to a database, for the tests that also run over JDBC.

use typehop_test_support::{Database, Outcome, Sandbox};

pub const SENDS_ROWS_WHOLE: bool = false;
/// The routes that a slow test takes: from each database to those that are so many places after it.
pub const STRIDES: &[usize] = &[0, 1, 2];

pub fn sandbox() -> Sandbox {
    Sandbox::new()
}

pub fn run(sandbox: &Sandbox, command: &str, source: &dyn Database, target: &dyn Database, flags: &[&str]) -> Outcome {
    sandbox.run(&[&[command, &url(source), &url(target)], flags].concat())
}

pub fn url(database: &dyn Database) -> String {
    database.url().to_owned()
}
