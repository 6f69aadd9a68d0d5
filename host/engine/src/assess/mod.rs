//! Finding out what a copy would meet, before anything is written.

mod assessment;
mod evidence;
mod mend;
mod page;
mod request;
mod samples;
mod trial;

use std::cmp::Reverse;
use std::collections::HashSet;

pub use assessment::{AssessedTable, AssessedTarget, Assessment, TableState};
pub use mend::Mend;
use mend::Mending;
pub use request::AssessRequest;
use trial::Trial;
use typehop_connector::{Connector, EmptyTarget, Role};
use typehop_findings::{Code, Error, Finding, Result, Severity};
pub use typehop_transfer::assess::{
    KeyTrouble, MisfitKind, MisfitOutcome, PreferredRemedy, RemedyChoice, RemedyKind, SpecRemedy, TableRows,
    TroubledColumn, TroubledKey,
};

use self::page::PageFile;
use crate::call::{Call, Wording};
use crate::copy::planning;
use crate::{Control, Engine, Report, connectors};

impl Engine {
    /// Reads the source once, and counts all that would stop a copy or be lost in it. Nothing is written.
    ///
    /// If a copy would stop, the report has both its result and an error.
    pub fn assess(&self, request: &AssessRequest, control: &Control) -> Report<Assessment> {
        let call = Call::new(self, control, request.strictness.policy());
        let outcome = call.supervise({
            let request = request.clone();
            move |call| run(call, &request)
        });
        match outcome {
            Ok(assessment) => verdict(&call.wording, assessment),
            Err(error) => {
                let mut report = call.report(Some(Assessment::default()), Err(error));
                if request.no_samples {
                    report.findings.iter_mut().for_each(samples::take_out);
                }
                report
            }
        }
    }
}

fn run(call: &Call, request: &AssessRequest) -> Result<Assessment> {
    request.check(call)?;
    let copy = request.copy();
    let spec = request.columns.load(call)?;
    // The spec that is written may set rows aside.
    if request.emit_spec.is_none() {
        copy.rejects_rows(&spec)?;
    }
    let from = call.locate_source(&request.source)?;
    let to = request.to.is_empty().then(|| planning::locate_target(call, &copy, Role::Preview)).transpose()?;
    let page = PageFile::new(call, request, &from, to.as_ref())?;
    if let Some(file) = &request.emit_spec {
        mend::check(file, request, [&from].into_iter().chain(&to))?;
    }
    let mut targets: Vec<_> =
        request.to.iter().map(|dialect| stand_in(call, request, dialect)).collect::<Result<_>>()?;
    let mut source = call.open(&from)?;
    targets.extend(to.as_ref().map(|to| call.open(to)).transpose()?);

    let is_for_files = to.is_some_and(|to| to.registration.takes_file_options());
    let plan = |target: &mut Box<dyn Connector>| {
        Trial::plan(call, &copy, (&spec, is_for_files), source.as_mut(), target.as_mut())
    };
    let discreet = |error| if request.no_samples { samples::take_out_of_error(error) } else { error };
    let mut trials: Vec<Trial> = targets.iter_mut().map(plan).collect::<Result<_>>().map_err(discreet)?;
    let chosen = trials.iter().map(|trial| &trial.chosen[..]).find(|chosen| !chosen.is_empty()).unwrap_or_default();
    let jobs = request.jobs.map_or(1, |jobs| jobs.get().into());
    let mut source = typehop_transfer::source_in_lanes(source, chosen, (jobs, &|| call.open(&from)), &call.findings)?;
    trial::count((call, request), source.as_mut(), (&mut trials, &mut targets), None).map_err(discreet)?;
    call.findings.extend(evidence::finding(source.as_ref()));
    let tried = trials.iter().zip(&targets);
    let assessed = Vec::from_iter(tried.map(|(trial, to)| trial.assessed(request, to.as_ref(), call.findings.list())));
    let mut mend = None;
    if let (Some(file), Some(trial), [target]) = (&request.emit_spec, trials.pop(), &mut targets[..]) {
        let mending = Mending { call, request, file, is_for_files, source: source.as_mut(), target };
        mend = Some(mending.write(spec, trial).map_err(discreet)?);
    }
    let ready = assessed.iter().all(|target| target.ready);
    let source_evidence = Some(evidence::of(source.as_ref()));
    let assessment = Assessment { ready, source: source.versions().server, source_evidence, targets: assessed, mend };
    page.map(|page| page.write(&assessment)).transpose()?;
    Ok(assessment)
}

fn stand_in(call: &Call, request: &AssessRequest, dialect: &str) -> Result<Box<dyn Connector>> {
    let attributes = request.target.connection.attributes.clone();
    let mapper =
        call.mapper_without_server(dialect, attributes, &request.target.naming, request.server_version.as_deref())?;
    if mapper.syntax().get_is_file_format() {
        return Err(Error::usage(format!("{} is a file format, and ⟨option:to⟩ takes databases", mapper.id()))
            .hint("name a folder as the target, with ⟨option:target-format⟩; it is not made"));
    }
    Ok(Box::new(EmptyTarget { family: connectors::all().family_of(mapper.server()), mapper }))
}

impl Trial {
    fn assessed(&self, request: &AssessRequest, target: &dyn Connector, of_source: Vec<Finding>) -> AssessedTarget {
        let wording = &self.call.wording;
        let unproven = Vec::from_iter(evidence::finding(target).filter(|finding| !of_source.contains(finding)));
        let mut findings = wording.findings([of_source, unproven, self.call.findings.list()].concat());
        findings.sort_by_key(|finding| Reverse(finding.severity));
        for finding in findings.iter_mut().filter(|finding| finding.code == Code::BadFile) {
            *finding = finding.clone().advice("then assess again, since nothing past that fault was read");
        }
        let mut tables =
            self.plan.as_ref().map(|plan| assessment::tables(wording, plan, &self.rows, &findings)).unwrap_or_default();
        if request.no_samples {
            findings.iter_mut().for_each(samples::take_out);
            tables.iter_mut().flat_map(|table| &mut table.planned.notes).for_each(samples::take_out_of_note);
        }
        AssessedTarget {
            dialect: target.mapper().id().into(),
            name: target.versions().server,
            evidence: evidence::of(target),
            is_stand_in: !request.to.is_empty(),
            ready: findings.iter().all(|finding| finding.severity != Severity::Blocker),
            rows: tables.iter().filter_map(|table| table.found.rows).sum(),
            bytes: tables.iter().filter_map(|table| table.found.bytes).sum(),
            tables,
            findings,
        }
    }
}

/// Its findings are those of all the targets, each once.
fn verdict(wording: &Wording, assessment: Assessment) -> Report<Assessment> {
    let mut seen = HashSet::new();
    let all = assessment.targets.iter().flat_map(|target| &target.findings);
    let mut findings = Vec::from_iter(all.filter(|finding| seen.insert(*finding)).cloned());
    findings.sort_by_key(|finding| Reverse(finding.severity));
    let stopped = Vec::from_iter(assessment.targets.iter().filter(|it| !it.ready).map(|it| it.name.as_str()));
    let would = if assessment.targets.iter().all(|it| it.ready || it.would_stop()) { "would" } else { "could" };
    let spec = assessment.mend.as_ref().map(|mend| {
        let condition = if mend.ready { " without" } else { ", even with" };
        wording.text(&format!("{condition} ⟨option:spec⟩ {}", mend.file.display()))
    });
    let message = format!("a copy to {} {would} stop{}", stopped.join(" or "), spec.unwrap_or_default());
    let error = (!assessment.ready).then(|| Error::protected(message));
    Report { result: Some(assessment), findings, error }
}
