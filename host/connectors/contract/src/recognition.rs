//! Which dialect a server has, by its URL, its version text and the user's word.

use std::sync::Arc;

use typehop_findings::{Error, Result};
use typehop_plugin::{Context, ServerVersion};
use typehop_types::server::{DeclaredQuery, VERSION};
use typehop_types::{Dialects, Lineage, Mapper};

use crate::endpoint::{Endpoint, Role};

pub struct Recognition<'a> {
    endpoint: &'a Endpoint,
    dialects: &'a Dialects,
    /// What the URL says.
    implied: Arc<Lineage>,
    /// What the user says. It gives the types and the syntax, whatever the server is.
    named: Option<Arc<Lineage>>,
}

/// A server that has told its version.
pub struct Recognised {
    pub dialect: Arc<Lineage>,
    texts: Vec<String>,
}

/// The dialect that a native URL's scheme selects.
pub fn dialect_of_scheme(url: &str, dialects: &Dialects) -> Result<Arc<Lineage>> {
    let scheme = url.split(':').next().unwrap_or_default();
    dialects.for_scheme(scheme)?.ok_or_else(|| match dialects.registry().dialect_id(scheme) {
        Ok(id) => Error::unknown(format!("dialect {id} does not claim {scheme}://")).hint("give a jdbc: URL"),
        Err(unknown) => unknown,
    })
}

impl<'a> Recognition<'a> {
    pub fn new(endpoint: &'a Endpoint, dialects: &'a Dialects, implied: Arc<Lineage>) -> Result<Self> {
        let named = endpoint.dialect.as_deref().map(|name| dialects.lineage(name)).transpose()?;
        Ok(Self { endpoint, dialects, implied, named })
    }

    pub fn by_scheme(endpoint: &'a Endpoint, dialects: &'a Dialects) -> Result<Self> {
        Self::new(endpoint, dialects, dialect_of_scheme(&endpoint.location, dialects)?)
    }

    /// Connects, at the dialect's port if the URL names none and that is not the protocol's `usual` one. Meanwhile
    /// the dialects that may claim the server are loaded.
    pub fn connect<S>(&self, usual: u16, connect: impl FnOnce(&Endpoint) -> Result<S>) -> Result<S> {
        let mut endpoint = self.endpoint.clone();
        if let Some(port) = self.implied.url.default_port.filter(|port| *port != usual)
            && !endpoint.server_settings()?.contains_key("port")
        {
            endpoint.properties.insert("port".into(), port.to_string());
        }
        self.dialects.registry().loading_ahead(|| connect(&endpoint))
    }

    pub fn version_query(&self) -> Option<DeclaredQuery> {
        self.implied.server.under(&self.named.as_ref().unwrap_or(&self.implied).server).query(VERSION)
    }

    /// Asks a native server for the connector's own `facts`, of which the first is its version, and for its version
    /// texts in the same round trip.
    pub fn ask<const N: usize>(
        &self,
        facts: [&str; N],
        query: impl FnOnce(&str) -> Result<Vec<Vec<Option<String>>>>,
    ) -> Result<([String; N], Recognised)> {
        let facts = facts.join(", ");
        let rows = match self.version_query() {
            Some(declared) => {
                let sql = format!("SELECT {facts}, v.* FROM (SELECT 1) one LEFT JOIN ({}\n) v ON TRUE", declared.sql());
                query(&sql).map_err(|error| declared.blame(error))?
            }
            None => query(&format!("SELECT {facts}"))?,
        };
        let mut values = rows.into_iter().next().into_iter().flatten();
        let facts: [String; N] = std::array::from_fn(|_| values.next().flatten().unwrap_or_default());
        let recognised = self.recognise(values.flatten().collect(), &facts[0])?;
        if self.named.is_none() && recognised.dialect.server.protocol() != self.implied.server.protocol() {
            let name = recognised.dialect.name();
            return Err(Error::usage(format!(
                "{} is {name}, which this connector does not serve",
                self.endpoint.label
            ))
            .hint("give a jdbc: URL"));
        }
        Ok((facts, recognised))
    }

    /// `texts` are what the dialect's query gave. With none, the connector's `own` is gone by.
    pub fn recognise(&self, texts: Vec<String>, own: &str) -> Result<Recognised> {
        let texts = if texts.is_empty() { vec![own.to_owned()] } else { texts };
        let base = self.dialects.base_for(&self.implied, &texts)?;
        let dialect = match (&self.dialects.claimants(&base, &texts)?[..], &self.named) {
            ([], _) => base,
            ([only], _) => only.clone(),
            (tied, Some(named)) => {
                let meant = tied.iter().find(|claimant| named.ancestry.iter().any(|id| id == claimant.id()));
                meant.cloned().unwrap_or(base)
            }
            (tied, None) => return Err(self.tie(tied)),
        };
        Ok(Recognised { dialect, texts })
    }

    fn tie(&self, tied: &[Arc<Lineage>]) -> Error {
        let ids = Vec::from_iter(tied.iter().map(|claimant| claimant.id())).join(" and ");
        let option = match self.endpoint.role {
            Role::Source => "⟨option:source-dialect⟩",
            Role::Target | Role::Preview => "⟨option:target-dialect⟩",
        };
        Error::usage(format!("the dialects {ids} each take the server of {} for theirs", self.endpoint.label))
            .hint(format!("choose one with {option}"))
    }

    /// `version` is the connector's own reading, for a dialect whose pattern gives none.
    pub fn mapper(&self, server: &Recognised, version: Option<ServerVersion>, mut context: Context) -> Result<Mapper> {
        let rules = self.named.as_ref().unwrap_or(&server.dialect);
        context.server_version = rules.version_in(&server.texts).or(version);
        Ok(self.dialects.mapper(rules.id(), context)?.on(&server.dialect))
    }
}
