//! A translated view stays if it gives the source's rows, and is dropped again if it gives others.

use typehop_findings::Result;

use super::objects::{attempt, make_by};
use super::worker::{Run, Worker};
use crate::job::{Action, Merging};
use crate::objects::{Step, ViewProof, unproven};
use crate::statements::{count, execute};
use crate::verify::{Verdict, compare_view};

impl Worker<'_> {
    pub fn make_after_tables(&mut self) -> Result<()> {
        let Run { plan, options, .. } = self.run;
        make_by(&plan.objects.after_tables, options, |step| {
            attempt(self.session()?, step)?;
            step.proof.as_ref().map_or(Ok(None), |proof| self.prove(step, proof))
        })
    }

    /// Says why the view is left out, if it is.
    fn prove(&mut self, step: &Step, proof: &ViewProof) -> Result<Option<String>> {
        let verdict = self.verdict(proof);
        match (&verdict, &proof.drop) {
            (Ok(Verdict::Same | Verdict::Unknown(_)), _) | (_, None) => {}
            (_, Some(drop)) => self.tidy(|target| execute(target, [drop.clone()]))?,
        }
        Ok(match verdict? {
            Verdict::Same => None,
            Verdict::Unknown(why) => {
                self.run.options.findings.add(unproven(&step.label, &why));
                None
            }
            Verdict::Differs(how) | Verdict::Fails(how) if proof.drop.is_some() => {
                Some(format!("its translation was dropped again: {how}"))
            }
            Verdict::Differs(how) | Verdict::Fails(how) => Some(format!("the target has another, which stays: {how}")),
        })
    }

    fn verdict(&mut self, proof: &ViewProof) -> Result<Verdict> {
        Ok(match compare_view(self.source.whole(), self.target.as_mut(), proof, self.run.options.interrupt())? {
            Verdict::Differs(how) => self.other_cause(proof)?.map_or(Verdict::Differs(how), Verdict::Unknown),
            verdict => verdict,
        })
    }

    /// Why a sound translation too would give other rows.
    fn other_cause(&mut self, proof: &ViewProof) -> Result<Option<String>> {
        let Run { plan, board, .. } = self.run;
        let reports = plan.jobs.iter().zip(board.report().tables);
        for (job, report) in reports.filter(|(job, _)| proof.tables.contains(&job.source.table.name)) {
            let all_rows = format!("SELECT count(*) FROM {}", plan.sql.table(&job.target.name));
            if job.source.binding.filter.is_some()
                || job.source.binding.query.is_some()
                || report.rejected > 0
                || report.nulled.iter().any(|&nulled| nulled > 0)
                || matches!(job.action, Action::Merge(Merging::Upsert))
                || matches!(job.action, Action::Append) && count(self.session()?, &all_rows)? != report.rows
            {
                return Ok(Some(format!("table {} has other rows than the source's", job.target.name)));
            }
        }
        Ok(None)
    }
}
