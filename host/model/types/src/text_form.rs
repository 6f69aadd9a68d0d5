use typehop_plugin::{Domain, Kind, Moment, Special, Specials, Unit, Zone};

use crate::sizes::{LARGE_OBJECT, digits_of, is_unsized};

const UUID: u64 = 36;
/// An IPv6 address that ends in an IPv4 one.
const INET: u64 = 45;
/// `-2.2250738585072014e-308`, with room to spare for a form without an exponent.
const FLOAT: u64 = 32;
/// `-Infinity`
const UNREAL: u64 = 9;
const DATE: u64 = 10;
/// A sign and seven digits of year.
const LONG_DATE: u64 = 14;
const TIME: u64 = 8;
/// `+05:45:30`
const OFFSET: u64 = 9;
/// Each of six fields at its longest, with its sign.
const INTERVAL: u64 = 80;

/// The narrowest text that holds the text form of every value of a domain.
pub fn text_domain(domain: &Domain) -> Domain {
    let fraction = match domain.scale {
        Some(..=0) => 0,
        Some(digits) => u64::from(digits.unsigned_abs()) + 1,
        None => 10,
    };
    let offset = if domain.zone == Zone::Local { 0 } else { OFFSET };
    let is_four_digit = domain.earliest >= Some(Moment::day(0, 1, 1))
        && domain.latest.is_some_and(|latest| latest < Moment::day(10_000, 1, 1));
    let date = if is_four_digit { DATE } else { LONG_DATE };
    let width = match domain.kind {
        Kind::Text => return domain.clone(),
        Kind::Boolean => Some("false".len() as u64),
        Kind::Integer => Some(u64::from(digits_of(domain).unsigned_abs()) + 1),
        Kind::Decimal if is_unsized(domain) && domain.significant.is_none() => Some(LARGE_OBJECT),
        Kind::Decimal => domain.digits.map(|digits| {
            let width = u64::from(digits.max(1).unsigned_abs()) + 1 + fraction;
            if domain.has(Special::Nan) || domain.has(Special::Infinity) { width.max(UNREAL) } else { width }
        }),
        Kind::Float => Some(FLOAT),
        Kind::Binary => domain.length.map(|bytes| bytes.saturating_mul(2)),
        Kind::Bits => domain.length,
        Kind::Date => Some(date),
        Kind::Time => Some(TIME + fraction + offset),
        Kind::Timestamp => Some(date + 1 + TIME + fraction + offset),
        Kind::Duration => {
            let hour_digits = domain.max.map_or(19, |seconds| (seconds / 3600).max(10).ilog10() + 1);
            Some(u64::from(hour_digits) + "-:00:00".len() as u64 + fraction)
        }
        Kind::Interval => Some(INTERVAL),
        Kind::Uuid => Some(UUID),
        Kind::Inet => Some(INET),
        Kind::Enum | Kind::Set if !domain.labels.is_empty() => return labels_as_text(domain),
        Kind::Any => return Domain::text(),
        _ => {
            let text = Domain::text().without([Special::Nul]);
            let text = match domain.length {
                // A custom value's length counts no characters.
                Some(length) if domain.kind != Kind::Custom => text.length(length).unit(domain.unit),
                _ => text.length(LARGE_OBJECT).unit(Unit::Bytes),
            };
            let is_json = matches!(domain.kind, Kind::Json | Kind::Array | Kind::Nested);
            return if is_json { text.without([Special::Empty, Special::TrailingSpace]) } else { text };
        }
    };
    let can_be_empty = domain.has(Special::Empty) || domain.kind == Kind::Bits && !domain.fixed;
    let mut text = Domain::text().holding(Specials::of(if can_be_empty { &[Special::Empty] } else { &[] }));
    text.length = width;
    text
}

fn labels_as_text(domain: &Domain) -> Domain {
    let widths = domain.labels.iter().map(|label| label.chars().count() as u64);
    let width = if domain.kind == Kind::Set { widths.map(|width| width + 1).sum() } else { widths.max().unwrap_or(0) };
    let any = |test: fn(&String) -> bool| domain.labels.iter().any(test);
    let found = [
        (Special::Empty, domain.kind == Kind::Set || domain.has(Special::Empty) || any(String::is_empty)),
        (Special::Nul, any(|label| label.contains('\0'))),
        (Special::TrailingSpace, any(|label| label.ends_with(' '))),
        (Special::NonAscii, any(|label| !label.is_ascii())),
        (Special::Astral, any(|label| label.chars().any(|character| character.len_utf16() > 1))),
    ];
    let specials: Vec<Special> =
        found.into_iter().filter_map(|(special, is_found)| is_found.then_some(special)).collect();
    Domain::text().length(width.max(1)).holding(specials.into())
}
