//! One pair of connections, and what it does with a unit of tables.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use typehop_connector::{Connector, Publishing, Sink, SqlSession, Undo};
use typehop_findings::Result;
use typehop_schema::{Table, TableName};

use super::board::Board;
use super::depot::Depot;
use super::harvest::Harvest;
use super::lock::lock;
use super::options::RunOptions;
use super::outlet::Outlet;
use super::rejects::{Rejects, check_rejects};
use super::source::SourceSnapshot;
use super::stream::{RowCounts, stream};
use crate::job::{Action, Job};
use crate::lanes::{Lanes, Open, more_readers};
use crate::plan::{Plan, Unit};
use crate::progress::{Marks, Progress};
use crate::references::Reference;
use crate::sieve::Sieve;
use crate::source_table::MANY_ROWS;
use crate::statements::{as_written, execute};
use crate::verify::{EarlierRows, Verifier};

/// What is the same for every worker.
pub(super) struct Run<'a> {
    pub plan: &'a Plan,
    pub options: &'a RunOptions,
    pub board: &'a Board,
    pub open_source: Open<'a>,
    pub open_target: Open<'a>,
    /// For each job that replaces or merges rows, the foreign keys that point at its table from other tables than such.
    pub incoming: Vec<Vec<Reference>>,
    /// For a sync or a resumed copy.
    pub progress: Option<Progress>,
    /// Each job's names.
    pub tables: HashSet<String>,
    /// The target's tables whose rows a spec chooses or changes.
    pub with_other_rows: HashSet<&'a TableName>,
    pub rejects: Rejects<'a>,
    /// Two transactions that add keys to related tables can deadlock.
    pub adding_keys: Mutex<()>,
    /// What each table held before an append that is to be verified.
    pub earlier_rows: Mutex<HashMap<usize, EarlierRows>>,
}

impl Run<'_> {
    /// Moves rows of the job at this position.
    pub fn stream(
        &self,
        (position, job): (usize, &Job),
        source: &mut SourceSnapshot,
        (outlet, table): (Outlet<'_>, &Table),
        harvest: &mut Harvest,
    ) -> Result<RowCounts> {
        let sieve = Sieve::new(job, self.plan.on_misfit);
        let counts =
            stream(source.of(job), outlet, table, sieve, harvest, self.options, self.rejected_beside(position));
        let counts = counts.map_err(|error| error.in_table(&job.source.table.name))?;
        source.check_read(job, &self.options.findings).map(|()| counts)
    }

    /// Puts what became of all its rows on the board.
    pub fn count(&self, position: usize, job: &Job, counts: &RowCounts) -> Result<()> {
        self.board.update(position, |report| {
            report.rows = counts.stored;
            report.rejected = counts.rejected;
            report.nulled.clone_from(&counts.nulled);
        });
        // Other workers may have set rows aside meanwhile.
        if counts.rejected > 0 {
            check_rejects(job, counts.rejected + self.rejected_beside(position), self.options)?;
        }
        Ok(())
    }

    fn rejected_beside(&self, position: usize) -> u64 {
        self.options.max_rejects.map_or(0, |_| self.board.rejected_beside(position))
    }
}

pub(super) struct Worker<'a> {
    pub run: &'a Run<'a>,
    pub source: SourceSnapshot,
    pub target: Box<dyn Connector>,
    /// They help to read the target, for as long as they are given any connections.
    pub target_lanes: Arc<Lanes>,
    /// By the job's position: the rows of the unit at hand that are in the target already.
    pub depots: HashMap<usize, Depot>,
    /// The marks of tables that were published, until they are noted.
    pub unnoted: Vec<(usize, Marks)>,
}

impl<'a> Worker<'a> {
    pub fn new(run: &'a Run<'a>, source: SourceSnapshot, mut target: Box<dyn Connector>) -> Self {
        let target_lanes = Arc::<Lanes>::default();
        if run.options.jobs > 1 && target.as_sql_session().is_some() {
            target = target_lanes.around(target);
        }
        Self { run, source, target, target_lanes, depots: HashMap::new(), unnoted: Vec::new() }
    }

    pub fn copy(&mut self, unit: &Unit) -> Result<()> {
        self.run.options.interrupt().check()?;
        if self.target.sink()?.publishing() == Publishing::WholeTable {
            return match &self.run.options.spread {
                Some(spread) => self.write_by_slices(unit.jobs[0], spread),
                None => self.write_whole(&unit.jobs),
            };
        }
        let copied = self.stock_depots(unit).and_then(|()| self.copy_into_database(unit));
        self.clear_depots(copied.is_ok());
        copied.and_then(|()| self.note_progress(unit))
    }

    fn copy_into_database(&mut self, unit: &Unit) -> Result<()> {
        let plan = self.run.plan;
        if !plan.needs_staging {
            return self.copy_in_transaction(unit, &unit.jobs);
        }
        let mut created = Vec::new();
        let mut existing = Vec::new();
        for &job in &unit.jobs {
            match (&plan.jobs[job].action, plan.undo(job)) {
                (Action::Create(_), _) => created.push(job),
                (Action::Merge(_), Undo::StandIn) => self.sync_by_stand_in(job)?,
                (_, Undo::StandIn) => self.fill_by_stand_in(job)?,
                _ => existing.push(job),
            }
        }
        if !existing.is_empty() {
            self.copy_in_transaction(unit, &existing)?;
        }
        if created.is_empty() { Ok(()) } else { self.create_by_staging(unit, &created) }
    }

    pub fn session(&mut self) -> Result<&mut dyn SqlSession> {
        self.target.sql_session()
    }

    /// An index that was built ahead is not made again.
    pub fn execute(&mut self, mut statements: Vec<String>) -> Result<()> {
        statements.retain(|statement| !self.depots.values().any(|depot| depot.built_ahead.contains(statement)));
        execute(self.session()?, statements)
    }

    /// Adds a job's rows to the database's table `under`, inside the caller's transaction.
    pub fn insert(&mut self, position: usize, under: &TableName, harvest: &mut Harvest) -> Result<RowCounts> {
        self.insert_as(position, &self.run.plan.jobs[position], under, harvest)
    }

    /// As `insert`, by a job that stands in for the plan's.
    pub fn insert_as(
        &mut self,
        position: usize,
        job: &Job,
        under: &TableName,
        harvest: &mut Harvest,
    ) -> Result<RowCounts> {
        let plan = self.run.plan;
        if self.depots.contains_key(&position) {
            return self.unload_depot(position, job, under, harvest);
        }
        let table = as_written(&job.target, under, |name| job.columns.iter().any(|pair| pair.target.name == name));
        self.execute(plan.sql.identity_insert(&table, true))?;
        let counts = self.stream(position, job, &table, harvest);
        if counts.is_err() && !self.run.options.keep_going {
            return counts;
        }
        let ended = self.execute(plan.sql.identity_insert(&table, false));
        counts.and_then(|counts| ended.map(|()| counts))
    }

    /// Moves a job's rows, and puts their counts on the board.
    pub fn stream(&mut self, position: usize, job: &Job, table: &Table, harvest: &mut Harvest) -> Result<RowCounts> {
        let outlet = Outlet::Whole(self.target.sink()?);
        let counts = self.run.stream((position, job), &mut self.source, (outlet, table), harvest)?;
        self.run.count(position, job, &counts).map(|()| counts)
    }

    /// Runs the body in a transaction, which it leaves open unless it fails.
    pub fn begun<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.session()?.begin()?;
        body(self).map_err(|error| self.run.options.interrupt().explain(error)).inspect_err(|_| self.roll_back())
    }

    pub fn roll_back(&mut self) {
        if let Err(error) = self.target.sink().and_then(Sink::rollback) {
            tracing::debug!("rollback: {error}");
        }
    }

    /// For work that must be done after a failure too. The connection may be what failed, so a new one gets a try.
    pub fn tidy(&mut self, work: impl Fn(&mut dyn SqlSession) -> Result<()>) -> Result<()> {
        let interrupt = self.run.options.interrupt();
        match interrupt.uncancelled(|| work(self.session()?)) {
            Err(error) if error.is_unanswered() => {
                self.target = (self.run.open_target)().map_err(|_| error)?;
                interrupt.uncancelled(|| work(self.session()?))
            }
            outcome => outcome,
        }
    }

    pub fn remember_rows(&mut self, jobs: &[usize]) -> Result<()> {
        let Run { plan, options, earlier_rows, .. } = self.run;
        for &position in jobs {
            let job = &plan.jobs[position];
            if options.verify && matches!(job.action, Action::Append) {
                let earlier = Verifier::before_append(job, self.target.source()?, options.interrupt())?;
                lock(earlier_rows).insert(position, earlier);
            }
        }
        Ok(())
    }

    pub fn verify(&mut self, position: usize) -> Result<()> {
        let Run { plan, options, board, earlier_rows, .. } = self.run;
        let job = &plan.jobs[position];
        let earlier = lock(earlier_rows).remove(&position);
        if options.jobs > 1 && job.source.size(self.source.of(job))? >= Some(MANY_ROWS) {
            self.target_lanes.give(more_readers(self.target.as_mut(), options.jobs, self.run.open_target));
        }
        let source = self.source.of(job).source()?;
        let comparison =
            Verifier::after_copy(job, plan.on_misfit, source, self.target.as_mut(), earlier, options.interrupt())?;
        drop(self.target_lanes.take());
        if !comparison.equal {
            let advice = "the rows are committed; look for a trigger on the target, or another writer";
            options.findings.add(comparison.difference().advice(advice));
        }
        board.update(position, |report| report.comparison = Some(comparison));
        Ok(())
    }
}
