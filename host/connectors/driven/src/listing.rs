//! The catalog of a dialect that declares queries for it, in place of its driver's metadata.
//!
//! Such a query may take as long for one table as for all, so after a few tables the whole schema is asked for and kept.

use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicU64, Ordering};

use typehop_connector::with_literals_for;
use typehop_findings::Result;
use typehop_schema::{Column, ForeignKey, Lexer, Table, TableName};
use typehop_types::Declared;
use typehop_types::server::Query;
use typehop_types::server::driver::{LISTED_COLUMNS, LISTED_KEYS, LISTED_TABLES};

use crate::connection::Connection;
use crate::details::add_detail;
use crate::keys::take_indexes;
use crate::link::Link;
use crate::metadata::{MetadataRow, SchemaObject};

/// How many tables are asked for one by one, with no statement between them.
const FEW_TABLES: u32 = 4;

/// Counts the statements of all connections, since one may change what another has listed.
static STATEMENTS: AtomicU64 = AtomicU64::new(0);

pub fn outdate() {
    STATEMENTS.fetch_add(1, Ordering::SeqCst);
}

type RowsByTable = HashMap<String, Vec<MetadataRow>>;

#[derive(Default)]
pub struct Listing {
    as_of: u64,
    tables_asked: u32,
    /// By the query's name and the schema.
    answers: HashMap<(&'static str, String), RowsByTable>,
}

impl<L: Link> Connection<L> {
    /// A descendant that words a session's own queries means them to be asked.
    pub(crate) fn lists_by_queries(&self) -> bool {
        let is_declared = |query| self.mapper.server().query(query).is_some();
        [LISTED_TABLES, LISTED_COLUMNS, LISTED_KEYS].into_iter().all(is_declared)
            && self.session.column_types.is_none()
            && self.session.indexes.is_none()
    }

    pub(crate) fn listed_objects(&mut self, schema: Option<&str>, name: Option<&str>) -> Result<Vec<SchemaObject>> {
        let rows = self.ask_list(LISTED_TABLES, schema, name.unwrap_or_default())?;
        Ok(rows.iter().map(|row| SchemaObject::new(row.text(1), &row.text(2))).collect())
    }

    /// With whether it is a table and no view.
    pub(crate) fn listed_table(&mut self, given: &TableName) -> Result<Option<(Table, bool)>> {
        let now = STATEMENTS.load(Ordering::SeqCst);
        if self.listing.as_of != now {
            self.listing = Listing { as_of: now, ..Listing::default() };
        }
        self.listing.tables_asked += 1;
        let Some(found) = self.rows_about(LISTED_TABLES, given)?.pop() else { return Ok(None) };
        let object = SchemaObject::new(found.text(1), &found.text(2));
        let name = TableName { schema: given.schema.clone(), name: object.name.clone() };
        let mut table = Table { name: name.clone(), ..Table::default() };
        for row in self.rows_about(LISTED_COLUMNS, &name)? {
            let mut column = Column::new(row.text(2), Declared::new(row.text(3)));
            column.nullable = row.is_yes(4);
            column.generated = row.is_yes(6);
            self.add_default(&mut column, row.get(5), false);
            table.columns.push(column);
        }
        if object.is_table() {
            add_keys(&Lexer::new(self.mapper.syntax()), &mut table, &self.rows_about(LISTED_KEYS, &name)?);
        }
        Ok(Some((table, object.is_table())))
    }

    pub(crate) fn listed_children(&mut self, parents: &[TableName]) -> Result<Vec<TableName>> {
        let mut children = BTreeSet::new();
        for schema in BTreeSet::from_iter(parents.iter().map(|parent| &parent.schema)) {
            let keys = self.ask_list(LISTED_KEYS, schema.as_deref(), "")?;
            let foreign = keys.iter().filter(|row| row.get(2) == Some("foreign"));
            children.extend(foreign.map(|row| TableName { schema: schema.clone(), name: row.text(1) }));
        }
        Ok(children.into_iter().collect())
    }

    fn rows_about(&mut self, query: Query, table: &TableName) -> Result<Vec<MetadataRow>> {
        let schema = table.schema.as_deref();
        let any_case = self.mapper.syntax().get_names_ignore_case();
        let folded = |name: &str| if any_case { name.to_ascii_lowercase() } else { name.to_owned() };
        if self.listing.tables_asked <= FEW_TABLES {
            let mut rows = self.ask_list(query, schema, &table.name)?;
            rows.retain(|row| folded(&row.text(1)) == folded(&table.name));
            return Ok(rows);
        }
        let key = (query.name, schema.unwrap_or_default().to_owned());
        if !self.listing.answers.contains_key(&key) {
            let mut by_table = RowsByTable::new();
            for row in self.ask_list(query, schema, "")? {
                by_table.entry(folded(&row.text(1))).or_default().push(row);
            }
            self.listing.answers.insert(key.clone(), by_table);
        }
        Ok(self.listing.answers[&key].get(&folded(&table.name)).cloned().unwrap_or_default())
    }

    /// The empty name stands for every table.
    fn ask_list(&mut self, query: Query, schema: Option<&str>, name: &str) -> Result<Vec<MetadataRow>> {
        let declared = self.mapper.server().needed(query)?;
        let schema = self.schema(schema).unwrap_or_default();
        let sql = with_literals_for(self.mapper.syntax(), query, declared.sql(), &[&schema, name]);
        tracing::debug!("asking for {} of {schema}.{name}", query.name);
        let rows = self.query(&sql).map_err(|error| declared.blame(error))?;
        rows.first().map_or(Ok(()), |row| declared.check_width(row.len()))?;
        Ok(rows.into_iter().map(MetadataRow).collect())
    }
}

fn add_keys(lexer: &Lexer, table: &mut Table, rows: &[MetadataRow]) {
    let mut index_parts = Vec::new();
    for row in rows {
        let [kind, name, column] = [2, 3, 4].map(|at| row.text(at));
        match kind.as_str() {
            "primary" => table.primary_key.push(column),
            "unique" | "index" => index_parts.push((name, kind == "unique", column)),
            "foreign" => {
                if table.foreign_keys.last().is_none_or(|key| key.name.as_ref() != Some(&name)) {
                    let parent = TableName { schema: table.name.schema.clone(), name: row.text(5) };
                    table.foreign_keys.push(ForeignKey { name: Some(name), parent, ..ForeignKey::default() });
                }
                if let Some(key) = table.foreign_keys.last_mut() {
                    key.columns.push(column);
                    key.parent_columns.push(row.text(6));
                }
            }
            _ => add_detail(lexer, table, &MetadataRow(row.0[1..].to_vec())),
        }
    }
    take_indexes(table, index_parts);
}
