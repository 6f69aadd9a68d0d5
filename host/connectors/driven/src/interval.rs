//! An interval crosses as text: in SQL's form where its type names fields, and else in words.

use typehop_plugin::{Domain, Kind};
use typehop_values::{Cell, parse};

const SECOND: i128 = 1_000_000_000;
const DAY: i128 = 86_400 * SECOND;

/// A field's name, its size in months or nanoseconds, and the mark before it when it is not the first.
type IntervalField = (&'static str, i128, char);
const CALENDAR: [IntervalField; 2] = [("YEAR", 12, '-'), ("MONTH", 1, '-')];
const CLOCK: [IntervalField; 4] =
    [("DAY", DAY, ' '), ("HOUR", 3600 * SECOND, ' '), ("MINUTE", 60 * SECOND, ':'), ("SECOND", SECOND, ':')];

/// The fields from the first to the last that a type such as `INTERVAL DAY(3) TO SECOND` names.
fn fields_of(column_type: &str) -> Option<&'static [IntervalField]> {
    let column_type = column_type.to_ascii_uppercase();
    let named = |field: &IntervalField| column_type.contains(field.0);
    [&CALENDAR[..], &CLOCK]
        .into_iter()
        .find_map(|all| Some(&all[all.iter().position(named)?..=all.iter().rposition(named)?]))
}

fn counts_months(fields: &[IntervalField]) -> bool {
    CALENDAR.contains(&fields[0])
}

pub fn read(text: &str, column_type: &str) -> Option<Cell<'static>> {
    in_words(text).or_else(|| in_fields(text.split('\'').nth(1).unwrap_or(text).trim(), fields_of(column_type)?))
}

/// `-1 02:03:04.5` or `1-2`, with one sign for the whole.
fn in_fields(text: &str, fields: &[IntervalField]) -> Option<Cell<'static>> {
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let parts: Vec<&str> = text.trim_start_matches(['-', '+']).split([' ', ':', '-']).collect();
    if parts.len() != fields.len() {
        return None;
    }
    let amount = |(part, (_, size, _)): (&&str, &IntervalField)| {
        let (whole, fraction) = part.split_once('.').unwrap_or((part, ""));
        if fraction.len() > 9 {
            return None;
        }
        let nanos: u32 = format!("{fraction:0<9}").parse().ok()?;
        Some(i128::from(whole.parse::<u64>().ok()?) * size + i128::from(nanos))
    };
    let total = sign * parts.iter().zip(fields).map(amount).sum::<Option<i128>>()?;
    if counts_months(fields) {
        return Some(Cell::Interval { months: total.try_into().ok()?, days: 0, nanos: 0 });
    }
    let days = if fields[0].1 == DAY { i32::try_from(total / DAY).unwrap_or(0) } else { 0 };
    Some(Cell::Interval { months: 0, days, nanos: total - i128::from(days) * DAY })
}

/// `1 year 2 mons -3 days +04:05:06`, each with its own sign.
fn in_words(text: &str) -> Option<Cell<'static>> {
    let mut months = 0_i64;
    let mut days = 0;
    let mut nanos = 0;
    let mut words = text.split(' ');
    while let Some(word) = words.next() {
        if word.matches(':').count() == 2 {
            let Cell::Interval { nanos: clock, .. } = parse(word, &Domain::of(Kind::Duration))? else { return None };
            nanos = clock;
            continue;
        }
        let count: i32 = word.parse().ok()?;
        match words.next()?.trim_end_matches('s') {
            "year" => months += 12 * i64::from(count),
            "mon" | "month" => months += i64::from(count),
            "day" => days = count,
            _ => return None,
        }
    }
    Some(Cell::Interval { months: months.try_into().ok()?, days, nanos })
}

/// `None` if the type's fields cannot say it.
pub fn in_type(months: i32, days: i32, nanos: i128, column_type: &str) -> Option<String> {
    let fields = fields_of(column_type)?;
    let clock = i128::from(days) * DAY + nanos;
    let (total, other) = if counts_months(fields) { (months.into(), clock) } else { (clock, months.into()) };
    let mut text = String::from(if total < 0 { "-" } else { "" });
    let mut left = total.abs();
    for (index, (_, size, mark)) in fields.iter().enumerate() {
        text += &if index == 0 { (left / size).to_string() } else { format!("{mark}{:02}", left / size) };
        left %= size;
    }
    if left != 0 && fields.last()?.1 == SECOND {
        text += format!(".{:09}", std::mem::take(&mut left)).trim_end_matches('0');
    }
    (left == 0 && other == 0).then_some(text)
}

/// Whole numbers only, because databases read a fraction here as a float.
pub fn as_words(months: i32, days: i32, nanos: i128) -> Option<String> {
    (nanos % 1000 == 0).then(|| format!("{months} months {days} days {} microseconds", nanos / 1000))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sql_forms_go_both_ways() {
        for (column_type, text, months, days, nanos) in [
            ("INTERVAL DAY(9) TO SECOND(6)", "-1 02:03:04.5", 0, -1, -7_384_500_000_000),
            ("INTERVAL DAY TO SECOND", "-0 00:00:01", 0, 0, -SECOND),
            ("interval year to month", "-1-02", -14, 0, 0),
            ("INTERVAL HOUR TO MINUTE", "30:05", 0, 0, 108_300 * SECOND),
            ("INTERVAL MINUTE TO SECOND", "30:05", 0, 0, 1805 * SECOND),
            ("INTERVAL MONTH", "25", 25, 0, 0),
        ] {
            assert_eq!(read(text, column_type), Some(Cell::Interval { months, days, nanos }), "{text}");
            assert_eq!(read(&format!("INTERVAL '{text}' X"), column_type), read(text, column_type));
            assert_eq!(read(&format!("  {text}"), column_type), read(text, column_type));
            assert_eq!(in_type(months, days, nanos, column_type).as_deref(), Some(text));
        }
    }

    #[test]
    fn what_the_fields_lack_is_not_dropped() {
        assert_eq!(in_type(1, 0, 0, "INTERVAL DAY TO SECOND"), None);
        assert_eq!(in_type(13, 0, 0, "INTERVAL YEAR"), None);
        assert_eq!(in_type(0, 1, SECOND, "INTERVAL DAY"), None);
    }

    #[test]
    fn words_keep_each_sign() {
        let cell = Cell::Interval { months: 14, days: -3, nanos: 3_600_000_007_000 };
        assert_eq!(read("1 year 2 mons -3 days +01:00:00.000007", "interval"), Some(cell));
    }
}
