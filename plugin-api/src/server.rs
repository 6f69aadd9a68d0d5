use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{is_default, strings};

/// How a dialect's server is reached, recognised and asked about its tables.
///
/// ```
/// # use typehop_plugin::*;
/// let tidb = Dialect::new("TIDB", "TiDB")
///     .extends("MYSQL")
///     .server(Server::new().schemes(["tidb"]).version_pattern(r"-TiDB-v([\d.]+)"));
/// ```
///
/// What is unset is the parent's, key by key, but for `schemes` and `version_pattern`. The manual's page on servers
/// lists the names of queries and traits; the host refuses any other when the plugin loads.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[must_use]
pub struct Server {
    /// The native connector that serves it: `postgresql`, `mysql` or `sqlite`. Over JDBC too, it then has that
    /// connector's catalog and safeguards. Empty if it is known only through its JDBC driver.
    #[serde(skip_serializing_if = "is_default")]
    pub protocol: Option<String>,
    /// The schemes of the native URLs that select this dialect, such as `tidb` for `tidb://`.
    #[serde(skip_serializing_if = "is_default")]
    pub schemes: Vec<String>,
    /// A regular expression that is found in the version text of this dialect's servers, and of no relative's.
    /// Its first group, if it has one, is the version.
    #[serde(skip_serializing_if = "is_default")]
    pub version_pattern: Option<String>,
    /// Queries of the catalog, by name. An empty one drops the parent's.
    #[serde(skip_serializing_if = "is_default")]
    pub queries: BTreeMap<String, String>,
    /// Habits of the server that a connector allows for, by name.
    #[serde(skip_serializing_if = "is_default")]
    pub traits: BTreeMap<String, bool>,
    /// Turns a session's foreign keys off, with their cascades. Empty if nothing does.
    #[serde(skip_serializing_if = "is_default")]
    pub foreign_keys_off: Option<String>,
    /// Turns them on again.
    #[serde(skip_serializing_if = "is_default")]
    pub foreign_keys_on: Option<String>,
    /// A new table gets its primary key after its rows, if DDL is transactional. Default: no.
    #[serde(skip_serializing_if = "is_default")]
    pub key_after_rows: Option<bool>,
}

impl Server {
    /// One that differs in nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names [the native connector that serves it](#structfield.protocol).
    pub fn protocol(self, protocol: impl Into<String>) -> Self {
        Self { protocol: Some(protocol.into()), ..self }
    }

    /// Claims the native URLs with these schemes.
    pub fn schemes(mut self, schemes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.schemes.extend(strings(schemes));
        self
    }

    /// Says [how its servers are recognised](#structfield.version_pattern).
    pub fn version_pattern(self, regex: impl Into<String>) -> Self {
        Self { version_pattern: Some(regex.into()), ..self }
    }

    /// Adds a query of the catalog, or replaces the parent's. An empty one drops that.
    pub fn query(mut self, name: impl Into<String>, sql: impl Into<String>) -> Self {
        self.queries.insert(name.into(), sql.into());
        self
    }

    /// As [`query`](Self::query), for each name and its SQL.
    pub fn queries(self, queries: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Self {
        queries.into_iter().fold(self, |server, (name, sql)| server.query(name, sql))
    }

    /// Says whether it has one of the [traits](#structfield.traits).
    pub fn with_trait(mut self, name: impl Into<String>, has_it: bool) -> Self {
        self.traits.insert(name.into(), has_it);
        self
    }

    /// Gives the statements that turn a session's foreign keys off and on again. Both are empty if it has none.
    pub fn foreign_key_switch(self, off: impl Into<String>, on: impl Into<String>) -> Self {
        Self { foreign_keys_off: Some(off.into()), foreign_keys_on: Some(on.into()), ..self }
    }

    /// Says whether a new table fills faster if its primary key is added after its rows.
    pub fn key_after_rows(self, is_faster: bool) -> Self {
        Self { key_after_rows: Some(is_faster), ..self }
    }
}
