//! Turns text whose special characters follow a backslash, as MySQL and PostgreSQL export it, into plain CSV.

use std::io::{self, BufRead, Read};

use super::csv_layout::DELIMITERS;
use super::input::LONGEST_ROW;

pub struct Unescaping<R> {
    input: R,
    delimiter: u8,
    quoting: bool,
    /// One record, and how much of it has been read.
    record: Vec<u8>,
    taken: usize,
}

impl<R: BufRead> Unescaping<R> {
    /// Without a delimiter it takes the commonest of the first line, which it then gives.
    pub fn new(mut input: R, delimiter: Option<u8>, quoting: bool) -> io::Result<(Self, u8)> {
        let first = input.fill_buf()?.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let share =
            |mark: &u8| (*mark == b'\t' && first.contains(mark), first.iter().filter(|byte| *byte == mark).count());
        let delimiter = delimiter.or_else(|| DELIMITERS.into_iter().max_by_key(share)).unwrap_or(b'\t');
        // Neither database quotes a field between tabs.
        let quoting = quoting && delimiter != b'\t';
        Ok((Self { input, delimiter, quoting, record: Vec::new(), taken: 0 }, delimiter))
    }

    fn byte(&mut self) -> io::Result<Option<u8>> {
        let byte = self.input.fill_buf()?.first().copied();
        self.input.consume(usize::from(byte.is_some()));
        Ok(byte)
    }

    fn next_record(&mut self) -> io::Result<()> {
        self.record.clear();
        self.taken = 0;
        let mut field = Vec::new();
        let (mut in_quotes, mut was_quoted, mut is_null) = (false, false, false);
        loop {
            if self.record.len() + field.len() > LONGEST_ROW {
                return Err(io::Error::other("the row is too long"));
            }
            let byte = self.byte()?;
            match byte {
                None if in_quotes => return Err(io::Error::other("a quote is never closed")),
                None if self.record.is_empty() && field.is_empty() && !was_quoted && !is_null => return Ok(()),
                Some(b'\\') => match self.byte()?.ok_or_else(|| io::Error::other("it ends in a backslash"))? {
                    b'N' if field.is_empty() && !was_quoted => is_null = true,
                    letter => {
                        let known = b"0bfnrtvZ".iter().position(|own| *own == letter);
                        field.push(known.map_or(letter, |at| b"\0\x08\x0c\n\r\t\x0b\x1a"[at]));
                    }
                },
                Some(b'"') if in_quotes && self.input.fill_buf()?.starts_with(b"\"") => field.extend(self.byte()?),
                Some(b'"') if in_quotes || self.quoting && field.is_empty() => {
                    (in_quotes, was_quoted) = (!in_quotes, true)
                }
                Some(b'\r') if !in_quotes && self.input.fill_buf()?.starts_with(b"\n") => {}
                Some(byte) if in_quotes || byte != self.delimiter && byte != b'\n' => field.push(byte),
                end => {
                    let is_null = std::mem::take(&mut is_null) && field.is_empty();
                    let is_special = |byte: &u8| b"\"\r\n".contains(byte) || *byte == self.delimiter;
                    if std::mem::take(&mut was_quoted) || field.iter().any(is_special) || field.is_empty() && !is_null {
                        let pieces = Vec::from_iter(field.split(|&byte| byte == b'"'));
                        self.record.extend([b"\"", &pieces.join(&b"\"\""[..])[..], b"\""].concat());
                    } else {
                        self.record.extend(&field);
                    }
                    field.clear();
                    self.record.push(end.unwrap_or(b'\n'));
                    if end != Some(self.delimiter) {
                        return Ok(());
                    }
                }
            }
        }
    }
}

impl<R: BufRead> Read for Unescaping<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.taken == self.record.len() {
            self.next_record()?;
        }
        (&self.record[self.taken..]).read(buffer).inspect(|length| self.taken += length)
    }
}
