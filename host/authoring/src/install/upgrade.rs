//! `plugin outdated` and `plugin upgrade`. Each plugin's recorded origin is asked.

use serde::Serialize;
use tracing::warn;
use typehop_findings::{Error, Result};

use super::commit::{PluginInstallStatus, PluginInstalled, commit};
use super::package::Package;
use super::required::add_required;
use super::supplier::{Installer, Supplier};
use crate::inventory::Inventory;
use crate::lock::Record;
use crate::origin::Origin;
use crate::project::PluginProject;
use crate::shelf::Shelf;

/// An installed plugin whose origin has a newer version.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PluginOutdated {
    /// As its manifest has it.
    pub id: String,
    /// The installed one.
    pub version: String,
    /// What an upgrade would install. Its signature is checked only then.
    pub newest_version: String,
    /// Where that is.
    pub origin: String,
    /// Whether it was installed by its checksum, so that only an upgrade that names it goes ahead.
    pub pinned: bool,
}

struct Newer<'a> {
    record: &'a Record,
    version: String,
    origin: Origin,
}

/// Those of the named plugins, or of all, that have a newer version. Nothing is built or loaded.
pub fn outdated(installer: &Installer, ids: &[String]) -> Result<Vec<PluginOutdated>> {
    let inventory = Inventory::read(&installer.search)?;
    let newer = newer_versions(&records(&inventory, ids)?, !ids.is_empty(), &mut Supplier::new(installer, &inventory))?;
    let describe = |Newer { record, version, origin }| PluginOutdated {
        id: record.id.clone(),
        version: record.version.to_string(),
        newest_version: version,
        origin: origin.to_string(),
        pinned: record.pinned,
    };
    Ok(newer.into_iter().map(describe).collect())
}

/// Brings the named plugins, or all, to their newest version: all of them, or none.
pub fn upgrade(installer: &Installer, ids: &[String]) -> Result<Vec<PluginInstalled>> {
    Shelf::finish_interrupted(&installer.search)?;
    let inventory = Inventory::read(&installer.search)?;
    let mut supplier = Supplier::new(installer, &inventory);
    let records = records(&inventory, ids)?;
    let mut newer = newer_versions(&records, !ids.is_empty(), &mut supplier)?;
    if ids.is_empty() {
        for Newer { record: Record { id, .. }, version, .. } in newer.extract_if(.., |it| it.record.pinned) {
            warn!("`{id}` is pinned by its checksum, so it stays; `typehop plugin upgrade {id}` installs {version}");
        }
    }
    supplier.accept_licenses(newer.iter().map(|newer| &newer.origin))?;
    let mut packages = Vec::new();
    for Newer { record, origin, .. } in &newer {
        let package = supplier.package(origin, None)?;
        package.check_id(&record.id)?;
        let version = package.manifest.version();
        // An old archive keeps its good signature under a new name.
        if version < record.version {
            return Err(Error::failed(format!(
                "{origin} holds version {version}, but {} is installed",
                record.version
            ))
            .hint("nothing was installed; to go back to that version, use `typehop plugin install`"));
        }
        packages.push(package);
    }
    add_required(&mut packages, &mut supplier)?;
    packages.iter().for_each(Package::warn_of_gaps);
    let mut report = commit(installer, &packages, &[])?;
    let unchanged = records.into_iter().filter(|record| !packages.iter().any(|package| package.is(&record.id)));
    report.extend(unchanged.map(|record| PluginInstalled::of(record, PluginInstallStatus::Unchanged, &inventory)));
    Ok(report)
}

fn records<'a>(inventory: &'a Inventory, ids: &[String]) -> Result<Vec<&'a Record>> {
    let mut records = Vec::new();
    for id in inventory.select(ids)? {
        match inventory.lock.get(id) {
            Some(record) => records.push(record),
            None => pass_over(format!("`{id}` has no recorded origin"), !ids.is_empty())?,
        }
    }
    Ok(records)
}

/// A plugin that cannot be looked up stops only a command that names it.
fn pass_over(why: String, is_named: bool) -> Result<()> {
    if is_named {
        return Err(Error::failed(why).hint("give its new version to `typehop plugin install`"));
    }
    warn!("{why}, so it is passed over");
    Ok(())
}

fn newer_versions<'a>(records: &[&'a Record], are_named: bool, supplier: &mut Supplier) -> Result<Vec<Newer<'a>>> {
    let mut newer = Vec::new();
    for record in records {
        let Record { id, origin, .. } = record;
        if matches!(origin, Origin::File(path) | Origin::Folder(path) if !path.exists()) {
            pass_over(format!("`{id}` came from {origin}, which is gone"), are_named)?;
            continue;
        }
        let found = newer_version(record, supplier);
        newer.extend(found.map_err(|error| error.hint(format!("to leave `{id}` out, name the other plugins")))?);
    }
    Ok(newer)
}

fn newer_version<'a>(record: &'a Record, supplier: &mut Supplier) -> Result<Option<Newer<'a>>> {
    let Record { id, origin, .. } = record;
    let version = match origin {
        Origin::Maven { artifact, repository } => {
            let maven = supplier.fetcher()?.repositories(repository.as_ref())?;
            let Some(version) = maven.newer_release(artifact)? else { return Ok(None) };
            let origin = Origin::Maven { artifact: artifact.with_version(&version)?, repository: repository.clone() };
            return Ok(Some(Newer { record, version, origin }));
        }
        Origin::Folder(folder) => PluginProject::open(folder)?.manifest.version(),
        Origin::File(_) | Origin::Url { .. } => {
            let package = Package::of_archive(supplier.archive(origin)?)?;
            package.check_id(id)?;
            if package.sha256 != record.sha256 && package.manifest.version() <= record.version {
                warn!("{origin} has changed since `{id}` was installed from it, but has no higher version");
            }
            package.manifest.version()
        }
    };
    Ok((version > record.version).then(|| Newer { record, version: version.to_string(), origin: origin.clone() }))
}
