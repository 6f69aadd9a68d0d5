//! The statements and clauses that make a key or an index with all that it says.

use crate::{Index, IndexClauses, IndexKey, IndexPart, Sql, TableName};

impl Sql {
    /// For an index that has clauses, or is no constraint.
    pub(crate) fn whole_index(&self, table: &TableName, index: &Index) -> Vec<String> {
        let syntax = self.syntax();
        let clauses = &index.clauses;
        let fits_a_constraint = |part: &IndexPart| match &part.key {
            IndexKey::Column(name) => IndexPart { without_overlaps: false, ..part.clone() } == IndexPart::of(name),
            IndexKey::Expression(_) => false,
        };
        let is_constraint = index.unique
            && !index.is_bare
            && clauses.predicate.is_none()
            && clauses.parts.iter().all(fits_a_constraint);
        if is_constraint && !syntax.get_add_constraint().is_empty() {
            return self.about_table(syntax.get_add_constraint(), table, &[("constraint", &self.unique(index))]);
        }
        let name = self.name(index.name.as_deref().unwrap_or_default());
        let parts = self.parts(&index.columns, clauses);
        let mut values =
            vec![("name", &*name), ("columns", &parts), ("unique", if index.unique { "UNIQUE " } else { "" })];
        values.extend(clauses.method.as_deref().map(|method| ("method", method)));
        let template =
            if clauses.method.is_some() { syntax.get_create_index_using() } else { syntax.get_create_index() };
        let mut statements = self.about_table(template, table, &values);
        if let Some(last) = statements.last_mut() {
            *last += &self.after_parts(clauses, nulls_clause(clauses));
        }
        statements
    }

    /// A clause of CREATE TABLE.
    pub(crate) fn unique(&self, index: &Index) -> String {
        let clauses = &index.clauses;
        let parts = self.parts(&index.columns, clauses);
        let unique = format!("UNIQUE{} ({parts}){}", nulls_clause(clauses), self.after_parts(clauses, ""));
        self.constraint(index.name.as_deref(), &unique)
    }

    pub(crate) fn constraint(&self, name: Option<&str>, body: &str) -> String {
        name.map_or_else(|| body.to_owned(), |name| format!("CONSTRAINT {} {body}", self.name(name)))
    }

    pub(crate) fn parts(&self, columns: &[String], clauses: &IndexClauses) -> String {
        if clauses.parts.is_empty() {
            return self.names(columns);
        }
        clauses.parts.iter().map(|part| self.part(part)).collect::<Vec<_>>().join(", ")
    }

    fn part(&self, part: &IndexPart) -> String {
        let key = match (&part.key, part.prefix) {
            (IndexKey::Column(name), None) => self.name(name),
            (IndexKey::Column(name), Some(length)) => format!("{}({length})", self.name(name)),
            (IndexKey::Expression(expression), _) => format!("({})", expression.sql),
        };
        let collation = part.collation.as_ref().map(|name| format!("COLLATE {name}"));
        let words = [
            Some(key.as_str()),
            collation.as_deref(),
            part.operator_class.as_deref(),
            part.descending.then_some("DESC"),
            part.nulls_first.map(|first| if first { "NULLS FIRST" } else { "NULLS LAST" }),
            part.without_overlaps.then_some("WITHOUT OVERLAPS"),
        ];
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// A constraint says how it takes `nulls` before its parts, and an index after them.
    pub(crate) fn after_parts(&self, clauses: &IndexClauses, nulls: &str) -> String {
        let mut text = String::new();
        if !clauses.included.is_empty() {
            text += &format!(" INCLUDE ({})", self.names(&clauses.included));
        }
        text += nulls;
        text.extend(clauses.options.iter().map(|options| format!(" {options}")));
        text.extend(clauses.predicate.iter().map(|predicate| format!(" WHERE {}", predicate.sql)));
        text + clauses.deferral.clause()
    }
}

fn nulls_clause(clauses: &IndexClauses) -> &'static str {
    if clauses.nulls_not_distinct { " NULLS NOT DISTINCT" } else { "" }
}
