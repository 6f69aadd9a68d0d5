//! Other processes move a table's slices, each into a place of its own that it replaces. So a task that is run twice
//! writes no row twice, and the target changes only when this process commits.

use typehop_findings::{Error, Result};
use typehop_schema::TableName;

use super::harvest::Harvest;
use super::stream::RowCounts;
use super::worker::{Run, Worker};
use crate::job::Job;
use crate::slices::{Slicing, Spread, Task};

impl Worker<'_> {
    pub fn stock_by_slices(&mut self, position: usize, spread: &Spread) -> Result<()> {
        let Run { plan, options, open_source, .. } = self.run;
        let job = &plan.jobs[position];
        let mut slicing = Slicing::of(spread, self.source.of(job), &job.source, false, &options.findings)?;
        let mut tasks = Vec::new();
        for slice in &slicing.slices {
            let written = self.add_depot(position)?;
            let table = Some(quoted(&written.target.name));
            tasks.push(Task { slice: slice.clone(), table, file: None, skipped: skipped(&written) });
        }
        let rows = slicing.run(spread, &tasks, open_source, &options.findings)?;
        let counts = RowCounts { sent: rows, stored: rows, ..RowCounts::default() };
        self.depots.entry(position).and_modify(|depot| depot.counts = counts.clone());
        self.run.count(position, job, &counts)
    }

    pub fn write_by_slices(&mut self, position: usize, spread: &Spread) -> Result<()> {
        let Run { plan, options, open_source, .. } = self.run;
        let job = &plan.jobs[position];
        let mut slicing = Slicing::of(spread, self.source.of(job), &job.source, false, &options.findings)?;
        let files = self.target.sink()?.stage_parts(slicing.slices.len())?;
        let task = |(slice, file)| Task { slice, file: Some(file), ..Task::default() };
        let tasks = Vec::from_iter(slicing.slices.clone().into_iter().zip(files).map(task));
        let published = slicing.run(spread, &tasks, open_source, &options.findings).and_then(|rows| {
            self.run.count(position, job, &RowCounts { sent: rows, stored: rows, ..RowCounts::default() })?;
            self.publish(&[position], Harvest::default(), |worker| worker.target.sink()?.commit(), None)
        });
        published.inspect_err(|_: &Error| self.roll_back())
    }
}

/// As ⟨option:into⟩ takes it.
fn quoted(table: &TableName) -> String {
    let parts = table.schema.iter().chain([&table.name]);
    Vec::from_iter(parts.map(|part| format!("\"{}\"", part.replace('"', "\"\"")))).join(".")
}

fn skipped(job: &Job) -> Vec<String> {
    let names = job.source.table.columns.iter().map(|column| column.name.clone());
    names.filter(|name| job.columns.iter().all(|pair| pair.source.name != *name)).collect()
}
