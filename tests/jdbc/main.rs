//! Real drivers in a real JVM, ADBC drivers, and saved connections.

mod adbc;
mod details;
mod editing;
mod engines;
mod faults;
mod one_jvm;
mod redeclared;
mod relatives;
mod route;
mod safety;
mod saved;
mod schema_names;
#[path = "../copy/server_limits.rs"]
mod server_limits;
mod servers;
#[path = "../copy/stored_forms.rs"]
mod stored_forms;
#[path = "../copy/sync/random.rs"]
mod sync;
mod tunnels;

use std::fs;

use typehop_test_support::{Database, Mariadb, Postgresql, Sandbox};

const H2: &str = "jdbc:h2:./h2";
const HSQLDB: &str = "jdbc:hsqldb:file:hsqldb";
const DERBY: &str = "jdbc:derby:derby";
const DUCKDB: &str = "jdbc:duckdb:duck.db";

fn pgjdbc(database: &Postgresql) -> String {
    format!("jdbc:postgresql://127.0.0.1:{}/{}?user=test", database.port(), database.name())
}

fn mariadb_jdbc(database: &Mariadb, password: &str) -> String {
    format!("jdbc:mariadb://127.0.0.1:{}/{}?user=test&password={password}", database.port(), database.name())
}

/// The rows of a query, as lines of CSV without quotes.
fn lines(sandbox: &Sandbox, url: &str, query: &str) -> Vec<String> {
    let file = sandbox.path("lines.csv");
    sandbox.run(&["copy", url, file.to_str().unwrap(), "--query", query, "--mode", "replace"]).succeeds();
    fs::read_to_string(file).unwrap().lines().skip(1).map(|line| line.replace('"', "")).collect()
}

/// Asserts that each table has the same rows in both, by the database's own client.
#[track_caller]
fn assert_same_rows(one: &dyn Database, other: &dyn Database, tables: &[&str]) {
    for table in tables {
        let query = format!("SELECT * FROM {table} ORDER BY 1, 2");
        assert!(!one.lines(&query).is_empty());
        assert_eq!(one.lines(&query), other.lines(&query), "{table}");
    }
}
