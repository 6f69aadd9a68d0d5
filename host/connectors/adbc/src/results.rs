//! A small result as text, and the columns of any.

use adbc_core::error::Result;
use arrow_array::RecordBatchReader;
use arrow_schema::{DataType, Field, Schema, TimeUnit};
use typehop_driven_connector::TextRows;
use typehop_plugin::Domain;
use typehop_schema::Column;
use typehop_types::Declared;
use typehop_values::{ArrowCells, Cell, write_text};

pub fn texts(result: &mut dyn RecordBatchReader) -> Result<TextRows> {
    let mut rows = Vec::new();
    for batch in result {
        let batch = batch?;
        let columns = batch.columns().iter().map(|array| Ok(ArrowCells::new(array)?)).collect::<Result<Vec<_>>>()?;
        rows.extend((0..batch.num_rows()).map(|row| columns.iter().map(|cells| text(cells.cell(row))).collect()));
    }
    Ok(rows)
}

pub fn text(cell: Cell<'_>) -> Option<String> {
    let mut text = String::new();
    match cell {
        Cell::Null => return None,
        // As servers print them.
        Cell::Boolean(is_true) => text.push(if is_true { 't' } else { 'f' }),
        // A driver gives the bytes of a type that it does not know, such as a catalog's kind of name.
        Cell::Bytes(bytes) => text.push_str(&String::from_utf8_lossy(bytes)),
        _ => write_text(cell, &Domain::text(), &mut text),
    }
    Some(text)
}

pub fn columns(schema: &Schema) -> Vec<Column> {
    schema.fields().iter().map(|field| Column::new(field.name(), Declared::new(type_name(field)))).collect()
}

/// The database's own where the driver passes it on, and otherwise the standard's for Arrow's type.
fn type_name(field: &Field) -> String {
    let details = field.extension_type_metadata().and_then(|json| serde_json::from_str::<serde_json::Value>(json).ok());
    match (field.extension_type_name(), details.as_ref().and_then(|details| details["type_name"].as_str())) {
        // The driver gives no length, and without one this type has a single bit.
        (Some("arrow.opaque"), Some("bit")) => "VARBIT".into(),
        (Some("arrow.opaque"), Some(name)) => name.into(),
        (Some("arrow.json"), _) => "JSON".into(),
        (Some("arrow.uuid"), _) => "UUID".into(),
        _ => standard_name(field.data_type()),
    }
}

fn standard_name(data_type: &DataType) -> String {
    use DataType::*;
    let digits = |unit: &TimeUnit| if *unit == TimeUnit::Nanosecond { 9 } else { 6 };
    match data_type {
        Boolean => "BOOLEAN".into(),
        Int8 | Int16 | UInt8 => "SMALLINT".into(),
        Int32 | UInt16 => "INTEGER".into(),
        Int64 | UInt32 => "BIGINT".into(),
        UInt64 => "DECIMAL(20,0)".into(),
        Decimal32(precision, scale)
        | Decimal64(precision, scale)
        | Decimal128(precision, scale)
        | Decimal256(precision, scale) => {
            format!("DECIMAL({precision},{scale})")
        }
        Float16 | Float32 => "REAL".into(),
        Float64 => "DOUBLE PRECISION".into(),
        Binary | LargeBinary | BinaryView | FixedSizeBinary(_) => "BLOB".into(),
        Date32 | Date64 => "DATE".into(),
        Time32(unit) | Time64(unit) => format!("TIME({})", digits(unit)),
        Timestamp(unit, None) => format!("TIMESTAMP({})", digits(unit)),
        Timestamp(unit, Some(_)) => format!("TIMESTAMP({}) WITH TIME ZONE", digits(unit)),
        Interval(_) | Duration(_) => "INTERVAL".into(),
        List(element) | LargeList(element) | FixedSizeList(element, _) => format!("{}[]", type_name(element)),
        _ => "TEXT".into(),
    }
}
