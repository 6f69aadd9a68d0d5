//! What the fuzz targets share. A target only parses: it never connects or downloads.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs};

use typehop_connector::{Endpoint, FileOptions, Role, Timeouts};
use typehop_environment::{Caller, Environment};
use typehop_findings::Findings;
use typehop_loader::Registry;
use typehop_plugin::Context;
use typehop_types::{Dialects, Mapper};

pub static DIALECTS: LazyLock<Dialects> = LazyLock::new(|| Dialects::new(Registry::open(&[], typehop_bundle::PLUGINS)));

/// One for each bundled dialect.
pub static MAPPERS: LazyLock<Vec<Mapper>> =
    LazyLock::new(|| DIALECTS.all().iter().map(|lineage| mapper(lineage.id())).collect());

pub fn mapper(dialect: &str) -> Mapper {
    DIALECTS.mapper(dialect, Context::default()).unwrap()
}

/// An input's first byte picks a dialect or a set of options, and the rest is what is parsed.
pub fn pick<'a, T>(among: &'a [T], input: &'a [u8]) -> (&'a T, &'a [u8]) {
    let (first, rest) = input.split_first().unwrap_or((&0, input));
    (&among[usize::from(*first) % among.len()], rest)
}

/// A path in the temporary folder, which `scripts/fuzz` makes anew for each run.
pub fn scratch(name: &str) -> PathBuf {
    env::temp_dir().join("typehop-fuzz").join(name)
}

pub fn write(name: &str, content: &[u8]) -> PathBuf {
    let path = scratch(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, content).unwrap();
    path
}

pub fn endpoint(location: &str) -> Endpoint {
    Endpoint {
        snapshot: None,
        location: location.into(),
        label: typehop_connector::redact(location),
        role: Role::Source,
        user: None,
        password: None,
        properties: BTreeMap::new(),
        dialect: None,
        driver_class: None,
        context: Context::default(),
        preferred_schema: None,
        connect_sql: Vec::new(),
        timeouts: Timeouts::default(),
        tunnel: None,
        files: FileOptions::default(),
        findings: Findings::default(),
        environment: Environment::isolated(scratch("home")),
        caller: Caller::default(),
    }
}
