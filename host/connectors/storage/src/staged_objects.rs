//! The parts of one table, which others write under a hidden prefix. No store renames a prefix in one step, so they are
//! copied to their places once all are there, and the old parts are then deleted.

use object_store::ObjectStoreExt;
use typehop_findings::{Error, Result};

use crate::store::Store;

const WAITING: &str = "_typehop_";

pub struct StagedObjects {
    store: Store,
    folder: String,
    /// Tells this run's objects from any other's.
    run: String,
    names: Vec<String>,
    old: Vec<String>,
}

impl StagedObjects {
    pub fn new(store: &Store, folder: &str, names: Vec<String>) -> Result<Self> {
        let mut old = keys_in(store, folder)?;
        old.retain(|key| !is_hidden(&key[folder.len()..]));
        if let Some(other) = old.iter().find(|key| !key[folder.len()..].starts_with("part-")) {
            return Err(Error::protected(format!("{} is no part of a table", store.address_of(other)))
                .hint("give a new prefix, or one that holds only this table"));
        }
        Ok(Self { store: store.clone(), folder: folder.into(), run: format!("{:016x}", fastrand::u64(..)), names, old })
    }

    fn hidden(&self, name: &str) -> String {
        format!("{}{WAITING}{}/{name}", self.folder, self.run)
    }

    pub fn places(&self) -> Vec<String> {
        self.names.iter().map(|name| self.store.address_of(&self.hidden(name))).collect()
    }

    pub fn publish(self) -> Result<()> {
        let shown = |name: &String| format!("{}{}", self.folder, name.replacen('.', &format!("-{}.", self.run), 1));
        let copied = self.names.iter().try_for_each(|name| {
            let [from, to] = [self.hidden(name), shown(name)].map(|key| self.store.path_of(&key));
            self.store.finish(&shown(name), self.store.client.copy(&from?, &to?))
        });
        let listed = copied.and_then(|()| keys_in(&self.store, &self.folder));
        let checked = listed.and_then(|keys| self.refuse_rivals(&keys).map(|()| keys));
        let keys = checked.inspect_err(|_| self.names.iter().for_each(|name| _ = self.delete(&shown(name))))?;
        // Those of a run that was killed, or that has lost to this one. Some readers would take them for parts.
        let waiting = keys.iter().filter(|key| key[self.folder.len()..].starts_with(WAITING));
        self.old.iter().chain(waiting).try_for_each(|key| self.delete(key))
    }

    /// Of two runs at once, at least one sees the other's parts once its own are there.
    fn refuse_rivals(&self, keys: &[String]) -> Result<()> {
        let is_rival = |key: &&String| {
            !is_hidden(&key[self.folder.len()..]) && !key.contains(&self.run) && !self.old.contains(key)
        };
        match keys.iter().find(is_rival) {
            Some(key) => Err(Error::protected(format!("{} appeared while the copy ran", self.store.address_of(key)))
                .hint("another run writes this table; try again when it has ended")),
            None => Ok(()),
        }
    }

    fn delete(&self, key: &str) -> Result<()> {
        self.store.finish(key, self.store.client.delete(&self.store.path_of(key)?))
    }
}

fn keys_in(store: &Store, folder: &str) -> Result<Vec<String>> {
    Ok(store.list(folder)?.into_iter().map(|(key, _)| key).collect())
}

fn is_hidden(name: &str) -> bool {
    name.starts_with(['_', '.'])
}

impl Drop for StagedObjects {
    fn drop(&mut self) {
        _ = self.names.iter().try_for_each(|name| self.delete(&self.hidden(name)));
    }
}
