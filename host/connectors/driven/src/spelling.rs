//! A value as text that its database reads.

use typehop_connector::{Field, Inlet};
use typehop_findings::{Error, Result};
use typehop_plugin::{Crossing, Domain, Kind, Special};
use typehop_values::{Cell, write_text};

use crate::{arrays, forms, interval};

/// Finds beforehand the values that cannot be given to a driver: some intervals and arrays, and text that is not UTF-8.
pub fn screen(Inlet { target, .. }: &mut Inlet<'_>) {
    if target.reading.domain.kind == Kind::Array && target.bound.binding.write_as != Some(Crossing::Other) {
        target.screen_texts(|json| {
            if json.starts_with('{') { Err("its subscripts do not start at 1".into()) } else { Ok(()) }
        });
    }
    let domain = &target.reading.domain;
    if matches!(domain.kind, Kind::Interval | Kind::Duration | Kind::Any) || domain.has(Special::Anything) {
        let field = target.clone();
        target.screen_cells(move |cell| match cell {
            Cell::Interval { .. } | Cell::BrokenText(_) => {
                Spelling::new(&field).text(cell).map(drop).map_err(|error| error.message)
            }
            _ => Ok(()),
        });
    }
}

#[derive(Clone, Copy)]
pub struct Spelling<'a> {
    pub domain: &'a Domain,
    pub column_type: &'a str,
    pub crossing: Option<Crossing>,
}

impl<'a> Spelling<'a> {
    pub fn new(field: &'a Field) -> Self {
        Self {
            domain: &field.reading.domain,
            column_type: &field.reading.column_type,
            crossing: field.bound.binding.write_as,
        }
    }

    pub fn text(&self, cell: Cell<'_>) -> Result<String> {
        let mut text = String::new();
        write_text(cell, self.domain, &mut text);
        let is_interval = self.column_type.get(..8).is_some_and(|start| start.eq_ignore_ascii_case("interval"));
        let spelled = match cell {
            Cell::BrokenText(_) => None,
            Cell::Interval { months, days, nanos } if self.domain.has(Special::SeparateFields) => {
                interval::as_words(months, days, nanos)
            }
            // The server is not told the fields, and would take a bare number of years for seconds.
            Cell::Interval { months, days: 0, nanos: 0 } if self.crossing == Some(Crossing::Other) => {
                interval::as_words(months, 0, 0)
            }
            Cell::Interval { months, days, nanos } if is_interval => {
                interval::in_type(months, days, nanos, self.column_type)
            }
            Cell::Date(_) | Cell::Timestamp { .. } if self.crossing == Some(Crossing::Other) => {
                return Ok(forms::with_era(&text).unwrap_or(text));
            }
            _ => return Ok(text),
        };
        spelled.ok_or_else(|| Error::protected("it cannot be given to the driver"))
    }

    /// An array, as a server that picks the type reads it.
    pub fn array_literal(&self, json: &str) -> Result<String> {
        let leaf = arrays::leaf(self.domain).kind;
        arrays::literal(json, &|text| match leaf {
            Kind::Binary => format!("\\x{text}"),
            Kind::Date | Kind::Timestamp => forms::with_era(text).unwrap_or_else(|| text.into()),
            _ => text.into(),
        })
    }
}
