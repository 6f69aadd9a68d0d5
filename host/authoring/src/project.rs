//! A plugin's folder as its author has it: a manifest, and perhaps a crate to build.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde::Deserialize;
use typehop_environment::Environment;
use typehop_environment::variables::{CARGO, TYPEHOP_KEY_PASSWORD};
use typehop_findings::{Error, OrFail, Result};
use typehop_loader::{FoundPlugin, Loader, MANIFEST_FILE, Manifest, PluginCode};

pub(crate) const CARGO_MANIFEST: &str = "Cargo.toml";
pub(crate) const DEV_PROFILE: &str = "dev";
pub const RELEASE_PROFILE: &str = "release";

pub(crate) struct PluginProject {
    pub folder: PathBuf,
    pub manifest: Manifest,
}

/// One line of cargo's output.
#[derive(Deserialize)]
struct Artifact {
    filenames: Vec<PathBuf>,
}

impl PluginProject {
    pub fn open(folder: &Path) -> Result<Self> {
        let folder = Self::locate(folder)?;
        Ok(Self { manifest: Manifest::read(&folder.join(MANIFEST_FILE))?, folder })
    }

    /// The full path of a plugin's folder, which may be given by its manifest.
    pub(crate) fn locate(given: &Path) -> Result<PathBuf> {
        let file = if given.ends_with(MANIFEST_FILE) { given.to_owned() } else { given.join(MANIFEST_FILE) };
        if !file.is_file() {
            return Err(Error::usage(format!(
                "{} is not a plugin's folder: it has no {MANIFEST_FILE}",
                given.display()
            ))
            .hint("`typehop plugin new DIR` makes one"));
        }
        let folder = file.with_file_name(".");
        folder.canonicalize().or_fail(|| format!("cannot open {}", given.display()))
    }

    /// Its library for this platform, which cargo brings up to date if there are sources.
    pub(crate) fn library(&self, profile: &str, environment: &Environment) -> Result<Option<PathBuf>> {
        let Some(name) = self.manifest.library_file() else { return Ok(None) };
        if !self.folder.join(CARGO_MANIFEST).is_file() {
            return Ok(Some(self.folder.join(name)));
        }
        let built = self.build(profile, environment)?.into_iter().rfind(|file| file.ends_with(&name));
        built.map(Some).ok_or_else(|| {
            Error::failed(format!("cargo built no {name} in {}", self.folder.display()))
                .hint(format!("give the crate's name as `library` in {MANIFEST_FILE}"))
                .hint(format!("put `crate-type = [\"cdylib\"]` under `[lib]` in {CARGO_MANIFEST}"))
        })
    }

    pub(crate) fn plugin(&self, library: Option<PathBuf>, loader: &Loader) -> FoundPlugin {
        FoundPlugin::with_code(&self.folder, |_| Some(PluginCode::Library(library?, loader.clone())))
    }

    /// The files that cargo made. The compiler's messages go straight to stderr.
    fn build(&self, profile: &str, environment: &Environment) -> Result<Vec<PathBuf>> {
        let mut cargo = environment.command(environment.path(CARGO).unwrap_or(Path::new("cargo")));
        // Any dependency's build script could read it.
        cargo.env_remove(TYPEHOP_KEY_PASSWORD);
        cargo.args(["build", "--lib", "--message-format=json-render-diagnostics", "--profile", profile]);
        if !tracing::enabled!(tracing::Level::INFO) {
            cargo.arg("--quiet");
        }
        let output = match cargo.current_dir(&self.folder).stdin(Stdio::null()).stderr(Stdio::inherit()).output() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Err(Error::failed(format!(
                    "plugin `{}` must be built, and cargo is not on PATH",
                    self.manifest.id
                ))
                .hint("install Rust, or use an archive that `typehop plugin pack` made"));
            }
            output => output.or_fail(|| "cannot run cargo".into())?,
        };
        if !output.status.success() {
            return Err(Error::failed(format!("plugin `{}` does not build", self.manifest.id))
                .hint("correct what cargo reports above"));
        }
        let artifacts = output.stdout.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice::<Artifact>);
        Ok(artifacts.flat_map(|artifact| artifact.filenames).collect())
    }
}
