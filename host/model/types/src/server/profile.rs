//! A `server` with all that it inherits.

use regex_lite::Regex;
use typehop_findings::{Error, OrFail, Result};
use typehop_loader::Ancestor;
use typehop_plugin::Server;

use super::known::{Query, Trait};

/// The dialects that have a say, the nearest first.
#[derive(Clone)]
pub struct ServerProfile(Vec<Ancestor>);

impl ServerProfile {
    pub(crate) fn new(ancestors: &[Ancestor]) -> Self {
        Self(ancestors.into())
    }

    /// With what the dialect that the user named adds, if that is a relative. A stranger gives only types and syntax.
    #[must_use]
    pub fn under(&self, named: &Self) -> Self {
        let is_shared = |layer: &Ancestor| self.0.iter().any(|own| own.dialect().id == layer.dialect().id);
        let speaks_alike = self.protocol().is_some() && self.protocol() == named.protocol();
        if !speaks_alike && !named.0.iter().any(is_shared) {
            return self.clone();
        }
        Self(named.0.iter().filter(|layer| !is_shared(layer)).chain(&self.0).cloned().collect())
    }

    fn nearest<'a, T>(&'a self, key: impl Fn(&'a Server) -> Option<T>) -> Option<T> {
        self.0.iter().find_map(|layer| key(&layer.dialect().server))
    }

    pub fn protocol(&self) -> Option<&str> {
        self.nearest(|server| server.protocol.as_deref()).filter(|protocol| !protocol.is_empty())
    }

    pub fn has(&self, Trait(name): Trait) -> bool {
        self.nearest(|server| server.traits.get(name)) == Some(&true)
    }

    pub fn foreign_key_switch(&self, enforced: bool) -> Option<&str> {
        let statement =
            self.nearest(|server| if enforced { &server.foreign_keys_on } else { &server.foreign_keys_off }.as_deref());
        statement.filter(|statement| !statement.trim().is_empty())
    }

    pub fn adds_key_after_rows(&self) -> bool {
        self.nearest(|server| server.key_after_rows) == Some(true)
    }

    fn declarers(&self, query: Query) -> impl Iterator<Item = &Ancestor> {
        self.0.iter().filter(move |layer| layer.dialect().server.queries.contains_key(query.name))
    }

    /// `None` if it was never declared, or has been dropped.
    pub fn query(&self, query: Query) -> Option<DeclaredQuery> {
        let declared = DeclaredQuery { query, by: self.declarers(query).next()?.clone() };
        (!declared.sql().trim().is_empty()).then_some(declared)
    }

    /// For work that would not be safe without it.
    pub fn needed(&self, query: Query) -> Result<DeclaredQuery> {
        self.query(query).ok_or_else(|| {
            let layer = self.declarers(query).next().unwrap_or(&self.0[0]);
            Error::failed(format!("this needs the query `{}`, which dialect {} lacks", query.name, layer.dialect().id))
                .hint(format!("declare it under `server.queries` in plugin `{}`", layer.plugin.id))
        })
    }

    /// Whether it was declared at all, if only to be dropped.
    pub fn mentions(&self, query: Query) -> bool {
        self.declarers(query).next().is_some()
    }

    /// Whether one plugin's query stands in the place of another's.
    pub fn replaces(&self, query: Query) -> bool {
        let mut plugins = self.declarers(query).map(|layer| &layer.plugin.id);
        plugins.next().is_some_and(|nearest| plugins.any(|other| other != nearest))
    }
}

/// A query as one dialect words it.
pub struct DeclaredQuery {
    pub query: Query,
    by: Ancestor,
}

impl DeclaredQuery {
    pub fn sql(&self) -> &str {
        self.by.dialect().server.queries[self.query.name].trim_end().trim_end_matches(';')
    }

    /// Says whose query went wrong, unless the connection did.
    pub fn blame(&self, error: Error) -> Error {
        if error.is_transient() {
            return error;
        }
        error.within(format_args!("the query `{}` of dialect {}", self.query.name, self.by.dialect().id))
    }

    pub fn check_width(&self, found: usize) -> Result<()> {
        let wanted = self.query.columns().count();
        if wanted == 0 || wanted == found {
            return Ok(());
        }
        let names = Vec::from_iter(self.query.columns()).join(", ");
        let error = Error::failed(format!("it has the wrong number of columns: {found}, not {wanted}"));
        Err(self.blame(error).hint(format!("in plugin `{}`, make it give {names}", self.by.plugin.id)))
    }
}

pub(crate) fn version_regex(pattern: &str) -> Result<Regex> {
    Regex::new(pattern).or_fail(|| format!("`{pattern}` is not a regular expression"))
}
