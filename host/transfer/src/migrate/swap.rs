//! Putting a table that was filled under a staging name in the place of the old one.

use typehop_connector::{Attachment, Rebuild, SqlSession};
use typehop_findings::{Code, Error, Finding, Result};
use typehop_schema::{ForeignKey, Sql, Table, TableName, TablePlan, statements};

use super::Migration;
use super::keys::drop_deferrable_for_now;
use crate::job::Job;
use crate::references::{Directory, Reference};
use crate::staging_names::staging_name;
use crate::state::StateTable;
use crate::statements::execute;

pub(crate) struct Swap<'a> {
    sql: &'a Sql,
    jobs: &'a [Job],
    migration: &'a Migration,
    table: &'a TableName,
}

impl<'a> Swap<'a> {
    /// To be made outside any transaction.
    pub fn new(
        sql: &'a Sql,
        jobs: &'a [Job],
        migration: &'a Migration,
        table: &'a TableName,
        target: &mut dyn SqlSession,
    ) -> Result<Self> {
        if sql.rename_table(table, table).is_empty() {
            let message = format!("{} cannot rename a table, so {table} cannot be rebuilt safely", sql.mapper().id());
            let finding = Finding::new(Code::IncompatibleChange, message).named_table(table);
            return Err(finding.advice("drop the table by hand, and copy again").into());
        }
        execute(target, statements(sql.syntax().get_start_rebuild(), &[]))?;
        Ok(Self { sql, jobs, migration, table })
    }

    /// The foreign keys of other tables that point at it by now. The swap of a child changes them.
    fn incoming(&self, target: &mut dyn SqlSession) -> Result<Vec<Reference>> {
        let names = std::slice::from_ref(self.table);
        let directory = Directory::new(names.iter());
        let place = target.place_of(self.table)?;
        let mut incoming = Vec::new();
        for child in target.possible_children(names)? {
            let keys = target.describe(&child)?.map(|child| child.foreign_keys).unwrap_or_default();
            for key in keys.into_iter().filter(|key| directory.find(&key.parent).is_some()) {
                if target.place_of(&key.parent)? == place && target.place_of(&child)? != place {
                    incoming.push(Reference { child: child.clone(), key });
                }
            }
        }
        Ok(incoming)
    }

    /// The plan for a table that is indexed while the old one stands. JDBC does not tell the names of the old one's
    /// unique constraints, so the new one's get a suffix.
    pub fn with_free_names(&self, table: &TablePlan, suffix: &str) -> TablePlan {
        let sql = self.sql;
        let mut table = table.clone();
        let uniques =
            table.table.indexes.iter_mut().filter(|index| index.unique && !sql.syntax().get_index_names_per_table());
        uniques.filter_map(|index| index.name.as_mut()).for_each(|name| *name = sql.derived_name(name, suffix));
        table
    }

    /// Ends what `new` began, outside any transaction.
    pub fn release(self, target: &mut dyn SqlSession) -> Result<()> {
        if !self.sql.syntax().get_start_rebuild().is_empty() {
            target.enforce_foreign_keys(true)?;
        }
        Ok(())
    }

    /// Fails, with the old table untouched, if the new one cannot be given what the old one has.
    pub fn run(&self, target: &mut dyn SqlSession, staging: &TableName) -> Result<()> {
        let Self { sql, table, .. } = *self;
        let old = target.describe(table)?.ok_or_else(|| Error::failed(format!("{table} is gone from the target")))?;
        let old = Table { name: table.clone(), ..old };
        let Some(job) = self.jobs.iter().find(|job| job.target.name == *table) else { return Ok(()) };
        let mut origins = job.columns.iter().filter_map(|pair| pair.source.reading.value.origin.as_ref());
        let is_translated = origins.any(|origin| origin.dialect != sql.mapper().id());
        let rebuild = Rebuild { sql, old: &old, new: &job.target, staging: Some(staging), is_translated };
        let mut attachments = target.upkeep().attachments(target, &rebuild)?;
        // The plan has told of these, and their loss was accepted.
        for lost in attachments.iter_mut().filter(|attachment| attachment.obstacle.is_some()) {
            lost.prepare.clear();
            lost.restore.clear();
        }
        let (restated, set_aside) = self.keys(target, &rebuild, staging)?;
        attachments.splice(0..0, restated);

        self.for_each(target, attachments.iter().rev(), |attachment| &attachment.prepare)?;
        let mut state = StateTable::read(target, sql)?;
        for reference in set_aside.iter().filter(|it| !sql.drop_foreign_key(&it.child, &it.key).is_empty()) {
            let name = reference.key.name.as_deref().unwrap_or_default();
            let deferral = target.upkeep().initially_deferred(target, &reference.child, name)?;
            execute(target, [state.create(sql)?, drop_deferrable_for_now(sql, &state, reference, deferral)].concat())?;
        }
        self.for_each(target, attachments.iter(), |attachment| &attachment.remove)?;
        exchange(target, sql, (table, staging), self.migration.records(table))?;
        self.for_each(target, attachments.iter().rev(), |attachment| &attachment.restore)
    }

    fn for_each<'b>(
        &self,
        target: &mut dyn SqlSession,
        mut attachments: impl Iterator<Item = &'b Attachment>,
        statements: fn(&Attachment) -> &Vec<String>,
    ) -> Result<()> {
        attachments.try_for_each(|attachment| {
            execute(target, statements(attachment).clone())
                .map_err(|error| error.within(format_args!("the new {} cannot keep {}", self.table, attachment.what)))
        })
    }

    /// The foreign keys to and from the table that the new one is not made with: those that are made again at once,
    /// and those that wait for the end of the run, by when both their tables have their rows and indexes.
    fn keys(
        &self,
        target: &mut dyn SqlSession,
        rebuild: &Rebuild<'_>,
        staging: &TableName,
    ) -> Result<(Vec<Attachment>, Vec<Reference>)> {
        let Self { sql, table, .. } = *self;
        let reloaded = self.jobs.iter().filter(|job| !job.action.keeps_other_rows());
        let reloaded = Directory::new(reloaded.map(|job| &job.target.name));
        let mut incoming = self.incoming(target)?;
        // A key that is part of CREATE TABLE names its parent as it will be called.
        incoming.retain(|reference| reference.child.name != staging.name);
        let incoming = incoming.iter().map(|old| {
            let new = Reference { key: ForeignKey { parent: staging.clone(), ..old.key.clone() }, ..old.clone() };
            (old.clone(), new, old.child.clone(), old.key.parent_columns == rebuild.new.primary_key)
        });
        let outgoing = rebuild.own_keys().map(|key| {
            let [old, new] = [table, staging].map(|child| Reference { child: child.clone(), key: key.clone() });
            (old, new, key.parent.clone(), true)
        });
        let mut restated = Vec::new();
        let mut set_aside = Vec::new();
        for (old, new, other, has_its_index) in incoming.chain(outgoing) {
            let mut statements = None;
            if reloaded.find(&other).is_none() {
                self.refuse_orphans(target, (&old, &new), &other)?;
                if has_its_index && let Some(name) = &old.key.name {
                    statements = target.upkeep().restate_key(target, &old.child, name)?;
                }
            }
            match statements {
                Some(statements) => restated.push(Attachment {
                    remove: sql.drop_foreign_key(&old.child, &old.key),
                    ..Attachment::restored(format!("the foreign key with {other}"), statements)
                }),
                None => set_aside.push(old),
            }
        }
        Ok((restated, set_aside))
    }

    fn refuse_orphans(
        &self,
        target: &mut dyn SqlSession,
        (old, new): (&Reference, &Reference),
        other: &TableName,
    ) -> Result<()> {
        let Self { sql, table, .. } = *self;
        let refusal = |why: String| {
            Finding::new(Code::Orphans, format!("{table} cannot be rebuilt: {why}"))
                .named_table(table)
                .advice(format!("raise the `backfill` of {other} too, or drop the foreign key of {}", old.child))
        };
        let mismatch =
            |error: Error| refusal(format!("{} could not point at {} ({})", old.child, old.key.parent, error.message));
        let orphans = new.count_orphans(target, sql).map_err(mismatch)?;
        if orphans > old.count_orphans(target, sql)? {
            return Err(refusal(format!("{} would point at nothing", old.rows(orphans))).count(orphans).into());
        }
        Ok(())
    }
}

/// Takes from a rebuilt table's source what the swap brings over from the old table, so that it is not made twice.
pub(super) fn leave_to_old_table(source: &mut Table, old: &Table, sql: &Sql) {
    // Then all of it is part of CREATE TABLE, and nothing is brought over.
    if sql.syntax().get_add_constraint().is_empty() {
        return;
    }
    source.key_name = None;
    source
        .checks
        .retain(|check| !old.checks.iter().any(|own| own.name == check.name || own.condition == check.condition));
    source.clauses.retain(|clause| !old.clauses.iter().any(|own| own.label == clause.label));
}

/// `record` runs as soon as the new table has the name.
fn exchange(
    target: &mut dyn SqlSession,
    sql: &Sql,
    (table, staging): (&TableName, &TableName),
    record: Vec<String>,
) -> Result<()> {
    let take_name = sql.rename_table(staging, table);
    if sql.syntax().get_transactional_ddl() {
        return execute(target, [sql.drop_table(table), take_name, record].concat());
    }
    let retired = staging_name(sql, table);
    if let Some(both) = target.safeguards().rename_together(target, &[(table, &retired), (staging, table)]) {
        execute(target, [both])?;
    } else {
        execute(target, sql.rename_table(table, &retired))?;
        execute(target, take_name).inspect_err(|_| _ = execute(target, sql.rename_table(&retired, table)))?;
    }
    execute(target, [record, sql.drop_table(&retired)].concat())
}
