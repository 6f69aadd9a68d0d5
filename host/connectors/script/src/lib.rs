//! A SQL script or dump as a source. It is read and never run.

mod connector;
mod input;
mod registration;
mod rows;
mod spellings;
mod spool;
mod storing;

pub use registration::ScriptRegistration;
