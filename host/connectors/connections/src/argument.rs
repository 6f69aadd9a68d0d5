//! Which connector takes a URL or a path.

use std::path::{Component, Path, PathBuf};

use typehop_connector::{Connectors, LocationForm, Registration, abridged, may_be_connection_string, secrets_in};
use typehop_findings::{Error, Result};
use typehop_types::Dialects;

/// The connector of a URL or a path, with nothing contacted. `None` for `@name`, and for what none would take.
pub fn registration_for(
    connectors: &Connectors,
    dialects: &Dialects,
    argument: &str,
) -> Option<&'static dyn Registration> {
    if argument.starts_with('@') {
        return None;
    }
    read(connectors, dialects, argument).ok().map(|read| read.registration)
}

pub(crate) struct Argument {
    pub registration: &'static dyn Registration,
    /// In the connector's form.
    pub location: String,
    /// The one that the scheme selects, if the location no longer tells.
    pub dialect: Option<String>,
}

pub(crate) fn read(connectors: &Connectors, dialects: &Dialects, argument: &str) -> Result<Argument> {
    if argument.is_empty() {
        return Err(Error::usage("the source or target is empty").hint("give a URL, a path or @name"));
    }
    if let Some((registration, url)) = connectors.for_url(argument) {
        return Ok(Argument { registration, location: registration.location_of_url(&url)?, dialect: None });
    }
    if let Some((scheme, rest)) = argument.split_once("://") {
        let claimed =
            dialects.for_scheme(scheme)?.and_then(|dialect| Some((connectors.for_server(&dialect.server)?, dialect)));
        let (registration, dialect) = claimed.ok_or_else(|| unknown_scheme(connectors, dialects, scheme, argument))?;
        let location = registration.location_of_url(&format!("{}://{rest}", scheme.to_ascii_lowercase()))?;
        let dialect = (registration.location_form() == LocationForm::Path).then(|| dialect.id().to_owned());
        return Ok(Argument { registration, location, dialect });
    }
    // Taken for a path, its password would be shown, or become a file's name.
    let may_be_login = may_be_connection_string(argument) || !secrets_in(argument).is_empty();
    if may_be_login && !starts_at_something(Path::new(argument)) {
        return Err(Error::usage(format!("{} is neither a URL nor a file", abridged(argument)))
            .hint("write a connection as postgresql://user:password@host/database, mysql://… or jdbc:…")
            .hint("if it is a new path, start it with ./"));
    }
    let registration = connectors
        .for_path(Path::new(argument), dialects)?
        .ok_or_else(|| Error::usage(format!("no connector takes the path {argument}")).hint("check its extension"))?;
    Ok(Argument { registration, location: registration.location_of_path(argument, dialects)?, dialect: None })
}

fn unknown_scheme(connectors: &Connectors, dialects: &Dialects, scheme: &str, url: &str) -> Error {
    let claimants = dialects.with_schemes();
    let mut offered = Vec::new();
    for registration in connectors.iter().filter(|each| each.location_form() != LocationForm::Path) {
        let served = claimants.iter().filter(|dialect| dialect.server.protocol() == registration.protocol());
        offered.extend(served.map(|dialect| format!("{}://…", dialect.dialect().server.schemes[0])));
        offered.extend(registration.schemes().iter().map(|start| format!("{start}…")));
    }
    let mut error = Error::usage(format!("no connector takes the URL {}", abridged(url)))
        .suggest(scheme, claimants.iter().flat_map(|dialect| &dialect.dialect().server.schemes));
    for plugin in dialects.registry().disabled() {
        if plugin.manifest.dialect_names().any(|name| name.eq_ignore_ascii_case(scheme)) {
            error = error.hint(format!("its plugin is disabled; run `typehop plugin enable {}`", plugin.id()));
        }
    }
    error.hint(format!("give {}, @name or a path", offered.join(", ")))
}

/// Whether the first name in a path exists. The root says nothing: `//ann:password@host` starts there.
pub fn starts_at_something(path: &Path) -> bool {
    let root = path.components().take_while(|part| matches!(part, Component::Prefix(_) | Component::RootDir)).count();
    PathBuf::from_iter(path.components().take(root + 1)).exists()
}
