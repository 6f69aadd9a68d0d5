use serde::{Deserialize, Serialize};

use crate::{BindRule, Dialect, Native, ReadRule, Rules, Syntax, ValueType, WriteRule, is_default};

/// All that a library provides. Hand it to [`export_plugin!`](crate::export_plugin).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[must_use]
pub struct Plugin {
    /// The dialects that it provides.
    #[serde(skip_serializing_if = "is_default")]
    pub dialects: Vec<Dialect>,
    /// The value types that it provides.
    #[serde(skip_serializing_if = "is_default")]
    pub value_types: Vec<ValueType>,
    /// The types that it adds to other plugins' dialects.
    #[serde(skip_serializing_if = "is_default")]
    pub natives: Vec<Native>,
    /// Its read rules for other plugins' dialects.
    #[serde(skip_serializing_if = "is_default")]
    pub read: Vec<ReadRule>,
    /// Its write rules for them.
    #[serde(skip_serializing_if = "is_default")]
    pub write: Vec<WriteRule>,
    /// Its bind rules for them.
    #[serde(skip_serializing_if = "is_default")]
    pub bind: Vec<BindRule>,
    /// The keys of their syntax that it changes.
    #[serde(skip_serializing_if = "is_default")]
    pub syntax: Syntax,
}

impl Plugin {
    /// One that provides nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a dialect, which the manifest must list under `dialects`.
    pub fn dialect(mut self, dialect: Dialect) -> Self {
        self.dialects.push(dialect);
        self
    }

    /// Adds a value type, which the manifest must list under `value_types`.
    pub fn value_type(mut self, value_type: ValueType) -> Self {
        self.value_types.push(value_type);
        self
    }

    /// Rules that come before those of the dialects named under `[rules]` in the manifest.
    pub fn rules(mut self, rules: Rules) -> Self {
        self.read.extend(rules.read);
        self.write.extend(rules.write);
        self.bind.extend(rules.bind);
        self
    }

    /// Changes the syntax of the dialects named under `[rules]` in the manifest, key by key.
    pub fn syntax(self, syntax: Syntax) -> Self {
        Self { syntax, ..self }
    }

    /// Types that the dialects named under `[rules]` in the manifest gain.
    pub fn natives(mut self, natives: impl IntoIterator<Item = Native>) -> Self {
        self.natives.extend(natives);
        self
    }
}
