//! Changes what is named in a saved connection, and keeps the rest of its file.

use std::collections::BTreeMap;
use std::mem;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Map, Value, json};
use typehop_connector::{jdbc_url, redact};
use typehop_findings::{Error, Result};
use typehop_types::{Dialects, Lineage};

use super::location::take_apart;
use super::new::{are_kin, hidden, stored_field, stored_user};
use super::request::{ConnectionEdit, NewConnection};
use super::{check, store, tunnel};
use crate::hop::file::{
    ConnectionFile, DIALECT_ATTRIBUTE, DRIVER_CLASS_ATTRIBUTE, FORMAT_ATTRIBUTE, OPTION_PREFIX, read_json,
};
use crate::hop::tunnel::{LOCAL_PORT, PREFIX as TUNNEL_PREFIX};
use crate::{ConnectionSettings, Locator};

/// What `unset` calls the fields that every file has, and Hop's names for them.
const USUAL_FIELDS: [(&str, &str); 6] = [
    ("url", "manualUrl"),
    ("host", "hostname"),
    ("port", "port"),
    ("database", "databaseName"),
    ("user", "username"),
    ("password", "password"),
];
const USUAL_ATTRIBUTES: [(&str, &str); 4] = [
    ("schema", ConnectionSettings::SCHEMA),
    ("connect-sql", ConnectionSettings::CONNECT_SQL),
    ("driver-class", DRIVER_CLASS_ATTRIBUTE),
    ("dialect", DIALECT_ATTRIBUTE),
];
/// The fields that a whole URL stands in for.
const PLACE: [&str; 3] = ["hostname", "port", "databaseName"];
/// The keys of a file that are not settings.
const FRAME: [&str; 3] = ["attributes", "pluginId", FORMAT_ATTRIBUTE];
const LETTER_CASES: [&str; 2] = ["FORCE_IDENTIFIERS_TO_LOWERCASE", "FORCE_IDENTIFIERS_TO_UPPERCASE"];

/// Gives the connection's name, and the file that it changed.
pub fn edit(locator: &Locator, edit: ConnectionEdit) -> Result<(String, PathBuf)> {
    let ConnectionEdit { name, location, database_type, fields, settings, password_is_literal, unset } = edit;
    let name = store::bare(&name).to_owned();
    let project = locator.project()?;
    let file = project.find(&name)?;
    if location.is_none() && database_type.is_none() && fields.is_empty() && settings.is_empty() && unset.is_empty() {
        return Err(Error::usage(format!("nothing is named to change in @{name}"))
            .hint("give a URL, a setting such as ⟨option:host⟩, or ⟨option:unset⟩"));
    }
    let mut document: Value = read_json(&file.path)?;
    let mut body = Body::of(&document, &file, &locator.dialects)?;
    let mut options_kept = Ok(());
    if let Some(location) = &location {
        if !unset.iter().any(|what| what == "url") {
            options_kept = body.check_options_are_kept(location, &settings);
        }
        body.clear("manualUrl");
    }
    unset.iter().try_for_each(|what| body.unset(what))?;
    let mut changes =
        NewConnection { location, database_type, fields, settings, password_is_literal, ..Default::default() };
    let before = body.fields.clone();
    body.change(&mut changes, locator, project.password_seed())?;
    let is_given = |name: &str| changes.fields.contains_key(name);
    let dropped = tunnel::drop_stale_secrets(&before, &mut body.fields, &changes.settings.ssh, is_given);
    // After the change, whose own faults matter more.
    options_kept?;

    let Body { lineage, mut fields, attributes } = body;
    if !attributes.is_empty() || fields.get("attributes").is_some_and(Value::is_object) {
        fields.insert("attributes".into(), attributes.into());
    }
    let is_same_type = locator.dialects.lineage(&file.plugin_id)?.id() == lineage.id();
    let key = if is_same_type { file.plugin_id.as_str() } else { lineage.id() };
    document["rdbms"] = json!({key: fields});
    check::check(locator, &changes, &document, &file.path)?;
    store::replace(&file.path, &document)?;
    dropped.into_iter().for_each(|notice| tracing::warn!("{notice}"));
    Ok((name, file.path))
}

/// What a file has under its type, in the file's order.
struct Body {
    lineage: Arc<Lineage>,
    fields: Map<String, Value>,
    attributes: Map<String, Value>,
}

impl Body {
    fn of(document: &Value, file: &ConnectionFile, dialects: &Dialects) -> Result<Self> {
        let body = &document["rdbms"][&file.plugin_id];
        let fields = body.as_object().cloned().ok_or_else(|| {
            Error::failed(format!("{} is not as Hop writes it", file.path.display())).hint("correct the file")
        })?;
        let attributes = body["attributes"].as_object().cloned().unwrap_or_default();
        Ok(Self { lineage: dialects.lineage(&file.plugin_id)?, fields, attributes })
    }

    fn text(&self, field: &str) -> &str {
        self.fields.get(field).and_then(Value::as_str).unwrap_or_default().trim()
    }

    fn clear(&mut self, field: &str) {
        if let Some(value) = self.fields.get_mut(field) {
            *value = json!("");
        }
    }

    /// The key and the name of each option that applies to its type.
    fn options(&self) -> Vec<(String, String)> {
        let option = |key: &String| {
            let (owner, name) = key.strip_prefix(OPTION_PREFIX)?.split_once('.')?;
            self.lineage.ancestry.iter().any(|id| id.eq_ignore_ascii_case(owner)).then(|| (key.clone(), name.into()))
        };
        self.attributes.keys().filter_map(option).collect()
    }

    fn option_key(&self, name: &str) -> String {
        format!("{OPTION_PREFIX}{}.{name}", self.lineage.id())
    }

    fn unset(&mut self, what: &str) -> Result<()> {
        let usual = |all: &[(&str, &'static str)]| all.iter().find(|(word, _)| *word == what).map(|(_, key)| *key);
        if let Some(field) = usual(&USUAL_FIELDS) {
            self.check_not_in_url(field)?;
            self.clear(field);
            // A login may be among the driver's options too.
            for (key, _) in self.options().into_iter().filter(|(_, name)| name.eq_ignore_ascii_case(what)) {
                self.attributes.shift_remove(&key);
            }
            return Ok(());
        }
        if let Some(attribute) = usual(&USUAL_ATTRIBUTES) {
            self.attributes.shift_remove(attribute);
            return Ok(());
        }
        if let Some((_, names)) = tunnel::PARTS.into_iter().find(|(word, _)| *word == what) {
            self.fields.retain(|name, _| !names.contains(&name.as_str()));
            return Ok(());
        }
        let own_keys = |all: &Map<String, Value>| {
            all.keys().filter(|key| !FRAME.contains(&key.as_str())).map(|key| (key.clone(), key.clone())).collect()
        };
        let (kind, name) = what.split_once('.').unwrap_or_default();
        let (known, all): (Vec<(String, String)>, _) = match kind {
            "option" => {
                self.check_not_in_url(name)?;
                (self.options(), &mut self.attributes)
            }
            "attribute" => (own_keys(&self.attributes), &mut self.attributes),
            "field" => (own_keys(&self.fields), &mut self.fields),
            _ => {
                let mut words: Vec<_> = USUAL_FIELDS.iter().chain(&USUAL_ATTRIBUTES).map(|(word, _)| *word).collect();
                words.extend(tunnel::PARTS.map(|(word, _)| word));
                return Err(Error::usage(format!("⟨option:unset⟩ does not take `{}`", redact(what)))
                    .hint(format!("give {}, option.KEY, attribute.KEY or field.KEY", words.join(", "))));
            }
        };
        if !known.iter().any(|(_, own)| own == name) {
            return Err(Error::usage(format!("the connection has no {kind} `{}`", redact(name)))
                .suggest(name, known.iter().map(|(_, own)| own))
                .hint("`typehop connection show` names its file"));
        }
        all.retain(|key, _| !known.iter().any(|(own_key, own)| own_key == key && own == name));
        Ok(())
    }

    /// One in the saved URL, such as a TLS mode, would go with it unnoticed.
    fn check_options_are_kept(&self, location: &str, settings: &ConnectionSettings) -> Result<()> {
        let is_given = |name: &str| settings.options.keys().any(|given| given.eq_ignore_ascii_case(name));
        let saved = redact(self.text("manualUrl"));
        let mut lost = Vec::from_iter(jdbc_url::options(&saved).map(|(name, _)| name));
        lost.retain(|name| !jdbc_url::has_option(location, name) && !is_given(name));
        if lost.is_empty() {
            return Ok(());
        }
        Err(Error::usage(format!("the saved URL has options that the new one lacks: {}", lost.join(", ")))
            .hint("give them again, or add ⟨option:unset⟩ url to drop them"))
    }

    /// A change that the whole URL would overrule is refused, since whoever asks for it expects an effect.
    fn check_not_in_url(&self, name: &str) -> Result<()> {
        let url = self.text("manualUrl");
        let name = if name == "username" { "user" } else { name };
        let decides_place = !url.is_empty() && !url.contains(LOCAL_PORT);
        if jdbc_url::has_option(url, name) || (PLACE.contains(&name) && decides_place) {
            return Err(Error::usage(format!("the connection has a whole jdbc: URL, which decides its `{name}`"))
                .hint("give a new URL, or add ⟨option:unset⟩ url to use the host, port and database instead"));
        }
        Ok(())
    }

    fn change(&mut self, changes: &mut NewConnection, locator: &Locator, seed: Option<&str>) -> Result<()> {
        let dialects = &locator.dialects;
        let parts = changes.location.take().map(|location| take_apart(locator, &location)).transpose()?;
        let implied = parts.map(|parts| dialects.lineage(&changes.adopt(parts, dialects)?)).transpose()?;
        let is_moved = implied.is_some();
        match (&changes.database_type, implied) {
            (Some(named), _) => self.retype(dialects.lineage(named)?)?,
            (None, Some(implied)) if !self.takes_url_of(&implied) => self.retype(implied)?,
            _ => {}
        }
        if is_moved {
            PLACE.into_iter().for_each(|field| self.clear(field));
            if let Some(port) = self.lineage.url.default_port
                && changes.fields.contains_key("hostname")
            {
                self.fields.insert("port".into(), json!(port.to_string()));
            }
        }
        let is_generic = self.lineage.id() == "GENERIC";
        if !is_generic && (changes.settings.driver_class.is_some() || changes.settings.dialect.is_some()) {
            return Err(Error::usage("a driver class and a dialect are for the generic type")
                .hint("save it anew, with `typehop connection add` and ⟨option:force⟩"));
        }
        changes.normalise(dialects)?;
        self.set(changes, seed)?;
        let has_parts = !is_generic && self.fields.iter().any(|(name, _)| self.places(name));
        if self.text("manualUrl").is_empty() && !has_parts {
            return Err(Error::usage("the connection would be left with no place to connect to").hint(if is_generic {
                "give a jdbc: URL"
            } else {
                "give ⟨option:host⟩, ⟨option:database⟩ or a URL"
            }));
        }
        changes.warn_of_idle_fields(&self.lineage, &self.texts());
        Ok(())
    }

    /// Whether a field says where the database is, as a dialect's own may.
    fn places(&self, field: &str) -> bool {
        !["pluginId", "pluginName", "port", "username", "password"].contains(&field)
            && !field.starts_with(TUNNEL_PREFIX)
            && !self.text(field).is_empty()
    }

    fn takes_url_of(&self, implied: &Lineage) -> bool {
        [self.lineage.id(), implied.id()].contains(&"GENERIC")
            || self.lineage.ancestry.iter().any(|id| id == implied.id())
    }

    /// Its options go with it, since Hop keeps them under the type's id.
    fn retype(&mut self, lineage: Arc<Lineage>) -> Result<()> {
        if lineage.id() == self.lineage.id() {
            return Ok(());
        }
        if !are_kin(&self.lineage, &lineage) {
            return Err(Error::usage(format!(
                "the connection is one of {}, whose settings do not carry over to {}",
                self.lineage.id(),
                lineage.id()
            ))
            .hint("save it anew, with `typehop connection add` and ⟨option:force⟩"));
        }
        let options = self.options();
        let old_id = mem::replace(&mut self.lineage, lineage).id().to_owned();
        // The type's own come last, and so still win over an ancestor's.
        let (own, inherited): (Vec<_>, Vec<_>) =
            options.into_iter().partition(|(key, _)| key.starts_with(&format!("{OPTION_PREFIX}{old_id}.")));
        let values: Vec<_> = (inherited.into_iter().chain(own))
            .filter_map(|(key, name)| Some((name, self.attributes.shift_remove(&key)?)))
            .collect();
        for (name, value) in values {
            self.attributes.insert(self.option_key(&name), value);
        }
        self.fields.insert("pluginId".into(), json!(self.lineage.id()));
        self.fields.insert("pluginName".into(), json!(self.lineage.name()));
        Ok(())
    }

    fn set(&mut self, changes: &NewConnection, seed: Option<&str>) -> Result<()> {
        let settings = &changes.settings;
        if let Some(name) =
            changes.fields.keys().chain(settings.attributes.keys()).find(|name| FRAME.contains(&name.as_str()))
        {
            return Err(
                Error::usage(format!("`{name}` is part of the file's form, and no setting")).hint("leave it out")
            );
        }
        let mut fields = Map::new();
        for (name, value) in &changes.fields {
            let stored = match value.parse::<i64>() {
                Ok(number) if name == "accessType" => json!(number),
                _ => stored_field(name, value, seed)?,
            };
            fields.insert(name.clone(), stored);
        }
        fields.extend(settings.user.as_deref().map(|user| ("username".into(), json!(stored_user(user)))));
        if settings.password.is_some() {
            fields.insert("password".into(), json!(changes.stored_password(seed)?));
        }
        self.fields.extend(fields.clone());
        tunnel::set(&mut self.fields, &settings.ssh, seed)?;
        fields.keys().chain(settings.options.keys()).try_for_each(|name| self.check_not_in_url(name))?;

        for (name, value) in &settings.options {
            let key = self.option_key(name);
            for (other, _) in self.options().into_iter().filter(|(other, own)| own == name && *other != key) {
                self.attributes.shift_remove(&other);
            }
            self.attributes.insert(key, json!(hidden(name, value)));
        }
        // One letter case takes the place of the other.
        if LETTER_CASES.iter().any(|name| settings.attributes.get(*name).is_some_and(|value| value == "Y")) {
            let cases = self.attributes.iter_mut().filter(|(name, _)| LETTER_CASES.contains(&name.as_str()));
            cases.for_each(|(_, value)| *value = json!("N"));
        }
        self.attributes
            .extend(settings.attributes.iter().map(|(name, value)| (name.clone(), json!(hidden(name, value)))));
        Ok(())
    }

    fn texts(&self) -> BTreeMap<String, String> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
        self.fields
            .iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(name, value)| (name.clone(), text(value)))
            .collect()
    }
}
