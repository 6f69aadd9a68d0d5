//! What `adbc:DIALECT:ADDRESS` says.

use std::sync::Arc;

use typehop_findings::{Error, Result};
use typehop_plugin::Adbc;
use typehop_types::{Dialects, Lineage};

pub const SCHEME: &str = "adbc:";

pub struct Address<'a> {
    pub dialect: Arc<Lineage>,
    pub adbc: Adbc,
    /// A path, or the rest of the driver's URI.
    pub rest: &'a str,
}

impl<'a> Address<'a> {
    pub fn read(location: &'a str, dialects: &Dialects) -> Result<Self> {
        let parts = location.strip_prefix(SCHEME).and_then(|rest| rest.split_once(':'));
        let is_name = |name: &str| !name.is_empty() && !name.contains(['@', '=', '.']);
        let Some((name, rest)) = parts.filter(|(name, rest)| is_name(name) && !rest.is_empty()) else {
            return Err(Error::usage("an ADBC URL is adbc:DIALECT:ADDRESS")
                .hint("write adbc:duckdb:shop.duckdb, or adbc:postgresql://user@host/database"));
        };
        let dialect = dialects.lineage(name)?;
        let Some(adbc) = dialect.session().adbc else {
            let names_one = |dialect: &Arc<Lineage>| dialect.dialect().session.adbc.is_some();
            let others = Vec::from_iter(dialects.all().into_iter().filter(names_one).map(|it| it.id().to_lowercase()));
            return Err(Error::usage(format!("dialect {} names no ADBC driver", dialect.id()))
                .hint(format!("give a jdbc: URL; those that name one are {}", others.join(", ")))
                .hint("or declare `session.adbc` in a dialect that extends it"));
        };
        Ok(Self { dialect, adbc, rest })
    }
}
