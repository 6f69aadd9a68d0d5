//! Choosing how a column's values are moved. It is done once per column, on the type that the column really has,
//! so a type that was passed over takes its binding with it.

use std::sync::Arc;

use typehop_findings::Result;
use typehop_loader::LoadedPlugin;
use typehop_plugin::abi::Converted;
use typehop_plugin::hook::Hook;
use typehop_plugin::{BindRule, Binding, Cast, Domain, Kind};

use crate::rule::admits;
use crate::{Layer, Mapper, Reading, Rule, RuleName};

#[derive(Clone, Default)]
pub struct Bound {
    pub binding: Binding,
    /// `None` if no rule matched.
    pub rule: Option<RuleName>,
    pub after_read: Option<Callable>,
    pub before_write: Option<Callable>,
    /// The value type's text form, both ways.
    pub to_text: Option<Callable>,
    pub from_text: Option<Callable>,
    /// The value type's test of a value that is to go into this column.
    pub check: Option<Callable>,
    pub casts: Vec<BoundCast>,
}

/// Another domain that the values of a column's type are values of, and the way there and back.
#[derive(Clone)]
pub struct BoundCast {
    pub domain: Domain,
    pub outward: Option<Callable>,
    pub inward: Option<Callable>,
}

impl Bound {
    pub fn cast(&self, kind: Kind) -> Option<&BoundCast> {
        self.casts.iter().find(|cast| cast.domain.kind == kind)
    }
}

/// A plugin's converter.
#[derive(Clone)]
pub struct Callable {
    plugin: Arc<LoadedPlugin>,
    hook: Hook,
}

impl Callable {
    fn new(plugin: &Arc<LoadedPlugin>, hook: Option<Hook>, column: &Domain) -> Result<Option<Self>> {
        let Some(hook) = hook else { return Ok(None) };
        let hook = if hook.per_column { plugin.ask(hook, column, "{}")? } else { hook };
        Ok(Some(Self { plugin: plugin.clone(), hook }))
    }

    /// Converts values that lie end to end in `bytes`.
    pub fn convert(&self, bytes: &[u8], ends: &[u64]) -> Result<Converted> {
        self.plugin.convert(self.hook, bytes, ends)
    }
}

impl Mapper {
    pub fn bind(&self, reading: &Reading) -> Result<Bound> {
        let mut bound = Bound::default();
        if let Some((plugin, declared)) = self.dialects().value_types().get(&reading.value.value_type) {
            let callable = |hook| Callable::new(plugin, hook, &reading.domain);
            bound.to_text = callable(declared.to_text)?;
            bound.from_text = callable(declared.from_text)?;
            bound.check = callable(declared.check)?;
            for Cast { domain, outward, inward, .. } in &declared.casts {
                let cast =
                    BoundCast { domain: domain.clone(), outward: callable(*outward)?, inward: callable(*inward)? };
                bound.casts.push(cast);
            }
        }
        for layer in self.lineage().layers.iter().filter(|layer| self.may_bind(layer, reading)) {
            for rule in layer.bind() {
                if let Some(binding) = self.answer_bind(layer, rule, reading)? {
                    bound.after_read = Callable::new(&layer.plugin, binding.after_read, &reading.domain)?;
                    bound.before_write = Callable::new(&layer.plugin, binding.before_write, &reading.domain)?;
                    return Ok(Bound { binding, rule: Some(rule.source(&layer.plugin)), ..bound });
                }
            }
        }
        Ok(bound)
    }

    /// A value type's storage knows the bytes of its own types, and not those of a descendant's with the same name.
    fn may_bind(&self, layer: &Layer, reading: &Reading) -> bool {
        let Some((declared, storage)) = layer.storage() else { return true };
        let row = || self.lineage().natives.find(&reading.column_type).ok().flatten().map(|found| found.row);
        declared.name == reading.value.value_type
            && row().is_some_and(|row| row.is_available(self.context()) && storage.natives.contains(&row.native))
    }

    fn answer_bind(&self, layer: &Layer, rule: &BindRule, reading: &Reading) -> Result<Option<Binding>> {
        let value = &reading.value;
        let row = self.lineage().natives.find(&reading.column_type).ok().flatten().map(|found| found.row);
        let is_named = |name: &String| match row {
            Some(row) => row.is_called(name),
            None => reading.column_type.split('(').next().is_some_and(|own| own.trim().eq_ignore_ascii_case(name)),
        };
        let applies = admits(&rule.types, &value.value_type)
            && admits(&rule.kinds, &reading.domain.kind)
            && (rule.native.is_empty() || rule.native.iter().any(is_named))
            && self.conditions_hold(&layer.plugin, rule, (value.length, value.precision), value)?;
        match (applies, rule.derive) {
            (false, _) => Ok(None),
            (true, Some(hook)) => self.ask(&layer.plugin, hook, value),
            (true, None) => Ok(rule.with.clone()),
        }
    }
}
