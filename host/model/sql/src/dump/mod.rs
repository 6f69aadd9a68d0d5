//! The rows of a dump. They are parted from its other statements as it streams by, and parsed only when they are read.

mod alterations;
mod functions;
mod literal;
mod loads;
mod raw_bytes;
mod sorter;

pub(crate) use alterations::replace_table;
pub use literal::{Literal, Tuples, copied_fields};
pub use loads::{Load, RowChange};
pub(crate) use loads::{follow_load, note_change, settle_loads};
pub use raw_bytes::original_bytes;
pub use sorter::{Keep, Piece, sort_script};

/// A statement that starts so stands for a run of rows that were taken out.
const LOAD_MARK: &str = "INSERT typehop_load ";
