use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{is_default, strings};

/// Which texts a collation takes for equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Equality {
    /// Only the same characters.
    Exact,
    /// Also those that differ in trailing spaces.
    Padded,
    /// Also those that differ in the case of A to Z.
    AsciiBlind,
    /// Also those that differ in letter case, and perhaps in accents.
    Blind,
    /// As `Blind` and `Padded` together.
    BlindPadded,
}

/// How a dialect spells the operations that defaults, checks and other expressions are translated through.
///
/// ```
/// # use typehop_plugin::*;
/// let spellings = Spellings::new()
///     .spell("char_length", ["char_length({a})", "length({a})"])
///     .write("utc_timestamp", "now() AT TIME ZONE 'UTC'")
///     .collation("default", Equality::Exact);
/// let syntax = Syntax::new().expressions(spellings);
/// ```
///
/// What is unset is the parent's, key by key. The manual's page on expressions lists the names of operations and
/// traits, and what each must mean. In a manifest, this is the table `syntax.expressions`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[must_use]
pub struct Spellings {
    /// By operation, the forms that mean it in this dialect. An empty list drops the parent's.
    #[serde(skip_serializing_if = "is_default")]
    pub read: BTreeMap<String, Vec<String>>,
    /// By operation, the form to write. An empty one drops the parent's.
    #[serde(skip_serializing_if = "is_default")]
    pub write: BTreeMap<String, String>,
    /// By operation, the first server version for which it is written. The key `all` is for every one.
    #[serde(skip_serializing_if = "is_default")]
    pub since: BTreeMap<String, String>,
    /// Habits of the dialect that a translation allows for, by name.
    #[serde(skip_serializing_if = "is_default")]
    pub traits: BTreeMap<String, bool>,
    /// By a collation's name in lower case, in which `*` is any text. The longest key that matches counts, and
    /// `default` is for a column that names none.
    #[serde(skip_serializing_if = "is_default")]
    pub collations: BTreeMap<String, Equality>,
    /// Nothing is inherited: the dialect does not compute as its parent does.
    #[serde(skip_serializing_if = "is_default")]
    pub standalone: bool,
}

impl Spellings {
    /// Those that differ in nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// None at all, not even the parent's.
    pub fn standalone() -> Self {
        Self { standalone: true, ..Self::default() }
    }

    /// Reads each of the forms as the operation, and writes the first.
    pub fn spell<const N: usize>(self, operation: &str, forms: [&str; N]) -> Self {
        self.write(operation, forms.first().copied().unwrap_or_default()).read(operation, forms)
    }

    /// Reads each of the forms as the operation.
    pub fn read(mut self, operation: &str, forms: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.read.insert(operation.into(), strings(forms).collect());
        self
    }

    /// Writes the operation in this form.
    pub fn write(mut self, operation: &str, form: impl Into<String>) -> Self {
        self.write.insert(operation.into(), form.into());
        self
    }

    /// Writes the operation only for servers of this version or a later one.
    pub fn since(mut self, operation: &str, version: &str) -> Self {
        self.since.insert(operation.into(), version.into());
        self
    }

    /// Says whether it has one of the [traits](#structfield.traits).
    pub fn with_trait(mut self, name: &str, has_it: bool) -> Self {
        self.traits.insert(name.into(), has_it);
        self
    }

    /// Says how the [collations](#structfield.collations) with such a name compare.
    pub fn collation(mut self, pattern: &str, equality: Equality) -> Self {
        self.collations.insert(pattern.into(), equality);
        self
    }

    pub(crate) fn inheriting(self, parent: &Self) -> Self {
        if self.standalone {
            return self;
        }
        let mut all = parent.clone();
        all.read.extend(self.read);
        all.write.extend(self.write);
        all.since.extend(self.since);
        all.traits.extend(self.traits);
        all.collations.extend(self.collations);
        all
    }
}
