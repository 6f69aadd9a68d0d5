//! The rows in which a target differs from its source, with the values that it takes to mend them.

use typehop_connector::{Field, Source};
use typehop_environment::Interrupt;
use typehop_findings::Result;
use typehop_values::Cell;

use super::digest::Digest;
use super::hashes::Buckets;
use super::kept_row::write_record;
use super::matching::{Difference, Matcher};
use super::second_reading::BUDGET;
use super::side::{Reader, Side, Watch};
use crate::job::Job;
use crate::modes::OnMisfit;
use crate::side_by_side::side_by_side;
use crate::spill::{Sorted, Spill};

/// A side's rows, and the sum of their hashes.
pub(crate) type Total = (u64, u128);

/// A row that is missing, extra or changed.
pub(crate) struct Change<'a> {
    /// The source's row, if there is one: its place among those that were read, and the values that are written.
    pub source: Option<(i64, &'a [Cell<'a>])>,
    /// Where the target's row is, if there is one.
    pub address: Option<&'a [Cell<'a>]>,
    /// The columns that differ, if there are both.
    pub columns: &'a [usize],
    /// How many rows have its key, in the source and in the target.
    pub occurrences: [u64; 2],
}

pub(crate) struct Delta<'a> {
    /// With its computed columns after those that are written.
    pub compared: &'a Job,
    pub written: (&'a Job, OnMisfit),
    /// A condition for the target's rows.
    pub filter: Option<&'a str>,
    /// What is read to find a row of the target again.
    pub address: &'a [Field],
    pub interrupt: &'a Interrupt,
}

impl Delta<'_> {
    /// Gives the totals of the source and the target. An upsert is not shown every extra row.
    pub fn find(
        &self,
        (source, target): (&mut dyn Source, &mut dyn Source),
        watch: Watch<'_>,
        mut found: impl FnMut(Change<'_>) -> Result<()>,
    ) -> Result<[Total; 2]> {
        let (ours, theirs) = side_by_side(
            || self.digest((&mut *source, Side::Source), watch),
            || self.digest((&mut *target, Side::Target), &mut |_, _| Ok(())),
        )?;
        let totals = [ours.total(), theirs.total()];
        if ours.equals(&theirs) {
            return Ok(totals);
        }
        let is_upsert = self.compared.action.keeps_other_rows();
        let buckets = if is_upsert { ours.own_differing_buckets(&theirs) } else { ours.differing_buckets(&theirs) };
        if buckets.iter().next().is_none() {
            return Ok(totals);
        }
        let sides = side_by_side(
            || self.kept((source, Side::Source), &buckets),
            || self.kept((target, Side::Target), &buckets),
        )?;
        let matcher = Matcher { width: self.compared.columns.len(), budget: BUDGET / 4, interrupt: self.interrupt };
        matcher.differences(sides, |difference, occurrences| {
            let (ours, theirs) = match difference {
                Difference::Missing(row) => (Some(row), None),
                Difference::Extra(row) => (None, Some(row)),
                Difference::Changed(ours, theirs) => (Some(ours), Some(theirs)),
                Difference::Rejected => return Ok(()),
            };
            let columns =
                Vec::from_iter(ours.zip(theirs).into_iter().flat_map(|(ours, theirs)| ours.differing_columns(theirs)));
            let [ours, theirs] = [ours, theirs].map(|row| row.map(|row| row.cells()).transpose());
            let (ours, theirs) = (ours?, theirs?);
            let source = match ours.as_deref() {
                Some([Cell::Integer(place), values @ ..]) => Some((*place, values)),
                _ => None,
            };
            found(Change { source, address: theirs.as_deref(), columns: &columns, occurrences })
        })?;
        Ok(totals)
    }

    pub fn total_of_target(&self, target: &mut dyn Source) -> Result<Total> {
        Ok(self.digest((target, Side::Target), &mut |_, _| Ok(()))?.total())
    }

    fn reader(&self) -> Reader<'_> {
        Reader { copied: self.written, filter: self.filter, ..Reader::new(self.compared, self.interrupt) }
    }

    fn digest(&self, side: (&mut dyn Source, Side), watch: Watch<'_>) -> Result<Digest> {
        let mut digest = Digest::new(None);
        self.reader().read_watched(side, None, watch, |row| {
            digest.add_row(row.hashes);
            Ok(())
        })?;
        Ok(digest)
    }

    fn kept(&self, (rows, side): (&mut dyn Source, Side), buckets: &Buckets) -> Result<Sorted> {
        let mut spill = Spill::new(BUDGET);
        let mut record = Vec::new();
        let mut place = 0;
        Reader { beside: self.address, ..self.reader() }.read((rows, side), Some(buckets), |row| {
            record.clear();
            place += 1;
            if side == Side::Source {
                let written = row.cells().take(self.written.0.columns.len());
                write_record(row.hashes, [Cell::Integer(place)].into_iter().chain(written), &mut record)?;
            } else {
                write_record(row.hashes, row.cells().skip(self.compared.columns.len()), &mut record)?;
            }
            spill.add(&record)
        })?;
        spill.sorted(self.interrupt)
    }
}
