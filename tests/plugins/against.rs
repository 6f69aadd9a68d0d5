//! `plugin check --against`, on real servers.

use typehop_test_support::{Database, Mariadb, Mysql, Postgresql, Sandbox, Sqlite};

const LIAR: &str = r#"
id = "liar"

[[dialect]]
id = "LIAR"
extends = "POSTGRESQL"
without = ["*"]
native = [
    { name = "SMALLINT", domain = { kind = "integer", bits = 16 } },
    { name = "INTEGER", domain = { kind = "integer", bits = 64 } },
    { name = "TEXT", domain = { kind = "text" } },
    { name = "REAL", domain = { kind = "float", bits = 64 } },
    { name = "JSONB", domain = { kind = "json", without = ["nul"] } },
    { name = "HUGEINT", domain = { kind = "integer", bits = 128 } },
]
"#;

#[test]
fn each_false_claim_is_reported_and_no_table_is_left() {
    let (sandbox, server) = (Sandbox::new(), Postgresql::new());
    server.sql("CREATE TABLE mine (n int)");
    sandbox.write("liar/plugin.toml", LIAR);
    let report = sandbox.run(&["plugin", "check", "liar", "--json", "--against", server.url()]).exits(1).json();
    let claims = report["against"]["false_claims"].as_array().unwrap();
    for (column_type, value, outcome) in [
        ("INTEGER", Some("9223372036854775807"), "is refused"),
        ("TEXT", Some(r"'a\0b'"), "is refused"),
        ("REAL", Some("1.0000000000000002"), ""),
        ("JSONB", Some(r#"'{"a":1,"a":2}'"#), r#"came back as '{"a": 2}'"#),
        ("HUGEINT", None, "cannot be created"),
    ] {
        let found = claims.iter().find(|claim| claim["column_type"] == column_type && claim["value"].as_str() == value);
        assert!(
            found.is_some_and(|claim| claim["outcome"].as_str().unwrap().starts_with(outcome)),
            "{column_type}: {claims:#?}"
        );
    }
    assert!(claims.iter().all(|claim| claim["column_type"] != "SMALLINT"));
    assert_eq!(server.tables(), ["mine"]);
}

fn assert_true_to(plugin: &str, server: &impl Database) {
    let report =
        Sandbox::new().run(&["plugin", "check", plugin, "--json", "--against", server.url()]).succeeds().json();
    assert!(report["against"]["values"].as_u64() > Some(100), "{report}");
    assert!(server.tables().is_empty());
}

#[test]
fn postgresql_holds_what_its_dialect_claims() {
    assert_true_to("postgresql", &Postgresql::new());
}

#[test]
fn mariadb_holds_what_its_dialect_claims() {
    assert_true_to("mysql", &Mariadb::new());
}

#[test]
fn sqlite_holds_what_its_dialect_claims() {
    assert_true_to("sqlite", &Sqlite::new());
}

#[test]
fn a_value_type_is_tried_with_its_samples() {
    let tried = |plugin, server: &dyn Database, name: &str| {
        let report =
            Sandbox::new().run(&["plugin", "check", plugin, "--json", "--against", server.url()]).succeeds().json();
        !report["against"]["untried"].as_array().unwrap().contains(&name.into())
    };
    assert!(tried("vector", &Postgresql::newest(), "HALFVEC"));
    assert!(tried("vector", &Mysql::new(), "VECTOR"));
    assert!(tried("geometry", &Postgresql::new(), "GEOGRAPHY"));
    assert!(!tried("geometry", &Postgresql::newest(), "GEOGRAPHY"));

    let sandbox = Sandbox::new();
    sandbox.write(
        "mac/plugin.toml",
        r#"id = "mac"
           [[value_type]]
           name = "Mac"
           samples = ["08:00:2b:01:02:03", "08-00-2B-01-02-04"]
           storage = [{ dialect = "POSTGRESQL", native = [{ name = "MACADDR", domain = { kind = "custom", name = "mac" } }] }]"#,
    );
    let check = sandbox.run(&["plugin", "check", "mac", "--against", Postgresql::new().url()]).exits(1);
    check.prints(&["1 false claim", "'08-00-2B-01-02-04' came back as '08:00:2b:01:02:04'"]);
}

#[test]
fn a_connection_that_may_not_create_tables_is_one_error() {
    let (sandbox, server) = (Sandbox::new(), Postgresql::new());
    let check = ["plugin", "check", "postgresql", "--against", server.url(), "--target-schema", "absent"];
    sandbox.run(&check).exits(1).says(&["cannot create a scratch table"]);
}
