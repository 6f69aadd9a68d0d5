//! Refuses to save a value that cannot work. One with a variable is checked when it is used.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;
use typehop_connector::{Role, SettingKind, redact};
use typehop_findings::{Error, Result};
use typehop_types::Lineage;

use super::request::NewConnection;
use crate::hop::file::ConnectionFile;
use crate::hop::tunnel::{self, LOCAL_PORT};
use crate::hop::variables::has_variable;
use crate::hop::{self, ResolvedConnection, setting_name};
use crate::{ConnectionSettings, Locator};

/// Only what `changes` gives is refused, so that a broken file can be mended a step at a time.
pub fn check(locator: &Locator, changes: &NewConnection, document: &Value, path: &Path) -> Result<()> {
    let file = ConnectionFile::of(document, path)?;
    let lineage = locator.dialects.lineage(&file.plugin_id)?;
    for (name, value) in changes.fields.iter().filter(|(_, value)| !value.is_empty() && !has_variable(value)) {
        check_field(&lineage, name, value)?;
    }
    if let Some((name, _)) = changes.fields.iter().find(|(_, value)| value.contains(LOCAL_PORT)) {
        check_local_port(&file, &lineage, name)?;
    }
    let settings = ConnectionSettings::default();
    match hop::resolve(&file, locator.project()?, &locator.dialects, &locator.connectors, settings) {
        Ok(resolved) => check_settings(&resolved, &changes.settings),
        // Its variables may be set only where it will be used.
        Err(_) => Ok(()),
    }
}

/// A URL with the tunnel's port does not say where the tunnel leads, so the host and the port must.
fn check_local_port(file: &ConnectionFile, lineage: &Lineage, field: &str) -> Result<()> {
    if field != "manualUrl" {
        return Err(Error::usage(format!("{LOCAL_PORT} is only for a jdbc: URL")).hint("give the database's own port"));
    }
    if !tunnel::is_enabled(file) {
        return Err(Error::usage(format!("the URL has {LOCAL_PORT}, but the connection has no SSH tunnel"))
            .hint("name its server with ⟨option:ssh⟩"));
    }
    if file.field("hostname").is_empty() || (file.field("port").is_empty() && lineage.url.default_port.is_none()) {
        return Err(Error::usage(format!("the URL has {LOCAL_PORT}, so it does not say where the tunnel leads"))
            .hint("write the database's own host and port in the URL, as the SSH server knows them")
            .hint("or give them beside it, with ⟨option:host⟩ and ⟨option:port⟩"));
    }
    Ok(())
}

fn check_field(lineage: &Lineage, name: &str, value: &str) -> Result<()> {
    // Hop writes -1 for no port, and some dialects take a port for each of several hosts.
    let is_port = |port: &str| port == "-1" || port.trim().parse::<u16>().is_ok();
    if name == "port" && lineage.url.default_port.is_some() && !value.split(',').all(is_port) {
        return Err(Error::usage(format!("the port `{}` is not a number up to 65535", redact(value)))
            .hint("give a number, or a variable such as '${DB_PORT}'"));
    }
    let declared = lineage.url_fields().into_iter().find(|field| field.name == setting_name(name));
    // A switch is read in any letter case.
    let is_given =
        |choice: &String| choice == value || choice.parse::<bool>().is_ok() && *choice == value.to_lowercase();
    match declared.map(|field| field.choices) {
        Some(choices) if !choices.is_empty() && !choices.iter().any(is_given) => {
            Err(Error::usage(format!("the field `{name}` does not take `{}`", redact(value)))
                .hint(format!("give {}", choices.join(", "))))
        }
        _ => Ok(()),
    }
}

fn check_settings(resolved: &ResolvedConnection, given: &ConnectionSettings) -> Result<()> {
    let registration = resolved.registration;
    if given.ssh.server.is_some() && !registration.uses(SettingKind::Ssh, Role::Source) {
        return Err(
            Error::usage(format!("⟨option:ssh⟩ does not apply to {}", registration.description())).hint("leave it out")
        );
    }
    let known = given.options.iter().filter(|(_, value)| !has_variable(value));
    let options: BTreeMap<String, String> = known.map(|(name, value)| (name.clone(), value.clone())).collect();
    registration.check_options("", None, &options)?;
    let Some(terms) = registration.jdbc_terms() else { return Ok(()) };
    for (name, value) in options.iter().filter_map(|(name, value)| terms.option_from_driver(name, value, &options)) {
        if terms.option_for_driver(&name).is_some() {
            terms.value_for_driver(&name, &value)?;
        }
    }
    Ok(())
}
