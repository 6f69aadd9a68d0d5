//! The home's folder of plugins, which one command at a time may change.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use typehop_findings::{Error, OrFail, Result};
use typehop_loader::{FoundPlugin, MANIFEST_FILE, Search, TURN_FILE, incoming_folder, plugin_folders};

use crate::lock::LOCK_FILE;
use crate::project::CARGO_MANIFEST;
use crate::stored::write_whole;

/// A hidden folder is never searched for plugins.
const STAGING: &str = ".staging-";

pub(crate) struct Shelf {
    pub folder: PathBuf,
    home: PathBuf,
    _turn: File,
}

impl Shelf {
    /// Waits for its turn, and clears away or finishes what an interrupted command left.
    pub fn lock(search: &Search) -> Result<Self> {
        let folder = search.folders.installed();
        let lock = || {
            fs::create_dir_all(&folder)?;
            let turn = File::create(folder.join(TURN_FILE))?;
            turn.lock()?;
            staging_folders(&folder).for_each(|left| _ = fs::remove_dir_all(left));
            io::Result::Ok(Self { folder: folder.canonicalize()?, home: search.folders.home.clone(), _turn: turn })
        };
        let shelf = lock().or_fail(|| format!("cannot change {}", folder.display()))?;
        if incoming_folder(&shelf.folder).is_dir() {
            shelf.settle()?;
            tracing::info!("finished an install that was interrupted");
        }
        Ok(shelf)
    }

    /// For a command that may find nothing else to change. A home that is in order is not written to.
    pub fn finish_interrupted(search: &Search) -> Result<()> {
        let folder = search.folders.installed();
        if incoming_folder(&folder).is_dir() || staging_folders(&folder).next().is_some() {
            Self::lock(search)?;
        }
        Ok(())
    }

    pub fn staging(&self) -> Result<TempDir> {
        let staging = tempfile::Builder::new().prefix(STAGING).tempdir_in(&self.folder);
        staging.or_fail(|| format!("cannot write in {}", self.folder.display()))
    }

    /// The folder of a plugin that it holds, if that may be deleted.
    pub fn disposable<'a>(&self, plugin: &'a FoundPlugin) -> Result<&'a Path> {
        let is_held = plugin.is_inside(&self.folder);
        let why = match plugin.folder.as_deref() {
            Some(folder) if is_held && !is_somebodys_work(folder) => return Ok(folder),
            Some(_) if is_held => "has its sources there".to_owned(),
            _ => format!("is not in {}", self.folder.display()),
        };
        Err(Error::failed(format!("plugin {} {why}, so typehop will not delete it", plugin.describe()))
            .hint(format!("`typehop plugin disable {}` turns it off", plugin.id())))
    }

    /// Where a plugin goes, relative to the shelf. `remains` are the files that an earlier install gave it.
    pub fn place_for(&self, id: &str, earlier: Option<&FoundPlugin>, remains: &[&String]) -> Result<PathBuf> {
        if let Some(earlier) = earlier {
            let folder = self.disposable(earlier)?;
            return Ok(folder.strip_prefix(&self.folder).unwrap_or(folder).to_owned());
        }
        let place = self.folder.join(id.to_lowercase());
        let is_ours = |entry: fs::DirEntry| remains.iter().any(|name| entry.file_name() == name.as_str());
        let is_free = match fs::read_dir(&place) {
            // A manifest there is another plugin's.
            Ok(entries) => entries.flatten().all(is_ours) && !place.join(MANIFEST_FILE).exists(),
            Err(_) => place.symlink_metadata().is_err(),
        };
        if !is_free {
            return Err(Error::failed(format!("{} is in the way", place.display())).hint("move it elsewhere"));
        }
        Ok(id.to_lowercase().into())
    }

    /// `staging` has the new lock file, and each plugin at its relative place. One rename makes them all count.
    pub fn commit(&self, staging: TempDir) -> Result<()> {
        let incoming = incoming_folder(&self.folder);
        fs::rename(staging.path(), &incoming).or_fail(|| format!("cannot write in {}", self.folder.display()))?;
        self.settle()
    }

    /// Puts the committed plugins in their places. They are copied, so that it can start again after any step.
    fn settle(&self) -> Result<()> {
        let incoming = incoming_folder(&self.folder);
        for source in plugin_folders(std::slice::from_ref(&incoming)) {
            let place = self.folder.join(source.path.strip_prefix(&incoming).unwrap_or(&source.path));
            let staging = self.staging()?;
            let put = || {
                for entry in fs::read_dir(&source.path)? {
                    let entry = entry?;
                    copy_durably(&entry.path(), &staging.path().join(entry.file_name()))?;
                }
                self.put(staging.path(), &place)
            };
            put().or_fail(|| format!("cannot write {}", place.display()))?;
        }
        let lock = fs::read(incoming.join(LOCK_FILE)).or_fail(|| format!("cannot read {}", incoming.display()))?;
        write_whole(&self.home.join(LOCK_FILE), &lock)?;
        self.discard(&incoming)
    }

    /// What was there ends up in `new`.
    fn put(&self, new: &Path, place: &Path) -> io::Result<()> {
        match place.exists() {
            false => fs::rename(new, place),
            true => exchange(new, place).or_else(|_| self.replace(new, place)),
        }
    }

    /// For a file system that cannot exchange two folders.
    fn replace(&self, new: &Path, place: &Path) -> io::Result<()> {
        let bin = self.staging().map_err(io::Error::other)?;
        let old = bin.path().join("old");
        fs::rename(place, &old)?;
        fs::rename(new, place).inspect_err(|_| _ = fs::rename(&old, place))
    }

    /// It is gone in one step, before its files are deleted.
    pub fn discard(&self, place: &Path) -> Result<()> {
        let bin = self.staging()?;
        fs::rename(place, bin.path().join("old")).or_fail(|| format!("cannot remove {}", place.display()))
    }
}

fn staging_folders(shelf: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(shelf).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| is_staging(path))
}

pub(crate) fn is_staging(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with(STAGING))
}

fn is_somebodys_work(folder: &Path) -> bool {
    [CARGO_MANIFEST, ".git"].iter().any(|name| folder.join(name).exists())
}

pub(crate) fn copy_durably(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to)?;
    File::open(to)?.sync_all()
}

fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    cfg_select! {
        any(target_os = "linux", target_vendor = "apple") => {
            use rustix::fs::{CWD, RenameFlags, renameat_with};
            Ok(renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?)
        }
        _ => {
            Err(io::Error::other(format!("cannot exchange {} and {}", one.display(), other.display())))
        }
    }
}
