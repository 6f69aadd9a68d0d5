//! The connections of a run that has several jobs: a worker for each table at a time, and lanes for the large ones.

use typehop_connector::Connector;
use typehop_findings::{Code, Finding, Result};

use super::source::SourceSnapshot;
use super::worker::{Run, Worker};
use crate::job::{Action, Job};
use crate::lanes::{Lanes, Open};
use crate::source_table::MANY_ROWS;

/// The first has the connections that made the plan.
pub(super) fn gather<'a>(
    run: &'a Run<'a>,
    mut source: SourceSnapshot,
    mut target: Box<dyn Connector>,
    open_source: Open<'_>,
) -> Result<Vec<Worker<'a>>> {
    let Run { plan, options, board, .. } = run;
    let wanted = options.jobs.min(board.waiting_units()).max(1);
    let more_workers = if target.sink()?.takes_several_writers() { wanted - 1 } else { 0 };
    let mut more_lanes = 0;
    for job in plan.jobs.iter().filter(|job| options.jobs > 1 && !job.source.table.primary_key.is_empty()) {
        if more_lanes == 0 && job.source.size(source.of(job))? >= Some(MANY_ROWS) {
            more_lanes = options.jobs - 1;
        }
    }
    let mut helpers = source.helpers(plan, more_workers + more_lanes, open_source)?;
    let idle = helpers.split_off(more_workers.min(helpers.len()));
    let readers = idle.len() + 1;
    let mut sources = vec![source];
    sources.extend(helpers.into_iter().map(SourceSnapshot::plain));
    if !idle.is_empty() {
        let lanes = Lanes::new(idle, plan.jobs.iter().filter(|job| needs_order(job)).map(|job| &job.source.table.name));
        sources = sources.into_iter().map(|source| source.in_lanes(&lanes)).collect();
    }
    // A server that has no more connections to give is no reason to stop.
    let more_targets = Vec::from_iter((1..sources.len()).map_while(|_| (run.open_target)().ok()));
    let targets = [target].into_iter().chain(more_targets);
    let workers =
        Vec::from_iter(sources.into_iter().zip(targets).map(|(source, target)| Worker::new(run, source, target)));
    if workers.len() < wanted {
        let why = "no more can share the source's snapshot, or write to the target";
        options.findings.add(Finding::new(Code::OneJob, format!("{} of {wanted} jobs run: {why}", workers.len())));
    } else if readers <= more_lanes {
        let message =
            format!("{readers} of {} jobs read a large table: no more can share the source's snapshot", options.jobs);
        options.findings.add(Finding::new(Code::OneJob, message));
    }
    Ok(workers)
}

/// A gate keeps the first of two rows that collide, and a table that points at itself may need its parents first.
pub(super) fn needs_order(job: &Job) -> bool {
    job.gate.is_some() || job.points_at_itself() && !matches!(job.action, Action::Create(_))
}
