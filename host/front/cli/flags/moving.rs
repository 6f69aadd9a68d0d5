//! What `copy` and `sync` both take.

use std::num::NonZero;
use std::path::PathBuf;

use clap::Args;
use typehop::CopyRequest;

use super::{ColumnFlags, IntoFlags, MisfitFlag, NamingFlags, SourceFlags, StrictnessFlags, TableFlags, TargetFlags};

#[derive(Args)]
pub struct MoveFlags {
    /// A URL, a file or @connection
    source: String,
    /// A URL, a file or @connection
    target: String,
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
    #[command(flatten)]
    on_misfit: MisfitFlag,
    /// Pair the rows of a query, or of a table without a key, by this column; repeat for more
    #[arg(long, value_name = "COLUMN")]
    key: Vec<String>,
    /// The JSON Lines file that rejected rows are added to [default: rejects.jsonl]
    #[arg(long, value_name = "FILE")]
    rejects: Option<PathBuf>,
    /// Fail a table rather than set more than this many rows aside in all
    #[arg(long, value_name = "N")]
    max_rejects: Option<u64>,
    /// After a table fails, go on with the others, and report all failures together
    #[arg(long)]
    keep_going: bool,
    /// Add, widen and relax the columns of a table that exists, as its source needs; --spec implies it
    #[arg(long)]
    evolve: bool,
    /// Print the plan, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Read each table back, and compare it with its source
    #[arg(long)]
    verify: bool,
    /// Copy up to this many tables, or parts of a large one, at once
    #[arg(long, short, value_name = "N", default_value = "1")]
    jobs: NonZero<u8>,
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

impl From<MoveFlags> for CopyRequest {
    fn from(arguments: MoveFlags) -> Self {
        Self {
            tables: arguments.tables.tables(&arguments.source_flags),
            source: arguments.source_flags.at(arguments.source),
            target: arguments.target_flags.at(arguments.target, arguments.naming.into()),
            names: arguments.into.into(),
            columns: arguments.columns.into(),
            tables_only: arguments.tables_only,
            left_out: arguments.left_out,
            key: arguments.key,
            on_misfit: arguments.on_misfit.on_misfit(),
            rejects: arguments.rejects,
            max_rejects: arguments.max_rejects,
            keep_going: arguments.keep_going,
            evolve: arguments.evolve,
            verify: arguments.verify,
            jobs: arguments.jobs,
            strictness: arguments.strictness.into(),
            ..Self::default()
        }
    }
}
