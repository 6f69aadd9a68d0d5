use std::sync::LazyLock;

use typehop_test_support::{Database, Postgresql, Sqlite};

use super::sample::{assert_there_and_back, assert_true_to, texts, texts_in_hex};
use super::servers::{Clickhouse, Driver};

static DRIVER: LazyLock<Driver> = LazyLock::new(|| Driver::install("clickhouse"));

#[test]
fn it_holds_what_its_dialect_claims() {
    assert_true_to(&DRIVER.sandbox(), "clickhouse", &Clickhouse::new("claims").url);
}

#[test]
fn values_go_there_and_back() {
    let server = Clickhouse::new("edges");
    assert_there_and_back(&DRIVER.sandbox(), &server.url);
    let stored = server.lines("SELECT wall, toUnixTimestamp64Micro(moment) FROM edges WHERE id = 1");
    assert_eq!(stored, ["1969-12-31 23:59:59.999|1699162200000001"]);
}

#[test]
fn text_stays_text() {
    let server = Clickhouse::new("texts");
    DRIVER.sandbox().run(&["copy", texts().url(), &server.url]).succeeds();
    assert_eq!(server.lines("SELECT id, hex(body) FROM texts ORDER BY id"), texts_in_hex());
}

#[test]
fn what_the_driver_would_mend_arrives_as_it_is() {
    let (server, target) = (Clickhouse::new("unmended"), Postgresql::newest());
    server.lines("CREATE TABLE t (bytes FixedString(3), span Time64(1), address IPv6) ENGINE = Memory");
    server.lines("INSERT INTO t VALUES (x'FE8000', '-120:30:00.5', '::ffff:192.0.2.9')");
    DRIVER.sandbox().run(&["copy", &server.url, target.url(), "--verify"]).succeeds();
    assert_eq!(target.lines("SELECT * FROM t"), [r"\xfe8000|-120:30:00.5|::ffff:192.0.2.9"]);
}

#[test]
fn what_has_no_faithful_form_is_refused() {
    let (sandbox, server) = (DRIVER.sandbox(), Clickhouse::new("refused"));
    for (table, value, code, reason) in [
        ("broken", "x'61FF'", 4, "UTF-8"),
        ("repeated", "toDateTime(1698539400 + 3600 * number)", 4, "repeated hour"),
        ("unreal", "map('a', nan)", 1, "nested NaN"),
    ] {
        server.lines(&format!("CREATE TABLE {table} ENGINE = Memory AS SELECT {value} AS v FROM numbers(2)"));
        sandbox.run(&["copy", &server.url, Postgresql::newest().url(), "--table", table]).exits(code).says(&[reason]);
    }
}

#[test]
fn what_a_column_would_change_is_not_written() {
    let (sandbox, server, source) = (DRIVER.sandbox(), Clickhouse::new("unchanged"), Postgresql::newest());
    server.lines("CREATE TABLE t (v JSON) ENGINE = Memory");
    source.sql(r#"CREATE TABLE t AS SELECT '{"a": {"b": null}}'::jsonb AS v"#);
    let append = ["copy", source.url(), &server.url, "--mode", "append", "--allow", "no_rollback"];
    sandbox.run(&append).exits(4).says(&["would be dropped"]);
    assert!(server.lines("SELECT * FROM t").is_empty());

    source.sql("CREATE TABLE spring AS SELECT TIMESTAMP '2023-03-26 02:30:00' AS v");
    sandbox.run(&["copy", source.url(), &server.url, "--table", "spring"]).exits(4).says(&["skips this time"]);
}

#[test]
fn a_sorting_key_may_repeat() {
    let (server, target) = (Clickhouse::new("sorted"), Sqlite::new());
    server.lines("CREATE TABLE visits ENGINE = MergeTree ORDER BY uid AS SELECT 7 AS uid FROM numbers(2)");
    server.lines("CREATE TABLE hashed ENGINE = MergeTree ORDER BY (uid, intHash32(uid)) AS SELECT 7 AS uid");
    DRIVER.sandbox().run(&["copy", &server.url, target.url(), "--verify"]).succeeds().says(&["sorting key"]);
    assert_eq!(target.lines("SELECT uid FROM visits"), ["7", "7"]);
    assert_eq!(target.lines(r#"SELECT "unique" FROM pragma_index_list('visits')"#), ["0"]);
}

#[test]
fn collections_go_from_one_table_to_another() {
    let server = Clickhouse::new("collections");
    server.lines(
        r#"CREATE TABLE a ENGINE = Memory AS SELECT ['q"\\', NULL] AS texts, [[nan, 0.1], []] AS floats,
        [toFixedString(x'FF00', 2)] AS bytes, [toDateTime64(1698542999.5, 3, 'Asia/Tokyo')] AS moments,
        CAST((9007199254740993, 'it''s'), 'Tuple(n Int64, s String)') AS pair, map('k', 1.5) AS entries"#,
    );
    DRIVER.sandbox().run(&["copy", &server.url, &server.url, "--table", "a", "--into", "b", "--verify"]).succeeds();
    let shown = |table| server.lines(&format!("SELECT hex(toString(tuple(*))) FROM {table}"));
    assert_eq!(shown("b"), shown("a"));
}

#[test]
fn a_column_of_many_types_keeps_its_nulls_and_is_not_guessed_at() {
    let (server, target) = (Clickhouse::new("variants"), Sqlite::new());
    server.lines("CREATE TABLE a (v Variant(String, UInt8), d Dynamic) ENGINE = Memory");
    server.lines("INSERT INTO a VALUES ('x', 7), (NULL, NULL)");
    DRIVER.sandbox().run(&["copy", &server.url, target.url(), "--verify"]).succeeds();
    assert_eq!(target.lines("SELECT quote(v), ifnull(d, 'NULL') FROM a"), ["'x'|7", "NULL|NULL"]);
    DRIVER.sandbox().run(&["copy", &server.url, &server.url, "--table", "a", "--into", "b"]).exits(4).says(&["guess"]);
}

#[test]
fn a_table_is_synced() {
    let (server, source) = (Clickhouse::new("synced"), Sqlite::new());
    source.sql("CREATE TABLE t (id int NOT NULL PRIMARY KEY, n int); INSERT INTO t VALUES (1, 1), (2, 2)");
    let sync = || DRIVER.sandbox().run(&["sync", source.url(), &server.url, "--allow", "no_rollback"]).succeeds();
    sync();
    source.sql("UPDATE t SET n = 5 WHERE id = 1; UPDATE t SET id = 3 WHERE id = 2");
    sync();
    assert_eq!(server.lines("SELECT concat(toString(id), toString(n)) FROM t ORDER BY id"), ["15", "32"]);
    source.sql("UPDATE t SET n = 6 WHERE id = 1; DELETE FROM t WHERE id = 3");
    DRIVER.sandbox().run(&["copy", source.url(), &server.url, "--mode", "upsert", "--allow", "no_rollback"]).exits(2);
    assert_eq!(server.lines("SELECT toString(sum(n)) FROM t"), ["7"]);
}
