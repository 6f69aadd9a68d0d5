use std::ops::Range;

use typehop_connector::{Field, Wrapper, column_list};
use typehop_driven_connector::{Connection, arrays};
use typehop_findings::Result;
use typehop_plugin::Crossing;
use typehop_schema::TableName;
use typehop_values::Batch;

use crate::link::JvmLink;
use crate::parameter::Parameter;
use crate::wire::WireWriter;

/// In one statement, unless the dialect allows another number.
const MOST_PARAMETERS: usize = 2000;
/// The helper knows a statement by its count of rows, and one that is made for a single row by this.
const OWN_STATEMENT: usize = 0;

pub struct Inserter<'a> {
    pub connection: &'a mut Connection<JvmLink>,
}

impl Inserter<'_> {
    pub fn write(
        &mut self,
        table: &TableName,
        fields: &[Field],
        batches: &mut dyn Iterator<Item = Result<Batch>>,
    ) -> Result<u64> {
        if let Some(literals) = self.connection.session.literals.clone() {
            return self.write_literals(&literals, table, fields, batches);
        }
        let parameters: Vec<_> = fields.iter().map(Parameter::new).collect();
        let wanted = self.connection.session.rows_per_insert.unwrap_or(1) as usize;
        let most_parameters = self.connection.session.max_parameters.map_or(MOST_PARAMETERS, |most| most as usize);
        let many = wanted.min(most_parameters / fields.len().max(1)).max(1);
        let values: Vec<_> = fields.iter().map(|field| field.inserted("?")).collect();
        self.prepare(table, fields, &values, 1)?;
        if many > 1 {
            self.prepare(table, fields, &values, many)?;
        }
        let wrapper = |(column, field)| Some((column, self.connection.family.wrapper(&self.connection.mapper, field)?));
        let wrappers: Vec<_> = fields.iter().enumerate().filter_map(wrapper).collect();
        let mut count = 0;
        for batch in batches {
            let batch = batch?;
            let mut start = 0;
            for row in 0..batch.rows {
                if let Some(own) = own_values(&values, &wrappers, &batch, row) {
                    self.insert_rows(&batch, start..row, many, &parameters, count)?;
                    self.await_insert()?;
                    self.prepare(table, fields, &own, OWN_STATEMENT)?;
                    self.insert(OWN_STATEMENT, encode(&batch, row..row + 1, &parameters, count)?)?;
                    start = row + 1;
                }
            }
            self.insert_rows(&batch, start..batch.rows, many, &parameters, count)?;
            count += batch.rows as u64;
        }
        self.await_insert().and_then(|()| self.connection.link.tell("finish"))?;
        Ok(count)
    }

    /// `many` to a statement, as far as they go. `before` counts the rows of earlier batches.
    fn insert_rows(
        &mut self,
        batch: &Batch,
        rows: Range<usize>,
        many: usize,
        parameters: &[Parameter<'_>],
        before: u64,
    ) -> Result<()> {
        let whole = rows.end - rows.len() % many;
        for (statement, rows) in [(many, rows.start..whole), (1, whole..rows.end)] {
            if !rows.is_empty() {
                self.insert(statement, encode(batch, rows, parameters, before)?)?;
            }
        }
        Ok(())
    }

    fn insert(&mut self, statement: usize, encoded: WireWriter) -> Result<()> {
        self.await_insert()?;
        self.connection.link.send("insert", |request| request.integer(statement as i64).append(encoded))
    }

    pub fn await_insert(&mut self) -> Result<()> {
        if self.connection.link.is_busy() { self.connection.link.receive().map(drop) } else { Ok(()) }
    }

    fn prepare(&mut self, table: &TableName, fields: &[Field], values: &[String], statement: usize) -> Result<()> {
        let values = values.join(", ");
        let rows = statement.max(1);
        let calls_function = fields.iter().any(|field| field.bound.binding.write_sql.is_some());
        let (keyword, row, separator) = if self.connection.session.inserts_by_select && calls_function {
            ("SELECT", values, " UNION ALL SELECT ")
        } else {
            ("VALUES", format!("({values})"), ", ")
        };
        let columns = column_list(self.connection.mapper.syntax(), fields);
        let into = format!("INSERT INTO {} ({columns}) {keyword}", self.connection.quote_table(table));
        tracing::debug!("{into} {row}");
        let sql = format!("{into} {}", vec![row; rows].join(separator));
        let prepared = self.connection.link.call("prepare", |request| {
            request.integer(statement as i64).text(sql.as_str()).integer(rows as i64).integer(fields.len() as i64);
            fields.iter().map(Parameter::new).fold(request, |request, each| {
                request.text(each.field.name.as_str()).integer(each.jdbc().0);
                request.integer(each.crossing == Some(Crossing::Calendar));
                request.texts(arrays::element_types(each.column_type))
            })
        });
        prepared.map(drop)
    }
}

/// The expressions for a row that needs a statement of its own, because a value of it must be wrapped.
fn own_values(values: &[String], wrappers: &[(usize, Wrapper)], batch: &Batch, row: usize) -> Option<Vec<String>> {
    let mut own = None;
    for &(column, wrapper) in wrappers {
        if let Some((before, after)) = wrapper(batch.columns[column].cell(row)) {
            own.get_or_insert_with(|| values.to_vec())[column] = format!("{before}{}{after}", values[column]);
        }
    }
    own
}

fn encode(batch: &Batch, rows: Range<usize>, parameters: &[Parameter<'_>], before: u64) -> Result<WireWriter> {
    let mut out = WireWriter::default();
    for row in rows {
        for (values, parameter) in batch.columns.iter().zip(parameters) {
            let cell = values.cell(row);
            let put = parameter.put(cell, &mut out);
            put.map_err(|error| parameter.field.refusal(before + row as u64 + 1, cell, &error.message))?;
        }
    }
    Ok(out)
}
