//! What a connector declares, so that an argument finds it and nothing else need know its name.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use typehop_findings::Result;
use typehop_types::Dialects;
use typehop_types::server::ServerProfile;

use crate::connector::Connector;
use crate::endpoint::{Endpoint, Role};
use crate::family::{NoFamily, ServerFamily};

/// Each connector's crate exports one. It overrides only what differs from these defaults.
pub trait Registration: Sync {
    /// What one of its places is, after "which is" in a message: `a SQLite file`.
    fn description(&self) -> &'static str;

    fn location_form(&self) -> LocationForm;

    /// What a dialect calls it in `server.protocol`. Such dialects declare the schemes of its URLs.
    fn protocol(&self) -> Option<&'static str> {
        None
    }

    /// Whether it reads from `Endpoint::snapshot`, which another process holds.
    fn joins_snapshots(&self) -> bool {
        false
    }

    /// How the URLs start that it takes whatever the dialects declare, in lower case: `jdbc:`.
    fn schemes(&self) -> &'static [&'static str] {
        &[]
    }

    /// Schemes that it takes too, but that no hint offers.
    fn scheme_aliases(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether it opens files with this extension, which is in lower case and has no dot.
    fn takes_extension(&self, _extension: &str, _dialects: &Dialects) -> Result<bool> {
        Ok(false)
    }

    /// Whether it gets each path whose extension no connector has claimed.
    fn takes_other_paths(&self) -> bool {
        false
    }

    /// `url` starts with one of its schemes, in lower case.
    fn location_of_url(&self, url: &str) -> Result<String> {
        Ok(url.into())
    }

    fn location_of_path(&self, path: &str, _dialects: &Dialects) -> Result<String> {
        Ok(path.into())
    }

    /// The dialect's id, as far as it is known without connecting.
    fn implied_dialect(&self, _location: &str, _dialects: &Dialects) -> Result<Option<String>> {
        Ok(None)
    }

    /// A setting that it would pass over is refused, since whoever gave it expects an effect.
    fn uses(&self, setting: SettingKind, role: Role) -> bool;

    /// The hint for a setting that it does not use.
    fn instead_of(&self, _setting: SettingKind) -> &'static str {
        "leave it out"
    }

    /// Refuses a user or an option that would have no effect, or an uncertain one, beside this location.
    fn check_options(&self, _location: &str, _user: Option<&str>, _options: &BTreeMap<String, String>) -> Result<()> {
        Ok(())
    }

    /// Whether it is a database, and so takes a driver's options and SQL to run once connected.
    fn takes_connection_settings(&self) -> bool {
        self.uses(SettingKind::Option, Role::Source)
    }

    /// Whether it heeds [`Endpoint::files`].
    fn takes_file_options(&self) -> bool {
        false
    }

    /// Whether a password may be part of a location, or go with one.
    fn may_hold_secrets(&self) -> bool {
        self.location_form() != LocationForm::Path
    }

    /// For a connector that can serve a saved connection without Java.
    fn jdbc_terms(&self) -> Option<&'static dyn JdbcTerms> {
        None
    }

    /// What it knows of its databases that another connector can use.
    fn family(&self) -> Option<&'static dyn ServerFamily> {
        None
    }

    /// `None` if it needs no driver. Nothing is contacted.
    fn driver_status(&self, _endpoint: &Endpoint, _dialects: &Dialects) -> Result<Option<DriverStatus>> {
        Ok(None)
    }

    /// Installs a missing driver, if the caller can be asked and agrees.
    fn offer_driver(&self, _endpoint: &Endpoint, _dialects: &Dialects) -> Result<()> {
        Ok(())
    }

    /// Each call opens one more connection. `connectors` is the list that it was found in.
    fn open(&self, endpoint: &Endpoint, dialects: &Dialects, connectors: &Connectors) -> Result<Box<dyn Connector>>;
}

/// How [`Endpoint::location`] is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocationForm {
    Path,
    /// As [`Endpoint::server_settings`] reads it.
    ServerUrl,
    /// Only its driver can read it.
    JdbcUrl,
    /// A dialect, and what its driver reads.
    AdbcUrl,
}

/// The settings of a connection that not every connector uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SettingKind {
    User,
    Option,
    ConnectSql,
    Dialect,
    Schema,
    DriverClass,
    Ssh,
}

/// Translates between a native connector and its database's JDBC driver, in whose terms a connection is saved.
pub trait JdbcTerms {
    /// Its own location for the URL of a driver of its protocol, which comes without `jdbc:` and without options.
    fn location(&self, address: &str) -> Option<String>;

    /// Its own name and value for one of the driver's options, if it can do the same. `all` are those given with it.
    fn option_from_driver(
        &self,
        _name: &str,
        _value: &str,
        _all: &BTreeMap<String, String>,
    ) -> Option<(String, String)> {
        None
    }

    /// The driver's name for one of its own options, if that takes the same values.
    fn option_for_driver(&self, _name: &str) -> Option<&'static str> {
        None
    }

    /// The value of such an option as it is saved. One that it would itself refuse is refused.
    fn value_for_driver(&self, _name: &str, value: &str) -> Result<String> {
        Ok(value.into())
    }

    /// The driver's options for TLS that it can follow.
    fn tls_options(&self) -> Vec<TlsOption> {
        Vec::new()
    }

    /// The usual spelling of one of its own options.
    fn option_named(&self, _given: &str) -> Option<&'static str> {
        None
    }
}

/// An option of a saved connection that sets TLS up.
#[derive(Clone, Debug, Serialize)]
pub struct TlsOption {
    /// The JDBC driver's.
    pub name: &'static str,
    /// What it is, in a few words.
    pub title: &'static str,
    /// Its values, if it takes only some.
    pub choices: &'static [&'static str],
}

/// The JDBC driver that a connection would use.
#[derive(Clone, Debug, Serialize)]
pub struct DriverStatus {
    /// Its Java class. `None` if any driver that takes the URL will do.
    pub class: Option<String>,
    /// Whether that class is in an installed driver.
    pub installed: bool,
    /// As it was installed, if that is known.
    pub version: Option<String>,
    /// How to get it, if it is missing.
    pub install: Option<String>,
}

/// The connectors that a call may use. Of two that claim a scheme or an extension, the first wins.
#[derive(Clone)]
pub struct Connectors(Vec<&'static dyn Registration>);

impl Connectors {
    pub fn new(registrations: &[&'static dyn Registration]) -> Self {
        Self(registrations.into())
    }

    pub fn iter(&self) -> impl Iterator<Item = &'static dyn Registration> {
        self.0.iter().copied()
    }

    /// The connector of a URL, and that URL with its scheme in lower case.
    pub fn for_url(&self, url: &str) -> Option<(&'static dyn Registration, String)> {
        self.iter().find_map(|registration| {
            let mut schemes = registration.schemes().iter().chain(registration.scheme_aliases());
            let starts_url =
                |scheme: &&&str| url.get(..scheme.len()).is_some_and(|own| own.eq_ignore_ascii_case(scheme));
            let scheme = schemes.find(starts_url)?;
            Some((registration, format!("{scheme}{}", &url[scheme.len()..])))
        })
    }

    pub fn for_path(&self, path: &Path, dialects: &Dialects) -> Result<Option<&'static dyn Registration>> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        for registration in self.iter() {
            if registration.takes_extension(&extension, dialects)? {
                return Ok(Some(registration));
            }
        }
        Ok(self.iter().find(|registration| registration.takes_other_paths()))
    }

    /// The native connector of a server's protocol.
    pub fn for_server(&self, server: &ServerProfile) -> Option<&'static dyn Registration> {
        let protocol = server.protocol()?;
        self.iter().find(|registration| registration.protocol() == Some(protocol))
    }

    pub fn family_of(&self, server: &ServerProfile) -> &'static dyn ServerFamily {
        self.for_server(server).and_then(Registration::family).unwrap_or(&NoFamily)
    }
}
