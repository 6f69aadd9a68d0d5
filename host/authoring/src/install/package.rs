//! A plugin's files, ready to be installed. Nothing in them has been loaded.

use std::collections::BTreeSet;
use std::path::Path;

use tempfile::TempDir;
use typehop_environment::Environment;
use typehop_findings::{Error, Result};
use typehop_loader::{Loader, MANIFEST_FILE, Manifest, text_of};

use crate::archive::{self, LIBRARIES, PluginFiles, platform};
use crate::origin::Origin;
use crate::pack::{library_name, papers};
use crate::project::PluginProject;
use crate::signing::{Signature, Signer};

/// A private copy of an archive, so that the bytes that are checked are the ones that are unpacked.
pub(super) struct Archive {
    pub origin: Origin,
    pub sha256: String,
    pub signature: Option<Signature>,
    pub scratch: TempDir,
}

impl Archive {
    pub const FILE: &str = "archive.zip";
}

pub(super) struct Package {
    pub manifest: Manifest,
    pub files: PluginFiles,
    pub origin: Origin,
    pub sha256: Option<String>,
    /// That checksum was asked for.
    pub pinned: bool,
    pub signer: Option<Signer>,
    _scratch: Option<TempDir>,
}

impl Package {
    /// Builds it, if it has sources.
    pub fn of_folder(folder: &Path, profile: &str, environment: &Environment) -> Result<Self> {
        let project = PluginProject::open(folder)?;
        let mut files = papers(&project)?;
        if let Some(library) = project.library(profile, environment)? {
            if let Some(fault) = project.plugin(Some(library.clone()), &Loader::default()).fault() {
                return Err(fault.clone());
            }
            files.extend(project.manifest.library_file().map(|name| (name, library)));
        }
        let PluginProject { folder, manifest } = project;
        let origin = Origin::Folder(folder);
        Ok(Self { manifest, files, origin, sha256: None, pinned: false, signer: None, _scratch: None })
    }

    /// Of the libraries, only this platform's is kept.
    pub fn of_archive(Archive { origin, sha256, scratch, .. }: Archive) -> Result<Self> {
        let folder = scratch.path().join("unpacked");
        let mut packed = archive::unpack(&scratch.path().join(Archive::FILE), &origin, &folder)?;
        let manifest =
            packed.get(MANIFEST_FILE).ok_or_else(|| Error::failed(format!("{origin} has no {MANIFEST_FILE}")))?;
        let manifest = Manifest::parse(&text_of(manifest)?, &format!("{MANIFEST_FILE} of {origin}"))?;
        let project = PluginProject { folder, manifest };
        let mut files = papers(&project)?;
        if let Some(name) = project.manifest.library_file() {
            let library = packed.remove(&library_name(&project, &platform())?);
            files.insert(name, library.ok_or_else(|| no_library(&origin, &packed))?);
        }
        let manifest = project.manifest;
        Ok(Self { manifest, files, origin, sha256: Some(sha256), pinned: false, signer: None, _scratch: Some(scratch) })
    }

    pub fn is(&self, id: &str) -> bool {
        self.manifest.id.eq_ignore_ascii_case(id)
    }

    /// An origin must not slip another plugin in for the one that was asked of it.
    pub fn check_id(&self, id: &str) -> Result<()> {
        if self.is(id) {
            return Ok(());
        }
        Err(Error::failed(format!("{} is the plugin `{}`, and not `{id}`", self.origin, self.manifest.id))
            .hint(format!("install `{id}` from where it is now")))
    }

    /// Whether anything but its origin's word says that these are the right bytes.
    pub fn is_vouched_for(&self) -> bool {
        self.pinned || self.signer.is_some()
    }

    pub fn warn_of_gaps(&self) {
        let Self { origin, manifest: Manifest { id, .. }, .. } = self;
        if origin.is_remote() && !self.is_vouched_for() {
            tracing::warn!("{origin} is not signed and no checksum was given, so nothing shows who made it");
        }
        if matches!(origin, Origin::Url { url, .. } if url.query().is_some()) {
            tracing::warn!("the origin of `{id}` is recorded without its query, which may hold a secret");
        }
    }
}

fn no_library(origin: &Origin, packed: &PluginFiles) -> Error {
    let libraries = packed.keys().filter_map(|name| name.strip_prefix(LIBRARIES)?.split('/').nth(1));
    let others = libraries.collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(", ");
    let others = if others.is_empty() { others } else { format!(", only for {others}") };
    Error::failed(format!("{origin} has no library for {}{others}", platform()))
        .hint("ask its author for this platform, or install it from its sources")
}
