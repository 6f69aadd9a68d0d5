//! Files that are no drivers, through the drivers' repositories, logins and licence gate.

use typehop_environment::Caller;
use typehop_findings::Result;
use typehop_maven::{Coordinate, Download, Maven};

use crate::Drivers;
use crate::gate::{Candidate, LicenseGate};
use crate::install::InstallOptions;
use crate::license::DriverLicense;
use crate::lock::Lock;
use crate::servers::Servers;

/// The repository that a file came from.
#[derive(Clone, PartialEq)]
pub struct RecordedRepository {
    pub address: String,
    /// The id of the repository of Maven's settings that it was, or mirrored. It outlasts a change of address.
    pub declared_as: Option<String>,
}

pub struct Fetcher<'a> {
    maven: Maven,
    gate: LicenseGate<'a>,
    servers: Servers,
}

impl Drivers<'_> {
    /// Makes no request.
    pub fn fetcher<'a>(&self, options: &InstallOptions, caller: &'a Caller) -> Result<Fetcher<'a>> {
        Ok(Fetcher {
            maven: self.maven(&options.repositories, caller)?,
            gate: LicenseGate { accepted_by: options.accepted_by, caller },
            servers: Servers::read(&self.environment)?,
        })
    }
}

impl Fetcher<'_> {
    /// The repository that a file once came from, or else the usual ones.
    pub fn repositories(&self, origin: Option<&RecordedRepository>) -> Result<Maven> {
        let Some(RecordedRepository { address, declared_as }) = origin else { return Ok(self.maven.clone()) };
        self.servers.at(address, declared_as.as_deref(), &self.maven)
    }

    /// No registry knows their licences, so all have to be accepted. Each comes with its origin, if it has one.
    pub fn accept_licenses(&self, artifacts: &[(&Coordinate, Option<&RecordedRepository>)]) -> Result<()> {
        let lock = &Lock::default();
        let mavens: Vec<Maven> =
            artifacts.iter().map(|(_, origin)| self.repositories(*origin)).collect::<Result<_>>()?;
        let mut candidates = Vec::new();
        for ((artifact, _), maven) in artifacts.iter().zip(&mavens) {
            candidates.push(Candidate { artifact, license: DriverLicense::UNKNOWN, lock, maven });
        }
        self.gate.pass(&candidates).map(drop)
    }

    /// Brings one file, without dependencies, into the cache.
    pub fn download(&mut self, artifact: &Coordinate, origin: Option<&RecordedRepository>) -> Result<Download> {
        let mut download = self.repositories(origin)?.download(artifact)?;
        if let Some(same) = origin.filter(|origin| origin.address == download.origin) {
            download.declared_as = same.declared_as.clone().or(download.declared_as);
        }
        self.servers.remember(std::slice::from_ref(&download));
        Ok(download)
    }
}
