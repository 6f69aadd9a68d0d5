//! What dialects declare of their servers: the names that they may use, and what those come to for a connection.

mod check;
pub mod driver;
mod known;
pub mod merging;
pub mod mysql;
pub mod objects;
pub mod postgresql;
mod profile;
pub mod sqlite;

pub(crate) use check::check;
pub use check::{COMMON_QUERIES, VOCABULARIES};
pub use known::{FOREIGN_KEYS_ENFORCED, Query, Trait, VERSION, Vocabulary};
pub(crate) use profile::version_regex;
pub use profile::{DeclaredQuery, ServerProfile};
