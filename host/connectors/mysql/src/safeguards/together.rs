//! MySQL shares no snapshot, but several that start while no writer can commit are the same.

use typehop_connector::{Safeguards, SqlSession, TableOrQuery};
use typehop_findings::{Findings, Result};
use typehop_schema::TableName;

use super::{MysqlSafeguards, engines, quoted};

/// New writers queue behind a lock that waits, so it must not wait for long.
const IMPATIENT: &str = "SET lock_wait_timeout = 2";
const PATIENT: &str = "SET lock_wait_timeout = 31536000";

pub(super) fn start(
    keeper: &mut dyn SqlSession,
    sessions: &mut [&mut dyn SqlSession],
    tables: &[TableName],
) -> Result<bool> {
    if tables.is_empty() || !engines::without_transactions(keeper, tables)?.is_empty() {
        return Ok(false);
    }
    if let Err(refusal) = keeper.execute(IMPATIENT).and_then(|()| MysqlSafeguards.freeze(keeper, tables)) {
        return if refusal.is_unanswered() { Err(refusal) } else { Ok(false) };
    }
    let started = sessions.iter_mut().try_for_each(|session| {
        session.execute(IMPATIENT)?;
        let pinned = pin(*session, tables);
        session.execute(PATIENT).and(pinned)
    });
    // If the keeper is gone, so were its locks.
    let unlocked = keeper.execute("UNLOCK TABLES");
    match (started.and(unlocked), sessions.first_mut()) {
        (Err(_), Some(first)) => pin(*first, tables).map(|()| false),
        _ => Ok(true),
    }
}

/// A snapshot starts at the first row that is read.
fn pin(session: &mut dyn SqlSession, tables: &[TableName]) -> Result<()> {
    let scanned = Vec::from_iter(tables.iter().map(TableOrQuery::Table));
    MysqlSafeguards.hold(session, &scanned, &Findings::default())?;
    tables
        .iter()
        .try_for_each(|table| session.query(&format!("SELECT 1 FROM {} LIMIT 1", quoted(session, table))).map(drop))
}
