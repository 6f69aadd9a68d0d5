//! A dialect with all that it inherits, and the rule plugins that reach it.

use std::collections::HashMap;
use std::sync::Arc;

use typehop_findings::Result;
use typehop_loader::{Ancestor, LoadedPlugin, Registry};
use typehop_plugin::{Dialect, Syntax};

use crate::abilities::as_it_works;
use crate::address::Connecting;
use crate::layer::Part;
use crate::server::{self, ServerProfile};
use crate::value_types::ValueTypes;
use crate::{Layer, NativeTable};

pub struct Lineage {
    /// The dialect's id, then its ancestors'.
    pub ancestry: Vec<String>,
    pub natives: NativeTable,
    pub syntax: Syntax,
    pub url: typehop_plugin::Url,
    pub server: ServerProfile,
    /// In the order they are asked: rule plugins, then the dialect and its ancestors, each after the value types that it stores.
    pub layers: Vec<Layer>,
    pub(crate) own: Ancestor,
    /// The plugin whose closure makes the URL.
    pub(crate) url_plugin: Arc<LoadedPlugin>,
}

impl Lineage {
    /// `tables` keeps each dialect's types, before any rule plugin's, so that a parent's are worked out once.
    pub(crate) fn resolve(
        registry: &Registry,
        value_types: &ValueTypes,
        name: &str,
        tables: &mut HashMap<String, NativeTable>,
    ) -> Result<Self> {
        let ancestors = registry.ancestry(name)?;
        let ancestry: Vec<String> = ancestors.iter().map(|ancestor| ancestor.dialect().id.clone()).collect();
        (0..ancestors.len()).rev().try_for_each(|first| server::check(&ancestors[first..]))?;
        let server = ServerProfile::new(&ancestors);
        let rule_plugins = registry.rule_plugins(&ancestry)?;
        let mut layers = Vec::new();
        let mut natives = NativeTable::default();
        let mut is_shared = true;
        for (ancestor, id) in ancestors.iter().zip(&ancestry).rev() {
            let mut parts = vec![(ancestor.plugin.clone(), Part::Dialect(ancestor.clone()))];
            for (plugin, part, except) in storages_in(value_types, id) {
                if ancestry.iter().any(|own| except.iter().any(|excepted| excepted.eq_ignore_ascii_case(own))) {
                    is_shared = false;
                } else {
                    parts.push((plugin.clone(), part));
                }
            }
            let known = if is_shared { tables.get(id) } else { None };
            for (plugin, part) in parts {
                let layer =
                    if known.is_some() { Layer::new(plugin, part) } else { Layer::over(&mut natives, plugin, part) };
                layers.insert(0, layer?);
            }
            match known {
                Some(known) => natives.clone_from(known),
                None if is_shared => _ = tables.insert(id.clone(), natives.clone()),
                None => {}
            }
        }
        for plugin in rule_plugins.into_iter().rev() {
            layers.insert(0, Layer::over(&mut natives, plugin, Part::Rules)?);
        }
        let syntax = layers.iter().filter_map(Layer::syntax).fold(Syntax::new(), Syntax::inheriting);
        let syntax = as_it_works(syntax, &server);
        natives.backslash_escapes = syntax.get_backslash_escapes();
        let Connecting { url, plugin: url_plugin } = Connecting::inherit(&ancestors);
        Ok(Self { ancestry, natives, syntax, url, server, layers, own: ancestors[0].clone(), url_plugin })
    }

    pub fn id(&self) -> &str {
        &self.ancestry[0]
    }

    /// What the dialect itself declares.
    pub fn dialect(&self) -> &Dialect {
        self.own.dialect()
    }

    pub fn name(&self) -> &str {
        Some(self.dialect().name.as_str()).filter(|name| !name.is_empty()).unwrap_or(self.id())
    }

    pub fn plugin(&self) -> &str {
        &self.own.plugin.id
    }
}

/// Each value type's storage in a dialect, with the descendants that it does not reach. One that gives way comes first,
/// so that the others are laid over it.
fn storages_in<'a>(value_types: &'a ValueTypes, dialect: &str) -> Vec<(&'a Arc<LoadedPlugin>, Part, &'a [String])> {
    let mut found = Vec::new();
    for &(ref plugin, value_type) in value_types.places().iter().rev() {
        for (storage, declared) in plugin.declared.value_types[value_type].storage.iter().enumerate() {
            if declared.dialect.eq_ignore_ascii_case(dialect) {
                found.push((plugin, Part::Storage { value_type, storage }, &declared.except[..]));
            }
        }
    }
    found
}
