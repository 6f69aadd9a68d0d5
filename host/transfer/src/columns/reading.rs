//! Texts that are of a column's kind in another spelling. Making the column text would not mend them, only hide them.

use typehop_plugin::{Domain, Kind};
use typehop_values::{Cell, parse};

const NULL_WORDS: [&str; 7] = ["", "-", "na", "n/a", "#n/a", "null", "\\n"];
const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const TRUTH_WORDS: [&str; 8] = ["t", "f", "y", "n", "yes", "no", "on", "off"];
/// In the singular.
const TIME_UNITS: &str = "y yr year mon month w week d day h hr hour m min minute sec second ms msec millisecond us \
    usec microsecond decade century centurie millennium millennia";
const NUMBER_MARKS: [char; 6] = ['.', ',', '\'', ' ', '\u{a0}', '\u{202f}'];

/// The way out for a value that a column of this kind has refused, if it merely needs reading.
pub(crate) fn how_to_read(cell: Cell<'_>, kind: Kind) -> Option<String> {
    let text = match (cell, kind) {
        (Cell::Text(text), _) => text,
        (Cell::Integer(_) | Cell::Double(_), Kind::Duration | Kind::Interval) => return Some(convert("microseconds")),
        (Cell::Integer(_) | Cell::Double(_), Kind::Date | Kind::Timestamp) => return Some(convert("unix-seconds")),
        _ => return None,
    };
    if !merely_needs_reading(text, kind) {
        return None;
    }
    let flags = match kind {
        _ if NULL_WORDS.contains(&text.trim().to_lowercase().as_str()) => "⟨option:null⟩",
        Kind::Date | Kind::Timestamp => "⟨option:date-order⟩ and ⟨option:read-as⟩",
        Kind::Integer | Kind::Decimal | Kind::Float => "⟨option:decimal⟩ and ⟨option:read-as⟩",
        Kind::Boolean => return Some(respell("as true or false")),
        Kind::Uuid => return Some(respell("as 32 hex digits in groups of 8-4-4-4-12")),
        Kind::Duration | Kind::Interval => return Some(respell("in ISO 8601, such as P1DT2H")),
        _ => "⟨option:read-as⟩",
    };
    Some(format!("say how the text is to be read: with {flags} for a file, or by converting it in a ⟨option:query⟩"))
}

fn convert(example: &str) -> String {
    format!("say what the number counts in a ⟨option:spec⟩ file, as with `convert: {example}`")
}

fn respell(form: &str) -> String {
    format!("spell the value {form}, in the source or by converting it in a ⟨option:query⟩")
}

pub(crate) fn merely_needs_reading(text: &str, kind: Kind) -> bool {
    let bare = text.trim().to_lowercase();
    let is_padded = || bare.len() < text.len() && parse(text.trim(), &Domain::of(kind)).is_some();
    let is_spelled_otherwise = match kind {
        Kind::Integer | Kind::Decimal | Kind::Float => is_marked_number(&bare),
        Kind::Date | Kind::Timestamp => starts_with_local_date(&bare),
        Kind::Time => bare.starts_with(|c: char| c.is_ascii_digit()) && (bare.ends_with("am") || bare.ends_with("pm")),
        Kind::Boolean => TRUTH_WORDS.contains(&bare.as_str()),
        Kind::Uuid => is_loose_uuid(&bare),
        Kind::Duration | Kind::Interval => is_worded_span(&bare),
        Kind::Inet => return NULL_WORDS.contains(&bare.as_str()),
        _ => return false,
    };
    is_spelled_otherwise || NULL_WORDS.contains(&bare.as_str()) || is_padded()
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// With a decimal comma, or marks between thousands.
fn is_marked_number(text: &str) -> bool {
    let groups: Vec<&str> = text.trim_start_matches(['-', '+']).split(NUMBER_MARKS).collect();
    let [_, middle @ .., _] = groups.as_slice() else { return false };
    let has_only_a_point = middle.is_empty() && text.contains('.');
    !has_only_a_point && groups.iter().all(|group| is_digits(group)) && middle.iter().all(|group| group.len() == 3)
}

/// In braces, as a URN, or with its hyphens elsewhere.
fn is_loose_uuid(text: &str) -> bool {
    let digits = text.trim_start_matches("urn:uuid:").trim_matches(['{', '}']).replace('-', "");
    digits.len() == 32 && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// As databases print one: `1 year 2 mons`, `@ 3 days ago`, `-1 days +02:00:00`, `1-2 3 4:05:06`, `1h30m`.
fn is_worded_span(text: &str) -> bool {
    let text = text.trim_start_matches('@').trim_end_matches("ago").trim();
    let is_of_number = |c: char| c.is_ascii_digit() || " +-:.,".contains(c);
    let is_unit = |word: &str| {
        word == "s" || TIME_UNITS.split(' ').any(|unit| word == unit || word.strip_suffix('s') == Some(unit))
    };
    let mut words = text.split(is_of_number).filter(|word| !word.is_empty()).peekable();
    let is_years_and_months = || {
        text.trim_start_matches(['-', '+'])
            .split_once('-')
            .is_some_and(|(years, months)| is_digits(years) && is_digits(months))
    };
    let is_marked = words.peek().is_some() || text.contains(':') || is_years_and_months();
    text.trim_start_matches(['-', '+']).starts_with(|c: char| c.is_ascii_digit()) && is_marked && words.all(is_unit)
}

/// A day, a month and a year in any form but ISO's, which needs no help.
fn starts_with_local_date(text: &str) -> bool {
    let parts: Vec<&str> = text.split(['/', '.', '-', ' ', ',']).filter(|part| !part.is_empty()).take(3).collect();
    let [first, second, third] = parts[..] else { return false };
    let is_short = |part: &str| is_digits(part) && part.len() <= 2;
    let is_month = |part: &str| is_short(part) || MONTHS.iter().any(|month| part.starts_with(month));
    if is_digits(first) && first.len() == 4 {
        return !text[4..].starts_with('-') && is_month(second) && is_short(third);
    }
    let has_day_and_month = (is_short(first) && is_month(second)) || (is_month(first) && is_short(second));
    has_day_and_month && is_digits(third) && matches!(third.len(), 2 | 4)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_spelling_is_told_from_another_kind_of_value() {
        let cases: [(Kind, &[&str], &[&str]); 5] = [
            (Kind::Boolean, &["Yes", "off"], &["maybe"]),
            (Kind::Uuid, &["{A0EEBC999C0B4EF8BB6D6BB9BD380A11}"], &["a0eebc99"]),
            (Kind::Interval, &["1 day", "@ 2 mons ago", "-1 days +02:00:00", "1-2", "1h30m"], &["1 apple", "day", "7"]),
            (Kind::Decimal, &["1,5", "-1.234,50", "1 000", "N/A", " 12"], &["007", "1.5", "1,2,3", "1.2.3", "ten"]),
            (
                Kind::Date,
                &["01/02/2024", "1.2.24 10:00", "Jan 31, 2024", "2024/1/31", ""],
                &["soon", "2024-02-30", "1.2.3"],
            ),
        ];
        for (kind, readable, others) in cases {
            readable.iter().for_each(|text| assert!(merely_needs_reading(text, kind), "{text}"));
            others.iter().for_each(|text| assert!(!merely_needs_reading(text, kind), "{text}"));
        }
    }
}
