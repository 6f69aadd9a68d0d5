//! NULL is an empty field. Text is quoted where it needs to be, and where it could be read as anything else.

use typehop_connector::{Field, FileFormat, FileOptions};
use typehop_findings::{Code, Finding, OrFail, Result};
use typehop_types::Typing;
use typehop_values::{Cell, write_text};

use super::codes::is_lettered_code;
use super::csv_layout::DELIMITERS;
use super::spelling::looks_typed;
use crate::output::Output;
use crate::{Batches, format};

pub fn write_csv(
    output: Output,
    fields: &[Field],
    batches: Batches,
    format: FileFormat,
    options: &FileOptions,
) -> Result<Option<Finding>> {
    let null = options.nulls.first().map_or("", String::as_str);
    let end = if options.excel { "\r\n" } else { "\n" };
    let mut formulas = 0;
    let delimiter = char::from(options.delimiter.unwrap_or(format::delimiter(format)));
    let mut emit = |text: &str| output.write_all(text.as_bytes()).or_fail(|| "cannot write the rows".into());
    let mut lines = String::from(if options.excel { "\u{feff}" } else { "" });
    let mut value = String::new();
    for (index, Field { name, .. }) in fields.iter().enumerate().filter(|_| !options.no_header) {
        lines.extend((index > 0).then_some(delimiter));
        let name = &if options.excel && is_formula(name) { format!("'{name}") } else { name.clone() };
        push(name, needs_quotes(name) || name.contains(delimiter), &mut lines);
    }
    let (mut has_null_row, mut has_line) = (false, !options.no_header);
    for batch in batches {
        let batch = batch?;
        for row in 0..batch.rows {
            lines.extend(std::mem::replace(&mut has_line, true).then_some(end));
            let start = lines.len();
            for (index, (values, field)) in batch.columns.iter().zip(fields).enumerate() {
                lines.extend((index > 0).then_some(delimiter));
                match values.cell(row) {
                    Cell::Null => lines.push_str(null),
                    Cell::Text(text)
                        if field.reading.domain.kind == typehop_plugin::Kind::Text
                            && is_formula(text)
                            && (options.excel || !text.starts_with('\'')) =>
                    {
                        formulas += 1;
                        let text = if options.excel { format!("'{text}") } else { text.into() };
                        push(
                            &text,
                            looks_typed(&text) || needs_quotes(&text) || text.contains(delimiter) || text == null,
                            &mut lines,
                        );
                    }
                    // Quotes that it does not need would make it text. One column does not show its delimiter.
                    Cell::Text(text) if matches!(field.reading.typing, Typing::AsWritten) => {
                        push(text, text.contains(delimiter) || fields.len() == 1 && needs_quotes(text), &mut lines);
                    }
                    Cell::Text(text) => {
                        let is_text = field.reading.domain.kind == typehop_plugin::Kind::Text;
                        let is_unclear = is_text && (looks_typed(text) || is_null_elsewhere(text)) || text == null;
                        push(text, is_unclear || needs_quotes(text) || text.contains(delimiter), &mut lines);
                    }
                    cell => {
                        value.clear();
                        write_text(cell, &field.reading.domain, &mut value);
                        // `1e16` would be taken for a code.
                        if matches!(cell, Cell::Single(_) | Cell::Double(_)) && is_lettered_code(&value) {
                            value = value.replace('e', "e+");
                        }
                        push(&value, value.contains(delimiter), &mut lines);
                    }
                }
            }
            has_null_row |= fields.len() > 1 && lines.len() - start == fields.len() - 1;
        }
        emit(&lines)?;
        lines.clear();
    }
    // A row of NULLs looks like a spreadsheet's blank row. Leaving the last line open tells the reader to keep it.
    lines.extend((has_line && (!has_null_row || options.excel)).then_some(end));
    emit(&lines)?;
    let finding = match options.excel {
        true => Finding::new(
            Code::MeaningChanged,
            format!("texts that would be formulas start with an apostrophe ({formulas})"),
        ),
        false => {
            Finding::new(Code::FileLayout, format!("a spreadsheet would take some texts for formulas ({formulas})"))
                .advice("write .xlsx for a spreadsheet, or add `⟨option:excel⟩`")
        }
    };
    Ok((formulas > 0).then(|| finding.count(formulas)))
}

/// Whether a spreadsheet would run it, if it had no apostrophes before it.
pub fn is_formula(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.len() > 1 && text.starts_with(['=', '@', '+', '-', '\t', '\r']) && text.parse::<f64>().is_err()
}

/// Whichever delimiter a reader tries, and whether or not it trims.
pub fn needs_quotes(text: &str) -> bool {
    text.is_empty()
        || text.starts_with('\u{feff}')
        || text.trim().len() != text.len()
        || text.bytes().any(|byte| DELIMITERS.contains(&byte) || b"\"\r\n".contains(&byte))
}

/// What other readers take for NULL, or for the end of the data, unless it is quoted.
fn is_null_elsewhere(text: &str) -> bool {
    matches!(text, "NULL" | "null" | "NA" | r"\N" | r"\.")
}

fn push(text: &str, quoted: bool, lines: &mut String) {
    if !quoted {
        return lines.push_str(text);
    }
    for (index, piece) in text.split('"').enumerate() {
        lines.push_str(if index == 0 { "\"" } else { "\"\"" });
        lines.push_str(piece);
    }
    lines.push('"');
}
