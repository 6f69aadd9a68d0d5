//! `plugin remove`, `disable` and `enable`. None may leave another plugin broken.

use std::collections::BTreeSet;

use typehop_findings::{Error, Result};
use typehop_loader::{FoundPlugin, Registry, Search};
use typehop_types::Dialects;

use crate::chosen::named;
use crate::inventory::Inventory;
use crate::shelf::Shelf;

/// Gives the id as the plugin spells it, as the other two do.
pub fn remove(search: Search, id: &str) -> Result<String> {
    let shelf = Shelf::lock(&search)?;
    let search = search.copying();
    let mut inventory = Inventory::read(&search)?;
    let id = match (inventory.installed(id), inventory.lock.get(id)) {
        // Its folder was deleted by hand, and only its record is left.
        (None, Some(record)) => record.id.clone(),
        _ => delete(&search, &shelf, &inventory, id)?,
    };
    if inventory.lock.get(&id).is_some() {
        inventory.lock.forget(&id);
        inventory.lock.write_in(&search.folders.home)?;
    }
    Ok(id)
}

fn delete(search: &Search, shelf: &Shelf, inventory: &Inventory, id: &str) -> Result<String> {
    let (found, disabled) = (&inventory.found, search.disabled());
    let before = dialects_of(found.iter().cloned(), &disabled);
    let plugin = inventory.installed(id).unwrap_or(named(before.registry(), id)?);
    let folder = shelf.disposable(plugin)?;
    let after = dialects_of(found.iter().filter(|other| other.folder != plugin.folder).cloned(), &disabled);
    refuse_harm(&before, &after, &format!("removing `{}`", plugin.id()))?;
    shelf.discard(folder)?;
    match named(after.registry(), id) {
        Ok(next) => tracing::info!("plugin {} is used in its place", next.describe()),
        Err(_) => search.set_disabled(plugin, false)?,
    }
    Ok(plugin.id().into())
}

pub fn set_disabled(search: Search, id: &str, is_disabled: bool) -> Result<String> {
    let _shelf = Shelf::lock(&search)?;
    let found = search.find();
    let mut disabled = search.disabled();
    let before = dialects_of(found.iter().cloned(), &disabled);
    let plugin = named(before.registry(), id)?;
    let key = plugin.id().to_lowercase();
    if is_disabled {
        disabled.insert(key);
    } else {
        disabled.remove(&key);
    }
    let doing = if is_disabled { "disabling" } else { "enabling" };
    refuse_harm(&before, &dialects_of(found, &disabled), &format!("{doing} `{}`", plugin.id()))?;
    search.set_disabled(plugin, is_disabled)?;
    Ok(plugin.id().into())
}

pub(crate) fn dialects_of(plugins: impl IntoIterator<Item = FoundPlugin>, disabled: &BTreeSet<String>) -> Dialects {
    Dialects::new(Registry::of(plugins, disabled))
}

/// A plugin needs another if it works only with it: by `requires`, or by extending its dialect.
pub(crate) fn refuse_harm(before: &Dialects, after: &Dialects, change: &str) -> Result<()> {
    let worked = |id: &str| before.registry().plugin(id).is_some_and(|plugin| before.status(plugin).is_ok());
    let harm = |plugin: &FoundPlugin| {
        let fault = after.status(plugin).err()?;
        if worked(plugin.id()) { Some((format!("`{}`", plugin.id()), fault)) } else { None }
    };
    let (harmed, faults): (Vec<_>, Vec<_>) = after.registry().plugins().iter().filter_map(harm).unzip();
    let Some(fault) = faults.first() else { return Ok(()) };
    Err(Error::failed(format!("{change} would break {} ({})", harmed.join(", "), fault.message))
        .hint(format!("remove or disable {} first", if harmed.len() == 1 { "that" } else { "those" })))
}
