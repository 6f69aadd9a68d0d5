//! A file appears whole or not at all: it is written beside its destination, and then renamed.
//!
//! A run holds a lock on each of its unfinished files. The system frees it however the run ends, so one that is not
//! locked is a dead run's.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tempfile::TempPath;
use typehop_connector::followed;
use typehop_findings::{Code, Error, Finding, Findings, OrFail, Result};
use typehop_storage::Compression;

use crate::access;
use crate::output::{BUFFER_BYTES, Output};

const PREFIX: &str = ".typehop-";
const SUFFIX: &str = ".part";
const RANDOM_LETTERS: usize = 10;

/// Held from making a file to locking it, so that one job does not take another's new file for a leftover.
static UNLOCKED_FILES: Mutex<()> = Mutex::new(());

/// A finished file beside its destination, which is removed if this is dropped.
pub struct Staged {
    temporary: TempPath,
    /// Holds the lock.
    file: File,
    destination: PathBuf,
}

impl Staged {
    pub fn write(destination: &Path, findings: &Findings, content: impl FnOnce(Output) -> Result<()>) -> Result<Self> {
        let failed = || format!("cannot write {}", destination.display());
        let real = followed(destination);
        let old = fs::metadata(&real).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Err(Error::usage(format!("{} is not a plain file, so it is not replaced", destination.display()))
                .hint("give `-` to write to stdout, and send that to a pipe or a device"));
        }
        fs::create_dir_all(folder_of(destination)).or_fail(failed)?;
        let (file, temporary) = locked_file(&folder_of(destination), old.is_some()).or_fail(failed)?;
        if let Some(old) = old
            && !access::inherit(&file, &real, &old).or_fail(failed)?
        {
            let message = format!("this user cannot give the new {} the old one's owner and group", real.display());
            let finding = Finding::new(Code::OwnerChanged, message).object(destination.display());
            let finding = finding.advice("run the copy as the file's owner");
            if !findings.allows(Code::OwnerChanged) {
                return Err(finding.option("allow", Code::OwnerChanged.word(), "accepts it").into());
            }
            findings.add(finding);
        }
        let mut buffered = BufWriter::with_capacity(BUFFER_BYTES, &file);
        Compression::packing(Compression::of_name(destination), &mut buffered, content)?;
        buffered.flush().and_then(|()| file.sync_all()).or_fail(failed)?;
        drop(buffered);
        Ok(Self { temporary, file, destination: real })
    }

    pub fn publish(self, overwrites: bool) -> Result<()> {
        let Self { temporary, file: _locked, destination } = self;
        let renamed = match overwrites {
            true => temporary.persist(&destination),
            false => match temporary.persist_noclobber(&destination) {
                Err(_) if destination.symlink_metadata().is_ok() => return Err(appeared(&destination)),
                // Some file systems have neither hard links nor such a rename.
                Err(refused) => refused.path.persist(&destination),
                Ok(()) => Ok(()),
            },
        };
        renamed.map_err(|refused| refused.error).or_fail(|| format!("cannot write {}", destination.display()))?;
        // This makes the new name outlast a power cut, where a folder can be synced.
        _ = File::open(folder_of(&destination)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

/// The folders that are made for a run's files, outermost first. Those that are empty when this is dropped are removed.
#[derive(Default)]
pub struct NewFolders(Vec<PathBuf>);

impl NewFolders {
    /// Before the folder is made.
    pub fn note(&mut self, folder: &Path) {
        let missing: Vec<&Path> = folder.ancestors().take_while(|folder| !folder.exists()).collect();
        self.0.extend(missing.into_iter().rev().map(Path::to_owned));
    }
}

impl Drop for NewFolders {
    fn drop(&mut self) {
        self.0.iter().rev().for_each(|folder| _ = fs::remove_dir(folder));
    }
}

pub fn appeared(path: &Path) -> Error {
    let message = format!("{} already exists: it appeared while the copy ran, and is left as it is", path.display());
    Finding::new(Code::TableExists, message).object(path.display()).option("mode", "replace", "overwrites it").into()
}

/// Where a destination's unfinished file is.
pub fn folder_of(destination: &Path) -> PathBuf {
    match followed(destination).parent() {
        Some(folder) if folder != Path::new("") => folder.to_owned(),
        _ => PathBuf::from("."),
    }
}

/// A file that is not private gets the user's usual permissions.
fn locked_file(folder: &Path, is_private: bool) -> io::Result<(File, TempPath)> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(PREFIX).suffix(SUFFIX).rand_bytes(RANDOM_LETTERS);
    let _making = UNLOCKED_FILES.lock();
    loop {
        let made = match is_private {
            true => builder.tempfile_in(folder)?,
            false => builder.make_in(folder, |path| File::create_new(path))?,
        };
        let (file, path) = made.into_parts();
        // Where there are no locks, no other run can take this one either.
        _ = file.lock();
        // Another run may have cleared it away in the moment before the lock.
        if path.try_exists()? {
            return Ok((file, path));
        }
    }
}

/// Removes the unfinished files of runs that were killed.
pub fn clear_leftovers(folder: &Path, findings: &Findings) {
    let _none_is_made = UNLOCKED_FILES.lock();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name();
        let letters = name.to_str().and_then(|name| name.strip_prefix(PREFIX)?.strip_suffix(SUFFIX));
        if letters.map(str::len) != Some(RANDOM_LETTERS) || !entry.file_type().is_ok_and(|kind| kind.is_file()) {
            continue;
        }
        let path = entry.path();
        if let Ok(file) = File::options().write(true).open(&path).or_else(|_| File::open(&path))
            && file.try_lock().is_ok()
            && fs::remove_file(&path).is_ok()
        {
            let message = format!("{}, the unfinished file of an earlier run, is removed", path.display());
            findings.add(Finding::new(Code::LeftoverRemoved, message).object(path.display()));
        }
    }
}
