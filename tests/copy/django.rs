//! A real application moves to PostgreSQL, into the schema that its own migrations made, and does there what it did before.

use std::process::Command;

use typehop_test_support::{Database, Mariadb, Outcome, Postgresql, Sandbox, Sqlite, repository};

const SPEC: &str = "
otherTables: copy
bindings:
  - source: rentals_rental
    fields: { require: { length: { convert: microseconds } } }
";

const COLUMNS: &str = "
    SELECT attrelid::regclass, attname, format_type(atttypid, atttypmod), attnotnull FROM pg_attribute
    JOIN pg_class ON oid = attrelid WHERE relnamespace = 'public'::regnamespace AND attnum > 0 ORDER BY relname, attnum";

/// What these steps of the application print.
fn manage(sandbox: &Sandbox, database: &dyn Database, steps: &[&str]) -> String {
    let python = repository().join("target/django/bin/python");
    assert!(python.exists(), "{} is missing: run scripts/test", python.display());
    let mut command = Command::new(python);
    command.arg("-B").arg(repository().join("tests/copy/django_app/manage.py")).arg(database.url()).args(steps);
    Outcome::from(command.env("PYTHONUTF8", "1").current_dir(sandbox.path("")).output().unwrap()).succeeds().stdout
}

fn moves_from(source: &dyn Database) {
    let (sandbox, target) = (Sandbox::new(), Postgresql::new());
    sandbox.write("migrations/__init__.py", "");
    sandbox.write("spec.yaml", SPEC);
    manage(&sandbox, source, &["makemigrations", "migrate", "fill"]);
    manage(&sandbox, &target, &["migrate"]);
    // The source's times have no zone and are in UTC, whatever the target's sessions are in.
    target.sql(&format!("ALTER DATABASE {} SET timezone = 'Asia/Tokyo'", target.name()));
    let migrated = target.lines(COLUMNS);

    let ends = [source.url(), target.url(), "--spec", "spec.yaml"];
    sandbox.run(&[&["copy", "--mode", "replace", "--verify"], &ends[..]].concat()).succeeds();
    sandbox.run(&[&["verify"], &ends[..]].concat()).succeeds();
    assert_eq!(target.lines(COLUMNS), migrated);

    let steps = ["migrate", "every_row", "queries", "changes"];
    let done = manage(&sandbox, &target, &steps);
    assert_eq!(done, manage(&sandbox, source, &steps));
    assert!(done.contains("the drill is taken"), "{done}");
}

#[test]
fn an_application_moves_from_sqlite() {
    moves_from(&Sqlite::new());
}

#[test]
fn an_application_moves_from_mariadb() {
    moves_from(&Mariadb::new());
}
