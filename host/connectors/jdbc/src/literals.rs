//! INSERTs that hold their values, for a driver that would paste them in by rules of its own.

use typehop_connector::{Field, column_list};
use typehop_driven_connector::arrays::{self, Tree};
use typehop_findings::{Error, Result};
use typehop_plugin::{Kind, Literals};
use typehop_schema::TableName;
use typehop_values::{Batch, Cell};

use crate::parameter::Parameter;
use crate::write::Inserter;

/// A statement is sent once it is this long. Such servers make a file for each, and parse it in memory.
const STATEMENT_BYTES: usize = 1 << 20;

impl Inserter<'_> {
    pub fn write_literals(
        &mut self,
        literals: &Literals,
        table: &TableName,
        fields: &[Field],
        batches: &mut dyn Iterator<Item = Result<Batch>>,
    ) -> Result<u64> {
        let columns = column_list(self.connection.mapper.syntax(), fields);
        let start =
            format!("INSERT INTO {} ({columns}) {} VALUES ", self.connection.quote_table(table), literals.clause);
        tracing::debug!("{start}…");
        let mut rows = String::new();
        let mut count = 0;
        for batch in batches {
            let batch = batch?;
            for row in 0..batch.rows {
                count += 1;
                let values = batch.columns.iter().zip(fields).map(|(values, field)| {
                    let cell = values.cell(row);
                    expression(literals, field, cell).map_err(|error| field.refusal(count, cell, &error.message))
                });
                rows += if rows.is_empty() { "(" } else { ", (" };
                rows += &values.collect::<Result<Vec<_>>>()?.join(", ");
                rows.push(')');
                if rows.len() >= STATEMENT_BYTES {
                    self.send_insert(&start, &std::mem::take(&mut rows))?;
                }
            }
        }
        if !rows.is_empty() {
            self.send_insert(&start, &rows)?;
        }
        self.await_insert()?;
        Ok(count)
    }

    fn send_insert(&mut self, start: &str, rows: &str) -> Result<()> {
        self.await_insert()?;
        self.connection.link.send("execute", |request| request.text(format!("{start}{rows}").as_str()))
    }
}

fn expression(literals: &Literals, field: &Field, cell: Cell<'_>) -> Result<String> {
    let domain = &field.reading.domain;
    let parameter = Parameter::new(field);
    let (literal, needs_cast) = match cell {
        Cell::Null => return Ok("NULL".into()),
        Cell::Boolean(value) => (value.to_string(), false),
        Cell::Integer(value) => (value.to_string(), false),
        Cell::Bytes(bytes) => (literals.binary.replace("{hex}", &hex::encode(bytes)), false),
        Cell::Text(json) if domain.kind == Kind::Array && parameter.crossing.is_none() => {
            (array(literals, &Tree::parse(json)?, arrays::leaf(domain).kind)?, true)
        }
        _ => (text(literals, &parameter.text(cell)?), !matches!(domain.kind, Kind::Text | Kind::Enum)),
    };
    Ok(if needs_cast && field.bound.binding.write_sql.is_none() {
        format!("CAST({literal} AS {})", field.reading.column_type)
    } else {
        field.inserted(&literal)
    })
}

fn array(literals: &Literals, tree: &Tree, leaf: Kind) -> Result<String> {
    Ok(match tree {
        Tree::Null => "NULL".into(),
        Tree::Text(digits) if leaf == Kind::Binary => {
            hex::decode(digits).map_err(|_| Error::protected("an element is not hex"))?;
            literals.binary.replace("{hex}", digits)
        }
        Tree::Text(element) => text(literals, element),
        Tree::List(elements) => {
            let elements = elements.iter().map(|element| array(literals, element, leaf));
            format!("array({})", elements.collect::<Result<Vec<_>>>()?.join(", "))
        }
    })
}

/// Besides quotes and backslashes, drivers and servers act on `?`, `;`, `{fn …}` and `${…}`, even inside a literal.
fn text(literals: &Literals, text: &str) -> String {
    if text.chars().all(|character| character.is_alphanumeric() || " +-.,:/_@()".contains(character)) {
        format!("'{text}'")
    } else {
        literals.text.replace("{hex}", &hex::encode(text))
    }
}
