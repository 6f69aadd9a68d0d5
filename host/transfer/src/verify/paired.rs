//! A job that only compares a source's table with one that the target has.

use std::collections::BTreeMap;

use typehop_findings::{Code, Error, Finding, Result};
use typehop_schema::Table;

use crate::columns::Pairing;
use crate::job::{Action, Job};
use crate::source_table::SourceTable;

/// The columns that both tables have, and the source's others.
pub(super) fn paired(pairing: &Pairing, source_table: SourceTable, target: Table) -> Result<(Job, Vec<String>)> {
    let (columns, missing) = pairing.with_existing(&source_table, &target)?;
    if columns.is_empty() {
        let message = format!("{} has none of the columns of {}", target.name, source_table.table.name);
        let finding = Finding::new(Code::ColumnMissing, message).named_table(&source_table.table.name);
        return Err(Error::from(finding).hint("name the right table with ⟨option:into⟩"));
    }

    Ok((
        Job {
            source: source_table,
            target,
            action: Action::Append,
            columns,
            computed: Vec::new(),
            only_computed: Vec::new(),
            notes: Vec::new(),
            mends: BTreeMap::new(),
            gate: None,
        },
        missing,
    ))
}
