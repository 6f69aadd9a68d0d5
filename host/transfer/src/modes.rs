//! What a copy is to do about a table that exists, and about a value that does not fit.

use serde::{Deserialize, Serialize};
pub use typehop_schema::OnMisfit;

/// What to do when the target has the table already.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// Stop, before anything is written.
    #[default]
    Create,
    /// Add the rows to those that it has.
    Append,
    /// Swap its rows for the source's, and keep the table. A file is written anew.
    Replace,
    /// Add the rows whose keys it lacks, and update those that differ. None is deleted.
    Upsert,
    /// Make its rows the source's, by writing only those that differ.
    Sync,
}
