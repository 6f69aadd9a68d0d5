//! No plugin takes another's place in silence.

use typehop_test_support::Sandbox;

use crate::site::{in_use, rows};
use crate::support::{Running, Typehop, json_as, write_json};

#[test]
fn install_list_and_show_say_what_a_plugin_overrides() {
    let sandbox = Sandbox::new();
    sandbox.write("uuid/plugin.toml", "id = \"uuid\"\nvalue_type = [{ name = \"UUID\" }]");
    sandbox.write("redshift/plugin.toml", "id = \"redshift\"");
    sandbox.write("lax/plugin.toml", "id = \"lax\"\n[[driver]]\nid = \"MySQL\"\nlicense_category = \"A\"");
    for (id, said) in [
        ("uuid", &["overrides the built-in plugin uuid ", "overrides the built-in value type UUID"][..]),
        ("redshift", &["overrides the built-in plugin redshift ", "takes away the built-in dialect REDSHIFT"]),
        ("lax", &["overrides the built-in driver entry mysql (license_category)"]),
    ] {
        for command in [format!("plugin install {id}"), format!("plugin show {id}"), "plugin list".into()] {
            sandbox.typehop(&command).succeeds().prints(said);
        }
    }
    let shown = sandbox.typehop("plugin show lax --json").succeeds().json();
    assert_eq!(rows(&shown["overrides"], &["kind", "name", "from"]), ["driver mysql built-in"]);
    sandbox.typehop("driver install mysql --offline").exits(2).says(&["--accept-license"]);
    sandbox.typehop("plugin remove uuid").succeeds().says(&["`uuid` (built in) is used in its place"]);
}

#[test]
fn an_install_says_which_version_it_replaces_and_warns_of_a_downgrade() {
    let sandbox = Sandbox::new();
    let install = |version: &str| {
        sandbox.write("house/plugin.toml", format!("id = \"house\"\nversion = \"{version}\""));
        sandbox.typehop("plugin install house").succeeds()
    };
    assert_eq!(install("1.9.0").stdout, "installed house 1.9.0\n");
    assert_eq!(install("1.10.0").prints(&["installed house 1.10.0, in place of 1.9.0"]).stderr, "");
    install("1.2.0").says(&["`house` was downgraded from 1.10.0 to 1.2.0"]);
}

#[test]
fn of_two_versions_in_one_folder_the_higher_is_used_and_that_is_said() {
    let mut sandbox = Sandbox::new();
    let put = |sandbox: &Sandbox, folder: &str, version: &str, column_type: &str| {
        let manifest = format!("id = \"house\"\nversion = \"{version}\"\n{}", json_as(column_type));
        sandbox.write(format!("{folder}/house-{version}/plugin.toml"), manifest);
    };
    for (version, column_type) in [("1.0.0", "VARCHAR"), ("1.10.0", "JSON"), ("1.9.0", "TEXT")] {
        put(&sandbox, "home/plugins", version, column_type);
    }
    assert_eq!(in_use(&sandbox), ["house 1.10.0 ok"]);
    let written = sandbox.typehop("type write --dialect postgresql JSON").succeeds();
    written.prints(&["JSON\n"]).says(&["version 1.10.0 of plugin `house`", "and not 1.9.0", "and not 1.0.0"]);
    sandbox.typehop("plugin list").succeeds().prints(&["overrides the plugin house 1.9.0 in"]);
    let mut watching = Running::start(&sandbox, &["type", "batch", "--watch"]);
    assert_eq!(watching.ask(&write_json("postgresql"))["column_type"], "JSON");

    put(&sandbox, "first", "0.1.0", "BPCHAR");
    let first = sandbox.path("first");
    assert_eq!(sandbox.set("TYPEHOP_PLUGIN_FOLDERS", first).written("postgresql", "JSON"), "BPCHAR");
}

#[test]
fn a_dialects_name_finds_its_plugin_but_does_not_disable_it() {
    let sandbox = Sandbox::new();
    sandbox.typehop("plugin check clickhouse").succeeds().prints(&["warehouses: ok"]);
    assert_eq!(sandbox.typehop("plugin show ClickHouse --json").succeeds().json()["id"], "warehouses");
    sandbox.typehop("plugin disable clickhouse").exits(1).says(&["is a part of the plugin `warehouses`"]);
}
