//! What a copy did to each table.

use typehop::Result;
use typehop::copy::{Copied, CopiedTable, PlannedTable, Status};
use typehop::types::Level;

use crate::terminal::output::{self, count, counted};

/// `at_fault` is the table that the error is about, if it says.
pub fn print(copied: &Copied, at_fault: Option<&str>) -> Result<()> {
    let is_at_fault = |table: &&CopiedTable| {
        let names = [&table.planned.table, &table.planned.target_table];
        table.status == Status::Failed && names.iter().any(|name| Some(name.as_str()) == at_fault)
    };
    let culprit = copied.tables.iter().find(is_at_fault).map(|table| &table.planned.table);
    output::table(["TABLE", "ROWS", "RESULT"], copied.tables.iter().map(|table| row(table, culprit)))?;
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
    lines.push(if done == copied.tables.len() {
        format!("copied {} in {all}", counted(copied.rows, "row"))
    } else if touched == done {
        format!("finished {done} of {all}; the rest are as they were")
    } else {
        format!("finished {done} of {all}")
    });
    lines
}

fn finished(copied: &Copied) -> impl Iterator<Item = &CopiedTable> {
    copied.tables.iter().filter(|table| table.status == Status::Finished)
}

fn row(table: &CopiedTable, culprit: Option<&String>) -> [String; 3] {
    let PlannedTable { table: source, target_table: target, .. } = &table.planned;
    let name = if source == target { source.clone() } else { format!("{source} → {target}") };
    let result = match (table.status, &table.verified) {
        (Status::NotStarted | Status::Failed, _) if table.altered => "its columns may be altered; no row is changed",
        (Status::NotStarted, _) => "not started",
        (Status::Failed, _) if culprit.is_some_and(|other| other != source) => "rolled back",
        (Status::Failed, _) => "failed",
        (Status::Unknown, _) => "unknown: it may have changed",
        (Status::Finished, None) => "finished",
        (Status::Finished, Some(comparison)) if comparison.equal => "finished, verified",
        (Status::Finished, Some(_)) => "finished, but different",
    };
    [name, if table.status == Status::Finished { count(table.rows) } else { String::new() }, result.into()]
}
