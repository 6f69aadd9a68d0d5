//! What the target does by itself to rows that are written must not leave it unequal.

use typehop_test_support::{Database, Mariadb, Postgresql};

use super::{assert_same, sync, synced};
use crate::{one_of_each, with};

#[test]
fn unique_values_swap_places_and_no_child_is_lost_to_a_cascade() {
    for target in one_of_each() {
        let source: Postgresql = with(
            "CREATE TABLE p (id int PRIMARY KEY, seat int NOT NULL UNIQUE);
             CREATE TABLE c (id int PRIMARY KEY, p int REFERENCES p ON DELETE CASCADE);
             INSERT INTO p VALUES (1, 10), (2, 20); INSERT INTO c VALUES (1, 1), (2, 2)",
        );
        sync(&source, &*target, &[]).succeeds();
        source.sql("UPDATE p SET seat = -seat; UPDATE p SET seat = 30 + seat");
        // The child is no part of this sync, so nothing would put its rows back.
        assert_eq!(synced(&source, &*target, &["--table", "p"]), [0, 2, 0]);
        ["p", "c"].iter().for_each(|table| assert_same(&source, &*target, table));
    }
}

#[test]
fn a_parent_that_another_table_needs_is_not_deleted() {
    for target in one_of_each() {
        let source: Postgresql = with("CREATE TABLE p (id int PRIMARY KEY); INSERT INTO p VALUES (1), (2)");
        target.sql(
            "CREATE TABLE p (id int PRIMARY KEY); INSERT INTO p VALUES (1), (3);
             CREATE TABLE own (p int, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE); INSERT INTO own VALUES (3)",
        );
        assert_ne!(sync(&source, &*target, &[]).code, Some(0));
        assert_eq!(target.lines("SELECT id FROM p UNION ALL SELECT p FROM own ORDER BY 1"), ["1", "3", "3"]);
    }
}

#[test]
fn tables_that_point_at_each_other_change_together() {
    for target in one_of_each() {
        let source: Postgresql = with(
            "CREATE TABLE a (id int PRIMARY KEY, b int); CREATE TABLE b (id int PRIMARY KEY, a int NOT NULL REFERENCES a);
             ALTER TABLE a ADD FOREIGN KEY (b) REFERENCES b;
             INSERT INTO a VALUES (1, NULL); INSERT INTO b VALUES (1, 1); UPDATE a SET b = 1",
        );
        sync(&source, &*target, &[]).succeeds();
        source.sql("TRUNCATE a, b; INSERT INTO a VALUES (2, NULL); INSERT INTO b VALUES (2, 2); UPDATE a SET b = 2");
        assert_eq!(synced(&source, &*target, &[]), [2, 0, 2]);
        ["a", "b"].iter().for_each(|table| assert_same(&source, &*target, table));
        assert!(target.url().ends_with(".db") || target.try_sql("INSERT INTO b VALUES (5, 5)").is_err());
    }
}

#[test]
fn counters_stamps_and_generated_columns_come_out_right() {
    for target in one_of_each() {
        let source: Mariadb = with(
            "CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, n int, twice int AS (n * 2) STORED,
               at datetime NOT NULL DEFAULT current_timestamp ON UPDATE current_timestamp);
             INSERT INTO t (n, at) VALUES (1, '2001-01-01'), (2, '2002-02-02')",
        );
        sync(&source, &*target, &[]).succeeds();
        source.sql("UPDATE t SET n = 5, at = at WHERE id = 1; INSERT INTO t (id, n, at) VALUES (40, 3, '2003-03-03')");
        assert_eq!(synced(&source, &*target, &["--verify"]), [1, 1, 0]);
        assert_same(&source, &*target, "t");
        assert_eq!(target.value("INSERT INTO t (n) VALUES (9); SELECT id FROM t WHERE n = 9"), "41");
    }
}

#[test]
fn an_identity_that_is_always_generated_takes_the_sources_values() {
    let source: Postgresql = with(
        "CREATE TABLE t (code text PRIMARY KEY, id int GENERATED ALWAYS AS IDENTITY); INSERT INTO t VALUES ('a'), ('b')",
    );
    let target = Postgresql::new();
    sync(&source, &target, &[]).succeeds();
    source.sql("DELETE FROM t WHERE code = 'a'; INSERT INTO t VALUES ('a'), ('c')");
    sync(&source, &target, &[]).succeeds();
    assert_same(&source, &target, "t");
}

#[test]
fn a_trigger_that_changes_rows_fails_the_sync_and_nothing_is_kept() {
    let source: Postgresql =
        with("CREATE TABLE t (id int PRIMARY KEY, name text); INSERT INTO t VALUES (1, 'a'), (2, 'B')");
    let target: Mariadb = with(
        "CREATE TABLE t (id int PRIMARY KEY, name text);
         CREATE TRIGGER shout BEFORE INSERT ON t FOR EACH ROW SET NEW.name = upper(NEW.name);
         CREATE TRIGGER again BEFORE UPDATE ON t FOR EACH ROW SET NEW.name = upper(NEW.name)",
    );
    sync(&source, &target, &[]).exits(4).says(&["still differ"]);
    assert_eq!(target.value("SELECT count(*) FROM t"), "0");
}

#[test]
fn no_table_outside_the_sync_follows_an_update() {
    let source: Postgresql = with("CREATE TABLE p (id int PRIMARY KEY, u int UNIQUE); INSERT INTO p VALUES (1, 10)");
    let target: Postgresql = with(
        "CREATE TABLE p (id int PRIMARY KEY, u int UNIQUE); INSERT INTO p VALUES (1, 1);
         CREATE TABLE own (u int REFERENCES p (u) ON UPDATE SET NULL); INSERT INTO own VALUES (1)",
    );
    sync(&source, &target, &[]).exits(4).says(&["could change rows of own"]);
    assert_eq!(target.lines("SELECT u FROM own UNION ALL SELECT u FROM p"), ["1", "1"]);
}

#[test]
fn no_cascade_reaches_a_table_that_the_user_cannot_see() {
    let source: Postgresql = with("CREATE TABLE p (id int PRIMARY KEY); INSERT INTO p VALUES (1)");
    let target: Mariadb = with("CREATE TABLE p (id int PRIMARY KEY); INSERT INTO p VALUES (1), (2)");
    let name = target.name();
    let other: Mariadb = with(&format!(
        "CREATE TABLE c (p int, FOREIGN KEY (p) REFERENCES {name}.p (id) ON DELETE CASCADE); INSERT INTO c VALUES (1), (2);
         CREATE USER narrow_{name} IDENTIFIED BY 'test'; GRANT ALL ON {name}.* TO narrow_{name}"
    ));
    let narrow = target.url().replace("//test:", &format!("//narrow_{name}:"));
    for command in [&["sync"][..], &["copy", "--mode", "replace"]] {
        typehop_test_support::Sandbox::new().run(&[command, &[source.url(), &narrow]].concat()).succeeds();
        assert_eq!(other.value("SELECT count(*) FROM c"), "2");
    }
    other.sql(&format!("CREATE TABLE strict (p int REFERENCES {name}.p (id)); INSERT INTO strict VALUES (1)"));
    typehop_test_support::Sandbox::new().run(&["copy", source.url(), &narrow, "--mode", "replace"]).exits(4);
}

#[test]
fn a_deferred_trigger_cannot_undo_a_sync_unseen() {
    let source: Postgresql = with("CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 2)");
    let target: Postgresql = with(
        "CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 1);
         CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN UPDATE t SET v = -1 WHERE v <> -1; RETURN new; END';
         CREATE CONSTRAINT TRIGGER late AFTER INSERT OR UPDATE ON t INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION f()",
    );
    sync(&source, &target, &[]).exits(4).says(&["still differ"]);
    assert_eq!(target.value("SELECT v FROM t"), "1");
}
