//! Write a database dialect, a value type or a set of type rules for typehop.
//!
//! This is a whole plugin: a dialect that is PostgreSQL but for a few types.
//!
//! ```
//! use typehop_plugin::*;
//!
//! fn plugin() -> Plugin {
//!     Plugin::new().dialect(
//!         Dialect::new("ACME", "Acme DB")
//!             .extends("POSTGRESQL")
//!             .without(["JSONB", "MONEY"])
//!             .natives([
//!                 Native::new("VARCHAR", Domain::text().length(4000)).length(4000).size_required(),
//!                 Native::new("DOCUMENT", Domain::json()).since("3.1"),
//!             ])
//!             .rules(
//!                 Rules::new()
//!                     .read([Jdbc::SMALLINT]).when(|column| column.name.starts_with("is_")).as_type(Type::BOOLEAN)
//!                     .write([Type::JSON]).as_type("DOCUMENT"),
//!             )
//!             .syntax(Syntax::new().max_name_length(30)),
//!     )
//! }
//!
//! export_plugin!(plugin);
//! ```
//!
//! That is its `src/lib.rs`. It needs two more files, and then `typehop plugin install DIR` builds and installs it:
//!
//! ```toml
//! # Cargo.toml
//! [package]
//! name = "acme"
//! edition = "2024"
//!
//! [lib]
//! crate-type = ["cdylib"]
//!
//! [dependencies]
//! typehop-plugin = { path = "../typehop/plugin-api" }
//! ```
//!
//! ```toml
//! # plugin.toml
//! id = "acme"
//! version = "0.1.0"
//! api = "1"
//! library = "acme"
//! dialects = ["ACME"]
//! ```
//!
//! A column is described twice. Its [`ValueMeta`] (type, length, precision) is what [`Rules`] match on
//! and spell. Its [`Domain`] is the set of values it can hold, and comes from the table of [`Native`]
//! types. Where no rule answers, the host picks the narrowest native type that holds the domain, so
//! most dialects need a table and few rules.
//!
//! | To add | Start from |
//! | --- | --- |
//! | A database | [`Dialect`], with [`Native`], [`Syntax`], [`Url`], [`Server`] and [`Session`] |
//! | Rules for other plugins' dialects | [`Plugin::rules`], with [`Rules`] or a [`TypeRule`] |
//! | A type of value | [`ValueType`], with [`Storage`] and [`Cast`] |
//!
//! All that is documented here is kept through 1.x. Structs gain fields and enums gain variants, so they are
//! `non_exhaustive`. What is hidden from these pages is for the host, and may change.
#![warn(missing_docs)]

#[cfg(panic = "abort")]
compile_error!("a plugin must unwind, so that a panic becomes an error: remove `panic = \"abort\"` from the profile");

#[doc(hidden)]
pub mod abi;
mod adbc;
mod binding;
mod column;
mod context;
mod dialect;
mod domain;
mod grammars;
#[doc(hidden)]
pub mod hook;
mod likely;
mod moment;
mod native;
mod plugin;
mod rules;
mod script;
mod server;
mod session;
mod spellings;
mod storage;
mod syntax;
mod url;
mod value_meta;
mod value_type;

pub use adbc::{ADBC_DRIVER, Adbc};
pub use binding::{Binding, ColumnConverter, Converter, Crossing};
pub use column::{Column, Jdbc};
pub use context::{Context, EXTERNAL_FORMAT, EXTERNAL_TABLE, ServerVersion};
pub use dialect::{Dialect, Evidence};
pub use domain::{Domain, Kind, Special, Specials, Unit, Zone};
pub use likely::Likely;
pub use moment::Moment;
pub use native::{Native, Prerequisite, Size, SizeCase};
pub use plugin::Plugin;
pub use rules::{BindRule, Bounds, ReadRule, RuleBuilder, Rules, TypeRule, WriteRule};
pub use script::ScriptSyntax;
pub use server::Server;
pub use session::{Embedded, JDBC_DRIVER, Literals, Session};
pub use spellings::{Equality, Spellings};
pub use storage::Storage;
pub use syntax::{Case, Syntax};
pub use url::{Address, Settings, Url, UrlField};
pub use value_meta::{Key, Origin, Type, ValueMeta};
pub use value_type::{Cast, ValueType};

/// The version that a manifest's `api` requirement is checked against.
pub const API_VERSION: &str = env!("CARGO_PKG_VERSION");

fn strings(items: impl IntoIterator<Item = impl Into<String>>) -> impl Iterator<Item = String> {
    items.into_iter().map(Into::into)
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
