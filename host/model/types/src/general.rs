//! The general spelling: where no rule answers, the closest native type that holds a domain.

use typehop_plugin::{Domain, Jdbc, Kind, Size, Special, Unit};

use crate::fit::{GapSeverity, Shortfall};
use crate::sizes::{LARGE_OBJECT, as_decimal, is_unsized};
use crate::{Mapper, NativeRow};

/// With fewer digits than this, a decimal with no stated size is safer as text.
const ROOMY_DECIMAL: i32 = 28;
const AMPLE_SCALE: i64 = 30;
const LONGEST_LABEL: usize = 255;

pub(crate) struct Candidate<'a> {
    pub row: &'a NativeRow,
    pub column_type: String,
    pub domain: Domain,
}

#[derive(Clone, Copy)]
pub(crate) struct Need<'a> {
    pub domain: &'a Domain,
    pub is_bare: bool,
    pub is_key: bool,
    pub boolean_is_off: bool,
}

impl Mapper {
    /// `None` if the values are better off as text.
    pub(crate) fn closest(&self, need: Need<'_>) -> Option<Candidate<'_>> {
        let kinds = natural_kinds(need.domain);
        let is_offered = |row: &&NativeRow| {
            let native = &row.native;
            let is_barred = native.no_key && need.is_key || native.domain.kind == Kind::Boolean && need.boolean_is_off;
            let is_there = || row.is_available(self.context()) && self.impossible(row).is_none();
            kinds.contains(&native.domain.kind) && !native.on_request && !is_barred && is_there()
        };
        let candidates = self.lineage().natives.rows().iter().filter(is_offered).filter_map(|row| {
            let (sizes, domain) = sized_for(row, need)?;
            Some((rank(need.domain, &domain, kinds)?, row, sizes, domain))
        });
        let (_, row, sizes, domain) = candidates.min_by_key(|(rank, ..)| *rank)?;
        let column_type = match row.native.size {
            Size::Labels => {
                let quoted: Vec<String> =
                    domain.labels.iter().map(|label| format!("'{}'", label.replace('\'', "''"))).collect();
                row.spell_with(&quoted.join(","))
            }
            _ => row.spell(&sizes),
        };
        Some(Candidate { row, column_type, domain })
    }
}

/// The kinds that store a domain's values as what they are, the closest first.
fn natural_kinds(domain: &Domain) -> &[Kind] {
    match domain.kind {
        Kind::Integer => &[Kind::Integer, Kind::Decimal],
        Kind::Decimal if !is_unsized(domain) && domain.scale <= Some(0) => &[Kind::Integer, Kind::Decimal],
        Kind::Bits if domain.fixed && domain.length == Some(1) => &[Kind::Boolean, Kind::Bits],
        Kind::Date => &[Kind::Date, Kind::Timestamp],
        Kind::Time => &[Kind::Time, Kind::Duration],
        Kind::Duration => &[Kind::Duration, Kind::Interval],
        Kind::Interval => &[Kind::Interval, Kind::Duration],
        Kind::Array | Kind::Nested => &[Kind::Json],
        _ => std::slice::from_ref(&domain.kind),
    }
}

/// Lower is better; `None` is no candidate.
fn rank(wanted: &Domain, offered: &Domain, kinds: &[Kind]) -> Option<impl Ord + Copy + use<>> {
    let shortfall = Shortfall::of(wanted, offered);
    let worst = shortfall.worst().unwrap_or(GapSeverity::Rare);
    let falls_short = worst >= GapSeverity::Partial;
    if worst == GapSeverity::Hopeless || falls_short && !is_better_checked(wanted, offered) {
        return None;
    }
    let capacity = capacity(offered);
    Some((
        worst,
        if falls_short { shortfall.weight() } else { 0 },
        kinds.iter().position(|kind| *kind == offered.kind),
        wanted.fixed != offered.fixed,
        if falls_short { -capacity } else { capacity },
        shortfall.weight(),
        // Any accent takes a second byte, but only an emoji takes a second UTF-16 unit.
        offered.unit == Unit::Bytes && wanted.unit != Unit::Bytes && wanted.has(Special::NonAscii),
    ))
}

/// Whether a type that would refuse some ordinary values still serves better than text.
fn is_better_checked(wanted: &Domain, offered: &Domain) -> bool {
    match wanted.kind {
        Kind::Text | Kind::Binary | Kind::Float | Kind::Date | Kind::Timestamp | Kind::Time => true,
        Kind::Decimal if is_unsized(wanted) && offered.kind == Kind::Decimal => {
            let declared = offered.digits.zip(offered.scale).map(|(digits, scale)| digits.saturating_add(scale));
            let significant = offered.significant.and_then(|digits| i32::try_from(digits).ok());
            [declared, significant].into_iter().flatten().all(|digits| digits >= ROOMY_DECIMAL)
        }
        _ => false,
    }
}

fn capacity(domain: &Domain) -> i128 {
    match domain.kind {
        Kind::Integer => (domain.range().1 / 2).saturating_sub(domain.range().0 / 2),
        Kind::Float => domain.bits.unwrap_or(64).into(),
        Kind::Decimal => match (domain.significant, domain.digits, domain.scale) {
            (Some(significant), ..) if is_unsized(domain) => i128::from(significant) + 1,
            (_, Some(digits), Some(scale)) => i128::from(digits) + i128::from(scale),
            _ => i128::MAX,
        },
        Kind::Time | Kind::Timestamp | Kind::Duration | Kind::Interval => domain.scale.map_or(i128::MAX, i128::from),
        _ => domain.length.map_or(i128::MAX, i128::from),
    }
}

/// The sizes that bring a type closest to the need, and what it then holds.
fn sized_for(row: &NativeRow, need: Need<'_>) -> Option<(Vec<i64>, Domain)> {
    let native = &row.native;
    let wanted = need.domain;
    let most = row.most();
    let bare = &native.domain;
    // A bare large value names no length, and a CLOB of any length is read back as large text.
    let is_large = need.is_bare && wanted.length == Some(LARGE_OBJECT) || native.jdbc == Some(Jdbc::CLOB);
    let sizes = match native.size {
        Size::Length => match wanted.length.and_then(|length| i64::try_from(length).ok()) {
            Some(length) if length <= most && !is_large => vec![length.max(1)],
            _ if !native.size_required && bare.length.is_none_or(|length| Some(length) >= native.max) => Vec::new(),
            _ => vec![most],
        },
        Size::Digits => digits_for(row, &as_decimal(wanted), most),
        Size::Fraction => {
            let scale = if wanted.kind == Kind::Date { Some(0) } else { wanted.scale };
            let bare_will_do = bare.scale == scale || need.is_bare && bare.scale >= scale;
            let scale = scale.map_or(most, i64::from).min(most);
            let is_default = bare_will_do || bare.scale.map(i64::from) == Some(scale);
            if is_default && !native.size_required { Vec::new() } else { vec![scale] }
        }
        Size::Labels => return are_plain(&wanted.labels).then(|| (Vec::new(), bare.clone().labels(&wanted.labels))),
        Size::Element | Size::Fields | Size::Wrapper => return None,
        _ if native.size_required => vec![most],
        _ => Vec::new(),
    };
    // A wide decimal stays one: as a 128-bit integer it would gain a digit on the way back.
    let is_huge_integer = bare.kind == Kind::Integer && bare.bits > Some(64) && wanted.bits <= Some(64);
    let domain = row.domain(&sizes);
    (!is_huge_integer).then_some((sizes, domain))
}

fn digits_for(row: &NativeRow, wanted: &Domain, most: i64) -> Vec<i64> {
    let most_scale = row.native.max_scale.map_or(most, i64::from);
    if let (false, Some(digits), Some(scale)) = (is_unsized(wanted), wanted.digits, wanted.scale) {
        let (digits, scale) = (i64::from(digits.max(0)), i64::from(scale.max(0)));
        if digits + scale <= most && scale <= most_scale {
            return vec![(digits + scale).max(1), scale];
        }
    }
    if !row.native.size_required && is_unsized(&row.native.domain) {
        return Vec::new();
    }
    // Nothing says where the point will be, so the digits are shared out, with a few more before it.
    vec![most, (most / 2 - 1).clamp(0, most_scale.min(AMPLE_SCALE))]
}

/// Databases trim labels, and compare them without case or accents; labels that this could merge go as text.
fn are_plain(labels: &[String]) -> bool {
    let is_plain = |label: &String| {
        let is_printable = label.bytes().all(|byte| (b' '..=b'~').contains(&byte) && byte != b'\\' && byte != b',');
        is_printable && (1..=LONGEST_LABEL).contains(&label.len()) && !label.ends_with(' ')
    };
    let distinct: std::collections::HashSet<String> = labels.iter().map(|label| label.to_lowercase()).collect();
    !labels.is_empty() && labels.iter().all(is_plain) && distinct.len() == labels.len()
}
