//! What a copy did to each table.

use std::collections::HashSet;

use typehop::copy::{Copied, CopiedTable, PlannedTable, RowChanges, Status};
use typehop::types::Level;
use typehop::{Code, Finding, Result, Severity};

use crate::terminal::output::{self, count, counted};

pub fn print(copied: &Copied, findings: &[Finding]) -> Result<()> {
    let blockers = findings.iter().filter(|it| it.severity == Severity::Blocker && it.code != Code::ParentFailed);
    let blamed = HashSet::<&String>::from_iter(blockers.filter_map(|it| it.table.as_ref()));
    let is_at_fault = |table: &CopiedTable| {
        let names = [&table.planned.table, &table.planned.target_table];
        table.status == Status::Failed && names.iter().any(|name| blamed.contains(name))
    };
    let has_culprit = copied.tables.iter().any(is_at_fault);
    let rows = copied.tables.iter().map(|table| row(table, has_culprit && !is_at_fault(table)));
    if is_merged(copied) {
        let with_changes = |([name, _, result], table): ([String; 3], &CopiedTable)| {
            let [inserted, updated, deleted] = counts(table.changes.filter(|_| table.status == Status::Finished));
            [name, inserted, updated, deleted, result]
        };
        output::table(
            ["TABLE", "INSERTED", "UPDATED", "DELETED", "RESULT"],
            rows.zip(&copied.tables).map(with_changes),
        )?;
    } else {
        output::table(["TABLE", "ROWS", "RESULT"], rows)?;
    }
    output::line("")?;
    let columns = finished(copied).flat_map(|table| &table.planned.columns);
    let rare = columns.filter(|column| column.fit.rare && column.fit.level == Level::Checked).count();
    if rare > 0 {
        let columns = counted(rare as u64, "column");
        output::line(format_args!("checked {columns} for rare values that would not fit; --dry-run says which"))?;
    }
    totals(copied).into_iter().try_for_each(output::line)
}

pub fn totals(copied: &Copied) -> Vec<String> {
    let mut lines = Vec::new();
    let nulled: u64 = copied.tables.iter().flat_map(|table| table.nulled.values()).sum();
    if nulled > 0 {
        lines.push(format!("{} became NULL", counted(nulled, "value")));
    }
    if let Some(file) = &copied.rejects_file {
        lines.push(format!("{} rejected, and added to {file}", counted(copied.rejected, "row")));
    }
    let done = finished(copied).count();
    let all = counted(copied.tables.len() as u64, "table");
    let is_untouched =
        |table: &CopiedTable| matches!(table.status, Status::NotStarted | Status::Failed) && !table.altered;
    let touched = copied.tables.iter().filter(|table| !is_untouched(table)).count();
    lines.push(if done == copied.tables.len() && is_merged(copied) {
        let sum = |part: fn(RowChanges) -> u64| copied.tables.iter().filter_map(|table| table.changes).map(part).sum();
        let [inserted, updated, deleted]: [u64; 3] =
            [sum(|it| it.inserted), sum(|it| it.updated), sum(|it| it.deleted)];
        format!(
            "inserted {}, updated {} and deleted {} in {all}",
            counted(inserted, "row"),
            count(updated),
            count(deleted)
        )
    } else if done == copied.tables.len() {
        format!("copied {} in {all}", counted(copied.rows, "row"))
    } else if touched == done {
        format!("finished {done} of {all}; the rest are as they were")
    } else {
        format!("finished {done} of {all}")
    });
    lines
}

fn is_merged(copied: &Copied) -> bool {
    !copied.tables.is_empty() && copied.tables.iter().all(|table| table.changes.is_some())
}

/// Inserted, updated and deleted.
pub fn counts(changes: Option<RowChanges>) -> [String; 3] {
    changes.map(|it| [it.inserted, it.updated, it.deleted].map(count)).unwrap_or_default()
}

pub fn name_of(PlannedTable { table: source, target_table: target, .. }: &PlannedTable) -> String {
    if source == target { source.clone() } else { format!("{source} → {target}") }
}

fn finished(copied: &Copied) -> impl Iterator<Item = &CopiedTable> {
    copied.tables.iter().filter(|table| table.status == Status::Finished)
}

fn row(table: &CopiedTable, is_blameless: bool) -> [String; 3] {
    let name = name_of(&table.planned);
    let result = match (table.status, &table.verified) {
        (Status::NotStarted | Status::Failed, _) if table.altered => "its columns may be altered; no row is changed",
        (Status::NotStarted, _) => "not started",
        (Status::Failed, _) if is_blameless => "rolled back",
        (Status::Failed, _) => "failed",
        (Status::Unknown, _) => "unknown: it may have changed",
        (Status::Finished, None) if table.changes == Some(RowChanges::default()) => "unchanged",
        (Status::Finished, None) => "finished",
        (Status::Finished, Some(comparison)) if comparison.equal => "finished, verified",
        (Status::Finished, Some(_)) => "finished, but different",
    };
    [name, if table.status == Status::Finished { count(table.rows) } else { String::new() }, result.into()]
}
