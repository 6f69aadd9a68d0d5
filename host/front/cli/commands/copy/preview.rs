//! The plan, as `--dry-run` prints it.

use typehop::Result;
use typehop::copy::{CopyPreview, PreviewedTable, RowChanges};
use typehop::types::ColumnMapping;

use super::summary;
use crate::terminal::output::{self, count, counted};

pub fn print(preview: &CopyPreview) -> Result<()> {
    for statement in &preview.statements {
        output::line(format_args!("{statement}; -- unless it exists\n"))?;
    }
    for alteration in &preview.migration.tables {
        output::line(format_args!("{}\n", alteration.lines.join("\n")))?;
    }
    let altering: String = preview.migration.statements.iter().map(|statement| format!("{statement};\n")).collect();
    if !altering.is_empty() {
        output::line(altering)?;
    }
    for file in &preview.overwritten {
        output::line(format_args!("{file} exists, and would be overwritten\n"))?;
    }
    print_statements(&preview.before_tables)?;
    for PreviewedTable { planned, statements, changes, .. } in &preview.tables {
        output::line(format_args!("{} → {} ({})", planned.table, planned.target_table, planned.action))?;
        output::table(["COLUMN", "SOURCE TYPE", "TARGET TYPE", "FIT", ""], planned.columns.iter().map(row))?;
        statements.iter().try_for_each(|statement| output::line(format_args!("{statement};")))?;
        if let Some(RowChanges { inserted, updated, .. }) = changes {
            output::line(format_args!(
                "{} would be inserted, and {} updated",
                counted(*inserted, "row"),
                count(*updated)
            ))?;
        }
        output::line("")?;
    }
    print_statements(&preview.after_tables)?;
    output::line("dry run: nothing was changed")
}

/// For a sync, whose tables are mostly there.
pub fn print_changes(preview: &CopyPreview) -> Result<()> {
    for alteration in &preview.migration.tables {
        output::line(format_args!("{}\n", alteration.lines.join("\n")))?;
    }
    let row = |table: &PreviewedTable| {
        let [inserted, updated, deleted] = summary::counts(table.changes);
        let remark = match (table.planned.action, table.changes) {
            ("create", _) => "would be created",
            ("replace", _) => "would be reloaded",
            (_, None) => "not compared",
            _ => "",
        };
        [summary::name_of(&table.planned), inserted, updated, deleted, remark.into()]
    };
    output::table(["TABLE", "INSERT", "UPDATE", "DELETE", ""], preview.tables.iter().map(row))?;
    output::line("\ndry run: nothing was changed")
}

fn print_statements(statements: &[String]) -> Result<()> {
    statements.iter().try_for_each(|statement| output::line(format_args!("{statement};\n")))
}

fn row(column: &ColumnMapping) -> [String; 5] {
    let ColumnMapping { name, source_type, target_type, fit, .. } = column.clone();
    [name, source_type, target_type, fit.level.to_string(), fit.reason.unwrap_or_default()]
}
