//! Writes tables as sheets. A text is always a text cell, so that no value can become a formula.

use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet, XlsxError};
use typehop_connector::{Field, Inlet};
use typehop_findings::{Code, Error, Finding, OrFail, Result};
use typehop_plugin::{Domain, Kind};
use typehop_schema::TableName;
use typehop_values::{Cell, write_text};

use super::{DAY_OF_1970, FALSE_LEAP_DAY, KEEPS_BLANK_ROWS, MILLIS_A_DAY};
use crate::Batches;
use crate::output::Output;

const MOST_ROWS: u32 = 1_048_575;
const MOST_DIGITS: usize = 15;
const LONGEST_SHEET_NAME: usize = 31;

/// The table's name, unless Excel would refuse that.
pub fn sheet_name(table: &TableName) -> String {
    let own = table.to_string();
    let is_refused = |letter: char| r"[]:*?/\'".contains(letter) || letter.is_control();
    if own.encode_utf16().count() <= LONGEST_SHEET_NAME
        && !own.contains(is_refused)
        && !own.eq_ignore_ascii_case("history")
    {
        return own;
    }
    let mut check = flate2::Crc::new();
    check.update(own.as_bytes());
    let start = own.chars().map(|letter| if is_refused(letter) || letter.len_utf16() > 1 { '_' } else { letter });
    format!("{}_{:08x}", String::from_iter(start.take(LONGEST_SHEET_NAME - 9)), check.sum())
}

/// Adds the limits that a column's type cannot say.
pub fn screen(table: &TableName, inlets: &mut [Inlet<'_>]) -> Option<Finding> {
    for Inlet { target, .. } in inlets {
        if matches!(target.reading.domain.kind, Kind::Integer | Kind::Decimal) {
            target.screen_with_caveat("Excel keeps 15 digits of a number", |cell| match number(cell) {
                None if cell != Cell::Null => Err(format!("Excel keeps only {MOST_DIGITS} digits of a number")),
                _ => Ok(()),
            });
        }
    }
    let sheet = sheet_name(table);
    let message = format!("its sheet is named {sheet}, since Excel would refuse the table's name");
    (sheet != table.to_string()).then(|| Finding::new(Code::NameChanged, message).table(table))
}

fn number(cell: Cell<'_>) -> Option<f64> {
    let mut text = String::new();
    match cell {
        Cell::Single(_) | Cell::Integer(_) | Cell::Decimal { .. } | Cell::Digits(_) => {
            write_text(cell, &Domain::unlimited_decimal(), &mut text);
        }
        Cell::Double(number) => return Some(number),
        _ => return None,
    }
    let digits = text.replace(['-', '.'], "");
    let is_kept = matches!(cell, Cell::Single(_)) || digits.trim_matches('0').len() <= MOST_DIGITS;
    text.parse().ok().filter(|number: &f64| is_kept && (number.is_normal() || digits.trim_matches('0').is_empty()))
}

#[derive(Default)]
pub struct Book {
    workbook: Workbook,
    sheets: Vec<String>,
}

impl Book {
    pub fn has(&self, sheet: &str) -> bool {
        self.sheets.iter().any(|own| own == sheet)
    }

    pub fn add_sheet(&mut self, table: &TableName, fields: &[Field], batches: Batches) -> Result<()> {
        let failed = || format!("cannot write the sheet of {table}");
        self.sheets.push(sheet_name(table));
        let sheet = self.workbook.add_worksheet_with_constant_memory().or_fail(failed)?;
        start(sheet, &sheet_name(table), fields).or_fail(failed)?;
        let formats = Vec::from_iter(fields.iter().map(|field| format_of(&field.reading.domain)));
        let (mut row, mut text) = (0, String::new());
        for batch in batches {
            let batch = batch?;
            for at in 0..batch.rows {
                row += 1;
                if row > MOST_ROWS {
                    return Err(too_many_rows(table));
                }
                for (column, (values, field)) in batch.columns.iter().zip(fields).enumerate() {
                    let (place, format) = ((row, column as u16), &formats[column]);
                    put(sheet, place, (values.cell(at), &field.reading.domain), format, &mut text).or_fail(failed)?;
                }
            }
        }
        Ok(())
    }

    pub fn save(&mut self, output: Output) -> Result<()> {
        let failed = || "cannot write the workbook".to_owned();
        self.workbook.define_name(KEEPS_BLANK_ROWS, "=TRUE").or_fail(failed)?;
        self.workbook.save_to_writer(output).or_fail(failed)
    }
}

fn too_many_rows(table: &TableName) -> Error {
    let message = format!("{table} has more rows than the {MOST_ROWS} that a sheet holds below its header");
    Finding::new(Code::Misfit, message)
        .named_table(table)
        .advice("choose fewer with ⟨option:query⟩, or another format")
        .into()
}

fn start(sheet: &mut Worksheet, name: &str, fields: &[Field]) -> Result<(), XlsxError> {
    sheet.set_name(name)?.set_freeze_panes(1, 0)?.set_formula_result_default("");
    for (column, field) in (0..).zip(fields) {
        // A date that is wider than its column shows as ####.
        let least = if field.reading.domain.kind == Kind::Timestamp { 23 } else { 12 };
        sheet.set_column_width(column, (field.name.chars().count() as u32 + 2).clamp(least, 60))?;
        sheet.write_string_with_format(0, column, &field.name, &Format::new().set_bold())?;
    }
    Ok(())
}

fn format_of(domain: &Domain) -> Format {
    let fraction = if domain.scale > Some(0) { ".000" } else { "" };
    Format::new().set_num_format(match domain.kind {
        Kind::Date => "yyyy-mm-dd".into(),
        Kind::Time => format!("hh:mm:ss{fraction}"),
        Kind::Timestamp => format!("yyyy-mm-dd hh:mm:ss{fraction}"),
        Kind::Integer => "0".into(),
        Kind::Decimal if matches!(domain.scale, Some(1..=30)) => {
            format!("0.{}", "0".repeat(domain.scale.unwrap_or(0) as usize))
        }
        Kind::Decimal | Kind::Float | Kind::Boolean => "General".into(),
        // Or a cell that is edited would be read anew.
        _ => "@".into(),
    })
}

fn put(
    sheet: &mut Worksheet,
    (row, column): (u32, u16),
    (cell, domain): (Cell<'_>, &Domain),
    format: &Format,
    text: &mut String,
) -> Result<(), XlsxError> {
    let moment = |millis: i64| {
        let since_1900 = millis + DAY_OF_1970 * MILLIS_A_DAY;
        let is_early = since_1900 < (FALSE_LEAP_DAY + 1) * MILLIS_A_DAY;
        (since_1900 - i64::from(is_early) * MILLIS_A_DAY) as f64 / MILLIS_A_DAY as f64
    };
    let stored = match cell {
        Cell::Date(days) => Some(moment(i64::from(days) * MILLIS_A_DAY)),
        Cell::Timestamp { seconds, nanos, .. } => Some(moment(seconds * 1000 + i64::from(nanos / 1_000_000))),
        Cell::Time { nanos, .. } => Some((nanos / 1_000_000) as f64 / MILLIS_A_DAY as f64),
        _ => number(cell),
    };
    match (cell, stored) {
        (_, Some(number)) => sheet.write_number_with_format(row, column, number, format),
        // A row of NULLs must have a cell, or it would not be there.
        (Cell::Null, _) if column == 0 => sheet.write_blank(row, column, format),
        (Cell::Null, _) => return Ok(()),
        (Cell::Boolean(flag), _) => sheet.write_boolean(row, column, flag),
        // An empty cell is NULL, and this is Excel's own way to hold an empty text.
        (Cell::Text(""), _) => sheet.write_formula(row, column, Formula::new(r#"="""#)),
        _ => {
            text.clear();
            write_text(cell, domain, text);
            sheet.write_string_with_format(row, column, &*text, format)
        }
    }
    .map(drop)
}
