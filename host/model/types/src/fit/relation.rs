//! Lists the ways in which one domain falls short of another.

use std::collections::HashSet;

use typehop_plugin::{Domain, Kind, Moment, Special};

use super::GapSeverity::{Hopeless, Partial, Rare};
use super::documents::as_json;
use super::{Gap, GapSeverity};
use crate::text_domain;

#[derive(Default)]
pub(crate) struct Shortfall<'a> {
    pub gaps: Vec<(GapSeverity, Gap<'a>)>,
    /// The values are stored as their text form.
    pub as_text: bool,
}

impl<'a> Shortfall<'a> {
    pub fn of(source: &'a Domain, target: &'a Domain) -> Self {
        let mut shortfall = Self::default();
        shortfall.compare(source, target);
        shortfall
    }

    pub fn worst(&self) -> Option<GapSeverity> {
        self.gaps.iter().map(|(severity, _)| *severity).max()
    }

    pub fn weight(&self) -> u32 {
        self.gaps.iter().map(|(severity, _)| *severity as u32).sum()
    }

    pub(super) fn add(&mut self, severity: GapSeverity, gap: Gap<'a>) {
        self.gaps.push((severity, gap));
    }

    fn compare(&mut self, source: &'a Domain, target: &'a Domain) {
        use Kind::*;
        if source == target {
            return;
        }
        match (source.kind, target.kind) {
            (Boolean, Boolean) | (Uuid, Uuid) | (Any, Any) | (Nested, Nested) => {}
            (Boolean, Integer | Decimal | Float) => self.numbers(&Domain::integer(8).between(0, 1), target),
            (Boolean, Bits) if !target.fixed || target.length == Some(1) => {}
            (Bits, Boolean) if source.fixed && source.length == Some(1) => {}
            (Integer | Decimal | Float, Boolean) => self.add(Partial, Gap::Values("numbers but 0 and 1")),
            (Integer | Decimal | Float, Integer | Decimal | Float) => self.numbers(source, target),
            (Text, Text) => self.text(source, target),
            (Any, Text) => self.add(Partial, Gap::Values("values that are not text")),
            // One character is enough for Y and N.
            (Boolean, Text) => self.as_text = true,
            (_, Text) => {
                self.as_text = true;
                self.text(&text_domain(source), target);
            }
            (Binary, Binary) | (Bits, Bits) => self.bytes(source, target),
            (Uuid, Binary) if target.length.is_none_or(|length| length == 16 || length > 16 && !target.fixed) => {}
            (Date | Timestamp, Date | Timestamp) => self.dates(source, target),
            (Time | Duration | Interval, Time | Duration | Interval) => self.times(source, target),
            (Enum, Enum | Set) | (Set, Set) => {
                let listed: HashSet<&String> = target.labels.iter().collect();
                if source.labels.is_empty() || !source.labels.iter().all(|label| listed.contains(label)) {
                    self.add(Partial, Gap::Labels);
                }
            }
            (Json, Json) => self.json(source, target),
            (Array | Nested, Json) => self.json(&as_json(source), target),
            (Inet, Inet) => self.specials(source, target),
            (Array, Array) => match (&source.element, &target.element) {
                (Some(source), Some(target)) => self.compare(source, target),
                (None, Some(target)) => self.add(Partial, Gap::Conversion(target)),
                (_, None) => {}
            },
            (Custom, Custom) if source.name == target.name => self.custom(source, target),
            (Integer | Float | Text | Binary, Any) => self.specials(source, &target.clone().with(TEXT_AND_BINARY)),
            (_, Any) => self.as_text = true,
            (Text | Any | Enum | Json | Custom, _) | (Binary, Uuid) | (Boolean | Integer | Decimal | Float, Json) => {
                self.add(Partial, Gap::Conversion(target));
            }
            _ => self.add(Hopeless, Gap::Kind(source)),
        }
        if source.has(Special::Anything) && !is_loose(target) && source.kind != Any {
            self.add(Rare, Gap::Special(Special::Anything, source.kind));
        }
    }

    fn custom(&mut self, source: &Domain, target: &'a Domain) {
        for (name, value) in &target.limits {
            if source.limits.get(name) != Some(value) {
                self.add(Partial, Gap::Limit(name, value));
            }
        }
        if target.length.is_some() {
            self.bytes(source, target);
        } else {
            self.specials(source, target);
        }
    }

    pub(super) fn specials(&mut self, source: &Domain, target: &Domain) {
        for special in source.specials().minus(target.specials()).iter() {
            let severity = match special {
                Special::Anything => continue,
                // Padding is no part of either value.
                Special::TrailingSpace if source.fixed && target.fixed => continue,
                // Each of these is implied by a gap that is listed already.
                Special::Astral if !target.has(Special::NonAscii) => continue,
                Special::SkippedDays if source.earliest.max(target.earliest) >= Some(Moment::SKIPPED.end) => continue,
                Special::HostBits if !target.has(Special::Netmask) => continue,
                Special::NonAscii | Special::Months | Special::Days | Special::SeparateFields => Partial,
                Special::Ipv4 | Special::Ipv6 | Special::HostBits => Partial,
                _ => Rare,
            };
            self.add(severity, Gap::Special(special, source.kind));
        }
    }
}

const TEXT_AND_BINARY: [Special; 6] =
    [Special::Nul, Special::Empty, Special::TrailingSpace, Special::NonAscii, Special::Astral, Special::Subnormal];

/// A loose column enforces no size.
pub(super) fn is_loose(domain: &Domain) -> bool {
    domain.has(Special::Anything) || domain.kind == Kind::Any
}

/// The limit, if the source goes past it.
pub(super) fn exceeded<T: PartialOrd + Copy>(source: Option<T>, limit: Option<T>) -> Option<T> {
    if exceeds(source, limit) { limit } else { None }
}

/// `None` is no limit.
pub(super) fn exceeds<T: PartialOrd>(source: Option<T>, limit: Option<T>) -> bool {
    limit.is_some_and(|limit| source.is_none_or(|source| source > limit))
}
