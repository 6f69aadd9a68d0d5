//! Gathers the rows that are read, and hands on each batch as it fills.

use typehop_connector::Field;
use typehop_findings::Result;
use typehop_types::Reading;
use typehop_values::{Batch, BatchBuilder, Cell};

use crate::part::Part;

/// A column to read from the files.
#[derive(Clone, Copy)]
pub struct WantedColumn<'a> {
    /// Its position among the source's columns.
    pub column: usize,
    /// Its position in a batch.
    pub position: usize,
    /// The type that it is asked for in, which need not be the one that was inferred.
    pub reading: &'a Reading,
}

pub struct Rows<'a> {
    pub builder: BatchBuilder,
    /// The columns that folders' names give, by their depth.
    partitions: Vec<WantedColumn<'a>>,
    deliver: &'a mut dyn FnMut(Batch) -> Result<()>,
}

impl<'a> Rows<'a> {
    pub fn new(
        fields: &[Field],
        partitions: Vec<WantedColumn<'a>>,
        deliver: &'a mut dyn FnMut(Batch) -> Result<()>,
    ) -> Self {
        Self { builder: BatchBuilder::new(fields.iter().map(|field| &field.reading.domain)), partitions, deliver }
    }

    #[inline]
    pub fn end_row(&mut self, part: &Part) -> Result<()> {
        for WantedColumn { column, position, .. } in &self.partitions {
            match &part.partition[*column].1 {
                Some(value) => self.builder.push_text(*position, value),
                None => self.builder.push(*position, Cell::Null),
            }
        }
        self.builder.end_row();
        if self.builder.is_full() { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> Result<()> {
        if self.builder.is_empty() { Ok(()) } else { (self.deliver)(self.builder.finish()) }
    }
}
