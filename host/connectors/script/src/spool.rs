//! A dump's rows in a temporary file, so that each table's can be read without the others'.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use typehop_findings::{OrFail, Result};
use typehop_sql::Piece;

pub struct Spool {
    file: BufWriter<File>,
    /// Where each load's pieces are.
    loads: Vec<Range<u64>>,
}

fn failed() -> String {
    "cannot keep the rows in a temporary file".into()
}

impl Spool {
    pub fn new() -> Result<Self> {
        Ok(Self { file: BufWriter::new(tempfile::tempfile().or_fail(failed)?), loads: Vec::new() })
    }

    pub fn add(&mut self, Piece { load, line, is_copied, text }: Piece<'_>) -> Result<()> {
        let end = self.loads.last().map_or(0, |last| last.end);
        self.loads.resize(load + 1, end..end);
        let head = [line as u64, u64::from(is_copied), text.len() as u64].map(u64::to_le_bytes).concat();
        self.loads[load].end += (head.len() + text.len()) as u64;
        self.file.write_all(&head).and_then(|()| self.file.write_all(text.as_bytes())).or_fail(failed)
    }

    pub fn read(&mut self, load: usize, take: &mut dyn FnMut(Piece<'_>) -> Result<()>) -> Result<()> {
        let Some(range) = self.loads.get(load) else { return Ok(()) };
        self.file.seek(SeekFrom::Start(range.start)).or_fail(failed)?;
        let mut pieces = BufReader::new(self.file.get_ref().take(range.end - range.start));
        let (mut head, mut text) = ([[0; 8]; 3], String::new());
        loop {
            match pieces.read_exact(head.as_flattened_mut()) {
                Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => return Ok(()),
                read => read.or_fail(failed)?,
            }
            let [line, is_copied, length] = head.map(u64::from_le_bytes);
            text.clear();
            pieces.by_ref().take(length).read_to_string(&mut text).or_fail(failed)?;
            take(Piece { load, line: line as usize, is_copied: is_copied == 1, text: &text })?;
        }
    }
}
