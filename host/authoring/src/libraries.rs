//! Holds an installed plugin's library to the checksum in the lock file, before any of its code runs.

use std::path::{Path, PathBuf};

use tracing::warn;
use typehop_drivers::has_checksum;
use typehop_findings::{Error, Result};
use typehop_loader::{Folders, Search};

use crate::lock::{PluginLock, Record};
use crate::origin::Origin;
use crate::shelf::is_staging;

/// The same search, but it loads no library that has changed since it was installed.
pub fn refusing_changed_libraries(search: Search) -> Search {
    let folders = search.folders.clone();
    Search { loader: search.loader.admitting(move |id, library| admit(id, library, &folders)), ..search }
}

fn admit(id: &str, library: &Path, folders: &Folders) -> Result<()> {
    // A version that is being tried has no record yet.
    let is_on = |shelf: PathBuf| library.strip_prefix(shelf).is_ok_and(|place| !place.ancestors().any(is_staging));
    if !folders.installed().canonicalize().is_ok_and(is_on) {
        return Ok(());
    }
    // While an install moves its plugins, each may be the old or the new. Its lock file may be gone at any moment.
    let pending = PluginLock::pending(folders).unwrap_or_default();
    let settled = PluginLock::settled(folders).unwrap_or_else(|error| {
        warn!("the library of `{id}` is loaded unchecked: {}", error.message);
        None
    });
    let records: Vec<&Record> = pending.iter().chain(&settled).filter_map(|lock| lock.get(id)).collect();
    let name = library.file_name().unwrap_or_default().to_string_lossy();
    let mut checksums = records.iter().filter_map(|record| record.files.get(&*name));
    if checksums.any(|sha256| has_checksum(library, sha256, &folders.cache())) {
        return Ok(());
    }
    match records.first().map(|record| &record.origin) {
        None => Ok(()),
        // Nobody vouched for those bytes, and its author may well copy each new build over the last.
        Some(Origin::Folder(folder)) => {
            warn!(
                "the library of `{id}` has changed since it was installed from {}; install it again to record that",
                folder.display()
            );
            Ok(())
        }
        Some(_) => Err(Error::failed(format!("its library {} differs from the lock file", library.display()))
            .hint("`typehop plugin sync` restores it; to use another build, give that to `typehop plugin install`")),
    }
}
