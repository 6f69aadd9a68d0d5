//! One driver of the registry, and the `[[driver]]` table that declares it.

use serde::Deserialize;
use typehop_findings::{Error, Result};
use typehop_maven::{Coordinate, Exclusion};

use crate::license::{DriverLicense, LicenseCategory};

#[derive(Clone, Debug)]
pub struct Entry {
    /// In lower case.
    pub id: String,
    pub aliases: Vec<String>,
    pub database: String,
    pub class: Option<String>,
    /// The least Java that the default version needs.
    pub java: Option<u16>,
    /// `None` if the jar has to be added by hand.
    pub publication: Option<Publication>,
    /// Where to get the jar by hand.
    pub obtain: Option<String>,
}

impl Entry {
    /// Whether the artifact is this driver, at any version.
    pub(crate) fn is_published_as(&self, artifact: &Coordinate) -> bool {
        let Some(Publication { artifact: own, .. }) = &self.publication else { return false };
        own.group() == artifact.group() && own.artifact() == artifact.artifact()
    }
}

/// A driver as a Maven repository has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Publication {
    /// At the default version.
    pub artifact: Coordinate,
    /// Installed with it, at its version.
    pub companions: Vec<Coordinate>,
    pub excludes: Vec<Exclusion>,
    pub repository: Option<String>,
    pub license: DriverLicense,
}

impl Publication {
    /// The driver, then its companions.
    pub(crate) fn artifacts(&self) -> impl Iterator<Item = &Coordinate> {
        [&self.artifact].into_iter().chain(&self.companions)
    }

    /// At any version. A repository may ignore letter case.
    pub(crate) fn has(&self, artifact: &Coordinate) -> bool {
        self.artifacts().any(|own| {
            own.group().eq_ignore_ascii_case(artifact.group())
                && own.artifact().eq_ignore_ascii_case(artifact.artifact())
        })
    }
}

/// Everything but the id may be left to the entry that this one overrides or is the `same_as`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DeclaredDriver {
    pub id: String,
    pub same_as: Option<String>,
    pub aliases: Option<Vec<String>>,
    database: Option<String>,
    class: Option<String>,
    java: Option<u16>,
    obtain: Option<String>,
    artifact: Option<String>,
    classifier: Option<String>,
    version: Option<String>,
    companions: Option<Vec<String>>,
    excludes: Option<Vec<Exclusion>>,
    repository: Option<String>,
    pub license_category: Option<LicenseCategory>,
    license: Option<String>,
    license_url: Option<String>,
}

impl DeclaredDriver {
    /// Fills what this leaves out from an earlier declaration of the same id.
    pub fn over(self, earlier: Self) -> Self {
        let named = Self {
            aliases: self.aliases.or(earlier.aliases.clone()),
            database: self.database.or(earlier.database.clone()),
            ..self
        };
        match named.same_as {
            Some(_) => named,
            None => Self { same_as: earlier.same_as.clone(), ..named.like(earlier) },
        }
    }

    /// Takes the other's driver. A different artifact takes none of its download, least of all its licence.
    pub fn like(self, other: Self) -> Self {
        let class = self.class.or(other.class.clone());
        let other = if self.artifact.is_some() && self.artifact != other.artifact { Self::default() } else { other };
        Self {
            class,
            java: self.java.or(other.java),
            obtain: self.obtain.or(other.obtain),
            artifact: self.artifact.or(other.artifact),
            classifier: self.classifier.or(other.classifier),
            version: self.version.or(other.version),
            companions: self.companions.or(other.companions),
            excludes: self.excludes.or(other.excludes),
            repository: self.repository.or(other.repository),
            license_category: self.license_category.or(other.license_category),
            license: self.license.or(other.license),
            license_url: self.license_url.or(other.license_url),
            ..self
        }
    }

    pub fn into_entry(self) -> Result<Entry> {
        if self.id.is_empty() || !self.id.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c)) {
            return Err(Error::failed("an id consists of letters, digits and `-_./`"));
        }
        Ok(Entry {
            publication: self.artifact.as_deref().map(|artifact| self.publication(artifact)).transpose()?,
            aliases: self.aliases.unwrap_or_default(),
            database: self.database.unwrap_or_else(|| self.id.clone()),
            id: self.id.to_lowercase(),
            class: self.class,
            java: self.java,
            obtain: self.obtain,
        })
    }

    fn publication(&self, artifact: &str) -> Result<Publication> {
        let version = self.version.as_deref().ok_or_else(|| Error::failed("it has an `artifact` but no `version`"))?;
        let coordinate = |name: &str, classifier: &str| {
            let parts = name.split_once(':').ok_or_else(|| Error::failed(format!("`{name}` is not GROUP:ARTIFACT")))?;
            Coordinate::new(parts.0, parts.1, "jar", classifier, version)
        };
        Ok(Publication {
            artifact: coordinate(artifact, self.classifier.as_deref().unwrap_or_default())?,
            companions: self.companions.iter().flatten().map(|name| coordinate(name, "")).collect::<Result<_>>()?,
            excludes: self.excludes.clone().unwrap_or_default(),
            repository: self.repository.clone(),
            license: DriverLicense {
                category: self.license_category.unwrap_or(LicenseCategory::X),
                name: self.license.clone(),
                url: self.license_url.clone(),
            },
        })
    }
}
