use serde::{Deserialize, Serialize};

use crate::{BindRule, Native, Rules, WriteRule, is_default, strings};

/// How one database stores a [`ValueType`](crate::ValueType). It is laid over that dialect as if the dialect had
/// declared it, so descendants inherit it, and may replace its types or be without them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[must_use]
pub struct Storage {
    /// The dialect's id. If no plugin provides it, the storage is passed over.
    pub dialect: String,
    /// The ids of descendants that it does not reach, nor theirs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub except: Vec<String>,
    /// The column types. One with the name of a type of the dialect replaces that.
    #[serde(default, rename = "native", skip_serializing_if = "is_default")]
    pub natives: Vec<Native>,
    /// Write rules, which are asked about this value type alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub write: Vec<WriteRule>,
    /// Bind rules, which are asked about the columns of `natives` alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bind: Vec<BindRule>,
}

impl Storage {
    /// In the dialect with this id.
    pub fn new(dialect: impl Into<String>) -> Self {
        Self { dialect: dialect.into(), ..Self::default() }
    }

    /// It does not reach these descendants.
    pub fn except(mut self, dialects: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.except.extend(strings(dialects));
        self
    }

    /// Adds column types.
    pub fn natives(mut self, natives: impl IntoIterator<Item = Native>) -> Self {
        self.natives.extend(natives);
        self
    }

    /// Adds the table's write and bind rules. It needs no read rules, because a type's domain names its value type.
    pub fn rules(mut self, rules: Rules) -> Self {
        self.write.extend(rules.write);
        self.bind.extend(rules.bind);
        self
    }
}
