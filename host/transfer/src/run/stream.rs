//! Reads and converts on one thread while another writes.

use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::thread;
use std::time::Duration;

use typehop_connector::Connector;
use typehop_environment::{Event, Interrupt};
use typehop_findings::{Code, Error, Result};
use typehop_plugin::Kind;
use typehop_schema::Table;
use typehop_values::Batch;

use super::harvest::Harvest;
use super::options::RunOptions;
use super::outlet::Outlet;
use super::rejects::check_rejects;
use super::source::read_rows;
use crate::job::Job;
use crate::sieve::Sieve;
use crate::tally::Tally;

/// Enough to even out the two ends' pace, and few enough to keep memory flat.
const BATCHES_IN_FLIGHT: usize = 3;
/// How often a writer that waits for a silent source looks for an interrupt.
const POLL: Duration = Duration::from_millis(200);

/// What became of a job's rows.
#[derive(Clone, Default)]
pub(super) struct RowCounts {
    pub sent: u64,
    /// By the target's own count, if it gives one.
    pub stored: u64,
    pub rejected: u64,
    /// For each column.
    pub nulled: Vec<u64>,
}

impl RowCounts {
    /// Whether the target has every row and value as the source has it.
    pub fn are_whole(&self) -> bool {
        self.rejected == 0 && self.nulled.iter().all(|nulled| *nulled == 0)
    }
}

/// Moves a job's rows into `table`, and leaves it to the caller to publish them.
pub(super) fn stream(
    source: &mut dyn Connector,
    mut target: Outlet<'_>,
    table: &Table,
    mut sieve: Sieve<'_>,
    harvest: &mut Harvest,
    options: &RunOptions,
    rejected_beside: u64,
) -> Result<RowCounts> {
    let caller = &options.caller;
    let job = sieve.job;
    let (sender, receiver) = sync_channel(BATCHES_IN_FLIGHT);
    let cancel_source = source.canceller();
    let source = source.source()?;
    let interrupt = &*caller.interrupt;
    let mut tally = Tally::new(job);

    let read = || {
        let mut own_error = None;
        let mut rejected = rejected_beside;
        let outcome = read_rows(job, source, options, &mut |batch| {
            let sifted = interrupt.check().and_then(|()| sieve.sift(&batch));
            let sifted = sifted.inspect_err(|error| own_error = Some(error.clone()))?;
            for (&row, rejection) in &sifted.rejected {
                harvest.rejected.add(job, &batch, row, rejection)?;
            }
            tally.add(&batch, &sifted);
            rejected += sifted.rejected.len() as u64;
            check_rejects(job, rejected, options).inspect_err(|error| own_error = Some(error.clone()))?;
            let kept = sieve.kept(sifted);
            caller.tell(Event::Rows { table: job.target.name.to_string(), rows: batch.rows as u64 });
            if kept.rows == 0 { Ok(()) } else { sender.send(Ok(kept)).map_err(|_| Error::failed("the target stopped")) }
        });
        let reading = |error: Error| error.within(format_args!("cannot read {}", job.source.table.name));
        let outcome = outcome.map_err(|error| own_error.unwrap_or_else(|| reading(error)));
        if let Err(error) = &outcome {
            _ = sender.send(Err(error.clone()));
        }
        drop(sender);
        outcome
    };
    let stored = thread::scope(|scope| {
        let reader = scope.spawn(read);
        let mut source_failed = false;
        let mut batches = arriving(receiver, interrupt).inspect(|batch| source_failed |= batch.is_err());
        let written = target.write(table, &job.target_fields(), &mut batches);
        drop(batches);
        if written.is_err() && !reader.is_finished() {
            if !source_failed && !options.keep_going {
                cancel_source();
            }
            // A silent source may never let go, and the target's locks and journal must not wait for it.
            _ = interrupt.check();
            target.give_up();
        }
        let read = reader.join().unwrap_or_else(|_| Err(Error::failed("reading stopped on a fault in typehop")));
        match written {
            Err(error) if !source_failed => {
                Err(advised_on_labels(job, error).within(format_args!("cannot write {}", job.target.name)))
            }
            written => read.and(written),
        }
    })?;
    Ok(RowCounts { stored, ..reap(tally, harvest) })
}

/// What the policies did to the rows that were read, none of which is yet counted as stored.
pub(super) fn reap(tally: Tally<'_>, harvest: &mut Harvest) -> RowCounts {
    let rejected = tally.by_column(Code::RowsRejected).sum();
    let nulled = tally.by_column(Code::ValuesNulled).collect();
    let counts = RowCounts { sent: tally.rows_read - rejected, stored: 0, rejected, nulled };
    harvest.findings.extend(tally.into_findings());
    counts
}

/// An enum that became a text has a check of its labels.
fn advised_on_labels(job: &Job, mut error: Error) -> Error {
    let enums = || job.columns.iter().filter(|pair| pair.source.reading.domain.kind == Kind::Enum);
    let broken = job.target.checks.iter().find_map(|check| {
        let name = check.name.as_ref().filter(|name| error.message.contains(*name))?;
        Some((name, &enums().find(|pair| check.condition.columns == [pair.target.name.as_str()])?.source.name))
    });
    if let Some((check, column)) = broken {
        error.hints = vec![format!(
            "if enum column {column} has gained a label, check {check} lacks it; ⟨option:evolve⟩ adds it to a check \
             that typehop made"
        )];
    }
    error
}

fn arriving(receiver: Receiver<Result<Batch>>, interrupt: &Interrupt) -> impl Iterator<Item = Result<Batch>> {
    std::iter::from_fn(move || {
        loop {
            match receiver.recv_timeout(POLL) {
                Ok(batch) => return Some(batch),
                Err(RecvTimeoutError::Disconnected) => return None,
                Err(RecvTimeoutError::Timeout) if interrupt.is_raised() => return Some(Err(Interrupt::error())),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    })
}
