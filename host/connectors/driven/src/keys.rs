//! A table's primary key, foreign keys and indexes.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use tracing::debug;
use typehop_connector::Role;
use typehop_findings::Result;
use typehop_schema::{ForeignKey, Index, ReferentialAction, Table, TableName};

use crate::connection::Connection;
use crate::link::{Link, Metadata};
use crate::metadata::MetadataRow;

/// The columns of `getPrimaryKeys`.
mod primary {
    pub const COLUMN_NAME: usize = 4;
    pub const KEY_SEQ: usize = 5;
}

/// The columns of `getImportedKeys` and `getExportedKeys`.
mod foreign {
    pub const PKTABLE_SCHEM: usize = 2;
    pub const PKTABLE_NAME: usize = 3;
    pub const PKCOLUMN_NAME: usize = 4;
    pub const FKTABLE_SCHEM: usize = 6;
    pub const FKTABLE_NAME: usize = 7;
    pub const FKCOLUMN_NAME: usize = 8;
    pub const KEY_SEQ: usize = 9;
    pub const UPDATE_RULE: usize = 10;
    pub const DELETE_RULE: usize = 11;
    pub const FK_NAME: usize = 12;
}

/// The columns of `getIndexInfo`.
mod index {
    pub const NON_UNIQUE: usize = 4;
    pub const INDEX_NAME: usize = 6;
    pub const ORDINAL_POSITION: usize = 8;
    pub const COLUMN_NAME: usize = 9;
    pub const FILTER_CONDITION: usize = 13;
}

impl<L: Link> Connection<L> {
    /// `given` is the table's name as the caller wrote it.
    pub fn add_keys(&mut self, table: &mut Table, given: &TableName) -> Result<()> {
        let mut key = self.constraints(Metadata::PrimaryKey, &table.name, &mut table.left_out);
        key.sort_by_key(|row| row.number(primary::KEY_SEQ));
        table.primary_key = key.iter().map(|row| row.text(primary::COLUMN_NAME)).collect();
        if self.session.keys_only_sort && !table.primary_key.is_empty() {
            take_as_order(table, self.link.endpoint().role);
        }
        let references = self.constraints(Metadata::ForeignKey, &table.name, &mut table.left_out);
        table.foreign_keys = self.foreign_keys(references, given);
        self.add_indexes(table)
    }

    /// The tables, of any schema, that have a foreign key to one of these.
    pub fn children(&mut self, parents: &[TableName]) -> Result<Vec<TableName>> {
        if self.lists_by_queries() {
            return self.listed_children(parents);
        }
        let mut children = BTreeSet::new();
        for parent in parents {
            for row in self.constraints(Metadata::ReferringKey, parent, &mut Vec::new()) {
                let schema = self.schema_beside(parent, &row, foreign::FKTABLE_SCHEM);
                children.insert(TableName { schema, name: row.text(foreign::FKTABLE_NAME) });
            }
        }
        Ok(children.into_iter().collect())
    }

    /// Not every driver knows of keys and indexes, and some refuse to be asked of a view.
    fn constraints(&mut self, what: Metadata, table: &TableName, left_out: &mut Vec<String>) -> Vec<MetadataRow> {
        self.metadata(what, table.schema.as_deref(), Some(&table.name)).unwrap_or_else(|error| {
            left_out.push(format!("any {}, which the driver does not report", what.name()));
            debug!("{table}: {}", error.message);
            Vec::new()
        })
    }

    /// The schema in a row's column, named as `table` names it if it is the same. The catalog is the column before.
    fn schema_beside(&self, table: &TableName, row: &MetadataRow, column: usize) -> Option<String> {
        let reported = row.get(column - usize::from(self.about.catalogs_are_schemas));
        let own = self.schema(table.schema.as_deref());
        reported.filter(|schema| Some(*schema) != own.as_deref()).map(String::from).or(table.schema.clone())
    }

    fn foreign_keys(&self, mut rows: Vec<MetadataRow>, table: &TableName) -> Vec<ForeignKey> {
        use ReferentialAction::*;
        let action = |row: &MetadataRow, column| {
            let code: usize = row.get(column)?.parse().ok()?;
            [Cascade, Restrict, SetNull, NoAction, SetDefault].get(code).copied()
        };
        let mut keys: BTreeMap<(String, TableName, usize), ForeignKey> = BTreeMap::new();
        // Keys without names differ only in their order: the second row for a position is the second key's.
        let mut seen = HashMap::new();
        rows.sort_by_key(|row| row.number(foreign::KEY_SEQ));
        for row in rows {
            let schema = self.schema_beside(table, &row, foreign::PKTABLE_SCHEM);
            let parent = TableName { schema, name: row.text(foreign::PKTABLE_NAME) };
            let name = row.text(foreign::FK_NAME);
            let count = seen.entry((name.clone(), parent.clone(), row.number(foreign::KEY_SEQ))).or_insert(0);
            *count += 1;
            let key = keys.entry((name.clone(), parent.clone(), *count)).or_insert_with(|| ForeignKey {
                name: Some(name).filter(|name| !name.is_empty()),
                parent,
                on_update: action(&row, foreign::UPDATE_RULE).unwrap_or_default(),
                on_delete: action(&row, foreign::DELETE_RULE).unwrap_or_default(),
                ..ForeignKey::default()
            });
            key.columns.push(row.text(foreign::FKCOLUMN_NAME));
            key.parent_columns.push(row.text(foreign::PKCOLUMN_NAME));
        }
        keys.into_values().collect()
    }

    fn add_indexes(&mut self, table: &mut Table) -> Result<()> {
        let lists_columns = |rows: &[MetadataRow]| rows.first().is_some_and(|row| row.0.len() > 2);
        let parts: Vec<(String, bool, String)> =
            match self.ask("session.indexes", 2, self.session.indexes.clone(), &table.name)? {
                Some(rows) if lists_columns(&rows) => {
                    rows.iter().map(|row| (row.text(1), row.is_yes(2), row.text(3))).collect()
                }
                amended => {
                    let is_unique = |row: &MetadataRow| {
                        !row.is_yes(index::NON_UNIQUE)
                            || amended.iter().flatten().any(|it| it.get(1) == row.get(index::INDEX_NAME))
                    };
                    let mut rows = self.constraints(Metadata::Index, &table.name, &mut table.left_out);
                    rows.retain(|row| row.get(index::INDEX_NAME).is_some());
                    rows.sort_by_key(|row| row.number(index::ORDINAL_POSITION));
                    // A partial index is left out as one on an expression is.
                    let column = |row: &MetadataRow| {
                        if row.text(index::FILTER_CONDITION).is_empty() {
                            row.text(index::COLUMN_NAME)
                        } else {
                            String::new()
                        }
                    };
                    rows.iter().map(|row| (row.text(index::INDEX_NAME), is_unique(row), column(row))).collect()
                }
            };
        take_indexes(table, parts);
        Ok(())
    }
}

/// Each part is an index's name, whether it is unique, and one of its columns, in the index's order.
pub fn take_indexes(table: &mut Table, parts: Vec<(String, bool, String)>) {
    let mut indexes: BTreeMap<String, Index> = BTreeMap::new();
    for (name, unique, column) in parts {
        let index = indexes.entry(name.clone()).or_insert(Index::new(Some(name), Vec::new(), unique));
        index.columns.push(column);
    }
    for (name, index) in indexes {
        if !index.columns.iter().all(|part| table.columns.iter().any(|column| column.name == *part)) {
            table.left_out.push(format!("index {name}"));
        } else if index.columns != table.primary_key {
            table.indexes.push(index);
        }
    }
}

/// A source's sorting key becomes an index. A target's stays its key, since that is what a copy made it from.
fn take_as_order(table: &mut Table, role: Role) {
    let parts = std::mem::take(&mut table.primary_key);
    // The parts are SQL, cut at each comma.
    let column = |part: &String| {
        let names = [part.as_str(), part.trim_matches([' ', '(', ')', '`'])];
        names.into_iter().find(|name| table.position(name).is_some()).map(String::from)
    };
    match parts.iter().map(column).collect() {
        Some(columns) if role == Role::Source => table.indexes.push(Index::new(None, columns, false)),
        Some(columns) => table.primary_key = columns,
        None => table.left_out.push(format!("sorting key {}", parts.join(", "))),
    }
}
