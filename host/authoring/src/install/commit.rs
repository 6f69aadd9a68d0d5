//! Tries the packages among the other plugins in a hidden folder, and then installs all of them in one step.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use tracing::warn;
use typehop_checks::taken_name;
use typehop_findings::{Error, OrFail, Result};
use typehop_loader::{FoundPlugin, Registry, Search};
use typehop_maven::sha256;

use super::package::Package;
use super::supplier::Installer;
use crate::inventory::{Inventory, PluginProvenance};
use crate::lock::Record;
use crate::manage::{dialects_of, refuse_harm};
use crate::overrides::{PluginOverride, overrides};
use crate::shelf::{Shelf, copy_durably};

/// What a command did for one plugin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PluginInstallStatus {
    /// It was added, or replaced.
    Installed,
    /// An upgrade or a sync left it as it was.
    Unchanged,
    /// A sync deleted it, since the lock file does not have it.
    Removed,
}

/// A plugin that was checked and put in the home's folder.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PluginInstalled {
    /// As its manifest has it.
    pub id: String,
    /// `0.0.0` if its manifest has none.
    pub version: String,
    /// What this call did.
    pub status: PluginInstallStatus,
    /// Its folder.
    pub path: PathBuf,
    /// The version that was there before.
    pub replaced: Option<String>,
    /// What the lock file has on it.
    #[serde(flatten)]
    pub provenance: PluginProvenance,
    /// What else it takes the place of, if this call installed it.
    pub overrides: Vec<PluginOverride>,
    /// Of an install's first plugin: the others that were named, and then those that were required.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<PluginInstalled>,
}

impl PluginInstalled {
    pub(super) fn of(record: &Record, status: PluginInstallStatus, inventory: &Inventory) -> Self {
        Self {
            id: record.id.clone(),
            version: record.version.to_string(),
            status,
            path: inventory.installed(&record.id).and_then(|plugin| plugin.folder.clone()).unwrap_or_default(),
            replaced: None,
            provenance: inventory.provenance(record),
            overrides: Vec::new(),
            also: Vec::new(),
        }
    }
}

/// `outgoing` has the ids of recorded plugins to delete. The report has the packages, and then those.
pub(super) fn commit(installer: &Installer, packages: &[Package], outgoing: &[&str]) -> Result<Vec<PluginInstalled>> {
    if packages.is_empty() && outgoing.is_empty() {
        return Ok(Vec::new());
    }
    installer.caller.interrupt.check()?;
    let search = &installer.search.clone().copying();
    let shelf = Shelf::lock(search)?;
    // Read again, now that no other command can change it.
    let mut inventory = Inventory::read(search)?;
    let staging = shelf.staging()?;
    let mut staged = Vec::new();
    let mut report = Vec::new();
    for package in packages {
        let id = &package.manifest.id;
        let recorded = inventory.lock.get(id);
        if let Some(recorded) = recorded {
            check_signer(recorded, package, installer.allow_signer_change)?;
        }
        let earlier = inventory.installed(id);
        let place = shelf.place_for(id, earlier, &Vec::from_iter(recorded.iter().flat_map(|it| it.files.keys())))?;
        let replaced = earlier.map(|earlier| earlier.manifest.version().to_string());
        let folder = staging.path().join(&place);
        let record = stage(package, &folder)?;
        staged.push(FoundPlugin::in_folder(&folder, &search.loader));
        inventory.lock.put(record.clone());
        let installed = PluginInstalled::of(&record, PluginInstallStatus::Installed, &inventory);
        report.push(PluginInstalled { path: shelf.folder.join(place), replaced, ..installed });
    }
    let leaving = outgoing.iter().filter_map(|id| inventory.installed(id)).map(|plugin| shelf.disposable(plugin));
    let leaving: Vec<&Path> = leaving.collect::<Result<_>>()?;
    vet(search, &inventory.found, &staged, &leaving).map_err(|mut error| {
        let folders = staged.iter().flat_map(|plugin| &plugin.folder).map(|folder| folder.display().to_string());
        let mut origins: Vec<(String, &Package)> = folders.zip(packages).collect();
        // One folder's name may start with another's.
        origins.sort_by_key(|(folder, _)| Reverse(folder.len()));
        for (folder, package) in origins {
            error.message = error.message.replace(&folder, &package.origin.to_string());
        }
        error.within("nothing was installed")
    })?;
    inventory.lock.write_in(staging.path())?;
    shelf.commit(staging)?;

    // Their records go last, so that a sync that is killed here can be run again.
    leaving.iter().try_for_each(|folder| shelf.discard(folder))?;
    if !outgoing.is_empty() {
        let records = outgoing.iter().filter_map(|id| inventory.lock.get(id));
        report.extend(records.map(|record| PluginInstalled::of(record, PluginInstallStatus::Removed, &inventory)));
        outgoing.iter().for_each(|id| inventory.lock.forget(id));
        inventory.lock.write_in(&search.folders.home)?;
    }
    let registry = search.open();
    report.iter_mut().zip(packages).for_each(|(installed, package)| tell_standing(installed, package, &registry));
    Ok(report)
}

/// Whoever can change a plugin's origin must not be able to shed its signature, or to bring another trusted key's.
fn check_signer(recorded: &Record, package: &Package, is_change_allowed: bool) -> Result<()> {
    let Some(earlier) = recorded.signer.as_ref().filter(|earlier| package.signer.as_ref() != Some(earlier)) else {
        return Ok(());
    };
    let now = package.signer.as_ref().map_or("is not signed".into(), |key| format!("is signed with {}", key.id()));
    let change =
        format!("`{}` was installed under the key {}, but {} {now}", recorded.id, earlier.id(), package.origin);
    if !is_change_allowed {
        return Err(Error::failed(change)
            .hint("nothing was installed; if its author confirms the change, give ⟨option:allow-signer-change⟩"));
    }
    warn!("{change}");
    Ok(())
}

fn stage(package: &Package, folder: &Path) -> Result<Record> {
    let mut files = BTreeMap::new();
    for (name, file) in &package.files {
        let copy = folder.join(name);
        let checksum = fs::create_dir_all(folder).and_then(|()| copy_durably(file, &copy)).and_then(|()| sha256(&copy));
        files.insert(name.clone(), checksum.or_fail(|| format!("cannot copy {name} of {}", package.origin))?);
    }
    Ok(Record {
        id: package.manifest.id.clone(),
        version: package.manifest.version(),
        sha256: package.sha256.clone(),
        pinned: package.pinned,
        signer: package.signer.clone(),
        origin: package.origin.clone(),
        files,
    })
}

/// They must load and work, and leave the others working. This is where their code first runs.
fn vet(search: &Search, found: &[FoundPlugin], staged: &[FoundPlugin], leaving: &[&Path]) -> Result<()> {
    let mut disabled = search.disabled();
    let before = dialects_of(found.iter().cloned(), &disabled);
    disabled.retain(|id| !staged.iter().any(|plugin| plugin.id().eq_ignore_ascii_case(id)));
    let staying = found.iter().filter(|plugin| plugin.folder.as_deref().is_none_or(|it| !leaving.contains(&it)));
    let after = dialects_of(staged.iter().chain(staying).cloned(), &disabled);
    // What is required comes after what requires it, and its fault is the cause.
    for plugin in staged.iter().rev().filter_map(|plugin| after.registry().plugin(plugin.id())) {
        after.status(plugin)?;
        if let Some(taken) = taken_name(after.registry(), plugin) {
            return Err(taken);
        }
    }
    let change = match staged {
        [only] if leaving.is_empty() => format!("this version of `{}`", only.id()),
        _ => "this change".into(),
    };
    refuse_harm(&before, &after, &change)
}

/// Fills in what it overrides, and warns of what keeps it from being used.
fn tell_standing(installed: &mut PluginInstalled, package: &Package, registry: &Registry) {
    let PluginInstalled { id, version, replaced, path, .. } = &*installed;
    if let Some(old) = replaced.as_ref().filter(|old| old.parse().is_ok_and(|old| package.manifest.version() < old)) {
        warn!("`{id}` was downgraded from {old} to {version}");
    }
    match registry.plugin(id) {
        None => warn!("plugin `{id}` is disabled; run `typehop plugin enable {id}`"),
        Some(first) if first.folder.as_ref() != Some(path) => {
            warn!("plugin {} comes first, and is used in its place", first.describe());
        }
        Some(plugin) => {
            if let [missing, ..] = registry.missing_value_types(plugin)[..] {
                warn!("the rules of `{id}` are skipped until a plugin provides the value type {missing}");
            }
            installed.overrides = overrides(registry, plugin);
        }
    }
}
