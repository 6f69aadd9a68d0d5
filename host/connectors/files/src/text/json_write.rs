use typehop_connector::Field;
use typehop_findings::{OrFail, Result};
use typehop_plugin::Kind;
use typehop_values::{Cell, write_json, write_json_string};

use crate::Batches;
use crate::output::Output;

pub fn write_jsonl(output: Output, fields: &[Field], batches: Batches) -> Result<()> {
    write_objects(output, fields, batches, ["", "", "\n"])
}

pub fn write_json_array(output: Output, fields: &[Field], batches: Batches) -> Result<()> {
    let failed = || "cannot write the rows".to_owned();
    output.write_all(b"[").or_fail(failed)?;
    write_objects(output, fields, batches, ["\n", ",\n", ""])?;
    output.write_all(b"\n]\n").or_fail(failed)
}

/// With what goes before the first, before each other one, and after each.
fn write_objects(
    output: Output,
    fields: &[Field],
    batches: Batches,
    [mut before, between, after]: [&str; 3],
) -> Result<()> {
    let key = |(index, field): (usize, &Field)| {
        let mut key = String::from(if index == 0 { "{" } else { "," });
        write_json_string(&field.name, &mut key);
        key + ":"
    };
    let keys: Vec<String> = fields.iter().enumerate().map(key).collect();
    let mut lines = String::new();
    for batch in batches {
        let batch = batch?;
        lines.clear();
        for row in 0..batch.rows {
            lines.push_str(std::mem::replace(&mut before, between));
            for (index, (values, field)) in batch.columns.iter().zip(fields).enumerate() {
                lines.push_str(&keys[index]);
                push_value(values.cell(row), field, &mut lines);
            }
            lines.extend(["}", after]);
        }
        output.write_all(lines.as_bytes()).or_fail(|| "cannot write the rows".into())?;
    }
    Ok(())
}

#[inline]
pub fn push_value(cell: Cell<'_>, field: &Field, line: &mut String) {
    match cell {
        // A line break in a document is only spacing.
        Cell::Text(json) if field.reading.domain.kind == Kind::Json => line.extend(json.split(['\r', '\n'])),
        cell => write_json(cell, &field.reading.domain, line),
    }
}
