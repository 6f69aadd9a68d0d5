//! A sandbox with a repository, a registry file and a driver folder, that can reach no other host.

use std::fs;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};

use serde_json::Value;
use typehop_test_support::{Outcome, Sandbox};

use crate::repository::{Repository, needs};
use typehop_test_support::web::{Reply, Server};

const REGISTRY: &str = r#"
[[driver]]
id = "acme"
database = "Acme DB"
artifact = "com.acme:acme-jdbc"
version = "1.0"
class = "com.acme.Driver"
license_category = "A"
license = "MIT"

[[driver]]
id = "strict"
artifact = "com.strict:strict-jdbc"
version = "5"
license_category = "X"
license = "Strict Terms"
license_url = "https://strict.example/terms"
"#;

pub const ACME: [&str; 2] = ["acme-jdbc-1.0.jar", "util-1.jar"];
pub const NOTHING: [&str; 0] = [];

pub struct Operator {
    sandbox: Sandbox,
    pub repository: Repository,
    /// The proxy for every host but the loopback address. It records the request and refuses it.
    pub elsewhere: Server,
}

impl Operator {
    /// `acme` 1.0 and `strict` 5 both need `util` 1; `acme` 2.0 needs `util` 2.
    pub fn new() -> Self {
        let mut sandbox = Sandbox::new();
        let repository = Repository::new(sandbox.path("repository"));
        repository
            .publish("com.acme:acme-jdbc:1.0", &needs(&["com.acme:util:1"]))
            .publish("com.acme:acme-jdbc:2.0", &needs(&["com.acme:util:2"]))
            .publish("com.strict:strict-jdbc:5", &needs(&["com.acme:util:1"]))
            .publish("com.acme:util:1", "<licenses><license><name>Util Licence</name></license></licenses>")
            .publish("com.acme:util:2", "");
        let elsewhere = Server::http(&repository, |_| Reply::status(403));
        let settings = sandbox.write("settings.xml", "<settings/>");
        sandbox.write("home/drivers.toml", REGISTRY);
        sandbox.set("TYPEHOP_MAVEN_SETTINGS", settings).set("no_proxy", "127.0.0.1");
        sandbox.set("http_proxy", &elsewhere.url).set("https_proxy", &elsewhere.url);
        Self { sandbox, repository, elsewhere }
    }

    pub fn folder(&self) -> PathBuf {
        self.home().join("lib").join("jdbc")
    }

    /// Runs `typehop driver` with these words.
    pub fn driver(&self, words: &str) -> Outcome {
        self.run(&["driver"].into_iter().chain(words.split(' ')).collect::<Vec<_>>())
    }

    /// Installs from the operator's own repository.
    pub fn install(&self, words: &str) -> Outcome {
        self.install_from(&self.repository.url(), words)
    }

    pub fn install_from(&self, url: &str, words: &str) -> Outcome {
        self.driver(&format!("install {words} --repo {url}"))
    }

    pub fn add_entries(&self, entries: &str) {
        self.write("home/drivers.toml", format!("{REGISTRY}\n{entries}"));
    }

    pub fn set_settings(&self, body: &str) {
        self.write("settings.xml", format!("<settings>{body}</settings>"));
    }

    pub fn jars(&self) -> Vec<String> {
        jars_in(&self.folder())
    }

    pub fn lock_text(&self) -> String {
        fs::read_to_string(self.folder().join("drivers.lock")).unwrap()
    }

    /// One driver's row of `driver list`.
    pub fn listed(&self, id: &str) -> Value {
        let rows = self.driver("list --json").succeeds().json();
        rows.as_array()
            .unwrap()
            .iter()
            .find(|row| row["id"] == id)
            .unwrap_or_else(|| panic!("no {id} in {rows}"))
            .clone()
    }
}

pub fn jars_in(folder: &Path) -> Vec<String> {
    let names = fs::read_dir(folder).into_iter().flatten().map(|file| file.unwrap().file_name().into_string().unwrap());
    let mut jars: Vec<String> = names.filter(|name| name.ends_with(".jar")).collect();
    jars.sort();
    jars
}

impl Deref for Operator {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl DerefMut for Operator {
    fn deref_mut(&mut self) -> &mut Sandbox {
        &mut self.sandbox
    }
}
