//! A column that the declarations alone would change more than it may need. The source's values decide.

use typehop_findings::Result;
use typehop_plugin::{Domain, Key, Kind, Special, Zone};
use typehop_types::{Mapper, Reading, Typing, join};

use super::domains::{declared, suffices, write};

/// The digits of a second that most databases stop at.
const MICROSECONDS: i32 = 6;

#[derive(Clone, Debug)]
pub struct Doubt {
    /// The source column's name.
    pub source: String,
    pub column: String,
    /// Types that would spare it becoming text, narrowest first.
    pub wider: Vec<String>,
    /// The source's values are of the column's own kind.
    pub is_same_kind: bool,
    /// What the declarations call for is text, or no type at all.
    pub is_drastic: bool,
}

/// In the order of how much they change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Keep,
    /// To this one of the doubt's wider types.
    Widen(usize),
    Promote,
}

/// Whether a source's type may ask for more room than `old` has without needing any.
pub(super) fn may_overstate(source: &Reading, old: &Domain) -> bool {
    let Reading { domain, typing, column_type, .. } = source;
    let is_inferred = matches!(typing, Typing::Inferred(_) | Typing::Text { .. } | Typing::Converted(_));
    // It has no size, and could not enforce one.
    let is_bare = domain.has(Special::Anything) && !column_type.contains('(');
    // Applications choose these to rule negative numbers out, and not for the one bit more.
    let is_unsigned = domain.kind == Kind::Integer && domain.unsigned && !old.unsigned;
    // Where a database has no zones, applications keep their instants in UTC.
    let is_in_utc = domain.kind == Kind::Timestamp && domain.zone == Zone::Local && old.zone != Zone::Local;
    is_inferred || is_bare || is_unsigned || is_in_utc
}

/// A year or an amount of money is a number, but a wider number would not say what it is.
pub(super) fn is_a_kind_of_its_own(domain: &Domain) -> bool {
    match domain.kind {
        Kind::Integer => !(domain.range().1.unsigned_abs() + 1).is_power_of_two(),
        Kind::Decimal => domain.bits.is_some(),
        _ => false,
    }
}

/// The types that hold a column's values as what they are, and more of their like.
pub(super) fn wider_types(to: &Mapper, old: &Domain, key: Option<Key>) -> Result<Vec<String>> {
    let mut finer = old.clone();
    finer.scale = old.scale.map(|scale| scale.max(MICROSECONDS));
    let any_moment = || join(old, &Domain::timestamp(MICROSECONDS).zone(old.zone));
    let domains = match old.kind {
        Kind::Integer => vec![Domain::integer(64), Domain::unlimited_decimal()],
        Kind::Decimal => vec![Domain::unlimited_decimal()],
        Kind::Float => vec![join(old, &Domain::float(64))],
        Kind::Date => vec![any_moment()],
        Kind::Timestamp => vec![finer, any_moment()],
        Kind::Time | Kind::Duration | Kind::Interval => vec![finer],
        _ => Vec::new(),
    };
    let mut types = Vec::new();
    for domain in domains {
        let written = write(to, &domain, key)?;
        let Some(new) = written.domain.as_ref().map(declared) else { continue };
        // Where the only timestamp with a longer span has no zone, instants are kept in UTC, as in a new table.
        let is_in_utc = old.zone == Zone::Instant && new.kind == Kind::Timestamp && new.zone == Zone::Local;
        let holds_old = suffices(old, &new) || (is_in_utc && suffices(&old.clone().zone(Zone::Local), &new));
        if holds_old && new.kind != Kind::Text && new != *old && !types.contains(&written.column_type) {
            types.push(written.column_type);
        }
    }
    Ok(types)
}
