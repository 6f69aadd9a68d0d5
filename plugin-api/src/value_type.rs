use serde::{Deserialize, Serialize};

use crate::hook::Hook;
use crate::{ColumnConverter, Converter, Domain, Storage, Type, is_default, strings};

/// A type of value beyond [`Type::CORE`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[must_use]
pub struct ValueType {
    /// As requests and rules name it.
    pub name: Type,
    /// Its values, which decides how they are carried and their text form. If unset they are
    /// [`Domain::custom`], and carried as the text that the database prints.
    /// It claims every native type whose domain is of this kind and has no core type. If it is a custom domain with a
    /// length or `fixed`, a value's length counts its elements, as a vector's does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub domain: Option<Domain>,
    /// Further type names that it claims, in any dialect.
    #[serde(default, skip_serializing_if = "is_default")]
    pub claims: Vec<String>,
    /// The length of the text that stands in where a database has no such type. If unset, the value's
    /// own length, or else the widest text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fallback_width: Option<u32>,
    /// Its own column type, used only in dialects whose table lists it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub column_type: Option<String>,
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "is_default")]
    pub to_text: Option<Hook>,
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "is_default")]
    pub from_text: Option<Hook>,
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "is_default")]
    pub check: Option<Hook>,
    /// The other sorts of column that its values can go into, and come from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub casts: Vec<Cast>,
    /// Values in their text form, which `plugin check --against` sends to each column that is said to hold them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub samples: Vec<String>,
    /// How databases store it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub storage: Vec<Storage>,
}

/// Says that a value type's values are also values of another domain, as a vector is an array of floats. They can then
/// go into any column of that kind, and such a column's values are tried one by one on their way into the type's own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[must_use]
pub struct Cast {
    /// It holds every value of the type.
    pub domain: Domain,
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "is_default")]
    pub outward: Option<Hook>,
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "is_default")]
    pub inward: Option<Hook>,
}

impl Cast {
    /// With a domain whose values have the same text form. An array's is JSON.
    pub fn new(domain: Domain) -> Self {
        Self { domain, outward: None, inward: None }
    }

    /// Converts the type's values to the domain's, and back.
    pub fn converted(self, outward: Converter, inward: Converter) -> Self {
        Self { outward: Some(Hook::converter(outward)), inward: Some(Hook::converter(inward)), ..self }
    }
}

impl ValueType {
    /// A type that claims no column and is written as text. The manifest must list it under `value_types`.
    pub fn new(name: Type) -> Self {
        Self {
            name,
            domain: None,
            claims: Vec::new(),
            fallback_width: None,
            column_type: None,
            to_text: None,
            from_text: None,
            check: None,
            casts: Vec::new(),
            samples: Vec::new(),
            storage: Vec::new(),
        }
    }

    /// Says what [its values](#structfield.domain) are.
    pub fn domain(self, domain: Domain) -> Self {
        Self { domain: Some(domain), ..self }
    }

    /// Columns whose type has one of these names are read as this type, in any dialect.
    pub fn claims(mut self, native_names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.claims.extend(strings(native_names));
        self
    }

    /// Gives the length of the text that stands in where a database has no such type.
    pub fn fallback_width(self, characters: u32) -> Self {
        Self { fallback_width: Some(characters), ..self }
    }

    /// Names its own column type, which is used in the dialects whose table lists it.
    pub fn column_type(self, column_type: impl Into<String>) -> Self {
        Self { column_type: Some(column_type.into()), ..self }
    }

    /// Converts a carried value to what a text column gets, and back, refusing text that is no such value.
    pub fn text_form(self, to_text: Converter, from_text: Converter) -> Self {
        Self { to_text: Some(Hook::converter(to_text)), from_text: Some(Hook::converter(from_text)), ..self }
    }

    /// Tries each value on its way into a column of this type, unless it comes from a column just like it. The
    /// converter gives the value's usual text form, or says why that column does not hold it. Without one, nothing
    /// but the server holds a value to its column's length and limits.
    pub fn checked_by(self, check: ColumnConverter) -> Self {
        Self { check: Some(Hook::column_converter(check)), ..self }
    }

    /// Adds a sort of column that its values can go into, and come from.
    pub fn cast(mut self, cast: Cast) -> Self {
        self.casts.push(cast);
        self
    }

    /// Adds [values to try](#structfield.samples).
    pub fn samples(mut self, values: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.samples.extend(strings(values));
        self
    }

    /// Says how one database stores it.
    pub fn stored(mut self, storage: Storage) -> Self {
        self.storage.push(storage);
        self
    }
}
