//! Moving tables.

mod copied;
pub(crate) mod planning;
mod preview;
mod request;

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

pub use copied::{Copied, CopiedTable};
use planning::Planned;
pub use preview::{ChangedTable, CopyPreview, PlannedTable, PreviewedTable, TableChanges};
pub use request::CopyRequest;
use typehop_connector::Role;
use typehop_environment::Event;
use typehop_findings::{Code, Error, Result};
use typehop_transfer::{self as transfer, Board, Failure, Job, Plan, RunConnections, RunOptions};
pub use typehop_transfer::{MigrationOutcome, Mode, OnMisfit, RowChanges, Status};

use crate::call::Call;
use crate::request::left_out;
use crate::{Control, Engine, Report, spreading};

const FOUND_BY_ASSESS: [Code; 4] = [Code::Misfit, Code::RowsRefused, Code::Orphans, Code::TooManyRejects];

/// A copy that has begun to write.
struct Underway {
    plan: Plan,
    board: Board,
}

impl Engine {
    /// Moves tables, and checks every value. The report always has a result, which says what became of each table.
    pub fn copy(&self, request: &CopyRequest, control: &Control) -> Report<Copied> {
        let call = Call::new(self, control, request.strictness.policy());
        let underway = Arc::new(OnceLock::new());
        let outcome = call.supervise({
            let request = request.clone();
            let underway = Arc::clone(&underway);
            move |call| run(call, &request, &underway)
        });
        match underway.get() {
            Some(underway) => report_run(&call, request, underway, outcome),
            None => call.report(Some(Copied::default()), outcome),
        }
    }

    /// Makes the target's tables equal to the source's, by writing only the rows that differ. It is a copy in
    /// [`Mode::Sync`], whatever the request's mode.
    pub fn sync(&self, request: &CopyRequest, control: &Control) -> Report<Copied> {
        self.copy(&CopyRequest { mode: Mode::Sync, ..request.clone() }, control)
    }

    /// What [`Engine::copy`] would do, and whether it would stop before writing. Nothing is changed.
    /// For a sync or an upsert the rows are compared, and counted.
    pub fn preview_copy(&self, request: &CopyRequest, control: &Control) -> Report<CopyPreview> {
        let call = Call::new(self, control, request.strictness.policy());
        let request = request.clone();
        let previewed = call.supervise(move |call| {
            request.check(call)?;
            let Planned { plan, mut source, mut target, .. } = planning::plan(call, &request, Role::Preview)?;
            let mut preview = CopyPreview::new(&call.wording, &plan);
            if request.merges() {
                let changes = transfer::forecast(
                    &plan,
                    source.as_mut(),
                    target.as_mut(),
                    &call.findings,
                    &call.caller.interrupt,
                )?;
                preview.tables.iter_mut().zip(changes).for_each(|(table, changes)| table.changes = changes);
            }
            Ok((preview, plan.migration.halt))
        });
        match previewed {
            Ok((preview, Some(halt))) => call.report(Some(preview), Err(halt)),
            Ok((preview, None)) => call.report(Some(preview), call.findings.check()),
            Err(error) => call.report(None, Err(error)),
        }
    }
}

fn run(call: &Call, request: &CopyRequest, underway: &OnceLock<Underway>) -> Result<()> {
    request.check(call)?;
    if request.target.location == "-" && request.verify {
        return Err(Error::usage("⟨option:verify⟩ does not go with rows on stdout").hint("copy to a file"));
    }
    let Planned { from, to, source, target, turn: _turn, plan } = planning::plan(call, request, Role::Target)?;
    check_slices(request, &plan, to.registration.takes_file_options())?;
    // Nothing is altered for rows that a blocker may keep out.
    let goes_on = request.keep_going && plan.migration.statements().is_empty();
    let tables = HashSet::<String>::from_iter(plan.jobs.iter().flat_map(Job::names));
    call.findings.check_but(|table| goes_on && tables.contains(table))?;
    call.caller.tell(Event::Planned {
        tables: plan.jobs.len(),
        estimated_rows: plan.jobs.iter().filter_map(|job| job.source.table.estimated_rows).reduce(u64::saturating_add),
        findings: call.wording.findings(call.findings.list()),
    });
    let Underway { plan, board, .. } = underway.get_or_init(|| Underway { board: Board::new(&plan), plan });
    let ends = RunConnections { source, target, open_source: &|| call.open(&from), open_target: &|| call.open(&to) };
    let options = RunOptions {
        jobs: request.jobs.get().into(),
        // Each slice is compared where it waits, which does not show what a trigger makes of it.
        verify: request.verify && (request.slices.is_none() || plan.meets_triggers()),
        rejects: request.rejects_file().into(),
        max_rejects: request.max_rejects,
        keep_going: request.keep_going,
        spread: request.slices.map(|slices| spreading::spread(call, &from, slices)),
        findings: call.findings.clone(),
        caller: call.caller.clone(),
    };
    transfer::run(plan, ends, &options, board);
    Ok(())
}

fn check_slices(request: &CopyRequest, plan: &Plan, is_to_files: bool) -> Result<()> {
    if request.source.slice.is_some()
        && !is_to_files
        && plan.jobs.iter().any(|job| matches!(job.action, transfer::Action::Create(_)))
    {
        return Err(Error::failed("the table for this slice is gone, so its run is over"));
    }
    if request.slices.is_none() {
        return Ok(());
    }
    let is_by_values = request.on_misfit == OnMisfit::Text && is_to_files;
    if request.merges() || request.resume || request.on_misfit == OnMisfit::Reject || is_by_values {
        return Err(Error::usage(
            "slices cannot be merged or resumed, set rows aside, or choose a file's types by their values",
        )
        .hint("use the modes create, append or replace, with the policies stop or null"));
    }
    if !request.target.file.partition_by.is_empty() {
        return Err(Error::usage("⟨option:partition-by⟩ does not go with slices, each of which is one file")
            .hint("leave it out"));
    }
    spreading::one_table(plan.jobs.len())
}

/// `outcome` is an error if the run was given up on, and has not ended by itself.
fn report_run(call: &Call, request: &CopyRequest, underway: &Underway, outcome: Result<()>) -> Report<Copied> {
    let Underway { plan, board } = underway;
    let run = board.report();
    call.findings.extend(run.doubts(plan));
    if run.failures.len() > 1 || run.error.is_some() || outcome.is_err() {
        call.findings.extend(run.failures.iter().map(Failure::finding));
    }
    let outcome = run.error.clone().map_or(outcome, Err);
    let mut outcome = outcome.and(Failure::sum_up(&run.failures).map_or(Ok(()), Err));
    let is_about_rows = |error: &Error| error.finding.as_ref().is_some_and(|it| FOUND_BY_ASSESS.contains(&it.code));
    if run.error.iter().chain(run.failures.iter().map(|failure| &failure.error)).any(is_about_rows) {
        outcome = outcome.map_err(|error| error.hint("`typehop assess` counts all such rows, and can write the mend"));
    }
    let has = |status| run.tables.iter().any(|table| table.status == status);
    if has(Status::Finished) && (has(Status::Failed) || has(Status::NotStarted)) {
        let hint = match request.mode {
            Mode::Create if !request.resume => {
                Some("the finished tables stay: run it again with ⟨option:resume⟩, or ⟨option:exclude⟩ them")
            }
            Mode::Append => Some("the finished tables stay: ⟨option:exclude⟩ them from the next run"),
            _ => None,
        };
        outcome = outcome.map_err(|error| hint.into_iter().fold(error, Error::hint));
    }
    // The run may have found more than the plan did.
    let outcome = outcome.and(left_out::write(call, request.left_out.as_deref(), &plan.objects));
    let left_out = &plan.objects.left_out_after(&call.findings.list());
    call.report(Some(Copied::new(call, plan, &run, request, left_out)), outcome)
}
