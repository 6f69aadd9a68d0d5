//! Brings existing tables in line with their sources before the rows move, and reloads those that are due.
//!
//! Where DDL cannot be rolled back, each step leaves a state from which the next run plans the rest.

mod apply;
mod compare;
mod decide;
mod keys;
mod losses;
mod mends;
mod respell;
mod steps;
mod swap;
mod table;
mod values;

use std::collections::BTreeMap;

pub(crate) use decide::survey;
pub(crate) use mends::mending_statements;
use steps::Step;
pub(crate) use swap::Swap;
use swap::leave_to_old_table;
pub use table::{MigrationOutcome, TableMigration};
use typehop_findings::{Code, Error, Finding};
use typehop_schema::{Sql, TableName};

use crate::source_table::SourceTable;
use crate::state::StateTable;

/// What a copy does to the target's tables besides adding rows. Nothing, unless it may evolve them.
#[derive(Default)]
pub struct Migration {
    /// The existing tables that differ from their sources, or are due for a backfill.
    pub tables: Vec<TableMigration>,
    /// Why nothing is to be copied.
    pub halt: Option<Error>,
    /// What the rebuilds cannot keep, and what added columns lack.
    losses: Vec<Finding>,
    /// For each rebuilt table, the types that stay, by the names of the source's columns.
    kept_types: BTreeMap<TableName, BTreeMap<String, String>>,
    steps: Vec<Step>,
    state: StateTable,
}

impl Migration {
    pub(crate) fn outcome(&self, table: &TableName) -> Option<MigrationOutcome> {
        self.tables.iter().find(|migration| migration.table.name == *table).map(|migration| migration.outcome)
    }

    /// What a rebuilt table is made from.
    pub(crate) fn rebuilt_from(&self, mut source_table: SourceTable, table: &TableName, sql: &Sql) -> SourceTable {
        for (column, column_type) in self.kept_types.get(table).into_iter().flatten() {
            source_table.options.entry(column.clone()).or_default().ddl = Some(column_type.clone());
        }
        if let Some(old) = self.tables.iter().find(|old| old.table.name == *table) {
            leave_to_old_table(&mut source_table.table, &old.table, sql);
        }
        source_table.into = table.clone();
        source_table
    }

    pub(crate) fn has_steps(&self) -> bool {
        !self.steps.is_empty()
    }

    pub(crate) fn alters(&self, table: &TableName) -> bool {
        let is_altered = |it: &TableMigration| {
            matches!(it.outcome, MigrationOutcome::Alter | MigrationOutcome::Reload) && !it.changes.is_empty()
        };
        self.tables.iter().any(|migration| migration.table.name == *table && is_altered(migration))
    }

    /// Nothing if it is halted: the error then says why.
    pub(crate) fn findings(&self) -> impl Iterator<Item = Finding> {
        let tables = if self.halt.is_some() { &[] } else { self.tables.as_slice() };
        let changes = tables.iter().map(|migration| {
            let code = match migration.outcome {
                MigrationOutcome::Alter => Code::TableAltered,
                MigrationOutcome::Reload | MigrationOutcome::Rebuild => Code::TableReloaded,
                MigrationOutcome::Disable => Code::TableSkipped,
                MigrationOutcome::Refuse => Code::IncompatibleChange,
            };
            Finding::new(code, migration.lines().join("\n")).named_table(&migration.table.name)
        });
        changes.chain(self.losses.iter().cloned())
    }

    /// What runs before any row moves.
    pub fn statements(&self) -> Vec<&str> {
        self.steps.iter().filter_map(Step::statement).collect()
    }

    /// What is written with a table's rows: its backfill counter, and overrides that cannot be read back.
    pub(crate) fn records(&self, table: &TableName) -> Vec<String> {
        self.state.due.get(table).cloned().unwrap_or_default()
    }
}
