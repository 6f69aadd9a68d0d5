//! A column's definition, and the statements that add and change one.

use typehop_plugin::{Domain, Kind};

use crate::{Sql, TableName, fill};

/// The parts of a column's definition, each in the target's own words.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ColumnSql {
    pub name: String,
    /// With its collation, if it has one.
    pub column_type: String,
    pub nullable: bool,
    /// The type is a collection or an override, which a dialect's `nullable_type` must not wrap.
    pub takes_no_wrapper: bool,
    /// The whole DEFAULT clause.
    pub default: Option<String>,
    /// Where the column's counter starts.
    pub identity: Option<i128>,
}

/// A column's clauses, as templates name them.
struct Clauses {
    plain_type: String,
    default: String,
    null: String,
}

impl Sql {
    /// The column as CREATE TABLE has it.
    pub fn definition(&self, table: &TableName, column: &ColumnSql) -> String {
        let Clauses { plain_type, default, null } = self.clauses(column);
        let column_type = match column.identity {
            Some(start) => self.counted_type(table, &column.name, &plain_type, start),
            None => plain_type,
        };
        let name = self.name(&column.name);
        let values: [(&str, &str); 4] =
            [("column", &name), ("type", &column_type), ("default", &default), ("null", &null)];
        fill(self.syntax().get_column(), &values)
    }

    /// As `definition`, with the clause that computes it. Not every database lets such a column say NULL.
    pub(crate) fn computed_definition(&self, column: &ColumnSql, computation: &str) -> String {
        let Clauses { plain_type, null, .. } = self.clauses(column);
        let null = if column.nullable { "" } else { &null };
        format!("{} {plain_type} {computation}{null}", self.name(&column.name))
    }

    /// Empty if the dialect cannot add a column.
    pub fn add_column(&self, table: &TableName, column: &ColumnSql) -> Vec<String> {
        self.alter(self.syntax().get_add_column(), table, column)
    }

    /// Empty if the dialect cannot change a column in place.
    pub fn modify_column(&self, table: &TableName, column: &ColumnSql) -> Vec<String> {
        let mut statements = self.alter(self.syntax().get_modify_column(), table, column);
        if self.remakes_columns() && !column.nullable {
            statements.extend(self.alter(self.syntax().get_set_not_null(), table, column));
        }
        statements
    }

    /// Whether `modify_column` fills a new column and drops the old one.
    pub(crate) fn remakes_columns(&self) -> bool {
        self.syntax().get_modify_column().contains("{scratch}")
    }

    /// Empty unless the dialect has a statement just for that.
    pub fn lengthen_column(&self, table: &TableName, column: &ColumnSql) -> Vec<String> {
        self.alter(self.syntax().get_lengthen_column(), table, column)
    }

    /// Empty if the dialect cannot do it in place.
    pub fn drop_not_null(&self, table: &TableName, column: &ColumnSql) -> Vec<String> {
        self.alter(self.syntax().get_drop_not_null(), table, &ColumnSql { nullable: true, ..column.clone() })
    }

    /// Whether a column of this domain can have a counter: an integer can, and so can what stands in for one.
    pub(crate) fn can_count(&self, domain: Option<&Domain>) -> bool {
        let integers_are_decimals = || {
            let integer = self.mapper().write(&typehop_types::value_of(&Domain::integer(32)));
            integer.is_ok_and(|written| written.domain.is_some_and(|d| d.kind == Kind::Decimal))
        };
        !self.syntax().get_identity().is_empty()
            && domain.is_some_and(|domain| match domain.kind {
                Kind::Integer => true,
                Kind::Decimal => (domain.scale == Some(0) || domain.significant.is_some()) && integers_are_decimals(),
                _ => false,
            })
    }

    pub(crate) fn counted_type(&self, table: &TableName, column: &str, plain_type: &str, start: i128) -> String {
        let start = start.to_string();
        self.about_column(self.syntax().get_identity(), table, column, &[("type", plain_type), ("start", &start)])
            .concat()
    }

    fn alter(&self, template: &str, table: &TableName, column: &ColumnSql) -> Vec<String> {
        let Clauses { plain_type, default, null } = self.clauses(column);
        let definition = self.definition(table, column);
        let scratch_name = self.derived_name(&column.name, "_TYPEHOP");
        let scratch = self.name(&scratch_name);
        let scratch_text = self.text(&scratch_name);
        let values: [(&str, &str); 6] = [
            ("definition", &definition),
            ("type", &plain_type),
            ("default", &default),
            ("null", &null),
            ("scratch", &scratch),
            ("scratch_text", &scratch_text),
        ];
        self.about_column(template, table, &column.name, &values)
    }

    fn clauses(&self, column: &ColumnSql) -> Clauses {
        let syntax = self.syntax();
        let spaced = |clause: &str| if clause.is_empty() { String::new() } else { format!(" {clause}") };
        // A type that was kept from its source may have the wrapper already.
        let opening = syntax.get_nullable_type().split("{type}").next().unwrap_or_default();
        let needs_wrapper = column.nullable && (opening.is_empty() || !column.column_type.contains(opening));
        let wrapper = if needs_wrapper && !column.takes_no_wrapper { syntax.get_nullable_type() } else { "{type}" };
        Clauses {
            plain_type: fill(wrapper, &[("type", &column.column_type)]),
            default: spaced(column.default.as_deref().unwrap_or_default()),
            null: spaced(if column.nullable { syntax.get_null() } else { syntax.get_not_null() }),
        }
    }
}
