//! What a run is given besides its plan.

use std::path::PathBuf;

use typehop_connector::Connector;
use typehop_environment::{Caller, Interrupt};
use typehop_findings::Findings;

use crate::lanes::Open;

/// The connections that made the plan, and how to get more. The interrupt should watch them all.
pub struct RunConnections<'a> {
    pub source: Box<dyn Connector>,
    pub target: Box<dyn Connector>,
    pub open_source: Open<'a>,
    pub open_target: Open<'a>,
}

pub struct RunOptions {
    /// How many tables, or parts of a large one, to copy at once.
    pub jobs: usize,
    /// Read every table back once all are committed.
    pub verify: bool,
    /// Where rejected rows are added.
    pub rejects: PathBuf,
    /// The most rows that all the tables together may set aside.
    pub max_rejects: Option<u64>,
    /// A table that fails stops only those that need its rows.
    pub keep_going: bool,
    /// Other processes move the rows.
    pub spread: Option<crate::slices::Spread>,
    pub findings: Findings,
    /// Hears of the rows as they are read, and may interrupt.
    pub caller: Caller,
}

impl RunOptions {
    pub(super) fn interrupt(&self) -> &Interrupt {
        &self.caller.interrupt
    }
}
