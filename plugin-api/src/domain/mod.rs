mod facets;
mod special;

use std::collections::BTreeMap;

pub(crate) use facets::deserialize_leniently;
use serde::{Deserialize, Deserializer, Serialize};
pub use special::{Special, Specials};

use crate::{Moment, is_default, strings};

/// The sort of values in a [`Domain`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// True and false.
    Boolean,
    /// Whole numbers.
    Integer,
    /// Exact, in base ten.
    Decimal,
    /// Binary floating point.
    Float,
    /// Unicode text.
    #[default]
    Text,
    /// A string of bytes.
    Binary,
    /// A string of bits.
    Bits,
    /// A day, with no time.
    Date,
    /// A time of day.
    Time,
    /// A day and a time.
    Timestamp,
    /// A signed length of time in seconds.
    Duration,
    /// Months, days and a time.
    Interval,
    /// One of the labels.
    Enum,
    /// Any number of the labels.
    Set,
    /// JSON documents.
    Json,
    /// 128-bit identifiers.
    Uuid,
    /// An internet address.
    Inet,
    /// Lists of values of one domain.
    Array,
    /// A struct or a map.
    Nested,
    /// Each value has a type of its own.
    Any,
    /// Values that only a plugin's value type understands.
    Custom,
}

impl Kind {
    /// What a type of this kind holds unless its domain says otherwise.
    #[inline]
    pub const fn usual_specials(self) -> Specials {
        use Special::*;
        match self {
            Self::Float => const { Specials::of(&[Nan, Infinity, NegativeZero, Subnormal]) },
            Self::Text => const { Specials::of(&[Nul, Empty, TrailingSpace, NonAscii, Astral]) },
            Self::Binary => const { Specials::of(&[Empty]) },
            Self::Date | Self::Timestamp => const { Specials::of(&[SkippedDays]) },
            Self::Interval => const { Specials::of(&[Months, Days, SeparateFields]) },
            Self::Json => const { Specials::of(&[Nul, DuplicateKeys, Scalars, LongNumbers]) },
            Self::Inet => const { Specials::of(&[Ipv4, Ipv6, Netmask, HostBits]) },
            _ => const { Specials::of(&[]) },
        }
    }
}

/// What the length of a text or a name counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Unit {
    /// Unicode code points.
    #[default]
    Characters,
    /// Bytes of UTF-8.
    Bytes,
    /// UTF-16 code units, as Java counts: an emoji takes two.
    Utf16,
}

/// What a time or a timestamp knows of its place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Zone {
    /// A wall-clock reading.
    #[default]
    Local,
    /// A point in time; the offset it was given with is not stored.
    Instant,
    /// A point in time and its offset from UTC.
    Offset,
}

/// The set of values that a column can hold. A limit that is `None` is no limit.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"a domain such as { kind = "text" }"#)]
#[non_exhaustive]
#[must_use]
pub struct Domain {
    /// The sort of values, which decides which other fields mean anything.
    pub kind: Kind,
    /// The width of an integer (64 if unset, at most 128) or a float (64 if unset), or of a decimal's unscaled value.
    /// Of a custom domain that counts towards the limit of a row, the width of an element.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bits: Option<u32>,
    /// An integer is never negative.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unsigned: bool,
    /// Narrows an integer's range further than `bits` does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub min: Option<i64>,
    /// As `min`; for a duration or an interval, its most whole seconds either way.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max: Option<i64>,
    /// An interval's most months either way.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_months: Option<i64>,
    /// A decimal's digits before the point.
    #[serde(default, skip_serializing_if = "is_default")]
    pub digits: Option<i32>,
    /// Digits after the point, of a decimal or of the seconds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scale: Option<i32>,
    /// The most significant digits of a decimal whose point floats.
    #[serde(default, skip_serializing_if = "is_default")]
    pub significant: Option<u32>,
    /// The longest text or JSON (in `unit`), binary (in bytes) or bit string; or a custom value's most elements.
    #[serde(default, skip_serializing_if = "is_default")]
    pub length: Option<u64>,
    /// What the `length` of a text or of JSON counts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unit: Unit,
    /// Values are padded to `length`. Trailing spaces are then no part of a text, and a shorter
    /// binary, bit string or custom value does not fit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fixed: bool,
    /// Of a time or a timestamp.
    #[serde(default, skip_serializing_if = "is_default")]
    pub zone: Zone,
    /// The first second of a date's or a timestamp's range.
    #[serde(default, skip_serializing_if = "is_default")]
    pub earliest: Option<Moment>,
    /// The last whole second; any fraction of it is held too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub latest: Option<Moment>,
    /// Only times that are multiples of this many nanoseconds are sure to be stored unchanged.
    /// Of an interval without days, it counts months.
    #[serde(default, skip_serializing_if = "is_default")]
    pub step: Option<u64>,
    /// The values of an enum, or the members of a set.
    #[serde(default, skip_serializing_if = "is_default")]
    pub labels: Vec<String>,
    /// What an array's items are.
    #[serde(default, skip_serializing_if = "is_default")]
    pub element: Option<Box<Domain>>,
    /// The value type of a custom domain, in lower case.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "lowercase")]
    pub name: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    with: Specials,
    #[serde(default, skip_serializing_if = "is_default")]
    without: Specials,
    /// What all the values of a custom domain have in common, such as `srid = "4326"`. A column holds another's
    /// values if that has each of its limits too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub limits: BTreeMap<String, String>,
    /// A plugin's own facets, which the host passes on unread.
    #[serde(default, skip_serializing_if = "is_default")]
    pub extra: BTreeMap<String, String>,
}

fn lowercase<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    Ok(Option::<String>::deserialize(input)?.map(|name| name.to_lowercase()))
}

impl Domain {
    /// A kind with no limits, and its [usual specials](Kind::usual_specials).
    pub fn of(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }

    /// True and false.
    pub fn boolean() -> Self {
        Self::of(Kind::Boolean)
    }

    /// Signed, in two's complement.
    pub fn integer(bits: u32) -> Self {
        Self { bits: Some(bits), ..Self::of(Kind::Integer) }
    }

    /// As SQL counts: `precision` digits in all, `scale` of them after the point.
    pub fn decimal(precision: i32, scale: i32) -> Self {
        Self { digits: Some(precision.saturating_sub(scale)), scale: Some(scale), ..Self::of(Kind::Decimal) }
    }

    /// Any number of digits on either side of the point.
    pub fn unlimited_decimal() -> Self {
        Self::of(Kind::Decimal)
    }

    /// `significant` digits anywhere from `digits` places before the point to `scale` after it.
    pub fn floating_decimal(significant: u32, digits: i32, scale: i32) -> Self {
        Self { digits: Some(digits), scale: Some(scale), ..Self::unlimited_decimal().significant(significant) }
    }

    /// IEEE 754, of 32 or 64 bits, with NaN and infinity; see [`finite`](Self::finite).
    pub fn float(bits: u32) -> Self {
        Self { bits: Some(bits), ..Self::of(Kind::Float) }
    }

    /// Any Unicode text.
    pub fn text() -> Self {
        Self::of(Kind::Text)
    }

    /// Any bytes.
    pub fn binary() -> Self {
        Self::of(Kind::Binary)
    }

    /// Any number of bits.
    pub fn bit_string() -> Self {
        Self::of(Kind::Bits)
    }

    /// The years 1 to 9999.
    pub fn date() -> Self {
        Self::of(Kind::Date).years(1, 9999)
    }

    /// A time of day with `scale` digits of a second, and no zone.
    pub fn time(scale: i32) -> Self {
        Self::of(Kind::Time).scale(scale)
    }

    /// The years 1 to 9999, with no zone.
    pub fn timestamp(scale: i32) -> Self {
        Self::of(Kind::Timestamp).scale(scale).years(1, 9999)
    }

    /// Up to `most_seconds` either way, with `scale` digits of a second.
    pub fn duration(most_seconds: i64, scale: i32) -> Self {
        Self::of(Kind::Duration).scale(scale).max_seconds(most_seconds)
    }

    /// Months, days and a time with `scale` digits of a second.
    pub fn interval(scale: i32) -> Self {
        Self::of(Kind::Interval).scale(scale)
    }

    /// An interval of years and months.
    pub fn year_month() -> Self {
        Self::interval(0).without([Special::Days, Special::SeparateFields])
    }

    /// An interval of days that have 24 hours each, and a time.
    pub fn day_time(scale: i32) -> Self {
        Self::interval(scale).without([Special::Months, Special::SeparateFields])
    }

    /// Any JSON document.
    pub fn json() -> Self {
        Self::of(Kind::Json)
    }

    /// Any UUID.
    pub fn uuid() -> Self {
        Self::of(Kind::Uuid)
    }

    /// IPv4 and IPv6 addresses, with or without a prefix length.
    pub fn inet() -> Self {
        Self::of(Kind::Inet)
    }

    /// Lists of `element`.
    pub fn array(element: Self) -> Self {
        Self { element: Some(Box::new(element)), ..Self::of(Kind::Array) }
    }

    /// The values of the value type with this name.
    pub fn custom(name: &str) -> Self {
        Self { name: Some(name.to_lowercase()), ..Self::of(Kind::Custom) }
    }

    /// Adds one of a custom domain's [limits](#structfield.limits).
    pub fn limit(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.limits.insert(name.into(), value.into());
        self
    }

    /// An integer's bits count up from 0.
    pub fn unsigned(self) -> Self {
        Self { unsigned: true, ..self }
    }

    /// Limits the width of an integer, of a float or of a decimal's unscaled value.
    pub fn bits(self, bits: u32) -> Self {
        Self { bits: Some(bits), ..self }
    }

    /// Narrows an integer to this range, both ends included.
    pub fn between(self, min: i64, max: i64) -> Self {
        Self { min: Some(min), max: Some(max), ..self }
    }

    /// Limits a duration's or an interval's whole seconds, either way.
    pub fn max_seconds(self, most: i64) -> Self {
        Self { max: Some(most), ..self }
    }

    /// Limits an interval's months, either way.
    pub fn max_months(self, most: i64) -> Self {
        Self { max_months: Some(most), ..self }
    }

    /// Limits the digits after the point, of a decimal or of the seconds.
    pub fn scale(self, scale: i32) -> Self {
        Self { scale: Some(scale), ..self }
    }

    /// Limits a decimal's significant digits.
    pub fn significant(self, digits: u32) -> Self {
        Self { significant: Some(digits), ..self }
    }

    /// Limits the length of a text, of JSON, of a binary, of a bit string or of a custom value.
    pub fn length(self, length: u64) -> Self {
        Self { length: Some(length), ..self }
    }

    /// Says what the length counts. Default: characters.
    pub fn unit(self, unit: Unit) -> Self {
        Self { unit, ..self }
    }

    /// Values are padded to the length, as in `CHAR(n)`.
    pub fn fixed(self) -> Self {
        Self { fixed: true, ..self }
    }

    /// Says what a time or a timestamp knows of its place. Default: nothing.
    pub fn zone(self, zone: Zone) -> Self {
        Self { zone, ..self }
    }

    /// From the start of one year to the end of another. Year 0 is 1 BC.
    pub fn years(self, first: i64, last: i64) -> Self {
        self.span(Moment::day(first, 1, 1), Moment::day(last, 12, 31).at(23, 59, 59))
    }

    /// From one second to the end of another.
    pub fn span(self, earliest: Moment, latest: Moment) -> Self {
        Self { earliest: Some(earliest), latest: Some(latest), ..self }
    }

    /// Only [multiples of this](#structfield.step) are sure to be stored unchanged.
    pub fn step(self, nanoseconds: u64) -> Self {
        Self { step: Some(nanoseconds), ..self }
    }

    /// Gives an enum or a set its labels.
    pub fn labels(self, labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { labels: strings(labels).collect(), ..self }
    }

    /// It holds these too.
    pub fn with(self, specials: impl AsRef<[Special]>) -> Self {
        let specials = self.specials().union(Specials::of(specials.as_ref()));
        self.holding(specials)
    }

    /// It does not hold these.
    pub fn without(self, specials: impl AsRef<[Special]>) -> Self {
        let specials = self.specials().minus(Specials::of(specials.as_ref()));
        self.holding(specials)
    }

    /// With these specials and no others.
    pub fn holding(self, specials: Specials) -> Self {
        let usual = self.kind.usual_specials();
        Self { with: specials.minus(usual), without: usual.minus(specials), ..self }
    }

    /// A float without NaN, infinity and negative zero, as most databases have it.
    pub fn finite(self) -> Self {
        self.without([Special::Nan, Special::Infinity, Special::NegativeZero])
    }

    /// All the specials that it holds.
    #[inline]
    pub fn specials(&self) -> Specials {
        self.kind.usual_specials().union(self.with).minus(self.without)
    }

    /// Whether it holds this one.
    #[inline]
    pub fn has(&self, special: Special) -> bool {
        self.specials().contains(special)
    }

    /// An integer's least and greatest value.
    pub fn range(&self) -> (i128, i128) {
        let magnitude_bits = self.bits.unwrap_or(64).saturating_sub(u32::from(!self.unsigned)).min(127);
        let greatest = i128::MAX >> (127 - magnitude_bits);
        let least = if self.unsigned { 0 } else { -greatest - 1 };
        (self.min.map_or(least, |min| least.max(min.into())), self.max.map_or(greatest, |max| greatest.min(max.into())))
    }
}
