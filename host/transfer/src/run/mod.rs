//! Runs a plan. Each table arrives whole, with its indexes and foreign keys, or not at all.

mod board;
mod computed;
mod counters;
mod counting;
mod creating;
mod crew;
mod depot;
mod details;
mod failure;
mod filling;
mod foreign_keys;
mod guard;
mod harvest;
mod keep_going;
mod lock;
mod merging;
mod noting;
mod objects;
mod options;
mod outlet;
mod proof;
mod publish;
mod read_back;
mod rejects;
mod resuming;
mod source;
mod spreading;
mod staging;
mod stand_in;
mod stream;
mod unvalidated;
mod views;
mod whole;
mod worker;

use std::collections::HashMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;
use std::thread;

pub use board::{Board, RunReport, Status, TableReport};
pub use failure::Failure;
pub(crate) use guard::incoming;
use lock::lock;
pub use options::{RunConnections, RunOptions};
use rejects::Rejects;
pub(crate) use rejects::too_many_rejects;
use source::SourceSnapshot;
use typehop_connector::SqlSession;
use typehop_findings::{Error, Result};
use worker::{Run, Worker};

use crate::job::Job;
use crate::plan::Plan;
use crate::progress::Progress;

/// Stops at the first failure, unless it is to keep going. The tables that were finished by then stay, and the board says which they are.
pub fn run(plan: &Plan, connections: RunConnections<'_>, options: &RunOptions, board: &Board) {
    board.record(try_run(plan, connections, options, board).map_err(|error| options.interrupt().explain(error)));
}

fn try_run(plan: &Plan, connections: RunConnections<'_>, options: &RunOptions, board: &Board) -> Result<()> {
    let RunConnections { source, mut target, open_source, open_target } = connections;
    if let Some(halt) = &plan.migration.halt {
        plan.migration.apply(target.sql_session()?, &plan.sql, options.interrupt())?;
        return Err(halt.clone());
    }
    let mut source = SourceSnapshot::new(plan, source, target.as_mut(), open_source, options)?;
    if plan.needs_staging {
        plan.altered_jobs().into_iter().try_for_each(|job| source.rehearse(plan, job, options))?;
    }
    let (mut incoming, mut progress) = (Vec::new(), None);
    if let Some(session) = target.as_sql_session() {
        prepare(plan, session, options, board)?;
        incoming = guard::incoming(plan, session)?;
        progress = Some(Progress::find(session, &plan.sql)?);
    }
    let run = &Run {
        plan,
        options,
        board,
        open_source,
        open_target,
        incoming,
        progress,
        tables: plan.jobs.iter().flat_map(Job::names).collect(),
        with_other_rows: plan.jobs.iter().filter(|it| it.source.has_other_rows()).map(|it| &it.target.name).collect(),
        rejects: Rejects::new(&options.rejects),
        adding_keys: Mutex::new(()),
        earlier_rows: Mutex::new(HashMap::new()),
    };
    let mut workers = crew::gather(run, source, target, open_source)?;
    workers[0].prepare_claims()?;

    // A trigger on one table may write to another, so the rows that appends find are all taken before any write.
    let migrating = plan.migrating_jobs();
    workers[0].remember_rows(&Vec::from_iter((0..plan.jobs.len()).filter(|job| !migrating.contains(job))))?;
    in_parallel(&mut workers, |worker| {
        while let Some(unit) = board.next() {
            if options.keep_going { worker.copy_or_go_on(&unit) } else { worker.copy(&unit) }?;
        }
        Ok(())
    });
    let ran_to_the_end = !board.has_failed();
    let all_arrived = ran_to_the_end && !board.has_lost_tables();
    if workers[0].target.as_sql_session().is_some() {
        workers[0]
            .tidy(|target| plan.migration.finish(target, &plan.sql, &plan.jobs, all_arrived, &options.findings))?;
    }
    workers[0].read_back_published();
    if !ran_to_the_end {
        objects::give_up(&plan.objects.after_tables, options);
    } else if workers[0].target.as_sql_session().is_some() {
        workers[0].make_after_tables()?;
    }

    if all_arrived && plan.resume {
        workers[0].forget_progress()?;
    }

    if options.verify && ran_to_the_end {
        let unverified = Mutex::new((0..plan.jobs.len()).filter(|&job| board.status(job) == Status::Finished));
        let next = || lock(&unverified).next();
        in_parallel(&mut workers, |worker| std::iter::from_fn(next).try_for_each(|job| worker.verify(job)));
    }
    if board.has_lost_tables() { Ok(()) } else { options.findings.check() }
}

/// Readies a database for the rows. If that fails, it gets back the foreign keys that were set aside.
fn prepare(plan: &Plan, target: &mut dyn SqlSession, options: &RunOptions, board: &Board) -> Result<()> {
    let Err(error) = try_prepare(plan, target, options, board) else { return Ok(()) };
    _ = options.interrupt().check();
    match plan.migration.finish(target, &plan.sql, &plan.jobs, false, &options.findings) {
        Ok(()) => Err(error),
        Err(_) => Err(error.hint("if a foreign key was dropped for the change, the next run puts it back")),
    }
}

fn try_prepare(plan: &Plan, target: &mut dyn SqlSession, options: &RunOptions, board: &Board) -> Result<()> {
    staging::drop_abandoned(plan, target, plan.resume, &options.findings)?;
    if plan.migrating_jobs().is_empty() {
        for job in plan.altered_jobs() {
            board.update(job, |table| table.altered = true);
        }
        plan.migration.apply(target, &plan.sql, options.interrupt())?;
    }
    plan.migration.resume(target, &plan.sql)?;
    for statement in
        plan.new_schemas.iter().chain(plan.objects.schemas()).flat_map(|schema| plan.sql.create_schema(schema))
    {
        options.interrupt().check()?;
        // It may be there, and empty. If it is not, CREATE TABLE will say so.
        match target.execute(&statement) {
            Err(error) if error.is_transient() => return Err(error),
            Err(error) => tracing::debug!("{statement}: {error}"),
            Ok(()) => {}
        }
    }
    objects::make(target, &plan.objects.before_tables, options)
}

/// Other workers may be waiting for a worker's tables, so even its panic is recorded.
fn in_parallel<'a>(workers: &mut [Worker<'a>], work: impl Fn(&mut Worker<'a>) -> Result<()> + Sync) {
    let recorded = |worker: &mut Worker<'a>| {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(worker)));
        let outcome = outcome.unwrap_or_else(|_| Err(Error::failed("copying stopped on a fault in typehop")));
        let Run { board, options, .. } = worker.run;
        board.record(outcome.map_err(|error| options.interrupt().explain(error)));
    };
    let Some((first, others)) = workers.split_first_mut() else { return };
    thread::scope(|scope| {
        for worker in others {
            scope.spawn(|| recorded(worker));
        }
        recorded(first);
    });
}
