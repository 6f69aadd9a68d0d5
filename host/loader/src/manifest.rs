//! `plugin.toml`: all that the host knows of a plugin before it runs any of its code.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use semver::{Version, VersionReq};
use serde::Deserialize;
use typehop_findings::{Error, OrFail, Result};
use typehop_plugin::{API_VERSION, BindRule, Dialect, Native, ReadRule, Syntax, Type, ValueType, WriteRule};

use crate::{malformed, text_of};

pub const MANIFEST_FILE: &str = "plugin.toml";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub id: String,
    pub version: Option<Version>,
    /// The versions of the API, and so of this format, that it was written for.
    pub api: Option<VersionReq>,
    pub description: Option<String>,
    #[serde(alias = "licence")]
    pub license: Option<String>,
    /// The crate's name: `acme` is `libacme.so`, `libacme.dylib` or `acme.dll`.
    pub library: Option<String>,
    /// The ids of the dialects that the library provides.
    #[serde(default)]
    pub dialects: Vec<String>,
    /// Other names for its dialects.
    #[serde(default)]
    pub aliases: BTreeMap<String, String>,
    /// The value types that the library provides.
    #[serde(default)]
    pub value_types: Vec<String>,
    /// Its value types stand back for another plugin's of the same names.
    #[serde(default)]
    pub gives_way: bool,
    /// Other plugins, by id.
    #[serde(default)]
    pub requires: BTreeMap<String, VersionReq>,
    /// Where an install gets those that are not there, by id.
    #[serde(default)]
    pub sources: BTreeMap<String, PluginSource>,
    pub rules: Option<RuleSet>,
    /// Dialects declared here, with no library.
    #[serde(default)]
    pub dialect: Vec<Dialect>,
    #[serde(default)]
    pub value_type: Vec<ValueType>,
    /// Entries for the driver registry, which reads them.
    #[serde(default)]
    pub driver: Vec<toml::Table>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PluginSource {
    /// A URL, a Maven coordinate, or a path from where the plugin itself was installed from.
    pub from: String,
    pub sha256: Option<String>,
}

/// Rules for other plugins' dialects. Those of the library come after those given here.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RuleSet {
    /// Each with its descendants; none means all.
    pub dialects: Vec<String>,
    pub except: Vec<String>,
    /// Without these the rules are skipped.
    pub value_types: Vec<String>,
    /// Among plugins that target the same dialect, the highest goes first.
    pub priority: i32,
    pub native: Vec<Native>,
    pub read: Vec<ReadRule>,
    pub write: Vec<WriteRule>,
    pub bind: Vec<BindRule>,
    pub syntax: Syntax,
}

impl RuleSet {
    /// How many generations above the dialect the nearest target is, if the rules reach it.
    pub fn distance(&self, ancestry: &[String]) -> Option<usize> {
        let nearest = |ids: &[String]| {
            ancestry.iter().position(|ancestor| ids.iter().any(|id| id.eq_ignore_ascii_case(ancestor)))
        };
        let target = if self.dialects.is_empty() { usize::MAX } else { nearest(&self.dialects)? };
        nearest(&self.except).is_none_or(|exception| exception > target).then_some(target)
    }
}

impl Manifest {
    pub fn read(file: &Path) -> Result<Self> {
        Self::parse(&text_of(file)?, &file.display().to_string())
    }

    /// `place` is what errors call the file.
    pub fn parse(text: &str, place: &str) -> Result<Self> {
        let mut manifest: Self = toml::from_str(text).map_err(|error| {
            // A manifest for another API may well have keys that this one lacks.
            Self::outline(text)
                .check_api()
                .err()
                .map_or_else(|| malformed(text, place, &error), |api| api.within(place))
        })?;
        manifest.check().map_err(|error| error.within(place))?;
        let own = manifest.dialect.iter_mut().flat_map(|dialect| &mut dialect.natives);
        for native in own.chain(manifest.rules.iter_mut().flat_map(|rules| &mut rules.native)) {
            *native = as_built(native.clone());
        }
        Ok(manifest)
    }

    /// What can still be told of a faulty manifest: enough to know which commands it would have changed.
    pub(crate) fn outline(text: &str) -> Self {
        let table: toml::Table = toml::from_str(text).unwrap_or_default();
        fn field<T: for<'a> Deserialize<'a> + Default>(table: &toml::Table, key: &str) -> T {
            table.get(key).and_then(|value| value.clone().try_into().ok()).unwrap_or_default()
        }
        let declared = |list: &str, key: &str| -> Vec<String> {
            field::<Vec<toml::Table>>(&table, list).iter().map(|entry| field(entry, key)).collect()
        };
        Self {
            id: field(&table, "id"),
            version: field(&table, "version"),
            api: field(&table, "api"),
            dialects: [field(&table, "dialects"), declared("dialect", "id")].concat(),
            aliases: field(&table, "aliases"),
            value_types: [field(&table, "value_types"), declared("value_type", "name")].concat(),
            rules: field::<Option<toml::Table>>(&table, "rules").map(|rules| RuleSet {
                dialects: field(&rules, "dialects"),
                except: field(&rules, "except"),
                value_types: field(&rules, "value_types"),
                ..RuleSet::default()
            }),
            ..Self::default()
        }
    }

    pub fn version(&self) -> Version {
        self.version.clone().unwrap_or(Version::new(0, 0, 0))
    }

    pub fn provided_dialects(&self) -> impl Iterator<Item = &str> {
        self.dialects.iter().chain(self.dialect.iter().map(|dialect| &dialect.id)).map(String::as_str)
    }

    /// Its dialects' ids, and their aliases.
    pub fn dialect_names(&self) -> impl Iterator<Item = &str> {
        self.provided_dialects().chain(self.aliases.keys().map(String::as_str))
    }

    pub fn provided_value_types(&self) -> impl Iterator<Item = &str> {
        self.value_types.iter().map(String::as_str).chain(self.value_type.iter().map(|declared| declared.name.name()))
    }

    /// The library's file name on this platform.
    pub fn library_file(&self) -> Option<String> {
        let file = libloading::library_filename(self.library.as_ref()?.replace('-', "_"));
        Some(file.to_string_lossy().into_owned())
    }

    fn check(&self) -> Result<()> {
        // Both become file names.
        for (key, name) in [("id", Some(&self.id)), ("library", self.library.as_ref())] {
            if let Some(name) = name.filter(|name| !is_plain_name(name)) {
                return Err(Error::failed(format!("`{name}` cannot be a plugin's {key}"))
                    .hint("use up to 64 letters, digits, `-` and `_`, with no path and no file extension"));
            }
        }
        if self.library.is_some() && self.api.is_none() {
            return Err(Error::failed("a plugin with a library must say which API it needs").hint("add `api = \"1\"`"));
        }
        if self.library.is_none() && !(self.dialects.is_empty() && self.value_types.is_empty()) {
            return Err(Error::failed("`dialects` and `value_types` list what a library provides, but there is none")
                .hint("add `library`, declare a `[[dialect]]`, or name the dialects to target under `[rules]`"));
        }
        if let Some(id) = self.sources.keys().find(|id| !self.requires.contains_key(*id)) {
            return Err(Error::failed(format!("`sources` has `{id}`, which is not in `requires`"))
                .suggest(id, self.requires.keys())
                .hint("add it to `requires`, with the versions that are needed"));
        }
        self.check_provided()?;
        self.check_api()
    }

    /// Of two declarations with one name, the second would be ignored.
    fn check_provided(&self) -> Result<()> {
        let refusal = |message: String| Err(Error::failed(message).hint("give it another name"));
        let mut dialects = BTreeSet::new();
        for name in self.dialect_names() {
            // `--to` takes a list of names, or `all`.
            if name.is_empty() || name != name.trim() || name.contains(',') || name.eq_ignore_ascii_case("all") {
                return refusal(format!("`{name}` cannot be the name of a dialect"));
            }
            if !dialects.insert(name.to_lowercase()) {
                return refusal(format!("the dialect `{name}` is declared twice"));
            }
        }
        let mut value_types = Vec::from(Type::CORE);
        for name in self.provided_value_types() {
            let value_type = Type::from(name.to_owned());
            if value_types.contains(&value_type) {
                return refusal(format!("there is a value type `{name}` already"));
            }
            value_types.push(value_type);
        }
        Ok(())
    }

    fn check_api(&self) -> Result<()> {
        let ours = Version::parse(API_VERSION).or_fail(|| "the API's version".into())?;
        let Some(wanted) = self.api.as_ref().filter(|wanted| !wanted.matches(&ours)) else { return Ok(()) };
        let is_newer = wanted.comparators.iter().any(|bound| {
            let is_floor = !matches!(bound.op, semver::Op::Less | semver::Op::LessEq);
            is_floor && Version::new(bound.major, bound.minor.unwrap_or(0), bound.patch.unwrap_or(0)) >= ours
        });
        let next_step = match is_newer {
            true => "upgrade typehop".to_owned(),
            false => format!("upgrade the plugin: it must be rebuilt for API {}", ours.major),
        };
        Err(Error::failed(format!("it needs plugin API {wanted}, and this typehop has {ours}")).hint(next_step))
    }
}

/// Some of the builder's methods set more than their own field, and a key means what its method does.
fn as_built(mut native: Native) -> Native {
    native.on_request |= native.read_only || native.serial_of.is_some();
    if native.code_page { native.code_page() } else { native }
}

/// Whether it can be a plugin's id.
pub fn is_plain_name(name: &str) -> bool {
    (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
}
