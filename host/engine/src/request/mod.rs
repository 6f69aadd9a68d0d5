//! The parts that several requests share.

pub(crate) mod applicable;
pub(crate) mod attributes;
mod catalog_source;
mod columns;
mod ends;
mod files;
pub(crate) mod left_out;
mod naming;
mod strictness;
mod tables;

pub(crate) use catalog_source::CatalogSource;
pub use columns::ColumnOverrides;
pub use ends::{SourceEnd, TargetEnd};
pub use files::{ReadOptions, WriteOptions};
pub use naming::{LetterCase, Naming};
pub use strictness::Strictness;
pub use tables::{Tables, TargetNames};
pub use typehop_connections::{ConnectionSettings, SshSettings};
pub use typehop_connector::{Codec, Convention, FileFormat, FilesAre, Inference};
#[doc(hidden)]
pub use typehop_transfer::Slice;
