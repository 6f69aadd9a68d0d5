//! Finds what one table lacks, has too much, or has otherwise than its source.

use std::collections::BTreeSet;

use typehop_connector::{Connector, texts_of};
use typehop_environment::Interrupt;
use typehop_findings::{Code, Error, Finding, Result};
use typehop_schema::Sql;
use typehop_values::Cell;

use super::address::Address;
use super::changes::{Changes, RowChanges};
use super::ranges::{Conditions, Ranges, has_stamps, integer_column};
use crate::job::{Action, Job, Merging};
use crate::modes::OnMisfit;
use crate::progress::Marks;
use crate::verify::{Change, Delta, Total, Watch};

pub(crate) struct Survey<'a> {
    job: &'a Job,
    on_misfit: OnMisfit,
    interrupt: &'a Interrupt,
    pub address: Address,
    /// What its lists of rows may hold in memory.
    pub budget: usize,
    /// A changed row in which one of these columns differs is deleted and inserted, and not updated.
    pub moving_columns: BTreeSet<usize>,
    ranges: Option<Ranges>,
    /// The ranges that are known to be equal.
    pub marks: Marks,
    /// What is compared where there are no ranges.
    pub conditions: Conditions,
    /// The source's rows that were last compared, so that the target alone need be read to see that it has them.
    expected: Option<(Conditions, Total)>,
    /// As the last look found them.
    pub target_rows: u64,
    pub source_rows: u64,
    /// The computed columns that differ in rows which are otherwise equal.
    miscomputed: BTreeSet<usize>,
}

impl<'a> Survey<'a> {
    pub fn new(job: &'a Job, on_misfit: OnMisfit, interrupt: &'a Interrupt) -> Self {
        Self {
            job,
            on_misfit,
            interrupt,
            address: Address::default(),
            budget: 16 << 20,
            moving_columns: BTreeSet::new(),
            ranges: None,
            marks: Marks::default(),
            conditions: [None, None],
            expected: None,
            target_rows: 0,
            source_rows: 0,
            miscomputed: BTreeSet::new(),
        }
    }

    /// Sees to it that no more is read than need be. `marks` are those that the last sync noted.
    pub fn narrow(&mut self, source: &mut dyn Connector, target: &dyn Connector, marks: Marks) -> Result<()> {
        let to = Sql::new(target.mapper());
        if self.job.action.keeps_other_rows() {
            self.conditions[1] = self.span_of_keys(source, &to)?;
        } else if has_stamps(target) {
            self.ranges = Ranges::of(self.job, source, &to, &marks)?;
            self.marks = if self.ranges.is_some() { marks } else { Marks::default() };
        }
        Ok(())
    }

    /// The target's rows outside it are no concern of an upsert.
    fn span_of_keys(&self, source: &mut dyn Connector, to: &Sql) -> Result<Option<String>> {
        let job = self.job;
        let is_in_key = |name: &String| job.pairing_key().iter().any(|&at| job.columns[at].source.name == *name);
        let pair = integer_column(job)
            .filter(|pair| is_in_key(&pair.source.name) && !job.source.overrides.contains_key(&pair.source.name));
        let (Some(pair), Some(source), None) = (pair, source.as_sql_session(), job.source.spooled.get()) else {
            return Ok(None);
        };
        let from = Sql::new(source.mapper());
        let ends = ["MIN", "MAX"].map(|end| format!("{end}({})", from.name(&pair.source.name)));
        let ends = source.query(&job.source.scan(&[]).select(from.syntax(), &ends))?;
        let [Ok(least), Ok(most)] = texts_of(ends.concat()).map(|end| end.parse::<i128>()) else { return Ok(None) };
        Ok(Some(format!("{} BETWEEN {least} AND {most}", to.name(&pair.target.name))))
    }

    /// `None` if there is nothing to write. `watch` is shown the source's rows that are read.
    pub fn look(
        &mut self,
        source: &mut dyn Connector,
        target: &mut dyn Connector,
        watch: Watch<'_>,
    ) -> Result<Option<Changes>> {
        let mut unsettled = None;
        if let Some(ranges) = &mut self.ranges {
            let target = (target.sql_session()?, &self.job.target.name);
            unsettled = ranges.unsettled(source.sql_session()?, target, &self.marks.marks)?;
        }
        let conditions = unsettled.as_ref().map_or(Some(self.conditions.clone()), |it| it.conditions.clone());
        let changes =
            conditions.map(|conditions| self.compare((source, target), conditions, watch)).transpose()?.flatten();
        match unsettled {
            Some(unsettled) => {
                self.target_rows = unsettled.target_rows;
                if changes.is_none() {
                    self.marks = if self.miscomputed.is_empty() { unsettled.marks } else { Marks::default() };
                }
            }
            None => self.marks = Marks::default(),
        }
        Ok(changes)
    }

    fn compare(
        &mut self,
        (source, target): (&mut dyn Connector, &mut dyn Connector),
        conditions: Conditions,
        watch: Watch<'_>,
    ) -> Result<Option<Changes>> {
        let written = self.job.narrowed(conditions[0].as_deref());
        let (compared, address) = (written.with_computed(), self.address.fields.clone());
        let filter = conditions[1].as_deref();
        let delta = Delta {
            compared: &compared,
            written: (&written, self.on_misfit),
            filter,
            address: &address,
            interrupt: self.interrupt,
        };
        if let Some((earlier, expected)) = &self.expected
            && *earlier == conditions
            && delta.total_of_target(target.source()?)? == *expected
        {
            self.miscomputed.clear();
            return Ok(None);
        }
        let mut changes = Changes::new(self.budget);
        self.miscomputed.clear();
        let mut has_found = false;
        let [ours, theirs] = delta.find((source.source()?, target.source()?), watch, |change| {
            has_found = true;
            self.add(&mut changes, &change)
        })?;
        (self.source_rows, self.target_rows) = (ours.0, theirs.0);
        if !self.job.action.keeps_other_rows() {
            if ours != theirs && !has_found {
                return Err(Error::failed(format!(
                    "the rows of {} changed while they were compared",
                    self.job.target.name
                ))
                .of_kind(typehop_findings::ErrorKind::Aborted)
                .hint("run the command again"));
            }
            self.expected = Some((conditions, ours));
        }
        Ok((!changes.is_empty()).then_some(changes))
    }

    fn add(&mut self, changes: &mut Changes, change: &Change<'_>) -> Result<()> {
        let job = self.job;
        let is_upsert = job.action.keeps_other_rows();
        if is_upsert && change.source.is_none() {
            return Ok(());
        }
        if is_upsert && change.occurrences.iter().any(|rows| *rows > 1) {
            return Err(repeated_key(job, change).into());
        }
        let nulls = change.address.into_iter().flatten().enumerate().filter(|(_, cell)| **cell == Cell::Null);
        changes.null_parts.extend(nulls.map(|(part, _)| part));
        let written = || change.columns.iter().copied().filter(|&at| at < job.columns.len());
        match (change.source, change.address) {
            (Some((place, values)), None) => {
                changes.counts.inserted += 1;
                changes.missing.add(place, [&[], values])
            }
            (Some(_), Some(_)) if written().next().is_none() => {
                self.miscomputed.extend(change.columns);
                Ok(())
            }
            (Some((place, values)), Some(address)) => {
                changes.counts.updated += 1;
                if !self.address.allows_update {
                    changes.doomed.add(place, [address, &[]])?;
                    return changes.missing.add(place, [&[], values]);
                }
                if written().any(|at| self.moving_columns.contains(&at)) {
                    return changes.moved.add(place, [address, values]);
                }
                changes.columns.extend(written());
                changes.changed.add(place, [address, values])
            }
            (None, address) => {
                changes.counts.deleted += 1;
                changes.doomed.add(0, [address.unwrap_or_default(), &[]])
            }
        }
    }

    /// What stands against writing these, which the first look found.
    pub fn objection(&self, counts: &RowChanges) -> Option<Finding> {
        let job = self.job;
        if !matches!(job.action, Action::Merge(Merging::Confirm)) {
            return counts.mass_deletion(job, self.target_rows);
        }
        let message =
            format!("the table {} already exists with other rows, and no unfinished copy made it", job.target.name);
        let finding = Finding::new(Code::TableExists, message).named_table(&job.source.table.name);
        Some(finding.advice("`typehop sync` makes its rows the source's"))
    }

    pub fn miscomputations(&self) -> impl Iterator<Item = Finding> {
        self.miscomputed.iter().map(|at| self.job.miscomputation(&self.job.computed[at - self.job.columns.len()]))
    }
}

fn repeated_key(job: &Job, change: &Change<'_>) -> Finding {
    let values = change.source.map_or(&[][..], |(_, values)| values);
    let part = |at: usize| {
        let field = &job.columns.get(at)?.source;
        Some((field.name.as_str(), *values.get(at)?, &field.reading.domain))
    };
    let key = typehop_connector::shown_key(job.pairing_key().into_iter().filter_map(part));
    let [ours, theirs] = change.occurrences;
    let (rows, side) = if ours > 1 { (ours, "source") } else { (theirs, "target") };
    let message =
        format!("{rows} rows of {} in the {side} have {key}, so an upsert cannot pair them", job.source.table.name);
    Finding::new(Code::KeyRepeated, message)
        .named_table(&job.source.table.name)
        .count(rows)
        .sample([key])
        .advice("name a key that tells them apart, or remove all but one")
}
