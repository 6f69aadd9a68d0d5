//! Rules as data: the builder and a plugin's TOML both make these. An empty list or an unset condition matches
//! everything.

use std::collections::BTreeMap;
use std::ops::{Bound, RangeBounds};

use serde::{Deserialize, Deserializer, Serialize};

use crate::hook::Hook;
use crate::{Binding, Jdbc, Kind, Type, is_default};

/// An inclusive range. An unset length or precision counts as -1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a range such as { min = 1, max = 9 }")]
#[non_exhaustive]
pub struct Bounds {
    /// `None` is no lower end.
    pub min: Option<i32>,
    /// `None` is no upper end.
    pub max: Option<i32>,
}

impl Bounds {
    pub(crate) fn of(range: impl RangeBounds<i32>) -> Self {
        let inclusive = |bound: Bound<&i32>, inward: i32| match bound {
            Bound::Included(&end) => Some(end),
            Bound::Excluded(&end) => Some(end.saturating_add(inward)),
            Bound::Unbounded => None,
        };
        Self { min: inclusive(range.start_bound(), 1), max: inclusive(range.end_bound(), -1) }
    }

    /// Whether the number is in the range.
    pub fn contains(self, number: i32) -> bool {
        self.min.is_none_or(|min| min <= number) && self.max.is_none_or(|max| number <= max)
    }
}

fn one_or_many<'de, D: Deserializer<'de>, T: Deserialize<'de>>(input: D) -> Result<Vec<T>, D::Error> {
    use serde::de::Error;
    let items = match serde_json::Value::deserialize(input)? {
        serde_json::Value::Array(items) => items,
        item => vec![item],
    };
    items.into_iter().map(|item| T::deserialize(item).map_err(D::Error::custom)).collect()
}

/// Defines a rule with the conditions that all three sorts share.
macro_rules! rule {
    ($(#[$doc:meta])* $rule:ident { $($(#[$attribute:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct $rule {
            /// What `--explain` calls it. Without one it is described.
            #[serde(skip_serializing_if = "is_default")]
            pub name: Option<String>,
            $($(#[$attribute])* #[serde(skip_serializing_if = "is_default")] pub $field: $type,)*
            /// Of a column, its [`numeric_length`](crate::Column::numeric_length); of a value, its length.
            #[serde(skip_serializing_if = "is_default")]
            pub length: Bounds,
            /// Of a column, its [`numeric_scale`](crate::Column::numeric_scale); of a value, its precision.
            #[serde(skip_serializing_if = "is_default")]
            pub precision: Bounds,
            /// Connection attributes that must have these values, in any letter case.
            #[serde(skip_serializing_if = "is_default")]
            pub attributes: BTreeMap<String, String>,
            /// Driver properties that must have these values, in any letter case.
            #[serde(skip_serializing_if = "is_default")]
            pub options: BTreeMap<String, String>,
            #[doc(hidden)]
            #[serde(skip_serializing_if = "is_default")]
            pub when: Vec<Hook>,
            /// Gives the answer, or none.
            #[doc(hidden)]
            #[serde(skip_serializing_if = "is_default")]
            pub derive: Option<Hook>,
        }
    };
}

rule! {
    /// Claims a column and says what value it is.
    ReadRule {
        /// The types that the driver may report.
        #[serde(deserialize_with = "one_or_many")]
        jdbc: Vec<Jdbc>,
        /// Type names in any letter case; an alias stands for its type.
        #[serde(deserialize_with = "one_or_many")]
        native: Vec<String>,
        /// A regular expression for the whole name, with or without its sizes, in any letter case.
        matching: Option<String>,
        /// The answer.
        #[serde(rename = "as")]
        value_type: Option<Type>,
        /// If unset, the standard mapping's length.
        as_length: Option<i32>,
        /// If unset, the standard mapping's precision.
        as_precision: Option<i32>,
    }
}

rule! {
    /// Spells a value as a column type.
    WriteRule {
        /// The types that the value may have.
        #[serde(rename = "type", deserialize_with = "one_or_many")]
        types: Vec<Type>,
        /// The kinds that its domain may have.
        #[serde(rename = "kind", deserialize_with = "one_or_many")]
        kinds: Vec<Kind>,
        /// Only values without facets.
        bare: bool,
        /// The ids of the dialects that the value may have been read from.
        #[serde(deserialize_with = "one_or_many")]
        from: Vec<String>,
        /// A [group](crate::Dialect#structfield.groups) that the value's dialect must be in.
        from_group: Option<String>,
        /// The names, without sizes, that the value's type may have had there.
        #[serde(deserialize_with = "one_or_many")]
        from_native: Vec<String>,
        /// May hold `{length}`, `{precision}`, `{digits}`, which is their sum, and `{sizes}`, which is the
        /// source type's own, with its brackets.
        #[serde(rename = "as")]
        column_type: Option<String>,
        /// Other types that are permitted. An external table takes no override but these.
        #[serde(deserialize_with = "one_or_many")]
        or: Vec<String>,
        /// In place of a type: why the value can have none.
        refuse: Option<String>,
    }
}

rule! {
    /// Chooses how the values of a column are moved.
    BindRule {
        /// The types that the value may have.
        #[serde(rename = "type", deserialize_with = "one_or_many")]
        types: Vec<Type>,
        /// The kinds that the column's domain may have.
        #[serde(rename = "kind", deserialize_with = "one_or_many")]
        kinds: Vec<Kind>,
        /// The type that the column has in this database.
        #[serde(deserialize_with = "one_or_many")]
        native: Vec<String>,
        /// The answer.
        with: Option<Binding>,
    }
}
