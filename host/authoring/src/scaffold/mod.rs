//! `plugin new`: a plugin that works as it is, to be edited.

mod api;

use std::fs;
use std::path::{self, Path, PathBuf};

pub use api::{ApiUpdated, update_api};
use serde::{Deserialize, Serialize};
use typehop_checks::CASES_FILE;
use typehop_findings::{Error, OrFail, Result};
use typehop_loader::{FoundPlugin, MANIFEST_FILE, is_plain_name};
use typehop_plugin::{Context, Type, ValueMeta};
use typehop_types::Dialects;

use self::api::{API_COPY, API_CRATE, KIT_CRATE};
use crate::project::CARGO_MANIFEST;

/// Of the text that the examples store their values in.
const WIDTH: i32 = 40;
const API_FOLDER: &str = "plugin-api";
const KIT_FOLDER: &str = "plugin-test";

/// What a new plugin adds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PluginKind {
    /// A database's column types, as a list of differences from another dialect's.
    Dialect,
    /// Rules that change how other plugins' dialects read and write types.
    Rules,
    /// A type of value, with how the dialects store it.
    ValueType,
}

/// What a plugin is written in, and for Rust, where the API is: it is in no registry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PluginLanguage {
    /// All is declared in the manifest, so it needs no compiler.
    Toml,
    /// Rust, with the API in typehop's sources, or their `plugin-api`. With `None`, it gets a copy of this typehop's.
    Path(Option<PathBuf>),
    /// Rust, with the API in the git repository at this URL.
    Git(String),
}

struct Templates {
    /// The rest of the manifest, with and without a library.
    library: &'static str,
    declared: &'static str,
    code: &'static str,
    cases: &'static str,
}

macro_rules! templates {
    ($kind:literal) => {
        Templates {
            library: include_str!(concat!("../../templates/", $kind, "/library.toml")),
            declared: include_str!(concat!("../../templates/", $kind, "/declared.toml")),
            code: include_str!(concat!("../../templates/", $kind, "/lib.rs.in")),
            cases: include_str!(concat!("../../templates/", $kind, "/cases.toml")),
        }
    };
}

/// `dialect` is the one that a dialect extends, that rules target, or that a value type's cases use.
/// Gives the files that it wrote.
pub fn scaffold(
    dialects: &Dialects,
    folder: &Path,
    kind: PluginKind,
    dialect: Option<&str>,
    language: PluginLanguage,
) -> Result<Vec<PathBuf>> {
    let id = new_id(dialects, folder, kind)?;
    let (templates, usual_dialect) = match kind {
        PluginKind::Dialect => (templates!("dialect"), "GENERIC"),
        PluginKind::Rules => (templates!("rules"), "POSTGRESQL"),
        PluginKind::ValueType => (templates!("value-type"), "POSTGRESQL"),
    };
    let mapper = dialects.mapper(dialect.unwrap_or(usual_dialect), Context::default())?;
    // The prefix keeps an id such as `4d` or `test` from being a name that cargo refuses.
    let crate_name = format!("plugin-{}", id.to_lowercase());
    let mut words = vec![
        ("@DIALECT@", mapper.id().to_owned()),
        ("@TEXT@", mapper.write(&ValueMeta::sized(Type::STRING, WIDTH, ValueMeta::UNSET))?.column_type),
        ("@WIDTH@", WIDTH.to_string()),
        ("@COLUMN_TYPE@", id.to_uppercase().replace('-', "_")),
        ("@LIBRARY@", crate_name.replace('-', "_")),
        ("@CRATE@", crate_name),
        ("@ID@", id),
        ("@API_NEEDED@", if language == PluginLanguage::Toml { "1" } else { api::requirement() }.into()),
    ];
    let rest = if matches!(language, PluginLanguage::Toml) { templates.declared } else { templates.library };
    let mut files = vec![
        (MANIFEST_FILE, [include_str!("../../templates/plugin.toml.in"), rest].concat()),
        (CASES_FILE, [include_str!("../../templates/cases.toml.in"), templates.cases].concat()),
        ("LICENSE", include_str!("../../templates/LICENSE.in").into()),
    ];
    let dependency = |key: &str, place: &str| format!("{key} = {}", toml::Value::from(place));
    let has_copy = language == PluginLanguage::Path(None);
    let sources = match language {
        PluginLanguage::Toml => None,
        PluginLanguage::Git(url) => Some([dependency("git", &url), dependency("git", &url)]),
        PluginLanguage::Path(None) => {
            Some([API_CRATE, KIT_CRATE].map(|name| dependency("path", &format!("{API_COPY}/{name}"))))
        }
        PluginLanguage::Path(Some(given)) => {
            let root = checkout(&given)?;
            let root = if given.is_absolute() { root } else { way_from(folder, &root)? };
            Some([API_FOLDER, KIT_FOLDER].map(|folder| dependency("path", &root.join(folder).to_string_lossy())))
        }
    };
    if let Some([api, kit]) = sources {
        words.extend([("@API@", api), ("@KIT@", kit)]);
        files.extend([
            (CARGO_MANIFEST, include_str!("../../templates/Cargo.toml.in").into()),
            ("src/lib.rs", [templates.code, include_str!("../../templates/test.rs.in")].concat()),
            (".gitignore", "/target\n/*.zip\n/*.minisig\n*.key\n".into()),
        ]);
    }
    let mut names = files.iter().map(|(name, _)| *name).chain(has_copy.then_some(API_COPY));
    if let Some(name) = names.find(|name| folder.join(name).symlink_metadata().is_ok()) {
        return Err(Error::usage(format!("{} already has a {name}", folder.display())).hint("choose another folder"));
    }
    let write = |(name, template): (&str, String)| {
        let file = folder.join(name);
        let text = words.iter().fold(template, |text, (mark, word)| text.replace(mark, word));
        let written = fs::create_dir_all(file.parent().unwrap_or(folder)).and_then(|()| fs::write(&file, text));
        written.or_fail(|| format!("cannot write {}", file.display())).map(|()| file)
    };
    let mut written: Vec<PathBuf> = files.into_iter().map(write).collect::<Result<_>>()?;
    if has_copy {
        api::write(&folder.join(API_COPY))?;
        written.push(folder.join(API_COPY));
    }
    Ok(written)
}

fn new_id(dialects: &Dialects, folder: &Path, kind: PluginKind) -> Result<String> {
    let whole = folder.canonicalize().or_else(|_| path::absolute(folder)).unwrap_or_default();
    let id = whole.file_name().unwrap_or_default().to_string_lossy().into_owned();
    if !is_plain_name(&id) || !is_plain_name(&format!("plugin_{id}")) {
        return Err(Error::usage(format!("`{id}` cannot be a plugin's id"))
            .hint("name the folder with up to 57 letters, digits, `-` and `_`"));
    }
    let registry = dialects.registry();
    let provider = match kind {
        PluginKind::Dialect => registry.dialect_id(&id).and_then(|dialect| registry.provider(dialect)).ok(),
        PluginKind::ValueType => registry.value_type_provider(&id),
        PluginKind::Rules => None,
    };
    let is_earlier_self = |other: &FoundPlugin| other.id() == id && other.folder.is_some();
    let is_core = kind == PluginKind::ValueType && Type::CORE.contains(&Type::from(id.clone()));
    let taker = match provider.or(registry.plugin(&id)) {
        Some(other) if !is_earlier_self(other) => format!("plugin {}", other.describe()),
        _ if is_core => "a core value type".to_owned(),
        _ => return Ok(id),
    };
    Err(Error::usage(format!("the name `{id}` is taken by {taker}")).hint("name the folder otherwise"))
}

/// The root of typehop's sources.
fn checkout(given: &Path) -> Result<PathBuf> {
    let start = given.canonicalize().unwrap_or_default();
    let has_both =
        |root: &&Path| [API_FOLDER, KIT_FOLDER].iter().all(|name| root.join(name).join(CARGO_MANIFEST).is_file());
    let root = start.ancestors().take(2).filter(|root| root.is_absolute()).find(has_both);
    root.map(Path::to_owned).ok_or_else(|| {
        Error::usage(format!("typehop's sources are not at {}", given.display()))
            .hint("give a checkout's plugin-api folder with ⟨option:api-path⟩, or its URL with ⟨option:api-git⟩")
            .hint("with neither, the plugin gets a copy of this typehop's API")
    })
}

/// The relative path from a folder, which is made, to a canonical path.
fn way_from(folder: &Path, to: &Path) -> Result<PathBuf> {
    let from = fs::create_dir_all(folder).and_then(|()| folder.canonicalize());
    let from = from.or_fail(|| format!("cannot make {}", folder.display()))?;
    let shared = from.components().zip(to.components()).take_while(|(one, other)| one == other).count();
    let up = from.components().skip(shared).map(|_| path::Component::ParentDir);
    Ok(up.chain(to.components().skip(shared)).collect())
}
