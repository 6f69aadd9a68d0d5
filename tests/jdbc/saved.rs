//! Saved connections, in Hop's format.

use std::fs;

use serde_json::{Value, json};
use typehop_test_support::{Database, Mariadb, Postgresql, Sandbox, repository};

use crate::lines;

fn save(sandbox: &Sandbox, folder: &str, name: &str, plugin_id: &str, body: Value) {
    sandbox.write(
        format!("{folder}/metadata/rdbms/{name}.json"),
        json!({"name": name, "rdbms": {plugin_id: body}}).to_string(),
    );
}

fn show(sandbox: &Sandbox, name: &str) -> Value {
    sandbox.run(&["connection", "show", name, "--json"]).succeeds().json()
}

fn variables(pairs: &[(&str, &str)]) -> Value {
    pairs.iter().map(|(name, value)| json!({"name": name, "value": value, "description": ""})).collect()
}

#[test]
fn a_connection_saved_in_format_1_still_opens() {
    let sandbox = Sandbox::with_drivers();
    let sample = fs::read_to_string(repository().join("tests/fixtures/formats/connection-1.json")).unwrap();
    // As a Windows editor would save it.
    sandbox.write("home/metadata/rdbms/sample.json", format!("\u{feff}{}", sample.replace('\n', "\r\n")));
    assert_eq!(lines(&sandbox, "@sample", "SELECT CURRENT_USER AS u, s FROM t"), ["ANN,a;b"]);
    sandbox.run(&["connection", "test", "sample"]).succeeds().prints(&["H2 2.", "H2 JDBC Driver 2."]);
    assert!(show(&sandbox, "sample")["driver"]["version"].as_str().unwrap().starts_with("2."));

    sandbox.write(
        "home/metadata/rdbms/later.json",
        sample.replace(r#""TYPEHOP_FORMAT": "1""#, r#""TYPEHOP_FORMAT": "2""#),
    );
    sandbox.run(&["describe", "@later"]).exits(1).says(&["format 2", "upgrade"]);
}

#[test]
fn add_writes_hops_format_and_does_not_overwrite() {
    let sandbox = Sandbox::new();
    let add = ["connection", "add", "shop", "postgresql://ann:password@db.example/shop?sslmode=require", "--quote-all"];
    sandbox.run(&add).succeeds();
    let file: Value =
        serde_json::from_slice(&fs::read(sandbox.home().join("metadata/rdbms/shop.json")).unwrap()).unwrap();
    let attributes = json!({
        "EXTRA_OPTION_POSTGRESQL.sslmode": "require", "QUOTE_ALL_FIELDS": "Y", "TYPEHOP_FORMAT": "1",
        "SUPPORTS_BOOLEAN_DATA_TYPE": "Y", "SUPPORTS_TIMESTAMP_DATA_TYPE": "Y",
    });
    let body = json!({
        "pluginId": "POSTGRESQL", "pluginName": "PostgreSQL", "accessType": 0, "hostname": "db.example", "port": "5432",
        "databaseName": "shop", "manualUrl": "", "username": "ann", "password": "Encrypted 2be98afc86aa7f2e4bb18bd63c99dbdde",
        "attributes": attributes,
    });
    assert_eq!(file, json!({"name": "shop", "rdbms": {"POSTGRESQL": body}}));
    sandbox.run(&add).exits(1).says(&["exists", "--force"]);
    sandbox.run(&[&add[..], &["--force"]].concat()).succeeds();
    sandbox.run(&["connection", "list"]).succeeds().prints(&[" postgresql://db.example:5432/shop?sslmode=require"]);
    let listed = sandbox.run(&["connection", "list", "--json"]).succeeds().json();
    assert_eq!(listed[0]["url"], "jdbc:postgresql://db.example:5432/shop?sslmode=require");
    sandbox.run(&["connection", "add", "../shop", "a.db"]).exits(2).says(&["cannot be a connection's name"]);
    sandbox.run(&["describe", "@shpo"]).exits(2).says(&["did you mean `shop`"]);
}

#[test]
#[rustfmt::skip]
fn urls_and_options_follow_each_dialects_rule() {
    let sandbox = Sandbox::new();
    let server = |attributes: Value| json!({"hostname": "db", "port": "7", "databaseName": "d", "attributes": attributes});
    for (plugin_id, body, url) in [
        ("H2", server(json!({"EXTRA_OPTION_H2.MODE": "MySQL", "EXTRA_OPTION_H2.X": "><EMPTY><"})), "jdbc:h2:tcp://db:7/d;MODE=MySQL"),
        ("H2", json!({"hostname": "db", "databaseName": "mem:d"}), "jdbc:h2:mem:d"),
        ("H2", json!({"manualUrl": "jdbc:h2:./d", "hostname": "${UNSET}", "attributes": {"EXTRA_OPTION_H2.A": "b"}}), "jdbc:h2:./d"),
        ("HYPERSONIC", json!({"port": "-1", "databaseName": "file:d"}), "jdbc:hsqldb:file:d"),
        ("HYPERSONIC", server(json!({})), "jdbc:hsqldb:hsql://db:7/d"),
        ("DERBY", json!({"port": "1527", "databaseName": "d"}), "jdbc:derby:d"),
        ("DERBY", server(json!({"EXTRA_OPTION_DERBY.bootPassword": "hush"})), "jdbc:derby://db:7/d;bootPassword=***"),
        ("DuckDB", json!({"databaseName": "memory", "attributes": {"EXTRA_OPTION_DuckDB.threads": "1"}}), "jdbc:duckdb:"),
        ("MARIADB", server(json!({"EXTRA_OPTION_MYSQL.a": "1", "EXTRA_OPTION_MARIADB.b.c": "2", "EXTRA_OPTION_H2.e": "3"})), "jdbc:mariadb://db:7/d?a=1&b.c=2"),
        ("ORACLE", server(json!({"EXTRA_OPTION_ORACLE.a": "1"})), "jdbc:oracle:thin:@db:7:d"),
    ] {
        save(&sandbox, "home", "c", plugin_id, body);
        let shown = show(&sandbox, "c");
        assert_eq!(shown["url"], url);
        assert!(shown["driver"]["install"].as_str().unwrap().contains("typehop driver install"), "{shown}");
        assert!(!shown.to_string().contains("hush"));
    }
}

#[test]
fn variables_come_from_hops_files_in_hops_order() {
    let mut sandbox = Sandbox::new();
    let all = |names: &[&str], value| variables(&names.iter().map(|name| (*name, value)).collect::<Vec<_>>());
    let projects = json!({
        "projectConfigurations": [{"projectName": "base", "projectHome": "base"}, {"projectName": "app", "projectHome": "app"}],
        "lifecycleEnvironments": [{"name": "dev", "projectName": "app", "configurationFiles": ["${PROJECT_HOME}/dev.json"]}],
    });
    sandbox.write(
        "config/hop-config.json",
        json!({"variables": all(&["B", "C"], "hop"), "projectsConfig": projects}).to_string(),
    );
    sandbox.write("base/project-config.json", json!({"config": {"variables": all(&["C", "D"], "parent")}}).to_string());
    sandbox.write("app/dev.json", json!({"variables": all(&["D", "E"], "dev")}).to_string());
    let own = json!({"parentProjectName": "base", "config": {"variables": variables(&[("E", "${HOP_PROJECT_NAME}")])}});
    sandbox.write("app/project-config.json", own.to_string());
    save(&sandbox, "base", "c", "H2", json!({"databaseName": "mem:${A}-%%B%%-${C}-${D}-${E}"}));

    let config = sandbox.path("config");
    sandbox.set("HOP_CONFIG_FOLDER", config).set("HOP_ENVIRONMENT_NAME", "dev").set("B", "process");
    sandbox.run(&["connection", "show", "c"]).exits(2).says(&["the variable A is not set"]);
    assert_eq!(show(sandbox.set("A", "process"), "c")["url"], "jdbc:h2:mem:process-hop-parent-dev-app");
}

#[test]
fn the_native_connector_is_used_unless_an_option_needs_the_driver() {
    let (mut sandbox, postgresql, mariadb) = (Sandbox::new(), Postgresql::new(), Mariadb::new());
    postgresql.sql(r#"CREATE SCHEMA other; CREATE TABLE other."Stock" AS SELECT true AS "Held""#);
    let source = |attributes| json!({"hostname": "127.0.0.1", "port": "${PORT}", "databaseName": postgresql.name(), "username": "test", "attributes": attributes});
    save(&sandbox, "project", "source", "POSTGRESQL", source(json!({"PREFERRED_SCHEMA_NAME": "other"})));
    save(&sandbox, "project", "special", "POSTGRESQL", source(json!({"EXTRA_OPTION_POSTGRESQL.socketFactory": "a.B"})));
    let project = sandbox.path("project");
    sandbox.set("PROJECT_HOME", project).set("PORT", postgresql.port().to_string());
    let (port, log) =
        (mariadb.port().to_string(), "CREATE TABLE IF NOT EXISTS log (s text); INSERT INTO log VALUES ('a;b')");
    let add = [
        "connection",
        "add",
        "target",
        "--type",
        "mysql",
        "--host",
        "127.0.0.1",
        "--port",
        &port,
        "--database",
        mariadb.name(),
    ];
    let more = ["--user", "test", "--password-stdin", "--lower-case", "--no-boolean", "--connect-sql", log];
    sandbox.run_with_input(&[&add[..], &more].concat(), "test\r\n").succeeds();

    // This sandbox has no drivers.
    sandbox.run(&["copy", "@source", "@target"]).succeeds();
    assert_eq!(mariadb.lines("SELECT held FROM stock UNION ALL SELECT DISTINCT s FROM log"), ["Y", "a;b"]);
    sandbox.run(&["describe", "@special"]).exits(1).says(&["typehop driver install postgresql"]);
}

#[test]
fn a_setting_that_cannot_be_honoured_stops_the_command() {
    let sandbox = Sandbox::new();
    for (field, value, reason) in [
        ("sshTunnelEnabled", json!(true), "SSH tunnel"),
        ("accessType", json!(2), "accessType"),
        ("password", json!("#{vault:db:password}"), "resolver `vault`"),
        ("password", json!("${UNSET_PASSWORD}"), "UNSET_PASSWORD is not set"),
    ] {
        save(
            &sandbox,
            "home",
            "c",
            "POSTGRESQL",
            json!({"hostname": "127.0.0.1", "port": "1", "databaseName": "d", field: value}),
        );
        sandbox.run(&["describe", "@c"]).exits(2).says(&[reason]);
        sandbox
            .run(&["connection", "show", "c"])
            .succeeds()
            .prints(&["jdbc:postgresql://127.0.0.1:1/d"])
            .says(&[reason]);
    }
}

#[test]
fn a_damaged_file_is_named_and_hides_no_other() {
    let sandbox = Sandbox::new();
    sandbox.write("home/metadata/rdbms/cut.json", r#"{"rdbms": {"H2": "#);
    sandbox.write("home/metadata/rdbms/odd.json", r#"{"rdbms": {"H2": "hush"}}"#);
    save(&sandbox, "home", "good", "H2", json!({"databaseName": "mem:a"}));
    sandbox.run(&["describe", "@cut"]).exits(1).says(&["cut.json", "line 1"]);
    let listed =
        sandbox.run(&["connection", "list"]).succeeds().prints(&["jdbc:h2:mem:a"]).says(&["cut.json", "odd.json"]);
    assert!(!listed.stdout.contains("hush") && !listed.stderr.contains("hush"));
}

#[test]
fn add_saves_the_same_place_or_refuses() {
    let sandbox = Sandbox::new();
    let add = |words: &str| {
        sandbox.run(&["connection", "add", "--force"].into_iter().chain(words.split(' ')).collect::<Vec<_>>())
    };
    for (words, url, connector) in [
        ("c postgresql://[::1]:1/d", "jdbc:postgresql://[::1]:1/d", "native"),
        ("c --type postgresql --host ::1 --database d", "jdbc:postgresql://[::1]:5432/d", "native"),
        ("c mariadb://db/d?ssl-mode=required", "sslMode=required", "native"),
        ("c mariadb://db/d?sslmode=required", "sslMode=required", "native"),
        ("c mysql://db/d?ssl-mode=VERIFY-IDENTITY", "sslMode=VERIFY_IDENTITY", "jdbc"),
        ("c postgresql://db/d?gssencmode=disable", "gssEncMode=disable", "native"),
        ("c postgresql://db/d?gssencmode=require", "gssEncMode=require", "jdbc"),
        ("c postgresql://db:1/d --type redshift", "jdbc:redshift://db:1/d", "jdbc"),
        ("c a.duckdb", &format!("jdbc:duckdb:{}", sandbox.path("").canonicalize().unwrap().display()), "jdbc"),
    ] {
        assert_eq!(add(words).succeeds().stderr, "");
        let shown = show(&sandbox, "c");
        assert!(shown["url"].as_str().unwrap().contains(url) && shown["connector"] == connector, "{shown}");
    }
    for (words, reason) in [
        ("d postgresql://a:1,b:2/d", "one TCP host"),
        ("d postgresql:///d?host=/run/db", "one TCP host"),
        ("d mariadb://db/d?sslmode=require", "`REQUIRE` is not an ssl-mode"),
        ("d postgresql://db/d?sslmode=required", "`required` is not an sslmode"),
        ("d postgresql://db/a+b", "`dbname`"),
        ("d postgresql://db/d?sslrootcert=a%26b", "`sslrootcert`"),
        ("d postgresql://db/d?keepalives=1", "the option `keepalives`"),
        ("d postgresql://db/d --type oracle", "the URL is one of POSTGRESQL"),
        ("d postgresql://db/d --password-stdin", "no password on stdin"),
        ("d --type h2", "no host and no database"),
        ("@d a.db", "cannot be a connection's name"),
    ] {
        add(words).exits(2).says(&[reason]);
    }
    assert_eq!(fs::read_dir(sandbox.home().join("metadata/rdbms")).unwrap().count(), 1);

    add("c --type sqlserver --host db --field instancename=A").succeeds().says(&["`instancename` changes nothing"]);
    assert_eq!(add("c --type sqlserver --host db --field instanceName=A").succeeds().stderr, "");
    save(&sandbox, "home", "c", "POSTGRESQL", json!({"hostname": "db", "port": "54x2", "databaseName": "d"}));
    sandbox.run(&["describe", "@c"]).exits(2).says(&["its port, `54x2`"]);
}

#[test]
fn test_takes_the_login_as_add_does() {
    let (sandbox, database) = (Sandbox::new(), Mariadb::new());
    let url = format!("mariadb://127.0.0.1:{}/{}", database.port(), database.name());
    let test = ["connection", "test", &url, "--user", "test", "--password-stdin"];
    sandbox.run_with_input(&test, "test\n").succeeds().prints(&["MariaDB", "native"]);
    sandbox.run_with_input(&test, "wrong\n").exits(1);
}

#[test]
fn a_project_made_on_windows_works() {
    let mut sandbox = Sandbox::new();
    let utf16 =
        |document: Value| format!("\u{feff}{document}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let projects = json!({
        "projectConfigurations": [{"projectName": "app", "projectHome": r"projects\app"}],
        "lifecycleEnvironments": [{"name": "dev", "projectName": "app", "configurationFiles": [r"${PROJECT_HOME}\dev.json"]}],
    });
    sandbox.write("config/hop-config.json", json!({"projectsConfig": projects}).to_string());
    sandbox.write(
        "projects/app/project-config.json",
        json!({"metadataBaseFolder": r"${PROJECT_HOME}\metadata"}).to_string(),
    );
    sandbox.write("projects/app/dev.json", utf16(json!({"variables": variables(&[("NAME", "été")])})));
    save(&sandbox, "projects/app", "c", "H2", json!({"databaseName": "mem:${NAME}"}));
    let config = sandbox.path("config");
    sandbox.set("HOP_CONFIG_FOLDER", config).set("HOP_ENVIRONMENT_NAME", "dev");
    assert_eq!(show(&sandbox, "c")["url"], "jdbc:h2:mem:été");

    sandbox.write("projects/app/dev.json", b"{\"variables\": [{\"name\": \"NAME\", \"value\": \"\xe9t\xe9\"}]}");
    sandbox.run(&["connection", "show", "c"]).exits(1).says(&["dev.json is not in UTF-8"]);
}

#[cfg(target_os = "linux")]
#[test]
fn javas_properties_are_variables() {
    let mut sandbox = Sandbox::new();
    save(&sandbox, "home", "c", "SQLITE", json!({"databaseName": "${java.io.tmpdir}${file.separator}${user.name}.db"}));
    assert_eq!(show(sandbox.set("USER", "ann"), "c")["url"], "jdbc:sqlite:/tmp/ann.db");
    sandbox.set("TYPEHOP_JAVA_OPTIONS", "-Xmx1g -Djava.io.tmpdir=/scratch");
    assert_eq!(show(&sandbox, "c")["url"], "jdbc:sqlite:/scratch/ann.db");
}

#[test]
fn a_projects_variables_hold_without_a_saved_connection() {
    let mut sandbox = Sandbox::new();
    let own = variables(&[("HOP_DB_DDL_COMPATIBLE", "${OLD_WAYS}"), ("OLD_WAYS", "true")]);
    sandbox.write("app/project-config.json", json!({"config": {"variables": own}}).to_string());
    let read =
        |sandbox: &Sandbox| sandbox.run(&["type", "read", "--dialect", "postgresql", "NUMERIC(10,2)"]).succeeds();
    assert!(!read(&sandbox).stdout.contains("Number(10, 2)"));
    read(sandbox.set("PROJECT_HOME", "app")).prints(&["Number(10, 2)"]);
}

#[test]
fn a_fault_in_the_project_is_told_once_and_stops_only_its_own_connections() {
    let mut sandbox = Sandbox::new();
    sandbox.write("t.csv", "n\n1\n");
    let own = variables(&[("HOP_DATABASE_SOCKET_TIMEOUT", "soon")]);
    sandbox.write("app/project-config.json", json!({"config": {"variables": own}}).to_string());
    save(&sandbox, "app", "c", "SQLITE", json!({"databaseName": "t.db"}));
    for (project, fault) in [("absent", "is not a folder"), ("app", "is `soon`")] {
        let copied =
            sandbox.set("PROJECT_HOME", project).run(&["copy", "t.csv", "t.db", "--mode", "replace"]).succeeds();
        assert_eq!(copied.stderr.matches(fault).count(), 1, "{}", copied.stderr);
        sandbox.run(&["describe", "@c"]).exits(2).says(&[fault]);
    }
    sandbox.set("PROJECT_HOME", "").set("HOP_DATABASE_SOCKET_TIMEOUT", "later");
    sandbox.run(&["describe", "t.db"]).exits(2).says(&["is `later`"]);
}

#[test]
fn a_dialects_fields_are_listed_and_are_enough_to_save_a_connection() {
    let sandbox = Sandbox::new();
    let fields =
        |dialect: &str| sandbox.run(&["connection", "fields", dialect, "--json"]).succeeds().json()["fields"].clone();
    let field = |name, required, secret, default: Option<&str>| json!({"name": name, "required": required, "secret": secret, "default": default, "choices": []});
    let login = [field("username", false, false, None), field("password", false, true, None)];
    let place = [
        field("hostname", true, false, None),
        field("port", false, false, Some("5432")),
        field("databaseName", true, false, None),
    ];
    assert_eq!(fields("greenplum"), json!([&place[..], &login].concat()));
    assert!(fields("oracle").as_array().unwrap().contains(&field("walletPassword", false, true, None)));
    assert!(fields("mssqlnative").as_array().unwrap().contains(&field("instanceName", false, false, None)));
    sandbox.run(&["connection", "fields", "orcale"]).exits(3);
    sandbox.run(&["connection", "fields", "csv"]).exits(2).says(&["file format"]);

    for dialect in
        ["h2", "hsqldb", "derby", "duckdb", "hive", "snowflake", "oracle", "informix", "databricks", "teradata"]
    {
        let fields = fields(dialect);
        let required = fields.as_array().unwrap().iter().filter(|field| field["required"] == true);
        let names: Vec<_> = required.map(|field| field["name"].as_str().unwrap()).collect();
        let flags: Vec<_> = names.iter().map(|name| format!("--field={name}=my{}", name.to_lowercase())).collect();
        let add = ["connection", "add", dialect, "--type", dialect].into_iter().chain(flags.iter().map(String::as_str));
        sandbox.run(&add.collect::<Vec<_>>()).succeeds();
        let url = show(&sandbox, dialect)["url"].to_string();
        assert!(names.iter().all(|name| url.contains(&format!("my{}", name.to_lowercase()))), "{url}");
    }
}
