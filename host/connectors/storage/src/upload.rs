//! An object that appears whole when it is published, and is aborted otherwise.

use std::io::{self, Write};

use object_store::{MultipartUpload, ObjectStoreExt, PutMode};
use typehop_findings::Result;

use crate::store::Store;

/// A store takes 10,000 parts, so they grow by this much after each thousand.
const PART_BYTES: usize = 8 << 20;
const PARTS_OF_A_SIZE: usize = 1000;

pub struct Upload {
    store: Store,
    key: String,
    unsent: Vec<u8>,
    /// Only for what is larger than a part.
    begun: Option<Box<dyn MultipartUpload>>,
    parts: usize,
}

impl Upload {
    pub fn new(store: &Store, key: &str) -> Self {
        Self { store: store.clone(), key: key.into(), unsent: Vec::new(), begun: None, parts: 0 }
    }

    /// `false` if an object is there that is not to be overwritten.
    pub fn publish(mut self, overwrites: bool) -> Result<bool> {
        let (store, key) = (self.store.clone(), self.key.clone());
        if self.begun.is_some() && !self.unsent.is_empty() {
            self.send_part()?;
        }
        if !overwrites && store.find(&key)?.is_some() {
            return Ok(false);
        }
        let Some(upload) = &mut self.begun else {
            let (path, content) = (store.path_of(&key)?, std::mem::take(&mut self.unsent).into());
            let mode = if overwrites { PutMode::Overwrite } else { PutMode::Create };
            return store.finish(&key, async {
                match store.client.put_opts(&path, content, mode.into()).await {
                    Err(object_store::Error::AlreadyExists { .. }) => Ok(false),
                    put => put.map(|_| true),
                }
            });
        };
        store.finish(&key, upload.complete())?;
        self.begun = None;
        Ok(true)
    }

    fn send_part(&mut self) -> Result<()> {
        let Self { store, key, .. } = self;
        let upload = match self.begun.take() {
            Some(upload) => upload,
            None => store.finish(key, store.client.put_multipart(&store.path_of(key)?))?,
        };
        self.parts += 1;
        store.wait(key, self.begun.insert(upload).put_part(std::mem::take(&mut self.unsent).into()))
    }
}

impl Write for Upload {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let size = PART_BYTES * (1 + self.parts / PARTS_OF_A_SIZE);
        let taken = bytes.len().min(size - self.unsent.len());
        self.unsent.extend_from_slice(&bytes[..taken]);
        if self.unsent.len() == size {
            self.send_part().map_err(|error| io::Error::other(error.message))?;
        }
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Upload {
    fn drop(&mut self) {
        if let Some(mut upload) = self.begun.take() {
            _ = self.store.finish(&self.key, upload.abort());
        }
    }
}
