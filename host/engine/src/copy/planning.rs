//! From a request to open connections and a plan. Nothing is written.

use std::path::Path;

use typehop_connections::Place;
use typehop_connector::{Connector, Role};
use typehop_environment::Interrupt;
use typehop_findings::{Error, Result};
use typehop_schema::Spec;
use typehop_transfer::{
    self as transfer, Arrival, Mode, ObjectPlanner, Plan, PlanOptions, SourceObjects, SourceTable, TableChoice, Turn,
};

use super::CopyRequest;
use crate::call::Call;
use crate::connectors;
use crate::request::left_out::{self, is_same_file};

pub struct Planned {
    pub from: Place,
    pub to: Place,
    pub source: Box<dyn Connector>,
    pub target: Box<dyn Connector>,
    /// While it is held, other runs keep off the target's tables. A preview takes none.
    pub turn: Option<Turn>,
    pub plan: Plan,
}

/// `role` is the target's.
pub fn plan(call: &Call, request: &CopyRequest, role: Role) -> Result<Planned> {
    let interrupt = &call.caller.interrupt;
    let spec = request.columns.load(call)?;
    let rejects_rows = request.rejects_rows(&spec)?;
    let mut from = call.locate_source(&request.source)?;
    from.endpoint.files.sets_lines_aside = rejects_rows;
    let to = locate_target(call, request, role)?;
    let rejects = request.rejects_file();
    if rejects_rows && (is_at(&from, rejects) || is_at(&to, rejects)) {
        return Err(Error::usage(format!("{} cannot also take the rejected rows", rejects.display()))
            .hint("name another file with ⟨option:rejects⟩"));
    }
    let files = [Path::new(&from.endpoint.location), Path::new(&to.endpoint.location), rejects];
    left_out::check(request.left_out.as_deref(), files)?;
    let choice = choice(call, request, &spec, to.registration.takes_file_options())?;

    let mut source = call.open(&from)?;
    let mut target = call.open(&to)?;
    if role == Role::Target {
        transfer::make_way(source.as_mut(), target.as_mut())?;
    }
    let chosen = Chosen::read(call, request, (&spec, choice), source.as_mut(), target.as_ref())?;
    let turn = if role == Role::Target {
        Some(transfer::take_turn(target.as_mut(), &chosen.tables, request.source.slice.is_some(), interrupt)?)
    } else {
        None
    };
    let plan = chosen.plan(call, source.as_mut(), target.as_mut(), transfer::plan)?;
    left_out::write(call, request.left_out.as_deref(), &plan.objects)?;
    Ok(Planned { from, to, source, target, turn, plan })
}

pub fn locate_target(call: &Call, request: &CopyRequest, role: Role) -> Result<Place> {
    let mut to = call.locate_target(&call.locator(), &request.target, role)?;
    to.endpoint.files.overwrites = request.mode == Mode::Replace;
    to.endpoint.files.in_parts = request.slices.is_some();
    Ok(to)
}

pub fn choice(call: &Call, request: &CopyRequest, spec: &Spec, is_for_files: bool) -> Result<TableChoice> {
    let choice = TableChoice {
        reads_rows: true,
        tables_only: request.tables_only,
        ..request.tables.choice(&request.names, &call.findings)
    };
    let is_named = choice.into.is_some() || spec.bindings.iter().any(|binding| binding.table.is_some());
    if choice.query.is_some() && !is_named && !is_for_files {
        return Err(Error::usage("the rows of ⟨option:query⟩ need a table's name").hint("add ⟨option:into⟩ NAME"));
    }
    Ok(choice)
}

/// What a request takes from its source.
pub struct Chosen<'a> {
    request: &'a CopyRequest,
    spec: &'a Spec,
    choice: TableChoice,
    pub tables: Vec<SourceTable>,
    objects: SourceObjects,
}

impl<'a> Chosen<'a> {
    pub fn read(
        call: &Call,
        request: &'a CopyRequest,
        (spec, choice): (&'a Spec, TableChoice),
        source: &mut dyn Connector,
        target: &dyn Connector,
    ) -> Result<Self> {
        let mut tables = transfer::select_bound(source, target.mapper(), &choice, spec)?;
        request.source.slice.iter().for_each(|slice| slice.narrow(&mut tables));
        transfer::give_key(&mut tables, &request.key)?;
        call.spare_names(&tables);
        let objects = SourceObjects::read(source, &choice, &tables, request.left_out.is_some())?;
        Ok(Self { request, spec, choice, tables, objects })
    }

    /// `plan_tables` is [`transfer::plan`], or what stands in for it.
    pub fn plan(
        self,
        call: &Call,
        source: &mut dyn Connector,
        target: &mut dyn Connector,
        plan_tables: impl FnOnce(
            &mut dyn Connector,
            &mut dyn Connector,
            Vec<SourceTable>,
            PlanOptions<'_>,
            &Interrupt,
        ) -> Result<Plan>,
    ) -> Result<Plan> {
        let Self { request, spec, choice, mut tables, objects } = self;
        let evolves = request.evolve || request.columns.spec.is_some();
        let options = PlanOptions {
            mode: request.mode,
            on_misfit: request.on_misfit,
            resume: request.resume,
            evolve: evolves.then_some(spec),
            refusals: request.keep_going.then_some(&call.findings),
        };
        let mapper = target.mapper().clone();
        let database: Option<&mut dyn Connector> = target.as_sql_session().is_some().then_some(&mut *target);
        let objects = ObjectPlanner::start(source, (&mapper, database), &choice, objects, &mut tables)?;
        let mut plan = plan_tables(source, target, tables, options, &call.caller.interrupt)?;
        let family = connectors::all().family_of(mapper.server());
        transfer::add_gates(&mut plan.jobs, (source.mapper(), target), family, &call.caller.interrupt)?;
        call.findings.extend(plan.findings());
        let arrivals = Vec::from_iter(plan.jobs.iter().map(Arrival::of_job));
        let may_lack_columns = !choice.skip_columns.is_empty() || request.columns.spec.is_some();
        plan.objects = objects.finish(source, &arrivals, may_lack_columns)?;
        call.findings.extend(plan.objects.findings.clone());
        Ok(plan)
    }
}

fn is_at(place: &Place, path: &Path) -> bool {
    is_same_file(Path::new(&place.endpoint.location), path)
}
