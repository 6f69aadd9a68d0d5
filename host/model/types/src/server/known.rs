//! The names that a dialect's `server` may use. To add a query, add it to its protocol's file and to the manual.

/// A query of the catalog that a connector may ask.
#[derive(Clone, Copy, Debug)]
pub struct Query {
    pub name: &'static str,
    /// One that ends in `_text` is a string, and any other a quoted name. Values are given in this order.
    pub placeholders: &'static [&'static str],
    /// Their names, separated by spaces. Empty if it may have any.
    columns: &'static str,
    /// A dialect that speaks its protocol does not load without it. A query that is added later cannot be.
    pub is_required: bool,
    /// What it lists, if a description can do without it and say so.
    pub lists: Option<&'static str>,
}

impl Query {
    pub(super) const fn new(name: &'static str, placeholders: &'static [&'static str], columns: &'static str) -> Self {
        Self { name, placeholders, columns, is_required: false, lists: None }
    }

    pub(super) const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    pub(super) const fn lists(self, what: &'static str) -> Self {
        Self { lists: Some(what), ..self }
    }

    pub fn columns(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.columns.split_whitespace()
    }
}

/// A habit of some servers that a connector allows for.
#[derive(Clone, Copy, Debug)]
pub struct Trait(pub &'static str);

/// The names that go with one protocol, or with none.
pub struct Vocabulary {
    pub protocol: Option<&'static str>,
    pub queries: &'static [Query],
    pub traits: &'static [Trait],
}

/// The texts in which a `version_pattern` is looked for.
pub const VERSION: Query = Query::new("version", &[], "");
/// 1 or 0, where a session may start with foreign keys off.
pub const FOREIGN_KEYS_ENFORCED: Query = Query::new("foreign_keys_enforced", &[], "is_on");
