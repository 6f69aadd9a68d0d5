//! Compares tables by their rows' values, in any order and across dialects, in bounded memory.

mod comparison;
mod delta;
mod diff_file;
mod digest;
mod documents;
mod hashes;
mod kept_row;
mod keys;
mod matching;
mod paired;
mod rejects_file;
mod second_reading;
mod set_aside;
mod side;
mod tally;
mod verifier;
mod views;

use std::collections::HashMap;

pub use comparison::{Comparison, RowDifference};
pub(crate) use delta::{Change, Delta, Total};
pub use diff_file::DiffFile;
pub(crate) use digest::EarlierRows;
use documents::tell_documents_from_texts;
pub use keys::give_key;
use paired::paired;
pub use rejects_file::RejectsFile;
pub(crate) use side::Watch;
use typehop_connector::{Connector, ServerFamily};
use typehop_environment::Interrupt;
use typehop_findings::{Code, Finding, Findings, Result};
pub(crate) use verifier::Verifier;
pub use verifier::VerifyOptions;
pub(crate) use views::{Verdict, compare_view};

use crate::columns::{Pairing, adapt};
use crate::rules::gate_of;
use crate::source_table::SourceTable;
use crate::targets::Targets;

pub fn verify(
    source: &mut dyn Connector,
    (target, family): (&mut dyn Connector, &'static dyn ServerFamily),
    source_tables: Vec<SourceTable>,
    options: &mut VerifyOptions,
    findings: &Findings,
    interrupt: &Interrupt,
) -> Result<Vec<Comparison>> {
    let pairing = Pairing::new(source, target);
    let names = Targets::new(target).name_all(&source_tables, true);
    let mut comparisons = Vec::new();
    let mut owners = HashMap::new();
    for (source_table, name) in source_tables.into_iter().zip(names) {
        if let Some(sink) = target.as_sink() {
            sink.name_columns(&name, pairing.to.column_names(&source_table.table, &source_table.options));
        }
        let mut table = target.describe(&name).map_err(|error| error.within(&name))?;
        let own = &source_table.table.name;
        if table.is_some()
            && let Some(first) = owners.insert(target.place_of(&name)?, own.clone())
        {
            let message = format!("tables {first} and {own} cannot both be {name} in the target");
            let advice = "give one of them its name there, as the `table` of its binding in a spec";
            findings.add(Finding::new(Code::Refused, message).named_table(own).advice(advice));
            table = None;
        }
        comparisons.push(match table {
            Some(table) => {
                if let Some(session) = target.as_sql_session()
                    && session.safeguards().hides_rows(session, &table.name)?
                {
                    let message = format!("row security may hide rows of {name} in the target from this user");
                    findings.add(Finding::new(Code::HiddenRows, message).named_table(&source_table.table.name));
                }
                let (mut job, missing_columns) = paired(&pairing, source_table, table)?;
                if let Some(sink) = target.as_sink() {
                    adapt(sink, &job.target, &mut job.columns)?;
                }
                tell_documents_from_texts(source.source()?, target.mapper(), &mut job, interrupt)?;
                job.gate = gate_of(&job, (&pairing.from, target), family, None)?;
                let verifier = Verifier::new(&job, interrupt).with_options(options);
                let comparison = verifier.compare_with(source.source()?, target.source()?, None, options)?;
                findings.extend(comparison.allowances(options.rejects.is_some()));
                if job.source.is_indirect
                    && let Some(session) = source.as_sql_session()
                {
                    session.safeguards().check_read(session, job.source.table_or_query(), findings)?;
                }
                Comparison { equal: comparison.equal && missing_columns.is_empty(), missing_columns, ..comparison }
            }
            None => Comparison {
                table: source_table.table.name.to_string(),
                target_table: name.to_string(),
                ..Comparison::default()
            },
        });
    }
    Ok(comparisons)
}
