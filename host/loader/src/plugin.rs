//! One plugin: its manifest at once, and its code when a command first needs it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use abi_stable::std_types::{RResult, RString};
use serde::Serialize;
use serde::de::DeserializeOwned;
use typehop_findings::{Error, OrFail, Result};
use typehop_plugin::abi::{Converted, LibHeader, RootRef};
use typehop_plugin::hook::Hook;
use typehop_plugin::{Plugin, Syntax};

use crate::calls::into_plugin;
use crate::declaration::flaws;
use crate::{Flaw, Loader, MANIFEST_FILE, Manifest, library, text_of};

/// A plugin that is part of the binary.
#[derive(Clone, Copy)]
pub struct LinkedPlugin {
    pub manifest: &'static str,
    pub header: &'static LibHeader,
}

/// A plugin in a folder, or linked in. It may be broken.
#[derive(Clone)]
pub struct FoundPlugin {
    pub manifest: Manifest,
    /// `None` if it is linked in.
    pub folder: Option<PathBuf>,
    /// The plugins of the same id that it stands in for, in order of precedence.
    pub replaces: Vec<FoundPlugin>,
    /// The position of the searched folder that it was found in.
    pub(crate) rank: Option<usize>,
    /// What is wrong with it, as far as can be told without loading it.
    pub(crate) fault: Option<Error>,
    code: Option<PluginCode>,
    /// Shared with its clones, so that a reload loads only what changed.
    loaded: Arc<OnceLock<Result<Arc<LoadedPlugin>>>>,
}

/// Where a plugin's closures are.
#[derive(Clone)]
pub enum PluginCode {
    Linked(&'static LibHeader),
    Library(PathBuf, Loader),
}

impl FoundPlugin {
    pub(crate) fn linked(linked: LinkedPlugin) -> Self {
        Self {
            code: Some(PluginCode::Linked(linked.header)),
            ..Self::parse(linked.manifest, "a linked plugin's manifest")
        }
    }

    /// A plugin whose library, if it has one, is beside its manifest.
    pub fn in_folder(folder: &Path, loader: &Loader) -> Self {
        Self::with_code(folder, |manifest| {
            Some(PluginCode::Library(folder.join(manifest.library_file()?), loader.clone()))
        })
    }

    /// A plugin whose code is elsewhere, as it is while it is being written.
    pub fn with_code(folder: &Path, code: impl FnOnce(&Manifest) -> Option<PluginCode>) -> Self {
        let file = folder.join(MANIFEST_FILE);
        let mut plugin = match text_of(&file) {
            Ok(text) => Self::parse(&text, &file.display().to_string()),
            Err(fault) => Self::new(Manifest::default(), Some(fault)),
        };
        if plugin.manifest.id.is_empty() {
            plugin.manifest.id = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        }
        plugin.folder = Some(folder.to_owned());
        plugin.code = code(&plugin.manifest);
        if let Some(library) = plugin.library_path().filter(|library| !library.is_file()) {
            let missing = Error::failed(format!("its library {} is missing", library.display()));
            plugin.fault = Some(missing.hint("build it for this platform and put it beside the manifest"));
        }
        plugin
    }

    fn parse(text: &str, place: &str) -> Self {
        match Manifest::parse(text, place) {
            Ok(manifest) => Self::new(manifest, None),
            Err(fault) => Self::new(Manifest::outline(text), Some(fault)),
        }
    }

    fn new(manifest: Manifest, fault: Option<Error>) -> Self {
        Self { manifest, folder: None, replaces: Vec::new(), rank: None, fault, code: None, loaded: Arc::default() }
    }

    pub fn id(&self) -> &str {
        &self.manifest.id
    }

    /// What is wrong with it, as far as can be told without loading it.
    pub fn fault(&self) -> Option<&Error> {
        self.fault.as_ref()
    }

    pub fn library_path(&self) -> Option<PathBuf> {
        match &self.code {
            Some(PluginCode::Library(file, _)) => Some(file.clone()),
            _ => None,
        }
    }

    /// Whether its own folder is somewhere below this one.
    pub fn is_inside(&self, folder: &Path) -> bool {
        self.folder.as_ref().and_then(|own| own.parent()).is_some_and(|above| above.starts_with(folder))
    }

    /// Its id, and where it is.
    pub fn describe(&self) -> String {
        match &self.folder {
            Some(folder) => format!("`{}` in {}", self.id(), folder.display()),
            None => format!("`{}` (built in)", self.id()),
        }
    }

    /// Loads it the first time, and gives the same answer ever after.
    pub fn load(&self) -> Result<Arc<LoadedPlugin>> {
        if let Some(fault) = &self.fault {
            return Err(fault.clone().in_plugin(self.id()));
        }
        let load = || self.load_afresh().map(Arc::new).map_err(|error| error.in_plugin(self.id()));
        self.loaded.get_or_init(load).clone()
    }

    /// All that is wrong with what it declares, whether or not that stops it from loading.
    pub fn flaws(&self) -> Vec<Flaw> {
        match self.load() {
            Ok(loaded) => flaws(&loaded.declared),
            Err(_) if self.fault.is_some() => Vec::new(),
            Err(_) => self.declaration().map(|unchecked| flaws(&unchecked.declared)).unwrap_or_default(),
        }
    }

    fn load_afresh(&self) -> Result<LoadedPlugin> {
        tracing::debug!("loading plugin {}", self.describe());
        let loaded = self.declaration()?;
        let mut flaws = flaws(&loaded.declared).into_iter();
        if let Some(Flaw { mut error, is_fatal }) = flaws.next() {
            if flaws.len() > 0 {
                error = error.hint(format!("`typehop plugin check` shows {} more", flaws.len()));
            }
            if is_fatal {
                return Err(error);
            }
            tracing::warn!("{}", error.in_plugin(self.id()));
        }
        Ok(loaded)
    }

    fn declaration(&self) -> Result<LoadedPlugin> {
        // A signal handler reads it, and the library that it names is never unloaded either.
        let lasting_id: &str = String::from(self.id()).leak();
        let root = match (&self.code, &self.manifest.library) {
            (Some(PluginCode::Linked(header)), _) => Some(library::linked(header)?),
            (Some(PluginCode::Library(file, loader)), Some(name)) => Some(loader.open(self.id(), file, name)?),
            _ => None,
        };
        let mut declared = match root {
            Some(root) => {
                serde_json::from_str(&reply(into_plugin(lasting_id, || root.declare()()))?).map_err(|error| {
                    Error::failed(format!("its declaration cannot be read: {error}"))
                        .hint("upgrade typehop: the plugin may use a later API than its manifest says")
                })?
            }
            None => Plugin::new(),
        };
        self.check_agreement(&declared)?;
        declared.dialects.extend(self.manifest.dialect.iter().cloned());
        declared.value_types.extend(self.manifest.value_type.iter().cloned());
        if let Some(rules) = &self.manifest.rules {
            declared.natives.splice(..0, rules.native.iter().cloned());
            declared.read.splice(..0, rules.read.iter().cloned());
            declared.write.splice(..0, rules.write.iter().cloned());
            declared.bind.splice(..0, rules.bind.iter().cloned());
            declared.syntax = rules.syntax.clone().inheriting(&declared.syntax);
        }
        Ok(LoadedPlugin { id: self.id().into(), declared, root, lasting_id })
    }

    /// What to load is decided from manifests, so one that disagrees with its library would give wrong answers.
    fn check_agreement(&self, library: &Plugin) -> Result<()> {
        let dialects = library.dialects.iter().map(|dialect| dialect.id.as_str()).collect();
        let value_types = library.value_types.iter().map(|value_type| value_type.name.name()).collect();
        let lists: [(_, _, Vec<&str>); 2] =
            [("dialects", &self.manifest.dialects, dialects), ("value_types", &self.manifest.value_types, value_types)];
        for (key, listed, provided) in lists {
            let lowered: BTreeSet<_> = listed.iter().map(|name| name.to_lowercase()).collect();
            if lowered != provided.iter().map(|name| name.to_lowercase()).collect() {
                return Err(Error::failed(format!(
                    "its manifest has {key} = {listed:?}, but its library has {provided:?}"
                ))
                .hint(format!("correct `{key}` in {MANIFEST_FILE}")));
            }
        }
        let rules = library.read.len() + library.write.len() + library.bind.len() + library.natives.len();
        if (rules > 0 || library.syntax != Syntax::new()) && self.manifest.rules.is_none() {
            return Err(Error::failed("its library has rules, but its manifest does not say for which dialects")
                .hint(format!("add a `[rules]` table with `dialects = […]` to {MANIFEST_FILE}")));
        }
        Ok(())
    }
}

/// What a plugin declares, and the way to its closures.
pub struct LoadedPlugin {
    pub id: Arc<str>,
    pub declared: Plugin,
    root: Option<RootRef>,
    lasting_id: &'static str,
}

impl LoadedPlugin {
    /// Calls a closure. `context` is a `Context` as JSON.
    pub fn ask<A: DeserializeOwned>(&self, hook: Hook, subject: &impl Serialize, context: &str) -> Result<A> {
        self.call(|root| {
            let subject = serde_json::to_string(subject).or_fail(|| "cannot be asked".into())?;
            let answer = reply(root.ask()(hook.hook, subject.as_str().into(), context.into()))?;
            serde_json::from_str(&answer).or_fail(|| "its answer cannot be read".into())
        })
    }

    /// Converts values that lie end to end in `bytes`.
    pub fn convert(&self, hook: Hook, bytes: &[u8], ends: &[u64]) -> Result<Converted> {
        self.call(|root| reply(root.convert()(hook.hook, bytes.into(), ends.into())))
    }

    fn call<T>(&self, call: impl FnOnce(RootRef) -> Result<T>) -> Result<T> {
        let root = self.root.ok_or_else(|| Error::failed("it refers to a closure, but has no library"));
        root.and_then(|root| into_plugin(self.lasting_id, || call(root))).map_err(|error| error.in_plugin(&self.id))
    }
}

fn reply<T>(reply: RResult<T, RString>) -> Result<T> {
    reply.into_result().map_err(|failure| Error::failed(failure).hint("report this to the plugin's author"))
}
