//! A Parquet file's bytes. Of an object in a store, only the ranges that are read are fetched.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::ParquetMetaData;
use parquet::file::reader::{ChunkReader, Length};
use typehop_storage::{Blob, Object};

use super::file::Cause;

/// What one request fetches of a column, and what all the columns hold together.
const WINDOW_BYTES: u64 = 4 << 20;
const ALL_WINDOWS_BYTES: u64 = 32 << 20;
const LEAST_WINDOW_BYTES: u64 = 64 << 10;

#[derive(Clone)]
pub enum Stored {
    Local(Arc<File>),
    Remote(Arc<Remote>),
}

pub struct Remote {
    object: Object,
    windows: Mutex<Windows>,
}

#[derive(Default)]
struct Windows {
    /// Each chunk of a column, in the file's order, with that column's number.
    chunks: Vec<(Range<u64>, usize)>,
    /// For each column, where its window starts and what is in it.
    held: Vec<(u64, Bytes)>,
}

impl Stored {
    pub fn of(blob: &Blob) -> Result<Self, Cause> {
        Ok(match blob.object().cloned() {
            Some(object) => Self::Remote(Arc::new(Remote { object, windows: Mutex::default() })),
            None => Self::Local(Arc::new(blob.file()?)),
        })
    }

    /// From then on, a page is fetched with those that follow it in its column.
    pub fn follow(&self, footer: &ParquetMetaData) {
        let Self::Remote(remote) = self else { return };
        let columns = footer.row_groups().iter().flat_map(|group| group.columns().iter().enumerate());
        let mut chunks = Vec::from_iter(
            columns
                .map(|(at, chunk)| (chunk.byte_range(), at))
                .map(|((start, length), at)| (start..start + length, at)),
        );
        chunks.sort_by_key(|(range, _)| range.start);
        let held = vec![(0, Bytes::new()); footer.file_metadata().schema_descr().num_columns()];
        *remote.windows.lock().unwrap_or_else(PoisonError::into_inner) = Windows { chunks, held };
    }
}

impl Remote {
    /// So many bytes at least.
    fn at(&self, start: u64, least: u64) -> Result<Bytes> {
        if start.saturating_add(least) > self.object.size() {
            return Err(ParquetError::EOF("a part of it lies past its end".into()));
        }
        let fetch = |end: u64| {
            self.object
                .range(start..end.clamp(start + least, self.object.size()))
                .map_err(|error| ParquetError::General(error.message))
        };
        let Windows { chunks, held } = &mut *self.windows.lock().unwrap_or_else(PoisonError::into_inner);
        let found = chunks.get(chunks.partition_point(|(range, _)| range.end <= start));
        let Some((chunk, column)) = found.filter(|(range, _)| range.contains(&start)) else { return fetch(start + 16) };
        let width = (ALL_WINDOWS_BYTES / held.len() as u64).clamp(LEAST_WINDOW_BYTES, WINDOW_BYTES);
        let (from, bytes) = &mut held[*column];
        if start < *from || start + least > *from + bytes.len() as u64 {
            (*from, *bytes) = (start, fetch(chunk.end.min(start + width))?);
        }
        Ok(bytes.slice((start - *from) as usize..))
    }
}

impl Length for Stored {
    fn len(&self) -> u64 {
        match self {
            Self::Local(file) => file.len(),
            Self::Remote(remote) => remote.object.size(),
        }
    }
}

impl ChunkReader for Stored {
    type T = Box<dyn Read>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        Ok(match self {
            Self::Local(file) => Box::new(file.get_read(start)?),
            Self::Remote(remote) => Box::new(Following { remote: remote.clone(), at: start }),
        })
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        match self {
            Self::Local(file) => file.get_bytes(start, length),
            Self::Remote(_) if length == 0 => Ok(Bytes::new()),
            Self::Remote(remote) => Ok(remote.at(start, length as u64)?.slice(..length)),
        }
    }
}

struct Following {
    remote: Arc<Remote>,
    at: u64,
}

impl Read for Following {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.at >= self.remote.object.size() {
            return Ok(0);
        }
        let bytes = self.remote.at(self.at, 1).map_err(io::Error::other)?;
        (&bytes[..]).read(buffer).inspect(|&length| self.at += length as u64)
    }
}
