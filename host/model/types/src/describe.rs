use std::fmt::{self, Display};

use typehop_plugin::{Domain, Kind, Special, Unit, Zone};

use crate::sizes::{LARGE_OBJECT, is_unsized};

/// A domain in a few words.
pub struct Description<'a>(pub &'a Domain);

impl Display for Description<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let domain = self.0;
        out.write_str(noun(domain))?;
        match domain.kind {
            Kind::Integer if domain.min.is_none() && domain.max.is_none() => {
                write!(
                    out,
                    " of {} bits{}",
                    domain.bits.unwrap_or(64),
                    if domain.unsigned { ", unsigned" } else { "" }
                )?;
            }
            Kind::Integer => write!(out, " from {} to {}", domain.range().0, domain.range().1)?,
            Kind::Decimal if is_unsized(domain) => match domain.significant {
                Some(digits) => write!(out, " of {digits} significant digits")?,
                None => out.write_str(" of any size")?,
            },
            Kind::Decimal => {
                let (digits, scale) = (domain.digits.unwrap_or(0), domain.scale.unwrap_or(0));
                write!(out, " with {digits} digits before the point and {scale} after")?;
            }
            Kind::Float => write!(out, " of {} bits", domain.bits.unwrap_or(64))?,
            Kind::Enum | Kind::Set => write!(out, " of {} labels", domain.labels.len())?,
            Kind::Array => domain.element.iter().try_for_each(|element| write!(out, " of {}", noun(element)))?,
            Kind::Time | Kind::Timestamp | Kind::Duration | Kind::Interval => {
                match domain.scale {
                    _ if domain.kind == Kind::Interval && !domain.has(Special::Days) => {}
                    Some(0) => out.write_str(" in whole seconds")?,
                    Some(scale) => write!(out, " to {scale} digits of a second")?,
                    None => {}
                }
                domain.max.iter().try_for_each(|seconds| write!(out, ", up to {}", length_of_time(*seconds)))?;
                domain.max_months.iter().try_for_each(|months| write!(out, ", up to {}", years_and_months(*months)))?;
            }
            _ => {}
        }
        match domain.length {
            Some(length @ LARGE_OBJECT..) => write!(out, " of up to {} GB", length / LARGE_OBJECT)?,
            Some(length) => {
                let unit = if length == 1 { unit(domain).trim_end_matches('s') } else { unit(domain) };
                write!(out, " of {}{length} {unit}", if domain.fixed { "" } else { "up to " })?;
            }
            None => {}
        }
        domain.limits.iter().try_for_each(|(name, value)| write!(out, ", {name} {value}"))?;
        if let (Some(earliest), Some(latest)) = (domain.earliest, domain.latest) {
            write!(out, ", years {} to {}", earliest.date().0, latest.date().0)?;
        }
        // What an interval lacks is in its noun.
        let usual = if domain.kind == Kind::Interval { domain.specials() } else { domain.kind.usual_specials() };
        for (word, specials) in [("with", domain.specials().minus(usual)), ("without", usual.minus(domain.specials()))]
        {
            let names: Vec<&str> = specials
                .iter()
                .filter(|special| *special != Special::Anything)
                .map(|special| special_name(special, domain.kind))
                .collect();
            if !names.is_empty() {
                write!(out, ", {word} {}", names.join(", "))?;
            }
        }
        if domain.has(Special::Anything) {
            out.write_str(" (not enforced)")?;
        }
        Ok(())
    }
}

/// What the values are, in the plural.
pub(crate) fn noun(domain: &Domain) -> &str {
    match (domain.kind, domain.zone) {
        (Kind::Boolean, _) => "booleans",
        (Kind::Integer, _) => "integers",
        (Kind::Decimal, _) => "decimals",
        (Kind::Float, _) => "floats",
        (Kind::Text, _) => "text",
        (Kind::Binary, _) => "binary values",
        (Kind::Bits, _) => "bit strings",
        (Kind::Date, _) => "dates",
        (Kind::Time, Zone::Local) => "times of day",
        (Kind::Time, _) => "times with an offset",
        (Kind::Timestamp, Zone::Local) => "timestamps",
        (Kind::Timestamp, Zone::Instant) => "instants",
        (Kind::Timestamp, _) => "timestamps with an offset",
        (Kind::Duration, _) => "durations",
        (Kind::Interval, _) if !domain.has(Special::Days) => "year-month intervals",
        (Kind::Interval, _) if !domain.has(Special::Months) => "day-time intervals",
        (Kind::Interval, _) => "intervals",
        (Kind::Enum, _) => "enum values",
        (Kind::Set, _) => "sets",
        (Kind::Json, _) => "JSON",
        (Kind::Uuid, _) => "UUIDs",
        (Kind::Inet, _) => "internet addresses",
        (Kind::Array, _) => "arrays",
        (Kind::Nested, _) => "nested values",
        (Kind::Any, _) => "values of any type",
        _ => domain.name.as_deref().unwrap_or("custom values"),
    }
}

pub(crate) fn unit(domain: &Domain) -> &'static str {
    match (domain.kind, domain.unit) {
        (Kind::Bits, _) => "bits",
        (Kind::Custom, _) => "elements",
        (Kind::Binary, _) | (_, Unit::Bytes) => "bytes",
        (_, Unit::Utf16) => "UTF-16 units",
        _ => "characters",
    }
}

/// `838:59:59`, or `99 days 23:59:59`.
pub(crate) fn length_of_time(seconds: i64) -> String {
    const MOST_HOURS: i64 = 999;
    let hours = seconds / 3600;
    let rest = format!("{:02}:{:02}", seconds / 60 % 60, seconds % 60);
    if hours <= MOST_HOURS {
        format!("{hours}:{rest}")
    } else {
        format!("{} days {:02}:{rest}", hours / 24, hours % 24)
    }
}

pub(crate) fn years_and_months(months: i64) -> String {
    match (months / 12, months % 12) {
        (years, 0) => format!("{years} years"),
        (years, months) => format!("{years} years {months} months"),
    }
}

pub(crate) fn special_name(special: Special, kind: Kind) -> &'static str {
    match special {
        Special::Nan => "NaN",
        Special::Infinity => "infinity",
        Special::NegativeZero => "-0",
        Special::Subnormal => "subnormal floats",
        Special::Nul => "the character U+0000",
        Special::Empty if matches!(kind, Kind::Binary | Kind::Custom) => "empty values",
        Special::Empty => "the empty string",
        Special::TrailingSpace => "trailing spaces",
        Special::NonAscii => "non-ASCII characters",
        Special::Astral => "emoji",
        Special::ZeroDate => "zero dates",
        Special::SkippedDays => "5 to 14 October 1582",
        Special::EndOfDay => "24:00:00",
        Special::Months => "months",
        Special::Days => "days",
        Special::SeparateFields => "months, days and time as separate fields",
        Special::DuplicateKeys => "repeated keys",
        Special::Scalars => "bare scalars",
        Special::LongNumbers => "very long numbers",
        Special::Ipv4 => "IPv4 addresses",
        Special::Ipv6 => "IPv6 addresses",
        Special::Netmask => "netmasks",
        Special::HostBits => "host bits after the netmask",
        Special::Anything => "values outside the declared type",
        _ => "some special values",
    }
}
