//! A child, or a rule plugin, changes how scripts are read and statements are written, one key at a time.

use typehop_test_support::{Outcome, Sandbox};

use crate::support::Typehop;

fn child_of(parent: &str, keys: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.drop_in("mine", &format!("[[dialect]]\nid = \"MINE\"\nextends = \"{parent}\"\n{keys}"));
    sandbox
}

fn translate(sandbox: &Sandbox, from: &str, script: &str) -> Outcome {
    sandbox.write("schema.sql", script);
    sandbox.typehop(&format!("ddl schema.sql --from {from} --to postgresql"))
}

/// Each row is a parent, a key, a script that needs the key, and what follows `CREATE TABLE` in its plain equal.
#[test]
#[rustfmt::skip]
fn one_key_changes_one_habit() {
    for (parent, key, script, plain) in [
        ("postgresql", "hash_comments = true", "CREATE TABLE t (a INT # it's\n, b INT)", "t (a INT, b INT)"),
        ("mysql", "hash_comments = false", "CREATE TABLE t (a#b INT)", "t (`a#b` INT)"),
        ("mysql", "slash_comments = true", "CREATE TABLE t (a INT) // it's", "t (a INT)"),
        ("mysql", "nested_comments = true", "CREATE TABLE t (a INT /* /* */ , b INT */)", "t (a INT)"),
        ("mysql", "versioned_comments = false", "CREATE TABLE t (a INT /*!50001 , b INT */)", "t (a INT)"),
        ("mysql", "dollar_quotes = true", "CREATE TABLE t (a INT COMMENT $$it's, b INT$$)", "t (a INT)"),
        ("mysql", "double_quoted_strings = false", r#"CREATE TABLE t ("a\" INT)"#, r"t (`a\` INT)"),
        ("postgresql", "backtick_quotes = true", "CREATE TABLE t (`a;b` INT)", "t (\"a;b\" INT)"),
        ("postgresql", "bracket_quotes = true", "CREATE TABLE t ([a;b] INT)", "t (\"a;b\" INT)"),
        ("postgresql", "q_quotes = true", "SELECT q'[it's]'; CREATE TABLE t (a INT)", "t (a INT)"),
        ("postgresql", "triple_quotes = true", "SELECT '''it's'''; CREATE TABLE t (a INT)", "t (a INT)"),
        ("postgresql", "backslash_strings = true", r"SELECT 'it\'s'; CREATE TABLE t (a INT)", "t (a INT)"),
        ("postgresql", "names_start_with_digits = true", "CREATE TABLE t (2nd INT)", "t (\"2nd\" INT)"),
        ("postgresql", "batch_separators = 'SEND'", "GRANT x TO y\nsend 2\nCREATE TABLE t (a INT)", "t (a INT)"),
        ("postgresql", "client_commands = 'ECHO'", "echo it's\nCREATE TABLE t (a INT)", "t (a INT)"),
        ("postgresql", "command_marks = '%'", "%say it's\nCREATE TABLE t (a INT)", "t (a INT)"),
        ("postgresql", "remark_commands = 'NOTE'", "NOTE it's\nCREATE TABLE t (a INT)", "t (a INT)"),
        ("mysql", "delimiter_command = false", "DELIMITER a;\nCREATE TABLE t (a INT); SELECT 1", "t (a INT)"),
        ("postgresql", "rows_after_copy = false", "COPY x FROM stdin; CREATE TABLE t (a INT)", "t (a INT)"),
        ("postgresql", "key_clauses = true", "CREATE TABLE t (a INT, KEY k USING BTREE (a))", "t (a INT); CREATE INDEX k ON t (a)"),
        ("mysql", "modify_replaces_column = false", "CREATE TABLE t (a INT NOT NULL); ALTER TABLE t MODIFY a BIGINT", "t (a BIGINT NOT NULL)"),
        ("postgresql", "alter_says_verb_once = true", "CREATE TABLE t (a INT); ALTER TABLE t ADD b INT, c INT", "t (a INT, b INT, c INT)"),
    ] {
        let sandbox = child_of(parent, &format!("syntax.script.{key}"));
        let expected = translate(&sandbox, parent, &format!("CREATE TABLE {plain}")).succeeds().stdout;
        assert_eq!(translate(&sandbox, "mine", script).succeeds().stdout, expected, "{key}");
        assert_ne!(translate(&sandbox, parent, script).stdout, expected, "the parent needs no {key}");
    }
}

#[test]
fn a_grammar_stands_in_for_the_parents_keys_and_is_adjusted_by_the_dialects_own() {
    let grandchild = "[[dialect]]\nid = \"HEIR\"\nextends = \"MINE\"\nsyntax.grammar = \"mysql\"\n\
        syntax.script.slash_comments = true";
    let sandbox = child_of("postgresql", &format!("syntax.script.client_commands = \"CREATE\"\n{grandchild}"));
    let script = "# it's\nCREATE TABLE `t` (a INT /* /* */, KEY k (a)) COMMENT 'it\\'s' // it's";
    translate(&sandbox, "heir", script).succeeds().prints(&["CREATE TABLE t", "CREATE INDEX"]);
}

#[test]
fn a_rule_plugin_adjusts_the_syntax_of_its_targets_and_their_heirs() {
    let sandbox = child_of("postgresql", "");
    let rules = |keys: &str| format!("[rules]\ndialects = [\"postgresql\"]\nexcept = [\"redshift\"]\n{keys}");
    let unlogged = "syntax.create_table = \"CREATE UNLOGGED TABLE {table} ({columns})\"";
    sandbox.drop_in("first", &rules(&format!("priority = 1\n{unlogged}")));
    let keys = "syntax = { create_table = \"{table}{columns}\", reserved = [\"a\"], script.hash_comments = true }";
    sandbox.drop_in("second", &rules(keys));

    sandbox.write("t.sql", "# it's\nCREATE TABLE t (a INT)");
    let ddl = |to: &str| sandbox.typehop(&format!("ddl t.sql --from mine --to {to}")).succeeds();
    for target in ["postgresql", "mine"] {
        ddl(target).prints(&["CREATE UNLOGGED TABLE t (", "\"a\" INTEGER"]);
    }
    ddl("redshift").prints(&["CREATE TABLE t (", " a INTEGER"]);
}
