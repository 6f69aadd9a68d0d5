//! Changes a driver folder so that it works at every moment, whenever the process is killed.
//!
//! New jars arrive by rename, then the lock file is replaced by rename, and only then are old jars deleted.
//! A journal names both sets beforehand, so the next change can sweep away whichever set lost.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use tracing::{info, warn};
use typehop_findings::{Error, OrFail, Result};

use crate::lock::{self, Jar, Lock, Locked};

const MUTEX: &str = ".drivers.mutex";
const JOURNAL: &str = ".drivers.journal";
const PARTIAL: &str = ".drivers.partial";

/// A driver to record, with the cached copy of each of its jars.
pub struct Incoming {
    pub driver: Locked,
    pub files: Vec<PathBuf>,
}

impl Incoming {
    /// A driver whose jars are in another driver folder.
    pub fn from_folder(driver: Locked, folder: &Path) -> Self {
        Self { files: driver.jars.iter().map(|jar| folder.join(&jar.file)).collect(), driver }
    }
}

/// The sole right to change a folder, until it is dropped.
pub struct Editor<'a> {
    folder: &'a Path,
    pub lock: Lock,
    _mutex: File,
}

/// The drivers that a killed change was adding or removing.
pub fn journal(folder: &Path) -> Result<Lock> {
    Ok(Lock::read(&folder.join(JOURNAL), "delete it")?.unwrap_or_default())
}

impl<'a> Editor<'a> {
    pub fn open(folder: &'a Path) -> Result<Self> {
        let acquire = || {
            fs::create_dir_all(folder)?;
            let mutex = File::options().create(true).append(true).open(folder.join(MUTEX))?;
            match mutex.try_lock() {
                Err(TryLockError::WouldBlock) => {
                    info!("waiting for another typehop to finish with {}", folder.display());
                    mutex.lock()?;
                }
                tried => tried?,
            }
            io::Result::Ok(mutex)
        };
        let mutex = acquire().or_fail(|| format!("cannot write to {}", folder.display()));
        let _mutex =
            mutex.map_err(|error| error.hint("name another folder with ⟨option:target⟩ or HOP_SHARED_JDBC_FOLDERS"))?;
        let editor = Self { folder, lock: Lock::of(folder)?, _mutex };
        editor.sweep()?;
        Ok(editor)
    }

    /// Adds or replaces `incoming` and drops the ids in `outgoing`, all or nothing. Returns the files deleted.
    pub fn change(&mut self, incoming: Vec<Incoming>, outgoing: &[String]) -> Result<Vec<String>> {
        let mut next = self.lock.clone();
        next.drivers.retain(|old| !outgoing.contains(&old.id) && incoming.iter().all(|new| new.driver.id != old.id));
        let mut copies = Vec::new();
        for Incoming { mut driver, files } in incoming {
            let jars = std::mem::take(&mut driver.jars);
            let place = next.drivers.len();
            next.drivers.push(driver);
            for (jar, cached) in jars.into_iter().zip(files) {
                let jar = self.find_room(jar, &next)?;
                if !jar.is_intact(self.folder) {
                    copies.push((cached, jar.file.clone()));
                }
                next.drivers[place].jars.push(jar);
            }
        }
        next.drivers.sort_by(|left, right| left.id.cmp(&right.id));

        let unswept = journal(self.folder)?.drivers;
        let both = self.lock.drivers.iter().chain(&next.drivers).chain(&unswept).enumerate();
        let drivers = both.map(|(number, driver)| Locked { id: number.to_string(), ..driver.clone() }).collect();
        self.put(JOURNAL, Lock { drivers }.to_text()?.as_bytes())?;
        let placed = copies.iter().try_for_each(|(cached, name)| {
            self.put(name, File::open(cached).or_fail(|| format!("cannot read {}", cached.display()))?)
        });
        let committed = placed.and_then(|()| self.put(lock::FILE_NAME, next.to_text()?.as_bytes()));
        if committed.is_ok() {
            self.lock = next;
        }
        committed.and(self.sweep())
    }

    /// Gives the jar a name under which it overwrites nothing but an earlier copy of itself.
    fn find_room(&self, jar: Jar, next: &Lock) -> Result<Jar> {
        // Some file systems ignore letter case.
        let holder = |name: &str| next.jars().chain(self.lock.jars()).find(|held| held.file.eq_ignore_ascii_case(name));
        let same = next.jars().chain(self.lock.jars()).find(|held| held.artifact == jar.artifact);
        let free = || Jar::names(&jar.artifact).into_iter().find(|name| holder(name).is_none());
        let taken = |name: &str, by: &str| {
            Error::failed(format!(
                "{} is {by}, and differs from {} in {}",
                self.folder.join(name).display(),
                jar.artifact,
                jar.origin
            ))
        };
        let Some(file) = same.map(|same| same.file.clone()).or_else(free) else {
            return Err(taken(&jar.file, "another driver's").hint("install into another folder with ⟨option:target⟩"));
        };
        if next.jar(&file).is_some_and(|shared| shared.sha256 != jar.sha256) {
            return Err(
                taken(&file, "another driver's").hint("install both drivers in one command with ⟨option:force⟩")
            );
        }
        let by_hand = self.folder.join(&file).exists() && same.is_none_or(|same| same.by_hand);
        let placed = Jar { file, by_hand, ..jar.clone() };
        if by_hand && !placed.is_intact(self.folder) {
            return Err(
                taken(&placed.file, "not a file that typehop installed").hint("move it away, then install again")
            );
        }
        Ok(placed)
    }

    fn put(&self, name: &str, mut content: impl Read) -> Result<()> {
        let partial = self.folder.join(PARTIAL);
        let path = self.folder.join(name);
        let mut write = || {
            let mut file = File::create(&partial)?;
            io::copy(&mut content, &mut file)?;
            file.sync_all()?;
            drop(file);
            fs::rename(&partial, &path)
        };
        write().inspect_err(|_| _ = fs::remove_file(&partial)).or_fail(|| format!("cannot write {}", path.display()))
    }

    /// Deletes the journal's jars that the lock file does not list, if they are ours. A changed one is set aside.
    fn sweep(&self) -> Result<Vec<String>> {
        let journal = journal(self.folder)?;
        let mut deleted = Vec::new();
        let mut finished = true;
        let mut unlisted: Vec<&Jar> =
            journal.jars().filter(|jar| !jar.by_hand && self.lock.jar(&jar.file).is_none()).collect();
        unlisted.sort_by_key(|jar| &jar.file);
        unlisted.dedup_by_key(|jar| &jar.file);
        for jar in unlisted {
            let path = self.folder.join(&jar.file);
            if !jar.is_intact(self.folder) {
                if path.exists()
                    && let Err(error) = set_aside(&path)
                {
                    // While the journal lists it, it is not loaded.
                    warn!("cannot rename {}, which was changed after it was installed: {error}", path.display());
                    finished = false;
                }
            } else if let Err(error) = fs::remove_file(&path) {
                // Windows keeps a jar that a JVM has open.
                warn!("cannot delete {}: {error}", path.display());
                finished = false;
            } else {
                deleted.push(jar.file.clone());
            }
        }
        if finished {
            _ = fs::remove_file(self.folder.join(JOURNAL));
        }
        Ok(deleted)
    }
}

/// The change may be somebody's work, so the file is kept. Under its own name it would pass for a jar added by hand.
fn set_aside(jar: &Path) -> io::Result<()> {
    let mut aside = jar.with_added_extension("changed");
    let mut number = 1;
    while aside.symlink_metadata().is_ok() {
        number += 1;
        aside = jar.with_added_extension(format!("changed-{number}"));
    }
    fs::rename(jar, &aside)?;
    warn!(
        "{} was changed after it was installed, so it is kept as {}, which is not loaded",
        jar.display(),
        aside.display()
    );
    Ok(())
}
