use arrow_array::cast::AsArray;
use arrow_array::{
    Array, BooleanArray, Date32Array, Decimal128Array, Float32Array, Float64Array, Int64Array,
    IntervalMonthDayNanoArray, LargeBinaryArray, LargeStringArray,
};
use arrow_buffer::NullBuffer;
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::{ArrowError, DataType, IntervalUnit};

use super::tick;
use crate::Cell;
use crate::cell::{NANOS_A_DAY, NANOS_A_SECOND};

/// An array of any type that is not nested, cell by cell.
pub struct ArrowCells {
    nulls: Option<NullBuffer>,
    values: Widest,
}

/// The one type that holds all of its kind. A number beside an array is its scale, or the nanoseconds in its unit.
enum Widest {
    Boolean(BooleanArray),
    Integer(Int64Array),
    Decimal(Decimal128Array, u16),
    Digits(LargeStringArray),
    Single(Float32Array),
    Double(Float64Array),
    Text(LargeStringArray),
    Bytes(LargeBinaryArray),
    Date(Date32Array),
    Time(Int64Array, i64),
    Timestamp(Int64Array, i64),
    Duration(Int64Array, i64),
    Interval(IntervalMonthDayNanoArray),
}

impl ArrowCells {
    pub fn new(array: &dyn Array) -> Result<Self, ArrowError> {
        use DataType::*;
        let cast = |to: &DataType| cast_with_options(array, to, &CastOptions { safe: false, ..Default::default() });
        let longs = || cast(&Int64).map(|longs| longs.as_primitive().clone());
        let texts = || cast(&LargeUtf8).map(|texts| texts.as_string().clone());
        let values = match array.data_type() {
            Dictionary(_, values) => return Self::new(&cast(values)?),
            RunEndEncoded(_, values) => return Self::new(&cast(values.data_type())?),
            Boolean => Widest::Boolean(array.as_boolean().clone()),
            Null | Int8 | Int16 | Int32 | Int64 | UInt8 | UInt16 | UInt32 => Widest::Integer(longs()?),
            UInt64 => Widest::Decimal(cast(&Decimal128(20, 0))?.as_primitive().clone(), 0),
            Decimal128(_, scale @ 0..) => Widest::Decimal(array.as_primitive().clone(), *scale as u16),
            Decimal32(..) | Decimal64(..) | Decimal128(..) | Decimal256(..) => Widest::Digits(texts()?),
            Float16 | Float32 => Widest::Single(cast(&Float32)?.as_primitive().clone()),
            Float64 => Widest::Double(array.as_primitive().clone()),
            Utf8 | LargeUtf8 | Utf8View => Widest::Text(texts()?),
            Binary | LargeBinary | BinaryView | FixedSizeBinary(_) => {
                Widest::Bytes(cast(&LargeBinary)?.as_binary().clone())
            }
            Date32 | Date64 => Widest::Date(cast(&Date32)?.as_primitive().clone()),
            Time32(unit) | Time64(unit) => Widest::Time(longs()?, tick(*unit)),
            Timestamp(unit, _) => Widest::Timestamp(longs()?, tick(*unit)),
            Duration(unit) => Widest::Duration(longs()?, tick(*unit)),
            Interval(_) => Widest::Interval(cast(&Interval(IntervalUnit::MonthDayNano))?.as_primitive().clone()),
            nested => return Err(ArrowError::NotYetImplemented(format!("values of the type {nested}"))),
        };
        Ok(Self { nulls: array.logical_nulls(), values })
    }

    #[inline]
    pub fn cell(&self, row: usize) -> Cell<'_> {
        if self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) {
            return Cell::Null;
        }
        match &self.values {
            Widest::Boolean(array) => Cell::Boolean(array.value(row)),
            Widest::Integer(array) => Cell::Integer(array.value(row)),
            Widest::Decimal(array, scale) => Cell::Decimal { unscaled: array.value(row), scale: *scale },
            Widest::Digits(array) => Cell::Digits(array.value(row)),
            Widest::Single(array) => Cell::Single(array.value(row)),
            Widest::Double(array) => Cell::Double(array.value(row)),
            Widest::Text(array) => Cell::Text(array.value(row)),
            Widest::Bytes(array) => Cell::Bytes(array.value(row)),
            Widest::Date(array) => Cell::Date(array.value(row)),
            Widest::Time(array, tick) if (0..=NANOS_A_DAY).contains(&array.value(row).saturating_mul(*tick)) => {
                Cell::Time { nanos: array.value(row) * tick, offset: None }
            }
            // A time that no clock shows goes on as a length of time, which is a misfit in a column of times.
            Widest::Time(array, tick) | Widest::Duration(array, tick) => {
                Cell::Interval { months: 0, days: 0, nanos: i128::from(array.value(row)) * i128::from(*tick) }
            }
            Widest::Timestamp(array, tick) => {
                let (count, a_second) = (array.value(row), NANOS_A_SECOND / tick);
                let nanos = (count.rem_euclid(a_second) * tick) as u32;
                Cell::Timestamp { seconds: count.div_euclid(a_second), nanos, offset: None }
            }
            Widest::Interval(array) => {
                let value = array.value(row);
                Cell::Interval { months: value.months, days: value.days, nanos: value.nanoseconds.into() }
            }
        }
    }
}
