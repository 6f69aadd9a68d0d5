use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};
use typehop_authoring::{KeyMade, PluginKey, list_keys, new_key, trust_key, withdraw_key};
use typehop_connector::MASK;
use typehop_environment::variables::TYPEHOP_KEY_PASSWORD;
use typehop_findings::Result;

use crate::Engine;

/// The password of a secret key. Its `Debug` form is masked.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeyPassword(pub String);

impl fmt::Debug for KeyPassword {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(MASK)
    }
}

impl Engine {
    /// Writes `NAME.key` and `NAME.pub`. The first is encrypted if there is a password, or `TYPEHOP_KEY_PASSWORD`.
    pub fn new_plugin_key(&self, name: &Path, password: Option<&KeyPassword>) -> Result<KeyMade> {
        self.short_call(|_| new_key(name, self.key_password(password).filter(|password| !password.is_empty())))
    }

    /// Accepts plugins that are signed with this key: a `.pub` file, or its base64 line.
    pub fn trust_plugin_key(&self, key: &str, name: Option<&str>) -> Result<PluginKey> {
        self.short_call(|_| trust_key(&self.search(), key, name))
    }

    /// The keys that are trusted.
    pub fn list_plugin_keys(&self) -> Result<Vec<PluginKey>> {
        self.short_call(|_| list_keys(&self.search()))
    }

    /// Stops trusting the key of this id or name. What it signed stays installed, and fails verification.
    pub fn withdraw_plugin_key(&self, key: &str) -> Result<PluginKey> {
        self.short_call(|_| withdraw_key(&self.search(), key))
    }

    pub(super) fn key_password<'a>(&'a self, given: Option<&'a KeyPassword>) -> Option<&'a str> {
        given.map(|password| password.0.as_str()).or_else(|| self.environment().get(TYPEHOP_KEY_PASSWORD))
    }
}
