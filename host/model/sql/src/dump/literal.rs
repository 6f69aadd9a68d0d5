//! The values of an INSERT or a COPY, read as their dialect reads them.

use std::borrow::Cow;

use typehop_plugin::ScriptSyntax;

use super::functions;
use super::raw_bytes::{original_bytes, push_byte};
use crate::split::is_any;
use crate::split::lexis::{Opaque, is_word_byte, opaque};

const DEEPEST: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub enum Literal<'a> {
    Null,
    Default,
    Boolean(bool),
    Number(Cow<'a, str>),
    /// Its bytes are those that `original_bytes` gives.
    Text(Cow<'a, str>),
    Bytes(Vec<u8>),
    Bits(&'a str),
    /// With the type that it is cast to.
    Cast(Box<Literal<'a>>, &'a str),
    /// An expression that only a server could evaluate.
    Unknown(&'a str),
}

/// What follows VALUES.
pub struct Tuples<'a> {
    text: &'a str,
    at: usize,
    rules: &'a ScriptSyntax,
}

impl<'a> Tuples<'a> {
    pub fn new(text: &'a str, rules: &'a ScriptSyntax) -> Self {
        Self { text, at: 0, rules }
    }

    /// What has been read.
    pub fn before(&self) -> &'a str {
        &self.text[..self.at]
    }

    /// Puts the next row's values in `row`, and gives whether there was one.
    pub fn next_row(&mut self, row: &mut Vec<Literal<'a>>) -> Result<bool, String> {
        row.clear();
        let is_first = self.at == 0;
        if self.peek().is_none() {
            return Ok(false);
        }
        if !is_first && !self.take(",") {
            let tail = Vec::from_iter(self.rest().split_whitespace()).join(" ");
            let is_idle = tail.eq_ignore_ascii_case("ON CONFLICT DO NOTHING");
            return if is_idle { Ok(false) } else { Err(format!("only a server could follow `{tail:.60}`")) };
        }
        if !self.take("(") {
            return Err(format!("a row must come at `{:.60}`", self.rest()));
        }
        while !self.take(")") {
            if !row.is_empty() && !self.take(",") {
                return Err("a row is never closed".into());
            }
            row.push(self.value(0));
        }
        Ok(true)
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// The next byte that is neither a space nor in a comment.
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        loop {
            let byte = *self.text.as_bytes().get(self.at)?;
            self.at += match byte {
                b' ' | b'\t' | b'\r' | b'\n' => 1,
                b'-' | b'/' | b'#' => match opaque(self.rest(), "", self.rules) {
                    Some(Opaque::Comment(length)) => length,
                    _ => return Some(byte),
                },
                _ => return Some(byte),
            };
        }
    }

    #[inline]
    fn take(&mut self, mark: &str) -> bool {
        let is_there = self.peek().is_some() && self.rest().starts_with(mark);
        self.at += if is_there { mark.len() } else { 0 };
        is_there
    }

    /// Up to the next comma or closing bracket.
    fn value(&mut self, depth: usize) -> Literal<'a> {
        self.peek();
        let start = self.at;
        match self.expression(depth) {
            Some(value) if matches!(self.peek(), Some(b',' | b')')) => value,
            _ => {
                self.at = start;
                Literal::Unknown(self.skip_value())
            }
        }
    }

    fn skip_value(&mut self) -> &'a str {
        let (start, mut depth, mut word) = (self.at, 0, "");
        while let Some(byte) = self.peek().filter(|byte| depth > 0 || !b",)".contains(byte)) {
            match opaque(self.rest(), std::mem::take(&mut word), self.rules) {
                Some(Opaque::Quoted(length)) => self.at += length,
                _ if is_word_byte(byte, self.rules) => word = self.word(),
                _ => {
                    depth += i32::from(b"([".contains(&byte)) - i32::from(b")]".contains(&byte));
                    self.at += 1;
                }
            }
        }
        self.text[start..self.at].trim_end()
    }

    fn expression(&mut self, depth: usize) -> Option<Literal<'a>> {
        let (mut value, joiner) = (self.term(depth)?, self.rules.get_string_joiner());
        while !matches!(self.peek()?, b',' | b')') {
            if self.take("::") {
                value = Literal::Cast(Box::new(value), self.type_name()?);
            } else if !joiner.is_empty() && self.take(joiner) {
                value = functions::joined(vec![value, self.term(depth)?])?;
            } else {
                break;
            }
        }
        Some(value)
    }

    fn type_name(&mut self) -> Option<&'a str> {
        Some(self.skip_value()).filter(|name| name.chars().all(|it| it.is_alphanumeric() || " _.,()[]\"".contains(it)))
    }

    #[inline]
    fn word(&mut self) -> &'a str {
        let rest = self.rest();
        let length = rest.bytes().take_while(|byte| is_word_byte(*byte, self.rules)).count();
        self.at += length;
        &rest[..length]
    }

    #[inline]
    fn term(&mut self, depth: usize) -> Option<Literal<'a>> {
        let first = self.peek().filter(|_| depth < DEEPEST)?;
        match (first, self.rest().as_bytes().get(1)) {
            (b'\'', _) => self.string(""),
            (b'"', _) if self.rules.get_double_quoted_strings() => self.string(""),
            (b'$', _) if self.rules.get_dollar_quotes() => self.string(""),
            (b'0', Some(b'x' | b'X')) => {
                let digits = &self.word()[2..];
                hex::decode(format!("{}{digits}", "0".repeat(digits.len() % 2))).ok().map(Literal::Bytes)
            }
            (b'0', Some(b'b')) => Some(Literal::Bits(&self.word()[2..])),
            (b'0'..=b'9' | b'.' | b'-' | b'+', _) => self.number(),
            (b'(', _) => {
                self.at += 1;
                self.expression(depth + 1).filter(|_| self.take(")"))
            }
            _ => self.worded(depth),
        }
    }

    #[inline]
    fn number(&mut self) -> Option<Literal<'a>> {
        let bytes = self.rest().as_bytes();
        let is_part = |&at: &usize| match bytes[at] {
            b'-' | b'+' => at == 0 || bytes[at - 1].eq_ignore_ascii_case(&b'e'),
            byte => byte.is_ascii_digit() || b".eE".contains(&byte),
        };
        let number = &self.rest()[..(0..bytes.len()).take_while(is_part).count()];
        self.at += number.len();
        number
            .contains(|letter: char| letter.is_ascii_digit())
            .then(|| Literal::Number(number.trim_start_matches('+').into()))
    }

    fn worded(&mut self, depth: usize) -> Option<Literal<'a>> {
        let word = self.word();
        let is_prefix = self.rest().starts_with('\'');
        match self.peek()? {
            _ if word.eq_ignore_ascii_case("NULL") => Some(Literal::Null),
            b'\'' if is_prefix && is_any(word, "X B") => {
                let digits = self.rest()[1..].split_once('\'')?.0;
                self.at += digits.len() + 2;
                if is_any(word, "B") {
                    Some(Literal::Bits(digits))
                } else {
                    hex::decode(digits).ok().map(Literal::Bytes)
                }
            }
            b'\''
                if is_prefix && is_any(word, "N E Q NQ")
                    || is_any(word, "DATE TIME TIMESTAMP _utf8 _utf8mb3 _utf8mb4") =>
            {
                self.string(word)
            }
            _ if is_any(word, "_binary") => match self.term(depth + 1)? {
                Literal::Text(text) => Some(Literal::Bytes(original_bytes(&text).into_owned())),
                other => Some(other),
            },
            b'(' if is_any(word, "CAST") => {
                self.at += 1;
                let value = self.expression(depth + 1)?;
                let column_type = is_any(self.word(), "AS").then(|| self.type_name())??.trim();
                self.take(")").then(|| Literal::Cast(Box::new(value), column_type))
            }
            b'(' => {
                self.at += 1;
                let mut arguments = Vec::new();
                while !self.take(")") {
                    (arguments.is_empty() || self.take(",")).then_some(())?;
                    arguments.push(self.expression(depth + 1)?);
                }
                functions::call(word, arguments)
            }
            _ if is_any(word, "TRUE FALSE") => Some(Literal::Boolean(is_any(word, "TRUE"))),
            _ => is_any(word, "DEFAULT").then_some(Literal::Default),
        }
    }

    #[inline]
    fn string(&mut self, prefix: &str) -> Option<Literal<'a>> {
        let rest = self.rest();
        let Opaque::Quoted(length) = opaque(rest, prefix, self.rules)? else { return None };
        self.at += length;
        let quote = rest.as_bytes()[0];
        let marks = if quote == b'$' { rest[1..].find('$')? + 2 } else { 1 + usize::from(is_any(prefix, "Q NQ")) };
        let inner = rest.get(marks..length.checked_sub(marks)?)?;
        let has_escapes = self.rules.get_backslash_strings() || is_any(prefix, "E");
        let text = match inner.bytes().any(|byte| byte == quote || byte == b'\\' && has_escapes) {
            true if marks == 1 => {
                Cow::Owned(unescaped(inner, Some(quote.into()), has_escapes.then_some(self.rules.get_c_escapes()))?)
            }
            _ => Cow::Borrowed(inner),
        };
        let is_continued = self.rules.get_continued_strings() && text.contains('\\');
        let text = if is_continued { text.replace("\\\r\n", "").replace("\\\n", "").into() } else { text };
        let is_padded = self.rules.get_national_strings_are_padded() && is_any(prefix, "N");
        Some(Literal::Text(if is_padded { text.trim_end_matches(' ').to_owned().into() } else { text }))
    }
}

/// The fields of a line that follows a COPY.
pub fn copied_fields<'a>(line: &'a str, row: &mut Vec<Literal<'a>>) {
    row.clear();
    row.extend(line.split('\t').map(|field| match field {
        r"\N" => Literal::Null,
        _ if field.contains('\\') => {
            unescaped(field, None, Some(true)).map_or(Literal::Unknown(field), |it| Literal::Text(it.into()))
        }
        _ => Literal::Text(field.into()),
    }));
}

/// `backslashes` says whether they escape as in C, or else as in MySQL.
fn unescaped(inner: &str, quote: Option<char>, backslashes: Option<bool>) -> Option<String> {
    let (mut text, mut rest) = (String::with_capacity(inner.len()), inner);
    while let Some(at) = rest.find(|letter| Some(letter) == quote || letter == '\\' && backslashes.is_some()) {
        text += &rest[..at];
        let (is_escape, letter) = (rest[at..].starts_with('\\'), rest[at + 1..].chars().next()?);
        let after = &rest[at + 1 + letter.len_utf8()..];
        let digits = |from: &str, radix, most| from.chars().take(most).take_while(|it| it.is_digit(radix)).count();
        let number = |digits: &str, radix| u32::from_str_radix(digits, radix).ok();
        let mut more = 0;
        match (letter, backslashes == Some(true)) {
            _ if !is_escape => text.push(letter),
            ('b', _) => text.push('\x08'),
            ('n', _) => text.push('\n'),
            ('r', _) => text.push('\r'),
            ('t', _) => text.push('\t'),
            ('0', false) => text.push('\0'),
            ('Z', false) => text.push('\x1a'),
            ('%' | '_', false) => text.extend(['\\', letter]),
            ('f', true) => text.push('\x0c'),
            ('v', true) if quote.is_none() => text.push('\x0b'),
            ('0'..='7', true) => {
                more = digits(after, 8, 2);
                push_byte(number(&rest[at + 1..at + 2 + more], 8)? as u8, &mut text);
            }
            ('x', true) if digits(after, 16, 2) > 0 => {
                more = digits(after, 16, 2);
                push_byte(number(&after[..more], 16)? as u8, &mut text);
            }
            ('u' | 'U', true) if quote.is_some() => {
                more = if letter == 'u' { 4 } else { 8 };
                text.push(char::from_u32(number(after.get(..more)?, 16)?)?);
            }
            _ => text.push(letter),
        }
        rest = &after[more..];
    }
    Some(text + rest)
}
