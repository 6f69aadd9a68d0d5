//! Splits JSON into values, each still as it was written.

use std::fmt;
use std::io::{BufRead, Read};

use indexmap::IndexSet;
use serde::Deserializer;
use serde::de::{DeserializeSeed, Error as _, MapAccess, Visitor};
use serde_json::error::Category;
use serde_json::value::RawValue;
use typehop_connector::{FileFormat, FileOptions};
use typehop_findings::{Error, Result};

use super::chunk::{Chunks, Mark};
use super::input::{self, Input, LONGEST_ROW, too_long};
use super::json_document::{Layout, Scanner};
use super::survey::Survey;
use crate::MOST_COLUMNS;
use crate::part::Part;

pub const MOST_NESTING: usize = 128;

pub fn split(
    part: &Part,
    (format, options): (FileFormat, &FileOptions),
    survey: &mut Survey,
    chunks: &mut Chunks,
) -> Result<()> {
    let layout = Scanner::new(input::open(part, options)?).layout(format, options)?;
    let input = input::open(part, options)?;
    let (mut last_rows, mut row) = (Vec::new(), 0);
    let mut add = |text: &str, line: u64| {
        row += 1;
        let mut parser = serde_json::Deserializer::from_str(text);
        let object = Object { names: &mut survey.names, last_rows: &mut last_rows, row, chunks };
        let parsed = parser.deserialize_map(object).and_then(|()| parser.end());
        parsed.map_err(|cause| bad_json(part, line + cause.line().saturating_sub(1) as u64, &cause))?;
        chunks.end_row(line, false)
    };
    if matches!(layout, Layout::Lines) {
        return split_lines(input, &mut add);
    }
    let take = &mut |scanner: &Scanner, line| add(input::text(&scanner.raw, scanner.input.encoding, part, line)?, line);
    let beside = Scanner::new(input).rows(&layout, take)?;
    survey.findings.extend(beside);
    Ok(())
}

fn split_lines(input: Input, add: &mut dyn FnMut(&str, u64) -> Result<()>) -> Result<()> {
    let Input { part, mut bytes, line: first, encoding } = input;
    let mut raw = Vec::new();
    for line in first.. {
        raw.clear();
        let read = bytes.by_ref().take(LONGEST_ROW as u64 + 1).read_until(b'\n', &mut raw);
        match read.map_err(|cause| input::unreadable(part, line, cause))? {
            0 => break,
            length if length > LONGEST_ROW => return Err(too_long(part, line).hint(ONE_A_LINE)),
            _ => {}
        }
        // Old Macs end a line with a carriage return alone.
        for text in input::text(&raw, encoding, part, line)?
            .split('\r')
            .map(str::trim_ascii_end)
            .filter(|text| !text.is_empty())
        {
            add(text, line)?;
        }
    }
    Ok(())
}

const ONE_A_LINE: &str = "each line must be one whole object";

fn bad_json(part: &Part, line: u64, cause: &serde_json::Error) -> Error {
    let message = cause.to_string();
    let what = message.rsplit_once(" at line ").map_or(message.as_str(), |(what, _)| what);
    match cause.classify() {
        Category::Eof => part
            .fault(line, "the JSON object does not end on this line")
            .hint(format!("if the file is cut short, fetch it again; {ONE_A_LINE}")),
        Category::Data if what.starts_with("invalid type") => {
            part.fault(line, "the line is not a JSON object").hint(ONE_A_LINE)
        }
        Category::Data => part.fault(line, what).hint("mend the line, and try again"),
        _ => part
            .fault(line, format_args!("bad JSON at byte {}: {what}", cause.column()))
            .hint("mend the line, and try again"),
    }
}

/// One row.
struct Object<'a, 'b> {
    names: &'a mut IndexSet<String>,
    /// For each column, the last row that had it.
    last_rows: &'a mut Vec<u64>,
    row: u64,
    chunks: &'a mut Chunks<'b>,
}

impl<'de> Visitor<'de> for Object<'_, '_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let mut likely = 0;
        while let Some(column) = object.next_key_seed(Key { names: self.names, likely })? {
            self.last_rows.resize(self.names.len(), 0);
            if std::mem::replace(&mut self.last_rows[column], self.row) == self.row {
                return Err(A::Error::custom(format_args!("the key `{}` appears twice", self.names[column])));
            }
            let value = object.next_value::<&RawValue>()?.get();
            if is_too_deep(value) {
                return Err(A::Error::custom(format_args!(
                    "a value is nested past the limit of {MOST_NESTING} levels"
                )));
            }
            if value != "null" {
                let start = self.chunks.store(value);
                self.chunks.push(column, start..start + value.len(), Mark::Json);
            }
            likely = column + 1;
        }
        Ok(())
    }
}

/// Reads a key as the position of its column, which is new if the key is.
struct Key<'a> {
    names: &'a mut IndexSet<String>,
    /// Rows mostly have their keys in one order.
    likely: usize,
}

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<usize, D::Error> {
        input.deserialize_str(self)
    }
}

impl Visitor<'_> for Key<'_> {
    type Value = usize;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a key")
    }

    fn visit_str<E: serde::de::Error>(self, key: &str) -> Result<usize, E> {
        if self.names.get_index(self.likely).is_some_and(|name| name == key) {
            return Ok(self.likely);
        }
        match self.names.get_index_of(key) {
            Some(column) => Ok(column),
            None if self.names.len() < MOST_COLUMNS => Ok(self.names.insert_full(key.into()).0),
            None => Err(E::custom(format_args!("the file has more keys than the limit of {MOST_COLUMNS}"))),
        }
    }
}

/// Of valid JSON.
pub fn is_too_deep(json: &str) -> bool {
    if json.len() <= 2 * MOST_NESTING || !json.starts_with(['{', '[']) {
        return false;
    }
    let mut bytes = json.bytes();
    let mut depth = 0;
    let mut in_string = false;
    while depth <= MOST_NESTING
        && let Some(byte) = bytes.next()
    {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => in_string = !in_string,
            b'{' | b'[' if !in_string => depth += 1,
            b'}' | b']' if !in_string => depth -= 1,
            _ => {}
        }
    }
    depth > MOST_NESTING
}
