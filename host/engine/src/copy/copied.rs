//! What a copy did to each table.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use serde::Serialize;
use typehop_findings::{Code, Finding};
use typehop_transfer::{Comparison, Job, Plan, RowChanges, RunReport, Status, TableReport};

use super::CopyRequest;
use super::preview::{PlannedTable, TableChanges};
use crate::call::Call;

/// What a copy did. It has no tables if the copy stopped before it began to write.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Copied {
    /// Every table of the plan, finished or not.
    pub tables: Vec<CopiedTable>,
    /// The plan's changes to existing tables.
    pub migration: TableChanges,
    /// Of all the finished tables.
    pub rows: u64,
    /// The rows that were set aside.
    pub rejected: u64,
    /// Where those are, if there are any.
    pub rejects_file: Option<String>,
    /// The source's objects that are left out, such as `function total`.
    pub not_carried: Vec<String>,
    /// From the end of planning.
    pub seconds: f64,
}

/// What became of one table. Its counts are 0 unless it is finished.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CopiedTable {
    /// Where it goes.
    #[serde(flatten)]
    pub planned: PlannedTable,
    /// Whether it arrived.
    pub status: Status,
    /// Its columns were being altered where that commits by itself, so they may differ whatever its status is.
    pub altered: bool,
    /// Those that were written.
    pub rows: u64,
    /// For a sync or an upsert, and for a table that a resumed copy found done.
    #[serde(flatten)]
    pub changes: Option<RowChanges>,
    /// The rows that were set aside.
    pub rejected: u64,
    /// The columns with values that became NULL, and how many.
    pub nulled: IndexMap<String, u64>,
    /// What was found about it that the plan had not foreseen.
    pub warnings: Vec<String>,
    /// How it compares with its source, if it was read back.
    pub verified: Option<Comparison>,
}

impl Copied {
    pub(super) fn new(call: &Call, plan: &Plan, run: &RunReport, request: &CopyRequest, left_out: &[String]) -> Self {
        let mut warnings = unforeseen(call, plan);
        let standing: HashSet<Finding> = call.findings.list().into_iter().collect();
        let mut tables = Vec::new();
        for (job, report) in plan.jobs.iter().zip(&run.tables) {
            let mut table = CopiedTable::new(PlannedTable::new(&call.wording, job), job, report);
            if request.merges() {
                table.changes.get_or_insert(RowChanges { inserted: table.rows, ..RowChanges::default() });
            }
            for withdrawn in job.notes.iter().filter(|it| it.code == Code::ColumnComputed && !standing.contains(it)) {
                table.planned.notes.retain(|note| *note != call.wording.text(&withdrawn.message));
            }
            for name in [&table.planned.table, &table.planned.target_table] {
                table.warnings.extend(warnings.remove(name).unwrap_or_default());
            }
            tables.push(table);
        }
        let rejected = tables.iter().map(|table| table.rejected).sum();
        Self {
            rows: tables.iter().map(|table| table.rows).sum(),
            tables,
            migration: TableChanges::new(&call.wording, plan),
            rejected,
            rejects_file: (rejected > 0).then(|| request.rejects_file().display().to_string()),
            not_carried: left_out.to_vec(),
            seconds: run.elapsed.as_secs_f64(),
        }
    }
}

impl CopiedTable {
    fn new(planned: PlannedTable, job: &Job, report: &TableReport) -> Self {
        let kept = |number: u64| if report.status == Status::Finished { number } else { 0 };
        let nulled =
            job.columns.iter().zip(&report.nulled).map(|(pair, &count)| (pair.source.name.clone(), kept(count)));
        Self {
            planned,
            status: report.status,
            altered: report.altered,
            rows: kept(report.rows),
            changes: report.changes.filter(|_| report.status == Status::Finished),
            rejected: kept(report.rejected),
            nulled: nulled.filter(|(_, count)| *count > 0).collect(),
            warnings: Vec::new(),
            verified: report.comparison.clone(),
        }
    }
}

/// The messages of the findings that the plan did not have, by their tables' names.
fn unforeseen(call: &Call, plan: &Plan) -> HashMap<String, Vec<String>> {
    let foreseen: HashSet<String> = plan.findings().iter().map(Finding::sentence).collect();
    let mut messages: HashMap<String, Vec<String>> = HashMap::new();
    for finding in call.findings.list() {
        if let Some(table) = &finding.table
            && !foreseen.contains(&finding.sentence())
        {
            messages.entry(table.clone()).or_default().push(call.wording.text(&finding.message));
        }
    }
    messages
}
