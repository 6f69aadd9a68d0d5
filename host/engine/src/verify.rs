//! Whether a target has the same rows as its source, and the same structure.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use typehop_connector::Role;
use typehop_findings::{Code, Finding, Result, Severity};
pub use typehop_transfer::{Comparison, RowDifference};
use typehop_transfer::{
    DiffFile, RejectsFile, Slicing, TableChoice, Task, VerifyOptions, compare_structure, give_key, select_bound,
    source_in_lanes, target_in_lanes, verify,
};

use crate::call::Call;
use crate::request::applicable::{SourceParts, check_target};
use crate::request::{ColumnOverrides, SourceEnd, Strictness, Tables, TargetEnd, TargetNames};
use crate::{Control, Engine, Report, connectors};

/// Tables to compare. Choose and name them as the copy did.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct VerifyRequest {
    /// What was copied.
    pub source: SourceEnd,
    /// It is only read.
    pub target: TargetEnd,
    /// What was taken.
    pub tables: Tables,
    /// What it is called.
    pub names: TargetNames,
    /// The types that were chosen for it.
    pub columns: ColumnOverrides,
    /// The columns by which rows are paired: for the one table, or for each of several that has them and no key.
    pub key: Vec<String>,
    /// A `.jsonl` file that gets a line for every row that differs. It is overwritten.
    pub diff: Option<PathBuf>,
    /// The file in which the copy set rows aside. Those rows are not missing.
    pub rejects: Option<PathBuf>,
    /// Compares definitions, views and sequences too. Each loss among them fails it, unless it is allowed.
    pub structure: bool,
    /// How many connections may read a large table on each side. Without it, one does.
    pub jobs: Option<NonZero<u8>>,
    /// The Spark module compares the rows, in so many slices.
    #[doc(hidden)]
    pub slices: Option<NonZero<u32>>,
    /// Which findings fail it.
    pub strictness: Strictness,
}

/// How the tables compare.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Verified {
    /// Every table was compared, and nothing stands against the result.
    pub equal: bool,
    /// None if the comparing itself failed.
    pub tables: Vec<Comparison>,
    /// If it was asked for, how each table's definition compares, by its name in the source.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub structure: Option<BTreeMap<String, Structure>>,
}

/// How a table's definition compares with its source's. The findings say what differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Structure {
    /// The target lacks and changes nothing.
    Equal,
    /// Nothing differs in what the catalogs tell, but one of them does not tell everything.
    Unread,
    /// It differs, even if that was allowed.
    Different,
}

impl VerifyRequest {
    /// Compares every table of the source.
    pub fn new(source: impl Into<SourceEnd>, target: impl Into<TargetEnd>) -> Self {
        Self { source: source.into(), target: target.into(), ..Self::default() }
    }
}

impl Engine {
    /// Reads both sides whole. A difference is an error, and the report always has a result.
    pub fn verify(&self, request: &VerifyRequest, control: &Control) -> Report<Verified> {
        let call = Call::new(self, control, request.strictness.policy());
        let lists_rows = request.diff.is_some();
        let compares_structure = request.structure;
        let request = request.clone();
        let (tables, differences) = match call.supervise(move |call| compare(call, &request)) {
            Ok(compared) => compared,
            Err(error) => return call.report(Some(Verified::default()), Err(error)),
        };
        for comparison in tables.iter().filter(|comparison| !comparison.equal) {
            let evolve = if comparison.missing_columns.is_empty() { "" } else { " --evolve" };
            let remedy = format!(
                "`typehop copy --mode replace{evolve}` makes the target's rows the source's, as does `typehop sync` for a database"
            );
            let mut finding = comparison.difference().advice(remedy);
            if !lists_rows && finding.count > Some(comparison.rows.len() as u64) {
                finding = finding.option("diff", "FILE.jsonl", "lists every row that differs");
            }
            call.findings.add(finding);
        }
        let structure = compares_structure.then(|| structure_of(&tables, &differences));
        for mut finding in differences {
            if finding.severity == Severity::Loss {
                finding.severity = Severity::Blocker;
            }
            call.findings.add(finding);
        }
        let outcome = call.findings.check();
        call.report(Some(Verified { equal: outcome.is_ok(), tables, structure }), outcome)
    }
}

fn structure_of(tables: &[Comparison], differences: &[Finding]) -> BTreeMap<String, Structure> {
    let at_first =
        |table: &Comparison| if table.target_rows.is_some() { Structure::Equal } else { Structure::Different };
    let mut results = BTreeMap::from_iter(tables.iter().map(|table| (table.table.clone(), at_first(table))));
    for finding in differences.iter().filter(|finding| finding.severity != Severity::Note) {
        if let Some(result) = finding.table.as_ref().and_then(|table| results.get_mut(table)) {
            let found = if finding.code == Code::CatalogUnread { Structure::Unread } else { Structure::Different };
            *result = found.max(*result);
        }
    }
    results
}

/// Gives the rows' comparisons, and the differences in structure.
fn compare(call: &Call, request: &VerifyRequest) -> Result<(Vec<Comparison>, Vec<Finding>)> {
    let VerifyRequest {
        source,
        target,
        tables,
        names,
        columns,
        key,
        diff,
        rejects,
        structure,
        jobs,
        slices,
        strictness,
    } = request;
    strictness.check()?;
    SourceParts { source, is_script: source.is_dump(), tables, names, columns }.check(call)?;
    check_target(call, target, names, false)?;
    let from = call.locate_source(source)?;
    let mut to = call.locate_target(&call.locator(), target, Role::Preview)?;
    to.endpoint.files.may_be_in_parts = true;
    let interrupt = &call.caller.interrupt;
    let ends = [&from, &to].map(|place| Path::new(&place.endpoint.location));
    let files = ends.into_iter().chain(rejects.as_deref()).chain(columns.spec.as_deref());
    let mut options = VerifyOptions {
        diff: diff.as_ref().map(|path| DiffFile::new(path, files)).transpose()?,
        rejects: rejects.as_ref().map(|path| RejectsFile::open(path, interrupt)).transpose()?,
    };
    let slice = &source.slice;
    let mut source = call.open(&from)?;
    let mut target = call.open(&to)?;
    let choice = TableChoice { reads_rows: true, ..tables.choice(names, &call.findings) };
    let mut tables = select_bound(source.as_mut(), target.mapper(), &choice, &columns.load(call)?)?;
    call.spare_names(&tables);
    let mut differences = Vec::new();
    if *structure {
        differences = compare_structure(source.as_mut(), target.as_mut(), tables.clone(), &choice, interrupt)?;
    }
    if let Some(slices) = *slices {
        crate::spreading::one_table(tables.len())?;
        let spread = crate::spreading::spread(call, &from, slices);
        let mut slicing = Slicing::of(&spread, source.as_mut(), &tables[0], true, &call.findings)?;
        let tasks = Vec::from_iter(slicing.slices.iter().map(|slice| Task { slice: slice.clone(), ..Task::default() }));
        return slicing.run(&spread, &tasks, &|| call.open(&from), &call.findings).map(|_| (Vec::new(), differences));
    }
    slice.iter().for_each(|slice| slice.narrow(&mut tables));
    give_key(&mut tables, key)?;
    let jobs = jobs.map_or(1, |jobs| jobs.get().into());
    let mut source = source_in_lanes(source, &tables, (jobs, &|| call.open(&from)), &call.findings)?;
    let mut target = target_in_lanes(target, (jobs, &|| call.open(&to)));
    let family = connectors::all().family_of(target.mapper().server());
    let comparisons =
        verify(source.as_mut(), (target.as_mut(), family), tables, &mut options, &call.findings, interrupt)?;
    options.diff.map(DiffFile::publish).transpose()?;
    Ok((comparisons, differences))
}
