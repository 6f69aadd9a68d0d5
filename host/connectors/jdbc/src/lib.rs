//! Reads and writes any database through its JDBC driver, in a JVM loaded at run time.
//!
//! A small Java helper (`java/`, compiled by `scripts/build-jdbc-helper`) makes the JDBC calls and moves rows in
//! chunks, so there is one JNI call for each chunk and not one for each value.

mod bulk;
mod calls;
mod driver;
mod failure;
mod jvm;
mod link;
mod literals;
mod login;
mod open;
mod parameter;
mod read;
mod registration;
mod tunnel;
mod wire;
mod write;

pub use link::exit_through_java;
pub use registration::JdbcRegistration;
