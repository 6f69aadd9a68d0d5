use arrow_array::builder::{
    BinaryBuilder, BooleanBuilder, Date32Builder, Decimal128Builder, FixedSizeBinaryBuilder, Float32Builder,
    Float64Builder, Int64Builder, IntervalMonthDayNanoBuilder, StringBuilder,
};
use arrow_array::types::Decimal128Type;
use arrow_buffer::IntervalMonthDayNano;
use typehop_plugin::{Domain, Kind, Special};

use super::carrier::{Carrier, Tick};
use super::side::SideCells;
use super::{Typed, Values};
use crate::number::{Number, rescale};
use crate::{Cell, Misfit, parse, write_text};

/// Arrow's strings have 32-bit offsets.
const MOST_ARRAY_BYTES: usize = i32::MAX as usize;

/// Builds one column.
pub struct ValuesBuilder {
    domain: Domain,
    carrier: Carrier,
    /// Each cell keeps its variant, because the column's type says nothing certain of it.
    verbatim: bool,
    array: Growing,
    side: SideCells,
    rows: usize,
    digits: String,
    unreadable: Vec<Misfit>,
}

enum Growing {
    Boolean(BooleanBuilder),
    Integer(Int64Builder),
    Decimal(Decimal128Builder, u16),
    Digits(StringBuilder),
    Single(Float32Builder),
    Double(Float64Builder),
    Text(StringBuilder),
    Bytes(BinaryBuilder),
    Date(Date32Builder),
    Time(Int64Builder, Tick),
    Timestamp(Int64Builder, Tick),
    Duration(Int64Builder, Tick),
    Interval(IntervalMonthDayNanoBuilder),
    Uuid(FixedSizeBinaryBuilder),
}

impl Growing {
    fn new(carrier: Carrier, rows: usize, bytes: usize) -> Self {
        let longs = || Int64Builder::with_capacity(rows);
        match carrier {
            Carrier::Boolean => Self::Boolean(BooleanBuilder::with_capacity(rows)),
            Carrier::Integer => Self::Integer(longs()),
            Carrier::Decimal { precision, scale } => {
                let data_type = <Decimal128Type as arrow_array::types::DecimalType>::TYPE_CONSTRUCTOR;
                let builder = Decimal128Builder::with_capacity(rows).with_data_type(data_type(precision, scale as i8));
                Self::Decimal(builder, scale)
            }
            Carrier::Digits => Self::Digits(StringBuilder::with_capacity(rows, bytes)),
            Carrier::Single => Self::Single(Float32Builder::with_capacity(rows)),
            Carrier::Double => Self::Double(Float64Builder::with_capacity(rows)),
            Carrier::Text => Self::Text(StringBuilder::with_capacity(rows, bytes)),
            Carrier::Bytes => Self::Bytes(BinaryBuilder::with_capacity(rows, bytes)),
            Carrier::Date => Self::Date(Date32Builder::with_capacity(rows)),
            Carrier::Time(tick) => Self::Time(longs(), tick),
            Carrier::Timestamp(tick) => Self::Timestamp(longs(), tick),
            Carrier::Duration(tick) => Self::Duration(longs(), tick),
            Carrier::Interval => Self::Interval(IntervalMonthDayNanoBuilder::with_capacity(rows)),
            Carrier::Uuid => Self::Uuid(FixedSizeBinaryBuilder::with_capacity(rows, 16)),
        }
    }

    fn push_null(&mut self) {
        match self {
            Self::Boolean(array) => array.append_null(),
            Self::Integer(array) | Self::Time(array, _) | Self::Timestamp(array, _) | Self::Duration(array, _) => {
                array.append_null();
            }
            Self::Decimal(array, _) => array.append_null(),
            Self::Digits(array) | Self::Text(array) => array.append_null(),
            Self::Single(array) => array.append_null(),
            Self::Double(array) => array.append_null(),
            Self::Bytes(array) => array.append_null(),
            Self::Date(array) => array.append_null(),
            Self::Interval(array) => array.append_null(),
            Self::Uuid(array) => array.append_null(),
        }
    }

    /// The length of its strings or binaries.
    fn bytes(&self) -> usize {
        match self {
            Self::Digits(array) | Self::Text(array) => array.values_slice().len(),
            Self::Bytes(array) => array.values_slice().len(),
            _ => 0,
        }
    }

    fn finish(self) -> Typed {
        match self {
            Self::Boolean(mut array) => Typed::Boolean(array.finish()),
            Self::Integer(mut array) => Typed::Integer(array.finish()),
            Self::Decimal(mut array, scale) => Typed::Decimal(array.finish(), scale),
            Self::Digits(mut array) => Typed::Digits(array.finish()),
            Self::Single(mut array) => Typed::Single(array.finish()),
            Self::Double(mut array) => Typed::Double(array.finish()),
            Self::Text(mut array) => Typed::Text(array.finish()),
            Self::Bytes(mut array) => Typed::Bytes(array.finish()),
            Self::Date(mut array) => Typed::Date(array.finish()),
            Self::Time(mut array, tick) => Typed::Time(array.finish(), tick),
            Self::Timestamp(mut array, tick) => Typed::Timestamp(array.finish(), tick),
            Self::Duration(mut array, tick) => Typed::Duration(array.finish(), tick),
            Self::Interval(mut array) => Typed::Interval(array.finish()),
            Self::Uuid(mut array) => Typed::Uuid(array.finish()),
        }
    }
}

impl ValuesBuilder {
    pub fn new(domain: &Domain) -> Self {
        let carrier = Carrier::of(domain);
        Self {
            domain: domain.clone(),
            carrier,
            verbatim: domain.has(Special::Anything) || domain.kind == Kind::Any,
            array: Growing::new(carrier, 0, 0),
            side: SideCells::default(),
            rows: 0,
            digits: String::new(),
            unreadable: Vec::new(),
        }
    }

    /// Takes any cell and keeps its value. An exact number may come back in the carrier's variant and scale.
    #[inline(always)]
    pub fn push(&mut self, cell: Cell<'_>) {
        if self.carry(cell).is_none() {
            self.push_other(cell);
        }
        self.rows += 1;
    }

    /// Takes a value in its text form, binary as hex. What is not such a form is kept as text.
    pub fn push_text(&mut self, text: &str) {
        match self.carrier {
            Carrier::Bytes => match hex::decode(text) {
                Ok(bytes) => self.push(Cell::Bytes(&bytes)),
                Err(_) => self.push(Cell::Text(text)),
            },
            _ => self.push(parse(text, &self.domain).unwrap_or(Cell::Text(text))),
        }
    }

    /// Takes what is a misfit in any column.
    pub fn push_unreadable(&mut self, shown: &str, reason: &str) {
        self.unreadable.push(Misfit { row: self.rows, reason: reason.into() });
        self.push(Cell::Text(shown));
    }

    /// The cells so far. The builder is then empty, with room for as many again.
    pub fn finish(&mut self) -> Values {
        let bytes = self.array.bytes();
        let next = Growing::new(self.carrier, std::mem::take(&mut self.rows), bytes + bytes / 8);
        let values = Values::new(std::mem::replace(&mut self.array, next).finish(), std::mem::take(&mut self.side));
        Values { unreadable: std::mem::take(&mut self.unreadable), ..values }
    }

    /// Appends a cell that is already in the carrier's own form.
    #[inline(always)]
    fn carry(&mut self, cell: Cell<'_>) -> Option<()> {
        match (&mut self.array, cell) {
            (Growing::Boolean(array), Cell::Boolean(value)) => array.append_value(value),
            (Growing::Integer(array), Cell::Integer(value)) => array.append_value(value),
            (Growing::Decimal(array, own), Cell::Decimal { unscaled, scale }) if *own == scale => {
                array.append_value(unscaled);
            }
            (Growing::Digits(array), Cell::Digits(text)) | (Growing::Text(array), Cell::Text(text))
                if array.values_slice().len() + text.len() < MOST_ARRAY_BYTES =>
            {
                array.append_value(text);
            }
            (Growing::Bytes(array), Cell::Bytes(bytes))
                if array.values_slice().len() + bytes.len() < MOST_ARRAY_BYTES =>
            {
                array.append_value(bytes);
            }
            (Growing::Single(array), Cell::Single(value)) => array.append_value(value),
            (Growing::Double(array), Cell::Double(value)) => array.append_value(value),
            (Growing::Date(array), Cell::Date(days)) => array.append_value(days),
            (Growing::Time(array, tick), Cell::Time { nanos, offset: None }) => {
                array.append_value(tick.count(0, nanos)?);
            }
            (Growing::Timestamp(array, tick), Cell::Timestamp { seconds, nanos, offset: None }) => {
                array.append_value(tick.count(seconds, nanos.into())?);
            }
            (Growing::Duration(array, tick), Cell::Interval { months: 0, days: 0, nanos }) => {
                array.append_value(tick.count(0, nanos.try_into().ok()?)?);
            }
            (Growing::Interval(array), Cell::Interval { months, days, nanos }) => {
                array.append_value(IntervalMonthDayNano::new(months, days, nanos.try_into().ok()?));
            }
            (Growing::Uuid(array), Cell::Uuid(bytes)) => array.append_value(bytes).ok()?,
            _ => return None,
        }
        Some(())
    }

    fn push_other(&mut self, cell: Cell<'_>) {
        if matches!(cell, Cell::Null) {
            self.array.push_null();
        } else if self.verbatim || self.carry_number(cell).is_none() {
            self.array.push_null();
            self.side.push(self.rows, cell);
        }
    }

    /// Appends an exact number that came in another variant or scale than the carrier's.
    fn carry_number(&mut self, cell: Cell<'_>) -> Option<()> {
        let unscaled_at = |wanted| match cell {
            Cell::Integer(value) => rescale(value.into(), 0, wanted),
            Cell::Decimal { unscaled, scale } => rescale(unscaled, scale, wanted),
            Cell::Digits(text) => Number::parse(text)?.unscaled(wanted),
            _ => None,
        };
        match (&mut self.array, cell) {
            (Growing::Integer(array), _) => array.append_value(unscaled_at(0)?.try_into().ok()?),
            (Growing::Decimal(array, scale), _) => array.append_value(unscaled_at(*scale)?),
            (Growing::Digits(array), Cell::Integer(_) | Cell::Decimal { .. }) => {
                self.digits.clear();
                write_text(cell, &self.domain, &mut self.digits);
                array.append_value(&self.digits);
            }
            _ => return None,
        }
        Some(())
    }
}
