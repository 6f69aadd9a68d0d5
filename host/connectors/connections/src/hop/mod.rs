//! Connections as Apache Hop saves them, in `metadata/rdbms/NAME.json`.

pub mod file;
pub mod hiding;
mod java;
mod native;
pub mod password;
mod project;
mod resolve;
pub mod tunnel;
pub mod variables;

pub use project::{HopProject, rule_context, rule_context_in};
pub use resolve::{ResolvedConnection, field_name, resolve, setting_name};
