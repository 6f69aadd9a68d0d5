use std::path::Path;

use typehop_connector::{Connector, Connectors, Endpoint, LocationForm, Registration, Role, SettingKind};
use typehop_findings::Result;
use typehop_storage::{is_remote, without_compression};
use typehop_types::Dialects;

use crate::connector::ScriptConnector;

const EXTENSIONS: [&str; 3] = ["sql", "ddl", "hql"];

pub struct ScriptRegistration {
    /// Without them, a script is read for its tables alone.
    pub reads_rows: bool,
}

impl ScriptRegistration {
    /// Stdin and a `.txt` file are scripts if they are said to be in a database's dialect, and otherwise rows.
    pub fn takes(argument: &str, has_dialect: bool) -> bool {
        let is_url = argument.contains("://") && !is_remote(argument);
        if is_url || argument.starts_with("jdbc:") || argument.starts_with("adbc:") || argument.starts_with('@') {
            return false;
        }
        let path = if is_remote(argument) { argument.split('?').next().unwrap_or(argument) } else { argument };
        let extension =
            without_compression(Path::new(path)).extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        EXTENSIONS.contains(&extension.as_str()) || (has_dialect && (argument == "-" || extension == "txt"))
    }
}

impl Registration for ScriptRegistration {
    fn description(&self) -> &'static str {
        "a script"
    }

    fn location_form(&self) -> LocationForm {
        LocationForm::Path
    }

    fn uses(&self, setting: SettingKind, _role: Role) -> bool {
        setting == SettingKind::Dialect
    }

    fn open(&self, endpoint: &Endpoint, dialects: &Dialects, _connectors: &Connectors) -> Result<Box<dyn Connector>> {
        Ok(Box::new(ScriptConnector::new(endpoint, dialects, self.reads_rows)?))
    }
}
