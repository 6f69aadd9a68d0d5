//! The groups of flags that several commands share. Each turns into a part of a request.

mod columns;
mod download;
mod ends;
mod files;
mod global;
mod modes;
mod moving;
mod naming;
mod pair;
mod slices;
mod strictness;
mod tables;

pub use columns::ColumnFlags;
pub use download::DownloadFlags;
pub use ends::{SourceFlags, TargetFlags, with_session};
pub use global::GlobalFlags;
pub use modes::{MisfitFlag, ModeFlag};
pub use moving::MoveFlags;
pub use naming::NamingFlags;
pub use pair::pair;
pub use slices::SliceFlags;
pub use strictness::StrictnessFlags;
pub use tables::{IntoFlags, TableFlags};
