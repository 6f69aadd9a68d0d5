//! A table's expressions, once the whole script is known.

use std::collections::HashSet;

use typehop_schema::{Column, DefaultValue, Expression, IndexKey, Lexer, Table};

use crate::cursor::GARBLED;

/// Finds the columns that each expression reads, and what stands in its way.
pub(crate) struct Settler<'a> {
    pub lexer: &'a Lexer,
    pub keeps_expressions: bool,
    /// The script's routines, sequences and types other than enums, by name in lower case.
    pub not_made: HashSet<String>,
}

impl Settler<'_> {
    /// `former` are the columns as they were before they were renamed or dropped.
    pub fn settle(&self, table: &mut Table, former: &[Column]) {
        let columns = table.columns.clone();
        for column in &mut table.columns {
            if let (true, Some(DefaultValue::Expression(sql))) = (self.keeps_expressions, &column.default) {
                let is_readable = !sql.contains(GARBLED) && !sql.is_empty();
                column.default_sql = is_readable.then(|| Expression { sql: sql.clone(), ..Expression::default() });
            }
        }
        let of_columns = table.columns.iter_mut().flat_map(|column| {
            column.default_sql.iter_mut().chain(column.computation.iter_mut().map(|it| &mut it.expression))
        });
        let of_indexes = table.special_indexes.iter_mut().flat_map(|index| {
            let parts = index.clauses.parts.iter_mut().filter_map(|part| match &mut part.key {
                IndexKey::Expression(expression) => Some(expression),
                IndexKey::Column(_) => None,
            });
            parts.chain(&mut index.clauses.predicate)
        });
        let of_checks = table.checks.iter_mut().map(|check| &mut check.condition);
        for expression in of_columns.chain(of_indexes).chain(of_checks) {
            let lowered = expression.sql.to_lowercase();
            let changed = Expression::new(&expression.sql, self.lexer, former).columns.pop();
            let mut words = lowered.split(|c: char| !c.is_alphanumeric() && !"_$".contains(c));
            let needed = words.find(|word| self.not_made.contains(*word));
            let obstacle = changed
                .map(|name| format!("the script renames or drops column {name}"))
                .or_else(|| needed.map(|name| format!("it needs {name}")))
                .or(expression.obstacle.take());
            *expression = Expression { obstacle, ..Expression::new(expression.sql.clone(), self.lexer, &columns) };
        }
    }
}
