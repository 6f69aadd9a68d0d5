//! `typehop ddl`: the statements that make a source's tables in another database.

use std::collections::HashSet;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use typehop::ddl::{ExternalOptions, StoredAs, Translated};
use typehop::types::Level;
use typehop::{Code, DdlRequest, Finding, Result};

use crate::flags::{ColumnFlags, IntoFlags, NamingFlags, SourceFlags, StrictnessFlags, TableFlags, pair};
use crate::front::Front;
use crate::terminal::output;

#[derive(Args)]
#[command(after_help = "Examples:
  typehop ddl schema.sql --from oracle --to postgresql
  pg_dump --schema-only shop | typehop ddl - --from postgresql --to mysql
  typehop ddl sales.parquet --to dws --server obs --location /bucket/sales/
  typehop ddl shop.db --to snowflake --table orders --column-type 'total=NUMBER(22,6)'")]
pub struct Arguments {
    /// A SQL script, a URL, a file or @connection; `-` with --from is a script on stdin
    source: String,
    /// The dialect to write
    #[arg(long, value_name = "DIALECT")]
    to: String,
    /// The dialect that a script is written in
    #[arg(long, value_name = "DIALECT")]
    from: Option<String>,
    #[command(flatten)]
    tables: TableFlags,
    #[command(flatten)]
    into: IntoFlags,
    /// Make only tables, with their keys, plain indexes, simple defaults and counters
    #[arg(long)]
    tables_only: bool,
    /// Write what is not carried to this .sql file, each part with its reason
    #[arg(long, value_name = "FILE")]
    left_out: Option<PathBuf>,
    /// The target's version: types that it lacks are passed over
    #[arg(long, value_name = "VERSION")]
    server_version: Option<String>,
    /// The schema of the tables in the target
    #[arg(long, value_name = "NAME")]
    target_schema: Option<String>,
    /// A connection attribute of the target, such as STRICT_NUMBER_38_INTERPRETATION=Y; repeat for more
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair)]
    target_attribute: Vec<(String, String)>,
    #[command(flatten)]
    strictness: StrictnessFlags,
    #[command(flatten)]
    columns: ColumnFlags,
    #[command(flatten)]
    external: ExternalFlags,
    #[command(flatten)]
    source_flags: SourceFlags,
    #[command(flatten)]
    naming: NamingFlags,
}

#[derive(Args)]
#[command(next_help_heading = "External and foreign tables")]
struct ExternalFlags {
    /// The folder of the files, as the database sees it [default: the source's path]
    #[arg(long, value_name = "PATH")]
    location: Option<String>,
    /// The foreign server that reaches the files
    #[arg(long, value_name = "NAME")]
    server: Option<String>,
    /// The files' format, where the source is not one of them
    #[arg(long, value_name = "FORMAT")]
    stored_as: Option<StoredAsName>,
    /// The database writes the files, and does not read them
    #[arg(long)]
    write_only: bool,
    /// Write an ordinary table, though the source is a Parquet or ORC file
    #[arg(long, conflicts_with_all = ["location", "server", "stored_as", "write_only"])]
    no_external: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum StoredAsName {
    Parquet,
    Orc,
}

impl From<Arguments> for DdlRequest {
    fn from(arguments: Arguments) -> Self {
        let ExternalFlags { location, server, stored_as, write_only, no_external } = arguments.external;
        let stored_as = stored_as.map(|format| match format {
            StoredAsName::Parquet => StoredAs::Parquet,
            StoredAsName::Orc => StoredAs::Orc,
        });
        Self {
            tables: arguments.tables.tables(&arguments.source_flags),
            source: arguments.source_flags.at(arguments.source),
            from: arguments.from,
            to: arguments.to,
            server_version: arguments.server_version,
            target_schema: arguments.target_schema,
            target_attributes: arguments.target_attribute.into_iter().collect(),
            naming: arguments.naming.into(),
            names: arguments.into.into(),
            columns: arguments.columns.into(),
            tables_only: arguments.tables_only,
            left_out: arguments.left_out,
            external: ExternalOptions { location, server, stored_as, write_only, no_external },
            strictness: arguments.strictness.into(),
        }
    }
}

pub fn run(front: &Front, arguments: Arguments) -> Result<()> {
    let mut report = front.engine.ddl(&arguments.into(), &front.control);
    if !front.json {
        drop_fits(&mut report.findings, report.result.as_ref());
        front.findings.show_report(&report);
        report.result.iter().for_each(tell_of_rare_values);
        for (at, statement) in report.result.iter().flat_map(|translated| &translated.statements).enumerate() {
            // A blank line sets off each statement of several lines.
            let gap = if at > 0 && statement.contains('\n') { "\n" } else { "" };
            output::code(format_args!("{gap}{statement};"))?;
        }
    }
    front.conclude(report)
}

fn tell_of_rare_values(translated: &Translated) {
    let columns = translated.tables.iter().flat_map(|table| &table.columns);
    let rare = columns.filter(|column| column.fit.rare && column.fit.level == Level::Checked).count();
    if rare > 0 {
        let columns = output::counted(rare as u64, "column");
        tracing::info!("{columns} would not hold some rare values; --json says which");
    }
}

/// For people, a column's comment gives its fit. Only a source's type that no plugin knows is said twice.
fn drop_fits(findings: &mut Vec<Finding>, translated: Option<&Translated>) {
    let mut known = HashSet::new();
    for table in translated.iter().flat_map(|translated| &translated.tables) {
        let columns = table.columns.iter().filter(|column| column.is_source_type_known);
        known.extend(columns.map(|column| (Some(table.table.clone()), Some(column.name.clone()))));
    }
    findings.retain(|finding| match finding.code {
        Code::ValuesChecked | Code::StoredAsText => false,
        Code::TypeUnknown => !known.contains(&(finding.table.clone(), finding.column.clone())),
        _ => true,
    });
}
