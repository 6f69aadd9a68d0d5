//! A dialect with all that it inherits, and the rule plugins that reach it.

use std::collections::HashMap;
use std::sync::Arc;

use typehop_findings::{Error, Result};
use typehop_loader::{Ancestor, LoadedPlugin, Registry};
use typehop_plugin::{BindRule, Dialect, ReadRule, Syntax, WriteRule};

use crate::address::Connecting;
use crate::rule::NameRegex;
use crate::{NativeTable, Rule};

pub struct Lineage {
    /// The dialect's id, then its ancestors'.
    pub ancestry: Vec<String>,
    pub natives: NativeTable,
    pub syntax: Syntax,
    pub url: typehop_plugin::Url,
    /// In the order they are asked: rule plugins, the dialect, its ancestors.
    pub layers: Vec<Layer>,
    pub(crate) own: Ancestor,
    /// The plugin whose closure makes the URL.
    pub(crate) url_plugin: Arc<LoadedPlugin>,
}

/// One plugin's rules for a dialect.
pub struct Layer {
    pub plugin: Arc<LoadedPlugin>,
    /// `None` for a rule plugin.
    pub ancestor: Option<Ancestor>,
    /// One for each read rule.
    pub(crate) patterns: Vec<Option<NameRegex>>,
}

impl Layer {
    /// Checks a plugin's rules, and adds its types to `natives`.
    pub(crate) fn over(
        natives: &mut NativeTable,
        plugin: Arc<LoadedPlugin>,
        ancestor: Option<Ancestor>,
    ) -> Result<Self> {
        let id = plugin.id.clone();
        let extended = match ancestor.as_ref().map(Ancestor::dialect) {
            Some(dialect) => natives.extend(&id, &dialect.natives, &dialect.without),
            None => natives.extend(&id, &plugin.declared.natives, &[]),
        };
        extended.and_then(|()| Self::new(plugin, ancestor)).map_err(|error| error.in_plugin(&id))
    }

    fn new(plugin: Arc<LoadedPlugin>, ancestor: Option<Ancestor>) -> Result<Self> {
        let mut layer = Self { plugin, ancestor, patterns: Vec::new() };
        let patterns = layer.read().iter().map(|rule| rule.matching.as_deref().map(NameRegex::new).transpose());
        layer.patterns = patterns.collect::<Result<_>>()?;
        let reads = layer.read().iter().filter(|rule| rule.value_type.is_none() && rule.derive.is_none());
        let writes = layer
            .write()
            .iter()
            .filter(|rule| rule.column_type.is_none() && rule.derive.is_none() && rule.refuse.is_none());
        let binds = layer.bind().iter().filter(|rule| rule.with.is_none() && rule.derive.is_none());
        let mut unanswered = reads.map(Rule::title).chain(writes.map(Rule::title)).chain(binds.map(Rule::title));
        match unanswered.next() {
            Some(rule) => Err(Error::failed(format!("the rule `{rule}` gives no answer"))
                .hint("add `as` to a read or write rule, and `with` to a bind rule")),
            None => Ok(layer),
        }
    }

    pub fn read(&self) -> &[ReadRule] {
        self.ancestor.as_ref().map_or(&self.plugin.declared.read, |ancestor| &ancestor.dialect().read)
    }

    pub fn write(&self) -> &[WriteRule] {
        self.ancestor.as_ref().map_or(&self.plugin.declared.write, |ancestor| &ancestor.dialect().write)
    }

    pub fn bind(&self) -> &[BindRule] {
        self.ancestor.as_ref().map_or(&self.plugin.declared.bind, |ancestor| &ancestor.dialect().bind)
    }

    fn syntax(&self) -> &Syntax {
        self.ancestor.as_ref().map_or(&self.plugin.declared.syntax, |ancestor| &ancestor.dialect().syntax)
    }

    pub fn is_rule_plugin(&self) -> bool {
        self.ancestor.is_none()
    }

    /// The step of an explanation that says that none of its rules answered.
    pub(crate) fn silence(&self, sort: &str, count: usize) -> String {
        let owner = self.ancestor.as_ref().map_or("this rule plugin", |ancestor| &ancestor.dialect().id);
        match count {
            0 => format!("{}: {owner} has no {sort} rules", self.plugin.id),
            _ => format!("{}: no {sort} rule of {owner} answers", self.plugin.id),
        }
    }
}

impl Lineage {
    /// `tables` keeps each dialect's types, before any rule plugin's, so that a parent's are worked out once.
    pub(crate) fn resolve(registry: &Registry, name: &str, tables: &mut HashMap<String, NativeTable>) -> Result<Self> {
        let ancestors = registry.ancestry(name)?;
        let ancestry: Vec<String> = ancestors.iter().map(|ancestor| ancestor.dialect().id.clone()).collect();
        let rule_plugins = registry.rule_plugins(&ancestry)?;
        let mut layers = Vec::new();
        let mut natives = NativeTable::default();
        for (ancestor, id) in ancestors.iter().zip(&ancestry).rev() {
            let plugin = ancestor.plugin.clone();
            let ancestor = Some(ancestor.clone());
            if let Some(known) = tables.get(id) {
                natives.clone_from(known);
                layers.insert(0, Layer::new(plugin, ancestor)?);
            } else {
                layers.insert(0, Layer::over(&mut natives, plugin, ancestor)?);
                tables.insert(id.clone(), natives.clone());
            }
        }
        for plugin in rule_plugins.into_iter().rev() {
            layers.insert(0, Layer::over(&mut natives, plugin, None)?);
        }
        let syntax = layers.iter().fold(Syntax::new(), |syntax, layer| syntax.inheriting(layer.syntax()));
        natives.backslash_escapes = syntax.get_backslash_escapes();
        let Connecting { url, plugin: url_plugin } = Connecting::inherit(&ancestors);
        Ok(Self { ancestry, natives, syntax, url, layers, own: ancestors[0].clone(), url_plugin })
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
