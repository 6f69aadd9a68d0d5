//! Scaffolds, watches, packs, signs and installs a plugin, and checks it against a server.

mod against;
mod archive;
mod chosen;
mod dev;
mod install;
mod inventory;
mod libraries;
mod lock;
mod manage;
mod origin;
mod overrides;
mod pack;
mod project;
mod scaffold;
mod shelf;
mod signing;
mod stored;
mod trust;

pub use against::{FalseClaim, ServerCheck, check_against};
pub use chosen::{ChosenPlugins, plugin_called};
pub use dev::{PluginReload, Workbench};
pub use install::{Installer, PluginInstallStatus, PluginInstalled, PluginOutdated, install, outdated, sync, upgrade};
pub use inventory::{PluginProvenance, PluginState, PluginVerified, provenance_of, verify};
pub use libraries::refusing_changed_libraries;
pub use manage::{remove, set_disabled};
pub use overrides::{OverrideKind, PluginOverride, overrides};
pub use pack::{Packing, PluginPacked, pack};
pub use project::RELEASE_PROFILE;
pub use scaffold::{ApiUpdated, PluginKind, PluginLanguage, scaffold, update_api};
pub use signing::{KeyMade, is_encrypted_key, new_key};
pub use trust::{PluginKey, list_keys, trust_key, withdraw_key};
