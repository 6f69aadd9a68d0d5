//! Writes one table's changes, inside the caller's transaction.

use std::collections::BTreeSet;

use typehop_connector::{Field, SqlSession};
use typehop_environment::Interrupt;
use typehop_findings::{Error, Result};
use typehop_schema::{Sql, Table, TableName};
use typehop_types::server::merging::{DELETE_MATCHING, UPDATE_FROM};
use typehop_values::Batch;

use super::address::Address;
use super::changes::{Changes, Rows};
use super::side_table::SideTable;
use crate::columns::bound_field;
use crate::job::{Job, delete_rows};
use crate::modes::OnMisfit;
use crate::sieve::Sieve;
use crate::statements::{as_written, declared, execute, insert_from, own_rows};

pub(crate) struct Mender<'a> {
    /// Without its gate, which has seen all the rows already.
    job: Job,
    on_misfit: OnMisfit,
    sql: &'a Sql,
    interrupt: &'a Interrupt,
    address: Address,
    /// The target's own columns, whose values a row takes along when it is deleted and inserted.
    unwritten: Vec<Field>,
    /// For addresses alone, and for addresses with values.
    sides: [Option<SideTable>; 2],
}

const ADDRESSES: usize = 0;
const WITH_VALUES: usize = 1;

impl<'a> Mender<'a> {
    /// `moves_rows`: some may be deleted and inserted in place of an update.
    pub fn new(
        (job, on_misfit): (&Job, OnMisfit),
        sql: &'a Sql,
        address: Address,
        moves_rows: bool,
        interrupt: &'a Interrupt,
    ) -> Result<Self> {
        let unwritten = job.unwritten_columns().filter(|_| moves_rows);
        let unwritten =
            unwritten.map(|column| bound_field(sql.mapper(), &job.target.name, column)).collect::<Result<_>>()?;
        Ok(Self {
            job: Job { gate: None, ..job.clone() },
            on_misfit,
            sql,
            interrupt,
            address,
            unwritten,
            sides: [None, None],
        })
    }

    /// For a database in which making a table would commit the transaction.
    pub fn make_sides(&mut self, target: &mut dyn SqlSession) -> Result<()> {
        if self.address.fields.is_empty() {
            return Ok(());
        }
        [ADDRESSES, WITH_VALUES].into_iter().try_for_each(|kind| self.side(target, kind).map(drop))
    }

    /// What drops the tables that it has made.
    pub fn take_sides(&mut self) -> Vec<String> {
        self.sides.iter_mut().filter_map(Option::take).flat_map(|side| side.drop_statements(self.sql)).collect()
    }

    pub fn delete(&mut self, target: &mut dyn SqlSession, changes: &mut Changes) -> Result<()> {
        if changes.doomed.count == 0 {
            return Ok(());
        }
        if self.address.fields.is_empty() {
            changes.doomed.count = 0;
            return self.delete_all(target);
        }
        let side = self.load(target, ADDRESSES, &mut changes.doomed)?;
        let statement = self.deletion(target, &side, &changes.null_parts)?;
        execute(target, [statement, delete_rows(&self.sql.table(&side.name))])
    }

    /// The last resort, for rows that no statement finds.
    pub fn delete_all(&self, target: &mut dyn SqlSession) -> Result<()> {
        let rows = own_rows(target, self.sql, &self.job.target.name)?;
        execute(target, [delete_rows(&rows)])
    }

    pub fn update(&mut self, target: &mut dyn SqlSession, changes: &mut Changes) -> Result<()> {
        if changes.changed.count == 0 {
            return Ok(());
        }
        let side = self.load(target, WITH_VALUES, &mut changes.changed)?;
        let Self { job, sql, .. } = &*self;
        // A column that an UPDATE would stamp keeps the value that it is given.
        let is_stamped = |name| job.target.position(name).is_some_and(|at| job.target.columns[at].is_stamped_on_update);
        let set = job
            .columns
            .iter()
            .enumerate()
            .filter(|(at, pair)| changes.columns.contains(at) || is_stamped(&pair.target.name));
        let set = set.map(|(at, pair)| {
            [sql.name(&pair.target.name), sql.name(&side.columns[self.address.fields.len() + at].name)]
        });
        let [table, side_name] = [own_rows(target, sql, &job.target.name)?, sql.table(&side.name)];
        let statement =
            update_from(sql, [&table, &side_name], &Vec::from_iter(set), &self.condition(&side, &changes.null_parts));
        execute(target, [statement, delete_rows(&side_name)])
    }

    /// Rows whose unique values swap places cannot be updated one after the other.
    pub fn delete_and_insert(&mut self, target: &mut dyn SqlSession, changes: &mut Changes) -> Result<()> {
        if changes.moved.count == 0 {
            return Ok(());
        }
        let side = self.load(target, WITH_VALUES, &mut changes.moved)?;
        let Self { job, sql, unwritten, .. } = &*self;
        let side_name = sql.table(&side.name);
        let real = job.columns.iter().map(|pair| &pair.target).chain(unwritten).map(|field| field.name.as_str());
        let pairs = Vec::from_iter(
            real.zip(side.columns[self.address.fields.len()..].iter().map(|column| column.name.as_str())),
        );
        let mut statements = Vec::new();
        if !unwritten.is_empty() {
            let set =
                Vec::from_iter(pairs[job.columns.len()..].iter().map(|(real, own)| [sql.name(own), sql.name(real)]));
            let table = own_rows(target, sql, &job.target.name)?;
            statements.push(update_from(sql, [&side_name, &table], &set, &self.condition(&side, &changes.null_parts)));
        }
        statements.push(self.deletion(target, &side, &changes.null_parts)?);
        statements.extend(insert_from(sql, (&job.target, &job.target.name), &side.name, &pairs));
        statements.push(delete_rows(&side_name));
        execute(target, statements)
    }

    pub fn insert(&self, target: &mut dyn SqlSession, changes: &mut Changes) -> Result<()> {
        if changes.missing.count == 0 {
            return Ok(());
        }
        let table = self.written_table(&self.job.target.name);
        execute(target, self.sql.identity_insert(&table, true))?;
        let written = target.write(&table, &self.job.target_fields(), &mut self.converted(&mut changes.missing, &[])?);
        let ended = execute(target, self.sql.identity_insert(&table, false));
        written.and(ended)
    }

    pub fn written_table(&self, under: &TableName) -> Table {
        as_written(&self.job.target, under, |name| self.job.columns.iter().any(|pair| pair.target.name == name))
    }

    /// Fails at the first value that does not fit, as writing would.
    pub fn rehearse(&self, changes: &mut Changes) -> Result<()> {
        let lists = [(&mut changes.missing, &[][..]), (&mut changes.changed, &self.address.fields)];
        lists
            .into_iter()
            .try_for_each(|(rows, address)| self.converted(rows, address)?.try_for_each(|batch| batch.map(drop)))
    }

    /// The rows, with the source's values made the target's. Each starts with the cells of `address`.
    pub fn converted<'s>(
        &'s self,
        rows: &mut Rows,
        address: &[Field],
    ) -> Result<impl Iterator<Item = Result<Batch>> + use<'s, 'a>> {
        let parts = address.len();
        let batches =
            rows.take(address.iter().chain(self.job.columns.iter().map(|pair| &pair.source)), self.interrupt)?;
        let mut sieve = Sieve::new(&self.job, self.on_misfit);
        Ok(batches.map(move |batch| {
            self.interrupt.check()?;
            let Batch { mut columns, rows } = batch?;
            let sifted = sieve.sift(&Batch { columns: columns.split_off(parts), rows })?;
            if !sifted.rejected.is_empty() {
                return Err(Error::failed("a row that was found to fit does not"));
            }
            columns.extend(sifted.columns);
            Ok(Batch { columns, rows })
        }))
    }

    fn fields(&self, kind: usize) -> Vec<&Field> {
        let values = self.job.columns.iter().map(|pair| &pair.target).filter(|_| kind == WITH_VALUES);
        self.address.fields.iter().chain(values).collect()
    }

    fn side(&mut self, target: &mut dyn SqlSession, kind: usize) -> Result<Table> {
        if let Some(side) = &self.sides[kind] {
            return Ok(side.table.clone());
        }
        let mut fields = self.fields(kind);
        if kind == WITH_VALUES {
            fields.extend(&self.unwritten);
        }
        let made = SideTable::create(target, self.sql, &self.job.target, &fields, self.address.fields.len());
        let made = made.map_err(|error| {
            error
                .within("cannot make a table for the rows that differ")
                .hint("the user must be allowed to create temporary tables")
        })?;
        Ok(self.sides[kind].insert(made).table.clone())
    }

    fn load(&mut self, target: &mut dyn SqlSession, kind: usize, rows: &mut Rows) -> Result<Table> {
        let side = self.side(target, kind)?;
        let renamed = |(field, column): (&Field, &typehop_schema::Column)| Field {
            name: column.name.clone(),
            expression: None,
            ..field.clone()
        };
        let fields = Vec::from_iter(self.fields(kind).into_iter().zip(&side.columns).map(renamed));
        if kind == WITH_VALUES {
            target.write(&side, &fields, &mut self.converted(rows, &self.address.fields)?)?;
        } else {
            target.write(&side, &fields, &mut rows.take(fields.iter(), self.interrupt)?)?;
        }
        Ok(side)
    }

    /// A plain `=` lets the server join quickly, so only a part that is ever NULL gets more.
    fn condition(&self, side: &Table, null_parts: &BTreeSet<usize>) -> String {
        let part = |(at, field): (usize, &Field)| {
            let [real, own] = [field.value(self.sql.syntax()), self.sql.name(&side.columns[at].name)];
            if null_parts.contains(&at) {
                format!("({real} = {own} OR {real} IS NULL AND {own} IS NULL)")
            } else {
                format!("{real} = {own}")
            }
        };
        Vec::from_iter(self.address.fields.iter().enumerate().map(part)).join(" AND ")
    }

    fn deletion(&self, target: &mut dyn SqlSession, side: &Table, null_parts: &BTreeSet<usize>) -> Result<String> {
        let sql = self.sql;
        let [table, side_name] = [own_rows(target, sql, &self.job.target.name)?, sql.table(&side.name)];
        let columns =
            sql.names(&Vec::from_iter(side.columns[..self.address.fields.len()].iter().map(|it| it.name.clone())));
        let on = self.condition(side, null_parts);
        let standard = || format!("DELETE FROM {table} WHERE EXISTS (SELECT 1 FROM {side_name} WHERE {on})");
        Ok(declared(sql, DELETE_MATCHING, &[&table, &side_name, &columns, &on]).unwrap_or_else(standard))
    }
}

/// Each of `set` is a column of the table, and its value in the side.
fn update_from(sql: &Sql, [table, side]: [&str; 2], set: &[[String; 2]], on: &str) -> String {
    let list = |value: &dyn Fn(&str) -> String| {
        Vec::from_iter(set.iter().map(|[column, own]| format!("{column} = {}", value(own)))).join(", ")
    };
    declared(sql, UPDATE_FROM, &[table, side, &list(&str::to_owned), on]).unwrap_or_else(|| {
        let set = list(&|own| format!("(SELECT {own} FROM {side} WHERE {on})"));
        format!("UPDATE {table} SET {set} WHERE EXISTS (SELECT 1 FROM {side} WHERE {on})")
    })
}
