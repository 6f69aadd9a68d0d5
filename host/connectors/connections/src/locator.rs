//! From an argument and its settings to a place.

use std::sync::{Arc, OnceLock};

use typehop_connector::{Connectors, Endpoint, FileOptions, Registration, Role, Timeouts, is_secret, redact};
use typehop_environment::{Caller, Environment};
use typehop_findings::{Error, Findings, Result};
use typehop_plugin::Context;
use typehop_sql::statements_for_server;
use typehop_tunnel::{Route, Tunnels};
use typehop_types::Dialects;

use crate::argument::Argument;
use crate::hop::{self, HopProject, ResolvedConnection};
use crate::{ConnectionSettings, Place, argument, timeouts, unused};

/// Locates the sources and targets of one call, and gives each what they all share.
#[derive(Clone)]
pub struct Locator {
    pub connectors: Connectors,
    pub dialects: Dialects,
    pub environment: Environment,
    /// What the rules see, before a connection adds its own.
    pub context: Context,
    pub findings: Findings,
    pub caller: Caller,
    /// Those of the places that it has located.
    pub tunnels: Tunnels,
    project: Arc<Result<HopProject>>,
    url_timeouts: Arc<OnceLock<Result<Timeouts>>>,
}

impl Locator {
    /// Reads the Hop project, once for all its clones.
    pub fn new(
        connectors: Connectors,
        dialects: Dialects,
        environment: Environment,
        findings: Findings,
        caller: Caller,
    ) -> Self {
        let project = Arc::new(HopProject::read(&environment));
        let context = hop::rule_context_in(&project, &environment);
        let (tunnels, url_timeouts) = Default::default();
        Self { connectors, dialects, environment, context, findings, caller, tunnels, project, url_timeouts }
    }

    pub(crate) fn project(&self) -> Result<&HopProject> {
        (*self.project).as_ref().map_err(Clone::clone)
    }

    /// Reads a URL, a path or `@name`. Nothing is contacted.
    pub fn locate(&self, argument: &str, role: Role, settings: ConnectionSettings) -> Result<Place> {
        self.locate_with_prefix(argument, role, settings, option_prefix(role))
    }

    /// Gives a path to this connector, whatever its extension.
    pub fn locate_as(
        &self,
        registration: &'static dyn Registration,
        path: &str,
        role: Role,
        settings: ConnectionSettings,
    ) -> Result<Place> {
        let address = Address::new(registration, registration.location_of_path(path, &self.dialects)?);
        self.place_of_url(address, role, settings, option_prefix(role))
    }

    pub(crate) fn locate_with_prefix(
        &self,
        argument: &str,
        role: Role,
        settings: ConnectionSettings,
        option_prefix: &str,
    ) -> Result<Place> {
        let Some(name) = argument.strip_prefix('@') else {
            let Argument { registration, location, dialect } =
                argument::read(&self.connectors, &self.dialects, argument)?;
            let settings = ConnectionSettings { dialect: settings.dialect.or(dialect), ..settings };
            let address = Address::new(registration, location);
            return self.place_of_url(address, role, settings, option_prefix);
        };
        let resolved = self.resolve(name, settings.clone())?;
        Address::of_saved(name, &resolved).check(&settings, role, option_prefix)?;
        match resolved.problems.first() {
            Some(problem) => Err(problem.clone()),
            None => self.place_of_saved(name, role, &resolved, option_prefix),
        }
    }

    pub(crate) fn resolve(&self, name: &str, settings: ConnectionSettings) -> Result<ResolvedConnection> {
        let project = self.project()?;
        let within = |error: Error| error.within(format_args!("@{name}"));
        let file = project.find(name)?;
        let mut resolved = hop::resolve(&file, project, &self.dialects, &self.connectors, settings).map_err(within)?;
        resolved.problems = resolved.problems.into_iter().map(within).collect();
        Ok(resolved)
    }

    pub(crate) fn place_of_saved(
        &self,
        name: &str,
        role: Role,
        resolved: &ResolvedConnection,
        option_prefix: &str,
    ) -> Result<Place> {
        let route = resolved.settings.ssh.route(resolved.route.clone(), option_prefix)?;
        let route = route.map(|route| Route { far_end: resolved.far_end.clone(), ..route });
        let timeouts = timeouts::of_saved(&self.context.variables)?;
        self.place(Address::of_saved(name, resolved), role, resolved.settings.clone(), route, timeouts)
    }

    fn place_of_url(
        &self,
        address: Address,
        role: Role,
        settings: ConnectionSettings,
        option_prefix: &str,
    ) -> Result<Place> {
        address.check(&settings, role, option_prefix)?;
        let route = settings.ssh.route(None, option_prefix)?;
        let timeouts = self.url_timeouts.get_or_init(|| timeouts::of_url(&self.context.variables, &self.environment));
        self.place(address, role, settings, route, timeouts.clone()?)
    }

    fn place(
        &self,
        address: Address,
        role: Role,
        settings: ConnectionSettings,
        route: Option<Route>,
        timeouts: Timeouts,
    ) -> Result<Place> {
        let ConnectionSettings { user, password, dialect, driver_class, options, mut attributes, ssh: _ } = settings;
        if let Some(name) = &dialect
            && address.registration.takes_connection_settings()
            && self.dialects.mapper(name, Context::default()).is_ok_and(|mapper| mapper.syntax().get_is_file_format())
        {
            return Err(Error::usage(format!("`{name}` is a file format, and {} is a database", address.label))
                .hint("give a database's dialect, or none"));
        }
        let tunnel = |route| self.tunnels.add(route, &self.environment, timeouts.connect, &self.caller.interrupt);
        let tunnel = route.map(tunnel).transpose()?;
        // A statement may hold a password, which the rules are not to see.
        let connect_sql = match attributes.remove(ConnectionSettings::CONNECT_SQL) {
            Some(sql) => self
                .statements(&sql, &address, dialect.as_deref())
                .map_err(|error| error.within(format_args!("the SQL to run after connecting to {}", address.label)))?,
            None => Vec::new(),
        };
        let preferred_schema =
            attributes.get(ConnectionSettings::SCHEMA).filter(|name| !name.trim().is_empty()).cloned();
        let mut context = self.context.clone();
        context.attributes.extend(attributes);
        context.options.extend(options.clone().into_iter().filter(|(name, _)| !is_secret(name)));
        let endpoint = Endpoint {
            location: address.location,
            label: address.label,
            role,
            user,
            password,
            properties: options,
            dialect,
            driver_class,
            context,
            preferred_schema,
            connect_sql,
            snapshot: None,
            timeouts,
            tunnel,
            files: FileOptions::default(),
            findings: self.findings.clone(),
            environment: self.environment.clone(),
            caller: self.caller.clone(),
        };
        Ok(Place {
            endpoint,
            registration: address.registration,
            dialects: self.dialects.clone(),
            connectors: self.connectors.clone(),
        })
    }

    /// Split by the quotes and comments of the server that will run them.
    fn statements(&self, sql: &str, address: &Address, dialect: Option<&str>) -> Result<Vec<String>> {
        let implied = address.registration.implied_dialect(&address.location, &self.dialects)?;
        let mapper = self.dialects.mapper(implied.as_deref().or(dialect).unwrap_or("GENERIC"), Context::default())?;
        statements_for_server(sql, mapper.syntax()).map_err(|error| Error::usage(error.message).hint("close it"))
    }
}

/// Where a place is, and who opens it.
struct Address {
    registration: &'static dyn Registration,
    location: String,
    label: String,
}

impl Address {
    fn new(registration: &'static dyn Registration, location: String) -> Self {
        let label = if registration.may_hold_secrets() { redact(&location) } else { location.clone() };
        Self { registration, location, label }
    }

    fn of_saved(name: &str, resolved: &ResolvedConnection) -> Self {
        Self { registration: resolved.registration, location: resolved.location.clone(), label: format!("@{name}") }
    }

    fn check(&self, given: &ConnectionSettings, role: Role, option_prefix: &str) -> Result<()> {
        unused::refuse(given, self.registration, role, option_prefix, &self.label)?;
        let checked = self.registration.check_options(&self.location, given.user.as_deref(), &given.options);
        checked.map_err(|error| error.within(&self.label))
    }
}

/// How the names of an end's options start.
fn option_prefix(role: Role) -> &'static str {
    if role == Role::Source { "source-" } else { "target-" }
}
