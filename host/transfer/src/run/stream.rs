//! Reads and converts on one thread while another writes.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::thread;
use std::time::Duration;

use typehop_connector::{Connector, Sink};
use typehop_environment::{Caller, Event, Interrupt};
use typehop_findings::{Code, Error, Finding, Result};
use typehop_plugin::Kind;
use typehop_schema::Table;
use typehop_values::Batch;

use super::harvest::Harvest;
use crate::job::Job;
use crate::sieve::{Sieve, sample_of};

/// Enough to even out the two ends' pace, and few enough to keep memory flat.
const BATCHES_IN_FLIGHT: usize = 3;
/// How often a writer that waits for a silent source looks for an interrupt.
const POLL: Duration = Duration::from_millis(200);

/// What became of a job's rows.
pub(super) struct RowCounts {
    pub sent: u64,
    /// By the target's own count, if it gives one.
    pub stored: u64,
    pub rejected: u64,
    /// For each column.
    pub nulled: Vec<u64>,
}

/// Moves a job's rows into `table`, and leaves it to the caller to publish them.
pub(super) fn stream(
    source: &mut dyn Connector,
    target: &mut dyn Sink,
    table: &Table,
    mut sieve: Sieve<'_>,
    harvest: &mut Harvest,
    caller: &Caller,
) -> Result<RowCounts> {
    let job = sieve.job;
    let (sender, receiver) = sync_channel(BATCHES_IN_FLIGHT);
    let cancel_source = source.canceller();
    let source = source.source()?;
    let interrupt = &*caller.interrupt;
    let mut tally = Tally { job, rows_read: 0, findings: BTreeMap::new() };

    let read = || {
        let mut own_error = None;
        let outcome = job.source.read(source, &job.source_fields(), &mut |batch| {
            let sifted = interrupt.check().and_then(|()| sieve.sift(&batch));
            let sifted = sifted.inspect_err(|error| own_error = Some(error.clone()))?;
            for &(column, row) in &sifted.nulled {
                tally.add(Code::ValuesNulled, column, &batch, row);
            }
            for (&row, rejection) in &sifted.rejected {
                harvest.rejected.add(job, &batch, row, rejection)?;
                tally.add(Code::RowsRejected, rejection.column, &batch, row);
            }
            tally.rows_read += batch.rows;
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
            if !source_failed {
                cancel_source();
            }
            // A silent source may never let go, and the target's locks and journal must not wait for it.
            _ = interrupt.check();
            _ = target.rollback();
        }
        let read = reader.join().unwrap_or_else(|_| Err(Error::failed("reading stopped on a fault in typehop")));
        match written {
            Err(error) if !source_failed => {
                Err(advised_on_labels(job, error).within(format_args!("cannot write {}", job.target.name)))
            }
            written => read.and(written),
        }
    })?;
    let counts = tally.counts(stored);
    harvest.findings.extend(tally.into_findings());
    Ok(counts)
}

/// An enum that became a text has a check of its labels, which does not follow the source's.
fn advised_on_labels(job: &Job, mut error: Error) -> Error {
    let enums = || job.columns.iter().filter(|pair| pair.source.reading.domain.kind == Kind::Enum);
    let broken = job.target.checks.iter().find_map(|check| {
        let name = check.name.as_ref().filter(|name| error.message.contains(*name))?;
        Some((name, &enums().find(|pair| check.condition.columns == [pair.target.name.as_str()])?.source.name))
    });
    if let Some((check, column)) = broken {
        error.hints = vec![format!(
            "if enum column {column} has gained a label, drop check {check} from the target's table, \
             or drop that table and copy again"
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

/// What the policy did, by column, with the keys of the first few rows.
struct Tally<'a> {
    job: &'a Job,
    rows_read: usize,
    findings: BTreeMap<(Code, usize), Finding>,
}

impl Tally<'_> {
    fn add(&mut self, code: Code, column: usize, batch: &Batch, row: usize) {
        let number = self.rows_read + row + 1;
        let finding = self.findings.entry((code, column)).or_insert_with(|| Finding::new(code, ""));
        *finding.count.get_or_insert(0) += 1;
        finding.add_to_sample(std::iter::once_with(|| sample_of(self.job, batch, row, number as u64)));
    }

    fn counts(&self, stored: u64) -> RowCounts {
        let columns = || 0..self.job.columns.len();
        let count = |code, column| self.findings.get(&(code, column)).and_then(|finding| finding.count).unwrap_or(0);
        let rejected = columns().map(|column| count(Code::RowsRejected, column)).sum();
        let nulled = columns().map(|column| count(Code::ValuesNulled, column)).collect();
        RowCounts { sent: self.rows_read as u64 - rejected, stored, rejected, nulled }
    }

    fn into_findings(self) -> impl Iterator<Item = Finding> {
        self.findings.into_iter().map(move |((code, column), mut finding)| {
            let pair = &self.job.columns[column];
            let name = &pair.source.name;
            let count = finding.count.unwrap_or_default();
            let plural = if count == 1 { "" } else { "s" };
            let what = match code {
                Code::ValuesNulled => format!("{count} value{plural} of column {name} became NULL"),
                _ => format!("{count} row{plural} set aside for column {name}"),
            };
            finding.message = format!("{what}, not fitting {}", pair.column_type);
            finding.table(&self.job.source.table.name).column(name)
        })
    }
}
