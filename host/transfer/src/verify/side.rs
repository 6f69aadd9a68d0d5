//! Reads one side of a comparison as rows of fingerprints.

use std::collections::BTreeMap;

use typehop_connector::{Field, Scan, Source, TableOrQuery};
use typehop_environment::Interrupt;
use typehop_findings::Result;
use typehop_values::{Batch, Cell, Fingerprinter, Values};

use super::hashes::{Buckets, Fingerprint, RowHashes, bucket_of, mix};
use crate::columns::{ColumnPair, Decoder};
use crate::job::Job;
use crate::modes::OnMisfit;
use crate::sieve::{Sieve, Sifted};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Source,
    Target,
}

pub(super) struct Row<'a> {
    pub hashes: RowHashes<'a>,
    batch: &'a Batch,
    index: usize,
}

impl Row<'_> {
    /// As it was read.
    pub fn cell(&self, column: usize) -> Cell<'_> {
        self.batch.columns[column].cell(self.index)
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        (0..self.batch.columns.len()).map(|column| self.cell(column))
    }
}

/// All the rows of a side, whichever were visited.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct RowsRead {
    pub compared: u64,
    /// By the copy's policies.
    pub rejected: u64,
    /// The values of the compared rows that those make NULL.
    pub nulled: u64,
}

/// What is read of both sides.
pub(super) struct Reader<'a> {
    pub job: &'a Job,
    /// Among the job's columns. It may be empty.
    pub key: Vec<usize>,
    /// The copy. The target is not expected to have the values and rows that its policies leave out.
    pub copied: (&'a Job, OnMisfit),
    /// A rejects file says which rows were set aside. The policies cannot, since a row may be newer than the copy.
    pub has_rejects_file: bool,
    pub interrupt: &'a Interrupt,
    /// A condition for the target's rows.
    pub filter: Option<&'a str>,
    /// More of the target's columns, which follow the job's and are not compared.
    pub beside: &'a [Field],
}

/// Is shown each of the source's batches, with what the policies make of it.
pub(crate) type Watch<'a> = &'a mut (dyn FnMut(&Batch, &Sifted) -> Result<()> + Send);

impl<'a> Reader<'a> {
    pub fn new(job: &'a Job, interrupt: &'a Interrupt) -> Self {
        let copied = (job, OnMisfit::Stop);
        Self { job, key: job.pairing_key(), copied, has_rejects_file: false, interrupt, filter: None, beside: &[] }
    }

    /// Visits every row, or those of some buckets.
    pub fn read(
        &self,
        side: (&mut dyn Source, Side),
        only: Option<&Buckets>,
        visit: impl FnMut(Row<'_>) -> Result<()>,
    ) -> Result<RowsRead> {
        self.read_watched(side, only, &mut |_, _| Ok(()), visit)
    }

    pub fn read_watched(
        &self,
        (rows, side): (&mut dyn Source, Side),
        only: Option<&Buckets>,
        watch: Watch<'_>,
        mut visit: impl FnMut(Row<'_>) -> Result<()>,
    ) -> Result<RowsRead> {
        let Self { job, key, copied: (copied, on_misfit), has_rejects_file, interrupt, filter, beside } = self;
        let mut columns = Vec::from_iter(job.columns.iter().map(|pair| Column::new(pair, side)));
        let mut sieve = match side {
            Side::Source => Some(Sieve::new(copied, *on_misfit)).filter(Sieve::may_leave_out),
            Side::Target => None,
        };
        let others = Vec::from_iter((0..columns.len()).filter(|at| !key.contains(at)));
        let is_wanted = |key| only.is_none_or(|buckets| buckets.has(bucket_of(key)));
        let mut values = vec![Fingerprint::default(); columns.len()];
        let mut read = RowsRead::default();
        let mut own_error = None;

        let mut deliver = |batch: Batch| {
            let decoded = columns.iter_mut().zip(&batch.columns).map(|(column, values)| column.decode(values));
            let mut decoded = decoded.collect::<Result<Vec<_>>>()?;
            let mut sifted = sieve.as_mut().map(|sieve| sieve.judge(&batch)).transpose()?.unwrap_or_default();
            watch(&batch, &sifted).inspect_err(|error| own_error = Some(error.clone()))?;
            read.nulled += sifted.nulled.len() as u64;
            if *has_rejects_file {
                sifted.rejected.clear();
            }
            sifted.nulled.iter().for_each(|&(column, row)| _ = decoded[column].replaced.insert(row, Cell::Null));
            read.rejected += sifted.rejected.len() as u64;
            read.compared += (batch.rows - sifted.rejected.len()) as u64;
            for index in (0..batch.rows).filter(|row| !sifted.rejected.contains_key(row)) {
                let mut fingerprint = |at: usize| {
                    let fingerprint = decoded[at].fingerprint(index, &mut columns[at].fingerprinter);
                    values[at] = fingerprint.to_le_bytes();
                    fingerprint
                };
                // The key comes first, since it may spare the work on the rest.
                let key = key.iter().map(|&at| fingerprint(at)).reduce(mix);
                if !key.is_none_or(is_wanted) {
                    continue;
                }
                others.iter().for_each(|&at| _ = fingerprint(at));
                let hashes = RowHashes::new(key, &values);
                if is_wanted(hashes.key) {
                    visit(Row { hashes, batch: &batch, index }).inspect_err(|error| own_error = Some(error.clone()))?;
                }
            }
            interrupt.check()
        };
        let (name, outcome) = match side {
            Side::Source => (&job.source.table.name, job.source.read(rows, &job.source_fields(), &mut deliver)),
            Side::Target => {
                let name = &job.target.name;
                let fields = [&job.target_fields(), *beside].concat();
                let of_slice = slice_of_target(job, rows.mapper().syntax())?;
                let filter = &filter.or(of_slice.as_deref());
                (
                    name,
                    rows.read(&Scan { filter: *filter, ..Scan::new(TableOrQuery::Table(name), &fields) }, &mut deliver),
                )
            }
        };
        outcome.map_err(|error| own_error.unwrap_or_else(|| error.within(format_args!("cannot read {name}"))))?;
        Ok(read)
    }
}

/// The first slice has the rows with no key too.
fn slice_of_target(job: &Job, syntax: &typehop_plugin::Syntax) -> Result<Option<String>> {
    let Some((column, [start, end])) = &job.source.slice_keys else { return Ok(None) };
    let pair = job.columns.iter().find(|pair| pair.source.name == *column);
    let pair = pair
        .ok_or_else(|| typehop_findings::Error::usage(format!("slices are cut by {column}, so it must be compared")))?;
    if !matches!(pair.target.reading.domain.kind, typehop_plugin::Kind::Integer | typehop_plugin::Kind::Decimal) {
        let message = format!("slices are cut by {column}, which is not a number in the target");
        return Err(typehop_findings::Error::usage(message).hint("compare the table in one slice"));
    }
    let key = typehop_schema::quote_exact(syntax, &pair.target.name);
    Ok(match (start, end) {
        (Some(start), Some(end)) => Some(format!("{key} >= {start} AND {key} < {end}")),
        (Some(start), None) => Some(format!("{key} >= {start}")),
        (None, end) => end.as_ref().map(|end| format!("{key} < {end} OR {key} IS NULL")),
    })
}

struct Column<'a> {
    pair: &'a ColumnPair,
    side: Side,
    decoder: Decoder,
    fingerprinter: Fingerprinter,
}

/// A column of a batch, as it is compared.
struct Decoded<'a> {
    values: Values,
    /// By their rows.
    replaced: BTreeMap<usize, Cell<'a>>,
}

impl<'a> Column<'a> {
    fn new(pair: &'a ColumnPair, side: Side) -> Self {
        let from_source = Decoder::towards(&pair.source, &pair.target);
        let [source, target] = Fingerprinter::pair(&from_source.domain, &pair.target.reading.domain);
        match side {
            Side::Source => Self { pair, side, decoder: from_source, fingerprinter: source },
            Side::Target => Self { pair, side, decoder: Decoder::new(&pair.target), fingerprinter: target },
        }
    }

    fn decode<'v>(&mut self, read: &'v Values) -> Result<Decoded<'v>> {
        let mut refused = Vec::new();
        let values = self.decoder.apply(read, &mut refused)?;
        let values = if self.side == Side::Source { self.pair.target.respelled(values)? } else { values };
        // A value that its plugin refuses is not thereby NULL.
        Ok(Decoded { values, replaced: refused.iter().map(|misfit| (misfit.row, read.cell(misfit.row))).collect() })
    }
}

impl Decoded<'_> {
    #[inline]
    fn fingerprint(&self, row: usize, fingerprinter: &mut Fingerprinter) -> u128 {
        match self.replaced.get(&row) {
            Some(cell) => fingerprinter.fingerprint(*cell),
            None => fingerprinter.fingerprint(self.values.cell(row)),
        }
    }
}
