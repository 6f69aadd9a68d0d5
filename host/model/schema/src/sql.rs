//! One dialect's names and small statements.

use std::collections::HashSet;
use std::sync::Arc;

use typehop_plugin::{Case, Syntax};
use typehop_types::Mapper;

use crate::quoting::{is_plain, qualified};
use crate::{Table, TableName, alike, quote_exact, reserved, statements, string_literal};

/// Writes SQL for one dialect, under one connection's attributes.
#[derive(Clone)]
pub struct Sql {
    mapper: Mapper,
    reserved: Arc<HashSet<String>>,
    /// A plain name goes without quotes even though the database will fold its case.
    lets_names_fold: bool,
}

impl Sql {
    pub fn new(mapper: &Mapper) -> Self {
        let own = mapper.syntax().reserved_words().map(str::to_ascii_uppercase);
        let reserved = Arc::new(own.chain(reserved::everywhere().map(String::from)).collect());
        Self { mapper: mapper.clone(), reserved, lets_names_fold: false }
    }

    /// Quotes as Hop does, where letter case alone is no reason to.
    pub(crate) fn letting_names_fold(mapper: &Mapper) -> Self {
        Self { lets_names_fold: true, ..Self::new(mapper) }
    }

    pub fn mapper(&self) -> &Mapper {
        &self.mapper
    }

    pub fn syntax(&self) -> &Syntax {
        self.mapper.syntax()
    }

    pub(crate) fn flag(&self, attribute: &str) -> Option<bool> {
        self.mapper.context().flag(attribute)
    }

    pub(crate) fn is_reserved(&self, name: &str) -> bool {
        self.reserved.contains(&name.to_ascii_uppercase())
    }

    /// The name, in quotes if the database would otherwise fold, reject or misread it.
    pub fn name(&self, name: &str) -> String {
        let would_fold = match self.syntax().get_unquoted_case() {
            Case::Upper => name.contains(|c: char| c.is_ascii_lowercase()),
            Case::Lower => name.contains(|c: char| c.is_ascii_uppercase()),
            _ => false,
        };
        let needs_quotes = !is_plain(name)
            || (would_fold && !self.lets_names_fold)
            || self.syntax().get_always_quote()
            || self.flag("QUOTE_ALL_FIELDS") == Some(true)
            || self.is_reserved(name);
        if needs_quotes { quote_exact(self.syntax(), name) } else { name.to_owned() }
    }

    pub fn names(&self, names: &[String]) -> String {
        names.iter().map(|name| self.name(name)).collect::<Vec<_>>().join(", ")
    }

    pub fn table(&self, table: &TableName) -> String {
        qualified(table, |name| self.name(name))
    }

    pub fn text(&self, text: &str) -> String {
        string_literal(self.syntax(), text)
    }

    /// Whether the database takes two stored names for one.
    pub fn same_name(&self, a: &str, b: &str) -> bool {
        a == b || (self.syntax().get_names_ignore_case() && alike(a, b))
    }

    /// Fills a template about a table. `{qualified_text}` is its name in SQL, as a literal; `{name_text}` and
    /// `{schema_text}` are the parts of that name as stored.
    pub fn about_table(&self, template: &str, table: &TableName, values: &[(&str, &str)]) -> Vec<String> {
        let quoted = self.table(table);
        let qualified_text = self.text(&quoted);
        let name_text = self.text(&table.name);
        let schema_text = table.schema.as_deref().map_or_else(|| "NULL".to_owned(), |schema| self.text(schema));
        let own: [(&str, &str); 5] = [
            ("table", &quoted),
            ("qualified_text", &qualified_text),
            ("table_text", &qualified_text),
            ("name_text", &name_text),
            ("schema_text", &schema_text),
        ];
        statements(template, &[values, &own].concat())
    }

    /// Fills one of a session's queries. There `{table_text}` is the stored name, and no schema is an empty one.
    pub fn session_query(&self, template: &str, table: &TableName) -> String {
        let name = self.text(&table.name);
        let schema = self.text(table.schema.as_deref().unwrap_or_default());
        self.about_table(template, table, &[("table_text", &name), ("schema_text", &schema)]).join(";\n")
    }

    /// The query for the statements that make a table again. `last` is its counter's last value.
    pub fn stored_definitions(&self, table: &TableName, last: i128) -> String {
        self.about_table(self.syntax().get_stored_definitions(), table, &[("last", &last.to_string())]).concat()
    }

    pub(crate) fn about_column(
        &self,
        template: &str,
        table: &TableName,
        column: &str,
        values: &[(&str, &str)],
    ) -> Vec<String> {
        let quoted = self.name(column);
        let text = self.text(column);
        self.about_table(template, table, &[values, &[("column", &quoted), ("column_text", &text)]].concat())
    }

    pub fn create_schema(&self, name: &str) -> Vec<String> {
        statements(self.syntax().get_create_schema(), &[("name", &self.name(name)), ("name_text", &self.text(name))])
    }

    pub fn drop_table(&self, table: &TableName) -> Vec<String> {
        self.about_table(self.syntax().get_drop_table(), table, &[])
    }

    /// Renames a table within its schema.
    pub fn rename_table(&self, from: &TableName, to: &TableName) -> Vec<String> {
        let name = self.name(&to.name);
        let table = self.table(to);
        let text = self.text(&to.name);
        let values: [(&str, &str); 3] = [("new_name", &name), ("new_table", &table), ("new_name_text", &text)];
        self.about_table(self.syntax().get_rename_table(), from, &values)
    }

    /// What lets rows bring their own identity values, or ends that. Nothing if the table has no such column.
    pub fn identity_insert(&self, table: &Table, on: bool) -> Vec<String> {
        let template =
            if on { self.syntax().get_identity_insert_on() } else { self.syntax().get_identity_insert_off() };
        let counted = table.columns.iter().find(|column| column.identity.is_some());
        counted.map(|column| self.about_column(template, &table.name, &column.name, &[])).unwrap_or_default()
    }

    pub fn restart_identity(&self, table: &TableName, column: &str, next: i128) -> Vec<String> {
        let (last, next) = (next.saturating_sub(1).to_string(), next.to_string());
        self.about_column(self.syntax().get_restart_identity(), table, column, &[("next", &next), ("last", &last)])
    }
}
