//! The narrowest domain that holds two, for inference and promotion.

use std::collections::HashSet;

use typehop_plugin::{Domain, Kind, Special, Unit, Zone};

use crate::sizes::as_decimal;
use crate::standard::DOUBLE_DIGITS;
use crate::text_domain;

/// Where two kinds have no common type, it is text.
pub fn join(one: &Domain, other: &Domain) -> Domain {
    use Kind::*;
    if one == other {
        return one.clone();
    }
    let specials = one.specials().union(other.specials());
    let joined = match (one.kind, other.kind) {
        (Any, _) | (_, Any) => Domain::of(Any),
        (Integer, Integer) => return integers(one, other).holding(specials),
        (Float, Float) => Domain::float(one.bits.unwrap_or(64).max(other.bits.unwrap_or(64))),
        (Float, Integer | Decimal) => return float_and_exact(one, other),
        (Integer | Decimal, Float) => return float_and_exact(other, one),
        (Integer | Decimal, Integer | Decimal) => decimals(&as_decimal(one), &as_decimal(other)),
        (Date | Timestamp, Date | Timestamp) if (one.zone == Zone::Local) == (other.zone == Zone::Local) => {
            let mut joined = Domain::of(if one.kind == other.kind { one.kind } else { Timestamp });
            joined.zone = if one.zone == other.zone { one.zone } else { Zone::Offset };
            joined.scale = [one, other]
                .iter()
                .filter(|part| part.kind == Timestamp)
                .map(|part| part.scale)
                .reduce(wider)
                .flatten();
            joined.earliest = one.earliest.min(other.earliest);
            joined.latest = wider(one.latest, other.latest);
            joined
        }
        (Time, Time) if one.zone == other.zone => with_scale(Domain::of(Time).zone(one.zone), one, other),
        (Time | Duration, Time | Duration) if (one.zone, other.zone) == (Zone::Local, Zone::Local) => {
            let longest = |part: &Domain| if part.kind == Time { Some(86_400) } else { part.max };
            let mut joined = with_scale(Domain::of(Duration), one, other);
            joined.max = wider(longest(one), longest(other));
            joined
        }
        (Duration | Interval, Duration | Interval) => return intervals(one, other),
        (Text, Text) | (Binary, Binary) | (Bits, Bits) => strings(one, other),
        (Custom, Custom) if one.name == other.name => {
            let mut joined = one.clone();
            joined.fixed = one.fixed && other.fixed && one.length == other.length;
            joined.length = if joined.fixed { one.length } else { None };
            joined.limits.retain(|name, value| other.limits.get(name) == Some(value));
            joined.extra.retain(|name, value| other.extra.get(name) == Some(value));
            joined
        }
        (Enum, Enum) | (Set, Set) => {
            let known: HashSet<&String> = one.labels.iter().collect();
            let further = other.labels.iter().filter(|label| !known.contains(label));
            Domain::of(one.kind).labels(one.labels.iter().chain(further))
        }
        (Array, Array) => match (&one.element, &other.element) {
            (Some(one), Some(other)) => Domain::array(join(one, other)),
            _ => Domain::of(Array),
        },
        (Json | Array | Nested, Json | Array | Nested) => Domain::json(),
        (Boolean, Boolean) | (Uuid, Uuid) | (Inet, Inet) => Domain::of(one.kind),
        _ => {
            let text = join(&text_domain(one), &text_domain(other));
            return if specials.contains(Special::Anything) { text.with([Special::Anything]) } else { text };
        }
    };
    joined.holding(specials)
}

/// `None` is no limit.
fn wider<T: Ord>(one: Option<T>, other: Option<T>) -> Option<T> {
    Some(one?.max(other?))
}

fn with_scale(mut domain: Domain, one: &Domain, other: &Domain) -> Domain {
    domain.scale = wider(one.scale, other.scale);
    domain
}

fn intervals(one: &Domain, other: &Domain) -> Domain {
    let has_days = |part: &&Domain| part.kind == Kind::Duration || part.has(Special::Days);
    let has_months = |part: &&Domain| part.has(Special::Months);
    let mut joined = with_scale(Domain::of(Kind::Interval), one, other);
    joined.max = [one, other].into_iter().filter(has_days).map(|part| part.max).reduce(wider).flatten();
    joined.max_months = [one, other].into_iter().filter(has_months).map(|part| part.max_months).reduce(wider).flatten();
    let days = [one, other].iter().any(has_days).then_some(Special::Days);
    joined.holding(one.specials().union(other.specials())).with(days.as_slice())
}

fn integers(one: &Domain, other: &Domain) -> Domain {
    let (least, greatest) = (one.range().0.min(other.range().0), one.range().1.max(other.range().1));
    let sizes = [8, 16, 32, 64].into_iter().flat_map(|bits| [Domain::integer(bits), Domain::integer(bits).unsigned()]);
    let mut candidates = [one.clone(), other.clone()].into_iter().chain(sizes);
    candidates
        .find(|integer| integer.range().0 <= least && greatest <= integer.range().1)
        .unwrap_or_else(|| decimals(&as_decimal(one), &as_decimal(other)))
}

fn decimals(one: &Domain, other: &Domain) -> Domain {
    let mut joined = with_scale(Domain::unlimited_decimal(), one, other);
    joined.digits = wider(one.digits, other.digits);
    joined.unsigned = one.unsigned && other.unsigned;
    joined
}

/// A double if the exact numbers read back from one unchanged, else a decimal that holds both.
fn float_and_exact(float: &Domain, exact: &Domain) -> Domain {
    let decimal = as_decimal(exact);
    let specials = float.specials().union(exact.specials());
    match decimal.digits.zip(decimal.scale) {
        Some((digits, scale)) if digits.saturating_add(scale) <= DOUBLE_DIGITS => Domain::float(64).holding(specials),
        _ => Domain::unlimited_decimal().holding(specials).without([Special::Subnormal]),
    }
}

fn strings(one: &Domain, other: &Domain) -> Domain {
    let mut joined = Domain::of(one.kind);
    joined.length = wider(one.length, other.length);
    // No text has more characters than bytes or UTF-16 units.
    joined.unit = if one.unit == other.unit { one.unit } else { Unit::Characters };
    joined.fixed = one.fixed && other.fixed && (one.kind == Kind::Text || one.length == other.length);
    joined
}
