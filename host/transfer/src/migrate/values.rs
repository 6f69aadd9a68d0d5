//! What the source's values say of a column, where its declaration cannot.

use std::collections::{BTreeMap, HashSet};

use typehop_connector::{Field, Source};
use typehop_environment::Interrupt;
use typehop_findings::Result;
use typehop_plugin::Kind;
use typehop_schema::{Column, Doubt, Table, TablePlan, Verdict};
use typehop_types::Declared;
use typehop_values::{Cell, Values};

use crate::columns::{ColumnPair, ColumnPipeline, Pairing, bound_field, merely_needs_reading};
use crate::modes::OnMisfit;
use crate::source_table::SourceTable;

/// A text file's column that is empty throughout is taken for text, which is no reason to promote the target's.
pub(super) fn untyped_columns(
    source: &mut dyn Source,
    source_table: &SourceTable,
    interrupt: &Interrupt,
) -> Result<Vec<String>> {
    if source.declares_columns() {
        return Ok(Vec::new());
    }
    let table = &source_table.table;
    let is_guess = |column: &&Column| column.declared.domain.as_ref().is_some_and(|domain| domain.kind == Kind::Text);
    let fields = table.columns.iter().filter(is_guess).map(|column| bound_field(source.mapper(), &table.name, column));
    let fields: Vec<Field> = fields.collect::<Result<_>>()?;
    let mut are_empty = vec![true; fields.len()];
    if !fields.is_empty() {
        source_table.read(source, &fields, &mut |batch| {
            are_empty
                .iter_mut()
                .zip(&batch.columns)
                .for_each(|(is, values)| *is &= values.null_rows().count() == batch.rows);
            interrupt.check()
        })?;
    }
    Ok(fields.into_iter().zip(are_empty).filter(|(_, is_empty)| *is_empty).map(|(field, _)| field.name).collect())
}

/// Reads the columns that are in doubt, once, and settles each by the source column's name.
pub(super) fn verdicts(
    source: &mut dyn Source,
    pairing: &Pairing,
    source_table: &SourceTable,
    (table, plan): (&Table, &TablePlan),
    doubts: &[Doubt],
    interrupt: &Interrupt,
) -> Result<BTreeMap<String, Verdict>> {
    let trial = |doubt| ColumnTrial::new(pairing, source_table, (table, plan), doubt);
    let mut trials: Vec<ColumnTrial> =
        doubts.iter().filter_map(|doubt| trial(doubt).transpose()).collect::<Result<_>>()?;
    let fields: Vec<Field> = trials.iter().map(|trial| trial.field.clone()).collect();
    if !fields.is_empty() {
        let read = source_table.read(source, &fields, &mut |batch| {
            interrupt.check()?;
            trials.iter_mut().zip(&batch.columns).try_for_each(|(trial, values)| trial.take(values))
        });
        read.map_err(|error| error.within(format_args!("cannot read {}", source_table.table.name)))?;
    }
    Ok(trials.into_iter().map(|trial| (trial.field.name.clone(), trial.verdict())).collect())
}

/// One column's values, tried in each type that it could have.
struct ColumnTrial {
    field: Field,
    kind: Kind,
    /// The type of a new table's column. A value that it too would refuse is a misfit, and no reason for a change.
    usual: ColumnPipeline,
    /// The types that have taken every value so far.
    standing: Vec<(Verdict, ColumnPipeline)>,
    /// The column as it is, if a spec says what becomes of its misfits.
    under_policy: Option<ColumnPipeline>,
    /// That has taken a value, so the others are misfits, and no sign that the source has another kind now.
    is_kept: bool,
}

impl ColumnTrial {
    fn new(
        pairing: &Pairing,
        source_table: &SourceTable,
        (table, plan): (&Table, &TablePlan),
        doubt: &Doubt,
    ) -> Result<Option<Self>> {
        let pair_in = |table: &Table| -> Result<Option<ColumnPair>> {
            let (pairs, _) = pairing.with_existing(source_table, table)?;
            Ok(pairs.into_iter().find(|pair| pair.source.name == doubt.source))
        };
        let (Some(own), Some(usual)) = (pair_in(table)?, pair_in(&plan.table)?) else { return Ok(None) };
        let mut standing = vec![(Verdict::Keep, ColumnPipeline::new(&own, false))];
        for (at, column_type) in doubt.wider.iter().enumerate() {
            let columns = vec![Column::new(&doubt.column, Declared::new(column_type))];
            let widened = pair_in(&Table { name: table.name.clone(), columns, ..Table::default() })?;
            standing.extend(widened.map(|pair| (Verdict::Widen(at), ColumnPipeline::new(&pair, false))));
        }
        let kind = own.target.reading.domain.kind;
        let usual = ColumnPipeline::new(&usual, false);
        let has_policy = source_table.on_misfit(&doubt.source, OnMisfit::Text) != OnMisfit::Text;
        let under_policy = has_policy.then(|| ColumnPipeline::new(&own, false));
        Ok(Some(Self { field: own.source, kind, usual, standing, under_policy, is_kept: false }))
    }

    fn take(&mut self, values: &Values) -> Result<()> {
        if !self.is_kept
            && let Some(pipeline) = &mut self.under_policy
        {
            self.is_kept = refused_rows(pipeline, values)?.len() + values.null_rows().count() < values.len();
        }
        // A wider type takes all that a narrower one does, so only the first is tried.
        while let Some((_, pipeline)) = self.standing.first_mut() {
            let mut rows = refused_rows(pipeline, values)?;
            rows.retain(|&row| !matches!(values.cell(row), Cell::Text(text) if merely_needs_reading(text, self.kind)));
            if rows.is_empty() || rows.is_subset(&refused_rows(&mut self.usual, values)?) {
                break;
            }
            self.standing.remove(0);
        }
        Ok(())
    }

    fn verdict(&self) -> Verdict {
        if self.is_kept {
            return Verdict::Keep;
        }
        self.standing.first().map_or(Verdict::Promote, |(verdict, _)| *verdict)
    }
}

fn refused_rows(pipeline: &mut ColumnPipeline, values: &Values) -> Result<HashSet<usize>> {
    let mut misfits = Vec::new();
    pipeline.apply(values, &mut misfits)?;
    Ok(misfits.into_iter().map(|misfit| misfit.row).collect())
}
