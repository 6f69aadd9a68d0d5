//! Values in batches: their carriers, text forms, conversions and checks.

mod arrow;
mod batch;
mod cell;
mod column;
mod convert;
mod digest;
pub mod facet;
mod json;
mod json_limits;
mod number;
mod text;

pub use arrow::{ArrowCells, arrow_array, arrow_type};
pub use batch::{Batch, BatchBuilder};
pub use cell::{Cell, Unreal};
pub use column::{Values, ValuesBuilder};
pub use convert::{Conversion, Misfit};
pub use digest::{Fingerprinter, json_fingerprint};
pub use json_limits::{LongNumber, escaped_units, long_numbers, nests_deeper};
pub use number::rescale;
pub use text::{parse, write_json, write_json_string, write_text};
