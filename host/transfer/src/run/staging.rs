//! Clears away the tables that a run makes beside the real ones.

use std::collections::BTreeSet;

use typehop_connector::SqlSession;
use typehop_findings::{Code, Finding, Findings, Result};
use typehop_schema::{ForeignKey, Sql, TableName};

use super::worker::Worker;
use crate::migrate::Migration;
use crate::plan::Plan;
use crate::references::{Directory, Reference};
use crate::staging_names::{lasting_staging_name, staging_suffix};
use crate::statements::execute;

/// Drops what a killed copy of these same tables left. It is this run's turn at them, so no live run owns any.
/// `keeps_waiting_rows`: those that a resumed copy goes on from stay.
pub(super) fn drop_abandoned(
    plan: &Plan,
    target: &mut dyn SqlSession,
    keeps_waiting_rows: bool,
    findings: &Findings,
) -> Result<()> {
    let is_abandoned = |table: &TableName| {
        staged_for(plan, table)
            .is_some_and(|real| !keeps_waiting_rows || *table != lasting_staging_name(&plan.sql, real))
    };
    let mut abandoned = Vec::new();
    for schema in BTreeSet::from_iter(plan.jobs.iter().map(|job| &job.target.name.schema)) {
        // The schema may not be there yet.
        let tables = target
            .tables(schema.as_deref())
            .or_else(|error| if error.is_transient() { Err(error) } else { Ok(Vec::new()) })?;
        abandoned.extend(tables.into_iter().filter(is_abandoned));
    }
    if abandoned.is_empty() {
        return Ok(());
    }
    free_from_live_tables(plan, target, &abandoned)?;
    drop_all(target, &plan.sql, &abandoned)?;
    for table in abandoned {
        let message = format!("dropped {table}, which an earlier copy left unfinished");
        findings.add(Finding::new(Code::LeftoverRemoved, message).object(table));
    }
    Ok(())
}

/// The table of the plan that this is a staging table for.
fn staged_for<'a>(plan: &'a Plan, staging: &TableName) -> Option<&'a TableName> {
    let suffix = staging_suffix(&staging.name)?;
    let mut names = plan.jobs.iter().map(|job| &job.target.name);
    names.find(|name| name.schema == staging.schema && plan.sql.derived_name(&name.name, suffix) == staging.name)
}

/// Tables that point at each other get their names one by one, so the first may be left pointing at a staging table.
/// Such a key is set aside, to come back pointing at the real table.
fn free_from_live_tables(plan: &Plan, target: &mut dyn SqlSession, staged: &[TableName]) -> Result<()> {
    let directory = Directory::new(staged.iter());
    let mut references = Vec::new();
    for child in target.possible_children(staged)?.into_iter().filter(|it| staging_suffix(&it.name).is_none()) {
        for key in target.describe(&child)?.map(|child| child.foreign_keys).unwrap_or_default() {
            let Some(parent) = directory.find(&key.parent).and_then(|at| staged_for(plan, &staged[at])) else {
                continue;
            };
            references.push(Reference { child: child.clone(), key: ForeignKey { parent: parent.clone(), ..key } });
        }
    }
    if references.is_empty() { Ok(()) } else { Migration::set_aside(target, &plan.sql, &references) }
}

/// Drops those of the tables that exist, whatever keys join them.
pub(super) fn drop_all(target: &mut dyn SqlSession, sql: &Sql, tables: &[TableName]) -> Result<()> {
    let mut existing = Vec::new();
    for name in tables {
        let Some(table) = target.describe(name)? else { continue };
        for key in table.foreign_keys.iter().filter(|key| staging_suffix(&key.parent.name).is_some()) {
            execute(target, sql.drop_foreign_key(name, key))?;
        }
        existing.push(name);
    }
    existing.into_iter().rev().try_for_each(|name| execute(target, sql.drop_table(name)))
}

impl Worker<'_> {
    /// Whether the tables are gone.
    pub fn discard(&mut self, tables: &[TableName]) -> bool {
        let run = self.run;
        let dropped = self.tidy(|target| {
            if tables.len() > 1 {
                free_from_live_tables(run.plan, target, tables)?;
            }
            drop_all(target, &run.plan.sql, tables)
        });
        if let Err(error) = &dropped {
            let names = tables.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
            let message = format!("{names} could not be dropped: {}", error.message);
            let finding = Finding::new(Code::LeftoverKept, message).object(names);
            run.options.findings.add(finding.advice("the next copy into the same table clears it"));
        }
        dropped.is_ok()
    }
}
