//! A database that is known by a vendor's driver and by what its dialect declares: its catalog, its transactions and
//! the text forms of its values. The JDBC and ADBC connectors each supply a [`Link`], and are the rest of it.

pub mod arrays;
mod cells;
mod connection;
mod connector;
mod describe;
mod details;
pub mod embedded;
mod failure;
mod forms;
mod interval;
mod keys;
mod link;
mod listing;
mod metadata;
mod open;
mod open_files;
mod schema_name;
mod spelling;
mod upkeep;
mod wide_text;

pub use cells::push_cell;
pub use connection::{Connection, DriverFacts};
pub use connector::DrivenConnector;
pub use describe::reported_column;
pub use failure::{kind_of_state, one_line};
pub use forms::settle;
pub use link::{Link, Metadata, TextRows, TransactionStep};
pub use metadata::MetadataRow;
pub use open::{Login, Opening, recognise};
pub use open_files::FileClaim;
pub use spelling::Spelling;
