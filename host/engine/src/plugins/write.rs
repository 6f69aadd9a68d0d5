use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};
use typehop_authoring::{ApiUpdated, PluginKind, PluginLanguage, PluginReload, Workbench, scaffold, update_api};
use typehop_findings::{Policy, Result};

use crate::call::Call;
use crate::{Control, Engine};

/// A plugin to start.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewPlugin {
    /// Its last part is the plugin's id, and its dialect's or value type's.
    pub folder: PathBuf,
    /// What it adds.
    pub kind: PluginKind,
    /// A dialect's parent, which is otherwise `generic`, or the target of rules, which is otherwise `postgresql`.
    pub extends: Option<String>,
    /// What it is written in.
    pub language: PluginLanguage,
}

/// A new plugin, which works as it is.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PluginWritten {
    /// Their paths.
    pub files: Vec<String>,
}

/// Rebuilds and reloads a plugin as it is edited.
pub struct PluginWatch {
    workbench: Workbench,
    call: Call,
}

/// What came of one edit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WatchRound {
    /// After an error the last good version stays, and the next is compared with that.
    pub reload: Result<PluginReload>,
    /// To build, load and check it.
    pub elapsed: Duration,
}

impl Engine {
    /// Writes its files.
    pub fn new_plugin(&self, plugin: NewPlugin) -> Result<PluginWritten> {
        self.short_call(|_| {
            let NewPlugin { folder, kind, extends, language } = plugin;
            let files = scaffold(&self.dialects(), &folder, kind, extends.as_deref(), language)?;
            Ok(PluginWritten { files: files.iter().map(|file| file.display().to_string()).collect() })
        })
    }

    /// Replaces the copy of the API in a plugin's folder with this typehop's, and sets `api` in its manifest.
    pub fn update_plugin_api(&self, folder: &Path) -> Result<ApiUpdated> {
        self.short_call(|_| update_api(folder))
    }

    /// The plugin in this folder is tried beside the others, and is not installed.
    pub fn watch_plugin(&self, folder: &Path, control: &Control) -> Result<PluginWatch> {
        let workbench = self.short_call(|_| Workbench::open(self.search(), self.environment(), folder))?;
        Ok(PluginWatch { workbench, call: Call::new(self, control, Policy::default()) })
    }
}

impl PluginWatch {
    /// Waits for an edit; the first round needs none. It fails once the folder is gone or the control cancels.
    pub fn next_round(&mut self) -> Result<WatchRound> {
        let worded = |error| self.call.wording.error(error);
        self.workbench.wait(&self.call.caller.interrupt).map_err(worded)?;
        let start = Instant::now();
        let reload = self.workbench.reload().map_err(worded);
        Ok(WatchRound { reload, elapsed: start.elapsed() })
    }
}

/// `loaded`, and either the reload's fields or `error`.
impl Serialize for WatchRound {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("loaded", &self.reload.is_ok())?;
        match &self.reload {
            Ok(reload) => {
                fields.serialize_entry("changes", &reload.changes)?;
                fields.serialize_entry("plugins", &reload.reports)?;
            }
            Err(error) => fields.serialize_entry("error", &error.to_string())?,
        }
        fields.end()
    }
}
