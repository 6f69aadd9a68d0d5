//! Whether a target has the same rows as its source.

use serde::{Deserialize, Serialize};
use typehop_connector::Role;
use typehop_findings::Result;
pub use typehop_transfer::{Comparison, RowDifference};
use typehop_transfer::{TableChoice, select_bound, verify};

use crate::call::Call;
use crate::request::applicable::{SourceParts, check_target};
use crate::request::{ColumnOverrides, SourceEnd, Strictness, Tables, TargetEnd, TargetNames};
use crate::{Control, Engine, Report};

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
        let request = request.clone();
        let tables = match call.supervise(move |call| compare(call, &request)) {
            Ok(tables) => tables,
            Err(error) => return call.report(Some(Verified::default()), Err(error)),
        };
        for comparison in tables.iter().filter(|comparison| !comparison.equal) {
            let remedy = "`typehop copy --mode replace` makes the target's rows the source's";
            call.findings.add(comparison.difference().advice(remedy));
        }
        let outcome = call.findings.check();
        call.report(Some(Verified { equal: outcome.is_ok(), tables }), outcome)
    }
}

fn compare(call: &Call, request: &VerifyRequest) -> Result<Vec<Comparison>> {
    let VerifyRequest { source, target, tables, names, columns, strictness } = request;
    strictness.check()?;
    SourceParts { source, is_script: false, tables, names, columns }.check(call)?;
    check_target(call, target, names, false)?;
    let from = call.locate_source(source)?;
    let to = call.locate_target(&call.locator(), target, Role::Preview)?;
    let mut source = call.open(&from)?;
    let mut target = call.open(&to)?;
    let choice = TableChoice { reads_rows: true, ..tables.choice(names, &call.findings) };
    let tables = select_bound(source.as_mut(), target.mapper(), &choice, &columns.load(call)?)?;
    call.spare_names(&tables);
    verify(source.as_mut(), target.as_mut(), tables, &call.findings, &call.caller.interrupt)
}
