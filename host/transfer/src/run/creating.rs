//! New tables. Where `CREATE TABLE` commits by itself, each is completed under another name, and then renamed.

use std::borrow::Cow;
use std::collections::HashMap;

use typehop_connector::SqlSession;
use typehop_findings::{Error, Result};
use typehop_schema::{TableName, TablePlan};

use super::board::Status;
use super::counters::advance_counters;
use super::harvest::Harvest;
use super::lock::lock;
use super::publish::Confirm;
use super::staging;
use super::worker::{Run, Worker};
use crate::job::{Action, Job};
use crate::migrate::{MigrationOutcome, Swap};
use crate::plan::Unit;
use crate::staging_names::{short_suffix, staging_name};
use crate::statements::execute;

impl<'a> Worker<'a> {
    /// For those of the jobs whose tables take the place of old ones. To be made outside any transaction.
    pub fn swaps(&mut self, jobs: &[usize]) -> Result<HashMap<usize, Swap<'a>>> {
        let plan = self.run.plan;
        let mut swaps = HashMap::new();
        for &job in jobs {
            let name = &plan.jobs[job].target.name;
            if plan.migration.outcome(name) == Some(MigrationOutcome::Rebuild) {
                swaps.insert(job, Swap::new(&plan.sql, &plan.jobs, &plan.migration, name, self.session()?)?);
            }
        }
        Ok(swaps)
    }

    pub fn create_in_transaction(
        &mut self,
        position: usize,
        table: &TablePlan,
        swap: Option<&Swap<'_>>,
        harvest: &mut Harvest,
    ) -> Result<()> {
        let plan = self.run.plan;
        let job = &plan.jobs[position];
        let name = &job.target.name;
        let under = &if swap.is_some() { staging_name(&plan.sql, name) } else { name.clone() };
        let adds_key_after_rows = self.session()?.mapper().server().adds_key_after_rows();
        let statements = |table: &TablePlan| match adds_key_after_rows {
            true => table.create_then_key(under),
            false => (table.create(under), Vec::new()),
        };
        if let Some(depot) = self.adopt_depot(position, harvest)? {
            self.rename_depot(&depot, name)?;
            self.add_all(job, &table.sequence_renames(&depot), harvest)?;
            let added = self.add_primary_key(job, (table, name), statements(table).1, harvest);
            added.map_err(|error| failed(error, "write", job))?;
            self.execute(plan.migration.records(name))?;
            return self.complete(position, table, name, harvest);
        }
        let aside = self.waiting_room(table, name);
        let proven =
            aside.as_ref().map(|aside| self.prove_computations(position, (table, aside), harvest)).transpose()?;
        let table = proven.as_ref().unwrap_or(table);
        let created = self.create_table(job, (table, under), |table| statements(table).0, harvest);
        let mut table = created.map_err(|error| failed(error, "create", job))?;
        self.fill_new_table(position, (&table, under), aside.as_ref(), harvest)?;
        while let Some(plainer) = self.drop_if_miscomputed(position, (&table, under), harvest)? {
            self.execute(statements(&plainer).0).map_err(|error| failed(error, "create", job))?;
            self.fill_again(position, (&plainer, under), harvest)?;
            table = Cow::Owned(plainer);
        }
        let table = &*table;
        let added = self.add_primary_key(job, (table, under), statements(table).1, harvest);
        added.map_err(|error| failed(error, "write", job))?;
        match swap {
            Some(swap) => {
                swap.run(self.session()?, under)?;
                self.add_all(job, &table.sequence_renames(under), harvest)?;
            }
            None => self.execute(plan.migration.records(name))?,
        }
        self.complete(position, table, name, harvest)
    }

    fn complete(&mut self, position: usize, table: &TablePlan, under: &TableName, harvest: &mut Harvest) -> Result<()> {
        let job = &self.run.plan.jobs[position];
        self.run.options.interrupt().check()?;
        self.execute(table.needed_after_rows(under))
            .and_then(|()| self.add_all(job, &table.additions(under), harvest))
            .map_err(|error| failed(error, "index", job))?;
        advance_counters(self.target.sql_session()?, &self.run.plan.sql, job, under, &self.run.options.findings)?;
        self.mark_new_table(position, under, harvest)
    }

    pub fn create_by_staging(&mut self, unit: &Unit, jobs: &[usize]) -> Result<()> {
        let Run { plan, board, .. } = self.run;
        let swaps = self.swaps(jobs)?;
        let names = || jobs.iter().map(|&job| &plan.jobs[job].target.name);
        let can_rename = names().all(|name| !plan.sql.rename_table(name, name).is_empty());
        let staged_name = |(job, name): (&usize, &TableName)| match self.depots.get(job) {
            Some(depot) if depot.is_the_table => depot.name.clone(),
            _ if can_rename => staging_name(&plan.sql, name),
            _ => name.clone(),
        };
        let staged = Vec::from_iter(jobs.iter().zip(names()).map(staged_name));
        let mut made = Vec::new();
        let outcome = (|| {
            let mut harvest = Harvest::default();
            for (&job, under) in jobs.iter().zip(&staged) {
                self.stage(job, under, swaps.get(&job), &mut made, &mut harvest)?;
            }
            let keys = self.keys_of(jobs, &staged);
            if !keys.is_empty() {
                board.await_parents(unit)?;
                let _adding_keys = lock(&self.run.adding_keys);
                self.add_keys(&keys, &mut harvest)?;
            }
            self.read_back_unpublished(jobs, &staged, &mut harvest)?;
            self.give_names(jobs, &staged, &swaps, harvest)
        })();
        if outcome.is_err() && self.discard(&made) && !can_rename {
            board.set_status(jobs, Status::Failed);
        }
        outcome
    }

    /// `made` has the tables that may exist, and so must be dropped if the unit fails.
    fn stage(
        &mut self,
        position: usize,
        under: &TableName,
        swap: Option<&Swap<'_>>,
        made: &mut Vec<TableName>,
        harvest: &mut Harvest,
    ) -> Result<()> {
        let job = &self.run.plan.jobs[position];
        let Action::Create(table) = &job.action else { return Ok(()) };
        if let Some(depot) = self.adopt_depot(position, harvest)? {
            made.push(depot);
            return self.complete(position, table, under, harvest);
        }
        let beside_old = swap.map(|swap| swap.with_free_names(table, short_suffix(under)));
        let table = beside_old.as_ref().unwrap_or(table);
        let aside = self.waiting_room(table, &job.target.name);
        made.extend(aside.clone());
        let proven =
            aside.as_ref().map(|aside| self.prove_computations(position, (table, aside), harvest)).transpose()?;
        let table = proven.as_ref().unwrap_or(table);
        let is_own_name = *under == job.target.name;
        if is_own_name {
            self.run.board.start_publishing(&[position], self.run.options.interrupt())?;
        }
        let created = self.create_table(job, (table, under), |table| table.create(under), harvest);
        // Under its own name, a table that could not be made may be someone else's.
        if created.is_ok() || !is_own_name {
            made.push(under.clone());
        }
        let mut table = created.map_err(|error| failed(error, "create", job))?;
        self.begun(|worker| {
            worker.fill_new_table(position, (&table, under), aside.as_ref(), harvest)?;
            worker.session()?.commit()
        })?;
        while let Some(plainer) = self.drop_if_miscomputed(position, (&table, under), harvest)? {
            self.execute(plainer.create(under)).map_err(|error| failed(error, "create", job))?;
            self.begun(|worker| {
                worker.fill_again(position, (&plainer, under), harvest)?;
                worker.session()?.commit()
            })?;
            table = Cow::Owned(plainer);
        }
        self.complete(position, &table, under, harvest)
    }

    /// The rows that are rejected were set aside the first time.
    fn fill_again(&mut self, position: usize, table: (&TablePlan, &TableName), harvest: &mut Harvest) -> Result<()> {
        let mut again = Harvest::default();
        self.fill_new_table(position, table, None, &mut again)?;
        harvest.findings.append(&mut again.findings);
        Ok(())
    }

    fn give_names(
        &mut self,
        jobs: &[usize],
        staged: &[TableName],
        swaps: &HashMap<usize, Swap<'_>>,
        mut harvest: Harvest,
    ) -> Result<()> {
        let plan = self.run.plan;
        let names: Vec<_> = staged.iter().zip(jobs).map(|(under, &job)| (under, &plan.jobs[job].target.name)).collect();
        let session = self.session()?;
        if swaps.is_empty()
            && let Some(rename) = session.safeguards().rename_together(session, &names)
        {
            // Once the staged tables are gone, the rename can no longer come late.
            let confirm = |target: &mut dyn SqlSession| {
                staging::drop_all(target, &plan.sql, staged)?;
                target.exists(names[0].1).map(Some)
            };
            self.publish(jobs, harvest, |worker| worker.execute(vec![rename]), Some(&confirm))?;
            let records: Vec<_> = names.iter().flat_map(|(_, name)| plan.migration.records(name)).collect();
            return self.tidy(|target| execute(target, records.clone()));
        }
        for (job, (under, name)) in jobs.iter().zip(names) {
            let step = |worker: &mut Self| match swaps.get(job) {
                Some(swap) => swap.run(worker.session()?, under),
                None if under == name => Ok(()),
                None => worker.execute(plan.sql.rename_table(under, name)),
            };
            let confirm: Confirm = &|target| Ok((!target.exists(under)? && target.exists(name)?).then_some(true));
            self.publish(&[*job], std::mem::take(&mut harvest), step, Some(confirm))?;
            if !swaps.contains_key(job) {
                self.execute(plan.migration.records(name))?;
            }
        }
        Ok(())
    }
}

fn failed(error: Error, verb: &str, job: &Job) -> Error {
    error.within(format_args!("cannot {verb} {}", job.target.name)).in_table(&job.source.table.name)
}
