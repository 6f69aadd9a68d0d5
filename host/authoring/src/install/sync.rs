//! `plugin sync`: exactly what a lock file records.

use std::path::Path;

use typehop_findings::{Error, Result};
use typehop_loader::MANIFEST_FILE;
use typehop_maven::sha256;

use super::commit::{PluginInstallStatus, PluginInstalled, commit};
use super::package::Package;
use super::supplier::{Installer, Supplier};
use crate::inventory::{Inventory, PluginState};
use crate::lock::{PluginLock, Record};
use crate::origin::Origin;
use crate::shelf::Shelf;

/// Follows `lock_file`, or else the home's own. Plugins that have no record are left alone.
pub fn sync(installer: &Installer, lock_file: Option<&Path>) -> Result<Vec<PluginInstalled>> {
    Shelf::finish_interrupted(&installer.search)?;
    let inventory = Inventory::read(&installer.search)?;
    let given = lock_file.map(read_given).transpose()?;
    let wanted = given.as_ref().unwrap_or(&inventory.lock);
    for record in &wanted.plugins {
        check_trust(record, &inventory, lock_file, installer.require_signature)?;
    }
    let (present, needed): (Vec<&Record>, Vec<&Record>) =
        wanted.plugins.iter().partition(|record| is_there(record, &inventory));
    let beside = lock_file.map(|file| file.with_file_name(""));
    let nearest: Vec<Origin> = needed.iter().map(|record| nearest_copy(record, beside.as_deref())).collect();
    let mut supplier = Supplier::new(installer, &inventory);
    supplier.accept_licenses(&nearest)?;
    let mut packages = Vec::new();
    for (record, origin) in needed.into_iter().zip(&nearest) {
        let package = restore(record, origin, &mut supplier);
        packages.push(package.map_err(|error| error.within(format_args!("plugin `{}`", record.id)))?);
    }
    let recorded = inventory.lock.plugins.iter().map(|record| record.id.as_str());
    let outgoing: Vec<&str> = recorded.filter(|id| wanted.get(id).is_none()).collect();
    let mut report = commit(installer, &packages, &outgoing)?;
    report.extend(present.into_iter().map(|it| PluginInstalled::of(it, PluginInstallStatus::Unchanged, &inventory)));
    Ok(report)
}

fn read_given(file: &Path) -> Result<PluginLock> {
    let lock = PluginLock::read(file, "give the plugins.lock of a home, as typehop wrote it")?;
    lock.ok_or_else(|| Error::failed(format!("there is no lock file {}", file.display())).hint("check the path"))
}

/// A file from elsewhere does not choose whom the operator trusts.
fn check_trust(
    record: &Record,
    inventory: &Inventory,
    lock_file: Option<&Path>,
    require_signature: bool,
) -> Result<()> {
    let Record { id, signer, .. } = record;
    match signer {
        Some(signer) if !inventory.trusted.has(signer) => {
            Err(Error::failed(format!("`{id}` is signed with the key {}, which you do not trust", signer.id()))
                .hint(format!("if that is its author's, run `typehop plugin key trust {}`", signer.base64()))
                .hint(match lock_file {
                    Some(file) => format!("if not, take its [[plugin]] out of {}", file.display()),
                    None => format!("if not, run `typehop plugin remove {id}`"),
                }))
        }
        None if require_signature => Err(Error::failed(format!("the lock file has no signer for `{id}`"))
            .hint("leave out ⟨option:require-signature⟩")),
        _ => Ok(()),
    }
}

fn is_there(wanted: &Record, inventory: &Inventory) -> bool {
    let is_same = |own: &Record| match &wanted.sha256 {
        Some(_) => own.sha256 == wanted.sha256 && own.signer == wanted.signer,
        None => own.origin == wanted.origin && own.files.get(MANIFEST_FILE) == wanted.files.get(MANIFEST_FILE),
    };
    inventory.lock.get(&wanted.id).is_some_and(is_same) && inventory.verify(&wanted.id).status == PluginState::Ok
}

/// An archive that was carried along with the lock file serves a machine that cannot reach the origin.
fn nearest_copy(record: &Record, beside: Option<&Path>) -> Origin {
    let names = record.origin.file_name().into_iter().chain([format!("{}-{}.zip", record.id, record.version)]);
    let mut copies = names.filter_map(|name| Some(beside?.join(name)));
    let copy = copies.find(|file| record.sha256.is_some() && sha256(file).ok() == record.sha256);
    copy.map_or_else(|| record.origin.clone(), Origin::File)
}

fn restore(record: &Record, origin: &Origin, supplier: &mut Supplier) -> Result<Package> {
    if matches!(origin, Origin::File(path) | Origin::Folder(path) if !path.exists()) {
        let hint = match origin {
            Origin::File(_) => "put that archive there, or beside the lock file that ⟨option:lock⟩ names",
            _ => "a folder cannot be fetched: pack the plugin, and install its archive",
        };
        return Err(Error::failed(format!("it came from {origin}, which is not on this machine")).hint(hint));
    }
    let mut package = match &record.sha256 {
        Some(sha256) => {
            let mut archive = supplier.archive(origin)?;
            if record.signer.is_none() {
                // One that was added since says nothing about bytes that are pinned.
                archive.signature = None;
            }
            supplier.checked(archive, Some(sha256))?
        }
        None => supplier.package(origin, None)?,
    };
    package.check_id(&record.id)?;
    if let Some(signer) = record.signer.as_ref().filter(|signer| package.signer.as_ref() != Some(signer)) {
        return Err(Error::failed(format!("{origin} has no signature by the key {}, as it had", signer.id()))
            .hint("nothing was installed; put its .minisig file beside it"));
    }
    // A library that is built again has other bytes, so of a folder only the rest can be held to the record.
    let library = package.manifest.library_file();
    let mut papers = package.files.iter().filter(|(name, _)| library.as_ref() != Some(name));
    if let Some((name, _)) = papers.find(|(name, file)| sha256(file).ok().as_ref() != record.files.get(*name)) {
        return Err(Error::failed(format!("{name} in {origin} is not the one that the lock file records"))
            .hint("nothing was installed; `typehop plugin install` installs it as it is now"));
    }
    // A repository that has moved is recorded where it is now, but a copy beside the lock file is no origin.
    if !matches!(origin, Origin::Maven { .. }) {
        package.origin = record.origin.clone();
    }
    package.pinned = record.pinned;
    Ok(package)
}
