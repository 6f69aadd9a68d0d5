//! Lays out an ORC file with orc-rust's definitions of its metadata.
//!
//! That library's own writer is not used: it panics on integers of which a few are far larger than the rest.

use std::io;

use orc_rust::proto::r#type::Kind as Type;
use orc_rust::proto::{self, CalendarKind, CompressionKind, column_encoding};
use prost::Message;
use typehop_connector::{Field, Inlet};
use typehop_findings::{OrFail, Result};
use typehop_plugin::{Kind, Zone};
use typehop_types::Reading;
use typehop_values::Cell;

use super::arrays::{cannot_store, unwritable};
use super::orc_statistics::{Statistics, listed};
use super::orc_streams::{Streams, is_unstorable};
use crate::Batches;
use crate::output::Output;

const MAGIC: &str = "ORC";
/// A stripe is built in memory.
const STRIPE_BYTES: usize = 12 << 20;
const BLOCK_BYTES: usize = 256 << 10;
/// Readers work around the old faults of writers that they know, and take any other to have none.
const UNREGISTERED: u32 = u32::MAX;

const LAST_SECOND: &str = "ORC cannot store a time between 1969-12-31 23:59:59.001 and midnight";

pub fn screen_orc(inlets: &mut [Inlet<'_>]) {
    for inlet in inlets.iter_mut().filter(|inlet| inlet.target.reading.domain.kind == Kind::Timestamp) {
        inlet.target.screen_with_caveat(LAST_SECOND, |cell| match cell {
            Cell::Timestamp { seconds, nanos, .. } if is_unstorable(seconds, nanos) => Err(LAST_SECOND.into()),
            _ => Ok(()),
        });
    }
}

pub fn write_orc(output: Output, fields: &[Field], batches: Batches) -> Result<()> {
    let failed = || "cannot write the ORC file".to_owned();
    let column = |field: &Field| {
        type_of(&field.reading)
            .map(|kind| Streams::new(kind, field.reading.domain.scale.unwrap_or(0) as u16))
            .ok_or_else(|| unwritable(field, "ORC"))
    };
    let columns = fields.iter().map(column).collect::<Result<_>>()?;
    let mut file = OrcWriter {
        output,
        columns,
        statistics: vec![Statistics::default(); fields.len()],
        of_stripes: Vec::new(),
        stripes: Vec::new(),
        length: MAGIC.len() as u64,
        rows: 0,
        flushed_rows: 0,
    };
    file.output.write_all(MAGIC.as_bytes()).or_fail(failed)?;
    for batch in batches {
        let batch = batch?;
        for ((streams, values), field) in file.columns.iter_mut().zip(&batch.columns).zip(fields) {
            for (row, cell) in (file.rows..).zip(values.cells()) {
                streams.push(cell).ok_or_else(|| cannot_store(field, cell, row))?;
            }
        }
        file.statistics
            .iter_mut()
            .zip(&batch.columns)
            .for_each(|(own, values)| values.cells().for_each(|cell| own.add(cell)));
        file.rows += batch.rows as u64;
        if file.columns.iter().map(Streams::weight).sum::<usize>() > STRIPE_BYTES {
            file.end_stripe().or_fail(failed)?;
        }
    }
    file.end(fields).or_fail(failed)
}

fn type_of(Reading { domain, native, .. }: &Reading) -> Option<Type> {
    Some(match (domain.kind, domain.bits) {
        (Kind::Boolean, _) => Type::Boolean,
        (Kind::Integer, Some(8)) => Type::Byte,
        (Kind::Integer, Some(16)) => Type::Short,
        (Kind::Integer, Some(32)) => Type::Int,
        (Kind::Integer, _) => Type::Long,
        (Kind::Float, Some(32)) => Type::Float,
        (Kind::Float, _) => Type::Double,
        (Kind::Decimal, _) => Type::Decimal,
        (Kind::Text, _) if domain.fixed => Type::Char,
        (Kind::Text, _) if native.as_deref() == Some("VARCHAR") => Type::Varchar,
        (Kind::Text, _) => Type::String,
        (Kind::Binary, _) => Type::Binary,
        (Kind::Date, _) => Type::Date,
        (Kind::Timestamp, _) if domain.zone == Zone::Local => Type::Timestamp,
        (Kind::Timestamp, _) => Type::TimestampInstant,
        _ => return None,
    })
}

struct OrcWriter<'a> {
    output: Output<'a>,
    columns: Vec<Streams>,
    /// Of the stripe that is being made.
    statistics: Vec<Statistics>,
    of_stripes: Vec<Vec<Statistics>>,
    stripes: Vec<proto::StripeInformation>,
    length: u64,
    rows: u64,
    flushed_rows: u64,
}

impl OrcWriter<'_> {
    /// Gives the length that they take.
    fn compress(&mut self, bytes: &[u8]) -> io::Result<u64> {
        let start = self.length;
        for block in bytes.chunks(BLOCK_BYTES) {
            let compressed = snap::raw::Encoder::new().compress_vec(block)?;
            let is_original = compressed.len() >= block.len();
            let stored = if is_original { block } else { &compressed };
            self.output.write_all(&(stored.len() << 1 | usize::from(is_original)).to_le_bytes()[..3])?;
            self.output.write_all(stored)?;
            self.length += 3 + stored.len() as u64;
        }
        Ok(self.length - start)
    }

    fn end_stripe(&mut self) -> io::Result<()> {
        let offset = self.length;
        let mut streams = Vec::new();
        for index in 0..self.columns.len() {
            for (kind, bytes) in self.columns[index].finish() {
                let length = Some(self.compress(&bytes)?);
                streams.push(proto::Stream { kind: Some(kind.into()), column: Some(index as u32 + 1), length });
            }
        }
        let direct = proto::ColumnEncoding { kind: Some(column_encoding::Kind::Direct.into()), ..Default::default() };
        let columns = vec![direct; self.columns.len() + 1];
        let footer =
            proto::StripeFooter { streams, columns, writer_timezone: Some("UTC".into()), ..Default::default() };
        let data_length = Some(self.length - offset);
        let footer_length = Some(self.compress(&footer.encode_to_vec())?);
        self.stripes.push(proto::StripeInformation {
            offset: Some(offset),
            index_length: Some(0),
            data_length,
            footer_length,
            number_of_rows: Some(self.rows - self.flushed_rows),
            ..Default::default()
        });
        self.flushed_rows = self.rows;
        self.of_stripes.push(self.statistics.iter_mut().map(std::mem::take).collect());
        Ok(())
    }

    fn end(mut self, fields: &[Field]) -> io::Result<()> {
        if self.rows > self.flushed_rows {
            self.end_stripe()?;
        }
        let plain = |kind: Type| proto::Type { kind: Some(kind.into()), ..Default::default() };
        let root = proto::Type {
            subtypes: (1..=fields.len() as u32).collect(),
            field_names: fields.iter().map(|field| field.name.clone()).collect(),
            ..plain(Type::Struct)
        };
        let sized = |(column, field): (&Streams, &Field)| {
            let domain = &field.reading.domain;
            let of_decimal = |size: Option<i32>| size.filter(|_| column.kind == Type::Decimal).map(i32::unsigned_abs);
            let length = domain.length.filter(|_| matches!(column.kind, Type::Char | Type::Varchar));
            let precision = of_decimal(domain.digits.zip(domain.scale).map(|(digits, scale)| digits + scale));
            proto::Type {
                precision,
                scale: of_decimal(domain.scale),
                maximum_length: length.map(|it| it as u32),
                ..plain(column.kind)
            }
        };
        let kinds = Vec::from_iter(self.columns.iter().map(|column| column.kind));
        let of_stripe = |(own, stripe): (&Vec<Statistics>, &proto::StripeInformation)| proto::StripeStatistics {
            col_stats: listed(own, &kinds, stripe.number_of_rows()),
        };
        let metadata =
            proto::Metadata { stripe_stats: self.of_stripes.iter().zip(&self.stripes).map(of_stripe).collect() };
        self.of_stripes.iter().for_each(|own| self.statistics.iter_mut().zip(own).for_each(|(all, own)| all.join(own)));
        let content_length = Some(self.length);
        let metadata_length = Some(self.compress(&metadata.encode_to_vec())?);
        let footer = proto::Footer {
            header_length: Some(MAGIC.len() as u64),
            content_length,
            statistics: listed(&self.statistics, &kinds, self.rows),
            stripes: std::mem::take(&mut self.stripes),
            types: [root].into_iter().chain(self.columns.iter().zip(fields).map(sized)).collect(),
            number_of_rows: Some(self.rows),
            writer: Some(UNREGISTERED),
            calendar: Some(CalendarKind::ProlepticGregorian.into()),
            ..Default::default()
        };
        let postscript = proto::PostScript {
            footer_length: Some(self.compress(&footer.encode_to_vec())?),
            compression: Some(CompressionKind::Snappy.into()),
            compression_block_size: Some(BLOCK_BYTES as u64),
            version: vec![0, 12],
            metadata_length,
            writer_version: Some(UNREGISTERED),
            magic: Some(MAGIC.into()),
            ..Default::default()
        };
        self.output.write_all(&postscript.encode_to_vec())?;
        self.output.write_all(&[postscript.encoded_len() as u8])
    }
}
