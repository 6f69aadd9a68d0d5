//! `driver outdated` and `driver upgrade`. Each driver's own repositories are asked, as its lock file records them.

use std::path::PathBuf;

use serde::Serialize;
use tracing::warn;
use typehop_environment::Caller;
use typehop_findings::Result;
use typehop_maven::{Coordinate, Maven, RepositoryOptions};

use crate::Drivers;
use crate::entry::Publication;
use crate::install::{DriverInstalled, InstallOptions, Order};
use crate::jar::JarContents;
use crate::license::DriverLicense;
use crate::lock::{Lock, Locked};
use crate::servers::Servers;
use crate::wanted::WantedDriver;

/// The Java that the default versions run on.
const USUAL_JAVA: u16 = 17;

/// An installed driver of which there is a newer release.
#[derive(Clone, Debug, Serialize)]
pub struct DriverOutdated {
    /// Its id in the registry, or else its coordinate without the version.
    pub id: String,
    /// The installed one.
    pub version: String,
    /// What an upgrade would install.
    pub newest_version: String,
    /// Where it is.
    pub folder: PathBuf,
}

impl Drivers<'_> {
    /// Those of the named drivers, or of all, that have a newer release.
    pub fn outdated(
        &self,
        names: &[String],
        options: &RepositoryOptions,
        caller: &Caller,
    ) -> Result<Vec<DriverOutdated>> {
        let (maven, servers) = (self.maven(options, caller)?, Servers::read(&self.environment)?);
        let mut outdated = Vec::new();
        for (folder, drivers) in self.select(names)? {
            for driver in drivers {
                outdated.extend(newer_release(&driver, &servers, &maven)?.map(|newest_version| DriverOutdated {
                    version: driver.artifact.version().into(),
                    id: driver.id,
                    newest_version,
                    folder: folder.clone(),
                }));
            }
        }
        Ok(outdated)
    }

    /// Brings the named drivers, or all, to their newest release. No folder changes before every jar is downloaded.
    pub fn upgrade(&self, names: &[String], options: &InstallOptions, caller: &Caller) -> Result<Vec<DriverInstalled>> {
        let (maven, servers) = (self.maven(&options.repositories, caller)?, Servers::read(&self.environment)?);
        let mut folders = Vec::new();
        for (folder, drivers) in self.select(names)? {
            let mut newer = Vec::new();
            for driver in &drivers {
                if let Some(version) = newer_release(driver, &servers, &maven)? {
                    newer.push((self.at_version(driver, &version)?, servers.origins_of(&driver.jars, &maven)?));
                }
            }
            folders.push((folder, Lock::of(folder)?, drivers, newer));
        }
        let orders = folders.iter().flat_map(|(_, lock, _, newer)| {
            newer.iter().map(move |(wanted, maven)| Order { wanted, maven: maven.clone(), lock })
        });
        let mut incoming = self.gather(&Vec::from_iter(orders), options, caller)?.into_iter();
        let mut installed = Vec::new();
        for (folder, lock, drivers, newer) in folders {
            let ids = drivers.iter().map(|driver| driver.id.as_str());
            installed.extend(self.commit(folder, incoming.by_ref().take(newer.len()).collect(), &[], ids, lock)?);
        }
        installed.iter().for_each(warn_of_newer_java);
        Ok(installed)
    }

    /// The registry's entry if it is still this artifact, or else what the lock file knows.
    fn at_version(&self, driver: &Locked, version: &str) -> Result<WantedDriver> {
        let entry = self.registry.get(&driver.id).transpose()?.filter(|entry| entry.id == driver.id);
        if entry
            .and_then(|entry| entry.publication.as_ref())
            .is_some_and(|it| it.artifact.name() == driver.artifact.name())
        {
            return self.wanted_one(&driver.id, Some(version));
        }
        let companions = driver.companions.iter().map(|name| format!("{name}:{version}").parse::<Coordinate>());
        let publication = Publication {
            artifact: driver.artifact.with_version(version)?,
            companions: companions.collect::<Result<_>>()?,
            excludes: driver.excludes.clone(),
            repository: None,
            license: DriverLicense::UNKNOWN,
        };
        Ok(WantedDriver { id: driver.id.clone(), publication, obtain: None })
    }
}

fn newer_release(driver: &Locked, servers: &Servers, maven: &Maven) -> Result<Option<String>> {
    let newer = servers.origins_of(&driver.jars[..1], maven)?.newer_release(&driver.artifact);
    newer.map_err(|error| error.hint(format!("to leave `{}` out, name the other drivers", driver.id)))
}

/// Only the jar says which Java a release needs.
fn warn_of_newer_java(DriverInstalled { id, version, previous_version, folder, jars, .. }: &DriverInstalled) {
    let (Some(old), Some(jar)) = (previous_version, jars.first()) else { return };
    let mut contents = JarContents::open(&folder.join(jar));
    let java = contents.drivers().iter().filter_map(|class| contents.java_of(class)).max();
    if let Some(java) = java.filter(|java| *java > USUAL_JAVA) {
        warn!(
            "`{id}` {version} needs Java {java}; with an older one, go back with `typehop driver install {id}:{old}`"
        );
    }
}
