//! What is to become of each existing table. Nothing is changed here.

use std::collections::BTreeMap;

use typehop_connector::Source;
use typehop_environment::Interrupt;
use typehop_findings::{Code, Error, Finding, Result};
use typehop_schema::{ChangePolicy, Evolution, Spec, Sql, Table, TableName, TablePlan, TableRequest, plan_tables};
use typehop_types::{Declared, Level};

use super::compare::{Drift, agree_across_keys};
use super::steps::{Step, alter_steps};
use super::table::{MigrationOutcome, TableMigration};
use super::{Migration, keys, losses};
use crate::modes::Mode;
use crate::source_table::SourceTable;
use crate::state::{BACKFILL, DDL, DISABLED, StateTable};
use crate::targets::Targets;

/// Plans the migration, and lets `targets` describe each table as it will then be.
pub(crate) fn survey(
    source: &mut dyn Source,
    targets: &mut Targets<'_>,
    (source_tables, names): (&[SourceTable], &[TableName]),
    mode: Mode,
    spec: &Spec,
    interrupt: &Interrupt,
) -> Result<Migration> {
    // Only statements can alter a table.
    let Some(session) = targets.connector.as_sql_session() else { return Ok(Migration::default()) };
    let from = source.mapper().clone();
    let sql = targets.sql.clone();
    let mut migration = Migration { state: StateTable::read(session, &sql)?, ..Migration::default() };
    let mut disabled =
        migration.state.items.iter().filter(|((_, item), content)| item == DISABLED && **content == spec.fingerprint);
    if let Some(((table, _), _)) = disabled.next() {
        let finding = Finding::new(
            Code::IncompatibleChange,
            format!("this spec is disabled, since an incompatible change to {table}"),
        );
        let remedy = "no binding runs until the spec changes: raise that binding's `backfill`, or change its policy";
        return Err(finding.named_table(table).advice(remedy).into());
    }
    let requests: Vec<TableRequest> = source_tables.iter().map(SourceTable::request).collect();
    let mut drifts = Vec::new();
    let mut counters = Vec::new();
    for plan in plan_tables(&from, sql.mapper(), &requests, &[])? {
        let source_table = &source_tables[plan.request];
        let name = &names[plan.request];
        let honoured = migration.state.get(name, BACKFILL).and_then(|counter| counter.parse().ok()).unwrap_or(0);
        let raised = (source_table.binding.backfill > honoured).then_some((honoured, source_table.binding.backfill));
        remember(&mut migration.state, &sql, name, &plan, raised.map(|(_, counter)| counter));
        if (mode == Mode::Create && raised.is_none()) || !targets.connector.exists(name)? {
            continue;
        }
        let table = Table { name: name.clone(), ..targets.describe(name)? };
        drifts.push(Drift::new(source, targets, &migration.state, source_table, (table, plan), interrupt)?);
        counters.push(raised);
    }
    agree_across_keys(&mut drifts);
    let mut stoppers = Vec::new();
    for (drift, raised) in drifts.into_iter().zip(counters) {
        let evolution = drift.evolution(&sql, &migration.state)?;
        let kept_types = if spec.always_drop_tables_on_backfill { BTreeMap::new() } else { drift.kept_types() };
        let Drift { source_table, table, plan, .. } = drift;
        let policy = source_table.binding.policy.unwrap_or(spec.policy);
        let Some(mut decided) = decide(table, evolution, raised, policy, spec) else { continue };
        match decided.outcome {
            MigrationOutcome::Refuse => stoppers.push((&names[plan.request], policy)),
            MigrationOutcome::Rebuild => {
                // This plan lacks the keys to tables that are not copied.
                let mut new = Table { foreign_keys: source_table.table.foreign_keys.clone(), ..plan.table };
                for (column, planned) in new.columns.iter_mut().zip(&plan.columns) {
                    if let Some(column_type) = kept_types.get(&planned.source) {
                        column.declared = Declared::new(column_type);
                    }
                }
                migration.kept_types.insert(decided.table.name.clone(), kept_types);
                decided.reasons.extend(losses::of_columns(&decided.table, &new));
                migration.losses.extend(losses::of_rebuild(
                    targets.connector.sql_session()?,
                    &sql,
                    &decided.table,
                    &new,
                )?);
            }
            MigrationOutcome::Alter | MigrationOutcome::Reload => {
                migration.losses.extend(plan.lost_by_adding(
                    &from,
                    &source_table.table,
                    &decided.table,
                    &decided.changes,
                ));
            }
            MigrationOutcome::Disable => {}
        }
        migration.tables.push(decided);
    }
    if stoppers.is_empty() {
        // To ask for evolving alone is no change to the spec that was disabled.
        prepare(&mut migration, targets, if spec.fingerprint.is_empty() { &[] } else { names })?;
    } else {
        halt(&mut migration, &sql, &stoppers, spec)?;
    }
    Ok(migration)
}

fn decide(
    table: Table,
    evolution: Evolution,
    raised: Option<(u64, u64)>,
    policy: ChangePolicy,
    spec: &Spec,
) -> Option<TableMigration> {
    let Evolution { changes, incompatible: mut reasons, side_effects, types_differ, .. } = evolution;
    let outcome = match (raised, policy) {
        (Some(_), _) if types_differ || !reasons.is_empty() || spec.always_drop_tables_on_backfill => {
            MigrationOutcome::Rebuild
        }
        (Some(_), _) => MigrationOutcome::Reload,
        _ if reasons.is_empty() && changes.is_empty() => return None,
        _ if reasons.is_empty() => MigrationOutcome::Alter,
        (_, ChangePolicy::Backfill) => MigrationOutcome::Rebuild,
        (_, ChangePolicy::DisableBinding) => MigrationOutcome::Disable,
        (_, ChangePolicy::Abort | ChangePolicy::DisableTask) => MigrationOutcome::Refuse,
    };
    if matches!(outcome, MigrationOutcome::Alter | MigrationOutcome::Reload) {
        reasons.extend(side_effects);
    }
    reasons.extend(raised.map(|(old, new)| format!("backfill is raised from {old} to {new}")));
    Some(TableMigration { outcome, changes, reasons, table })
}

fn remember(state: &mut StateTable, sql: &Sql, table: &TableName, plan: &TablePlan, backfill: Option<u64>) {
    let mut items = Vec::from_iter(backfill.map(|counter| (BACKFILL.to_owned(), Some(counter.to_string()))));
    for column in &plan.columns {
        let ddl = (column.written.fit.level == Level::Unknown).then(|| column.written.column_type.clone());
        items.push((format!("{DDL}{}", column.name), ddl));
    }
    let changed = items.iter().filter(|(item, content)| state.get(table, item) != content.as_ref());
    let due: Vec<String> =
        changed.flat_map(|(item, content)| state.set(sql, &table.to_string(), item, content.as_deref())).collect();
    if !due.is_empty() {
        state.due.insert(table.clone(), due);
    }
}

fn prepare(migration: &mut Migration, targets: &mut Targets<'_>, enabled: &[TableName]) -> Result<()> {
    let Migration { tables, steps, state, .. } = migration;
    let sql = targets.sql.clone();
    tables
        .iter()
        .filter(|table| table.outcome == MigrationOutcome::Disable)
        .for_each(|table| _ = state.due.remove(&table.table.name));
    if !state.due.is_empty() {
        steps.extend(state.create(&sql)?.into_iter().map(Step::Run));
    }
    for name in enabled.iter().filter(|name| state.get(name, DISABLED).is_some()) {
        steps.extend(state.set(&sql, &name.to_string(), DISABLED, None).into_iter().map(Step::Run));
    }
    let mut altered: Vec<&mut TableMigration> = tables
        .iter_mut()
        .filter(|table| matches!(table.outcome, MigrationOutcome::Alter | MigrationOutcome::Reload))
        .collect();
    steps.extend(alter_steps(targets.connector.sql_session()?, &sql, state, &mut altered)?);
    for TableMigration { table, changes, .. } in altered {
        let mut foreseen = table.clone();
        changes.iter().for_each(|change| change.apply_to(&mut foreseen));
        targets.foreseen.insert(table.name.clone(), foreseen);
    }
    keys::foresee(targets, state)?;
    // There the old table is gone before the new one is indexed, so its names are free.
    for rebuilt in
        tables.iter().filter(|table| table.outcome == MigrationOutcome::Rebuild && sql.syntax().get_transactional_ddl())
    {
        let name = rebuilt.table.name.clone();
        targets.foreseen.insert(name.clone(), Table { name, ..Table::default() });
    }
    Ok(())
}

fn halt(migration: &mut Migration, sql: &Sql, stoppers: &[(&TableName, ChangePolicy)], spec: &Spec) -> Result<()> {
    migration.losses.clear();
    migration.tables.retain(|table| table.outcome == MigrationOutcome::Refuse);
    let reasons = migration
        .tables
        .iter()
        .flat_map(|table| table.reasons.iter().map(|reason| format!("{}, {reason}", table.table.name)));
    let message = format!("incompatible schema change: {}", reasons.collect::<Vec<_>>().join("; "));
    let finding = Finding::new(Code::IncompatibleChange, message)
        .named_table(stoppers[0].0)
        .advice("to rebuild the table from the source and lose its rows, raise its `backfill` in a ⟨option:spec⟩ file")
        .advice("alter the column by hand, or set `onIncompatibleSchemaChange`");
    let mut error = Error::from(finding);
    if let Some((table, _)) = stoppers.iter().find(|(_, policy)| *policy == ChangePolicy::DisableTask) {
        let record = migration.state.set(sql, &table.to_string(), DISABLED, Some(&spec.fingerprint));
        migration.steps = migration.state.create(sql)?.into_iter().chain(record).map(Step::Run).collect();
        error = error.hint("the task is disabled: no binding runs until the spec changes");
    }
    migration.halt = Some(error.hint("nothing was copied"));
    Ok(())
}
