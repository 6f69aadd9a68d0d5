//! From a request to open connections and a plan. Nothing is written.

use std::path::Path;

use typehop_connections::Place;
use typehop_connector::{Connector, Role};
use typehop_findings::{Error, Result};
use typehop_schema::{drop_extensions_of, left_out_finding};
use typehop_transfer::{self as transfer, Mode, OnMisfit, Plan, PlanOptions, TableChoice, Turn};

use super::CopyRequest;
use crate::call::Call;

pub struct Planned {
    pub from: Place,
    pub to: Place,
    pub source: Box<dyn Connector>,
    pub target: Box<dyn Connector>,
    /// While it is held, other runs keep off the target's tables. A preview takes none.
    pub turn: Option<Turn>,
    pub plan: Plan,
    /// The source's objects that a copy does not carry.
    pub left_out: Vec<String>,
}

/// `role` is the target's.
pub fn plan(call: &Call, request: &CopyRequest, role: Role) -> Result<Planned> {
    let interrupt = &call.caller.interrupt;
    let from = call.locate_source(&request.source)?;
    let mut to = call.locate_target(&call.locator(), &request.target, role)?;
    to.endpoint.files.overwrites = request.mode == Mode::Replace;
    let rejects = request.rejects_file();
    if request.on_misfit == OnMisfit::Reject && (is_at(&from, rejects) || is_at(&to, rejects)) {
        return Err(Error::usage(format!("{} cannot also take the rejected rows", rejects.display()))
            .hint("name another file with ⟨option:rejects⟩"));
    }
    let choice = TableChoice { reads_rows: true, ..request.tables.choice(&request.names, &call.findings) };
    let spec = request.columns.load()?;
    let is_named = choice.into.is_some() || spec.bindings.iter().any(|binding| binding.table.is_some());
    if choice.query.is_some() && !is_named && !to.registration.takes_file_options() {
        return Err(Error::usage("the rows of ⟨option:query⟩ need a table's name").hint("add ⟨option:into⟩ NAME"));
    }

    let mut source = call.open(&from)?;
    let mut left_out = transfer::left_out(source.as_mut(), &choice)?;
    let mut target = call.open(&to)?;
    if role == Role::Target {
        transfer::make_way(source.as_mut(), target.as_mut())?;
    }
    let tables = transfer::select_bound(source.as_mut(), target.mapper(), &choice, &spec)?;
    call.spare_names(&tables);
    let turn =
        if role == Role::Target { Some(transfer::take_turn(target.as_mut(), &tables, interrupt)?) } else { None };

    let evolves = request.evolve || request.columns.spec.is_some();
    let options = PlanOptions { mode: request.mode, on_misfit: request.on_misfit, evolve: evolves.then_some(&spec) };
    let plan = transfer::plan(source.as_mut(), target.as_mut(), tables, options, interrupt)?;
    call.findings.extend(plan.findings());
    drop_extensions_of(&mut left_out, target.mapper(), plan.jobs.iter().map(|job| &job.target));
    call.findings.extend(left_out.iter().map(|label| left_out_finding(label)));
    Ok(Planned { from, to, source, target, turn, plan, left_out })
}

fn is_at(place: &Place, path: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    real(Path::new(&place.endpoint.location)) == real(path)
}
