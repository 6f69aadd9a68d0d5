//! Rows in: ingested into a table of their own, and inserted from there.
//!
//! An ingest straight into the target is not to be trusted. DuckDB's pairs columns by their order, casts nothing, and
//! drops rows that break a key while it reports them as written.

use std::sync::{Arc, mpsc};
use std::thread;

use adbc_core::error::Result as DriverResult;
use adbc_core::options::{IngestMode, OptionStatement};
use adbc_core::{Optionable, Statement};
use arrow_array::builder::{BinaryBuilder, StringBuilder};
use arrow_array::{ArrayRef, RecordBatch, RecordBatchIterator};
use arrow_schema::DataType;
use typehop_connector::{Field, column_list, tagged};
use typehop_driven_connector::arrays::Tree;
use typehop_driven_connector::{Connection, Link, Spelling};
use typehop_findings::{Error, OrFail, Result};
use typehop_plugin::{Adbc, Crossing, Kind};
use typehop_schema::{Table, TableName, quote_exact, quote_table_exact};
use typehop_values::{Batch, Cell, Values, arrow_array, arrow_type, facet, write_text};

use crate::failure;
use crate::link::AdbcLink;

/// One ingest takes about this much. Another is gathered meanwhile.
const LOAD_BYTES: usize = 24 << 20;

pub fn write(
    connection: &mut Connection<AdbcLink>,
    table: &Table,
    fields: &[Field],
    batches: &mut dyn Iterator<Item = Result<Batch>>,
) -> Result<u64> {
    let adbc = connection.link.adbc.clone();
    let loader = Loader::new(connection, table, fields);
    let link = &mut connection.link;
    thread::scope(|scope| {
        let (full, loads) = mpsc::sync_channel::<Vec<RecordBatch>>(0);
        let loading = scope.spawn(move || loads.into_iter().try_for_each(|load| loader.load(link, load)));
        let gathered = gather(&adbc, fields, batches, move |load| full.send(load).is_ok());
        loading.join().map_err(|_| Error::failed("the driver's thread has ended"))??;
        gathered
    })
}

/// Gives loads whose batches have one schema, until `send` says that the loader has failed.
fn gather(
    adbc: &Adbc,
    fields: &[Field],
    batches: &mut dyn Iterator<Item = Result<Batch>>,
    send: impl Fn(Vec<RecordBatch>) -> bool,
) -> Result<u64> {
    let mut load: Vec<RecordBatch> = Vec::new();
    let mut bytes = 0;
    let mut count = 0;
    // A column that once needed text keeps to it, or a few odd values would make many small loads.
    let mut types = Vec::from_iter(fields.iter().map(|field| carried_type(adbc, field)));
    for batch in batches {
        let batch = batch?;
        let mut arrays = Vec::new();
        for (index, (field, values)) in fields.iter().zip(&batch.columns).enumerate() {
            let carried = types[index].as_ref().and_then(|data_type| arrow_array(values, data_type));
            if carried.is_none() {
                types[index] = None;
            }
            arrays.push((column_name(index), carried.map_or_else(|| spelled(field, values, count), Ok)?, true));
        }
        let rows = RecordBatch::try_from_iter_with_nullable(arrays).or_fail(|| "cannot gather the rows".into())?;
        if bytes >= LOAD_BYTES || load.last().is_some_and(|last| last.schema() != rows.schema()) {
            bytes = 0;
            if !send(std::mem::take(&mut load)) {
                return Ok(count);
            }
        }
        bytes += rows.get_array_memory_size();
        count += batch.rows as u64;
        load.push(rows);
    }
    if !load.is_empty() {
        send(load);
    }
    Ok(count)
}

fn column_name(index: usize) -> String {
    format!("c{index}")
}

fn is_tagged(field: &Field) -> bool {
    field.reading.domain.extra.contains_key(facet::LARGE_OBJECT)
}

/// A binding's SQL expects the text that it would get from a JDBC driver.
fn carried_type(adbc: &Adbc, field: &Field) -> Option<DataType> {
    let domain = &field.reading.domain;
    match domain.kind {
        _ if is_tagged(field) || field.is_written_as_bytes() => None,
        Kind::Text | Kind::Json => Some(DataType::Utf8),
        Kind::Binary => Some(DataType::Binary),
        kind if adbc.typed.contains(&kind) && field.bound.binding.write_sql.is_none() => {
            // Arrow's decimal has 38 digits, and its nanoseconds few years.
            arrow_type(domain).filter(|_| domain.bits.is_none_or(|bits| bits <= 64))
        }
        _ => None,
    }
}

/// As text, or as bytes where the column takes those. `before` counts the rows of earlier batches.
fn spelled(field: &Field, values: &Values, before: u64) -> Result<ArrayRef> {
    let domain = &field.reading.domain;
    let spelling = Spelling::new(field);
    let refuse = |row: usize, reason: &str| field.refusal(before + row as u64 + 1, values.cell(row), reason);
    if domain.kind == Kind::Binary || field.is_written_as_bytes() || is_tagged(field) {
        let mut binaries = BinaryBuilder::new();
        for (row, cell) in values.cells().enumerate() {
            let mut bytes = Vec::new();
            match cell {
                Cell::Null => binaries.append_null(),
                _ if is_tagged(field) && tagged::encode(cell, &mut bytes).is_some() => binaries.append_value(bytes),
                Cell::Bytes(bytes) => binaries.append_value(bytes),
                _ => return Err(refuse(row, "it is not binary")),
            }
        }
        return Ok(Arc::new(binaries.finish()));
    }
    let mut texts = StringBuilder::new();
    let mut scratch = String::new();
    for (row, cell) in values.cells().enumerate() {
        let text = match (cell, spelling.crossing) {
            (Cell::Null, _) => {
                texts.append_null();
                continue;
            }
            (Cell::Text(json), Some(Crossing::Other)) if domain.kind == Kind::Array => spelling.array_literal(json),
            (Cell::Text(json), None) if domain.kind == Kind::Array => Tree::parse(json).map(|tree| tree.in_strings()),
            (Cell::Interval { .. } | Cell::BrokenText(_) | Cell::Date(_) | Cell::Timestamp { .. }, _) => {
                spelling.text(cell)
            }
            _ => {
                scratch.clear();
                write_text(cell, domain, &mut scratch);
                texts.append_value(&scratch);
                continue;
            }
        };
        texts.append_value(text.map_err(|error| refuse(row, &error.message))?);
    }
    Ok(Arc::new(texts.finish()))
}

/// Moves one load after another into a table.
struct Loader {
    passage: TableName,
    is_temporary: bool,
    count: String,
    insert: String,
    drop: String,
}

impl Loader {
    fn new(connection: &Connection<AdbcLink>, table: &Table, fields: &[Field]) -> Self {
        let syntax = connection.mapper.syntax();
        let is_temporary = !connection.link.adbc.ingest_commits;
        let schema = if is_temporary { None } else { connection.schema(table.name.schema.as_deref()) };
        let passage = TableName { schema, name: format!("typehop_arrow_{:016x}", fastrand::u64(..)) };
        let from = quote_table_exact(syntax, &passage);
        let value = |(index, field)| inserted(table, field, &quote_exact(syntax, &column_name(index)));
        let values = Vec::from_iter(fields.iter().enumerate().map(value)).join(", ");
        let (into, columns) = (connection.quote_table(&table.name), column_list(syntax, fields));
        Self {
            passage,
            is_temporary,
            count: format!("SELECT COUNT(*) FROM {from}"),
            insert: format!("INSERT INTO {into} ({columns}) SELECT {values} FROM {from}"),
            drop: format!("DROP TABLE {from}"),
        }
    }

    fn load(&self, link: &mut AdbcLink, load: Vec<RecordBatch>) -> Result<()> {
        let sent: usize = load.iter().map(RecordBatch::num_rows).sum();
        let ingested = self.ingest(link, load);
        let inserted = link.checked(ingested).and_then(|()| {
            let arrived = link.query(&self.count)?.concat().pop().flatten().unwrap_or_default();
            if arrived != sent.to_string() {
                return Err(Error::protected(format!("the driver ingested {arrived} of {sent} rows")));
            }
            tracing::debug!("{}", self.insert);
            link.update(&self.insert).map_err(|error| failure::of_insert(&error, &link.endpoint))
        });
        let dropped = link.execute(&self.drop);
        inserted.and(dropped)
    }

    fn ingest(&self, link: &mut AdbcLink, load: Vec<RecordBatch>) -> DriverResult<()> {
        let mut statement = link.statement()?;
        if self.is_temporary {
            statement.set_option(OptionStatement::Temporary, "true".into())?;
        }
        if let Some(schema) = &self.passage.schema {
            statement.set_option(OptionStatement::TargetDbSchema, schema.as_str().into())?;
        }
        statement.set_option(OptionStatement::TargetTable, self.passage.name.as_str().into())?;
        statement.set_option(OptionStatement::IngestMode, IngestMode::Create.into())?;
        let schema = load[0].schema();
        statement.bind_stream(Box::new(RecordBatchIterator::new(load.into_iter().map(Ok), schema)))?;
        statement.execute_update().map(drop)
    }
}

/// A text is left to the INSERT, which refuses one that is too long where a cast would cut it.
fn inserted(table: &Table, field: &Field, value: &str) -> String {
    let value = field.inserted(value);
    let column = table.position(&field.name).map(|at| &table.columns[at]);
    match column {
        _ if matches!(field.reading.domain.kind, Kind::Text | Kind::Binary) => value,
        Some(column) if column.declared.reported.is_none() => {
            format!("CAST({value} AS {})", column.declared.column_type)
        }
        _ => format!("CAST({value} AS {})", field.reading.column_type),
    }
}
