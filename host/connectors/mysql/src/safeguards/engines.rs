//! Which tables have no transactions, and which views show such tables.

use std::collections::BTreeSet;

use typehop_connector::{SqlSession, ask_texts, mentions};
use typehop_findings::Result;
use typehop_schema::TableName;
use typehop_types::server::mysql::{VIEWS, WITHOUT_TRANSACTIONS};

use crate::catalog::schema_or_own;

/// The names of a schema's tables that have no transactions.
pub(super) fn plain_tables(database: &mut dyn SqlSession, schema: Option<&str>) -> Result<Vec<String>> {
    let schema = schema_or_own(database, schema)?;
    Ok(ask_texts::<1>(database, WITHOUT_TRANSACTIONS, &[&schema])?.concat())
}

/// Each of a schema's views, and its definition. That is empty if the user may not see it.
pub(super) fn views(database: &mut dyn SqlSession, schema: Option<&str>) -> Result<Vec<[String; 2]>> {
    let schema = schema_or_own(database, schema)?;
    ask_texts(database, VIEWS, &[&schema])
}

/// Those of the tables that have no transactions, or are views that may show such a table.
pub(super) fn without_transactions(database: &mut dyn SqlSession, tables: &[TableName]) -> Result<Vec<TableName>> {
    let mut found = Vec::new();
    for schema in BTreeSet::from_iter(tables.iter().map(|table| &table.schema)) {
        let mut names = plain_tables(database, schema.as_deref())?;
        let mut others = if names.is_empty() { Vec::new() } else { views(database, schema.as_deref())? };
        let shows_any = |sql: &str, names: &[String]| sql.is_empty() || names.iter().any(|name| mentions(sql, name));
        while let Some(at) = others.iter().position(|[_, sql]| shows_any(sql, &names)) {
            let [name, _] = others.swap_remove(at);
            names.push(name);
        }
        found.extend(tables.iter().filter(|table| table.schema == *schema && names.contains(&table.name)).cloned());
    }
    Ok(found)
}
