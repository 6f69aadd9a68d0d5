//! What typehop tells a user: findings about their data, and the errors that stop a command.

mod code;
mod error;
mod finding;
mod findings;
mod nearest;

pub use code::Code;
pub use error::{Error, ErrorKind, Exit, OrFail, Result};
pub use finding::{Finding, Remedy, Severity};
pub use findings::{Findings, Policy};
pub use nearest::{is_slip, nearest};
