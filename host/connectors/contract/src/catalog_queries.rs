//! What the catalogs of all databases have in common.

use std::collections::{BTreeSet, HashSet};

use typehop_findings::{Error, Result};
use typehop_schema::{Column, Table, TableName};
use typehop_types::server::Query;

use crate::declared_queries::ask;
use crate::scan::QUERY;
use crate::sql_session::SqlSession;

/// The table that a query's columns make. They are read by name, so no two may share one.
pub fn query_table(columns: Vec<Column>) -> Result<Table> {
    if columns.is_empty() {
        return Err(Error::usage("the query returns no columns").hint("give a SELECT"));
    }
    let mut seen = HashSet::new();
    if let Some(repeated) = columns.iter().find(|column| !seen.insert(&column.name)) {
        return Err(
            Error::usage(format!("the query returns two columns named `{}`", repeated.name)).hint("rename one with AS")
        );
    }
    Ok(Table { name: TableName::new(QUERY), columns, ..Table::default() })
}

/// `Catalog::possible_children`, by a query for the schema and name of each table that refers into a schema.
/// Their `foreign_keys` must be known too, or their rows would be lost to a cascade that nobody had seen.
pub fn children_by_query(
    database: &mut dyn SqlSession,
    parents: &[TableName],
    [query, foreign_keys]: [Query; 2],
    schema_or_own: fn(&mut dyn SqlSession, Option<&str>) -> Result<String>,
) -> Result<Vec<TableName>> {
    let mut children = BTreeSet::new();
    for given in parents.iter().map(|parent| &parent.schema).collect::<BTreeSet<_>>() {
        let schema = schema_or_own(database, given.as_deref())?;
        for row in ask(database, query, &[&schema])? {
            database.mapper().server().needed(foreign_keys)?;
            if let [found, Some(name)] = row.as_slice() {
                let schema = if found.as_ref() == Some(&schema) { given } else { found };
                children.insert(TableName { schema: schema.clone(), name: name.clone() });
            }
        }
    }
    Ok(children.into_iter().collect())
}
