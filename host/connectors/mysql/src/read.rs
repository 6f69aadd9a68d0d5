//! Rows out, by the binary protocol: the text one prints only six digits of a FLOAT.

use std::collections::HashMap;
use std::fmt::Write;

use mysql::Value;
use mysql::consts::ColumnType;
use mysql::prelude::Queryable;
use typehop_connector::{Field, Scan, TableOrQuery};
use typehop_findings::{Error, Result};
use typehop_plugin::{Domain, Kind, Moment};
use typehop_values::{Batch, BatchBuilder, Cell, parse};

use crate::places::{FLOATING_POINT, shown_double, shown_single};
use crate::{Mysql, undefined_bytes, warnings};

/// Where a field is in the result, and how it is sent.
struct ResultColumn<'a> {
    index: usize,
    /// Where its stored bytes are, in the rows where the server could not convert them.
    unconverted: Option<usize>,
    sent_as: ColumnType,
    /// The digits after the point that the server shows of a float.
    places: u8,
    domain: &'a Domain,
    is_for_a_plugin: bool,
}

impl Mysql {
    pub(crate) fn read_rows(&mut self, scan: &Scan<'_>, deliver: &mut dyn FnMut(Batch) -> Result<()>) -> Result<()> {
        let (statement, sent) = self.prepare_read(scan)?;
        let cancel = self.session.faults.canceller();
        let vigil = self.session.vigil.clone();
        let mut waiting = vigil.wait();
        let connection = &mut self.session.connection;
        let faults = &mut self.session.faults;
        let mut rows = connection.exec_iter(&statement, ()).map_err(|error| faults.explain(&error))?;
        let mut batch = BatchBuilder::new(sent.iter().map(|column| column.domain));
        let mut text = String::new();
        for row in &mut rows {
            let row = row.map_err(|error| faults.explain(&error))?;
            for (position, column) in sent.iter().enumerate() {
                let cell = match column.unconverted.map(|index| &row[index]) {
                    Some(Value::Bytes(stored)) => Cell::BrokenText(stored),
                    _ => column.cell(&row[column.index], &mut text),
                };
                batch.push(position, cell);
            }
            batch.end_row();
            if batch.is_full() {
                drop(waiting);
                // Or else the driver would read the rest of the table before it returned.
                deliver(batch.finish()).inspect_err(|_| cancel())?;
                waiting = vigil.wait();
            }
        }
        drop((rows, waiting));
        if self.session.connection.warnings() > 0 {
            let bytes_are_checked = sent.iter().any(|column| column.unconverted.is_some());
            let warned = warnings::of_reading(scan.from, self.session.text_rows("SHOW WARNINGS")?, bytes_are_checked);
            self.session.faults.endpoint.heed(warned)?;
        }
        if batch.is_empty() { Ok(()) } else { deliver(batch.finish()) }
    }

    fn prepare_read<'a>(&mut self, scan: &Scan<'a>) -> Result<(mysql::Statement, Vec<ResultColumn<'a>>)> {
        let Scan { from, fields, .. } = *scan;
        let undefined = self.undefined_bytes(from, fields)?;
        let is_bits = |field: &Field| field.reading.domain.kind == Kind::Bits;
        let unbound = fields.iter().all(|field| field.bound.binding.read_sql.is_none() && !is_bits(field));
        let own_query = match from {
            // As a subquery it would lose its ORDER BY.
            TableOrQuery::Query(sql)
                if unbound && scan.is_plain() && !undefined_bytes::has_any(self, from, &undefined)? =>
            {
                Some(sql)
            }
            _ => None,
        };
        let syntax = self.mapper.syntax();
        // MariaDB sends a BIT column as its bytes, but a BIT expression as decimal digits, and does not say which.
        let value = |field: &Field| match field.selected(syntax) {
            bits if is_bits(field) => format!("CAST({bits} AS UNSIGNED)"),
            other => other,
        };
        let mut selected: Vec<_> = fields.iter().map(value).collect();
        let add_check = |bytes: Option<String>| {
            if own_query.is_some() {
                return None;
            }
            selected.push(bytes?);
            Some(selected.len() - 1)
        };
        let checks: Vec<_> = undefined.into_iter().map(add_check).collect();
        let select = scan.select(syntax, &selected);
        let statement = self.session.prepare(own_query.unwrap_or(&select))?;

        let columns = statement.columns();
        let named: HashMap<_, _> = columns.iter().map(mysql::Column::name_str).zip(0..).collect();
        let column = |(position, field): (usize, &'a Field)| {
            let index = if own_query.is_some() { named.get(field.name.as_str()).copied() } else { Some(position) };
            let index = index.ok_or_else(|| Error::failed(format!("it has no column {}", field.name)))?;
            Ok(ResultColumn {
                index,
                unconverted: checks[position],
                sent_as: columns[index].column_type(),
                places: columns[index].decimals(),
                domain: &field.reading.domain,
                is_for_a_plugin: field.is_read_as_bytes(),
            })
        };
        let sent = fields.iter().enumerate().map(column).collect::<Result<_>>()?;
        Ok((statement, sent))
    }
}

impl ResultColumn<'_> {
    #[inline]
    fn cell<'a>(&self, value: &'a Value, text: &'a mut String) -> Cell<'a> {
        match *value {
            Value::NULL => Cell::Null,
            Value::Int(number) if self.domain.kind == Kind::Bits => self.bits(number.cast_unsigned(), text),
            Value::UInt(number) if self.domain.kind == Kind::Bits => self.bits(number, text),
            Value::Int(number) => Cell::Integer(number),
            Value::UInt(number) => unsigned(number),
            Value::Float(number) if self.domain.kind == Kind::Decimal => shown_single(number, self.places, text),
            Value::Float(number) => Cell::Single(number),
            Value::Double(number) if self.places < FLOATING_POINT => {
                Cell::Double(shown_double(number, self.places, text))
            }
            Value::Double(number) => Cell::Double(number),
            Value::Bytes(ref bytes) => self.string(bytes),
            Value::Date(year, month, day, hour, minute, second, micros) => {
                let date = (year.into(), month.into(), day.into());
                let midnight = Moment::day(date.0, date.1, date.2);
                let is_real = (1..=12).contains(&month) && day > 0 && (day <= 28 || midnight.date() == date);
                match (is_real, self.domain.kind) {
                    (true, Kind::Date) => Cell::Date(midnight.days() as i32),
                    (true, _) => {
                        let seconds = midnight.at(hour.into(), minute.into(), second.into()).0;
                        Cell::Timestamp { seconds, nanos: micros * 1000, offset: None }
                    }
                    (false, kind) => {
                        text.clear();
                        _ = write!(text, "{year:04}-{month:02}-{day:02}");
                        if kind != Kind::Date {
                            _ = write!(text, " {hour:02}:{minute:02}:{second:02}.{micros:06}");
                            text.truncate(text.trim_end_matches('0').trim_end_matches('.').len());
                        }
                        Cell::ZeroDate(text)
                    }
                }
            }
            Value::Time(negative, days, hours, minutes, seconds, micros) => {
                let seconds =
                    ((i128::from(days) * 24 + i128::from(hours)) * 60 + i128::from(minutes)) * 60 + i128::from(seconds);
                let nanos = (seconds * 1_000_000 + i128::from(micros)) * 1000;
                Cell::Interval { months: 0, days: 0, nanos: if negative { -nanos } else { nanos } }
            }
        }
    }

    fn bits<'a>(&self, number: u64, text: &'a mut String) -> Cell<'a> {
        text.clear();
        _ = write!(text, "{number:0width$b}", width = self.domain.length.unwrap_or(1) as usize);
        Cell::Text(text)
    }

    #[inline]
    fn string<'a>(&self, bytes: &'a [u8]) -> Cell<'a> {
        match (self.sent_as, self.domain.kind) {
            (_, Kind::Binary) | (ColumnType::MYSQL_TYPE_GEOMETRY, _) => Cell::Bytes(bytes),
            _ if self.is_for_a_plugin => Cell::Bytes(bytes),
            (ColumnType::MYSQL_TYPE_BIT, _) => unsigned(bytes.iter().fold(0, |sum, byte| sum << 8 | u64::from(*byte))),
            (sent_as, _) => match str::from_utf8(bytes) {
                Ok(mut text) => {
                    // ZEROFILL pads a decimal.
                    while sent_as == ColumnType::MYSQL_TYPE_NEWDECIMAL
                        && matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..])
                    {
                        text = &text[1..];
                    }
                    parse(text, self.domain).unwrap_or(Cell::Text(text))
                }
                Err(_) => Cell::BrokenText(bytes),
            },
        }
    }
}

fn unsigned(number: u64) -> Cell<'static> {
    number.try_into().map_or(Cell::Decimal { unscaled: number.into(), scale: 0 }, Cell::Integer)
}
