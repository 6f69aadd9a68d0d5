use std::collections::BTreeMap;

use typehop_connector::{
    Connector, Connectors, Endpoint, JdbcTerms, LocationForm, Registration, Role, ServerFamily, SettingKind, TlsOption,
    dialect_of_scheme, is_plain_server,
};
use typehop_findings::Result;
use typehop_types::Dialects;
use typehop_types::server::postgresql::PROTOCOL;

use crate::family::PostgresqlFamily;
use crate::{libpq, settings, tls};

/// The options that mean the same to both: libpq's name, and the JDBC driver's.
const SHARED_OPTIONS: [(&str, &str); 7] = [
    ("user", "user"),
    ("password", "password"),
    ("sslmode", "sslmode"),
    ("sslrootcert", "sslrootcert"),
    ("gssencmode", "gssEncMode"),
    ("options", "options"),
    ("application_name", "ApplicationName"),
];

pub struct PostgresqlRegistration;

impl Registration for PostgresqlRegistration {
    fn description(&self) -> &'static str {
        "a PostgreSQL server"
    }

    fn joins_snapshots(&self) -> bool {
        true
    }

    fn location_form(&self) -> LocationForm {
        LocationForm::ServerUrl
    }

    fn protocol(&self) -> Option<&'static str> {
        Some(PROTOCOL)
    }

    fn implied_dialect(&self, location: &str, dialects: &Dialects) -> Result<Option<String>> {
        Ok(Some(dialect_of_scheme(location, dialects)?.id().into()))
    }

    fn uses(&self, setting: SettingKind, _role: Role) -> bool {
        setting != SettingKind::DriverClass
    }

    fn instead_of(&self, _setting: SettingKind) -> &'static str {
        "leave it out, or give a jdbc: URL"
    }

    fn jdbc_terms(&self) -> Option<&'static dyn JdbcTerms> {
        Some(&Self)
    }

    fn family(&self) -> Option<&'static dyn ServerFamily> {
        Some(&PostgresqlFamily)
    }

    fn open(&self, endpoint: &Endpoint, dialects: &Dialects, _connectors: &Connectors) -> Result<Box<dyn Connector>> {
        crate::open(endpoint, dialects)
    }
}

impl JdbcTerms for PostgresqlRegistration {
    fn location(&self, address: &str) -> Option<String> {
        is_plain_server(address.split_once("://")?.1).then(|| address.into())
    }

    fn option_from_driver(&self, name: &str, value: &str, _all: &BTreeMap<String, String>) -> Option<(String, String)> {
        let (own, _) = SHARED_OPTIONS.into_iter().find(|(_, drivers)| *drivers == name)?;
        // Only the driver can use GSSAPI.
        (own != "gssencmode" || value == "disable").then(|| (own.into(), value.into()))
    }

    fn option_for_driver(&self, name: &str) -> Option<&'static str> {
        SHARED_OPTIONS.into_iter().find(|(own, _)| *own == name).map(|(_, drivers)| drivers)
    }

    fn value_for_driver(&self, name: &str, value: &str) -> Result<String> {
        match name {
            "sslmode" => tls::check_mode(value)?,
            "gssencmode" => _ = libpq::take_gssencmode(&mut [(name.into(), value.into())].into())?,
            _ => {}
        }
        Ok(value.into())
    }

    fn tls_options(&self) -> Vec<TlsOption> {
        vec![
            TlsOption { name: "sslmode", title: "TLS mode", choices: &tls::MODES },
            TlsOption { name: "sslrootcert", title: "File of trusted authorities", choices: &[] },
        ]
    }

    fn option_named(&self, given: &str) -> Option<&'static str> {
        settings::option_named(given)
    }
}
