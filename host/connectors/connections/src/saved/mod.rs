//! Adds, changes, lists, shows and tests saved connections.

mod check;
mod edit;
mod fields;
mod location;
mod new;
mod report;
mod request;
mod store;
mod tunnel;

pub use edit::edit;
pub use fields::{ConnectionField, ConnectionFields, fields};
pub use new::add;
pub use report::{ConnectionDetails, ConnectionSummary, ConnectionTest, list, show, test};
pub use request::{ConnectionEdit, NewConnection};
pub use store::{ConnectionRemoved, ConnectionRenamed, remove, rename};
