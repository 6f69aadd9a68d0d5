//! Tables for a sink that writes each one whole. It needs no statement: the commit makes them appear.

use typehop_findings::Result;

use super::harvest::Harvest;
use super::worker::Worker;

impl Worker<'_> {
    pub fn write_whole(&mut self, jobs: &[usize]) -> Result<()> {
        let mut harvest = Harvest::default();
        let plan = self.run.plan;
        let written = jobs
            .iter()
            .try_for_each(|&job| self.stream(job, &plan.jobs[job], &plan.jobs[job].target, &mut harvest).map(drop));
        let published =
            written.and_then(|()| self.publish(jobs, harvest, |worker| worker.target.sink()?.commit(), None));
        published.map_err(|error| self.run.options.interrupt().explain(error)).inspect_err(|_| self.roll_back())
    }
}
