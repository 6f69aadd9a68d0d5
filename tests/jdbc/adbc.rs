//! DuckDB and PostgreSQL through their ADBC drivers.

use serde_json::json;
use typehop_test_support::{Database, Duckdb, Embedded, Postgresql, Sandbox};

use crate::assert_same_rows;
use crate::servers::POSTGRESQL_TYPES;

fn adbc(database: &Postgresql) -> String {
    format!("adbc:{}", database.url())
}

#[test]
fn duckdb_keeps_its_own_types_with_no_java() {
    let (mut sandbox, source, target) = (Sandbox::with_adbc(), Duckdb::new(), Duckdb::new());
    source.sql(
        r#"CREATE TABLE t AS SELECT 1 AS id, 18446744073709551615::UBIGINT a,
          '-170141183460469231731687303715884105728'::HUGEINT b, '340282366920938463463374607431768211455'::UHUGEINT c,
          '1234567890123456789012345678901234567890123'::BIGNUM d, 'infinity'::DATE e, '0002-01-01 (BC)'::DATE f,
          '24:00'::TIME g, '01:02:03+05:45'::TIMETZ h, '2024-03-10 02:30:00.000000004'::TIMESTAMP_NS i,
          '1500-01-01 01:00:00+01'::TIMESTAMPTZ j, '14 months -3 days 2562047788 hours'::INTERVAL k, '0010'::BIT l,
          'it''s'::ENUM('a', 'it''s') m, [[1, NULL], []] n, ['NULL', NULL, 'a,''b"'] o, [['\x00\xFF'::BLOB]] p,
          [12345678901234567890.123::DECIMAL(38,3)] q, ['1582-10-10 01:02:03.5', 'infinity']::TIMESTAMP[] r,
          {a: 1, b: 'x'} s, MAP {'k': 1} u, 'nan'::FLOAT v, '-0.0'::DOUBLE w, uuid() x, '{"a": 1.10}'::JSON y,
          '\x00'::BLOB z, ['-inf', '0.1']::DOUBLE[] za, 255::UTINYINT zb, '2024-01-01 00:00:01'::TIMESTAMP_S zc;
        INSERT INTO t (id) VALUES (2)"#,
    );
    sandbox.set("JAVA_HOME", "/nowhere").set("TZ", "Asia/Kathmandu");
    sandbox.run(&["copy", source.url(), target.url(), "--verify"]).succeeds();
    assert_same_rows(&source, &target, &["t", "(DESCRIBE t)"]);
}

#[test]
fn each_driver_holds_what_its_dialect_claims() {
    let (sandbox, duckdb, postgresql) = (Sandbox::with_adbc(), Duckdb::new(), Postgresql::new());
    sandbox.run(&["plugin", "check", "embedded", "--against", duckdb.url()]).succeeds();
    sandbox.run(&["plugin", "check", "postgresql", "--against", &adbc(&postgresql)]).succeeds();
}

#[test]
fn postgresql_is_described_and_copied_the_same_natively_and_through_adbc() {
    let (sandbox, source, target) = (Sandbox::with_adbc(), Postgresql::new(), Postgresql::new());
    source.sql(POSTGRESQL_TYPES);
    source.sql("ALTER TABLE t ADD o oid DEFAULT 4294967295, ADD shifted int[] DEFAULT '[0:1]={1,2}'");
    let describe = |url: &str| sandbox.run(&["describe", url, "--json"]).succeeds().json();
    assert_eq!(describe(&adbc(&source)), describe(source.url()));
    sandbox.run(&["copy", &adbc(&source), &adbc(&target), "--verify"]).succeeds();
    sandbox.run(&["copy", &adbc(&source), &adbc(&target), "--mode", "replace"]).succeeds();
    assert_same_rows(&source, &target, &["t"]);
    sandbox
        .run(&[
            "copy",
            &adbc(&source),
            target.url(),
            "--query",
            "SELECT id, n, d, ts, u, ints, raw FROM t",
            "--into",
            "q",
        ])
        .succeeds();
    assert_eq!(
        target.lines("TABLE q ORDER BY id"),
        source.lines("SELECT id, n, d, ts, u, ints, raw FROM t ORDER BY id")
    );
}

#[test]
fn rows_go_by_their_columns_names_and_one_that_breaks_a_key_fails_them_all() {
    let (sandbox, target) = (Sandbox::with_adbc(), Duckdb::new());
    target.sql("CREATE TABLE t (b int, twice int AS (a * 2), a int PRIMARY KEY, kept text DEFAULT 'd'); INSERT INTO t (a) VALUES (1)");
    let append = |rows: &str| {
        sandbox.write("t.csv", rows);
        sandbox.run(&["copy", "t.csv", target.url(), "--mode", "append"])
    };
    append("a,b\n2,20\n1,10\n").exits(4).says(&["Duplicate key"]);
    append("a,b\n3,30\n").succeeds();
    assert_eq!(target.lines("FROM t ORDER BY a"), ["NULL|2|1|d", "30|6|3|d"]);
    assert_eq!(target.tables(), ["t"]);
}

#[test]
fn a_value_that_arrow_lacks_may_come_late_in_a_table() {
    let (sandbox, source, target) = (Sandbox::with_adbc(), Postgresql::new(), Duckdb::new());
    source.sql(
        "CREATE TABLE t AS SELECT n, CASE n WHEN 9000 THEN 'infinity' ELSE date '2000-01-01' + n END AS day
         FROM generate_series(1, 20000) n",
    );
    sandbox.run(&["copy", source.url(), target.url()]).succeeds();
    assert_same_rows(&source, &target, &["t"]);
}

#[test]
fn a_dialect_that_only_names_a_driver_gets_its_catalog_from_it() {
    let (sandbox, source) = (Sandbox::with_adbc(), Postgresql::new());
    let manifest = "id = \"bare\"\n[[dialect]]\nid = \"BARE\"\nextends = \"POSTGRESQL\"\nserver.protocol = \"\"\nserver.queries.version = \"\"";
    sandbox.write("home/plugins/bare/plugin.toml", manifest);
    source.sql(
        "CREATE TABLE a_b (id int PRIMARY KEY, day date UNIQUE); CREATE TABLE child (other int PRIMARY KEY, a int REFERENCES a_b);
         INSERT INTO a_b VALUES (1, 'infinity'); INSERT INTO child VALUES (2, 1)",
    );
    let target = Postgresql::new();
    let url = adbc(&source).replace("postgresql:", "bare:");
    sandbox.run(&["copy", &url, target.url(), "--source-dialect", "bare"]).succeeds();
    assert_same_rows(&source, &target, &["a_b", "child"]);
    let keys =
        "SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = 'public'::regnamespace ORDER BY 1";
    assert_eq!(target.lines(keys), source.lines(keys));
}

#[test]
fn a_driver_is_found_by_its_path_and_a_missing_one_says_where_it_was_sought() {
    let (mut sandbox, target) = (Sandbox::new(), Duckdb::new());
    sandbox.set("XDG_CONFIG_HOME", "config").write("t.csv", "a\n1\n");
    sandbox.run(&["copy", "t.csv", target.url()]).exits(3).says(&["duckdb.toml", "config/adbc/drivers", "driver=PATH"]);
    sandbox.run(&["copy", "t.csv", "adbc:oracle://db"]).exits(2).says(&["names no ADBC driver", "snowflake"]);
    let option = format!("driver={}", Duckdb::library().display());
    sandbox.run(&["copy", "t.csv", "adbc:duckdb:new.duckdb", "--target-option", &option, "--dry-run"]).succeeds();
    assert!(!sandbox.path("new.duckdb").exists());
    sandbox.run(&["copy", "t.csv", target.url(), "--target-option", &option]).succeeds();
    assert_eq!(target.value("FROM t"), "1");
}

#[test]
fn a_password_reaches_the_driver_and_no_message() {
    let (mut sandbox, source) = (Sandbox::with_adbc(), Postgresql::new());
    source.sql("CREATE ROLE arrow LOGIN PASSWORD 'p%40 s@/s'; CREATE TABLE t (a int); GRANT SELECT ON t TO arrow");
    let url = adbc(&source).replace("test@", "arrow@");
    sandbox.set("TYPEHOP_SOURCE_PASSWORD", "p%40 s@/s").run(&["describe", &url]).succeeds();
    let refused = Sandbox::with_adbc().run(&["describe", &url.replace("arrow@", "arrow:hunter2@"), "-v"]).exits(1);
    assert!(!refused.says(&["check the user name"]).stderr.contains("hunter2"));
}

#[test]
fn many_duckdb_tables_are_described_by_as_few_queries_as_some() {
    let script = |count| {
        let table = |n| format!("CREATE TABLE t{n} (id int PRIMARY KEY, p int REFERENCES t0 (id), n{n} int UNIQUE);");
        format!("CREATE TABLE t0 (id int PRIMARY KEY); {}", String::from_iter((1..count).map(table)))
    };
    let (few, many, by_jdbc) = (Duckdb::new(), Duckdb::new(), Embedded::duckdb());
    few.sql(&script(10));
    many.sql(&script(60));
    by_jdbc.sql(&script(60));
    let [few, many] =
        [few, many].map(|database| Sandbox::with_adbc().run(&["describe", database.url(), "--json", "-v"]).succeeds());
    let queries = |log: &str| log.matches("asking for listed_").count();
    assert!(queries(&few.stderr) > 0);
    assert_eq!(queries(&few.stderr), queries(&many.stderr));
    let tables = many.json()["tables"].clone();
    assert_eq!(tables[59]["primary_key"], json!(["id"]));
    assert_eq!(Sandbox::with_drivers().run(&["describe", by_jdbc.url(), "--json"]).succeeds().json()["tables"], tables);
}

#[test]
fn duckdb_keeps_what_its_own_casts_would_change() {
    let (sandbox, source, target) = (Sandbox::with_adbc(), Duckdb::new(), Duckdb::new());
    source.sql(
        r#"CREATE TABLE t (id int PRIMARY KEY, u int UNIQUE, s STRUCT(g JSON, "a JSON," BIT, n BIGNUM), m MAP(VARCHAR, JSON), g GEOMETRY);
        INSERT INTO t VALUES (1, 1, ('{"n":0.12345678901234567890123}', '01', 5), MAP {'k': 'null'}, 'POINT(1.5e-10 1e20)'),
          (2, 2, ('null', NULL, NULL), NULL, NULL)"#,
    );
    for mode in ["create", "replace"] {
        sandbox.run(&["copy", source.url(), target.url(), "--verify", "--mode", mode]).succeeds();
    }
    assert_same_rows(&source, &target, &["t", "(SELECT id, s.g IS NULL, m['k'] IS NULL, hex(ST_AsWKB(g)) FROM t)"]);
}

#[test]
fn duckdbs_collations_and_comments_are_not_dropped_in_silence() {
    let (sandbox, source, target) = (Sandbox::with_adbc(), Duckdb::new(), Postgresql::new());
    source.sql(r#"CREATE TABLE t (a VARCHAR, "b c" VARCHAR NOT NULL COLLATE nocase); COMMENT ON TABLE t IS 'kept'"#);
    sandbox.run(&["copy", source.url(), target.url()]).succeeds().says(&["b c", "nocase"]);
    assert_eq!(target.value("SELECT obj_description('t'::regclass)"), "kept");
}

#[test]
fn postgresqls_arrays_and_bits_cross_whatever_the_servers_settings() {
    let (sandbox, source, target) = (Sandbox::with_adbc(), Postgresql::new(), Postgresql::new());
    source.sql(&format!("ALTER DATABASE {} SET bytea_output = escape", source.name()));
    source.sql("CREATE TABLE t AS SELECT array['1234'::bytea, '\\xff00'] b, array['ab']::char(4)[] c");
    sandbox.run(&["copy", &adbc(&source), "t.jsonl", "--table", "t"]).succeeds();
    let row: serde_json::Value = serde_json::from_slice(&std::fs::read(sandbox.path("t.jsonl")).unwrap()).unwrap();
    assert_eq!(row, json!({"b": ["31323334", "ff00"], "c": ["ab  "]}));
    let query = "SELECT B'1010' v, array[B'0110'] w";
    sandbox.run(&["copy", &adbc(&source), &adbc(&target), "--query", query, "--into", "q"]).succeeds();
    assert_eq!(target.lines("SELECT * FROM q"), ["1010|{0110}"]);
}
