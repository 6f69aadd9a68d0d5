//! A table's indexes and foreign keys. `key` is its schema and its name.

use typehop_connector::{SqlSession, ask_texts};
use typehop_findings::Result;
use typehop_schema::{ForeignKey, Index, ReferentialAction, Table, TableName};
use typehop_types::server::mysql::{FOREIGN_KEY_ACTIONS, FOREIGN_KEYS, INDEXES};

pub(super) fn add_indexes(database: &mut dyn SqlSession, key: &[&str], table: &mut Table) -> Result<()> {
    let parts = ask_texts::<5>(database, INDEXES, key)?;
    for parts in parts.chunk_by(|[one, ..], [other, ..]| one == other) {
        let [name, non_unique, _, _, method] = &parts[0];
        let columns: Vec<_> = parts.iter().map(|[_, _, column, ..]| column.clone()).collect();
        let is_plain = matches!(method.as_str(), "BTREE" | "HASH") && !columns.iter().any(String::is_empty);
        let unique = non_unique == "0";
        let has_prefix = parts.iter().any(|[.., prefix, _]| !prefix.is_empty());
        if name == "PRIMARY" {
            table.primary_key = columns;
        } else if is_plain && !has_prefix {
            table.indexes.push(Index::new(Some(name.clone()), columns, unique));
        } else {
            table.left_out.push(Index::new(Some(name.clone()), columns, unique).label());
        }
    }
    Ok(())
}

pub(super) fn add_foreign_keys(database: &mut dyn SqlSession, key: &[&str], table: &mut Table) -> Result<()> {
    let parts = ask_texts::<5>(database, FOREIGN_KEYS, key)?;
    let actions = if parts.is_empty() { Vec::new() } else { ask_texts::<3>(database, FOREIGN_KEY_ACTIONS, key)? };
    for parts in parts.chunk_by(|[one, ..], [other, ..]| one == other) {
        let [name, _, schema, parent, _] = &parts[0];
        let [_, on_delete, on_update] = actions.iter().find(|[of, ..]| of == name).cloned().unwrap_or_default();
        // RESTRICT is what the server reports for a key that says nothing, and the two are one here.
        let action = |words: &str| {
            if words == "RESTRICT" { ReferentialAction::NoAction } else { ReferentialAction::parse(words) }
        };
        let schema = if schema == key[0] { table.name.schema.clone() } else { Some(schema.clone()) };
        table.foreign_keys.push(ForeignKey {
            name: Some(name.clone()),
            columns: parts.iter().map(|[_, column, ..]| column.clone()).collect(),
            parent: TableName { schema, name: parent.clone() },
            parent_columns: parts.iter().map(|[.., column]| column.clone()).collect(),
            on_delete: action(&on_delete),
            on_update: action(&on_update),
            ..ForeignKey::default()
        });
    }
    Ok(())
}
