//! What a sync or a resumed copy leaves in the target for the next run.

use typehop_connector::object_query;
use typehop_findings::{Code, Finding, Findings, Result};
use typehop_schema::TableName;
use typehop_types::server::merging::ROW_STAMP;

use super::harvest::Harvest;
use super::staging::drop_abandoned;
use super::worker::{Run, Worker};
use crate::job::Action;
use crate::merge::Ranges;
use crate::modes::Mode;
use crate::plan::Unit;
use crate::progress::{Marks, SYNCED, origin};

impl Worker<'_> {
    /// Before any table is made.
    pub fn prepare_claims(&mut self) -> Result<()> {
        let Run { plan, progress: Some(progress), .. } = self.run else { return Ok(()) };
        let made = if plan.resume { progress.make_table(self.session()?) } else { Ok(()) };
        made.map_err(|error| error.within("⟨option:resume⟩ cannot note its progress in the target"))
    }

    /// Just before these appear, so that a later run takes them for this copy's, and takes no other table for that.
    pub fn claim_new_tables(&mut self, jobs: &[usize]) -> Result<()> {
        let Run { plan, progress: Some(progress), .. } = self.run else { return Ok(()) };
        for job in
            jobs.iter().map(|&job| &plan.jobs[job]).filter(|job| plan.resume && matches!(job.action, Action::Create(_)))
        {
            let origin = origin(self.source.of(job), &job.source)?;
            self.execute(progress.claiming(&job.target.name, origin))?;
        }
        Ok(())
    }

    fn claim(&mut self, jobs: impl Iterator<Item = usize>) -> Result<()> {
        let Run { plan, progress: Some(progress), .. } = self.run else { return Ok(()) };
        for job in jobs.map(|job| &plan.jobs[job]).filter(|_| plan.resume) {
            let origin = origin(self.source.of(job), &job.source)?;
            progress.claim(self.session()?, &job.target.name, origin)?;
        }
        Ok(())
    }

    /// For a new table that is complete, and that nobody else can have written yet.
    pub fn mark_new_table(&mut self, position: usize, under: &TableName, harvest: &mut Harvest) -> Result<()> {
        let Run { plan, board, .. } = self.run;
        let job = &plan.jobs[position];
        let is_looked_at_again = plan.mode == Mode::Sync || plan.resume && board.waiting_units() > 0;
        if !is_looked_at_again || object_query(plan.sql.mapper(), ROW_STAMP).is_none() || board.has_left_out(position) {
            return Ok(());
        }
        let Some(mut ranges) = Ranges::of(job, self.source.of(job), &plan.sql, &Marks::default())? else {
            return Ok(());
        };
        let unsettled =
            ranges.unsettled(self.source.of(job).sql_session()?, (self.target.sql_session()?, under), &[])?;
        harvest.marks.extend(unsettled.map(|unsettled| (position, unsettled.marks)));
        Ok(())
    }

    /// Once a unit is published. Its rows are safe, so what cannot be noted only costs the next run time.
    pub fn note_progress(&mut self, unit: &Unit) -> Result<()> {
        let Run { plan, options, progress: Some(progress), .. } = self.run else { return Ok(()) };
        for (position, marks) in std::mem::take(&mut self.unnoted) {
            let job = &plan.jobs[position];
            match progress.set_marks(self.session()?, &job.target.name, SYNCED, &marks) {
                Err(error) if error.is_unanswered() => return Err(error),
                Err(error) => {
                    let message = format!("the next sync will read it whole: {}", error.message);
                    options.findings.add(Finding::new(Code::StateNotKept, message).table(&job.source.table.name));
                }
                Ok(()) => {}
            }
        }
        for &job in unit.jobs.iter().filter(|_| !plan.resume) {
            // The state table may be another user's.
            _ = progress.disclaim(self.session()?, &plan.jobs[job].target.name);
        }
        self.claim(unit.jobs.iter().copied().filter(|&job| matches!(plan.jobs[job].action, Action::Replace)))
    }

    /// From then on the tables are the user's, and no rerun may write to them.
    pub fn forget_progress(&mut self) -> Result<()> {
        let Run { plan, progress: Some(progress), .. } = self.run else { return Ok(()) };
        drop_abandoned(plan, self.session()?, false, &Findings::default())?;
        progress.forget(self.session()?, plan.jobs.iter().map(|job| &job.target.name))
    }
}
