//! What a plugin takes the place of.

use std::fmt::{self, Display};

use serde::Serialize;
use typehop_drivers::built_in_driver_names;
use typehop_loader::{FoundPlugin, Manifest, Registry};

const BUILT_IN: &str = "built-in";

/// What sort of thing is overridden.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum OverrideKind {
    /// Another plugin of the same id.
    Plugin,
    /// A dialect of such a plugin.
    Dialect,
    /// A value type of such a plugin.
    ValueType,
    /// An entry of the driver registry.
    Driver,
}

/// Something that would be in use, or be otherwise, without a plugin.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PluginOverride {
    /// What it is.
    pub kind: OverrideKind,
    /// Its id.
    pub name: String,
    /// Whose it is: `built-in`, or a plugin's folder.
    pub from: String,
    /// That plugin's version. The built-in registry has none.
    pub version: Option<String>,
    /// Of a dialect or a value type: the plugin has none in its place.
    pub removed: bool,
    /// Of a driver entry: the keys that the plugin sets.
    pub keys: Vec<String>,
}

impl PluginOverride {
    fn new(kind: OverrideKind, name: &str, owner: Option<&FoundPlugin>) -> Self {
        let folder = owner.and_then(|owner| owner.folder.as_ref());
        Self {
            kind,
            name: name.into(),
            from: folder.map_or(BUILT_IN.into(), |folder| folder.display().to_string()),
            version: owner.map(|owner| owner.manifest.version().to_string()),
            removed: false,
            keys: Vec::new(),
        }
    }
}

/// Such as `overrides the built-in plugin uuid 0.1.0`.
impl Display for PluginOverride {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, from, version, keys, .. } = self;
        let thing = match self.kind {
            OverrideKind::Plugin => format!("plugin {name} {}", version.as_deref().unwrap_or_default()),
            OverrideKind::Dialect => format!("dialect {name}"),
            OverrideKind::ValueType => format!("value type {name}"),
            OverrideKind::Driver => format!("driver entry {name}"),
        };
        let verb = if self.removed { "takes away" } else { "overrides" };
        match from.as_str() {
            BUILT_IN => write!(out, "{verb} the built-in {thing}")?,
            folder => write!(out, "{verb} the {thing} in {folder}")?,
        }
        if keys.is_empty() { Ok(()) } else { write!(out, " ({})", keys.join(", ")) }
    }
}

/// `plugin` is one of the registry's.
pub fn overrides(registry: &Registry, plugin: &FoundPlugin) -> Vec<PluginOverride> {
    let mut all = Vec::new();
    for other in &plugin.replaces {
        all.push(PluginOverride::new(OverrideKind::Plugin, other.id(), Some(other)));
    }
    // Without this plugin, only the next in line would be in use.
    if let Some(next) = plugin.replaces.first() {
        let lists = |manifest: &Manifest| -> [(OverrideKind, Vec<String>); 2] {
            [
                (OverrideKind::Dialect, manifest.provided_dialects().map(String::from).collect()),
                (OverrideKind::ValueType, manifest.provided_value_types().map(String::from).collect()),
            ]
        };
        for ((kind, theirs), (_, ours)) in lists(&next.manifest).into_iter().zip(lists(&plugin.manifest)) {
            for name in theirs {
                let removed = !ours.iter().any(|own| own.eq_ignore_ascii_case(&name));
                all.push(PluginOverride { removed, ..PluginOverride::new(kind, &name, Some(next)) });
            }
        }
    }
    for other in registry.plugins().iter().filter(|other| other.manifest.gives_way && !plugin.manifest.gives_way) {
        let is_ours = |name: &&str| plugin.manifest.provided_value_types().any(|own| own.eq_ignore_ascii_case(name));
        let given_up = other.manifest.provided_value_types().filter(is_ours);
        all.extend(given_up.map(|name| PluginOverride::new(OverrideKind::ValueType, name, Some(other))));
    }
    all.extend(plugin.manifest.driver.iter().flat_map(|entry| drivers_under(entry, registry, plugin)));
    all
}

/// The entries that answer to one of this entry's names. Plugins' entries are laid over one another by the plugins' ids.
fn drivers_under(entry: &toml::Table, registry: &Registry, plugin: &FoundPlugin) -> Vec<PluginOverride> {
    let own = names_of(entry);
    let built_in = built_in_driver_names().into_iter().map(|names| (names, None));
    let earlier = registry.plugins().iter().filter(|other| other.id().to_lowercase() < plugin.id().to_lowercase());
    let earlier = earlier.flat_map(|other| other.manifest.driver.iter().map(move |it| (names_of(it), Some(other))));
    let keys: Vec<String> = entry.keys().filter(|key| *key != "id").cloned().collect();
    let mut under = Vec::new();
    for (names, owner) in built_in.chain(earlier) {
        if names.iter().any(|name| own.iter().any(|own| own.eq_ignore_ascii_case(name))) {
            let overridden = PluginOverride::new(OverrideKind::Driver, &names[0], owner);
            under.push(PluginOverride { keys: keys.clone(), ..overridden });
        }
    }
    under
}

/// Its id, then its aliases.
fn names_of(entry: &toml::Table) -> Vec<String> {
    let aliases = entry.get("aliases").and_then(toml::Value::as_array).into_iter().flatten();
    entry.get("id").into_iter().chain(aliases).filter_map(toml::Value::as_str).map(String::from).collect()
}
