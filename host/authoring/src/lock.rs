//! `plugins.lock`: where each installed plugin came from, what its bytes were, and who signed them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use semver::Version;
use serde::{Deserialize, Serialize};
use typehop_findings::{Error, Result};
use typehop_loader::{Folders, Search, incoming_folder, is_plain_name};

use crate::archive::is_safe_name;
use crate::origin::Origin;
use crate::signing::Signer;
use crate::stored;

pub(crate) const LOCK_FILE: &str = "plugins.lock";
const FORMAT: u32 = 1;
const REPAIR: &str = "undo the edit or restore the file from a copy, or delete it: the plugins then have no record";

/// An unknown key is an error: a misspelt `[[plugin]]` or `signer` would otherwise pin less than it seems to.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PluginLock {
    format: u32,
    #[serde(default, rename = "plugin", skip_serializing_if = "Vec::is_empty")]
    pub plugins: Vec<Record>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Record {
    pub id: String,
    pub version: Version,
    /// Of its archive. A folder has none.
    pub sha256: Option<String>,
    /// That checksum was asked for, and not just found.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pinned: bool,
    pub signer: Option<Signer>,
    pub origin: Origin,
    /// The SHA-256 of each installed file.
    pub files: BTreeMap<String, String>,
}

impl PluginLock {
    /// The home's. A home with none has no records.
    pub fn of(search: &Search) -> Result<Self> {
        let lock = match Self::pending(&search.folders)? {
            Some(of_killed_install) => Some(of_killed_install),
            None => Self::settled(&search.folders)?,
        };
        Ok(lock.unwrap_or(Self { format: FORMAT, plugins: Vec::new() }))
    }

    /// That of an install that is moving its plugins, or was killed as it did.
    pub fn pending(folders: &Folders) -> Result<Option<Self>> {
        Self::read(&incoming_folder(&folders.installed()).join(LOCK_FILE), REPAIR)
    }

    /// That of the last install that was finished.
    pub fn settled(folders: &Folders) -> Result<Option<Self>> {
        Self::read(&folders.home.join(LOCK_FILE), REPAIR)
    }

    /// `repair` is the next step if the file is damaged.
    pub fn read(file: &Path, repair: &str) -> Result<Option<Self>> {
        let lock: Option<Self> = stored::read(file, FORMAT, repair)?;
        match lock.as_ref().and_then(Self::contradiction) {
            Some(problem) => Err(Error::failed(format!("{}: {problem}", file.display())).hint(repair)),
            None => Ok(lock),
        }
    }

    fn contradiction(&self) -> Option<String> {
        let mut ids = BTreeSet::new();
        self.plugins.iter().find_map(|Record { id, sha256, signer, origin, files, .. }| {
            let is_folder = matches!(origin, Origin::Folder(_));
            let problem = if !is_plain_name(id) {
                "cannot be a plugin's id"
            } else if !ids.insert(id.to_lowercase()) {
                "is listed twice"
            } else if !is_folder && sha256.is_none() {
                "has no sha256"
            } else if is_folder && (sha256.is_some() || signer.is_some()) {
                "comes from a folder, which has no sha256 and no signer"
            } else if !files.keys().all(|name| is_safe_name(name)) {
                "has a file outside its folder"
            } else {
                return None;
            };
            Some(format!("`{id}` {problem}"))
        })
    }

    pub fn get(&self, id: &str) -> Option<&Record> {
        self.plugins.iter().find(|record| record.id.eq_ignore_ascii_case(id))
    }

    pub fn put(&mut self, record: Record) {
        self.forget(&record.id);
        self.plugins.push(record);
        self.plugins.sort_by_key(|record| record.id.to_lowercase());
    }

    pub fn forget(&mut self, id: &str) {
        self.plugins.retain(|record| !record.id.eq_ignore_ascii_case(id));
    }

    pub fn write_in(&self, folder: &Path) -> Result<()> {
        let comment = "Written by `typehop plugin`. `typehop plugin sync --lock FILE` installs the same elsewhere.";
        stored::write(&folder.join(LOCK_FILE), comment, self)
    }
}
