use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::hook::Hook;
use crate::{is_default, strings};

/// A saved connection's fields, with variables resolved: `host`, `port`, `database` and the dialect's own.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Settings(pub BTreeMap<String, String>);

impl Settings {
    /// Empty if the field is absent.
    pub fn get(&self, field: &str) -> &str {
        self.0.get(field).map_or("", String::as_str)
    }
}

/// Where a driver is to connect.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
#[must_use]
pub struct Address {
    /// The whole JDBC URL, before any options.
    pub url: String,
    /// Driver properties. A value that is `{field}` is replaced by that field, which is how
    /// a password field reaches the driver without being shown to the plugin.
    pub properties: BTreeMap<String, String>,
    /// If it is not the dialect's usual one.
    pub driver_class: Option<String>,
}

impl Address {
    /// With no properties, and the dialect's usual driver.
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: url.into(), ..Self::default() }
    }

    /// Adds a driver property.
    pub fn property(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.properties.insert(name.into(), value.into());
        self
    }

    /// Uses this driver in place of the dialect's usual one.
    pub fn driver_class(self, class: impl Into<String>) -> Self {
        Self { driver_class: Some(class.into()), ..self }
    }
}

/// One of the [`Settings`] that a URL is made from, as `typehop connection fields` lists it.
///
/// One whose name suggests a secret, such as `walletPassword`, is masked, and reaches only [`Address::properties`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[must_use]
pub struct UrlField {
    /// `host`, `port`, `database`, or one of the dialect's own.
    pub name: String,
    /// Whether every connection needs it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub required: bool,
    /// What it is taken to be when it is left out. This only tells the user, and sets nothing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub default: Option<String>,
    /// Its values, if it takes only some.
    #[serde(default, skip_serializing_if = "is_default")]
    pub choices: Vec<String>,
}

impl UrlField {
    /// One that may be left out.
    pub fn optional(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// One that every connection needs.
    pub fn required(name: impl Into<String>) -> Self {
        Self { required: true, ..Self::optional(name) }
    }

    /// Says what it is taken to be when it is left out.
    pub fn defaults_to(self, value: impl Into<String>) -> Self {
        Self { default: Some(value.into()), ..self }
    }

    /// Lists the only values that it takes.
    pub fn one_of(self, choices: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { choices: strings(choices).collect(), ..self }
    }
}

/// How a dialect's JDBC URL is made and recognised. What is unset is the parent's, but for `prefixes`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[must_use]
pub struct Url {
    /// URLs that start so belong to this dialect; the longest prefix wins.
    #[serde(skip_serializing_if = "is_default")]
    pub prefixes: Vec<String>,
    /// The first whose `{fields}` are all set is used, or else the last. A part in `[brackets]` is left
    /// out when a field in it is empty.
    #[serde(skip_serializing_if = "is_default")]
    pub patterns: Vec<String>,
    #[doc(hidden)]
    #[serde(skip_serializing_if = "is_default")]
    pub derive: Option<Hook>,
    /// The fields that a [derived](Self::derived) URL reads. Those of `patterns` are known without being listed.
    #[serde(skip_serializing_if = "is_default")]
    pub fields: Vec<UrlField>,
    /// The driver's Java class.
    #[serde(skip_serializing_if = "is_default")]
    pub driver_class: Option<String>,
    /// The property in which that driver takes the class of a `javax.net.SocketFactory`. Through an SSH tunnel it then
    /// keeps the server's name, and can check a certificate against it. Inherited only with the driver.
    #[serde(skip_serializing_if = "is_default")]
    pub socket_factory_property: Option<String>,
    /// For the same end, the property in which it takes the name that a certificate must have.
    #[serde(skip_serializing_if = "is_default")]
    pub certificate_host_property: Option<String>,
    /// The port of a connection that names none.
    #[serde(skip_serializing_if = "is_default")]
    pub default_port: Option<u16>,
    /// What goes before the first option in the URL, and between options. Default: `;` for both.
    #[serde(skip_serializing_if = "is_default")]
    pub option_marks: Option<(String, String)>,
    /// Whether options are appended to the URL as well as passed as properties. Default: yes.
    #[serde(skip_serializing_if = "is_default")]
    pub options_in_url: Option<bool>,
    /// The options that a new connection starts with.
    #[serde(skip_serializing_if = "is_default")]
    pub default_options: Option<BTreeMap<String, String>>,
}

impl Url {
    /// One that differs in nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Claims the URLs that start so, such as `jdbc:acme:`.
    pub fn prefixes(mut self, prefixes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.prefixes.extend(strings(prefixes));
        self
    }

    /// Adds one of the [patterns](#structfield.patterns), such as `jdbc:acme://{host}[:{port}]/{database}`.
    pub fn pattern(mut self, pattern: impl Into<String>) -> Self {
        self.patterns.push(pattern.into());
        self
    }

    /// For when patterns are not enough. An error says what the settings lack.
    pub fn derived(self, address: impl Fn(&Settings) -> Result<Address, String> + Send + Sync + 'static) -> Self {
        Self { derive: Some(Hook::new(address)), ..self }
    }

    /// Adds to its [fields](#structfield.fields).
    pub fn fields(mut self, fields: impl IntoIterator<Item = UrlField>) -> Self {
        self.fields.extend(fields);
        self
    }

    /// Names the driver's Java class.
    pub fn driver_class(self, class: impl Into<String>) -> Self {
        Self { driver_class: Some(class.into()), ..self }
    }

    /// Names the [property](#structfield.socket_factory_property) in which the driver takes a socket factory.
    pub fn socket_factory_property(self, name: impl Into<String>) -> Self {
        Self { socket_factory_property: Some(name.into()), ..self }
    }

    /// Names the [property](#structfield.certificate_host_property) in which the driver takes a certificate's host.
    pub fn certificate_host_property(self, name: impl Into<String>) -> Self {
        Self { certificate_host_property: Some(name.into()), ..self }
    }

    /// Gives the port of a connection that names none.
    pub fn default_port(self, port: u16) -> Self {
        Self { default_port: Some(port), ..self }
    }

    /// Says what goes before the first option and between options, such as `?` and `&`.
    pub fn option_marks(self, first: &str, between: &str) -> Self {
        Self { option_marks: Some((first.into(), between.into())), ..self }
    }

    /// Options are passed as properties only.
    pub fn no_options_in_url(self) -> Self {
        Self { options_in_url: Some(false), ..self }
    }

    /// Adds an option that a new connection starts with.
    pub fn default_option(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.default_options.get_or_insert_default().insert(name.into(), value.into());
        self
    }
}
