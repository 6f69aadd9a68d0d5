//! Outside dialects that extend a bundled server: their schemes, their servers and their catalogs.

use serde_json::Value;
use typehop_test_support::{Database, Mariadb, Postgresql, Sandbox, Sqlite};

use crate::{H2, mariadb_jdbc, pgjdbc};

fn with_plugin(dialects: &str) -> Sandbox {
    let sandbox = Sandbox::with_drivers();
    sandbox.write("home/plugins/mine/plugin.toml", format!("id = \"mine\"\n{dialects}"));
    sandbox
}

fn child(parent: &str, keys: &str) -> Sandbox {
    with_plugin(&format!("[[dialect]]\nid = \"MINE\"\nextends = \"{parent}\"\n{keys}"))
}

fn describe(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    sandbox.run(&[&["describe", "--json"], arguments].concat()).succeeds().json()
}

const TIDB: &str = r#"
    [[dialect]]
    id = "TIDB"
    extends = "MYSQL"
    server = { schemes = ["ti"], version_pattern = '-TiDB-v([\d.]+)$' }
    session = { setup = ["SET @mine = 'own'"], properties = { sessionVariables = "div_precision_increment=7" } }
    write = [{ type = "Integer", as = "INT8" }]
    [[dialect.native]]
    name = "INT8"
    domain = { kind = "integer" }
    since = "8.5"
    [[dialect.native]]
    name = "BIGINT"
    domain = { kind = "integer" }
"#;

#[test]
fn a_server_is_recognised_by_its_version_text() {
    let server = Mariadb::with_options(&["--version=8.0.11-TiDB-v8.5.0"]);
    server.sql("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)");
    let mysql = server.url().replace("mariadb:", "mysql:");
    let jdbc = mariadb_jdbc(&server, "test");
    assert_eq!(describe(&Sandbox::new(), &[server.url()])["dialect"], "MYSQL");

    let sandbox = with_plugin(TIDB);
    sandbox.run(&["connection", "add", "saved", &mysql]).succeeds();
    sandbox.write("n.csv", "n\n1\n");
    for url in [&mysql, server.url(), &mysql.replace("mysql:", "TI:"), &jdbc, "@saved"] {
        assert_eq!(describe(&sandbox, &[url])["dialect"], "TIDB", "{url}");
        // A type of 8.5 is not one of 8.0.11.
        sandbox.run(&["copy", "n.csv", url, "--dry-run"]).succeeds().prints(&["INT8"]);
        sandbox.run(&["copy", url, "-", "--query", "SELECT CAST(@mine AS CHAR) AS m"]).succeeds().prints(&["own"]);
    }
    sandbox.run(&["copy", &jdbc, "-", "--query", "SELECT 1 / 3 AS n"]).succeeds().prints(&["0.3333333\n"]);
    assert_eq!(describe(&sandbox, &[&mysql, "--source-dialect", "mysql"])["dialect"], "MYSQL");

    let another = |id: &str, parent: &str| {
        format!("[[dialect]]\nid = \"{id}\"\nextends = \"{parent}\"\nserver.version_pattern = 'TiDB-v8'")
    };
    let with_heir = with_plugin(&format!("{TIDB}{}", another("HEIR", "TIDB")));
    assert_eq!(describe(&with_heir, &[&mysql])["dialect"], "HEIR");
    let with_rival = with_plugin(&format!("{TIDB}{}", another("RIVAL", "MYSQL")));
    for url in [&mysql, &jdbc] {
        with_rival.run(&["describe", url]).exits(2).says(&["TIDB and RIVAL", "--source-dialect"]);
        assert_eq!(describe(&with_rival, &[url, "--source-dialect", "rival"])["dialect"], "RIVAL");
    }
    with_rival
        .run(&["copy", server.url().replace("mariadb:", "ti:").as_str(), &mysql])
        .exits(2)
        .says(&["--target-dialect"]);

    let driver_only = child("MYSQL", "server = { protocol = \"\", version_pattern = \"TiDB\" }");
    driver_only.run(&["describe", &mysql]).exits(2).says(&["is MINE", "jdbc:"]);
    assert_eq!(describe(&driver_only, &[&jdbc])["tables"][0]["primary_key"][0], "id");
}

#[test]
fn bundled_relatives_are_recognised_in_the_same_way() {
    let server = Postgresql::new();
    server.sql("CREATE TABLE t (j jsonb)");
    for (text, dialect) in [
        ("PostgreSQL 12.12 (Greenplum Database 7.1.0 build dev)", "GREENPLUM"),
        ("CockroachDB CCL v23.2.5 (x86_64-pc-linux-gnu)", "COCKROACHDB"),
    ] {
        // The server lets a function of this name come before its own.
        server.sql(&format!(
            "CREATE OR REPLACE FUNCTION public.version() RETURNS text LANGUAGE sql AS $$SELECT '{text}'$$;
             ALTER DATABASE {} SET search_path = public, pg_catalog",
            server.name()
        ));
        let sandbox = Sandbox::with_drivers();
        assert_eq!(describe(&sandbox, &[&pgjdbc(&server)])["dialect"], dialect);
        match dialect {
            "GREENPLUM" => {
                _ = sandbox
                    .run(&["copy", server.url(), server.url(), "--into", "u", "--dry-run"])
                    .succeeds()
                    .prints(&["JSONB"])
            }
            _ => _ = sandbox.run(&["describe", server.url()]).exits(2).says(&["is CockroachDB", "jdbc:"]),
        }
    }
}

#[test]
fn a_scheme_selects_its_dialect_and_that_dialects_port() {
    let server = Postgresql::new();
    server.sql("CREATE TABLE t (id int CHECK (id > 0))");
    let sandbox = child("POSTGRESQL", &format!("server.schemes = [\"mine\"]\nurl.default_port = {}", server.port()));
    let url = format!("mine://test:secret-word@127.0.0.1/{}", server.name());
    assert_eq!(describe(&sandbox, &[&url])["dialect"], "MINE");
    assert!(!sandbox.run(&["describe", "mine://test:secret-word"]).exits(2).stderr.contains("secret-word"));
    sandbox.run(&["describe", "mien://127.0.0.1/x"]).exits(2).says(&["did you mean `mine`?"]);

    let saved = server.url().replace("postgresql:", "mine:");
    sandbox.run(&["connection", "add", "saved", &saved]).succeeds();
    assert_eq!(sandbox.run(&["connection", "show", "saved", "--json"]).succeeds().json()["connector"], "native");
    assert_eq!(describe(&sandbox, &["@saved"])["dialect"], "MINE");

    let file = Sqlite::new();
    file.sql("CREATE TABLE t (id int)");
    let sandbox = child("SQLITE", "server.schemes = [\"mine\"]");
    assert_eq!(describe(&sandbox, &[&format!("mine:///{}", file.url())])["dialect"], "MINE");
}

/// Each database with a parent and a child, its dialect, and its URLs.
fn with_each_catalog(test: impl Fn(&dyn Database, &str, &[String])) {
    const TABLES: &str = "
        CREATE TABLE p (id int PRIMARY KEY, secret int); CREATE TABLE c (p int, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE);
        CREATE VIEW v AS SELECT id FROM p; INSERT INTO p VALUES (1, 2); INSERT INTO c VALUES (1)";
    let (postgresql, mariadb, sqlite) = (Postgresql::new(), Mariadb::new(), Sqlite::new());
    let all: [(&dyn Database, _, _); 3] = [
        (&postgresql, "POSTGRESQL", Some(pgjdbc(&postgresql))),
        (&mariadb, "MARIADB", None),
        (&sqlite, "SQLITE", None),
    ];
    for (database, dialect, jdbc) in all {
        database.sql(TABLES);
        test(database, dialect, &Vec::from_iter([database.url().to_owned()].into_iter().chain(jdbc)));
    }
}

#[test]
fn a_child_replaces_one_query_and_keeps_the_rest() {
    with_each_catalog(|_, parent, urls| {
        let sandbox = child(parent, "server.queries.other_objects = \"SELECT 'view of ours';\"");
        for url in urls {
            let described = describe(&sandbox, &[url, "--source-dialect", "mine"]);
            assert!(described["findings"].to_string().contains("view of ours"), "{described}");
            assert_eq!(described["tables"][0]["foreign_keys"][0]["columns"][0], "p", "{described}");
        }
    });
}

#[test]
fn a_query_that_goes_wrong_names_its_dialect_and_key() {
    with_each_catalog(|_, parent, urls| {
        for (key, sql) in [
            ("tables", "SELECT 'p', 'more'"),
            ("tables", "SELECT absent FROM nowhere"),
            ("indexes", "SELECT 'a' AS a"),
            ("indexes", "SELECT 'a' AS a, 'b' AS b, 'c' AS c, 'd' AS d, 'e' AS e, 'f' AS f"),
        ] {
            let sandbox = child(parent, &format!("server.queries.{key} = \"{sql}\""));
            let blamed = format!("the query `{key}` of dialect MINE");
            sandbox.run(&["describe", &urls[0], "--source-dialect", "mine"]).exits(1).says(&[&blamed]);
        }
    });
}

#[test]
fn a_query_of_a_dialect_with_no_protocol_is_checked_too() {
    let sandbox = child("H2", "session.column_types = \"SELECT {name_text}\"");
    sandbox.write("t.csv", "id\n1\n");
    sandbox.run(&["copy", "t.csv", H2]).succeeds();
    let described = sandbox.run(&["describe", H2, "--source-dialect", "mine"]);
    described.exits(1).says(&["`session.column_types` of dialect MINE", "too few columns"]);
}

#[test]
fn a_column_that_a_replaced_query_misses_stops_the_copy() {
    with_each_catalog(|_, parent, urls| {
        let only_id = match parent {
            "POSTGRESQL" => "SELECT 'id', '23', -1, true, 'integer', NULL, false, NULL, NULL",
            "MARIADB" => "SELECT 'id', 'int', 'NO', NULL, '', NULL, NULL",
            _ => "SELECT 'id', 'int', 1, NULL, 0, 1",
        };
        let sandbox = child(parent, &format!("server.queries.columns = \"{only_id}\""));
        for url in urls {
            let copy = ["copy", url, "out.db", "--table", "p", "--verify", "--source-dialect", "mine"];
            sandbox.run(&copy).exits(1).says(&["`columns` of dialect MINE", "column secret"]);
        }
    });
}

#[test]
fn a_dropped_query_is_a_finding_or_stops_what_needs_it() {
    with_each_catalog(|database, parent, urls| {
        if parent == "SQLITE" {
            return;
        }
        let sandbox = child(parent, "server.queries = { indexes = \"\", foreign_keys = \"\", other_objects = \"\" }");
        let copy = ["copy", &urls[0], "out.db", "--source-dialect", "mine"];
        sandbox.run(&[&copy[..], &["--strict"]].concat()).exits(4);
        let copied = sandbox.run(&[&copy[..], &["--json"]].concat()).succeeds();
        copied.prints(&["any primary key or index", "any foreign key", "any view or routine"]);

        let replace = ["copy", "out.db", &urls[0], "--table", "p", "--mode", "replace", "--target-dialect", "mine"];
        sandbox.run(&replace).exits(1).says(&["`foreign_keys`", "MINE"]);
        assert_eq!(database.lines("SELECT p FROM c"), ["1"]);
    });
}

#[test]
fn loading_tactics_table_options_and_an_index_method_are_declared() {
    let (source, target) = (Sqlite::new(), Postgresql::new());
    source.sql("CREATE TABLE t (id int PRIMARY KEY, n int); CREATE INDEX by_n ON t (n); INSERT INTO t VALUES (1, 2)");
    target.sql(
        "CREATE SCHEMA log; CREATE TABLE log.statements (text text);
         CREATE FUNCTION log.note() RETURNS event_trigger LANGUAGE plpgsql
           AS $$BEGIN INSERT INTO log.statements VALUES (tg_tag); END$$;
         CREATE EVENT TRIGGER note ON ddl_command_end WHEN TAG IN ('ALTER TABLE') EXECUTE FUNCTION log.note()",
    );
    let sandbox = child(
        "POSTGRESQL",
        r#"server.key_after_rows = false
           syntax.create_table = "CREATE TABLE {table} (\n{columns}\n) WITH (fillfactor = 70)"
           syntax.create_index = "CREATE {unique}INDEX {name} ON {table} USING hash ({columns})""#,
    );
    sandbox.run(&["copy", source.url(), target.url(), "--target-dialect", "mine"]).succeeds();
    assert_eq!(target.value("SELECT reloptions FROM pg_class WHERE relname = 't'"), "{fillfactor=70}");
    assert!(target.value("SELECT indexdef FROM pg_indexes WHERE indexname = 'by_n'").contains("USING hash"));
    assert_eq!(target.value("SELECT count(*) FROM log.statements"), "0");
    sandbox.run(&["copy", source.url(), target.url(), "--into", "u"]).succeeds();
    assert_eq!(target.value("SELECT count(*) FROM log.statements"), "1");
}

#[test]
fn a_child_has_its_own_foreign_key_switch() {
    let (source, target) = (Sqlite::new(), Mariadb::new());
    source.sql("CREATE TABLE t (id int PRIMARY KEY, up int); INSERT INTO t VALUES (1, 2), (2, NULL)");
    target.sql(
        "CREATE TABLE t (id int PRIMARY KEY, up int, FOREIGN KEY (up) REFERENCES t (id)); CREATE TABLE log (n int);
         CREATE TRIGGER note AFTER INSERT ON t FOR EACH ROW INSERT INTO log VALUES (@mine)",
    );
    let sandbox = child("MARIADB", "server.foreign_keys_off = \"SET foreign_key_checks = 0, @mine = 7\"");
    sandbox.run(&["copy", source.url(), target.url(), "--mode", "append", "--target-dialect", "mine"]).succeeds();
    assert_eq!(target.lines("SELECT n FROM log"), ["7", "7"]);
}

#[test]
fn a_servers_keys_are_checked_when_the_plugin_loads() {
    for (parent, keys, said) in [
        ("MYSQL", "queries.indexs = 'SELECT 1'", ["unknown query `indexs`", "did you mean `indexes`?"]),
        ("MYSQL", "queries.tables = 'SELECT {shema_text}'", ["server.queries.tables", "`{schema_text}`"]),
        ("MYSQL", "queries.tables = 'SELECT {oid_text}'", ["server.queries.tables", "{oid_text}"]),
        ("MYSQL", "queries.columns = ''", ["cannot do without", "`columns`"]),
        ("MYSQL", "traits.parse_json = true", ["unknown trait", "did you mean `parses_json`?"]),
        ("MYSQL", "protocol = 'mysq'", ["no connector speaks", "did you mean `mysql`?"]),
        ("MYSQL", "schemes = ['mine://']", ["server.schemes", "cannot be a scheme"]),
        ("MYSQL", "version_pattern = '('", ["server.version_pattern", "not a regular expression"]),
        ("MYSQL", "version_pattern = '.*'", ["server.version_pattern", "any server"]),
        ("MYSQL", "foreign_keys_on = ''", ["server.foreign_keys_on", "both"]),
        ("H2", "schemes = ['mine']", ["no connector takes `mine://`", "server.protocol"]),
        ("H2", "queries.tables = 'SELECT 1'", ["unknown query `tables`", "attachments"]),
        ("H2", "protocol = 'postgresql'", ["cannot do without", "server.queries"]),
    ] {
        let sandbox = child(parent, &format!("server.{keys}"));
        sandbox.run(&["dialect", "show", "mine"]).exits(1).says(&["plugin `mine`", "dialect MINE"]).says(&said);
        assert_ne!(sandbox.run(&["plugin", "check", "mine"]).code, Some(0), "{keys}");
    }
}

#[test]
fn a_childs_setup_cannot_change_values() {
    let sandbox = child("MARIADB", r#"session.setup = ["SET time_zone = '+08:00', sql_mode = 'STRICT_TRANS_TABLES'"]"#);
    let source = Postgresql::new();
    source
        .sql("CREATE TABLE t (id serial PRIMARY KEY, at timestamptz); INSERT INTO t VALUES (0, '2024-01-01 12:00+00')");
    for over_jdbc in [false, true] {
        let target = Mariadb::new();
        let url = if over_jdbc { mariadb_jdbc(&target, "test") } else { target.url().into() };
        sandbox.run(&["copy", source.url(), &url, "--target-dialect", "mine"]).succeeds();
        assert_eq!(target.lines("SELECT id, hour(at) FROM t"), ["0|12"]);
    }
}

#[test]
fn a_claim_of_transactional_ddl_costs_no_rows() {
    let sandbox = child("MARIADB", "syntax.transactional_ddl = true");
    let (source, target) = (Sqlite::new(), Mariadb::new());
    source.sql("CREATE TABLE t (id int, extra int); INSERT INTO t VALUES (5, 1)");
    target.sql("CREATE TABLE t (id int CHECK (id <> 5)); INSERT INTO t VALUES (9)");
    let replace = ["copy", source.url(), target.url(), "--target-dialect", "mine", "--mode", "replace", "--evolve"];
    sandbox.run(&replace).exits(4);
    assert_eq!(target.lines("SELECT id FROM t"), ["9"]);
    sandbox.run(&["plugin", "check", "mine"]).exits(1).prints(&["`transactional_ddl` is not believed"]);
}
