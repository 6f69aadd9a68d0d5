use serde::{Deserialize, Serialize};
use typehop_findings::Findings;
use typehop_transfer::TableChoice;

/// What to take from a source. The default is every table, whole.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tables {
    /// Tables or views, each as `NAME` or `SCHEMA.NAME`, or a pattern with `*` and `?`.
    pub include: Vec<String>,
    /// Patterns of the tables and views to leave out.
    pub exclude: Vec<String>,
    /// Take the rows of this query, in place of tables.
    pub query: Option<String>,
    /// Columns to leave out: `COLUMN` for every table that has it, or `TABLE.COLUMN`.
    pub skip_columns: Vec<String>,
}

/// What the tables are called in the target.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TargetNames {
    /// The name of the one table, as `NAME` or `SCHEMA.NAME`.
    pub into: Option<String>,
    /// Put a table that is chosen as `SCHEMA.NAME` in the target's schema of that name.
    pub keep_schemas: bool,
}

impl Tables {
    /// These tables, whole.
    pub fn named(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { include: names.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    pub(crate) fn choice(&self, names: &TargetNames, findings: &Findings) -> TableChoice {
        TableChoice {
            tables: self.include.clone(),
            exclude: self.exclude.clone(),
            skip_columns: self.skip_columns.clone(),
            query: self.query.clone(),
            into: names.into.clone(),
            keep_schemas: names.keep_schemas,
            tables_only: false,
            reads_rows: false,
            findings: findings.clone(),
        }
    }
}
