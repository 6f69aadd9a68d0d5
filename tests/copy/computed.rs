//! A computed column has the source's values, or the user is told.

use typehop_test_support::{Database, Mariadb, Mysql, Postgresql, Sandbox, Sqlite};

use crate::{copy, with};

#[test]
fn a_value_that_another_session_stored_arrives_in_a_plain_column() {
    let pairs: [[Box<dyn Database>; 2]; 2] =
        [[Box::new(Mariadb::new()), Box::new(Mariadb::new())], [Box::new(Mysql::new()), Box::new(Mysql::new())]];
    for [source, target] in pairs {
        source.sql(
            "CREATE TABLE t (id int PRIMARY KEY, a timestamp NULL, d date AS (date(a)) STORED, n int AS (id * 2) STORED);
             SET time_zone = '+10:00'; INSERT INTO t (id, a) VALUES (1, '2020-01-02 03:00')",
        );
        let report = copy(&*source, &*target, &["--verify", "--json"]).succeeds().json().to_string();
        assert!(report.contains("computed column d becomes a plain one"), "{report}");
        assert!(report.contains("column n is not copied") && !report.contains("column d is not copied"), "{report}");
        target.sql("INSERT INTO t (id) VALUES (2)");
        assert_eq!(target.lines("SELECT d, n FROM t ORDER BY id"), ["2020-01-02|2", "NULL|4"]);
        assert_eq!(target.tables(), ["t"]);
    }
}

#[test]
fn a_stored_value_that_its_expression_no_longer_gives_is_kept() {
    let source: Sqlite = with(
        "CREATE TABLE t (a int, v int AS (a * 2) STORED); INSERT INTO t VALUES (1);
         PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = replace(sql, '* 2', '* 3')",
    );
    let target = Sqlite::new();
    copy(&source, &target, &["--verify"]).succeeds().says(&["becomes a plain one"]);
    assert_eq!(target.lines("SELECT * FROM t"), ["1|2"]);
}

#[test]
fn an_existing_table_that_computes_other_values_is_left_as_it_was() {
    let table = "CREATE TABLE t (id int PRIMARY KEY, a int, v int GENERATED ALWAYS AS (a * 2) STORED)";
    let targets: [Box<dyn Database>; 4] = [
        Box::new(with::<Postgresql>(table)),
        Box::new(with::<Mariadb>(table)),
        Box::new(with::<Mariadb>(&format!("{table} ENGINE = MyISAM"))),
        Box::new(with::<Sqlite>(&table.replace(" PRIMARY KEY", ""))),
    ];
    let source =
        |row: &str| with::<Sqlite>(&format!("CREATE TABLE t (id int, a int, v int); INSERT INTO t VALUES {row}"));
    for target in targets {
        let rows = || target.lines("SELECT v FROM t ORDER BY id");
        copy(&source("(1, 1, 2)"), &*target, &["--mode", "replace"]).succeeds();
        copy(&source("(2, 2, 4)"), &*target, &["--mode", "append"]).succeeds();
        let other = source("(3, 3, 9)");
        for mode in ["replace", "append"] {
            copy(&other, &*target, &["--mode", mode]).exits(4).says(&["column v", "--allow computed_differently"]);
            assert_eq!(rows(), ["2", "4"]);
        }
        copy(&other, &*target, &["--mode", "append", "--allow", "computed_differently"]).succeeds();
        assert_eq!(rows(), ["2", "4", "6"]);
    }
}

#[test]
fn a_masked_column_does_not_arrive_through_a_computed_one() {
    let source: Sqlite = with(
        "CREATE TABLE u (id int, email text, lo text AS (lower(email)), head text AS (substr(lo, 1, 3)), n int AS (id + 1));
         INSERT INTO u VALUES (1, 'Ann@example.com')",
    );
    let (target, sandbox) = (Sqlite::new(), Sandbox::new());
    let run = |exclude: &str, more: &str| {
        let fields = format!("exclude: [{exclude}], require: {{ email: {{ expression: \"'x'\" }}, {more} }}");
        sandbox.write("spec.yaml", format!("bindings: [{{ source: u, fields: {{ {fields} }} }}]"));
        sandbox.run(&["copy", source.url(), target.url(), "--spec", "spec.yaml"])
    };
    run("", "").exits(2).says(&["computed column lo", "fields.exclude"]);
    run("lo", "").exits(2).says(&["computed column head"]);
    assert!(target.tables().is_empty());
    run("lo", "head: { expression: \"'y'\" }").succeeds();
    assert_eq!(target.lines("SELECT * FROM u"), ["1|x|y|2"]);
}
