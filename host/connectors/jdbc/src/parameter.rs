//! How a column's values are handed to the driver.

use typehop_connector::{Field, tagged};
use typehop_driven_connector::Spelling;
use typehop_driven_connector::arrays::{self, Tree};
use typehop_findings::{OrFail, Result};
use typehop_plugin::{Crossing, Domain, Jdbc, Kind, Special, Zone};
use typehop_values::{Cell, facet, parse};

use crate::wire::WireWriter;

#[derive(Clone, Copy)]
pub struct Parameter<'a> {
    pub field: &'a Field,
    domain: &'a Domain,
    pub column_type: &'a str,
    pub crossing: Option<Crossing>,
    is_tagged: bool,
}

impl<'a> Parameter<'a> {
    pub fn new(field: &'a Field) -> Self {
        let domain = &field.reading.domain;
        let column_type = &field.reading.column_type;
        let is_tagged = domain.extra.contains_key(facet::LARGE_OBJECT);
        Self { field, domain, column_type, crossing: field.bound.binding.write_as, is_tagged }
    }

    /// The type of its NULL, which also tells the helper how to set its text.
    pub fn jdbc(&self) -> Jdbc {
        let is_national = || {
            ["NCHAR", "NVARCHAR", "NTEXT", "NCLOB"].iter().any(|name| self.column_type.to_uppercase().starts_with(name))
        };
        match (self.crossing, self.domain.kind) {
            (Some(Crossing::Other), _) => Jdbc::OTHER,
            (_, Kind::Text) if is_national() => Jdbc::NVARCHAR,
            (Some(Crossing::Text), _) => Jdbc::VARCHAR,
            (Some(Crossing::Bytes), _) | (_, Kind::Binary) => Jdbc::VARBINARY,
            (_, Kind::Boolean) => Jdbc::BOOLEAN,
            (_, Kind::Integer) => Jdbc::BIGINT,
            (_, Kind::Decimal) => Jdbc::DECIMAL,
            (_, Kind::Float) => Jdbc::DOUBLE,
            (_, Kind::Date) => Jdbc::DATE,
            (_, Kind::Time) => Jdbc::TIME,
            (_, Kind::Timestamp) if self.domain.zone == Zone::Offset => Jdbc::TIMESTAMP_WITH_TIMEZONE,
            (_, Kind::Timestamp) => Jdbc::TIMESTAMP,
            (_, Kind::Array) => Jdbc::ARRAY,
            _ => Jdbc::VARCHAR,
        }
    }

    pub fn put(&self, cell: Cell<'_>, out: &mut WireWriter) -> Result<()> {
        let is_array = self.domain.kind == Kind::Array;
        let done = match (self.crossing, cell) {
            (_, Cell::Null) => out.cell(cell),
            _ if self.is_tagged => {
                let mut bytes = Vec::new();
                tagged::encode(cell, &mut bytes).is_some() && out.cell(Cell::Bytes(&bytes))
            }
            (Some(Crossing::Text), _) => false,
            (Some(Crossing::Other), Cell::Text(json)) if is_array => {
                out.text(self.spelling().array_literal(json)?.as_str());
                true
            }
            (Some(Crossing::Other), _) => false,
            (_, Cell::Text(json)) if is_array => return self.element().put_tree(&Tree::parse(json)?, out),
            (_, Cell::Bytes(_)) => out.cell(cell),
            (Some(Crossing::Bytes), _) => out.cell(Cell::Bytes(self.text(cell)?.as_bytes())),
            _ => self.as_object(cell).is_some_and(|object| out.cell(object)),
        };
        if !done {
            out.text(self.text(cell)?.as_str());
        }
        Ok(())
    }

    /// `None` if it is better given as text.
    fn as_object<'c>(&self, cell: Cell<'c>) -> Option<Cell<'c>> {
        let zoned = |offset: Option<i32>| offset.or((self.domain.zone != Zone::Local).then_some(0));
        match cell {
            Cell::Uuid(_) if self.crossing != Some(Crossing::Object) => None,
            Cell::Decimal { .. } | Cell::Digits(_) | Cell::Date(_) | Cell::Time { .. } | Cell::Timestamp { .. }
                if self.domain.has(Special::Anything) =>
            {
                None
            }
            Cell::Time { nanos, offset } => Some(Cell::Time { nanos, offset: zoned(offset) }),
            Cell::Timestamp { seconds, nanos, offset } => {
                Some(Cell::Timestamp { seconds, nanos, offset: zoned(offset) })
            }
            _ => Some(cell),
        }
    }

    pub fn text(&self, cell: Cell<'_>) -> Result<String> {
        self.spelling().text(cell)
    }

    fn spelling(&self) -> Spelling<'a> {
        Spelling { domain: self.domain, column_type: self.column_type, crossing: self.crossing }
    }

    fn element(&self) -> Self {
        Self { domain: arrays::leaf(self.domain), ..*self }
    }

    fn put_tree(&self, tree: &Tree, out: &mut WireWriter) -> Result<()> {
        match tree {
            Tree::Null => self.put(Cell::Null, out),
            Tree::Text(text) if self.domain.kind == Kind::Binary => {
                self.put(Cell::Bytes(&hex::decode(text).or_fail(|| "an element is not hex".into())?), out)
            }
            Tree::Text(text) => match parse(text, self.domain) {
                Some(cell) if self.domain.kind != Kind::Array => self.put(cell, out),
                _ => Self { crossing: Some(Crossing::Text), ..*self }.put(Cell::Text(text), out),
            },
            Tree::List(elements) => {
                out.list();
                elements.iter().try_for_each(|element| self.put_tree(element, out))?;
                out.end();
                Ok(())
            }
        }
    }
}
