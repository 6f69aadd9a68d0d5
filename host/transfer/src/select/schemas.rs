//! The schemas that a user's patterns stand for.

use std::collections::BTreeSet;

use typehop_connector::{Connector, ObjectCatalog, Role};
use typehop_findings::Result;
use typehop_schema::{matches_wildcards, split_name};

use super::choice::TableChoice;
use crate::source_table::SourceTable;

/// Whether a chosen pattern has a wildcard for its schema.
pub(crate) fn spans_schemas(choice: &TableChoice) -> bool {
    choice.tables.iter().any(|text| split_name(text).schema.is_some_and(|schema| schema.contains(['*', '?'])))
}

/// `None` is the source's own, here and below.
pub fn matching_schemas(source: &mut dyn Connector, pattern: Option<String>) -> Result<Vec<Option<String>>> {
    let Some(wildcards) = pattern.as_ref().filter(|pattern| pattern.contains(['*', '?'])) else {
        return Ok(vec![pattern]);
    };
    let Some(session) = source.as_sql_session() else { return Ok(vec![pattern]) };
    let schemas = ObjectCatalog::read(session, Role::Source, |catalog| Ok(catalog.schemas.clone()))?;
    let is_matched = |name: &String| matches_wildcards(wildcards, name);
    let others = schemas.beside.into_iter().chain(schemas.apart).filter(is_matched).map(Some);
    Ok(schemas.own.is_some_and(|own| is_matched(&own)).then_some(None).into_iter().chain(others).collect())
}

/// The tables of the source's own schema are named without it, and so must be the keys that point at them.
pub fn name_own_parents(source: &mut dyn Connector, source_tables: &mut [SourceTable]) -> Result<()> {
    let Some(session) = source.as_sql_session() else { return Ok(()) };
    let own = ObjectCatalog::read(session, Role::Source, |catalog| Ok(catalog.schemas.own.clone()))?;
    let is_bare: BTreeSet<String> =
        source_tables.iter().filter(|it| it.table.name.schema.is_none()).map(|it| it.table.name.name.clone()).collect();
    for key in source_tables.iter_mut().flat_map(|it| &mut it.table.foreign_keys) {
        if key.parent.schema == own && is_bare.contains(&key.parent.name) {
            key.parent.schema = None;
        }
    }
    Ok(())
}

pub fn whole_schemas(source: &mut dyn Connector, choice: &TableChoice) -> Result<BTreeSet<Option<String>>> {
    if source.spans_schemas() || (choice.tables.is_empty() && choice.query.is_none()) {
        return Ok(BTreeSet::from([None]));
    }
    let mut schemas = BTreeSet::new();
    for pattern in choice.tables.iter().map(|text| split_name(text)).filter(|pattern| pattern.name == "*") {
        schemas.extend(matching_schemas(source, pattern.schema)?);
    }
    Ok(schemas)
}
