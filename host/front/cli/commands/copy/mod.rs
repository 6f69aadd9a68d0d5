//! `typehop copy`: move tables, or say which value would not arrive.

mod preview;
mod summary;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::Args;
use typehop::copy::{Copied, Mode};
use typehop::{Code, CopyRequest, Error, Event, Report, Result};

use crate::flags::{ModeFlag, MoveFlags, SliceFlags};
use crate::front::Front;
use crate::signals::cancel_on_signal;
use crate::terminal::progress::RowsBar;

#[derive(Args)]
#[command(after_help = "Examples:
  typehop copy shop.db postgresql://localhost/shop --verify
  typehop copy mariadb://localhost/shop shop.db --table 'order*' --on-misfit text --dry-run
  typehop copy @live @reports --query 'SELECT * FROM orders WHERE paid' --into paid --mode replace")]
pub struct Arguments {
    #[command(flatten)]
    mode: ModeFlag,
    /// Go on from where the same command stopped, and leave what it would need to; give it to the first run too
    #[arg(long)]
    resume: bool,
    #[command(flatten)]
    slicing: SliceFlags,
    #[command(flatten)]
    moving: MoveFlags,
}

pub fn run(front: &Front, arguments: Arguments) -> Result<()> {
    cancel_on_signal(&front.control);
    let is_dry_run = arguments.moving.dry_run;
    let mut request = CopyRequest { mode: arguments.mode.mode(), resume: arguments.resume, ..arguments.moving.into() };
    (request.slices, request.source.slice) = (arguments.slicing.slices, arguments.slicing.slice);
    if is_dry_run { preview(front, &request) } else { copy(front, &request) }
}

pub(super) fn preview(front: &Front, request: &CopyRequest) -> Result<()> {
    let mut report = front.engine.preview_copy(request, &front.control);
    let Some(preview) = &report.result else {
        // With no plan, the document is that of any copy that could not start.
        return front.conclude(Report {
            result: Some(Copied::default()),
            findings: report.findings,
            error: report.error,
        });
    };
    if !front.json {
        if request.mode == Mode::Sync { preview::print_changes(preview) } else { preview::print(preview) }?;
        // The preview has the alterations in it.
        report.findings.retain(|finding| finding.code != Code::TableAltered);
    }
    front.conclude(report)
}

pub(super) fn copy(front: &Front, request: &CopyRequest) -> Result<()> {
    // The rows go to stdout, so nothing else may.
    let is_piped = request.target.location == "-" && !crate::piped::is_on();
    if is_piped && (front.json || request.verify) {
        let error = Error::usage("--json and --verify do not go with rows on stdout").hint("copy to a file");
        return front.conclude(Report { result: Some(Copied::default()), ..Report::failed(error) });
    }
    let (report, has_begun) = copy_in_view(front, request, front.shows_progress && !is_piped);
    if front.control.output_was_closed() {
        return Ok(());
    }
    if let Some(copied) = &report.result
        && has_begun
        && !front.json
    {
        front.findings.show_report(&report);
        if is_piped {
            summary::totals(copied).iter().for_each(|line| tracing::info!("{line}"));
        } else {
            summary::print(copied, &report.findings)?;
        }
    }
    front.conclude(report)
}

/// Gives the report, and whether the copy began to write.
fn copy_in_view(front: &Front, request: &CopyRequest, shows_progress: bool) -> (Report<Copied>, bool) {
    let bar = Arc::new(RowsBar::default());
    let has_begun = Arc::new(AtomicBool::new(false));
    let control = front.control.clone().on_event({
        let printer = front.findings.clone();
        let bar = Arc::clone(&bar);
        let has_begun = Arc::clone(&has_begun);
        move |event| {
            if let Event::Planned { findings, .. } = &event {
                // Before the rows move, so that the user can still stop it.
                printer.show(findings);
                has_begun.store(true, Ordering::Relaxed);
            }
            if shows_progress {
                bar.follow(&event);
            }
        }
    });
    let report = front.engine.copy(request, &control);
    bar.clear();
    (report, has_begun.load(Ordering::Relaxed))
}
