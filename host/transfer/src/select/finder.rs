//! Looks up the user's names and patterns in a source that lists its tables a schema at a time.

use std::collections::{BTreeMap, HashSet};

use typehop_connector::Connector;
use typehop_findings::{Error, Result};
use typehop_schema::{TableName, alike, matches_wildcards, position_by_name, split_name};

use super::choice::TableChoice;
use super::patterns::{is_among, patterns_in, refuse_idle};
use super::schemas::matching_schemas;
use crate::staging_names::staging_suffix;
use crate::state::is_state_table;

/// Each once, in the order in which they were asked for.
pub fn find_tables(source: &mut dyn Connector, choice: &TableChoice) -> Result<Vec<TableName>> {
    let mut finder = Finder { source, listings: BTreeMap::new() };
    let mut names = match choice.tables.as_slice() {
        [] => finder.listing(None)?.to_vec(),
        texts => texts.iter().map(|text| finder.find(text)).collect::<Result<Vec<_>>>()?.concat(),
    };
    let excluded = patterns_in(source, &choice.exclude, &names)?;
    refuse_idle(source, &excluded, &names)?;
    let mut seen = HashSet::new();
    names.retain(|name| !is_among(&excluded, name) && seen.insert(name.clone()));
    Ok(names)
}

struct Finder<'a> {
    source: &'a mut dyn Connector,
    listings: BTreeMap<Option<String>, Vec<TableName>>,
}

impl Finder<'_> {
    fn listing(&mut self, schema: Option<&str>) -> Result<&[TableName]> {
        let key = schema.map(String::from);
        if !self.listings.contains_key(&key) {
            let mut tables = self.source.tables(schema)?;
            tables.retain(|table| staging_suffix(&table.name).is_none() && !is_state_table(table));
            self.listings.insert(key.clone(), tables);
        }
        Ok(&self.listings[&key])
    }

    /// A table's own name wins over reading it as a pattern, or as a schema and a name.
    fn find(&mut self, text: &str) -> Result<Vec<TableName>> {
        let whole = TableName::new(text);
        let split = split_name(text);
        let mut found = self.find_in_schema(&whole)?;
        if found.is_empty() && split != whole {
            for schema in matching_schemas(self.source, split.schema.clone())? {
                found.extend(self.find_in_schema(&TableName { schema, name: split.name.clone() })?);
            }
        }
        if found.is_empty() {
            let known = self.listing(split.schema.as_deref())?.iter().map(ToString::to_string);
            return Err(Error::failed(format!("the source has no table `{text}`"))
                .suggest(text, known)
                .hint("`typehop describe SOURCE` lists its tables"));
        }
        Ok(found)
    }

    fn find_in_schema(&mut self, wanted: &TableName) -> Result<Vec<TableName>> {
        let listing = self.listing(wanted.schema.as_deref())?;
        if let Some(at) = position_by_name(listing.iter().map(|table| table.name.as_str()), &wanted.name) {
            let namesakes = listing.iter().filter(|table| alike(&table.name, &wanted.name)).count();
            if listing[at].name != wanted.name && namesakes > 1 {
                return Err(Error::usage(format!("{namesakes} tables are named `{wanted}` but for letter case"))
                    .hint("spell the name as the database has it"));
            }
            return Ok(vec![listing[at].clone()]);
        }
        if wanted.name.contains(['*', '?']) {
            return Ok(listing.iter().filter(|table| matches_wildcards(&wanted.name, &table.name)).cloned().collect());
        }
        // A view is not listed, but can be named. Only SQL makes one.
        let is_view = self.source.as_sql_session().is_some() && self.source.exists(wanted)?;
        Ok(if is_view { vec![wanted.clone()] } else { Vec::new() })
    }
}
