//! What the architecture page says of the crates under the engine.

use std::collections::BTreeSet;
use std::fs;

use typehop_loader::Registry;
use typehop_test_support::{Sandbox, repository};
use walkdir::WalkDir;

/// Each line of code below the fronts, after its file's path. Comments and unit tests are left out.
fn lines_below_the_fronts() -> Vec<(String, String)> {
    let host = repository().join("host");
    let mut lines = Vec::new();
    for entry in WalkDir::new(&host) {
        let file = entry.unwrap().into_path();
        let path = file.strip_prefix(&host).unwrap().to_string_lossy().replace('\\', "/");
        let is_outside_the_binary = path.ends_with("tests.rs") || path == "authoring/build.rs";
        if path.ends_with(".rs") && !path.starts_with("front/") && !is_outside_the_binary {
            let text = fs::read_to_string(file).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
            lines.extend(
                code.filter(|line| !line.trim_start().starts_with("//")).map(|line| (path.clone(), line.into())),
            );
        }
    }
    assert!(lines.len() > 10_000);
    lines
}

#[test]
fn the_engine_leaves_the_process_to_its_host() {
    let ways_in =
        ["println!", "print!(", "stdout()", "stderr()", "stdin()", "process::exit", "set_hook", "env::var", "dirs::"];
    let mut lines = lines_below_the_fronts();
    lines.retain(|(path, line)| {
        path != "environment/src/environment.rs" && ways_in.iter().any(|way| line.contains(way))
    });
    assert_eq!(lines, []);
}

#[test]
fn each_option_that_a_message_names_is_a_flag() {
    let completions = Sandbox::new().run(&["completions", "bash"]).succeeds().stdout;
    let flags: BTreeSet<&str> = completions.split([' ', '"']).filter_map(|word| word.strip_prefix("--")).collect();
    let mut named = 0;
    for (path, line) in lines_below_the_fronts() {
        let options = line.split("⟨option:").skip(1).filter_map(|rest| Some(rest.split_once('⟩')?.0));
        for option in options.filter(|option| !option.contains('{')) {
            assert!(flags.contains(option), "{path}: {line}");
            named += 1;
        }
    }
    assert!(named > 50);
}

#[test]
fn the_fronts_depend_on_the_engine_alone() {
    let own_dependencies = |path| {
        let manifest: toml::Table = fs::read_to_string(repository().join(path)).unwrap().parse().unwrap();
        let names = manifest["dependencies"].as_table().unwrap().keys();
        Vec::from_iter(names.filter(|name| name.starts_with("typehop")).cloned())
    };
    assert_eq!(own_dependencies("Cargo.toml"), ["typehop-engine", "typehop-page"]);
    assert_eq!(own_dependencies("host/front/page/Cargo.toml"), ["typehop-engine"]);
}

/// `GENERIC` is the dialect of a database that nobody has named, and a file's format is its dialect.
#[test]
fn the_host_names_no_databases_dialect() {
    let registry = Registry::open(&[], typehop_bundle::PLUGINS);
    let is_database = |id: &&str| !["generic", "files"].contains(&registry.provider(id).unwrap().id());
    let ids = Vec::from_iter(registry.dialect_ids().into_iter().filter(is_database).map(str::to_lowercase));
    assert!(ids.len() > 40);
    // Each of these has the word in another sense.
    let others = [
        ("model/types/src/server/", "const PROTOCOL"),
        ("connectors/contract/src/connection_string.rs", "const NATIVE"),
        ("connectors/postgresql/src/tls.rs", "alpn_protocols"),
        ("connectors/mysql/src/catalog/grants.rs", "\"proc\""),
        ("connectors/sqlite/src/registration.rs", "extension"),
        ("model/sql/src/counter.rs", "\"CACHE\""),
        ("loader/bundle/", "=>"),
        ("", ".join(\"cache\")"),
        // What the first lines of a tool's dump say of it.
        ("connectors/script/src/input.rs", ""),
        // Examples for the user.
        ("model/questions/src/serve.rs", "ONE_A_LINE"),
        ("authoring/src/scaffold", "PluginKind::"),
    ];
    let mut lines = lines_below_the_fronts();
    lines.retain(|(path, line)| {
        let lowered = line.to_lowercase();
        ids.iter().any(|id| lowered.contains(&format!("\"{id}\"")))
            && !others.iter().any(|(start, mark)| path.starts_with(start) && line.contains(mark))
    });
    assert_eq!(lines, []);
}
