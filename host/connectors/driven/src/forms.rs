//! Values that a driver gives as text, in the database's spelling and not ours.

use typehop_plugin::{Domain, Kind, Special, Zone};
use typehop_values::{Cell, parse};

use crate::interval;

/// The cell as the transfer expects one of this domain. What cannot be read stays text, to be refused by its row.
#[inline]
pub fn settle<'a>(cell: Cell<'a>, domain: &Domain, column_type: &str, scratch: &'a mut String) -> Cell<'a> {
    match cell {
        Cell::Text(_) if domain.has(Special::Anything) => cell,
        Cell::Text(text) => from_text(text, domain, column_type, scratch).unwrap_or(cell),
        Cell::Timestamp { seconds, nanos, .. } if domain.zone == Zone::Instant => {
            Cell::Timestamp { seconds, nanos, offset: None }
        }
        _ => cell,
    }
}

#[inline]
fn from_text<'a>(text: &'a str, domain: &Domain, column_type: &str, scratch: &'a mut String) -> Option<Cell<'a>> {
    match domain.kind {
        Kind::Text | Kind::Json => None,
        // Any form that a database prints for a float is that float.
        Kind::Float if domain.bits.is_some_and(|bits| bits <= 32) => text.parse().ok().map(Cell::Single),
        Kind::Float => text.parse().ok().map(Cell::Double),
        Kind::Date | Kind::Timestamp => parse(text, domain).or_else(|| {
            *scratch = without_era(text)?;
            parse(scratch, domain)
        }),
        Kind::Duration | Kind::Interval => interval::read(text, column_type).or_else(|| parse(text, domain)),
        // A database that keeps bits as a number prints no leading zeros.
        Kind::Bits if domain.fixed => {
            *scratch = format!("{text:0>width$}", width = usize::from(u16::try_from(domain.length?).ok()?));
            Some(Cell::Text(scratch))
        }
        _ => parse(text, domain),
    }
}

/// 2 BC is the year -1.
fn without_era(text: &str) -> Option<String> {
    let era = [" (BC)", " BC"].into_iter().find(|era| text.contains(era))?;
    let (year, rest) = text.split_once('-')?;
    Some(format!("-{:04}-{}", year.parse::<u32>().ok()?.checked_sub(1)?, rest.replace(era, "")))
}

/// Our text form of a date or a timestamp, for a database that has no year 0.
pub fn with_era(text: &str) -> Option<String> {
    let (year, rest) = text.strip_prefix('-').or(text.starts_with("0000-").then_some(text))?.split_once('-')?;
    Some(format!("{:04}-{rest} BC", year.parse::<u32>().ok()? + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn years_before_the_first_go_both_ways() {
        assert_eq!(without_era("0002-11-28 (BC) 01:02:03").as_deref(), Some("-0001-11-28 01:02:03"));
        assert_eq!(without_era("0001-02-29 BC").as_deref(), Some("-0000-02-29"));
        assert_eq!(with_era("-0001-11-28 01:02:03+00:00").as_deref(), Some("0002-11-28 01:02:03+00:00 BC"));
        assert_eq!(with_era("0000-02-29").as_deref(), Some("0001-02-29 BC"));
        assert_eq!(with_era("0001-01-01"), None);
        assert_eq!(with_era("-infinity"), None);
    }
}
