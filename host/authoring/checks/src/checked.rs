//! The plugin that is being checked, and the dialects that it reaches.

use std::sync::Arc;

use typehop_findings::Result;
use typehop_loader::{FoundPlugin, LoadedPlugin, Registry};
use typehop_plugin::{BindRule, Context, Native, Plugin, ReadRule, WriteRule};
use typehop_types::{Dialects, Mapper};

/// A plugin that loads.
pub(crate) struct CheckedPlugin<'a> {
    pub dialects: &'a Dialects,
    pub plugin: &'a FoundPlugin,
    pub loaded: Arc<LoadedPlugin>,
    /// The dialects whose answers it has a part in.
    pub mappers: Vec<Mapper>,
}

/// What a plugin declares for one dialect of its own, or else for other plugins' dialects.
pub(crate) struct Declarations<'a> {
    pub owner: &'a str,
    pub natives: &'a [Native],
    pub read: &'a [ReadRule],
    pub write: &'a [WriteRule],
    pub bind: &'a [BindRule],
}

impl<'a> CheckedPlugin<'a> {
    pub fn new(dialects: &'a Dialects, plugin: &'a FoundPlugin) -> Result<Self> {
        dialects.status(plugin)?;
        let mut checked = Self { dialects, plugin, loaded: plugin.load()?, mappers: Vec::new() };
        for id in reached(dialects.registry(), plugin.id()) {
            match dialects.mapper(id, Context::default()) {
                Ok(mapper) => checked.mappers.push(mapper),
                Err(fault) if checked.provides(id) => return Err(fault),
                Err(_) => {}
            }
        }
        Ok(checked)
    }

    pub fn parts(&self) -> impl Iterator<Item = Declarations<'_>> {
        let Plugin { dialects, natives, read, write, bind, .. } = &self.loaded.declared;
        let own = dialects.iter().map(|own| Declarations {
            owner: &own.id,
            natives: &own.natives,
            read: &own.read,
            write: &own.write,
            bind: &own.bind,
        });
        let storages = self.loaded.declared.value_types.iter().flat_map(|declared| &declared.storage);
        let stored = storages.map(|storage| Declarations {
            owner: &storage.dialect,
            natives: &storage.natives,
            read: &[],
            write: &storage.write,
            bind: &storage.bind,
        });
        own.chain(stored).chain([Declarations { owner: "[rules]", natives, read, write, bind }])
    }

    pub fn provides(&self, dialect: &str) -> bool {
        self.plugin.manifest.provided_dialects().any(|id| id.eq_ignore_ascii_case(dialect))
    }
}

/// The dialects whose answers a plugin has a part in. Their tables of types are not built to find that out.
pub(crate) fn reached<'a>(registry: &'a Registry, plugin: &str) -> Vec<&'a str> {
    let Some(plugin) = registry.plugin(plugin) else { return Vec::new() };
    let has_value_types = plugin.manifest.provided_value_types().next().is_some();
    let has_part = |id: &str| -> Result<bool> {
        let declares = registry.ancestry(id)?.iter().any(|ancestor| *ancestor.plugin.id == *plugin.id());
        Ok(declares || registry.rule_plugins(&registry.lineage_ids(id)?)?.iter().any(|rules| *rules.id == *plugin.id()))
    };
    registry.dialect_ids().into_iter().filter(|id| has_value_types || has_part(id).unwrap_or(false)).collect()
}
