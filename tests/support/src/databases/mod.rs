//! Fresh, empty databases, reached through clients that share no code with the connectors.

mod bucket;
mod duckdb;
mod embedded;
mod mariadb;
mod mysql;
mod pgbouncer;
mod postgresql;
mod server;
mod sqlite;
mod sshd;

pub use bucket::Bucket;
pub use duckdb::Duckdb;
pub use embedded::{DRIVERS, Embedded};
pub use mariadb::Mariadb;
pub use mysql::Mysql;
pub use pgbouncer::Pgbouncer;
pub use postgresql::Postgresql;
pub use sqlite::Sqlite;
pub use sshd::Sshd;

/// Each value as its client prints it, and `NULL` for a null.
pub type Rows = Vec<Vec<String>>;

pub trait Database: Send + Sync {
    /// What typehop takes as SOURCE or TARGET.
    fn url(&self) -> &str;

    /// Runs a script, and gives the rows of its queries or the first error.
    fn try_sql(&self, script: &str) -> Result<Rows, String>;

    /// The names of the tables, sorted.
    fn tables(&self) -> Vec<String>;

    #[track_caller]
    fn sql(&self, script: &str) -> Rows {
        match self.try_sql(script) {
            Ok(rows) => rows,
            Err(error) => panic!("{error}\nin: {script:.2000}"),
        }
    }

    /// Each row as one text, with `|` between its values.
    #[track_caller]
    fn lines(&self, script: &str) -> Vec<String> {
        self.sql(script).iter().map(|row| row.join("|")).collect()
    }

    /// The only value of a query.
    #[track_caller]
    fn value(&self, script: &str) -> String {
        let mut values = self.sql(script).concat();
        assert_eq!(values.len(), 1, "{values:?} from: {script}");
        values.remove(0)
    }
}

fn sorted(mut names: Vec<String>) -> Vec<String> {
    names.sort();
    names
}
