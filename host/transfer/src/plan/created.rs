//! Jobs for the tables that the target does not have yet.

use std::collections::BTreeMap;

use typehop_connector::{Field, Sink, Source};
use typehop_environment::Interrupt;
use typehop_findings::{Code, Finding, Result};
use typehop_plugin::{Domain, Kind, Special};
use typehop_schema::{ColumnOptions, TablePlan, TableRequest, plan_tables};
use typehop_types::{Level, Typing, value_of};
use typehop_values::facet;

use super::untyped;
use crate::columns::{
    ColumnPair, ColumnPipeline, Pairing, adapt, bound_field, counts_bytes_for_characters, keep_as_written,
    with_claim_checked,
};
use crate::job::{Action, Job};
use crate::modes::OnMisfit;
use crate::source_table::SourceTable;
use crate::targets::Targets;

/// By the source column's name.
type Options = BTreeMap<String, ColumnOptions>;

pub(super) fn jobs(
    source: &mut dyn Source,
    targets: &mut Targets<'_>,
    mut source_tables: Vec<SourceTable>,
    on_misfit: OnMisfit,
    interrupt: &Interrupt,
) -> Result<Vec<Job>> {
    let pairing = Pairing::new(source, targets.connector);
    let from = &pairing.from;
    let to = pairing.to.mapper();
    if from.id() != to.id() {
        for source_table in &mut source_tables {
            untyped::settle(source, source_table, interrupt).map_err(|error| error.within(&source_table.table.name))?;
        }
    }
    let mut options = Vec::from_iter(source_tables.iter().map(|source_table| source_table.options.clone()));
    let others = targets.neighbours(&source_tables);
    let sink = targets.connector.sink()?;
    // Each job has its source table's position. With thousands of tables, every copy of them counts.
    let mut draft = |source_tables: Vec<SourceTable>, options: &[Options]| -> Result<Vec<(usize, Job)>> {
        let request =
            |(source, options): (&SourceTable, &Options)| TableRequest { options: options.clone(), ..source.request() };
        let plans = plan_tables(from, to, &Vec::from_iter(source_tables.iter().zip(options).map(request)), &others)?;
        let mut unplanned = Vec::from_iter(source_tables.into_iter().map(Some));
        let mut jobs = Vec::with_capacity(plans.len());
        for plan in plans {
            let request = plan.request;
            let source_table = unplanned[request].take().expect("a request has one plan");
            let mut job = job(&pairing, sink, source_table, &options[request], plan)?;
            adapt(sink, &job.target, &mut job.columns)?;
            jobs.push((request, job));
        }
        Ok(jobs)
    };

    let mut jobs = draft(source_tables, &options)?;
    let mut notes = vec![Vec::new(); options.len()];
    for (request, job) in &jobs {
        for (column, reason) in misfit_columns(source, job, on_misfit, interrupt)? {
            let options = options[*request].entry(column.clone()).or_default();
            let (code, change) = if job.source.on_misfit(&column, on_misfit) == OnMisfit::Text {
                options.as_text = true;
                if job.columns.iter().any(|pair| pair.source.name == column && counts_bytes_for_characters(pair)) {
                    options.ddl = Some(to.write(&value_of(&Domain::text()))?.column_type);
                }
                (Code::StoredAsText, "as text")
            } else {
                options.nullable = true;
                (Code::NotNullLeftOut, "without NOT NULL")
            };
            let message = format!("column {column} is created {change}, for a value that does not fit: {reason}");
            notes[*request].push(Finding::new(code, message).table(&job.source.table.name).column(column));
        }
    }
    if notes.iter().any(|notes| !notes.is_empty()) {
        jobs.sort_by_key(|(request, _)| *request);
        jobs = draft(jobs.into_iter().map(|(_, job)| job.source).collect(), &options)?;
    }
    jobs.iter_mut().for_each(|(request, job)| job.notes.append(&mut notes[*request]));
    jobs.iter_mut().for_each(|(_, job)| job.set_computed_aside());
    Ok(jobs.into_iter().map(|(_, job)| job).collect())
}

fn job(
    pairing: &Pairing,
    sink: &dyn Sink,
    source_table: SourceTable,
    options: &Options,
    plan: TablePlan,
) -> Result<Job> {
    let from = &pairing.from;
    let to = pairing.to.mapper();
    let mut columns = Vec::with_capacity(plan.columns.len());
    for (planned, column) in plan.columns.iter().zip(&plan.table.columns) {
        let mut target = bound_field(to, &plan.table.name, column)?;
        to.narrow_to_sure(&mut target.reading, Some(&planned.reading));
        let as_text = options.get(&planned.source).is_some_and(|options| options.as_text);
        let source = Field::new(from, &planned.source, planned.reading.clone())?;
        let source = pairing.source_for(source, &target, as_text)?;
        let mut pair = ColumnPair {
            fit: with_claim_checked(planned.written.fit.clone(), &source),
            nullable: column.nullable && to.has_null(&target.reading),
            source,
            target,
            column_type: planned.written.column_type.clone(),
            as_text,
        };
        let is_chosen = options.get(&planned.source).is_some_and(|options| options.chooses_type());
        if !is_chosen {
            keep_as_written(&mut pair, sink);
        }
        columns.push(pair);
    }
    let target = plan.table.clone();
    let notes = plan.notes.clone();
    Ok(Job {
        source: source_table,
        target,
        action: Action::Create(Box::new(plan)),
        columns,
        computed: Vec::new(),
        only_computed: Vec::new(),
        notes,
        mends: BTreeMap::new(),
        gate: None,
    })
}

/// The columns that the policy must change, each with a reason. It reads those that could hold a misfit, so
/// that a column is not given up for a value that it does not have.
fn misfit_columns(
    source: &mut dyn Source,
    job: &Job,
    usual_policy: OnMisfit,
    interrupt: &Interrupt,
) -> Result<Vec<(String, String)>> {
    let policy = |pair: &ColumnPair| job.source.on_misfit(&pair.source.name, usual_policy);
    let could_change = |pair: &&ColumnPair| match policy(pair) {
        OnMisfit::Text => {
            !pair.as_text && job.source.options.get(&pair.source.name).is_none_or(|own| own.ddl.is_none())
        }
        OnMisfit::Null => !pair.nullable && !job.target.primary_key.contains(&pair.target.name),
        OnMisfit::Stop | OnMisfit::Reject => false,
    };
    let pairs: Vec<&ColumnPair> =
        job.columns.iter().filter(could_change).filter(|pair| could_misfit(pair, policy(pair))).collect();
    if pairs.is_empty() {
        return Ok(Vec::new());
    }
    let fields: Vec<Field> = pairs.iter().map(|pair| pair.source.clone()).collect();
    let mut pipelines: Vec<_> = pairs.iter().map(|pair| ColumnPipeline::new(pair, false)).collect();
    let mut reasons = vec![None; pairs.len()];
    let read = job.source.read(source, &fields, &mut |batch| {
        for ((pipeline, values), reason) in pipelines.iter_mut().zip(&batch.columns).zip(&mut reasons) {
            if reason.is_none() {
                let mut misfits = Vec::new();
                pipeline.apply(values, &mut misfits)?;
                *reason = misfits.into_iter().next().map(|misfit| misfit.reason);
            }
        }
        interrupt.check()
    });
    read.map_err(|error| error.within(&job.source.table.name))?;
    Ok(fields.into_iter().zip(reasons).filter_map(|(field, reason)| Some((field.name, reason?))).collect())
}

fn could_misfit(pair: &ColumnPair, policy: OnMisfit) -> bool {
    let source = &pair.source.reading.domain;
    let target = &pair.target.reading.domain;
    if pair.fit.level != Level::Exact
        || matches!(pair.source.reading.typing, Typing::Converted(_))
        || source.has(Special::Anything)
        || source.extra.contains_key(facet::LARGE_OBJECT)
    {
        return true;
    }
    // What a text or a binary column does not take, another text column would not either.
    if policy == OnMisfit::Text && matches!(target.kind, Kind::Text | Kind::Binary) {
        return false;
    }
    !pair.target.screens.is_empty() || source.extra.contains_key(facet::PARTIAL_CHARACTER_SET)
}
