//! `driver verify` and `driver remove`. Neither uses the network.

use std::io;
use std::path::{self, PathBuf};

use serde::Serialize;
use tracing::info;
use typehop_findings::{Error, OrFail, Result};

use crate::Drivers;
use crate::folder::Editor;
use crate::inventory::{Inventory, LooseJar};
use crate::lock::{self, Lock, Locked};

/// How a jar compares with its folder's lock file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum JarState {
    /// It has the checksum that was recorded.
    Ok,
    /// It has another.
    Changed,
    /// It is not there.
    Missing,
    /// The lock file does not list it, but it is a known driver that was added by hand, or shares a subfolder with one.
    ByHand,
    /// The lock file does not list it, and nothing explains it.
    Unlisted,
}

/// One jar, checked against the lock file.
#[derive(Clone, Debug, Serialize)]
pub struct JarCheck {
    /// That of the driver that needs it; empty for an unlisted jar.
    pub id: String,
    /// The jar.
    pub path: PathBuf,
    /// What the check found.
    pub status: JarState,
}

/// The drivers that were removed from one folder.
#[derive(Clone, Debug, Serialize)]
pub struct DriversRemoved {
    /// Their ids.
    pub ids: Vec<String>,
    /// Where they were.
    pub folder: PathBuf,
    /// The names of the jars that went with them. One that another driver needs stays.
    pub deleted: Vec<String>,
}

impl Drivers<'_> {
    /// The state of each jar of the named drivers, or of every jar in the folders that have a lock file.
    pub fn verify(&self, names: &[String]) -> Result<Vec<JarCheck>> {
        if self.is_chosen && !self.target.join(lock::FILE_NAME).exists() {
            return Err(Error::failed(format!(
                "{} has no {} to verify against",
                self.target.display(),
                lock::FILE_NAME
            ))
            .hint("check the folder; a copy of the jars needs a copy of that file too"));
        }
        let mut checks = Vec::new();
        for (folder, drivers) in self.select(names)? {
            for (driver, jar) in drivers.iter().flat_map(|driver| driver.jars.iter().map(move |jar| (driver, jar))) {
                let path = folder.join(&jar.file);
                let status = match typehop_maven::sha256(&path) {
                    Err(error) if error.kind() == io::ErrorKind::NotFound => JarState::Missing,
                    read => {
                        let sha256 = read.or_fail(|| format!("cannot read {}", path.display()))?;
                        if sha256 == jar.sha256 { JarState::Ok } else { JarState::Changed }
                    }
                };
                checks.push(JarCheck { id: driver.id.clone(), path, status });
            }
        }
        if names.is_empty() {
            checks.extend(self.unlisted_jars()?);
        }
        Ok(checks)
    }

    fn unlisted_jars(&self) -> Result<Vec<JarCheck>> {
        let inventory = Inventory::read(&self.folders)?;
        let folders: Vec<PathBuf> = self.folders.iter().flat_map(path::absolute).collect();
        // A second copy of an installed driver is the likeliest to be loaded in its place.
        let driver_in = |jar: &LooseJar| {
            let entries: Vec<_> = self.registry.entries().filter(|entry| jar.is_driver_of(entry)).collect();
            let is_copy = entries.iter().any(|entry| inventory.installed_for(entry).is_some());
            if is_copy { None } else { entries.first().map(|entry| entry.id.clone()) }
        };
        let drivers: Vec<_> = inventory.loose.iter().filter_map(|jar| Some((&jar.path, driver_in(jar)?))).collect();
        let check = |jar: &LooseJar| {
            let folder = folders.iter().filter(|it| jar.path.starts_with(it)).max_by_key(|it| it.as_os_str().len());
            let folder = folder.filter(|folder| folder.join(lock::FILE_NAME).exists())?;
            let is_beside = |driver: &PathBuf| {
                driver.parent().is_some_and(|parent| !folder.starts_with(parent) && jar.path.starts_with(parent))
            };
            let (id, status) = match drivers.iter().find(|(driver, _)| **driver == jar.path || is_beside(driver)) {
                Some((_, id)) => (id.clone(), JarState::ByHand),
                None => (String::new(), JarState::Unlisted),
            };
            Some(JarCheck { id, path: jar.path.clone(), status })
        };
        Ok(inventory.loose.iter().filter_map(check).collect())
    }

    /// Deletes only jars that we installed and that no other driver needs.
    pub fn remove(&self, names: &[String]) -> Result<Vec<DriversRemoved>> {
        let remove = |(folder, drivers): (&PathBuf, Vec<Locked>)| {
            let ids: Vec<String> = drivers.iter().map(|driver| driver.id.clone()).collect();
            let mut editor = Editor::open(folder)?;
            let deleted = editor.change(Vec::new(), &ids)?;
            for jar in drivers.iter().flat_map(|driver| &driver.jars) {
                match editor.lock.drivers.iter().find(|other| other.jars.iter().any(|its| its.file == jar.file)) {
                    Some(other) => info!("kept {}, which `{}` needs", jar.file, other.id),
                    None if jar.by_hand => info!("kept {}, which was added by hand", jar.file),
                    None => {}
                }
            }
            Ok(DriversRemoved { ids, folder: folder.clone(), deleted })
        };
        self.select(names)?.into_iter().map(remove).collect()
    }

    fn jar_added_by_hand(&self, id: &str) -> Option<PathBuf> {
        let entry = self.entry(id).ok()?;
        Some(Inventory::read(&self.folders).ok()?.loose.into_iter().find(|jar| jar.is_driver_of(entry))?.path)
    }

    /// The installed drivers that `names` mean, by folder; all of them if there is no name.
    pub(crate) fn select(&self, names: &[String]) -> Result<Vec<(&PathBuf, Vec<Locked>)>> {
        let locks = self.folders.iter().map(|folder| Ok((folder, Lock::of(folder)?.drivers)));
        let mut locks: Vec<(_, Vec<Locked>)> = locks.collect::<Result<_>>()?;
        let installed = || locks.iter().flat_map(|(_, drivers)| drivers);
        let id_of = |name: &String| {
            let is_named = |Locked { id, artifact, .. }: &&Locked| {
                let names = [id.clone(), format!("{id}:{}", artifact.version()), artifact.to_string()];
                names.iter().any(|its| its.eq_ignore_ascii_case(name))
            };
            if let Some(driver) = installed().find(is_named) {
                return Ok(driver.id.clone());
            }
            let id = if name.contains(':') { name } else { &self.entry(name)?.id };
            installed().find(|driver| driver.id == *id).map(|driver| driver.id.clone()).ok_or_else(|| {
                if let Some(jar) = self.jar_added_by_hand(id) {
                    return Error::failed(format!("`{name}` was added by hand, so no lock file records it"))
                        .hint(format!("its jar, {}, is yours to keep or delete", jar.display()));
                }
                let ids: Vec<&str> = installed().map(|driver| driver.id.as_str()).collect();
                let error = Error::failed(format!("`{name}` was not installed by typehop in {}", self.folder_list()));
                let error =
                    if ids.is_empty() { error } else { error.hint(format!("installed are: {}", ids.join(", "))) };
                error.hint("name another folder with ⟨option:target⟩; a jar that was added by hand is yours to delete")
            })
        };
        let ids: Vec<String> = names.iter().map(id_of).collect::<Result<_>>()?;
        for (_, drivers) in &mut locks {
            drivers.retain(|driver| names.is_empty() || ids.contains(&driver.id));
        }
        locks.retain(|(_, drivers)| !drivers.is_empty());
        Ok(locks)
    }
}
