//! Dumps as sources of rows, judged by the servers that wrote them.

use std::process::Command;

use typehop_test_support::{Database, Mariadb, Outcome, Postgresql, Sandbox, Sqlite};

use crate::with;

fn dumped(sandbox: &Sandbox, file: &str, command: &str) {
    let output =
        Command::new("sh").args(["-ec", &format!("{command} > {file}")]).current_dir(sandbox.path("")).output();
    assert!(output.as_ref().unwrap().status.success(), "{output:?}");
}

/// The dump gives another database the source's rows, and verifies against the source itself.
#[track_caller]
fn restores(sandbox: &Sandbox, file: &str, source: &dyn Database, target: &dyn Database, query: &str) {
    sandbox.run(&["copy", file, target.url(), "--verify"]).succeeds();
    assert_eq!(source.lines(query), target.lines(query), "{file}");
    sandbox.run(&["verify", file, source.url()]).succeeds();
}

#[test]
fn pg_dump_gives_the_rows_in_each_of_its_forms() {
    let source: Postgresql = with(
        r#"CREATE TYPE mood AS ENUM ('a b', 'c');
        CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, s text, b bytea, n numeric, f float8, r real, d date,
          z timestamptz, i interval, a int[], w text[], j json, u uuid, m mood, bits bit(4), ok bool, c char(4), cash money, ip inet);
        INSERT INTO t (s, b, n, f, r, d, z, i, a, w, j, u, m, bits, ok, c, cash, ip) VALUES
          (E'tab\there\n\\N ''q'' ;\\.', '\x00ff5c', 'NaN', '-Infinity', 0.1, '0044-03-15 BC', 'infinity', '1 year -2 days 03:00:00.5',
           '[0:1]={1,NULL}', ARRAY['a"b', 'NULL', '', 'x,}'], '{"a": 1.10}', gen_random_uuid(), 'a b', '0101', true, 'é', -1234.5, '::1/64'),
          ('', '', 1e40, 1e-300, NULL, '2024-02-29', '2024-03-10 02:30:00.25+05:45', '0', '{{1,2},{3,4}}', '{}', 'null', NULL, NULL, NULL, false, '', 0, NULL);
        CREATE TABLE p (id int, k int) PARTITION BY LIST (k); CREATE TABLE p1 PARTITION OF p FOR VALUES IN (1);
        CREATE TABLE p2 PARTITION OF p DEFAULT; INSERT INTO p VALUES (1, 1), (2, 2); CREATE TABLE empty (n int);
        CREATE TABLE many AS SELECT n, repeat('x', 200) s FROM generate_series(1, 30000) n"#,
    );
    let sandbox = Sandbox::new();
    for (file, form) in
        [("a.sql", ""), ("b.sql.gz", "--rows-per-insert 50 | gzip"), ("c.sql", "--column-inserts -T many")]
    {
        dumped(&sandbox, file, &format!("pg_dump {} {form}", source.url()));
        let query = "SELECT * FROM t ORDER BY 1; SELECT * FROM p ORDER BY 1";
        restores(&sandbox, file, &source, &Postgresql::new(), query);
    }
    dumped(&sandbox, "cut.sql", r"sed '/^\\\.$/q' a.sql");
    let target = Sqlite::new();
    sandbox.run(&["copy", "cut.sql", target.url()]).exits(1).says(&["cut short"]);
    assert!(target.tables().is_empty());
}

#[test]
fn mysqldump_gives_the_rows_in_each_of_its_forms() {
    let source: Mariadb = with(
        r#"SET sql_mode = ''; CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, s text, l varchar(9) CHARSET latin1, b blob, n decimal(30,5),
          z int(5) zerofill, u bigint unsigned, f double, d date, at timestamp(3) NULL, span time, y year, e enum('a', 'b''c'),
          st set('x', 'y'), bits bit(10), one bit(1), g point, j json);
        INSERT INTO t VALUES (1, 'a\\b\0''"%\\_\n;😀', 'é', x'00ff80275cf48f', -0.5, 42, 18446744073709551615, 1e300, '0000-00-00',
          '2024-03-10 02:30:00.25', '-838:59:59', 2024, 'b''c', 'x,y', 300, 1, point(1, 2), '{"a": 1}');
        INSERT INTO t (s, b) VALUES ('', '');
        CREATE TRIGGER g BEFORE DELETE ON t FOR EACH ROW INSERT INTO other VALUES (1)"#,
    );
    let sandbox = Sandbox::new();
    let client =
        format!("mariadb-dump --no-defaults -h 127.0.0.1 -P {} -utest -ptest {}", source.port(), source.name());
    for (file, form) in [("a.sql", ""), ("b.sql", "--hex-blob --complete-insert --skip-extended-insert")] {
        dumped(&sandbox, file, &format!("{client} {form}"));
        let query =
            "SELECT id, hex(s), l, hex(b), n, z, u, f, d, at, span, y, e, st, bits + 0, one + 0, hex(g), j FROM t";
        restores(&sandbox, file, &source, &Mariadb::new(), query);
    }
}

#[test]
fn sqlites_dump_keeps_each_values_class() {
    let source: Sqlite = with(
        "CREATE TABLE t (id INTEGER PRIMARY KEY AUTOINCREMENT, a, n NUMERIC, r REAL, s TEXT);
         INSERT INTO t VALUES (1, x'00ff', 'junk', 1e999, 'a' || char(10) || 'it''s' || char(13)), (2, '1', 1.5, 0.1, '007'), (3, 1, 2, 3, '')",
    );
    let sandbox = Sandbox::new();
    dumped(&sandbox, "a.sql", &format!("sqlite3 {} .dump", source.url()));
    restores(&sandbox, "a.sql", &source, &Sqlite::new(), "SELECT id, quote(a), quote(n), quote(r), hex(s) FROM t");
}

fn rows_of(dialect: &str, script: &str, flags: &[&str]) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.write("a.sql", script);
    sandbox.run(&[&["copy", "a.sql", "-", "--source-dialect", dialect], flags].concat())
}

#[test]
fn vendors_literals_are_read_as_their_servers_would() {
    let sql_server = "CREATE TABLE [dbo].[t] ([id] int IDENTITY(10, 5), s nvarchar(9) DEFAULT 'd', at datetime, n decimal(5,2), b varbinary(4))\nGO\n\
        INSERT [dbo].[t] (s, at, n, b) VALUES (N'a\\' + NCHAR(233), CAST(N'2024-01-31T01:02:03.000' AS DateTime), CAST(1.5 AS Decimal(5, 2)), 0x0F)\n\
        INSERT INTO t (at) VALUES ('1962/2/18')\nGO\nCREATE PROC p AS SELECT 1; INSERT INTO t (n) VALUES (9)\nGO\n";
    assert_eq!(
        rows_of("sqlserver", sql_server, &[]).succeeds().stdout,
        "id,s,at,n,b\n10,a\\é,2024-01-31 01:02:03,1.50,0f\n15,d,1962-02-18 00:00:00,,\n"
    );
    let oracle = "CREATE TABLE t (s VARCHAR2(9), d DATE, r RAW(2));\n\
        INSERT INTO t VALUES ('a' || CHR(38) || q'[']', TO_DATE('17-JUN-03', 'DD-MON-RR'), HEXTORAW('0A'));\nINSERT INTO t VALUES ('', NULL, '0B');";
    assert_eq!(rows_of("oracle", oracle, &[]).succeeds().stdout, "s,d,r\na&',2003-06-17 00:00:00,0a\n,,0b\n");
}

#[test]
fn what_only_a_server_could_do_is_never_guessed() {
    let table = "CREATE TABLE t (s text, n numeric(3,1));\n";
    let expression = format!("{table}INSERT INTO t VALUES ('a', 1),\n(now(), 2);");
    rows_of("postgresql", &expression, &[]).exits(4).says(&["line 3", "now()", "could evaluate"]);
    assert_eq!(rows_of("postgresql", &expression, &["--on-misfit", "null"]).succeeds().stdout, "s,n\na,1.0\n,2.0\n");
    rows_of("postgresql", &format!("{table}INSERT INTO t VALUES ('a', 1.25);"), &[]).exits(4).says(&["its own"]);
    for change in ["UPDATE t SET n = 2", "INSERT INTO t SELECT * FROM t", "ROLLBACK"] {
        let script = format!("{table}DELETE FROM t; INSERT INTO t VALUES ('a', 1);\n{change};");
        rows_of("postgresql", &script, &[]).exits(4).says(&["line 3"]);
    }
    let again =
        format!("{table}INSERT INTO t VALUES ('old', 1); DROP TABLE t; {table}INSERT INTO t VALUES ('new', 1);");
    assert_eq!(rows_of("postgresql", &again, &[]).succeeds().stdout, "s,n\nnew,1.0\n");
    rows_of("postgresql", &format!("{table}INSERT INTO t VALUES ('a', 1), ('b'"), &[]).exits(1);
}

#[test]
fn rows_keep_what_their_table_was_when_they_came() {
    let start = "CREATE TABLE t (a int, s text); INSERT INTO t (a) VALUES (1);\n";
    let rows = |rest: &str, flags: &[&str]| rows_of("postgresql", &format!("{start}{rest}"), flags);
    let renamed = "ALTER TABLE t RENAME TO u; CREATE TABLE t (a int); INSERT INTO t VALUES (2);";
    assert_eq!(rows(renamed, &["--table", "u"]).succeeds().stdout, "a,s\n1,\n");
    assert_eq!(rows(renamed, &["--table", "t"]).succeeds().stdout, "a\n2\n");
    let defaults = "ALTER TABLE t ALTER s SET DEFAULT 'new', ADD n int DEFAULT 7; INSERT INTO t (a) VALUES (2);
        ALTER TABLE t ALTER n SET DEFAULT 8, ALTER s DROP DEFAULT;";
    assert_eq!(rows(defaults, &[]).succeeds().stdout, "a,s,n\n1,,7\n2,new,7\n");
    for change in [
        "ALTER TABLE t ALTER a TYPE int USING a * 100",
        "ALTER TABLE t ALTER a TYPE text",
        "ALTER TABLE t DROP a; ALTER TABLE t ADD a int",
        "UPDATE t SET a = 2; ALTER TABLE t RENAME TO u",
        "BEGIN; INSERT INTO t VALUES (2, '')",
    ] {
        rows(&format!("{change};"), &[]).exits(4).says(&["line 2"]);
    }
    rows("BEGIN; INSERT INTO t VALUES (2, ''); COMMIT;", &[]).succeeds();
    for change in ["GO 3", "ALTER TABLE t ADD n int DEFAULT 7"] {
        rows_of("sqlserver", &format!("{start}{change}\n"), &[]).exits(4).says(&["line 2"]);
    }
}

#[test]
fn counters_and_ticks_are_as_their_servers_have_them() {
    let zero = "CREATE TABLE t (a int AUTO_INCREMENT PRIMARY KEY); INSERT INTO t VALUES (0), (NULL);";
    assert_eq!(rows_of("mysql", zero, &[]).succeeds().stdout, "a\n1\n2\n");
    let kept = format!("SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO'; {zero}");
    assert_eq!(rows_of("mysql", &kept, &[]).succeeds().stdout, "a\n0\n1\n");
    let serial = "CREATE TABLE t (a serial, s text); INSERT INTO t (s) VALUES ('y');";
    assert_eq!(rows_of("postgresql", serial, &[]).succeeds().stdout, "a,s\n1,y\n");
    let ticks = "CREATE TABLE t (a int IDENTITY(10, 5), d datetime)\nGO\nINSERT t VALUES ('2020-01-01T10:00:00.003')";
    assert_eq!(rows_of("sqlserver", ticks, &[]).succeeds().stdout, "a,d\n10,2020-01-01 10:00:00.003\n");
    rows_of("sqlserver", &ticks.replace(".003", ".004"), &[]).exits(4).says(&["would round"]);
}

#[test]
fn a_counter_that_is_moved_or_shared_is_not_guessed_at() {
    let rows = "INSERT INTO t (s) VALUES ('a'), ('b');";
    let (serial, counted) =
        ("CREATE TABLE t (id serial, s text);", "CREATE TABLE t (id int AUTO_INCREMENT KEY, s text);");
    let shared = "CREATE SEQUENCE q; CREATE TABLE u (id int DEFAULT nextval('q')); CREATE TABLE t (id int DEFAULT nextval('q'), s text);";
    for (dialect, script) in [
        ("postgresql", format!("{serial} {rows} SELECT setval('t_id_seq', 2);")),
        ("postgresql", format!("{serial} {rows} ALTER SEQUENCE t_id_seq RESTART WITH 9;")),
        ("postgresql", format!("{shared} {rows}")),
        ("mysql", format!("{counted} {rows} ALTER TABLE t AUTO_INCREMENT = 9;")),
        ("mysql", format!("{counted} SET auto_increment_increment = 10; {rows}")),
    ] {
        rows_of(dialect, &script, &["--table", "t"]).exits(4).says(&["moved or shared counter"]);
    }
    let moved_first = format!("{serial} SELECT setval('t_id_seq', 6); {rows}");
    assert_eq!(rows_of("postgresql", &moved_first, &[]).succeeds().stdout, "id,s\n7,a\n8,b\n");
}

#[test]
fn settings_hold_for_the_rows_that_follow_them() {
    let rows = |dialect, column: &str, script: &str| {
        rows_of(dialect, &format!("CREATE TABLE t (v {column});\n{script}"), &[]).succeeds().stdout.replace('\n', "|")
    };
    let path = r"INSERT INTO t VALUES ('a\tb');";
    let modes =
        format!("SET @old = @@sql_mode, sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES'; {path} SET sql_mode = @old; {path}");
    assert_eq!(rows("mysql", "text", &modes), "v|a\\tb|\"a\tb\"|");
    assert_eq!(
        rows("postgresql", "text", &format!("{path} SET standard_conforming_strings = off; {path}")),
        "v|a\\tb|\"a\tb\"|"
    );
    assert_eq!(rows("sqlserver", "varchar(9)", "INSERT t VALUES ('a\\\nb')"), "v|ab|");
    let noon = "INSERT INTO t VALUES ('2024-01-01 12:00:00');";
    let zones = format!("SET TIME ZONE '+03'; {noon} SET timezone TO '+03:00'; {noon}");
    assert_eq!(rows("postgresql", "timestamptz", &zones), "v|2024-01-01 09:00:00+00:00|2024-01-01 15:00:00+00:00|");
    assert_eq!(
        rows("mysql", "timestamp NULL", &format!("SET time_zone = \"+03:00\"; {noon}")),
        "v|2024-01-01 09:00:00+00:00|"
    );
    assert_eq!(rows("sqlserver", "date", "SET DATEFORMAT mdy\nGO\nINSERT t VALUES ('12/8/1948')"), "v|1948-12-08|");
    assert_eq!(
        rows("postgresql", "date", "SET datestyle = 'ISO, DMY'; INSERT INTO t VALUES ('12/8/1948');"),
        "v|1948-08-12|"
    );
    rows_of("postgresql", &format!("CREATE TABLE t (v timestamptz); SET TIME ZONE 'Asia/Tokyo'; {noon}"), &[]).exits(4);
    rows_of("sqlserver", &format!("CREATE TABLE t (v datetime)\nGO\nSET DATEFORMAT dmy\nGO\n{noon}"), &[]).exits(4);
}

#[test]
fn rows_that_depend_on_running_the_script_are_a_blocker() {
    let rows =
        |dialect, script: &str| rows_of(dialect, &format!("CREATE TABLE t (n int);\n{script}"), &["--table", "t"]);
    let row = "INSERT INTO t VALUES (1);";
    for (dialect, script) in [
        ("sqlserver", format!("IF 1 = 0\n{row}")),
        ("sqlserver", format!("IF 1 = 0\nBEGIN\nPRINT 'a';\n{row}\nEND")),
        ("postgresql", format!("\\if false\n{row}\n\\endif")),
        ("postgresql", format!("CREATE FUNCTION public.f() RETURNS void LANGUAGE sql AS '{row}'; SELECT f();")),
        ("postgresql", format!("CREATE TEMP TABLE t (n int); {row}")),
        ("postgresql", "\\i rows.sql".into()),
        ("mysql", format!("CREATE PROCEDURE p() {row} CALL p();")),
        ("mysql", format!("CREATE TRIGGER up BEFORE INSERT ON t FOR EACH ROW SET new.n = 2; {row}")),
        ("mysql", format!("SET @a = 1\n{row}")),
        ("postgresql", format!("CREATE TABLE u (n int)\n{row}")),
        ("postgresql", format!("€€€ {row}")),
        ("sqlite", ".import rows.csv t".into()),
        ("oracle", format!("BEGIN\nIF 1 = 0 THEN {row} END IF;\nEND;\n/")),
    ] {
        let outcome = rows(dialect, &script);
        assert!(outcome.code == Some(4) && outcome.stderr.contains("line 2"), "{script}\n{outcome:?}");
    }
    for (dialect, script) in [
        ("sqlserver", format!("IF 1 = 0\nBEGIN\nPRINT 'a';\nEND\nIF 1 = 0 DROP PROCEDURE p\nGO\n{row}")),
        ("mysql", format!("{row} CREATE TRIGGER up BEFORE INSERT ON t FOR EACH ROW SET new.n = 2;")),
        ("oracle", format!("BEGIN\n{row}\nCOMMIT;\nEND;\n/")),
    ] {
        assert_eq!(rows(dialect, &script).succeeds().stdout.to_lowercase(), "n\n1\n", "{script}");
    }
    let (start, end) = ("-- PostgreSQL database dump\n", "-- PostgreSQL database dump complete\n");
    rows("postgresql", &format!("{start}{end}{start}{row}\n")).exits(1).says(&["cut short"]);
    rows("postgresql", &format!("{start}{row}\n{start}{end}")).exits(1).says(&["cut short"]);
    rows("postgresql", &format!("{start}{start}{row}\n{end}")).succeeds();
}

#[test]
fn a_computed_column_that_a_dump_leaves_out_is_computed_by_the_target() {
    let source: Postgresql =
        with("CREATE TABLE g (a int, b int GENERATED ALWAYS AS (a * 2) STORED); INSERT INTO g VALUES (2)");
    let (sandbox, target) = (Sandbox::new(), Postgresql::new());
    dumped(&sandbox, "a.sql", &format!("pg_dump {}", source.url()));
    sandbox.run(&["copy", "a.sql", target.url(), "--verify"]).succeeds();
    assert_eq!(target.lines("SELECT b FROM g"), ["4"]);
}
