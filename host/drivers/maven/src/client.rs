//! Asks the repositories in order, and reports what each of them answered.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use indexmap::IndexSet;
use tracing::warn;
use typehop_environment::{Caller, Environment, Interrupt};
use typehop_findings::{Error, OrFail, Result};

use crate::coordinate::Coordinate;
use crate::fault::RepositoryFault;
use crate::http::Http;
use crate::part::check_part;
use crate::progress::DownloadProgress;
use crate::proxy::Proxies;
use crate::range::Requirement;
use crate::repository::Repository;
use crate::settings::MavenSettings;
use crate::store::{FileRole, Store, Stored};
use crate::version::{Version, is_snapshot, is_successor};
use crate::{parallel, xml};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// Where to download from. The default is Maven Central, or what `~/.m2/settings.xml` says.
#[derive(Clone, Debug, Default)]
pub struct RepositoryOptions {
    /// `URL`, `ID::URL` or a folder. If there are any, no other repository is asked.
    pub repositories: Vec<String>,
    /// A `settings.xml` to read in place of the user's.
    pub settings: Option<PathBuf>,
    /// Use only the cache, and repositories that are folders.
    pub offline: bool,
    /// Download again what the cache already has.
    pub refresh: bool,
    /// The longest silence of a server.
    pub timeout: Option<Duration>,
}

/// A checked file in the cache.
#[derive(Clone, Debug)]
pub struct Download {
    pub artifact: Coordinate,
    pub path: PathBuf,
    pub sha256: String,
    /// The repository's URL, without any login.
    pub origin: String,
    /// The id under which the operator named that repository, if its login came from that.
    pub server: Option<String>,
    /// The id of the repository of the settings that it is, or mirrors.
    pub declared_as: Option<String>,
}

/// Where a file came from, as its [`Download`] said.
pub struct Origin<'a> {
    pub address: &'a str,
    pub server: Option<&'a str>,
    pub declared_as: Option<&'a str>,
}

#[derive(Clone)]
pub struct Maven {
    pub(crate) repositories: Vec<Repository>,
    /// Whether the options named them.
    is_named: bool,
    /// Whether the operator chose the repositories, so that no other may be added.
    confined: bool,
    refresh: bool,
    settings: Arc<MavenSettings>,
    pub(crate) store: Arc<Store>,
    listed: Arc<Mutex<Listings>>,
    pub(crate) caller: Caller,
}

/// Each `maven-metadata.xml` by its URL.
type Listings = HashMap<String, Result<Vec<u8>, RepositoryFault>>;
type Answers<'a> = Vec<(&'a Repository, RepositoryFault)>;

impl Maven {
    /// Makes no request.
    pub fn new(options: &RepositoryOptions, cache: &Path, environment: &Environment, caller: &Caller) -> Result<Self> {
        let settings = MavenSettings::load(options.settings.as_deref(), environment)?;
        let is_named = !options.repositories.is_empty();
        let (repositories, confined) = if is_named {
            (options.repositories.iter().map(|text| Repository::parse(text)).collect::<Result<_>>()?, true)
        } else {
            settings.usual_repositories()?
        };
        let proxies = Proxies { configured: settings.proxies.clone(), environment: environment.clone() };
        let http = Http::new(options.timeout.unwrap_or(DEFAULT_TIMEOUT), proxies, caller.interrupt.clone());
        Ok(Self {
            repositories: repositories.into_iter().map(|repository| settings.log_in(repository)).collect(),
            is_named,
            confined,
            refresh: options.refresh,
            store: Arc::new(Store::new(cache, http, options.offline || settings.offline, caller.interrupt.clone())),
            settings: Arc::new(settings),
            listed: Arc::default(),
            caller: caller.clone(),
        })
    }

    /// Asks `address` after the others, unless the operator named a repository or a mirror.
    pub fn also_from(&self, address: &str) -> Result<Self> {
        let mut maven = self.clone();
        if !self.confined {
            // An address from a registry entry cannot name a server, and so claim its login.
            maven.add(Repository::new("", address)?)?;
        }
        Ok(maven)
    }

    /// Asks only these repositories or their mirrors, unless the operator named others.
    pub fn only_at<'a>(&self, origins: impl IntoIterator<Item = Origin<'a>>) -> Result<Self> {
        let mut maven = self.clone();
        if !self.is_named {
            maven.repositories.clear();
            for Origin { address, server, declared_as } in origins {
                let recorded = Repository::new(server.unwrap_or_default(), address)?;
                match self.settings.moved(&recorded, declared_as)? {
                    Some(moved) => maven.include(moved),
                    None => maven.add(recorded)?,
                }
            }
        }
        Ok(maven)
    }

    /// Drops the other repositories, if the one with this URL is among them.
    #[must_use]
    pub fn narrowed_to(mut self, origin: &str) -> Self {
        if self.repositories.iter().any(|repository| repository.url.as_str() == origin) {
            self.repositories.retain(|repository| repository.url.as_str() == origin);
        }
        self
    }

    fn add(&mut self, repository: Repository) -> Result<()> {
        self.include(self.settings.stand_in(repository)?);
        Ok(())
    }

    fn include(&mut self, repository: Repository) {
        if self.repositories.iter().all(|known| known.url != repository.url) {
            self.repositories.push(self.settings.log_in(repository));
        }
    }

    /// Brings the files into the cache side by side, each from the repositories paired with it.
    pub fn download_all(&self, wanted: &[(&Self, &Coordinate)]) -> Result<Vec<Download>> {
        let progress = DownloadProgress::new(&self.caller);
        parallel::try_map(wanted, |(maven, artifact)| {
            let artifact = maven.pin(artifact)?;
            let found = maven.find(&artifact, FileRole::Artifact(&progress));
            let (repository, stored) =
                found.map_err(|answers| failure(&format!("cannot download {artifact}"), &answers))?;
            let has_login = repository.login.is_some() || !repository.headers.is_empty();
            let server = Some(repository.id.clone()).filter(|id| maven.is_named && has_login && !id.is_empty());
            let (origin, declared_as) = (repository.to_string(), repository.declared_as.clone());
            Ok(Download { artifact, path: stored.path, sha256: stored.sha256, origin, server, declared_as })
        })
    }

    /// Brings one file into the cache.
    pub fn download(&self, artifact: &Coordinate) -> Result<Download> {
        Ok(self.download_all(&[(self, artifact)])?.remove(0))
    }

    /// The newest release that can follow the artifact's version, if there is one.
    pub fn newer_release(&self, artifact: &Coordinate) -> Result<Option<String>> {
        let versions = self.versions(&artifact.with_version("latest")?)?;
        Ok(versions.into_iter().rfind(|version| is_successor(version, artifact.version())))
    }

    /// Replaces a range or `latest` with the highest version that it allows.
    pub(crate) fn pin(&self, artifact: &Coordinate) -> Result<Coordinate> {
        artifact.with_version(self.versions(artifact)?.last().map_or("", String::as_str))
    }

    /// The versions that the coordinate allows, lowest first; at least one.
    pub(crate) fn versions(&self, artifact: &Coordinate) -> Result<Vec<String>> {
        let requirement = match artifact.version().parse()? {
            Requirement::Plain(version) => return Ok(vec![version]),
            requirement => requirement,
        };
        let allowed = |version: &String| {
            matches!(version.parse(), Ok(Requirement::Plain(_)))
                && (!is_snapshot(version) || artifact.version().contains("SNAPSHOT"))
                && (matches!(requirement, Requirement::Latest) || requirement.is_met_by(version))
        };
        let mut versions = Vec::new();
        let mut answers = Answers::new();
        for repository in &self.repositories {
            let listed = self.metadata(repository, &artifact.folder(), |metadata| {
                xml::all(metadata, "versioning/versions/version").into_iter().map(xml::content).collect::<Vec<_>>()
            });
            match listed {
                Ok(listed) => {
                    let newest = listed.iter().rev().take(5).map(|version| version.escape_debug().to_string());
                    let newest = newest.collect::<Vec<_>>().join(", ");
                    answers.push((repository, RepositoryFault::Lists(newest)));
                    versions.extend(listed.into_iter().filter(allowed));
                }
                Err(fault) => answers.push((repository, fault)),
            }
        }
        if versions.is_empty() {
            return Err(failure(&format!("cannot find a version for {artifact}"), &answers));
        }
        warn_of_failures(&format!("the versions of {}", artifact.name()), &answers);
        versions.sort_by_cached_key(|version| Version::new(version));
        Ok(versions)
    }

    /// `None` only if every repository says that it has none.
    pub(crate) fn read_pom(&self, pom: &Coordinate) -> Result<Option<Vec<u8>>> {
        match self.find(pom, FileRole::Pom) {
            Ok((_, Stored { path, .. })) => {
                fs::read(&path).map(Some).or_fail(|| format!("cannot read {}", path.display()))
            }
            Err(answers) if answers.iter().all(|(_, fault)| *fault == RepositoryFault::Absent) => Ok(None),
            Err(answers) => Err(failure(&format!("cannot download {pom}"), &answers)),
        }
    }

    /// A small file that is named as the artifact is, with one more extension, if there is one.
    pub fn read_beside(&self, artifact: &Coordinate, extension: &str) -> Result<Option<Vec<u8>>> {
        let beside = artifact.with_extension(&format!("{}.{extension}", artifact.extension()))?;
        match self.find(&beside, FileRole::Pom) {
            Ok((_, Stored { path, .. })) => {
                fs::read(&path).map(Some).or_fail(|| format!("cannot read {}", path.display()))
            }
            Err(answers) if answers.iter().all(|(_, fault)| fault.may_mean_absent()) => Ok(None),
            Err(answers) => Err(failure(&format!("cannot download {beside}"), &answers)),
        }
    }

    /// The error for a file that no repository has.
    pub fn absent(&self, artifact: &Coordinate) -> Error {
        let answers: Answers =
            self.repositories.iter().map(|repository| (repository, RepositoryFault::Absent)).collect();
        failure(&format!("cannot download {artifact}"), &answers)
    }

    fn find(&self, artifact: &Coordinate, role: FileRole) -> Result<(&Repository, Stored), Answers<'_>> {
        let mut answers = Answers::new();
        for repository in &self.repositories {
            let refresh = self.refresh || is_snapshot(artifact.version());
            match self.path(repository, artifact).and_then(|path| self.store.get(repository, &path, role, refresh)) {
                Ok(stored) => {
                    warn_of_failures(&artifact.file_name(), &answers);
                    return Ok((repository, stored));
                }
                // A file that may have been tampered with is not a reason to shop elsewhere.
                Err(fault @ (RepositoryFault::Checksum(_) | RepositoryFault::Cache(_))) => {
                    return Err([answers, vec![(repository, fault)]].concat());
                }
                Err(fault) => answers.push((repository, fault)),
            }
        }
        Err(answers)
    }

    fn path(&self, repository: &Repository, artifact: &Coordinate) -> Result<String, RepositoryFault> {
        let folder = format!("{}/{}", artifact.folder(), artifact.version());
        let mut version = artifact.version().to_owned();
        if is_snapshot(&version) {
            let build = self.metadata(repository, &folder, |metadata| {
                ["timestamp", "buildNumber"].map(|name| xml::text(metadata, &format!("versioning/snapshot/{name}")))
            });
            match build {
                Ok([time, number]) if !time.is_empty() => {
                    version = version.replace("SNAPSHOT", &format!("{time}-{number}"))
                }
                Ok(_) | Err(RepositoryFault::Absent) => {}
                Err(fault) => return Err(fault),
            }
            check_part("version", &version).map_err(|error| RepositoryFault::Other(error.message))?;
        }
        Ok(format!("{folder}/{}", artifact.file_name_at(&version)))
    }

    /// Reads a folder's `maven-metadata.xml`, which is downloaded once in a run.
    fn metadata<T>(
        &self,
        repository: &Repository,
        folder: &str,
        read: impl FnOnce(roxmltree::Node) -> T,
    ) -> Result<T, RepositoryFault> {
        let path = format!("{folder}/maven-metadata.xml");
        let fetch = || {
            let stored = self.store.get(repository, &path, FileRole::Metadata, true)?;
            fs::read(stored.path).map_err(RepositoryFault::cache)
        };
        let mut listed = self.listed.lock().unwrap_or_else(PoisonError::into_inner);
        let bytes = listed
            .entry(format!("{repository}{path}"))
            .or_insert_with(fetch)
            .as_ref()
            .map_err(RepositoryFault::clone)?;
        xml::read(&xml::decode(bytes), "metadata", |metadata| Ok(read(metadata)))
            .map_err(|error| RepositoryFault::Other(format!("{path}: {}", error.message)))
    }
}

fn failure(what: &str, answers: &Answers) -> Error {
    if answers.iter().any(|(_, fault)| *fault == RepositoryFault::Interrupted) {
        return Interrupt::error();
    }
    let line = |(repository, fault): &(&Repository, RepositoryFault)| match fault {
        RepositoryFault::Cache(_) => format!("\n  {fault}"),
        _ => format!("\n  {repository}: {fault}"),
    };
    let lines: String = answers.iter().map(line).collect();
    let hints: IndexSet<&str> = answers.iter().filter_map(|(_, fault)| fault.hint()).collect();
    hints.into_iter().fold(Error::failed(format!("{what}{lines}")), Error::hint)
}

/// Another repository had what was wanted, but one that comes first might have had something else.
fn warn_of_failures(what: &str, answers: &Answers) {
    for (repository, fault) in answers {
        if !matches!(
            fault,
            RepositoryFault::Absent
                | RepositoryFault::NotCached
                | RepositoryFault::Lists(_)
                | RepositoryFault::Interrupted
        ) {
            warn!("{repository} was passed over for {what}: {fault}");
        }
    }
}
