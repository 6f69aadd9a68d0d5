//! Where a table's key is cut. The server counts along its index, so the pieces are even whatever the keys are.

use typehop_connector::{Field, KeyValue, Scan, SqlSession, TableOrQuery};
use typehop_findings::Result;
use typehop_plugin::Kind;
use typehop_schema::{Sql, TableName};
use typehop_values::{Cell, write_text};

use crate::columns::bound_field;
use crate::source_table::MANY_ROWS;

/// More pieces than jobs, so that one that is slow does not keep the others waiting.
const PIECES_A_JOB: u64 = 8;
const LEAST_ROWS: u64 = 1000;

/// The first column of a primary key, and the values at which pieces meet, in the server's order.
pub(crate) struct Bounds {
    pub column: String,
    pub cuts: Vec<Cut>,
}

pub(crate) enum Cut {
    Integer(i128),
    Text(String),
    Bytes(Vec<u8>),
}

impl Cut {
    pub fn value(&self) -> KeyValue<'_> {
        match self {
            Self::Integer(number) => KeyValue::Integer(*number),
            Self::Text(text) => KeyValue::Text(text),
            Self::Bytes(bytes) => KeyValue::Bytes(bytes),
        }
    }

    fn of(cell: Cell<'_>, field: &Field) -> Option<Self> {
        let mut text = String::new();
        match (cell, field.reading.domain.kind) {
            (Cell::Integer(number), Kind::Integer) => Some(Self::Integer(number.into())),
            (Cell::Decimal { unscaled, scale: 0 }, Kind::Integer | Kind::Decimal) => Some(Self::Integer(unscaled)),
            (Cell::Bytes(bytes), Kind::Binary) => Some(Self::Bytes(bytes.into())),
            (Cell::Text(text), Kind::Text) if !text.contains('\0') => Some(Self::Text(text.into())),
            (Cell::Uuid(_), _)
            | (Cell::Date(0..1_000_000), _)
            | (Cell::Timestamp { seconds: 0..0xffff_ffff, .. }, _) => {
                // MySQL's session is in UTC, and takes no offset.
                write_text(cell, &field.reading.domain.clone().zone(typehop_plugin::Zone::Local), &mut text);
                Some(Self::Text(text))
            }
            _ => None,
        }
    }
}

impl Bounds {
    /// `None` for a table that is small, or has no primary key. Only servers that take LIMIT have lanes.
    pub fn find(database: &mut dyn SqlSession, name: &TableName, jobs: u64) -> Result<Option<Self>> {
        let sql = Sql::new(database.mapper());
        let from = sql.table(name);
        if database.query(&format!("SELECT 1 FROM {from} LIMIT 1 OFFSET {}", MANY_ROWS - 1))?.is_empty() {
            return Ok(None);
        }
        let pieces = jobs * PIECES_A_JOB;
        Self::by_steps(database, name, |estimate| (estimate / pieces).max(LEAST_ROWS), pieces)
    }

    /// With so many rows in each piece, or more where a value of the column repeats.
    pub fn even(database: &mut dyn SqlSession, name: &TableName, rows: u64) -> Result<Option<Self>> {
        Self::by_steps(database, name, |_| rows.max(1), u64::MAX)
    }

    fn by_steps(
        database: &mut dyn SqlSession,
        name: &TableName,
        first_step: impl Fn(u64) -> u64,
        pieces: u64,
    ) -> Result<Option<Self>> {
        let sql = Sql::new(database.mapper());
        let from = sql.table(name);
        let Some(table) = database.describe(name)? else { return Ok(None) };
        let first = table.primary_key.first().and_then(|column| table.position(column)).map(|at| &table.columns[at]);
        let Some(column) = first.filter(|column| !column.nullable) else { return Ok(None) };
        let fields = [bound_field(sql.mapper(), name, column)?];
        let key = sql.name(&column.name);
        let mut step = first_step(table.estimated_rows.unwrap_or(0));
        let mut cuts: Vec<Cut> = Vec::new();
        loop {
            let past = cuts.last().map(|cut| format!(" WHERE {key} > {}", cut.value().literal(sql.syntax())));
            let offset = step - u64::from(past.is_some());
            let query =
                format!("SELECT {key} FROM {from}{} ORDER BY {key} LIMIT 1 OFFSET {offset}", past.unwrap_or_default());
            let mut next = None;
            database.read(&Scan::new(TableOrQuery::Query(&query), &fields), &mut |batch| {
                next = Cut::of(batch.columns[0].cell(0), &fields[0]);
                Ok(())
            })?;
            let Some(next) = next else { break };
            cuts.push(next);
            // The estimate was too low.
            if (cuts.len() as u64).is_multiple_of(pieces) {
                step *= 2;
            }
        }
        Ok((!cuts.is_empty()).then(|| Self { column: column.name.clone(), cuts }))
    }
}
