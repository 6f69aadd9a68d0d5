use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use typehop_findings::{OrFail, Result};

use crate::{Folders, FoundPlugin, LinkedPlugin, Loader, Registry, discovery};

/// Where a command's plugins come from.
#[derive(Clone)]
pub struct Search {
    pub folders: Folders,
    pub linked: &'static [LinkedPlugin],
    pub loader: Loader,
}

impl Search {
    /// `trial_program` is a typehop binary: see [`Loader::guarded`].
    pub fn new(folders: Folders, linked: &'static [LinkedPlugin], trial_program: Option<PathBuf>) -> Self {
        Self { loader: Loader::guarded(&folders.cache(), trial_program), folders, linked }
    }

    /// For a command during which libraries are built or moved: see [`Loader::copying`].
    #[must_use]
    pub fn copying(self) -> Self {
        Self { loader: self.loader.copying(), ..self }
    }

    /// See [`Loader::preferring_copies`].
    #[must_use]
    pub fn preferring_copies(self) -> Self {
        Self { loader: self.loader.preferring_copies(), ..self }
    }

    /// Reads manifests only.
    pub fn open(&self) -> Registry {
        Registry::of(self.find(), &self.disabled())
    }

    /// Every plugin, in order of precedence.
    pub fn find(&self) -> Vec<FoundPlugin> {
        let found = discovery::find(&self.folders.plugins, &self.loader).into_iter();
        found.chain(self.linked.iter().copied().map(FoundPlugin::linked)).collect()
    }

    /// Ids, in lower case.
    pub fn disabled(&self) -> BTreeSet<String> {
        let marks = fs::read_dir(self.marks()).into_iter().flatten().flatten();
        marks.map(|mark| mark.file_name().to_string_lossy().to_lowercase()).collect()
    }

    pub fn set_disabled(&self, plugin: &FoundPlugin, disabled: bool) -> Result<()> {
        let mark = self.marks().join(plugin.id().to_lowercase());
        let changed = match disabled {
            true => fs::create_dir_all(self.marks()).and_then(|()| fs::write(&mark, "")),
            false if mark.exists() => fs::remove_file(&mark),
            false => Ok(()),
        };
        changed.or_fail(|| format!("cannot change {}", mark.display()))
    }

    /// An empty file for each disabled plugin, so that no two commands overwrite each other's change.
    fn marks(&self) -> PathBuf {
        self.folders.home.join("disabled-plugins-1")
    }
}
