//! The way to a database through its driver, for the tests that also run natively.

use typehop_test_support::{Database, Outcome, Sandbox};

pub const SENDS_ROWS_WHOLE: bool = true;
/// The routes that a slow test takes: from each database to those that are so many places after it.
pub const STRIDES: &[usize] = &[1];

pub fn sandbox() -> Sandbox {
    Sandbox::with_drivers()
}

pub fn run(sandbox: &Sandbox, command: &str, source: &dyn Database, target: &dyn Database, flags: &[&str]) -> Outcome {
    sandbox.run(&[&[command, &url(source), &url(target)], flags].concat())
}

pub fn url(database: &dyn Database) -> String {
    match database.url().split_once('@') {
        Some(("postgresql://test", place)) => format!("jdbc:postgresql://{place}?user=test"),
        Some(("mariadb://test:test", place)) => format!("jdbc:mariadb://{place}?user=test&password=test"),
        _ => format!("jdbc:sqlite:{}", database.url().trim_start_matches("sqlite:")),
    }
}
