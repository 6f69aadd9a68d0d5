//! From cells to the arrays that the libraries store.

use std::sync::Arc;

use arrow_array::builder::{BinaryBuilder, FixedSizeBinaryBuilder, StringBuilder};
use arrow_array::types::{Float32Type, Float64Type, Int32Type, Int64Type};
use arrow_array::{ArrayRef, ArrowPrimitiveType, BooleanArray, PrimitiveArray, RecordBatch};
use arrow_buffer::NullBufferBuilder;
use arrow_schema::{DataType, Schema, SchemaRef};
use num_bigint::{BigInt, Sign};
use typehop_connector::Field;
use typehop_findings::{Code, Error, Finding, OrFail, Result};
use typehop_plugin::Domain;
use typehop_schema::Table;
use typehop_types::Mapper;
use typehop_values::{Batch, Cell, Values, rescale, write_text};

use super::layout::{Layout, LeafOf};
use super::meaning::{Meaning, SECOND};

/// Converts the batches of one file.
pub struct Arrays<'a> {
    fields: &'a [Field],
    pub layouts: Vec<Layout>,
    pub schema: SchemaRef,
    /// Before the current batch.
    rows: u64,
}

impl<'a> Arrays<'a> {
    pub fn new(
        (table, fields): (&Table, &'a [Field]),
        mapper: &Mapper,
        (format, leaf): (&str, LeafOf),
    ) -> Result<Self> {
        let layout = |field: &Field| Layout::of(&field.reading, mapper, leaf).ok_or_else(|| unwritable(field, format));
        let layouts = fields.iter().map(layout).collect::<Result<Vec<_>>>()?;
        let columns = fields.iter().zip(&layouts).zip(&table.columns);
        let schema =
            Schema::new(Vec::from_iter(columns.map(|((field, layout), it)| layout.field(&field.name, it.nullable))));
        Ok(Self { fields, layouts, schema: Arc::new(schema), rows: 0 })
    }

    pub fn convert(&mut self, batch: &Batch) -> Result<RecordBatch> {
        let convert = |(column, values): (usize, &Values)| {
            let stored = self.layouts[column].array(values);
            stored.map_err(|row| cannot_store(&self.fields[column], values.cell(row), self.rows + row as u64))
        };
        let arrays = batch.columns.iter().enumerate().map(convert).collect::<Result<_>>()?;
        self.rows += batch.rows as u64;
        RecordBatch::try_new(self.schema.clone(), arrays).or_fail(|| "cannot gather the rows".into())
    }
}

/// `row` counts from 0.
pub fn cannot_store(Field { name, reading, .. }: &Field, cell: Cell, row: u64) -> Error {
    let mut value = String::new();
    write_text(cell, &reading.domain, &mut value);
    let row = row + 1;
    let column_type = &reading.column_type;
    let message = format!("row {row}, column `{name}`: the format has no way to store `{value:.60}` as {column_type}");
    let finding = Finding::new(Code::Misfit, message).column(name).sample([format!("row {row}")]);
    finding.option("cast-to-string", name, "stores the column as text").into()
}

/// A type that is read but not written.
pub fn unwritable(field: &Field, format: &str) -> Error {
    let Field { name, reading, .. } = field;
    Error::usage(format!("column `{name}`: typehop does not write {format}'s {}", reading.column_type))
        .hint("choose another type for it, or leave the choice to typehop")
}

/// The error is the row that cannot be stored.
pub fn stored_array(values: &Values, meaning: Meaning, stored: &DataType) -> Converted<ArrayRef> {
    Cells { values, rows: values.len(), meaning }.array(stored)
}

struct Cells<'a> {
    values: &'a Values,
    rows: usize,
    meaning: Meaning,
}

/// The error is the row that cannot be stored.
type Converted<T> = Result<T, usize>;

impl Cells<'_> {
    fn array(&self, stored: &DataType) -> Converted<ArrayRef> {
        let count = |cell: Cell| self.count(cell);
        Ok(match stored {
            DataType::Int32 if self.meaning == Meaning::Unsigned => {
                Arc::new(self.primitive::<Int32Type>(|cell| Some(u32::try_from(count(cell)?).ok()?.cast_signed()))?)
            }
            DataType::Int32 => Arc::new(self.primitive::<Int32Type>(|cell| count(cell)?.try_into().ok())?),
            DataType::Int64 => Arc::new(self.primitive::<Int64Type>(count)?),
            DataType::Float32 => Arc::new(self.primitive::<Float32Type>(|cell| match cell {
                Cell::Single(value) => Some(value),
                _ => None,
            })?),
            DataType::Float64 => Arc::new(self.primitive::<Float64Type>(|cell| match cell {
                Cell::Double(value) => Some(value),
                _ => None,
            })?),
            DataType::Boolean => {
                let flag = |row| match self.values.cell(row) {
                    Cell::Boolean(value) => Ok(Some(value)),
                    Cell::Null => Ok(None),
                    _ => Err(row),
                };
                Arc::new((0..self.rows).map(flag).collect::<Converted<BooleanArray>>()?)
            }
            DataType::Utf8 => {
                let mut texts = StringBuilder::with_capacity(self.rows, self.rows * 16);
                self.each(|cell| {
                    match cell {
                        Cell::Text(text) => texts.append_value(text),
                        Cell::Null => texts.append_null(),
                        _ => return None,
                    }
                    Some(())
                })?;
                Arc::new(texts.finish())
            }
            DataType::FixedSizeBinary(width) => self.fixed(*width)?,
            _ => {
                let mut binaries = BinaryBuilder::with_capacity(self.rows, self.rows * 16);
                self.each(|cell| {
                    match cell {
                        Cell::Bytes(bytes) => binaries.append_value(bytes),
                        Cell::Null => binaries.append_null(),
                        _ => return None,
                    }
                    Some(())
                })?;
                Arc::new(binaries.finish())
            }
        })
    }

    fn each(&self, mut store: impl FnMut(Cell) -> Option<()>) -> Converted<()> {
        (0..self.rows).try_for_each(|row| store(self.values.cell(row)).ok_or(row))
    }

    fn primitive<T: ArrowPrimitiveType>(
        &self,
        store: impl Fn(Cell) -> Option<T::Native>,
    ) -> Converted<PrimitiveArray<T>> {
        let mut stored = Vec::with_capacity(self.rows);
        let mut nulls = NullBufferBuilder::new(self.rows);
        self.each(|cell| {
            let is_null = matches!(cell, Cell::Null);
            stored.push(if is_null { T::Native::default() } else { store(cell)? });
            nulls.append(!is_null);
            Some(())
        })?;
        Ok(PrimitiveArray::new(stored.into(), nulls.finish()))
    }

    /// The whole number that stands for a cell.
    #[inline]
    fn count(&self, cell: Cell) -> Option<i64> {
        let ticks = |nanos: i64, tick: i64| (nanos % tick == 0).then(|| nanos / tick);
        match (cell, self.meaning) {
            (_, Meaning::Decimal { scale }) => unscaled(cell, scale)?.try_into().ok(),
            (_, Meaning::Unsigned) => Some(u64::try_from(unscaled(cell, 0)?).ok()?.cast_signed()),
            (Cell::Integer(value), _) => Some(value),
            (Cell::Date(days), _) => Some(days.into()),
            (Cell::Time { nanos, .. }, Meaning::Time { tick }) => ticks(nanos, tick),
            (Cell::Interval { months: 0, days: 0, nanos }, Meaning::Duration { tick }) => {
                (nanos % i128::from(tick) == 0).then(|| (nanos / i128::from(tick)).try_into().ok())?
            }
            (Cell::Timestamp { seconds, nanos, .. }, Meaning::Timestamp { tick, .. }) => {
                (i128::from(seconds) * i128::from(SECOND / tick) + i128::from(ticks(nanos.into(), tick)?))
                    .try_into()
                    .ok()
            }
            _ => None,
        }
    }

    fn fixed(&self, width: i32) -> Converted<ArrayRef> {
        let mut binaries = FixedSizeBinaryBuilder::with_capacity(self.rows, width);
        let mut bytes = Vec::new();
        self.each(|cell| match (cell, self.meaning) {
            (Cell::Null, _) => {
                binaries.append_null();
                Some(())
            }
            (Cell::Uuid(uuid), _) => binaries.append_value(uuid).ok(),
            (Cell::Interval { months, days, nanos }, _) => {
                let nanos = i64::try_from(nanos).ok()?.to_le_bytes();
                binaries.append_value([&months.to_le_bytes()[..], &days.to_le_bytes(), &nanos].concat()).ok()
            }
            (Cell::Bytes(value), _) => binaries.append_value(value).ok(),
            (_, Meaning::Decimal { scale }) => {
                twos_complement(cell, scale, width as usize, &mut bytes)?;
                binaries.append_value(&bytes).ok()
            }
            _ => None,
        })?;
        Ok(Arc::new(binaries.finish()))
    }
}

/// `None` if that takes more than 128 bits or drops a digit.
#[inline]
pub fn unscaled(cell: Cell, scale: u16) -> Option<i128> {
    match cell {
        Cell::Integer(value) => rescale(value.into(), 0, scale),
        Cell::Decimal { unscaled, scale: own } => rescale(unscaled, own, scale),
        _ => wide_unscaled(cell, scale)?.try_into().ok(),
    }
}

fn wide_unscaled(cell: Cell, scale: u16) -> Option<BigInt> {
    let mut digits = String::new();
    write_text(cell, &Domain::unlimited_decimal(), &mut digits);
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    let fraction = fraction.trim_end_matches('0');
    let scale = usize::from(scale);
    (fraction.len() <= scale).then(|| format!("{whole}{fraction:0<scale$}"))?.parse().ok()
}

/// A decimal's unscaled value in `width` bytes, the highest first. The column's precision ensures that it fits.
fn twos_complement(cell: Cell, scale: u16, width: usize, bytes: &mut Vec<u8>) -> Option<()> {
    let mut store = |is_negative: bool, value: &[u8]| {
        bytes.clear();
        bytes.resize(width.saturating_sub(value.len()), if is_negative { 0xff } else { 0 });
        bytes.extend(&value[value.len().saturating_sub(width)..]);
    };
    match unscaled(cell, scale) {
        Some(value) => store(value < 0, &value.to_be_bytes()),
        None => {
            let value = wide_unscaled(cell, scale)?;
            store(value.sign() == Sign::Minus, &value.to_signed_bytes_be());
        }
    }
    Some(())
}
