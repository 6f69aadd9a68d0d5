//! Spares the reading of rows that have not moved. Each server sums stamps of its own rows by ranges of keys, and a
//! sum is only ever compared with that server's earlier one.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use twox_hash::XxHash3_128;
use typehop_connector::{Connector, SqlSession, texts_of};
use typehop_findings::{Error, Result};
use typehop_plugin::Kind;
use typehop_schema::{Sql, TableName};
use typehop_types::Typing;
use typehop_types::server::merging::ROW_STAMP;
use typehop_values::facet;

use crate::columns::ColumnPair;
use crate::job::Job;
use crate::progress::Marks;
use crate::side_by_side::side_by_side;
use crate::source_table::MANY_ROWS;
use crate::statements::{ask_about, if_possible, own_rows};

/// One changed row costs the reading of its range.
const ROWS_A_RANGE: u64 = 128;
const MOST_RANGES: u64 = 1 << 14;
/// A table may grow so many times before its ranges are drawn anew.
const ROOM_TO_GROW: i128 = 4;

/// For each range that has rows, by its key nearest to 0: how many, and the sum of their stamps.
type Sums = BTreeMap<i128, (u64, String)>;

/// A table's rows in one snapshot of the source, by ranges.
pub(crate) struct Ranges {
    /// The column that ranges are drawn on, quoted for the source and for the target. Without one there is one range.
    columns: Option<[String; 2]>,
    width: i128,
    /// Of all that could change a value without moving a stamp.
    signature: String,
    source_query: String,
    source: Option<Sums>,
}

/// Some ranges, as a condition for each side. With none, every row is meant.
pub(crate) type Conditions = [Option<String>; 2];

/// What a sync has yet to compare.
pub(crate) struct Unsettled {
    /// `None` if nothing.
    pub conditions: Option<Conditions>,
    pub target_rows: u64,
    /// What to note once those are equal.
    pub marks: Marks,
}

/// What a table that was being filled still needs.
pub(crate) struct Resumption {
    /// The ranges of which it has some rows, or old ones.
    pub to_compare: Option<Conditions>,
    /// The source's ranges of which it has none.
    pub to_copy: Option<Option<String>>,
}

impl Ranges {
    /// `None` if the table is small, or if its rows could change while their stamps do not.
    pub fn of(job: &Job, source: &mut dyn Connector, to: &Sql, earlier: &Marks) -> Result<Option<Self>> {
        let table = &job.source;
        let is_derived = table.query.is_some() || table.overrides.values().any(|given| given.expression.is_some());
        let is_elsewhere = |pair: &ColumnPair| {
            [&pair.source, &pair.target].iter().any(|it| it.reading.domain.extra.contains_key(facet::LARGE_OBJECT))
        };
        if is_derived
            || job.gate.is_some()
            || table.spooled.get().is_some()
            || job.columns.iter().any(is_elsewhere)
            || !has_stamps(source)
        {
            return Ok(None);
        }
        let Some(rows) = table.size(source)?.filter(|rows| *rows >= MANY_ROWS) else { return Ok(None) };
        let session = source.sql_session()?;
        Ok(if_possible(session, |session| Self::draw(job, (session, to), rows, earlier.width))?.flatten())
    }

    fn draw(
        job: &Job,
        (source, to): (&mut dyn SqlSession, &Sql),
        rows: u64,
        earlier_width: i128,
    ) -> Result<Option<Self>> {
        let (from, table) = (Sql::new(source.mapper()), &job.source.table.name);
        let Some([stamp, epoch]) = stamp_of(source, table)? else { return Ok(None) };
        let own_rows = own_rows(source, &from, table)?;
        let columns = integer_column(job).map(|pair| [from.name(&pair.source.name), to.name(&pair.target.name)]);
        let mut width = 1;
        if let Some([column, _]) = &columns {
            let ends = source.query(&format!("SELECT MIN({column}), MAX({column}) FROM {own_rows}"))?;
            let [least, most] = texts_of(ends.concat()).map(|end| end.parse::<i128>().unwrap_or(0));
            let ranges = i128::from((rows / ROWS_A_RANGE).min(MOST_RANGES));
            width = ((most - least) / ranges + 1).min(i64::MAX.into());
            if (width / ROOM_TO_GROW..=width * ROOM_TO_GROW).contains(&earlier_width) && earlier_width > 0 {
                width = earlier_width;
            }
        }
        let mut names =
            Vec::from_iter(job.columns.iter().chain(&job.computed).map(|it| (&it.source.name, &it.target.name)));
        names.sort();
        let (place, filter, overrides) = (source.place_of(table)?, &job.source.binding.filter, &job.source.overrides);
        let signature = format!("{place} {epoch} {width} {columns:?} {names:?} {filter:?} {overrides:?}");
        let mut ranges = Self { columns, width, signature, source_query: String::new(), source: None };
        ranges.source_query = ranges.query(0, &stamp, &own_rows, filter.as_deref());
        Ok(Some(ranges))
    }

    /// `None` if either server cannot sum its rows.
    pub fn unsettled(
        &mut self,
        source: &mut dyn SqlSession,
        (target, table): (&mut dyn SqlSession, &TableName),
        settled: &[u64],
    ) -> Result<Option<Unsettled>> {
        let to = Sql::new(target.mapper());
        let Some([stamp, epoch]) = if_possible(target, |target| stamp_of(target, table))?.flatten() else {
            return Ok(None);
        };
        let query = self.query(1, &stamp, &own_rows(target, &to, table)?, None);
        let (ours, theirs) =
            side_by_side(|| self.sum_source(source), || if_possible(target, |target| sums(target, &query)))?;
        let (true, Some(ours), Some(theirs)) = (ours, &self.source, theirs) else { return Ok(None) };
        let settled = HashSet::<&u64>::from_iter(settled);
        let all = BTreeSet::from_iter(ours.keys().chain(theirs.keys()).copied());
        let subject = XxHash3_128::oneshot(format!("{} {epoch}", self.signature).as_bytes());
        let marks = Vec::from_iter(all.iter().map(|range| mark(subject, *range, [ours.get(range), theirs.get(range)])));
        let moved = all.iter().zip(&marks).filter(|(_, mark)| !settled.contains(mark)).map(|(range, _)| *range);
        let moved = Vec::from_iter(moved);
        // A condition that spares less than half costs more than it saves.
        let conditions = if moved.len() > all.len() / 2 { Some([None, None]) } else { self.conditions(&moved) };
        let target_rows = theirs.values().map(|(rows, _)| rows).sum();
        Ok(Some(Unsettled { conditions, target_rows, marks: Marks { subject: 0, width: self.width, marks } }))
    }

    /// Of the source alone, for a table that will only ever have rows of this snapshot.
    pub fn source_marks(&mut self, source: &mut dyn SqlSession, subject: u128) -> Result<Marks> {
        self.sum_source(source)?;
        let own = XxHash3_128::oneshot(self.signature.as_bytes());
        let marks = self.source.iter().flatten().map(|(range, sum)| mark(own, *range, [Some(sum), None]));
        Ok(Marks { subject, width: self.width, marks: marks.collect() })
    }

    /// A range is complete if the source's has not moved since `earlier`, and the table has as many rows of it.
    pub fn resumption(
        &self,
        (target, table): (&mut dyn SqlSession, &TableName),
        earlier: &Marks,
        now: &Marks,
    ) -> Result<Option<Resumption>> {
        let query = self.query(1, "0", &Sql::new(target.mapper()).table(table), None);
        let (Some(ours), Some(theirs)) = (&self.source, if_possible(target, |target| sums(target, &query))?) else {
            return Ok(None);
        };
        let earlier = HashSet::<&u64>::from_iter(&earlier.marks);
        let mut partial = Vec::from_iter(theirs.keys().copied().filter(|range| !ours.contains_key(range)));
        let mut absent = Vec::new();
        for ((range, (rows, _)), mark) in ours.iter().zip(&now.marks) {
            match theirs.get(range) {
                None => absent.push(*range),
                Some((arrived, _)) if arrived == rows && earlier.contains(mark) => {}
                Some(_) => partial.push(*range),
            }
        }
        Ok(Some(Resumption {
            to_compare: self.conditions(&partial),
            to_copy: self.conditions(&absent).map(|[source, _]| source),
        }))
    }

    pub fn source_rows(&self) -> Option<u64> {
        Some(self.source.as_ref()?.values().map(|(rows, _)| rows).sum())
    }

    /// Its snapshot does not change, so it is asked once. Gives whether it answered.
    fn sum_source(&mut self, source: &mut dyn SqlSession) -> Result<bool> {
        if self.source.is_none() {
            self.source = if_possible(source, |source| sums(source, &self.source_query))?;
        }
        Ok(self.source.is_some())
    }

    /// Servers agree on a remainder, and not on a division.
    fn range_of_row(&self, side: usize) -> Option<String> {
        self.columns.as_ref().map(|columns| format!("{0} - {0} % {1}", columns[side], self.width))
    }

    fn query(&self, side: usize, stamp: &str, rows: &str, filter: Option<&str>) -> String {
        let filter = filter.map(|filter| format!(" WHERE ({filter}\n)")).unwrap_or_default();
        match self.range_of_row(side) {
            Some(range) => format!("SELECT {range}, COUNT(*), SUM({stamp}) FROM {rows}{filter} GROUP BY {range}"),
            None => format!("SELECT 0, COUNT(*), SUM({stamp}) FROM {rows}{filter}"),
        }
    }

    /// `None` for no range.
    fn conditions(&self, ranges: &[i128]) -> Option<Conditions> {
        let (least, most) = (ranges.iter().min()? - self.width, ranges.iter().max()? + self.width);
        let list = Vec::from_iter(ranges.iter().map(i128::to_string)).join(", ");
        let condition = |side| {
            let (column, range) = (&self.columns.as_ref()?[side], self.range_of_row(side)?);
            Some(format!("{column} > {least} AND {column} < {most} AND {range} IN ({list})"))
        };
        Some([0, 1].map(condition))
    }
}

pub(super) fn has_stamps(database: &dyn Connector) -> bool {
    typehop_connector::object_query(database.mapper(), ROW_STAMP).is_some()
}

/// One that is the same number on both sides, and never NULL in the source. The key's columns come first.
pub(super) fn integer_column(job: &Job) -> Option<&ColumnPair> {
    let is_fit = |pair: &&ColumnPair| {
        let source = &job.source.table;
        [&pair.source, &pair.target].iter().all(|field| field.reading.domain.kind == Kind::Integer)
            && pair.source.reading.typing == Typing::Declared
            && source.position(&pair.source.name).is_some_and(|at| !source.columns[at].nullable)
    };
    job.pairing_key().into_iter().map(|at| &job.columns[at]).chain(&job.columns).find(is_fit)
}

/// The expression of a row's stamp, and the epoch within which stamps can be compared.
fn stamp_of(database: &mut dyn SqlSession, table: &TableName) -> Result<Option<[String; 2]>> {
    let parts = ask_about::<2>(database, ROW_STAMP, table)?;
    Ok((!parts.is_empty()).then(|| [0, 1].map(|column| parts.iter().map(|part| part[column].as_str()).collect())))
}

fn sums(database: &mut dyn SqlSession, query: &str) -> Result<Sums> {
    tracing::debug!("{query}");
    let sum = |[range, rows, sum]: [String; 3]| Some((range.parse().ok()?, (rows.parse().ok()?, sum)));
    let sums = database.query(query)?.into_iter().map(texts_of).map(sum).collect::<Option<Sums>>();
    let mut sums = sums.ok_or_else(|| Error::failed("a row is in no range"))?;
    sums.retain(|_, (rows, _)| *rows > 0);
    Ok(sums)
}

fn mark(subject: u128, range: i128, sums: [Option<&(u64, String)>; 2]) -> u64 {
    XxHash3_128::oneshot(format!("{subject} {range} {sums:?}").as_bytes()) as u64
}
