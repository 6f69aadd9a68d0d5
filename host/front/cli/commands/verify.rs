//! `typehop verify`: whether a target has the same rows as its source.

use std::num::NonZero;
use std::path::PathBuf;

use clap::Args;
use typehop::request::SourceEnd;
use typehop::verify::{Comparison, Structure};
use typehop::{Result, VerifyRequest};

use crate::flags::{
    ColumnFlags, IntoFlags, NamingFlags, SliceFlags, SourceFlags, StrictnessFlags, TableFlags, TargetFlags,
};
use crate::front::Front;
use crate::signals::cancel_on_signal;
use crate::terminal::output;

#[derive(Args)]
#[command(after_help = "Examples:
  typehop verify shop.db postgresql://localhost/shop
  typehop verify shop.db postgresql://localhost/shop --structure
  typehop verify shop.db orders.parquet --table orders
  typehop verify shop.db postgresql://localhost/shop --diff differences.jsonl")]
pub struct Arguments {
    /// A URL, a file or @connection
    source: String,
    /// A URL, a file or @connection; it is only read
    target: String,
    #[command(flatten)]
    tables: TableFlags,
    #[command(flatten)]
    into: IntoFlags,
    /// Compare types, keys, indexes, checks, defaults and views too
    #[arg(long)]
    structure: bool,
    /// Pair the rows of a query, or of a table without a key, by this column; repeat for more
    #[arg(long, value_name = "COLUMN")]
    key: Vec<String>,
    /// Write a line to this file for every row that differs
    #[arg(long, value_name = "FILE.jsonl")]
    diff: Option<PathBuf>,
    /// The file in which the copy set rows aside; those rows are not missing
    #[arg(long, value_name = "FILE")]
    rejects: Option<PathBuf>,
    /// Read a large table through up to this many connections
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<u8>>,
    #[command(flatten)]
    slicing: SliceFlags,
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

impl From<Arguments> for VerifyRequest {
    fn from(arguments: Arguments) -> Self {
        Self {
            tables: arguments.tables.tables(&arguments.source_flags),
            source: SourceEnd { slice: arguments.slicing.slice, ..arguments.source_flags.at(arguments.source) },
            slices: arguments.slicing.slices,
            target: arguments.target_flags.at(arguments.target, arguments.naming.into()),
            names: arguments.into.into(),
            columns: arguments.columns.into(),
            structure: arguments.structure,
            key: arguments.key,
            diff: arguments.diff,
            rejects: arguments.rejects,
            jobs: arguments.jobs,
            strictness: arguments.strictness.into(),
        }
    }
}

pub fn run(front: &Front, arguments: Arguments) -> Result<()> {
    cancel_on_signal(&front.control);
    let report = front.engine.verify(&arguments.into(), &front.control);
    if let Some(verified) = &report.result
        && !verified.tables.is_empty()
        && !front.json
    {
        let header = ["TABLE", "SOURCE ROWS", "TARGET ROWS", "MISSING", "EXTRA", "CHANGED", "RESULT"];
        let structure = |table: &Comparison| verified.structure.as_ref()?.get(&table.table).copied();
        output::table(header, verified.tables.iter().map(|table| row(table, structure(table))))?;
    }
    front.conclude(report)
}

fn row(comparison: &Comparison, structure: Option<Structure>) -> [String; 7] {
    let count = |rows: Option<u64>| rows.map_or_else(String::new, output::count);
    let result = match structure {
        _ if !comparison.equal => "different",
        None | Some(Structure::Equal) => "equal",
        Some(Structure::Unread) => "equal rows, structure not all read",
        Some(_) => "equal rows, different structure",
    };
    let result = match comparison.rejected {
        0 => result.into(),
        rows => format!("{result}, {} set aside", output::count(rows)),
    };
    let Comparison { table, source_rows, target_rows, missing, extra, changed, .. } = comparison;
    [table.clone(), count(*source_rows), count(*target_rows), count(*missing), count(*extra), count(*changed), result]
}
