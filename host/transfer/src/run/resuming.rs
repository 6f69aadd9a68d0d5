//! Goes on with the rows that an earlier run left waiting. They are of another snapshot, so this is a sync into their table.
//!
//! The marks that are noted say which snapshot of each range the waiting rows are of. They are taken away before old
//! rows are deleted, and noted again before new ones are added, so they are true whenever a run dies.

use twox_hash::XxHash3_128;
use typehop_connector::Connector;
use typehop_findings::{Code, Error, Finding, Result};
use typehop_schema::TableName;

use super::depot::{Blueprint, shared_outlet};
use super::harvest::Harvest;
use super::staging::drop_all;
use super::stream::RowCounts;
use super::worker::{Run, Worker};
use crate::job::{Action, Job, Merging};
use crate::merge::{Address, Changes, Mender, Ranges, Resumption, Survey};
use crate::progress::{Marks, WAITING};
use crate::sieve::Sieve;
use crate::statements::count;

/// One is enough, unless a statement reaches more rows than it is meant to.
const MOST_ROUNDS: usize = 3;

impl Worker<'_> {
    /// Whether an earlier run left this very table. One that was made otherwise is dropped.
    pub fn is_waiting(&mut self, blueprint: &Blueprint) -> Result<bool> {
        let (plan, depot) = (self.run.plan, &blueprint.job.target.name);
        if !plan.resume {
            return Ok(false);
        }
        if let Some(table) = self.target.describe(depot)?
            && self.waiting_marks(blueprint)?.subject == subject_of(blueprint)
        {
            let indexes = table.indexes.iter().chain(&table.special_indexes).filter_map(|index| index.name.clone());
            let built_ahead = indexes.filter(|name| crate::staging_names::staging_suffix(name).is_some());
            let drop = |name| format!("DROP INDEX {}", plan.sql.table(&TableName::new(name).beside(depot)));
            return self.execute(built_ahead.map(drop).collect()).map(|()| true);
        }
        self.note_waiting(blueprint, &Marks::default())?;
        drop_all(self.session()?, &plan.sql, std::slice::from_ref(depot)).map(|()| false)
    }

    /// For a table that is empty.
    pub fn mark_waiting(&mut self, blueprint: &Blueprint) -> Result<()> {
        if !self.run.plan.resume {
            return Ok(());
        }
        let (_, marks) = self.ranges_now(blueprint, &Marks::default())?;
        self.note_waiting(blueprint, &marks)
    }

    pub fn catch_up(
        &mut self,
        blueprint: &Blueprint,
        helpers: &mut [Box<dyn Connector>],
        harvest: &mut Harvest,
    ) -> Result<RowCounts> {
        let Run { plan, options, .. } = self.run;
        let depot = &blueprint.job.target.name;
        let target = self.target.describe(depot)?.ok_or_else(|| Error::failed(format!("{depot} is gone")))?;
        let job = &Job { target, action: Action::Merge(Merging::Sync), computed: Vec::new(), ..blueprint.job.clone() };
        let all_rows = format!("SELECT COUNT(*) FROM {}", plan.sql.table(depot));
        let message =
            format!("it goes on from the {} rows that an earlier run sent", count(self.session()?, &all_rows)?);
        options.findings.add(Finding::new(Code::Resumed, message).table(&job.source.table.name));

        let earlier = self.waiting_marks(blueprint)?;
        let (ranges, now) = self.ranges_now(blueprint, &earlier)?;
        let (address, resumption) = self.briefly(|worker| {
            let target = worker.session()?;
            let resumption = ranges.as_ref().map(|ranges| ranges.resumption((&mut *target, depot), &earlier, &now));
            // Nothing is updated, so that rows are only ever deleted before the new marks and added after them.
            Ok((
                Address { allows_update: false, ..Address::of(job, target, &plan.sql)? },
                resumption.transpose()?.flatten(),
            ))
        })?;
        let mut expected = ranges.filter(|_| resumption.is_some()).and_then(|ranges| ranges.source_rows());
        let mut left = resumption.unwrap_or(Resumption { to_compare: Some([None, None]), to_copy: None });
        let mut counts = RowCounts::default();
        for round in 0..MOST_ROUNDS {
            let mut changes = None;
            if let Some(conditions) = left.to_compare.take() {
                let mut survey = Survey::new(job, plan.on_misfit, options.interrupt());
                (survey.address, survey.conditions) = (address.clone(), conditions);
                let mut again = Harvest::default();
                (changes, counts) = self.first_look(job, &mut survey, if round == 0 { harvest } else { &mut again })?;
                expected = expected.or(Some(survey.source_rows));
            }
            let has_deleted = changes.as_ref().is_some_and(|changes: &Changes| changes.doomed.count > 0);
            self.renew((blueprint, job), (address.clone(), changes), &now, helpers)?;
            if let Some(condition) = left.to_copy.take() {
                self.fill_depot(blueprint, &blueprint.job.narrowed(condition.as_deref()), helpers, harvest)?;
            }
            let stored = count(self.session()?, &all_rows)?;
            if expected == Some(stored) && (address.is_exact || !has_deleted) {
                return Ok(RowCounts { sent: stored, stored, ..counts });
            }
            (left.to_compare, expected) = (Some([None, None]), None);
        }
        self.note_waiting(blueprint, &Marks::default())?;
        Err(Error::failed("the rows that an earlier run sent cannot be brought up to date")
            .hint("the next run starts this table anew"))
    }

    /// Deletes the old rows, notes the marks of this snapshot, and adds the new rows.
    fn renew(
        &mut self,
        (blueprint, job): (&Blueprint, &Job),
        (address, changes): (Address, Option<Changes>),
        now: &Marks,
        helpers: &mut [Box<dyn Connector>],
    ) -> Result<()> {
        let Run { plan, options, .. } = self.run;
        let Some(mut changes) = changes else { return self.note_waiting(blueprint, now) };
        let mut mender = Mender::new((job, plan.on_misfit), &plan.sql, address, false, options.interrupt())?;
        if changes.doomed.count > 0 {
            self.note_waiting(blueprint, &Marks { subject: now.subject, ..Marks::default() })?;
            let deleted = mender.delete(self.session()?, &mut changes);
            let dropped = self.execute(mender.take_sides());
            deleted.and(dropped)?;
        }
        self.note_waiting(blueprint, now)?;
        let mut outlet = shared_outlet(self.run, &mut self.target, helpers)?;
        outlet
            .write(&blueprint.table(), &job.target_fields(), &mut mender.converted(&mut changes.missing, &[])?)
            .map(drop)
    }

    /// A policy's counts need every row, so a table that has one is compared whole.
    fn ranges_now(&mut self, blueprint: &Blueprint, earlier: &Marks) -> Result<(Option<Ranges>, Marks)> {
        let (plan, job, subject) = (self.run.plan, &blueprint.job, subject_of(blueprint));
        let mut ranges = None;
        if !Sieve::new(job, plan.on_misfit).may_leave_out() {
            ranges = Ranges::of(job, self.source.of(job), &plan.sql, earlier)?;
        }
        let marks = match &mut ranges {
            Some(ranges) => ranges.source_marks(self.source.of(job).sql_session()?, subject)?,
            None => Marks { subject, ..Marks::default() },
        };
        Ok((ranges, marks))
    }

    fn waiting_marks(&mut self, blueprint: &Blueprint) -> Result<Marks> {
        let Run { plan, progress: Some(progress), .. } = self.run else { return Ok(Marks::default()) };
        progress.marks(self.session()?, &plan.jobs[blueprint.position].target.name, WAITING)
    }

    fn note_waiting(&mut self, blueprint: &Blueprint, marks: &Marks) -> Result<()> {
        let Run { plan, progress: Some(progress), .. } = self.run else { return Ok(()) };
        progress.set_marks(self.session()?, &plan.jobs[blueprint.position].target.name, WAITING, marks)
    }

    /// For what only reads, and needs a transaction for its savepoints.
    fn briefly<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let done = self.begun(work)?;
        self.session()?.commit().map(|()| done)
    }
}

fn subject_of(blueprint: &Blueprint) -> u128 {
    XxHash3_128::oneshot(blueprint.create.concat().as_bytes())
}
