//! Resolves Maven coordinates and downloads their files, without Maven or Java.
//!
//! [`Maven::resolve`] gives the runtime dependencies that Maven would give an empty project, and
//! [`Maven::download`] brings their files into the cache, checked against the repository's checksums.

mod by_url;
mod checksum;
mod cipher;
mod client;
mod coordinate;
mod dns;
mod fault;
mod graph;
mod http;
mod landing;
mod model;
mod parallel;
mod part;
mod pom;
mod profile;
mod progress;
mod properties;
mod proxy;
mod range;
mod repository;
mod settings;
mod settings_values;
mod store;
mod version;
mod xml;

pub use by_url::public_part;
pub use checksum::sha256;
pub use client::{Download, Maven, Origin, RepositoryOptions};
pub use coordinate::{Coordinate, Exclusion};
pub use graph::Dependency;
pub use pom::PomLicense;
pub use range::Requirement;
pub use version::is_older;
