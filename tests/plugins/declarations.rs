//! Templates and words are checked as a plugin loads: what cannot be meant stops it, and what may be is a warning.

use typehop_test_support::Sandbox;

use crate::support::Typehop;

const DIALECT: &str = "[[dialect]]\nid = \"MINE\"\nextends = \"POSTGRESQL\"\n";
const USE: &str = "type write --dialect mine JSON";

fn sandbox_with(keys: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.drop_in("mine", &format!("{DIALECT}{keys}"));
    sandbox
}

#[test]
#[rustfmt::skip]
fn what_cannot_be_meant_stops_the_plugin_and_names_the_key() {
    for (keys, fault, hint) in [
        ("syntax.grammar = 'postgress'", "syntax.grammar: unknown grammar `postgress`", "did you mean `postgresql`"),
        ("syntax.drop_table = 'DROP TABLE {tabel}'", "syntax.drop_table: unknown placeholder `{tabel}`", "did you mean `{table}`"),
        ("syntax.drop_table = 'DROP TABLE { table }'", "unknown placeholder `{ table }`", "did you mean `{table}`"),
        ("syntax.drop_table = 'DROP TABLE {table} {column}'", "`{column}` has no value here", "it takes {table}"),
        ("syntax.not_null = 'CHECK ({column} > 0)'", "syntax.not_null: `{column}`", "it takes no placeholder"),
        ("syntax.create_table = 'CREATE TABLE {table} ()'", "syntax.create_table: it lacks `{columns}`", ""),
        ("syntax.create_table = 'CREATE TABLE {table ({columns})'", "`{table` is never closed", "add the `}`"),
        ("syntax.drop_table = 'DROP TABLE table}'", "`table}` was never opened", "add the `{`"),
        ("syntax.on_delete = 'CASCADE, SET NUL'", "syntax.on_delete: unknown action `SET NUL`", "`SET NULL`"),
        ("url.patterns = ['jdbc:my://{host:{port}']", "url.patterns: the bracket of `{host:{port}`", ""),
        ("url.patterns = ['jdbc:my://{host}[:{port}']", "url.patterns: the bracket of `[:{port}`", "add the `]`"),
        ("session.indexes = 'SELECT {name_txt}'", "session.indexes: unknown placeholder", "`{name_text}`?"),
        ("session.setup = ['SET a = 1', 'USE {database}']", "session.setup: unknown placeholder `{database}`", ""),
        ("write = [{ type = 'String', as = 'VARCHAR({lenght})' }]", "write rule 1: as: unknown", "`{length}`?"),
        ("write = [{ type = 'String', as = 'TEXT', or = 'CHAR({size})' }]", "write rule 1: or: unknown", "`{sizes}`?"),
        ("bind = [{ with.read_sql = 'upper({column})' }]", "bind rule 1: read_sql: `{column}`", "it takes {}"),
        ("read = [{ matching = '(', as = 'String' }]", "matching: `(` is not a regular expression", ""),
        ("native = [{ name = 'T', domain.kind = 'text', matching = '[' }]", "matching: `[` is not a regular", ""),
    ] {
        let sandbox = sandbox_with(keys);
        sandbox.typehop(USE).exits(1).says(&["error: plugin `mine`: dialect MINE: ", fault, hint]);
        sandbox.typehop("plugin check mine").exits(1).prints(&["manifest: ", "dialect MINE: ", fault, hint]);
    }
}

#[test]
#[rustfmt::skip]
fn what_may_have_worked_loads_with_a_warning_and_fails_the_check() {
    for (keys, fault) in [
        ("syntax.grammar = 'db2'", "syntax.grammar: unknown grammar `db2`; the grammars are generic"),
        ("syntax.on_update = 'NONE'", "syntax.on_update: unknown action `NONE`"),
        ("syntax.drop_table = 'SELECT 1'", "syntax.drop_table: it lacks `{table}`"),
        ("syntax.drop_table = \"CALL drop('{tabel}')\"", "did you mean `{table}`"),
        ("url.prefixes = ['tidb://']", "url.prefixes: no connector takes a URL that starts with `tidb://`"),
        ("url.patterns = ['jdbc:my://{hots}/{database}']", "unknown field `{hots}`; did you mean `{host}`"),
        ("native = [{ name = 'T', domain.kind = 'uuid', on_request = true, since = 'ten' }]", "the type T: since: `ten`"),
        ("bind = [{ with.read_sql = 'NULL' }]", "bind rule 1: read_sql: its SQL leaves the value out"),
    ] {
        let sandbox = sandbox_with(keys);
        sandbox.typehop(USE).succeeds().prints(&["JSONB"]).says(&["warning: plugin `mine`: dialect MINE: ", fault]);
        sandbox.typehop("plugin check mine").exits(1).prints(&["ignored: dialect MINE: ", fault]);
    }
}

#[test]
fn a_catalog_query_that_would_find_nothing_stops_the_plugin() {
    for slip in ["'{table}'", "'{schema_txt}'", "'{schema_text}'"] {
        let sandbox =
            sandbox_with(&format!("server.queries.tables = \"SELECT name FROM tables WHERE schema = {slip}\""));
        sandbox.typehop(USE).exits(1).says(&["server.queries.tables", slip.trim_matches('\'')]);
    }
}

#[test]
fn a_clause_that_its_template_has_no_place_for_is_a_loss() {
    let sandbox = sandbox_with(
        "syntax.grammar = 'db2'\nsyntax.column = '{column} {type}'
         syntax.foreign_key = 'FOREIGN KEY ({columns}) REFERENCES {parent} ({parent_columns})'",
    );
    let script = "CREATE TABLE t (id int PRIMARY KEY, up int NOT NULL DEFAULT 1 REFERENCES t ON DELETE CASCADE);
        CREATE FUNCTION f() RETURNS void AS $$ SELECT 1; CREATE TABLE inner_one (id int); $$ LANGUAGE sql;";
    sandbox.write("t.sql", script);
    let ddl = sandbox.typehop("ddl t.sql --from mine --to mine").succeeds();
    let ddl = ddl.says(&["not_null_left_out", "default_left_out", "ON DELETE CASCADE"]);
    assert!(!ddl.stdout.contains("inner_one"), "an unknown grammar leaves the parent's: {}", ddl.stdout);
}

#[test]
fn braces_that_belong_to_the_sql_are_left_alone() {
    let sandbox = sandbox_with(
        r#"
syntax.grammar = "MySQL"
syntax.on_delete = "cascade,no action"
syntax.create_table = "CREATE TABLE ${stage}{table} ({columns}) ENGINE = R('/t/{shard}', '{replica}', '{', {a: 1})"
syntax.date_literal = "{d {value}}"
syntax.current_timestamp = "{fn NOW()}"
syntax.create_index = ""
bind = [{ type = "JSON", with.read_sql = "{} #> '{name}'" }]
url.patterns = ["jdbc:my://{hostname}[:{port}]/{database}[;x={ports}]"]
"#,
    );
    sandbox.write("t.sql", "CREATE TABLE t (d DATE DEFAULT '2024-02-29')");
    let ddl = sandbox.typehop("ddl t.sql --from postgresql --to mine").succeeds();
    assert!(!ddl.stderr.contains("warning"), "{}", ddl.stderr);
    ddl.prints(&["CREATE TABLE ${stage}t", "{d '2024-02-29'}", "R('/t/{shard}', '{replica}', '{', {a: 1})"]);
    sandbox.typehop("plugin check mine").succeeds();
}

#[test]
fn the_check_shows_every_flaw_wherever_it_is_declared() {
    let sandbox = sandbox_with(
        r#"
url.prefixes = ["mine:"]
syntax = { grammar = "postgress", drop_table = "DROP TABLE {tabel}" }

[[value_type]]
name = "Tag"
column_type = "TAG({lenth})"

[rules]
dialects = ["SQLITE"]
syntax.rename_table = "RENAME {table}"
"#,
    );
    sandbox.typehop(USE).exits(1).says(&["`typehop plugin check` shows 4 more"]);
    sandbox.typehop("plugin check mine").exits(1).prints(&[
        "`postgress`",
        "`{tabel}`",
        "`mine:`",
        "value type Tag: column_type: unknown placeholder `{lenth}`",
        "[rules]: syntax.rename_table: it lacks `{new_name}`",
    ]);
}
