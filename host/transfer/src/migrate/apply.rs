//! Running a migration, and reading the schema back.

use typehop_connector::SqlSession;
use typehop_environment::Interrupt;
use typehop_findings::{Code, Error, Finding, Findings, Result};
use typehop_schema::{Alteration, Sql, TableName, has_type};

use super::steps::Step;
use super::table::MigrationOutcome;
use super::{Migration, keys};
use crate::job::{Action, Job};
use crate::references::Reference;
use crate::state::StateTable;
use crate::statements::{execute, single_number};

impl Migration {
    /// Alters the tables ahead of their rows. Where DDL can be rolled back, it is all or none.
    pub(crate) fn apply(&self, target: &mut dyn SqlSession, sql: &Sql, interrupt: &Interrupt) -> Result<()> {
        if !self.has_steps() {
            return Ok(());
        }
        interrupt.check()?;
        self.begin(target)?;
        if sql.syntax().get_transactional_ddl() {
            target.begin()?;
            let altered = self.alter(target, sql, interrupt).and_then(|()| interrupt.shielded(|| target.commit()));
            altered.inspect_err(|_| _ = target.rollback())?;
        } else {
            let altered = self.alter(target, sql, interrupt);
            altered
                .map_err(|error| error.hint("no row was lost: mend the cause, and the next run goes on from here"))?;
        }
        self.end(target)
    }

    /// What must come before the transaction in which `alter` runs.
    pub(crate) fn begin(&self, target: &mut dyn SqlSession) -> Result<()> {
        let readying = self.steps.iter().filter(|step| matches!(step, Step::Ready(_))).filter_map(Step::statement);
        execute(target, readying.map(String::from))
    }

    pub(crate) fn alter(&self, target: &mut dyn SqlSession, sql: &Sql, interrupt: &Interrupt) -> Result<()> {
        self.run_steps(target, sql, interrupt).and_then(|()| self.read_back(target, sql))
    }

    /// Ends what `begin` began.
    pub(crate) fn end(&self, target: &mut dyn SqlSession) -> Result<()> {
        if self.steps.iter().any(|step| matches!(step, Step::Ready(_))) {
            target.enforce_foreign_keys(true)?;
        }
        Ok(())
    }

    /// Puts back the foreign keys that were dropped for a change. One that fails gets another try at the end.
    pub(crate) fn resume(&self, target: &mut dyn SqlSession, sql: &Sql) -> Result<()> {
        if self.state.was_read() { keys::restore(target, sql).map(drop) } else { Ok(()) }
    }

    /// Drops foreign keys where that commits by itself. They are written down, and `finish` or a later run's puts them back.
    pub(crate) fn set_aside(target: &mut dyn SqlSession, sql: &Sql, references: &[Reference]) -> Result<()> {
        let mut state = StateTable::read(target, sql)?;
        for reference in references.iter().filter(|it| !sql.drop_foreign_key(&it.child, &it.key).is_empty()) {
            execute(target, [state.create(sql)?, keys::drop_for_now(sql, &state, reference)].concat())?;
        }
        Ok(())
    }

    fn run_steps(&self, target: &mut dyn SqlSession, sql: &Sql, interrupt: &Interrupt) -> Result<()> {
        for step in &self.steps {
            interrupt.check()?;
            match step {
                Step::Ready(_) => {}
                Step::Run(statement) => {
                    execute(target, [statement.clone()])
                        .map_err(|error| error.within(format_args!("`{statement}` failed")))?;
                }
                Step::CountChanged { query, column } => {
                    if let Some(changed @ 1..) = single_number(target, query)? {
                        let message = format!("the new type of {column} would change {changed} of its values");
                        return Err(Finding::new(Code::IncompatibleChange, message).object(column).into());
                    }
                }
                Step::Respell(respelling) => {
                    let column = &respelling.old.name;
                    respelling
                        .run(target, sql)
                        .map_err(|error| error.within(format_args!("cannot respell column {column}")))?;
                }
            }
        }
        Ok(())
    }

    fn read_back(&self, target: &mut dyn SqlSession, sql: &Sql) -> Result<()> {
        for migration in self
            .tables
            .iter()
            .filter(|table| matches!(table.outcome, MigrationOutcome::Alter | MigrationOutcome::Reload))
        {
            let expected = migration.changes.iter().map(|change| match change.action {
                Alteration::Relax { .. } => (change.column.name.as_str(), None),
                _ => (change.column.name.as_str(), Some(change.column_type.as_str())),
            });
            expect_columns(target, sql, &migration.table.name, expected)?;
        }
        Ok(())
    }

    /// After the rows: puts back foreign keys, and checks that new tables have their overrides.
    pub(crate) fn finish(
        &self,
        target: &mut dyn SqlSession,
        sql: &Sql,
        jobs: &[Job],
        all_arrived: bool,
        findings: &Findings,
    ) -> Result<()> {
        let may_have_set_aside = !sql.syntax().get_transactional_ddl();
        if self.state.was_read() || may_have_set_aside {
            let not_back = keys::restore(target, sql)?.into_iter();
            findings.extend(not_back.map(|failure| Finding::new(Code::ForeignKeyLeftOut, failure)));
        }
        if !self.state.was_read() || !all_arrived {
            return Ok(());
        }
        for job in jobs {
            let is_overridden =
                |name: &String| job.source.options.get(name).is_some_and(|options| options.chooses_type());
            let overridden = job.columns.iter().filter(|pair| is_overridden(&pair.source.name));
            if matches!(job.action, Action::Create(_)) {
                let expected = overridden.map(|pair| (pair.target.name.as_str(), Some(pair.column_type.as_str())));
                expect_columns(target, sql, &job.target.name, expected)?;
            }
        }
        Ok(())
    }
}

/// Each column must have the type that is given with it, or else take NULL.
fn expect_columns<'a>(
    target: &mut dyn SqlSession,
    sql: &Sql,
    name: &TableName,
    expected: impl Iterator<Item = (&'a str, Option<&'a str>)>,
) -> Result<()> {
    let mut expected = expected.peekable();
    let Some(table) = expected.peek().map(|_| target.describe(name)).transpose()? else { return Ok(()) };
    let table = table.unwrap_or_default();
    for (column, planned) in expected {
        let found = match (table.position(column).map(|at| &table.columns[at]), planned) {
            (None, _) => "missing",
            (Some(actual), None) if !actual.nullable => "NOT NULL",
            (Some(actual), Some(planned)) if !has_type(sql.mapper(), actual, planned)? => &actual.declared.column_type,
            _ => continue,
        };
        let planned = planned.unwrap_or("nullable");
        return Err(Error::failed(format!("column {column} of {name} is {found}, and not {planned} as was planned"))
            .hint("the database took the statement to mean something else: look at its mode and settings"));
    }
    Ok(())
}
