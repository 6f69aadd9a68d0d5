//! The few functions with which dumps write what has no literal. `None` is a call that is not evaluated.

use super::literal::Literal::{self, Bytes, Null, Number, Text};

const MONTHS: [&str; 12] = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"];

pub(super) fn call<'a>(name: &str, mut arguments: Vec<Literal<'a>>) -> Option<Literal<'a>> {
    Some(match (name.to_ascii_uppercase().as_str(), &arguments[..]) {
        ("CHR" | "CHAR" | "NCHAR", [Number(code)]) => {
            // Beyond ASCII it depends on the database's character set.
            let is_unicode = name.eq_ignore_ascii_case("NCHAR");
            Text(char::from_u32(code.parse().ok().filter(|code| is_unicode || *code < 0x80)?)?.to_string().into())
        }
        ("CONCAT", _) => joined(arguments)?,
        ("REPLACE", [Text(text), Text(old), Text(new)]) if !old.is_empty() => Text(text.replace(&**old, new).into()),
        ("UNISTR", [Text(text)]) => Text(unistr(text)?.into()),
        ("HEXTORAW" | "UNHEX", [Text(digits)]) => Bytes(hex::decode(&**digits).ok()?),
        ("EMPTY_BLOB", []) => Bytes(Vec::new()),
        ("TO_CLOB" | "TO_NCLOB" | "TO_BLOB", [Text(_) | Bytes(_)]) => arguments.pop()?,
        ("TO_DATE" | "TO_TIMESTAMP" | "TO_TIMESTAMP_TZ", [Null, ..]) => Null,
        ("TO_DATE" | "TO_TIMESTAMP" | "TO_TIMESTAMP_TZ", [Text(text), Text(format)]) => {
            Text(moment(text, format)?.into())
        }
        _ => return None,
    })
}

pub(super) fn joined(parts: Vec<Literal<'_>>) -> Option<Literal<'_>> {
    let text = |part| if let Text(text) = part { Some(text) } else { None };
    parts.into_iter().map(text).collect::<Option<String>>().map(|whole| Text(whole.into()))
}

/// `\00e9` in Oracle, and `\u00e9` in SQLite.
fn unistr(text: &str) -> Option<String> {
    let (mut units, mut rest) = (Vec::new(), text);
    while let Some((plain, escape)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let digits = escape.strip_prefix('u').unwrap_or(escape);
        let (unit, after) = match escape.strip_prefix('\\') {
            Some(after) => (u16::from(b'\\'), after),
            None => (u16::from_str_radix(digits.get(..4)?, 16).ok()?, &digits[4..]),
        };
        units.push(unit);
        rest = after;
    }
    units.extend(rest.encode_utf16());
    String::from_utf16(&units).ok()
}

/// In ISO 8601, by one of Oracle's format models. `YY` takes its century from the day on which a script is run.
fn moment(text: &str, format: &str) -> Option<String> {
    const ELEMENTS: [&str; 18] = [
        "YYYY", "RRRR", "RR", "MONTH", "MON", "MM", "DD", "HH24", "HH12", "HH", "MI", "SS", "FF", "AM", "PM",
        "TZH:TZM", "TZR", "X",
    ];
    let (text, format) = (text.to_ascii_uppercase(), format.to_ascii_uppercase());
    let (mut text, mut format) = (text.trim(), format.as_str());
    let (mut year, mut month, mut day, mut clock, mut fraction, mut zone) = (None, None, 1, [0; 3], "0", "");
    let is_mark = |letter: char| !letter.is_ascii_alphanumeric();
    loop {
        format = format.trim_start_matches(is_mark);
        text =
            text.trim_start_matches(|letter| is_mark(letter) && !(format.starts_with("TZ") && "+-".contains(letter)));
        if text.is_empty() {
            break;
        }
        let element = *ELEMENTS.iter().chain(&["T"]).find(|element| format.starts_with(**element))?;
        format = format[element.len()..].trim_start_matches(|letter: char| element == "FF" && letter.is_ascii_digit());
        let length = match element {
            "X" => 0,
            "T" => 1,
            "TZH:TZM" | "TZR" => text.len(),
            "MON" | "MONTH" | "AM" | "PM" => text.bytes().take_while(u8::is_ascii_alphabetic).count(),
            "FF" => text.bytes().take_while(u8::is_ascii_digit).count(),
            _ => text
                .bytes()
                .take(if matches!(element, "YYYY" | "RRRR") { 4 } else { 2 })
                .take_while(u8::is_ascii_digit)
                .count(),
        };
        let (own, number) = (text.get(..length)?, text[..length].parse::<u32>().ok());
        match element {
            "RR" | "RRRR" if length <= 2 => year = Some(number? + if number? < 50 { 2000 } else { 1900 }),
            "YYYY" | "RRRR" => year = number,
            "MON" | "MONTH" => month = Some(MONTHS.iter().position(|name| own.starts_with(name))? as u32 + 1),
            "MM" => month = number,
            "DD" => day = number?,
            "HH24" | "HH12" | "HH" => clock[0] = number?,
            "MI" => clock[1] = number?,
            "SS" => clock[2] = number?,
            "FF" => fraction = own,
            "AM" | "PM" => clock[0] = clock[0] % 12 + 12 * ["AM", "PM"].iter().position(|half| *half == own)? as u32,
            "TZH:TZM" | "TZR" => zone = if matches!(own, "UTC" | "GMT") { "+00:00" } else { own },
            _ => {}
        }
        text = &text[length..];
    }
    let [hour, minute, second] = clock;
    Some(format!("{:04}-{:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{fraction}{zone}", year?, month?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn oracles_format_models_are_followed_or_refused() {
        for (text, format, expected) in [
            ("1962-2-18 00:00:00", "yyyy-mm-dd hh24:mi:ss", Some("1962-02-18 00:00:00.0")),
            ("17-JUN-03 12.05.06.5 AM", "DD-MON-RR HH.MI.SSXFF AM", Some("2003-06-17 00:05:06.5")),
            ("20240131 10:00 -05:30", "YYYYMMDD HH24:MI TZH:TZM", Some("2024-01-31 10:00:00.0-05:30")),
            ("17-06-03", "DD-MM-YY", None),
        ] {
            assert_eq!(moment(text, format).as_deref(), expected);
        }
    }
}
