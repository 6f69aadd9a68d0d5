//! More connections to one snapshot of a source.

use typehop_connector::{Connector, SqlSession};
use typehop_findings::Result;

use super::Open;
use crate::source_table::SourceTable;

/// Up to `wanted`. The source's own snapshot may be a new one afterwards.
pub(crate) fn join_snapshot(
    source: &mut dyn Connector,
    tables: &[&SourceTable],
    wanted: usize,
    open: Open<'_>,
) -> Result<Vec<Box<dyn Connector>>> {
    let Some(session) = source.as_sql_session().filter(|_| wanted > 0) else { return Ok(Vec::new()) };
    if session.safeguards().starts_snapshots_together() {
        return started_together(session, tables, wanted, open);
    }
    let Some(joining) = session.safeguards().share_snapshot(session)? else { return Ok(Vec::new()) };
    let join = || {
        let mut helper = open()?;
        let session = helper.sql_session()?;
        session.restart_snapshot()?;
        session.execute(&joining).map(|()| helper)
    };
    let told = |_| join().inspect_err(|error| tracing::debug!("one more job cannot join the snapshot: {error}")).ok();
    Ok((0..wanted).map_while(told).collect())
}

fn started_together(
    source: &mut dyn SqlSession,
    tables: &[&SourceTable],
    wanted: usize,
    open: Open<'_>,
) -> Result<Vec<Box<dyn Connector>>> {
    // What a query or a filter reads is not known, so its writers cannot be made to wait.
    if tables
        .iter()
        .any(|table| table.query.is_some() || table.binding.filter.as_ref().is_some_and(|it| mentions_select(it)))
    {
        return Ok(Vec::new());
    }
    let mut helpers = Vec::from_iter((0..=wanted).map_while(|_| open().ok()));
    let Some(mut keeper) = helpers.pop().filter(|_| !helpers.is_empty()) else { return Ok(Vec::new()) };
    let safeguards = source.safeguards();
    let mut sessions: Vec<&mut dyn SqlSession> = vec![source];
    for helper in &mut helpers {
        sessions.push(helper.sql_session()?);
    }
    let mut names = Vec::from_iter(tables.iter().map(|table| table.table.name.clone()));
    names.sort();
    names.dedup();
    let are_together = safeguards.start_together(keeper.sql_session()?, &mut sessions, &names)?;
    Ok(if are_together { helpers } else { Vec::new() })
}

fn mentions_select(sql: &str) -> bool {
    typehop_connector::mentions(sql, "select")
}
