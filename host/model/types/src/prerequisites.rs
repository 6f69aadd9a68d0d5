//! Types that a database has only after a statement, such as those of an extension.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use typehop_findings::Result;
use typehop_plugin::{Domain, Prerequisite};

use crate::{Mapper, NativeRow};

impl Mapper {
    /// Asks the server whether it can have its types for these custom domains, beside tables of these names. From then
    /// on, those that it cannot have are passed over. `has_row` runs a query.
    pub fn learn_what_is_possible(
        &self,
        domains: &HashSet<Domain>,
        tables: &[&str],
        mut has_row: impl FnMut(&str) -> Result<bool>,
    ) -> Result<()> {
        let mut answers = HashMap::new();
        for (row, domain) in domains.iter().flat_map(|domain| self.rows_for(domain).map(move |row| (row, domain))) {
            let needs = self.unmet(row);
            let of_limits = limit_queries(row, domain).map(|(_, query)| query);
            for query in needs.and_then(|needs| needs.possible_if.clone()).into_iter().chain(of_limits) {
                if let Entry::Vacant(unasked) = answers.entry(query) {
                    let answer = has_row(unasked.key())?;
                    unasked.insert(answer);
                }
            }
            let is_taken = |name: &String| tables.iter().any(|table| table.eq_ignore_ascii_case(name));
            if let Some(needs) = needs.filter(|needs| needs.names.iter().any(is_taken)) {
                answers.insert(needs.statement.clone(), false);
            }
        }
        self.possible().extend(answers);
        Ok(())
    }

    /// What a type needs, whether or not this database has it.
    pub fn needs(&self, column_type: &str) -> Option<&Prerequisite> {
        self.lineage().natives.innermost_row(column_type)?.native.needs.as_ref()
    }

    /// The statement that must run before a column of this type is made.
    pub fn prerequisite(&self, column_type: &str) -> Option<&str> {
        Some(&self.unmet(self.lineage().natives.innermost_row(column_type)?)?.statement)
    }

    /// A type for this custom domain that the server cannot have, with what that would need.
    pub fn impossible_type(&self, domain: &Domain) -> Option<(String, &Prerequisite)> {
        self.rows_for(domain).find_map(|row| Some((row.name(), self.impossible(row)?)))
    }

    /// What a type needs, if that is known not to work.
    pub fn impossible<'a>(&self, row: &'a NativeRow) -> Option<&'a Prerequisite> {
        let needs = row.native.needs.as_ref()?;
        needs.possible_if.iter().chain([&needs.statement]).any(|sql| self.is_refused(sql)).then_some(needs)
    }

    /// One of a custom domain's limits that the server does not know, such as `srid 4979`.
    pub fn unknown_limit(&self, domain: &Domain) -> Option<String> {
        let mut queries = self.rows_for(domain).flat_map(|row| limit_queries(row, domain));
        queries.find(|(_, query)| self.is_refused(query)).map(|(limit, _)| limit)
    }

    fn is_refused(&self, sql: &str) -> bool {
        self.possible().get(sql) == Some(&false)
    }

    fn rows_for<'a>(&'a self, domain: &Domain) -> impl Iterator<Item = &'a NativeRow> + use<'a> {
        let name = domain.name.clone();
        let rows = self.lineage().natives.rows().iter();
        rows.filter(move |row| name.is_some() && row.native.domain.name == name && row.is_available(self.context()))
    }

    /// The type with the schema that this database has it in, if that is needed, and with no other.
    pub(crate) fn as_installed(&self, column_type: String) -> String {
        let row = self.lineage().natives.innermost_row(&column_type);
        let Some(row) = row.filter(|row| row.native.needs.is_some()) else { return column_type };
        let name_end = column_type.find('(').unwrap_or(column_type.len());
        let name_start = column_type[..name_end].rfind('.').map_or(0, |dot| dot + 1);
        let bare = &column_type[name_start..];
        match (self.installed_under(row), self.syntax().get_default_schema()) {
            (Some(schema), _) => format!("{schema}{bare}"),
            // A session may not look in the schema that the statement is about to put it in.
            (None, usual) if !usual.is_empty() && !self.context().type_list.is_empty() => format!("{usual}.{bare}"),
            _ => bare.to_owned(),
        }
    }

    fn unmet<'a>(&self, row: &'a NativeRow) -> Option<&'a Prerequisite> {
        let needs = row.native.needs.as_ref()?;
        self.installed_under(row).is_none().then_some(needs)
    }

    /// What stands before the type's name in the server's list: a schema and its dot, or nothing.
    fn installed_under(&self, row: &NativeRow) -> Option<&str> {
        let name = row.name();
        let schemas = self.context().type_list.iter().filter_map(|listed| {
            let (schema, own) = listed.split_at(listed.rfind('.').map_or(0, |dot| dot + 1));
            own.eq_ignore_ascii_case(&name).then_some(schema)
        });
        schemas.min_by_key(|schema| schema.len())
    }
}

/// Each of the domain's limits that the type has a query for, in words, with that query. A plugin's own facet of the same
/// name counts too, because its rules may make a limit of it.
fn limit_queries<'a>(row: &'a NativeRow, domain: &'a Domain) -> impl Iterator<Item = (String, String)> + 'a {
    row.native.limits_known_if.iter().filter_map(|(name, query)| {
        let value = domain.limits.get(name).or(domain.extra.get(name))?;
        let is_a_word = value.chars().all(|character| character.is_ascii_alphanumeric());
        is_a_word.then(|| (format!("{name} {value}"), query.replace("{value}", value)))
    })
}
