//! Splits CSV and TSV into values.

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Read};

use typehop_connector::FileOptions;
use typehop_findings::{Code, Error, Finding, Result};
use typehop_text::Encoding;

use super::by_column::ColumnRule;
use super::chunk::{Chunks, Mark};
use super::csv_layout::{self, SAMPLE_BYTES};
use super::csv_records::{Record, RecordFault, Records};
use super::csv_write::{is_formula, needs_quotes};
use super::escapes::Unescaping;
use super::input::{self, Input, too_long};
use super::spelling::looks_typed;
use super::survey::Survey;
use crate::MOST_COLUMNS;
use crate::part::Part;

/// `first_part` is the one whose header the others must match.
pub fn split(
    input: Input,
    first_part: &Part,
    usual_delimiter: u8,
    options: &FileOptions,
    survey: &mut Survey,
    chunks: &mut Chunks,
) -> Result<()> {
    let Input { part, mut bytes, line, encoding } = input;
    let mut options = Cow::Borrowed(options);
    if options.backslashes {
        let named = options.delimiter.or((usual_delimiter == b'\t').then_some(usual_delimiter));
        let (plain, delimiter) =
            Unescaping::new(bytes, named, !options.no_quotes).map_err(|cause| input::unreadable(part, line, cause))?;
        bytes = Box::new(BufReader::new(plain));
        let options = options.to_mut();
        (options.delimiter, options.no_quotes) = (Some(delimiter), false);
    }
    let options = &*options;
    let mut sample = Vec::new();
    bytes
        .by_ref()
        .take(SAMPLE_BYTES)
        .read_to_end(&mut sample)
        .map_err(|cause| input::unreadable(part, line + memchr::memchr_iter(b'\n', &sample).count() as u64, cause))?;
    let layout = csv_layout::find(&sample, usual_delimiter, options).map_err(|both| {
        let [one, other] = both.map(|delimiter| delimiter.escape_ascii());
        part.fault(line, format_args!("both `{one}` and `{other}` split the rows evenly")).hint(format!(
            "name the one between the fields: `⟨option:delimiter⟩ '{one}'` or `⟨option:delimiter⟩ '{other}'`"
        ))
    })?;
    survey.delimiter = Some(layout.delimiter);
    let records = Records::new(sample.as_slice().chain(bytes), layout.delimiter, !options.no_quotes, line);
    let mut reader = RecordReader { records, part };
    let mut titles = Vec::new();
    for _ in 0..layout.preamble {
        let (line, Some(record)) = reader.next()? else { break };
        if !record.is_blank() && !record.bytes.starts_with(b"sep=") {
            titles.push((line, record.len()));
        }
    }

    let (line, Some(first)) = reader.next()? else { return Ok(()) };
    for (title, width) in titles {
        // One that is as wide as the table, with no gap below it, may be a header with names missing.
        let code = if width == first.len() && title + 1 == line { Code::LinesLeftOut } else { Code::FileLayout };
        let finding = on_line(code, part, title, "taken for a title, and left out").count(1);
        survey.findings.push(finding.option("skip-lines", (title - 1).to_string(), "makes it the header"));
    }
    let text = input::text(first.bytes, encoding, part, line)?;
    let adds_space = !options.no_header && adds_space(&first, text);
    let cells = first_cells(&first, text, adds_space && !options.no_quotes);
    // Then quotes do not mean text.
    let quotes_everything = cells.iter().all(|&(cell, quoted)| quoted || cell.is_empty())
        && cells.iter().any(|&(cell, quoted)| quoted && !needs_quotes(cell));
    let names: Vec<&str> = match options.no_header {
        true => (0..first.len()).map(|at| options.column_names.get(at).map_or("", String::as_str)).collect(),
        false if first.is_blank() => return Ok(()),
        false if text.contains('\0') => return Err(input::not_utf8(part, line)),
        false => cells.iter().map(|&(name, quoted)| if quoted { name } else { name.trim() }).collect(),
    };
    let known = survey.names.len();
    let columns = enter_names(&names, !options.no_header, part, line, survey);
    if known > 0 && options.no_header && columns.len() != known {
        return Err(part.differs_from(first_part, "its rows have another number of fields"));
    }
    if names.len() == 1 && names[0].contains("  ") {
        let finding =
            on_line(Code::FileLayout, part, line, "it is read as one column, and looks like columns of fixed widths");
        survey.findings.push(finding.advice("export it with a delimiter"));
    }
    survey.bare_columns.resize(survey.names.len(), false);
    let mut splitter = RecordSplitter {
        part,
        encoding,
        rules: columns.iter().map(|&column| ColumnRule::of(&survey.names[column], options)).collect(),
        columns,
        quotes_everything,
        delimiter: layout.delimiter,
        options,
    };
    if options.no_header {
        splitter.push(&first, line, survey, chunks)?;
    }
    reader.records.skips_space = adds_space;
    // typehop ends no line so.
    let has_returns = reader.records.ending == Some(b'\r');
    while let (line, Some(record)) = reader.next()? {
        splitter.push(&record, line, survey, chunks)?;
    }
    survey.has_bare_field |= !quotes_everything;
    survey.ends_open |= options.backslashes || options.excel || !has_returns && reader.records.ending.is_none();
    Ok(())
}

fn on_line(code: Code, part: &Part, line: u64, what: &str) -> Finding {
    Finding::new(code, format!("{part}, line {line}: {what}")).object(part).sample([format!("line {line}")])
}

struct RecordReader<'a, R> {
    records: Records<R>,
    part: &'a Part,
}

impl<R: BufRead> RecordReader<'_, R> {
    /// With the line that it starts on.
    fn next(&mut self) -> Result<(u64, Option<Record<'_>>)> {
        let part = self.part;
        let line = self.records.line;
        self.records.next().map(|record| (line, record)).map_err(|fault| match fault {
            RecordFault::Unreadable(cause) => input::unreadable(part, line, cause),
            RecordFault::TooLong => too_long(part, line).hint("look for a quote that is never closed"),
            RecordFault::TooWide => part
                .fault(line, format_args!("the row has more fields than the limit of {MOST_COLUMNS}"))
                .hint("check the line ends and `⟨option:delimiter⟩`"),
            RecordFault::Quote(index) => part
                .fault(line, format_args!("field {} opens a quote that does not close where the field ends", index + 1))
                .hint(
                    "if the file is cut short, fetch it again; if its quotes are plain text, add `⟨option:no-quotes⟩`",
                )
                .hint("if it writes a quote as \\\", add `⟨option:backslashes⟩`"),
        })
    }
}

/// Whether the file's writer puts a space after each delimiter, as its header shows.
fn adds_space(header: &Record, text: &str) -> bool {
    let is_spaced =
        |(field, quoted): (_, bool)| !quoted && text.get(field).is_some_and(|name: &str| name.starts_with(' '));
    header.len() > 1 && header.fields().skip(1).all(is_spaced)
}

/// Each with whether it is quoted. The parser did not yet know to look for a quote after a space.
fn first_cells<'a>(first: &Record, text: &'a str, quotes_after_space: bool) -> Vec<(&'a str, bool)> {
    let cell = |(field, quoted): (_, bool)| {
        let cell: &str = text.get(field).unwrap_or_default();
        let inner = cell.strip_prefix(" \"").and_then(|rest| rest.strip_suffix('"'));
        match inner {
            Some(inner) if quotes_after_space && !quoted => (inner, true),
            _ => (cell, quoted),
        }
    };
    first.fields().map(cell).collect()
}

/// Gives each field its column. A later part may have the first one's columns in another order.
pub fn enter_names(names: &[&str], has_header: bool, part: &Part, line: u64, survey: &mut Survey) -> Vec<usize> {
    let is_first = survey.names.is_empty();
    let mut unique = indexmap::IndexSet::new();
    for (position, &name) in names.iter().enumerate() {
        let stem = if name.is_empty() { "column" } else { name };
        let mut chosen = name.to_owned();
        for number in position + 1.. {
            if !chosen.is_empty() && !unique.contains(&chosen) && (chosen == name || !names.contains(&chosen.as_str()))
            {
                break;
            }
            chosen = format!("{stem}_{number}");
        }
        if is_first && has_header {
            if name.is_empty() {
                survey.unnamed.push(position);
            } else if chosen != name {
                let what = format!("`{name}` appears again, so that one is `{chosen}`");
                survey.findings.push(on_line(Code::NameChanged, part, line, &what).column(&chosen));
                survey.repeats.insert(chosen.clone(), name.to_owned());
            }
        }
        unique.insert(chosen);
    }
    if is_first && names.iter().filter(|name| looks_typed(name)).count() * 2 > names.len() {
        let finding = on_line(Code::LinesLeftOut, part, line, "the header looks like data").count(1);
        survey.findings.push(finding.option("no-header", "", "makes it a row"));
    }
    let columns = Vec::from_iter(unique.into_iter().map(|name| survey.names.insert_full(name).0));
    if survey.is_for_findings && survey.headers.last().is_none_or(|(_, last)| *last != columns) {
        survey.headers.push((part.clone(), columns.clone()));
    }
    columns
}

/// Few writers of TSV quote, so two stray quotes would join the rows between them.
fn may_be_rows(value: &str, columns: usize) -> bool {
    let lines = value.matches('\n').count();
    lines > 0 && columns > 1 && value.matches('\t').count() == lines * (columns - 1)
}

struct RecordSplitter<'a> {
    part: &'a Part,
    encoding: Encoding,
    columns: Vec<usize>,
    quotes_everything: bool,
    delimiter: u8,
    options: &'a FileOptions,
    /// For each field.
    rules: Vec<Option<ColumnRule>>,
}

impl RecordSplitter<'_> {
    fn push(&mut self, record: &Record, line: u64, survey: &mut Survey, chunks: &mut Chunks) -> Result<()> {
        let is_full = record.len() == self.columns.len();
        // Spaces alone are a value only in a table of one column.
        if record.is_blank() && (self.columns.len() > 1 || record.bytes.is_empty()) {
            return if is_full { chunks.end_row(line, true) } else { Ok(()) };
        }
        if !is_full && self.options.sets_lines_aside {
            let text = input::text(record.bytes, self.encoding, self.part, line)?;
            let fields = Vec::from_iter(record.fields().filter_map(|(field, _)| text.get(field)));
            let reason = format!("the header has {} fields, and this line has {fields:?}", self.columns.len());
            self.columns.iter().for_each(|&column| chunks.push_made(column, &reason, Mark::Unreadable));
            return chunks.end_row(line, false);
        }
        if !is_full {
            return Err(self.ragged(record.len(), line));
        }
        let text = input::text(record.bytes, self.encoding, self.part, line)?;
        let stored = chunks.store(text);
        for (((mut field, quoted), &column), rule) in record.fields().zip(&self.columns).zip(&mut self.rules) {
            let value = text.get(field.clone()).ok_or_else(|| input::not_utf8(self.part, line))?;
            survey.has_bare_field |= !quoted;
            let is_meant = quoted && !self.quotes_everything;
            if !quoted && value.is_empty() || !is_meant && self.options.nulls.iter().any(|null| null == value) {
                continue;
            }
            if let Some(rule) = rule {
                if !is_meant && rule.nulls.iter().any(|null| null == value) {
                    continue;
                }
                if let Some(respelled) = rule.respell(value) {
                    let mark = if respelled.is_ok() { Mark::Plain } else { Mark::Unreadable };
                    chunks.push_made(column, &respelled.unwrap_or_else(|reason| reason), mark);
                    continue;
                }
            }
            if quoted && self.delimiter == b'\t' && may_be_rows(value, self.columns.len()) {
                let finding = on_line(
                    Code::LinesLeftOut,
                    self.part,
                    line,
                    "a quoted value goes on over lines that look like rows",
                );
                survey
                    .findings
                    .extend((survey.findings.len() < 100).then(|| finding.option("no-quotes", "", "makes them rows")));
            }
            field.start += usize::from(self.options.excel && value.starts_with('\'') && is_formula(value));
            if self.quotes_everything && !quoted {
                survey.bare_columns[column] = true;
            }
            let needs_them = || value.bytes().any(|byte| byte == self.delimiter || byte == b'"');
            let is_text = is_meant && (!needs_them() || value.trim_ascii().len() != value.len());
            chunks.push(
                column,
                stored + field.start..stored + field.end,
                if is_text { Mark::Text } else { Mark::Plain },
            );
        }
        chunks.end_row(line, false)
    }

    fn ragged(&self, fields: usize, line: u64) -> Error {
        let expected = self.columns.len();
        let plural = if fields == 1 { "" } else { "s" };
        self.part
            .fault(line, format_args!("the row has {fields} field{plural}, but the header has {expected}"))
            .hint("mend the row, or say how the file is laid out with `⟨option:delimiter⟩` or `⟨option:skip-lines⟩`")
            .hint("`⟨option:on-misfit⟩ reject` sets such lines aside")
    }
}
