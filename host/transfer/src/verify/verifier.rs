//! Compares one table: first by digests, and then by a few of the rows that differ.

use std::collections::BTreeSet;
use std::thread;

use typehop_connector::{Connector, Source};
use typehop_environment::Interrupt;
use typehop_findings::{Error, Result};
use typehop_schema::TableName;
use typehop_types::Typing;

use super::comparison::Comparison;
use super::digest::{Digest, EarlierRows};
use super::examples::{MOST_EXAMPLES, Sample};
use super::side::{Side, read_rows};
use crate::columns::{ColumnPair, adapt, bound_field};
use crate::job::{Action, Job};
use crate::modes::OnMisfit;
use crate::sieve::Sieve;
use crate::targets::Targets;

pub(crate) struct Verifier<'a> {
    job: &'a Job,
    key: Vec<usize>,
    /// The copy. The target is not expected to have the values and rows that its policies leave out.
    copied: (&'a Job, OnMisfit),
    interrupt: &'a Interrupt,
}

impl<'a> Verifier<'a> {
    pub fn new(job: &'a Job, interrupt: &'a Interrupt) -> Self {
        let position = |name: &String| job.columns.iter().position(|pair| pair.target.name == *name);

        let mut key = job.key();
        if key.is_empty() {
            key = job.target.primary_key.iter().map(position).collect::<Option<_>>().unwrap_or_default();
        }
        Self { job, key, copied: (job, OnMisfit::Stop), interrupt }
    }

    /// `earlier` is the digest of the rows that the target had before an append.
    pub fn after_copy(
        job: &Job,
        on_misfit: OnMisfit,
        source: &mut dyn Source,
        target: &mut dyn Connector,
        earlier: Option<EarlierRows>,
        interrupt: &Interrupt,
    ) -> Result<Comparison> {
        let copied = (job, on_misfit);
        // A new table is read as what it turned out to be, not as what was planned.
        let mut as_built = with_computed(job);
        if matches!(job.action, Action::Create(_)) {
            as_built.target = Targets::new(target).describe(&job.target.name)?;
            for pair in &mut as_built.columns {
                // A text file declares nothing, so it is read as it was written.
                if let Some(at) = as_built.target.position(&pair.target.name)
                    && as_built.target.columns[at].declared.typing == Typing::Declared
                {
                    pair.target = bound_field(target.mapper(), &job.target.name, &as_built.target.columns[at])?;
                }
            }
            adapt(target.sink()?, &as_built.target, &mut as_built.columns)?;
        }
        Verifier { copied, ..Verifier::new(&as_built, interrupt) }.compare(source, target.source()?, earlier)
    }

    pub fn before_append(job: &Job, target: &mut dyn Source, interrupt: &Interrupt) -> Result<EarlierRows> {
        Verifier::new(&with_computed(job), interrupt).digest(target, Side::Target).map(EarlierRows::from)
    }

    /// As `before_append`, for `miscomputed`.
    pub fn before_computing(
        job: &Job,
        on_misfit: OnMisfit,
        target: &mut dyn Source,
        interrupt: &Interrupt,
    ) -> Result<EarlierRows> {
        let compared = computed_with_key(job, on_misfit, interrupt);
        Verifier::new(&compared, interrupt).digest(target, Side::Target).map(EarlierRows::from)
    }

    /// The columns that the table `under` computes, and whose values are not shown to be the source's.
    pub fn miscomputed<'j>(
        (job, on_misfit): (&'j Job, OnMisfit),
        source: &mut dyn Source,
        (target, under): (&mut dyn Source, &TableName),
        earlier: Option<EarlierRows>,
        interrupt: &Interrupt,
    ) -> Result<Vec<&'j ColumnPair>> {
        let mut compared = computed_with_key(job, on_misfit, interrupt);
        compared.target.name = under.clone();
        let verifier = Verifier { copied: (job, on_misfit), ..Verifier::new(&compared, interrupt) };
        let (mut expected, found) = both(source, target, |rows, side| verifier.digest(rows, side))?;
        if let Some(earlier) = &earlier {
            expected.merge(earlier);
        }
        let differing = expected.differing_columns(&found);
        let is_untold = differing.is_empty() && !expected.equals(&found);
        let first = compared.columns.len() - job.computed.len();
        let computed = (first..).zip(&job.computed);
        Ok(computed.filter(|(at, _)| is_untold || differing.contains(at)).map(|(_, pair)| pair).collect())
    }

    fn digest(&self, rows: &mut dyn Source, side: Side) -> Result<Digest> {
        let mut digest = Digest::new(self.job.columns.len(), !self.key.is_empty());
        read_rows(rows, (self.job, side), self.copied, self.interrupt, |row| {
            digest.add_row(row.fingerprints, &self.key)
        })?;
        Ok(digest)
    }

    pub fn compare(
        &self,
        source: &mut dyn Source,
        target: &mut dyn Source,
        earlier: Option<EarlierRows>,
    ) -> Result<Comparison> {
        let (mut expected, found) = both(source, target, |rows, side| self.digest(rows, side))?;
        if let Some(earlier) = &earlier {
            expected.merge(earlier);
        }
        let mut columns = BTreeSet::from_iter(expected.differing_columns(&found));
        let mut rows = Vec::new();
        if !expected.equals(&found) && !self.key.is_empty() {
            let buckets: Vec<usize> = expected.differing_buckets(&found).take(MOST_EXAMPLES).collect();
            let (ours, theirs) = both(source, target, |rows, side| {
                let mut sample = Sample::new(&self.key, &buckets);
                read_rows(rows, (self.job, side), self.copied, self.interrupt, |row| sample.offer(&row))
                    .map(|()| sample)
            })?;
            let seen;
            (rows, seen) = ours.differences(theirs, self.job, earlier.is_some());
            columns.extend(seen);
        }
        Ok(Comparison {
            table: self.job.source.table.name.to_string(),
            target_table: self.job.target.name.to_string(),
            equal: expected.equals(&found),
            source_rows: Some(expected.rows),
            target_rows: Some(found.rows),
            missing_columns: Vec::new(),
            columns: columns.into_iter().map(|at| self.job.columns[at].source.name.clone()).collect(),
            rows,
        })
    }
}

/// A column that the target computes must come out as the source has it, although it was not written.
fn with_computed(job: &Job) -> Job {
    Job { columns: [job.columns.as_slice(), &job.computed].concat(), ..job.clone() }
}

/// The computed columns, after those that tell the rows apart. The sieve needs them all.
fn computed_with_key(job: &Job, on_misfit: OnMisfit, interrupt: &Interrupt) -> Job {
    let mut compared = with_computed(job);
    let key = Verifier::new(&compared, interrupt).key;
    if !key.is_empty() && !Sieve::new(job, on_misfit).may_leave_out() {
        let written = key.iter().filter_map(|&at| job.columns.get(at));
        compared.columns = written.chain(&job.computed).cloned().collect();
    }
    compared
}

/// Reads the two sides at the same time.
fn both<T: Send>(
    source: &mut dyn Source,
    target: &mut dyn Source,
    read: impl Fn(&mut dyn Source, Side) -> Result<T> + Sync,
) -> Result<(T, T)> {
    thread::scope(|scope| {
        let reader = scope.spawn(|| read(source, Side::Source));
        let theirs = read(target, Side::Target);
        Ok((reader.join().unwrap_or_else(|_| Err(Error::failed("reading stopped on a fault in typehop")))?, theirs?))
    })
}
