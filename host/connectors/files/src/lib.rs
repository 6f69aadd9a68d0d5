//! Reads and writes CSV, JSON, workbooks, Parquet, ORC and Arrow.

mod access;
mod columnar;
mod connector;
mod detect;
mod format;
mod location;
mod notes;
mod open_table;
mod options;
mod output;
mod part;
mod partitions;
mod registration;
mod rows;
mod shelf;
mod sink;
mod staged;
mod table;
mod table_log;
mod terminal;
mod text;
mod workbook;

pub use columnar::panic_will_be_caught;
pub use registration::FileRegistration;
use typehop_findings::Result;
use typehop_values::Batch;

/// As many as a spreadsheet has.
const MOST_COLUMNS: usize = 16_384;

type Batches<'a> = &'a mut dyn Iterator<Item = Result<Batch>>;
