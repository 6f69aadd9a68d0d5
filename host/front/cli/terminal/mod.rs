//! Data goes to stdout; notes, warnings, errors and progress go to stderr.
//!
//! Names and servers' messages are not ours, so control characters are escaped here.

pub mod findings;
pub mod log;
pub mod output;
pub mod progress;
pub mod prompt;
pub mod stdout;

/// How the engine's messages are to name an option.
pub fn as_flag(option: &str) -> String {
    format!("--{option}")
}
