//! What the target has computed is compared with the source's values, before its table is published.

use typehop_findings::{Code, Finding, Result};
use typehop_schema::{TableName, TablePlan};

use super::harvest::Harvest;
use super::worker::{Run, Worker};
use crate::columns::ColumnPair;
use crate::job::{Action, Job};
use crate::verify::{EarlierRows, Verifier};

impl Worker<'_> {
    /// Within one dialect too, a stored value may be that of another session, such as one in another time zone.
    /// If the filled table computes others, it is dropped, and this gives the plan in which those columns are plain.
    pub fn drop_if_miscomputed(
        &mut self,
        position: usize,
        (table, under): (&TablePlan, &TableName),
        harvest: &mut Harvest,
    ) -> Result<Option<TablePlan>> {
        if table.untranslated_computations().next().is_none() {
            return Ok(None);
        }
        let plan = self.run.plan;
        let job = plan.jobs[position].writing_what_is_not_computed_in(&table.table);
        let miscomputed = self.miscomputed(&job, under, None)?;
        let mut failed = Vec::new();
        for (number, feature, column) in table.untranslated_computations() {
            if miscomputed.iter().any(|pair| pair.target.name == column) {
                let finding = feature.left_out("the target computes other values than the source has stored");
                harvest.findings.push(finding.table(&job.source.table.name));
                failed.push(number);
            }
        }
        if failed.is_empty() {
            return Ok(None);
        }
        self.execute(plan.sql.drop_table(under))?;
        Ok(Some(table.without(&failed)))
    }

    /// What `check_computed` must allow for in a table that is about to get more rows.
    pub fn computed_earlier(&mut self, job: &Job) -> Result<Option<EarlierRows>> {
        let Run { plan, options, .. } = self.run;
        if job.computed.is_empty() || !matches!(job.action, Action::Append) {
            return Ok(None);
        }
        Verifier::before_computing(job, plan.on_misfit, self.target.source()?, options.interrupt()).map(Some)
    }

    /// An existing table's column cannot be made plain, so other values than the source's are a blocker.
    pub fn check_computed(
        &mut self,
        job: &Job,
        under: &TableName,
        earlier: Option<EarlierRows>,
        harvest: &mut Harvest,
    ) -> Result<()> {
        if job.computed.is_empty() {
            return Ok(());
        }
        harvest
            .findings
            .extend(self.miscomputed(job, under, earlier)?.into_iter().map(|pair| job.miscomputation(pair)));
        Ok(())
    }

    /// A stand-in for a table whose triggers set columns has only those that are written.
    pub fn check_computed_in_stand_in(&mut self, job: &Job, filled: &TableName, harvest: &mut Harvest) -> Result<()> {
        let Some(first) = job.computed.first() else { return Ok(()) };
        if self.target.describe(filled)?.is_some_and(|table| table.position(&first.target.name).is_some()) {
            return self.check_computed(job, filled, None, harvest);
        }
        let message = "what the target computes cannot be compared beforehand, as it has triggers and no transactions";
        harvest.findings.push(Finding::new(Code::ComputedDifferently, message).table(&job.source.table.name));
        Ok(())
    }

    fn miscomputed<'j>(
        &mut self,
        job: &'j Job,
        under: &TableName,
        earlier: Option<EarlierRows>,
    ) -> Result<Vec<&'j ColumnPair>> {
        let Run { plan, options, .. } = self.run;
        let (source, target) = (self.source.of(job).source()?, self.target.source()?);
        Verifier::miscomputed((job, plan.on_misfit), source, (target, under), earlier, options.interrupt())
    }
}
