//! Which rows a sync writes, and what it refuses.

use typehop_test_support::{Database, Mariadb, Postgresql, Sandbox, Sqlite};

use super::{assert_same, big_table, counts, sync, synced};
use crate::{one_of_each, with};

const PETS: &str = "CREATE TABLE pets (id int PRIMARY KEY, name varchar(20));
    INSERT INTO pets VALUES (1, 'Rex'), (2, 'Tom'), (3, NULL);";

#[test]
fn only_what_differs_is_written_and_a_dry_run_counts_it() {
    for target in one_of_each() {
        let source: Postgresql = with(PETS);
        assert_eq!(synced(&source, &*target, &["--dry-run"]), [3, 0, 0]);
        assert_eq!(synced(&source, &*target, &[]), [3, 0, 0]);
        assert_eq!(synced(&source, &*target, &[]), [0, 0, 0]);
        source.sql("UPDATE pets SET name = 'rex' WHERE id = 1; INSERT INTO pets VALUES (4, 'Kit')");
        target.sql("INSERT INTO pets VALUES (8, 'a'), (9, 'b'); UPDATE pets SET name = '' WHERE id = 3");
        assert_eq!(synced(&source, &*target, &["--dry-run"]), [1, 2, 2]);
        assert_eq!(synced(&source, &*target, &["--verify"]), [1, 2, 2]);
        assert_same(&source, &*target, "pets");
        assert_eq!((source.tables(), target.tables()), (vec!["pets".into()], vec!["pets".into()]));
    }
}

#[test]
fn rows_with_no_key_are_counted_one_by_one() {
    for target in one_of_each() {
        let source: Postgresql = with(
            "CREATE TABLE t (a int, b text, c float8);
             INSERT INTO t VALUES (1, 'x', 0.1), (1, 'x', 0.1), (1, 'x', 0.1), (NULL, NULL, NULL), (1, 'X', 0.1)",
        );
        sync(&source, &*target, &[]).succeeds();
        source.sql("DELETE FROM t WHERE ctid = '(0,1)'; INSERT INTO t VALUES (NULL, NULL, NULL)");
        assert_eq!(synced(&source, &*target, &[]), [1, 0, 1]);
        assert_same(&source, &*target, "t");
    }
}

#[test]
fn a_key_that_changes_only_in_case_or_padding_is_mended() {
    let source: Postgresql =
        with("CREATE TABLE t (k varchar(9) PRIMARY KEY, n int); INSERT INTO t VALUES ('Ab', 1), ('c ', 2)");
    let target: Mariadb = with(
        "CREATE TABLE t (k varchar(9) COLLATE utf8mb4_general_ci PRIMARY KEY, n int); INSERT INTO t VALUES ('ab', 1), ('c', 2)",
    );
    sync(&source, &target, &[]).succeeds();
    assert_same(&source, &target, "t");
    source.sql("INSERT INTO t VALUES ('AB', 3)");
    assert_ne!(sync(&source, &target, &[]).code, Some(0));
    assert_eq!(target.lines("SELECT k FROM t ORDER BY n"), ["Ab", "c "]);
}

#[test]
fn losing_most_of_a_table_is_a_blocker() {
    for target in one_of_each() {
        let source: Sqlite = with(&big_table(200));
        sync(&source, &*target, &[]).succeeds();
        source.sql("DELETE FROM big WHERE id > 99");
        sync(&source, &*target, &["--dry-run"]).exits(4).says(&["101 of the 200 rows"]);
        sync(&source, &*target, &[]).exits(4).says(&["101 of the 200 rows", "mass_delete"]);
        assert_eq!(target.value("SELECT count(*) FROM big"), "200");
        assert_eq!(synced(&source, &*target, &["--allow", "mass_delete"]), [0, 0, 101]);
    }
}

#[test]
fn a_file_is_synced_by_the_key_that_is_named() {
    let (sandbox, target) = (Sandbox::new(), Postgresql::new());
    let run = || counts(&sandbox.run(&["sync", "pets.csv", target.url(), "--key", "id", "--json"]).succeeds().json());
    sandbox.write("pets.csv", "id,name\n1,Rex\n2,Tom\n3,Ann\n");
    assert_eq!(run(), [3, 0, 0]);
    sandbox.write("pets.csv", "id,name\n4,Kit\n1,Max\n3,Ann\n");
    assert_eq!(run(), [1, 1, 1]);
    assert_eq!(target.lines("SELECT * FROM pets ORDER BY 1"), ["1|Max", "3|Ann", "4|Kit"]);
    sandbox.run(&["sync", target.url(), "out.csv"]).exits(2);
}

#[test]
fn a_misfit_stops_the_table_or_follows_its_policy() {
    let source: Postgresql = with("CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 1), (2, 2)");
    let target: Mariadb = with("CREATE TABLE t (id int PRIMARY KEY, n tinyint); INSERT INTO t VALUES (1, 0), (2, 0)");
    source.sql("UPDATE t SET n = 1000 WHERE id = 2");
    sync(&source, &target, &[]).exits(4);
    assert_eq!(target.lines("SELECT n FROM t"), ["0", "0"]);
    sync(&source, &target, &["--on-misfit", "null"]).succeeds();
    assert_eq!(target.lines("SELECT n FROM t ORDER BY id"), ["1", "NULL"]);
    assert_eq!(synced(&source, &target, &["--on-misfit", "null"]), [0, 0, 0]);
}

#[test]
fn a_new_column_needs_evolve_and_is_filled() {
    for target in one_of_each() {
        let source: Postgresql = with(PETS);
        sync(&source, &*target, &[]).succeeds();
        source.sql("ALTER TABLE pets ADD age int; UPDATE pets SET age = 7 WHERE id < 3");
        assert_ne!(sync(&source, &*target, &[]).code, Some(0));
        assert_eq!(synced(&source, &*target, &["--evolve"]), [0, 2, 0]);
        assert_same(&source, &*target, "pets");
    }
}

#[test]
fn a_table_without_transactions_is_swapped_whole() {
    let source: Postgresql = with(PETS);
    let target: Mariadb = with(
        "CREATE TABLE pets (id int PRIMARY KEY, name varchar(20)) ENGINE MyISAM; INSERT INTO pets VALUES (1, 'x'), (7, 'y')",
    );
    assert_eq!(synced(&source, &target, &[]), [2, 1, 1]);
    assert_same(&source, &target, "pets");
}
