//! The statements that make a source's tables in another database.

mod external;
mod translate;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use external::{ExternalOptions, StoredAs};
use serde::{Deserialize, Serialize};

use crate::call::Call;
use crate::request::{ColumnOverrides, Naming, SourceEnd, Strictness, Tables, TargetNames};
use crate::types::ColumnMapping;
use crate::{Control, Engine, Report};

/// Tables to write statements for. No target is contacted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DdlRequest {
    /// It may be a SQL script.
    pub source: SourceEnd,
    /// The dialect that a script is written in. With it, `-` and a `.txt` file are scripts.
    pub from: Option<String>,
    /// The dialect to write.
    pub to: String,
    /// The target's version. Types that it lacks are passed over.
    pub server_version: Option<String>,
    /// The schema of the tables in the target.
    pub target_schema: Option<String>,
    /// The target's connection attributes, such as `STRICT_NUMBER_38_INTERPRETATION`.
    pub target_attributes: BTreeMap<String, String>,
    /// How the SQL is written.
    pub naming: Naming,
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
    /// For a table over files.
    pub external: ExternalOptions,
    /// Which findings stop it.
    pub strictness: Strictness,
}

/// A schema in another dialect.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Translated {
    /// The id of the source's dialect.
    pub from: String,
    /// The id of the statements' dialect.
    pub to: String,
    /// In an order that runs, each without its `;`.
    pub statements: Vec<String>,
    /// What they make.
    pub tables: Vec<TranslatedTable>,
    /// What the source has that they do not make, such as `function total`.
    pub left_out: Vec<String>,
}

/// What a table and its columns become.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TranslatedTable {
    /// Its name in the source.
    pub table: String,
    /// Its name in the statements.
    pub target_table: String,
    /// In the table's order.
    pub columns: Vec<ColumnMapping>,
    /// What is changed or not carried. The findings say the same, with fields.
    pub notes: Vec<String>,
}

impl DdlRequest {
    /// Every table of the source, in the dialect `to`.
    pub fn new(source: impl Into<SourceEnd>, to: impl Into<String>) -> Self {
        Self { source: source.into(), to: to.into(), ..Self::default() }
    }
}

impl Engine {
    /// Translates a source's tables. If a finding stops it, there are no statements.
    pub fn ddl(&self, request: &DdlRequest, control: &Control) -> Report<Translated> {
        let call = Call::new(self, control, request.strictness.policy());
        let request = request.clone();
        call.conclude(call.supervise(move |call| translate::translate(call, &request)))
    }
}
