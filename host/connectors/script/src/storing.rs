//! What a column holds once a literal has been put into it. A value that its server would round, cut or refuse is unreadable.

use std::borrow::Cow;
use std::collections::HashMap;

use typehop_connector::Field;
use typehop_driven_connector::arrays::{self, Tree};
use typehop_driven_connector::settle;
use typehop_findings::{Code, Finding, Findings};
use typehop_plugin::{Domain, Kind, ScriptSyntax, Special, Zone};
use typehop_sql::{Literal, Settings, original_bytes};
use typehop_text::Encoding;
use typehop_types::{Declared, Mapper};
use typehop_values::{BatchBuilder, Cell, Conversion, Misfit, Values, ValuesBuilder, parse};

use crate::spellings::{array_tree, bits_of, bytea, padded_moment, plain_number};

/// What the script's settings and dialect mean for its literals.
pub struct Session {
    pub mapper: Mapper,
    pub encoding: Encoding,
    pub findings: Findings,
    pub rules: ScriptSyntax,
    /// A zero asks a counter for its next value.
    pub counts_for_zero: bool,
}

pub struct Storer<'a> {
    session: &'a Session,
    field: &'a Field,
    rules: &'a ScriptSyntax,
    check: Conversion,
    /// For each type that a value was cast to, the most digits after the point. `None` if the cast could change it.
    casts: HashMap<String, Option<i32>>,
    scratch: String,
    has_assumed_zone: bool,
    settings: Settings,
    /// Of the zone that is set, in seconds east of UTC, if it has just one.
    offset: Option<i32>,
}

type Stored = Result<(), String>;

impl<'a> Storer<'a> {
    pub fn new(session: &'a Session, field: &'a Field) -> Self {
        let domain = &field.reading.domain;
        // The step says what is safe to write. What the column can hold is checked as it is stored.
        let mut held = domain.clone();
        held.step.take_if(|_| is_in_ticks(session, domain));
        Self {
            session,
            field,
            rules: &session.rules,
            check: Conversion::new(&held.clone().with([Special::Anything]), &held),
            casts: HashMap::new(),
            scratch: String::new(),
            has_assumed_zone: false,
            settings: Settings::default(),
            offset: None,
        }
    }

    pub fn follow(&mut self, settings: &Settings) {
        let sign = |zone: &str| if self.rules.get_posix_zones() && zone.contains(':') { -1 } else { 1 };
        self.offset = settings.zone.as_ref().and_then(|zone| Some(offset_of(zone)? * sign(zone)));
        self.settings = settings.clone();
    }

    fn domain(&self) -> &'a Domain {
        &self.field.reading.domain
    }

    #[inline]
    pub fn store(&mut self, literal: &Literal<'_>, builder: &mut BatchBuilder, at: usize) -> Stored {
        let (domain, is_loose) = (self.domain(), self.rules.get_free_types());
        let cell = match (literal, domain.kind) {
            (Literal::Null | Literal::Default, _) => Cell::Null,
            (Literal::Unknown(_), _) => return Err("only a server could evaluate it".into()),
            (Literal::Cast(inner, column_type), _) => return self.store_cast(inner, column_type, builder, at),
            (Literal::Text(text), _) => return self.store_bytes(&original_bytes(text), builder, at),
            (Literal::Number(number), _) if is_loose => return self.store_loosely(number, true, builder, at),
            (Literal::Number(number), Kind::Bits) => {
                return self.store_bits(
                    &number.parse::<u64>().map_err(|_| self.refusal(number))?.to_be_bytes(),
                    builder,
                    at,
                );
            }
            (Literal::Number(number), Kind::Integer | Kind::Decimal | Kind::Float | Kind::Boolean) => {
                return self.store_text(&plain_number(number), builder, at);
            }
            (Literal::Number(number), Kind::Text | Kind::Json) if !number.contains(['e', 'E']) => {
                Cell::Text(&plain_number(number))
            }
            (Literal::Boolean(flag), Kind::Boolean) if !is_loose => Cell::Boolean(*flag),
            (Literal::Boolean(flag), Kind::Integer | Kind::Boolean) => Cell::Integer((*flag).into()),
            (Literal::Bits(bits), Kind::Bits) => return self.store_text(bits, builder, at),
            (Literal::Bits(bits @ ("0" | "1")), Kind::Boolean) => Cell::Boolean(*bits == "1"),
            (Literal::Bytes(bytes), _) if is_loose || domain.kind == Kind::Binary => Cell::Bytes(bytes),
            (Literal::Bytes(bytes), _) if self.rules.get_strings_are_bytes() => {
                return self.store_bytes(bytes, builder, at);
            }
            (Literal::Number(number), _) => return Err(self.refusal(number)),
            _ => return Err(self.refusal("such a literal")),
        };
        builder.push(at, cell);
        Ok(())
    }

    fn refusal(&self, value: &str) -> String {
        format!("only a server could tell what {value:.60} becomes in a {}", self.field.reading.column_type)
    }

    fn store_cast(&mut self, inner: &Literal<'_>, column_type: &str, builder: &mut BatchBuilder, at: usize) -> Stored {
        let (mapper, own) = (&self.session.mapper, self.domain());
        let most_places = *self.casts.entry(column_type.into()).or_insert_with(|| {
            let cast = mapper.read(&Declared::new(column_type.replace(['[', ']'], ""))).ok()?.domain;
            let leaf = arrays::leaf(own);
            let is_alike = cast.kind == leaf.kind && cast.zone == leaf.zone && cast.bits >= leaf.bits;
            (is_alike && (cast.length.is_none() || cast.length >= leaf.length))
                .then_some(cast.scale.unwrap_or(i32::MAX))
        });
        let places = match inner {
            Literal::Number(text) | Literal::Text(text) if own.kind == Kind::Decimal => {
                text.split_once('.').map_or(0, |(_, fraction)| fraction.trim_end_matches('0').len() as i32)
            }
            _ => 0,
        };
        match most_places {
            Some(most) if places <= most => self.store(inner, builder, at),
            _ if *inner == Literal::Null => self.store(inner, builder, at),
            _ => Err(format!("only a server could evaluate a cast to {column_type}")),
        }
    }

    /// A string's own.
    #[inline]
    fn store_bytes(&mut self, bytes: &[u8], builder: &mut BatchBuilder, at: usize) -> Stored {
        let (kind, are_bytes) = (self.domain().kind, self.rules.get_strings_are_bytes());
        let cell = match kind {
            _ if bytes.is_empty() && self.rules.get_empty_string_is_null() => Cell::Null,
            Kind::Binary | Kind::Custom if are_bytes => Cell::Bytes(bytes),
            Kind::Bits if are_bytes => return self.store_bits(bytes, builder, at),
            Kind::Boolean if are_bytes && matches!(bytes, [0 | 1]) => Cell::Boolean(bytes == [1]),
            _ => match self.session.encoding.decode(bytes) {
                Some(text) if self.rules.get_free_types() => return self.store_loosely(&text, false, builder, at),
                Some(text) => return self.store_text(&text, builder, at),
                None => Cell::BrokenText(bytes),
            },
        };
        builder.push(at, cell);
        Ok(())
    }

    fn store_bits(&mut self, bytes: &[u8], builder: &mut BatchBuilder, at: usize) -> Stored {
        self.store_text(&bits_of(bytes), builder, at)
    }

    #[inline]
    fn store_text(&mut self, text: &str, builder: &mut BatchBuilder, at: usize) -> Stored {
        let (domain, column_type) = (self.domain(), self.field.reading.column_type.as_str());
        let text = match domain.kind {
            _ if self.field.bound.after_read.is_some() => Cow::Borrowed(text),
            Kind::Binary => {
                let bytes = if self.rules.get_escaped_bytes() { bytea(text) } else { hex::decode(text).ok() };
                builder.push(at, Cell::Bytes(&bytes.ok_or_else(|| self.refusal(text))?));
                return Ok(());
            }
            Kind::Array => Cow::Owned(self.array(text).ok_or_else(|| self.refusal(text))?),
            Kind::Date | Kind::Timestamp => {
                let order = self.settings.date_order.as_deref();
                // There the order holds even for a date that starts with its year.
                let is_swapped = is_in_ticks(self.session, domain) && matches!(order, Some("dmy" | "ydm" | "dym"));
                let starts_with_year = text.find(['-', '/', '.']) == Some(4) && !text.contains('T');
                if is_swapped && starts_with_year {
                    return Err(self.refusal(text));
                }
                padded_moment(text, domain.kind, order)
            }
            Kind::Decimal if text.contains('$') => Cow::Owned(text.replace(['$', ','], "")),
            Kind::Integer | Kind::Decimal => plain_number(text),
            _ => Cow::Borrowed(text),
        };
        let mut cell = match self.field.bound.after_read {
            Some(_) => Cell::Text(&text),
            None => settle(Cell::Text(&text), domain, column_type, &mut self.scratch),
        };
        if let Cell::Timestamp { nanos, .. } = cell
            && is_in_ticks(self.session, domain)
            && ![0, 3_000_000, 7_000_000].contains(&(nanos % 10_000_000))
        {
            return Err(format!("its own {column_type} would round {text}"));
        }
        if let (Cell::Timestamp { seconds, .. }, Zone::Instant) = (&mut cell, domain.zone)
            && !text.get(10..).is_some_and(|clock| clock.contains(['+', '-', 'Z']))
        {
            if let (Some(zone), None) = (&self.settings.zone, self.offset) {
                return Err(format!("it has no offset, and only a server could follow the time zone {zone}"));
            }
            *seconds -= i64::from(self.offset.unwrap_or(0));
            if self.offset.is_none() && !std::mem::replace(&mut self.has_assumed_zone, true) {
                let message =
                    format!("the script names no time zone, so column {} is taken to be in UTC", self.field.name);
                self.session.findings.add(Finding::new(Code::SettingAssumed, message));
            }
        }
        builder.push(at, cell);
        Ok(())
    }

    fn array(&self, text: &str) -> Option<String> {
        let (bounds, elements) = text.split_once('=').filter(|_| text.starts_with('[')).unwrap_or(("", text));
        let (leaf, column_type) = (arrays::leaf(self.domain()), &self.field.reading.column_type);
        let element = |text: String| match leaf.kind {
            Kind::Binary => bytea(&text).map(hex::encode),
            Kind::Decimal => Some(text.replace(['$', ','], "")),
            _ => Some(text),
        };
        let delimiter = if column_type.to_lowercase().starts_with("box") { ';' } else { ',' };
        let (tree, mut json): (Tree, _) = (array_tree(elements, delimiter, &element)?, String::new());
        tree.to_json(leaf, column_type, &mut json).ok()?;
        Some(if bounds.is_empty() { json } else { arrays::shifted(bounds, &json) })
    }

    /// By the affinity that SQLite takes from the name of a type: <https://www.sqlite.org/datatype3.html>
    fn store_loosely(&mut self, text: &str, is_number: bool, builder: &mut BatchBuilder, at: usize) -> Stored {
        let name = self.field.reading.column_type.to_ascii_uppercase();
        let has = |words: &[&str]| !name.contains("INT") && words.iter().any(|word| name.contains(word));
        let (is_text, is_untyped) =
            (has(&["CHAR", "CLOB", "TEXT"]), has(&["BLOB"]) || ["", "ANY"].contains(&name.as_str()));
        let is_numeric = text.trim().bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
        let (whole, real) = (text.trim().parse::<i64>().ok(), text.trim().parse::<f64>().ok().filter(|_| is_numeric));
        let cell = match (whole, real) {
            _ if !is_number && (is_text || is_untyped) => Cell::Text(text),
            (Some(_), _) if is_text => Cell::Text(&plain_number(text)),
            _ if is_text => return Err(self.refusal(text)),
            (_, Some(real)) if has(&["REAL", "FLOA", "DOUB"]) => Cell::Double(real),
            (Some(whole), _) => Cell::Integer(whole),
            (_, Some(real)) if !is_untyped && real.fract() == 0.0 && real.abs() < 9e18 => Cell::Integer(real as i64),
            (_, Some(real)) => Cell::Double(real),
            _ => Cell::Text(text),
        };
        builder.push(at, cell);
        Ok(())
    }

    /// The transfer trusts a column's values to be of its type, as a server's are.
    pub fn checked(&mut self, values: Values) -> Values {
        let domain = self.domain();
        if domain.has(Special::Anything) || self.field.bound.after_read.is_some() || self.rules.get_free_types() {
            return values;
        }
        let mut misfits = Vec::new();
        let checked = self.check.apply(&values, &mut misfits);
        if misfits.is_empty() && values.unreadable.is_empty() {
            return checked;
        }
        let own = |Misfit { row, reason }| {
            (row, format!("its own {} does not hold it as it is written: {reason}", self.field.reading.column_type))
        };
        let mut reasons: HashMap<usize, String> = misfits.into_iter().map(own).collect();
        reasons.extend(values.unreadable.iter().map(|it| (it.row, it.reason.clone())));
        let mut builder = ValuesBuilder::new(domain);
        for (row, cell) in values.cells().enumerate() {
            let Some(reason) = reasons.get(&row) else {
                builder.push(checked.cell(row));
                continue;
            };
            self.scratch.clear();
            typehop_values::write_text(cell, domain, &mut self.scratch);
            builder.push_unreadable(&self.scratch, reason);
        }
        builder.finish()
    }
}

/// SQL Server's DATETIME counts in 300ths of a second.
fn is_in_ticks(session: &Session, domain: &Domain) -> bool {
    domain.step == Some(10_000_000) && session.rules.get_timestamps_in_ticks()
}

/// `+02:00`, or a name of UTC.
fn offset_of(zone: &str) -> Option<i32> {
    let offset = if ["UTC", "GMT"].contains(&zone.to_uppercase().as_str()) { "Z" } else { zone };
    match parse(&format!("00:00:00{offset}"), &Domain::time(0))? {
        Cell::Time { offset, .. } => offset,
        _ => None,
    }
}
