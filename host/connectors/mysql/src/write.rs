//! Rows in, by INSERTs of many rows each. LOAD DATA LOCAL is often turned off, and makes warnings of errors.

use std::fmt::Write;

use mysql::Value;
use typehop_connector::{Field, column_list};
use typehop_findings::{Error, Result};
use typehop_plugin::{Domain, Kind, Zone};
use typehop_schema::{TableName, quote_table_exact};
use typehop_types::Mapper;
use typehop_values::{Batch, Cell, write_text};

use crate::session::is_about_rows;
use crate::{Mysql, json};

const STATEMENT_BYTES: usize = 512 << 10;

/// How one column's values are written.
struct Sink<'a> {
    field: &'a Field,
    /// The column's, with no zone: the session is in UTC, and MariaDB takes no offset.
    domain: Domain,
    /// What goes around each value.
    wrapping: Vec<&'a str>,
    is_parsed_json: bool,
}

impl Mysql {
    pub(crate) fn write_rows(
        &mut self,
        table: &TableName,
        fields: &[Field],
        batches: &mut dyn Iterator<Item = Result<Batch>>,
    ) -> Result<u64> {
        let syntax = self.mapper.syntax();
        let name = quote_table_exact(syntax, table);
        let columns = column_list(syntax, fields);
        let sinks: Vec<_> = fields.iter().map(|field| Sink::new(&self.mapper, field)).collect();
        let most_bytes = STATEMENT_BYTES.min(self.longest_packet / 4);
        let mut insert = Insert::new(format!("INSERT INTO {name} ({columns}) VALUES "));
        for batch in batches {
            let batch = batch?;
            for row in 0..batch.rows {
                let cells = || batch.columns.iter().map(|values| values.cell(row));
                // As literals, a long row's values could grow past what the server takes at once.
                let bytes: usize = cells().filter_map(string_bytes).map(<[u8]>::len).sum();
                let strings = match bytes {
                    _ if bytes <= most_bytes => Strings::Literals,
                    _ if bytes <= self.longest_packet / 2 => Strings::Parameters,
                    _ => Strings::Variables,
                };
                let is_long = strings != Strings::Literals;
                if is_long {
                    insert.run(self)?;
                }
                insert.add_row(sinks.iter().zip(cells()), strings, self.longest_packet)?;
                if is_long || insert.sql.len() >= most_bytes {
                    insert.run(self)?;
                }
            }
        }
        insert.run(self)?;
        Ok(insert.rows)
    }
}

/// How a row's texts and binaries are sent.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Strings {
    Literals,
    Parameters,
    /// Each in a statement of its own, so that the server's limit holds for a value and not for the row.
    Variables,
}

/// The statement that is being made, and the count of rows so far.
struct Insert {
    sql: String,
    head: usize,
    parameters: Vec<Value>,
    /// The statements that must come before it, each with its parameter.
    variables: Vec<(String, Value)>,
    rows: u64,
    rows_sent: u64,
}

impl Insert {
    fn new(head: String) -> Self {
        Self { head: head.len(), sql: head, parameters: Vec::new(), variables: Vec::new(), rows: 0, rows_sent: 0 }
    }

    fn add_row<'a>(
        &mut self,
        cells: impl Iterator<Item = (&'a Sink<'a>, Cell<'a>)>,
        strings: Strings,
        longest_value: usize,
    ) -> Result<()> {
        self.sql.push_str(if self.rows == self.rows_sent { "(" } else { ",(" });
        self.rows += 1;
        for (sink, cell) in cells {
            let refused = |reason| sink.field.refusal(self.rows, cell, reason);
            sink.check(cell, longest_value).map_err(refused)?;
            let keeping_numbers = if sink.is_parsed_json { json::keeping_numbers(cell) } else { None };
            if let Some((before, _)) = keeping_numbers {
                self.sql.push_str(before);
            }
            self.sql.push_str(sink.wrapping[0]);
            for after in &sink.wrapping[1..] {
                match string_bytes(cell) {
                    Some(bytes) if strings != Strings::Literals && sink.domain.kind != Kind::Bits => {
                        self.add_string(bytes, matches!(cell, Cell::Text(_)), strings);
                    }
                    _ => sink.write_literal(cell, &mut self.sql),
                }
                self.sql.push_str(after);
            }
            if let Some((_, after)) = keeping_numbers {
                self.sql.push_str(&after);
            }
            self.sql.push(',');
        }
        self.sql.pop();
        self.sql.push(')');
        Ok(())
    }

    fn add_string(&mut self, bytes: &[u8], is_text: bool, strings: Strings) {
        let value = Value::Bytes(bytes.to_vec());
        if strings == Strings::Parameters {
            self.parameters.push(value);
            self.sql.push('?');
            return;
        }
        let variable = format!("@typehop_{}", self.variables.len());
        self.variables.push((format!("SET {variable} = {}", if is_text { "?" } else { "CAST(? AS BINARY)" }), value));
        self.sql.push_str(&variable);
    }

    fn run(&mut self, database: &mut Mysql) -> Result<()> {
        if self.rows == self.rows_sent {
            return Ok(());
        }
        let session = &mut database.session;
        for (setting, value) in self.variables.drain(..) {
            session.execute_with(&setting, vec![value])?;
            session.refuse_warnings(is_about_rows)?;
        }
        let sent = match std::mem::take(&mut self.parameters) {
            none if none.is_empty() => session.execute(&self.sql),
            parameters => session.execute_with(&self.sql, parameters),
        };
        sent.and_then(|()| session.refuse_warnings(is_about_rows)).map_err(|error| self.locate(error))?;
        self.sql.truncate(self.head);
        self.rows_sent = self.rows;
        Ok(())
    }

    /// The server counts rows from the start of the statement.
    fn locate(&self, error: Error) -> Error {
        if self.rows_sent == 0 {
            return error;
        }
        error.within(format_args!("in the statement that follows the first {} rows", self.rows_sent))
    }
}

impl<'a> Sink<'a> {
    fn new(mapper: &Mapper, field: &'a Field) -> Self {
        Self {
            field,
            domain: field.reading.domain.clone().zone(Zone::Local),
            wrapping: field.bound.binding.write_sql.as_deref().unwrap_or("{}").split("{}").collect(),
            is_parsed_json: json::is_parsed(mapper, field),
        }
    }

    /// Refuses what cannot be sent at all.
    fn check(&self, cell: Cell<'_>, longest_value: usize) -> Result<(), &'static str> {
        match cell {
            Cell::Single(value) if !value.is_finite() => Err("MySQL has no NaN and no infinity"),
            Cell::Double(value) if !value.is_finite() => Err("MySQL has no NaN and no infinity"),
            _ if string_bytes(cell).is_some_and(|bytes| bytes.len() > longest_value) => {
                Err("it is longer than the server's max_allowed_packet")
            }
            _ => Ok(()),
        }
    }

    fn write_literal(&self, cell: Cell<'_>, sql: &mut String) {
        match cell {
            Cell::Null => sql.push_str("NULL"),
            Cell::Boolean(value) => sql.push(if value { '1' } else { '0' }),
            Cell::Integer(_) | Cell::Decimal { .. } | Cell::Digits(_) => write_text(cell, &self.domain, sql),
            // With an exponent it is read as a double, which holds a single exactly.
            Cell::Single(value) => _ = write!(sql, "{:e}", f64::from(value)),
            Cell::Double(value) => _ = write!(sql, "{value:e}"),
            Cell::Text(text) | Cell::ZeroDate(text) => {
                sql.push_str(if self.domain.kind == Kind::Bits { "b'" } else { "'" });
                write_escaped(text, sql);
                sql.push('\'');
            }
            Cell::Bytes(bytes) | Cell::BrokenText(bytes) => {
                sql.push_str("x'");
                write_text(Cell::Bytes(bytes), &self.domain, sql);
                sql.push('\'');
            }
            _ => {
                sql.push('\'');
                write_text(cell, &self.domain, sql);
                sql.push('\'');
            }
        }
    }
}

fn string_bytes(cell: Cell<'_>) -> Option<&[u8]> {
    match cell {
        Cell::Text(text) => Some(text.as_bytes()),
        Cell::Bytes(bytes) | Cell::BrokenText(bytes) => Some(bytes),
        _ => None,
    }
}

/// The session is in utf8mb4, and never in the mode NO_BACKSLASH_ESCAPES.
fn write_escaped(text: &str, sql: &mut String) {
    let mut next = 0;
    for at in memchr::memchr3_iter(b'\'', b'\\', 0, text.as_bytes()) {
        sql.push_str(&text[next..at]);
        sql.push_str(match text.as_bytes()[at] {
            b'\'' => "''",
            b'\\' => r"\\",
            _ => r"\0",
        });
        next = at + 1;
    }
    sql.push_str(&text[next..]);
}
