//! From a stored value to a cell.

use std::fmt::Write;

use arrow_array::ArrowPrimitiveType;
use arrow_array::types::Float16Type;
use num_bigint::{BigInt, Sign};
use typehop_plugin::{Domain, Zone};
use typehop_values::Cell;

pub const SECOND: i64 = 1_000_000_000;
/// 1970-01-01, as INT96 counts days.
const JULIAN_EPOCH: i64 = 2_440_588;

/// A `tick` is the nanoseconds in one stored unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// A boolean, a signed integer, a float or a binary, as stored.
    Plain,
    Unsigned,
    Half,
    Decimal {
        scale: u16,
    },
    Text,
    Json,
    Uuid,
    Date,
    Time {
        tick: i64,
    },
    Timestamp {
        tick: i64,
        zone: Zone,
    },
    Int96,
    Duration {
        tick: i64,
    },
    /// Months, days and milliseconds.
    Interval,
}

impl Meaning {
    /// As much of the domain as text forms depend on.
    pub fn domain(self) -> Domain {
        match self {
            Self::Timestamp { zone, .. } => Domain::timestamp(9).zone(zone),
            Self::Int96 => Domain::timestamp(9),
            Self::Duration { .. } => Domain::duration(i64::MAX, 9),
            Self::Interval => Domain::interval(9),
            _ => Domain::text(),
        }
    }

    #[inline]
    pub fn of_i32(self, stored: i32) -> Cell<'static> {
        self.of_i64(if self == Self::Unsigned { stored.cast_unsigned().into() } else { stored.into() })
    }

    #[inline]
    pub fn of_i64(self, stored: i64) -> Cell<'static> {
        match self {
            Self::Unsigned if stored < 0 => Cell::Decimal { unscaled: stored.cast_unsigned().into(), scale: 0 },
            Self::Decimal { scale } => Cell::Decimal { unscaled: stored.into(), scale },
            Self::Date => Cell::Date(stored as i32),
            Self::Time { tick } if (0..=86_400 * SECOND).contains(&stored.saturating_mul(tick)) => {
                Cell::Time { nanos: stored * tick, offset: None }
            }
            Self::Timestamp { tick, .. } => {
                let ticks = SECOND / tick;
                let nanos = (stored.rem_euclid(ticks) * tick) as u32;
                Cell::Timestamp { seconds: stored.div_euclid(ticks), nanos, offset: None }
            }
            // A time that no clock shows goes on as a length of time, which is a misfit in a column of times.
            Self::Duration { tick } | Self::Time { tick } => {
                Cell::Interval { months: 0, days: 0, nanos: i128::from(stored) * i128::from(tick) }
            }
            _ => Cell::Integer(stored),
        }
    }

    /// A decimal's unscaled value, or nanoseconds since 1970.
    pub fn of_i128(self, stored: i128) -> Cell<'static> {
        match self {
            Self::Decimal { scale } => Cell::Decimal { unscaled: stored, scale },
            _ => Cell::Timestamp {
                seconds: stored.div_euclid(SECOND.into()) as i64,
                nanos: stored.rem_euclid(SECOND.into()) as u32,
                offset: None,
            },
        }
    }

    #[inline]
    pub fn of_bytes<'a>(self, stored: &'a [u8], scratch: &'a mut String) -> Cell<'a> {
        let word = |at: usize| stored[at..].first_chunk().map_or(0, |bytes| u32::from_le_bytes(*bytes));
        match (self, stored.len()) {
            (Self::Text | Self::Json, _) => str::from_utf8(stored).map_or(Cell::BrokenText(stored), Cell::Text),
            (Self::Uuid, _) => stored.try_into().map_or(Cell::Bytes(stored), Cell::Uuid),
            (Self::Half, 2) => {
                let half = <Float16Type as ArrowPrimitiveType>::Native::from_le_bytes([stored[0], stored[1]]);
                Cell::Single(half.to_f32())
            }
            (Self::Decimal { .. }, ..=16) => {
                let sign = stored.first().map_or(0, |first| i128::from(first.cast_signed() >> 7));
                self.of_i128(stored.iter().fold(sign, |value, &byte| value << 8 | i128::from(byte)))
            }
            (Self::Decimal { scale }, _) => wide_decimal(stored, scale.into(), scratch),
            (Self::Int96, 12) => {
                let nanos = (u64::from(word(4)) << 32 | u64::from(word(0))).cast_signed();
                let days = i64::from(word(8).cast_signed()) - JULIAN_EPOCH;
                self.of_i128(i128::from(days * 86_400) * i128::from(SECOND) + i128::from(nanos))
            }
            // Arrow's.
            (Self::Interval, 16) => {
                let nanos = (u64::from(word(12)) << 32 | u64::from(word(8))).cast_signed().into();
                Cell::Interval { months: word(0).cast_signed(), days: word(4).cast_signed(), nanos }
            }
            (Self::Interval, 12) => match (word(0).try_into(), word(4).try_into()) {
                (Ok(months), Ok(days)) => Cell::Interval { months, days, nanos: i128::from(word(8)) * 1_000_000 },
                _ => Cell::Bytes(stored),
            },
            _ => Cell::Bytes(stored),
        }
    }
}

fn wide_decimal<'a>(stored: &[u8], scale: usize, scratch: &'a mut String) -> Cell<'a> {
    let unscaled = BigInt::from_signed_bytes_be(stored);
    let sign = if unscaled.sign() == Sign::Minus { "-" } else { "" };
    scratch.clear();
    _ = write!(scratch, "{sign}{:0width$}", unscaled.magnitude(), width = scale.saturating_add(1).min(u16::MAX.into()));
    if scale > 0 {
        scratch.insert(scratch.len() - scale, '.');
    }
    Cell::Digits(scratch)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn int96_keeps_nanoseconds_in_any_year() {
        let stored = [&86_399_999_999_999u64.to_le_bytes()[..], &5_373_484u32.to_le_bytes()].concat();
        let last_moment = Cell::Timestamp { seconds: 253_402_300_799, nanos: 999_999_999, offset: None };
        assert_eq!(Meaning::Int96.of_bytes(&stored, &mut String::new()), last_moment);
    }

    #[test]
    fn decimals_are_signed_at_any_width() {
        let meaning = Meaning::Decimal { scale: 2 };
        assert_eq!(meaning.of_bytes(&[0xff, 0x85], &mut String::new()), Cell::Decimal { unscaled: -123, scale: 2 });
        assert_eq!(meaning.of_bytes(&[0xff; 20], &mut String::new()), Cell::Digits("-0.01"));
    }
}
