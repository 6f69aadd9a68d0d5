use typehop_connector::{Connector, Connectors, Endpoint, LocationForm, Registration, Role, SettingKind};
use typehop_findings::Result;
use typehop_types::Dialects;

pub struct FileRegistration;

impl Registration for FileRegistration {
    fn description(&self) -> &'static str {
        "a data file"
    }

    fn location_form(&self) -> LocationForm {
        LocationForm::Path
    }

    fn schemes(&self) -> &'static [&'static str] {
        &typehop_storage::SCHEMES
    }

    /// A folder, a pipe and a file with any name may all hold rows.
    fn takes_other_paths(&self) -> bool {
        true
    }

    /// A target's schema becomes part of each table's name.
    fn uses(&self, setting: SettingKind, role: Role) -> bool {
        setting == SettingKind::Schema && role != Role::Source
    }

    fn instead_of(&self, setting: SettingKind) -> &'static str {
        match setting {
            SettingKind::Dialect => "leave it out; a file's format is its dialect",
            _ => "leave it out",
        }
    }

    fn takes_file_options(&self) -> bool {
        true
    }

    fn open(&self, endpoint: &Endpoint, dialects: &Dialects, _connectors: &Connectors) -> Result<Box<dyn Connector>> {
        crate::connector::open(endpoint, dialects)
    }
}
