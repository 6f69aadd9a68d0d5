//! Compares one table: first by digests, and then by the rows of the buckets that differ.

use typehop_connector::{Connector, Source};
use typehop_environment::Interrupt;
use typehop_findings::Result;
use typehop_schema::TableName;
use typehop_types::Typing;

use super::comparison::Comparison;
use super::diff_file::DiffFile;
use super::digest::{ColumnSums, Digest, EarlierRows};
use super::matching::{Difference, Matcher};
use super::rejects_file::RejectsFile;
use super::second_reading::{BUDGET, SecondReading};
use super::set_aside::SetAside;
use super::side::{Reader, RowsRead, Side};
use super::tally::Tally;
use crate::columns::{ColumnPair, adapt, bound_field};
use crate::job::{Action, Job, Merging};
use crate::modes::OnMisfit;
use crate::side_by_side::side_by_side;
use crate::sieve::Sieve;
use crate::targets::Targets;

pub(crate) struct Verifier<'a>(Reader<'a>);

/// The user's files. Only a comparison that is no part of a copy has any.
#[derive(Default)]
pub struct VerifyOptions {
    /// Its rows are not missing.
    pub rejects: Option<RejectsFile>,
    pub diff: Option<DiffFile>,
}

impl<'a> Verifier<'a> {
    pub fn new(job: &'a Job, interrupt: &'a Interrupt) -> Self {
        Self(Reader::new(job, interrupt))
    }

    pub(super) fn with_options(self, options: &VerifyOptions) -> Self {
        Self(Reader { has_rejects_file: options.rejects.is_some(), ..self.0 })
    }

    fn after(self, copied: (&'a Job, OnMisfit)) -> Self {
        Self(Reader { copied, ..self.0 })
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
        let mut as_built = job.with_computed();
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
        Verifier::new(&as_built, interrupt).after(copied).compare(source, target.source()?, earlier)
    }

    pub fn before_append(job: &Job, target: &mut dyn Source, interrupt: &Interrupt) -> Result<EarlierRows> {
        Ok(Verifier::new(&job.with_computed(), interrupt).digest((target, Side::Target), false)?.0.into())
    }

    /// As `before_append`, for `miscomputed`.
    pub fn before_computing(
        job: &Job,
        on_misfit: OnMisfit,
        target: &mut dyn Source,
        interrupt: &Interrupt,
    ) -> Result<EarlierRows> {
        let compared = computed_with_key(job, on_misfit, interrupt);
        Ok(Verifier::new(&compared, interrupt).digest((target, Side::Target), true)?.0.into())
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
        let verifier = Verifier::new(&compared, interrupt).after((job, on_misfit));
        let (mut expected, found) = both(source, target, |side| Ok(verifier.digest(side, true)?.0))?;
        if let Some(earlier) = &earlier {
            expected.merge(earlier);
        }
        let differing = expected.differing_columns(&found);
        let is_untold = differing.is_empty() && !expected.equals(&found);
        let first = compared.columns.len() - job.computed.len();
        let computed = (first..).zip(&job.computed);
        Ok(computed.filter(|(at, _)| is_untold || differing.contains(at)).map(|(_, pair)| pair).collect())
    }

    /// From one reading, if the sides differ: the rows that each has, and the columns whose values are not the same.
    pub fn rough_difference(
        &self,
        source: &mut dyn Source,
        target: &mut dyn Source,
    ) -> Result<Option<([u64; 2], Vec<usize>)>> {
        let (expected, found) = both(source, target, |side| Ok(self.digest(side, true)?.0))?;
        Ok((!expected.equals(&found)).then(|| ([expected.rows, found.rows], expected.differing_columns(&found))))
    }

    /// Rows without a key cannot be paired, so their digest is always by column too.
    fn digest(&self, side: (&mut dyn Source, Side), by_column: bool) -> Result<(Digest, RowsRead)> {
        let Reader { job, key, .. } = &self.0;
        let columns = (by_column || key.is_empty()).then(|| ColumnSums::new(job.columns.len(), !key.is_empty()));
        let mut digest = Digest::new(columns);
        let read = self.0.read(side, None, |row| {
            digest.add_row(row.hashes);
            Ok(())
        })?;
        Ok((digest, read))
    }

    pub fn compare(
        &self,
        source: &mut dyn Source,
        target: &mut dyn Source,
        earlier: Option<EarlierRows>,
    ) -> Result<Comparison> {
        self.compare_with(source, target, earlier, &mut VerifyOptions::default())
    }

    pub(super) fn compare_with(
        &self,
        source: &mut dyn Source,
        target: &mut dyn Source,
        earlier: Option<EarlierRows>,
        options: &mut VerifyOptions,
    ) -> Result<Comparison> {
        let Reader { job, key, interrupt, .. } = &self.0;
        let (ours, theirs) = both(source, target, |side| self.digest(side, false))?;
        let (mut expected, found) = (ours.0.clone(), &theirs.0);
        if let Some(earlier) = &earlier {
            expected.merge(earlier);
        }
        let mut tally = Tally::default();
        let mut is_steady = true;
        let is_upsert = matches!(job.action, Action::Merge(Merging::Upsert));
        if !expected.equals(found) {
            let reading = SecondReading {
                reader: &self.0,
                buckets: expected.differing_buckets(found),
                set_aside: options.rejects.as_ref().and_then(|file| SetAside::new(file, job)),
                keeps_all_values: options.diff.is_some(),
            };
            let first = |side| if side == Side::Source { &ours } else { &theirs };
            let (ours, theirs) = both(source, target, |(rows, side)| reading.read((rows, side), first(side)))?;
            is_steady = ours.1 && theirs.1;
            let matcher = Matcher { width: job.columns.len(), budget: BUDGET / 4, interrupt };
            matcher.differences((ours.0, theirs.0), |difference, occurrences| {
                // After an append or an upsert the target has rows of its own.
                if (earlier.is_some() || is_upsert) && matches!(difference, Difference::Extra(_)) {
                    return Ok(());
                }
                tally.add(difference, occurrences, (&job.columns, key))?;
                options.diff.as_mut().map_or(Ok(()), |diff| diff.add(difference, job, key))
            })?;
        }
        if earlier.is_some() {
            // Of those, only the number is known.
            let accounted_for = expected.rows.saturating_sub(tally.missing);
            tally.extra = found.rows.saturating_sub(accounted_for);
            tally.missing += accounted_for.saturating_sub(found.rows);
        }
        if tally.rejected == 0 && !is_upsert {
            tally.columns.extend(expected.differing_columns(found));
        }
        let differs_as_allowed =
            is_steady && (tally.rejected > 0 || is_upsert) && tally.missing + tally.extra + tally.changed == 0;
        let name = |&at: &usize| job.columns[at].source.name.clone();
        Ok(Comparison {
            table: job.source.table.name.to_string(),
            target_table: job.target.name.to_string(),
            equal: expected.equals(found) || differs_as_allowed,
            source_rows: Some(expected.rows.saturating_sub(tally.rejected)),
            target_rows: Some(found.rows),
            missing: Some(tally.missing),
            extra: Some(tally.extra),
            changed: Some(tally.changed),
            rejected: ours.1.rejected + tally.rejected,
            nulled: ours.1.nulled,
            unsteady: !is_steady,
            key: key.iter().map(name).collect(),
            columns: tally.columns.iter().map(name).collect(),
            rows: tally.examples(),
            ..Comparison::default()
        })
    }
}

/// The computed columns, after those that tell the rows apart. The sieve needs them all.
fn computed_with_key(job: &Job, on_misfit: OnMisfit, interrupt: &Interrupt) -> Job {
    let mut compared = job.with_computed();
    let key = Verifier::new(&compared, interrupt).0.key;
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
    read: impl Fn((&mut dyn Source, Side)) -> Result<T> + Sync,
) -> Result<(T, T)> {
    side_by_side(|| read((source, Side::Source)), || read((target, Side::Target)))
}
