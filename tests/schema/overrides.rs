//! castToString, DDL and ignoreStringFormat.

use typehop_test_support::{Database, Sandbox, repository};

use crate::engine::{Engine, Pair, Target, on_each_engine, spec};

const TABLE: &str =
    "CREATE TABLE t (id INT PRIMARY KEY, large_id BIGINT, amount FLOAT8, paid BOOLEAN, payload JSON, note TEXT);
    INSERT INTO t VALUES (1, 9007199254740993, 12.25, true, '{\"a\":1}', 'twelve letters')";

on_each_engine!(
    cast_to_string_converts_and_ddl_is_verbatim,
    a_ddl_that_cannot_take_the_values_is_refused_before_anything_is_written,
    overrides_apply_to_added_columns,
    a_changed_override_is_a_change_to_plan,
    a_column_altered_by_hand_agrees_with_its_override,
    fields_choose_the_columns,
    one_column_is_overridden_and_the_rest_are_inferred,
    a_ddl_that_no_table_lists_is_passed_on_and_remembered,
);

fn cast_to_string_converts_and_ddl_is_verbatim(engine: Engine) {
    let pair = Pair::new(engine, TABLE);
    let document = if engine == Engine::Postgresql { "JSONB" } else { "JSON" };
    let spec = format!(
        "bindings:
  - resource:
      table: payments
    source: tenant/shop/t
    fields:
      recommended: true
      require:
        large_id: {{ castToString: true, DDL: \"VARCHAR(40)\" }}
        amount: {{ DDL: \"NUMERIC(14,6)\" }}
        payload:
          DDL: {document}
      include:
        paid: {{ castToString: true }}"
    );
    pair.publish(&spec, &["--verify"]).succeeds();
    let types = ["large_id", "amount"].map(|column| pair.target.type_of("payments", column));
    assert_eq!(types, ["varchar(40)", "numeric(14,6)"]);
    assert!(engine != Engine::Postgresql || pair.target.type_of("payments", "payload") == "jsonb");
    let row = pair.target.sql("SELECT [large_id], [paid] FROM [payments] WHERE [amount] = 12.25");
    assert_eq!(row, ["9007199254740993|true"]);
    pair.run("verify", &["--spec", "spec.yaml"]).succeeds();
    pair.spec_plans_nothing();
}

fn a_ddl_that_cannot_take_the_values_is_refused_before_anything_is_written(engine: Engine) {
    let pair = Pair::new(engine, TABLE);
    for require in ["large_id: {DDL: VARCHAR(40)}", "note: {DDL: INTEGER}", "amount: {DDL: DATE}"] {
        pair.publish(&spec("", require), &["--dry-run"]).exits(4);
        pair.publish(&spec("", require), &[]).exits(4).says(&["cannot take its values", "castToString"]);
    }
    assert!(pair.target.database.tables().is_empty());
    pair.publish(&spec("", "large_id: {DDL: VARCHAR(40), castToString: true}"), &[]).succeeds();
}

fn overrides_apply_to_added_columns(engine: Engine) {
    let pair = Pair::copied(engine, "CREATE TABLE t (id INT); INSERT INTO t VALUES (1)");
    pair.source.sql("DROP TABLE t; CREATE TABLE t AS SELECT 2 AS id, 1.25::float8 AS rate, 7 AS code");
    pair.publish(&spec("", "rate: {DDL: 'NUMERIC(8,2)'}, code: {castToString: true}"), &[]).succeeds();
    assert_eq!(pair.target.type_of("t", "rate"), "numeric(8,2)");
    assert!(pair.target.is_text("t", "code"));
    assert_eq!(pair.target.sql("SELECT * FROM [t] ORDER BY 1"), ["1|NULL|NULL", "2|1.25|7"]);
    pair.spec_plans_nothing();
}

fn a_changed_override_is_a_change_to_plan(engine: Engine) {
    let pair = Pair::new(engine, TABLE);
    let sized = |settings, amount: &str, note: u32| {
        spec(settings, &format!("amount: {{DDL: 'NUMERIC({amount})'}}, note: {{DDL: VARCHAR({note})}}"))
    };
    let types = || ["amount", "note"].map(|column| pair.target.type_of("t", column));
    pair.publish(&sized("", "10,4", 100), &[]).succeeds();

    pair.source.sql("UPDATE t SET id = 2");
    pair.publish(&sized("", "14,6", 120), &[]).succeeds();
    assert_eq!(types(), ["numeric(14,6)", "varchar(120)"]);

    pair.publish(&sized("", "9,4", 60), &[]).exits(4).says(&["column amount", "column note", "backfill"]);
    assert_eq!(pair.target.sql("SELECT [id] FROM [t] ORDER BY 1"), ["1", "2"]);

    pair.publish(&sized("backfill: 1,", "9,4", 60), &[]).succeeds();
    assert_eq!(types(), ["numeric(9,4)", "varchar(60)"]);
    pair.spec_plans_nothing();

    pair.source.sql("UPDATE t SET id = 3");
    let flags = ["--mode", "append", "--cast-to-string", "large_id"];
    pair.copy(&flags).exits(4).says(&["--evolve"]);
    pair.copy(&[&flags[..], &["--evolve"]].concat()).succeeds();
    assert!(pair.target.is_text("t", "large_id"));
    assert_eq!(pair.target.sql("SELECT [large_id] FROM [t]"), ["9007199254740993"; 2]);
}

fn a_column_altered_by_hand_agrees_with_its_override(engine: Engine) {
    let pair = Pair::new(engine, "CREATE TABLE t (amount FLOAT8); INSERT INTO t VALUES (1.5)");
    pair.target.sql("CREATE TABLE [t] ([amount] DECIMAL(22, 6))");
    pair.target.sandbox.write("spec.yaml", spec("", "amount: {DDL: 'NUMERIC(22,6)'}"));
    pair.spec_plans_nothing();
}

fn fields_choose_the_columns(engine: Engine) {
    let pair = Pair::new(engine, &format!("{TABLE}; CREATE TABLE unbound (a INT)"));
    let spec = "bindings:
      - { source: t, resource: { table: few }, fields: { recommended: false, require: { note: } } }
      - { source: t, resource: { table: most }, fields: { exclude: [payload, paid, amount, note] } }";
    pair.publish(spec, &[]).succeeds();
    assert_eq!(pair.target.database.tables(), ["few", "most"]);
    assert_eq!(pair.target.sql("SELECT * FROM [few]"), ["1|twelve letters"]);
    assert_eq!(pair.target.sql("SELECT * FROM [most]"), ["1|9007199254740993"]);
}

fn one_column_is_overridden_and_the_rest_are_inferred(engine: Engine) {
    let target = Target::new(engine);
    target.sandbox.write(
        "t.csv",
        "code,n,zip,at,price\n70,1,10115,2024-02-29T18:00:00Z,1.5\n007,2,20095,2024-03-01T01:00:00+02:00,1.25\n",
    );
    let flags = [
        "--column-type",
        "n=NUMERIC(6,0)",
        "--cast-to-string",
        "price",
        "--ignore-string-format",
        "at",
        "--ignore-string-format",
        "zip",
    ];
    target.sandbox.run(&[&["copy", "t.csv", target.database.url()], &flags[..]].concat()).succeeds();
    assert_eq!(target.type_of("t", "n"), "numeric(6,0)");
    assert!(!target.is_text("t", "zip"));
    let rows = target.sql("SELECT [code], [at], [price] FROM [t] ORDER BY [n]");
    assert_eq!(rows, ["70|2024-02-29T18:00:00Z|1.5", "007|2024-03-01T01:00:00+02:00|1.25"]);
}

fn a_ddl_that_no_table_lists_is_passed_on_and_remembered(engine: Engine) {
    let pair = Pair::new(engine, TABLE);
    let checked = |least: u32| spec("", &format!("large_id: {{DDL: 'BIGINT DEFAULT {least}'}}"));
    let plan = pair.publish(&checked(5), &["--dry-run", "--json"]).succeeds().json();
    // SQLite gives a meaning to any words.
    if engine != Engine::Sqlite {
        assert_eq!(plan["tables"][0]["columns"][1]["fit"], "unknown");
        pair.publish(&checked(5), &[]).succeeds();
        pair.spec_plans_nothing();
        pair.publish(&checked(6), &[]).exits(4).says(&["is not known"]);
    }
}

#[test]
fn a_file_takes_cast_to_string_and_only_types_of_its_own() {
    let sandbox = Sandbox::new();
    sandbox
        .write("t.jsonl", "{\"id\":3,\"mixed\":1,\"object\":{\"a\":1}}\n{\"id\":4,\"mixed\":\"x\",\"object\":null}\n");
    for (file, refusal) in [("t.csv", "takes no DDL"), ("t.parquet", "has no type BIGINT")] {
        let plan = sandbox.run(&["copy", "t.jsonl", file, "--column-type", "id=BIGINT", "--dry-run"]);
        plan.exits(2).says(&[refusal, "castToString"]);
    }
    sandbox.write(
        "spec.yaml",
        "fields: {require: {id: {castToString: true}, mixed: {castToString: true}, object: {castToString: true}}}",
    );
    sandbox.run(&["copy", "t.jsonl", "t.parquet", "--spec", "spec.yaml"]).succeeds();
    sandbox.run(&["copy", "t.parquet", "back.jsonl"]).succeeds();
    let back = std::fs::read_to_string(sandbox.path("back.jsonl")).unwrap();
    assert_eq!(back.lines().next(), Some(r#"{"id":"3","mixed":"1","object":"{\"a\":1}"}"#));
}

#[test]
fn a_slip_in_a_spec_is_an_error_with_a_suggestion() {
    let pair = Pair::new(Engine::Sqlite, TABLE);
    let cases = [
        (spec("", "amont: {}"), "did you mean `amount`"),
        (spec("", "amount: {castTostring: true}"), "did you mean `castToString`"),
        (spec("backfil: 1,", ""), "did you mean `backfill`"),
        ("bindings: [{source: t, fields: {exclude: [nte]}}]".into(), "did you mean `note`"),
        (
            "bindings: [{source: t, fields: {exclude: [note], require: {note: {}}}}]".into(),
            "both required and excluded",
        ),
        ("bindings: [{source: u}]".into(), "no such table"),
        ("bindings: [".into(), "not valid YAML"),
    ];
    for (spec, message) in cases {
        pair.publish(&spec, &[]).exits(2).says(&[message]);
    }
}

#[test]
fn an_emitted_spec_changes_nothing_until_it_is_edited() {
    let pair = Pair::new(Engine::Sqlite, &format!("{TABLE}; CREATE TABLE \"a: b\" (\"no #\" INT)"));
    let sandbox = &pair.target.sandbox;
    let emitted = sandbox.run(&["describe", pair.source.url(), "--emit-spec"]).succeeds().stdout;
    let ddl =
        |flags: &[&str]| sandbox.run(&[&["ddl", pair.source.url(), "--to", "mariadb"], flags].concat()).succeeds();
    sandbox.write("spec.yaml", &emitted);
    assert_eq!(ddl(&["--spec", "spec.yaml"]).stdout, ddl(&[]).stdout);
    sandbox.write("spec.yaml", emitted.replace("# \"no #\": {}", "\"no #\": { DDL: int8 }"));
    ddl(&["--spec", "spec.yaml"]).prints(&["`no #` int8"]);
}

#[test]
fn the_first_formats_of_spec_and_state_still_open() {
    let formats = repository().join("tests/fixtures/formats");
    for spec in ["spec-1.yaml", "spec-1.toml"] {
        let pair = Pair::new(Engine::Postgresql, TABLE);
        pair.target.database.sql(&std::fs::read_to_string(formats.join("state-1.sql")).unwrap());
        let spec = formats.join(spec).display().to_string();
        pair.copy(&["--spec", &spec, "--mode", "append"]).succeeds();
        assert_eq!(pair.target.sql("SELECT id, large_id FROM payments ORDER BY 1"), ["0|kept", "1|9007199254740993"]);
        assert!(pair.target.try_sql("INSERT INTO refunds VALUES (9)").is_err(), "the foreign key is put back");

        pair.target.sql("UPDATE typehop_state SET format_version = 3");
        pair.copy(&["--spec", &spec, "--mode", "append"]).exits(1).says(&["format version 3", "upgrade"]);
    }
}
