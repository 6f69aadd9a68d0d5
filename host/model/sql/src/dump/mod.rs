//! The rows of a dump. They are parted from its other statements as it streams by, and parsed only when they are read.

mod alterations;
mod changes;
mod functions;
mod literal;
mod loads;
mod raw_bytes;
mod settings;
mod sorter;

pub(crate) use alterations::replace_table;
pub use changes::RowChange;
pub(crate) use changes::RowChanges;
pub use literal::{Literal, Tuples, copied_fields};
pub use loads::Load;
pub(crate) use loads::{follow_load, note_change, settle_loads};
pub use raw_bytes::original_bytes;
pub use settings::Settings;
pub(crate) use settings::SettingsSoFar;
pub use sorter::{Keep, Piece, sort_script};

/// A statement that starts so stands for a run of rows that were taken out.
const LOAD_MARK: &str = "INSERT typehop_load ";
