//! What the steps of one call share, and how it ends.

mod supervise;
mod wording;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use typehop_connections::{ConnectionSettings, Locator, Place};
use typehop_connector::{Connector, FileOptions, Role};
use typehop_environment::Caller;
use typehop_environment::variables::{SOURCE_SECRETS, TARGET_SECRETS};
use typehop_findings::{Error, Findings, Policy, Result};
use typehop_plugin::ServerVersion;
use typehop_transfer::SourceTable;
use typehop_types::{Dialects, Mapper};
pub(crate) use wording::Wording;

use crate::request::{Naming, SourceEnd, TargetEnd};
use crate::{Control, Engine, Report, connectors};

#[derive(Clone)]
pub(crate) struct Call {
    pub engine: Engine,
    pub caller: Caller,
    pub findings: Findings,
    pub wording: Wording,
    pub locator: Arc<OnceLock<Locator>>,
}

impl Call {
    pub fn new(engine: &Engine, control: &Control, policy: Policy) -> Self {
        let wording = Wording { secrets: control.secrets().clone(), spell_option: engine.options().spell_option };
        let (caller, findings) = (control.new_caller(), Findings::new(policy));
        Self { engine: engine.clone(), caller, findings, wording, locator: Arc::default() }
    }

    pub fn locator(&self) -> Locator {
        self.locator_with(self.engine.dialects())
    }

    pub fn locator_with(&self, dialects: Dialects) -> Locator {
        let new = || {
            let environment = self.engine.environment().clone();
            Locator::new(connectors::all(), dialects.clone(), environment, self.findings.clone(), self.caller.clone())
        };
        let mut locator = self.locator.get_or_init(new).clone();
        (locator.dialects, locator.findings) = (dialects, self.findings.clone());
        locator
    }

    pub fn locate_source(&self, source: &SourceEnd) -> Result<Place> {
        if source.is_dump() {
            let dump = &typehop_script_connector::ScriptRegistration { reads_rows: true };
            return self.locator().locate_as(dump, &source.location, Role::Source, source.connection.clone());
        }
        let settings = self.with_secrets(source.connection.clone(), SOURCE_SECRETS);
        let mut place = self.locator().locate(&source.location, Role::Source, settings)?;
        place.endpoint.snapshot = source.slice.as_ref().and_then(|slice| slice.snapshot.clone());
        Ok(self.ready(place, source.file.file_options()?))
    }

    pub fn locate_target(&self, locator: &Locator, target: &TargetEnd, role: Role) -> Result<Place> {
        let mut settings = self.with_secrets(target.connection.clone(), TARGET_SECRETS);
        settings.attributes.extend(target.naming.attributes());
        Ok(self.ready(locator.locate(&target.location, role, settings)?, target.file_options()?))
    }

    /// A target's dialect, as a connection with these attributes to a server of this version would have it.
    pub fn mapper_without_server(
        &self,
        dialect: &str,
        attributes: BTreeMap<String, String>,
        naming: &Naming,
        server_version: Option<&str>,
    ) -> Result<Mapper> {
        let mut context = self.locator().context;
        context.attributes.extend(attributes.into_iter().chain(naming.attributes()));
        let server_version = server_version.map(|version| ServerVersion::try_from(version.to_owned()));
        context.server_version = server_version.transpose().map_err(Error::usage)?;
        self.engine.dialects().mapper(dialect, context)
    }

    /// Opens a connection whose statements a cancel reaches.
    pub fn open(&self, place: &Place) -> Result<Box<dyn Connector>> {
        self.caller.interrupt.check()?;
        let connector = place.open()?;
        self.caller.interrupt.watch(connector.canceller());
        Ok(connector)
    }

    /// Results show these tables' names. To mask one in a message would tell that it is a password too.
    pub fn spare_names(&self, tables: &[SourceTable]) {
        let mut names = Vec::new();
        for SourceTable { table, into, .. } in tables {
            names.extend([table.name.to_string(), into.to_string()]);
            names.extend(table.columns.iter().map(|column| column.name.clone()));
        }
        self.wording.secrets.forget_those_in(&names.join(" "));
    }

    /// Ends a call that has something to tell only if it succeeded.
    pub fn conclude<T>(&self, outcome: Result<T>) -> Report<T> {
        match outcome {
            Ok(result) => self.report(Some(result), Ok(())),
            Err(error) => self.report(None, Err(error)),
        }
    }

    pub fn report<T>(&self, result: Option<T>, outcome: Result<()>) -> Report<T> {
        let mut findings = self.wording.findings(self.findings.list());
        let error = outcome.err().map(|error| self.wording.error(error));
        if let Some(own) = error.as_ref().and_then(|error| error.finding.as_deref()) {
            findings.retain(|other| (other.code, &other.table, &other.message) != (own.code, &own.table, &own.message));
            findings.push(own.clone());
        }
        findings.sort_by_key(|finding| Reverse(finding.severity));
        Report { result, findings, error }
    }

    fn with_secrets(&self, mut settings: ConnectionSettings, variables: [&str; 3]) -> ConnectionSettings {
        let [password, ssh_password, ssh_passphrase] = variables;
        let environment = self.engine.environment();
        settings.password = settings.password.or(environment.get(password).map(String::from));
        settings.ssh.password = settings.ssh.password.or(environment.text(ssh_password).map(String::from));
        settings.ssh.passphrase = settings.ssh.passphrase.or(environment.text(ssh_passphrase).map(String::from));
        settings
    }

    fn ready(&self, mut place: Place, files: FileOptions) -> Place {
        place.endpoint.files = files;
        // Those of a saved connection are not in the request.
        if place.registration.may_hold_secrets() {
            self.wording.secrets.add_endpoint(&place.endpoint);
        }
        place
    }
}

impl Engine {
    /// Does work that gives no findings.
    pub(crate) fn call<T>(&self, control: &Control, work: impl FnOnce(&Call) -> Result<T>) -> Result<T> {
        let call = Call::new(self, control, Policy::default());
        call.caller.interrupt.check().and_then(|()| work(&call)).map_err(|error| call.wording.error(error))
    }

    /// The same for work that is over too soon to be followed or cancelled.
    pub(crate) fn short_call<T>(&self, work: impl FnOnce(&Call) -> Result<T>) -> Result<T> {
        self.call(&Control::new(), work)
    }
}
