//! Asks the driver's metadata, and the dialect's own queries of the catalogue.

use std::fs;

use typehop_findings::{Code, Error, Finding, Result};
use typehop_schema::{Sql, TableName};
use typehop_types::server::driver::UNLISTED_OBJECTS;

use crate::connection::Connection;
use crate::link::{Link, Metadata};

// Columns are named and numbered as in the documentation of `DatabaseMetaData`.
const TABLE_SCHEM: usize = 2;
const TABLE_NAME: usize = 3;
const TABLE_TYPE: usize = 4;
const FKTABLE_SCHEM: usize = 6;

/// Its columns count from 1.
#[derive(Clone)]
pub struct MetadataRow(pub Vec<Option<String>>);

impl MetadataRow {
    pub fn get(&self, column: usize) -> Option<&str> {
        self.0.get(column - 1)?.as_deref()
    }

    pub fn text(&self, column: usize) -> String {
        self.get(column).unwrap_or_default().into()
    }

    pub fn number(&self, column: usize) -> i32 {
        let wide = self.get(column).and_then(|text| text.trim().parse::<i64>().ok()).unwrap_or(0);
        i32::try_from(wide).unwrap_or(i32::MAX)
    }

    pub fn is_yes(&self, column: usize) -> bool {
        self.get(column).is_some_and(|text| text.starts_with(['Y', 'y', 'T', 't', '1']))
    }
}

pub struct SchemaObject {
    pub name: String,
    /// In lower case, such as `view`.
    pub kind: String,
}

impl SchemaObject {
    pub fn new(name: String, kind: &str) -> Self {
        Self { name, kind: kind.to_lowercase() }
    }

    pub fn is_table(&self) -> bool {
        ["table", "base table", "partitioned table", "external table", "memory table", "log table"]
            .contains(&self.kind.as_str())
    }
}

impl<L: Link> Connection<L> {
    pub fn metadata(&mut self, what: Metadata, schema: Option<&str>, table: Option<&str>) -> Result<Vec<MetadataRow>> {
        let schema = self.schema(schema);
        let (catalog, schema) =
            if self.about.catalogs_are_schemas { (schema, None) } else { (self.about.catalog.clone(), schema) };
        // Two of the calls take patterns. Drivers differ on escapes, so they are asked for more and filtered.
        let is_pattern = matches!(what, Metadata::Tables | Metadata::Columns);
        let argument =
            |name: Option<&str>| name.map(|name| if is_pattern { name.replace(['\\', '['], "_") } else { name.into() });
        let schema_argument = argument(schema.as_deref());
        let table_argument = argument(table);
        let rows =
            self.link.metadata(what, catalog.as_deref(), schema_argument.as_deref(), table_argument.as_deref())?;
        let any_case = self.mapper.syntax().get_names_ignore_case();
        let is_same = |(found, wanted): (&str, &str)| found == wanted || any_case && found.eq_ignore_ascii_case(wanted);
        let in_schema = |row: &MetadataRow| row.get(TABLE_SCHEM).zip(schema.as_deref()).is_none_or(is_same);
        let of_table = |row: &MetadataRow| table.is_none_or(|table| row.get(TABLE_NAME) == Some(table));
        let has_two_schemas = matches!(what, Metadata::ForeignKey | Metadata::ReferringKey);
        let schemas: &[usize] = if has_two_schemas { &[TABLE_SCHEM, FKTABLE_SCHEM] } else { &[TABLE_SCHEM] };
        let rows = rows.into_iter().map(|mut row| {
            for column in schemas {
                if let Some(Some(schema)) = row.get_mut(column - 1) {
                    schema.truncate(self.unpadded(schema).len());
                }
            }
            MetadataRow(row)
        });
        Ok(rows.filter(|row| !is_pattern || (in_schema(row) && of_table(row))).collect())
    }

    /// One of the dialect's own queries of the catalogue. A server may be too old for it.
    pub fn ask(
        &mut self,
        key: &str,
        least_columns: usize,
        query: Option<String>,
        table: &TableName,
    ) -> Result<Option<Vec<MetadataRow>>> {
        let Some(query) = query else { return Ok(None) };
        let table = TableName { schema: self.schema(table.schema.as_deref()), name: table.name.clone() };
        let sql = Sql::new(&self.mapper).session_query(&query, &table);
        let rows = match self.query(&sql) {
            Ok(rows) => rows,
            Err(error) if error.is_transient() => return Err(error),
            Err(error) => {
                let why = error.message;
                let message = format!(
                    "only the driver's account of the tables is used, because the query `{key}` of the catalogue failed: {why}"
                );
                self.link.endpoint().findings.add(Finding::new(Code::CatalogUnread, message));
                return Ok(None);
            }
        };
        if rows.first().is_some_and(|row| row.len() < least_columns) {
            let message = format!("the query `{key}` of dialect {} gives too few columns", self.mapper.id());
            return Err(Error::failed(message).hint(format!("make it give {least_columns}")));
        }
        Ok(Some(rows.into_iter().map(MetadataRow).collect()))
    }

    pub fn tables(&mut self, schema: Option<&str>) -> Result<Vec<TableName>> {
        let tables = self.objects(schema, None)?.into_iter().filter(|object| object.is_table());
        Ok(tables.map(|table| TableName { schema: schema.map(String::from), name: table.name }).collect())
    }

    pub fn other_objects(&mut self, schema: Option<&str>) -> Result<Vec<String>> {
        let others = self.objects(schema, None)?.into_iter().filter(|object| !object.is_table());
        let mut labels = Vec::from_iter(others.map(|object| format!("{} {}", object.kind, object.name)));
        let unlisted =
            self.about(UNLISTED_OBJECTS, 1, &TableName { schema: schema.map(String::from), name: String::new() })?;
        let unlisted = Vec::from_iter(unlisted.iter().map(|row| row.text(1)).filter(|label| !labels.contains(label)));
        labels.extend(unlisted);
        Ok(labels)
    }

    pub fn place_of(&self, table: &TableName) -> String {
        let database = match self.file.as_ref().and_then(|file| fs::canonicalize(file).ok()) {
            Some(file) => file.display().to_string(),
            None => {
                let server = self.url.split([';', '?']).next().unwrap_or_default();
                format!("{server} {}", self.about.catalog.as_deref().unwrap_or_default())
            }
        };
        let name = TableName { schema: self.schema(table.schema.as_deref()), name: table.name.clone() }.to_string();
        let name = if self.mapper.syntax().get_names_ignore_case() { name.to_lowercase() } else { name };
        format!("{database} {name}")
    }

    pub fn objects(&mut self, schema: Option<&str>, name: Option<&str>) -> Result<Vec<SchemaObject>> {
        let listed = if self.lists_by_queries() {
            self.listed_objects(schema, name)
        } else {
            let object = |row: &MetadataRow| SchemaObject::new(row.text(TABLE_NAME), &row.text(TABLE_TYPE));
            self.metadata(Metadata::Tables, schema, name).map(|rows| rows.iter().map(object).collect())
        };
        let mut objects: Vec<_> = listed.map_err(|error| error.within("cannot list the tables"))?;
        objects.retain(|object| !object.kind.starts_with("system") && !object.kind.contains("index"));
        objects.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(objects)
    }
}
