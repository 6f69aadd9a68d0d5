//! The parts of one table, which others write under a hidden prefix. No store renames a prefix in one step, so they are
//! copied to their places once all are there, and the old parts are then deleted.

use object_store::ObjectStoreExt;
use typehop_findings::{Error, Result};

use crate::store::Store;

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
        let mut old = Vec::from_iter(store.list(folder)?.into_iter().map(|(key, _)| key));
        old.retain(|key| !key[folder.len()..].starts_with(['_', '.']));
        if let Some(other) = old.iter().find(|key| !key[folder.len()..].starts_with("part-")) {
            return Err(Error::protected(format!("{} is no part of a table", store.address_of(other)))
                .hint("give a new prefix, or one that holds only this table"));
        }
        Ok(Self { store: store.clone(), folder: folder.into(), run: format!("{:016x}", fastrand::u64(..)), names, old })
    }

    fn hidden(&self, name: &str) -> String {
        format!("{}_typehop_{}/{name}", self.folder, self.run)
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
        if copied.is_err() {
            self.names.iter().for_each(|name| _ = self.delete(&shown(name)));
        }
        copied.and_then(|()| self.old.iter().try_for_each(|key| self.delete(key)))
    }

    fn delete(&self, key: &str) -> Result<()> {
        self.store.finish(key, self.store.client.delete(&self.store.path_of(key)?))
    }
}

impl Drop for StagedObjects {
    fn drop(&mut self) {
        _ = self.names.iter().try_for_each(|name| self.delete(&self.hidden(name)));
    }
}
