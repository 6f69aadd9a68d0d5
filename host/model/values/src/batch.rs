use typehop_plugin::Domain;

use crate::{Cell, Values, ValuesBuilder};

const MOST_BYTES: usize = 1 << 20;
const MOST_ROWS: usize = 8192;

/// Some rows of a table, column by column.
#[derive(Clone, Debug)]
pub struct Batch {
    pub columns: Vec<Values>,
    pub rows: usize,
}

/// Collects rows into batches of about a megabyte. Each row takes one cell for every column, then `end_row`.
pub struct BatchBuilder {
    columns: Vec<ValuesBuilder>,
    rows: usize,
    bytes: usize,
}

impl BatchBuilder {
    pub fn new<'a>(domains: impl IntoIterator<Item = &'a Domain>) -> Self {
        Self { columns: domains.into_iter().map(ValuesBuilder::new).collect(), rows: 0, bytes: 0 }
    }

    /// Takes any cell, whatever the column's domain, and keeps its value.
    #[inline(always)]
    pub fn push(&mut self, column: usize, cell: Cell<'_>) {
        self.bytes += cell.weight();
        self.columns[column].push(cell);
    }

    /// Takes a value in its text form, binary as hex. What is not such a form is kept as text.
    pub fn push_text(&mut self, column: usize, text: &str) {
        self.bytes += Cell::Text(text).weight();
        self.columns[column].push_text(text);
    }

    /// Takes what is a misfit in any column.
    pub fn push_unreadable(&mut self, column: usize, shown: &str, reason: &str) {
        self.bytes += shown.len() + reason.len();
        self.columns[column].push_unreadable(shown, reason);
    }

    #[inline]
    pub fn end_row(&mut self) {
        self.rows += 1;
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.bytes >= MOST_BYTES || self.rows >= MOST_ROWS
    }

    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    /// The rows so far. The builder is then empty, and ready for more.
    pub fn finish(&mut self) -> Batch {
        self.bytes = 0;
        let columns = self.columns.iter_mut().map(ValuesBuilder::finish).collect();
        Batch { columns, rows: std::mem::take(&mut self.rows) }
    }
}
