//! Turns a URL, a path or a saved connection into an open connector.

mod argument;
mod hop;
mod locator;
mod place;
pub mod saved;
mod settings;
mod ssh;
mod timeouts;
mod unused;

pub use argument::{registration_for, starts_at_something};
pub use hop::rule_context;
pub use locator::Locator;
pub use place::Place;
pub use settings::ConnectionSettings;
pub use ssh::SshSettings;
