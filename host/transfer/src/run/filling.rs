//! Tables that change in one transaction: those that exist, and new ones where DDL can be rolled back.

use typehop_connector::{SqlSession, Undo};
use typehop_findings::Result;
use typehop_types::server::driver::BEFORE_CHANGES;

use super::counters::advance_counters;
use super::counting::StoredRows;
use super::guard::KeyGuard;
use super::harvest::Harvest;
use super::lock::lock;
use super::merging::{Way, is_about_order};
use super::worker::{Run, Worker};
use crate::job::{Action, delete_rows};
use crate::plan::Unit;
use crate::statements::own_rows;

impl Worker<'_> {
    pub fn copy_in_transaction(&mut self, unit: &Unit, jobs: &[usize]) -> Result<()> {
        let Run { plan, options, .. } = self.run;
        let is_filled = |job: &usize| plan.undo(*job) == Undo::Impossible && !plan.jobs[*job].action.is_merge();
        jobs.iter().copied().filter(is_filled).try_for_each(|job| self.source.rehearse(plan, job, options))?;
        let existing = jobs.iter().map(|&job| &plan.jobs[job]).filter(|job| !matches!(job.action, Action::Create(_)));
        let tables = existing.filter(|_| !unit.migrates).map(|job| plan.sql.table(&job.target.name));
        if let Some(statement) = plan.sql.mapper().server().query(BEFORE_CHANGES) {
            self.execute(tables.map(|table| statement.sql().replace("{table}", &table)).collect())?;
        }
        if unit.migrates {
            options.interrupt().check()?;
            plan.migration.begin(self.session()?)?;
        }
        let merges = jobs.iter().any(|&job| plan.jobs[job].action.is_merge());
        match self.try_in_transaction(unit, jobs, Way::InPlace) {
            Err(error) if merges && is_about_order(&error) && options.findings.check().is_ok() => {
                tracing::debug!("the rows cannot be merged in place: {error}");
                self.try_in_transaction(unit, jobs, Way::AnyOrder)
            }
            outcome => outcome,
        }
    }

    fn try_in_transaction(&mut self, unit: &Unit, all: &[usize], way: Way) -> Result<()> {
        let Run { plan, options, board, incoming, .. } = self.run;
        let (merged, jobs): (Vec<usize>, Vec<usize>) = all.iter().partition(|&&job| plan.jobs[job].action.is_merge());
        let (created, existing): (Vec<usize>, Vec<usize>) =
            jobs.iter().partition(|&&job| matches!(plan.jobs[job].action, Action::Create(_)));
        let unprotected: Vec<usize> = jobs.iter().copied().filter(|&job| plan.undo(job) == Undo::Impossible).collect();
        let mut merger = self.merger(&merged, way, unit.migrates)?;
        let swaps = self.swaps(&created)?;
        let mut guard = KeyGuard::new(plan, &existing, incoming, self.session()?)?;

        let mut harvest = Harvest::default();
        board.start_publishing(&unprotected, options.interrupt())?;
        let adding_keys = self.begun(|worker| {
            if unit.migrates {
                plan.migration.alter(worker.session()?, &plan.sql, options.interrupt())?;
                worker.remember_rows(&plan.migrating_jobs())?;
            }
            merger.merge(worker, &mut harvest)?;
            guard.before(worker.session()?, &plan.sql)?;
            let lifted = worker.lift_unvalidated(&existing)?;
            worker.empty(&existing)?;
            let mut counts = Vec::new();
            for &position in &jobs {
                let job = &plan.jobs[position];
                if let Action::Create(table) = &job.action {
                    worker.create_in_transaction(position, table, swaps.get(&position), &mut harvest)?;
                    continue;
                }
                let count = StoredRows::start(job, worker.session()?, &plan.sql, &mut harvest.findings)?;
                let earlier = worker.computed_earlier(job)?;
                counts.push((position, count, worker.insert(position, &job.target.name, &mut harvest)?));
                worker.check_computed(job, &job.target.name, earlier, &mut harvest)?;
                worker.execute(plan.migration.records(&job.target.name))?;
            }
            guard.after(worker.session()?, &plan.sql, &mut harvest.findings)?;
            worker.execute(lifted)?;
            for (position, count, written) in counts {
                let stored = count.finish(worker.session()?, &plan.sql, &written, &mut harvest.findings)?;
                board.update(position, |report| report.rows = stored);
            }
            if !plan.needs_staging {
                worker.advance_counters(&[&merged[..], &existing].concat())?;
            }
            worker.note_broken_keys(&created, &mut harvest)?;
            let keys = worker.keys_of(&created, &[]);
            let mut adding_keys = None;
            if !keys.is_empty() {
                board.await_parents(unit)?;
                adding_keys = Some(lock(&worker.run.adding_keys));
                worker.add_keys(&keys, &mut harvest)?;
            }
            worker.read_back_unpublished(&created, &[], &mut harvest).map(|()| adding_keys)
        });
        let committed = adding_keys.and_then(|_adding_keys| self.commit(all, harvest));
        let released = merger.release(self);
        committed.and(released)?;

        guard.release(self.session()?)?;
        swaps.into_values().try_for_each(|swap| swap.release(self.session()?))?;
        if unit.migrates {
            plan.migration.end(self.session()?)?;
        }
        // Where DDL commits by itself, the counters wait until the rows are safe.
        if plan.needs_staging { self.tidy_counters(&[merged, existing].concat()) } else { Ok(()) }
    }

    fn empty(&mut self, jobs: &[usize]) -> Result<()> {
        let plan = self.run.plan;
        for job in jobs.iter().rev().map(|&job| &plan.jobs[job]).filter(|job| matches!(job.action, Action::Replace)) {
            let name = &job.target.name;
            let target = self.session()?;
            let deleted = own_rows(target, &plan.sql, name).map(|rows| delete_rows(&rows)).and_then(|deletion| {
                tracing::debug!("{deletion}");
                target.safeguards().empty(target, name, &deletion)
            });
            deleted.map_err(|error| error.within(format_args!("cannot empty {name}")).in_table(name))?;
        }
        Ok(())
    }

    fn advance_counters(&mut self, jobs: &[usize]) -> Result<()> {
        advance_all(self.target.sql_session()?, self.run, jobs)
    }

    pub fn tidy_counters(&mut self, jobs: &[usize]) -> Result<()> {
        let run = self.run;
        self.tidy(|target| advance_all(target, run, jobs))
    }
}

fn advance_all(target: &mut dyn SqlSession, run: &Run<'_>, jobs: &[usize]) -> Result<()> {
    let plan = run.plan;
    jobs.iter()
        .map(|&job| &plan.jobs[job])
        .try_for_each(|job| advance_counters(target, &plan.sql, job, &job.target.name, &run.options.findings))
}
