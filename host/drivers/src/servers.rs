//! `repositories.toml`: the `<server>` that the operator named for a repository, as in `--repo ID::URL`.
//!
//! It is in the home and not in the lock file, because a lock file from elsewhere must not choose where a login goes.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{fs, io};

use tracing::warn;
use typehop_environment::Environment;
use typehop_findings::{Error, Result};
use typehop_maven::{Download, Maven, Origin};

use crate::lock::Jar;

const FORMAT: i64 = 1;

pub struct Servers {
    file: PathBuf,
    by_url: BTreeMap<String, String>,
}

impl Servers {
    pub fn read(environment: &Environment) -> Result<Self> {
        let file = environment.home().join("repositories.toml");
        let damaged = |error: toml::de::Error| {
            warn!("{} is damaged, so it is passed over: {}", file.display(), error.message());
        };
        let mut table: toml::Table =
            toml::from_slice(&fs::read(&file).unwrap_or_default()).map_err(damaged).unwrap_or_default();
        if let Some(format) = table.remove("format").filter(|format| format.as_integer() != Some(FORMAT)) {
            let problem = format!("{} has format {format}, and this typehop reads format {FORMAT}", file.display());
            return Err(Error::failed(problem).hint("upgrade typehop"));
        }
        let by_url = table.try_into().map_err(damaged).unwrap_or_default();
        Ok(Self { file, by_url })
    }

    /// Only the repositories that these jars came from, each with its login.
    pub fn origins_of(&self, jars: &[Jar], maven: &Maven) -> Result<Maven> {
        maven.only_at(jars.iter().map(|jar| self.origin(&jar.origin, jar.declared_as.as_deref())))
    }

    /// Only the repository that was at this address, with its login.
    pub fn at(&self, address: &str, declared_as: Option<&str>, maven: &Maven) -> Result<Maven> {
        maven.only_at([self.origin(address, declared_as)])
    }

    fn origin<'a>(&'a self, address: &'a str, declared_as: Option<&'a str>) -> Origin<'a> {
        Origin { address, server: self.by_url.get(address).map(String::as_str), declared_as }
    }

    /// A failure costs only naming the repository again.
    pub fn remember(&mut self, downloads: &[Download]) {
        let before = self.by_url.clone();
        self.by_url.extend(downloads.iter().filter_map(|it| Some((it.origin.clone(), it.server.clone()?))));
        if self.by_url != before
            && let Err(error) = self.write()
        {
            warn!("cannot write {}: {error}", self.file.display());
        }
    }

    fn write(&self) -> io::Result<()> {
        let text = toml::to_string(&self.by_url).map_err(io::Error::other)?;
        let partial = self.file.with_extension(std::process::id().to_string());
        fs::write(
            &partial,
            format!("# Each repository's <server> in Maven's settings.xml.\nformat = {FORMAT}\n{text}"),
        )?;
        fs::rename(partial, &self.file)
    }
}
