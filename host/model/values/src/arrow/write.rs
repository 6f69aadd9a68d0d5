use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, new_null_array};
use arrow_cast::cast;
use arrow_schema::{DataType, IntervalUnit, TimeUnit};
use typehop_plugin::{Domain, Kind, Zone};

use super::tick;
use crate::cell::NANOS_A_SECOND;
use crate::column::{Carrier, Tick};
use crate::{Cell, Values};

/// The type for a domain's usual values. `None` if Arrow has none but text.
pub fn arrow_type(domain: &Domain) -> Option<DataType> {
    let unit = |tick| if tick == Tick::Microsecond { TimeUnit::Microsecond } else { TimeUnit::Nanosecond };
    Some(match Carrier::of(domain) {
        _ if domain.zone == Zone::Offset => return None,
        Carrier::Boolean => DataType::Boolean,
        Carrier::Integer => DataType::Int64,
        Carrier::Decimal { precision, scale } => DataType::Decimal128(precision, scale as i8),
        Carrier::Single => DataType::Float32,
        Carrier::Double => DataType::Float64,
        Carrier::Text if domain.kind == Kind::Text => DataType::Utf8,
        Carrier::Text | Carrier::Digits => return None,
        Carrier::Bytes => DataType::Binary,
        Carrier::Date => DataType::Date32,
        Carrier::Time(tick) => DataType::Time64(unit(tick)),
        Carrier::Timestamp(tick) => {
            DataType::Timestamp(unit(tick), (domain.zone == Zone::Instant).then(|| "UTC".into()))
        }
        Carrier::Duration(tick) => DataType::Duration(unit(tick)),
        Carrier::Interval => DataType::Interval(IntervalUnit::MonthDayNano),
        Carrier::Uuid => DataType::FixedSizeBinary(16),
    })
}

/// The values in one of those types. `None` if it cannot hold them all.
pub fn arrow_array(values: &Values, data_type: &DataType) -> Option<ArrayRef> {
    let unit = match data_type {
        _ if values.null_rows().count() == values.len() => return Some(new_null_array(data_type, values.len())),
        DataType::Time64(unit) | DataType::Timestamp(unit, _) | DataType::Duration(unit) => *unit,
        _ => return values.arrow().filter(|array| array.data_type() == data_type),
    };
    let count = |cell| {
        let nanos = match (cell, data_type) {
            (Cell::Null, _) => return Some(None),
            (Cell::Time { nanos, offset: None }, DataType::Time64(_)) => i128::from(nanos),
            (Cell::Interval { months: 0, days: 0, nanos }, DataType::Duration(_)) => nanos,
            (Cell::Timestamp { seconds, nanos, .. }, DataType::Timestamp(..)) => {
                let (nanos, tick) = (i64::from(nanos), tick(unit));
                let whole = i128::from(seconds) * i128::from(NANOS_A_SECOND / tick) + i128::from(nanos / tick);
                return if nanos % tick == 0 { whole.try_into().ok().map(Some) } else { None };
            }
            _ => return None,
        };
        let tick = i128::from(tick(unit));
        if nanos % tick == 0 { (nanos / tick).try_into().ok().map(Some) } else { None }
    };
    let counts: ArrayRef = Arc::new(values.cells().map(count).collect::<Option<Int64Array>>()?);
    cast(&counts, data_type).ok()
}
