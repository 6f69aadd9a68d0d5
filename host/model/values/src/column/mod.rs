//! One column of a batch: an Arrow array, and beside it whatever that array cannot carry.

mod builder;
mod carrier;
mod side;

use std::sync::Arc;

use arrow_array::{
    Array, ArrayRef, BinaryArray, BooleanArray, Date32Array, Decimal128Array, FixedSizeBinaryArray, Float32Array,
    Float64Array, Int64Array, IntervalMonthDayNanoArray, StringArray,
};
use arrow_buffer::NullBuffer;
pub use builder::ValuesBuilder;
pub(crate) use carrier::{Carrier, Tick};
use side::SideCells;

use crate::Cell;

/// A column's values. Cloning shares them.
#[derive(Clone, Debug)]
pub struct Values {
    array: Typed,
    /// The array's own. A row of the side list is null here.
    nulls: Option<NullBuffer>,
    side: Option<Arc<SideCells>>,
    /// The rows whose values the source could not read. Each has a text that says where it is.
    pub unreadable: Vec<crate::Misfit>,
}

#[derive(Clone, Debug)]
enum Typed {
    Boolean(BooleanArray),
    Integer(Int64Array),
    Decimal(Decimal128Array, u16),
    Digits(StringArray),
    Single(Float32Array),
    Double(Float64Array),
    Text(StringArray),
    Bytes(BinaryArray),
    Date(Date32Array),
    Time(Int64Array, Tick),
    Timestamp(Int64Array, Tick),
    Duration(Int64Array, Tick),
    Interval(IntervalMonthDayNanoArray),
    Uuid(FixedSizeBinaryArray),
}

impl Typed {
    fn stored(&self) -> &dyn Array {
        match self {
            Self::Boolean(array) => array,
            Self::Integer(array) | Self::Time(array, _) | Self::Timestamp(array, _) | Self::Duration(array, _) => array,
            Self::Decimal(array, _) => array,
            Self::Digits(array) | Self::Text(array) => array,
            Self::Single(array) => array,
            Self::Double(array) => array,
            Self::Bytes(array) => array,
            Self::Date(array) => array,
            Self::Interval(array) => array,
            Self::Uuid(array) => array,
        }
    }
}

impl Values {
    fn new(array: Typed, side: SideCells) -> Self {
        let nulls = array.stored().nulls().cloned();
        Self { array, nulls, side: (!side.is_empty()).then(|| Arc::new(side)), unreadable: Vec::new() }
    }

    // Inlined, as the paths that take a cell are, the match that makes it merges with the one that reads it.
    #[inline(always)]
    pub fn cell(&self, row: usize) -> Cell<'_> {
        if self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) {
            return self.side.as_ref().and_then(|side| side.get(row)).unwrap_or(Cell::Null);
        }
        match &self.array {
            Typed::Boolean(array) => Cell::Boolean(array.value(row)),
            Typed::Integer(array) => Cell::Integer(array.value(row)),
            Typed::Decimal(array, scale) => Cell::Decimal { unscaled: array.value(row), scale: *scale },
            Typed::Digits(array) => Cell::Digits(array.value(row)),
            Typed::Single(array) => Cell::Single(array.value(row)),
            Typed::Double(array) => Cell::Double(array.value(row)),
            Typed::Text(array) => Cell::Text(array.value(row)),
            Typed::Bytes(array) => Cell::Bytes(array.value(row)),
            Typed::Date(array) => Cell::Date(array.value(row)),
            Typed::Time(array, tick) => Cell::Time { nanos: tick.to_nanos(array.value(row)) as i64, offset: None },
            Typed::Timestamp(ticks, tick) => {
                let (seconds, nanos) = tick.split(ticks.value(row));
                Cell::Timestamp { seconds, nanos, offset: None }
            }
            Typed::Duration(array, tick) => {
                Cell::Interval { months: 0, days: 0, nanos: tick.to_nanos(array.value(row)) }
            }
            Typed::Interval(array) => {
                let value = array.value(row);
                Cell::Interval { months: value.months, days: value.days, nanos: value.nanoseconds.into() }
            }
            Typed::Uuid(array) => array.value(row).try_into().map_or(Cell::Null, Cell::Uuid),
        }
    }

    pub fn len(&self) -> usize {
        self.array.stored().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        (0..self.len()).map(|row| self.cell(row))
    }

    /// The rows that are NULL.
    pub fn null_rows(&self) -> impl Iterator<Item = usize> {
        let rows = if self.nulls.is_some() { self.len() } else { 0 };
        (0..rows).filter(|&row| matches!(self.cell(row), Cell::Null))
    }

    /// The texts, if that is all that the column holds besides NULL.
    pub(crate) fn texts(&self) -> Option<&StringArray> {
        match &self.array {
            Typed::Text(texts) if self.is_regular() => Some(texts),
            _ => None,
        }
    }

    /// Every value is in the Arrow array.
    pub(crate) fn is_regular(&self) -> bool {
        self.side.is_none()
    }

    /// The Arrow array, if it holds every value as what it is, and not as a count of ticks or a string of digits.
    ///
    /// Integers are `Int64`, or `Decimal128` past that.
    pub fn arrow(&self) -> Option<ArrayRef> {
        let is_itself =
            !matches!(self.array, Typed::Digits(_) | Typed::Time(..) | Typed::Timestamp(..) | Typed::Duration(..));
        (is_itself && self.is_regular()).then(|| self.array.stored().slice(0, self.len()))
    }
}
