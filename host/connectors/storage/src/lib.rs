//! Where a file's bytes are: on a disk, in a pipe, in an archive, in an object store or on the web.

mod archive;
mod blob;
mod compression;
mod network;
mod staged_objects;
mod store;
mod upload;
mod web;

pub use archive::{check_archive, members_of};
pub use blob::Blob;
pub use compression::{Compression, without_compression};
pub use staged_objects::StagedObjects;
pub use store::{Object, SCHEMES, Store, is_remote};
pub use upload::Upload;
pub use web::{WebFile, is_on_web};
