//! What `connection list`, `show` and `test` say. Nothing here holds a password.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;
use typehop_connector::{DriverStatus, Endpoint, LocationForm, Role, Security, redact, redact_user};
use typehop_findings::{Error, Result};

use crate::hop::file::{ConnectionFile, check_name};
use crate::hop::{self, ResolvedConnection};
use crate::settings::masked;
use crate::{ConnectionSettings, Locator, Place};

/// One of the saved connections, which may be broken.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ConnectionSummary {
    /// Without its `@`.
    pub name: String,
    /// Hop's type of connection, which is a dialect's id. `None` if the file cannot be read.
    #[serde(rename = "type")]
    pub database_type: Option<String>,
    /// Its JDBC URL, with any secret masked. `None` if none can be made.
    pub url: Option<String>,
    /// The same as its connector has it: a native URL or a path, unless it needs JDBC.
    pub location: Option<String>,
    /// Why it cannot be used as it is.
    pub problem: Option<String>,
    /// The file that it is saved in.
    pub path: PathBuf,
}

/// What a saved connection says, with its variables expanded and its secrets masked.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ConnectionDetails {
    /// Without its `@`.
    pub name: String,
    /// Hop's type of connection, which is a dialect's id.
    #[serde(rename = "type")]
    pub database_type: String,
    /// Its JDBC URL, whichever connector is used.
    pub url: String,
    /// Whom it logs in as.
    pub user: Option<String>,
    /// Those that its tunnel goes through, in order, each as `[USER@]HOST[:PORT]`.
    pub ssh_servers: Vec<String>,
    /// `native` or `jdbc`.
    pub connector: &'static str,
    /// `None` for a native connector.
    pub driver: Option<DriverStatus>,
    /// As the connector gets them.
    pub options: BTreeMap<String, String>,
    /// Hop's connection attributes, as the rules see them.
    pub attributes: BTreeMap<String, String>,
    /// Why it cannot be used as it is.
    pub problems: Vec<String>,
    /// The file that it is saved in.
    pub path: PathBuf,
}

/// What a connection that was made says of itself.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ConnectionTest {
    /// `@name`, a path, or a URL with any secret masked.
    pub connection: String,
    /// The id of the dialect whose rules apply.
    pub dialect: String,
    /// The product and its version.
    pub server: String,
    /// The JDBC driver and its version. `None` for a native connector.
    pub driver: Option<String>,
    /// Those that its tunnel goes through, in order, each as `[USER@]HOST[:PORT]`.
    pub ssh_servers: Vec<String>,
    /// In words, what the next three say. They are `None` for a file or a socket, and where a JDBC driver decides.
    pub link: String,
    /// Whether the link is encrypted.
    pub encrypted: Option<bool>,
    /// Whether a trusted authority had to sign the server's certificate.
    pub authority_checked: Option<bool>,
    /// Whether that certificate had to name the host.
    pub host_name_checked: Option<bool>,
}

pub fn list(locator: &Locator) -> Result<Vec<ConnectionSummary>> {
    let project = locator.project()?;
    let summary = |(name, path): (String, PathBuf)| {
        let file = check_name(&name).and_then(|()| ConnectionFile::read(&path));
        let database_type = file.as_ref().ok().map(|file| file.plugin_id.clone());
        let resolved = file.and_then(|file| {
            hop::resolve(&file, project, &locator.dialects, &locator.connectors, ConnectionSettings::default())
        });
        let (url, location, problem) = match resolved {
            Ok(resolved) => {
                (Some(redact(&resolved.url)), Some(location_of(&resolved)), resolved.problems.into_iter().next())
            }
            Err(error) => (None, None, Some(error)),
        };
        ConnectionSummary { name, database_type, url, location, problem: problem.map(|error| error.message), path }
    };
    Ok(project.files().into_iter().map(summary).collect())
}

fn location_of(resolved: &ResolvedConnection) -> String {
    let mut location = resolved.location.clone();
    if resolved.registration.location_form() == LocationForm::ServerUrl {
        for (at, (name, value)) in masked(&resolved.settings.options).into_iter().enumerate() {
            location += &format!("{}{name}={value}", if at == 0 { '?' } else { '&' });
        }
    }
    redact(&location)
}

fn ssh_servers(endpoint: &Endpoint) -> Vec<String> {
    endpoint.tunnel.iter().flat_map(|tunnel| tunnel.route().servers()).map(ToString::to_string).collect()
}

/// Nothing is contacted.
pub fn show(locator: &Locator, name: &str) -> Result<ConnectionDetails> {
    let name = name.strip_prefix('@').unwrap_or(name);
    let resolved = locator.resolve(name, ConnectionSettings::default())?;
    let Place { endpoint, registration, .. } = locator.place_of_saved(name, Role::Source, &resolved, "")?;
    let driver = registration.driver_status(&endpoint, &locator.dialects)?;
    Ok(ConnectionDetails {
        name: name.into(),
        database_type: resolved.plugin_id,
        url: redact(&resolved.url),
        user: endpoint.user.as_deref().map(redact_user),
        ssh_servers: ssh_servers(&endpoint),
        connector: if driver.is_some() { "jdbc" } else { "native" },
        driver,
        options: masked(&endpoint.properties),
        attributes: masked(&endpoint.context.attributes),
        problems: resolved.problems.iter().map(Error::to_string).collect(),
        path: resolved.path,
    })
}

/// Connects, and creates nothing. If the caller can be asked, it first offers to install a missing driver.
pub fn test(locator: &Locator, name_or_url: &str, settings: ConnectionSettings) -> Result<ConnectionTest> {
    let is_saved = locator.project()?.files().contains_key(name_or_url);
    let is_name = is_saved || !name_or_url.contains(['@', ':', '/', '\\', '.', '=']);
    let argument = if is_name { format!("@{name_or_url}") } else { name_or_url.into() };
    test_place(locator, locator.locate_with_prefix(&argument, Role::Source, settings, "")?)
}

pub fn test_place(locator: &Locator, place: Place) -> Result<ConnectionTest> {
    place.registration.offer_driver(&place.endpoint, &locator.dialects)?;
    let connector = place.open()?;
    let versions = connector.versions();
    let security = match place.registration.location_form() {
        LocationForm::Path => Security::Local,
        LocationForm::ServerUrl | LocationForm::JdbcUrl | LocationForm::AdbcUrl => connector.security(),
    };
    let encrypted = security.is_encrypted();
    Ok(ConnectionTest {
        ssh_servers: ssh_servers(&place.endpoint),
        connection: place.endpoint.label,
        dialect: connector.mapper().id().into(),
        server: versions.server,
        driver: versions.driver,
        link: security.to_string(),
        encrypted,
        authority_checked: encrypted.map(|_| matches!(security, Security::AuthorityChecked | Security::NameChecked)),
        host_name_checked: encrypted.map(|_| security == Security::NameChecked),
    })
}
