//! The registry: the built-in entries, under those of plugins, under the operator's own.

use std::collections::BTreeMap;
use std::fs;

use serde::Deserialize;
use typehop_environment::Environment;
use typehop_environment::variables::TYPEHOP_DRIVERS_FILE;
use typehop_findings::{Error, OrFail, Result};
use typehop_loader::Registry;

use crate::entry::{DeclaredDriver, Entry};
use crate::known_licenses::KnownLicenses;

const BUILT_IN: &str = include_str!("../../../drivers.toml");
const FORMAT: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: Option<u32>,
    #[serde(default)]
    driver: Vec<DeclaredDriver>,
}

/// A faulty entry stops only the commands that need it.
pub struct DriverRegistry {
    entries: BTreeMap<String, Result<Entry>>,
    pub licenses: KnownLicenses,
    /// By id, what to tell of a category that a plugin tried to lower.
    pub overruled: BTreeMap<String, String>,
}

/// Each id's declaration, with the place that last changed it.
#[derive(Clone, Default)]
struct Layers(BTreeMap<String, (Result<DeclaredDriver>, String)>);

impl DriverRegistry {
    pub fn load(plugins: &Registry, environment: &Environment) -> Result<Self> {
        let mut layers = Layers::default();
        layers.add_file(BUILT_IN, "the built-in registry")?;
        let mut trusted = layers.clone();
        let mut licenses = KnownLicenses::default();
        for plugin in plugins.plugins() {
            for table in &plugin.manifest.driver {
                let id = table.get("id").and_then(toml::Value::as_str).unwrap_or_default();
                let declared =
                    table.clone().try_into().map_err(|error: toml::de::Error| Error::failed(error.message()));
                let declared = match plugin.fault() {
                    Some(fault) => Err(fault.clone()),
                    None => declared,
                };
                layers.add(id, declared, &format!("plugin `{}`", plugin.manifest.id));
                licenses.claimed.extend(layers.resolve(&id.to_lowercase(), 0).and_then(DeclaredDriver::into_entry));
            }
        }
        let named = environment.path(TYPEHOP_DRIVERS_FILE);
        let usual = environment.home().join("drivers.toml");
        if named.is_some() || usual.exists() {
            let file = named.unwrap_or(&usual);
            let text = fs::read_to_string(file).or_fail(|| format!("cannot read {}", file.display()));
            let text = text.map_err(|error| error.hint("check TYPEHOP_DRIVERS_FILE, and that the file is in UTF-8"))?;
            layers.add_file(&text, &file.display().to_string())?;
            licenses.stated = trusted.add_file(&text, "")?;
        }
        licenses.trusted = trusted.finish().entries.into_values().flatten().collect();
        let mut registry = Self { licenses, ..layers.finish() };
        registry.uphold_licenses();
        Ok(registry)
    }

    fn uphold_licenses(&mut self) {
        for Entry { id, publication, .. } in self.entries.values_mut().flatten() {
            let Some(publication) = publication else { continue };
            let Some(license) = self.licenses.of(id, publication, publication.artifacts()) else { continue };
            let (claimed, category) = (publication.license.category, license.category);
            if claimed < category {
                let note = format!(
                    "a plugin puts the driver `{id}` in licence category {claimed:?}, but it stays in {category:?}; \
                     only your own drivers.toml can lower it"
                );
                self.overruled.insert(id.clone(), note);
            }
            publication.license = license;
        }
    }

    /// By id or alias, in any letter case.
    pub fn get(&self, name: &str) -> Option<Result<&Entry>> {
        let by_id = self.entries.get(&name.to_lowercase()).map(|entry| entry.as_ref().map_err(Error::clone));
        let is_alias = |entry: &&Entry| entry.aliases.iter().any(|alias| alias.eq_ignore_ascii_case(name));
        by_id.or_else(|| self.entries().find(is_alias).map(Ok))
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values().flatten()
    }

    pub fn faults(&self) -> impl Iterator<Item = &Error> {
        self.entries.values().filter_map(|entry| entry.as_ref().err())
    }
}

/// Each built-in entry's id, and then its aliases.
pub fn built_in_driver_names() -> Vec<Vec<String>> {
    let entries = toml::from_str::<File>(BUILT_IN).into_iter().flat_map(|file| file.driver);
    entries.map(|entry| [vec![entry.id], entry.aliases.unwrap_or_default()].concat()).collect()
}

impl Layers {
    /// Returns the ids whose licence category the file states.
    fn add_file(&mut self, text: &str, place: &str) -> Result<Vec<String>> {
        let file: File = toml::from_str(text).map_err(|cause| {
            Error::failed(format!("{place} is not a valid driver registry: {}", cause.to_string().trim_end()))
                .hint("correct that line; docs/drivers.md lists the keys")
        })?;
        if let Some(format) = file.format.filter(|format| *format != FORMAT) {
            return Err(Error::failed(format!("{place} has format {format}, and this typehop reads format {FORMAT}"))
                .hint("upgrade typehop"));
        }
        file.driver.iter().for_each(|declared| self.add(&declared.id, Ok(declared.clone()), place));
        let stated = file.driver.iter().filter(|declared| declared.license_category.is_some());
        Ok(stated.map(|declared| declared.id.to_lowercase()).collect())
    }

    fn add(&mut self, id: &str, declared: Result<DeclaredDriver>, place: &str) {
        let id = id.to_lowercase();
        let earlier = self.0.remove(&id).and_then(|(earlier, _)| earlier.ok()).unwrap_or_default();
        self.0.insert(id, (declared.map(|declared| declared.over(earlier)), place.into()));
    }

    fn resolve(&self, id: &str, followed: usize) -> Result<DeclaredDriver> {
        let unknown =
            || Error::failed(format!("`same_as` names `{id}`, which is no driver")).suggest(id, self.0.keys());
        let declared = self.0.get(id).ok_or_else(unknown)?.0.clone()?;
        match declared.same_as.as_deref().map(str::to_lowercase) {
            None => Ok(declared),
            Some(_) if followed > self.0.len() => Err(Error::failed("`same_as` goes round in a circle")),
            Some(other) => Ok(declared.like(self.resolve(&other, followed + 1)?)),
        }
    }

    fn finish(self) -> DriverRegistry {
        let entry = |(id, (_, place)): (&String, &(_, String))| {
            let entry = self.resolve(id, 0).and_then(DeclaredDriver::into_entry);
            let blame = |error: Error| Error { hints: error.hints, ..Error::failed(error.message) };
            (id.clone(), entry.map_err(|error| blame(error).within(format!("driver `{id}` of {place}"))))
        };
        let entries = self.0.iter().map(entry).collect();
        DriverRegistry { entries, licenses: KnownLicenses::default(), overruled: BTreeMap::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_entry_is_complete() {
        let mut layers = Layers::default();
        layers.add_file(BUILT_IN, "drivers.toml").unwrap();
        let registry = layers.finish();
        assert_eq!(registry.faults().next(), None);
        for entry in registry.entries() {
            assert!(entry.class.is_some() || entry.id == "generic", "{}", entry.id);
            match &entry.publication {
                Some(publication) => {
                    assert!(publication.license.name.is_some() && publication.license.url.is_some(), "{}", entry.id);
                    assert!(entry.java.is_some_and(|java| java <= 17), "{}", entry.id);
                }
                None => assert!(entry.obtain.is_some(), "{}", entry.id),
            }
        }
    }
}
