//! Rows in, by binary `COPY … FROM STDIN`: straight into the table if it can take them so, else through a
//! temporary table from which the server converts them.

use std::io::Cursor;
use std::pin::pin;

use bytes::BufMut;
use futures_util::SinkExt;
use tokio_postgres::types::Type;
use typehop_connector::{Field, column_list};
use typehop_findings::Result;
use typehop_plugin::{Crossing, Kind};
use typehop_schema::TableName;
use typehop_values::Batch;

use crate::wire::{self, Codec};
use crate::{Postgresql, catalog, large_objects};

/// Small enough that the server works on one message while the next is made.
const MESSAGE_BYTES: usize = 64 << 10;
const STAGE: &str = "pg_temp.typehop_stage";

/// How one column's values are sent.
struct Sent {
    codec: Codec,
    /// The type that they are sent as, if it is not the column's.
    stand_in: Option<Type>,
}

impl Postgresql {
    pub(crate) fn write_rows(
        &mut self,
        table: &TableName,
        fields: &[Field],
        batches: &mut dyn Iterator<Item = Result<Batch>>,
    ) -> Result<u64> {
        let relation = catalog::existing_relation(self, table)?;
        let name = relation.full_name;
        let columns = column_list(self.mapper.syntax(), fields);
        let types = self.types_of(&format!("SELECT {columns} FROM {name}"))?;
        let plan = fields.iter().zip(&types).map(|(field, column_type)| self.plan_write(field, column_type));
        let plan: Vec<Sent> = plan.collect::<Result<_>>()?;
        let direct = plan
            .iter()
            .zip(fields)
            .all(|(sent, field)| sent.stand_in.is_none() && field.bound.binding.write_sql.is_none());
        if direct && relation.takes_copy {
            return self.copy_in(&format!("{name} ({columns})"), fields, &plan, batches);
        }

        let mut staged = Vec::new();
        let mut values = Vec::new();
        for (index, ((field, sent), column_type)) in fields.iter().zip(&plan).zip(&types).enumerate() {
            staged.push(format!("v{index} {}", self.unsized_name(sent.stand_in.as_ref().unwrap_or(column_type))?));
            // A cast to a size would cut a value to it; assignment refuses the value instead.
            values.push(format!(
                "CAST({} AS {})",
                field.inserted(&format!("v{index}")),
                self.unsized_name(column_type)?
            ));
        }
        self.session.execute(&format!("CREATE TEMPORARY TABLE {STAGE} ({})", staged.join(", ")))?;
        self.copy_in(STAGE, fields, &plan, batches)?;
        let overriding = if self.mapper.context().server_is_at_least("10") { "OVERRIDING SYSTEM VALUE" } else { "" };
        let insert = format!("INSERT INTO {name} ({columns}) {overriding} SELECT {} FROM {STAGE}", values.join(", "));
        let taken = self.session.wait(self.session.client.execute(&insert, &[]))?;
        self.session.execute(&format!("DROP TABLE {STAGE}"))?;
        Ok(taken)
    }

    fn plan_write(&mut self, field: &Field, column_type: &Type) -> Result<Sent> {
        let binding = &field.bound.binding;
        let domain = &field.reading.domain;
        if large_objects::holds_objects(field) {
            return Ok(Sent { codec: Codec::TAGGED, stand_in: Some(Type::BYTEA) });
        }
        let is_bound = binding.write_sql.is_some() || field.bound.before_write.is_some();
        let as_text = matches!(binding.write_as, Some(Crossing::Text | Crossing::Other));
        if is_bound && (binding.write_as == Some(Crossing::Bytes) || domain.kind == Kind::Binary && !as_text) {
            return Ok(Sent { codec: Codec::BYTES, stand_in: Some(Type::BYTEA) });
        }
        let keeps_own_codec = !is_bound || !as_text && field.bound.before_write.is_none();
        if keeps_own_codec && let Some(codec) = self.codec(column_type, field)? {
            return Ok(Sent { codec, stand_in: None });
        }
        let codec = Codec::text_for(column_type, domain);
        Ok(Sent { codec, stand_in: Some(if codec.is_array() { Type::TEXT_ARRAY } else { Type::TEXT }) })
    }

    fn unsized_name(&mut self, column_type: &Type) -> Result<String> {
        let names = self.session.prepared_rows("SELECT format_type($1::oid, -1)", &[&column_type.oid().to_string()])?;
        Ok(names.into_iter().flatten().flatten().collect())
    }

    /// Gives the server's count of the rows that it stored.
    fn copy_in(
        &self,
        destination: &str,
        fields: &[Field],
        plan: &[Sent],
        batches: &mut dyn Iterator<Item = Result<Batch>>,
    ) -> Result<u64> {
        let copy = format!("COPY {destination} FROM STDIN (FORMAT binary)");
        let mut sink = pin!(self.session.wait(self.session.client.copy_in(&copy))?);
        let mut send = |message: &mut Vec<u8>| {
            let full = Cursor::new(std::mem::replace(message, Vec::with_capacity(MESSAGE_BYTES + MESSAGE_BYTES / 8)));
            self.session.wait(sink.send(full))
        };
        let mut message = wire::HEADER.to_vec();
        let mut text = String::new();
        let mut rows = 0;
        for batch in batches {
            let batch = batch?;
            for row in 0..batch.rows {
                rows += 1;
                message.put_u16(fields.len() as u16);
                for ((field, sent), values) in fields.iter().zip(plan).zip(&batch.columns) {
                    let cell = values.cell(row);
                    // A long value goes in pieces, so that it is not held twice more.
                    if let Some(bytes) = sent.codec.verbatim(cell).filter(|bytes| bytes.len() > MESSAGE_BYTES)
                        && let Ok(length) = i32::try_from(bytes.len())
                    {
                        message.put_i32(length);
                        for piece in bytes.chunks(MESSAGE_BYTES) {
                            message.extend_from_slice(piece);
                            send(&mut message)?;
                        }
                        continue;
                    }
                    let encoded = sent.codec.encode(cell, &field.reading.domain, &mut text, &mut message);
                    encoded.map_err(|reason| field.refusal(rows, cell, reason))?;
                }
                if message.len() >= MESSAGE_BYTES {
                    send(&mut message)?;
                }
            }
        }
        message.extend(wire::TRAILER);
        send(&mut message)?;
        self.session.wait(sink.finish())
    }
}
