//! Makes a table equal to its source by writing only the rows that differ.
//!
//! A [`Survey`] finds those, reading only the ranges of keys that have moved since they were last equal. A [`Mender`]
//! writes them, and the next survey shows that they arrived.

mod address;
mod changes;
mod forecast;
mod mender;
mod ranges;
mod side_table;
mod survey;

pub(crate) use address::Address;
pub(crate) use changes::Changes;
pub use changes::RowChanges;
pub use forecast::forecast;
pub(crate) use mender::Mender;
pub(crate) use ranges::{Ranges, Resumption};
pub(crate) use side_table::{create_like, has_temporary_tables};
pub(crate) use survey::Survey;
