//! Makes sequences and views. One that the target refuses is a finding, and the run goes on.

use std::collections::HashSet;

use typehop_connector::SqlSession;
use typehop_findings::Result;

use super::options::RunOptions;
use crate::objects::Step;
use crate::statements::execute;

pub(super) fn make(target: &mut dyn SqlSession, steps: &[Step], options: &RunOptions) -> Result<()> {
    let mut refused: HashSet<&String> = HashSet::new();
    for (at, step) in steps.iter().enumerate() {
        let why = match step.needs.iter().find(|label| refused.contains(label)) {
            Some(label) => format!("it reads {label}, which is left out"),
            None => match options.interrupt().check().and_then(|()| attempt(target, step)) {
                Ok(()) => continue,
                Err(error) if error.is_transient() || options.interrupt().check().is_err() => {
                    give_up(&steps[at..], options);
                    return Err(error.within(format_args!("cannot make {}", step.label)));
                }
                Err(error) => format!("the target refused it: {}", error.message),
            },
        };
        options.findings.add(step.left_out(&why));
        refused.insert(&step.label);
    }
    Ok(())
}

pub(super) fn give_up(steps: &[Step], options: &RunOptions) {
    let finding = |step: &Step| step.left_out("the copy did not finish").option("mode", "replace", "copies all again");
    options.findings.extend(steps.iter().map(finding));
}

fn attempt(target: &mut dyn SqlSession, step: &Step) -> Result<()> {
    target.begin()?;
    let made = execute(target, step.statements.clone())
        .and_then(|()| step.probe.iter().try_for_each(|query| target.query(query).map(drop)))
        .and_then(|()| target.commit());
    made.inspect_err(|_| _ = target.rollback())
}
