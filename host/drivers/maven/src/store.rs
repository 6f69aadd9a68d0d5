//! Brings one file of one repository into the cache. Only whole, checked files enter it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ring::digest;
use tempfile::NamedTempFile;
use tracing::warn;
use typehop_environment::Interrupt;
use url::Url;

use crate::checksum::{self, sha256};
use crate::fault::RepositoryFault;
use crate::http::Http;
use crate::landing::Landing;
use crate::progress::DownloadProgress;
use crate::repository::Repository;
use crate::xml;

/// The name of the cache's folder holds the version of its layout.
const LAYOUT: &str = "maven-v1";
const LARGEST_ARTIFACT: u64 = 2 << 30;
const LARGEST_DOCUMENT: u64 = 8 << 20;
/// Recorded in place of a digest, so that an offline run can tell "absent" from "never asked".
const ABSENT: &str = "absent";

#[derive(Clone, Copy)]
pub enum FileRole<'a> {
    Artifact(&'a DownloadProgress<'a>),
    Pom,
    /// A list of versions. It changes, and often ahead of its checksum.
    Metadata,
}

pub struct Stored {
    pub path: PathBuf,
    pub sha256: String,
}

pub struct Store {
    root: PathBuf,
    http: Http,
    offline: bool,
    interrupt: Arc<Interrupt>,
}

impl Store {
    pub fn new(cache: &Path, http: Http, offline: bool, interrupt: Arc<Interrupt>) -> Self {
        Self { root: cache.join(LAYOUT), http, offline, interrupt }
    }

    /// `path` is made of the parts of a coordinate. With `refresh`, the cache serves only offline.
    pub fn get(
        &self,
        repository: &Repository,
        path: &str,
        role: FileRole,
        refresh: bool,
    ) -> Result<Stored, RepositoryFault> {
        if self.interrupt.is_raised() {
            return Err(RepositoryFault::Interrupted);
        }
        // Two repositories may hold different files under one name.
        let shelf = hex::encode(&digest::digest(&digest::SHA256, repository.url.as_str().as_bytes()).as_ref()[..8]);
        let file = self.root.join(shelf).join(path);
        let record = file.with_added_extension("seen");
        let recorded = fs::read_to_string(&record).unwrap_or_default();
        let offline = self.offline && !repository.is_folder();
        if (offline || !refresh) && sha256(&file).is_ok_and(|actual| actual == recorded) {
            return Ok(Stored { path: file, sha256: recorded });
        }
        if offline {
            return Err(if recorded == ABSENT { RepositoryFault::Absent } else { RepositoryFault::NotCached });
        }
        let fetched = self.fetch_checked(repository, path, role);
        let write_record =
            |content: &str| file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&record, content));
        if matches!(fetched, Err(RepositoryFault::Absent)) {
            write_record(ABSENT).map_err(RepositoryFault::cache)?;
        }
        let temporary = fetched?;
        let keep = || {
            let sha256 = sha256(temporary.path())?;
            write_record(&sha256)?;
            temporary.persist(&file)?;
            Ok(Stored { path: file.clone(), sha256 })
        };
        keep().map_err(RepositoryFault::cache)
    }

    /// Any URL, with the repository's login.
    pub fn get_uncached(&self, site: &Repository, url: &Url, role: FileRole) -> Result<NamedTempFile, RepositoryFault> {
        if self.offline {
            return Err(RepositoryFault::NotCached);
        }
        self.fetch(site, url.as_str(), role)
    }

    fn fetch_checked(
        &self,
        repository: &Repository,
        path: &str,
        role: FileRole,
    ) -> Result<NamedTempFile, RepositoryFault> {
        let file = self.fetch(repository, path, role)?;
        if matches!(role, FileRole::Metadata) {
            return Ok(file);
        }
        let name = path.rsplit('/').next().unwrap_or(path);
        for (extension, algorithm) in checksum::PUBLISHED {
            let published = match self.fetch(repository, &format!("{path}.{extension}"), FileRole::Metadata) {
                Ok(published) => fs::read(published).map_err(RepositoryFault::cache)?,
                Err(RepositoryFault::Absent) => continue,
                Err(fault @ (RepositoryFault::Cache(_) | RepositoryFault::Interrupted)) => return Err(fault),
                Err(fault) => {
                    return Err(RepositoryFault::Checksum(format!(
                        "file {name}.{extension} could not be had: {fault}"
                    )));
                }
            };
            let actual = checksum::of_file(file.path(), algorithm).map_err(RepositoryFault::cache)?;
            return match checksum::find(&xml::decode(&published), algorithm) {
                Some(expected) if expected == actual => Ok(file),
                Some(expected) => Err(RepositoryFault::Checksum(format!(
                    "mismatch: {name}.{extension} says {expected}, but the file has {actual}"
                ))),
                None => Err(RepositoryFault::Checksum(format!("file {name}.{extension} holds no digest"))),
            };
        }
        if let FileRole::Artifact(_) = role {
            warn!("{repository} has no checksum for {name}, so it could not be checked");
        }
        Ok(file)
    }

    fn fetch(&self, repository: &Repository, path: &str, role: FileRole) -> Result<NamedTempFile, RepositoryFault> {
        if let Some(fault) = repository.down.get() {
            return Err(fault.clone());
        }
        let url = repository.url.join(path).map_err(|cause| RepositoryFault::Other(cause.to_string()))?;
        let temporary = fs::create_dir_all(&self.root).and_then(|()| NamedTempFile::new_in(&self.root));
        let temporary = temporary.map_err(RepositoryFault::cache)?;
        let (limit, progress) = match role {
            FileRole::Artifact(progress) => (LARGEST_ARTIFACT, Some(progress)),
            FileRole::Pom | FileRole::Metadata => (LARGEST_DOCUMENT, None),
        };
        let landing = Landing { file: temporary.as_file(), limit, progress, interrupt: &self.interrupt };
        let outcome = if repository.is_folder() {
            copy(repository, path, &landing)
        } else {
            self.http.get(repository, &url, &landing)
        };
        if let Err(fault) = &outcome
            && fault.is_lasting()
        {
            repository.down.get_or_init(|| fault.clone());
        }
        outcome.map(|()| temporary)
    }
}

fn copy(repository: &Repository, path: &str, landing: &Landing) -> Result<(), RepositoryFault> {
    let folder = repository.url.to_file_path().ok().filter(|folder| folder.is_dir());
    let folder = folder.ok_or_else(|| RepositoryFault::Other("there is no such folder".into()))?;
    let fault = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => RepositoryFault::Absent,
        _ => RepositoryFault::Other(format!("cannot read it: {error}")),
    };
    let file = File::open(folder.join(path)).map_err(fault)?;
    landing.fill(&file, Some(file.metadata().map_err(fault)?.len()), fault)
}
