//! The embedded databases that this process has open, whichever engine opened them.
//!
//! A driver's lock on its file keeps other processes out, but not another copy of the driver in this one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use typehop_connector::real_path;
use typehop_findings::{Error, Result};

static OPEN: Mutex<BTreeMap<PathBuf, OpenFile>> = Mutex::new(BTreeMap::new());

struct OpenFile {
    /// Of the driver that has it open.
    jars: Vec<PathBuf>,
    connections: usize,
    shut_down: Option<Box<dyn FnOnce() + Send>>,
}

/// One connection's share in a file. Drop it once that is closed.
pub struct FileClaim(PathBuf);

impl FileClaim {
    pub fn take(file: &Path, jars: Vec<PathBuf>) -> Result<Self> {
        let path = real_path(file);
        let mut open = open_files();
        let entry = open.entry(path.clone());
        let entry = entry.or_insert_with(|| OpenFile { jars: jars.clone(), connections: 0, shut_down: None });
        if entry.jars != jars {
            return Err(Error::failed(format!("{} is open through another copy of its driver", file.display()))
                .hint("wait until that call is over, or give both engines one driver folder"));
        }
        entry.connections += 1;
        Ok(Self(path))
    }

    /// For a database that outlives its connections.
    pub fn when_last_closes(&self, shut_down: impl FnOnce() + Send + 'static) {
        if let Some(file) = open_files().get_mut(&self.0) {
            file.shut_down = Some(Box::new(shut_down));
        }
    }
}

impl Drop for FileClaim {
    fn drop(&mut self) {
        // Held throughout, so that nobody connects to a database that is about to stop.
        let mut open = open_files();
        let Some(file) = open.get_mut(&self.0) else { return };
        file.connections -= 1;
        if file.connections == 0
            && let Some(shut_down) = open.remove(&self.0).and_then(|file| file.shut_down)
        {
            shut_down();
        }
    }
}

fn open_files() -> MutexGuard<'static, BTreeMap<PathBuf, OpenFile>> {
    OPEN.lock().unwrap_or_else(PoisonError::into_inner)
}
