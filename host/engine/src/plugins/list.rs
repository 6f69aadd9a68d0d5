use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::path::PathBuf;

use serde::{Serialize, Serializer};
use typehop_authoring::{PluginOverride, PluginProvenance, PluginState, overrides, plugin_called, provenance_of};
use typehop_findings::Result;
use typehop_loader::FoundPlugin;
use typehop_types::Dialects;

use crate::Engine;

/// A plugin that was found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PluginSummary {
    /// From its manifest.
    pub id: String,
    /// From its manifest.
    pub version: String,
    /// Whether it works.
    pub status: PluginStatus,
    /// Its folder. `None` if it is built in.
    pub path: Option<PathBuf>,
    /// The folders of the plugins with this id that it stands in for, and `built-in` for the linked one.
    pub replaces: Vec<String>,
    /// The ids of those that it provides.
    pub dialects: Vec<String>,
    /// The names of those that it provides.
    pub value_types: Vec<String>,
    /// If it has rules, the dialects that they name. An empty list means all.
    pub targets: Option<Vec<String>>,
    /// The plugins, dialects, value types and driver entries that it takes the place of.
    pub overrides: Vec<PluginOverride>,
}

/// All that is known of one plugin.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PluginDetails {
    /// What a list has of it.
    #[serde(flatten)]
    pub summary: PluginSummary,
    /// From its manifest.
    pub description: Option<String>,
    /// From its manifest.
    pub license: Option<String>,
    /// The versions of the plugin API that it works with.
    pub api: Option<String>,
    /// The versions that it needs of other plugins, by id.
    pub requires: BTreeMap<String, String>,
    /// What the lock file has on it.
    #[serde(flatten)]
    pub provenance: Option<PluginProvenance>,
    /// How it compares with that. `None` if it is not in the home.
    pub state: Option<PluginState>,
}

/// Whether a plugin works. It is serialised as it is displayed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PluginStatus {
    /// It is in use.
    Ok,
    /// It was turned off.
    Disabled,
    /// Its rules wait for a plugin that provides these value types.
    Skipped(Vec<String>),
    /// With the reason.
    Broken(String),
}

impl Display for PluginStatus {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ok => out.write_str("ok"),
            Self::Disabled => out.write_str("disabled"),
            Self::Skipped(missing) => write!(out, "skipped: it needs the value type {}", missing.join(", ")),
            Self::Broken(reason) => out.write_str(reason),
        }
    }
}

impl Serialize for PluginStatus {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Engine {
    /// The plugins as they are now. Each that is enabled is loaded, to see whether it works.
    pub fn list_plugins(&self) -> Vec<PluginSummary> {
        let dialects = Dialects::new(self.search().open());
        let registry = dialects.registry();
        registry.twins().for_each(|twins| tracing::warn!("{twins}"));
        registry.plugins().iter().chain(registry.disabled()).map(|plugin| summary(&dialects, plugin)).collect()
    }

    /// `name` is a plugin's id, or one of its dialects or value types.
    pub fn show_plugin(&self, name: &str) -> Result<PluginDetails> {
        self.short_call(|_| {
            let search = self.search();
            let dialects = Dialects::new(search.open());
            let plugin = plugin_called(dialects.registry(), name)?;
            let (provenance, state) = provenance_of(&search, plugin)?;
            let manifest = &plugin.manifest;
            Ok(PluginDetails {
                summary: summary(&dialects, plugin),
                description: manifest.description.clone(),
                license: manifest.license.clone(),
                api: manifest.api.as_ref().map(ToString::to_string),
                requires: manifest.requires.iter().map(|(id, versions)| (id.clone(), versions.to_string())).collect(),
                provenance,
                state,
            })
        })
    }
}

fn status(dialects: &Dialects, plugin: &FoundPlugin) -> PluginStatus {
    if dialects.registry().plugin(plugin.id()).is_none() {
        return PluginStatus::Disabled;
    }
    if let Err(fault) = dialects.status(plugin) {
        return PluginStatus::Broken(fault.to_string());
    }
    let missing = dialects.registry().missing_value_types(plugin);
    if missing.is_empty() {
        return PluginStatus::Ok;
    }
    PluginStatus::Skipped(missing.iter().map(ToString::to_string).collect())
}

fn summary(dialects: &Dialects, plugin: &FoundPlugin) -> PluginSummary {
    let status = status(dialects, plugin);
    let overrides = if status == PluginStatus::Disabled { Vec::new() } else { overrides(dialects.registry(), plugin) };
    let manifest = &plugin.manifest;
    let place =
        |other: &FoundPlugin| other.folder.as_ref().map_or("built-in".into(), |path| path.display().to_string());
    PluginSummary {
        id: plugin.id().into(),
        version: manifest.version().to_string(),
        status,
        path: plugin.folder.clone(),
        replaces: plugin.replaces.iter().map(place).collect(),
        dialects: manifest.provided_dialects().map(String::from).collect(),
        value_types: manifest.provided_value_types().map(String::from).collect(),
        targets: manifest.rules.as_ref().map(|rules| rules.dialects.clone()),
        overrides,
    }
}
