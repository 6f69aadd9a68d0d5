//! `--skip-column` and `--exclude`: what is kept back stays behind.

use std::fs;

use typehop_test_support::{Database, Embedded, Mariadb, Postgresql, Sandbox, Sqlite};

use crate::{copy, one_of_each, with};

const PEOPLE: &str = "
    CREATE TABLE people (id int PRIMARY KEY, ssn varchar(11) NOT NULL, name varchar(9),
        CONSTRAINT people_ssn_key UNIQUE (ssn), CONSTRAINT ssn_is_long CHECK (length(ssn) > 3));
    CREATE INDEX by_name_and_ssn ON people (name, ssn);
    CREATE INDEX by_name ON people (name);
    CREATE TABLE visits (ssn varchar(11) NOT NULL, n int NOT NULL, person int, PRIMARY KEY (ssn, n),
        FOREIGN KEY (ssn) REFERENCES people (ssn), FOREIGN KEY (person) REFERENCES people (id));
    CREATE TABLE pets (id int, keeper varchar(11), FOREIGN KEY (keeper) REFERENCES people (ssn));
    INSERT INTO people VALUES (1, '078-05-1120', 'Ann'), (2, '219-09-9999', 'Bo');
    INSERT INTO visits VALUES ('078-05-1120', 1, 1), ('219-09-9999', 1, 2)";

#[track_caller]
fn has_no_trace(text: &str) {
    assert!(!["ssn", "078-05", "219-09"].iter().any(|trace| text.to_lowercase().contains(trace)), "{text}");
}

#[test]
fn a_skipped_column_appears_nowhere_and_takes_its_keys_with_it() {
    let sandbox = Sandbox::with_drivers();
    for source in one_of_each().into_iter().chain([Box::new(Embedded::h2()) as Box<dyn Database>]) {
        source.sql(PEOPLE);
        let target = Postgresql::new();
        for command in [
            &["copy", source.url(), target.url(), "--verify", "--lower-case", "--json"][..],
            &["describe", source.url()],
            &["ddl", source.url(), "--to", "mysql"],
        ] {
            let outcome = sandbox.run(&[command, &["--skip-column", "ssn"]].concat()).succeeds();
            has_no_trace(&(outcome.stdout + &outcome.stderr));
        }
        assert_eq!(target.lines("SELECT * FROM people ORDER BY 1"), ["1|Ann", "2|Bo"]);
        assert_eq!(target.lines("SELECT * FROM visits ORDER BY 2"), ["1|1", "1|2"]);
        let keys = "SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid > 16000 ORDER BY 1";
        assert_eq!(target.lines(keys), ["FOREIGN KEY (person) REFERENCES people(id)", "PRIMARY KEY (id)"]);
        assert_eq!(target.value("SELECT count(*) FROM pg_indexes WHERE tablename = 'people'"), "2");
    }
}

#[test]
fn a_column_is_skipped_in_a_query_a_spec_a_script_and_the_rejected_rows() {
    let sandbox = Sandbox::new();
    sandbox.write("spec.yaml", "bindings:\n  - source: people\n");
    for source in one_of_each() {
        source.sql(PEOPLE);
        let run = |words: &[&str]| sandbox.run(&[&["copy", source.url()], words].concat());
        let query = run(&["-", "--query", "SELECT * FROM people ORDER BY id DESC", "--skip-column", "SSN"]);
        assert_eq!(query.succeeds().stdout, "id,name\n2,Bo\n1,Ann\n");
        let bound = run(&["-", "--spec", "spec.yaml", "--skip-column", "people.ssn"]).succeeds();
        assert!(bound.stdout.starts_with("id,name\n"));
        run(&["-", "--table", "people", "--skip-column", "snn"]).exits(2).says(&["`ssn`"]);
        run(&["-", "--table", "people", "--skip-column", "visits.ssn"]).exits(2);

        let target = with::<Postgresql>("CREATE TABLE people (id int, name varchar(2))");
        let flags = ["--table", "people", "--skip-column", "ssn", "--mode", "append", "--on-misfit", "reject"];
        has_no_trace(&run(&[&[target.url()], &flags[..]].concat()).succeeds().stderr);
        let rejects = fs::read_to_string(sandbox.path("rejects.jsonl")).unwrap();
        assert!(rejects.contains("Ann"));
        has_no_trace(&rejects);
    }
    sandbox.write("people.sql", PEOPLE);
    let written = sandbox.run(&["ddl", "people.sql", "--from", "postgresql", "--to", "sqlite", "--skip-column", "ssn"]);
    let written = written.succeeds();
    assert_eq!(with::<Sqlite>(&written.stdout).tables(), ["people", "pets", "visits"]);
    has_no_trace(&(written.stdout + &written.stderr));
}

#[test]
fn a_table_is_excluded_under_any_of_its_names() {
    let tables = "CREATE TABLE open (a int); CREATE TABLE secret (a int)";
    let (postgresql, mariadb, sqlite) = (with::<Postgresql>(tables), with::<Mariadb>(tables), with::<Sqlite>(tables));
    postgresql.sql("CREATE SCHEMA other; CREATE TABLE other.secret (a int); CREATE TABLE other.more (a int)");
    let in_mariadb = format!("{}.secret", mariadb.name());
    let cases: [(&dyn Database, &[&str], &[&str]); 9] = [
        (&postgresql, &["--exclude", "public.secret"], &["open"]),
        (&postgresql, &["--exclude", "PUBLIC.sec*"], &["open"]),
        (&postgresql, &["--exclude", r#""public"."secret""#], &["open"]),
        (&postgresql, &["--exclude", "*.secret"], &["open"]),
        (&postgresql, &["--exclude", "other.secret"], &["open", "secret"]),
        (&postgresql, &["--exclude", "other.secret", "--source-schema", "other"], &["more"]),
        (&postgresql, &["--exclude", "secret", "--table", "other.*"], &["more"]),
        (&mariadb, &["--exclude", &in_mariadb], &["open"]),
        (&sqlite, &["--exclude", "main.secret"], &["open"]),
    ];
    for (source, flags, copied) in cases {
        let target = Sqlite::new();
        copy(source, &target, flags).succeeds();
        assert_eq!(target.tables(), copied, "{flags:?}");
    }
}

#[test]
fn an_exclusion_that_matches_nothing_is_refused() {
    let tables = "CREATE TABLE open (a int); CREATE TABLE secret (a int)";
    let (source, target, sandbox) = (with::<Postgresql>(tables), Postgresql::new(), Sandbox::new());
    sandbox.write("tables.sql", tables);
    sandbox.write("spec.yaml", "bindings:\n  - source: open\n  - source: secret\n");
    let commands = [
        &["copy", source.url(), target.url()][..],
        &["copy", source.url(), target.url(), "--spec", "spec.yaml"],
        &["describe", "tables.sql", "--from", "postgresql"],
    ];
    for (command, slip) in commands.iter().flat_map(|command| ["secert", "pubic.secret", "x*"].map(|it| (command, it)))
    {
        sandbox.run(&[command, &["--exclude", slip][..]].concat()).exits(2).says(&["matches no table"]);
    }
    assert_eq!(target.tables(), [""; 0]);
    sandbox.run(&[commands[1], &["--exclude", "public.secret"]].concat()).succeeds();
    assert_eq!(target.tables(), ["open"]);
}

#[test]
fn an_emitted_spec_excludes_the_skipped_columns() {
    let (source, sandbox) = (with::<Sqlite>(PEOPLE), Sandbox::new());
    sandbox.write("people.csv", "id,ssn\n1,078-05-1120\n");
    for (source, skipped) in [(source.url(), "SSN"), ("people.csv", "ssn")] {
        let spec = sandbox.run(&["describe", source, "--emit-spec", "--skip-column", skipped]).succeeds();
        sandbox.write("spec.yaml", spec.stdout);
        let target = Sqlite::new();
        sandbox.run(&["copy", source, target.url(), "--spec", "spec.yaml"]).succeeds();
        for table in target.tables() {
            has_no_trace(&target.lines(&format!("SELECT * FROM {table}")).concat());
        }
    }
}

#[test]
fn an_excluded_view_is_no_finding() {
    let script = "CREATE TABLE t (a int); CREATE VIEW waived AS SELECT a FROM t; CREATE VIEW other AS SELECT a FROM t";
    let sandbox = Sandbox::with_drivers();
    sandbox.write("views.sql", script);
    let check = |source: &[&str], view| {
        let ddl = sandbox.run(&[&["ddl", "--to", "oracle", "--json", "--exclude", view], source].concat());
        let findings = ddl.succeeds().json()["findings"].to_string().to_lowercase();
        assert!(findings.contains("view other") && !findings.contains("waived"), "{findings}");
    };
    for source in one_of_each().into_iter().chain([Box::new(Embedded::h2()) as Box<dyn Database>]) {
        source.sql(script);
        check(&[source.url()], "waived");
    }
    check(&[with::<Postgresql>(script).url()], "public.wai*");
    check(&["views.sql", "--from", "postgresql"], "waived");
}

#[test]
fn a_pattern_without_a_dot_is_not_tried_on_the_schemas_name() {
    let source: Postgresql =
        with("CREATE SCHEMA catalog; CREATE TABLE catalog.items (n int); CREATE TABLE catalog.audit_log (n int)");
    let target = Sqlite::new();
    copy(&source, &target, &["--table", "catalog.*", "--exclude", "*log*"]).succeeds();
    assert_eq!(target.tables(), ["items"]);
}
