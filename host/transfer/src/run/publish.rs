//! The one step at which tables change, and finding out how it went if its answer is lost.

use std::thread;
use std::time::Duration;

use typehop_connector::SqlSession;
use typehop_findings::{Code, Error, Result};

use super::board::Status;
use super::harvest::Harvest;
use super::worker::{Run, Worker};

const MOST_ASKS: u32 = 15;
const BETWEEN_ASKS: Duration = Duration::from_millis(200);

/// Asked on a new connection: whether the step took effect. `None` while that cannot be told.
pub(super) type Confirm<'a> = &'a dyn Fn(&mut dyn SqlSession) -> Result<Option<bool>>;

impl Worker<'_> {
    /// Commits the open transaction, or rolls it back.
    pub fn commit(&mut self, jobs: &[usize], harvest: Harvest) -> Result<()> {
        let safeguards = self.session()?.safeguards();
        let committed = safeguards.commit_mark(self.session()?).and_then(|mark| {
            let confirm = mark.map(|mark| move |target: &mut dyn SqlSession| safeguards.was_committed(target, &mark));
            self.publish(
                jobs,
                harvest,
                |worker| worker.session()?.commit(),
                confirm.as_ref().map(|confirm| confirm as Confirm),
            )
        });
        committed.inspect_err(|_| self.roll_back())
    }

    /// If the server refuses `step`, the tables are as they were.
    pub fn publish(
        &mut self,
        jobs: &[usize],
        harvest: Harvest,
        step: impl FnOnce(&mut Self) -> Result<()>,
        confirm: Option<Confirm<'_>>,
    ) -> Result<()> {
        let Run { options, board, rejects, .. } = self.run;
        let findings = &options.findings;
        for plain in harvest.findings.iter().filter(|it| it.code == Code::ComputationLeftOut) {
            findings.withdraw_notes(|note| {
                note.code == Code::ColumnComputed && note.table == plain.table && note.column == plain.column
            });
        }
        let (blockers, others): (Vec<_>, Vec<_>) =
            harvest.findings.into_iter().partition(|it| findings.would_block(it));
        let own_tables = Vec::from_iter(blockers.iter().map(|it| it.table.clone()));
        findings.extend(blockers);
        self.check_blockers(jobs)?;
        // What these tables would do to another one stops them too.
        if !own_tables.is_empty() {
            findings.check_but(|table| !own_tables.iter().flatten().any(|own| own == table))?;
        }
        self.claim_new_tables(jobs)?;
        // The rejected rows go first, so that no failure can leave them nowhere.
        let added = rejects.keep(harvest.rejected)?;
        let outcome = options.interrupt().shielded(|| {
            board.start_publishing(jobs, options.interrupt())?;
            step(self)
        });
        let took_effect = match &outcome {
            Ok(()) => Some(true),
            Err(error) if error.is_unanswered() => confirm.and_then(|confirm| self.find_out(confirm)),
            Err(_) => Some(false),
        };
        match took_effect {
            Some(true) => {
                findings.extend(others);
                board.set_status(jobs, Status::Finished);
                self.unnoted.extend(harvest.marks);
            }
            Some(false) => {
                rejects.take_back(added);
                board.set_status(jobs, Status::Failed);
            }
            None => {}
        }
        // The run's turn went with the connection, so it goes on only if it has nothing more to write.
        let is_complete = || board.report().tables.iter().all(|table| table.status == Status::Finished);
        outcome.or_else(|error: Error| if is_complete() { Ok(()) } else { Err(error) })
    }

    fn find_out(&mut self, confirm: Confirm<'_>) -> Option<bool> {
        self.target = (self.run.open_target)().ok()?;
        for _ in 0..MOST_ASKS {
            if let Some(took_effect) = confirm(self.session().ok()?).ok()? {
                return Some(took_effect);
            }
            thread::sleep(BETWEEN_ASKS);
        }
        None
    }
}
