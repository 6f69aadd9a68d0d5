//! The rows that are to be written to one table, kept in bounded memory and in the source's order.

use std::collections::BTreeSet;

use serde::Serialize;
use typehop_connector::Field;
use typehop_environment::Interrupt;
use typehop_findings::{Code, Finding, OrFail, Result};
use typehop_values::{Batch, BatchBuilder, Cell};

use crate::flat_cells::{read_cells, write_cell};
use crate::job::Job;
use crate::spill::{Sorted, Spill};

/// A table of fewer rows may lose most of them.
const SOME_SIZE: u64 = 100;

/// What a sync or an upsert did to a table's rows, or would do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct RowChanges {
    /// Those that it lacked.
    pub inserted: u64,
    /// Those that had other values. With no key, such a row is one deleted and one inserted.
    pub updated: u64,
    /// Those that the source lacks.
    pub deleted: u64,
}

impl RowChanges {
    /// A blocker if the table, which had so many rows, would lose most of them.
    pub(crate) fn mass_deletion(&self, job: &Job, rows: u64) -> Option<Finding> {
        (rows >= SOME_SIZE && self.deleted > rows / 2).then(|| {
            let message = format!("{} of the {rows} rows of {} would be deleted", self.deleted, job.target.name);
            let finding = Finding::new(Code::MassDelete, message).named_table(&job.source.table.name);
            finding.count(self.deleted).advice("check that the source is the right one, and whole")
        })
    }
}

pub(crate) struct Changes {
    pub counts: RowChanges,
    /// Addresses.
    pub doomed: Rows,
    /// Addresses, each with the source's values.
    pub changed: Rows,
    /// As those, for the rows that are deleted and inserted in place of an update.
    pub moved: Rows,
    /// The source's values.
    pub missing: Rows,
    /// The job's columns that differ in any of the changed rows.
    pub columns: BTreeSet<usize>,
    /// The parts of the address that are NULL in any row.
    pub null_parts: BTreeSet<usize>,
}

impl Changes {
    pub fn new(budget: usize) -> Self {
        let rows = || Rows { spill: Spill::new(budget / 4), count: 0, record: Vec::new() };
        let (columns, null_parts) = Default::default();
        Self {
            counts: RowChanges::default(),
            doomed: rows(),
            changed: rows(),
            moved: rows(),
            missing: rows(),
            columns,
            null_parts,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.counts == RowChanges::default()
    }
}

pub(crate) struct Rows {
    spill: Spill,
    pub count: u64,
    record: Vec<u8>,
}

impl Rows {
    /// Rows come back in the order of their places.
    pub fn add(&mut self, place: i64, parts: [&[Cell<'_>]; 2]) -> Result<()> {
        self.record.clear();
        self.record.extend(place.to_be_bytes());
        let written = parts.into_iter().flatten().try_for_each(|cell| write_cell(*cell, &mut self.record));
        written.or_fail(|| "cannot keep a row that differs".into())?;
        self.count += 1;
        self.spill.add(&self.record)
    }

    /// Leaves it empty. `fields` are those of a row's cells.
    pub fn take<'a>(&mut self, fields: impl Iterator<Item = &'a Field>, interrupt: &Interrupt) -> Result<Batches> {
        self.count = 0;
        let rows = std::mem::replace(&mut self.spill, Spill::new(0)).sorted(interrupt)?;
        Ok(Batches { rows, builder: BatchBuilder::new(fields.map(|field| &field.reading.domain)) })
    }
}

pub(crate) struct Batches {
    rows: Sorted,
    builder: BatchBuilder,
}

impl Batches {
    fn fill(&mut self) -> Result<Option<Batch>> {
        while let Some(record) = self.rows.first().filter(|_| !self.builder.is_full()) {
            let cells = read_cells(&record[size_of::<i64>()..]).or_fail(|| "cannot read a kept row back".into())?;
            cells.into_iter().enumerate().for_each(|(column, cell)| self.builder.push(column, cell));
            self.builder.end_row();
            self.rows.advance()?;
        }
        Ok((!self.builder.is_empty()).then(|| self.builder.finish()))
    }
}

impl Iterator for Batches {
    type Item = Result<Batch>;

    fn next(&mut self) -> Option<Result<Batch>> {
        self.fill().transpose()
    }
}
