//! The bytes of one file, which can be read again and again.

use std::fmt::{self, Display};
use std::fs::File;
use std::io::{BufRead, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use typehop_environment::InputPipe;
use typehop_findings::{Error, OrFail, Result};

use crate::store::Object;
use crate::web::WebFile;
use crate::{archive, compression};

#[derive(Clone)]
pub struct Blob {
    place: Place,
    /// The temporary copy of what is not on a disk. Its readers share one position, so they take turns.
    copy: Arc<Mutex<Option<File>>>,
}

#[derive(Clone)]
enum Place {
    File(PathBuf),
    Piped(Arc<InputPipe>),
    Object(Object),
    Web(WebFile),
    Member { archive: Box<Blob>, index: usize, name: String },
}

impl Blob {
    fn at(place: Place) -> Self {
        Self { place, copy: Arc::default() }
    }

    pub fn on_disk(path: impl Into<PathBuf>) -> Self {
        Self::at(Place::File(path.into()))
    }

    pub fn piped(input: &Arc<InputPipe>) -> Self {
        Self::at(Place::Piped(input.clone()))
    }

    pub(crate) fn remote(object: Object) -> Self {
        Self::at(Place::Object(object))
    }

    pub(crate) fn on_web(file: WebFile) -> Self {
        Self::at(Place::Web(file))
    }

    pub(crate) fn member(archive: &Self, index: usize, name: String) -> Self {
        Self::at(Place::Member { archive: Box::new(archive.clone()), index, name })
    }

    /// What its format can be told from. Stdin has none.
    pub fn name(&self) -> Option<&Path> {
        match &self.place {
            Place::File(path) => Some(path),
            Place::Piped(_) => None,
            Place::Object(object) => Some(Path::new(object.key())),
            Place::Web(file) => Some(Path::new(file.path())),
            Place::Member { name, .. } => Some(Path::new(name)),
        }
    }

    /// `None` unless it is a file of this machine.
    pub fn path(&self) -> Option<&Path> {
        if let Place::File(path) = &self.place { Some(path) } else { None }
    }

    /// If parts of it can be fetched alone.
    pub fn object(&self) -> Option<&Object> {
        if let Place::Object(object) = &self.place { Some(object) } else { None }
    }

    /// At its start. Inference reads twice and some formats seek, so anything else goes to a temporary file first.
    pub fn file(&self) -> Result<File> {
        let opened = match &self.place {
            Place::File(path) => File::open(path),
            Place::Piped(input) => {
                let unspooled = |cause| Error::failed(format!("cannot put stdin in a temporary file: {cause}"));
                input.spooled().map_err(unspooled)?.try_clone()
            }
            Place::Object(object) => Ok(self.copied(|into| object.download(into))?),
            Place::Web(file) => Ok(self.copied(|into| file.download(into))?),
            Place::Member { archive, index, .. } => Ok(self.copied(|into| archive::extract(archive, *index, into))?),
        };
        let mut file = opened.or_fail(|| format!("cannot open {self}"))?;
        file.rewind().map_err(|cause| {
            Error::failed(format!("cannot read {self} twice: {cause}")).hint("give `-` to read a pipe from stdin")
        })?;
        Ok(file)
    }

    /// Its content, unpacked if it is compressed.
    pub fn content(&self) -> Result<Box<dyn BufRead>> {
        compression::unpacked(self.file()?).or_fail(|| format!("cannot read {self}"))
    }

    /// Frees its temporary copy, so that a table of many parts holds few files open. It is fetched again if need be.
    pub fn release(&self) {
        self.copy.lock().unwrap_or_else(PoisonError::into_inner).take();
    }

    fn copied(&self, fetch: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<File> {
        let failed = || format!("cannot put {self} in a temporary file");
        let mut copy = self.copy.lock().unwrap_or_else(PoisonError::into_inner);
        let file = match copy.take() {
            Some(file) => file,
            None => {
                let mut writer = BufWriter::new(tempfile::tempfile().or_fail(failed)?);
                fetch(&mut writer)?;
                writer.into_inner().map_err(|error| error.into_error()).or_fail(failed)?
            }
        };
        copy.insert(file).try_clone().or_fail(failed)
    }
}

impl Display for Blob {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Place::File(path) => path.display().fmt(out),
            Place::Piped(_) => out.write_str("stdin"),
            Place::Object(object) => object.fmt(out),
            Place::Web(file) => file.fmt(out),
            Place::Member { archive, name, .. } => write!(out, "{archive}/{name}"),
        }
    }
}
