//! Types that the target has only with an extension, which its server may lack.

use std::collections::HashSet;

use typehop_connector::Connector;
use typehop_findings::{Code, Finding, Result};
use typehop_plugin::Domain;
use typehop_types::Mapper;

use crate::job::{Action, Job};
use crate::source_table::SourceTable;

/// Has the target's dialect find out which of its types for the source's values the server can have.
pub(super) fn ask(from: &Mapper, source_tables: &[SourceTable], target: &mut dyn Connector) -> Result<()> {
    let to = target.mapper().clone();
    let has_extensions = to.lineage().natives.rows().iter().any(|row| row.native.needs.is_some());
    let (true, Some(session)) = (has_extensions, target.as_sql_session()) else { return Ok(()) };
    let mut value_types = HashSet::new();
    for SourceTable { table, .. } in source_tables {
        // A column that cannot be read is reported when its table is planned.
        let readings =
            table.columns.iter().flat_map(|column| from.read_column(&table.name.name, &column.name, &column.declared));
        value_types.extend(readings.filter_map(|reading| value_type_of(&reading.domain).map(String::from)));
    }
    to.learn_what_is_possible(&value_types, |query| {
        let rows = session.query(query).map_err(|error| error.within("cannot ask the target about its extensions"))?;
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
        let value_type = value_type_of(&pair.source.reading.domain);
        if !is_chosen
            && value_type != value_type_of(&pair.target.reading.domain)
            && let Some((wanted, statement)) = value_type.and_then(|value_type| to.impossible_type(value_type))
        {
            let message = format!(
                "column {name} becomes {}: the server has no {wanted}, and this user cannot add it",
                pair.column_type
            );
            let finding = Finding::new(Code::TypeUnavailable, message).table(&job.source.table.name).column(name);
            job.notes.push(finding.advice(format!("have an administrator run `{statement}` in the target first")));
        }
    }
}

fn value_type_of(domain: &Domain) -> Option<&str> {
    domain.element.as_deref().unwrap_or(domain).name.as_deref()
}
