//! Reads a large table by ranges of its key, through several connections at once. The rows then come in no order.

mod bounds;
mod joining;
mod splitting;

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

pub(crate) use bounds::{Bounds, Cut};
pub(crate) use joining::join_snapshot;
use splitting::Splitting;
use typehop_connector::Connector;
use typehop_findings::{Code, Finding, Findings, Result};
use typehop_schema::TableName;

use crate::source_table::SourceTable;

pub(crate) type Open<'a> = &'a (dyn Fn() -> Result<Box<dyn Connector>> + Sync);

/// Connections that see the same rows as those that they are lent to.
#[derive(Default)]
pub(crate) struct Lanes {
    idle: Mutex<Vec<Box<dyn Connector>>>,
    /// The tables whose rows must come in the same order each time.
    whole: HashSet<TableName>,
}

impl Lanes {
    pub fn new<'a>(idle: Vec<Box<dyn Connector>>, whole: impl Iterator<Item = &'a TableName>) -> Arc<Self> {
        Arc::new(Self { idle: Mutex::new(idle), whole: whole.cloned().collect() })
    }

    /// The connector, with these to help it read.
    pub fn around(self: &Arc<Self>, connector: Box<dyn Connector>) -> Box<dyn Connector> {
        Box::new(Splitting::new(connector, self.clone()))
    }

    pub fn take(&self) -> Vec<Box<dyn Connector>> {
        std::mem::take(&mut self.idle.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn give(&self, connectors: Vec<Box<dyn Connector>>) {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).extend(connectors);
    }
}

/// The source, read by up to `jobs` connections that share its snapshot.
pub fn source_in_lanes(
    mut source: Box<dyn Connector>,
    tables: &[SourceTable],
    (jobs, open): (usize, Open<'_>),
    findings: &Findings,
) -> Result<Box<dyn Connector>> {
    if jobs <= 1 {
        return Ok(source);
    }
    let helpers = join_snapshot(source.as_mut(), &Vec::from_iter(tables), jobs - 1, open)?;
    if helpers.len() + 1 < jobs {
        let message = format!("{} of {jobs} jobs read the source: no more can share its snapshot", helpers.len() + 1);
        findings.add(Finding::new(Code::OneJob, message));
    }
    if helpers.is_empty() {
        return Ok(source);
    }
    let whole = tables.iter().filter(|table| table.binding.rejects_refused_rows).map(|table| &table.table.name);
    Ok(Lanes::new(helpers, whole).around(source))
}

/// A target that is only read. It has no snapshot to share.
pub fn target_in_lanes(mut target: Box<dyn Connector>, (jobs, open): (usize, Open<'_>)) -> Box<dyn Connector> {
    let helpers = more_readers(target.as_mut(), jobs, open);
    if helpers.is_empty() { target } else { Lanes::new(helpers, [].into_iter()).around(target) }
}

/// A server that has no more connections to give is no reason to stop.
pub(crate) fn more_readers(target: &mut dyn Connector, jobs: usize, open: Open<'_>) -> Vec<Box<dyn Connector>> {
    let is_server = target.as_sql_session().is_some_and(|session| session.takes_several_writers());
    if !is_server || target.mapper().server().protocol().is_none() {
        return Vec::new();
    }
    (1..jobs).map_while(|_| open().ok()).collect()
}
