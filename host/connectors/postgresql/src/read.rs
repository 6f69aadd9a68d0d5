//! Rows out, by `COPY … TO STDOUT`: <https://www.postgresql.org/docs/current/sql-copy.html>, "Binary Format".

use std::pin::pin;

use bytes::{Buf, Bytes};
use futures_util::{FutureExt, TryStreamExt};
use tokio_postgres::types::{Kind as Class, Type};
use typehop_connector::{Field, Scan, TableOrQuery};
use typehop_findings::{Error, Result};
use typehop_plugin::Kind;
use typehop_values::{Batch, BatchBuilder, Cell};

use crate::wire::{self, Codec, Scratch};
use crate::{Postgresql, catalog, intake};

impl Postgresql {
    pub(crate) fn read_rows(&mut self, scan: &Scan<'_>, deliver: &mut dyn FnMut(Batch) -> Result<()>) -> Result<()> {
        let (select, codecs) = self.plan_read(scan)?;
        let copy = format!("COPY ({select}) TO STDOUT (FORMAT binary)");
        let mut messages = pin!(self.session.wait(self.session.client.copy_out(&copy))?);
        let mut rows = Rows::new(scan.fields, codecs);
        loop {
            // Most rows have arrived already, and need no turn of the runtime.
            let next = match messages.try_next().now_or_never() {
                Some(Ok(message)) => Ok(message),
                Some(Err(error)) => self.session.wait(async { Err(error) }),
                None => self.session.wait(messages.try_next()),
            };
            let Some(message) = next? else { break };
            rows.add(&message).ok_or_else(|| Error::failed("the server sent a row in an unknown format"))?;
            drop(message);
            if rows.batch.is_full() {
                deliver(rows.batch.finish())?;
            }
        }
        if rows.batch.is_empty() { Ok(()) } else { deliver(rows.batch.finish()) }
    }

    /// The SELECT, with each type that has no codec turned into its text.
    fn plan_read(&mut self, scan: &Scan<'_>) -> Result<(String, Vec<Codec>)> {
        let mapper = self.mapper.clone();
        let syntax = mapper.syntax();
        let fields = scan.fields;
        let from = match scan.from {
            TableOrQuery::Query(_) => scan.from.sql(syntax),
            TableOrQuery::Table(name) => catalog::existing_relation(self, name)?.own_rows(),
        };
        let select = |values: &[String]| scan.select_from(syntax, values, &from);
        let mut values: Vec<_> = fields.iter().map(|field| field.selected(syntax)).collect();
        let mut codecs = Vec::with_capacity(fields.len());
        let types = self.types_of(&select(&values))?.into_iter().zip(intake::tagged_reads(self, fields)?);
        for ((field, (column_type, tagged)), value) in fields.iter().zip(types).zip(&mut values) {
            if let Some(expression) = tagged {
                *value = expression;
                codecs.push(Codec::TAGGED);
                continue;
            }
            codecs.push(self.codec(&column_type, field)?.unwrap_or_else(|| {
                let text = Codec::text_for(&column_type, &field.reading.domain);
                // A cast may differ from a type's own output, and a composite of nulls IS NULL.
                *value = match text.is_array() {
                    true => format!("({value})::text[]"),
                    false => format!("CASE WHEN num_nulls({value}) = 0 THEN concat({value}) END"),
                };
                text
            }));
        }
        Ok((select(&values), codecs))
    }

    /// The types of a query's columns. The server gives a domain's base.
    pub(crate) fn types_of(&self, select: &str) -> Result<Vec<Type>> {
        let statement = self.session.wait(self.session.client.prepare(select))?;
        Ok(statement.columns().iter().map(|column| column.type_().clone()).collect())
    }

    pub(crate) fn codec(&mut self, column_type: &Type, field: &Field) -> Result<Option<Codec>> {
        let mut scalar = column_type;
        while let Class::Array(inner) | Class::Domain(inner) = scalar.kind() {
            scalar = inner;
        }
        let money_scale = if *scalar == Type::MONEY { catalog::money_scale(self)? } else { 0 };
        Ok(Codec::of(column_type, &field.reading.domain, money_scale))
    }
}

struct Rows {
    batch: BatchBuilder,
    /// With whether text that arrives is the text form of another kind of value.
    columns: Vec<(Codec, bool)>,
    scratch: Scratch,
    started: bool,
}

impl Rows {
    fn new(fields: &[Field], codecs: Vec<Codec>) -> Self {
        let domains = fields.iter().map(|field| &field.reading.domain);
        let parsed = domains.clone().map(|domain| !matches!(domain.kind, Kind::Text | Kind::Json));
        let columns = codecs.into_iter().zip(parsed).collect();
        Self { batch: BatchBuilder::new(domains), columns, scratch: Scratch::default(), started: false }
    }

    /// A message holds whole rows; the first starts with the header.
    fn add(&mut self, message: &Bytes) -> Option<()> {
        let mut rest = &message[..];
        if !self.started {
            rest = rest.strip_prefix(wire::HEADER)?;
            self.started = true;
        }
        while !rest.is_empty() && rest != wire::TRAILER {
            if usize::from(rest.try_get_u16().ok()?) != self.columns.len() {
                return None;
            }
            for (column, (codec, parsed)) in self.columns.iter().enumerate() {
                let Some(bytes) = wire::take_value(&mut rest)? else {
                    self.batch.push(column, Cell::Null);
                    continue;
                };
                match codec.decode(bytes, &mut self.scratch)? {
                    Cell::Text(text) if *parsed => self.batch.push_text(column, text),
                    cell => self.batch.push(column, cell),
                }
            }
            self.batch.end_row();
        }
        Some(())
    }
}
