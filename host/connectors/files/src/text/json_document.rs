//! Finds the rows in JSON that is not one object a line: an array, an array under a key, or objects spread over lines.

use std::io::BufRead;

use typehop_connector::{FileFormat, FileOptions};
use typehop_findings::{Code, Error, Finding, Result};

use super::input::{self, Input, LONGEST_ROW, too_long};
use super::json_read::MOST_NESTING;

pub enum Layout {
    Lines,
    /// Objects one after the other, as `jq` prints them.
    Objects,
    /// The keys that lead to the array, from the top.
    Array(Vec<String>),
}

/// Takes JSON apart without understanding it. Each row is then parsed by itself.
pub struct Scanner<'a> {
    pub input: Input<'a>,
    /// The last value that was kept.
    pub raw: Vec<u8>,
}

type Take<'t, 'a> = &'t mut dyn FnMut(&Scanner<'a>, u64) -> Result<()>;

impl<'a> Scanner<'a> {
    pub fn new(input: Input<'a>) -> Self {
        Self { input, raw: Vec::new() }
    }

    pub fn layout(mut self, format: FileFormat, options: &FileOptions) -> Result<Layout> {
        if let Some(path) = &options.json_key {
            return Ok(Layout::Array(path.split('.').map(String::from).collect()));
        }
        let start = self.peek()?;
        let first_line = self.input.line;
        if start != Some(b'{') {
            return Ok(if start == Some(b'[') { Layout::Array(Vec::new()) } else { Layout::Lines });
        }
        // The reader of lines says what is wrong with a first object.
        let Ok(keys) = self.keys_of_rows() else { return Ok(Layout::Lines) };
        let is_spread = self.input.line > first_line;
        let is_document = self.peek()?.is_none() && (is_spread || format == FileFormat::Json);
        match &keys[..] {
            [key] if is_document => Ok(Layout::Array(vec![key.clone()])),
            [one, other, ..] if is_document => {
                Err(Error::usage(format!("the rows of {} could be under `{one}` or under `{other}`", self.input.part))
                    .hint(format!("say which, as with `⟨option:json-key⟩ {one}`")))
            }
            _ => Ok(if is_spread { Layout::Objects } else { Layout::Lines }),
        }
    }

    /// Those of the next object whose values are arrays of objects.
    fn keys_of_rows(&mut self) -> Result<Vec<String>> {
        let mut keys = Vec::new();
        self.each_key(&mut |own, key| {
            if own.peek()? != Some(b'[') {
                return own.value(false);
            }
            own.input.bytes.consume(1);
            keys.extend((own.peek()? == Some(b'{')).then_some(key));
            own.rest_of_value(1, false)
        })?;
        Ok(keys)
    }

    /// Gives each row to `take` with its line, and tells what was beside them.
    pub fn rows(&mut self, layout: &Layout, take: Take<'_, 'a>) -> Result<Option<Finding>> {
        let Layout::Array(path) = layout else {
            while self.peek()?.is_some() {
                self.row(take)?;
            }
            return Ok(None);
        };
        let mut others = Vec::new();
        self.under(path, &mut others, take)?;
        if self.peek()?.is_some() {
            return Err(self.unexpected("the end of the file"));
        }
        let part = self.input.part;
        let message = format!(
            "the rows of {part} are those under `{}`, and these keys are left out: {}",
            path.join("."),
            others.join(", ")
        );
        Ok((!others.is_empty()).then(|| Finding::new(Code::LinesLeftOut, message).object(part)))
    }

    fn under(&mut self, path: &[String], others: &mut Vec<String>, take: Take<'_, 'a>) -> Result<()> {
        let Some((wanted, deeper)) = path.split_first() else { return self.each(*b"[]", &mut |own| own.row(take)) };
        let mut is_found = false;
        self.each_key(&mut |own, key| {
            if key == *wanted && !std::mem::replace(&mut is_found, true) {
                return own.under(deeper, others, take);
            }
            others.extend((others.len() < 20).then_some(key));
            own.value(false)
        })?;
        let missing = || Error::usage(format!("⟨option:json-key⟩: {} has no key `{wanted}`", self.input.part));
        if is_found { Ok(()) } else { Err(missing().suggest(wanted, &*others)) }
    }

    fn row(&mut self, take: Take<'_, 'a>) -> Result<()> {
        if self.peek()? != Some(b'{') {
            return Err(self.unexpected("an object, which is a row,"));
        }
        let line = self.input.line;
        self.value(true)?;
        take(self, line)
    }

    fn each_key(&mut self, take: &mut dyn FnMut(&mut Self, String) -> Result<()>) -> Result<()> {
        self.each(*b"{}", &mut |own| {
            own.value(true)?;
            let key = serde_json::from_slice(&own.raw).map_err(|_| own.unexpected("a key"))?;
            own.expect(b':')?;
            take(own, key)
        })
    }

    fn each(&mut self, [open, close]: [u8; 2], take: &mut dyn FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.expect(open)?;
        let mut is_first = true;
        while self.peek()? != Some(close) {
            if !std::mem::take(&mut is_first) {
                self.expect(b',')?;
            }
            take(self)?;
        }
        self.expect(close)
    }

    fn expect(&mut self, mark: u8) -> Result<()> {
        if self.peek()? != Some(mark) {
            return Err(self.unexpected(&format!("`{}`", char::from(mark))));
        }
        self.input.bytes.consume(1);
        Ok(())
    }

    fn unexpected(&self, what: &str) -> Error {
        let fault = self.input.part.fault(self.input.line, format_args!("bad JSON: {what} must come here"));
        fault.hint("if the file is cut short, fetch it again; otherwise mend the line")
    }

    /// The next byte that is no white space.
    fn peek(&mut self) -> Result<Option<u8>> {
        let Input { part, bytes, line, .. } = &mut self.input;
        loop {
            match bytes.fill_buf().map_err(|cause| input::unreadable(part, *line, cause))?.first().copied() {
                Some(byte) if byte.is_ascii_whitespace() => *line += u64::from(byte == b'\n'),
                other => return Ok(other),
            }
            bytes.consume(1);
        }
    }

    fn value(&mut self, keeps: bool) -> Result<()> {
        self.peek()?;
        self.rest_of_value(0, keeps)
    }

    fn rest_of_value(&mut self, mut depth: usize, keeps: bool) -> Result<()> {
        let (mut in_string, mut is_escaped, mut is_over) = (false, false, false);
        self.raw.clear();
        while !is_over {
            let Input { part, bytes, line, .. } = &mut self.input;
            let more = bytes.fill_buf().map_err(|cause| input::unreadable(part, *line, cause))?;
            if more.is_empty() {
                return Err(self.unexpected("the rest of a value"));
            }
            let mut length = 0;
            while !is_over && let Some(&byte) = more.get(length) {
                match byte {
                    _ if std::mem::take(&mut is_escaped) => {}
                    b'\\' if in_string => is_escaped = true,
                    b'"' => (in_string, is_over) = (!in_string, in_string && depth == 0),
                    b'\n' => *line += 1,
                    _ if in_string => {}
                    b'{' | b'[' => depth += 1,
                    b',' | b'}' | b']' if depth == 0 => {
                        is_over = true;
                        break;
                    }
                    b'}' | b']' => (depth, is_over) = (depth - 1, depth == 1),
                    _ => {}
                }
                length += 1;
            }
            self.raw.extend_from_slice(&more[..if keeps { length } else { 0 }]);
            bytes.consume(length);
            if self.raw.len() > LONGEST_ROW {
                return Err(too_long(part, *line));
            }
            if depth > 2 * MOST_NESTING {
                return Err(
                    part.fault(*line, format_args!("a value is nested past the limit of {MOST_NESTING} levels"))
                );
            }
        }
        Ok(())
    }
}
