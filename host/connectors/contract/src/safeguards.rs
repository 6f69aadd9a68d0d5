//! What a server offers to keep a copy true while other sessions work, and when a connection breaks.

use typehop_findings::{Finding, Findings, Result};
use typehop_schema::{ForeignKey, TableName};

use crate::{SqlSession, TableOrQuery};

/// It is all SQL, so one implementation serves a server's native connector and its JDBC driver.
/// The defaults suit a database that offers nothing.
pub trait Safeguards: Sync {
    /// Keeps other sessions from emptying or rewriting what a source will read, and adds a finding for rows that
    /// it would not be shown. Gives whether a query or a view is among them.
    fn hold(&self, _source: &mut dyn SqlSession, _scanned: &[TableOrQuery<'_>], _findings: &Findings) -> Result<bool> {
        Ok(false)
    }

    /// Adds a finding if a query or a view that was just read met a table that its snapshot cannot see whole.
    fn check_read(&self, _source: &mut dyn SqlSession, _scanned: TableOrQuery<'_>, _findings: &Findings) -> Result<()> {
        Ok(())
    }

    /// What another source connection runs, in a new snapshot of its own, to read from this one's.
    fn share_snapshot(&self, _source: &mut dyn SqlSession) -> Result<Option<String>> {
        Ok(None)
    }

    /// For a server that shares no snapshot: starts a new one in each of the sessions, while `keeper` makes the tables'
    /// writers wait. `false` if they are not of one moment; the first is then still fit to read from.
    fn start_together(
        &self,
        _keeper: &mut dyn SqlSession,
        _sessions: &mut [&mut dyn SqlSession],
        _tables: &[TableName],
    ) -> Result<bool> {
        Ok(false)
    }

    /// Whether `start_together` could succeed.
    fn starts_snapshots_together(&self) -> bool {
        false
    }

    /// Those of the tables that no snapshot covers.
    fn outside_snapshot(&self, _source: &mut dyn SqlSession, _tables: &[TableName]) -> Result<Vec<TableName>> {
        Ok(Vec::new())
    }

    /// Makes writers of such tables wait until the connection closes. It can then read no other table.
    fn freeze(&self, _source: &mut dyn SqlSession, _tables: &[TableName]) -> Result<()> {
        Ok(())
    }

    /// A digest of such a table's rows, for a user who may not freeze it.
    fn checksum(&self, _source: &mut dyn SqlSession, _table: &TableName) -> Result<Option<String>> {
        Ok(None)
    }

    /// Whether the table has columns that `describe` was not shown.
    fn hides_columns(&self, _database: &mut dyn SqlSession, _table: &TableName) -> Result<bool> {
        Ok(false)
    }

    /// Whether a target's table may have rows that this user can neither see nor delete.
    fn hides_rows(&self, _target: &mut dyn SqlSession, _table: &TableName) -> Result<bool> {
        Ok(false)
    }

    /// What deleting the rows of a target's table could do that nobody would see, or that no rollback would undo.
    fn risks_of_emptying(&self, _target: &mut dyn SqlSession, _table: &TableName) -> Result<Vec<Finding>> {
        Ok(Vec::new())
    }

    /// Whether the catalog may lack foreign keys that point at a table, whose cascades would run all the same.
    fn may_hide_keys(&self, _target: &mut dyn SqlSession) -> Result<bool> {
        Ok(false)
    }

    /// Runs the statement that deletes all of the table's rows.
    fn empty(&self, target: &mut dyn SqlSession, _table: &TableName, deletion: &str) -> Result<()> {
        target.execute(deletion)
    }

    /// Makes other writers of the table wait until the open transaction ends, by whatever name they reach it.
    fn keep_writers_out(&self, _target: &mut dyn SqlSession, _table: &TableName) -> Result<()> {
        Ok(())
    }

    /// Runs now what would wait for the commit. Gives whether the server has such things.
    fn run_deferred_triggers(&self, _target: &mut dyn SqlSession) -> Result<bool> {
        Ok(false)
    }

    /// The rows that this session has added to the table, less those that it has deleted.
    fn net_rows(&self, _target: &mut dyn SqlSession, _table: &TableName) -> Result<Option<i64>> {
        Ok(None)
    }

    /// What goes between FROM and the table's name to mean its own rows, and no other table's.
    fn own_rows_prefix(&self, _database: &mut dyn SqlSession, _table: &TableName) -> Result<&'static str> {
        Ok("")
    }

    /// Queries that each try for a lock which lasts as long as the connection, and give 1 once it is had.
    /// The keys are sorted, and stand for tables. Empty if the server has no such locks.
    fn turn_queries(&self, _keys: &[i64]) -> Vec<String> {
        Vec::new()
    }

    /// The same for any two connections whose locks can meet.
    fn database_of(&self, _database: &mut dyn SqlSession) -> Result<Option<String>> {
        Ok(None)
    }

    /// A name for the open transaction, by which `was_committed` finds it.
    fn commit_mark(&self, _target: &mut dyn SqlSession) -> Result<Option<String>> {
        Ok(None)
    }

    /// Asked on another connection. `None` while the server cannot say.
    fn was_committed(&self, _target: &mut dyn SqlSession, _mark: &str) -> Result<Option<bool>> {
        Ok(None)
    }

    /// Whether a transaction takes SQL's SAVEPOINT, and needs one to outlive a failed statement.
    fn has_savepoints(&self) -> bool {
        false
    }

    /// Suspends foreign keys inside the open transaction, and gives what enforces them again and runs deferred triggers.
    /// `None` leaves it to the dialect's own statements.
    fn loosen(&self, _target: &mut dyn SqlSession, _keys: &[(&TableName, &ForeignKey)]) -> Result<Option<Vec<String>>> {
        Ok(None)
    }

    /// For each other table that emptying these could reach, a number that grows as it loses rows or their links.
    fn losses_beside(&self, _target: &mut dyn SqlSession, _tables: &[TableName]) -> Result<Vec<(String, i64)>> {
        Ok(Vec::new())
    }

    /// How a failed write to an existing table is taken back.
    fn undo(&self, _target: &mut dyn SqlSession, _table: &TableName) -> Result<Undo> {
        Ok(Undo::Rollback)
    }

    /// For `Undo::StandIn`: makes the empty table, which refuses what the real one would.
    fn make_stand_in(&self, _target: &mut dyn SqlSession, _stand_in: &StandIn<'_>) -> Result<()> {
        Ok(())
    }

    /// Readies the stand-in's rows to go into the table, and gives the step that does it.
    fn hand_over(&self, _target: &mut dyn SqlSession, _stand_in: &StandIn<'_>) -> Result<Handover> {
        Ok(Handover::default())
    }

    /// One statement that renames all of these tables or none, each from the first name to the second.
    fn rename_together(&self, _target: &dyn SqlSession, _names: &[(&TableName, &TableName)]) -> Option<String> {
        None
    }
}

pub struct NoSafeguards;

impl Safeguards for NoSafeguards {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undo {
    Rollback,
    /// The rows go into another table first, and reach this one in a single step.
    StandIn,
    Impossible,
}

/// A filled table beside one that has no transactions.
pub struct StandIn<'a> {
    pub table: &'a TableName,
    pub filled: &'a TableName,
    /// A free name, under which the old rows may be left.
    pub spare: &'a TableName,
    /// Those that were written.
    pub columns: Vec<&'a str>,
    pub replaces: bool,
}

#[derive(Default)]
pub struct Handover {
    pub statements: Vec<String>,
    /// If the server refuses them, the table is as it was.
    pub is_atomic: bool,
    /// What ends the handover, however it went.
    pub release: Vec<String>,
}
