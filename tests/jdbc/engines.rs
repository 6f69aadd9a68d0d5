//! H2, HSQLDB, Derby and DuckDB.

use std::fs;

use serde_json::{Value, json};
use typehop_test_support::{Database, Mariadb, Postgresql, Sandbox, Sqlite};

use crate::{DERBY, DUCKDB, H2, HSQLDB, assert_same_rows, lines};

/// The times are one that New York skips, one that it repeats, and days on which the Julian calendar differs.
const LIBRARY: &str = "
    CREATE TABLE member (id INTEGER PRIMARY KEY, name VARCHAR(40) NOT NULL, born DATE, sponsor INTEGER REFERENCES member (id));
    CREATE TABLE loan (member INTEGER NOT NULL REFERENCES member (id), copy INTEGER NOT NULL, due TIMESTAMP, fine NUMERIC(8,2),
      note TEXT, PRIMARY KEY (member, copy));
    CREATE INDEX loan_due ON loan (due);
    INSERT INTO member VALUES (1, 'Zoë O''Neil 😀', '0001-01-01', NULL), (2, '', '1500-02-28', 1), (3, 'trail  ', NULL, 2);
    INSERT INTO loan VALUES (1, 1, '2024-03-10 02:30:00', 0.01, 'a;b'), (1, 2, '2024-11-03 01:30:00.123456', 999999.99, NULL),
      (2, 1, '1000-06-15 23:59:59', NULL, ''), (3, 1, '9999-12-31 23:59:59', -1.25, '日本語');
    WITH RECURSIVE n (i) AS (SELECT 10 UNION ALL SELECT i + 1 FROM n WHERE i < 500)
      INSERT INTO loan SELECT 3, i, '1969-12-31 23:59:59', i, 'row ' || i FROM n";

#[test]
fn a_database_passes_through_every_engine_and_two_time_zones_unchanged() {
    let (mut sandbox, start, end, expected) =
        (Sandbox::with_drivers(), Sqlite::new(), Postgresql::new(), Postgresql::new());
    start.sql(LIBRARY);
    expected.sql(LIBRARY);
    let stops = [start.url(), H2, DUCKDB, HSQLDB, DERBY, end.url()];
    // Each database is written in one zone and read in the other, so that no shift can cancel out.
    for (hop, zone) in stops.windows(2).zip(["America/New_York", "Asia/Kathmandu"].into_iter().cycle()) {
        sandbox.set("TZ", zone).run(&["copy", hop[0], hop[1]]).succeeds();
    }
    assert_same_rows(&expected, &end, &["member", "loan"]);
    assert!(end.value("SELECT pg_get_indexdef('loan_due'::regclass)").ends_with("(due)"));
    // What the engines themselves hold, and not only what their drivers give back.
    for url in [HSQLDB, DERBY] {
        let query =
            r#"SELECT YEAR("born") AS y, MONTH("born") AS m, DAY("born") AS d FROM "member" WHERE "id" < 3 ORDER BY 1"#;
        assert_eq!(lines(&sandbox, url, query), ["1,1,1", "1500,2,28"], "{url}");
    }
    assert!(!sandbox.path("derby.log").exists() && !sandbox.path("hsqldb.lck").exists());
}

/// Each case is a type, a literal and the value's text form. It is copied within the dialect, and read from the copy.
fn keeps_its_own_types(memory: &str, file: &str, cases: &[(&str, &str, &str)]) {
    let sandbox = Sandbox::with_drivers();
    let columns: Vec<_> = cases.iter().enumerate().map(|(index, case)| format!("\"c{index}\" {}", case.0)).collect();
    let literals: Vec<_> = cases.iter().map(|case| case.1).collect();
    let script = format!(
        r#"CREATE TABLE "t" ({}); INSERT INTO "t" VALUES ({}); INSERT INTO "t" ("c0") VALUES (NULL)"#,
        columns.join(", "),
        literals.join(", ")
    );
    sandbox.run(&["copy", memory, file, "--source-connect-sql", &script, "--verify"]).succeeds();
    sandbox.run(&["copy", file, "t.jsonl"]).succeeds();
    let rows = fs::read_to_string(sandbox.path("t.jsonl")).unwrap();
    let mut rows: Vec<&str> = rows.lines().collect();
    rows.sort_by_key(|row| row.contains(r#""c0":null"#));
    let expected: Vec<_> = cases.iter().enumerate().map(|(index, case)| format!("\"c{index}\":{}", case.2)).collect();
    assert_eq!(rows[0], format!("{{{}}}", expected.join(",")));
    let nulls: Value = serde_json::from_str(rows[1]).unwrap();
    assert!(nulls.as_object().unwrap().values().all(Value::is_null), "{nulls}");
}

#[test]
#[rustfmt::skip]
fn h2_keeps_its_own_types() {
    keeps_its_own_types("jdbc:h2:mem:", H2, &[
        ("NUMERIC(50,10)", "1234567890123456789012345678901234567890.0000000001", "1234567890123456789012345678901234567890.0000000001"),
        ("DECFLOAT", "1.5e30", "1500000000000000000000000000000"),
        ("REAL", "0.1", "0.1"),
        ("CLOB", r"U&'a\0000b'", r#""a\u0000b""#),
        ("BLOB", "X'00ff'", r#""00ff""#),
        ("DATE", "DATE '1582-10-10'", r#""1582-10-10""#),
        ("TIME(9) WITH TIME ZONE", "'01:02:03.000000004+05:45'", r#""01:02:03.000000004+05:45""#),
        ("TIMESTAMP(9) WITH TIME ZONE", "'-0001-01-01 01:02:03.000000004-03:30'", r#""-0001-01-01 01:02:03.000000004-03:30""#),
        ("INTERVAL DAY(3) TO SECOND", "'-100 02:03:04.5'", r#""P-100DT-2H-3M-4.5S""#),
        ("INTERVAL YEAR TO MONTH", "'1-2'", r#""P1Y2M""#),
        ("UUID", "'123e4567-e89b-12d3-a456-426614174000'", r#""123e4567-e89b-12d3-a456-426614174000""#),
        ("JSON", r#"JSON '{"n":12345678901234567890123}'"#, r#"{"n":12345678901234567890123}"#),
        ("ENUM('a','it''s')", "'it''s'", r#""it's""#),
        ("INTEGER ARRAY ARRAY", "ARRAY[ARRAY[1, NULL], ARRAY[2]]", "[[1,null],[2]]"),
        ("DATE ARRAY", "ARRAY[DATE '1582-10-10']", r#"["1582-10-10"]"#),
        ("GEOMETRY", "'POINT (1 2)'", r#""POINT (1 2)""#),
    ]);
}

#[test]
#[rustfmt::skip]
fn hsqldb_keeps_its_own_types() {
    keeps_its_own_types("jdbc:hsqldb:mem:a", HSQLDB, &[
        ("TINYINT", "-128", "-128"),
        ("BIT(3)", "B'001'", r#""001""#),
        ("CLOB", "'é'", r#""é""#),
        ("BLOB", "X'00ff'", r#""00ff""#),
        ("TIME(9)", "TIME '01:02:03.000000004'", r#""01:02:03.000000004""#),
        ("TIME WITH TIME ZONE", "TIME '01:02:03+05:45'", r#""01:02:03+05:45""#),
        ("TIMESTAMP(9)", "TIMESTAMP '1000-01-01 01:02:03.000000004'", r#""1000-01-01 01:02:03.000000004""#),
        ("TIMESTAMP WITH TIME ZONE", "TIMESTAMP '2024-03-10 02:30:00.5-03:30'", r#""2024-03-10 02:30:00.5-03:30""#),
        ("INTERVAL DAY(3) TO SECOND", "INTERVAL '-100 02:03:04.5' DAY(3) TO SECOND", r#""P-100DT-2H-3M-4.5S""#),
        ("UUID", "'123e4567-e89b-12d3-a456-426614174000'", r#""123e4567-e89b-12d3-a456-426614174000""#),
        ("VARCHAR(4) ARRAY", "ARRAY['NULL', NULL]", r#"["NULL",null]"#),
    ]);
}

#[test]
#[rustfmt::skip]
fn derby_keeps_its_own_types() {
    keeps_its_own_types("jdbc:derby:memory:a;create=true", DERBY, &[
        ("DECIMAL(31,31)", ".0000000000000000000000000000001", "0.0000000000000000000000000000001"),
        ("BOOLEAN", "TRUE", "true"),
        ("LONG VARCHAR", "'a '", r#""a ""#),
        ("CLOB", "'é'", r#""é""#),
        ("CHAR(2) FOR BIT DATA", "X'00ff'", r#""00ff""#),
        ("BLOB", "CAST(X'00ff' AS BLOB)", r#""00ff""#),
        ("TIME", "'23:59:59'", r#""23:59:59""#),
        ("TIMESTAMP", "'1000-01-01 01:02:03.000000004'", r#""1000-01-01 01:02:03.000000004""#),
        ("XML", "XMLPARSE(DOCUMENT '<a>b</a>' PRESERVE WHITESPACE)", r#""<a>b</a>""#),
    ]);
}

#[test]
#[rustfmt::skip]
fn duckdb_keeps_its_own_types() {
    keeps_its_own_types("jdbc:duckdb:", DUCKDB, &[
        ("UBIGINT", "18446744073709551615", "18446744073709551615"),
        ("HUGEINT", "'-170141183460469231731687303715884105728'", "-170141183460469231731687303715884105728"),
        ("UHUGEINT", "'340282366920938463463374607431768211455'", "340282366920938463463374607431768211455"),
        ("BIGNUM", "'1234567890123456789012345678901234567890123'", "1234567890123456789012345678901234567890123"),
        ("DATE", "'infinity'", r#""infinity""#),
        ("DATE", "'0002-01-01 (BC)'", r#""-0001-01-01""#),
        ("TIME", "'24:00:00'", r#""24:00:00""#),
        ("TIMETZ", "'01:02:03+05:45'", r#""01:02:03+05:45""#),
        ("TIMESTAMP_NS", "'2024-03-10 02:30:00.000000004'", r#""2024-03-10 02:30:00.000000004""#),
        ("TIMESTAMPTZ", "'1500-01-01 01:00:00+01'", r#""1500-01-01 00:00:00+00:00""#),
        ("INTERVAL", "'14 months -3 days 7 microseconds'", r#""P1Y2M-3DT0.000007S""#),
        ("BIT", "'0010'", r#""0010""#),
        ("ENUM('a','it''s')", "'it''s'", r#""it's""#),
        ("INTEGER[][]", "[[1, NULL], []]", "[[1,null],[]]"),
        ("VARCHAR[]", "['NULL', NULL, 'a,''b']", r#"["NULL",null,"a,'b"]"#),
        ("BLOB[]", r"['\x00\xFF'::BLOB]", r#"["00ff"]"#),
        ("DECIMAL(38,3)[]", "[12345678901234567890.123]", "[12345678901234567890.123]"),
        ("TIMESTAMP[]", "['1582-10-10 01:02:03.5', 'infinity']", r#"["1582-10-10 01:02:03.5","infinity"]"#),
        ("STRUCT(a INTEGER, b VARCHAR)", "{a: 1, b: 'x'}", r#"{"a":1,"b":"x"}"#),
        ("MAP(VARCHAR, INTEGER)", "MAP {'k': 1}", r#"{"k":1}"#),
    ]);
}

#[test]
fn keys_defaults_indexes_and_checks_are_described() {
    let script = r#"
        CREATE TABLE "p_1" ("a" INTEGER NOT NULL, "b" INTEGER NOT NULL, PRIMARY KEY ("b", "a"));
        CREATE TABLE "px1" ("other" INTEGER);
        CREATE TABLE "t" ("x" INTEGER, "y" INTEGER, "s" VARCHAR(5) DEFAULT 'it''s' NOT NULL, "u" INTEGER UNIQUE,
          CONSTRAINT "positive" CHECK ("x" > 0), FOREIGN KEY ("y", "x") REFERENCES "p_1" ("b", "a"));
        CREATE INDEX "by text" ON "t" ("s", "x");
        CREATE VIEW "v" AS SELECT "x" FROM "t""#;
    let sandbox = Sandbox::with_drivers();
    for url in ["jdbc:h2:mem:", "jdbc:hsqldb:mem:a", "jdbc:derby:memory:a;create=true", "jdbc:duckdb:"] {
        let target = Postgresql::new();
        sandbox
            .run(&["copy", url, target.url(), "--source-connect-sql", script])
            .succeeds()
            .says(&["view v", "check "]);
        let constraints = "SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = 'public'::regnamespace ORDER BY 1";
        let expected = ["FOREIGN KEY (y, x) REFERENCES p_1(b, a)", "PRIMARY KEY (b, a)", "UNIQUE (u)"];
        let found: Vec<_> =
            target.lines(constraints).iter().map(|line| line.split(" ON ").next().unwrap().to_owned()).collect();
        assert_eq!(found, expected, "{url}");
        assert!(target.value("SELECT pg_get_indexdef('\"by text\"'::regclass)").ends_with("(s, x)"), "{url}");
        assert_eq!(target.value("INSERT INTO t DEFAULT VALUES RETURNING s"), "it's", "{url}");
        assert!(target.try_sql("INSERT INTO t (s) VALUES (NULL)").is_err(), "{url}");
    }
}

#[test]
fn a_decimal_keeps_its_size_from_h2_and_back() {
    let (sandbox, mariadb, postgresql) = (Sandbox::with_drivers(), Mariadb::new(), Postgresql::new());
    let script = r#"CREATE TABLE "t" ("x" DECIMAL(20,14)); INSERT INTO "t" VALUES (654321.00000000000001)"#;
    sandbox.run(&["copy", "jdbc:h2:mem:", mariadb.url(), "--source-connect-sql", script]).succeeds();
    sandbox.run(&["copy", mariadb.url(), postgresql.url()]).succeeds();
    sandbox.run(&["copy", postgresql.url(), H2]).succeeds();
    for url in [mariadb.url(), postgresql.url(), H2] {
        let described = sandbox.run(&["describe", url, "--json"]).succeeds().json();
        assert!(
            described["tables"][0]["columns"][0]["column_type"].as_str().unwrap().ends_with("(20,14)"),
            "{described}"
        );
    }
    assert_eq!(lines(&sandbox, H2, r#"SELECT CAST("x" AS VARCHAR) FROM "t""#), ["654321.00000000000001"]);
}

#[test]
fn keywords_dots_and_quotes_are_names_on_h2() {
    let (sandbox, source) = (Sandbox::with_drivers(), Sqlite::new());
    source.sql(r#"CREATE TABLE "group" ("order" INTEGER PRIMARY KEY, "value" TEXT, "a.b" TEXT); INSERT INTO "group" VALUES (1, 'v', 'w')"#);
    sandbox.run(&["copy", source.url(), H2]).succeeds();
    source.sql(r#"ALTER TABLE "group" ADD "x""y" TEXT; UPDATE "group" SET "order" = 2, "x""y" = 'z'"#);
    sandbox.run(&["copy", source.url(), H2, "--mode", "append", "--evolve"]).succeeds();
    sandbox.run(&["copy", H2, "out.jsonl"]).succeeds();
    let rows = fs::read_to_string(sandbox.path("out.jsonl")).unwrap();
    let rows: Vec<Value> = rows.lines().map(|row| serde_json::from_str(row).unwrap()).collect();
    let row = |order: i32, last: Value| json!({"order": order, "value": "v", "a.b": "w", "x\"y": last});
    assert_eq!(rows, [row(1, Value::Null), row(2, json!("z"))]);
}

#[test]
fn columns_widen_and_rows_are_replaced_on_every_engine() {
    let sandbox = Sandbox::with_drivers();
    let (narrow, wide) = (Postgresql::new(), Postgresql::new());
    narrow.sql("CREATE TABLE t (id integer PRIMARY KEY, n smallint NOT NULL); INSERT INTO t VALUES (1, 1)");
    wide.sql(
        "CREATE TABLE t (id integer PRIMARY KEY, n bigint); INSERT INTO t VALUES (1, 9007199254740993), (2, NULL)",
    );
    for url in [H2, HSQLDB, DERBY, DUCKDB] {
        sandbox.run(&["copy", narrow.url(), url]).succeeds();
        sandbox.run(&["copy", wide.url(), url, "--mode", "replace", "--evolve", "--verify"]).succeeds();
    }
}

#[test]
fn a_day_that_the_calendar_lacks_is_refused_and_not_moved() {
    let sandbox = Sandbox::with_drivers();
    sandbox.write("days.csv", "day\n1582-10-04\n1582-10-10\n");
    for url in [HSQLDB, DERBY] {
        sandbox.run(&["copy", "days.csv", url]).exits(4).says(&["column day, row 2", "October 1582"]);
        sandbox.run(&["describe", url]).exits(1).says(&["no tables"]);
    }
}

#[test]
fn neither_a_source_nor_a_dry_run_makes_a_database() {
    let sandbox = Sandbox::with_drivers();
    sandbox.write("t.csv", "n\n1\n");
    for url in [H2, HSQLDB, DERBY, DUCKDB, "jdbc:h2:nio:./h2", "jdbc:sqlite:t.db"] {
        sandbox.run(&["describe", url]).exits(1).says(&["there is no "]);
        sandbox.run(&["copy", "t.csv", url, "--dry-run"]).succeeds().prints(&["CREATE TABLE"]);
    }
    let files: Vec<_> = fs::read_dir(sandbox.path("")).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(files, ["t.csv"]);
}

#[test]
fn a_table_is_not_copied_onto_itself_under_another_url() {
    let sandbox = Sandbox::with_drivers();
    sandbox.write("t.csv", "n\n1\n");
    sandbox.run(&["copy", "t.csv", H2]).succeeds();
    let other_url = format!("jdbc:h2:file:{}", sandbox.path("h2").display());
    assert_ne!(sandbox.run(&["copy", H2, &other_url, "--mode", "append"]).says(&["itself"]).code, Some(0));
    sandbox.run(&["copy", H2, &other_url, "--into", "u", "--verify"]).succeeds();
}

#[test]
fn half_a_surrogate_pair_is_refused_and_not_replaced() {
    let (sandbox, target) = (Sandbox::with_drivers(), Postgresql::new());
    let query = "SELECT 'why?' || CHAR(55357) AS s";
    sandbox.run(&["copy", "jdbc:h2:mem:", target.url(), "--query", query, "--into", "t"]).exits(4);
    assert!(target.tables().is_empty());
}

#[test]
fn every_claim_of_the_four_dialects_holds_on_its_engine() {
    for url in ["jdbc:h2:mem:", "jdbc:hsqldb:mem:a", "jdbc:derby:memory:a;create=true", "jdbc:duckdb:"] {
        Sandbox::with_drivers().run(&["plugin", "check", "embedded", "--against", url]).succeeds();
    }
}

#[test]
fn what_duckdb_would_change_inside_a_struct_is_refused() {
    let sandbox = Sandbox::with_drivers();
    let query = r"SELECT * FROM (VALUES ({d: 1.5::DECIMAL(38,3), b: 'a'::BLOB}), ({d: 12345678901234567890.123, b: 'a'::BLOB}),
                    ({d: 1.5, b: '\x00'::BLOB})) t (s)";
    sandbox.run(&["copy", "jdbc:duckdb:", DUCKDB, "--query", query, "--into", "t", "--on-misfit", "reject"]).succeeds();
    assert_eq!(lines(&sandbox, DUCKDB, "SELECT s.d FROM t"), ["1.500"]);
    assert_eq!(fs::read_to_string(sandbox.path("rejects.jsonl")).unwrap().lines().count(), 2);
}

#[test]
fn an_invisible_column_is_copied() {
    let (sandbox, target) = (Sandbox::with_drivers(), Sqlite::new());
    let script =
        "CREATE TABLE t (a INT, hidden VARCHAR(3) INVISIBLE, b INT); INSERT INTO t (a, hidden, b) VALUES (1, 'x', 2)";
    sandbox.run(&["copy", "jdbc:h2:mem:", target.url(), "--source-connect-sql", script]).succeeds();
    assert_eq!(target.lines("SELECT a, hidden, b FROM t"), ["1|x|2"]);
}

#[test]
fn a_large_text_inside_a_row_is_its_text() {
    let sandbox = Sandbox::with_drivers();
    let query = "SELECT ROW(CAST('x' AS CLOB), ARRAY[1, 2]) AS r";
    sandbox.run(&["copy", "jdbc:h2:mem:", "t.jsonl", "--query", query]).succeeds();
    assert_eq!(fs::read_to_string(sandbox.path("t.jsonl")).unwrap().trim(), r#"{"R":{"C1":"x","C2":[1,2]}}"#);
}

#[cfg(unix)]
#[test]
fn a_path_is_a_path_whatever_marks_it_has() {
    let sandbox = Sandbox::with_drivers();
    sandbox.write("t.csv", "n\n1\n");
    for path in ["at10:30.duckdb", "why?.duckdb"] {
        sandbox.run(&["describe", path]).exits(1).says(&["there is no "]);
        sandbox.run(&["copy", "t.csv", path]).succeeds();
        assert!(sandbox.path(path).exists());
        assert_eq!(lines(&sandbox, path, "SELECT n FROM t"), ["1"]);
    }
    sandbox.run(&["copy", "t.csv", "a;threads=1.duckdb"]).exits(2).says(&["a path with `;`"]);
    sandbox
        .run(&["describe", &format!("jdbc:h2:file://{}", sandbox.path("none").display())])
        .exits(1)
        .says(&["there is no "]);
}

#[test]
fn foreign_keys_without_names_stay_apart() {
    let (sandbox, source, target) = (Sandbox::with_drivers(), Sqlite::new(), Postgresql::new());
    source.sql(
        "CREATE TABLE p (a INT, b INT, PRIMARY KEY (a, b));
         CREATE TABLE c (u INT, v INT, x INT, y INT, FOREIGN KEY (u, v) REFERENCES p (a, b), FOREIGN KEY (x, y) REFERENCES p (a, b))",
    );
    sandbox.run(&["copy", &format!("jdbc:sqlite:{}", source.url()), target.url()]).succeeds();
    assert_eq!(
        target.lines("SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f' ORDER BY 1"),
        ["FOREIGN KEY (u, v) REFERENCES p(a, b)", "FOREIGN KEY (x, y) REFERENCES p(a, b)"]
    );
}

#[test]
fn an_empty_text_does_not_become_null_where_h2_acts_as_oracle() {
    let sandbox = Sandbox::with_drivers();
    let script = r#"CREATE TABLE t (s VARCHAR, a VARCHAR ARRAY, b VARBINARY);
        INSERT INTO t VALUES ('', ARRAY['a'], X'00'), ('a', ARRAY['a', ''], X'00'), ('kept', ARRAY['"', NULL], X''), (NULL, NULL, NULL)"#;
    let target = "jdbc:h2:./h2;mode=oracle";
    let copy = ["copy", "jdbc:h2:mem:", target, "--source-connect-sql", script];
    sandbox.run(&copy).exits(4).says(&["row 1", "stores an empty text as NULL"]);
    sandbox.run(&[&copy[..], &["--on-misfit", "reject"]].concat()).succeeds();
    let query = "SELECT s, a[1] AS first, OCTET_LENGTH(b) AS size FROM t ORDER BY 1 NULLS LAST";
    sandbox.run(&["copy", target, "t.jsonl", "--query", query]).succeeds();
    let rows = fs::read_to_string(sandbox.path("t.jsonl")).unwrap();
    assert_eq!(
        rows.lines().collect::<Vec<_>>(),
        [r#"{"S":"kept","FIRST":"\"","SIZE":0}"#, r#"{"S":null,"FIRST":null,"SIZE":null}"#]
    );
}

#[test]
fn a_counter_that_cannot_be_moved_later_starts_after_the_highest_value() {
    let source = typehop_test_support::Embedded::h2();
    source.sql("CREATE TABLE t (id INT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY); INSERT INTO t VALUES (1), (7)");
    for target in ["snowflake", "redshift"] {
        let ddl = Sandbox::with_drivers().run(&["ddl", source.url(), "--to", target]).succeeds().stdout;
        assert!(ddl.contains("IDENTITY(8,"), "{ddl}");
    }
}

#[test]
fn embedded_databases_are_synced_with_standard_sql() {
    let sandbox = Sandbox::with_drivers();
    let urls = [crate::H2, crate::HSQLDB, crate::DERBY, crate::DUCKDB];
    for url in urls {
        let source = typehop_test_support::Sqlite::new();
        source.sql(
            "CREATE TABLE t (id int NOT NULL PRIMARY KEY, seat int NOT NULL UNIQUE); CREATE TABLE bag (n int);
             INSERT INTO t VALUES (1, 1), (2, 2), (3, 3); INSERT INTO bag VALUES (1), (1), (NULL)",
        );
        sandbox.run(&["sync", source.url(), url]).succeeds();
        source.sql(
            "UPDATE t SET seat = -seat; UPDATE t SET seat = 3 + seat, id = id * id; DELETE FROM bag WHERE rowid <> 2",
        );
        sandbox.run(&["sync", source.url(), url]).succeeds();
        let rows = crate::lines(&sandbox, url, r#"SELECT "id", "seat" FROM "t" UNION ALL SELECT 0, "n" FROM "bag""#);
        assert_eq!(
            std::collections::BTreeSet::from_iter(rows.iter().map(String::as_str)),
            ["0,1", "1,2", "4,1", "9,0"].into(),
            "{url}"
        );
        assert_eq!(rows.len(), 4);
    }
}
