//! `typehop describe`: a source's tables, and what their columns can hold.

use std::collections::HashSet;

use clap::Args;
use typehop::describe::{Described, DescribedColumn, DescribedTable};
use typehop::types::Description;
use typehop::{DescribeRequest, Finding, Result};

use crate::flags::{SourceFlags, TableFlags};
use crate::front::Front;
use crate::terminal::output;

#[derive(Args)]
#[command(after_help = "Examples:
  typehop describe shop.db
  typehop describe shop.db --emit-spec > spec.yaml
  typehop describe schema.sql --from oracle
  typehop describe postgresql://localhost/shop --table 'sales.*' --json")]
pub struct Arguments {
    /// A URL, a file, a SQL script or @connection
    source: String,
    #[command(flatten)]
    tables: TableFlags,
    /// The dialect that a script is written in
    #[arg(long, value_name = "DIALECT")]
    from: Option<String>,
    /// Print a spec file that binds these tables, to be edited and given to --spec
    #[arg(long)]
    emit_spec: bool,
    #[command(flatten)]
    source_flags: SourceFlags,
}

pub fn run(front: &Front, Arguments { source, tables, from, emit_spec, source_flags }: Arguments) -> Result<()> {
    let request = DescribeRequest { tables: tables.tables(&source_flags), source: source_flags.at(source), from };
    if emit_spec { emit(front, &request) } else { describe(front, &request) }
}

fn emit(front: &Front, request: &DescribeRequest) -> Result<()> {
    let report = front.engine.starting_spec(request, &front.control);
    if let Some(starting) = &report.result
        && !front.json
    {
        output::code(&starting.spec)?;
    }
    front.conclude(report)
}

fn describe(front: &Front, request: &DescribeRequest) -> Result<()> {
    let mut report = front.engine.describe(request, &front.control);
    if let Some(described) = &report.result
        && !front.json
    {
        print(described)?;
        drop_those_described(&mut report.findings, described);
    }
    front.conclude(report)
}

/// The description itself names what a copy would leave out.
fn drop_those_described(findings: &mut Vec<Finding>, described: &Described) {
    let of_tables = described.tables.iter().flat_map(|table| &table.other_objects);
    let named: HashSet<&String> = of_tables.chain(&described.other_objects).collect();
    findings.retain(|finding| !finding.object.as_ref().is_some_and(|object| named.contains(object)));
}

fn print(described: &Described) -> Result<()> {
    for (position, table) in described.tables.iter().enumerate() {
        let gap = if position == 0 { "" } else { "\n" };
        let schema = table.schema.as_ref().map_or_else(String::new, |schema| format!("{schema}."));
        output::line(format_args!("{gap}{schema}{}", table.name))?;
        print_table(table)?;
    }
    if !described.other_objects.is_empty() {
        output::line(format_args!("\nalso: {}", described.other_objects.join(", ")))?;
    }
    Ok(())
}

fn print_table(table: &DescribedTable) -> Result<()> {
    output::table(["COLUMN", "TYPE", "", "VALUE", "HOLDS"], table.columns.iter().map(row))?;
    if !table.primary_key.is_empty() {
        output::line(format_args!("primary key ({})", table.primary_key.join(", ")))?;
    }
    for index in &table.indexes {
        output::line(format_args!("{} ({})", if index.unique { "unique" } else { "index" }, index.columns.join(", ")))?;
    }
    for key in &table.foreign_keys {
        output::line(format_args!("foreign key ({}) to {}", key.columns.join(", "), key.parent))?;
    }
    if !table.other_objects.is_empty() {
        output::line(format_args!("also: {}", table.other_objects.join(", ")))?;
    }
    Ok(())
}

fn row(column: &DescribedColumn) -> [String; 5] {
    let marks = [(!column.nullable, "not null"), (column.identity, "identity"), (column.computed, "computed")];
    let marks: Vec<&str> = marks.into_iter().filter_map(|(applies, mark)| applies.then_some(mark)).collect();
    let holds = Description(&column.domain).to_string();
    [column.name.clone(), column.column_type.clone(), marks.join(", "), column.value.to_string(), holds]
}
