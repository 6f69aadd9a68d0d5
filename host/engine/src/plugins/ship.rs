use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use typehop_authoring::{Packing, PluginPacked, RELEASE_PROFILE, pack, remove, set_disabled};
use typehop_findings::Result;

use super::keys::KeyPassword;
use crate::Engine;

/// A plugin to build, and to put in one archive with its licence and checksums.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PluginPackRequest {
    /// The plugin's folder.
    pub folder: PathBuf,
    /// The archive to write. Without one, it is `ID-VERSION.zip`.
    pub out: Option<PathBuf>,
    /// Libraries that are already built, each after its platform, such as `macos-aarch64`.
    pub library: Vec<(String, PathBuf)>,
    /// The cargo profile to build with. Without one, it is `release`.
    pub profile: Option<String>,
    /// A minisign secret key's file. The signature is written beside the archive.
    pub sign: Option<PathBuf>,
    /// That key's, if it is encrypted. Without one, it is `TYPEHOP_KEY_PASSWORD`.
    pub password: Option<KeyPassword>,
}

/// A plugin that was removed, disabled or enabled.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PluginChanged {
    /// As its manifest spells it.
    pub id: String,
    /// `removed`, `disabled` or `enabled`.
    pub status: &'static str,
}

impl Engine {
    /// Cargo builds it, and writes its own messages to stderr.
    pub fn pack_plugin(&self, request: &PluginPackRequest) -> Result<PluginPacked> {
        let packing = Packing {
            folder: &request.folder,
            profile: request.profile.as_deref().unwrap_or(RELEASE_PROFILE),
            libraries: &request.library,
            out: request.out.as_deref(),
            key: request.sign.as_deref(),
            password: self.key_password(request.password.as_ref()),
        };
        self.short_call(|_| pack(self.search(), self.environment(), &packing))
    }

    /// Deletes an installed plugin, unless another needs it.
    pub fn remove_plugin(&self, id: &str) -> Result<PluginChanged> {
        self.change_plugin("removed", || remove(self.search(), id))
    }

    /// Turns a plugin off in this home, wherever it is, unless another needs it.
    pub fn disable_plugin(&self, id: &str) -> Result<PluginChanged> {
        self.change_plugin("disabled", || set_disabled(self.search(), id, true))
    }

    /// Turns a disabled plugin on again.
    pub fn enable_plugin(&self, id: &str) -> Result<PluginChanged> {
        self.change_plugin("enabled", || set_disabled(self.search(), id, false))
    }

    fn change_plugin(&self, status: &'static str, change: impl FnOnce() -> Result<String>) -> Result<PluginChanged> {
        let id = self.short_call(|_| change())?;
        self.reload_plugins();
        Ok(PluginChanged { id, status })
    }
}
