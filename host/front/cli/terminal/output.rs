//! Stdout.

use std::fmt::Display;
use std::io::{self, Write};

use comfy_table::{ContentArrangement, Table, presets};
use serde::Serialize;
use typehop::front::{is_unprintable, printable};
use typehop::{Error, Result};

use super::stdout;

const TABLE_WIDTH: u16 = 100;

/// Prints a line for people to read.
pub fn line(text: impl Display) -> Result<()> {
    write_line(&printable(&text.to_string()))
}

/// Prints what a program will read, such as DDL. It is exact, unless it goes to a terminal.
pub fn code(text: impl Display) -> Result<()> {
    if stdout::is_terminal() { line(text) } else { write_line(&text.to_string()) }
}

/// A reader that has gone, such as `head`, is no failure.
fn write_line(text: &str) -> Result<()> {
    match writeln!(stdout::writer(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.map_err(|cause| Error::failed(format!("cannot write to stdout: {cause}"))),
    }
}

pub fn json(document: &impl Serialize) -> Result<()> {
    if crate::piped::is_on() {
        return json_on_one_line(document).map(|line| crate::piped::tell(&line));
    }
    write_line(&escaped(serde_json::to_string_pretty(document))?)
}

pub fn json_on_one_line(document: &impl Serialize) -> Result<String> {
    escaped(serde_json::to_string(document))
}

/// JSON itself escapes only the controls below the space.
fn escaped(json: serde_json::Result<String>) -> Result<String> {
    let json = json.map_err(|cause| Error::failed(format!("cannot write JSON: {cause}")))?;
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if is_unprintable(character) {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    Ok(escaped)
}

/// Prints aligned columns; long cells wrap so that the table fits 100 columns.
pub fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> Result<()> {
    print_table(header, rows, ContentArrangement::Dynamic)
}

/// Prints aligned columns, each row on one line however long, for `grep` and for copying.
pub fn wide_table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> Result<()> {
    print_table(header, rows, ContentArrangement::Disabled)
}

fn print_table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
    arrangement: ContentArrangement,
) -> Result<()> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_content_arrangement(arrangement).set_width(TABLE_WIDTH);
    // Before the widths are measured.
    let rows = rows.into_iter().map(|row| row.map(|cell| printable(&cell).into_owned()));
    table.set_header(header).add_rows(rows);
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    line(table.trim_fmt())
}

/// `15,607`.
pub fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// `1 row`, `2,000 rows`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}
