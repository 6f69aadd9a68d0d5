//! MySQL shares no snapshot, but several that start while no writer can commit are the same.

use std::thread;
use std::time::Duration;

use typehop_connector::{Safeguards, SqlSession, TableOrQuery};
use typehop_findings::{ErrorKind, Findings, Result};
use typehop_schema::TableName;

use super::{MysqlSafeguards, engines, quoted};

/// New writers queue behind a lock that waits, so it must not wait for long.
const IMPATIENT: &str = "SET lock_wait_timeout = 2";
const PATIENT: &str = "SET lock_wait_timeout = 31536000";
const NEVER_WAITING: &str = "SET lock_wait_timeout = 0, innodb_lock_wait_timeout = 0";
const WAITS: &str = "SELECT @@lock_wait_timeout + @@innodb_lock_wait_timeout";
const TRIES: u32 = 100;
const BETWEEN_TRIES: Duration = Duration::from_millis(20);

pub(super) fn start(
    keeper: &mut dyn SqlSession,
    sessions: &mut [&mut dyn SqlSession],
    tables: &[TableName],
) -> Result<bool> {
    if tables.is_empty() || !engines::without_transactions(keeper, tables)?.is_empty() {
        return Ok(false);
    }
    if !keep_writers_waiting(keeper, tables)? {
        return Ok(false);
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

/// To wait for one table while it holds another could deadlock, and the server would then end the writer's transaction.
fn keep_writers_waiting(keeper: &mut dyn SqlSession, tables: &[TableName]) -> Result<bool> {
    let unless_refused = |outcome: Result<()>| match outcome {
        Err(error) if error.kind == ErrorKind::ConnectionLost || error.kind == ErrorKind::Interrupted => Err(error),
        outcome => Ok(outcome.is_ok()),
    };
    if tables.len() == 1 {
        return unless_refused(keeper.execute(IMPATIENT).and_then(|()| MysqlSafeguards.freeze(keeper, tables)));
    }
    // MySQL waits for a second at least.
    if !unless_refused(keeper.execute(NEVER_WAITING))? || keeper.query(WAITS)?.concat() != [Some("0".to_owned())] {
        return Ok(false);
    }
    for _ in 0..TRIES {
        if unless_refused(MysqlSafeguards.freeze(keeper, tables))? {
            return Ok(true);
        }
        thread::sleep(BETWEEN_TRIES);
    }
    Ok(false)
}

/// A snapshot starts at the first row that is read.
fn pin(session: &mut dyn SqlSession, tables: &[TableName]) -> Result<()> {
    let scanned = Vec::from_iter(tables.iter().map(TableOrQuery::Table));
    MysqlSafeguards.hold(session, &scanned, &Findings::default())?;
    tables
        .iter()
        .try_for_each(|table| session.query(&format!("SELECT 1 FROM {} LIMIT 1", quoted(session, table))).map(drop))
}
