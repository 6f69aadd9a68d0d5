//! What a sync or an upsert would write, found without writing.

use typehop_connector::Connector;
use typehop_environment::Interrupt;
use typehop_findings::{Findings, Result};

use super::address::Address;
use super::changes::RowChanges;
use super::mender::Mender;
use super::survey::Survey;
use crate::job::{Action, Job};
use crate::plan::{Plan, as_blocker};
use crate::progress::{Progress, SYNCED};
use crate::sieve::Sieve;
use crate::tally::Tally;

/// For each job. `None` for one whose table is first altered, since its rows cannot be compared until then.
pub fn forecast(
    plan: &Plan,
    source: &mut dyn Connector,
    target: &mut dyn Connector,
    findings: &Findings,
    interrupt: &Interrupt,
) -> Result<Vec<Option<RowChanges>>> {
    let progress = Progress::find(target.sql_session()?, &plan.sql)?;
    let mut foresee = |job: &Job| {
        let counts = match job.action {
            Action::Merge(_) if plan.migration.alters(&job.target.name) => return Ok(None),
            Action::Merge(_) => of_merge(plan, job, (&mut *source, &mut *target), &progress, findings, interrupt),
            _ => of_filling(plan, job, source, findings, interrupt),
        };
        match counts {
            Err(error) if error.finding.is_some() => {
                findings.add(as_blocker(error));
                Ok(None)
            }
            counts => counts.map(Some),
        }
    };
    plan.jobs.iter().map(&mut foresee).collect()
}

fn of_merge(
    plan: &Plan,
    job: &Job,
    (source, target): (&mut dyn Connector, &mut dyn Connector),
    progress: &Progress,
    findings: &Findings,
    interrupt: &Interrupt,
) -> Result<RowChanges> {
    let marks = progress.marks(target.sql_session()?, &job.target.name, SYNCED)?;
    let mut survey = Survey::new(job, plan.on_misfit, interrupt);
    survey.narrow(source, target, marks)?;
    // Only a savepoint needs it, and elsewhere it could take a writer's lock.
    let needs_transaction = target.sql_session()?.safeguards().has_savepoints();
    if needs_transaction {
        target.sql_session()?.begin()?;
    }
    let mut tally = Tally::new(job);
    let changes = survey.look(source, target, &mut |batch, sifted| {
        tally.add(batch, sifted);
        Ok(())
    });
    if needs_transaction {
        target.sink()?.rollback()?;
    }
    findings.extend(tally.into_findings().chain(survey.miscomputations()));
    let Some(mut changes) = changes? else { return Ok(RowChanges::default()) };
    findings.extend(survey.objection(&changes.counts));
    let mender = Mender::new((job, plan.on_misfit), &plan.sql, Address::default(), false, interrupt)?;
    match mender.rehearse(&mut changes) {
        Err(error) if error.finding.is_some() => findings.add(as_blocker(error)),
        rehearsed => rehearsed?,
    }
    Ok(changes.counts)
}

/// Every row is read, even past one that does not fit, so that the source's snapshot lasts.
fn of_filling(
    plan: &Plan,
    job: &Job,
    source: &mut dyn Connector,
    findings: &Findings,
    interrupt: &Interrupt,
) -> Result<RowChanges> {
    let mut sieve = Sieve::new(job, plan.on_misfit);
    let mut tally = Tally::new(job);
    let (mut inserted, mut misfit) = (0, None);
    job.source.read(source.source()?, &job.source_fields(), &mut |batch| {
        inserted += batch.rows as u64;
        match sieve.sift(&batch) {
            Ok(sifted) => {
                inserted -= sifted.rejected.len() as u64;
                tally.add(&batch, &sifted);
            }
            Err(error) => _ = misfit.get_or_insert(error),
        }
        interrupt.check()
    })?;
    findings.extend(tally.into_findings().chain(misfit.map(as_blocker)));
    Ok(RowChanges { inserted, ..RowChanges::default() })
}
