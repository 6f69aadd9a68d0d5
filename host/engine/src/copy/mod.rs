//! Moving tables.

mod copied;
mod planning;
mod preview;
mod request;

use std::sync::{Arc, OnceLock};

pub use copied::{Copied, CopiedTable};
use planning::Planned;
pub use preview::{ChangedTable, CopyPreview, PlannedTable, PreviewedTable, TableChanges};
pub use request::CopyRequest;
use typehop_connector::Role;
use typehop_environment::Event;
use typehop_findings::{Error, Result};
use typehop_transfer::{self as transfer, Board, Plan, RunConnections, RunOptions};
pub use typehop_transfer::{MigrationOutcome, Mode, OnMisfit, Status};

use crate::call::Call;
use crate::request::left_out;
use crate::{Control, Engine, Report};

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

    /// What [`Engine::copy`] would do, and whether it would stop before writing. Nothing is changed.
    pub fn preview_copy(&self, request: &CopyRequest, control: &Control) -> Report<CopyPreview> {
        let call = Call::new(self, control, request.strictness.policy());
        let request = request.clone();
        let previewed = call.supervise(move |call| {
            request.check(call)?;
            let Planned { plan, .. } = planning::plan(call, &request, Role::Preview)?;
            Ok((CopyPreview::new(&call.wording, &plan), plan.migration.halt))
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
    call.findings.check()?;
    call.caller.tell(Event::Planned {
        tables: plan.jobs.len(),
        estimated_rows: plan.jobs.iter().map(|job| job.source.table.estimated_rows).sum(),
        findings: call.wording.findings(call.findings.list()),
    });
    let Underway { plan, board, .. } = underway.get_or_init(|| Underway { board: Board::new(&plan), plan });
    let ends = RunConnections { source, target, open_source: &|| call.open(&from), open_target: &|| call.open(&to) };
    let options = RunOptions {
        jobs: request.jobs.get().into(),
        verify: request.verify,
        rejects: request.rejects_file().into(),
        findings: call.findings.clone(),
        caller: call.caller.clone(),
    };
    transfer::run(plan, ends, &options, board);
    Ok(())
}

/// `outcome` is an error if the run was given up on, and has not ended by itself.
fn report_run(call: &Call, request: &CopyRequest, underway: &Underway, outcome: Result<()>) -> Report<Copied> {
    let Underway { plan, board } = underway;
    let run = board.report();
    call.findings.extend(run.doubts(plan));
    let mut outcome = run.error.clone().map_or(outcome, Err);
    let has = |status| run.tables.iter().any(|table| table.status == status);
    if has(Status::Finished) && (has(Status::Failed) || has(Status::NotStarted)) && request.mode != Mode::Replace {
        outcome =
            outcome.map_err(|error| error.hint("the finished tables stay: ⟨option:exclude⟩ them from the next run"));
    }
    // The run may have found more than the plan did.
    let outcome = outcome.and(left_out::write(call, request.left_out.as_deref(), &plan.objects));
    let left_out = &plan.objects.left_out_after(&call.findings.list());
    call.report(Some(Copied::new(call, plan, &run, request.rejects_file(), left_out)), outcome)
}
