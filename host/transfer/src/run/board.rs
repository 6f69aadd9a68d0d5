//! How far a run has come. The workers share it, and it can be read at any moment.

use std::collections::HashSet;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde::Serialize;
use typehop_environment::Interrupt;
use typehop_findings::{Code, Error, Finding, Result};

use super::failure::Failure;
use super::lock::lock;
use crate::job::Job;
use crate::merge::RowChanges;
use crate::plan::{Plan, Unit};
use crate::verify::Comparison;

/// What has become of a table in the target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// The copy stopped before it came to this table.
    #[default]
    NotStarted,
    /// It was begun, and its rows are as they were.
    Failed,
    /// It may have changed: the answer to its commit was lost, or it has no transactions.
    Unknown,
    /// It has its new rows.
    Finished,
}

#[derive(Clone, Debug, Default)]
pub struct TableReport {
    pub status: Status,
    pub rows: u64,
    pub rejected: u64,
    /// For each of the job's columns, the values that became NULL.
    pub nulled: Vec<u64>,
    /// Its columns were being altered where that commits by itself, so they may differ whatever its status is.
    pub altered: bool,
    pub comparison: Option<Comparison>,
    /// If its rows were merged.
    pub changes: Option<RowChanges>,
}

pub struct RunReport {
    /// One for each of the plan's jobs.
    pub tables: Vec<TableReport>,
    pub elapsed: Duration,
    /// The tables that the run went on without.
    pub failures: Vec<Failure>,
    /// What stopped the run.
    pub error: Option<Error>,
}

impl RunReport {
    /// One for each table whose status is unknown.
    pub fn doubts(&self, plan: &Plan) -> Vec<Finding> {
        let doubtful = plan.jobs.iter().zip(&self.tables).filter(|(_, table)| table.status == Status::Unknown);
        let finding = |(job, _): (&Job, _)| {
            let message = format!("it is unknown whether {} has its new rows", job.target.name);
            Finding::new(Code::OutcomeUnknown, message)
                .named_table(&job.source.table.name)
                .advice("look at the table, or run `typehop verify`, before you add its rows again")
        };
        doubtful.map(finding).collect()
    }
}

/// A table's status is true at every moment: it is what would remain if the process ended then.
pub struct Board {
    state: Mutex<State>,
    changed: Condvar,
    started: Instant,
}

struct State {
    waiting: Vec<Unit>,
    tables: Vec<TableReport>,
    /// The jobs that will not be finished, although the run goes on.
    lost: HashSet<usize>,
    failures: Vec<Failure>,
    error: Option<Error>,
}

impl State {
    fn is_over(&self, job: usize) -> bool {
        self.tables[job].status == Status::Finished || self.lost.contains(&job)
    }
}

impl Board {
    pub fn new(plan: &Plan) -> Self {
        let state = State {
            waiting: plan.units(),
            tables: vec![TableReport::default(); plan.jobs.len()],
            lost: HashSet::new(),
            failures: Vec::new(),
            error: None,
        };
        Self { state: Mutex::new(state), changed: Condvar::new(), started: Instant::now() }
    }

    pub fn report(&self) -> RunReport {
        let state = lock(&self.state);
        RunReport {
            tables: state.tables.clone(),
            elapsed: self.started.elapsed(),
            failures: state.failures.clone(),
            error: state.error.clone(),
        }
    }

    pub(super) fn status(&self, job: usize) -> Status {
        lock(&self.state).tables[job].status
    }

    /// The rows that the other jobs have set aside, or will if they are finished.
    pub(super) fn rejected_beside(&self, own: usize) -> u64 {
        let state = lock(&self.state);
        let others = state.tables.iter().enumerate().filter(|(job, _)| *job != own && !state.lost.contains(job));
        others.map(|(_, table)| table.rejected).sum()
    }

    /// Whether a policy kept any row or value from the table.
    pub(super) fn has_left_out(&self, job: usize) -> bool {
        let table = &lock(&self.state).tables[job];
        table.rejected > 0 || table.nulled.iter().any(|nulled| *nulled > 0)
    }

    pub(super) fn has_rejected(&self, job: usize) -> bool {
        lock(&self.state).tables[job].rejected > 0
    }

    /// The run goes on without those of the unit's tables that are not finished.
    pub(super) fn lose(&self, unit: &Unit, failure: Option<Failure>) {
        let mut state = lock(&self.state);
        let unfinished = Vec::from_iter(unit.jobs.iter().copied().filter(|&job| !state.is_over(job)));
        state.lost.extend(unfinished);
        state.failures.extend(failure);
        self.changed.notify_all();
    }

    pub(super) fn lost_parent(&self, unit: &Unit) -> Option<usize> {
        let state = lock(&self.state);
        unit.parents.iter().copied().find(|job| state.lost.contains(job))
    }

    pub(super) fn has_lost_tables(&self) -> bool {
        !lock(&self.state).failures.is_empty()
    }

    pub(super) fn waiting_units(&self) -> usize {
        lock(&self.state).waiting.len()
    }

    pub(super) fn has_failed(&self) -> bool {
        lock(&self.state).error.is_some()
    }

    /// Waits for a unit that can start. `None` when there is no more to do, or something failed.
    pub(super) fn next(&self) -> Option<Unit> {
        let mut state = lock(&self.state);
        while state.error.is_none() && !state.waiting.is_empty() {
            let has_started = |job: usize| state.tables[job].status != Status::NotStarted || state.is_over(job);
            let is_ready = |unit: &Unit| {
                unit.after.iter().all(|&job| state.is_over(job)) && unit.keys_after.iter().all(|&job| has_started(job))
            };
            if let Some(at) = state.waiting.iter().position(is_ready) {
                let unit = state.waiting.remove(at);
                unit.jobs.iter().for_each(|&job| state.tables[job].status = Status::Failed);
                self.changed.notify_all();
                return Some(unit);
            }
            state = self.wait(state);
        }
        None
    }

    /// Waits until other workers have finished the tables that the unit's foreign keys point at.
    pub(super) fn await_parents(&self, unit: &Unit) -> Result<()> {
        let mut state = lock(&self.state);
        while unit.keys_after.iter().any(|&job| state.tables[job].status != Status::Finished) {
            if let Some(error) = &state.error {
                return Err(error.clone());
            }
            if unit.keys_after.iter().any(|job| state.lost.contains(job)) {
                return Err(Finding::new(Code::ParentFailed, "a table that it points at has failed").into());
            }
            state = self.wait(state);
        }
        Ok(())
    }

    pub(super) fn update(&self, job: usize, change: impl FnOnce(&mut TableReport)) {
        change(&mut lock(&self.state).tables[job]);
    }

    pub(super) fn set_status(&self, jobs: &[usize], status: Status) {
        let mut state = lock(&self.state);
        jobs.iter().for_each(|&job| state.tables[job].status = status);
        self.changed.notify_all();
    }

    /// Must come before any step that could change the tables for good. It refuses once the run is interrupted,
    /// so a report that is made after an interrupt stays true, although the workers may live on.
    pub(super) fn start_publishing(&self, jobs: &[usize], interrupt: &Interrupt) -> Result<()> {
        let mut state = lock(&self.state);
        if interrupt.is_raised() {
            return Err(Interrupt::error());
        }
        jobs.iter().for_each(|&job| state.tables[job].status = Status::Unknown);
        Ok(())
    }

    /// The first failure is the one that counts.
    pub(super) fn record(&self, outcome: Result<()>) {
        if let Err(error) = outcome {
            lock(&self.state).error.get_or_insert(error);
            self.changed.notify_all();
        }
    }

    fn wait<'a>(&self, state: MutexGuard<'a, State>) -> MutexGuard<'a, State> {
        self.changed.wait(state).unwrap_or_else(PoisonError::into_inner)
    }
}
