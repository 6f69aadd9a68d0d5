//! What stands between a file and `dlopen`: a trial, and perhaps a private copy.

use std::env::consts::DLL_SUFFIX;
use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use tempfile::TempPath;
use typehop_findings::{Error, OrFail, Result};
use typehop_plugin::abi::RootRef;

use crate::{Stamp, library, trial};

/// How libraries are opened. The default opens them where they lie, untried.
#[derive(Clone, Default)]
pub struct Loader {
    /// Where the libraries that passed their trial are remembered.
    cache: Option<PathBuf>,
    trial_program: Option<PathBuf>,
    placement: Placement,
    admission: Option<Arc<Admission>>,
}

type Admission = dyn Fn(&str, &Path) -> Result<()> + Send + Sync;

/// Overwriting a loaded library crashes the process, and opening its path again gives the old code.
#[derive(Clone, Copy, Default, PartialEq)]
enum Placement {
    #[default]
    InPlace,
    /// A machine may have no folder that is both writable and runnable, and a library may need the files beside it.
    CopyIfItLoads,
    Copy,
}

#[derive(PartialEq)]
struct LibraryVersion {
    file: PathBuf,
    crate_name: String,
    stamp: Option<Stamp>,
}

/// Nothing is ever unloaded, so a process that lives long must not load one version again and again.
static LOADED: Mutex<Vec<(LibraryVersion, RootRef)>> = Mutex::new(Vec::new());

impl Loader {
    /// Refuses a truncated library. Given a typehop binary, it also has that try each unseen library first.
    pub fn guarded(cache: &Path, trial_program: Option<PathBuf>) -> Self {
        Self { cache: Some(cache.join("libraries-1")), trial_program, ..Self::default() }
    }

    /// Gives `admit` each plugin's id and library, before that is even tried.
    #[must_use]
    pub fn admitting(self, admit: impl Fn(&str, &Path) -> Result<()> + Send + Sync + 'static) -> Self {
        Self { admission: Some(Arc::new(admit)), ..self }
    }

    /// Loads only private copies, for files that will change.
    #[must_use]
    pub fn copying(self) -> Self {
        Self { placement: Placement::Copy, ..self }
    }

    /// Loads private copies where it can, for a process that may outlast a deployment.
    #[must_use]
    pub fn preferring_copies(self) -> Self {
        Self { placement: Placement::CopyIfItLoads, ..self }
    }

    pub(crate) fn open(&self, plugin_id: &str, file: &Path, crate_name: &str) -> Result<RootRef> {
        if let Some(admit) = &self.admission {
            admit(plugin_id, file)?;
        }
        let Some(cache) = &self.cache else { return library::open(file, crate_name) };
        let version = LibraryVersion { file: file.into(), crate_name: crate_name.into(), stamp: Stamp::of(file) };
        if self.placement == Placement::InPlace {
            return Ok(self.open_tried(&version, file, cache)?);
        }
        let loaded = || LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, root)) = loaded().iter().find(|(known, _)| *known == version) {
            return Ok(*root);
        }
        let is_first_version = loaded().iter().all(|(known, _)| known.file != file);
        let root = match self.open_copy(&version, cache) {
            Err(Unopened::Here(_)) if self.placement == Placement::CopyIfItLoads && is_first_version => {
                self.open_tried(&version, file, cache)?
            }
            opened => opened?,
        };
        loaded().push((version, root));
        Ok(root)
    }

    fn open_copy(&self, version: &LibraryVersion, cache: &Path) -> Result<RootRef, Unopened> {
        let file = version.file.display().to_string();
        let copy =
            private_copy(&version.file, cache).or_fail(|| format!("cannot copy {file}")).map_err(Unopened::Here)?;
        let mut opened = self.open_tried(version, &copy, cache);
        if let Err(Unopened::Unsafe(error) | Unopened::Here(error)) = &mut opened {
            error.message = error.message.replace(&copy.display().to_string(), &file);
        }
        opened
    }

    /// Opens `path`, which is the library or a copy of it, if it passes its trial.
    fn open_tried(&self, version: &LibraryVersion, path: &Path, cache: &Path) -> Result<RootRef, Unopened> {
        let LibraryVersion { file, crate_name, stamp } = version;
        let open = || library::open(path, crate_name).map_err(Unopened::Here);
        let record = cache.join(format!("{:016x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(file)));
        let tried = format!("{} {crate_name} {stamp:?}", env!("CARGO_PKG_VERSION"));
        // The file may have been written while it was copied.
        let is_that_version = Stamp::of(file) == *stamp;
        if is_that_version && fs::read_to_string(&record).is_ok_and(|recorded| recorded == tried) {
            return open();
        }
        trial::refuse_truncated(path).map_err(Unopened::Unsafe)?;
        let Some(program) = &self.trial_program else { return open() };
        trial::in_child(program, path, crate_name).map_err(Unopened::Unsafe)?;
        let opened = open();
        // A copy that could not be opened has run none of its code.
        let was_run = opened.is_ok() || path == file;
        if is_that_version && was_run && self.placement != Placement::Copy {
            // Without a cache it is only tried again.
            _ = fs::create_dir_all(cache).and_then(|()| fs::write(record, tried));
        }
        opened
    }
}

/// Why a library was not opened.
enum Unopened {
    /// It failed its trial, and must not be opened anywhere.
    Unsafe(Error),
    /// It may yet open from another folder.
    Here(Error),
}

impl From<Unopened> for Error {
    fn from((Unopened::Unsafe(error) | Unopened::Here(error)): Unopened) -> Self {
        error
    }
}

/// Deleted when dropped; what was loaded from it lives on.
fn private_copy(file: &Path, cache: &Path) -> io::Result<TempPath> {
    // The system knows a loaded library by its path, so no path may come twice in a process.
    static COPIES: AtomicU64 = AtomicU64::new(0);
    let prefix = format!("copy-{}-", COPIES.fetch_add(1, Ordering::Relaxed));
    let mut builder = tempfile::Builder::new();
    builder.prefix(&prefix).suffix(DLL_SUFFIX);
    // The cache comes first because a temporary folder often forbids running code.
    let mut copy =
        fs::create_dir_all(cache).and_then(|()| builder.tempfile_in(cache)).or_else(|_| builder.tempfile())?;
    io::copy(&mut File::open(file)?, copy.as_file_mut())?;
    Ok(copy.into_temp_path())
}
