//! Types that other tools are known to get wrong.

use typehop_test_support::{Database, Mariadb, Postgresql, Sandbox, Sqlite};

use crate::{copy, with};

fn column_types(database: &Postgresql, table: &str) -> Vec<String> {
    database.lines(&format!(
        "SELECT format_type(atttypid, atttypmod) || CASE WHEN attnotnull THEN ' not null' ELSE '' END
         FROM pg_attribute WHERE attrelid = '{table}'::regclass AND attnum > 0 ORDER BY attnum"
    ))
}

#[test]
fn decimals_keep_their_own_precision_and_scale() {
    let nines = "9".repeat(65);
    let source: Mariadb = with(&format!(
        "CREATE TABLE t (a DECIMAL(12,9), b DECIMAL(65,0)); INSERT INTO t VALUES (1.000000007, {nines})"
    ));
    let target = Postgresql::new();
    copy(&source, &target, &[]).succeeds();
    assert_eq!(column_types(&target, "t"), ["numeric(12,9)", "numeric(65,0)"]);
    assert_eq!(target.lines("TABLE t"), [format!("1.000000007|{nines}")]);

    // ORC stops at 38 digits.
    let sandbox = Sandbox::new();
    sandbox
        .run(&["copy", source.url(), "t.orc", "--on-misfit", "text"])
        .succeeds()
        .says(&["t: column b, DECIMAL(65,0) → STRING: stored as text"]);
    sandbox.run(&["copy", "t.orc", "-"]).succeeds().prints(&["1.000000007", &nines]);
}

#[test]
fn unsigned_integers_get_room_and_display_width_plays_no_part() {
    let source: Mariadb = with(
        "CREATE TABLE t (a SMALLINT UNSIGNED, b INT UNSIGNED, c BIGINT UNSIGNED, d BIGINT(20));
         INSERT INTO t VALUES (40000, 4000000000, 18446744073709551615, -1)",
    );
    let target = Postgresql::new();
    copy(&source, &target, &[]).succeeds();
    assert_eq!(column_types(&target, "t"), ["integer", "bigint", "numeric(20,0)", "bigint"]);
    assert_eq!(target.lines("TABLE t"), ["40000|4000000000|18446744073709551615|-1"]);
}

#[test]
fn a_copy_between_schemas_keeps_types_and_nullability() {
    let database: Postgresql = with(
        "CREATE SCHEMA a; CREATE TABLE a.t (k uuid NOT NULL, code char(6)); INSERT INTO a.t VALUES (gen_random_uuid(), 'ab')",
    );
    copy(&database, &database, &["--table", "a.t", "--into", "b.t"]).succeeds();
    copy(&database, &database, &["--source-schema", "a", "--target-schema", "c"]).succeeds();
    for table in ["b.t", "c.t"] {
        assert_eq!(column_types(&database, table), ["uuid not null", "character(6)"]);
        assert_eq!(database.lines(&format!("TABLE {table}")), database.lines("TABLE a.t"));
    }
}

#[test]
fn a_tinyint_that_holds_other_numbers_is_no_boolean() {
    let source: Mariadb = with("CREATE TABLE t (f TINYINT(1)); INSERT INTO t VALUES (0), (1), (NULL), (5)");
    let target = Postgresql::new();
    copy(&source, &target, &[]).succeeds();
    assert_eq!(target.lines("TABLE t"), ["0", "1", "NULL", "5"]);
    target.sql("CREATE TABLE flags (f boolean)");
    copy(&source, &target, &["--into", "flags", "--mode", "append"])
        .exits(4)
        .says(&["column f, row 4: 5 does not fit"]);
}

#[test]
fn columns_without_a_type_take_the_one_that_their_values_share() {
    let source: Sqlite =
        with("CREATE TABLE t (n, x, s, b); INSERT INTO t VALUES (1, 2, 'a', x'00'), (NULL, 0.5, '1', NULL)");
    let target = Postgresql::new();
    copy(&source, &target, &["--verify"]).succeeds();
    assert_eq!(column_types(&target, "t"), ["bigint", "double precision", "text", "bytea"]);
    copy(&source, &target, &["--query", "SELECT count(*) AS n FROM t;", "--into", "counted"]).succeeds();
    assert_eq!(target.lines("SELECT n + 1 FROM counted"), ["3"]);

    source.sql("INSERT INTO t (s) VALUES (1)");
    copy(&source, &target, &["--into", "mixed"]).exits(4).says(&["column s, row 3", "mixed types"]);
}

#[test]
fn a_year_is_not_left_for_the_server_to_complete() {
    let source: Sqlite = with("CREATE TABLE t (y integer); INSERT INTO t VALUES (0), (1901), (5)");
    let target: Mariadb = with("CREATE TABLE t (y YEAR)");
    copy(&source, &target, &["--mode", "append"]).exits(4).says(&["row 3: 5 does not fit", "1901 to 2155"]);
}
