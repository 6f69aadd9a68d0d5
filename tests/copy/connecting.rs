//! Reaching PostgreSQL and MariaDB: passwords, TLS, silence, and the session's settings.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::thread;

use typehop_test_support::{Database, Mariadb, Outcome, Postgresql, Sandbox, Sqlite};

/// Copies the one value of a query, and gives it.
#[track_caller]
fn answer(sandbox: &Sandbox, url: &str, query: &str) -> String {
    let target = Sqlite::new();
    sandbox.run(&["copy", url, target.url(), "--query", query, "--into", "t"]).succeeds();
    target.value("SELECT * FROM t")
}

#[track_caller]
fn fails(sandbox: &Sandbox, url: &str, texts: &[&str]) -> Outcome {
    sandbox.run(&["describe", url]).exits(1).says(texts)
}

#[test]
fn a_postgresql_password_comes_from_the_url_the_environment_or_a_file() {
    let (database, mut sandbox) = (Postgresql::new(), Sandbox::new());
    database.sql("CREATE ROLE ann LOGIN PASSWORD 'r/ight@:'");
    let url = |login: &str| database.url().replace("test@", &format!("{login}@"));
    assert_eq!(answer(&sandbox, &url("ann:r%2Fight@:"), "SELECT current_user"), "ann");
    fails(&sandbox, &url("ann"), &["password", "PGPASSWORD"]);

    let wrong =
        sandbox.run(&["-v", "describe", &url("ann:hunter2")]).exits(1).says(&["password authentication failed"]);
    let unreadable = sandbox.run(&["describe", &url("ann:12/hunter2")]).exits(2).says(&["%2F"]);
    assert!(!(wrong.stderr + &unreadable.stderr).contains("hunter2"));

    let file = sandbox.write("passwords", "127.0.0.1:*:*:ann:r/ight@\\:\n");
    assert_eq!(answer(sandbox.set("PGPASSFILE", file), &url("ann"), "SELECT current_user"), "ann");
    fails(sandbox.set("PGPASSWORD", "other"), &url("ann"), &["password authentication failed"]);
    assert_eq!(answer(sandbox.set("PGPASSWORD", "r/ight@:"), &url("ann"), "SELECT current_user"), "ann");
}

#[test]
fn a_mariadb_password_comes_from_the_url_or_the_environment() {
    let (database, mut sandbox) = (Mariadb::new(), Sandbox::new());
    let url = |login: &str| database.url().replace("test:test@", &format!("{login}@"));
    let wrong = sandbox.run(&["-v", "describe", &url("test:hunter2")]).exits(1).says(&["Access denied", "MYSQL_PWD"]);
    assert!(!wrong.stderr.contains("hunter2"));
    assert_eq!(answer(sandbox.set("MYSQL_PWD", "test"), &url("test"), "SELECT current_user()"), "test@127.0.0.1");
}

#[test]
fn postgresql_checks_as_much_of_a_certificate_as_sslmode_asks() {
    let (database, stranger, sandbox) = (Postgresql::new(), Mariadb::new(), Sandbox::new());
    let url = |host, options: &str| format!("{}?{options}", database.url().replace("127.0.0.1", host));
    let encrypted =
        |url: &str| answer(&sandbox, url, "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()") == "1";
    let trusting = |mode| format!("sslmode={mode}&sslrootcert={}", database.certificate("authority.pem"));

    assert!(encrypted(database.url()));
    assert!(!encrypted(&url("127.0.0.1", "sslmode=disable")));
    assert!(encrypted(&url("127.0.0.1", "sslmode=require")));
    assert!(encrypted(&url("127.0.0.1", &trusting("verify-ca"))));
    assert!(encrypted(&url("localhost", &trusting("verify-full"))));
    fails(&sandbox, &url("127.0.0.1", &trusting("verify-full")), &["certificate not valid for name", "sslrootcert"]);
    fails(&sandbox, &url("localhost", "sslmode=verify-full"), &["certificate"]);
    let other = format!("sslmode=require&sslrootcert={}", stranger.certificate("authority.pem"));
    fails(&sandbox, &url("localhost", &other), &["certificate"]);

    database.sql("CREATE ROLE certified LOGIN");
    let identity =
        format!("sslcert={}&sslkey={}", database.certificate("client.pem"), database.certificate("client.key"));
    assert!(encrypted(&url("127.0.0.1", &format!("user=certified&{identity}"))));
    fails(&sandbox, &url("127.0.0.1", "user=certified"), &["client certificate"]);
}

#[test]
fn mariadb_checks_as_much_of_a_certificate_as_ssl_mode_asks() {
    let (database, stranger, sandbox) = (Mariadb::new(), Postgresql::new(), Sandbox::new());
    let url = |host, options: &str| format!("{}?{options}", database.url().replace("127.0.0.1", host));
    let cipher = "SELECT variable_value FROM information_schema.session_status WHERE variable_name = 'ssl_cipher'";
    let encrypted = |url: &str| !answer(&sandbox, url, cipher).is_empty();
    let trusting = |mode| format!("ssl-mode={mode}&ssl-ca={}", database.certificate("authority.pem"));

    assert!(encrypted(database.url()));
    assert!(!encrypted(&url("127.0.0.1", "sslMode=disabled")));
    assert!(encrypted(&url("127.0.0.1", &trusting("VERIFY_CA"))));
    assert!(encrypted(&url("localhost", &trusting("VERIFY_IDENTITY"))));
    fails(&sandbox, &url("127.0.0.1", &trusting("VERIFY_IDENTITY")), &["certificate not valid for name", "ssl-ca"]);
    fails(&sandbox, &url("localhost", &format!("ssl-ca={}", stranger.certificate("authority.pem"))), &["certificate"]);

    database.sql(&format!(
        "GRANT SELECT ON {}.* TO certified@'127.0.0.1' IDENTIFIED BY 'test' REQUIRE X509",
        database.name()
    ));
    let identity =
        format!("ssl-cert={}&ssl-key={}", database.certificate("client.pem"), database.certificate("client.key"));
    assert!(encrypted(&url("127.0.0.1", &format!("user=certified&{identity}"))));
    fails(&sandbox, &url("127.0.0.1", "user=certified"), &["Access denied"]);
}

#[test]
fn a_postgresql_server_without_tls_is_refused_when_tls_is_required() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("postgresql://ann:secret@{}/shop?sslmode=require", listener.local_addr().unwrap());
    let server = thread::spawn(move || {
        let (mut client, _) = listener.accept().unwrap();
        client.read_exact(&mut [0; 8]).unwrap();
        client.write_all(b"N").unwrap();
        client.read_to_end(&mut Vec::new()).unwrap()
    });
    fails(&Sandbox::new(), &url, &["does not support TLS"]);
    assert_eq!(server.join().unwrap(), 0, "nothing is sent in the clear");
}

#[test]
fn a_plain_mariadb_server_takes_rows_in_small_packets_without_local_infile() {
    let lax = [
        "--local-infile=0",
        "--skip-ssl",
        "--max-allowed-packet=1M",
        "--sql-mode=NO_BACKSLASH_ESCAPES",
        "--default-time-zone=+09:00",
    ];
    let (source, target, sandbox) = (Postgresql::new(), Mariadb::with_options(&lax), Sandbox::new());
    source.sql(
        r"CREATE TABLE t AS SELECT n, repeat('\', 100) AS s, decode(repeat('ff', CASE n WHEN 7 THEN 900000 ELSE 50 END), 'hex') AS b,
            timestamptz '2024-01-01 00:00Z' AS at FROM generate_series(1, 9000) n;
          CREATE TABLE huge AS SELECT repeat('x', 1100000) AS s",
    );
    target.sql("CREATE TABLE t (n int, s text, b longblob, at timestamp NULL)");
    sandbox.run(&["copy", source.url(), target.url(), "--table", "t", "--mode", "append"]).succeeds();
    let totals = "SELECT count(*), sum(length(s)), sum(length(b)), max(unix_timestamp(at)) FROM t";
    assert_eq!(target.lines(totals), ["9000|900000|1349950|1704067200"]);

    sandbox.run(&["copy", source.url(), target.url(), "--table", "huge"]).exits(4).says(&["max_allowed_packet"]);
    assert_eq!(target.tables(), ["t"]);
    fails(&sandbox, &format!("{}?ssl-mode=REQUIRED", target.url()), &["does not support TLS"]);
}

#[test]
fn a_silent_server_is_given_up_on() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut sandbox = Sandbox::new();
    sandbox.set("HOP_DATABASE_CONNECTION_TIMEOUT", "1");
    for scheme in ["postgresql", "mysql"] {
        let url = format!("{scheme}://ann@{}/shop", listener.local_addr().unwrap());
        fails(&sandbox, &url, &["no answer in 1 s", "HOP_DATABASE_CONNECTION_TIMEOUT"]);
    }
}

#[test]
fn a_server_that_stops_answering_is_given_up_on() {
    let (postgresql, mariadb, target, mut sandbox) = (Postgresql::new(), Mariadb::new(), Sqlite::new(), Sandbox::new());
    sandbox.set("HOP_DATABASE_SOCKET_TIMEOUT", "2");
    for (url, query) in [(postgresql.url(), "SELECT pg_sleep(600)::text"), (mariadb.url(), "SELECT sleep(600)")] {
        let outcome = sandbox.run(&["copy", url, target.url(), "--query", query, "--into", "t"]);
        outcome.exits(1).says(&["no answer in 2 s", "HOP_DATABASE_SOCKET_TIMEOUT"]);
    }
    assert_eq!(target.tables(), [""; 0]);
}

#[test]
fn a_wrong_database_or_option_is_named() {
    let (postgresql, mariadb, sandbox) = (Postgresql::new(), Mariadb::new(), Sandbox::new());
    for (url, slip, meant) in [(postgresql.url(), "sslmod", "`sslmode`"), (mariadb.url(), "ssl-mod", "`ssl-mode`")] {
        fails(&sandbox, &format!("{url}_absent"), &["_absent", "check the database's name"]);
        sandbox.run(&["describe", &format!("{url}?{slip}=require")]).exits(2).says(&[meant]);
    }
    sandbox.write("notes.db", "This is no database, though it is long enough to be taken for one.\n".repeat(9));
    fails(&sandbox, "notes.db", &["notes.db", "not a database"]);
    fails(&sandbox, "absent.db", &["absent.db"]);
    assert!(!sandbox.path("absent.db").exists());
}

#[test]
fn sql_after_connecting_runs_but_cannot_shift_a_value() {
    let (source, target, sandbox) = (Mariadb::new(), Postgresql::new(), Sandbox::new());
    source.sql("CREATE TABLE t (at timestamp); INSERT INTO t VALUES ('2024-01-01 00:00:00')");
    target.sql("CREATE SCHEMA \"In box\"; CREATE TABLE t (kept int)");
    let copy = |connect_sql| {
        let query = ["--query", "SELECT at, concat(@note) AS note FROM t", "--into", "t"];
        let flags = ["--source-connect-sql", connect_sql, "--target-schema", "In box"];
        sandbox.run(&[&["copy", source.url(), target.url()], &query[..], &flags].concat())
    };
    copy("SET @note = 'a;b'; SET nonsense = 1").exits(1).says(&["statement 2", "nonsense"]);
    copy("SET @note = 'a;b'; SET time_zone = '+09:00'").succeeds();
    assert_eq!(target.lines("SELECT at, note FROM \"In box\".t"), ["2024-01-01 00:00:00+00|a;b"]);
}

#[test]
fn sql_after_connecting_is_split_by_the_servers_own_quotes() {
    let sandbox = Sandbox::new();
    let statements = [
        "CREATE TEMP TABLE [a;b] (c); CREATE TEMP VIEW v AS SELECT 'it''s;' AS c",
        r"CREATE TEMPORARY TABLE v (c text) # it's; new
          ; /*!40101 INSERT INTO v VALUES ('it\'s;') */",
        r"CREATE TEMP VIEW v AS /* /* ; */ ; */ SELECT E'it\'s;'::text AS c; DO $$ BEGIN PERFORM 1; END $$",
    ];
    let (sqlite, mariadb, postgresql) =
        (crate::with::<Sqlite>("CREATE TABLE t (a)"), Mariadb::new(), Postgresql::new());
    for (url, sql) in [sqlite.url(), mariadb.url(), postgresql.url()].into_iter().zip(statements) {
        let copied = sandbox.run(&["copy", url, "-", "--query", "SELECT c FROM v", "--source-connect-sql", sql]);
        assert_eq!(copied.succeeds().stdout.replace('"', ""), "c\nit's;\n", "{url}");
    }
    sandbox.run(&["describe", sqlite.url(), "--source-connect-sql", "SELECT 'a; b"]).exits(2).says(&["never closed"]);
}

#[test]
fn the_server_and_not_the_scheme_says_which_dialect_it_is() {
    let (source, target, sandbox) = (Postgresql::new(), Mariadb::new(), Sandbox::new());
    source.sql("CREATE TABLE t (k uuid)");
    sandbox.run(&["copy", source.url(), &target.url().replace("mariadb:", "mysql:")]).succeeds();
    assert_eq!(target.sql("SHOW COLUMNS FROM t")[0][1], "uuid");
}

#[test]
fn libpqs_other_options_are_honoured_or_refused_by_value() {
    let (database, mut sandbox) = (Postgresql::new(), Sandbox::new());
    let url = |options: &str| format!("{}?{options}", database.url());
    let usual = "password=unused&gssencmode=disable&keepalives_count=3&client_encoding=utf-8&sslsni=0\
        &fallback_application_name=mine&sslcompression=0";
    assert_eq!(answer(&sandbox, &url(usual), "SELECT current_setting('application_name') || ' é'"), "mine é");
    let version = "SELECT version FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
    assert_eq!(answer(&sandbox, &url("ssl_max_protocol_version=TLSv1.2"), version), "TLSv1.2");
    assert_eq!(answer(&sandbox, &url("ssl_min_protocol_version=TLSv1.3"), version), "TLSv1.3");
    for (options, reason) in [
        ("gssencmode=require", "GSSAPI"),
        ("gssencmode=no", "disable, prefer"),
        ("client_encoding=LATIN1", "UTF8"),
        ("keepalives_count=many", "keepalives_count"),
        ("sslcrl=revoked.pem", "revocation list"),
        ("ssl_max_protocol_version=TLSv1.1", "no version"),
        ("require_auth=gss", "allows no login"),
        ("require_auth=scram", "no method `scram`"),
        ("require_auth=md5,!none", "only one kind"),
        ("require_auth=md5&sslmode=disable", "only over TLS"),
    ] {
        sandbox.run(&["describe", &url(options)]).exits(2).says(&[reason]);
    }
    sandbox.set("PGGSSENCMODE", "require").run(&["describe", database.url()]).exits(2).says(&["GSSAPI"]);
}

#[test]
fn require_auth_decides_how_a_server_may_ask_for_the_login() {
    let (database, mut sandbox) = (Postgresql::new(), Sandbox::new());
    database.sql("CREATE ROLE wary LOGIN PASSWORD 'hunter2'");
    let trusted = |methods: &str| format!("{}?require_auth={methods}", database.url());
    let asked = |methods: &str| trusted(methods).replace("test@", "wary:hunter2@");
    for methods in ["scram-sha-256", "md5,scram-sha-256", "!password,!none", "scram-sha-256&channel_binding=require"] {
        assert_eq!(answer(&sandbox, &asked(methods), "SELECT current_user"), "wary");
        fails(&sandbox, &trusted(methods), &["`none`, which require_auth does not allow"]);
    }
    for methods in ["none", "!scram-sha-256", "none&sslmode=disable"] {
        assert_eq!(answer(&sandbox, &trusted(methods), "SELECT current_user"), "test");
        fails(&sandbox, &asked(methods), &["require_auth"]);
    }
    let by_driver = format!("jdbc:postgresql://127.0.0.1:{}/d?require_auth=md5", database.port());
    sandbox.run(&["describe", &by_driver]).exits(2).says(&["this connection uses JDBC"]);
    fails(sandbox.set("PGREQUIREAUTH", "md5"), database.url(), &["require_auth"]);
}

#[test]
fn sslsni_decides_whether_the_handshake_names_the_host() {
    for (sslsni, is_named) in [("1", true), ("0", false), ("true", false)] {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let server = thread::spawn(move || {
            let (mut client, _) = listener.accept().unwrap();
            client.read_exact(&mut [0; 8]).unwrap();
            client.write_all(b"S").unwrap();
            let mut header = [0; 5];
            client.read_exact(&mut header).unwrap();
            let mut hello = vec![0; u16::from_be_bytes([header[3], header[4]]).into()];
            client.read_exact(&mut hello).unwrap();
            String::from_utf8_lossy(&hello).contains("localhost")
        });
        fails(&Sandbox::new(), &format!("postgresql://a@localhost:{port}/d?hostaddr=127.0.0.1&sslsni={sslsni}"), &[]);
        assert_eq!(server.join().unwrap(), is_named);
    }
}

#[cfg(unix)]
#[test]
fn a_sqlite_url_names_a_file_unless_it_could_name_two() {
    let sandbox = Sandbox::new();
    sandbox.write("data/rows.csv", "n\n7\n");
    let whole = sandbox.path("shop.db").display().to_string();
    let copy = |target: &str| sandbox.run(&["copy", "data/rows.csv", target]);
    copy("sqlite:///shop.db").exits(2).says(&["./shop.db or /shop.db"]);
    copy("sqlite:///./shop.db").succeeds();
    for url in [
        "sqlite:///shop.db",
        "SQLite://shop.db",
        "sqlite:shop.db",
        &format!("sqlite://{whole}"),
        &format!("sqlite:///{whole}"),
    ] {
        assert_eq!(answer(&sandbox, url, "SELECT n FROM rows"), "7");
    }
    sandbox.write("only-here/.keep", "");
    copy("sqlite:///only-here/shop.data").succeeds();
    sandbox.run(&["connection", "add", "shop", "sqlite:///only-here/shop.data"]).succeeds();
    assert_eq!(answer(&sandbox, "@shop", "SELECT n FROM rows"), "7");

    sandbox.write(&whole[1..], "");
    copy(&format!("sqlite://{whole}")).exits(2).says(&["may mean"]);
    copy("sqlite:///:memory:").exits(2).says(&["no file"]);
    copy("sqlite:///shop.db?mode=ro").exits(2).says(&["only a path"]);
    assert!(!copy("sqlite://ann:hunter2@db/shop.db").exits(2).stderr.contains("hunter2"));
}
