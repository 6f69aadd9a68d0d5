//! Where a file's bytes are: on a disk, in a pipe, in an archive or in an object store.

mod archive;
mod blob;
mod compression;
mod staged_objects;
mod store;
mod upload;

pub use archive::{check_archive, members_of};
pub use blob::Blob;
pub use compression::{Compression, without_compression};
pub use staged_objects::StagedObjects;
pub use store::{Object, SCHEMES, Store, is_remote};
pub use upload::Upload;
