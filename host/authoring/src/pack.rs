//! `plugin pack`

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use typehop_checks::CASES_FILE;
use typehop_environment::Environment;
use typehop_findings::{Error, OrFail, Result};
use typehop_loader::{MANIFEST_FILE, Search, is_plain_name};
use typehop_maven::sha256;

use crate::archive::{self, LIBRARIES, PluginFiles, is_safe_name, platform};
use crate::project::PluginProject;
use crate::signing::{SIGNATURE_EXTENSION, SigningKey};

const LICENCES: [&str; 3] = ["LICENSE", "LICENCE", "COPYING"];
const OTHER_PAPERS: [&str; 2] = ["NOTICE", "README"];

/// A plugin that was put in an archive.
#[derive(Clone, Debug, Serialize)]
pub struct PluginPacked {
    /// As its manifest has it.
    pub id: String,
    /// `0.0.0` if its manifest has none.
    pub version: String,
    /// The archive.
    pub path: PathBuf,
    /// The names of the plugin's files in it.
    pub files: Vec<String>,
    /// Of the archive, for operators to pin it by.
    pub sha256: String,
    /// The file that its signature was written to.
    pub signature: Option<PathBuf>,
    /// The id of the key that made that.
    pub key_id: Option<String>,
}

/// What to pack, and how.
pub struct Packing<'a> {
    pub folder: &'a Path,
    pub profile: &'a str,
    /// Built elsewhere, each for a platform.
    pub libraries: &'a [(String, PathBuf)],
    pub out: Option<&'a Path>,
    /// The secret key to sign with.
    pub key: Option<&'a Path>,
    pub password: Option<&'a str>,
}

pub fn pack(search: Search, environment: &Environment, packing: &Packing) -> Result<PluginPacked> {
    let &Packing { folder, profile, libraries, out, key: key_file, password } = packing;
    let key = key_file.map(|file| SigningKey::read(file, password)).transpose()?;
    let project = &PluginProject::open(folder)?;
    let id = project.manifest.id.clone();
    let version = project.manifest.version().to_string();
    let mut contents = papers(project)?;
    if !contents.keys().any(|name| is_named(name, &LICENCES)) {
        tracing::warn!("plugin `{id}` is packed without a licence: it has no LICENSE file");
    }
    let mut own = None;
    for (other, file) in libraries {
        let name = library_name(project, other)?;
        if *other == platform() {
            own = Some(std::path::absolute(file).or_fail(|| format!("cannot read {}", file.display()))?);
        }
        contents.insert(name, file.clone());
    }
    let own = if own.is_some() { own } else { project.library(profile, environment)? };
    project.plugin(own.clone(), &search.copying().loader).load()?;
    if let Some(own) = own {
        contents.insert(library_name(project, &platform())?, own);
    }
    let path = out.map_or_else(|| format!("{id}-{version}.zip").into(), Path::to_owned);
    if path.is_dir() {
        return Err(
            Error::usage(format!("{} is a folder", path.display())).hint("give ⟨option:out⟩ the archive's file name")
        );
    }
    if contents.values().any(|file| is_same_file(file, &path)) {
        return Err(Error::usage(format!("{} is part of the plugin", path.display())).hint("give another ⟨option:out⟩"));
    }
    if let Some(key) = key_file.filter(|key| contents.values().chain([&path]).any(|file| is_same_file(file, key))) {
        return Err(Error::usage(format!("the secret key {} would be packed or written over", key.display()))
            .hint("give it another name, or move it out of the plugin's folder"));
    }
    let earlier = sha256(&path).ok();
    archive::write(&contents, &path)?;
    let sha256 = sha256(&path).or_fail(|| format!("cannot read {}", path.display()))?;
    let signature = key.as_ref().map(|key| key.sign(&path, &format!("typehop plugin {id} {version}"))).transpose()?;
    let beside = path.with_added_extension(SIGNATURE_EXTENSION);
    if signature.is_none() && beside.exists() && earlier.as_ref() != Some(&sha256) {
        tracing::warn!("{} is an earlier archive's signature: sign this one, or delete that", beside.display());
    }
    let key_id = key.as_ref().map(SigningKey::id);
    Ok(PluginPacked { id, version, path, files: contents.into_keys().collect(), sha256, signature, key_id })
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    same_file::is_same_file(one, other).unwrap_or(false)
}

/// All of a plugin but its library.
pub(crate) fn papers(project: &PluginProject) -> Result<PluginFiles> {
    let entries = fs::read_dir(&project.folder).or_fail(|| format!("cannot read {}", project.folder.display()))?;
    let files = entries.flatten().map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()));
    let belongs = |name: &str| {
        [MANIFEST_FILE, CASES_FILE].contains(&name) || is_named(name, &LICENCES) || is_named(name, &OTHER_PAPERS)
    };
    Ok(files.filter(|(name, file)| belongs(name) && is_safe_name(name) && file.is_file()).collect())
}

fn is_named(name: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| name.to_uppercase().starts_with(start))
}

/// Where the archive has a platform's library, named as that platform names one.
pub(crate) fn library_name(project: &PluginProject, platform: &str) -> Result<String> {
    let Some(name) = project.manifest.library.as_ref().map(|name| name.replace('-', "_")) else {
        return Err(Error::usage(format!("plugin `{}` has no `library` in its manifest", project.manifest.id))
            .hint("leave out ⟨option:library⟩"));
    };
    let system = if is_plain_name(platform) { platform.split_once('-') } else { None };
    let file = match system {
        Some(("windows", _)) => format!("{name}.dll"),
        Some(("macos", _)) => format!("lib{name}.dylib"),
        Some(_) => format!("lib{name}.so"),
        None => {
            return Err(Error::usage(format!("`{platform}` is not a platform"))
                .hint("write one like linux-x86_64, linux-aarch64-musl, macos-aarch64 or windows-x86_64"));
        }
    };
    Ok(format!("{LIBRARIES}/{platform}/{file}"))
}
