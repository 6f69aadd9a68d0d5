//! A spec that chooses rows, and converts, computes or renames columns.

use serde_json::Value;
use typehop_test_support::{Database, Embedded, Mariadb, Outcome, Postgresql, Sandbox, Sqlite};

use crate::engine::{Engine, Pair, on_each_engine, spec};

/// Any source and any target, under one spec.
struct Move<'a> {
    sandbox: Sandbox,
    source: &'a str,
    target: &'a str,
}

impl<'a> Move<'a> {
    fn new(source: &'a str, target: &'a str, spec: &str) -> Self {
        let sandbox = if source.starts_with("jdbc:") { Sandbox::with_drivers() } else { Sandbox::new() };
        sandbox.write("spec.yaml", spec);
        Self { sandbox, source, target }
    }

    fn run(&self, command: &str, flags: &[&str]) -> Outcome {
        self.sandbox.run(&[&[command, self.source, self.target, "--spec", "spec.yaml"], flags].concat())
    }

    /// Copies, and verifies in both ways. Gives the copy's report.
    #[track_caller]
    fn arrives(&self, flags: &[&str]) -> Value {
        let report = self.run("copy", &[&["--verify", "--json"], flags].concat()).succeeds().json();
        self.run("verify", &[]).succeeds();
        report
    }
}

fn rows(database: &dyn Database, query: &str) -> Vec<String> {
    database.sql(query).iter().map(|row| row.join("|")).collect()
}

fn columns(database: &Postgresql, table: &str) -> Vec<String> {
    let query = format!(
        "SELECT attname || ' ' || format_type(atttypid, NULL) || CASE WHEN attnotnull THEN '!' ELSE '' END
         FROM pg_attribute WHERE attrelid = '{table}'::regclass AND attnum > 0 ORDER BY attnum"
    );
    rows(database, &query)
}

fn constraints(database: &Postgresql, table: &str) -> Vec<String> {
    let query = format!("SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = '{table}'::regclass");
    rows(database, &format!("{query} ORDER BY 1"))
}

fn findings<'a>(report: &'a Value, code: &str) -> Vec<&'a Value> {
    report["findings"].as_array().unwrap().iter().filter(|finding| finding["code"] == code).collect()
}

fn sqlite(script: &str) -> Sqlite {
    let database = Sqlite::new();
    database.sql(script);
    database
}

const SHOP: &str = "
    CREATE TABLE customer (id INT PRIMARY KEY, email VARCHAR(40) NOT NULL UNIQUE, age INT, CHECK (age > 0));
    CREATE TABLE t (id INT PRIMARY KEY, customer_id INT NOT NULL, total INT NOT NULL,
        FOREIGN KEY (customer_id) REFERENCES customer (id));
    CREATE INDEX t_total ON t (total);
    INSERT INTO customer VALUES (1, 'ann@example.com', 30), (2, 'bob@example.com', 40);
    INSERT INTO t VALUES (1, 1, 10), (2, 2, 20), (3, 2, 30);";

#[test]
fn other_tables_are_taken_when_asked_for() {
    let source = sqlite(&format!("{SHOP} CREATE TABLE log (n INT)"));
    let binding = "bindings: [{ source: main.t, resource: { table: sale } }]";
    let cases: [(&str, &[&str], &[&str]); 5] = [
        ("", &[], &["sale"]),
        ("otherTables: copy", &[], &["customer", "log", "sale"]),
        ("otherTables: copy", &["--exclude", "log"], &["customer", "sale"]),
        ("otherTables: copy", &["--exclude", "t"], &["customer", "log"]),
        ("otherTables: copy", &["--table", "l*"], &["log"]),
    ];
    for (others, flags, expected) in cases {
        let target = Sqlite::new();
        Move::new(source.url(), target.url(), &format!("{others}\n{binding}")).run("copy", flags).succeeds();
        assert_eq!(target.tables(), expected, "{others} {flags:?}");
    }
}

#[test]
fn a_table_that_is_bound_with_its_schema_is_still_a_parent() {
    let (source, target) = (Postgresql::new(), Postgresql::new());
    source.sql(SHOP);
    Move::new(source.url(), target.url(), "otherTables: copy\nbindings: [{ source: public.customer }]").arrives(&[]);
    assert_eq!(constraints(&target, "t")[0], "FOREIGN KEY (customer_id) REFERENCES customer(id)");
}

#[test]
fn what_computes_with_a_converted_column_is_left_out() {
    let source = sqlite(
        "CREATE TABLE t (took INT CHECK (took < 100), day INT DEFAULT 1); INSERT INTO t VALUES (90, 0);
         CREATE VIEW slow AS SELECT took FROM t WHERE took > 60",
    );
    let target = Sqlite::new();
    let spec = format!("otherTables: copy\n{}", spec("", "took: {convert: seconds}, day: {convert: unix-days}"));
    let report = Move::new(source.url(), target.url(), &spec).arrives(&[]);
    assert_eq!(["check_left_out", "view_left_out"].map(|code| findings(&report, code).len()), [1, 1], "{report}");
    target.sql("INSERT INTO t (took) VALUES ('99:00:00')");
    assert_eq!(rows(&target, "SELECT * FROM t"), ["00:01:30|1970-01-01", "99:00:00|1970-01-02"]);
}

#[test]
fn a_converted_column_gets_the_type_of_what_it_stands_for() {
    let source = sqlite(
        "CREATE TABLE t (id INTEGER PRIMARY KEY, us BIGINT, ms INT, s REAL, unix DATETIME DEFAULT 0, millis TEXT,
             days INT, julian REAL, name TEXT);
         INSERT INTO t VALUES
             (1, 183600000001, -1500, 0.1, 1709229600, '-1', 19782, julianday('2024-02-29 18:00:00.123'), 'cafÃ© â‚¬'),
             (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)",
    );
    let target = Postgresql::new();
    let require = "us: {convert: microseconds}, ms: {convert: milliseconds}, s: {convert: seconds},
        unix: {convert: unix-seconds}, millis: {convert: unix-millis}, days: {convert: unix-days},
        julian: {convert: julian-day}, name: {convert: utf8-in-latin1}";
    let moved = Move::new(source.url(), target.url(), &spec("", &require.replace('\n', "")));
    moved.arrives(&[]);
    let expected = [
        "us interval",
        "ms interval",
        "s interval",
        "unix timestamp with time zone",
        "millis timestamp with time zone",
        "days date",
        "julian timestamp without time zone",
        "name text",
    ];
    assert_eq!(columns(&target, "t")[1..], expected);
    let query = "SELECT us, ms, s, unix AT TIME ZONE 'UTC', millis AT TIME ZONE 'UTC', days, julian, name FROM t";
    let first = "51:00:00.000001|-00:00:01.5|00:00:00.1|2024-02-29 18:00:00|1969-12-31 23:59:59.999|2024-02-29|\
        2024-02-29 18:00:00.123|café €";
    assert_eq!(rows(&target, &format!("{query} ORDER BY id")), [first, &["NULL"; 8].join("|")]);

    for (column, step) in [("us", "1 microsecond"), ("unix", "1 hour"), ("julian", "1 millisecond")] {
        target.sql(&format!("UPDATE t SET {column} = {column} + interval '{step}'"));
        moved.run("verify", &[]).exits(4).says(&[&format!("values differ in column {column}")]);
        target.sql(&format!("UPDATE t SET {column} = {column} - interval '{step}'"));
    }
    target.sql("UPDATE t SET name = 'cafÃ© â‚¬' WHERE id = 1");
    moved.run("verify", &[]).exits(4).says(&["values differ in column name"]);
    moved.sandbox.run(&["ddl", source.url(), "--to", "postgresql", "--spec", "spec.yaml"]).prints(&["us INTERVAL"]);
}

#[test]
fn a_value_that_cannot_be_converted_exactly_is_a_misfit() {
    for (convert, value, why) in [
        ("seconds", "'soon'", "it is no number"),
        ("microseconds", "1.5", "too many digits after the point"),
        ("days", "9223372036854775807", "out of range"),
        ("unix-seconds", "1709229600000", "not in the years 1 to 9999"),
        ("unix-days", "1.5", "no whole number"),
        ("julian-day", "2460370.250000005", "between two milliseconds"),
        ("julian-day", "1e30", "out of range"),
        ("utf8-in-latin1", "'café'", "not UTF-8"),
        ("utf8-in-latin1", "'Ω'", "that Latin-1 lacks"),
    ] {
        let source = sqlite(&format!("CREATE TABLE t (id INTEGER PRIMARY KEY, v); INSERT INTO t VALUES (7, {value})"));
        let target = Sqlite::new();
        let moved = Move::new(source.url(), target.url(), &spec("", &format!("v: {{convert: {convert}}}")));
        moved.run("copy", &["--on-misfit", "text"]).exits(4).says(&["id = 7", why]);
        moved.run("copy", &["--on-misfit", "null", "--verify"]).succeeds();
        assert_eq!(rows(&target, "SELECT * FROM t"), ["7|NULL"]);
    }
}

#[test]
fn a_duration_fills_a_table_that_exists_and_alters_nothing() {
    let script = "CREATE TABLE t (id INT PRIMARY KEY, took BIGINT NOT NULL); CREATE TABLE other (id INT PRIMARY KEY);
        INSERT INTO t VALUES (1, 176400000005); INSERT INTO other VALUES (1)";
    let mariadb = Mariadb::new();
    mariadb.sql(script);
    for source in [&sqlite(script) as &dyn Database, &mariadb] {
        let target = Postgresql::new();
        target.sql(
            "CREATE TABLE t (id INT PRIMARY KEY, took INTERVAL NOT NULL); CREATE TABLE other (id INT PRIMARY KEY)",
        );
        let without = Sandbox::new().run(&["copy", source.url(), target.url(), "--mode", "replace", "--table", "t"]);
        without.exits(4).says(&["convert: microseconds"]);
        let spec = format!("otherTables: copy\n{}", spec("", "took: {convert: microseconds}"));
        let moved = Move::new(source.url(), target.url(), &spec);
        for mode in ["append", "replace"] {
            assert!(findings(&moved.arrives(&["--mode", mode]), "table_altered").is_empty());
        }
        assert_eq!(target.tables(), ["other", "t"]);
        assert_eq!(target.value("SELECT count(*) FROM t WHERE took = '2 days 01:00:00.000005'"), "1");
    }
}

#[test]
fn text_that_was_stored_in_the_wrong_character_set_is_mended() {
    let (source, target) = (Mariadb::new(), Mariadb::new());
    source.sql("CREATE TABLE t (name VARCHAR(20) CHARACTER SET latin1); INSERT INTO t VALUES (x'c381e282acf09f9880')");
    Move::new(source.url(), target.url(), &spec("", "name: {convert: utf8-in-latin1}")).arrives(&[]);
    assert_eq!(target.value("SELECT name FROM t"), "Á€😀");
}

#[test]
fn a_file_is_converted_renamed_and_given_a_key_but_runs_no_sql() {
    let target = Postgresql::new();
    let moved = Move::new("t.csv", target.url(), &spec("key: [id],", "took: {convert: seconds, rename: span}"));
    moved.sandbox.write("t.csv", "id;took\n1;1,5\n2;90\n");
    moved.arrives(&[]);
    assert_eq!(rows(&target, "SELECT id, span FROM t ORDER BY 1"), ["1|00:00:01.5", "2|00:01:30"]);
    assert_eq!(constraints(&target, "t"), ["PRIMARY KEY (id)"]);
    for (settings, require, key) in [
        ("where: 'id = 1',", "", "where"),
        ("query: SELECT 1,", "", "query"),
        ("", "id: {expression: '1'}", "expression"),
    ] {
        moved.sandbox.write("spec.yaml", spec(settings, require));
        let expected = format!("`{key}` is SQL, and takes a source that is a database");
        moved.run("copy", &["--mode", "append"]).exits(2).says(&[&expected]);
    }
}

#[test]
fn keys_and_indexes_follow_a_renamed_column() {
    let (source, target) = (Postgresql::new(), Postgresql::new());
    source.sql(SHOP);
    let spec = "bindings:
  - { source: customer, fields: { require: { id: { rename: number }, email: { rename: mail }, age: { rename: years } } } }
  - { source: t, fields: { require: { customer_id: { rename: total }, total: { rename: amount } } } }";
    let moved = Move::new(source.url(), target.url(), spec);
    let assert_followed = || {
        assert_eq!(constraints(&target, "t"), ["FOREIGN KEY (total) REFERENCES customer(number)", "PRIMARY KEY (id)"]);
        assert_eq!(rows(&target, "SELECT total, amount FROM t WHERE id = 3"), ["2|30"]);
        assert!(target.value("SELECT pg_get_indexdef('t_total'::regclass)").ends_with("(amount)"));
    };
    assert!(findings(&moved.arrives(&[]), "name_changed").is_empty());
    assert_eq!(constraints(&target, "customer"), ["CHECK ((years > 0))", "PRIMARY KEY (number)", "UNIQUE (mail)"]);
    assert_followed();
    assert!(findings(&moved.arrives(&["--mode", "replace"]), "table_altered").is_empty());

    target.sql("DROP TABLE t");
    moved.arrives(&["--table", "t"]);
    assert_followed();
}

#[test]
fn a_columns_policy_wins_over_its_types_and_that_over_the_flag() {
    let (source, target) = (Mariadb::new(), Postgresql::new());
    source.sql(
        "SET sql_mode = '';
         CREATE TABLE t (id INT PRIMARY KEY, seen DATETIME(3) NOT NULL, paid DATETIME, born DATE, n INT, kept INT);
         INSERT INTO t VALUES (1, '2024-01-01', '2024-01-01', '2024-01-01', 1, 1), (2, 0, '2024-01-01', 0, 2, 2),
             (3, 0, 0, '2024-01-01', 3, 3)",
    );
    let types = "types: [{ source: datetime, onMisfit: null }, { source: INTEGER, castToString: true }]";
    let own = "paid: {onMisfit: reject}, id: {castToString: false}, kept: {castToString: false}";
    let moved = Move::new(source.url(), target.url(), &format!("{types}\n{}", spec("", own)));
    moved.run("copy", &[]).exits(4).says(&["column born"]);

    let report = moved.arrives(&["--on-misfit", "text", "--rejects", "aside.jsonl"]);
    assert_eq!(
        rows(&target, "SELECT id, seen::date, born FROM t ORDER BY 1"),
        ["1|2024-01-01|2024-01-01", "2|NULL|0000-00-00"]
    );
    assert_eq!(columns(&target, "t")[4..], ["n character varying", "kept integer"]);
    for (code, column) in [("values_nulled", "seen"), ("rows_rejected", "paid")] {
        let [finding] = findings(&report, code)[..] else { panic!("{report}") };
        assert_eq!((&finding["column"], &finding["count"]), (&column.into(), &1.into()));
    }
    assert_eq!(std::fs::read_to_string(moved.sandbox.path("aside.jsonl")).unwrap().lines().count(), 1);

    target.sql("UPDATE t SET seen = NULL");
    moved.run("verify", &[]).exits(4).says(&["id = 1: seen is"]);
    target.sql("UPDATE t SET seen = '2024-01-01'");
    moved.run("verify", &[]).exits(4).says(&["id = 2: seen is"]);
}

#[test]
fn a_column_with_a_policy_is_not_altered_unless_all_its_values_are_misfits() {
    let source = sqlite("CREATE TABLE t (id INT, day TEXT); INSERT INTO t VALUES (1, '2024-02-29'), (2, 'soon')");
    let target = Postgresql::new();
    target.sql("CREATE TABLE t (id BIGINT, day DATE)");
    Move::new(source.url(), target.url(), &spec("", "day: {onMisfit: null}")).arrives(&["--mode", "append"]);
    assert_eq!(columns(&target, "t")[1], "day date");
    assert_eq!(rows(&target, "SELECT * FROM t ORDER BY 1"), ["1|2024-02-29", "2|NULL"]);

    source.sql("UPDATE t SET day = 'later'");
    Move::new(source.url(), target.url(), &spec("backfill: 1,", "day: {onMisfit: null}")).arrives(&[]);
    assert_eq!(rows(&target, "SELECT * FROM t ORDER BY 1"), ["1|later", "2|later"]);
}

on_each_engine!(a_foreign_key_that_the_chosen_rows_break_is_a_finding, a_backfill_reloads_under_the_same_spec);

fn a_foreign_key_that_the_chosen_rows_break_is_a_finding(engine: Engine) {
    let pair = Pair::new(engine, SHOP);
    let spec = "otherTables: copy\nbindings: [{ source: customer, where: 'age < 35 -- the young' }]";
    let report = pair.publish(spec, &["--verify", "--json"]).succeeds().json();
    let code = if engine == Engine::Sqlite { "foreign_key_broken" } else { "foreign_key_left_out" };
    let [finding] = findings(&report, code)[..] else { panic!("{report}") };
    assert_eq!((&finding["table"], &finding["count"]), (&"t".into(), &2.into()));
    assert_eq!(pair.target.sql("SELECT [id] FROM [customer]"), ["1"]);
    assert_eq!(pair.target.sql("SELECT count(*) FROM [t]"), ["3"]);
}

fn a_backfill_reloads_under_the_same_spec(engine: Engine) {
    let pair =
        Pair::new(engine, "CREATE TABLE t (id INT PRIMARY KEY, at BIGINT); INSERT INTO t VALUES (1, 0), (2, 86400)");
    let reshaped = |settings| spec(settings, "at: {convert: unix-seconds, rename: seen}");
    pair.publish(&reshaped("where: id = 1,"), &["--verify"]).succeeds();
    pair.spec_plans_nothing();
    pair.publish(&reshaped("where: id = 2, backfill: 1,"), &["--verify"]).succeeds();
    pair.spec_plans_nothing();
    let [row] = &pair.target.sql("SELECT [id], [seen] FROM [t]")[..] else { panic!("not one row") };
    assert!(row.starts_with("2|1970-01-02"), "{row}");
}

#[test]
fn every_kind_of_database_runs_a_condition_a_query_and_an_expression() {
    let sources: [Box<dyn Database>; 4] =
        [Box::new(Postgresql::new()), Box::new(Mariadb::new()), Box::new(Sqlite::new()), Box::new(Embedded::h2())];
    let spec = "bindings:
  - source: customer
    where: email LIKE '%.com' OR age = 0;
    fields: { require: { email: { expression: \"replace(upper(email), '@', '{}')\", rename: masked } } }
  - source: t
    query: SELECT id, customer_id, total * 2 AS twice FROM t WHERE total > 10;
    fields: { require: { twice: { expression: twice + 1, convert: seconds } } }
  - source: totals
    query: SELECT customer_id, count(*) AS n FROM t GROUP BY customer_id
    key: [customer_id]";
    for source in sources {
        source.sql(SHOP);
        source.sql("INSERT INTO customer VALUES (3, 'cy@example.org', 50)");
        let target = Postgresql::new();
        let moved = Move::new(source.url(), target.url(), spec);
        moved.run("copy", &["--verify", "--lower-case"]).succeeds();
        assert_eq!(rows(&target, "SELECT masked FROM customer ORDER BY id"), ["ANN{}EXAMPLE.COM", "BOB{}EXAMPLE.COM"]);
        assert!(columns(&target, "customer")[1].ends_with('!') && columns(&target, "t")[1].ends_with('!'));
        assert!(constraints(&target, "customer").contains(&"UNIQUE (masked)".to_owned()));
        assert_eq!(rows(&target, "SELECT * FROM t ORDER BY 1"), ["2|2|00:00:41", "3|2|00:01:01"]);
        let keys = ["FOREIGN KEY (customer_id) REFERENCES customer(id)", "PRIMARY KEY (id)"];
        assert_eq!(constraints(&target, "t"), keys);
        assert_eq!(constraints(&target, "totals"), ["PRIMARY KEY (customer_id)"]);

        target.sql("UPDATE totals SET n = 9 WHERE customer_id = 2");
        moved.run("verify", &["--lower-case"]).exits(4).says(&["totals differs", "= 2: "]);
    }
}

#[test]
fn a_key_leaves_the_old_one_unique_for_the_tables_that_point_at_it() {
    let source = sqlite(&SHOP.replace("REFERENCES customer (id)", "REFERENCES customer"));
    let target = Postgresql::new();
    Move::new(source.url(), target.url(), "otherTables: copy\nbindings: [{ source: customer, key: [email] }]")
        .arrives(&[]);
    assert!(constraints(&target, "customer").ends_with(&["PRIMARY KEY (email)".into(), "UNIQUE (id)".into()]));
    assert_eq!(constraints(&target, "t")[0], "FOREIGN KEY (customer_id) REFERENCES customer(id)");
}

#[test]
fn a_slip_is_refused_before_anything_is_written() {
    let (source, target) = (Postgresql::new(), Sqlite::new());
    source.sql("CREATE TABLE t (id INT, day DATE)");
    for (spec, expected) in [
        (spec("where: 'dya > 1',", ""), "the `where` of t"),
        (spec("query: SELECT dya FROM t,", ""), "the `query` of t"),
        (spec("", "day: {expression: md5(dya)}"), "the `expression` of t, column day"),
        (spec("", "dya: {expression: '1'}"), "t has no column `dya`"),
        (spec("", "day: {convert: unix-seconds}"), "`convert: unix-seconds` takes numbers, and its type is DATE"),
        (spec("", "day: {rename: ID}"), "would both be named ID"),
        (spec("key: [di],", ""), "t has no column `di`"),
        ("bindings: [{ source: t, key: [id], fields: { exclude: [id] } }]".into(), "is in the `key`, and excluded"),
        ("types: [{ source: TIMESTMP, onMisfit: reject }]".into(), "unknown type `TIMESTMP`"),
    ] {
        let outcome = Move::new(source.url(), target.url(), &spec).run("copy", &[]).says(&[expected]);
        assert!(target.tables().is_empty(), "{}", outcome.stderr);
    }
}
