//! What read, write and bind rules have in common: their conditions, and what they are called.

use std::collections::BTreeMap;

use regex_lite::Regex;
use serde::Serialize;
use typehop_findings::{OrFail, Result};
use typehop_loader::LoadedPlugin;
use typehop_plugin::hook::Hook;
use typehop_plugin::{BindRule, Bounds, Domain, Kind, ReadRule, WriteRule};

use crate::describe::noun;
use crate::{Mapper, RuleName};

/// A regular expression for a whole name, in any letter case.
pub(crate) struct NameRegex(Regex);

impl NameRegex {
    pub fn new(regex: &str) -> Result<Self> {
        let fault = || format!("matching: `{regex}` is not a regular expression");
        Regex::new(&format!("(?i)^(?:{regex})$")).map(Self).or_fail(fault)
    }

    pub fn matches(&self, name: &str) -> bool {
        self.0.is_match(name)
    }
}

pub struct Conditions<'a> {
    pub length: Bounds,
    pub precision: Bounds,
    pub attributes: &'a BTreeMap<String, String>,
    pub options: &'a BTreeMap<String, String>,
    pub when: &'a [Hook],
}

pub trait Rule {
    fn conditions(&self) -> Conditions<'_>;

    /// Its own name, or else what it does.
    fn title(&self) -> String;

    fn source(&self, plugin: &LoadedPlugin) -> RuleName {
        RuleName { plugin: plugin.id.to_string(), name: self.title() }
    }
}

macro_rules! rule {
    ($rule:ident, $describe:expr) => {
        impl Rule for $rule {
            fn conditions(&self) -> Conditions<'_> {
                let Self { length, precision, attributes, options, when, .. } = self;
                Conditions { length: *length, precision: *precision, attributes, options, when }
            }

            fn title(&self) -> String {
                let describe: fn(&Self) -> String = $describe;
                self.name.clone().unwrap_or_else(|| describe(self))
            }
        }
    };
}

rule!(ReadRule, |rule| {
    let names = rule.native.iter().chain(&rule.matching).cloned();
    let subject = listed(rule.jdbc.iter().map(ToString::to_string).chain(names));
    format!("read {subject} as {}", rule.value_type.as_ref().map_or("derived", |value_type| value_type.name()))
});
rule!(WriteRule, |rule| {
    let subject = match rule.types.is_empty() {
        true => listed(rule.kinds.iter().map(plural)),
        false => listed(rule.types.iter().map(ToString::to_string)),
    };
    match rule.refuse {
        Some(_) => format!("refuse {subject}"),
        None => format!("write {subject} as {}", rule.column_type.as_deref().unwrap_or("derived")),
    }
});
rule!(BindRule, |rule| {
    let types = rule.types.iter().map(ToString::to_string).chain(rule.kinds.iter().map(plural));
    format!("bind {}", listed(types.chain(rule.native.iter().cloned())))
});

fn plural(kind: &Kind) -> String {
    noun(&Domain::of(*kind)).to_owned()
}

fn listed(names: impl Iterator<Item = String>) -> String {
    let list = names.collect::<Vec<_>>().join(", ");
    if list.is_empty() { "anything".into() } else { list }
}

/// An empty list matches everything.
pub(crate) fn admits<T: PartialEq>(list: &[T], item: &T) -> bool {
    list.is_empty() || list.contains(item)
}

impl Mapper {
    /// The closures are asked last, and only if all that is data agrees.
    pub(crate) fn conditions_hold(
        &self,
        plugin: &LoadedPlugin,
        rule: &impl Rule,
        (length, precision): (i32, i32),
        subject: &impl Serialize,
    ) -> Result<bool> {
        let conditions = rule.conditions();
        let all_set = |wanted: &BTreeMap<String, String>, actual: &BTreeMap<String, String>| {
            wanted.iter().all(|(name, value)| actual.get(name).is_some_and(|set| set.eq_ignore_ascii_case(value)))
        };
        let data_agrees = conditions.length.contains(length)
            && conditions.precision.contains(precision)
            && all_set(conditions.attributes, &self.context().attributes)
            && all_set(conditions.options, &self.context().options);
        if !data_agrees {
            return Ok(false);
        }
        for hook in conditions.when {
            if !self.ask::<bool>(plugin, *hook, subject)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
