use typehop_connector::{
    Connector, Connectors, Endpoint, JdbcTerms, LocationForm, Registration, Role, ServerFamily, SettingKind,
    dialect_of_scheme,
};
use typehop_findings::Result;
use typehop_types::Dialects;
use typehop_types::server::sqlite::PROTOCOL;

use crate::family::SqliteFamily;

pub struct SqliteRegistration;

impl Registration for SqliteRegistration {
    fn description(&self) -> &'static str {
        "a SQLite file"
    }

    fn location_form(&self) -> LocationForm {
        LocationForm::Path
    }

    fn protocol(&self) -> Option<&'static str> {
        Some(PROTOCOL)
    }

    fn scheme_aliases(&self) -> &'static [&'static str] {
        &["sqlite://", "sqlite:"]
    }

    fn location_of_url(&self, url: &str) -> Result<String> {
        crate::url::path_in(url)
    }

    fn takes_extension(&self, extension: &str, _dialects: &Dialects) -> Result<bool> {
        Ok(["db", "db3", "sqlite", "sqlite3"].contains(&extension))
    }

    fn implied_dialect(&self, _location: &str, dialects: &Dialects) -> Result<Option<String>> {
        Ok(Some(dialect_of_scheme(PROTOCOL, dialects)?.id().into()))
    }

    fn uses(&self, setting: SettingKind, role: Role) -> bool {
        match setting {
            SettingKind::Option | SettingKind::ConnectSql | SettingKind::Dialect => true,
            // In a target it becomes part of each table's name.
            SettingKind::Schema => role != Role::Source,
            SettingKind::User | SettingKind::DriverClass | SettingKind::Ssh => false,
        }
    }

    fn instead_of(&self, setting: SettingKind) -> &'static str {
        match setting {
            SettingKind::Schema => "choose attached tables with ⟨option:table⟩ 'SCHEMA.*'",
            SettingKind::DriverClass => "leave it out, or give a jdbc: URL",
            _ => "leave it out",
        }
    }

    fn jdbc_terms(&self) -> Option<&'static dyn JdbcTerms> {
        Some(&Self)
    }

    fn family(&self) -> Option<&'static dyn ServerFamily> {
        Some(&SqliteFamily)
    }

    fn open(&self, endpoint: &Endpoint, dialects: &Dialects, _connectors: &Connectors) -> Result<Box<dyn Connector>> {
        crate::open(endpoint, dialects)
    }
}

impl JdbcTerms for SqliteRegistration {
    fn location(&self, address: &str) -> Option<String> {
        let path = address.split_once(':')?.1;
        let is_plain = !path.is_empty() && !path.starts_with(':') && !path.starts_with("file:");
        is_plain.then(|| path.into())
    }
}
