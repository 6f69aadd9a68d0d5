//! Decides what a copy will do, table by table, without changing anything.

mod created;
mod expected;
mod extensions;
mod merging;
mod order;
mod refusals;
mod untyped;

use std::collections::{BTreeMap, HashMap};

pub use expected::expect_types;
pub(crate) use order::Unit;
pub use refusals::as_blocker;
use refusals::meet;
use typehop_connector::{Connector, Publishing, SqlSession, Undo};
use typehop_environment::Interrupt;
use typehop_findings::{Code, Error, Finding, Findings, Result};
use typehop_schema::{Spec, Sql, Table, TableName};

use crate::columns::{Pairing, adapt};
use crate::job::{Action, Job, Merging};
use crate::migrate::{Migration, MigrationOutcome, mending_statements, survey};
use crate::modes::{Mode, OnMisfit};
use crate::objects::ObjectPlan;
use crate::progress::{Progress, origin};
use crate::source_table::SourceTable;
use crate::targets::Targets;

#[derive(Clone, Copy, Debug, Default)]
pub struct PlanOptions<'a> {
    pub mode: Mode,
    pub on_misfit: OnMisfit,
    /// It goes on from what an earlier run left, and leaves what a later one needs.
    pub resume: bool,
    /// Existing tables may be altered, under this spec's policies.
    pub evolve: Option<&'a Spec>,
    /// With this, a table that exists and a column that is missing are blockers here, and the planning goes on.
    pub refusals: Option<&'a Findings>,
}

pub struct Plan {
    /// In the order in which they run: parents first.
    pub jobs: Vec<Job>,
    pub on_misfit: OnMisfit,
    pub(crate) mode: Mode,
    pub(crate) resume: bool,
    /// The target's schemas that have no tables, and so may not exist.
    pub new_schemas: Vec<String>,
    /// The files that are there, and that its jobs make anew.
    pub overwritten: Vec<String>,
    /// The target's SQL.
    pub sql: Sql,
    /// What is done to existing tables before their rows move.
    pub migration: Migration,
    /// What is made beside the tables. It is planned after them.
    pub objects: ObjectPlan,
    /// DDL commits by itself, so a new table is completed under another name.
    pub(crate) needs_staging: bool,
    is_one_unit: bool,
    /// For each existing table that is written.
    undo: HashMap<TableName, Undo>,
}

impl Plan {
    /// All that can be told before a row moves.
    pub fn findings(&self) -> Vec<Finding> {
        self.migration.findings().chain(self.jobs.iter().flat_map(Job::findings)).collect()
    }

    pub fn meets_triggers(&self) -> bool {
        self.jobs.iter().any(|job| crate::rules::has_triggers(&job.target))
    }

    pub(crate) fn units(&self) -> Vec<Unit> {
        if self.is_one_unit && !self.jobs.is_empty() {
            return vec![Unit { jobs: (0..self.jobs.len()).collect(), ..Unit::default() }];
        }
        order::units(&self.sql, &self.jobs, &self.migrating_jobs())
    }

    pub(crate) fn undo(&self, job: usize) -> Undo {
        self.undo.get(&self.jobs[job].target.name).copied().unwrap_or(Undo::Rollback)
    }

    /// The jobs whose tables the migration alters.
    pub(crate) fn altered_jobs(&self) -> Vec<usize> {
        (0..self.jobs.len()).filter(|&job| self.migration.alters(&self.jobs[job].target.name)).collect()
    }

    /// The jobs that share one transaction with the migration. None where DDL commits by itself.
    pub(crate) fn migrating_jobs(&self) -> Vec<usize> {
        if !self.sql.syntax().get_transactional_ddl() || !self.migration.has_steps() {
            return Vec::new();
        }
        let is_concerned = |name: &TableName| self.migration.alters(name) || !self.migration.records(name).is_empty();
        (0..self.jobs.len()).filter(|&job| is_concerned(&self.jobs[job].target.name)).collect()
    }

    /// Whether it alters or rebuilds a table, which waits for every reader of that table and of its relatives.
    pub(crate) fn reshapes_tables(&self) -> bool {
        let is_rebuilt = |job: &Job| self.migration.outcome(&job.target.name) == Some(MigrationOutcome::Rebuild);
        self.migration.has_steps() || self.jobs.iter().any(is_rebuilt)
    }

    /// Whether a later run goes by what this one notes in the target.
    pub(crate) fn notes_progress(&self) -> bool {
        self.resume || self.mode == Mode::Sync
    }

    pub(crate) fn fills_existing_tables(&self) -> bool {
        !self.undo.is_empty()
    }
}

pub fn plan(
    source: &mut dyn Connector,
    target: &mut dyn Connector,
    mut source_tables: Vec<SourceTable>,
    options: PlanOptions<'_>,
    interrupt: &Interrupt,
) -> Result<Plan> {
    let sql = Sql::new(target.mapper());
    let writes_whole = target.sink()?.publishing() == Publishing::WholeTable;
    let is_one_unit = target.sink()?.commits_all_at_once();
    let needs_staging = !writes_whole && !sql.syntax().get_transactional_ddl();
    merging::check_target(target, options)?;
    let pairing = Pairing::new(source.source()?, target);
    let progress = target.as_sql_session().filter(|_| options.resume).map(|it| Progress::find(it, &sql)).transpose()?;
    let mut targets = Targets::new(target);
    let names = targets.name_all(&source_tables, options.mode != Mode::Create);
    source_tables.iter_mut().for_each(|source_table| source_table.stock = targets.stock.clone());
    targets.refuse_clashes(source, &source_tables, &names)?;
    expected::expect_types_in(
        source,
        targets.connector,
        (&mut source_tables, &names),
        options.evolve.is_some(),
        interrupt,
    )?;
    let source = source.source()?;
    extensions::ask(&pairing.from, &source_tables, &names, targets.connector)?;
    let survey = |spec| survey(source, &mut targets, (&source_tables, &names), options.mode, spec, interrupt);
    let migration = options.evolve.map(survey).transpose()?.unwrap_or_default();
    if migration.halt.is_some() {
        return Ok(Plan {
            jobs: Vec::new(),
            on_misfit: options.on_misfit,
            mode: options.mode,
            resume: options.resume,
            is_one_unit,
            new_schemas: Vec::new(),
            overwritten: Vec::new(),
            sql,
            migration,
            objects: ObjectPlan::default(),
            needs_staging,
            undo: HashMap::new(),
        });
    }

    let mut jobs = Vec::new();
    let mut missing = Vec::new();
    let mut overwritten = Vec::new();
    let mut refused = Vec::new();
    let mut undo = HashMap::new();
    for (source_table, name) in source_tables.into_iter().zip(&names) {
        interrupt.check()?;
        let mode = match migration.outcome(name) {
            Some(MigrationOutcome::Disable) => continue,
            Some(MigrationOutcome::Rebuild) => {
                missing.push(migration.rebuilt_from(source_table, name, &sql));
                continue;
            }
            Some(MigrationOutcome::Reload) => Mode::Replace,
            _ => options.mode,
        };
        match (targets.connector.exists(name)?, mode) {
            (false, _) => missing.push(source_table),
            (true, Mode::Replace) if writes_whole => {
                overwritten.push(targets.connector.place_of(name)?);
                missing.push(source_table);
            }
            (true, _) if writes_whole => {
                let message = format!("{} already exists", targets.connector.place_of(name)?);
                let finding = Finding::new(Code::TableExists, message).named_table(name);
                let finding = finding.option("mode", "replace", "overwrites it; a file cannot be appended to");
                meet(options.refusals, finding.into())?;
                missing.push(source_table);
            }
            (true, Mode::Create) if options.refusals.is_some() && !options.resume => {
                meet(options.refusals, already_there(&[name]))?;
                missing.push(source_table);
            }
            (true, Mode::Create) if !options.resume => refused.push(name),
            (true, mode) => {
                let existing = targets.describe(name)?;
                let is_reloaded = migration.outcome(name) == Some(MigrationOutcome::Reload);
                let is_claimed = match progress.as_ref().filter(|_| !is_reloaded) {
                    Some(progress) => {
                        progress.is_claimed(targets.connector.sql_session()?, name, &origin(source, &source_table)?)?
                    }
                    None => false,
                };
                let action = merging::action_for(mode, is_claimed);
                let mends = match options.evolve {
                    Some(_) => BTreeMap::new(),
                    None => mending_statements(source.mapper(), &sql, &source_table, &existing)?,
                };
                let mut job = existing_job(&pairing, source_table, existing, action, mends, options.refusals)?;
                let session = targets.connector.sql_session()?;
                merging::check_key(&job)?;
                adapt(session, &job.target, &mut job.columns)?;
                undo.insert(job.target.name.clone(), weigh_risks(session, &mut job)?);
                jobs.push(job);
            }
        }
    }
    if !refused.is_empty() {
        return Err(already_there(&refused));
    }
    let new_schemas = targets.empty_schemas(&names);
    jobs.extend(created::jobs(source, &mut targets, missing, options.on_misfit, interrupt)?);
    jobs.iter_mut().for_each(|job| extensions::tell(sql.mapper(), job));
    Ok(Plan {
        jobs: order::parents_first(jobs),
        is_one_unit,
        on_misfit: options.on_misfit,
        mode: options.mode,
        resume: options.resume,
        new_schemas,
        overwritten,
        sql,
        migration,
        objects: ObjectPlan::default(),
        needs_staging,
        undo,
    })
}

/// Settles what the source's values and the target's server decide of the types, as if all the tables were new.
pub(crate) fn settle_types(
    source: &mut dyn Connector,
    target: &mut dyn Connector,
    source_tables: &mut [SourceTable],
    names: &[TableName],
    interrupt: &Interrupt,
) -> Result<()> {
    expect_types(source, target.mapper(), source_tables, interrupt)?;
    extensions::ask(source.mapper(), source_tables, names, target)?;
    if source.mapper().id() == target.mapper().id() {
        return Ok(());
    }
    source_tables.iter_mut().try_for_each(|source_table| untyped::settle(source.source()?, source_table, interrupt))
}

fn existing_job(
    pairing: &Pairing,
    source_table: SourceTable,
    target: Table,
    action: Action,
    mends: BTreeMap<String, String>,
    refusals: Option<&Findings>,
) -> Result<Job> {
    let (columns, absent) = pairing.with_existing(&source_table, &target)?;
    if !absent.is_empty() {
        let message = format!("{} in the target has no column for {}", target.name, absent.join(", "));
        let finding =
            Finding::new(Code::ColumnMissing, message).named_table(&source_table.table.name).column(&absent[0]);
        let error = Error::from(finding);
        let additions = mends
            .iter()
            .filter(|(column, _)| target.position(column).is_none())
            .map(|(_, mend)| format!("⟨option:evolve⟩ {mend}"));
        let error = additions.fold(error, Error::hint).hint("or choose and name the columns with ⟨option:query⟩");
        meet(refusals, error)?;
    }
    let mut job = Job {
        source: source_table,
        target,
        action,
        columns,
        computed: Vec::new(),
        only_computed: Vec::new(),
        notes: Vec::new(),
        mends,
        gate: None,
    };
    job.set_computed_aside();
    Ok(job)
}

/// Notes what could go wrong in an existing table, and gives how a failed write to it is taken back.
fn weigh_risks(target: &mut dyn SqlSession, job: &mut Job) -> Result<Undo> {
    let safeguards = target.safeguards();
    let name = &job.target.name;
    let table = &job.source.table.name;
    if matches!(job.action, Action::Merge(Merging::Confirm)) {
        return Ok(Undo::Rollback);
    }
    if !job.action.keeps_other_rows() {
        job.notes.extend(safeguards.risks_of_emptying(target, name)?.into_iter().map(|risk| risk.named_table(table)));
    }
    let undo =
        if target.publishing() == Publishing::Immediate { Undo::Impossible } else { safeguards.undo(target, name)? };
    // A stand-in has only the source's rows and columns.
    let needs_own_rows =
        job.action.is_merge() && (job.action.keeps_other_rows() || job.unwritten_columns().next().is_some());
    let undo = if undo == Undo::StandIn && needs_own_rows { Undo::Impossible } else { undo };
    if undo == Undo::Impossible {
        let message = format!(
            "{name} has no transactions, or may be a view of a table that has none, so a failure could leave it part done"
        );
        job.notes.push(Finding::new(Code::NoRollback, message).named_table(table).option(
            "into",
            "NAME",
            "copies into a new table",
        ));
    }
    Ok(undo)
}

fn already_there(names: &[&TableName]) -> Error {
    const MOST_NAMED: usize = 10;
    let mut list: Vec<String> = names.iter().take(MOST_NAMED).map(ToString::to_string).collect();
    if names.len() > MOST_NAMED {
        list.push(format!("and {} more", names.len() - MOST_NAMED));
    }
    let message = match names {
        [name] => format!("the table {name} already exists in the target"),
        _ => format!("these tables already exist in the target: {}", list.join(", ")),
    };
    let finding = Finding::new(Code::TableExists, message)
        .named_table(names[0])
        .option("mode", "append", "adds the rows")
        .option("mode", "replace", "swaps the old rows for them");
    Error::from(finding)
        .hint("`typehop sync` writes only the rows that differ")
        .hint("⟨option:exclude⟩ leaves a table out, and ⟨option:into⟩ gives it another name")
}
