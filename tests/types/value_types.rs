//! Value types with sizes, limits, casts and storage.

use std::fs;

use serde_json::json;
use typehop_test_support::{Database, Postgresql, Sandbox, Sqlite, plugins, repository};

use crate::{add_plugin, assert_answers, map, read, with, write};

#[test]
fn vectors_and_shapes_keep_their_sizes() {
    let on = |request, version| with(request, "server_version", json!(version));
    assert_answers(
        &Sandbox::new(),
        &[
            (read("postgresql", "vector(3)"), "Vector(3,-1)"),
            (write("postgresql", "Vector", 3, -1), "VECTOR(3) exact"),
            (write("postgresql", "Vector", 16_001, -1), "REAL[] exact"),
            (write("mariadb", "Vector", -1, -1), "LONGTEXT text"),
            (map("mysql", "postgresql", "vector(3)"), "VECTOR(3) checked"),
            (map("mysql", "postgresql", "vector(16383)"), "VECTOR checked"),
            (map("postgresql", "duckdb", "vector(3)"), "FLOAT[] exact"),
            (map("postgresql", "sqlite", "vector(3)"), "TEXT text"),
            (on(map("postgresql", "mysql", "vector(3)"), "8.4"), "LONGTEXT text"),
            (map("postgresql", "singlestore", "vector(3)"), "LONGTEXT text"),
            (map("postgresql", "mysql", "geometry(Point, 4326)"), "POINT SRID 4326 checked"),
            (on(map("postgresql", "mysql", "geometry(Point,4326)"), "5.7"), "POINT checked"),
            (map("postgresql", "mariadb", "geometry(Polygon,900913)"), "POLYGON checked"),
            (map("postgresql", "mysql", "geometry(PointZ,4326)"), "LONGTEXT text"),
            (map("mysql", "mariadb", "POINT SRID 4326"), "POINT REF_SYSTEM_ID=4326 exact"),
            (map("mariadb", "postgresql", "POINT REF_SYSTEM_ID=4326"), "GEOMETRY(Point,4326) checked"),
            (map("mysql", "postgresql", "GEOMETRY"), "GEOMETRY exact"),
            (map("postgresql", "mssql", "geometry"), "NVARCHAR(MAX) text"),
        ],
    );
    let read = |column_type| Sandbox::new().run(&["type", "read", "-d", "postgresql", column_type]).exits(2);
    read("geometry(Pointy)").says(&["must be a shape"]);
    read("vector(16001)").says(&["at most 16000"]);
}

#[test]
fn the_manuals_value_type_has_a_size_a_cast_and_a_prerequisite() {
    let page = fs::read_to_string(repository().join("docs/value-types.md")).unwrap();
    let manifest = page.split("```").find_map(|block| block.strip_prefix("toml\n")).unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("home/plugins/embedding/plugin.toml", manifest);
    sandbox.run(&["plugin", "check", "embedding", "--against", Postgresql::newest().url()]).succeeds();
    assert_answers(
        &sandbox,
        &[
            (read("postgresql", "VECTOR(3)"), "Embedding(3,-1)"),
            (write("postgresql", "Embedding", 3, -1), "VECTOR(3) exact"),
            (write("postgresql", "Embedding", 20_000, -1), "TEXT text"),
            (map("postgresql", "mysql", "VECTOR(3)"), "LONGTEXT text"),
        ],
    );

    let (source, target) = (Postgresql::newest(), Postgresql::newest());
    source.sql("CREATE TABLE t (v real[]); INSERT INTO t VALUES ('{1,2.5,-3}'), ('{1,2}')");
    target.sql("CREATE EXTENSION vector; CREATE TABLE t (v vector(3))");
    sandbox
        .run(&["copy", source.url(), target.url(), "--mode", "append", "--on-misfit", "reject", "--verify"])
        .succeeds();
    assert_eq!(target.lines("TABLE t"), ["[1,2.5,-3]"]);
}

#[test]
fn a_descendant_keeps_its_own_type_and_another_plugin_its_own_value_type() {
    let sandbox = Sandbox::new();
    let dialects = r#"
        [[dialect]]
        id = "OWN"
        extends = "MYSQL"
        native = [{ name = "VECTOR", domain = { kind = "text", length = 100 }, on_request = true }]
        [[dialect]]
        id = "NONE"
        extends = "POSTGRESQL"
        without = ["VECTOR", "ARRAY"]"#;
    add_plugin(&sandbox, "children", dialects);
    assert_answers(
        &sandbox,
        &[(read("own", "VECTOR"), "String(100,-1)"), (map("mysql", "none", "VECTOR(3)"), "TEXT text")],
    );

    sandbox.write("mine/plugin.toml", "id = \"mine\"\n[[value_type]]\nname = \"Geometry\"\nfallback_width = 99");
    sandbox.run(&["plugin", "install", "mine"]).succeeds();
    assert_answers(
        &sandbox,
        &[
            (write("postgresql", "Geometry", -1, -1), "VARCHAR(99) checked"),
            (read("mysql", "POINT SRID 4326"), "Binary(-1,-1)"),
        ],
    );
}

#[test]
fn a_type_that_nothing_lists_is_text_unless_it_is_a_slip() {
    let sandbox = Sandbox::new();
    assert_answers(
        &sandbox,
        &[
            (read("postgresql", "ltree"), "String(9999999,-1)"),
            (read("postgresql", "xid"), "String(9999999,-1)"),
            (map("postgresql", "mysql", "citext"), "LONGTEXT text"),
            (write("postgresql", "Fingerprint", 40, -1), "VARCHAR(40) checked"),
            (write("postgresql", "Fingerprint", -1, -1), "TEXT text"),
        ],
    );
    sandbox.run(&["type", "read", "-d", "postgresql", "ltree"]).succeeds().prints(&["no plugin knows"]);
    sandbox.run(&["type", "read", "-d", "postgresql", "timestampz"]).exits(2).says(&["did you mean `TIMESTAMPTZ`?"]);
}

#[test]
fn a_rule_on_a_counter_answers_a_case_and_a_copy_alike() {
    let sandbox = Sandbox::new();
    plugins::install("tests/fixtures/faulty", &sandbox.home().join("plugins"));
    let counted =
        with(with(write("counting", "Integer", 15, 0), "auto_increment", json!(true)), "key", json!("technical"));
    assert_answers(&sandbox, &[(counted, "BIGSERIAL exact")]);

    let (source, target) = (Sqlite::new(), Postgresql::new());
    source.sql(
        "CREATE TABLE parent (id INTEGER PRIMARY KEY AUTOINCREMENT); INSERT INTO parent VALUES (7);
         CREATE TABLE child (parent INTEGER REFERENCES parent)",
    );
    let script = sandbox.run(&["ddl", source.url(), "--to", "counting"]).succeeds();
    script.prints(&["id BIGSERIAL NOT NULL", "parent BIGINT"]);
    sandbox.run(&["copy", source.url(), target.url(), "--target-dialect", "counting"]).succeeds();
    assert_eq!(target.value("INSERT INTO parent DEFAULT VALUES RETURNING id"), "8");
}
