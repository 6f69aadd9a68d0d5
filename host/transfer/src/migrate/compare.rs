//! An existing table beside its source. Rows are looked at only where the declarations leave it to them.

use std::collections::BTreeMap;

use typehop_connector::Source;
use typehop_environment::Interrupt;
use typehop_findings::Result;
use typehop_schema::{Alteration, Doubt, Evolution, Existing, NewLabel, Sql, Table, TablePlan, Verdict, alike};

use super::values::{untyped_columns, verdicts};
use crate::columns::Pairing;
use crate::references::Directory;
use crate::source_table::SourceTable;
use crate::state::{DDL, StateTable};
use crate::statements::single_number;
use crate::targets::Targets;

pub(super) struct Drift<'a> {
    pub source_table: &'a SourceTable,
    pub table: Table,
    /// The table that would be made if there were none.
    pub plan: TablePlan,
    has_rows: bool,
    adds_labels: bool,
    untyped: Vec<String>,
    doubts: Vec<Doubt>,
    /// The columns that would change type if the values had no say.
    retyped: Vec<String>,
    verdicts: BTreeMap<String, Verdict>,
}

impl<'a> Drift<'a> {
    pub fn new(
        source: &mut dyn Source,
        targets: &mut Targets<'_>,
        state: &StateTable,
        source_table: &'a SourceTable,
        (table, plan): (Table, TablePlan),
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let sql = &targets.sql;
        let pairing = Pairing::new(source, targets.connector);
        let session = targets.connector.sql_session()?;
        let adds_labels = session.upkeep().add_label(sql, &table.name, &NewLabel::default()).is_some();
        let mut this = Self {
            source_table,
            table,
            plan,
            has_rows: false,
            adds_labels,
            untyped: Vec::new(),
            doubts: Vec::new(),
            retyped: Vec::new(),
            verdicts: BTreeMap::new(),
        };
        let first = this.evolution(sql, state)?;
        if first.changes.iter().any(|change| change.action == Alteration::Add) {
            // There is no LIMIT that every database takes.
            let count = format!("SELECT COUNT(*) FROM {}", sql.table(&this.table.name));
            this.has_rows = single_number(session, &count)? != Some(0);
        }
        this.verdicts = verdicts(source, &pairing, source_table, (&this.table, &this.plan), &first.doubts, interrupt)?;
        this.doubts = first.doubts;
        let retypings = first.changes.into_iter().filter(|change| matches!(change.action, Alteration::Retype { .. }));
        this.retyped = retypings.map(|change| change.column.name).collect();
        if this.evolution(sql, state)?.types_differ {
            this.untyped = untyped_columns(source, source_table, interrupt)?;
        }
        Ok(this)
    }

    pub fn evolution(&self, sql: &Sql, state: &StateTable) -> Result<Evolution> {
        let Self { table, has_rows, adds_labels, untyped, verdicts, .. } = self;
        let unlisted_ddl = &|column: &str| state.get(&table.name, &format!("{DDL}{column}")).cloned();
        let existing =
            Existing { table, has_rows: *has_rows, untyped, verdicts, adds_labels: *adds_labels, unlisted_ddl };
        Evolution::new(sql, &self.source_table.request(), &self.plan, &existing)
    }

    /// The type of each column that keeps its kind, by the source column's name. A rebuild gives it the same.
    pub fn kept_types(&self) -> BTreeMap<String, String> {
        let kept_type = |doubt: &Doubt| match self.verdicts.get(&doubt.source)? {
            Verdict::Keep => Some(self.table.columns[self.table.position(&doubt.column)?].declared.column_type.clone()),
            Verdict::Widen(at) => doubt.wider.get(*at).cloned(),
            Verdict::Promote => None,
        };
        self.doubts.iter().filter_map(|doubt| Some((doubt.source.clone(), kept_type(doubt)?))).collect()
    }

    /// The name of the source's column, if this one of the table is in doubt.
    fn doubted(&self, column: &str) -> Option<String> {
        self.doubts.iter().find(|doubt| alike(&doubt.column, column)).map(|doubt| doubt.source.clone())
    }
}

/// The two sides of a foreign key need one type, although the values of only one may call for it.
pub(super) fn agree_across_keys(drifts: &mut [Drift<'_>]) {
    let directory = Directory::new(drifts.iter().map(|drift| &drift.table.name));
    let mut pairs = Vec::new();
    let mut bound = Vec::new();
    for (at, child) in drifts.iter().enumerate() {
        for key in &child.table.foreign_keys {
            let Some(parent_at) = directory.find(&key.parent) else { continue };
            let parent = &drifts[parent_at];
            let targets = if key.parent_columns.is_empty() { &parent.table.primary_key } else { &key.parent_columns };
            for (column, target) in key.columns.iter().zip(targets) {
                match (child.doubted(column), parent.doubted(target)) {
                    (Some(own), Some(parents)) => pairs.push([(at, own), (parent_at, parents)]),
                    (Some(own), None) if parent.retyped.contains(target) => bound.push((at, own)),
                    (None, Some(parents)) if child.retyped.contains(column) => bound.push((parent_at, parents)),
                    _ => {}
                }
            }
        }
    }
    for (at, column) in bound {
        drifts[at].verdicts.insert(column, Verdict::Promote);
    }
    let mut is_settled = false;
    while !is_settled {
        is_settled = true;
        for sides in &pairs {
            let verdict = |(at, column): &(usize, String)| drifts[*at].verdicts.get(column).copied();
            let [one, other] = [&sides[0], &sides[1]].map(|side| verdict(side).unwrap_or(Verdict::Promote));
            if one != other {
                is_settled = false;
                for (at, column) in sides {
                    drifts[*at].verdicts.insert(column.clone(), one.max(other));
                }
            }
        }
    }
}
