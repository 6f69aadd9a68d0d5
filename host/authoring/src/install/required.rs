//! Adds the plugins that others require, from where their manifests' `[sources]` say.

use semver::VersionReq;
use typehop_findings::{Error, Result};
use typehop_loader::PluginSource;

use super::package::Package;
use super::supplier::Supplier;
use crate::inventory::Inventory;

/// An end to a server that makes up one requirement after another.
const MOST_PLUGINS: usize = 64;

/// One that is among the packages, or is there in a version that fits, is not fetched.
pub(super) fn add_required(packages: &mut Vec<Package>, supplier: &mut Supplier) -> Result<()> {
    let given = packages.len();
    let mut next = 0;
    while next < packages.len() {
        for (id, wanted) in packages[next].manifest.requires.clone() {
            let needer = &packages[next];
            let present = supplier.inventory.found.iter().find(|plugin| plugin.id().eq_ignore_ascii_case(&id));
            let is_met = present.is_some_and(|plugin| wanted.matches(&plugin.manifest.version()));
            if is_met || packages.iter().any(|package| package.is(&id)) {
                continue;
            }
            // Without a source, the commit finds it lacking and says so.
            let Some(source) = needer.manifest.sources.get(&id) else { continue };
            let package = fetch(&id, &wanted, source, needer, supplier)
                .map_err(|error| error.within(format_args!("`{}` requires `{id}`", needer.manifest.id)))?;
            packages.push(package);
            if packages.len() > given + MOST_PLUGINS {
                return Err(Error::failed(format!("they require more than {MOST_PLUGINS} other plugins"))
                    .hint("install some of those first"));
            }
        }
        next += 1;
    }
    Ok(())
}

fn fetch(
    id: &str,
    wanted: &VersionReq,
    source: &PluginSource,
    needer: &Package,
    supplier: &mut Supplier,
) -> Result<Package> {
    let origin = needer.origin.join(&source.from)?;
    refuse_replacing(id, wanted, supplier.inventory)?;
    let package = supplier.package(&origin, source.sha256.as_deref())?;
    package.check_id(id)?;
    let version = package.manifest.version();
    if !wanted.matches(&version) {
        return Err(Error::failed(format!("{origin} has version {version}, and not {wanted}"))
            .hint("give a version that fits in the same command"));
    }
    // It would otherwise be a way round the first plugin's checksum or signature.
    if needer.is_vouched_for() && !package.is_vouched_for() {
        return Err(Error::failed(format!("{origin} is not signed, and `[sources]` gives no sha256 for it"))
            .hint("if you trust it, give it in the same command"));
    }
    Ok(package)
}

/// The operator chose the plugin that is there, and perhaps its checksum and signer. No manifest overrules that.
fn refuse_replacing(id: &str, wanted: &VersionReq, inventory: &Inventory) -> Result<()> {
    let by_name =
        format!("to replace `{id}`, name its new version too, in the same `typehop plugin install` or `upgrade`");
    if let Some(present) = inventory.found.iter().find(|plugin| plugin.id().eq_ignore_ascii_case(id)) {
        let (plugin, version) = (present.describe(), present.manifest.version());
        return Err(Error::failed(format!(
            "{plugin} has version {version} and not {wanted}, and a requirement replaces no plugin"
        ))
        .hint(by_name));
    }
    if let Some(record) = inventory.lock.get(id) {
        return Err(Error::failed(format!("the lock file records version {}, whose files are gone", record.version))
            .hint("`typehop plugin sync` restores it")
            .hint(by_name));
    }
    Ok(())
}
