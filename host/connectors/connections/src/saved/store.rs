//! Writes, renames and removes the files of saved connections.

use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use typehop_findings::{Error, Result};

use crate::Locator;
use crate::hop::file::{check_name, read_json};

/// A connection whose file is gone.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ConnectionRemoved {
    /// Without its `@`.
    pub name: String,
    /// The file that was deleted.
    pub path: PathBuf,
    /// The file of the same name in another folder, which `@name` now stands for.
    pub uncovered: Option<PathBuf>,
}

/// A connection under its new name, in the same folder.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ConnectionRenamed {
    /// Without its `@`.
    pub name: String,
    /// Its file.
    pub path: PathBuf,
    /// The name that it had.
    pub old_name: String,
    /// The file that it had.
    pub old_path: PathBuf,
    /// The file in another folder that the old name now stands for.
    pub uncovered: Option<PathBuf>,
}

/// The file is not read, so a damaged one can go too.
pub fn remove(locator: &Locator, name: &str) -> Result<ConnectionRemoved> {
    let name = bare(name);
    let project = locator.project()?;
    let path = project.path_of(name)?;
    fs::remove_file(&path).map_err(|cause| cannot("remove", &path, &cause))?;
    Ok(ConnectionRemoved { name: name.into(), path, uncovered: project.files().remove(name) })
}

pub fn rename(locator: &Locator, old_name: &str, name: &str) -> Result<ConnectionRenamed> {
    let (old_name, name) = (bare(old_name), bare(name));
    check_name(name)?;
    let project = locator.project()?;
    let old_path = project.find(old_name)?.path;
    // In another folder, one of the two would hide the other.
    if let Some(taken) = project.files().get(name) {
        return Err(Error::failed(format!("@{name} exists, in {}", taken.display()))
            .hint("choose another name, or run `typehop connection remove` first"));
    }
    // The name is in the file too, and a copy would miss later changes to the one that is linked to.
    if old_path.is_symlink() {
        return Err(Error::failed(format!("{} is a link", old_path.display()))
            .hint("rename the connection where its file is, and link to it again"));
    }
    let mut document: Value = read_json(&old_path)?;
    if let Some(document) = document.as_object_mut() {
        document.insert("name".into(), json!(name));
    }
    let path = old_path.with_file_name(format!("{name}.json"));
    fs::metadata(&old_path)
        .and_then(|old| write(&path, &document, false, Some(&old)))
        .map_err(|cause| cannot("write", &path, &cause))?;
    if let Err(cause) = fs::remove_file(&old_path) {
        _ = fs::remove_file(&path);
        return Err(cannot("rename", &old_path, &cause));
    }
    let uncovered = project.files().remove(old_name);
    Ok(ConnectionRenamed { name: name.into(), path, old_name: old_name.into(), old_path, uncovered })
}

pub(super) fn bare(name: &str) -> &str {
    name.strip_prefix('@').unwrap_or(name)
}

/// A link stays a link, and whoever could read the file still can.
pub(super) fn replace(path: &Path, document: &Value) -> Result<()> {
    let replace = || {
        let old = fs::metadata(path)?;
        if old.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        write(&fs::canonicalize(path)?, document, true, Some(&old))
    };
    replace().map_err(|cause| cannot("change", path, &cause))
}

/// The file appears whole. Only its owner can read it, unless it takes after another.
pub(super) fn write(path: &Path, document: &Value, replace: bool, like: Option<&Metadata>) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    writeln!(file, "{document:#}")?;
    if let Some(like) = like {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, but a member of its group can keep that.
            _ = fchown(&file, Some(like.uid()), Some(like.gid())).or_else(|_| fchown(&file, None, Some(like.gid())));
        }
        file.as_file().set_permissions(like.permissions())?;
    }
    file.as_file().sync_all()?;
    if replace { file.persist(path) } else { file.persist_noclobber(path) }?;
    Ok(())
}

fn cannot(verb: &str, path: &Path, cause: &io::Error) -> Error {
    Error::failed(format!("cannot {verb} {}: {cause}", path.display())).hint("check who may write it, and its folder")
}
