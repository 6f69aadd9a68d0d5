//! `plugin install`, `outdated`, `upgrade` and `sync`. Each gathers checked packages, and then commits them together.

mod commit;
mod package;
mod required;
mod supplier;
mod sync;
mod upgrade;

use std::path::PathBuf;

pub use commit::{PluginInstallStatus, PluginInstalled};
pub use supplier::Installer;
pub use sync::sync;
use typehop_findings::{Error, Result};
pub use upgrade::{PluginOutdated, outdated, upgrade};

use self::commit::commit;
use self::package::Package;
use self::required::add_required;
use self::supplier::Supplier;
use crate::inventory::Inventory;
use crate::origin::Origin;
use crate::shelf::Shelf;

/// Installs all of `sources` and what they require, or nothing. `checksums` has one for each source, or none.
/// The report has the sources in their order, and then what they required.
pub fn install(installer: &Installer, sources: &[PathBuf], checksums: &[String]) -> Result<Vec<PluginInstalled>> {
    if !checksums.is_empty() && checksums.len() != sources.len() {
        return Err(Error::usage("⟨option:sha256⟩ is not given once for each archive")
            .hint("give one for each, in the same order, or none"));
    }
    let origins: Vec<Origin> = sources.iter().map(|source| Origin::parse(source)).collect::<Result<_>>()?;
    Shelf::finish_interrupted(&installer.search)?;
    let inventory = Inventory::read(&installer.search)?;
    let mut supplier = Supplier::new(installer, &inventory);
    supplier.accept_licenses(&origins)?;
    let mut packages: Vec<Package> = Vec::new();
    for (position, origin) in origins.iter().enumerate() {
        let package = supplier.package(origin, checksums.get(position).map(String::as_str))?;
        match packages.iter().find(|other| other.is(&package.manifest.id)) {
            None => packages.push(package),
            Some(other) if other.origin == package.origin => {}
            Some(other) => {
                let twice = format!("both {} and {origin} are the plugin `{}`", other.origin, other.manifest.id);
                return Err(Error::usage(twice).hint("give only one of them"));
            }
        }
    }
    add_required(&mut packages, &mut supplier)?;
    packages.iter().for_each(Package::warn_of_gaps);
    commit(installer, &packages, &[])
}
