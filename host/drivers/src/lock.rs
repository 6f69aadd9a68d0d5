//! `drivers.lock`: what was installed in a folder, from where, and under which licence.

use std::collections::HashSet;
use std::fmt::Display;
use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use typehop_findings::{Error, OrFail, Result};
use typehop_maven::{Coordinate, Exclusion};

use crate::license::{Acceptance, DriverLicense};

pub const FILE_NAME: &str = "drivers.lock";
/// Raised only when an older typehop would misread the file. It ignores a driver's keys that it does not know.
const FORMAT: u32 = 1;

#[derive(Clone, Debug, Default)]
pub struct Lock {
    pub drivers: Vec<Locked>,
}

/// A misspelt `[[driver]]` must not pass for a file that pins nothing, which `sync` would obey.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    format: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    driver: Vec<Locked>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Locked {
    /// A registry id, or the name of a raw coordinate.
    pub id: String,
    pub artifact: Coordinate,
    /// What was asked for, if its POM sent us to `artifact`.
    pub relocated_from: Option<Coordinate>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub companions: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub excludes: Vec<Exclusion>,
    pub license: DriverLicense,
    pub accepted: Option<Acceptance>,
    /// In class path order.
    #[serde(rename = "jar")]
    pub jars: Vec<Jar>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Jar {
    pub file: String,
    pub artifact: Coordinate,
    pub sha256: String,
    pub origin: String,
    /// The id of the repository of Maven's settings that `origin` was, or mirrored. It outlasts a change of address.
    pub declared_as: Option<String>,
    /// The same file was there before we came, so it is not ours to delete.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_hand: bool,
}

impl Locked {
    pub fn is_intact(&self, folder: &Path) -> bool {
        self.jars.iter().all(|jar| jar.is_intact(folder))
    }
}

impl Jar {
    /// The usual name, and the one for when another group's jar has taken that.
    pub fn names(artifact: &Coordinate) -> [String; 2] {
        [artifact.file_name(), format!("{}.{}", artifact.group(), artifact.file_name())]
    }

    pub fn is_intact(&self, folder: &Path) -> bool {
        typehop_maven::sha256(&folder.join(&self.file)).is_ok_and(|actual| actual == self.sha256)
    }
}

impl Lock {
    /// A folder with no lock file has nothing installed.
    pub fn of(folder: &Path) -> Result<Self> {
        let repair =
            "undo the edit or restore the file from a copy, or delete it: the jars then count as added by hand";
        Ok(Self::read(&folder.join(FILE_NAME), repair)?.unwrap_or_default())
    }

    /// `repair` is the next step if the file is damaged.
    pub fn read(file: &Path, repair: &str) -> Result<Option<Self>> {
        match fs::read(file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => {
                let bytes = read.or_fail(|| format!("cannot read {}", file.display()));
                let bytes = bytes.map_err(|error| error.hint("check the path, and who may read it"))?;
                Self::parse(&bytes, repair).map(Some).map_err(|error| error.within(file.display()))
            }
        }
    }

    fn parse(bytes: &[u8], repair: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let damaged = |problem: &dyn Display| {
            Error::failed(format!("the lock file is damaged: {}", problem.to_string().trim_end())).hint(repair)
        };
        let Header { format } = toml::from_slice(bytes).map_err(|error| damaged(&error))?;
        if format != FORMAT {
            let problem = format!("the lock file has format {format}, and this typehop reads format {FORMAT}");
            return Err(Error::failed(problem).hint("upgrade typehop"));
        }
        let Document { driver: drivers, .. } = toml::from_slice(bytes).map_err(|error| damaged(&error))?;
        let lock = Self { drivers };
        match lock.contradiction() {
            Some(problem) => Err(damaged(&problem)),
            None => Ok(lock),
        }
    }

    fn contradiction(&self) -> Option<String> {
        // These names are written to and deleted, so they must be ones that we could have made.
        if let Some(jar) = self.jars().find(|jar| !Jar::names(&jar.artifact).contains(&jar.file)) {
            return Some(format!("`{}` is not the file name of {}", jar.file, jar.artifact));
        }
        let mut ids = HashSet::new();
        for Locked { id, artifact, jars, .. } in &self.drivers {
            if !ids.insert(id) {
                return Some(format!("it lists `{id}` twice"));
            }
            if !jars.first().is_some_and(|first| first.artifact == *artifact || artifact.is_pom()) {
                return Some(format!(
                    "`{id}` is {artifact}, but its first jar is not; only `driver install` changes a version"
                ));
            }
        }
        None
    }

    pub fn to_text(&self) -> Result<String> {
        let document = Document { format: FORMAT, driver: self.drivers.clone() };
        let text = toml::to_string(&document).or_fail(|| "cannot write the lock file".into())?;
        Ok(format!("# Written by `typehop driver`. Keep it with the jars.\n{text}"))
    }

    pub fn get(&self, id: &str) -> Option<&Locked> {
        self.drivers.iter().find(|driver| driver.id == id)
    }

    pub fn jars(&self) -> impl Iterator<Item = &Jar> {
        self.drivers.iter().flat_map(|driver| &driver.jars)
    }

    pub fn jar(&self, file: &str) -> Option<&Jar> {
        self.jars().find(|jar| jar.file == file)
    }
}
