//! The value types that plugins provide.

use std::sync::Arc;

use typehop_findings::Error;
use typehop_loader::{LoadedPlugin, Registry};
use typehop_plugin::{Domain, Kind, Type, ValueType};

#[derive(Default)]
pub(crate) struct ValueTypes {
    /// Each as its plugin, and its place among that plugin's.
    places: Vec<(Arc<LoadedPlugin>, usize)>,
    /// Why a plugin that provides some did not load.
    pub fault: Option<Error>,
}

impl ValueTypes {
    pub fn load(registry: &Registry) -> Self {
        let mut value_types = Self::default();
        for plugin in registry.plugins() {
            let provides = |name: &str| registry.value_type_provider(name).is_some_and(|one| one.id() == plugin.id());
            if !plugin.manifest.provided_value_types().any(provides) {
                continue;
            }
            match plugin.load() {
                Ok(loaded) => {
                    let declared = loaded.declared.value_types.iter().enumerate();
                    let own = declared.filter(|(_, declared)| provides(declared.name.name()));
                    value_types.places.extend(own.map(|(place, _)| (loaded.clone(), place)));
                }
                Err(fault) => {
                    if !registry.faults().any(|known| known == fault) {
                        tracing::warn!("{fault}");
                    }
                    value_types.fault = Some(fault);
                }
            }
        }
        // One that gives way is also the last to claim a column.
        let gives_way = |id: &str| registry.plugin(id).is_some_and(|plugin| plugin.manifest.gives_way);
        value_types.places.sort_by_key(|(plugin, _)| gives_way(&plugin.id));
        value_types
    }

    pub fn places(&self) -> &[(Arc<LoadedPlugin>, usize)] {
        &self.places
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Arc<LoadedPlugin>, &ValueType)> {
        self.places.iter().map(|(plugin, place)| (plugin, &plugin.declared.value_types[*place]))
    }

    pub fn get(&self, name: &Type) -> Option<(&Arc<LoadedPlugin>, &ValueType)> {
        self.iter().find(|(_, declared)| declared.name == *name)
    }

    /// The one whose values a custom domain holds.
    pub fn of(&self, domain: &Domain) -> Option<&ValueType> {
        let name = domain.name.as_deref()?;
        let is_named = |declared: &&ValueType| declared.name.name().eq_ignore_ascii_case(name);
        if domain.kind == Kind::Custom { self.iter().map(|(_, declared)| declared).find(is_named) } else { None }
    }
}
