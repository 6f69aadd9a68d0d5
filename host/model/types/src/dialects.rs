use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use typehop_findings::{Error, Result, is_slip};
use typehop_loader::{FoundPlugin, LoadedPlugin, Registry};
use typehop_plugin::{Context, Dialect, Type, ValueType};

use crate::layer::Part;
use crate::value_types::ValueTypes;
use crate::{Layer, Lineage, Mapper, NativeTable, server};

/// The dialects and value types of one registry, each resolved when it is first needed.
#[derive(Clone)]
pub struct Dialects(Arc<Resolved>);

struct Resolved {
    registry: Registry,
    lineages: Mutex<Lineages>,
    value_types: OnceLock<ValueTypes>,
    /// The plugins that provide dialects, and load.
    providers: OnceLock<Vec<Arc<LoadedPlugin>>>,
}

/// By dialect id.
#[derive(Default)]
struct Lineages {
    resolved: HashMap<String, Arc<Lineage>>,
    tables: HashMap<String, NativeTable>,
}

impl Dialects {
    pub fn new(registry: Registry) -> Self {
        Self(Arc::new(Resolved {
            registry,
            lineages: Mutex::default(),
            value_types: OnceLock::new(),
            providers: OnceLock::new(),
        }))
    }

    pub fn registry(&self) -> &Registry {
        &self.0.registry
    }

    /// By id or alias, in any letter case.
    pub fn lineage(&self, name: &str) -> Result<Arc<Lineage>> {
        let id = self.registry().dialect_id(name)?;
        let mut lineages = self.0.lineages.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(lineage) = lineages.resolved.get(id) {
            return Ok(lineage.clone());
        }
        let lineage = Arc::new(Lineage::resolve(self.registry(), self.value_types(), id, &mut lineages.tables)?);
        lineages.resolved.insert(id.to_owned(), lineage.clone());
        Ok(lineage)
    }

    pub fn mapper(&self, name: &str, context: Context) -> Result<Mapper> {
        Ok(Mapper::new(self.clone(), self.lineage(name)?, context))
    }

    /// Every dialect that works, by id. A broken one is a warning.
    pub fn all(&self) -> Vec<Arc<Lineage>> {
        let mut warned: Vec<Error> = self.registry().faults().collect();
        let mut warn = |error: Error| {
            if !warned.contains(&error) {
                tracing::warn!("{error}");
                warned.push(error);
            }
        };
        self.registry().dialect_ids().into_iter().filter_map(|id| self.lineage(id).map_err(&mut warn).ok()).collect()
    }

    /// What each dialect itself declares. A plugin that does not load is a warning.
    pub(crate) fn declared(&self) -> impl Iterator<Item = &Dialect> {
        let providers = self.0.providers.get_or_init(|| {
            let plugins = self.registry().plugins().iter();
            let sound =
                plugins.filter(|plugin| plugin.fault().is_none() && plugin.manifest.provided_dialects().count() > 0);
            sound.filter_map(|plugin| plugin.load().inspect_err(|error| tracing::warn!("{error}")).ok()).collect()
        });
        providers.iter().flat_map(|plugin| &plugin.declared.dialects)
    }

    /// The dialect whose prefix is the longest that the URL starts with.
    pub fn dialect_for_url(&self, url: &str) -> Result<Option<String>> {
        let starts_url =
            |prefix: &&String| url.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
        let mut best = None;
        let mut fault = None;
        for plugin in self.registry().plugins().iter().filter(|plugin| plugin.manifest.provided_dialects().count() > 0)
        {
            let Ok(plugin) = plugin.load().map_err(|error| fault = Some(error)) else { continue };
            for dialect in &plugin.declared.dialects {
                let length = dialect.url.prefixes.iter().filter(starts_url).map(String::len).max();
                if length > best.as_ref().map(|(length, _)| *length) {
                    best = length.map(|length| (length, dialect.id.clone()));
                }
            }
        }
        // With no other taker, the URL may well have been the broken plugin's.
        match (best, fault) {
            (None, Some(fault)) => Err(fault),
            (best, _) => Ok(best.map(|(_, id)| id)),
        }
    }

    /// The value type of this name in any letter case, spelled as it was declared.
    pub fn value_type(&self, name: &str) -> Result<Type> {
        let wanted = Type::from(name.trim().to_owned());
        if let Some(core) = Type::CORE.into_iter().find(|core| *core == wanted) {
            return Ok(core);
        }
        if let Some(provider) = self.registry().value_type_provider(wanted.name()) {
            provider.load()?;
        }
        match self.value_types().get(&wanted) {
            Some((_, declared)) => Ok(declared.name.clone()),
            None => {
                let names: Vec<String> = self.value_type_names().iter().map(Type::to_string).collect();
                Err(Error::usage(format!("unknown value type `{name}`"))
                    .suggest(name, &names)
                    .hint(format!("the value types are {}", names.join(", "))))
            }
        }
    }

    /// As [`value_type`](Self::value_type), but a name that no plugin knows stands for itself, unless it is a slip.
    pub fn any_value_type(&self, name: &str) -> Result<Type> {
        let name = name.trim();
        let known = self.value_type_names();
        let is_word = !name.is_empty() && name.chars().all(|character| character.is_alphanumeric() || character == '_');
        let is_new =
            self.registry().value_type_provider(name).is_none() && !is_slip(name, known.iter().map(Type::name));
        if is_word && is_new { Ok(Type::from(name.to_owned())) } else { self.value_type(name) }
    }

    /// What a plugin declares of a value type. `None` for a core type.
    pub fn declaration(&self, value_type: &Type) -> Option<&ValueType> {
        self.value_types().get(value_type).map(|(_, declared)| declared)
    }

    pub fn value_type_names(&self) -> Vec<Type> {
        Type::CORE.into_iter().chain(self.value_types().iter().map(|(_, declared)| declared.name.clone())).collect()
    }

    /// Whether a plugin loads, and its dialects and rules can be resolved.
    pub fn status(&self, plugin: &FoundPlugin) -> Result<()> {
        let loaded = plugin.load()?;
        // Not the whole lineage: the broken rules of a plugin that targets this one are that plugin's fault.
        for id in plugin.manifest.provided_dialects() {
            let mut ancestors = self.registry().ancestry(id)?;
            server::check(&ancestors)?;
            let own = ancestors.swap_remove(0);
            Layer::over(&mut NativeTable::default(), loaded.clone(), Part::Dialect(own))?;
        }
        for (value_type, declared) in loaded.declared.value_types.iter().enumerate() {
            for storage in 0..declared.storage.len() {
                let part = Part::Storage { value_type, storage };
                Layer::over(&mut NativeTable::default(), loaded.clone(), part)?;
            }
        }
        Layer::over(&mut NativeTable::default(), loaded, Part::Rules)?;
        Ok(())
    }

    pub(crate) fn value_types(&self) -> &ValueTypes {
        self.0.value_types.get_or_init(|| ValueTypes::load(self.registry()))
    }
}
