//! Rows that are split into values but not yet understood, in the same form for every text format.

use std::mem;
use std::ops::Range;
use std::sync::mpsc::SyncSender;

use memchr::memmem;
use typehop_findings::{Error, Result};

const CHUNK_BYTES: usize = 256 * 1024;

/// What the file says of a value's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// Nothing.
    Plain,
    /// It is in quotes that it does not need, so it is text.
    Text,
    /// It is a JSON value, as written.
    Json,
    /// It is no value, and its text is the reason.
    Unreadable,
}

/// A value other than NULL.
#[derive(Clone, Copy)]
pub struct SplitValue {
    column: u32,
    start: u32,
    end: u32,
    pub mark: Mark,
}

impl SplitValue {
    pub fn column(&self) -> usize {
        self.column as usize
    }
}

pub struct SplitRow {
    pub line: u64,
    /// It has only delimiters.
    pub is_blank: bool,
    values: Range<usize>,
}

#[derive(Default)]
pub struct Chunk {
    /// The position of its file.
    pub part: usize,
    text: String,
    values: Vec<SplitValue>,
    rows: Vec<SplitRow>,
}

impl Chunk {
    pub fn rows(&self) -> impl Iterator<Item = (&SplitRow, &[SplitValue])> {
        self.rows.iter().map(|row| (row, &self.values[row.values.clone()]))
    }

    #[inline]
    pub fn text(&self, value: &SplitValue) -> &str {
        &self.text[value.start as usize..value.end as usize]
    }

    pub fn may_hold_nul(&self) -> bool {
        [&b"\0"[..], br"\u0000"].iter().any(|nul| memmem::find(self.text.as_bytes(), nul).is_some())
    }
}

/// Fills chunks and sends them on.
pub struct Chunks<'a> {
    chunk: Chunk,
    sender: &'a SyncSender<Chunk>,
}

impl<'a> Chunks<'a> {
    pub fn new(part: usize, sender: &'a SyncSender<Chunk>) -> Self {
        Self { chunk: Chunk { part, ..Chunk::default() }, sender }
    }

    /// Stores text for values to lie in, and says where it starts.
    #[inline]
    pub fn store(&mut self, text: &str) -> usize {
        self.chunk.text.push_str(text);
        self.chunk.text.len() - text.len()
    }

    /// Stores a value that is not in the file as it stands.
    pub fn push_made(&mut self, column: usize, text: &str, mark: Mark) {
        let start = self.store(text);
        self.push(column, start..start + text.len(), mark);
    }

    /// The limit on a row's length keeps these within 32 bits.
    #[inline]
    pub fn push(&mut self, column: usize, stored: Range<usize>, mark: Mark) {
        self.chunk.values.push(SplitValue {
            column: column as u32,
            start: stored.start as u32,
            end: stored.end as u32,
            mark,
        });
    }

    #[inline]
    pub fn end_row(&mut self, line: u64, is_blank: bool) -> Result<()> {
        let Chunk { text, values, rows, .. } = &mut self.chunk;
        let start = rows.last().map_or(0, |row| row.values.end);
        rows.push(SplitRow { line, is_blank, values: start..values.len() });
        if text.len() + values.len() + rows.len() * 8 < CHUNK_BYTES { Ok(()) } else { self.send() }
    }

    pub fn send(&mut self) -> Result<()> {
        let Chunk { part, values, rows, .. } = &self.chunk;
        let next = Chunk {
            part: *part,
            text: String::with_capacity(CHUNK_BYTES),
            values: Vec::with_capacity(values.len()),
            rows: Vec::with_capacity(rows.len()),
        };
        // The receiver leaves only with an error of its own, which is the one reported.
        self.sender.send(mem::replace(&mut self.chunk, next)).map_err(|_| Error::failed("reading was stopped"))
    }
}
