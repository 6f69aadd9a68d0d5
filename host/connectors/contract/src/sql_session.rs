//! Statements, queries and transactions.

use std::path::Path;
use std::sync::Arc;

use typehop_findings::Result;
use typehop_schema::Table;
use typehop_types::server::Query;

use crate::endpoint::{Endpoint, Role};
use crate::safeguards::{NoSafeguards, Safeguards};
use crate::sink::Sink;
use crate::source::Source;
use crate::sql::{with_literals, with_literals_for};
use crate::upkeep::{ByDialect, Upkeep};

/// A connection to a database. What it reads and writes is in the same transaction as its statements.
pub trait SqlSession: Source + Sink {
    /// Runs one statement. A warning that a value was changed is an error.
    fn execute(&mut self, sql: &str) -> Result<()>;

    /// The rows of a small query, as text.
    fn query(&mut self, sql: &str) -> Result<Vec<Vec<Option<String>>>>;

    /// As `query`, with these texts for `$1` to `$9`. A connector may prepare it once.
    fn query_with(&mut self, sql: &str, parameters: &[&str]) -> Result<Vec<Vec<Option<String>>>> {
        self.query(&with_literals(self.mapper().syntax(), sql, parameters))
    }

    /// As `query`, for SQL that has the placeholders of one of the dialect's queries. A connector may prepare it once.
    fn query_catalog(&mut self, query: Query, sql: &str, values: &[&str]) -> Result<Vec<Vec<Option<String>>>> {
        self.query(&with_literals_for(self.mapper().syntax(), query, sql, values))
    }

    /// The schema of a table that is named without one, if the connector knows it without asking.
    fn own_schema(&self) -> Option<String> {
        None
    }

    /// The table that a query's columns make.
    fn describe_query(&mut self, sql: &str) -> Result<Table>;

    /// Starts a transaction, which [`Sink::commit`] or [`Sink::rollback`] ends.
    fn begin(&mut self) -> Result<()>;

    /// Lets go of a source's snapshot and locks. Its next read starts another.
    fn restart_snapshot(&mut self) -> Result<()> {
        Ok(())
    }

    /// Turns this session's foreign keys, with their cascades, off or on again, outside a transaction.
    /// `false` if the database cannot. Whoever turns them off checks them before committing.
    fn enforce_foreign_keys(&mut self, enforced: bool) -> Result<bool> {
        let switch = self.mapper().server().foreign_key_switch(enforced && self.began_with_foreign_keys());
        let Some(switch) = switch.map(str::to_owned) else { return Ok(false) };
        self.execute(&switch).map(|()| true)
    }

    /// As [`crate::enforces_foreign_keys`] found when it was opened.
    fn began_with_foreign_keys(&self) -> bool;

    fn safeguards(&self) -> &'static dyn Safeguards {
        &NoSafeguards
    }

    /// How a changed table keeps what was added to it.
    fn upkeep(&self) -> &'static dyn Upkeep {
        &ByDialect
    }

    /// For what cannot be asked within this session's transaction.
    fn reopener(&self) -> Option<Reopen> {
        None
    }

    /// Where the database is, if it has no server to keep locks for it.
    fn database_file(&self) -> Option<&Path> {
        None
    }

    /// Sees to it that this session's reading will not hold up the writer of that database.
    fn make_way_for(&mut self, _database_file: &Path) -> Result<()> {
        Ok(())
    }
}

/// Opens another session with the same database, outside any transaction.
pub type Reopen = Arc<dyn Fn() -> Result<Box<dyn SqlSession>> + Send + Sync>;

pub fn reopening<S: SqlSession + 'static>(
    endpoint: &Endpoint,
    connect: impl Fn(&Endpoint) -> Result<S> + Send + Sync + 'static,
) -> Reopen {
    let endpoint = Endpoint { role: Role::Preview, ..endpoint.clone() };
    Arc::new(move || Ok(Box::new(connect(&endpoint)?)))
}
