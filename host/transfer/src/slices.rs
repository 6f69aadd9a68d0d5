//! One table cut into slices, for other processes to move or compare. This one holds the snapshot that they share.

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_128;
use typehop_connector::{Connector, Field, KeyRange, Scan, sees_other_rows};
use typehop_findings::{Code, Error, Finding, Findings, Result};
use typehop_plugin::Kind;
use typehop_schema::{Column, Sql};

use crate::columns::bound_field;
use crate::lanes::{Bounds, Cut, Open};
use crate::source_table::SourceTable;
use crate::statements::count;

/// The rows that one process is to read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Slice {
    /// In the source's SQL. `None` for every row.
    pub condition: Option<String>,
    /// What joins the snapshot.
    pub snapshot: Option<String>,
    /// For a comparison: the column, and the integers from which and up to which the target's rows are this slice's.
    pub keys: Option<(String, [Option<String>; 2])>,
}

/// A slice, and where its rows go.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Task {
    pub slice: Slice,
    /// A table of the target, or else a file.
    pub table: Option<String>,
    pub file: Option<String>,
    /// The source's columns that are not written.
    pub skipped: Vec<String>,
}

/// Has the tasks done, and gives the count of the rows that they read.
pub type Exchange = Box<dyn Fn(&[Task]) -> Result<u64> + Send + Sync>;

pub struct Spread {
    pub slices: u64,
    /// Whether another process can join the source's snapshot.
    pub shares_snapshot: bool,
    pub exchange: Exchange,
}

/// A table's slices, and what shows afterwards that they were of one moment.
pub struct Slicing<'a> {
    table: &'a SourceTable,
    pub slices: Vec<Slice>,
    rows: u64,
    /// Of a table whose snapshot is not shared.
    fingerprint: Option<String>,
}

impl Slice {
    pub fn narrow(&self, tables: &mut [SourceTable]) {
        for table in tables {
            let own = table.binding.filter.take().map(|filter| format!("({filter}\n)"));
            let both = Vec::from_iter(own.into_iter().chain(self.condition.clone()));
            table.binding.filter = (!both.is_empty()).then(|| both.join(" AND "));
            table.slice_keys.clone_from(&self.keys);
        }
    }
}

impl<'a> Slicing<'a> {
    /// Two databases may sort texts differently, so for a comparison only integers are cut.
    pub fn of(
        spread: &Spread,
        source: &mut dyn Connector,
        table: &'a SourceTable,
        compares: bool,
        findings: &Findings,
    ) -> Result<Self> {
        let session = source.sql_session().map_err(|error| error.within("only a database is read in slices"))?;
        let snapshot = if spread.shares_snapshot { session.safeguards().share_snapshot(session)? } else { None };
        let sql = Sql::new(session.mapper());
        let all_rows = table.select_own(session, &["COUNT(*)".into()])?;
        let rows = count(session, &all_rows)?;
        let is_cut =
            spread.slices > 1 && sql.mapper().server().protocol().is_some() && reads_alike_in_parts(table, &sql);
        let bounds =
            if is_cut { Bounds::even(session, &table.table.name, rows.div_ceil(spread.slices))? } else { None };
        let is_plain = |bounds: &Bounds| {
            bounds.cuts.iter().all(|cut| matches!(cut, Cut::Integer(_)))
                && !table.overrides.contains_key(&bounds.column)
        };
        let slices = match bounds.filter(|bounds| !compares || is_plain(bounds)) {
            Some(Bounds { column, cuts }) => {
                let slice = |piece: usize| {
                    let ends = [piece.checked_sub(1), Some(piece)].map(|at| cuts.get(at?).map(Cut::value));
                    let scan = Scan {
                        range: Some(KeyRange { column: &column, start: ends[0], end: ends[1] }),
                        ..Scan::new(table.table_or_query(), &[])
                    };
                    let keys = compares.then(|| (column.clone(), ends.map(|end| Some(end?.literal(sql.syntax())))));
                    Slice {
                        condition: Some(scan.conditions(sql.syntax()).join(" AND ")),
                        snapshot: snapshot.clone(),
                        keys,
                    }
                };
                (0..=cuts.len()).map(slice).collect()
            }
            None => vec![Slice { snapshot: snapshot.clone(), ..Slice::default() }],
        };
        if slices.len() == 1 && spread.slices > 1 && rows > spread.slices {
            let message = "it is one slice: cutting takes a primary key, of integers for a comparison, in PostgreSQL, MySQL, MariaDB or SQLite, \
                and no column of mixed types or with a window in its expression";
            findings.add(Finding::new(Code::OneJob, message).table(&table.table.name));
        }
        Ok(Self { table, rows, fingerprint: None, slices })
    }

    /// Gives the count of rows. It fails unless the tasks saw the table as this process did.
    pub fn run(&mut self, spread: &Spread, tasks: &[Task], open: Open<'_>, findings: &Findings) -> Result<u64> {
        if self.slices.len() > 1 && self.slices[0].snapshot.is_none() {
            self.fingerprint = Some(fingerprint(open()?.as_mut(), self.table)?);
        }
        let rows = (spread.exchange)(tasks)?;
        let has_changed = match &self.fingerprint {
            Some(before) => *before != fingerprint(open()?.as_mut(), self.table)? || rows != self.rows,
            None if self.slices[0].snapshot.is_some() && rows != self.rows => {
                return Err(Error::protected(format!("the slices had {rows} of the table's {} rows", self.rows)));
            }
            None => false,
        };
        if has_changed {
            let name = &self.table.table.name;
            let message = format!("{name} changed while its slices were read, and its server shares no snapshot");
            findings.add(
                Finding::new(Code::SourceChanged, message)
                    .named_table(name)
                    .advice("stop its writers, or read a replica that stands still"),
            );
            findings.check()?;
        }
        Ok(rows)
    }
}

/// A column of mixed values would get its type from those of each slice.
fn reads_alike_in_parts(table: &SourceTable, sql: &Sql) -> bool {
    let is_mixed = |column: &Column| sql.mapper().read(&column.declared).is_ok_and(|it| it.domain.kind == Kind::Any);
    let mut expressions = table.overrides.values().filter_map(|given| given.expression.as_deref());
    table.query.is_none() && !table.table.columns.iter().any(is_mixed) && !expressions.any(sees_other_rows)
}

/// The server's own checksum, or else one of every row.
fn fingerprint(source: &mut dyn Connector, table: &SourceTable) -> Result<String> {
    let session = source.sql_session()?;
    if let Some(checksum) = session.safeguards().checksum(session, &table.table.name)? {
        return Ok(checksum);
    }
    let field = |column| bound_field(source.mapper(), &table.table.name, column);
    let (fields, mut sum) = (table.table.columns.iter().map(field).collect::<Result<Vec<Field>>>()?, 0u128);
    table.read(source.source()?, &fields, &mut |batch| {
        for row in 0..batch.rows {
            let cells = Vec::from_iter(batch.columns.iter().map(|values| values.cell(row)));
            sum = sum.wrapping_add(XxHash3_128::oneshot(format!("{cells:?}").as_bytes()));
        }
        Ok(())
    })?;
    Ok(sum.to_string())
}
