//! A table to read, whatever the format of its files.

use std::collections::HashMap;

use typehop_connector::Field;
use typehop_findings::{Error, Result};
use typehop_plugin::Special;
use typehop_schema::{Column, Table, TableName};
use typehop_types::{Declared, Mapper};
use typehop_values::Batch;

use crate::MOST_COLUMNS;
use crate::part::Part;
use crate::rows::{Rows, WantedColumn};

/// A table in files, whose columns are known.
pub trait FileTable: Send {
    /// At least one.
    fn parts(&self) -> &[Part];

    /// Those that are in the files.
    fn columns(&self) -> Vec<Column>;

    /// Reports what concerns the columns that are kept, and only those.
    fn admit(&self, kept: &mut Vec<Column>) -> Result<()>;

    fn row_count(&self) -> u64;

    fn read(&self, wanted: &[WantedColumn], rows: &mut Rows) -> Result<()>;
}

/// It has the files' columns, then those that only their folders' names have.
pub fn describe(
    table: &dyn FileTable,
    name: &TableName,
    (read_as, mapper): (&[(String, String)], &Mapper),
) -> Result<Table> {
    let mut columns = table.columns();
    let partitions = || table.parts()[0].partition_columns();
    for partition in partitions() {
        if columns.iter().all(|column| column.name != partition) {
            let declared = match read_as.iter().rfind(|(column, _)| column == partition) {
                Some((_, named)) => {
                    let domain = crate::text::asked_domain(named, mapper)?.with([Special::Anything]);
                    Declared { domain: Some(Box::new(domain)), ..Declared::new(named) }
                }
                None => Declared::new("STRING"),
            };
            columns.push(Column::new(partition, declared));
        }
    }
    if columns.len() > MOST_COLUMNS {
        return Err(Error::failed(format!("{name} has {} columns", columns.len()))
            .hint(format!("a table needs from 1 to {MOST_COLUMNS}")));
    }
    let left_out = partitions().map(|column| format!("partitioning by {column}")).collect();
    Ok(Table { name: name.clone(), columns, left_out, estimated_rows: Some(table.row_count()), ..Table::default() })
}

pub fn read(table: &dyn FileTable, fields: &[Field], deliver: &mut dyn FnMut(Batch) -> Result<()>) -> Result<()> {
    let stored: HashMap<_, _> = table.columns().into_iter().map(|column| column.name).zip(0..).collect();
    if stored.is_empty() && table.row_count() == 0 {
        return Ok(());
    }
    let first = &table.parts()[0];
    let mut wanted = Vec::new();
    let mut partitions = Vec::new();
    for (position, Field { name, reading, .. }) in fields.iter().enumerate() {
        let at = |column| WantedColumn { column, position, reading };
        match (stored.get(name), first.partition_columns().position(|column| column == name)) {
            (Some(&column), _) => wanted.push(at(column)),
            (None, Some(depth)) => partitions.push(at(depth)),
            (None, None) => return Err(Error::failed(format!("{first} has no column `{name}`"))),
        }
    }
    let mut rows = Rows::new(fields, partitions, deliver);
    table.read(&wanted, &mut rows)?;
    rows.flush()
}
