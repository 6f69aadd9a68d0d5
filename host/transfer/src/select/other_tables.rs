//! The tables that no binding names.

use std::collections::HashMap;

use typehop_connector::Connector;
use typehop_findings::Result;
use typehop_schema::{TableName, alike};

use super::choice::TableChoice;
use super::finder::find_tables;

/// Those that the user's names and patterns choose. `chosen` is the answer of a source that applies them itself.
/// A bound table is given the spelling that the others have for it, so that their foreign keys find it.
pub fn other_tables(
    source: &mut dyn Connector,
    choice: &TableChoice,
    chosen: Option<Vec<TableName>>,
    bound: &[TableName],
    taken: Vec<&mut TableName>,
) -> Result<Vec<TableName>> {
    // A binding of a query has a name that the source may not know.
    let is_unbound = |text: &&String| !bound.iter().any(|name| alike(&name.to_string(), text));
    let unbound = |texts: &[String]| texts.iter().filter(is_unbound).cloned().collect();
    let rest = TableChoice { tables: unbound(&choice.tables), exclude: unbound(&choice.exclude), ..choice.clone() };
    let names = match chosen {
        Some(chosen) => chosen,
        None if rest.tables.is_empty() && !choice.tables.is_empty() => Vec::new(),
        None => find_tables(source, &rest)?,
    };
    let mut spellings = HashMap::new();
    for name in bound {
        spellings.insert(without_own_schema(source, name)?, None);
    }
    let mut others = Vec::new();
    for name in names {
        match spellings.get_mut(&without_own_schema(source, &name)?) {
            Some(spelling) => *spelling = Some(name),
            None => others.push(name),
        }
    }
    for name in taken {
        if let Some(Some(spelling)) = spellings.get(&without_own_schema(source, name)?) {
            name.clone_from(spelling);
        }
    }
    Ok(others)
}

fn without_own_schema(source: &mut dyn Connector, name: &TableName) -> Result<TableName> {
    let bare = TableName::new(&name.name);
    let is_own =
        name.schema.is_some() && !source.spans_schemas() && source.place_of(name)? == source.place_of(&bare)?;
    Ok(if is_own { bare } else { name.clone() })
}
