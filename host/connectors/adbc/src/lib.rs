//! Reads and ingests Arrow through the ADBC driver that a dialect names.

mod address;
mod failure;
mod library;
mod link;
mod objects;
mod open;
mod read;
mod registration;
mod results;
mod write;

pub use registration::AdbcRegistration;
