use std::num::NonZero;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use typehop_findings::{Error, Result};
use typehop_schema::Spec;
use typehop_transfer::{Mode, OnMisfit};

use crate::call::Call;
use crate::request::applicable::{SourceParts, check_target, refuse};
use crate::request::{ColumnOverrides, SourceEnd, Strictness, Tables, TargetEnd, TargetNames};

/// Tables to move.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CopyRequest {
    /// It is never changed.
    pub source: SourceEnd,
    /// A file is made if it is missing.
    pub target: TargetEnd,
    /// What to take.
    pub tables: Tables,
    /// What to call it.
    pub names: TargetNames,
    /// Types in place of those that typehop would choose.
    pub columns: ColumnOverrides,
    /// Make only tables, with their keys, plain indexes, simple defaults and counters. All else is a finding.
    pub tables_only: bool,
    /// A `.sql` file that gets what is not carried, each part with its reason. It is overwritten.
    pub left_out: Option<PathBuf>,
    /// What to do when the target has the table.
    pub mode: Mode,
    /// The columns by which an upsert or a sync pairs rows: for the one table, or for each of several that has them and
    /// no key. A table that is made gets them as its primary key.
    pub key: Vec<String>,
    /// Go on from where an earlier run of the same request stopped, and leave what a later one would need.
    pub resume: bool,
    /// The Spark module moves the rows, in so many slices.
    #[doc(hidden)]
    pub slices: Option<NonZero<u32>>,
    /// What to do with a value that would not arrive unchanged.
    pub on_misfit: OnMisfit,
    /// The JSON Lines file that [`OnMisfit::Reject`] adds to. Without one, it is `rejects.jsonl`.
    pub rejects: Option<PathBuf>,
    /// The most rows that may be set aside, in all the tables. The table that would pass it fails.
    pub max_rejects: Option<u64>,
    /// After a table fails, go on with those that do not need its rows.
    pub keep_going: bool,
    /// Add, widen and relax the columns of a table that exists, as its source needs. A spec implies it.
    pub evolve: bool,
    /// Read each table back, and compare it with its source.
    pub verify: bool,
    /// How many tables, or parts of a large one, may be copied at once.
    pub jobs: NonZero<u8>,
    /// Which findings stop it.
    pub strictness: Strictness,
}

impl Default for CopyRequest {
    fn default() -> Self {
        Self {
            source: SourceEnd::default(),
            target: TargetEnd::default(),
            tables: Tables::default(),
            names: TargetNames::default(),
            columns: ColumnOverrides::default(),
            tables_only: false,
            left_out: None,
            mode: Mode::default(),
            key: Vec::new(),
            resume: false,
            slices: None,
            on_misfit: OnMisfit::default(),
            rejects: None,
            max_rejects: None,
            keep_going: false,
            evolve: false,
            verify: false,
            jobs: NonZero::<u8>::MIN,
            strictness: Strictness::default(),
        }
    }
}

impl CopyRequest {
    /// Creates every table of the source in the target.
    pub fn new(source: impl Into<SourceEnd>, target: impl Into<TargetEnd>) -> Self {
        Self { source: source.into(), target: target.into(), ..Self::default() }
    }

    /// Whether it could set rows aside. If not, it may not say where, or how many.
    pub(crate) fn rejects_rows(&self, spec: &Spec) -> Result<bool> {
        let idle = match self {
            _ if self.on_misfit == OnMisfit::Reject || spec.rejects_rows() => return Ok(true),
            Self { rejects: Some(_), .. } => "⟨option:rejects⟩ takes",
            Self { max_rejects: Some(_), .. } => "⟨option:max-rejects⟩ counts",
            _ => return Ok(false),
        };
        Err(Error::usage(format!("{idle} rows only under ⟨option:on-misfit⟩ reject")).hint("add that, or leave it out"))
    }

    pub(crate) fn merges(&self) -> bool {
        matches!(self.mode, Mode::Upsert | Mode::Sync)
    }

    pub(crate) fn rejects_file(&self) -> &Path {
        self.rejects.as_deref().unwrap_or(Path::new("rejects.jsonl"))
    }

    pub(crate) fn check(&self, call: &Call) -> Result<()> {
        let Self { source, target, tables, names, columns, .. } = self;
        self.strictness.check()?;
        if self.rejects_file() == Path::new("-") {
            return Err(
                Error::usage("⟨option:rejects⟩ takes a file, and not stdout").hint("name one, such as rejects.jsonl")
            );
        }
        if !self.key.is_empty() && !self.merges() {
            return Err(Error::usage("⟨option:key⟩ pairs rows only under ⟨option:mode⟩ upsert")
                .hint("add that, or give a `key` in a spec"));
        }
        SourceParts { source, is_script: source.is_dump(), tables, names, columns }.check(call)?;
        check_target(call, target, names, self.evolve)?;
        if target.location == "-" {
            refuse(&[("mode", self.mode != Mode::Create), ("resume", self.resume)], "stdout")?;
        }
        Ok(())
    }
}
