//! Types that the target has only with an extension, which its server may lack.

use std::collections::HashSet;

use typehop_connector::Connector;
use typehop_findings::{Code, Finding, Result};
use typehop_plugin::{Domain, Kind};
use typehop_schema::TableName;
use typehop_types::{Mapper, NativeRow};

use crate::columns::ColumnPair;
use crate::job::{Action, Job};
use crate::source_table::SourceTable;

/// Has the target's dialect find out which of its types for the source's values the server can have.
pub(super) fn ask(
    from: &Mapper,
    source_tables: &[SourceTable],
    names: &[TableName],
    target: &mut dyn Connector,
) -> Result<()> {
    let to = target.mapper().clone();
    let has_questions = |row: &NativeRow| row.native.needs.is_some() || !row.native.limits_known_if.is_empty();
    let Some(session) = target.as_sql_session() else { return Ok(()) };
    if !to.lineage().natives.rows().iter().any(has_questions) {
        return Ok(());
    }
    let mut domains = HashSet::new();
    for SourceTable { table, .. } in source_tables {
        // A column that cannot be read is reported when its table is planned.
        let readings =
            table.columns.iter().flat_map(|column| from.read_column(&table.name.name, &column.name, &column.declared));
        domains.extend(readings.filter_map(|reading| custom(&reading.domain).cloned()));
    }
    let tables: Vec<&str> = names.iter().map(|name| name.name.as_str()).collect();
    to.learn_what_is_possible(&domains, &tables, |query| {
        let rows = session.query(query).map_err(|error| error.within("cannot ask the target about its types"))?;
        Ok(!rows.is_empty())
    })
}

/// Notes each column that gets another type for that reason.
pub(super) fn tell(to: &Mapper, job: &mut Job) {
    if !matches!(job.action, Action::Create(_)) {
        return;
    }
    for pair in &job.columns {
        let name = &pair.source.name;
        let is_chosen = job.source.options.get(name).is_some_and(|options| options.chooses_type());
        if !is_chosen && let Some(finding) = finding(to, pair) {
            job.notes.push(finding.table(&job.source.table.name).column(name));
        }
    }
}

fn finding(to: &Mapper, pair: &ColumnPair) -> Option<Finding> {
    let source = custom(&pair.source.reading.domain)?;
    let becomes = |why: String| {
        Finding::new(Code::TypeUnavailable, format!("column {} becomes {}: {why}", pair.source.name, pair.column_type))
    };
    if custom(&pair.target.reading.domain).is_some_and(|target| target.name == source.name) {
        let limit = to.unknown_limit(source)?;
        let finding = becomes(format!("its values keep their {limit}, which the server's functions do not know"));
        return Some(finding.advice("have an administrator define it in the target first"));
    }
    let (wanted, needs) = to.impossible_type(source)?;
    let finding = becomes(format!("the target has no {wanted}, and this run cannot add it"));
    let first = format!("have an administrator run `{}` in the target first", needs.statement);
    Some(match &needs.names[..] {
        [] => finding.advice(first),
        names => finding.advice(format!("{first}; no table beside it may be named {}", names.join(" or "))),
    })
}

/// The custom domain of a column, or of its elements.
fn custom(domain: &Domain) -> Option<&Domain> {
    Some(domain.element.as_deref().unwrap_or(domain)).filter(|domain| domain.kind == Kind::Custom)
}
