//! Small files that are written whole, and TOML files that say their format.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use typehop_findings::{Error, OrFail, Result};
use typehop_loader::{malformed, text_of};

/// `None` if there is no such file. `repair` is the next step if it is damaged.
pub(crate) fn read<T: DeserializeOwned>(file: &Path, known_format: u32, repair: &str) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Header {
        format: u32,
    }
    if !file.try_exists().or_fail(|| format!("cannot read {}", file.display()))? {
        return Ok(None);
    }
    let text = text_of(file)?;
    let damaged = |error| Error::failed(malformed(&text, &file.display().to_string(), &error).message).hint(repair);
    let Header { format } = toml::from_str(&text).map_err(damaged)?;
    if format != known_format {
        let problem = format!("{} has format {format}, and this typehop reads format {known_format}", file.display());
        return Err(Error::failed(problem).hint("upgrade typehop"));
    }
    toml::from_str(&text).map(Some).map_err(damaged)
}

pub(crate) fn write(file: &Path, comment: impl Display, document: &impl Serialize) -> Result<()> {
    let text = toml::to_string(document).or_fail(|| format!("cannot write {}", file.display()))?;
    write_whole(file, format!("# {comment}\n{text}").as_bytes())
}

pub(crate) fn write_whole(file: &Path, bytes: &[u8]) -> Result<()> {
    fill_whole(file, |mut draft| draft.write_all(bytes))
}

/// The file appears whole or not at all, and its folder is made.
pub(crate) fn fill_whole(file: &Path, fill: impl FnOnce(&File) -> io::Result<()>) -> Result<()> {
    let write = || -> io::Result<()> {
        let folder = std::path::absolute(file)?.with_file_name("");
        fs::create_dir_all(&folder)?;
        // Made as any other file is, so that it has the usual permissions.
        let draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        fill(draft.as_file())?;
        draft.as_file().sync_all()?;
        Ok(draft.persist(file).map(drop)?)
    };
    write().or_fail(|| format!("cannot write {}", file.display()))
}
