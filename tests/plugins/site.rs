//! An author, and the loopback site on which their plugins are published.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;
use sha2::{Digest, Sha256};
use typehop_test_support::Sandbox;
use typehop_test_support::web::{Reply, Request, Server};

use crate::support::Typehop;

pub struct Site {
    pub author: Sandbox,
    pub server: Server,
}

impl Site {
    pub fn new() -> Self {
        Self::answering(|_| Reply::File)
    }

    pub fn answering(behaviour: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let author = Sandbox::new();
        Self { server: Server::http(&author.path("site"), behaviour), author }
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.author.path("site").join(name)
    }

    pub fn url(&self, name: &str) -> String {
        format!("{}{name}", self.server.url)
    }

    pub fn sha256(&self, name: &str) -> String {
        hex::encode(Sha256::digest(fs::read(self.file(name)).unwrap()))
    }

    /// Packs a plugin as `ID.zip`, and gives its URL. `rest` is the rest of its manifest.
    pub fn publish(&self, id: &str, version: &str, rest: &str, key: Option<&str>) -> String {
        self.publish_as(&format!("{id}.zip"), id, version, rest, key)
    }

    pub fn publish_as(&self, name: &str, id: &str, version: &str, rest: &str, key: Option<&str>) -> String {
        self.author.write(format!("{id}/plugin.toml"), format!("id = \"{id}\"\nversion = \"{version}\"\n{rest}"));
        _ = fs::remove_file(self.file(&format!("{name}.minisig")));
        let signing = key.map_or(String::new(), |key| format!(" --sign {}", self.key(key, "key")));
        self.author.typehop(&format!("plugin pack {id} --out site/{name}{signing}")).succeeds();
        self.url(name)
    }

    /// The path of one of a key's files. The key is made on first use.
    pub fn key(&self, name: &str, extension: &str) -> String {
        let file = self.author.path(format!("{name}.{extension}"));
        if !file.exists() {
            self.author.typehop(&format!("plugin key new {name}")).succeeds();
        }
        file.display().to_string()
    }

    /// A home that trusts these keys.
    pub fn operator(&self, keys: &[&str]) -> Sandbox {
        let operator = Sandbox::new();
        for key in keys {
            operator.typehop(&format!("plugin key trust {}", self.key(key, "pub"))).succeeds();
        }
        operator
    }
}

/// Each plugin that is not built in, as `ID VERSION STATUS`.
pub fn in_use(sandbox: &Sandbox) -> Vec<String> {
    let listed = sandbox.typehop("plugin list --json").succeeds().json();
    let own = listed.as_array().unwrap().iter().filter(|plugin| !plugin["path"].is_null());
    own.map(|plugin| words(plugin, &["id", "version", "status"])).collect()
}

/// These fields of each element of a command's JSON.
pub fn rows(json: &Value, fields: &[&str]) -> Vec<String> {
    json.as_array().unwrap().iter().map(|row| words(row, fields)).collect()
}

fn words(object: &Value, fields: &[&str]) -> String {
    Vec::from_iter(fields.iter().map(|field| object[field].as_str().unwrap())).join(" ")
}

pub const NOTHING: [&str; 0] = [];
