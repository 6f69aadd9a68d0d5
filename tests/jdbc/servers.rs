//! PostgreSQL and MariaDB through their JDBC drivers, against the native connectors.

use typehop_test_support::{Database, Mariadb, Postgresql, Sandbox};

use crate::{DUCKDB, H2, assert_same_rows, lines, mariadb_jdbc, pgjdbc};

pub const POSTGRESQL_TYPES: &str = r#"
    CREATE TYPE size AS ENUM ('s', 'it''s big');
    CREATE DOMAIN share AS numeric(5,4);
    CREATE TABLE t (id serial PRIMARY KEY, n numeric, f real, m money, b bit(3), c char(3) DEFAULT 'x', raw bytea, d date,
      at time, ts timestamptz(3), i interval, u uuid UNIQUE, j jsonb, a inet, e size, s share, p point, ints integer[],
      texts text[], days date[], blobs bytea[], flags boolean[], parent integer REFERENCES t ON DELETE CASCADE);
    INSERT INTO t VALUES
      (1, 'NaN', '-0', 92233720368547758.07, B'001', 'a', '\x00ff', '4714-11-24 BC', '24:00', 'infinity', '1 mon -2 days 00:00:00.000003',
       '123e4567-e89b-12d3-a456-426614174000', '{"n": 0.12345678901234567890123}', '192.0.2.7/24', 'it''s big', 0.5, '(1,2)',
       '{{1,NULL},{3,4}}', ARRAY['NULL', NULL, 'q"\', ''], '{1582-10-10,infinity,0002-01-01 BC}', ARRAY['\x00ff'::bytea], '{t,NULL}', NULL),
      (2, 1e-40, 'Infinity', -0.01, NULL, '', '', '1582-10-10', '00:00', '2024-11-03 01:30:00.123-05', '-1 second',
       NULL, 'null', NULL, NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, 1);
    INSERT INTO t (id, c) VALUES (3, NULL)"#;

#[test]
fn postgresql_is_described_and_copied_the_same_natively_and_through_pgjdbc() {
    let (mut sandbox, source, target) = (Sandbox::with_drivers(), Postgresql::new(), Postgresql::new());
    source.sql(POSTGRESQL_TYPES);
    let describe = |url: &str| Sandbox::with_drivers().run(&["describe", url, "--json"]).succeeds().json();
    assert_eq!(describe(&pgjdbc(&source)), describe(source.url()));
    sandbox.set("TZ", "America/New_York").run(&["copy", &pgjdbc(&source), &pgjdbc(&target)]).succeeds();
    assert_same_rows(&source, &target, &["t"]);
    sandbox.run(&["verify", &pgjdbc(&source), target.url()]).succeeds();
    sandbox
        .run(&["copy", &pgjdbc(&source), &pgjdbc(&target), "--query", "SELECT * FROM t -- all", "--into", "q"])
        .succeeds();
    assert_eq!(target.lines("SELECT * FROM q ORDER BY id"), source.lines("SELECT * FROM t ORDER BY id"));
    assert_ne!(
        sandbox.run(&["copy", &pgjdbc(&source), source.url(), "--mode", "append"]).says(&["itself"]).code,
        Some(0)
    );
}

#[test]
fn what_mariadbs_driver_would_change_arrives_as_it_was() {
    let (mut sandbox, source, target) = (Sandbox::with_drivers(), Mariadb::new(), Mariadb::new());
    source.sql(
        "SET sql_mode = '', time_zone = '+00:00';
         CREATE TABLE t (id int PRIMARY KEY, flag tinyint(1), u bigint unsigned, f float, d date, dt datetime(6),
           ts timestamp(6) NULL, span time, y year, s set('a', 'b'), b bit(10));
         INSERT INTO t VALUES
           (1, 5, 18446744073709551615, 16777215, '0000-00-00', '2024-03-10 02:30:00.5', '2024-11-03 05:30:00', '-838:59:59', 0, '', 5),
           (2, NULL, 0, 0.1, '2024-05-00', '0000-00-00 00:00:00', NULL, '25:00:00', 2155, 'a,b', NULL)",
    );
    sandbox.set("TZ", "America/New_York");
    sandbox.run(&["copy", &mariadb_jdbc(&source, "test"), &mariadb_jdbc(&target, "test")]).succeeds();
    assert_same_rows(&source, &target, &["(SELECT id, flag, u, f * 1e0, d, dt, ts, span, y, s, b + 0 FROM t) q"]);
}

#[test]
fn a_generic_connection_takes_a_driver_class_and_a_dialect() {
    let sandbox = Sandbox::with_drivers();
    sandbox.write("t.csv", "Id,note\n1,a\n");
    let generic = ["--target-driver-class", "org.h2.Driver", "--target-dialect", "generic", "--upper-case"];
    let plan = sandbox.run(&[&["copy", "t.csv", H2, "--dry-run"], &generic[..]].concat()).succeeds();
    assert!(plan.stdout.contains("CREATE TABLE T") && plan.stdout.contains("NOTE"), "{}", plan.stdout);
    sandbox.run(&[&["copy", "t.csv", H2], &generic[..]].concat()).succeeds();
    assert_eq!(lines(&sandbox, H2, "SELECT id, note FROM t"), ["1,a"]);
    sandbox.run(&["describe", H2, "--source-driver-class", "org.postgresql.Driver"]).exits(3).says(&["takes this URL"]);
}

#[test]
fn a_preferred_schema_holds_for_tables_and_queries() {
    let (sandbox, database) = (Sandbox::with_drivers(), Postgresql::new());
    database
        .sql("CREATE SCHEMA a; CREATE SCHEMA b; CREATE TABLE a.t AS SELECT 1 AS n; CREATE TABLE t AS SELECT 2 AS n");
    let url = pgjdbc(&database);
    let copy = ["copy", &url, &url, "--source-schema", "a", "--target-schema", "b"];
    sandbox.run(&copy).succeeds();
    sandbox.run(&[&copy[..], &["--query", "SELECT n FROM t", "--into", "q"]].concat()).succeeds();
    assert_eq!(database.lines("SELECT n FROM b.t UNION ALL SELECT n FROM b.q"), ["1", "1"]);
}

#[test]
fn a_child_dialect_adds_to_its_parents_session_over_jdbc_and_natively() {
    let (sandbox, source) = (Sandbox::with_drivers(), Mariadb::new());
    source.sql("CREATE TABLE t (small TINYINT(1)); INSERT INTO t VALUES (5)");
    let manifest = r#"
        id = "children"
        [[dialect]]
        id = "WITH_SETUP"
        extends = "MARIADB"
        session = { setup = ["SET @mine = 'own'"] }
        [[dialect]]
        id = "WITH_CLASS"
        extends = "WITH_SETUP"
        url = { driver_class = "org.mariadb.jdbc.Driver" }
        [[dialect]]
        id = "AFRESH"
        extends = "WITH_SETUP"
        session = { setup = ["", "SET @other = 1"] }
    "#;
    sandbox.write("home/plugins/children/plugin.toml", manifest);
    let query = "SELECT small, coalesce(CAST(@mine AS CHAR), 'unset') AS mine FROM t";
    for url in [mariadb_jdbc(&source, "test"), source.url().into()] {
        for (dialect, row) in [("with_setup", "5,own"), ("with_class", "5,own"), ("afresh", "5,unset")] {
            let copied = sandbox.run(&["copy", &url, "-", "--query", query, "--source-dialect", dialect]).succeeds();
            assert_eq!(copied.stdout, format!("small,mine\n{row}\n"), "{dialect} by {url}");
        }
    }
}

#[test]
fn vectors_and_shapes_cross_the_drivers_unchanged() {
    let sandbox = Sandbox::with_drivers();
    let vectors = "CREATE EXTENSION vector; CREATE TABLE t (id int, v vector(3));
        INSERT INTO t VALUES (1, '[1,-2.5,1e-40]'), (2, NULL), (3, '[2,2,2]')";
    let shapes = "CREATE EXTENSION postgis; CREATE TABLE t (id int, g geometry(Point,4326));
        INSERT INTO t VALUES (1, 'SRID=4326;POINT(174.7633 -36.8485)'), (2, NULL)";
    for (postgresql, script) in [(Postgresql::newest as fn() -> _, vectors), (Postgresql::new, shapes)] {
        let (source, middle, back) = (postgresql(), Mariadb::newest(), postgresql());
        source.sql(script);
        sandbox.run(&["copy", &pgjdbc(&source), &mariadb_jdbc(&middle, "test")]).succeeds();
        sandbox.run(&["verify", source.url(), middle.url()]).succeeds();
        sandbox.run(&["copy", &mariadb_jdbc(&middle, "test"), &pgjdbc(&back)]).succeeds();
        assert_same_rows(&source, &back, &["t"]);
    }

    let source = Postgresql::newest();
    source.sql(vectors);
    for url in [H2, DUCKDB] {
        sandbox.run(&["copy", source.url(), url, "--verify"]).succeeds();
        assert_eq!(lines(&sandbox, url, r#"SELECT "v"[2] FROM "t" WHERE "id" = 1"#), ["-2.5"]);
    }
}

#[test]
fn views_and_sequences_arrive_through_a_driver_too() {
    let script = "CREATE SEQUENCE s START WITH 7; CREATE TABLE t (id int DEFAULT nextval('s'));
        CREATE VIEW v AS SELECT id FROM t";
    let check = |(source, from): (&dyn Database, String), (target, to): (&dyn Database, String), script: &str| {
        source.sql(script);
        Sandbox::with_drivers().run(&["copy", &from, &to, "--strict"]).succeeds();
        assert_eq!(target.value("INSERT INTO t VALUES (DEFAULT); SELECT id FROM v"), "7");
    };
    let (source, target) = (Postgresql::new(), Postgresql::new());
    check((&source, pgjdbc(&source)), (&target, pgjdbc(&target)), script);
    let (source, target) = (Mariadb::new(), Mariadb::new());
    let [from, to] = [&source, &target].map(|database| mariadb_jdbc(database, "test"));
    check((&source, from), (&target, to), &script.replace("'s'", "s"));
}
