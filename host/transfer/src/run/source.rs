//! A worker's way to the source: the connections through which every table is read as of one moment.

use std::collections::HashMap;
use std::sync::Arc;

use typehop_connector::{Connector, Source, SqlSession};
use typehop_findings::{Code, Finding, Findings, Result};
use typehop_schema::TableName;
use typehop_values::Batch;

use super::options::RunOptions;
use crate::job::{Action, Job};
use crate::lanes::{Lanes, Open, join_snapshot};
use crate::plan::Plan;
use crate::sieve::Sieve;

pub(super) struct SourceSnapshot {
    snapshot: Box<dyn Connector>,
    /// The tables that no snapshot covers, and the connection that keeps their writers waiting.
    frozen: Option<(Box<dyn Connector>, Vec<TableName>)>,
    /// Such tables as they were at the start, if the user may not lock them.
    checksums: HashMap<TableName, Option<String>>,
    is_spooled: bool,
}

impl SourceSnapshot {
    pub fn plain(snapshot: Box<dyn Connector>) -> Self {
        Self { snapshot, frozen: None, checksums: HashMap::new(), is_spooled: false }
    }

    pub fn new(
        plan: &Plan,
        snapshot: Box<dyn Connector>,
        target: &mut dyn Connector,
        open: Open<'_>,
        options: &RunOptions,
    ) -> Result<Self> {
        let mut source = Self::plain(snapshot);
        // One statement sees one moment by itself.
        let is_read_twice = |job: &Job| !job.computed.is_empty() || job.action.is_merge();
        if plan.jobs.len() > 1 || options.verify || plan.notes_progress() || plan.jobs.iter().any(is_read_twice) {
            source.freeze(plan, open, &options.findings)?;
        }
        if source.could_block(plan, target)? {
            for job in &plan.jobs {
                let fields: Vec<_> = job.columns.iter().chain(&job.computed).map(|pair| pair.source.clone()).collect();
                job.source.spool(source.of(job).source()?, &fields, options.interrupt())?;
                source.check_read(job, &options.findings)?;
            }
            source.snapshot.sql_session()?.restart_snapshot()?;
            source = Self { is_spooled: true, ..Self::plain(source.snapshot) };
        }
        Ok(source)
    }

    fn freeze(&mut self, plan: &Plan, open: Open<'_>, findings: &Findings) -> Result<()> {
        let Some(snapshot) = self.snapshot.as_sql_session() else { return Ok(()) };
        let source_tables = || plan.jobs.iter().map(|job| &job.source);
        let safeguards = snapshot.safeguards();
        let tables: Vec<_> = source_tables().filter(|it| it.query.is_none()).map(|it| it.table.name.clone()).collect();
        let uncovered = safeguards.outside_snapshot(snapshot, &tables)?;
        if uncovered.is_empty() {
            return Ok(());
        }
        // The other tables' snapshot must start while these stand still.
        snapshot.restart_snapshot()?;
        let covered: Vec<_> =
            source_tables().filter(|it| !uncovered.contains(&it.table.name)).map(|it| it.table_or_query()).collect();
        match open().and_then(|mut keeper| safeguards.freeze(keeper.sql_session()?, &uncovered).map(|()| keeper)) {
            Ok(keeper) => self.frozen = Some((keeper, uncovered)),
            Err(error) if error.is_transient() => return Err(error),
            // The user may not lock tables, or may have only one connection.
            Err(_) => {
                for table in uncovered {
                    self.checksums.insert(table.clone(), safeguards.checksum(snapshot, &table)?);
                }
            }
        }
        safeguards.hold(snapshot, &covered, findings).map(drop)
    }

    /// Whether the source's locks could keep the run's own writes waiting, and so for ever.
    fn could_block(&mut self, plan: &Plan, target: &mut dyn Connector) -> Result<bool> {
        let (Some(source), Some(target)) = (self.snapshot.as_sql_session(), target.as_sql_session()) else {
            return Ok(false);
        };
        let Some(own) = source.safeguards().database_of(source)? else {
            // The source has made way for such a one. Of any other database it is not known what a reader locks.
            if target.database_file().is_some() {
                return Ok(false);
            }
            let anywhere = TableName { schema: Some(String::new()), name: String::new() };
            return Ok(source.mapper().id() == target.mapper().id()
                && source.place_of(&anywhere)? == target.place_of(&anywhere)?);
        };
        // Stand-ins are swapped, counters moved and keys loosened by DDL. A trigger may write a table that is frozen.
        let reads_unseen_tables = plan.jobs.iter().any(|job| job.source.is_indirect) || self.frozen.is_some();
        let has_keys = |job: &Job| !matches!(job.action, Action::Create(_)) && !job.target.foreign_keys.is_empty();
        let fills_by_ddl = plan.needs_staging && plan.fills_existing_tables() || plan.jobs.iter().any(has_keys);
        let needs_tables_alone = plan.reshapes_tables() || reads_unseen_tables && fills_by_ddl;
        Ok(needs_tables_alone && Some(own) == target.safeguards().database_of(target)?)
    }

    /// Up to so many more connections to the same snapshot.
    pub fn helpers(&mut self, plan: &Plan, wanted: usize, open: Open<'_>) -> Result<Vec<Box<dyn Connector>>> {
        if self.is_spooled || self.frozen.is_some() || !self.checksums.is_empty() {
            return Ok(Vec::new());
        }
        join_snapshot(self.snapshot.as_mut(), &Vec::from_iter(plan.jobs.iter().map(|job| &job.source)), wanted, open)
    }

    #[must_use]
    pub fn in_lanes(self, lanes: &Arc<Lanes>) -> Self {
        Self { snapshot: lanes.around(self.snapshot), ..self }
    }

    /// For what reads several tables at once.
    pub fn whole(&mut self) -> &mut dyn Connector {
        self.snapshot.as_mut()
    }

    pub fn of(&mut self, job: &Job) -> &mut dyn Connector {
        match &mut self.frozen {
            Some((keeper, tables)) if tables.contains(&job.source.table.name) => keeper.as_mut(),
            _ => self.snapshot.as_mut(),
        }
    }

    pub fn session(&mut self) -> Option<&mut dyn SqlSession> {
        self.snapshot.as_sql_session()
    }

    /// Finds any misfit before a step is taken that no rollback would undo.
    pub fn rehearse(&mut self, plan: &Plan, job: usize, options: &RunOptions) -> Result<()> {
        let job = &plan.jobs[job];
        let mut sieve = Sieve::new(job, plan.on_misfit);
        let mut check = |batch| sieve.sift(&batch).and_then(|_| options.interrupt().check());
        read_rows(job, self.of(job).source()?, options, &mut check)
    }

    /// After a job's rows were read: whether they were those of the run's one moment.
    pub fn check_read(&mut self, job: &Job, findings: &Findings) -> Result<()> {
        let Some(session) = self.snapshot.as_sql_session() else { return Ok(()) };
        let name = &job.source.table.name;
        let safeguards = session.safeguards();
        if job.source.is_indirect && !self.is_spooled {
            safeguards.check_read(session, job.source.table_or_query(), findings)?;
        }
        if let Some(first) = self.checksums.get(name)
            && *first != safeguards.checksum(session, name)?
        {
            let message = "it has no transactions and was written during the copy, so it may not agree with the others";
            let finding = Finding::new(Code::SourceChanged, message).table(name);
            findings.add(finding.advice("stop its writers, or connect as a user who may lock it"));
        }
        Ok(())
    }
}

/// A read that is given up may take the snapshot with it. So a run that is to go on reads past a failure of `deliver`.
pub(super) fn read_rows(
    job: &Job,
    source: &mut dyn Source,
    options: &RunOptions,
    deliver: &mut dyn FnMut(Batch) -> Result<()>,
) -> Result<()> {
    if !options.keep_going {
        return job.source.read(source, &job.source_fields(), deliver);
    }
    let mut delivered = Ok(());
    let read = job.source.read(source, &job.source_fields(), &mut |batch| {
        if delivered.is_ok() {
            delivered = deliver(batch);
        }
        options.interrupt().check()
    });
    read.and(delivered)
}
