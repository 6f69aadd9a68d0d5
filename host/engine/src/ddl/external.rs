use std::path;

use serde::{Deserialize, Serialize};
use typehop_findings::{Code, Error, Finding, Findings, OrFail, Result};
use typehop_schema::External;
use typehop_types::Mapper;

use crate::request::applicable::refuse;

/// A table is external if one of these asks for it, or if the source is a file that the target can read in place.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExternalOptions {
    /// The folder of the files, as the database sees it. Without one, it is the source's path.
    pub location: Option<String>,
    /// The foreign server that reaches the files.
    pub server: Option<String>,
    /// The files' format, where the source is not one of them.
    pub stored_as: Option<StoredAs>,
    /// The database writes the files, and does not read them.
    pub write_only: bool,
    /// Write an ordinary table, though the source is a Parquet or ORC file.
    pub no_external: bool,
}

/// The format of an external table's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredAs {
    /// Apache Parquet.
    Parquet,
    /// Apache ORC.
    Orc,
}

impl StoredAs {
    fn dialect(self) -> &'static str {
        match self {
            Self::Parquet => "PARQUET",
            Self::Orc => "ORC",
        }
    }
}

impl ExternalOptions {
    pub(super) fn external(
        &self,
        source: &str,
        from: &Mapper,
        to: &Mapper,
        findings: &Findings,
    ) -> Result<Option<External>> {
        // The query of a signed address is a secret.
        let (scheme, source) = match source.split_once("://") {
            Some((scheme, _)) => (Some(scheme.to_lowercase()), source.split('?').next().unwrap_or_default()),
            None => (None, source),
        };
        let own_format =
            [StoredAs::Parquet, StoredAs::Orc].map(StoredAs::dialect).into_iter().find(|id| *id == from.id());
        if own_format.is_none() {
            refuse(&[("no-external", self.no_external)], "a source that is no Parquet or ORC file")?;
        }
        let is_asked = self.location.is_some() || self.server.is_some() || self.stored_as.is_some() || self.write_only;
        if is_asked {
            refuse(&[("no-external", self.no_external)], "a table that is asked to be external")?;
        } else if self.no_external || own_format.is_none() || !External::is_known_to(to) {
            return Ok(None);
        }
        let format = self.stored_as.map(StoredAs::dialect).or(own_format).ok_or_else(|| {
            Error::usage("an external table needs the format of its files").hint("add `⟨option:stored-as⟩ parquet|orc`")
        })?;
        if own_format.is_some_and(|own| own != format) {
            return Err(
                Error::usage(format!("{source} is not stored as {format}")).hint("leave out `⟨option:stored-as⟩`")
            );
        }
        let location = match (&self.location, own_format) {
            (Some(location), _) => location.clone(),
            (None, Some(_)) if source != "-" && !matches!(scheme.as_deref(), Some("http" | "https")) => {
                let assumed = Finding::new(Code::SettingAssumed, "the location is the source's own path");
                findings.add(assumed.option("location", "PATH", "gives the database's"));
                match scheme {
                    Some(_) => source.into(),
                    None => path::absolute(source).or_fail(|| format!("cannot find {source}"))?.display().to_string(),
                }
            }
            (None, _) => {
                return Err(
                    Error::usage("an external table needs the place of its files").hint("add `⟨option:location⟩ PATH`")
                );
            }
        };
        Ok(Some(External { format: format.into(), location, server: self.server.clone(), write_only: self.write_only }))
    }
}
