use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::{FoundPlugin, Loader, MANIFEST_FILE};

/// Deep enough for `vendor/product/plugin`; a folder of drivers may hold much else.
const DEEPEST_PLUGIN: usize = 3;
/// In a folder of plugins, the file that is locked by the command that changes it.
pub const TURN_FILE: &str = ".lock";
/// In a folder of plugins, those of an install that are still to be put in their places.
const INCOMING: &str = ".incoming-1";

/// A folder that holds a manifest.
#[derive(Clone, PartialEq)]
pub struct PluginFolder {
    pub path: PathBuf,
    /// The position of the searched folder that it is in.
    rank: usize,
}

impl PluginFolder {
    pub(crate) fn open(&self, loader: &Loader) -> FoundPlugin {
        let mut plugin = FoundPlugin::in_folder(&self.path, loader);
        plugin.rank = Some(self.rank);
        plugin
    }
}

/// The plugins in these folders, in order of precedence.
pub(crate) fn find(roots: &[PathBuf], loader: &Loader) -> Vec<FoundPlugin> {
    by_precedence(plugin_folders(roots).iter().map(|folder| folder.open(loader)))
}

/// An earlier searched folder comes first, and within one, a higher version.
pub(crate) fn by_precedence(plugins: impl Iterator<Item = FoundPlugin>) -> Vec<FoundPlugin> {
    let mut plugins: Vec<FoundPlugin> = plugins.collect();
    plugins.sort_by_cached_key(|plugin| (plugin.rank, Reverse(plugin.manifest.version())));
    plugins
}

/// In the order of `roots`, each once.
pub fn plugin_folders(roots: &[PathBuf]) -> Vec<PluginFolder> {
    let mut found = Vec::new();
    let mut seen = HashSet::new();
    let roots = roots.iter().flat_map(|root| killed_install(root).into_iter().chain([root.clone()]));
    for (rank, root) in roots.enumerate() {
        let walk = WalkDir::new(root).max_depth(DEEPEST_PLUGIN).follow_links(true).sort_by_file_name();
        let mut folders = walk.into_iter().filter_entry(is_visible_folder);
        while let Some(entry) = folders.next() {
            let Ok(entry) = entry.inspect_err(|error| tracing::debug!("no plugins from there: {error}")) else {
                continue;
            };
            if !entry.path().join(MANIFEST_FILE).is_file() {
                continue;
            }
            // What lies inside a plugin is its own; a searched folder may be a plugin and hold others too.
            if entry.depth() > 0 {
                folders.skip_current_dir();
            }
            if let Ok(path) = entry.path().canonicalize()
                && seen.insert(path.clone())
            {
                found.push(PluginFolder { path, rank });
            }
        }
    }
    found
}

/// An install counts as done once its plugins are all here, laid out as they will be in `root`.
pub fn incoming_folder(root: &Path) -> PathBuf {
    root.join(INCOMING)
}

/// One that was killed as it moved its plugins has left `root` with some new and some old, which may not fit together.
fn killed_install(root: &Path) -> Option<PathBuf> {
    let incoming = incoming_folder(root);
    let is_running = || File::open(root.join(TURN_FILE)).is_ok_and(|turn| turn.try_lock_shared().is_err());
    (incoming.is_dir() && !is_running()).then_some(incoming)
}

fn is_visible_folder(entry: &DirEntry) -> bool {
    entry.depth() == 0 || (entry.file_type().is_dir() && !entry.file_name().to_string_lossy().starts_with('.'))
}
