use typehop_connector::{Connector, Connectors, Endpoint, LocationForm, Registration, Role, SettingKind};
use typehop_driven_connector::DrivenConnector;
use typehop_findings::Result;
use typehop_types::Dialects;

use crate::address::{Address, SCHEME};
use crate::link::AdbcLink;

pub struct AdbcRegistration;

impl Registration for AdbcRegistration {
    fn description(&self) -> &'static str {
        "reached through ADBC"
    }

    fn location_form(&self) -> LocationForm {
        LocationForm::AdbcUrl
    }

    fn schemes(&self) -> &'static [&'static str] {
        &[SCHEME]
    }

    fn implied_dialect(&self, location: &str, dialects: &Dialects) -> Result<Option<String>> {
        Ok(Some(Address::read(location, dialects)?.dialect.id().into()))
    }

    fn uses(&self, setting: SettingKind, _role: Role) -> bool {
        !matches!(setting, SettingKind::DriverClass | SettingKind::Ssh)
    }

    fn instead_of(&self, setting: SettingKind) -> &'static str {
        match setting {
            SettingKind::DriverClass => "name the library with the option driver=PATH",
            _ => "give a native or a jdbc: URL",
        }
    }

    fn open(&self, endpoint: &Endpoint, dialects: &Dialects, connectors: &Connectors) -> Result<Box<dyn Connector>> {
        let connected = DrivenConnector::<AdbcLink>::connect(endpoint, dialects, connectors);
        Ok(Box::new(connected.map_err(|error| error.within(format_args!("cannot connect to {}", endpoint.label)))?))
    }
}
