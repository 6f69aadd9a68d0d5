//! ISO 8601 dates, times and intervals, over wider ranges than date libraries take.

use std::ops::RangeInclusive;

use typehop_plugin::{Moment, Zone};

use crate::Cell;
use crate::cell::{NANOS_A_DAY, NANOS_A_SECOND};
use crate::number::{split_digits, split_sign};

pub(super) fn date(text: &str) -> Option<Cell<'_>> {
    let mut rest = Rest(text);
    let day = rest.day()?;
    rest.end()?;
    match day {
        Day::Real(moment) => moment.days().try_into().ok().map(Cell::Date),
        Day::Zero => Some(Cell::ZeroDate(text)),
    }
}

/// A text with an offset keeps it, unless the column holds bare instants.
pub(super) fn timestamp(text: &str, zone: Zone) -> Option<Cell<'_>> {
    let mut rest = Rest(text);
    let day = rest.day()?;
    let timed = rest.take(b' ') || rest.take(b'T');
    let (nanos, offset) =
        if timed { (rest.time_of_day().filter(|&nanos| nanos < NANOS_A_DAY)?, rest.offset()?) } else { (0, None) };
    rest.end()?;
    let Day::Real(Moment(midnight)) = day else { return Some(Cell::ZeroDate(text)) };
    Some(Cell::Timestamp {
        seconds: midnight + nanos / NANOS_A_SECOND - i64::from(offset.unwrap_or(0)),
        nanos: (nanos % NANOS_A_SECOND) as u32,
        offset: if zone == Zone::Instant { None } else { offset },
    })
}

pub(super) fn time(text: &str) -> Option<Cell<'static>> {
    let mut rest = Rest(text);
    let nanos = Some(rest.clock(1..=2)? as i64).filter(|&nanos| nanos <= NANOS_A_DAY)?;
    let offset = rest.offset()?;
    rest.end().map(|()| Cell::Time { nanos, offset })
}

/// `-838:59:59` or `P1Y2M-3DT4.5S`.
pub(super) fn span(text: &str) -> Option<Cell<'static>> {
    let (negative, unsigned) = split_sign(text);
    let mut rest = Rest(unsigned);
    let (months, days, nanos) = if rest.take(b'P') { rest.interval_fields()? } else { (0, 0, rest.clock(1..=15)?) };
    rest.end()?;
    let sign = if negative { -1 } else { 1 };
    let (months, days) = ((months * sign).try_into().ok()?, (days * sign).try_into().ok()?);
    Some(Cell::Interval { months, days, nanos: nanos * sign })
}

enum Day {
    Real(Moment),
    /// Its month or its day is zero.
    Zero,
}

/// What is left of the text.
struct Rest<'a>(&'a str);

impl Rest<'_> {
    #[inline]
    fn take(&mut self, byte: u8) -> bool {
        let found = self.0.as_bytes().first() == Some(&byte);
        if found {
            self.0 = &self.0[1..];
        }
        found
    }

    #[inline]
    fn expect(&mut self, byte: u8) -> Option<()> {
        self.take(byte).then_some(())
    }

    fn end(&self) -> Option<()> {
        self.0.is_empty().then_some(())
    }

    /// The next digits, as many as `width` allows.
    #[inline]
    fn number(&mut self, width: RangeInclusive<usize>) -> Option<i64> {
        let digits = self.0.bytes().take(*width.end()).take_while(u8::is_ascii_digit);
        let (count, value) =
            digits.fold((0, 0), |(count, value), digit| (count + 1, value * 10 + i64::from(digit - b'0')));
        self.0 = &self.0[count..];
        (count >= *width.start()).then_some(value)
    }

    #[inline]
    fn sixtieths(&mut self) -> Option<i64> {
        self.number(2..=2).filter(|&value| value < 60)
    }

    fn day(&mut self) -> Option<Day> {
        let (negative, unsigned) = split_sign(self.0);
        self.0 = unsigned;
        let year = self.number(4..=9)? * if negative { -1 } else { 1 };
        self.expect(b'-')?;
        let month = self.number(2..=2).filter(|&month| month <= 12)?;
        self.expect(b'-')?;
        let day = self.number(2..=2).filter(|&day| day <= 31)?;
        if month == 0 || day == 0 {
            return Some(Day::Zero);
        }
        let moment = Moment::day(year, month, day);
        (day <= 28 || moment.date() == (year, month, day)).then_some(Day::Real(moment))
    }

    /// In nanoseconds. Further digits must be zeros.
    fn fraction(&mut self) -> Option<i64> {
        if !self.take(b'.') {
            return Some(0);
        }
        let before = self.0.len();
        let nanos = self.number(1..=9)? * 10_i64.pow((9 - (before - self.0.len())) as u32);
        let (further, rest) = split_digits(self.0);
        self.0 = rest;
        further.bytes().all(|digit| digit == b'0').then_some(nanos)
    }

    /// In nanoseconds.
    fn clock(&mut self, hour_digits: RangeInclusive<usize>) -> Option<i128> {
        let hours = self.number(hour_digits)?;
        self.expect(b':')?;
        let minutes = self.sixtieths()?;
        let (seconds, nanos) = if self.take(b':') { (self.sixtieths()?, self.fraction()?) } else { (0, 0) };
        Some(i128::from(hours * 3600 + minutes * 60 + seconds) * i128::from(NANOS_A_SECOND) + i128::from(nanos))
    }

    fn time_of_day(&mut self) -> Option<i64> {
        Some(self.clock(2..=2)? as i64).filter(|&nanos| nanos <= NANOS_A_DAY)
    }

    /// `Z`, `+02`, `+0545`, `-04:56:02`, or nothing.
    fn offset(&mut self) -> Option<Option<i32>> {
        if self.0.is_empty() {
            return Some(None);
        }
        if self.take(b'Z') {
            return Some(Some(0));
        }
        self.take(b' ');
        let sign = if self.take(b'-') { -1 } else { self.expect(b'+').map(|()| 1)? };
        let mut seconds = self.number(2..=2).filter(|&hours| hours < 24)? * 3600;
        for unit in [60, 1] {
            if !self.0.is_empty() {
                self.take(b':');
                seconds += self.sixtieths()? * unit;
            }
        }
        Some(Some(sign * seconds as i32))
    }

    /// Months, days and nanoseconds, from what follows the `P`.
    fn interval_fields(&mut self) -> Option<(i128, i128, i128)> {
        let text = self.0;
        let months = self.field(b'Y') * 12 + self.field(b'M');
        let days = self.field(b'W') * 7 + self.field(b'D');
        let mut nanos = 0;
        if self.take(b'T') {
            let second = i128::from(NANOS_A_SECOND);
            nanos = (self.field(b'H') * 3600 + self.field(b'M') * 60) * second;
            if !self.0.is_empty() {
                let sign = if self.take(b'-') { -1 } else { 1 };
                nanos += sign * (i128::from(self.number(1..=18)?) * second + i128::from(self.fraction()?));
                self.expect(b'S')?;
            }
        }
        (!text.is_empty() && !text.ends_with('T')).then_some((months, days, nanos))
    }

    /// The count of this unit if it comes next, else zero.
    fn field(&mut self, unit: u8) -> i128 {
        let mut ahead = Rest(self.0);
        let sign = if ahead.take(b'-') { -1 } else { 1 };
        let Some(count) = ahead.number(1..=15) else { return 0 };
        if !ahead.take(unit) {
            return 0;
        }
        self.0 = ahead.0;
        i128::from(sign * count)
    }
}
