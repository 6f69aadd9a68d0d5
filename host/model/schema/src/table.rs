//! A table as a database, a file or a script describes it. Names are as stored, with no quotes.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use typehop_types::Declared;

use crate::{Check, Clause, Computation, Deferral, Expression, IndexClauses, IndexKey, OwnSequence, Stepping};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TableName {
    /// `None` is the connection's own schema.
    pub schema: Option<String>,
    pub name: String,
}

impl TableName {
    pub fn new(name: impl Into<String>) -> Self {
        Self { schema: None, name: name.into() }
    }

    /// In the other's schema, unless it has one of its own.
    #[must_use]
    pub fn beside(&self, other: &Self) -> Self {
        Self { schema: self.schema.clone().or(other.schema.clone()), name: self.name.clone() }
    }
}

impl Display for TableName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.schema {
            Some(schema) => write!(out, "{schema}.{}", self.name),
            None => out.write_str(&self.name),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub name: TableName,
    pub columns: Vec<Column>,
    pub primary_key: Vec<String>,
    /// The primary key's name, unless the database made it up.
    pub key_name: Option<String>,
    pub key_clauses: IndexClauses,
    /// Unique constraints and indexes on whole columns of every row, but not the primary key's own.
    pub indexes: Vec<Index>,
    /// Those that would mean something else without their clauses, such as a partial one. No key can point at them.
    pub special_indexes: Vec<Index>,
    pub foreign_keys: Vec<ForeignKey>,
    pub checks: Vec<Check>,
    pub comment: Option<String>,
    /// The dialect's own clause for the collation of columns that are added later, if it is not the usual one.
    pub collation: Option<String>,
    /// The clause for the collation of the columns that name none, if the catalog says.
    pub usual_collation: Option<String>,
    pub clauses: Vec<Clause>,
    /// What the table has that no copy carries, such as `trigger audit` or `partitioning`.
    pub left_out: Vec<String>,
    /// The SQL of those, by label, where the catalog gives it.
    pub left_out_sql: BTreeMap<String, String>,
    /// The labels of those whose SQL its own dialect can run, once all tables are there.
    pub follow_ups: Vec<String>,
    /// The tables that the foreign keys among those point at.
    pub follow_up_parents: Vec<TableName>,
    /// The labels of its triggers that do not fire for an ordinary session, if the catalog says.
    pub idle_triggers: Vec<String>,
    pub partitioning: Option<Box<Partitioning>>,
    /// The numbers that its database gives its rows, if no column holds them.
    pub row_ids: Option<RowIds>,
    /// For progress only.
    pub estimated_rows: Option<u64>,
}

impl Table {
    /// The column of this name, or else the one that differs from it only in letter case.
    pub fn position(&self, column: &str) -> Option<usize> {
        position_by_name(self.columns.iter().map(|column| column.name.as_str()), column)
    }

    /// The names of its partitions, at every depth.
    pub fn partitions(&self) -> impl Iterator<Item = &TableName> {
        self.partitioning.iter().flat_map(|it| &it.partitions).map(|partition| &partition.name)
    }

    /// Takes a label off `left_out`, and says whether it was there.
    pub fn take_left_out(&mut self, label: &str) -> bool {
        let position = self.left_out.iter().position(|own| own == label);
        position.map(|at| self.left_out.remove(at)).is_some()
    }

    /// The labels of its checks, its special indexes and those of its clauses that are more than settings.
    pub fn detail_labels(&self) -> impl Iterator<Item = String> {
        let clauses = self.clauses.iter().filter(|clause| !clause.is_setting).map(|clause| clause.label.clone());
        self.checks.iter().map(Check::label).chain(self.special_indexes.iter().map(Index::label)).chain(clauses)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RowIds {
    /// Those by which a query reads them.
    pub names: Vec<String>,
    /// They are known not to run from 1 to the number of rows.
    pub have_gaps: bool,
}

/// Where a name is among others. An exact match wins over one that ignores case.
pub fn position_by_name<'a>(mut names: impl Iterator<Item = &'a str> + Clone, wanted: &str) -> Option<usize> {
    names.clone().position(|name| name == wanted).or_else(|| names.position(|name| alike(name, wanted)))
}

/// Equal but for letter case.
pub fn alike(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() {
        return a.eq_ignore_ascii_case(b);
    }
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    pub declared: Declared,
    pub nullable: bool,
    pub identity: Option<Identity>,
    pub default: Option<DefaultValue>,
    /// The dialect's own clause for the column's character set or collation, if it is not the usual one.
    pub collation: Option<String>,
    /// The column's type is a user-defined enum of this name, whose labels are in `declared.domain`.
    pub enum_type: Option<TableName>,
    /// The database computes its values, so none can be written to it.
    pub generated: bool,
    /// It is computed, and the source does not have its values, as a dump may not.
    pub lacks_values: bool,
    /// How it does, if the catalog says.
    pub computation: Option<Computation>,
    /// The default as the catalog spells it, where that may say more than `default`.
    pub default_sql: Option<Expression>,
    /// An UPDATE of its row sets it to the current time.
    pub is_stamped_on_update: bool,
    pub comment: Option<String>,
    /// Its type, if that is a domain, a composite, a range or an extension's. Of a domain, `declared` has the base.
    pub user_type: Option<Box<UserType>>,
    pub sequence: Option<Box<OwnSequence>>,
    /// The name of the sequence that it counts with, if that is not its own.
    pub borrowed_sequence: Option<String>,
    /// The table's check of its name is a part of its definition.
    pub has_own_check: bool,
    /// It takes no NULL because it is in the primary key, and its definition does not say so.
    pub is_required_by_key: bool,
}

/// A type that a user has defined, as one column has it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct UserType {
    pub name: TableName,
    pub is_array: bool,
    /// The column's NOT NULL is the type's, and not its own.
    pub gives_not_null: bool,
    pub gives_default: bool,
    /// A domain's checks, with the column in the place of VALUE.
    pub checks: Vec<Check>,
    /// Its name in the target, once it is known to arrive there.
    pub in_target: Option<TableName>,
}

/// Partitions that are tables with names of their own. The rows are read and written through their parent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Partitioning {
    /// What follows PARTITION BY.
    pub key: Expression,
    /// Each comes after the one that it is a part of.
    pub partitions: Vec<Partition>,
}

/// A name with no schema is in that of the whole table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Partition {
    pub name: TableName,
    /// `None` is the whole table.
    pub parent: Option<TableName>,
    /// Which rows it takes, and how it is divided in its turn.
    pub bounds: Expression,
    /// Its shares of its parent's indexes.
    pub indexes: Vec<PartitionIndex>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PartitionIndex {
    pub name: String,
    /// Its statement up to the partition's name.
    pub start: String,
    pub rest: Expression,
}

impl Column {
    pub fn new(name: impl Into<String>, declared: Declared) -> Self {
        Self {
            name: name.into(),
            declared,
            nullable: true,
            identity: None,
            default: None,
            collation: None,
            enum_type: None,
            generated: false,
            lacks_values: false,
            computation: None,
            default_sql: None,
            is_stamped_on_update: false,
            comment: None,
            user_type: None,
            sequence: None,
            borrowed_sequence: None,
            has_own_check: false,
            is_required_by_key: false,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Identity {
    /// The counter's next value, if the source says.
    pub next: Option<i128>,
    pub stepping: Option<Stepping>,
    /// An INSERT may not give a value of its own.
    pub is_always: bool,
    /// It is declared not to give a deleted row's value again, in a database whose counters otherwise do.
    pub never_reuses: bool,
}

impl Identity {
    pub fn at(next: Option<i128>) -> Self {
        Self { next, ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DefaultValue {
    /// As written in SQL.
    Number(String),
    /// Without quotes or escapes.
    Text(String),
    Boolean(bool),
    /// The current date, time or timestamp, whichever the column holds.
    Now,
    /// The current date, which in a timestamp is its midnight.
    Today,
    TimeOfDay,
    /// Any other expression, in the source's own SQL.
    Expression(String),
}

impl DefaultValue {
    pub fn is_literal(&self) -> bool {
        matches!(self, Self::Number(_) | Self::Text(_) | Self::Boolean(_))
    }

    pub(crate) fn in_words(&self) -> String {
        match self {
            Self::Number(sql) | Self::Expression(sql) => sql.clone(),
            Self::Text(text) => format!("'{text}'"),
            Self::Boolean(truth) => truth.to_string(),
            Self::Now | Self::TimeOfDay => "the current time".to_owned(),
            Self::Today => "the current date".to_owned(),
        }
    }

    pub(crate) fn reads_the_clock(&self) -> bool {
        matches!(self, Self::Now | Self::Today | Self::TimeOfDay)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Index {
    pub name: Option<String>,
    /// Without its expressions, which are among the parts in `clauses`.
    pub columns: Vec<String>,
    pub unique: bool,
    /// It was made by CREATE INDEX, and is no constraint.
    pub is_bare: bool,
    pub clauses: IndexClauses,
}

impl Index {
    pub fn new(name: Option<String>, columns: Vec<String>, unique: bool) -> Self {
        Self { name, columns, unique, ..Self::default() }
    }

    /// Its columns, and those that its expressions read.
    pub fn keyed_columns(&self) -> Vec<String> {
        let read = self.clauses.parts.iter().flat_map(|part| match &part.key {
            IndexKey::Expression(expression) => expression.columns.as_slice(),
            IndexKey::Column(_) => &[],
        });
        self.columns.iter().chain(read).cloned().collect()
    }

    pub fn label(&self) -> String {
        let kind = if self.unique { "unique index" } else { "index" };
        match &self.name {
            Some(name) => format!("{kind} {name}"),
            None => format!("{kind} on {}", self.columns.join(", ")),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ForeignKey {
    pub name: Option<String>,
    pub columns: Vec<String>,
    pub parent: TableName,
    /// Empty means the parent's primary key.
    pub parent_columns: Vec<String>,
    pub on_delete: ReferentialAction,
    pub on_update: ReferentialAction,
    pub deferral: Deferral,
    /// Its columns are all NULL, or none is.
    pub matches_fully: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ReferentialAction {
    #[default]
    NoAction,
    Restrict,
    Cascade,
    SetNull,
    SetDefault,
}

impl ReferentialAction {
    const ALL: [Self; 5] = [Self::NoAction, Self::Restrict, Self::Cascade, Self::SetNull, Self::SetDefault];

    /// From SQL's words for it. Anything else is the default.
    pub fn parse(words: &str) -> Self {
        Self::ALL.into_iter().find(|action| action.words().eq_ignore_ascii_case(words.trim())).unwrap_or_default()
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::NoAction => "NO ACTION",
            Self::Restrict => "RESTRICT",
            Self::Cascade => "CASCADE",
            Self::SetNull => "SET NULL",
            Self::SetDefault => "SET DEFAULT",
        }
    }
}
