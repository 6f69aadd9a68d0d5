//! What the user says of single columns: their word for NULL, the format of their dates, or that they are money.

use std::fmt::Write;

use chrono::format::{Parsed, StrftimeItems, parse};
use typehop_connector::FileOptions;
use typehop_findings::{Code, Error, Finding, Result};

use super::spelling::looks_typed;
use super::survey::Survey;
use crate::part::Part;

const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺'];

#[derive(Default)]
pub struct ColumnRule {
    pub nulls: Vec<String>,
    date_format: Option<String>,
    is_money: bool,
    /// The first that was seen. An amount in another is no number of the same kind.
    currency: Option<char>,
}

impl ColumnRule {
    pub fn of(column: &str, options: &FileOptions) -> Option<Self> {
        let own = |pairs: &[(String, String)]| {
            Vec::from_iter(pairs.iter().filter(|it| it.0 == column).map(|it| it.1.clone()))
        };
        let (nulls, date_format) = (own(&options.nulls_in), own(&options.date_formats).pop());
        let is_money = options.money.iter().any(|named| named == column);
        (is_money || date_format.is_some() || !nulls.is_empty()).then_some(Self {
            nulls,
            date_format,
            is_money,
            currency: None,
        })
    }

    /// The value's standard form, or why it has none. `None` if its characters stand.
    pub fn respell(&mut self, value: &str) -> Option<Result<String, String>> {
        let value = value.trim();
        match &self.date_format {
            _ if value.is_empty() => None,
            Some(format) => Some(moment(value, format).ok_or_else(|| {
                format!("`{value:.60}` is not in the format {format}, or that gives no whole date or time")
            })),
            None if self.is_money => Some(self.amount(value)),
            None => None,
        }
    }

    fn amount(&mut self, value: &str) -> Result<String, String> {
        if let Some(own) = value.chars().find(|letter| CURRENCIES.contains(letter))
            && *self.currency.get_or_insert(own) != own
        {
            return Err(format!("`{value:.60}` is in another currency than the values before it"));
        }
        let bare = value.replace(CURRENCIES, "");
        let debt = bare.trim().strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        // A space may part thousands, which a no-break space does in every convention.
        let number = format!("{}{}", debt.map_or("", |_| "-"), debt.unwrap_or(&bare).trim().replace(' ', "\u{a0}"));
        let is_number = looks_typed(&number)
            && !number.trim_start_matches('-').contains(|it: char| it.is_alphabetic() || "-/:".contains(it));
        if is_number { Ok(number) } else { Err(format!("`{value:.60}` is no amount of money")) }
    }
}

fn moment(value: &str, format: &str) -> Option<String> {
    let mut parsed = Parsed::new();
    // The library's `%f` counts nanoseconds, and its `%Y` takes a year of two digits as it stands.
    parse(&mut parsed, value, StrftimeItems::new(&format.replace(".%f", "%.f"))).ok()?;
    if parsed.year().is_some_and(|year| !value.contains(&format!("{year:04}"))) {
        return None;
    }
    let mut text = String::new();
    let written = match (parsed.timestamp().or(parsed.offset().map(i64::from)), parsed.minute()) {
        (Some(_), _) => write!(text, "{}", parsed.to_datetime().ok()?.format("%Y-%m-%d %H:%M:%S%.f%:z")),
        (None, None) if parsed.hour_mod_12().is_none() => write!(text, "{}", parsed.to_naive_date().ok()?),
        (None, _) if parsed.day().or(parsed.ordinal()).is_none() => write!(text, "{}", parsed.to_naive_time().ok()?),
        (None, _) => write!(text, "{}", parsed.to_naive_datetime_with_offset(0).ok()?),
    };
    written.ok().map(|()| text)
}

pub fn check_rules(options: &FileOptions, survey: &Survey, file: &Part) -> Result<()> {
    for (_, format) in &options.date_formats {
        if format.contains("%Z") || format.replace(".%f", "").contains("%f") {
            return Err(Error::usage(format!("⟨option:date-format⟩ cannot read {format} exactly")).hint(
                "a fraction of a second is `.%f`; a zone is an offset, `%z`, since a name such as CST has several",
            ));
        }
    }
    let pairs = options.nulls_in.iter().chain(&options.date_formats).map(|(column, _)| column);
    match pairs.chain(&options.money).find(|column| !survey.names.contains(*column)) {
        Some(name) => Err(Error::usage(format!("{file} has no column `{name}`")).suggest(name, &survey.names)),
        None => Ok(()),
    }
}

/// A spelling that only an option reads, for as long as all of a column's values have it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Habit {
    #[default]
    Unseen,
    None,
    Money,
    Dates(&'static str),
}

impl Habit {
    #[inline]
    pub fn add(&mut self, value: &str) {
        if *self != Self::None {
            let own = Self::of(value.trim());
            *self = if *self == Self::Unseen || *self == own { own } else { Self::None };
        }
    }

    fn of(value: &str) -> Self {
        let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let parts = Vec::from_iter(value.split('/').take(4));
        match value.len() {
            8 if value.starts_with(['1', '2']) && is_number(value) && moment(value, "%Y%m%d").is_some() => {
                Self::Dates("%Y%m%d")
            }
            10 if value.starts_with('1') && is_number(value) => Self::Dates("%s"),
            _ if parts.len() == 3 && parts.iter().all(|part| is_number(part) && (1..=2).contains(&part.len())) => {
                Self::Dates("%m/%d/%y")
            }
            _ if value.contains(CURRENCIES) && !value.contains(char::is_alphabetic) => Self::Money,
            _ => Self::None,
        }
    }

    pub fn finding(self, column: &str) -> Option<Finding> {
        let finding =
            |what| Finding::new(Code::ReadingInDoubt, format!("column `{column}` may hold {what}")).column(column);
        match self {
            Self::Unseen | Self::None => None,
            Self::Money => Some(finding("amounts of money").option("money", column, "reads them as numbers")),
            Self::Dates(format) => Some(finding("dates").option(
                "date-format",
                format!("{column}={format}"),
                "is one way to read them as such",
            )),
        }
    }
}
