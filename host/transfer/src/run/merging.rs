//! Tables whose rows are merged. In one transaction they are compared and mended, round after round, until they are
//! seen to be equal, so that no trigger, cascade or collation can leave them otherwise.

use typehop_connector::{Connector, Undo};
use typehop_environment::Event;
use typehop_findings::{Code, Error, Finding, Result};
use typehop_schema::{ReferentialAction, Table};

use super::guard::KeyGuard;
use super::harvest::Harvest;
use super::stream::{RowCounts, reap};
use super::worker::{Run, Worker};
use crate::job::Job;
use crate::lanes::more_readers;
use crate::merge::{Address, Changes, Mender, RowChanges, Survey, has_temporary_tables};
use crate::progress::{Marks, SYNCED};
use crate::source_table::MANY_ROWS;
use crate::tally::Tally;

/// A statement that reaches too many rows takes two more to make good, and a last resort two again.
const MOST_ROUNDS: usize = 5;
const LAST_RESORT: usize = 3;
/// What the lists of changed rows may hold in memory: of all the tables together, and of one at least.
const BUDGET: [usize; 2] = [16 << 20, 64 << 10];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    /// By updates, in an order that the foreign keys usually allow.
    InPlace,
    /// With the foreign keys loosened, and rows whose unique values change deleted and inserted.
    AnyOrder,
}

/// Whether merging in any order could succeed where this failed. Some drivers do not say that a constraint is the cause.
pub(super) fn is_about_order(error: &Error) -> bool {
    match &error.finding {
        Some(finding) => matches!(finding.code, Code::RowsRefused | Code::RowsNotStored),
        None => !error.is_transient() && error.message.to_lowercase().contains("constraint"),
    }
}

struct Merged<'a> {
    position: usize,
    job: &'a Job,
    survey: Survey<'a>,
    mender: Option<Mender<'a>>,
    /// What the last look found.
    changes: Option<Changes>,
    /// No policy left a row or a value out.
    is_whole: bool,
}

pub(super) struct Merger<'a> {
    run: &'a Run<'a>,
    way: Way,
    /// Parents first.
    tables: Vec<Merged<'a>>,
    guard: KeyGuard,
    /// More connections to the target, for the first look. They would not see what is written.
    readers: Vec<Box<dyn Connector>>,
}

impl<'a> Worker<'a> {
    /// To be made outside any transaction. `is_altered`: the transaction changes tables before it merges.
    pub fn merger(&mut self, jobs: &[usize], way: Way, is_altered: bool) -> Result<Merger<'a>> {
        let run = self.run;
        let mut merger = Merger { run, way, tables: Vec::new(), guard: KeyGuard::default(), readers: Vec::new() };
        for &position in jobs {
            let job = &run.plan.jobs[position];
            let mut survey = self.survey(job)?;
            survey.budget = (BUDGET[0] / jobs.len()).max(BUDGET[1]);
            merger.tables.push(Merged { position, job, survey, mender: None, changes: None, is_whole: true });
            let wants_readers = run.options.jobs > 1 && !is_altered && merger.readers.is_empty();
            if wants_readers && job.source.size(self.source.of(job))? >= Some(MANY_ROWS) {
                merger.readers = more_readers(self.target.as_mut(), run.options.jobs, run.open_target);
            }
        }
        merger.guard = KeyGuard::for_merging(run.plan, jobs, &run.incoming, self.session()?, way == Way::AnyOrder)?;
        Ok(merger)
    }

    fn survey(&mut self, job: &'a Job) -> Result<Survey<'a>> {
        let Run { plan, options, progress, .. } = self.run;
        let mut marks = Marks::default();
        if let Some(progress) = progress {
            marks = progress.marks(self.session()?, &job.target.name, SYNCED)?;
        }
        let mut survey = Survey::new(job, plan.on_misfit, options.interrupt());
        survey.narrow(self.source.of(job), self.target.as_ref(), marks)?;
        Ok(survey)
    }

    /// Also counts what the policies leave out, and keeps the rejected rows.
    pub fn first_look(
        &mut self,
        job: &Job,
        survey: &mut Survey<'_>,
        harvest: &mut Harvest,
    ) -> Result<(Option<Changes>, RowCounts)> {
        let options = self.run.options;
        let mut tally = Tally::new(job);
        let changes = survey.look(self.source.of(job), self.target.as_mut(), &mut |batch, sifted| {
            sifted
                .rejected
                .iter()
                .try_for_each(|(&row, rejection)| harvest.rejected.add(job, batch, row, rejection))?;
            tally.add(batch, sifted);
            options.caller.tell(Event::Rows { table: job.target.name.to_string(), rows: batch.rows as u64 });
            Ok(())
        });
        let changes = changes.map_err(|error| error.in_table(&job.source.table.name))?;
        self.source.check_read(job, &options.findings)?;
        Ok((changes, reap(tally, harvest)))
    }

    /// Fails if the changes are not to be written. Otherwise they go on the board.
    fn accept(
        &self,
        position: usize,
        survey: &Survey<'_>,
        (changes, counts): (Option<&Changes>, RowCounts),
        harvest: &mut Harvest,
    ) -> Result<()> {
        let Run { plan, options, board, .. } = self.run;
        if let Some(objection) = changes.and_then(|changes| survey.objection(&changes.counts)) {
            if options.findings.would_block(&objection) {
                options.findings.add(objection.clone());
                return options.findings.check_but(|table| objection.table.as_deref() != Some(table));
            }
            harvest.findings.push(objection);
        }
        let changes = changes.map_or(RowChanges::default(), |changes| changes.counts);
        board.update(position, |report| report.changes = Some(changes));
        self.run.count(
            position,
            &plan.jobs[position],
            &RowCounts { stored: changes.inserted + changes.updated, ..counts },
        )
    }

    /// A table without transactions cannot show readers only its old rows or its new ones, unless it is swapped whole.
    pub fn sync_by_stand_in(&mut self, position: usize) -> Result<()> {
        let job = &self.run.plan.jobs[position];
        let (mut survey, mut harvest) = (self.survey(job)?, Harvest::default());
        let (changes, counts) = self.first_look(job, &mut survey, &mut harvest)?;
        self.accept(position, &survey, (changes.as_ref(), counts), &mut harvest)?;
        if changes.is_some() {
            return self.fill_by_stand_in(position);
        }
        harvest.findings.extend(survey.miscomputations());
        self.publish(&[position], harvest, |_| Ok(()), None)
    }
}

impl<'a> Merger<'a> {
    /// Inside the worker's transaction, before anything else is written in it.
    pub fn merge(&mut self, worker: &mut Worker<'a>, harvest: &mut Harvest) -> Result<()> {
        let plan = self.run.plan;
        self.look_first(worker, harvest)?;
        if self.tables.iter().any(|table| table.changes.is_some()) {
            self.get_ready(worker)?;
            self.refuse_changes_outside(worker)?;
            for round in 1..=MOST_ROUNDS {
                self.mend(worker, round)?;
                if !self.look_again(worker, Some(round))? {
                    break;
                }
            }
            harvest.findings.extend(self.unsettled()?);
            if !self.has_lasting_sides() {
                worker.execute(self.take_sides())?;
            }
            self.guard.after(worker.session()?, &plan.sql, &mut harvest.findings)?;
            let target = worker.session()?;
            let may_be_undone =
                self.tables.iter().all(|it| it.changes.is_none()) && self.tables.iter().any(|it| it.job.has_meddlers());
            if may_be_undone && target.safeguards().run_deferred_triggers(target)? {
                self.look_again(worker, None)?;
                harvest.findings.extend(self.unsettled()?);
            }
        }
        for table in &self.tables {
            harvest.findings.extend(table.survey.miscomputations());
            let is_equal = table.is_whole && table.changes.is_none();
            harvest.marks.push((table.position, if is_equal { table.survey.marks.clone() } else { Marks::default() }));
            worker.execute(plan.migration.records(&table.job.target.name))?;
        }
        Ok(())
    }

    /// After the transaction, however it ended.
    pub fn release(mut self, worker: &mut Worker<'a>) -> Result<()> {
        let drops = self.take_sides();
        if self.run.plan.needs_staging && !drops.is_empty() {
            // A temporary table has gone with a connection that was lost, and the next run clears any other.
            _ = self.run.options.interrupt().uncancelled(|| worker.execute(drops));
        }
        self.guard.release(worker.session()?)
    }

    fn look_first(&mut self, worker: &mut Worker<'a>, harvest: &mut Harvest) -> Result<()> {
        let sql = &self.run.plan.sql;
        for Merged { job, survey, .. } in &mut self.tables {
            let target = worker.session()?;
            target.safeguards().keep_writers_out(target, &job.target.name)?;
            survey.address = Address::of(job, target, sql)?;
            if job.action.keeps_other_rows() && !survey.address.is_exact {
                return Err(Error::usage(format!(
                    "an upsert needs {} to have a primary or a unique key",
                    job.target.name
                ))
                .hint("add one on columns that take no NULL"));
            }
            survey.moving_columns.extend((0..job.columns.len()).filter(|&at| takes_no_update(job, at)));
            if self.way == Way::AnyOrder {
                survey
                    .moving_columns
                    .extend((0..job.columns.len()).filter(|&at| is_unique(&job.target, &job.columns[at].target.name)));
            }
        }
        worker.target_lanes.give(std::mem::take(&mut self.readers));
        let looked = self.tables.iter_mut().try_for_each(|table| {
            let (changes, counts) = worker.first_look(table.job, &mut table.survey, harvest)?;
            (table.changes, table.is_whole) = (changes, counts.are_whole());
            worker.accept(table.position, &table.survey, (table.changes.as_ref(), counts), harvest)
        });
        drop(worker.target_lanes.take());
        looked
    }

    /// Whether a table for changed rows must be made and dropped outside the transaction.
    fn has_lasting_sides(&self) -> bool {
        self.run.plan.needs_staging && !has_temporary_tables(&self.run.plan.sql)
    }

    fn get_ready(&mut self, worker: &mut Worker<'a>) -> Result<()> {
        let Run { plan, options, board, .. } = self.run;
        for table in &mut self.tables {
            let is_stuck = table.changes.as_ref().is_some_and(takes_rows_out) && !can_be_filled_anew(table.job);
            if is_stuck && !plan.sql.syntax().get_correlated_changes() {
                let (name, dialect) = (&table.job.target.name, plan.sql.mapper().id());
                let message = format!("rows of {name} differ, and {dialect} cannot change them by their keys");
                let finding = Finding::new(Code::Refused, message).named_table(&table.job.source.table.name);
                return Err(finding.advice("sync a table that has only the source's rows and columns").into());
            }
            let (address, moves_rows) = (table.survey.address.clone(), self.way == Way::AnyOrder);
            table.mender =
                Some(Mender::new((table.job, plan.on_misfit), &plan.sql, address, moves_rows, options.interrupt())?);
        }
        if self.has_lasting_sides() {
            let target = worker.session()?;
            target.rollback()?;
            self.tables
                .iter_mut()
                .filter_map(|table| table.mender.as_mut())
                .try_for_each(|mender| mender.make_sides(target))?;
            target.begin()?;
        }
        let unprotected =
            self.tables.iter().filter(|table| table.changes.is_some() && plan.undo(table.position) == Undo::Impossible);
        board.start_publishing(&Vec::from_iter(unprotected.map(|table| table.position)), options.interrupt())?;
        self.guard.before(worker.session()?, &plan.sql)
    }

    fn mend(&mut self, worker: &mut Worker<'a>, round: usize) -> Result<()> {
        let target = worker.session()?;
        let is_free = self.way == Way::AnyOrder || self.guard.is_suspended();
        let (run, way) = (self.run, self.way);
        if way == Way::InPlace && self.tables.iter().flat_map(|it| &it.changes).any(|it| it.moved.count > 0) {
            return Err(Finding::new(Code::RowsRefused, "an identity column takes no UPDATE").into());
        }
        let parents = Vec::from_iter(
            self.tables.iter().flat_map(|it| &it.job.target.foreign_keys).map(|key| key.parent.name.clone()),
        );
        let is_parent = |job: &Job| parents.iter().any(|parent| typehop_schema::alike(parent, &job.target.name.name));
        let mut due = Vec::from_iter(
            self.tables.iter_mut().filter_map(|it| Some((it.job, it.mender.as_mut()?, it.changes.as_mut()?))),
        );
        let failed = |job: &Job, error: Error| match error.finding.as_ref().is_some_and(|it| it.code == Code::Misfit) {
            true => error,
            false => error.within(format_args!("cannot write {}", job.target.name)).in_table(&job.source.table.name),
        };
        if !run.plan.sql.syntax().get_correlated_changes() {
            return due.iter_mut().try_for_each(|(job, mender, changes)| {
                let mended =
                    if takes_rows_out(changes) { mender.delete_all(target) } else { mender.insert(target, changes) };
                mended.map_err(|error| failed(job, error))
            });
        }
        // A row goes early, to free its unique values, unless others may have yet to stop pointing at it.
        for (job, mender, changes) in due.iter_mut().rev().filter(|(job, ..)| is_free || !is_parent(job)) {
            mender.delete(target, changes).map_err(|error| failed(job, error))?;
        }
        for (job, mender, changes) in &mut due {
            run.options.interrupt().check()?;
            let is_hopeless = way == Way::AnyOrder && round == LAST_RESORT && takes_rows_out(changes);
            let mut write = || {
                if is_hopeless && can_be_filled_anew(job) {
                    return mender.delete_all(target);
                }
                if job.points_at_itself() && !is_free {
                    mender.insert(target, changes)?;
                }
                mender.update(target, changes)?;
                mender.delete_and_insert(target, changes)?;
                mender.insert(target, changes)
            };
            write().map_err(|error| failed(job, error))?;
        }
        due.iter_mut()
            .rev()
            .try_for_each(|(job, mender, changes)| mender.delete(target, changes).map_err(|error| failed(job, error)))
    }

    /// An update of a column that another table's key follows would change that table.
    fn refuse_changes_outside(&self, worker: &mut Worker<'a>) -> Result<()> {
        let Run { plan, options, incoming, .. } = self.run;
        for Merged { position, job, changes, .. } in self.tables.iter().filter(|_| !self.guard.is_suspended()) {
            let changed =
                Vec::from_iter(changes.iter().flat_map(|it| &it.columns).map(|&at| &job.columns[at].target.name));
            for reference in
                incoming[*position].iter().filter(|it| it.key.parent_columns.iter().any(|it| changed.contains(&it)))
            {
                let follows =
                    !matches!(reference.key.on_update, ReferentialAction::NoAction | ReferentialAction::Restrict);
                if follows && reference.count_pointing(worker.session()?, &plan.sql)? > 0 {
                    let message = format!(
                        "by its ON UPDATE, new values in {} could change rows of {}",
                        job.target.name, reference.child
                    );
                    options
                        .findings
                        .add(Finding::new(Code::OtherTableChanged, message).named_table(&job.source.table.name));
                    options.findings.check_but(|table| *table != job.source.table.name.to_string())?;
                }
            }
        }
        Ok(())
    }

    /// Gives whether another round is due. Outside the rounds, every table is looked at.
    fn look_again(&mut self, worker: &mut Worker<'a>, round: Option<usize>) -> Result<bool> {
        let has_cascades = self.tables.iter().flat_map(|it| &it.job.target.foreign_keys).any(|key| {
            [key.on_delete, key.on_update]
                .iter()
                .any(|action| !matches!(action, ReferentialAction::NoAction | ReferentialAction::Restrict))
        });
        let reaches_others = round.is_none()
            || has_cascades && !self.guard.is_suspended()
            || self.tables.iter().any(|table| table.changes.is_some() && table.job.has_meddlers());
        let mut is_due = false;
        for Merged { job, survey, changes, .. } in
            self.tables.iter_mut().filter(|it| reaches_others || it.changes.is_some())
        {
            if self.way == Way::AnyOrder && !job.action.keeps_other_rows() {
                // An update that did not hold was undone by a trigger, which an insert may escape.
                survey.moving_columns.extend(0..job.columns.len());
            }
            let looked = survey.look(worker.source.of(job), worker.target.as_mut(), &mut |_, _| Ok(()));
            *changes = looked.map_err(|error| error.in_table(&job.source.table.name))?;
            // What the target's triggers make of an upsert's values is theirs to decide, as with an append. But a
            // trigger that stands for the source's ON UPDATE yields to a second update.
            let is_stamped =
                round == Some(1) && job.source.table.columns.iter().any(|column| column.is_stamped_on_update);
            if job.action.keeps_other_rows() && !is_stamped && job.has_meddlers() {
                changes.take_if(|changes| changes.counts.inserted == 0);
            }
            is_due |= changes.is_some();
        }
        Ok(is_due)
    }

    /// For the tables that still differ. In place that is an error, since the other way has yet to be tried.
    fn unsettled(&self) -> Result<Vec<Finding>> {
        let finding = |table: &Merged<'_>| {
            let RowChanges { inserted, updated, deleted } = table.changes.as_ref()?.counts;
            let rows = inserted + updated + deleted;
            let message = format!(
                "{rows} of the rows of {} still differ after they were written: a trigger or a rule changes them",
                table.job.target.name
            );
            let finding =
                Finding::new(Code::RowsNotStored, message).named_table(&table.job.source.table.name).count(rows);
            Some(finding.advice("disable it, or leave the column that it sets out with ⟨option:skip-column⟩"))
        };
        let findings = Vec::from_iter(self.tables.iter().filter_map(finding));
        match findings.first() {
            Some(first) if self.way == Way::InPlace && self.run.options.findings.would_block(first) => {
                Err(first.clone().into())
            }
            _ => Ok(findings),
        }
    }

    fn take_sides(&mut self) -> Vec<String> {
        self.tables.iter_mut().filter_map(|table| table.mender.as_mut()).flat_map(Mender::take_sides).collect()
    }
}

fn takes_no_update(job: &Job, column: usize) -> bool {
    let column = job.target.position(&job.columns[column].target.name).map(|at| &job.target.columns[at]);
    column.and_then(|column| column.identity).is_some_and(|identity| identity.is_always)
}

/// An index on an expression may be of any column.
fn is_unique(table: &Table, column: &String) -> bool {
    table.primary_key.contains(column)
        || table.indexes.iter().any(|index| index.unique && index.columns.contains(column))
        || table.special_indexes.iter().any(|index| index.unique)
        || !table.clauses.iter().all(|clause| clause.is_setting)
}

fn takes_rows_out(changes: &Changes) -> bool {
    changes.counts.updated + changes.counts.deleted > 0
}

/// Whether the source has all that the table is to hold.
fn can_be_filled_anew(job: &Job) -> bool {
    !job.action.keeps_other_rows() && job.unwritten_columns().next().is_none()
}
