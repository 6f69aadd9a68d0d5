use std::collections::BTreeMap;
use std::path::Path;

use typehop_connector::{
    Connector, Connectors, DriverStatus, Endpoint, LocationForm, Registration, Role, SettingKind, jdbc_url,
};
use typehop_driven_connector::DrivenConnector;
use typehop_drivers::Drivers;
use typehop_findings::{Error, Result};
use typehop_types::Dialects;

use crate::driver::DriverChoice;
use crate::link::JvmLink;

/// The `mysql` client's and libpq's. A JDBC driver passes over what it does not know, and would connect unchecked.
const NATIVE_TLS: [&str; 6] = ["ssl-mode", "ssl-ca", "ssl-cert", "ssl-key", "require_auth", "ssl_min_protocol_version"];

pub struct JdbcRegistration;

impl Registration for JdbcRegistration {
    fn description(&self) -> &'static str {
        "reached through JDBC"
    }

    fn location_form(&self) -> LocationForm {
        LocationForm::JdbcUrl
    }

    fn schemes(&self) -> &'static [&'static str] {
        &["jdbc:"]
    }

    fn takes_extension(&self, extension: &str, dialects: &Dialects) -> Result<bool> {
        Ok(dialects.prefix_for_extension(extension)?.is_some())
    }

    /// A driver takes what follows a `;` for options, and a word before a `:` for a mode of its own.
    fn location_of_path(&self, path: &str, dialects: &Dialects) -> Result<String> {
        if path.contains(';') {
            return Err(
                Error::usage(format!("a JDBC driver cannot open a path with `;`, as {path} is")).hint("rename it")
            );
        }
        let extension = Path::new(path).extension().unwrap_or_default().to_string_lossy();
        let prefix = dialects.prefix_for_extension(&extension)?;
        let prefix = prefix.ok_or_else(|| Error::usage(format!("no dialect opens {path}")).hint("give a jdbc: URL"))?;
        let start = if path.contains(':') && Path::new(path).is_relative() { "./" } else { "" };
        Ok(format!("{prefix}{start}{path}"))
    }

    fn implied_dialect(&self, location: &str, dialects: &Dialects) -> Result<Option<String>> {
        dialects.dialect_for_url(location)
    }

    fn uses(&self, _setting: SettingKind, _role: Role) -> bool {
        true
    }

    fn check_options(&self, location: &str, user: Option<&str>, options: &BTreeMap<String, String>) -> Result<()> {
        let options = options.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        if let Some((name, _)) =
            jdbc_url::options(location).chain(options.clone()).find(|(name, _)| NATIVE_TLS.contains(name))
        {
            return Err(Error::usage(format!(
                "`{name}` is an option of the native connector, and this connection uses JDBC"
            ))
            .hint("give a mysql:// or postgresql:// URL, or the driver's own options"));
        }
        // Drivers differ in which of the two wins.
        for (name, value) in options.chain(user.map(|user| ("user", user))) {
            let first_part = value.split(jdbc_url::SEPARATORS).next();
            if jdbc_url::options(location).any(|(own, set)| own.eq_ignore_ascii_case(name) && Some(set) != first_part) {
                return Err(
                    Error::usage(format!("its URL already gives `{name}` another value")).hint("give it only once")
                );
            }
        }
        Ok(())
    }

    fn driver_status(&self, endpoint: &Endpoint, dialects: &Dialects) -> Result<Option<DriverStatus>> {
        let choice = DriverChoice::new(endpoint, dialects)?;
        let located = choice.locate(endpoint, dialects);
        let installed = match &located {
            Ok(drivers) if choice.driver_class.is_some() => drivers.first(),
            _ => None,
        };
        Ok(Some(DriverStatus {
            installed: installed.is_some(),
            version: installed.and_then(|driver| driver.version.clone()),
            install: located.err().map(|error| error.hints.join("; ")),
            class: choice.driver_class,
        }))
    }

    fn offer_driver(&self, endpoint: &Endpoint, dialects: &Dialects) -> Result<()> {
        let choice = DriverChoice::new(endpoint, dialects)?;
        if choice.locate(endpoint, dialects).is_err()
            && let Some(dialect) = &choice.driver_of
        {
            Drivers::new(&endpoint.environment, dialects.registry())?.offer(dialect, &endpoint.caller)?;
        }
        Ok(())
    }

    fn open(&self, endpoint: &Endpoint, dialects: &Dialects, connectors: &Connectors) -> Result<Box<dyn Connector>> {
        let connected = DrivenConnector::<JvmLink>::connect(endpoint, dialects, connectors);
        Ok(Box::new(connected.map_err(|error| error.within(format_args!("cannot connect to {}", endpoint.label)))?))
    }
}
