//! Installing: pass the licence gate, resolve, download to the cache, then change the folder once.

use std::path::{Path, PathBuf};
use std::slice;

use serde::Serialize;
use tracing::{info, warn};
use typehop_environment::Caller;
use typehop_findings::{Error, Result};
use typehop_maven::{Coordinate, Dependency, Download, Maven, RepositoryOptions, is_older};

use crate::Drivers;
use crate::entry::Entry;
use crate::folder::{self, Editor, Incoming};
use crate::gate::{Candidate, LicenseGate, QUESTION};
use crate::inventory::Inventory;
use crate::license::{Acceptance, AcceptedBy, DriverLicense, LicenseCategory};
use crate::lock::{Jar, Lock, Locked};
use crate::servers::Servers;
use crate::wanted::{WantedDriver, warn_of_missing_poms};

/// The default asks about a restricted licence, and downloads from where the environment and `settings.xml` say.
#[derive(Clone, Debug, Default)]
pub struct InstallOptions {
    /// With `refresh`, a driver is installed again even if it is there.
    pub repositories: RepositoryOptions,
    /// Accepts restricted licences. The lock file records how.
    pub accepted_by: Option<AcceptedBy>,
}

/// What an install did for one driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum InstallStatus {
    /// It was added, or replaced.
    Installed,
    /// It was there already, and whole.
    Unchanged,
}

/// A driver that is in its folder after an install or a sync.
#[derive(Clone, Debug, Serialize)]
pub struct DriverInstalled {
    /// Its id in the registry, or else its coordinate without the version.
    pub id: String,
    /// Whether this call put it there.
    pub status: InstallStatus,
    /// That of `artifact`.
    pub version: String,
    /// The version that this call replaced, if it was another.
    pub previous_version: Option<String>,
    /// Its main artifact.
    pub artifact: Coordinate,
    /// The driver's own, not its dependencies'.
    pub license: DriverLicense,
    /// Where it is.
    pub folder: PathBuf,
    /// The names of its files there, in class path order.
    pub jars: Vec<String>,
}

/// A driver to download, from where, and the lock file of the folder that it is for.
pub struct Order<'a> {
    pub wanted: &'a WantedDriver,
    pub maven: Maven,
    pub lock: &'a Lock,
}

impl Drivers<'_> {
    /// Installs all of `names` (`id`, `id:version` or a coordinate) or none. One that is there costs no request.
    pub fn install(
        &self,
        names: &[String],
        version: Option<&str>,
        options: &InstallOptions,
        caller: &Caller,
    ) -> Result<Vec<DriverInstalled>> {
        let wanted = self.wanted(names, version)?;
        let lock = Lock::of(&self.target)?;
        let is_there = |wanted: &WantedDriver| {
            lock.get(&wanted.id).is_some_and(|locked| wanted.is_met_by(locked) && locked.is_intact(&self.target))
        };
        let needed: Vec<&WantedDriver> =
            wanted.iter().filter(|wanted| options.repositories.refresh || !is_there(wanted)).collect();
        let mut orders = Vec::new();
        if !needed.is_empty() {
            let maven = self.maven(&options.repositories, caller)?;
            for wanted in needed {
                orders.push(Order { wanted, maven: wanted.repositories(&maven)?, lock: &lock });
            }
        }
        let incoming = self.gather(&orders, options, caller)?;
        self.commit(&self.target, incoming, &[], wanted.iter().map(|wanted| wanted.id.as_str()), lock)
    }

    /// Shows the caller the licence of a dialect's driver, and installs it after a yes.
    pub fn offer(&self, dialect: &str, caller: &Caller) -> Result<()> {
        let Ok(Entry { id, database, publication: Some(publication), .. }) = self.entry(dialect) else { return Ok(()) };
        let question = format!(
            "The driver for {database} is not installed. {} is under {}.\n{QUESTION}",
            publication.artifact, publication.license
        );
        if caller.confirms(&question) {
            // A yes to a free licence is none to a restricted one that turns up among the dependencies.
            let accepted_by = (publication.license.category == LicenseCategory::X).then_some(AcceptedBy::Prompt);
            let options = InstallOptions { accepted_by, ..InstallOptions::default() };
            self.install(slice::from_ref(id), None, &options, caller)?;
            info!("installed {} in {}", publication.artifact, self.target.display());
        }
        Ok(())
    }

    /// Every licence is settled before the first jar is downloaded.
    pub(crate) fn gather(&self, orders: &[Order], options: &InstallOptions, caller: &Caller) -> Result<Vec<Incoming>> {
        let mut candidates = Vec::new();
        for Order { wanted, maven, lock } in orders {
            let license = self.license_with_dependencies(wanted, maven)?;
            candidates.push(Candidate { artifact: &wanted.publication.artifact, license, lock, maven });
        }
        let accepted = LicenseGate { accepted_by: options.accepted_by, caller }.pass(&candidates)?;
        let mut servers = Servers::read(&self.environment)?;
        let cleared = orders.iter().zip(candidates).zip(accepted);
        cleared.map(|((order, it), accepted)| download(order, it.license, accepted, &mut servers)).collect()
    }

    /// Changes the folder, if there is anything to change, and reports on the drivers in `ids`.
    pub(crate) fn commit<'i>(
        &self,
        target: &Path,
        incoming: Vec<Incoming>,
        outgoing: &[String],
        ids: impl Iterator<Item = &'i str>,
        mut lock: Lock,
    ) -> Result<Vec<DriverInstalled>> {
        let changed: Vec<String> = incoming.iter().map(|new| new.driver.id.clone()).collect();
        let before = lock.clone();
        if !incoming.is_empty() || !outgoing.is_empty() || !folder::journal(target)?.drivers.is_empty() {
            let mut editor = Editor::open(target)?;
            for file in editor.change(incoming, outgoing)? {
                info!("deleted {file}, which no driver needs any more");
            }
            lock = editor.lock;
        }
        let describe = |driver: &Locked| DriverInstalled {
            id: driver.id.clone(),
            status: if changed.contains(&driver.id) { InstallStatus::Installed } else { InstallStatus::Unchanged },
            version: driver.artifact.version().into(),
            previous_version: (before.get(&driver.id).map(|old| old.artifact.version().to_owned()))
                .filter(|old| old != driver.artifact.version()),
            artifact: driver.artifact.clone(),
            license: driver.license.clone(),
            folder: target.into(),
            jars: driver.jars.iter().map(|jar| jar.file.clone()).collect(),
        };
        let installed: Vec<DriverInstalled> = ids.filter_map(|id| lock.get(id)).map(describe).collect();
        for DriverInstalled { id, version, previous_version, .. } in &installed {
            if let Some(old) = previous_version.as_ref().filter(|old| is_older(version, old)) {
                warn!("`{id}` was downgraded from {old} to {version}; `typehop driver install {id}:{old}` undoes that");
            }
        }
        if !changed.is_empty() {
            self.warn_of_copies(&installed);
        }
        Ok(installed)
    }

    /// Comes after a finished install, which trouble in some other folder must not turn into a failure.
    fn warn_of_copies(&self, installed: &[DriverInstalled]) {
        let concerned = |entry: &&Entry| installed.iter().any(|driver| entry.is_published_as(&driver.artifact));
        match Inventory::read(&self.folders) {
            Ok(inventory) => inventory.warn_of_copies(self.registry.entries().filter(concerned)),
            Err(error) => warn!("{error}"),
        }
    }
}

/// Brings a driver and its dependencies into the cache.
fn download(
    order: &Order,
    license: DriverLicense,
    accepted: Option<Acceptance>,
    servers: &mut Servers,
) -> Result<Incoming> {
    let Order { wanted, maven, .. } = order;
    let tree = wanted.resolve(maven)?;
    let artifacts = Dependency::flatten(&tree).into_iter().map(|(_, dependency)| &dependency.artifact);
    let jars: Vec<_> = artifacts.filter(|artifact| !artifact.is_pom()).map(|artifact| (maven, artifact)).collect();
    let root = match tree.first() {
        Some(root) if !jars.is_empty() => root,
        _ => {
            return Err(
                Error::failed(format!("{} brings no jar", wanted.publication.artifact)).hint("check the coordinate")
            );
        }
    };
    let downloads = maven.download_all(&jars).map_err(|error| wanted.with_origin(error))?;
    warn_of_missing_poms(&tree);
    servers.remember(&downloads);
    let driver = Locked {
        id: wanted.id.clone(),
        artifact: root.artifact.clone(),
        relocated_from: root.relocated_from.clone(),
        companions: wanted.companion_names(),
        excludes: wanted.publication.excludes.clone(),
        license: license.or_declared(Some(root)),
        accepted,
        jars: downloads.iter().map(jar).collect(),
    };
    Ok(Incoming { driver, files: downloads.into_iter().map(|download| download.path).collect() })
}

fn jar(download: &Download) -> Jar {
    let Download { artifact, sha256, origin, declared_as, .. } = download.clone();
    Jar { file: artifact.file_name(), artifact, sha256, origin, declared_as, by_hand: false }
}
