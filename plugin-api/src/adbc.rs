use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Kind, is_default};

/// The attribute that holds the driver's name on an ADBC connection.
pub const ADBC_DRIVER: &str = "ADBC_DRIVER";

/// The ADBC driver through which `adbc:DIALECT:…` reaches this dialect's databases, with no Java.
///
/// ```
/// # use typehop_plugin::*;
/// let session = Session::new().adbc(Adbc::new("acme").uri_prefix("acme:").typed([Kind::Integer, Kind::Float]));
/// ```
///
/// Text and binary cross as Arrow. So do the `typed` kinds; any other value crosses as the server's text. Rows are
/// ingested into a table of their own, and reach theirs by an `INSERT … SELECT` that casts them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[must_use]
pub struct Adbc {
    /// The name of its manifest, or the path of that or of its library. Empty drops the parent's driver.
    pub driver: String,
    /// The library's function to start from, if neither its manifest nor its file's name tells.
    #[serde(skip_serializing_if = "is_default")]
    pub entrypoint: Option<String>,
    /// What goes before the address in the driver's option `uri`.
    #[serde(skip_serializing_if = "is_default")]
    pub uri_prefix: String,
    /// The address is a file's path, and is given as this option in place of `uri`.
    #[serde(skip_serializing_if = "is_default")]
    pub path_option: Option<String>,
    /// The database's options, unless the user gives them.
    #[serde(skip_serializing_if = "is_default")]
    pub options: BTreeMap<String, String>,
    /// Options of the statements that are not to give a table's rows.
    #[serde(skip_serializing_if = "is_default")]
    pub small_query_options: BTreeMap<String, String>,
    /// The kinds whose every value the driver carries unchanged in Arrow's type for it, both ways.
    #[serde(skip_serializing_if = "is_default")]
    pub typed: Vec<Kind>,
    /// The server's text of a value, `{}`. Default: `CAST({} AS VARCHAR)`.
    #[serde(skip_serializing_if = "is_default")]
    pub text_sql: Option<String>,
    /// An ingest ends the open transaction, or cannot be inside one. Rows then appear as they are written, and the
    /// table that they pass through is not a temporary one.
    #[serde(skip_serializing_if = "is_default")]
    pub ingest_commits: bool,
}

impl Adbc {
    /// Takes [the driver](#structfield.driver).
    pub fn new(driver: &str) -> Self {
        Self { driver: driver.into(), ..Self::default() }
    }

    /// Names [the function to start from](#structfield.entrypoint).
    pub fn entrypoint(self, function: &str) -> Self {
        Self { entrypoint: Some(function.into()), ..self }
    }

    /// Sets [what goes before the address](#structfield.uri_prefix).
    pub fn uri_prefix(self, prefix: &str) -> Self {
        Self { uri_prefix: prefix.into(), ..self }
    }

    /// Says that [the address is a path](#structfield.path_option).
    pub fn path_option(self, option: &str) -> Self {
        Self { path_option: Some(option.into()), ..self }
    }

    /// Adds an option of the database, which the user may override.
    pub fn option(mut self, name: &str, value: &str) -> Self {
        self.options.insert(name.into(), value.into());
        self
    }

    /// Adds an option of [the small queries](#structfield.small_query_options).
    pub fn small_query_option(mut self, name: &str, value: &str) -> Self {
        self.small_query_options.insert(name.into(), value.into());
        self
    }

    /// Adds [kinds that cross as Arrow](#structfield.typed).
    pub fn typed(mut self, kinds: impl IntoIterator<Item = Kind>) -> Self {
        self.typed.extend(kinds);
        self
    }

    /// Sets [the expression for a value's text](#structfield.text_sql).
    pub fn text_sql(self, expression: &str) -> Self {
        Self { text_sql: Some(expression.into()), ..self }
    }

    /// Says that [an ingest is outside transactions](#structfield.ingest_commits).
    pub fn ingest_commits(self) -> Self {
        Self { ingest_commits: true, ..self }
    }
}
