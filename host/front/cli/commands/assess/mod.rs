//! `typehop assess`: what a copy would meet, counted before anything is written.

mod summary;

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use typehop::{AssessRequest, Result};

use crate::flags::{
    ColumnFlags, IntoFlags, MisfitFlag, ModeFlag, NamingFlags, SourceFlags, StrictnessFlags, TableFlags, TargetFlags,
};
use crate::front::Front;
use crate::signals::cancel_on_signal;
use crate::terminal::output;
use crate::terminal::progress::RowsBar;

#[derive(Args)]
#[command(after_help = "The exit code is 0 if a copy would finish, and 4 if it would stop.

Examples:
  typehop assess shop.db --to postgresql --emit-spec mend.yaml
  typehop assess mariadb://localhost/shop --to postgresql,sqlite --out report.html --no-samples
  typehop assess @live @reports --table 'order*' --mode append")]
pub struct Arguments {
    /// A URL, a file or @connection
    source: String,
    /// A URL, a file or @connection, which is only read
    #[arg(required_unless_present = "to", conflicts_with = "to")]
    target: Option<String>,
    /// In place of a target, an empty database of this dialect; repeat it, or use commas, to compare several
    #[arg(long, value_name = "DIALECT", value_delimiter = ',')]
    to: Vec<String>,
    /// The version of that dialect's server [default: the newest]
    #[arg(long, value_name = "VERSION")]
    server_version: Option<String>,
    /// Leave the rows' keys and values out of all findings
    #[arg(long)]
    no_samples: bool,
    /// Write a spec with a remedy for each blocker, for `copy --spec`
    #[arg(long, value_name = "FILE.yaml")]
    emit_spec: Option<PathBuf>,
    /// Also write the report as one web page, to pass on or print
    #[arg(long, value_name = "FILE.html")]
    out: Option<PathBuf>,
    #[command(flatten)]
    tables: TableFlags,
    #[command(flatten)]
    into: IntoFlags,
    /// The copy would make only tables, with their keys, plain indexes, simple defaults and counters
    #[arg(long)]
    tables_only: bool,
    #[command(flatten)]
    mode: ModeFlag,
    #[command(flatten)]
    on_misfit: MisfitFlag,
    /// The copy would stop rather than set more than this many rows aside in all
    #[arg(long, value_name = "N")]
    max_rejects: Option<u64>,
    /// The copy would add, widen and relax the columns of a table that exists; --spec implies it
    #[arg(long)]
    evolve: bool,
    /// Read a large table through up to this many connections
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<u8>>,
    #[command(flatten)]
    strictness: StrictnessFlags,
    #[command(flatten)]
    columns: ColumnFlags,
    #[command(flatten)]
    source_flags: SourceFlags,
    #[command(flatten)]
    target_flags: TargetFlags,
    #[command(flatten)]
    naming: NamingFlags,
}

impl From<Arguments> for AssessRequest {
    fn from(arguments: Arguments) -> Self {
        Self {
            tables: arguments.tables.tables(&arguments.source_flags),
            source: arguments.source_flags.at(arguments.source),
            target: arguments.target_flags.at(arguments.target.unwrap_or_default(), arguments.naming.into()),
            to: arguments.to,
            server_version: arguments.server_version,
            names: arguments.into.into(),
            columns: arguments.columns.into(),
            tables_only: arguments.tables_only,
            mode: arguments.mode.mode(),
            on_misfit: arguments.on_misfit.on_misfit(),
            max_rejects: arguments.max_rejects,
            evolve: arguments.evolve,
            jobs: arguments.jobs,
            strictness: arguments.strictness.into(),
            no_samples: arguments.no_samples,
            emit_spec: arguments.emit_spec,
            preferred_remedies: Vec::new(),
            out: arguments.out,
        }
    }
}

pub fn run(front: &Front, arguments: Arguments) -> Result<()> {
    cancel_on_signal(&front.control);
    let bar = Arc::new(RowsBar::default());
    let mut control = front.control.clone();
    if front.shows_progress {
        let bar = Arc::clone(&bar);
        control = control.on_event(move |event| bar.follow(&event));
    }
    let report = front.engine.assess(&arguments.into(), &control);
    bar.clear();
    match &report.result {
        Some(assessment) if !assessment.targets.is_empty() => match front.json {
            true => output::json(&report)?,
            false => summary::print(assessment, front.findings.is_verbose())?,
        },
        _ => return front.conclude(report),
    }
    report.error.map_or(Ok(()), Err)
}
