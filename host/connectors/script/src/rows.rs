//! One table's rows, as they would be after the script had been run.

use typehop_connector::Field;
use typehop_findings::{Code, Error, Finding, Result};
use typehop_plugin::ScriptSyntax;
use typehop_schema::{Column, DefaultValue, Identity, Table, alike};
use typehop_sql::{Literal, Load, Piece, Tuples, copied_fields, original_bytes};
use typehop_values::{Batch, BatchBuilder};

use crate::spool::Spool;
use crate::storing::{Session, Storer};

pub struct TableRows<'a> {
    session: &'a Session,
    table: &'a Table,
    fields: &'a [Field],
    columns: Vec<&'a Column>,
    storers: Vec<Storer<'a>>,
    /// For each field, the next value of its counter.
    counters: Vec<i128>,
    /// Nothing that is not followed has moved them.
    pub knows_counters: bool,
    builder: BatchBuilder,
    deliver: &'a mut dyn FnMut(Batch) -> Result<()>,
}

impl<'a> TableRows<'a> {
    pub fn new(
        session: &'a Session,
        (table, fields): (&'a Table, &'a [Field]),
        deliver: &'a mut dyn FnMut(Batch) -> Result<()>,
    ) -> Result<Self> {
        let column = |field: &Field| {
            let found = table.position(&field.name).map(|at| &table.columns[at]);
            found.ok_or_else(|| Error::failed(format!("{} has no column {}", table.name, field.name)))
        };
        let columns = fields.iter().map(column).collect::<Result<Vec<_>>>()?;
        let first =
            |column: &&Column| column.identity.map_or(1, |it| it.stepping.map(|it| it.start).or(it.next).unwrap_or(1));
        Ok(Self {
            session,
            table,
            fields,
            counters: columns.iter().map(first).collect(),
            knows_counters: true,
            columns,
            storers: fields.iter().map(|field| Storer::new(session, field)).collect(),
            builder: BatchBuilder::new(fields.iter().map(|field| &field.reading.domain)),
            deliver,
        })
    }

    pub fn add_load(&mut self, load: &Load, spool: &mut Spool) -> Result<()> {
        self.storers.iter_mut().for_each(|storer| storer.follow(&load.settings));
        let usual = &self.session.rules;
        let own = load.settings.backslashes.map(|escapes| usual.clone().backslash_strings(escapes));
        spool.read(load.number, &mut |piece| self.add(load, own.as_ref().unwrap_or(usual), &piece))
    }

    fn add(&mut self, load: &Load, rules: &ScriptSyntax, piece: &Piece<'_>) -> Result<()> {
        let mut row = Vec::new();
        let earlier = |own: &Column| load.earlier_columns.iter().find(|it| it.name == own.name);
        let columns = Vec::from_iter(self.columns.iter().map(|own| earlier(own).unwrap_or(own)));
        let mut places = (usize::MAX, Vec::new());
        let mut add = |own: &mut Self, row: &[Literal<'_>], line: &dyn Fn() -> usize| {
            if places.0 != row.len() {
                places = (row.len(), own.places(load, row.len()).map_err(|cause| fault(line(), &cause))?);
            }
            own.add_row(row, (&places.1, &columns), line)
        };
        if piece.is_copied {
            return piece.text.lines().enumerate().try_for_each(|(at, line)| {
                copied_fields(line, &mut row);
                add(self, &row, &|| piece.line + at)
            });
        }
        let mut tuples = Tuples::new(piece.text, rules);
        let line_of = |tuples: &Tuples<'_>| piece.line + tuples.before().matches('\n').count();
        while tuples.next_row(&mut row).map_err(|cause| fault(line_of(&tuples), &cause))? {
            add(self, &row, &|| line_of(&tuples))?;
        }
        Ok(())
    }

    /// Where each field is in a row of so many values.
    fn places(&self, load: &Load, width: usize) -> Result<Vec<Option<usize>>, String> {
        let column = |name: &String| {
            let same = self.table.position(name).map(|at| &self.table.columns[at]);
            same.or_else(|| self.table.columns.iter().find(|column| alike(&column.name, name)))
        };
        let gone = |name| format!("{} has no column {name} in the end", self.table.name);
        let mut given =
            load.columns.iter().map(|name| column(name).ok_or_else(|| gone(name))).collect::<Result<Vec<_>, _>>()?;
        if !load.are_listed && given.len() != width {
            let skips_counter = self.session.rules.get_inserts_skip_counters();
            given.retain(|column| !(column.generated || skips_counter && column.identity.is_some()));
        }
        if given.len() != width {
            return Err(format!("the row has {width} values, for {} columns of {}", given.len(), self.table.name));
        }
        Ok(self.fields.iter().map(|field| given.iter().position(|column| column.name == field.name)).collect())
    }

    fn add_row(
        &mut self,
        row: &[Literal<'_>],
        (places, columns): (&[Option<usize>], &[&Column]),
        line: &dyn Fn() -> usize,
    ) -> Result<()> {
        for (at, place) in places.iter().enumerate() {
            let (given, column) = (place.map_or(&Literal::Default, |place| &row[place]), columns[at]);
            let is_counted = column.identity.is_some();
            let made;
            let literal = match given {
                Literal::Null if !is_counted || column.nullable && !self.session.rules.get_counters_follow_values() => {
                    given
                }
                Literal::Number(zero) if is_counted && self.session.counts_for_zero && zero == "0" => {
                    made = self.default_of(at, column);
                    &made
                }
                Literal::Null | Literal::Default => {
                    made = self.default_of(at, column);
                    &made
                }
                Literal::Number(number) if is_counted && self.session.rules.get_counters_follow_values() => {
                    self.counters[at] =
                        number.parse::<i128>().map_or(self.counters[at], |given| given + 1).max(self.counters[at]);
                    given
                }
                _ => given,
            };
            if let Err(reason) = self.storers[at].store(literal, &mut self.builder, at) {
                self.builder.push_unreadable(at, &spelled(literal), &format!("line {}: {reason}", line()));
            }
        }
        self.builder.end_row();
        if self.builder.is_full() { self.flush() } else { Ok(()) }
    }

    fn default_of<'c>(&mut self, at: usize, column: &'c Column) -> Literal<'c> {
        match (&column.default, column.identity.or(self.fields[at].reading.serial.then(Identity::default))) {
            (_, Some(_)) if !self.knows_counters => Literal::Unknown("the next of a moved or shared counter"),
            (_, Some(identity)) => {
                let next = self.counters[at];
                self.counters[at] += identity.stepping.map_or(1, |it| it.step);
                Literal::Number(next.to_string().into())
            }
            _ if column.generated => Literal::Unknown("the column's expression"),
            (None, _) => Literal::Null,
            (Some(DefaultValue::Number(number)), _) => Literal::Number(number.into()),
            (Some(DefaultValue::Text(text)), _) => Literal::Text(text.into()),
            (Some(DefaultValue::Boolean(flag)), _) => Literal::Boolean(*flag),
            (Some(_), _) => Literal::Unknown("the column's default"),
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        if self.builder.is_empty() {
            return Ok(());
        }
        let Batch { columns, rows } = self.builder.finish();
        let columns =
            columns.into_iter().zip(&mut self.storers).map(|(values, storer)| storer.checked(values)).collect();
        (self.deliver)(Batch { columns, rows })
    }
}

/// For a message, or a file of rejects.
fn spelled(literal: &Literal<'_>) -> String {
    match literal {
        Literal::Null | Literal::Default => String::new(),
        Literal::Boolean(flag) => flag.to_string(),
        Literal::Number(number) => number.to_string(),
        Literal::Text(text) => String::from_utf8_lossy(&original_bytes(text)).into_owned(),
        Literal::Bytes(bytes) => hex::encode(bytes),
        Literal::Bits(text) | Literal::Unknown(text) => (*text).into(),
        Literal::Cast(inner, _) => spelled(inner),
    }
}

fn fault(line: usize, cause: &str) -> Error {
    let message = format!("line {line}: {cause}");
    Error::failed(&message)
        .with_finding(Finding::new(Code::BadFile, message).sample([format!("line {line}")]))
        .hint("mend the statement, or run the script on a server and copy from there")
}
