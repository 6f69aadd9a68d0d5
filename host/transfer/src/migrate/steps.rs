//! The statements that alter tables, in an order that runs.

use typehop_connector::SqlSession;
use typehop_findings::{Error, Result};
use typehop_schema::{Alteration, ColumnChange, Sql, Table, alike, statements};

use super::keys::drop_for_now;
use super::losses::refuse_obstacles;
use super::respell::Respelling;
use super::table::TableMigration;
use crate::references::{Directory, Reference};
use crate::staging_names::staging_name;
use crate::state::StateTable;

pub(super) enum Step {
    /// Run before the transaction starts.
    Ready(String),
    Run(String),
    /// A query for the number of a column's values that the change did not keep.
    CountChanged {
        query: String,
        column: String,
    },
    Respell(Box<Respelling>),
}

impl Step {
    pub fn statement(&self) -> Option<&str> {
        match self {
            Self::Ready(statement) | Self::Run(statement) => Some(statement),
            Self::CountChanged { .. } | Self::Respell(_) => None,
        }
    }
}

/// Adds to each table's reasons what its steps do besides.
pub(super) fn alter_steps(
    target: &mut dyn SqlSession,
    sql: &Sql,
    state: &mut StateTable,
    tables: &mut [&mut TableMigration],
) -> Result<Vec<Step>> {
    let mut first = Vec::new();
    let mut steps = Vec::new();
    let mut last = Vec::new();
    let changed: Vec<(&Table, &[ColumnChange])> = tables.iter().map(|it| (&it.table, it.changes.as_slice())).collect();
    let in_the_way = target.upkeep().in_the_way(target, &changed)?;
    refuse_obstacles(&in_the_way, &Vec::from_iter(changed.iter().map(|(table, _)| &table.name)))?;
    first.extend(in_the_way.iter().flat_map(|attachment| attachment.remove.clone()));
    for reference in retyped_keys(tables) {
        let Reference { child, key } = &reference;
        if sql.syntax().get_transactional_ddl() {
            let restated = target.upkeep().restate_key(target, child, key.name.as_deref().unwrap_or_default())?;
            first.extend(sql.drop_foreign_key(child, key));
            last.extend(restated.unwrap_or_else(|| sql.add_foreign_key(child, key)));
        } else if !sql.drop_foreign_key(child, key).is_empty() {
            first.extend(state.create(sql)?);
            first.extend(drop_for_now(sql, state, &reference));
        }
    }
    last.extend(in_the_way.iter().rev().flat_map(|attachment| attachment.restore.clone()));
    for migration in tables.iter_mut() {
        steps.extend(table_steps(target, sql, migration)?);
    }
    let is_retyped = |migration: &&mut &mut TableMigration| retyped(&migration.changes).next().is_some();
    if let Some(migration) = tables.iter_mut().find(is_retyped) {
        let removed = in_the_way.iter().rev().filter(|attachment| !attachment.remove.is_empty());
        migration.reasons.extend(removed.map(|attachment| format!("{} is made again", attachment.what)));
    }
    Ok(first.into_iter().map(Step::Run).chain(steps).chain(last.into_iter().map(Step::Run)).collect())
}

fn table_steps(target: &mut dyn SqlSession, sql: &Sql, migration: &mut TableMigration) -> Result<Vec<Step>> {
    let upkeep = target.upkeep();
    let respellings = respellings(target, migration)?;
    let TableMigration { table, changes, .. } = migration;
    let mut steps = Vec::new();
    for (enum_type, labels) in changes.iter().filter_map(ColumnChange::labels) {
        // A label cannot be used in the transaction that adds it.
        steps.extend(labels.iter().filter_map(|label| upkeep.add_label(sql, enum_type, label)).map(Step::Ready));
    }
    let others = changes.iter().filter(|change| change.labels().is_none()).cloned();
    let (in_place, by_rebuild): (Vec<ColumnChange>, Vec<ColumnChange>) =
        others.partition(|change| !change.statements(sql, &table.name).is_empty());
    let mut after_alter = respellings;
    if !by_rebuild.is_empty() {
        let rebuilt = rebuild(target, sql, table, &by_rebuild, std::mem::take(&mut after_alter));
        steps.extend(rebuilt.map_err(|error| error.within(format_args!("cannot rebuild {}", table.name)))?);
    }
    let (checks, in_place): (Vec<ColumnChange>, Vec<ColumnChange>) =
        in_place.into_iter().partition(|change| matches!(change.action, Alteration::WidenCheck { .. }));
    if !in_place.is_empty() {
        let by_templates = || in_place.iter().flat_map(|change| change.statements(sql, &table.name)).collect();
        steps.extend(upkeep.alter(target, table, &in_place)?.unwrap_or_else(by_templates).into_iter().map(Step::Run));
    }
    steps.extend(checks.iter().flat_map(|change| change.statements(sql, &table.name)).map(Step::Run));
    Ok(steps.into_iter().chain(after_alter).collect())
}

fn respellings(target: &mut dyn SqlSession, migration: &mut TableMigration) -> Result<Vec<Step>> {
    let TableMigration { table, changes, reasons, .. } = migration;
    let mut steps = Vec::new();
    for change in changes.iter().filter(|change| change.respells) {
        let Some(old) = table.position(&change.column.name).map(|at| table.columns[at].clone()) else { continue };
        match target.upkeep().quiet_update(target, table)? {
            Some(pinned) => steps.push(Step::Respell(Box::new(Respelling {
                table: table.name.clone(),
                old,
                new_type: change.column_type.clone(),
                pinned,
            }))),
            None => reasons.push(format!(
                "the old values of column {} keep the database's own spelling, as an UPDATE might change more",
                old.name
            )),
        }
    }
    Ok(steps)
}

fn retyped(changes: &[ColumnChange]) -> impl Iterator<Item = &String> {
    let is_retyped =
        |change: &&ColumnChange| matches!(change.action, Alteration::Retype { .. }) && change.labels().is_none();
    changes.iter().filter(is_retyped).map(|change| &change.column.name)
}

/// The foreign keys whose two sides both change type. Most databases let neither go first.
fn retyped_keys(tables: &[&mut TableMigration]) -> Vec<Reference> {
    let directory = Directory::new(tables.iter().map(|migration| &migration.table.name));
    let touches = |migration: &TableMigration, columns: &[String]| {
        retyped(&migration.changes).any(|name| columns.iter().any(|column| alike(column, name)))
    };
    let mut references = Vec::new();
    for child in tables {
        for key in child.table.foreign_keys.iter().filter(|key| touches(child, &key.columns)) {
            let Some(parent) = directory.find(&key.parent).map(|at| &*tables[at]) else { continue };
            if touches(
                parent,
                if key.parent_columns.is_empty() { &parent.table.primary_key } else { &key.parent_columns },
            ) {
                references.push(Reference { child: child.table.name.clone(), key: key.clone() });
            }
        }
    }
    references
}

/// Makes the table again from its own stored statements, so that its checks, indexes and triggers are as they were.
/// `quietly` runs before it has its triggers again.
fn rebuild(
    target: &mut dyn SqlSession,
    sql: &Sql,
    table: &Table,
    changes: &[ColumnChange],
    quietly: Vec<Step>,
) -> Result<Vec<Step>> {
    let next = table.columns.iter().find_map(|column| column.identity?.next).unwrap_or(1);
    let query = sql.stored_definitions(&table.name, next.saturating_sub(1));
    let mut stored = target.query(&query)?.into_iter().flatten().flatten();
    let definition = stored.next().ok_or_else(|| Error::failed("the database keeps no definition of it"))?;

    let old = staging_name(sql, &table.name);
    let from = sql.table(&old);
    let into = sql.table(&table.name);
    let written = table.columns.iter().filter(|column| !column.generated).map(|column| column.name.clone());
    let columns = sql.names(&written.collect::<Vec<_>>());
    let mut steps: Vec<Step> = statements(sql.syntax().get_start_rebuild(), &[]).into_iter().map(Step::Ready).collect();
    steps.extend(sql.rename_table(&table.name, &old).into_iter().map(Step::Run));
    steps.push(Step::Run(typehop_sql::redefine_columns(&definition, sql.mapper(), changes)?));
    steps.push(Step::Run(format!("INSERT INTO {into} ({columns}) SELECT {columns} FROM {from}")));
    steps.extend(retyped(changes).map(|column| {
        let name = sql.name(column);
        let query = format!(
            "SELECT COUNT(*) FROM {from} WHERE {name} NOT IN (SELECT {name} FROM {into} WHERE {name} IS NOT NULL)"
        );
        Step::CountChanged { query, column: format!("{}.{column}", table.name) }
    }));
    steps.extend(quietly);
    steps.extend(sql.drop_table(&old).into_iter().chain(stored).map(Step::Run));
    Ok(steps)
}
