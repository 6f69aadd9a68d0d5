use std::collections::HashSet;

use serde::Serialize;
use typehop_findings::Result;
use typehop_plugin::{Domain, ValueMeta};
use typehop_schema::{SchemaObject, Table};
use typehop_transfer::{SourceObjects, relations_read};
use typehop_types::Mapper;

/// What a source has.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Described {
    /// The id of the dialect that its types are in.
    pub dialect: String,
    /// Those that were chosen.
    pub tables: Vec<DescribedTable>,
    /// What else it has, such as `view sales` or `schema archive`.
    pub other_objects: Vec<String>,
    /// Its views, sequences, types, routines and triggers.
    pub objects: Vec<DescribedObject>,
}

/// What stands beside tables.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DescribedObject {
    /// Such as `view`, `sequence`, `domain`, `function` or `trigger`.
    pub kind: String,
    /// Without its schema.
    pub name: String,
    /// `None` in the connection's own schema.
    pub schema: Option<String>,
    /// The table or view that a trigger is on.
    pub table: Option<String>,
    /// What makes it, in the source's SQL. Empty if that is not known.
    pub statements: Vec<String>,
    /// The tables, views and sequences that its text reads.
    pub reads: Vec<String>,
}

/// A table, a view or a query.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DescribedTable {
    /// Without its schema.
    pub name: String,
    /// `None` in the connection's own schema.
    pub schema: Option<String>,
    /// From the catalog's statistics, if it has any.
    pub estimated_rows: Option<u64>,
    /// In the table's order.
    pub columns: Vec<DescribedColumn>,
    /// Its columns' names.
    pub primary_key: Vec<String>,
    /// Unique constraints are among them.
    pub indexes: Vec<DescribedIndex>,
    /// Those from this table to its parents.
    pub foreign_keys: Vec<DescribedForeignKey>,
    /// What else it has, such as a check or a trigger.
    pub other_objects: Vec<String>,
}

/// A column.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DescribedColumn {
    /// As the source has it.
    pub name: String,
    /// In the source's dialect.
    pub column_type: String,
    /// Whether it takes NULL.
    pub nullable: bool,
    /// Whether a counter fills it.
    pub identity: bool,
    /// Whether the database computes it.
    pub computed: bool,
    /// What it is read as.
    pub value: ValueMeta,
    /// The values that it can hold.
    #[serde(skip)]
    pub domain: Domain,
}

/// An index on whole columns.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DescribedIndex {
    /// If it has one.
    pub name: Option<String>,
    /// In the index's order.
    pub columns: Vec<String>,
    /// Whether it refuses repeats.
    pub unique: bool,
}

/// A foreign key.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DescribedForeignKey {
    /// If it has one.
    pub name: Option<String>,
    /// This table's.
    pub columns: Vec<String>,
    /// The table that it points at.
    pub parent: String,
    /// That table's.
    pub parent_columns: Vec<String>,
}

impl Described {
    pub(super) fn new(mapper: &Mapper, tables: &[Table], objects: &SourceObjects) -> Result<Self> {
        let names: HashSet<_> = tables.iter().map(|table| &table.name).collect();
        let tables = tables.iter().map(|table| DescribedTable::new(mapper, table)).collect::<Result<_>>()?;
        let schemas = objects.other_schemas.iter().map(|name| format!("schema {name}"));
        let other_objects = objects.chosen.iter().map(SchemaObject::label).chain(schemas).collect();
        let of_tables = objects.others.iter().filter(|it| it.table.as_ref().is_some_and(|table| names.contains(table)));
        let named = objects.chosen.iter().chain(of_tables).filter(|object| !object.kind.is_empty());
        let objects = named.map(|object| DescribedObject::new(mapper, object)).collect();
        Ok(Self { dialect: mapper.id().into(), tables, other_objects, objects })
    }
}

impl DescribedObject {
    fn new(mapper: &Mapper, object: &SchemaObject) -> Self {
        Self {
            kind: object.kind.clone(),
            name: object.name.name.clone(),
            schema: object.name.schema.clone(),
            table: object.table.as_ref().map(ToString::to_string),
            statements: object.statements.clone(),
            reads: relations_read(object, mapper.syntax()),
        }
    }
}

impl DescribedTable {
    fn new(mapper: &Mapper, table: &Table) -> Result<Self> {
        let mut columns = Vec::new();
        for column in &table.columns {
            let reading = mapper.read_column(&table.name.name, &column.name, &column.declared)?;
            columns.push(DescribedColumn {
                name: column.name.clone(),
                column_type: reading.column_type,
                nullable: column.nullable,
                identity: column.identity.is_some(),
                computed: column.generated,
                value: reading.value,
                domain: reading.domain,
            });
        }
        let indexes = table.indexes.iter().map(|index| DescribedIndex {
            name: index.name.clone(),
            columns: index.columns.clone(),
            unique: index.unique,
        });
        let foreign_keys = table.foreign_keys.iter().map(|key| DescribedForeignKey {
            name: key.name.clone(),
            columns: key.columns.clone(),
            parent: key.parent.to_string(),
            parent_columns: key.parent_columns.clone(),
        });
        Ok(Self {
            name: table.name.name.clone(),
            schema: table.name.schema.clone(),
            estimated_rows: table.estimated_rows,
            columns,
            primary_key: table.primary_key.clone(),
            indexes: indexes.collect(),
            foreign_keys: foreign_keys.collect(),
            other_objects: table.detail_labels().chain(table.left_out.clone()).collect(),
        })
    }
}
