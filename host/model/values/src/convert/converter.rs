use std::collections::HashMap;

use typehop_plugin::{Domain, Kind, Special, Specials};
use uuid::Uuid;
use uuid::fmt::Simple;

use super::Fitted;
use super::bounds::Bounds;
use crate::{Cell, Unreal, parse, write_text};

/// Room for a converted value, used again for the next.
#[derive(Default)]
pub(crate) struct CellScratch {
    pub(super) text: String,
    pub(super) other: String,
    pub(super) bytes: Vec<u8>,
    /// The depth and the hash of each key of the JSON objects that are open.
    pub(super) keys: Vec<(usize, u128)>,
}

/// The way from one domain to another, with what is the same for every value worked out once.
pub(crate) struct CellConverter {
    pub(super) source: Domain,
    pub(super) target: Domain,
    pub(super) specials: Specials,
    /// The source's cells need not be of its kind.
    pub(super) loose: bool,
    /// The target enforces no length, size or range.
    pub(super) unsized_target: bool,
    pub(crate) mixes_types: bool,
    pub(super) bounds: Bounds,
    /// Each label's place.
    pub(super) labels: HashMap<String, usize>,
    /// From the text of an array's element to the target's element.
    pub(super) element: Option<Box<CellConverter>>,
}

impl CellConverter {
    pub(crate) fn new(source: &Domain, target: &Domain) -> Self {
        let padded = source.element.as_ref().is_some_and(|element| element.fixed);
        let element_text = if padded { Domain::text().fixed() } else { Domain::text() };
        Self {
            source: source.clone(),
            target: target.clone(),
            specials: target.specials(),
            loose: is_loose(source),
            unsized_target: is_loose(target),
            mixes_types: false,
            bounds: Bounds::of(target),
            labels: target.labels.iter().cloned().zip(0..).collect(),
            element: target.element.as_ref().map(|element| Box::new(Self::new(&element_text, element))),
        }
    }

    /// Both columns keep whatever they are given, in the same way.
    pub(crate) fn is_identity(&self) -> bool {
        self.loose && self.unsized_target && (self.source.kind == self.target.kind || self.target.kind == Kind::Any)
    }

    #[inline]
    pub(crate) fn convert<'a>(&self, cell: Cell<'a>, scratch: &'a mut CellScratch) -> Fitted<Cell<'a>> {
        if matches!(cell, Cell::Null) {
            return Ok(cell);
        }
        match self.target.kind {
            Kind::Boolean => self.boolean(cell),
            Kind::Integer => self.integer(cell, &mut scratch.text),
            Kind::Decimal => self.decimal(cell, scratch),
            Kind::Float => self.float(cell, &mut scratch.text),
            Kind::Date => self.date(cell),
            Kind::Time => self.time(cell),
            Kind::Timestamp => self.timestamp(cell),
            Kind::Duration | Kind::Interval => self.span(cell),
            Kind::Binary => self.binary(cell, &mut scratch.bytes),
            Kind::Bits => self.bits(cell, &mut scratch.text),
            Kind::Uuid => self.uuid(cell),
            Kind::Inet => self.address(cell, &mut scratch.text),
            Kind::Enum => self.label(cell, &mut scratch.text),
            Kind::Set => self.label_set(cell, scratch),
            Kind::Json | Kind::Nested => self.document(cell, scratch),
            Kind::Array => self.array(cell, &mut scratch.text),
            Kind::Any => self.any(cell, &mut scratch.text),
            Kind::Custom if matches!(cell, Cell::Bytes(_)) => Ok(cell),
            _ => self.text(cell, &mut scratch.text),
        }
    }

    #[inline]
    pub(super) fn has(&self, special: Special) -> bool {
        self.specials.contains(special)
    }

    /// Refuses a value of a special class unless the target holds that class.
    #[inline]
    pub(super) fn needs(&self, special: Special, what: &str) -> Fitted<()> {
        if self.has(special) { Ok(()) } else { Err(format!("the column cannot hold {what}")) }
    }

    pub(super) fn unreal(&self, value: Unreal) -> Fitted<Cell<'static>> {
        match value {
            Unreal::Nan => self.needs(Special::Nan, "NaN"),
            _ => self.needs(Special::Infinity, "infinity"),
        }
        .map(|()| Cell::Unreal(value))
    }

    /// A source's text without the padding that is no part of it.
    #[inline]
    pub(super) fn unpadded<'a>(&self, text: &'a str) -> &'a str {
        if self.source.fixed && !self.loose { text.trim_end_matches(' ') } else { text }
    }

    /// Reads a text as a value of the target's kind. Other cells stay as they are.
    #[inline]
    pub(super) fn parsed<'a>(&self, cell: Cell<'a>, what: &str) -> Fitted<Cell<'a>> {
        match cell {
            Cell::Text(text) => {
                parse(self.unpadded(text), &self.target).ok_or_else(|| format!("the text is not {what}"))
            }
            _ => Ok(cell),
        }
    }

    /// The value's text form, unless that would hide what it was.
    #[inline]
    pub(super) fn text_form<'a>(&self, cell: Cell<'a>, room: &'a mut String) -> Fitted<&'a str> {
        if self.loose && !self.mixes_types && !self.is_told_apart_as_text(cell) {
            return Err(format!(
                "it is {} in a column of mixed types, and as text it would lose its type",
                describe(cell)
            ));
        }
        match cell {
            Cell::Text(text) => Ok(self.unpadded(text)),
            Cell::BrokenText(_) => Err("the text is not valid UTF-8".into()),
            _ => {
                room.clear();
                write_text(cell, if matches!(cell, Cell::Boolean(_)) { &self.target } else { &self.source }, room);
                Ok(room)
            }
        }
    }

    fn is_told_apart_as_text(&self, cell: Cell<'_>) -> bool {
        match (self.source.kind, cell) {
            (_, Cell::BrokenText(_)) | (Kind::Binary, Cell::Bytes(_)) | (Kind::Any, Cell::Text(_)) => true,
            (Kind::Binary | Kind::Any, _) | (_, Cell::Bytes(_)) => false,
            _ => true,
        }
    }

    fn boolean<'a>(&self, cell: Cell<'a>) -> Fitted<Cell<'a>> {
        match self.parsed(cell, "a boolean such as true or 0")? {
            cell @ Cell::Boolean(_) => Ok(cell),
            Cell::Integer(bit @ (0 | 1)) => Ok(Cell::Boolean(bit == 1)),
            Cell::Decimal { unscaled: bit @ (0 | 1), scale: 0 } => Ok(Cell::Boolean(bit == 1)),
            Cell::Digits(bit @ ("0" | "1")) => Ok(Cell::Boolean(bit == "1")),
            Cell::Integer(_) | Cell::Decimal { .. } | Cell::Digits(_) => Err("a boolean holds only 0 and 1".into()),
            other => Err(mismatch(other, "booleans")),
        }
    }

    fn uuid<'a>(&self, cell: Cell<'a>) -> Fitted<Cell<'a>> {
        // Applications store the bare digits where a database has no such type. They are no text form, since a
        // column of them may as well be hashes.
        if let Cell::Text(text) = cell
            && let digits = self.unpadded(text)
            && digits.len() == Simple::LENGTH
            && let Ok(uuid) = Uuid::try_parse(digits)
        {
            return Ok(Cell::Uuid(uuid.into_bytes()));
        }
        match self.parsed(cell, "a UUID")? {
            cell @ Cell::Uuid(_) => Ok(cell),
            Cell::Bytes(bytes) => bytes.try_into().map(Cell::Uuid).map_err(|_| "a UUID has 16 bytes".into()),
            other => Err(mismatch(other, "UUIDs")),
        }
    }

    /// A column without a type keeps integers, doubles, text and binary. The rest go as their text.
    fn any<'a>(&self, cell: Cell<'a>, room: &'a mut String) -> Fitted<Cell<'a>> {
        match cell {
            Cell::Single(_) | Cell::Double(_) => self.float(cell, room),
            Cell::Boolean(value) => Ok(Cell::Integer(value.into())),
            Cell::Integer(_) | Cell::Bytes(_) | Cell::BrokenText(_) => Ok(cell),
            _ => self.text_form(cell, room).map(Cell::Text),
        }
    }
}

fn is_loose(domain: &Domain) -> bool {
    domain.has(Special::Anything) || domain.kind == Kind::Any
}

#[cold]
pub(super) fn mismatch(cell: Cell<'_>, held: &str) -> String {
    format!("it is {}, and the column holds {held}", describe(cell))
}

fn describe(cell: Cell<'_>) -> &'static str {
    match cell {
        Cell::Null => "NULL",
        Cell::Boolean(_) => "a boolean",
        Cell::Integer(_) => "an integer",
        Cell::Decimal { .. } | Cell::Digits(_) => "a decimal number",
        Cell::Single(_) | Cell::Double(_) => "a floating-point number",
        Cell::Text(_) | Cell::BrokenText(_) => "text",
        Cell::Bytes(_) => "binary",
        Cell::Date(_) => "a date",
        Cell::Time { .. } => "a time of day",
        Cell::Timestamp { .. } => "a timestamp",
        Cell::Interval { .. } => "a length of time",
        Cell::Uuid(_) => "a UUID",
        Cell::Unreal(Unreal::Nan) => "NaN",
        Cell::Unreal(_) => "infinite",
        Cell::ZeroDate(_) => "a date with a zero month or day",
    }
}
