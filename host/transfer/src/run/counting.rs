//! Sees that no trigger or rule kept new rows out of an existing table, or old ones in.

use typehop_connector::SqlSession;
use typehop_findings::{Code, Finding, Result};
use typehop_schema::Sql;

use super::stream::RowCounts;
use crate::job::{Action, Job};
use crate::statements::{count, own_rows};

/// One table's count, from just before its new rows are written.
pub(super) struct StoredRows<'a> {
    job: &'a Job,
    /// `None` if the writer's own count is all that is needed.
    before: Option<i64>,
}

impl<'a> StoredRows<'a> {
    pub fn start(job: &'a Job, target: &mut dyn SqlSession, sql: &Sql, findings: &mut Vec<Finding>) -> Result<Self> {
        let mut count = Self { job, before: None };
        if job.has_meddlers() {
            count.before = count.read(target, sql)?;
        }
        if let (Action::Replace, Some(kept @ 1..)) = (&job.action, count.before) {
            let message =
                format!("a trigger or a rule keeps {kept} of the old rows of {} from being deleted", job.target.name);
            findings.push(count.finding(message, kept.unsigned_abs()));
        }
        Ok(count)
    }

    /// Gives how many of the rows that were sent the table has, once every trigger has run.
    pub fn finish(
        self,
        target: &mut dyn SqlSession,
        sql: &Sql,
        written: &RowCounts,
        findings: &mut Vec<Finding>,
    ) -> Result<u64> {
        let RowCounts { sent, mut stored, .. } = *written;
        if let Some(before) = self.before
            && let Some(after) = self.read(target, sql)?
        {
            stored = stored.min(u64::try_from(after - before).unwrap_or(0));
        }
        if stored < sent {
            let why = "a trigger or a rule drops, moves or deletes rows";
            findings.push(self.finding(
                format!("{} took {stored} of {sent} rows, or lost others meanwhile: {why}", self.job.target.name),
                sent - stored,
            ));
        }
        Ok(stored)
    }

    /// A number that grows by one with each row that the table gains. An append does not scan a table if it need not.
    fn read(&self, target: &mut dyn SqlSession, sql: &Sql) -> Result<Option<i64>> {
        let name = &self.job.target.name;
        if matches!(self.job.action, Action::Append) {
            let net_rows = target.safeguards().net_rows(target, name)?;
            if net_rows.is_some() || target.counts_stored_rows() {
                return Ok(net_rows);
            }
        }
        let query = format!("SELECT COUNT(*) FROM {}", own_rows(target, sql, name)?);
        Ok(count(target, &query)?.try_into().ok())
    }

    fn finding(&self, message: String, rows: u64) -> Finding {
        Finding::new(Code::RowsNotStored, message).named_table(&self.job.source.table.name).count(rows)
    }
}
