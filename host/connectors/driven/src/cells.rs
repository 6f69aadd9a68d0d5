//! From a value as a driver gave it to the cell that the transfer expects.

use typehop_connector::{Fetch, Field, ServerFamily, tagged};
use typehop_findings::{Error, OrFail, Result};
use typehop_plugin::{Crossing, Kind, Special};
use typehop_types::Reading;
use typehop_values::{BatchBuilder, Cell};

use crate::arrays::{self, Tree};
use crate::forms::settle;
use crate::wide_text;

/// Adds it to the column of this index.
#[inline]
pub fn push_cell(
    cell: Cell<'_>,
    (index, field, fetch): (usize, &Field, &Fetch),
    family: &dyn ServerFamily,
    builder: &mut BatchBuilder,
    scratch: &mut String,
) -> Result<()> {
    let Reading { domain, column_type, .. } = &field.reading;
    match cell {
        Cell::Bytes(bytes) if matches!(fetch, Fetch::Tagged(_)) => {
            let untagged = || Error::failed(format!("a value of column {} came without its tag", field.name));
            builder.push(index, tagged::decode(bytes).ok_or_else(untagged)?);
        }
        Cell::Text(digits) if field.bound.binding.read_as == Some(Crossing::Hex) => {
            push_hex(digits, field, index, builder, scratch)
                .map_err(|error| error.within(format_args!("column {}", field.name)))?;
        }
        Cell::Bytes(bytes) if wide_text::is_wide(field) => builder.push(index, wide_text::decode(bytes, scratch)),
        // A plugin's converter gets the database's own text.
        Cell::Text(_) if field.bound.after_read.is_some() => builder.push(index, cell),
        Cell::Text(hex) if domain.kind == Kind::Binary && !domain.has(Special::Anything) => {
            builder.push_text(index, hex);
        }
        Cell::Double(value) => builder.push(index, Cell::Double(family.shown_double(value, domain, scratch))),
        _ => builder.push(index, settle(cell, domain, column_type, scratch)),
    }
    Ok(())
}

fn push_hex(digits: &str, field: &Field, index: usize, builder: &mut BatchBuilder, scratch: &mut String) -> Result<()> {
    let Reading { domain, column_type, .. } = &field.reading;
    let bytes = hex::decode(digits).or_fail(|| "its dialect's `read_sql` gave no hex digits".into())?;
    match str::from_utf8(&bytes) {
        _ if domain.kind == Kind::Binary => builder.push(index, Cell::Bytes(&bytes)),
        Err(_) => builder.push(index, Cell::BrokenText(&bytes)),
        Ok(text) if field.bound.after_read.is_some() => builder.push(index, Cell::Text(text)),
        Ok(json) if domain.kind == Kind::Array => {
            scratch.clear();
            Tree::parse(json)?.to_json(arrays::leaf(domain), column_type, scratch)?;
            builder.push(index, Cell::Text(scratch));
        }
        Ok(text) => builder.push(index, settle(Cell::Text(text), domain, column_type, scratch)),
    }
    Ok(())
}
