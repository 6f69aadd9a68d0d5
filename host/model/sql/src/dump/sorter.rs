//! Splits a script a window at a time, so that its rows are never all in memory.

use std::io::{BufRead, Read};

use typehop_findings::{Error, OrFail, Result};
use typehop_plugin::{ScriptSyntax, Syntax};

use super::LOAD_MARK;
use super::raw_bytes::{original_bytes, push_bytes};
use crate::split::lexis::{Opaque, is_word_byte, opaque};
use crate::split::{Splitter, Statement, is_any};

const WINDOW_BYTES: usize = 4 << 20;
/// Of one statement, and of all that is not rows.
const LONGEST: usize = 1 << 30;

/// Some rows as the script has them.
pub struct Piece<'a> {
    /// The number of their run, which has one table and one list of columns.
    pub load: usize,
    pub line: usize,
    /// Lines that follow a COPY, or else what follows VALUES.
    pub is_copied: bool,
    pub text: &'a str,
}

pub type Keep<'a> = &'a mut dyn FnMut(Piece<'_>) -> Result<()>;

/// Gives the script without its rows, and with its lines where they were. Without `keep` the rows are only counted.
pub fn sort_script(input: &mut dyn BufRead, syntax: &Syntax, keep: Option<Keep<'_>>) -> Result<Vec<u8>> {
    let mut sorter = Sorter {
        syntax: syntax.clone(),
        rules: syntax.get_script(),
        keep,
        rest: String::new(),
        loads: 0,
        last_head: None,
    };
    let (mut window, mut line, mut delimiter) = (String::new(), 1, ";".to_owned());
    let mut is_in_copy = false;
    loop {
        let is_last = fill(input, &mut window)?;
        let mut taken = 0;
        loop {
            if is_in_copy {
                let (length, is_over) = sorter.take_copied(&window[taken..], line)?;
                line += lines_in(&window[taken..taken + length]);
                (taken, is_in_copy) = (taken + length, !is_over);
                if is_in_copy {
                    break;
                }
            }
            let (text, known) = (&window[taken..], delimiter.clone());
            let mut splitter = Splitter::in_window(text, syntax, (&known, line), is_last);
            let mut length = 0;
            while !is_in_copy {
                let statement = match splitter.next_statement() {
                    Ok(Some(statement)) if is_last || statement.has_rows || splitter.is_sure() => statement,
                    Ok(None) if is_last => {
                        sorter.rest += &text[std::mem::replace(&mut length, text.len())..];
                        break;
                    }
                    Err(error) if is_last => return Err(error),
                    _ => break,
                };
                let start = statement.source.as_ptr() as usize - text.as_ptr() as usize;
                sorter.rest += &text[length..start];
                sorter.take(&statement)?;
                (length, is_in_copy) = (splitter.position(), statement.has_rows);
                sorter.rest += &text[start + statement.source.len()..length];
                delimiter.replace_range(.., splitter.delimiter());
            }
            line += lines_in(&text[..length]);
            taken += length;
            if !is_in_copy {
                break;
            }
        }
        window.drain(..taken);
        if is_last && is_in_copy {
            return Err(Error::failed(format!("line {line}: the block of rows that ends here is never closed"))
                .hint("check that the file is whole"));
        }
        if window.len().max(sorter.rest.len()) > LONGEST {
            return Err(Error::failed(format!(
                "line {line}: a statement, or all but the rows, is past the limit of 1 GiB"
            ))
            .hint("check that ⟨option:from⟩ names the database that it was written for"));
        }
        if is_last {
            return Ok(original_bytes(&sorter.rest).into_owned());
        }
    }
}

fn lines_in(text: &str) -> usize {
    text.bytes().filter(|byte| *byte == b'\n').count()
}

/// Doubles it at least, and ends it with a line. Gives whether the script is over.
fn fill(input: &mut dyn BufRead, window: &mut String) -> Result<bool> {
    let (failed, mut bytes) = (|| "cannot read on".to_owned(), Vec::new());
    input.take(WINDOW_BYTES.max(window.len()) as u64).read_to_end(&mut bytes).or_fail(failed)?;
    input.take(LONGEST as u64).read_until(b'\n', &mut bytes).or_fail(failed)?;
    let is_last = input.fill_buf().or_fail(failed)?.is_empty();
    // Some editors end lines with a carriage return alone.
    if is_last
        && window.is_empty()
        && !bytes.trim_ascii_end().contains(&b'\n')
        && bytes.trim_ascii_end().windows(2).any(|it| it == b";\r" || it == b",\r" || it == b"O\r")
    {
        bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    push_bytes(&bytes, window);
    Ok(is_last)
}

struct Sorter<'a> {
    syntax: Syntax,
    rules: ScriptSyntax,
    keep: Option<Keep<'a>>,
    rest: String,
    loads: usize,
    /// Of the statement before, if that had rows.
    last_head: Option<String>,
}

impl Sorter<'_> {
    fn take(&mut self, statement: &Statement<'_>) -> Result<()> {
        let source = statement.source;
        if let Some(inserts) = self.plain_block(statement) {
            return self.take_block(source, &inserts);
        }
        let Some((head, rows)) = self.parts_of(statement) else {
            self.last_head = None;
            self.rest += source;
            return Ok(());
        };
        match &mut self.keep {
            None if statement.has_rows => self.rest += source,
            None => self.rest += statement.verb,
            Some(keep) => {
                if statement.has_rows || self.last_head.as_deref() != Some(head) {
                    self.rest += &format!("{LOAD_MARK}{} {}", self.loads, head.replace('\n', " "));
                    self.last_head = (!statement.has_rows).then(|| head.into());
                    self.loads += 1;
                }
                let line = statement.line + lines_in(&source[..source.len() - rows.len()]);
                keep(Piece { load: self.loads - 1, line, is_copied: false, text: rows })?;
            }
        }
        if self.keep.is_some() || !statement.has_rows {
            self.rest.extend(std::iter::repeat_n('\n', lines_in(source)));
        }
        Ok(())
    }

    /// The statements of a block that does nothing but insert rows.
    fn plain_block<'s>(&self, block: &Statement<'s>) -> Option<Vec<Statement<'s>>> {
        if self.keep.is_none() || !block.is_routine || !is_any(block.verb, "BEGIN") {
            return None;
        }
        let inside = block.source.get(block.verb.len()..)?;
        let mut splitter = Splitter::in_window(inside, &self.syntax, (";", block.line), true);
        let mut statements =
            std::iter::from_fn(|| splitter.next_statement().transpose()).collect::<Result<Vec<_>>>().ok()?;
        statements.pop_if(|last| is_any(last.source.trim(), "END"))?;
        statements.retain(|statement| !is_any(statement.source.trim(), "COMMIT"));
        statements.iter().all(|statement| self.parts_of(statement).is_some()).then_some(statements)
    }

    /// Of all else in the block, only the ends of its lines are kept.
    fn take_block(&mut self, block: &str, inserts: &[Statement<'_>]) -> Result<()> {
        let mut taken = 0;
        for insert in inserts {
            let start = insert.source.as_ptr() as usize - block.as_ptr() as usize;
            self.rest += &"\n".repeat(lines_in(&block[taken..start]));
            self.take(insert)?;
            self.rest.push(';');
            taken = start + insert.source.len();
        }
        self.rest += &"\n".repeat(lines_in(&block[taken..]));
        Ok(())
    }

    /// The table with its columns, and the rows. `None` for a statement that does not simply list rows.
    fn parts_of<'s>(&self, statement: &Statement<'s>) -> Option<(&'s str, &'s str)> {
        if statement.is_routine || !statement.has_rows && !is_any(statement.verb, "INSERT REPLACE") {
            return None;
        }
        let source = Some(statement.source).filter(|source| source.starts_with(statement.verb))?;
        let (mut at, mut start, mut end) = (statement.verb.len(), None, None);
        let mut depth = 0;
        while let Some(&byte) = source.as_bytes().get(at) {
            let rest = &source[at..];
            let length = match opaque(rest, "", &self.rules) {
                Some(Opaque::Comment(length)) if start.is_none() => {
                    at += length;
                    continue;
                }
                Some(Opaque::Quoted(length)) => length,
                Some(_) => return None,
                None => rest.bytes().take_while(|byte| is_word_byte(*byte, &self.rules)).count().max(1),
            };
            let word = &rest[..length];
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            if start.is_none()
                && !byte.is_ascii_whitespace()
                && !is_any(word, "INTO IGNORE OR REPLACE DELAYED LOW_PRIORITY")
            {
                start = Some(at);
            } else if depth == 0 && start.is_some() && is_any(word, "VALUES VALUE OVERRIDING FROM SELECT SET DEFAULT") {
                let head = source[start?..*end.get_or_insert(at)].trim_end();
                let prefix = self.rules.get_internal_table_prefix();
                // The database's own tables hold its counters.
                if !prefix.is_empty() && head.trim_start_matches(['"', '\'']).to_lowercase().starts_with(prefix) {
                    return None;
                }
                match word.to_ascii_uppercase().as_str() {
                    "FROM"
                        if statement.has_rows
                            && (self.keep.is_none() || rest[length..].trim().eq_ignore_ascii_case("stdin")) =>
                    {
                        return Some((head, ""));
                    }
                    "VALUES" => return Some((head, &rest[length..])),
                    "VALUE" if !source[..at].trim_end().to_ascii_uppercase().ends_with("SYSTEM") => {
                        return Some((head, &rest[length..]));
                    }
                    "VALUE" | "OVERRIDING" => {}
                    _ => return None,
                }
            }
            at += length;
        }
        None
    }

    /// Takes the lines that follow a COPY. Gives their length, and whether they have ended.
    fn take_copied(&mut self, text: &str, line: usize) -> Result<(usize, bool)> {
        let is_marked = self.rest.trim_end().rsplit('\n').next().is_some_and(|last| last.contains(LOAD_MARK));
        let is_first = !self.rest.ends_with('\n');
        let start = if is_first { text.find('\n').map_or(text.len(), |at| at + 1) } else { 0 };
        let rows = text[start..].split_inclusive('\n').take_while(|row| row.trim_end_matches(['\r', '\n']) != "\\.");
        let end = start + rows.map(str::len).sum::<usize>();
        if let Some(keep) = self.keep.as_mut().filter(|_| is_marked) {
            keep(Piece {
                load: self.loads - 1,
                line: line + usize::from(is_first),
                is_copied: true,
                text: &text[start..end],
            })?;
        }
        let length = end + text[end..].split_inclusive('\n').next().map_or(0, str::len);
        self.rest.extend(std::iter::repeat_n('\n', lines_in(&text[..end])));
        if length > end {
            self.rest += if is_marked { "\n" } else { "\\.\n" };
        }
        Ok((length, length > end))
    }
}
