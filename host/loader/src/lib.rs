//! Finds, checks and loads plugins into an immutable registry.

mod calls;
mod declaration;
mod discovery;
mod folders;
mod library;
mod loader;
mod manifest;
mod plugin;
mod registry;
mod reload;
mod search;
mod stamp;
mod toml_file;
mod trial;

pub use calls::{plugin_on_this_thread, plugin_stuck_for};
pub use declaration::{COLUMN_TYPE, Flaw, Habit, Operation, TEMPLATE_KEYS, TemplateKey, check_placeholders};
pub use discovery::{PluginFolder, TURN_FILE, incoming_folder, plugin_folders};
pub use folders::Folders;
pub use library::open as open_library;
pub use loader::Loader;
pub use manifest::{MANIFEST_FILE, Manifest, PluginSource, RuleSet, is_plain_name};
pub use plugin::{FoundPlugin, LinkedPlugin, LoadedPlugin, PluginCode};
pub use registry::{Ancestor, Registry};
pub use reload::Reloader;
pub use search::Search;
pub use stamp::Stamp;
pub use toml_file::{malformed, text_of};
pub use trial::{TRIAL_SURVIVED, try_library};
