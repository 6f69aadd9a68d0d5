//! A packed plugin: a zip archive with the manifest, its papers, a library for each platform, and an index of checksums.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use typehop_findings::{Error, OrFail, Result};
use typehop_maven::sha256;
use zip::write::SimpleFileOptions;
use zip::{DateTime, ZipArchive, ZipWriter};

use crate::stored::fill_whole;

const INDEX_FILE: &str = "package.toml";
const FORMAT: u32 = 1;
const MOST_FILES: usize = 256;
pub(crate) const MOST_BYTES: u64 = 512 << 20;
const LARGEST_INDEX: u64 = 1 << 20;
/// A platform's library is at `lib/PLATFORM/FILE`.
pub(crate) const LIBRARIES: &str = "lib";

/// Files by their name in the archive.
pub(crate) type PluginFiles = BTreeMap<String, PathBuf>;

#[derive(Serialize, Deserialize)]
struct Index {
    format: u32,
    #[serde(default)]
    sha256: BTreeMap<String, String>,
}

/// Such as `linux-x86_64`.
pub(crate) fn platform() -> String {
    let c_library = if cfg!(target_env = "musl") { "-musl" } else { "" };
    format!("{}-{}{c_library}", std::env::consts::OS, std::env::consts::ARCH)
}

/// Whether it names a file inside the folder that it is unpacked into, on every system.
pub(crate) fn is_safe_name(name: &str) -> bool {
    let is_plain = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '_')
            && part.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.'))
    };
    name.split('/').count() <= 3 && name.split('/').all(is_plain)
}

/// The same files give the same bytes. `out` appears whole or not at all.
pub(crate) fn write(contents: &PluginFiles, out: &Path) -> Result<()> {
    let mut index = Index { format: FORMAT, sha256: BTreeMap::new() };
    for (name, file) in contents {
        index.sha256.insert(name.clone(), sha256(file).or_fail(|| format!("cannot read {}", file.display()))?);
    }
    let index = toml::to_string(&index).or_fail(|| "cannot list the checksums".into())?;
    fill_whole(out, |draft| {
        let options = SimpleFileOptions::default().last_modified_time(DateTime::default());
        let mut archive = ZipWriter::new(draft);
        archive.start_file(INDEX_FILE, options)?;
        archive.write_all(index.as_bytes())?;
        for (name, file) in contents {
            archive.start_file(name, options)?;
            io::copy(&mut File::open(file)?, &mut archive)?;
        }
        Ok(archive.finish().map(drop)?)
    })
}

/// Unpacks into a new folder. Only plain files are ever made, whatever an entry says it is. Errors call it `name`.
pub(crate) fn unpack(file: &Path, name: &dyn Display, folder: &Path) -> Result<PluginFiles> {
    let opened = File::open(file).or_fail(|| format!("cannot open {name}"))?;
    let mut archive = ZipArchive::new(opened).map_err(|error| {
        Error::failed(format!("{name} is not a plugin archive: {error}"))
            .hint("make one with `typehop plugin pack`; if it was downloaded, download it again")
    })?;
    unpack_checked(&mut archive, folder).map_err(|error| error.within(name))
}

fn unpack_checked(archive: &mut ZipArchive<File>, folder: &Path) -> Result<PluginFiles> {
    let damaged =
        |what: String| Error::failed(what).hint("get the archive again, or make it with `typehop plugin pack`");
    if archive.len() > MOST_FILES {
        return Err(damaged(format!("it has more than {MOST_FILES} files")));
    }
    let too_large = || damaged(format!("it unpacks to more than {} MB", MOST_BYTES >> 20));
    if archive.decompressed_size().is_some_and(|size| size > MOST_BYTES.into()) {
        return Err(too_large());
    }
    let mut checksums = read_index(archive)
        .map_err(|error| if error.hints.is_empty() { damaged(error.message) } else { error })?
        .sha256;
    let mut contents = PluginFiles::new();
    let mut room = MOST_BYTES;
    for position in 0..archive.len() {
        let mut entry = archive.by_index(position).map_err(|error| damaged(error.to_string()))?;
        let name = entry.name().map_err(|error| damaged(error.to_string()))?.into_owned();
        if name == INDEX_FILE || entry.is_dir() {
            continue;
        }
        if !is_safe_name(&name) || entry.is_symlink() {
            return Err(damaged(format!("{name:?} is not a plain file inside the plugin's folder")));
        }
        let listed = checksums.remove(&name).ok_or_else(|| damaged(format!("{name} has no checksum")))?;
        let file = folder.join(&name);
        // The sizes that an archive states may be false, so the bytes are counted as they come.
        let mut copy = || {
            fs::create_dir_all(file.with_file_name(""))?;
            let length = io::copy(&mut entry.by_ref().take(room + 1), &mut File::create_new(&file)?)?;
            io::Result::Ok((length, sha256(&file)?))
        };
        let (length, checksum) = copy().map_err(|error| damaged(format!("cannot unpack {name}: {error}")))?;
        room = room.checked_sub(length).ok_or_else(too_large)?;
        if checksum != listed {
            return Err(damaged(format!("{name} does not match its checksum")));
        }
        contents.insert(name, file);
    }
    match checksums.keys().next() {
        Some(name) => Err(damaged(format!("{name:?} is listed, but missing"))),
        None => Ok(contents),
    }
}

fn read_index(archive: &mut ZipArchive<File>) -> Result<Index> {
    let cannot_read = || format!("cannot read its {INDEX_FILE}");
    let text = io::read_to_string(archive.by_name(INDEX_FILE).or_fail(cannot_read)?.take(LARGEST_INDEX));
    let index: Index = toml::from_str(&text.or_fail(cannot_read)?)
        .map_err(|error: toml::de::Error| error.message().to_owned())
        .or_fail(cannot_read)?;
    if index.format != FORMAT {
        return Err(Error::failed(format!("it has format {}, and this typehop reads format {FORMAT}", index.format))
            .hint("upgrade typehop"));
    }
    Ok(index)
}
