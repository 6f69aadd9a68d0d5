//! Rows out of a driver's Arrow stream.

use adbc_core::Statement;
use arrow_array::RecordBatch;
use typehop_connector::{Fetch, Field, Scan, ServerFamily};
use typehop_driven_connector::arrays::{self, Tree};
use typehop_driven_connector::{Connection, push_cell};
use typehop_findings::{OrFail, Result};
use typehop_plugin::{Adbc, Crossing, Kind, Syntax};
use typehop_values::{ArrowCells, Batch, BatchBuilder, Cell};

use crate::link::AdbcLink;

const TEXT_SQL: &str = "CAST({} AS VARCHAR)";

pub fn read_all_but_last(
    connection: &mut Connection<AdbcLink>,
    scan: &Scan<'_>,
    own_rows_prefix: &str,
    fetches: &[Fetch],
    deliver: &mut dyn FnMut(Batch) -> Result<()>,
) -> Result<Option<Batch>> {
    let (mapper, adbc) = (connection.mapper.clone(), connection.link.adbc.clone());
    let sql = connection.select(scan, own_rows_prefix, fetches, |field| selected(&adbc, mapper.syntax(), field))?;
    tracing::debug!("{sql}");
    let link = &mut connection.link;
    let made = link.statement();
    let mut statement = link.checked(made)?;
    let waiting = link.vigil.wait();
    let result = link.checked(statement.set_sql_query(&sql).and_then(|()| statement.execute()))?;
    drop(waiting);
    let mut builder = BatchBuilder::new(scan.fields.iter().map(|field| &field.reading.domain));
    for rows in result {
        let rows = link.checked(rows.map_err(Into::into))?;
        push_rows(&rows, scan.fields, fetches, connection.family, &mut builder, deliver)?;
    }
    Ok((!builder.is_empty()).then(|| builder.finish()))
}

/// What a driver is not known to carry unchanged is asked for as the server's text.
fn selected(adbc: &Adbc, syntax: &Syntax, field: &Field) -> String {
    let kind = field.reading.domain.kind;
    let is_carried = kind == Kind::Binary || adbc.typed.contains(&kind) || field.is_read_as_bytes();
    let value = field.selected(syntax);
    if is_carried || field.bound.binding.read_sql.is_some() {
        return value;
    }
    adbc.text_sql.as_deref().unwrap_or(TEXT_SQL).replace("{}", &value)
}

fn push_rows(
    rows: &RecordBatch,
    fields: &[Field],
    fetches: &[Fetch],
    family: &dyn ServerFamily,
    builder: &mut BatchBuilder,
    deliver: &mut dyn FnMut(Batch) -> Result<()>,
) -> Result<()> {
    let mut arrays = rows.columns().iter();
    let mut columns = Vec::new();
    for (field, fetch) in fields.iter().zip(fetches) {
        let unreadable = || format!("cannot read column {} as the driver gives it", field.name);
        let mut next = || arrays.next().map(|array| ArrowCells::new(array)).transpose().or_fail(unreadable);
        let bounds = if matches!(fetch, Fetch::WithBounds(_)) { next()? } else { None };
        columns.extend(next()?.map(|cells| (cells, bounds)));
    }
    let mut scratch = String::new();
    for row in 0..rows.num_rows() {
        for (index, ((cells, bounds), (field, fetch))) in columns.iter().zip(fields.iter().zip(fetches)).enumerate() {
            match cells.cell(row) {
                Cell::Text(json) if is_array_in_json(field) => {
                    scratch.clear();
                    let leaf = arrays::leaf(&field.reading.domain);
                    Tree::parse(json)
                        .and_then(|tree| tree.to_json(leaf, &field.reading.column_type, &mut scratch))
                        .map_err(|error| error.within(format_args!("column {}", field.name)))?;
                    if let Some(Cell::Text(bounds)) = bounds.as_ref().map(|bounds| bounds.cell(row)) {
                        scratch = arrays::shifted(bounds, &scratch);
                    }
                    builder.push(index, Cell::Text(&scratch));
                }
                cell => push_cell(cell, (index, field, fetch), family, builder, &mut scratch)?,
            }
        }
        builder.end_row();
        if builder.is_full() {
            deliver(builder.finish())?;
        }
    }
    Ok(())
}

/// With any crossing, a binding has made it what a JDBC driver would be asked for too.
fn is_array_in_json(field: &Field) -> bool {
    field.reading.domain.kind == Kind::Array
        && field.bound.after_read.is_none()
        && !matches!(field.bound.binding.read_as, Some(Crossing::Text | Crossing::Hex))
}
