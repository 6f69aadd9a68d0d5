/// One value, borrowed from a batch or from a connector's buffer.
///
/// A column's domain says which variants to expect, but any may turn up: SQLite keeps whatever it is given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    Null,
    Boolean(bool),
    Integer(i64),
    /// `unscaled` × 10^-`scale`. Also an integer past 64 bits.
    Decimal {
        unscaled: i128,
        scale: u16,
    },
    /// A decimal of any width in plain digits, such as `-12.50`.
    Digits(&'a str),
    Single(f32),
    Double(f64),
    /// Also JSON, an address, a label, labels joined by commas, bits as `0101`, an array or a nested
    /// value as JSON, and a custom type as its text.
    Text(&'a str),
    /// Stored as text, but not UTF-8.
    BrokenText(&'a [u8]),
    Bytes(&'a [u8]),
    /// Days since 1970-01-01, in the proleptic Gregorian calendar.
    Date(i32),
    /// Nanoseconds since midnight, up to 24:00:00, and seconds east of UTC if the type keeps them.
    Time {
        nanos: i64,
        offset: Option<i32>,
    },
    /// Since 1970: by the wall clock in a local column, else in UTC. Only a type that keeps offsets has one.
    Timestamp {
        seconds: i64,
        nanos: u32,
        offset: Option<i32>,
    },
    /// A duration has no months and no days.
    Interval {
        months: i32,
        days: i32,
        nanos: i128,
    },
    Uuid([u8; 16]),
    /// In a decimal, date or timestamp column. Floats carry these themselves.
    Unreal(Unreal),
    /// A date or timestamp that no calendar has, such as `2024-00-00`, in its text form.
    ZeroDate(&'a str),
}

impl Cell<'_> {
    /// About how many bytes it takes in a batch.
    #[inline(always)]
    pub fn weight(&self) -> usize {
        const OVERHEAD: usize = 12;
        match self {
            Self::Digits(text) | Self::Text(text) | Self::ZeroDate(text) => OVERHEAD + text.len(),
            Self::BrokenText(bytes) | Self::Bytes(bytes) => OVERHEAD + bytes.len(),
            _ => OVERHEAD,
        }
    }
}

pub(crate) const NANOS_A_SECOND: i64 = 1_000_000_000;
pub(crate) const SECONDS_A_DAY: i64 = 86_400;
pub(crate) const NANOS_A_DAY: i64 = SECONDS_A_DAY * NANOS_A_SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unreal {
    Nan,
    Infinity,
    NegativeInfinity,
}

impl Unreal {
    pub fn float(self) -> f64 {
        match self {
            Self::Nan => f64::NAN,
            Self::Infinity => f64::INFINITY,
            Self::NegativeInfinity => f64::NEG_INFINITY,
        }
    }
}
