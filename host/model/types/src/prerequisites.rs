//! Types that a database has only after a statement, such as those of an extension.

use std::collections::{HashMap, HashSet};

use typehop_findings::Result;
use typehop_plugin::Prerequisite;

use crate::{Mapper, NativeRow};

impl Mapper {
    /// Asks the server whether it can have its types for these value types, which are named as in a custom domain.
    /// From then on, those that it cannot have are passed over. `has_row` runs a query.
    pub fn learn_what_is_possible(
        &self,
        value_types: &HashSet<String>,
        mut has_row: impl FnMut(&str) -> Result<bool>,
    ) -> Result<()> {
        let mut answers = HashMap::new();
        for row in self.lineage().natives.rows() {
            if row.native.domain.name.as_ref().is_some_and(|name| value_types.contains(name))
                && let Some(query) = self.unmet(row).and_then(|needs| needs.possible_if.as_ref())
                && !answers.contains_key(query)
            {
                answers.insert(query.clone(), has_row(query)?);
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

    /// A type for this value type that the server cannot have, with the statement that it would need.
    pub fn impossible_type(&self, value_type: &str) -> Option<(String, &str)> {
        let rows = self.lineage().natives.rows().iter();
        let mut own = rows.filter(|row| row.native.domain.name.as_deref() == Some(value_type));
        own.find_map(|row| Some((row.name(), self.impossible(row)?)))
    }

    /// The statement that a type needs, if the server has said that it would not work.
    pub fn impossible<'a>(&self, row: &'a NativeRow) -> Option<&'a str> {
        let needs = row.native.needs.as_ref()?;
        (self.possible().get(needs.possible_if.as_ref()?) == Some(&false)).then_some(&needs.statement)
    }

    /// The type with the schema that this database has it in, if that is needed, and with no other.
    pub(crate) fn as_installed(&self, column_type: String) -> String {
        let row = self.lineage().natives.innermost_row(&column_type);
        let Some(row) = row.filter(|row| row.native.needs.is_some()) else { return column_type };
        let name_end = column_type.find('(').unwrap_or(column_type.len());
        let name_start = column_type[..name_end].rfind('.').map_or(0, |dot| dot + 1);
        format!("{}{}", self.installed_under(row).unwrap_or_default(), &column_type[name_start..])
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
