//! Which dialect claims a URL's scheme, a file's extension, or a server by its version text.

use std::sync::Arc;

use typehop_findings::{Error, Result};
use typehop_plugin::{Dialect, ServerVersion};

use crate::server::version_regex;
use crate::{Dialects, Lineage};

impl Dialects {
    /// A dialect that has the scheme for its id or an alias has first claim, so no other plugin is loaded.
    pub fn for_scheme(&self, scheme: &str) -> Result<Option<Arc<Lineage>>> {
        let claims = |dialect: &Dialect| dialect.server.schemes.iter().any(|own| own.eq_ignore_ascii_case(scheme));
        if let Some(namesake) = self.namesake(scheme)?.filter(|namesake| claims(namesake.dialect())) {
            return Ok(Some(namesake));
        }
        match Vec::from_iter(self.declared().filter(|dialect| claims(dialect)))[..] {
            [] => Ok(None),
            [only] => self.lineage(&only.id).map(Some),
            [one, other, ..] => {
                Err(Error::failed(format!("the dialects {} and {} both claim {scheme}://", one.id, other.id))
                    .hint("disable the plugin of one with `typehop plugin disable`"))
            }
        }
    }

    /// Each dialect that claims a scheme.
    pub fn with_schemes(&self) -> Vec<Arc<Lineage>> {
        let claimants = self.declared().filter(|dialect| !dialect.server.schemes.is_empty());
        claimants.filter_map(|dialect| self.lineage(&dialect.id).ok()).collect()
    }

    /// What goes before the path in the JDBC URL of a file with this extension, if it is a database's.
    pub fn prefix_for_extension(&self, extension: &str) -> Result<Option<String>> {
        let Some(namesake) = self.namesake(extension)? else { return Ok(None) };
        let embedded = namesake.dialect().session.embedded.as_ref().filter(|embedded| embedded.by_extension);
        Ok(embedded.and_then(|embedded| embedded.prefixes.first().cloned()))
    }

    fn namesake(&self, word: &str) -> Result<Option<Arc<Lineage>>> {
        self.registry().dialect_id(word).ok().map(|id| self.lineage(id)).transpose()
    }

    /// The dialect that a server with these version texts has at least. A URL may name a child, such as MariaDB,
    /// for a server that is only its parent.
    pub fn base_for(&self, implied: &Arc<Lineage>, texts: &[String]) -> Result<Arc<Lineage>> {
        for id in &implied.ancestry {
            let lineage = self.lineage(id)?;
            if lineage.dialect().server.version_pattern.is_none() || recognises(lineage.dialect(), texts)? {
                return Ok(lineage);
            }
        }
        Ok(implied.clone())
    }

    /// The descendants of `base` that recognise the server, but for the ancestors of others that do.
    pub fn claimants(&self, base: &Lineage, texts: &[String]) -> Result<Vec<Arc<Lineage>>> {
        let mut found = Vec::new();
        for dialect in self.declared().filter(|dialect| dialect.server.version_pattern.is_some()) {
            let is_descendant =
                self.registry().lineage_ids(&dialect.id).is_ok_and(|ids| ids.contains(&base.ancestry[0]));
            // A pattern that cannot be read is its lineage's fault, which names the plugin.
            if is_descendant && recognises(dialect, texts).unwrap_or(true) {
                found.push(self.lineage(&dialect.id)?);
            }
        }
        let ancestors = Vec::from_iter(found.iter().flat_map(|lineage| lineage.ancestry[1..].to_vec()));
        found.retain(|lineage| !ancestors.contains(&lineage.ancestry[0]));
        Ok(found)
    }
}

impl Lineage {
    /// As the nearest pattern that is found in the texts has it, if that has a group.
    pub fn version_in(&self, texts: &[String]) -> Option<ServerVersion> {
        let patterns =
            self.dialects_from_the_root().rev().filter_map(|dialect| dialect.server.version_pattern.as_ref());
        let mut regexes = patterns.filter_map(|pattern| version_regex(pattern).ok());
        let found = regexes.find_map(|regex| texts.iter().find_map(|text| regex.captures(text)))?;
        ServerVersion::find(found.get(1)?.as_str())
    }
}

fn recognises(dialect: &Dialect, texts: &[String]) -> Result<bool> {
    let regex = dialect.server.version_pattern.as_deref().map(version_regex).transpose()?;
    Ok(regex.is_some_and(|regex| texts.iter().any(|text| regex.is_match(text))))
}
