//! `driver sync`: what a container's variables list, or exactly what a lock file pins.

use std::path::Path;
use std::slice;

use tracing::info;
use typehop_environment::Caller;
use typehop_environment::variables::{HOP_DRIVERS_ACCEPT_LICENSE, HOP_DRIVERS_DOWNLOAD};
use typehop_findings::{Error, Result};
use typehop_maven::Maven;

use crate::Drivers;
use crate::folder::Incoming;
use crate::gate::{Candidate, LicenseGate, NotAccepted};
use crate::install::{DriverInstalled, InstallOptions};
use crate::license::{Acceptance, AcceptedBy, DriverLicense, LicenseCategory};
use crate::lock::{Jar, Lock, Locked};
use crate::servers::Servers;

const YES: [&str; 8] = ["true", "TRUE", "True", "Y", "y", "yes", "YES", "1"];

impl Drivers<'_> {
    /// Follows `lock_file` if there is one, else `HOP_DRIVERS_DOWNLOAD`, else the folder's own lock file.
    pub fn sync(
        &self,
        lock_file: Option<&Path>,
        options: &InstallOptions,
        caller: &Caller,
    ) -> Result<Vec<DriverInstalled>> {
        let mut options = options.clone();
        if self.environment.get(HOP_DRIVERS_ACCEPT_LICENSE).is_some_and(|value| YES.contains(&value)) {
            options.accepted_by.get_or_insert(AcceptedBy::Variable);
        }
        let list = self.environment.get(HOP_DRIVERS_DOWNLOAD).unwrap_or_default().replace(',', " ");
        let names: Vec<String> = list.split_whitespace().map(String::from).collect();
        let installed = match lock_file {
            Some(file) => self.restore(&read_pins(file)?, file.parent(), Lock::of(&self.target)?, &options, caller),
            None if names.is_empty() => {
                let own = Lock::of(&self.target)?;
                self.restore(&own.clone(), None, own, &options, caller)
            }
            None => self.install(&names, None, &options, caller),
        };
        let installed = installed.map_err(with_advice_for_containers)?;
        if installed.is_empty() && lock_file.is_none() {
            info!("nothing to install: {HOP_DRIVERS_DOWNLOAD} lists no driver, and no lock file pins one");
        }
        Ok(installed)
    }

    /// No POM is read: the pins say which files, and their SHA-256 says which bytes. `beside` may hold the jars.
    fn restore(
        &self,
        pinned: &Lock,
        beside: Option<&Path>,
        lock: Lock,
        options: &InstallOptions,
        caller: &Caller,
    ) -> Result<Vec<DriverInstalled>> {
        let pins = |driver: &Locked| {
            driver.jars.iter().map(|jar| (jar.artifact.clone(), jar.sha256.clone())).collect::<Vec<_>>()
        };
        let is_there = |wanted: &Locked| {
            lock.get(&wanted.id).is_some_and(|locked| pins(locked) == pins(wanted) && locked.is_intact(&self.target))
        };
        let needed: Vec<&Locked> =
            pinned.drivers.iter().filter(|wanted| options.repositories.refresh || !is_there(wanted)).collect();
        let mut incoming = Vec::new();
        if !needed.is_empty() {
            let maven = self.maven(&options.repositories, caller)?;
            let gate = LicenseGate { accepted_by: options.accepted_by, caller };
            let mut servers = Servers::read(&self.environment)?;
            let origins = needed.iter().map(|wanted| servers.origins_of(&wanted.jars[..1], &maven));
            let origins: Vec<Maven> = origins.collect::<Result<_>>()?;
            let candidates = needed.iter().zip(&origins).map(|(wanted, maven)| Candidate {
                artifact: &wanted.artifact,
                license: self.license_of(wanted),
                lock: &lock,
                maven,
            });
            for (wanted, accepted) in needed.iter().zip(gate.pass(&Vec::from_iter(candidates))?) {
                incoming.push(match beside.filter(|folder| wanted.is_intact(folder)) {
                    Some(folder) => Incoming::from_folder(Locked { accepted, ..(*wanted).clone() }, folder),
                    None => download(wanted, accepted, &maven, &mut servers)?,
                });
            }
        }
        let unpinned = lock.drivers.iter().map(|driver| driver.id.clone()).filter(|id| pinned.get(id).is_none());
        let outgoing: Vec<String> = unpinned.collect();
        self.commit(&self.target, incoming, &outgoing, pinned.drivers.iter().map(|driver| driver.id.as_str()), lock)
    }

    /// The registry, not a file from elsewhere, says whether a licence has to be accepted.
    fn license_of(&self, pinned: &Locked) -> DriverLicense {
        let mut publications = self.registry.entries().filter_map(|entry| entry.publication.as_ref());
        match publications.find(|publication| publication.artifact.name() == pinned.artifact.name()) {
            Some(publication) if pinned.license.category != LicenseCategory::X => publication.license.clone(),
            _ => DriverLicense { category: LicenseCategory::X, ..pinned.license.clone() },
        }
    }
}

fn read_pins(file: &Path) -> Result<Lock> {
    let pinned = Lock::read(file, "give the drivers.lock of a driver folder, as typehop wrote it")?;
    pinned.ok_or_else(|| Error::failed(format!("there is no lock file {}", file.display())).hint("check the path"))
}

fn with_advice_for_containers(error: Error) -> Error {
    if NotAccepted::is_cause_of(&error) {
        return error.hint(format!("in a container, set {HOP_DRIVERS_ACCEPT_LICENSE}=true"));
    }
    error
}

fn download(pinned: &Locked, accepted: Option<Acceptance>, maven: &Maven, servers: &mut Servers) -> Result<Incoming> {
    let origin = |jar: &Jar| Ok(servers.origins_of(slice::from_ref(jar), maven)?.narrowed_to(&jar.origin));
    let origins: Vec<Maven> = pinned.jars.iter().map(origin).collect::<Result<_>>()?;
    let wanted: Vec<_> = origins.iter().zip(pinned.jars.iter().map(|jar| &jar.artifact)).collect();
    let mut jars = Vec::new();
    let mut files = Vec::new();
    let downloads = maven.download_all(&wanted)?;
    servers.remember(&downloads);
    for (jar, download) in pinned.jars.iter().zip(downloads) {
        if download.sha256 != jar.sha256 {
            return Err(Error::failed(format!(
                "checksum mismatch: the lock file pins {} to SHA-256 {}, but the file from {} has {}",
                jar.artifact, jar.sha256, download.origin, download.sha256
            ))
            .hint(
                "nothing was installed; if the new file is to be trusted, run `typehop driver install` with ⟨option:force⟩",
            ));
        }
        let declared_as = if download.origin == jar.origin { jar.declared_as.clone() } else { download.declared_as };
        jars.push(Jar { origin: download.origin, declared_as, ..jar.clone() });
        files.push(download.path);
    }
    Ok(Incoming { driver: Locked { accepted, jars, ..pinned.clone() }, files })
}
