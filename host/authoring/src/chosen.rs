//! Which plugins `plugin check` is about.

use std::path::Path;

use typehop_checks::{CheckKind, PluginCheck};
use typehop_drivers::Drivers;
use typehop_environment::Environment;
use typehop_findings::{Error, Result};
use typehop_loader::{FoundPlugin, MANIFEST_FILE, Registry, Search};
use typehop_types::Dialects;

use crate::project::{DEV_PROFILE, PluginProject};

/// Some plugins, among all the others.
pub struct ChosenPlugins {
    /// Those of all the plugins.
    pub dialects: Dialects,
    ids: Vec<String>,
    environment: Environment,
}

impl ChosenPlugins {
    /// A folder, which is built, or else a name for [`plugin_called`]. With neither it is the current folder's plugin, or else all.
    pub fn new(search: Search, environment: &Environment, wanted: Option<&Path>) -> Result<Self> {
        let here = Path::new(MANIFEST_FILE);
        let Some(wanted) = wanted.or(here.is_file().then_some(here)) else {
            let dialects = Dialects::new(search.open());
            let ids = dialects.registry().plugins().iter().map(|plugin| plugin.id().into()).collect();
            return Ok(Self { dialects, ids, environment: environment.clone() });
        };
        let registry = search.open();
        let plugin = match PluginProject::locate(wanted) {
            Ok(folder) => {
                let project = PluginProject::open(&folder)?;
                project.plugin(project.library(DEV_PROFILE, environment)?, &search.loader)
            }
            Err(no_folder) if wanted.components().count() > 1 => return Err(no_folder),
            Err(no_folder) => match plugin_called(&registry, &wanted.to_string_lossy()) {
                Ok(plugin) => plugin.clone(),
                Err(_) if wanted.exists() => return Err(no_folder),
                Err(unknown) => return Err(unknown.hint("or give a folder with a plugin.toml")),
            },
        };
        Ok(Self::of(&search, environment, plugin, search.find()))
    }

    /// The plugin in the place of any other of its id, and enabled.
    pub(crate) fn of(
        search: &Search,
        environment: &Environment,
        plugin: FoundPlugin,
        others: Vec<FoundPlugin>,
    ) -> Self {
        let ids = vec![plugin.id().to_owned()];
        let mut disabled = search.disabled();
        disabled.remove(&plugin.id().to_lowercase());
        let registry = Registry::of([plugin].into_iter().chain(others), &disabled);
        Self { dialects: Dialects::new(registry), ids, environment: environment.clone() }
    }

    pub(crate) fn plugins(&self) -> impl Iterator<Item = &FoundPlugin> {
        self.ids.iter().filter_map(|id| self.dialects.registry().plugin(id))
    }

    /// Needs no server.
    pub fn check(&self) -> Result<Vec<PluginCheck>> {
        let drivers = Drivers::new(&self.environment, self.dialects.registry())?;
        let check = |plugin: &FoundPlugin| {
            let mut report = typehop_checks::check(&self.dialects, plugin);
            if plugin.fault().is_some() {
                return report;
            }
            for entry in &plugin.manifest.driver {
                if let Err(fault) = drivers.entry(entry.get("id").and_then(toml::Value::as_str).unwrap_or_default()) {
                    report.add(CheckKind::Manifest, fault);
                }
            }
            report
        };
        Ok(self.plugins().map(check).collect())
    }
}

/// The plugin of this id, or else the one that provides the dialect or the value type of this name.
pub fn plugin_called<'a>(registry: &'a Registry, name: &str) -> Result<&'a FoundPlugin> {
    named(registry, name).or_else(|unknown| provider(registry, name).ok_or(unknown))
}

fn provider<'a>(registry: &'a Registry, name: &str) -> Option<&'a FoundPlugin> {
    let all = || registry.plugins().iter().chain(registry.disabled());
    let is_it = |provided: &str| provided.eq_ignore_ascii_case(name);
    let of_dialect = all().find(|plugin| plugin.manifest.dialect_names().any(is_it));
    of_dialect
        .or(registry.value_type_provider(name))
        .or_else(|| all().find(|plugin| plugin.manifest.provided_value_types().any(is_it)))
}

/// The plugin of this id, enabled or not.
pub(crate) fn named<'a>(registry: &'a Registry, id: &str) -> Result<&'a FoundPlugin> {
    let all = || registry.plugins().iter().chain(registry.disabled());
    all().find(|plugin| plugin.id().eq_ignore_ascii_case(id)).ok_or_else(|| {
        let unknown = Error::failed(format!("there is no plugin `{id}`"));
        match provider(registry, id) {
            Some(plugin) => unknown.hint(format!("`{id}` is a part of the plugin `{}`", plugin.id())),
            None => unknown.suggest(id, all().map(FoundPlugin::id)).hint("`typehop plugin list` shows them all"),
        }
    })
}
