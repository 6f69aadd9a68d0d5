use std::num::NonZero;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use typehop_findings::{Error, Result};
use typehop_transfer::assess::PreferredRemedy;
use typehop_transfer::{Mode, OnMisfit};

use crate::CopyRequest;
use crate::call::Call;
use crate::request::applicable::{SourceParts, refuse};
use crate::request::{
    ColumnOverrides, ConnectionSettings, SourceEnd, Strictness, Tables, TargetEnd, TargetNames, attributes,
};

/// A copy to try without writing. What it shares with a [`CopyRequest`] means the same.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AssessRequest {
    /// It is never changed.
    pub source: SourceEnd,
    /// Nor is this. With `to`, it has no location, and only its naming and its attributes count.
    pub target: TargetEnd,
    /// In place of a target: dialects, each of which stands for an empty database.
    pub to: Vec<String>,
    /// The version of the one dialect in `to`. Without it, the newest is assumed.
    pub server_version: Option<String>,
    /// What to take.
    pub tables: Tables,
    /// What to call it.
    pub names: TargetNames,
    /// Types in place of those that typehop would choose.
    pub columns: ColumnOverrides,
    /// The copy would make only tables, with their keys, plain indexes, simple defaults and counters.
    pub tables_only: bool,
    /// What the copy would do when the target has the table.
    pub mode: Mode,
    /// What it would do with a value that would not arrive unchanged.
    pub on_misfit: OnMisfit,
    /// The most rows that it would set aside, in all the tables.
    pub max_rejects: Option<u64>,
    /// It would add, widen and relax the columns of a table that exists. A spec implies it.
    pub evolve: bool,
    /// How many connections may read a large table. Without it, one does.
    pub jobs: Option<NonZero<u8>>,
    /// Which findings would stop it.
    pub strictness: Strictness,
    /// Leave the rows' keys and values out of the report.
    pub no_samples: bool,
    /// A YAML file that gets a spec with a remedy for each blocker, on top of `columns`. A spec that is there is replaced.
    pub emit_spec: Option<PathBuf>,
    /// For that spec, from the choices of an earlier assessment.
    pub preferred_remedies: Vec<PreferredRemedy>,
    /// An `.html` file that gets the report as one page, whatever the verdict. A page that is there is replaced.
    pub out: Option<PathBuf>,
}

impl AssessRequest {
    /// A copy of every table of the source into this target.
    pub fn new(source: impl Into<SourceEnd>, target: impl Into<TargetEnd>) -> Self {
        Self { source: source.into(), target: target.into(), ..Self::default() }
    }

    /// The same into an empty database of each of these dialects.
    pub fn for_dialects(source: impl Into<SourceEnd>, to: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { source: source.into(), to: to.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    pub(super) fn copy(&self) -> CopyRequest {
        let Self { source, target, tables, names, columns, tables_only, mode, on_misfit, evolve, strictness, .. } =
            self.clone();
        CopyRequest {
            source,
            target,
            tables,
            names,
            columns,
            tables_only,
            mode,
            on_misfit,
            max_rejects: self.max_rejects,
            evolve,
            strictness,
            ..CopyRequest::default()
        }
    }

    pub(super) fn check(&self, call: &Call) -> Result<()> {
        let Self { source, target, to, tables, names, columns, .. } = self;
        let has_version = self.server_version.is_some();
        if to.is_empty() == target.location.is_empty() {
            call.wording.secrets.add_connection(&target.location, &target.connection);
            return Err(Error::usage("an assessment takes either a target or ⟨option:to⟩")
                .hint("name the target, or with no server at hand its dialect, as in `⟨option:to⟩ postgresql`"));
        }
        if to.is_empty() {
            self.copy().check(call)?;
            return refuse(&[("server-version", has_version)], "a target, which tells its own");
        }
        self.strictness.check()?;
        SourceParts { source, is_script: source.is_dump(), tables, names, columns }.check(call)?;
        if to.len() > 1 {
            refuse(
                &[("server-version", has_version), ("emit-spec", self.emit_spec.is_some())],
                "several dialects at once",
            )?;
        }
        let connection = &target.connection;
        attributes::check("target-attribute", &connection.attributes)?;
        let for_targets = [
            ("target-user", connection.user.is_some()),
            ("target-option", !connection.options.is_empty()),
            ("target-connect-sql", connection.attributes.contains_key(ConnectionSettings::CONNECT_SQL)),
            ("target-dialect", connection.dialect.is_some()),
            ("target-driver-class", connection.driver_class.is_some()),
            ("target-ssh", connection.ssh.server.is_some()),
            ("target-ssh-key", connection.ssh.key.is_some()),
            ("target-format", target.format.is_some()),
            ("target-delimiter", target.delimiter.is_some()),
        ];
        refuse(&for_targets, "⟨option:to⟩, which connects to nothing")
    }
}
