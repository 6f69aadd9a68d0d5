//! The questions that one target's unique keys and foreign keys put to the ledger.

use std::collections::HashMap;

use typehop_connector::{Connector, ServerFamily};
use typehop_environment::Interrupt;
use typehop_findings::{Code, Finding, Result};
use typehop_schema::{ForeignKey, TableName};
use typehop_types::Mapper;

use super::ledger::{Feed, Ledger, Part, RowNames};
use super::partial::PartialIndex;
use super::question::{About, Orphans, Question};
use super::untested::Untested;
use crate::gate::{Collations, ComparedKey, Comparer, Nulls, Operand};
use crate::job::{Action, Job, Merging};
use crate::modes::OnMisfit;
use crate::plan::Plan;
use crate::references::{Directory, Reference};
use crate::rules::{Collisions, Limit, Rule, column_of, operand, read_stored, written};
use crate::run::incoming;

/// What is asked of one target's rows.
#[derive(Default)]
pub(super) struct Asked<'a> {
    /// For each job.
    pub feeds: Vec<Vec<Feed>>,
    pub questions: Vec<Question<'a>>,
    pub partial_indexes: Vec<PartialIndex<'a>>,
    /// The keys and indexes about which no question can be put, each with its job.
    pub untested: Vec<(usize, Untested)>,
    /// What is known before the source's rows are read.
    pub findings: Vec<Finding>,
}

pub(super) struct Asker<'a, 'b> {
    pub plan: &'a Plan,
    /// The plan's, with the columns that are written.
    pub jobs: &'a [&'a Job],
    pub from: &'b Mapper,
    pub source_runs_sql: bool,
    pub target: &'b mut dyn Connector,
    pub ledger: &'b mut Ledger,
    pub interrupt: &'b Interrupt,
}

/// The parent of foreign keys, by its table's name and its columns'.
type ParentSets = HashMap<(String, Vec<String>), (usize, Vec<Comparer>)>;

struct Asking<'a, 'b> {
    with: Asker<'a, 'b>,
    directory: Directory<'a>,
    family: &'static dyn ServerFamily,
    collations: Collations,
    parent_sets: ParentSets,
    asked: Asked<'a>,
}

impl<'a> Asker<'a, '_> {
    /// The rows that the target has and keeps are put in the ledger here.
    pub fn ask(self, family: &'static dyn ServerFamily) -> Result<Asked<'a>> {
        let plan = self.plan;
        let incoming = match self.target.as_sql_session() {
            Some(session) => incoming(plan, session)?,
            None => vec![Vec::new(); plan.jobs.len()],
        };
        let mut asking = Asking {
            directory: Directory::new(plan.jobs.iter().map(|job| &job.target.name)),
            family,
            collations: Collations::new(family),
            parent_sets: HashMap::new(),
            asked: Asked { feeds: vec![Vec::new(); plan.jobs.len()], ..Asked::default() },
            with: self,
        };
        for unit in plan.units() {
            let is_in_unit =
                |key: &ForeignKey| asking.directory.find(&key.parent).is_some_and(|at| unit.jobs.contains(&at));
            let is_tangled =
                |&job: &usize| !incoming[job].is_empty() || plan.jobs[job].target.foreign_keys.iter().any(is_in_unit);
            let is_suspended = asking.can_suspend_keys() && unit.jobs.iter().any(is_tangled);
            for &job in &unit.jobs {
                asking.with.interrupt.check()?;
                Rule::all_of(&plan.jobs[job], plan.sql.mapper())
                    .into_iter()
                    .try_for_each(|rule| asking.about_index(job, rule))?;
                let keys = &plan.jobs[job].target.foreign_keys;
                keys.iter().try_for_each(|key| asking.about_orphans(job, key, is_suspended))?;
                incoming[job].iter().try_for_each(|reference| asking.about_children_left_behind(job, reference))?;
            }
        }
        Ok(asking.asked)
    }
}

impl<'a> Asking<'a, '_> {
    fn can_suspend_keys(&self) -> bool {
        self.with.target.mapper().server().foreign_key_switch(false).is_some()
    }

    fn about_index(&mut self, position: usize, rule: Rule<'a>) -> Result<()> {
        let job = self.with.jobs[position];
        let to = self.with.plan.sql.mapper();
        if !rule.is_opaque() {
            let feed = self.about_collisions(position, rule)?;
            self.asked.feeds[position].extend(feed);
            return Ok(());
        }
        let original = rule.original(job);
        // The source has the same index, or the key whose blindness to letter case this one stands in for.
        let is_vouched_for = matches!(job.action, Action::Create(_))
            && (original.is_none()
                || self.with.from.id() == to.id() && !job.source.options.values().any(|it| it.chooses_type()));
        // Rows without a key are named by their numbers, which a second reading would not keep.
        let can_pick_rows = self.with.source_runs_sql && !rule.has_own_entries() && !job.key().is_empty();
        match original.and_then(|index| index.clauses.predicate.as_ref()) {
            _ if is_vouched_for => {}
            Some(predicate) if can_pick_rows => {
                let limit = Limit::of_rule(job, rule.clone(), to, self.family);
                let feed = self.about_collisions(position, rule)?;
                if feed.is_some() || limit.is_some() {
                    let predicate = predicate.sql.clone();
                    self.asked.partial_indexes.push(PartialIndex { job: position, predicate, feed, limit });
                }
            }
            _ => self.leave_untested(position, &rule),
        }
        Ok(())
    }

    fn leave_untested(&mut self, job: usize, rule: &Rule<'_>) {
        self.asked.untested.push((job, rule.loss().map_or_else(|| Untested::rule(&rule.label), Untested::feature)));
    }

    /// Gives the feed for the job's rows, if there is a question.
    fn about_collisions(&mut self, position: usize, rule: Rule<'a>) -> Result<Option<Feed>> {
        let job = self.with.jobs[position];
        // Which of the target's rows stay is known only once they are paired.
        if matches!(job.action, Action::Merge(Merging::Upsert)) && job.target.indexes.iter().any(|index| index.unique) {
            self.leave_untested(position, &rule);
        }
        let (key, names) = match rule.compared(job, (self.with.from, self.with.target), &mut self.collations)? {
            Collisions::Possible(key, names) => (key, names),
            Collisions::Impossible => return Ok(None),
            Collisions::Unknown => {
                self.leave_untested(position, &rule);
                return Ok(None);
            }
        };
        if key.columns.iter().any(|(_, comparer)| !comparer.is_sure) {
            self.leave_untested(position, &rule);
        }
        let number = self.with.ledger.new_question(row_names(job));
        let set = self.with.ledger.new_set();
        if matches!(job.action, Action::Append) {
            self.read_target(&job.target.name, &names, &Feed { part: Part::Stored, set, key: key.alone() })?;
        }
        self.asked.questions.push(Question { number, job: position, parent: None, about: About::Collisions(rule) });
        Ok(Some(Feed { part: Part::Unique(number), set, key }))
    }

    /// `is_suspended`: the copy turns the target's checks of keys off, and counts orphans itself.
    fn about_orphans(&mut self, position: usize, key: &ForeignKey, is_suspended: bool) -> Result<()> {
        let Asker { plan, jobs, .. } = self.with;
        let job = jobs[position];
        let reference = Reference { child: job.target.name.clone(), key: key.clone() };
        let parent = self.directory.find(&key.parent);
        let orphans = match (&job.action, self.with.target.as_sql_session()) {
            (Action::Replace | Action::Merge(_), Some(session)) if is_suspended => {
                Orphans::Stop { allowed: reference.count_orphans(session, &plan.sql)? }
            }
            (Action::Append | Action::Replace | Action::Merge(_), Some(session)) => {
                match is_suspended || session.began_with_foreign_keys() {
                    true => Orphans::Stop { allowed: 0 },
                    false => Orphans::Stay { are_told: false },
                }
            }
            _ if plan.sql.add_foreign_key(&reference.child, key).is_empty() => {
                let is_chosen = |at: usize| jobs[at].source.has_other_rows();
                let is_as_in_source =
                    self.with.from.id() == plan.sql.mapper().id() && plan.on_misfit != OnMisfit::Reject;
                Orphans::Stay { are_told: !is_as_in_source || is_chosen(position) || parent.is_some_and(is_chosen) }
            }
            _ => Orphans::CostTheKey,
        };
        let Some((set, key)) = self.child_key(job, key)? else {
            let label = format!("the foreign key ({}) to {}", key.columns.join(", "), key.parent);
            let untested = match orphans {
                Orphans::CostTheKey => Untested::losable(label, Code::ForeignKeyLeftOut),
                Orphans::Stay { are_told: true } => Untested::losable(label, Code::ForeignKeyBroken),
                Orphans::Stay { .. } | Orphans::Stop { .. } => Untested::rule(label),
            };
            self.asked.untested.push((position, untested));
            return Ok(());
        };
        let number = self.with.ledger.new_question(row_names(job));
        self.asked.feeds[position].push(Feed { part: Part::Child(number), set, key });
        self.asked.questions.push(Question {
            number,
            job: position,
            parent,
            about: About::Orphans(reference, orphans),
        });
        Ok(())
    }

    /// With the set of its parent's keys. `None` if only the server knows the values on either side.
    fn child_key(&mut self, job: &Job, key: &ForeignKey) -> Result<Option<(usize, ComparedKey)>> {
        let Some((set, comparers)) = self.parent_set(key)? else { return Ok(None) };
        let mut columns = Vec::new();
        for (name, comparer) in key.columns.iter().zip(comparers) {
            let Some(operand) = operand(job, name, &comparer)? else { return Ok(None) };
            columns.push((operand, comparer));
        }
        let nulls = if key.matches_fully { Nulls::ExemptByAll } else { Nulls::ExemptByOne };
        Ok(Some((set, ComparedKey { columns, nulls })))
    }

    /// For a table that stays as it is, and points at one whose rows are replaced.
    fn about_children_left_behind(&mut self, parent: usize, reference: &Reference) -> Result<()> {
        let sql = &self.with.plan.sql;
        if !self.can_suspend_keys() {
            if let pointing @ 1.. = reference.count_pointing(self.with.target.sql_session()?, sql)? {
                self.asked.findings.push(reference.keeps_parent_from_replacing(pointing));
            }
            return Ok(());
        }
        let allowed = reference.count_orphans(self.with.target.sql_session()?, sql)?;
        let Some((set, comparers)) = self.parent_set(&reference.key)? else {
            self.asked.untested.push((parent, Untested::rule(format!("the foreign key from {}", reference.child))));
            return Ok(());
        };
        let names = &reference.key.columns;
        let row_names = names.iter().cloned().zip(comparers.iter().map(|comparer| comparer.domain.clone())).collect();
        let number = self.with.ledger.new_question(row_names);
        let key = of_foreign_key(0..names.len(), &comparers);
        self.read_target(&reference.child, names, &Feed { part: Part::Child(number), set, key })?;
        let about = About::Orphans(reference.clone(), Orphans::Stop { allowed });
        self.asked.questions.push(Question { number, job: parent, parent: None, about });
        Ok(())
    }

    /// The set that will have every key which the parent has after the copy, and how those are compared.
    /// `None` if the target gives those values itself.
    fn parent_set(&mut self, key: &ForeignKey) -> Result<Option<(usize, Vec<Comparer>)>> {
        let known_as = (key.parent.to_string(), key.parent_columns.clone());
        if let Some(known) = self.parent_sets.get(&known_as) {
            return Ok(Some(known.clone()));
        }
        let position = self.directory.find(&key.parent);
        let job = position.map(|at| self.with.jobs[at]);
        let described = if job.is_none() { self.with.target.describe(&key.parent)? } else { None };
        let Some(table) = job.map(|job| &job.target).or(described.as_ref()) else { return Ok(None) };
        let names = if key.parent_columns.is_empty() { &table.primary_key } else { &key.parent_columns };
        let mut comparers = Vec::new();
        for column in names.iter().filter_map(|name| column_of(table, name)) {
            comparers.push(self.collations.comparer(self.with.target, (&table.name, column), None)?);
        }
        if comparers.len() != key.columns.len() {
            return Ok(None);
        }
        let set = self.with.ledger.new_set();
        let feed = |key| Feed { part: Part::Parent, set, key };
        if let Some((position, job)) = position.zip(job) {
            let Some(columns) = names.iter().map(|name| written(job, name)).collect::<Option<Vec<_>>>() else {
                return Ok(None);
            };
            self.asked.feeds[position].push(feed(of_foreign_key(columns.into_iter(), &comparers)));
        }
        if job.is_none_or(|job| job.action.keeps_other_rows()) {
            self.read_target(&table.name, names, &feed(of_foreign_key(0..names.len(), &comparers)))?;
        }
        self.parent_sets.insert(known_as, (set, comparers.clone()));
        Ok(Some((set, comparers)))
    }

    /// Puts these columns of the rows that the target has in the ledger, as the feed's columns in their order.
    fn read_target(&mut self, table: &TableName, names: &[String], feed: &Feed) -> Result<()> {
        let Asker { target, ledger, interrupt, .. } = &mut self.with;
        let mut number = 0;
        read_stored(*target, (table, names), &mut |batch| {
            let names = Vec::from_iter(&batch.columns);
            let columns = feed.key.comparable(&batch.columns)?;
            for row in 0..batch.rows {
                number += 1;
                ledger.add(feed, &columns, &names, (row, number))?;
            }
            interrupt.check()
        })
    }
}

fn row_names(job: &Job) -> RowNames {
    let fields = job.key().into_iter().map(|at| &job.columns[at].source);
    fields.map(|field| (field.name.clone(), field.reading.domain.clone())).collect()
}

/// A foreign key passes over a row that has a NULL in it.
fn of_foreign_key(columns: impl Iterator<Item = usize>, comparers: &[Comparer]) -> ComparedKey {
    ComparedKey {
        columns: columns.map(Operand::Column).zip(comparers.iter().cloned()).collect(),
        nulls: Nulls::ExemptByOne,
    }
}
