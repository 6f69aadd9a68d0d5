//! Text that the server gives as UTF-16 bytes, because the driver would put U+FFFD for what it cannot decode.

use typehop_connector::{Field, Scan, TableOrQuery};
use typehop_findings::{Error, Result};
use typehop_plugin::Crossing;
use typehop_values::{Batch, Cell};

use crate::connection::Connection;
use crate::link::Link;

pub fn is_wide(field: &Field) -> bool {
    field.bound.binding.read_as == Some(Crossing::Utf16)
}

/// Half a surrogate pair makes it a broken text, which is refused by its row.
pub fn decode<'a>(bytes: &'a [u8], scratch: &'a mut String) -> Cell<'a> {
    let (pairs, rest) = bytes.as_chunks();
    scratch.clear();
    for letter in char::decode_utf16(pairs.iter().copied().map(u16::from_le_bytes)) {
        let Ok(letter) = letter else { return Cell::BrokenText(bytes) };
        scratch.push(letter);
    }
    if rest.is_empty() { Cell::Text(scratch) } else { Cell::BrokenText(bytes) }
}

impl<L: Link> Connection<L> {
    /// For a query that cannot stand inside another: the fields, with their texts left to the driver.
    pub fn fields_unnested(&mut self, scan: &Scan<'_>) -> Option<Vec<Field>> {
        if !matches!(scan.from, TableOrQuery::Query(_)) || !scan.fields.iter().any(is_wide) {
            return None;
        }
        let nested = format!("SELECT * FROM {} WHERE 1 = 0", scan.from.sql(self.mapper.syntax()));
        self.query_columns(&nested).err()?;
        let mut fields = scan.fields.to_vec();
        for field in fields.iter_mut().filter(|field| is_wide(field)) {
            (field.bound.binding.read_sql, field.bound.binding.read_as) = (None, None);
        }
        Some(fields)
    }
}

/// Where the driver decoded the texts, a U+FFFD may be its own.
pub fn refuse_replacements(fields: &[Field], batch: &Batch) -> Result<()> {
    let is_suspect = |cell| matches!(cell, Cell::Text(text) if text.contains(char::REPLACEMENT_CHARACTER));
    match fields.iter().zip(&batch.columns).find(|(field, values)| is_wide(field) && values.cells().any(is_suspect)) {
        Some((field, _)) => {
            let message =
                format!("column {} has U+FFFD, which the driver also gives for what it cannot decode", field.name);
            Err(Error::protected(message).hint("give a query that can stand inside another, with no ORDER BY or WITH"))
        }
        None => Ok(()),
    }
}
