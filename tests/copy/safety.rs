//! Tables and servers that would lose rows, or keep a report from being true, if a copy took them at their word.

use std::fs;
use std::process::Command;

use serde_json::Value;
use typehop_test_support::{Database, Mariadb, Outcome, Postgresql, Sandbox, Sqlite};

use crate::{copy, one_of_each, verify, with};

const THREE: &str = "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1), (2), (3);";
const REPLACE: [&str; 3] = ["--mode", "replace", "--verify"];

/// The first finding's code and severity.
fn worst(outcome: &Outcome) -> String {
    let finding = &outcome.json()["findings"][0];
    format!("{} {}", finding["severity"].as_str().unwrap(), finding["code"].as_str().unwrap())
}

/// The URL of a new role that is no superuser, and may create tables.
fn role(database: &Postgresql, grants: &str) -> String {
    let name = format!("role_{}", database.name());
    database.sql(&format!(
        "CREATE ROLE {name} LOGIN PASSWORD 'pw'; GRANT ALL ON SCHEMA public TO {name}; {}",
        grants.replace("{}", &name)
    ));
    database.url().replace("//test@", &format!("//{name}:pw@"))
}

fn run(arguments: &[&str]) -> Outcome {
    Sandbox::new().run(arguments)
}

#[test]
fn a_replace_leaves_a_tables_heirs_whole() {
    let family = |own: u8, heirs: u8| {
        with::<Postgresql>(&format!(
            "CREATE TABLE measure (id int); CREATE TABLE archive () INHERITS (measure);
             INSERT INTO measure VALUES ({own}); INSERT INTO archive VALUES ({heirs})"
        ))
    };
    let (source, target, rows) = (family(1, 2), family(3, 4), "SELECT tableoid::regclass, id FROM measure ORDER BY id");
    copy(&source, &target, &[&REPLACE[..], &["--table", "measure"]].concat()).succeeds();
    assert_eq!(target.lines(rows), ["measure|1", "archive|4"]);
    copy(&source, &target, &REPLACE).succeeds();
    assert_eq!(target.lines(rows), ["measure|1", "archive|2"]);
}

#[test]
fn a_replace_does_not_cascade_by_a_way_that_it_cannot_see() {
    let source = with::<Sqlite>(THREE);
    let child =
        "CREATE TABLE child (id int); INSERT INTO child VALUES (1); ALTER TABLE child ADD FOREIGN KEY (id) REFERENCES";
    for schema in [
        format!("{THREE} {child} t ON DELETE CASCADE NOT VALID"),
        format!("{THREE} {child} t ON DELETE SET NULL NOT VALID"),
        format!("{} CREATE VIEW t AS TABLE base; {child} base ON DELETE CASCADE", THREE.replace(" t ", " base ")),
    ] {
        let target = with::<Postgresql>(&schema);
        assert_eq!(
            worst(&copy(&source, &target, &["--mode", "replace", "--json"]).exits(4)),
            "blocker other_table_changed"
        );
        assert_eq!(target.lines("TABLE child"), ["1"]);
    }
}

#[test]
fn a_myisam_table_keeps_its_rows_when_the_new_ones_are_refused() {
    let source =
        with::<Sqlite>("CREATE TABLE t (id int, city text); INSERT INTO t VALUES (2, 'a'), (3, 'b'), (3, 'c')");
    let audit = "CREATE TABLE seen (id int); CREATE TRIGGER audit AFTER INSERT ON t FOR EACH ROW INSERT INTO seen VALUES (NEW.id);";
    for trigger in ["", audit] {
        let target = with::<Mariadb>(&format!(
            "CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, city varchar(9) CHARACTER SET latin1, UNIQUE (city(2)))
             ENGINE=MyISAM AUTO_INCREMENT=50; INSERT INTO t VALUES (1, 'old'); {trigger}"
        ));
        let (tables, definition) = (target.tables(), target.sql("SHOW CREATE TABLE t"));
        let rows = |mode, query| copy(&source, &target, &["--mode", mode, "--query", query, "--into", "t", "--verify"]);
        for (mode, query) in [
            ("replace", "SELECT * FROM t"),
            ("replace", "SELECT 5 AS id, 'x' AS city UNION ALL SELECT 6, 'Łódź'"),
            ("append", "SELECT 5 AS id, 'x' AS city UNION ALL SELECT 1, 'y'"),
            ("append", "SELECT 5 AS id, 'x' AS city UNION ALL SELECT 6, 'OLY'"),
        ] {
            rows(mode, query).exits(4).prints(&["the rest are as they were"]);
            assert_eq!(target.lines("SELECT * FROM t"), ["1|old"]);
        }
        rows("append", "SELECT 5 AS id, 'x' AS city").succeeds();
        assert_eq!(target.lines("SELECT * FROM t ORDER BY id"), ["1|old", "5|x"]);
        rows("replace", "SELECT * FROM t WHERE id = 2").succeeds();
        assert_eq!(target.lines("SELECT * FROM t"), ["2|a"]);
        assert_eq!((target.tables(), target.sql("SHOW CREATE TABLE t")), (tables, definition));
        assert!(trigger.is_empty() || target.lines("SELECT id FROM seen") == ["5", "2"]);
    }
}

#[test]
fn a_table_that_nothing_can_restore_is_a_blocker() {
    let target = with::<Mariadb>("CREATE TABLE base (id int) ENGINE=MyISAM; CREATE VIEW t AS SELECT * FROM base");
    let source = with::<Sqlite>(THREE);
    assert_eq!(worst(&copy(&source, &target, &["--mode", "append", "--json"]).exits(4)), "blocker no_rollback");
    copy(&source, &target, &["--mode", "append", "--allow", "no_rollback"]).succeeds();
    assert_eq!(target.value("SELECT count(*) FROM base"), "3");
}

#[test]
fn a_query_may_read_the_table_that_it_fills_or_alters() {
    let myisam = with::<Mariadb>(&THREE.replace("KEY)", "KEY) ENGINE=MyISAM"));
    let counted = with::<Mariadb>(&THREE.replace("KEY)", "KEY AUTO_INCREMENT)"));
    let each = one_of_each();
    each.iter().for_each(|database| _ = database.sql(THREE));
    for database in each.iter().map(Box::as_ref).chain([&myisam as &dyn Database, &counted]) {
        let into_itself =
            |flags: &[&str], query| copy(database, database, &[flags, &["--into", "t", "--query", query]].concat());
        into_itself(&REPLACE, "SELECT * FROM t WHERE id > 1").succeeds();
        assert_eq!(database.lines("SELECT id FROM t ORDER BY id"), ["2", "3"]);
        into_itself(&["--mode", "replace", "--evolve", "--verify"], "SELECT t.*, id * 2 AS twice FROM t").succeeds();
        assert_eq!(database.lines("SELECT * FROM t ORDER BY id"), ["2|4", "3|6"]);
    }
}

#[test]
fn rows_that_row_security_hides_are_a_blocker() {
    let guarded = with::<Postgresql>(&format!(
        "{THREE} ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY one ON t USING (id = 1) WITH CHECK (true);
         CREATE FUNCTION ids() RETURNS SETOF int LANGUAGE plpgsql AS 'BEGIN RETURN QUERY SELECT id FROM t; END'"
    ));
    let (url, plain) = (role(&guarded, "GRANT ALL ON t TO {}"), Sqlite::new());
    let queries = ["SELECT * FROM t", "SELECT ids() AS id"].map(|query| vec!["--query", query, "--into", "t"]);
    for flags in [vec![], vec!["--dry-run"]].into_iter().chain(queries) {
        let outcome = run(&[&["copy", &url, plain.url(), "--json", "-q"], &flags[..]].concat());
        assert_eq!(worst(&outcome.exits(4)), "blocker hidden_rows", "{flags:?}");
        assert!(!fs::exists(plain.url()).unwrap());
    }
    let allowed = run(&["copy", &url, plain.url(), "--json", "--allow", "hidden_rows"]).succeeds();
    assert!(allowed.json()["tables"][0]["warnings"][0].as_str().unwrap().contains("row security"));
    assert_eq!(plain.lines("SELECT id FROM t"), ["1"]);

    for command in [
        &["copy", plain.url(), &url, "--mode", "replace"][..],
        &["verify", plain.url(), &url],
        &["verify", &url, plain.url()],
    ] {
        assert_eq!(worst(&run(&[command, &["--json"]].concat()).exits(4)), "blocker hidden_rows");
    }
    assert_eq!(guarded.value("SELECT count(*) FROM t"), "3");
    copy(&guarded, &Sqlite::new(), &["--verify"]).succeeds();
}

#[test]
fn columns_that_a_user_may_not_read_are_a_blocker() {
    let source = with::<Mariadb>("CREATE TABLE t (id int, name text, pay int); INSERT INTO t VALUES (1, 'a', 5)");
    let user = format!("clerk_{}", source.name());
    source.sql(&format!("GRANT SELECT (id, name) ON t TO {user}@'127.0.0.1' IDENTIFIED BY 'test'"));
    let (url, target) = (source.url().replace("//test", &format!("//{user}")), Sqlite::new());
    assert_eq!(worst(&run(&["copy", &url, target.url(), "--json"]).exits(4)), "blocker hidden_columns");
    assert_eq!(worst(&run(&["ddl", &url, "--to", "sqlite", "--json"]).exits(4)), "blocker hidden_columns");
    run(&["copy", &url, target.url(), "--allow", "hidden_columns"]).succeeds();
    assert_eq!(target.lines("SELECT * FROM t"), ["1|a"]);
}

#[test]
fn rows_that_a_trigger_drops_are_a_blocker() {
    let source = with::<Sqlite>(THREE);
    let postgresql = with::<Postgresql>(
        "CREATE TABLE t (id int);
         CREATE FUNCTION picky() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN IF NEW.id > 1 THEN RETURN NULL; END IF; RETURN NEW; END';
         CREATE TRIGGER picky BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION picky()",
    );
    let sqlite = with::<Sqlite>(
        "CREATE TABLE t (id int); CREATE TRIGGER picky BEFORE INSERT ON t WHEN NEW.id > 1 BEGIN SELECT RAISE(IGNORE); END",
    );
    for (target, mode) in
        [(&postgresql as &dyn Database, "append"), (&sqlite, "append"), (&postgresql, "replace"), (&sqlite, "replace")]
    {
        target.sql("DELETE FROM t");
        assert_eq!(worst(&copy(&source, target, &["--mode", mode, "--json"]).exits(4)), "blocker rows_not_stored");
        assert_eq!(target.value("SELECT count(*) FROM t"), "0");
        let report = copy(&source, target, &["--mode", mode, "--json", "--allow", "rows_not_stored"]).succeeds().json();
        assert_eq!([&report["rows"], &report["findings"][0]["count"]], [1, 2]);
        assert!(report["tables"][0]["warnings"][0].as_str().unwrap().contains("took 1 of 3 rows"));
    }
}

#[test]
fn verify_judges_the_target_as_the_whole_run_leaves_it() {
    let source = with::<Sqlite>(
        "CREATE TABLE a (n int); CREATE TABLE b (n int); INSERT INTO a VALUES (1); INSERT INTO b VALUES (2)",
    );
    let target = with::<Sqlite>(
        "CREATE TABLE a (n int); CREATE TABLE b (n int); CREATE TRIGGER meddle AFTER INSERT ON b BEGIN UPDATE a SET n = 0; END",
    );
    for mode in ["append", "replace"] {
        let report = copy(&source, &target, &["--mode", mode, "--verify", "--json"]).exits(4).json();
        assert_eq!(
            [&report["tables"][0]["verified"]["equal"], &report["tables"][1]["verified"]["equal"]],
            [false, true]
        );
    }
}

#[test]
fn a_column_that_the_target_computes_is_verified_too() {
    let source = with::<Sqlite>("CREATE TABLE t (n int, twice int); INSERT INTO t VALUES (2, 4)");
    for (factor, code) in [(2, 0), (3, 4)] {
        let target =
            with::<Postgresql>(&format!("CREATE TABLE t (n int, twice int GENERATED ALWAYS AS (n * {factor}) STORED)"));
        copy(&source, &target, &["--mode", "append", "--verify", "--allow", "computed_differently"]).exits(code);
        verify(&source, &target, &[]).exits(code);
    }
}

#[test]
fn tables_whose_keys_form_a_circle_are_replaced_and_loaded_by_their_owner() {
    let source = with::<Sqlite>(
        "CREATE TABLE d (id int PRIMARY KEY, boss int NOT NULL REFERENCES e (id) ON DELETE RESTRICT);
         CREATE TABLE e (id int PRIMARY KEY, d int NOT NULL REFERENCES d (id) ON DELETE RESTRICT);
         INSERT INTO d VALUES (1, 10); INSERT INTO e VALUES (10, 1), (11, 1)",
    );
    let (postgresql, mariadb) = (Postgresql::new(), Mariadb::new());
    let keys = "SELECT conname, pg_get_constraintdef(oid), obj_description(oid) FROM pg_constraint WHERE contype = 'f' ORDER BY 1";
    let mariadb_keys = "SELECT constraint_name, referenced_table_name FROM information_schema.referential_constraints
                        WHERE constraint_schema = database() ORDER BY 1";
    for (target, url, keys, note, empty) in [
        (
            &postgresql as &dyn Database,
            role(&postgresql, ""),
            keys,
            "COMMENT ON CONSTRAINT e_d_fkey ON e IS 'kept'; COMMENT ON CONSTRAINT d_boss_fkey ON d IS 'kept'",
            "TRUNCATE d, e",
        ),
        (&mariadb, mariadb.url().into(), mariadb_keys, "", "SET foreign_key_checks = 0; DELETE FROM d; DELETE FROM e"),
    ] {
        run(&["copy", source.url(), &url, "--jobs", "2"]).succeeds();
        target.sql(note);
        let made = target.lines(keys);
        assert_eq!(made.len(), 2);
        run(&["copy", source.url(), &url, "--mode", "replace", "--verify"]).succeeds();
        target.sql(empty);
        run(&["copy", source.url(), &url, "--mode", "append", "--verify"]).succeeds();
        assert_eq!((target.lines(keys), target.value("SELECT count(*) FROM e")), (made, "2".into()));
    }
}

/// A limit on the size of files stands in for a full disk.
#[cfg(unix)]
fn on_a_small_disk(sandbox: &Sandbox, arguments: &[&str]) -> Outcome {
    let typehop = sandbox.command(arguments);
    let mut limited = Command::new("bash");
    limited.args(["-c", "ulimit -f 200; exec \"$@\"", "bash"]).arg(typehop.get_program()).args(arguments);
    limited.current_dir(sandbox.path("")).env("TYPEHOP_HOME", sandbox.home()).output().unwrap().into()
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_rejects_file_and_an_sqlite_target_whole() {
    let rows = |count: u32| {
        with::<Sqlite>(&format!(
            "CREATE TABLE t (n int); WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < {count})
             INSERT INTO t SELECT printf('%.500c', 'x') FROM s"
        ))
    };
    let (sandbox, few, target) = (Sandbox::new(), rows(200), with::<Postgresql>("CREATE TABLE t (n int)"));
    let rejecting = ["copy", few.url(), target.url(), "--mode", "append", "--on-misfit", "reject"];
    on_a_small_disk(&sandbox, &rejecting).succeeds();
    let first = fs::read_to_string(sandbox.path("rejects.jsonl")).unwrap();
    on_a_small_disk(&sandbox, &rejecting).exits(1).says(&["cannot write the rejected rows"]);
    assert_eq!(fs::read_to_string(sandbox.path("rejects.jsonl")).unwrap(), first);
    sandbox.write("rejects.jsonl", "{\"torn");
    sandbox.run(&rejecting).succeeds();
    let kept = fs::read_to_string(sandbox.path("rejects.jsonl")).unwrap();
    assert_eq!(kept.lines().filter(|line| serde_json::from_str::<Value>(line).is_ok()).count(), 200);

    for source in [rows(1000), rows(30_000)] {
        let target = rows(3);
        let before = fs::read(target.url()).unwrap();
        on_a_small_disk(&sandbox, &["copy", source.url(), target.url(), "--mode", "replace"])
            .exits(1)
            .prints(&["as they were"]);
        assert!(fs::read(target.url()).unwrap() == before);
        assert_eq!(fs::read_dir(std::path::Path::new(target.url()).parent().unwrap()).unwrap().count(), 1);
    }
}

#[test]
fn a_refused_copy_leaves_no_sqlite_file() {
    let (source, sandbox) =
        (with::<Postgresql>("CREATE TABLE t (n float8); INSERT INTO t VALUES ('NaN')"), Sandbox::new());
    sandbox.run(&["copy", source.url(), "new.db"]).exits(4);
    sandbox
        .run(&["copy", source.url(), "new.db", "--table", "missing", "--target-option", "journal_mode=wal"])
        .exits(1);
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().flatten().filter(|file| file.path().is_file()).count(), 0);
}

#[test]
fn a_misfit_leaves_a_table_unaltered_that_would_have_evolved() {
    let source = with::<Postgresql>("CREATE TABLE t (n int, added date); INSERT INTO t VALUES (1, 'infinity')");
    let target = with::<Mariadb>("CREATE TABLE t (n int); INSERT INTO t VALUES (7)");
    copy(&source, &target, &["--mode", "append", "--evolve"]).exits(4).prints(&["as they were"]);
    assert_eq!(target.lines("SELECT * FROM t"), ["7"]);
}

#[test]
fn a_trigger_that_empties_another_table_is_a_blocker_and_one_that_refills_it_is_not() {
    let (source, other) = (with::<Sqlite>(THREE), "CREATE TABLE o (id int); INSERT INTO o VALUES (1);");
    let on = |event: &str, statement: &str| {
        format!("CREATE TRIGGER on_{event} AFTER {event} ON t FOR EACH ROW {statement};")
    };
    let (delete, insert) = ("DELETE FROM o WHERE id = OLD.id", "INSERT INTO o VALUES (NEW.id)");
    let sqlite = with::<Sqlite>(&format!("{THREE} {other} {}", on("delete", &format!("BEGIN {delete}; END"))));
    let innodb = with::<Mariadb>(&format!("{THREE} {other} {}", on("delete", delete)));
    let myisam =
        with::<Mariadb>(&format!("SET default_storage_engine = MyISAM; {THREE} {other} {}", on("delete", delete)));
    let postgresql = with::<Postgresql>(&format!(
        "{THREE} {other} CREATE FUNCTION wipe() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN TRUNCATE o; RETURN NULL; END'; {}",
        on("delete", "EXECUTE FUNCTION wipe()")
    ));
    for target in [&sqlite as &dyn Database, &innodb, &myisam, &postgresql] {
        assert_eq!(
            worst(&copy(&source, target, &["--mode", "replace", "--json"]).exits(4)),
            "blocker other_table_changed"
        );
        assert_eq!(target.lines("SELECT id FROM o"), ["1"]);
    }
    sqlite.sql(&on("insert", &format!("BEGIN {insert}; END")));
    innodb.sql(&on("insert", insert));
    for target in [&sqlite as &dyn Database, &innodb] {
        copy(&source, target, &REPLACE).succeeds();
        assert_eq!(target.value("SELECT count(*) FROM o"), "3");
    }
}

#[test]
fn a_replace_never_cascades_into_a_table_that_the_user_cannot_see() {
    let child = "CREATE TABLE o (id int REFERENCES t (id) ON DELETE CASCADE); INSERT INTO o VALUES (1)";
    let (source, target) = (with::<Sqlite>(THREE), with::<Mariadb>(&format!("{THREE} {child}")));
    let user = format!("writer_{}", target.name());
    target.sql(&format!("GRANT SELECT, INSERT, DELETE ON t TO {user}@'127.0.0.1' IDENTIFIED BY 'test'"));
    let url = target.url().replace("//test", &format!("//{user}"));
    let replace = ["copy", source.url(), &url, "--mode", "replace", "--json"];
    assert_eq!(worst(&run(&replace).exits(4)), "blocker hidden_tables");
    run(&[&replace[..], &["--allow", "hidden_tables"]].concat()).succeeds();
    assert_eq!(target.lines("SELECT id FROM o"), ["1"]);
    target.sql(&format!("GRANT SELECT ON {}.* TO {user}@'127.0.0.1'", target.name()));
    run(&replace).succeeds();
}

#[test]
fn rows_that_a_trigger_deletes_afterwards_are_not_counted_as_stored() {
    let source = with::<Sqlite>(THREE);
    for (kind, when) in [("", ""), ("CONSTRAINT", "DEFERRABLE INITIALLY DEFERRED")] {
        let target = with::<Postgresql>(&format!(
            "CREATE TABLE t (id int); CREATE FUNCTION weed() RETURNS trigger LANGUAGE plpgsql
               AS 'BEGIN DELETE FROM t WHERE id = NEW.id AND id = 2; RETURN NULL; END';
             CREATE {kind} TRIGGER weed AFTER INSERT ON t {when} FOR EACH ROW EXECUTE FUNCTION weed()"
        ));
        for mode in ["append", "replace"] {
            copy(&source, &target, &["--mode", mode]).exits(4).says(&["t took 2 of 3 rows"]);
        }
    }
}

#[test]
fn a_myisam_table_keeps_its_history_and_fills_its_own_columns() {
    let source = with::<Sqlite>(THREE);
    let versioned =
        with::<Mariadb>("CREATE TABLE t (id int) ENGINE=MyISAM WITH SYSTEM VERSIONING; INSERT INTO t VALUES (9)");
    copy(&source, &versioned, &REPLACE).succeeds();
    assert_eq!(versioned.lines("SELECT id FROM t FOR SYSTEM_TIME ALL ORDER BY id"), ["1", "2", "3", "9"]);

    let grouped = with::<Mariadb>(
        "CREATE TABLE t (id int, n int AUTO_INCREMENT, PRIMARY KEY (id, n)) ENGINE=MyISAM; INSERT INTO t (id) VALUES (1)",
    );
    copy(&source, &grouped, &["--mode", "append"]).succeeds();
    assert_eq!(grouped.lines("SELECT * FROM t ORDER BY id, n"), ["1|1", "1|2", "2|1", "3|1"]);

    let slugged = with::<Mariadb>(
        "CREATE TABLE t (id int PRIMARY KEY, slug varchar(9) NOT NULL UNIQUE) ENGINE=MyISAM;
         CREATE TRIGGER slug BEFORE INSERT ON t FOR EACH ROW SET NEW.slug = concat('s', NEW.id)",
    );
    copy(&source, &slugged, &["--mode", "append"]).succeeds();
    copy(&source, &slugged, &["--mode", "replace", "--query", "SELECT 7 AS id FROM t", "--into", "t"]).exits(4);
    assert_eq!(slugged.lines("SELECT slug FROM t ORDER BY id"), ["s1", "s2", "s3"]);
}

#[test]
fn a_table_may_be_copied_into_its_parent_while_that_evolves() {
    let database = with::<Postgresql>(
        "CREATE TABLE m (id int); CREATE TABLE h (extra text) INHERITS (m); INSERT INTO h VALUES (1, 'x')",
    );
    copy(&database, &database, &["--table", "h", "--into", "m", "--mode", "append", "--evolve"]).succeeds();
    assert_eq!(database.lines("SELECT * FROM ONLY m"), ["1|x"]);
}

#[test]
fn keys_to_and_from_a_schema_that_the_user_cannot_see_still_hold() {
    let (source, other) = (with::<Sqlite>(THREE), with::<Mariadb>(THREE));
    let target = with::<Mariadb>(&format!(
        "CREATE TABLE t (id int PRIMARY KEY REFERENCES {}.t (id)); INSERT INTO t VALUES (1);
         CREATE TABLE log (what text) ENGINE=MyISAM;
         CREATE TRIGGER audit AFTER DELETE ON t FOR EACH ROW INSERT INTO log VALUES ('DELETE')",
        other.name()
    ));
    let name = target.name();
    target.sql(&format!("GRANT ALL ON {name}.* TO owner_{name}@'127.0.0.1' IDENTIFIED BY 'test'"));
    let url = target.url().replace("//test", &format!("//owner_{name}"));
    run(&["copy", source.url(), &url, "--mode", "replace"]).succeeds();
    other.sql(&format!("CREATE TABLE child (id int REFERENCES {name}.t (id)); INSERT INTO child VALUES (3)"));
    run(&["copy", source.url(), &url, "--mode", "replace", "--query", "SELECT 1 AS id", "--into", "t"]).exits(4);
    assert_eq!(target.value("SELECT count(*) FROM t"), "3");
}
