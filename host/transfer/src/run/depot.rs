//! A large table's rows go first into a table of the run's own, where they can be committed: by several connections, or
//! a part at a time for a later run to go on from. The real table still gets them in one step.

use std::collections::HashSet;
use std::sync::Mutex;
use std::thread;

use typehop_connector::{Connector, Publishing, Undo, object_query};
use typehop_findings::{Error, Result};
use typehop_schema::{Table, TableName, TablePlan};
use typehop_types::server::merging::STAGED_NAMES;

use super::crew::needs_order;
use super::harvest::Harvest;
use super::lock::lock;
use super::outlet::Outlet;
use super::stream::RowCounts;
use super::worker::{Run, Worker};
use crate::job::{Action, Job};
use crate::merge::create_like;
use crate::plan::Unit;
use crate::source_table::MANY_ROWS;
use crate::staging_names::{lasting_staging_name, staging_name, staging_suffix};
use crate::statements::{as_written, ask_about, insert_from};

pub(super) struct Depot {
    pub name: TableName,
    /// It was made as the new table is, and becomes that by a rename. Otherwise its rows are copied.
    pub is_the_table: bool,
    /// The statements whose indexes it has already.
    pub built_ahead: HashSet<String>,
    /// Tables like it that have more of the rows.
    others: Vec<TableName>,
    pub counts: RowCounts,
    /// Until the rows reach their table.
    harvest: Harvest,
}

/// A depot that is not yet filled.
pub(super) struct Blueprint {
    pub position: usize,
    /// Its target is the depot.
    pub job: Job,
    pub create: Vec<String>,
    is_the_table: bool,
}

impl Blueprint {
    pub fn table(&self) -> Table {
        let Job { target, columns, .. } = &self.job;
        as_written(target, &target.name, |name| columns.iter().any(|pair| pair.target.name == name))
    }
}

impl<'a> Worker<'a> {
    pub fn stock_depots(&mut self, unit: &Unit) -> Result<()> {
        let Run { plan, options, .. } = self.run;
        if let Some(spread) = &options.spread {
            let position = unit.jobs[0];
            if unit.migrates {
                return Err(Error::usage("slices cannot go into a table that is altered")
                    .hint("alter it first, with a copy of no rows"));
            }
            let is_file = self.session()?.database_file().is_some();
            if is_file || plan.undo(position) != Undo::Rollback || plan.jobs[position].gate.is_some() {
                let what = if is_file {
                    "a database that is one file"
                } else {
                    "a table that has no transactions or refuses single rows"
                };
                return Err(Error::usage(format!("slices cannot go into {what}")).hint("copy it without Spark"));
            }
            return self.stock_by_slices(position, spread);
        }
        for &position in unit.jobs.iter().filter(|_| !unit.migrates) {
            let job = &plan.jobs[position];
            let target = self.target.sink()?;
            let is_shared =
                options.jobs > 1 && target.takes_several_writers() && !job.source.table.primary_key.is_empty();
            let is_plain = target.publishing() == Publishing::Transaction
                && plan.undo(position) == Undo::Rollback
                && plan.migration.outcome(&job.target.name).is_none()
                && !job.action.is_merge();
            let is_ordered = needs_order(job) && !matches!(job.action, Action::Create(_));
            if (is_shared || plan.resume)
                && is_plain
                && !is_ordered
                && job.source.size(self.source.of(job))?.is_none_or(|rows| rows >= MANY_ROWS)
            {
                let stocked = self.stock_depot(position, if is_shared { options.jobs - 1 } else { 0 });
                stocked.map_err(|error| error.in_table(&job.source.table.name))?;
            }
        }
        Ok(())
    }

    fn stock_depot(&mut self, position: usize, more_writers: usize) -> Result<()> {
        let Run { plan, open_target, .. } = self.run;
        let mut blueprint = self.blueprint(position, true)?;
        let mut is_there = self.is_waiting(&blueprint)?;
        // The real table's statement may have a part that the target refuses, and only its maker can do without.
        if !is_there && !self.make_depot(&blueprint)? {
            blueprint = self.blueprint(position, false)?;
            is_there = self.is_waiting(&blueprint)?;
            if !is_there && !self.make_depot(&blueprint)? {
                return Ok(());
            }
        }
        let name = blueprint.job.target.name.clone();
        let (built_ahead, counts, harvest) = Default::default();
        let depot = Depot {
            name: name.clone(),
            is_the_table: blueprint.is_the_table,
            built_ahead,
            others: Vec::new(),
            counts,
            harvest,
        };
        self.depots.insert(position, depot);

        let mut helpers = Vec::from_iter((0..more_writers).map_while(|_| open_target().ok()));
        let mut harvest = Harvest::default();
        let counts = match is_there {
            true => self.catch_up(&blueprint, &mut helpers, &mut harvest),
            false => self
                .mark_waiting(&blueprint)
                .and_then(|()| self.fill_depot(&blueprint, &blueprint.job, &mut helpers, &mut harvest)),
        };
        let real = &plan.jobs[position];
        let counts = counts.map_err(|mut error| {
            error.message = error.message.replace(&name.to_string(), &real.target.name.to_string());
            error
        })?;
        self.run.count(position, real, &counts)?;
        let built_ahead = match &real.action {
            Action::Create(table) if blueprint.is_the_table && !plan.needs_staging => {
                self.build_indexes(table, &name, helpers)?
            }
            _ => HashSet::new(),
        };
        self.depots.insert(
            position,
            Depot { name, is_the_table: blueprint.is_the_table, built_ahead, others: Vec::new(), counts, harvest },
        );
        Ok(())
    }

    /// Makes one more empty table for the job's rows, and gives the job that fills it.
    pub fn add_depot(&mut self, position: usize) -> Result<Job> {
        let blueprint = self.blueprint(position, false)?;
        let name = blueprint.job.target.name.clone();
        if !self.make_depot(&blueprint)? {
            return Err(Error::failed(format!("cannot make the table {name}, in which a slice's rows are to wait"))
                .hint("the user must be allowed to create tables beside the target"));
        }
        let (built_ahead, others, counts, harvest) = Default::default();
        let first = Depot { name: name.clone(), is_the_table: false, built_ahead, others, counts, harvest };
        self.depots.entry(position).and_modify(|depot| depot.others.push(name)).or_insert(first);
        Ok(blueprint.job)
    }

    fn blueprint(&mut self, position: usize, may_be_the_table: bool) -> Result<Blueprint> {
        let plan = self.run.plan;
        let (real, sql) = (&plan.jobs[position], &plan.sql);
        let name = if plan.resume {
            lasting_staging_name(sql, &real.target.name)
        } else {
            staging_name(sql, &real.target.name)
        };
        let Action::Create(table) = &real.action else {
            let fields = Vec::from_iter(real.columns.iter().map(|pair| (&pair.target, pair.target.name.as_str())));
            let (target, create) = create_like(sql, &real.target, (&name, false), &fields, &[])?;
            let job = Job { target, computed: Vec::new(), ..real.clone() };
            return Ok(Blueprint { position, job, create, is_the_table: false });
        };
        // Where DDL commits by itself, a run that dies while completing the table would leave it half so.
        let can_become_it =
            if plan.needs_staging { !plan.resume } else { object_query(sql.mapper(), STAGED_NAMES).is_some() };
        let is_the_table = may_be_the_table
            && can_become_it
            && real.computed.is_empty()
            && table.table.partitioning.is_none()
            && table.inline_checks().next().is_none()
            && !sql.rename_table(&name, &name).is_empty();
        let bare = table.bare();
        let table = if is_the_table { table } else { &bare };
        let mut job = real.writing_what_is_not_computed_in(&table.table).into_owned();
        job.target = Table { name: name.clone(), ..table.table.clone() };
        let create = if sql.mapper().server().adds_key_after_rows() {
            table.create_then_key(&name).0
        } else {
            table.create(&name)
        };
        Ok(Blueprint { position, job, create, is_the_table })
    }

    /// `false` if the target refuses it. The table is then filled in the usual way.
    fn make_depot(&mut self, blueprint: &Blueprint) -> Result<bool> {
        let made = self.begun(|worker| {
            worker.execute(blueprint.create.clone())?;
            worker.session()?.commit()
        });
        match made {
            Err(error) if error.is_transient() || self.run.options.interrupt().is_raised() => Err(error),
            Err(refusal) => {
                tracing::debug!("no table for the rows to wait in: {refusal}");
                Ok(false)
            }
            Ok(()) => Ok(true),
        }
    }

    /// Streams the rows of `job`, which is the blueprint's or a part of that.
    pub fn fill_depot(
        &mut self,
        blueprint: &Blueprint,
        job: &Job,
        helpers: &mut [Box<dyn Connector>],
        harvest: &mut Harvest,
    ) -> Result<RowCounts> {
        let outlet = shared_outlet(self.run, &mut self.target, helpers)?;
        self.run.stream((blueprint.position, job), &mut self.source, (outlet, &blueprint.table()), harvest)
    }

    /// Side by side, under names of their own. One that fails is left for its turn, when the reason is told.
    fn build_indexes(
        &mut self,
        table: &TablePlan,
        depot: &TableName,
        mut helpers: Vec<Box<dyn Connector>>,
    ) -> Result<HashSet<String>> {
        let indexes = table.staged_indexes(depot, staging_suffix(&depot.name).unwrap_or_default());
        if helpers.is_empty() || indexes.len() < 2 {
            return Ok(HashSet::new());
        }
        let (waiting, built) = (&Mutex::new(indexes.into_iter()), Mutex::new(HashSet::new()));
        let build = |target: &mut Box<dyn Connector>| {
            for [own, early] in std::iter::from_fn(|| lock(waiting).next()) {
                tracing::debug!("{early}");
                match target.sql_session()?.execute(&early) {
                    Ok(()) => _ = lock(&built).insert(own),
                    Err(error) if error.is_transient() => return Err(error),
                    Err(_) => {}
                }
            }
            Ok(())
        };
        thread::scope(|scope| {
            let builders = Vec::from_iter(
                helpers.iter_mut().chain([&mut self.target]).map(|target| scope.spawn(|| build(target))),
            );
            Vec::from_iter(builders.into_iter().map(crate::side_by_side::joined)).into_iter().collect::<Result<()>>()
        })?;
        Ok(std::mem::take(&mut lock(&built)))
    }

    /// The depot that is to become the job's table, with what came of filling it moved to `harvest`.
    pub fn adopt_depot(&mut self, position: usize, harvest: &mut Harvest) -> Result<Option<TableName>> {
        let Some(depot) = self.depots.get_mut(&position).filter(|depot| depot.is_the_table) else { return Ok(None) };
        depot.hand_over(harvest)?;
        Ok(Some(depot.name.clone()))
    }

    /// Inside the transaction that completes the table. A name that cannot be mended does no harm.
    pub fn rename_depot(&mut self, depot: &TableName, name: &TableName) -> Result<()> {
        self.execute(self.run.plan.sql.rename_table(depot, name))?;
        for statement in ask_about::<1>(self.session()?, STAGED_NAMES, name)?.concat() {
            _ = self.attempt_to(|worker| worker.execute(vec![statement]))?;
        }
        Ok(())
    }

    pub fn unload_depot(
        &mut self,
        position: usize,
        job: &Job,
        under: &TableName,
        harvest: &mut Harvest,
    ) -> Result<RowCounts> {
        let depot = self.depots.get_mut(&position).ok_or_else(|| Error::failed("the rows have no depot"))?;
        depot.hand_over(harvest)?;
        let columns =
            Vec::from_iter(job.columns.iter().map(|pair| (pair.target.name.as_str(), pair.target.name.as_str())));
        let sql = &self.run.plan.sql;
        let insert = |from| insert_from(sql, (&job.target, under), from, &columns);
        // A key is checked when a statement ends, so rows that point at each other must come in one.
        let gather = |other| format!("INSERT INTO {} SELECT * FROM {}", sql.table(&depot.name), sql.table(other));
        let statements = match needs_order(job) {
            true => depot.others.iter().map(gather).chain(insert(&depot.name)).collect(),
            false => [&depot.name].into_iter().chain(&depot.others).flat_map(insert).collect(),
        };
        let counts = depot.counts.clone();
        let failed = |error: Error| {
            error.within(format_args!("cannot write {}", job.target.name)).in_table(&job.source.table.name)
        };
        self.execute(statements).map_err(failed).map(|()| counts)
    }

    /// A resumed copy keeps those of a unit that failed.
    pub fn clear_depots(&mut self, has_arrived: bool) {
        let names = Vec::from_iter(
            std::mem::take(&mut self.depots).into_values().flat_map(|depot| [vec![depot.name], depot.others].concat()),
        );
        if !names.is_empty() && (has_arrived || !self.run.plan.resume) {
            self.discard(&names);
        }
    }
}

impl Depot {
    fn hand_over(&mut self, harvest: &mut Harvest) -> Result<()> {
        let own = std::mem::take(&mut self.harvest);
        harvest.findings.extend(own.findings);
        harvest.rejected.append(own.rejected)
    }
}

pub(super) fn shared_outlet<'o>(
    run: &'o Run<'_>,
    own: &'o mut Box<dyn Connector>,
    helpers: &'o mut [Box<dyn Connector>],
) -> Result<Outlet<'o>> {
    let sessions = [own].into_iter().chain(helpers).map(|target| target.sql_session()).collect::<Result<_>>()?;
    Ok(Outlet::Shared { sessions, sql: &run.plan.sql, commits_often: run.plan.resume })
}
