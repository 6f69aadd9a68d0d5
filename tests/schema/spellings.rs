//! Types and values that a database spells otherwise than typehop, and a rebuild's account of itself.

use typehop_test_support::Database;

use crate::engine::{EVOLVE, Engine, Pair, Target, on_each_engine, spec};

on_each_engine!(a_column_of_any_type_can_be_added);

fn a_column_of_any_type_can_be_added(engine: Engine) {
    let pair = Pair::copied(engine, "CREATE TABLE t (id INT); INSERT INTO t VALUES (1)");
    let types = "BOOLEAN; SMALLINT; NUMERIC; NUMERIC(9,2); REAL; FLOAT8; MONEY; CHAR(3); TEXT; BYTEA; BIT(1); VARBIT(9); \
        DATE; TIME; TIMETZ; TIMESTAMP(0); TIMESTAMPTZ; INTERVAL; UUID; JSON; JSONB; XML; INET; INT[]; mood";
    let added: Vec<_> = types.split("; ").enumerate().map(|(at, name)| format!("ADD c{at} {name}")).collect();
    pair.source.sql(&format!(
        "CREATE TYPE mood AS ENUM ('a', 'b'); ALTER TABLE t {}; UPDATE t SET c0 = true",
        added.join(", ")
    ));
    pair.copy(&[EVOLVE, &["--verify"]].concat()).succeeds();
    assert_eq!(pair.target.sql("SELECT COUNT(*) FROM [t] WHERE [c0]"), ["1"]);
    pair.plans_nothing(EVOLVE);
}

#[test]
fn an_override_is_known_under_the_name_that_mariadb_lists() {
    let pair = Pair::new(
        Engine::Mariadb,
        "CREATE TABLE t (a BOOLEAN, b TEXT, c TEXT, d REAL, e INT); INSERT INTO t VALUES (true, 'b', 'c', 1.5, 1)",
    );
    let overrides =
        "a: {DDL: BOOL}, b: {DDL: NVARCHAR(9)}, c: {DDL: TEXT(70000)}, d: {DDL: FLOAT(30)}, e: {DDL: INTEGER}";
    pair.publish(&spec("", overrides), &[]).succeeds();
    pair.publish(&spec("", overrides), &[]).succeeds();
    assert_eq!(pair.target.sql("SELECT * FROM t"), ["1|b|c|1.5|1"; 2]);
}

#[test]
fn the_servers_own_spelling_never_makes_a_column_text() {
    let target = Target::new(Engine::Postgresql);
    let cases = [
        ("interval", "3 days 04:00:00", "P3DT4H"),
        ("uuid", "{0123456789abcdef0123456789abcdef}", "01234567-89ab-cdef-0123-456789abcdef"),
        ("boolean", "off", "false"),
    ];
    for (column_type, loose, plain) in cases {
        target.sql(&format!("DROP TABLE IF EXISTS t; CREATE TABLE t (c {column_type})"));
        let copy = |value: &str| {
            target.sandbox.write("t.csv", format!("c\n{value}\n"));
            target.sandbox.run(&[&["copy", "t.csv", target.database.url()], EVOLVE].concat())
        };
        copy(loose).exits(4).says(&["spell the value"]);
        copy(plain).succeeds();
        assert_eq!(target.type_of("t", "c"), column_type);
        assert_eq!(target.sql(&format!("SELECT c = '{loose}' FROM t")), ["t"]);
    }
}

#[test]
fn a_rebuild_keeps_its_key_and_its_clustering() {
    let always_drop = "\nendpoint: {connector: {config: {advanced: {feature_flags: always_drop_tables_on_backfill}}}}";
    for (source_key, index) in [("", "t_pkey"), ("PRIMARY KEY", "t_pkey"), ("", "by_n")] {
        let pair = Pair::new(Engine::Postgresql, &format!("CREATE TABLE t (id INT {source_key}, n INT)"));
        pair.target.sql(&format!(
            "CREATE TABLE t (id INT PRIMARY KEY, n INT); CREATE INDEX by_n ON t (n); ALTER TABLE t CLUSTER ON {index}"
        ));
        let outcome = pair.publish(&(spec("backfill: 1,", "") + always_drop), &[]).succeeds();
        assert!(!outcome.stderr.contains("will take NULL"), "{}", outcome.stderr);
        assert!(pair.target.try_sql("INSERT INTO t VALUES (NULL, 1)").is_err());
        assert_eq!(pair.target.database.value("SELECT indexrelid::regclass FROM pg_index WHERE indisclustered"), index);
    }
}
