//! A plan, as a user is shown it.

use serde::Serialize;
use typehop_transfer::{Job, MigrationOutcome, Plan, RowChanges};

use crate::call::Wording;
use crate::types::ColumnMapping;

/// What a copy would do.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CopyPreview {
    /// Those that make the target's schemas, unless they exist.
    pub statements: Vec<String>,
    /// What is done to existing tables before their rows move.
    pub migration: TableChanges,
    /// In the order in which they would be copied.
    pub tables: Vec<PreviewedTable>,
    /// The files, or the folders of parts, that exist and are written anew.
    pub overwritten: Vec<String>,
    /// Those that make sequences, before the tables.
    pub before_tables: Vec<String>,
    /// Those that make views, after the tables.
    pub after_tables: Vec<String>,
    /// The source's objects that are left out, such as `function total`.
    pub not_carried: Vec<String>,
}

/// A table of a preview.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PreviewedTable {
    /// Where it goes.
    #[serde(flatten)]
    pub planned: PlannedTable,
    /// Those that make or empty it.
    pub statements: Vec<String>,
    /// For a sync or an upsert, unless the table would first be altered.
    #[serde(flatten)]
    pub changes: Option<RowChanges>,
}

/// Where a table and its columns go.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PlannedTable {
    /// Its name in the source.
    pub table: String,
    /// Its name in the target.
    pub target_table: String,
    /// `create`, `append`, `replace`, `upsert` or `sync`.
    pub action: &'static str,
    /// Those that are moved.
    pub columns: Vec<ColumnMapping>,
    /// What is changed or not carried. The findings say the same, with fields.
    pub notes: Vec<String>,
}

/// The changes to tables that the target has already.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct TableChanges {
    /// Those that differ from their sources, or are due for a backfill.
    pub tables: Vec<ChangedTable>,
    /// They run before any row moves.
    pub statements: Vec<String>,
}

/// How one existing table is changed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ChangedTable {
    /// Its name in the target.
    pub table: String,
    /// What is done to it.
    pub outcome: MigrationOutcome,
    /// How it differs from what its source needs.
    pub changes: Vec<String>,
    /// Why it is reloaded, rebuilt or not copied, and what its changes do besides.
    pub reasons: Vec<String>,
    /// Whether it loses the rows that it has.
    pub destructive: bool,
    /// All of that for people: a heading, and a line for each difference.
    #[serde(skip)]
    pub lines: Vec<String>,
}

impl CopyPreview {
    pub(super) fn new(wording: &Wording, plan: &Plan) -> Self {
        let table = |job| PreviewedTable {
            planned: PlannedTable::new(wording, job),
            statements: job.statements(&plan.sql),
            changes: None,
        };
        Self {
            statements: plan
                .new_schemas
                .iter()
                .chain(plan.objects.schemas())
                .flat_map(|schema| plan.sql.create_schema(schema))
                .collect(),
            migration: TableChanges::new(wording, plan),
            tables: plan.jobs.iter().map(table).collect(),
            overwritten: plan.overwritten.clone(),
            before_tables: plan.objects.statements_before_tables(),
            after_tables: plan.objects.statements_after_tables(),
            not_carried: plan.objects.left_out.clone(),
        }
    }
}

impl PlannedTable {
    pub(crate) fn new(wording: &Wording, job: &Job) -> Self {
        let columns = job.columns.iter().map(|pair| ColumnMapping {
            name: pair.source.name.clone(),
            target_name: pair.target.name.clone(),
            source_type: pair.source.reading.column_type.clone(),
            target_type: pair.column_type.clone(),
            fit: pair.fit.clone(),
            is_source_type_known: pair.source.reading.known,
        });
        Self {
            table: job.source.table.name.to_string(),
            target_table: job.target.name.to_string(),
            action: job.action.name(),
            columns: columns.collect(),
            notes: wording.texts(job.notes.iter().map(|note| &note.message)),
        }
    }
}

impl TableChanges {
    pub(super) fn new(wording: &Wording, plan: &Plan) -> Self {
        let tables = plan.migration.tables.iter().map(|table| ChangedTable {
            table: table.table.name.to_string(),
            outcome: table.outcome,
            changes: table.changes.iter().map(ToString::to_string).collect(),
            reasons: wording.texts(&table.reasons),
            destructive: table.loss().is_some(),
            lines: wording.texts(&table.lines()),
        });
        let statements = plan.migration.statements().into_iter().map(String::from);
        Self { tables: tables.collect(), statements: statements.collect() }
    }
}
