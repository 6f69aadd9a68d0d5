//! A dialect's JDBC URL.

use std::sync::Arc;

use typehop_findings::{Error, Result};
use typehop_loader::{Ancestor, LoadedPlugin};
use typehop_plugin::{Address, Settings, Url, UrlField};

use crate::Lineage;

pub(crate) struct Connecting {
    pub url: Url,
    pub plugin: Arc<LoadedPlugin>,
}

impl Connecting {
    pub fn inherit(ancestors: &[Ancestor]) -> Self {
        let mut url = ancestors[0].dialect().url.clone();
        let mut plugin = ancestors[0].plugin.clone();
        for ancestor in &ancestors[1..] {
            let parent = ancestor.dialect().url.clone();
            if url.patterns.is_empty() && url.derive.is_none() {
                url.patterns = parent.patterns;
                url.derive = parent.derive;
                url.fields.extend(parent.fields);
                plugin = ancestor.plugin.clone();
            }
            if url.driver_class.is_none() {
                url.driver_class = parent.driver_class;
                url.socket_factory_property = url.socket_factory_property.or(parent.socket_factory_property);
                url.certificate_host_property = url.certificate_host_property.or(parent.certificate_host_property);
            }
            url.default_port = url.default_port.or(parent.default_port);
            url.option_marks = url.option_marks.or(parent.option_marks);
            url.options_in_url = url.options_in_url.or(parent.options_in_url);
            url.default_options = url.default_options.or(parent.default_options);
        }
        Self { url, plugin }
    }
}

impl Lineage {
    /// The URL for a saved connection's fields, before any options. The plugin sees `settings`, so leave secrets out.
    pub fn address(&self, settings: &Settings) -> Result<Address> {
        let mut address = match (self.url.derive, self.url.patterns.last()) {
            (Some(hook), _) => self.url_plugin.ask::<Result<_, String>>(hook, settings, "{}")?.map_err(Error::usage)?,
            (None, Some(last)) => {
                let mut filled = self.url.patterns.iter().map(|pattern| fill(pattern, settings));
                Address::new(filled.find(|(_, is_complete)| *is_complete).unwrap_or_else(|| fill(last, settings)).0)
            }
            (None, None) => {
                return Err(Error::usage(format!("{} has no form of URL", self.id())).hint("give the whole URL"));
            }
        };
        address.driver_class = address.driver_class.or_else(|| self.url.driver_class.clone());
        Ok(address)
    }

    /// Those that it declares, and then those of its patterns.
    pub fn url_fields(&self) -> Vec<UrlField> {
        let is_needed_by = |pattern: &String, name: &str| fields_in(pattern).contains(&(name, true));
        let in_patterns = self.url.patterns.iter().flat_map(|pattern| fields_in(pattern)).map(|(name, _)| {
            let is_needed = self.url.patterns.iter().all(|pattern| is_needed_by(pattern, name));
            if is_needed { UrlField::required(name) } else { UrlField::optional(name) }
        });
        let mut fields: Vec<UrlField> = Vec::new();
        for field in self.url.fields.iter().cloned().chain(in_patterns) {
            if fields.iter().all(|earlier| earlier.name != field.name) {
                fields.push(field);
            }
        }
        fields
    }
}

/// Each field's name, and whether it is outside `[brackets]`.
fn fields_in(pattern: &str) -> Vec<(&str, bool)> {
    let field = |(at, _)| {
        let (before, rest) = pattern.split_at(at);
        Some((rest[1..].split_once('}')?.0, before.rfind('[') <= before.rfind(']')))
    };
    pattern.match_indices('{').filter_map(field).collect()
}

/// The pattern with its fields filled in, and whether all those outside `[brackets]` were set.
fn fill(pattern: &str, settings: &Settings) -> (String, bool) {
    let mut text = String::new();
    let mut is_complete = true;
    let mut rest = pattern;
    while let Some(start) = rest.find(['{', '[']) {
        let is_field = rest[start..].starts_with('{');
        let Some((inside, after)) = rest[start + 1..].split_once(if is_field { '}' } else { ']' }) else { break };
        text.push_str(&rest[..start]);
        if is_field {
            is_complete &= !settings.get(inside).is_empty();
            text.push_str(settings.get(inside));
        } else if let (part, true) = fill(inside, settings) {
            text.push_str(&part);
        }
        rest = after;
    }
    (text + rest, is_complete)
}
