//! Servers' spellings of values that are not typehop's own.

use std::borrow::Cow;

use typehop_driven_connector::arrays::Tree;
use typehop_plugin::Kind;

/// PostgreSQL allows six.
const MOST_DIMENSIONS: usize = 6;

/// Without the zeros that pad it, and with one before a point.
#[inline]
pub fn plain_number(text: &str) -> Cow<'_, str> {
    let (sign, digits) = text.split_at(usize::from(text.starts_with('-')));
    if !matches!(digits.as_bytes(), [b'0', b'0'..=b'9', ..] | [b'.', ..] | [.., b'.']) {
        return Cow::Borrowed(text);
    }
    let digits = digits.trim_start_matches('0').trim_end_matches('.');
    let zero = if digits.starts_with(|first: char| first.is_ascii_digit()) { "" } else { "0" };
    Cow::Owned([sign, zero, digits].concat())
}

/// A date that starts with its year, as in `1962/2/18`, which every server reads alike, or one that ends
/// with it in the `order` that is set.
#[inline]
pub fn padded_moment<'a>(text: &'a str, kind: Kind, order: Option<&str>) -> Cow<'a, str> {
    let (date, clock) = text.split_at(text.find([' ', 'T']).unwrap_or(text.len()));
    // A date column takes a midnight.
    let clock = if kind == Kind::Date && clock.chars().all(|letter| " T0:.".contains(letter)) { "" } else { clock };
    if matches!(date.as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, _]) {
        return Cow::Borrowed(&text[..date.len() + clock.len()]);
    }
    let (year, month, day) = match Vec::from_iter(date.split(['-', '/', '.']))[..] {
        [year, month, day] if year.len() == 4 => (year, month, day),
        [month, day, year] if year.len() == 4 && order == Some("mdy") => (year, month, day),
        [day, month, year] if year.len() == 4 && order == Some("dmy") => (year, month, day),
        [all] if all.len() == 8 && all.bytes().all(|byte| byte.is_ascii_digit()) => (&all[..4], &all[4..6], &all[6..]),
        _ => return Cow::Borrowed(text),
    };
    Cow::Owned(format!("{year}-{month:0>2}-{day:0>2}{clock}"))
}

pub fn bits_of(bytes: &[u8]) -> String {
    let bits = String::from_iter(bytes.iter().map(|byte| format!("{byte:08b}")));
    bits[bits.find('1').unwrap_or(bits.len().saturating_sub(1))..].into()
}

/// <https://www.postgresql.org/docs/current/datatype-binary.html>
pub fn bytea(text: &str) -> Option<Vec<u8>> {
    if let Some(digits) = text.strip_prefix(r"\x") {
        return hex::decode(digits).ok();
    }
    let (mut bytes, mut rest) = (Vec::new(), text);
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.as_bytes());
        let (byte, length) =
            if escape.starts_with('\\') { (b'\\', 1) } else { (u8::from_str_radix(escape.get(..3)?, 8).ok()?, 3) };
        bytes.push(byte);
        rest = &escape[length..];
    }
    bytes.extend(rest.as_bytes());
    Some(bytes)
}

type Element<'a> = &'a dyn Fn(String) -> Option<String>;

/// <https://www.postgresql.org/docs/current/arrays.html#ARRAYS-IO>
pub fn array_tree(mut text: &str, delimiter: char, element: Element<'_>) -> Option<Tree> {
    item(&mut text, delimiter, element, 0).filter(|tree| matches!(tree, Tree::List(_)) && text.trim().is_empty())
}

fn item(rest: &mut &str, delimiter: char, element: Element<'_>, depth: usize) -> Option<Tree> {
    *rest = rest.trim_ascii_start();
    if let Some(inside) = rest.strip_prefix('{').filter(|_| depth < MOST_DIMENSIONS) {
        let mut items = Vec::new();
        *rest = inside.trim_ascii_start();
        while !rest.starts_with('}') {
            *rest = if items.is_empty() { rest } else { rest.strip_prefix(delimiter)? };
            items.push(item(rest, delimiter, element, depth + 1)?);
            *rest = rest.trim_ascii_start();
        }
        *rest = &rest[1..];
        return Some(Tree::List(items));
    }
    let Some(quoted) = rest.strip_prefix('"') else {
        let (word, after) = rest.split_at(rest.find([delimiter, '}'])?);
        *rest = after;
        let word = Some(word.trim_ascii_end()).filter(|word| !word.is_empty() && !word.contains(['\\', '"', '{']))?;
        return if word.eq_ignore_ascii_case("NULL") { Some(Tree::Null) } else { element(word.into()).map(Tree::Text) };
    };
    let (mut letters, mut text) = (quoted.chars(), String::new());
    loop {
        match letters.next()? {
            '"' => break,
            '\\' => text.push(letters.next()?),
            letter => text.push(letter),
        }
    }
    *rest = letters.as_str();
    element(text).map(Tree::Text)
}
