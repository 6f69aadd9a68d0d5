//! What is installed in the home, beside what the lock file records: `plugin show` and `verify`. No library is loaded.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use typehop_findings::{Error, Result};
use typehop_loader::{FoundPlugin, Search, incoming_folder};
use typehop_maven::sha256;

use crate::lock::{PluginLock, Record};
use crate::trust::{PluginKey, TrustedKeys};

/// What the lock file has on a plugin.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PluginProvenance {
    /// A path, a URL with no login and no query, or a Maven coordinate.
    pub origin: String,
    /// The address of a coordinate's repository.
    pub repository: Option<String>,
    /// Of its archive. A folder has none.
    pub sha256: Option<String>,
    /// Whether that checksum was asked for, and not just found.
    pub pinned: bool,
    /// The key that its archive was signed with.
    pub signer: Option<PluginKey>,
}

/// How a plugin in the home compares with its record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PluginState {
    /// Its files are those that were installed.
    Ok,
    /// A file differs, is gone, or was added.
    Changed,
    /// It is gone.
    Missing,
    /// Its signer's key is not trusted any more.
    Untrusted,
    /// It was put there by hand, or by a typehop that kept no lock file.
    Unrecorded,
    /// It is whole and in use, but an interrupted install has yet to put it in its place.
    Pending,
}

/// A plugin that was compared with its record.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PluginVerified {
    /// As its manifest has it.
    pub id: String,
    /// The recorded one, or else its manifest's.
    pub version: String,
    /// What was found.
    pub status: PluginState,
    /// Its folder. `None` if it is missing.
    pub path: Option<PathBuf>,
    /// The names of the files that differ, are gone, or were added.
    pub files: Vec<String>,
}

pub(crate) struct Inventory {
    /// Every plugin, in the home or not, in order of precedence.
    pub found: Vec<FoundPlugin>,
    pub lock: PluginLock,
    pub trusted: TrustedKeys,
    shelf: PathBuf,
}

impl Inventory {
    pub fn read(search: &Search) -> Result<Self> {
        let shelf = search.folders.installed();
        Ok(Self {
            found: search.find(),
            lock: PluginLock::of(search)?,
            trusted: TrustedKeys::of(search)?,
            shelf: shelf.canonicalize().unwrap_or(shelf),
        })
    }

    /// The home's plugin of this id.
    pub fn installed(&self, id: &str) -> Option<&FoundPlugin> {
        self.found.iter().find(|plugin| plugin.id().eq_ignore_ascii_case(id) && plugin.is_inside(&self.shelf))
    }

    /// These ids as the plugins spell them, or else those of all that are in the home or in its lock file.
    pub fn select(&self, ids: &[String]) -> Result<Vec<&str>> {
        let installed = self.found.iter().filter(|plugin| plugin.is_inside(&self.shelf)).map(FoundPlugin::id);
        let mut known: Vec<&str> = self.lock.plugins.iter().map(|record| &*record.id).chain(installed).collect();
        known.sort_by_key(|id| id.to_lowercase());
        known.dedup_by(|one, other| one.eq_ignore_ascii_case(other));
        if let Some(unknown) = ids.iter().find(|id| !known.iter().any(|known| known.eq_ignore_ascii_case(id))) {
            return Err(Error::failed(format!("no plugin `{unknown}` is installed in {}", self.shelf.display()))
                .suggest(unknown, &known)
                .hint("`typehop plugin list` shows where each plugin is"));
        }
        known.retain(|known| ids.is_empty() || ids.iter().any(|id| id.eq_ignore_ascii_case(known)));
        Ok(known)
    }

    pub fn provenance(&self, record: &Record) -> PluginProvenance {
        PluginProvenance {
            origin: record.origin.to_string(),
            repository: record.origin.repository().map(String::from),
            sha256: record.sha256.clone(),
            pinned: record.pinned,
            signer: record.signer.as_ref().map(|signer| self.trusted.describe(signer, &self.lock)),
        }
    }

    pub fn verify(&self, id: &str) -> PluginVerified {
        let (record, plugin) = (self.lock.get(id), self.installed(id));
        let path = plugin.and_then(|plugin| plugin.folder.clone());
        let files = record.zip(path.as_ref()).map(|(record, folder)| differing(record, folder)).unwrap_or_default();
        let status = match record {
            None => PluginState::Unrecorded,
            Some(_) if plugin.is_none() => PluginState::Missing,
            Some(_) if !files.is_empty() => PluginState::Changed,
            Some(Record { signer: Some(signer), .. }) if !self.trusted.has(signer) => PluginState::Untrusted,
            Some(_) if plugin.is_some_and(|it| it.is_inside(&incoming_folder(&self.shelf))) => PluginState::Pending,
            Some(_) => PluginState::Ok,
        };
        let version = record.map(|record| record.version.clone()).or(plugin.map(|plugin| plugin.manifest.version()));
        let version = version.map(|version| version.to_string()).unwrap_or_default();
        PluginVerified { id: id.into(), version, status, path, files }
    }
}

fn differing(record: &Record, folder: &Path) -> Vec<String> {
    let there = fs::read_dir(folder).into_iter().flatten().flatten();
    let there = there.map(|entry| entry.file_name().to_string_lossy().into_owned());
    let names: BTreeSet<String> = there.chain(record.files.keys().cloned()).collect();
    let is_intact = |name: &String| {
        record.files.get(name).is_some_and(|recorded| sha256(&folder.join(name)).is_ok_and(|found| found == *recorded))
    };
    names.into_iter().filter(|name| !is_intact(name)).collect()
}

/// Compares these plugins, or all of the home's, with the lock file.
pub fn verify(search: &Search, ids: &[String]) -> Result<Vec<PluginVerified>> {
    let inventory = Inventory::read(search)?;
    let verified: Vec<PluginVerified> = inventory.select(ids)?.into_iter().map(|id| inventory.verify(id)).collect();
    for PluginVerified { id, path, .. } in &verified {
        let first = inventory.found.iter().find(|plugin| plugin.id().eq_ignore_ascii_case(id));
        if let Some(first) = first.filter(|first| path.is_some() && first.folder != *path) {
            tracing::warn!("plugin {} comes first, and is used in place of the installed one", first.describe());
        }
    }
    if incoming_folder(&inventory.shelf).is_dir() {
        tracing::warn!("an install is pending, so plugins.lock may be behind; `typehop plugin sync` finishes it");
    }
    Ok(verified)
}

/// The record of this very plugin, and how the two compare. Neither, if it is not the home's.
pub fn provenance_of(search: &Search, plugin: &FoundPlugin) -> Result<(Option<PluginProvenance>, Option<PluginState>)> {
    let inventory = Inventory::read(search)?;
    if inventory.installed(plugin.id()).is_none_or(|installed| installed.folder != plugin.folder) {
        return Ok((None, None));
    }
    let provenance = inventory.lock.get(plugin.id()).map(|record| inventory.provenance(record));
    Ok((provenance, Some(inventory.verify(plugin.id()).status)))
}
