//! The copy of the plugin API that a plugin keeps with its sources, since the API is in no registry.

use std::fs;
use std::path::{Path, PathBuf};

use semver::Version;
use serde::Serialize;
use toml::{Table, Value};
use typehop_findings::{Error, OrFail, Result};
use typehop_loader::{MANIFEST_FILE, text_of};
use typehop_plugin::API_VERSION;

use crate::project::{CARGO_MANIFEST, PluginProject};
use crate::stored::write_whole;

/// In a plugin's folder.
pub(crate) const API_COPY: &str = "api";
/// Its two crates.
pub(crate) const API_CRATE: &str = "typehop-plugin";
pub(crate) const KIT_CRATE: &str = "typehop-plugin-test";

/// The files of the API's `src`, by name.
const SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/api_sources.rs"));
const API_MANIFEST: &str = include_str!("../../../../plugin-api/Cargo.toml");
const WORKSPACE_MANIFEST: &str = include_str!("../../../../Cargo.toml");

/// A plugin whose copy of the API was replaced.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ApiUpdated {
    /// The copy's folder.
    pub path: PathBuf,
    /// That of the API that is there now.
    pub version: String,
    /// The version that was there before.
    pub replaced: String,
}

/// What a library that is built with this API gives as `api` in its manifest.
pub(crate) fn requirement() -> &'static str {
    API_VERSION.rsplit_once('.').map_or(API_VERSION, |(major_and_minor, _)| major_and_minor)
}

/// Writes the copy into a folder that has none.
pub(crate) fn write(folder: &Path) -> Result<()> {
    let filled = |template: &str| template.replace("@API_VERSION@", API_VERSION);
    let mut files = vec![
        ("README.md".to_owned(), filled(include_str!("../../templates/api-readme.md.in"))),
        ("LICENSE".to_owned(), include_str!("../../../../LICENSE").into()),
        (format!("{API_CRATE}/{CARGO_MANIFEST}"), standalone_manifest()?),
        (format!("{KIT_CRATE}/{CARGO_MANIFEST}"), filled(include_str!("../../templates/kit/Cargo.toml.in"))),
        (format!("{KIT_CRATE}/src/lib.rs"), include_str!("../../templates/kit/lib.rs.in").into()),
    ];
    files.extend(SOURCES.iter().map(|&(name, text)| (format!("{API_CRATE}/src/{name}"), text.into())));
    files.into_iter().try_for_each(|(name, text)| write_whole(&folder.join(name), text.as_bytes()))
}

/// `plugin update-api`
pub fn update_api(folder: &Path) -> Result<ApiUpdated> {
    let folder = PluginProject::locate(folder)?;
    let path = folder.join(API_COPY);
    let replaced = version_in(&path)?;
    if Version::parse(API_VERSION).is_ok_and(|ours| ours < replaced) {
        return Err(Error::failed(format!(
            "{} has API {replaced}, and this typehop has {API_VERSION}",
            path.display()
        ))
        .hint("upgrade typehop"));
    }
    let cannot_replace = || format!("cannot replace {}", path.display());
    let staging = tempfile::Builder::new().prefix(".api-").tempdir_in(&folder).or_fail(cannot_replace)?;
    let [new, old] = ["new", "old"].map(|name| staging.path().join(name));
    write(&new)?;
    fs::rename(&path, &old).or_fail(cannot_replace)?;
    fs::rename(&new, &path).inspect_err(|_| _ = fs::rename(&old, &path)).or_fail(cannot_replace)?;
    state_requirement(&folder.join(MANIFEST_FILE))?;
    Ok(ApiUpdated { path, version: API_VERSION.into(), replaced: replaced.to_string() })
}

fn version_in(copy: &Path) -> Result<Version> {
    let version = || {
        let manifest: Table = fs::read_to_string(copy.join(API_CRATE).join(CARGO_MANIFEST)).ok()?.parse().ok()?;
        manifest.get("package")?.get("version")?.as_str()?.parse().ok()
    };
    version().ok_or_else(|| {
        Error::usage(format!("{} is not a copy of the plugin API", copy.display()))
            .hint(format!("a plugin that takes the API from a checkout or from git names it in {CARGO_MANIFEST}"))
    })
}

/// Changes only the value of `api`, so that the author's comments and layout stay.
fn state_requirement(manifest: &Path) -> Result<()> {
    #[derive(serde::Deserialize)]
    struct Stated {
        api: toml::Spanned<String>,
    }
    let mut text = text_of(manifest)?;
    let Stated { api } = toml::from_str(&text).or_fail(|| format!("cannot set `api` in {}", manifest.display()))?;
    text.replace_range(api.span(), &Value::from(requirement()).to_string());
    write_whole(manifest, text.as_bytes())
}

/// The API's manifest, with what it takes from typehop's workspace filled in.
fn standalone_manifest() -> Result<String> {
    let unreadable = || "the API's manifest cannot be read".to_owned();
    let mut manifest: Table = API_MANIFEST.parse().or_fail(unreadable)?;
    let root: Table = WORKSPACE_MANIFEST.parse().or_fail(unreadable)?;
    manifest.retain(|section, _| ["package", "dependencies"].contains(&section));
    for (section, entries) in &mut manifest {
        for (name, entry) in entries.as_table_mut().into_iter().flatten() {
            if entry.get("workspace").is_some() {
                *entry = root["workspace"][section][name].clone();
            }
        }
    }
    toml::to_string(&manifest).or_fail(unreadable)
}
