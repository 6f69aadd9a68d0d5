//! From the names, patterns and spec that a user gave to the source's tables.

mod bindings;
mod choice;
mod fields;
mod finder;
mod masks;
mod objects;
mod other_tables;
mod patterns;
mod rows;
mod schemas;
mod skipped;
mod tables;
mod target_names;

pub use bindings::select_bound;
pub use choice::TableChoice;
pub use objects::SourceObjects;
pub(crate) use schemas::spans_schemas;
pub use tables::select;
