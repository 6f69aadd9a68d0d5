//! One plugin's part in a dialect.

use std::sync::Arc;

use typehop_findings::{Error, Result};
use typehop_loader::{Ancestor, LoadedPlugin};
use typehop_plugin::{BindRule, Native, ReadRule, Storage, Syntax, ValueType, WriteRule};

use crate::rule::NameRegex;
use crate::{NativeTable, Rule};

pub struct Layer {
    pub plugin: Arc<LoadedPlugin>,
    part: Part,
    /// One for each read rule.
    pub(crate) patterns: Vec<Option<NameRegex>>,
}

/// Which of a plugin's declarations a layer is.
pub(crate) enum Part {
    /// Those for other plugins' dialects, which come before all others.
    Rules,
    Dialect(Ancestor),
    /// By their places in the plugin's lists.
    Storage {
        value_type: usize,
        storage: usize,
    },
}

impl Layer {
    /// Checks a plugin's rules, and adds its types to `natives`.
    pub(crate) fn over(natives: &mut NativeTable, plugin: Arc<LoadedPlugin>, part: Part) -> Result<Self> {
        let layer = Self::new(plugin, part)?;
        let without = layer.ancestor().map_or(&[][..], |ancestor| &ancestor.dialect().without);
        natives.extend(&layer.plugin, layer.natives(), without).map_err(|error| layer.blame(error))?;
        Ok(layer)
    }

    pub(crate) fn new(plugin: Arc<LoadedPlugin>, part: Part) -> Result<Self> {
        let mut layer = Self { plugin, part, patterns: Vec::new() };
        layer.prepare_rules().map_err(|error| layer.blame(error))?;
        Ok(layer)
    }

    fn blame(&self, error: Error) -> Error {
        let place = match (self.ancestor(), self.storage()) {
            (Some(ancestor), _) => format!("dialect {}", ancestor.dialect().id),
            (_, Some((value_type, storage))) => {
                format!("value type {}: storage in {}", value_type.name, storage.dialect)
            }
            _ => "[rules]".into(),
        };
        error.within(place).in_plugin(&self.plugin.id)
    }

    fn prepare_rules(&mut self) -> Result<()> {
        let patterns = self.read().iter().map(|rule| rule.matching.as_deref().map(NameRegex::new).transpose());
        self.patterns = patterns.collect::<Result<_>>()?;
        let reads = self.read().iter().filter(|rule| rule.value_type.is_none() && rule.derive.is_none());
        let writes = self
            .write()
            .iter()
            .filter(|rule| rule.column_type.is_none() && rule.derive.is_none() && rule.refuse.is_none());
        let binds = self.bind().iter().filter(|rule| rule.with.is_none() && rule.derive.is_none());
        let mut unanswered = reads.map(Rule::title).chain(writes.map(Rule::title)).chain(binds.map(Rule::title));
        match unanswered.next() {
            Some(rule) => Err(Error::failed(format!("the rule `{rule}` gives no answer"))
                .hint("add `as` to a read or write rule, and `with` to a bind rule")),
            None => Ok(()),
        }
    }

    /// The dialect, if it is a dialect's own declarations.
    pub fn ancestor(&self) -> Option<&Ancestor> {
        match &self.part {
            Part::Dialect(ancestor) => Some(ancestor),
            _ => None,
        }
    }

    /// The value type and how it is stored, if it says that.
    pub(crate) fn storage(&self) -> Option<(&ValueType, &Storage)> {
        let Part::Storage { value_type, storage } = self.part else { return None };
        let declared = &self.plugin.declared.value_types[value_type];
        Some((declared, &declared.storage[storage]))
    }

    fn natives(&self) -> &[Native] {
        match (self.ancestor(), self.storage()) {
            (Some(ancestor), _) => &ancestor.dialect().natives,
            (_, Some((_, storage))) => &storage.natives,
            _ => &self.plugin.declared.natives,
        }
    }

    pub fn read(&self) -> &[ReadRule] {
        match &self.part {
            Part::Rules => &self.plugin.declared.read,
            Part::Dialect(ancestor) => &ancestor.dialect().read,
            Part::Storage { .. } => &[],
        }
    }

    pub fn write(&self) -> &[WriteRule] {
        match (self.ancestor(), self.storage()) {
            (Some(ancestor), _) => &ancestor.dialect().write,
            (_, Some((_, storage))) => &storage.write,
            _ => &self.plugin.declared.write,
        }
    }

    pub fn bind(&self) -> &[BindRule] {
        match (self.ancestor(), self.storage()) {
            (Some(ancestor), _) => &ancestor.dialect().bind,
            (_, Some((_, storage))) => &storage.bind,
            _ => &self.plugin.declared.bind,
        }
    }

    pub(crate) fn syntax(&self) -> Option<&Syntax> {
        match &self.part {
            Part::Rules => Some(&self.plugin.declared.syntax),
            Part::Dialect(ancestor) => Some(&ancestor.dialect().syntax),
            Part::Storage { .. } => None,
        }
    }

    pub fn is_rule_plugin(&self) -> bool {
        matches!(self.part, Part::Rules)
    }

    /// The step of an explanation that says that none of its rules answered.
    pub(crate) fn silence(&self, sort: &str, count: usize) -> String {
        let owner = match (self.ancestor(), self.storage()) {
            (Some(ancestor), _) => &ancestor.dialect().id,
            (_, Some((_, storage))) => &storage.dialect,
            _ => "this rule plugin",
        };
        match count {
            0 => format!("{}: {owner} has no {sort} rules", self.plugin.id),
            _ => format!("{}: no {sort} rule of {owner} answers", self.plugin.id),
        }
    }
}
