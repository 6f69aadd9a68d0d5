//! One table to copy, and how.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use typehop_connector::Field;
use typehop_findings::{Code, Finding};
use typehop_schema::{Column, Sql, Table, TablePlan, fit_finding, left_out_finding};

use crate::columns::ColumnPair;
use crate::gate::Gate;
use crate::source_table::SourceTable;

#[derive(Clone)]
pub struct Job {
    pub source: SourceTable,
    /// As the target has it, or will.
    pub target: Table,
    pub action: Action,
    /// The columns that are moved.
    pub columns: Vec<ColumnPair>,
    /// The source's columns whose partners the target computes. They are not written, but they are verified.
    pub computed: Vec<ColumnPair>,
    /// Those that the target computes, and the source has no values of.
    pub only_computed: Vec<ColumnPair>,
    /// What is changed or not carried.
    pub notes: Vec<Finding>,
    /// What evolving would do to let a column of an existing table take more values, by its name there.
    pub mends: BTreeMap<String, String>,
    /// If its spec sets aside the rows that the target would refuse.
    pub(crate) gate: Option<Arc<Gate>>,
}

#[derive(Clone)]
pub enum Action {
    /// A sink that writes tables whole has no other.
    Create(Box<TablePlan>),
    Append,
    /// Deletes the old rows and adds the new in one transaction, so the table itself stays.
    Replace,
    /// Compares the rows, and writes those that differ.
    Merge(Merging),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Merging {
    Sync,
    /// Leaves the rows that the source lacks.
    Upsert,
    /// For a table that a resumed copy did not make: it is done if it is equal, and otherwise refused.
    Confirm,
}

impl Action {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Create(_) => "create",
            Self::Append => "append",
            Self::Replace => "replace",
            Self::Merge(Merging::Upsert) => "upsert",
            Self::Merge(_) => "sync",
        }
    }

    pub(crate) fn is_merge(&self) -> bool {
        matches!(self, Self::Merge(_))
    }

    /// Whether the table may end up with rows that the source does not have.
    pub(crate) fn keeps_other_rows(&self) -> bool {
        matches!(self, Self::Append | Self::Merge(Merging::Upsert))
    }
}

impl Job {
    /// Its notes, and the columns whose fit is not exact.
    pub fn findings(&self) -> Vec<Finding> {
        let fits = self.columns.iter().filter_map(|pair| {
            let finding = fit_finding(&pair.source.name, &pair.source.reading, &pair.column_type, &pair.fit)?;
            Some(finding.table(&self.source.table.name))
        });
        self.notes.iter().cloned().chain(fits).collect()
    }

    /// The statements that make or empty the table, as they would be without a staging table.
    pub fn statements(&self, sql: &Sql) -> Vec<String> {
        let name = &self.target.name;
        match &self.action {
            Action::Create(plan) => [plan.create(name), plan.after_rows(name), plan.foreign_keys()].concat(),
            Action::Append | Action::Merge(_) => Vec::new(),
            Action::Replace => vec![delete_rows(&sql.table(name))],
        }
    }

    /// A finding's table is the source's, or the target's.
    pub fn names(&self) -> [String; 2] {
        [self.source.table.name.to_string(), self.target.name.to_string()]
    }

    pub(crate) fn is_called(&self, name: &str) -> bool {
        self.names().iter().any(|own| own == name)
    }

    /// Whether the target's table has a foreign key to itself.
    pub(crate) fn points_at_itself(&self) -> bool {
        self.target.foreign_keys.iter().any(|key| key.parent.name == self.target.name.name)
    }

    /// Takes the columns that the target computes out of those that are moved.
    pub(crate) fn set_computed_aside(&mut self) {
        let target = &self.target;
        self.computed = self.columns.extract_if(.., |pair| is_computed(pair, target)).collect();
        let source = &self.source.table;
        let lacks_values = |name: &str| source.position(name).is_some_and(|at| source.columns[at].lacks_values);
        self.only_computed = self.computed.extract_if(.., |pair| lacks_values(&pair.source.name)).collect();
        for name in self.computed.iter().chain(&self.only_computed).map(|pair| &pair.source.name) {
            let unchecked = if lacks_values(name) { ", and the source has no values to compare" } else { "" };
            let message = format!("column {name} is not copied: the target computes it{unchecked}");
            self.notes.push(Finding::new(Code::ColumnComputed, message).table(&self.source.table.name).column(name));
        }
    }

    /// The job for the table that was made, which may compute less than was planned.
    pub(crate) fn writing_what_is_not_computed_in(&self, made: &Table) -> Cow<'_, Self> {
        if self.computed.iter().chain(&self.only_computed).all(|pair| is_computed(pair, made)) {
            return Cow::Borrowed(self);
        }
        let mut job = Self { target: made.clone(), ..self.clone() };
        job.columns.extend(job.computed.extract_if(.., |pair| !is_computed(pair, made)));
        job.columns.extend(job.only_computed.extract_if(.., |pair| !is_computed(pair, made)));
        Cow::Owned(job)
    }

    /// The job for those of its rows that meet a condition in the source's SQL.
    pub(crate) fn narrowed(&self, condition: Option<&str>) -> Cow<'_, Self> {
        let Some(condition) = condition else { return Cow::Borrowed(self) };
        let mut job = self.clone();
        let filter = &mut job.source.binding.filter;
        // The line break ends a last comment.
        *filter = Some(filter.as_ref().map_or(condition.into(), |own| format!("({own}\n) AND {condition}")));
        Cow::Owned(job)
    }

    /// A column that the target computes must come out as the source has it, although it was not written.
    pub(crate) fn with_computed(&self) -> Self {
        Self { columns: [self.columns.as_slice(), &self.computed].concat(), ..self.clone() }
    }

    /// The target's columns that get no value from the source, and that the target does not compute.
    pub(crate) fn unwritten_columns(&self) -> impl Iterator<Item = &Column> {
        let is_written = |column: &Column| self.columns.iter().any(|pair| pair.target.name == column.name);
        self.target.columns.iter().filter(move |column| !column.generated && !is_written(column))
    }

    /// Whether a trigger or a rule could change what is written, or write elsewhere.
    pub(crate) fn has_meddlers(&self) -> bool {
        let could_meddle =
            |label: &String| matches!(left_out_finding(label).code, Code::TriggerLeftOut | Code::ObjectLeftOut);
        self.target.left_out.iter().any(could_meddle)
    }

    /// For one of the computed columns of a table that exists, which cannot be made plain.
    pub(crate) fn miscomputation(&self, pair: &ColumnPair) -> Finding {
        let name = &pair.source.name;
        let message = format!("the target computes column {name}, and its values do not match the source's");
        let finding = Finding::new(Code::ComputedDifferently, message).table(&self.source.table.name).column(name);
        finding.advice("change the target's expression, or make its column a plain one")
    }

    /// Where the key by which rows are paired is among `columns`: the source's, or else the target's.
    pub(crate) fn pairing_key(&self) -> Vec<usize> {
        let position = |name: &String| self.columns.iter().position(|pair| pair.target.name == *name);
        match self.key() {
            key if key.is_empty() => {
                self.target.primary_key.iter().map(position).collect::<Option<_>>().unwrap_or_default()
            }
            key => key,
        }
    }

    pub(crate) fn source_fields(&self) -> Vec<Field> {
        self.columns.iter().map(|column| column.source.clone()).collect()
    }

    pub(crate) fn target_fields(&self) -> Vec<Field> {
        self.columns.iter().map(|column| column.target.clone()).collect()
    }

    /// Where the source's primary key is among `columns`. Empty if it has none.
    pub(crate) fn key(&self) -> Vec<usize> {
        let position = |name: &String| self.columns.iter().position(|column| column.source.name == *name);
        self.source.table.primary_key.iter().map(position).collect::<Option<_>>().unwrap_or_default()
    }
}

pub(crate) fn is_computed(pair: &ColumnPair, target: &Table) -> bool {
    target.position(&pair.target.name).is_some_and(|at| target.columns[at].generated)
}

/// TRUNCATE would be faster, but many databases cannot roll it back, and others hide the old rows from readers.
pub(crate) fn delete_rows(table: &str) -> String {
    format!("DELETE FROM {table} WHERE 1 = 1")
}
