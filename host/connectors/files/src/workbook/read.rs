//! Splits a sheet into values: what its cells store, and not what they show.

use std::fmt::Write;
use std::fs::File;
use std::io::BufReader;

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use typehop_connector::FileOptions;
use typehop_findings::{Code, Error, Finding, Result};
use typehop_plugin::Domain;
use typehop_storage::check_archive;
use typehop_values::{Cell, write_text};

use super::{DAY_OF_1970, FALSE_LEAP_DAY, KEEPS_BLANK_ROWS, MILLIS_A_DAY};
use crate::MOST_COLUMNS;
use crate::part::Part;
use crate::text::{Chunks, Mark, Survey, enter_names};

/// The library holds each part of a workbook in memory, but for its sheets.
const LARGEST_PART: u64 = 512 << 20;
/// The header is looked for among so many rows with values.
const FIRST_ROWS: usize = 30;
const DAYS_TO_1904: i64 = 1462;

fn open(part: &Part) -> Result<Xlsx<BufReader<File>>> {
    Xlsx::new(BufReader::new(part.blob.file()?)).map_err(|cause| unreadable(part, cause))
}

fn unreadable(part: &Part, cause: XlsxError) -> Error {
    part.bad(format!("cannot read {part} as a workbook: {cause}"))
        .hint("if it is cut short or has a password, save it again as .xlsx")
}

pub fn sheets_with_cells(part: &Part) -> Result<Vec<String>> {
    check_archive(&part.blob, |name| if name.contains("worksheets/") { u64::MAX } else { LARGEST_PART })?;
    let mut book = open(part)?;
    let sheets = book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let mut filled = Vec::new();
    for name in Vec::from_iter(sheets.map(|sheet| sheet.name.clone())) {
        let mut cells = book.worksheet_cells_reader(&name).map_err(|cause| unreadable(part, cause))?;
        while let Some(cell) = cells.next_cell().map_err(|cause| unreadable(part, cause))? {
            if *cell.get_value() != DataRef::Empty {
                filled.push(name.clone());
                break;
            }
        }
    }
    Ok(filled)
}

#[derive(Default)]
struct Row {
    /// As the sheet numbers it.
    line: u64,
    text: String,
    /// Each value's column in the sheet, where it ends in `text`, and what the cell says of its type.
    values: Vec<(usize, usize, Mark)>,
}

impl Row {
    fn values(&self) -> impl Iterator<Item = (usize, &str, Mark)> {
        let starts = [0].into_iter().chain(self.values.iter().map(|&(_, end, _)| end));
        self.values.iter().zip(starts).map(|(&(column, end, mark), start)| (column, &self.text[start..end], mark))
    }
}

pub fn split(part: &Part, options: &FileOptions, survey: &mut Survey, chunks: &mut Chunks) -> Result<()> {
    let (mut book, sheet) = (open(part)?, part.sheet.as_deref().unwrap_or_default());
    let failed = |cause| unreadable(part, cause);
    survey.has_bare_field = true;
    survey.ends_open |= book.defined_names().iter().any(|(name, _)| name == KEEPS_BLANK_ROWS);
    if survey.is_for_findings {
        survey.findings.extend(about_layout(&mut book, part, sheet).map_err(failed)?);
    }
    let is_from_1904 = book.has_1904_epoch();
    let mut cells = book.worksheet_cells_reader(sheet).map_err(failed)?;
    let mut table = Table { part, options, first_rows: Vec::new(), columns: None, last_line: 0 };
    let mut row = Row::default();
    while let Some(cell) = cells.next_cell_with_formula().map_err(failed)? {
        let (line, column) = (u64::from(cell.pos.0) + 1, cell.pos.1 as usize);
        if line != row.line {
            table.add(&mut row, survey, chunks)?;
            row.line = line;
        }
        if column >= MOST_COLUMNS {
            return Err(part.fault(line, format_args!("the row has more cells than the limit of {MOST_COLUMNS}")));
        }
        let start = row.text.len();
        let mark = match (&cell.value, &cell.formula) {
            (DataRef::Empty, Some(_)) => {
                row.text.push_str("the formula has no stored result: open the workbook, and save it again");
                Some(Mark::Unreadable)
            }
            (value, _) => spell(value, is_from_1904, &mut row.text),
        };
        match mark.filter(|_| !options.nulls.iter().any(|null| is_word(null, &cell.value))) {
            Some(mark) => row.values.push((column, row.text.len(), mark)),
            None => row.text.truncate(start),
        }
    }
    table.add(&mut row, survey, chunks)?;
    table.settle(survey, chunks)
}

fn is_word(word: &str, value: &DataRef<'_>) -> bool {
    match value {
        DataRef::String(text) => text == word,
        DataRef::SharedString(text) => *text == word,
        DataRef::Error(error) => error.to_string() == word,
        _ => false,
    }
}

fn about_layout(book: &mut Xlsx<BufReader<File>>, part: &Part, sheet: &str) -> Result<Vec<Finding>, XlsxError> {
    let note = |message: String| Finding::new(Code::FileLayout, message).object(part);
    let is_hidden = book.sheets_metadata().iter().any(|it| it.name == sheet && it.visible != SheetVisible::Visible);
    let mut findings = Vec::from_iter(is_hidden.then(|| note(format!("{part} is hidden, and is read all the same"))));
    let merged = book.merge_cells_by_sheet_name(sheet)?;
    if !merged.is_empty() {
        let message = format!(
            "{part} has merged cells ({}): the first of each has the value, and the others are NULL",
            merged.len()
        );
        let lines = merged.iter().map(|cells| format!("line {}", cells.start.0 + 1));
        findings.push(note(message).count(merged.len() as u64).sample(lines));
    }
    Ok(findings)
}

/// `None` for a cell with no value. What cannot be read is spelled as the reason.
fn spell(value: &DataRef<'_>, is_from_1904: bool, text: &mut String) -> Option<Mark> {
    let mut put = |words: std::fmt::Arguments<'_>, mark| text.write_fmt(words).ok().map(|()| mark);
    match value {
        DataRef::Empty => None,
        DataRef::String(own) => put(format_args!("{own}"), Mark::Text),
        DataRef::SharedString(own) => put(format_args!("{own}"), Mark::Text),
        DataRef::Bool(flag) => put(format_args!("{flag}"), Mark::Plain),
        DataRef::Int(number) => put(format_args!("{number}"), Mark::Plain),
        DataRef::Float(number) if *number == 0.0 || (1e-20..1e16).contains(&number.abs()) => {
            put(format_args!("{number}"), Mark::Plain)
        }
        DataRef::Float(number) => {
            put(format_args!("{}", format!("{number:e}").replace('e', "e+").replace("+-", "-")), Mark::Plain)
        }
        DataRef::DateTimeIso(own) | DataRef::DurationIso(own) => put(format_args!("{own}"), Mark::Plain),
        DataRef::Error(error) => put(
            format_args!("the cell has the error {error}; `⟨option:null⟩ '{error}'` makes it NULL"),
            Mark::Unreadable,
        ),
        DataRef::DateTime(moment) => Some(spell_moment(moment, is_from_1904, text)),
    }
}

/// To the millisecond, as Excel has it.
fn spell_moment(moment: &ExcelDateTime, is_from_1904: bool, text: &mut String) -> Mark {
    let millis = (moment.as_f64() * MILLIS_A_DAY as f64).round() as i64;
    let (day, of_day) = (millis.div_euclid(MILLIS_A_DAY), millis.rem_euclid(MILLIS_A_DAY));
    let (cell, domain) = match day {
        0 => (Cell::Time { nanos: of_day * 1_000_000, offset: None }, Domain::time(3)),
        _ if moment.is_duration() => (
            Cell::Interval { months: 0, days: 0, nanos: i128::from(millis) * 1_000_000 },
            Domain::duration(i64::MAX, 3),
        ),
        _ if !(0..3_000_000).contains(&day) || day == FALSE_LEAP_DAY && !is_from_1904 => {
            _ = write!(text, "the cell is shown as a date, and {} is none", moment.as_f64());
            return Mark::Unreadable;
        }
        _ => {
            let days = day - DAY_OF_1970 + if is_from_1904 { DAYS_TO_1904 } else { i64::from(day < FALSE_LEAP_DAY) };
            let (seconds, nanos) = (days * 86_400 + of_day / 1000, (of_day % 1000) as u32 * 1_000_000);
            match of_day {
                0 => (Cell::Date(days as i32), Domain::date()),
                _ => (Cell::Timestamp { seconds, nanos, offset: None }, Domain::timestamp(3)),
            }
        }
    };
    write_text(cell, &domain, text);
    Mark::Plain
}

struct Table<'a> {
    part: &'a Part,
    options: &'a FileOptions,
    /// Held until the header is known.
    first_rows: Vec<Row>,
    /// For each of the sheet's columns, the table's.
    columns: Option<Vec<usize>>,
    last_line: u64,
}

impl Table<'_> {
    /// Leaves the row empty.
    fn add(&mut self, row: &mut Row, survey: &mut Survey, chunks: &mut Chunks) -> Result<()> {
        // Rows that are only formatted are common below a table.
        let is_wanted = row.line > self.options.skip_lines.unwrap_or(0) && (!row.values.is_empty() || survey.ends_open);
        if is_wanted && self.columns.is_some() {
            self.push(row, survey, chunks)?;
        } else if is_wanted {
            self.first_rows.push(std::mem::take(row));
            if self.first_rows.len() == FIRST_ROWS {
                self.settle(survey, chunks)?;
            }
        }
        row.text.clear();
        row.values.clear();
        Ok(())
    }

    /// A title fills far fewer cells than the header below it, which has only texts.
    fn header(&self, rows: &[Row]) -> usize {
        let width = rows.iter().map(|row| row.values.len()).max().unwrap_or(0);
        let first_wide = rows.iter().position(|row| row.values.len() > 1 && row.values.len() * 2 > width);
        let is_names = |&at: &usize| rows[at].values().all(|(.., mark)| mark == Mark::Text);
        first_wide.filter(is_names).filter(|_| self.options.skip_lines.is_none()).unwrap_or(0)
    }

    fn settle(&mut self, survey: &mut Survey, chunks: &mut Chunks) -> Result<()> {
        let (rows, has_header) = (std::mem::take(&mut self.first_rows), !self.options.no_header);
        let (titles, rows) = rows.split_at(if has_header { self.header(&rows) } else { 0 });
        let Some(first) = rows.first() else { return Ok(()) };
        for title in titles {
            let message = format!("{}, line {}: taken for a title, and left out", self.part, title.line);
            let code = if title.values.len() > 1 { Code::LinesLeftOut } else { Code::FileLayout };
            let finding = Finding::new(code, message).object(self.part).count(1);
            survey.findings.push(finding.option("skip-lines", (title.line - 1).to_string(), "makes it the header"));
        }
        let mut names = vec![""; first.values.iter().map(|(column, ..)| column + 1).max().unwrap_or(0)];
        for (column, name, _) in first.values().filter(|_| has_header) {
            names[column] = if survey.ends_open { name } else { name.trim() };
        }
        self.columns = Some(enter_names(&names, has_header, self.part, first.line, survey));
        self.last_line = first.line - u64::from(!has_header);
        rows[usize::from(has_header)..].iter().try_for_each(|row| self.push(row, survey, chunks))
    }

    fn push(&mut self, row: &Row, survey: &mut Survey, chunks: &mut Chunks) -> Result<()> {
        let columns = self.columns.get_or_insert_default();
        (self.last_line + 1..row.line).try_for_each(|line| chunks.end_row(line, true))?;
        self.last_line = row.line;
        let mut start = chunks.store(&row.text);
        for (column, text, mark) in row.values() {
            while columns.len() <= column {
                let name = (columns.len() + 1..).map(|it| format!("column_{it}")).find(|it| !survey.names.contains(it));
                columns.push(survey.names.insert_full(name.unwrap_or_default()).0);
                survey.unnamed.extend(columns.last());
            }
            chunks.push(columns[column], start..start + text.len(), mark);
            start += text.len();
        }
        chunks.end_row(row.line, row.values.is_empty())
    }
}
