//! Plugins as real libraries in folders.

use std::fs;

use serde_json::{Value, json};
use typehop_test_support::{Database, Sandbox, Sqlite, plugins};

use crate::properties::{dialects, native_types};
use crate::{add_plugin, assert_answers, map, write};

fn status(sandbox: &Sandbox, id: &str) -> Value {
    let listed = sandbox.run(&["plugin", "list", "--json"]).succeeds().json();
    listed.as_array().unwrap().iter().find(|plugin| plugin["id"] == id).cloned().unwrap_or_default()
}

#[test]
fn the_bundled_plugins_answer_alike_linked_in_and_as_libraries() {
    let (linked, loaded) = (Sandbox::new(), Sandbox::new());
    plugins::install_bundled(&loaded.home().join("plugins"));
    let all = dialects(&linked);
    let mut requests = String::new();
    for (index, from) in all.iter().enumerate() {
        for (step, column_type) in native_types(&linked, from, &mut fastrand::Rng::with_seed(1)).iter().enumerate() {
            requests += &format!("{}\n", map(from, &all[(index + step) % all.len()], column_type));
        }
    }
    let expected = linked.run_with_input(&["type", "batch"], &requests).succeeds().stdout;
    let answers = loaded.run_with_input(&["--no-builtin-plugins", "type", "batch"], &requests).succeeds().stdout;
    assert!(expected.lines().filter(|line| line.contains("\"fit\"")).count() > 1000);
    assert_eq!(answers, expected);
    linked.run(&["--no-builtin-plugins", "dialect", "show", "postgresql"]).exits(3);
}

#[test]
fn a_rule_library_in_a_shared_jdbc_folder_changes_the_ddl_of_postgresql_and_redshift() {
    let (mut sandbox, source) = (Sandbox::new(), Sqlite::new());
    source.sql("CREATE TABLE places (shape GEOMETRY)");
    let (shared, other) = (sandbox.path("drivers"), sandbox.path("more drivers"));
    sandbox.set("HOP_SHARED_JDBC_FOLDERS", format!("{}, {},", other.display(), shared.display()));
    let has_geometry =
        |dialect| sandbox.run(&["ddl", source.url(), "--to", dialect]).succeeds().stdout.contains("shape GEOMETRY");

    plugins::install("examples/plugins/postgis", &shared);
    sandbox.run(&["plugin", "disable", "geometry"]).succeeds();
    assert_eq!(status(&sandbox, "postgis")["status"], "skipped: it needs the value type Geometry");
    assert_eq!(["postgresql", "redshift", "mysql"].map(has_geometry), [false; 3]);

    plugins::install("examples/plugins/geometry", &other);
    sandbox.run(&["plugin", "enable", "geometry"]).succeeds();
    assert_eq!(status(&sandbox, "postgis")["status"], "ok");
    assert_eq!(["postgresql", "redshift", "mysql"].map(has_geometry), [true, true, false]);

    add_plugin(&sandbox, "later", "[[dialect]]\nid = \"LATER\"\nextends = \"REDSHIFT\"");
    assert_answers(
        &sandbox,
        &[
            (write("later", "geometry", -1, -1), "GEOMETRY exact"),
            (map("postgresql", "redshift", "geometry(Point, 4326)"), "GEOMETRY exact"),
            (write("mysql", "geometry", -1, -1), "LONGTEXT text"),
        ],
    );
}

#[test]
fn a_plugin_in_a_folder_replaces_the_linked_one_and_the_earlier_folder_wins() {
    let mut sandbox = Sandbox::new();
    let (first, second) = (sandbox.path("first"), sandbox.path("second"));
    sandbox.set("TYPEHOP_PLUGIN_FOLDERS", format!("{},{}", first.display(), second.display()));
    assert_eq!(status(&sandbox, "oracle")["path"], Value::Null);
    let [winner, loser] =
        [first, second].map(|folder| plugins::install("plugins/oracle", &folder).canonicalize().unwrap());
    let listed = status(&sandbox, "oracle");
    assert_eq!((&listed["path"], &listed["replaces"]), (&json!(winner), &json!([loser, "built-in"])));
}

#[test]
fn only_the_libraries_that_a_command_needs_are_opened() {
    let mut sandbox = Sandbox::new();
    let folder = plugins::install("plugins/oracle", &sandbox.home().join("plugins"));
    let library = plugins::library("typehop_oracle");
    fs::write(folder.join(library.file_name().unwrap()), "not a library").unwrap();
    // Neither a vendor's library with no manifest nor a plugin in the current directory is looked at.
    sandbox.write("drivers/libvendor.so", "not a library");
    sandbox.write("stray/plugin.toml", "not a manifest");
    let drivers = sandbox.path("drivers");
    sandbox.set("HOP_SHARED_JDBC_FOLDERS", format!(",{}", drivers.display()));
    assert_eq!(sandbox.run(&["type", "map", "--from", "mysql", "--to", "postgresql", "INT"]).succeeds().stderr, "");
}
