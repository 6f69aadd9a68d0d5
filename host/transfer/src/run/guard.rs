//! Sees to it that filling existing tables neither reaches into other tables nor leaves rows without a parent.

use std::collections::HashMap;

use typehop_connector::SqlSession;
use typehop_findings::{Code, Error, Finding, Result};
use typehop_schema::{Sql, TableName};

use crate::job::Action;
use crate::migrate::Migration;
use crate::plan::Plan;
use crate::references::{Directory, Reference};
use crate::statements::execute;

/// For each job that replaces rows, the foreign keys that point at its table from tables that are not replaced. The same
/// for those that merge.
pub(crate) fn incoming(plan: &Plan, target: &mut dyn SqlSession) -> Result<Vec<Vec<Reference>>> {
    let replaced = from_outside(plan, target, |action| matches!(action, Action::Replace))?;
    let merged = from_outside(plan, target, Action::is_merge)?;
    Ok(replaced.into_iter().zip(merged).map(|(replaced, merged)| [replaced, merged].concat()).collect())
}

fn from_outside(
    plan: &Plan,
    target: &mut dyn SqlSession,
    is_inside: fn(&Action) -> bool,
) -> Result<Vec<Vec<Reference>>> {
    let mut incoming = vec![Vec::new(); plan.jobs.len()];
    let inside = plan.jobs.iter().enumerate().filter(|(_, job)| is_inside(&job.action));
    let (positions, names): (Vec<usize>, Vec<TableName>) =
        inside.map(|(at, job)| (at, job.target.name.clone())).unzip();
    if names.is_empty() {
        return Ok(incoming);
    }
    let directory = Directory::new(names.iter());
    let position = |name: &TableName, target: &mut dyn SqlSession| match directory.find(name) {
        Some(at) if names[at] == *name || target.place_of(&names[at])? == target.place_of(name)? => {
            Ok(Some(positions[at]))
        }
        _ => Ok::<_, Error>(None),
    };
    let tables = positions.iter().map(|&at| &plan.jobs[at].target);
    let partitions = Vec::from_iter(tables.flat_map(|table| table.partitions().map(|own| own.beside(&table.name))));
    let partitions = Directory::new(partitions.iter());
    for child in target.possible_children(&names)? {
        if partitions.find(&child).is_some() || position(&child, target)?.is_some() {
            continue;
        }
        for key in target.describe(&child)?.map(|table| table.foreign_keys).unwrap_or_default() {
            if let Some(parent) = position(&key.parent, target)? {
                incoming[parent].push(Reference { child: child.clone(), key });
            }
        }
    }
    Ok(incoming)
}

#[derive(Default)]
pub(super) struct KeyGuard {
    /// The database was told to check no keys, so that rows may come and go in any order.
    is_suspended: bool,
    /// The keys that the database does not check meanwhile, each with the rows that pointed at nothing before.
    unchecked: Vec<(Reference, u64)>,
    /// Those from other tables, if the database does check them.
    incoming: Vec<Reference>,
    /// Keys that point at rows which may come later, to be loosened inside the transaction.
    forward: Vec<Reference>,
    /// What enforces them again.
    tighten: Vec<String>,
    has_tables: bool,
    /// The tables that lose rows.
    replaced: Vec<TableName>,
    losses_before: HashMap<String, i64>,
}

impl KeyGuard {
    /// To be made outside any transaction.
    pub fn new(plan: &Plan, jobs: &[usize], incoming: &[Vec<Reference>], target: &mut dyn SqlSession) -> Result<Self> {
        let tables = || jobs.iter().map(|&job| &plan.jobs[job].target);
        let directory = Directory::new(tables().map(|table| &table.name));
        let incoming: Vec<Reference> = jobs.iter().flat_map(|&job| incoming[job].clone()).collect();
        let replaces = |position: usize| matches!(plan.jobs[jobs[position]].action, Action::Replace);
        let mut own = Vec::new();
        let mut forward = Vec::new();
        let mut is_tangled = false;
        for (position, table) in tables().enumerate() {
            for key in &table.foreign_keys {
                let reference = Reference { child: table.name.clone(), key: key.clone() };
                let parent = directory.find(&key.parent);
                // A table's namesake in another schema is not the table itself.
                let parent = parent.filter(|&parent| parent != position || key.parent.schema == table.name.schema);
                is_tangled |= parent.is_some();
                // Loosening takes DDL, so an append is left to work if its rows come in order.
                let may_loosen_own = !target.writes_at_once() && replaces(position);
                if parent.is_some_and(|parent| parent > position || parent == position && may_loosen_own) {
                    forward.push(reference.clone());
                }
                own.push(reference);
            }
        }
        let replacing = jobs.iter().map(|&job| &plan.jobs[job]).filter(|job| matches!(job.action, Action::Replace));
        let guard = Self {
            has_tables: !jobs.is_empty(),
            replaced: replacing.map(|job| job.target.name.clone()).collect(),
            ..Self::default()
        };
        let counted = |references: Vec<Reference>| references.into_iter().map(|reference| (reference, 0)).collect();
        if (is_tangled || !incoming.is_empty()) && target.enforce_foreign_keys(false)? {
            return Ok(Self { is_suspended: true, unchecked: counted([incoming, own].concat()), ..guard });
        }
        if plan.needs_staging && !forward.is_empty() {
            Migration::set_aside(target, &plan.sql, &forward)?;
            return Ok(Self { unchecked: counted(forward), incoming, ..guard });
        }
        Ok(Self { unchecked: counted(forward.clone()), incoming, forward, ..guard })
    }

    /// As `new`, for tables whose rows are merged. Their keys are loosened only if rows are to come and go in any order.
    pub fn for_merging(
        plan: &Plan,
        jobs: &[usize],
        incoming: &[Vec<Reference>],
        target: &mut dyn SqlSession,
        loosens: bool,
    ) -> Result<Self> {
        let tables = || jobs.iter().map(|&job| &plan.jobs[job].target);
        let directory = Directory::new(tables().map(|table| &table.name));
        let own = tables().flat_map(|table| {
            table.foreign_keys.iter().map(|key| Reference { child: table.name.clone(), key: key.clone() })
        });
        let mut keys = Vec::from_iter(jobs.iter().flat_map(|&job| incoming[job].clone()).chain(own));
        let guard = Self {
            has_tables: !jobs.is_empty(),
            replaced: tables().map(|table| table.name.clone()).collect(),
            ..Self::default()
        };
        let counted = |keys: &[Reference]| keys.iter().map(|key| (key.clone(), 0)).collect();
        let could_cascade = !keys.is_empty() || guard.has_tables && target.safeguards().may_hide_keys(target)?;
        if could_cascade && target.enforce_foreign_keys(false)? {
            return Ok(Self { is_suspended: true, unchecked: counted(&keys), ..guard });
        }
        keys.retain(|reference| loosens && directory.find(&reference.key.parent).is_some());
        if plan.needs_staging && !keys.is_empty() {
            Migration::set_aside(target, &plan.sql, &keys)?;
            return Ok(Self { unchecked: counted(&keys), ..guard });
        }
        Ok(Self { unchecked: counted(&keys), forward: keys, ..guard })
    }

    /// Whether the database checks no key and follows no cascade meanwhile.
    pub fn is_suspended(&self) -> bool {
        self.is_suspended
    }

    pub fn before(&mut self, target: &mut dyn SqlSession, sql: &Sql) -> Result<()> {
        self.replaced.iter().try_for_each(|table| target.safeguards().keep_writers_out(target, table))?;
        for (reference, orphans) in &mut self.unchecked {
            *orphans = reference.count_orphans(target, sql)?;
        }
        for reference in &self.incoming {
            if let pointing @ 1.. = reference.count_pointing(target, sql)? {
                return Err(reference.keeps_parent_from_replacing(pointing).into());
            }
        }
        if !self.replaced.is_empty() {
            self.losses_before = target.safeguards().losses_beside(target, &self.replaced)?.into_iter().collect();
        }
        if !self.has_tables {
            return Ok(());
        }
        self.loosen(target, sql).map_err(|error: Error| {
            error.within("the tables' foreign keys form a circle, and one of them cannot be set aside for the copy")
        })
    }

    fn loosen(&mut self, target: &mut dyn SqlSession, sql: &Sql) -> Result<()> {
        let keys: Vec<_> = self.forward.iter().map(|reference| (&reference.child, &reference.key)).collect();
        if let Some(tighten) = target.safeguards().loosen(target, &keys)? {
            self.tighten = tighten;
            return Ok(());
        }
        for (child, key) in keys {
            let drop = sql.drop_foreign_key(child, key);
            if !drop.is_empty() {
                execute(target, drop)?;
                self.tighten.extend(sql.add_foreign_key(child, key));
            }
        }
        Ok(())
    }

    pub fn after(&self, target: &mut dyn SqlSession, sql: &Sql, findings: &mut Vec<Finding>) -> Result<()> {
        for (reference, before) in &self.unchecked {
            let orphans = reference.count_orphans(target, sql)?;
            if orphans > *before {
                return Err(reference.would_point_at_nothing(orphans).into());
            }
        }
        execute(target, self.tighten.clone())?;
        if self.losses_before.is_empty() {
            return Ok(());
        }
        for (table, losses) in target.safeguards().losses_beside(target, &self.replaced)? {
            if self.losses_before.get(&table).is_some_and(|before| losses > *before) {
                let message = format!("by a cascade or a trigger, the copy would delete or unlink rows of {table}");
                findings.push(Finding::new(Code::OtherTableChanged, message).named_table(&table));
            }
        }
        Ok(())
    }

    pub fn release(self, target: &mut dyn SqlSession) -> Result<()> {
        if self.is_suspended {
            // A connection that is lost takes the setting with it.
            match target.enforce_foreign_keys(true) {
                Err(error) if !error.is_unanswered() => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }
}
