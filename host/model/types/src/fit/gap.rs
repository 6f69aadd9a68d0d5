use typehop_plugin::{Domain, Kind, Moment, Special, Zone};

use crate::describe::{length_of_time, noun, special_name, unit, years_and_months};

/// How much a gap matters when a type is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum GapSeverity {
    /// Values that ordinary data does not have.
    Rare = 1,
    /// Every value arrives, but something about it is not recorded.
    Meaning = 4,
    /// Every value arrives, but must be read with an agreement that the column does not record.
    Reinterpreted = 8,
    /// Ordinary values.
    Partial = 16,
    /// Every value.
    Hopeless = 64,
}

/// One way in which a target falls short. It borrows, because most gaps are only weighed and never worded.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Gap<'a> {
    Special(Special, Kind),
    Range(i128, i128),
    Negative,
    Digits(i32),
    Scale(i32),
    Significant(u32),
    Fraction(i32),
    Step(u64),
    Length(&'a Domain),
    OtherLengths(&'a Domain),
    Padding,
    Span(Option<Moment>, Option<Moment>),
    LongestDuration(i64),
    MostMonths(i64),
    Zone(Zone, Zone),
    Labels,
    /// A custom domain's limit, and its value.
    Limit(&'a str, &'a str),
    /// Only values that happen to be of the target's kind.
    Conversion(&'a Domain),
    /// A fixed phrase for the values that do not fit.
    Values(&'static str),
    Kind(&'a Domain),
}

impl Gap<'_> {
    /// The values that would be refused, to follow "cannot hold".
    pub fn refused(&self) -> Option<String> {
        Some(match *self {
            Self::Special(special, kind) => special_name(special, kind).into(),
            Self::Range(least, greatest) => format!("numbers outside {least} to {greatest}"),
            Self::Negative => "negative numbers".into(),
            Self::Digits(digits) => format!("more than {} digits before the point", digits.max(0)),
            Self::Scale(0) => "fractions".into(),
            Self::Scale(scale @ ..0) => format!("numbers that are no multiple of 1e{}", scale.unsigned_abs()),
            Self::Scale(scale) => format!("more than {scale} digits after the point"),
            Self::Significant(digits) => format!("more than {digits} significant digits"),
            Self::Fraction(0) => "fractions of a second".into(),
            Self::Fraction(scale) => format!("more than {scale} digits of a second"),
            Self::Step(nanoseconds) => format!("times finer than {} s", nanoseconds as f64 / 1e9),
            Self::Length(target) => format!("more than {} {}", target.length?, unit(target)),
            Self::OtherLengths(target) => format!("any length but {} {}", target.length?, unit(target)),
            Self::Span(Some(earliest), Some(latest)) if earliest.date().1 == 1 && latest.date().1 == 12 => {
                format!("years outside {} to {}", earliest.date().0, latest.date().0)
            }
            Self::Span(Some(earliest), Some(latest)) => format!("dates outside {} to {}", day(earliest), day(latest)),
            Self::Span(Some(earliest), None) => format!("dates before {}", day(earliest)),
            Self::Span(None, latest) => format!("dates after {}", day(latest?)),
            Self::LongestDuration(seconds) => format!("more than {}", length_of_time(seconds)),
            Self::MostMonths(months) => format!("more than {}", years_and_months(months)),
            Self::Labels => "values outside its labels".into(),
            Self::Limit(name, value) => format!("values with another {name} than {value}"),
            Self::Conversion(target) => format!("values that do not read as {}", noun(target)),
            Self::Values(phrase) => phrase.into(),
            Self::Kind(source) => noun(source).into(),
            Self::Padding | Self::Zone(..) => return None,
        })
    }

    /// What happens to values that are not refused.
    pub fn remark(&self) -> Option<String> {
        let remark = match *self {
            Self::Padding => "shorter text is padded with spaces",
            Self::Zone(Zone::Local, _) => "wall-clock times are taken to be UTC",
            Self::Zone(_, Zone::Local) => "stored as UTC, with no zone",
            Self::Zone(..) => "the instant is kept, but not its offset",
            _ => return None,
        };
        Some(remark.into())
    }
}

fn day(moment: Moment) -> Moment {
    moment.at(0, 0, 0)
}
