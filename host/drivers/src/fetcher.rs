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
    pub fn repositories(&self, origin: Option<&str>) -> Result<Maven> {
        origin.map_or_else(|| Ok(self.maven.clone()), |origin| self.servers.at([origin], &self.maven))
    }

    /// No registry knows their licences, so all have to be accepted. Each comes with its origin, if it has one.
    pub fn accept_licenses(&self, artifacts: &[(&Coordinate, Option<&str>)]) -> Result<()> {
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
    pub fn download(&mut self, artifact: &Coordinate, origin: Option<&str>) -> Result<Download> {
        let download = self.repositories(origin)?.download(artifact)?;
        self.servers.remember(std::slice::from_ref(&download));
        Ok(download)
    }
}
