//! SSH tunnels for the native connectors, through OpenSSH's own server.

use std::fs;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};
use typehop_test_support::{Database, Mariadb, Outcome, Postgresql, Running, Sandbox, Sshd, send_signal};

use crate::with;

const ITEMS: &str =
    "CREATE TABLE item (id int PRIMARY KEY, name varchar(9)); INSERT INTO item VALUES (1, 'a'), (2, 'b')";
const PASSPHRASE: &str = "open \\ 'sesame' ${now}";

fn run(sandbox: &Sandbox, words: &str) -> Outcome {
    sandbox.run(&words.split(' ').collect::<Vec<_>>())
}

/// The command line and the variables of each process that uses a tunnel's folder.
fn tunnel_processes(sandbox: &Sandbox) -> Vec<String> {
    let folder = sandbox.path("tmp");
    let describe = |process: fs::DirEntry| {
        let read =
            |name| String::from_utf8_lossy(&fs::read(process.path().join(name)).unwrap_or_default()).into_owned();
        read("cmdline").contains(folder.to_str()?).then(|| read("cmdline") + &read("environ"))
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(describe).collect()
}

fn wait_until_no_tunnel_is_left(sandbox: &Sandbox) {
    for _ in 0..3000 {
        if tunnel_processes(sandbox).is_empty() && fs::read_dir(sandbox.path("tmp")).unwrap().count() == 0 {
            return;
        }
        sleep(Duration::from_millis(20));
    }
    panic!("a tunnel is left: {:?}", tunnel_processes(sandbox));
}

#[test]
fn each_end_has_its_own_tunnel_and_one_login() {
    let (first, second) = (Sshd::default(), Sshd::default());
    let mut sandbox = Sandbox::new().with_ssh_to(&[&first, &second]);
    let (source, target) = (with::<Postgresql>(ITEMS), Mariadb::new());
    source.sql("CREATE TABLE other AS SELECT * FROM item");
    sandbox.set("TYPEHOP_TARGET_SSH_PASSWORD", Sshd::PASSWORD);
    let ends = format!(
        "{} {} --source-ssh {} --source-ssh-key id --target-ssh {}",
        source.url(),
        target.url(),
        first.address(),
        second.address()
    );
    let copied = run(&sandbox, &format!("copy {ends} --verify -vv")).succeeds();
    assert!(!copied.stderr.contains(Sshd::PASSWORD));
    assert_eq!(target.lines("SELECT * FROM item ORDER BY id"), ["1|a", "2|b"]);
    assert_eq!((first.logins(), second.logins()), (1, 1));
    assert!(first.connections_to(source.port()) > 0 && second.connections_to(target.port()) > 0);
    assert_eq!((first.connections_to(target.port()), second.connections_to(source.port())), (0, 0));
    assert_eq!(fs::read_dir(sandbox.path("tmp")).unwrap().count(), 0);

    run(&sandbox, &format!("verify {ends}")).succeeds();
    let from = format!("{} --source-ssh {} --source-ssh-key id", source.url(), first.address());
    run(&sandbox, &format!("describe {from}")).succeeds().prints(&["name"]);
    run(&sandbox, &format!("ddl {from} --to mysql")).succeeds().prints(&["CREATE TABLE"]);
    assert_eq!(first.logins(), 4);

    // Jobs share a snapshot, each on a connection of its own.
    let (before, copy) = (first.connections_to(source.port()), Postgresql::new());
    run(&sandbox, &format!("copy {from} {} --jobs 2", copy.url())).succeeds();
    assert!(first.connections_to(source.port()) >= before + 2);
    assert_eq!(first.logins(), 5);
}

#[test]
fn a_table_is_itself_with_a_tunnel_and_without() {
    let sshd = Sshd::default();
    let sandbox = Sandbox::new().with_ssh_to(&[&sshd]);
    let databases: [Box<dyn Database>; 2] = [Box::new(with::<Postgresql>(ITEMS)), Box::new(with::<Mariadb>(ITEMS))];
    for url in databases.iter().map(|database| database.url()) {
        let copy = format!("copy {url} {url} --mode replace --source-ssh {} --source-ssh-key id", sshd.address());
        assert_ne!(run(&sandbox, &copy).says(&["itself"]).code, Some(0));
    }
}

#[test]
fn an_unknown_or_changed_host_key_is_refused_whatever_the_configuration_says() {
    let (sshd, other, database) = (Sshd::default(), Sshd::default(), Postgresql::new());
    let mut sandbox = Sandbox::new().with_ssh_to(&[&sshd]);
    sandbox.set_ssh_config("StrictHostKeyChecking no\nNoHostAuthenticationForLocalhost yes");
    let test = format!("connection test {} --ssh {} --ssh-key id", database.url(), sshd.address());
    let by_hand = format!("ssh -p {} -l ann 127.0.0.1", sshd.port());

    let known = sandbox.write(".ssh/known_hosts", "");
    run(&sandbox, &test).exits(1).says(&["is not known", &by_hand, "TYPEHOP_SSH_KNOWN_HOSTS"]);
    assert_eq!(fs::read_to_string(&known).unwrap(), "");
    sandbox.write(".ssh/known_hosts", other.known_as("127.0.0.1", sshd.port()));
    let forget = format!("ssh-keygen -f '{}' -R '[127.0.0.1]:{}'", known.display(), sshd.port());
    run(&sandbox, &test).exits(1).says(&["has changed", &forget]);
    assert_eq!(sshd.logins(), 0);

    sandbox.write("our 100% \"hosts\"", sshd.known_as("127.0.0.1", sshd.port()));
    let report = run(sandbox.set("TYPEHOP_SSH_KNOWN_HOSTS", "our 100% \"hosts\""), &format!("{test} --json"));
    assert_eq!(report.succeeds().json()["ssh_servers"], json!([sshd.address()]));
}

#[test]
fn a_passphrase_a_password_and_an_agent_log_in() {
    let (sshd, database) = (Sshd::default(), Postgresql::new());
    let mut sandbox = Sandbox::new().with_ssh_to(&[&sshd]);
    sshd.new_key(&sandbox, "locked%d", PASSPHRASE);
    let test = format!("connection test {} --ssh {}", database.url(), sshd.address());
    let with_input = |more: &str, input: &str| {
        let outcome = sandbox.run_with_input(&format!("{test} -vv {more}").split(' ').collect::<Vec<_>>(), input);
        assert!(!outcome.stderr.contains(input) && !outcome.stdout.contains(input), "{outcome:?}");
        outcome
    };
    with_input("--ssh-key locked%d --ssh-passphrase-stdin", PASSPHRASE).succeeds();
    with_input("--ssh-key locked%d --ssh-passphrase-stdin", "guessed").exits(1).says(&["check the key's passphrase"]);
    with_input("--ssh-password-stdin", Sshd::PASSWORD).succeeds();
    with_input("--ssh-password-stdin", "guessed").exits(1).says(&["the login was refused"]);
    run(&sandbox, &format!("{test} --ssh-key locked%d")).exits(1).says(&["the key has a passphrase", "ssh-add"]);
    run(&sandbox, &format!("{test} --ssh-key absent")).exits(1).says(&["cannot read the key absent"]);
    run(&sandbox, &test).exits(1).says(&["the login was refused"]);

    // The agent lasts as long as its command, which ends with its input.
    let mut agent = Command::new("ssh-agent");
    agent.args(["-a", "agent", "sh", "-c", "ssh-add -q id && echo ready >&2 && cat"]).current_dir(sandbox.path(""));
    let mut agent = Running::start(agent.stdin(Stdio::piped()));
    agent.until_it_says("ready");
    let socket = sandbox.path("agent");
    run(sandbox.set("SSH_AUTH_SOCK", socket), &test).succeeds();
}

#[test]
fn the_users_configuration_gives_aliases_and_jump_hosts() {
    let (jump, gate, database) = (Sshd::default(), Sshd::default(), Postgresql::new());
    let mut sandbox = Sandbox::new().with_ssh_to(&[&jump, &gate]);
    let hosts = format!(
        "Host jump\n HostName 127.0.0.1\n Port {}\nHost gate\n HostName 127.0.0.1\n Port {}\n ProxyJump jump\nHost *\n User ann\n",
        jump.port(),
        gate.port()
    );
    let describe = format!("describe {} --source-ssh gate", database.url());
    database.sql(ITEMS);
    sandbox.set_ssh_config(&format!("{hosts} IdentityFile id\n ForkAfterAuthentication yes\n StdinNull yes"));
    run(&sandbox, &describe).succeeds();
    assert_eq!((jump.connections_to(gate.port()), gate.connections_to(database.port())), (1, 1));
    wait_until_no_tunnel_is_left(&sandbox);

    // The password is the last server's, and the jump host is not sent it.
    sandbox.set_ssh_config(&hosts);
    run(sandbox.set("TYPEHOP_SOURCE_SSH_PASSWORD", Sshd::PASSWORD), &describe).exits(1).says(&["refused"]);
    assert_eq!(jump.logins(), 1);
    sandbox.write(".ssh/known_hosts", gate.known_as("127.0.0.1", gate.port()));
    run(&sandbox, &describe).exits(1).says(&[&format!("[127.0.0.1]:{} is not known", jump.port())]);
}

#[test]
fn the_users_configuration_keeps_no_login_from_working_or_from_ending() {
    let (sshd, database) = (Sshd::default(), Postgresql::new());
    let mut sandbox = Sandbox::new().with_ssh_to(&[&sshd]);
    let test = format!("connection test {} --ssh {}", database.url(), sshd.address());
    sandbox.set_ssh_config(
        "IgnoreUnknown UseKeychain\nUseKeychain yes\nForkAfterAuthentication yes\nStdinNull yes\nControlPersist yes\n\
         PasswordAuthentication no\nPubkeyAuthentication no\nPreferredAuthentications hostbased",
    );
    let with_password = format!("{test} --ssh-password-stdin");
    sandbox.run_with_input(&Vec::from_iter(with_password.split(' ')), Sshd::PASSWORD).succeeds();
    run(&sandbox, &format!("{test} --ssh-key id")).succeeds();
    wait_until_no_tunnel_is_left(&sandbox);

    let too_long_for_a_socket = sandbox.path("long ".repeat(30));
    fs::create_dir(&too_long_for_a_socket).unwrap();
    run(sandbox.set("TMPDIR", too_long_for_a_socket), &format!("{test} --ssh-key id")).succeeds();
}

#[test]
fn an_edit_drops_a_secret_that_was_for_another_login() {
    let sandbox = Sandbox::new();
    let (password, passphrase) = ("--ssh-password hush", "--ssh-key id --ssh-passphrase hush");
    for (login, edit, is_kept) in [
        (password, "--ssh-key id", false),
        (password, "--ssh ann@two.test", false),
        (password, "--ssh bob@one.test", false),
        (password, "--field sshTunnelHost=two.test", false),
        (password, "--ssh ann@one.test --user bob", true),
        (password, "--ssh ann@two.test --ssh-password hush", true),
        (passphrase, "--ssh-key other", false),
        (passphrase, "--ssh-password ${OTHER}", false),
        (passphrase, "--ssh ann@two.test --ssh-key id", true),
    ] {
        run(&sandbox, &format!("connection add far postgresql://127.0.0.1/d --force --ssh ann@one.test {login}"))
            .succeeds();
        let said = run(&sandbox, &format!("connection edit far {edit}")).succeeds().stderr;
        let file: Value =
            serde_json::from_slice(&fs::read(sandbox.path("home/metadata/rdbms/far.json")).unwrap()).unwrap();
        let field = if login == password { "sshTunnelPassword" } else { "sshTunnelPassphrase" };
        assert_eq!(file["rdbms"]["POSTGRESQL"][field].is_string(), is_kept, "{edit}");
        assert_eq!(said.contains("was dropped"), !is_kept, "{edit}: {said}");
    }
}

#[test]
fn a_url_with_the_tunnels_port_is_saved_only_with_the_place_that_it_leads_to() {
    let (sshd, database) = (Sshd::default(), Postgresql::new());
    let sandbox = Sandbox::new().with_ssh_to(&[&sshd]);
    let url = format!("postgresql://localhost:${{sshTunnel.localPort}}/{}", database.name());
    let ssh = format!("--ssh {} --ssh-key id", sshd.address());
    let place = format!("--host one.test --port {}", database.port());
    let add = |words: String| run(&sandbox, &format!("connection add far --user test {words}"));
    add(format!("jdbc:{url} {ssh}")).exits(2).says(&["where the tunnel leads", "--host"]);
    add(format!("jdbc:{url} {place}")).exits(2).says(&["no SSH tunnel", "--ssh"]);
    let in_parts = "--type postgresql --host one.test --port ${sshTunnel.localPort}";
    add(format!("{in_parts} {ssh}")).exits(2).says(&["only for a jdbc: URL"]);
    add(format!("{} {place}", database.url())).exits(2).says(&["cannot be used with a URL"]);
    add(format!("jdbc:{url} {ssh} {place}")).succeeds();
    run(&sandbox, "connection test far").succeeds();
    assert!(sshd.connections_to(database.port()) > 0);
}

#[test]
fn tls_through_a_tunnel_checks_the_databases_own_name() {
    let (sshd, postgresql, mariadb) = (Sshd::default(), Postgresql::new(), Mariadb::new());
    let sandbox = Sandbox::new().with_ssh_to(&[&sshd]);
    let ssh = format!("--ssh {} --ssh-key id", sshd.address());
    let checked = [
        format!("{}?sslmode=verify-full&sslrootcert={}", postgresql.url(), postgresql.certificate("authority.pem")),
        format!("{}?ssl-mode=VERIFY_IDENTITY&ssl-ca={}", mariadb.url(), mariadb.certificate("authority.pem")),
    ];
    // The certificates name localhost, and not 127.0.0.1.
    let [from, to] = checked.clone().map(|url| url.replace("127.0.0.1", "localhost"));
    for (misnamed, named) in checked.iter().zip([&from, &to]) {
        run(&sandbox, &format!("connection test {misnamed} {ssh}")).exits(1).says(&["not valid for name"]);
        let report = run(&sandbox, &format!("connection test {named} {ssh} --json")).succeeds().json();
        assert_eq!(report["host_name_checked"], true);
    }
    run(&sandbox, &format!("connection test {} {ssh}", to.replace(":test@", ":wrong@"))).exits(1).says(&["denied"]);
    postgresql.sql("CREATE TABLE t AS SELECT n, repeat(md5(n::text), 100) AS s FROM generate_series(1, 3000) n");
    run(&sandbox, &format!("copy {from} {to} --verify {}", ssh.replace("--", "--target-"))).succeeds();
    assert_eq!(mariadb.value("SELECT count(*) FROM t"), "3000");
}

#[test]
fn a_cancel_goes_through_the_tunnel_and_no_tunnel_outlives_a_run() {
    let (sshd, postgresql, mariadb) = (Sshd::default(), Postgresql::new(), Mariadb::new());
    let mut sandbox = Sandbox::new().with_ssh_to(&[&sshd]);
    sandbox.set("TYPEHOP_TARGET_SSH_PASSWORD", Sshd::PASSWORD);
    let in_postgresql =
        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'";
    let in_mariadb =
        "SELECT count(*) FROM information_schema.processlist WHERE db = database() AND state = 'User sleep'";
    for (database, port, query, sleepers, signal) in [
        (&postgresql as &dyn Database, postgresql.port(), "SELECT 1 AS n FROM pg_sleep(600)", in_postgresql, "INT"),
        (&mariadb, mariadb.port(), "SELECT sleep(600) AS n", in_mariadb, "INT"),
        (&postgresql, postgresql.port(), "SELECT 1 AS n FROM pg_sleep(600)", in_postgresql, "KILL"),
    ] {
        let add =
            ["connection", "add", "far", database.url(), "--force", "--ssh", &sshd.address(), "--ssh-password-stdin"];
        sandbox.run_with_input(&add, Sshd::PASSWORD).succeeds();
        let mut copy = Running::start(&mut sandbox.command(&["copy", "@far", "out.csv", "--query", query]));
        copy.until(|| database.value(sleepers) == "1");
        let processes = tunnel_processes(&sandbox);
        assert!(!processes.is_empty() && !processes.concat().contains(Sshd::PASSWORD));
        let before = sshd.connections_to(port);
        send_signal(copy.id(), signal);
        let outcome = copy.outcome();
        if signal == "INT" {
            outcome.exits(1).says(&["interrupted"]);
            assert!(sshd.connections_to(port) > before);
            assert_eq!(database.value(sleepers), "0");
        }
        wait_until_no_tunnel_is_left(&sandbox);
    }
    postgresql.sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()");
}

#[test]
fn hops_fields_open_a_tunnel_through_their_jump_hosts() {
    let (jump, gate, database) = (Sshd::default(), Sshd::default(), with::<Postgresql>(ITEMS));
    let mut sandbox = Sandbox::new().with_ssh_to(&[&jump, &gate]);
    jump.new_key(&sandbox, "locked", "${hush");
    sandbox.set("GATE_PORT", gate.port().to_string()).set("GATE_PASSWORD", Sshd::PASSWORD).set("NOWHERE", "");
    let mut body = json!({
        "hostname": "one.test", "port": database.port().to_string(), "databaseName": database.name(), "username": "test",
        "manualUrl": format!("jdbc:postgresql://localhost:${{sshTunnel.localPort}}/{}", database.name()),
        "sshTunnelEnabled": true, "sshTunnelHost": "127.0.0.1", "sshTunnelPort": "${GATE_PORT}", "sshTunnelUsername": "ann",
        "sshTunnelUsePrivateKey": false, "sshTunnelPassword": "${GATE_PASSWORD}", "sshTunnelPassphrase": "Encrypted ",
        "sshTunnelPrivateKeyFile": "${LEFT_OVER}",
        "sshTunnelJumpHosts": [{"host": "${NOWHERE}"}, {
            "host": "127.0.0.1", "port": jump.port().to_string(), "username": "ann",
            "authenticationMethod": "PRIVATE_KEY", "privateKeyFile": "locked", "passphrase": "${hush",
        }],
    });
    let save = |body: &Value| {
        sandbox.write("home/metadata/rdbms/far.json", json!({"rdbms": {"POSTGRESQL": body}}).to_string())
    };
    save(&body);
    let shown = run(&sandbox, "connection show far --json").succeeds().json();
    assert_eq!(shown["ssh_servers"], json!([jump.address(), gate.address()]));
    run(&sandbox, "describe @far").succeeds().prints(&["name"]);
    assert_eq!((jump.connections_to(gate.port()), gate.connections_to(database.port())), (1, 1));

    // Another server takes the place of the whole tunnel, and is not sent its password.
    run(&sandbox, &format!("describe @far --source-ssh {}", jump.address())).exits(1).says(&["refused"]);
    body["sshTunnelPassword"] = json!("${UNSET}");
    save(&body);
    run(&sandbox, "describe @far").exits(2).says(&["sshTunnelPassword", "UNSET is not set"]);
    run(&sandbox, "describe @far --source-ssh-key id").succeeds();
}

#[test]
fn add_and_edit_save_a_tunnel_as_hop_does() {
    let (sshd, database) = (Sshd::default(), Postgresql::new());
    let sandbox = Sandbox::new().with_ssh_to(&[&sshd]);
    let saved = || {
        let file: Value =
            serde_json::from_slice(&fs::read(sandbox.path("home/metadata/rdbms/far.json")).unwrap()).unwrap();
        let mut fields = file["rdbms"]["POSTGRESQL"].as_object().unwrap().clone();
        fields.retain(|name, _| name.starts_with("ssh"));
        Value::from(fields)
    };
    run(&sandbox, &format!("connection add far {} --ssh {} --ssh-key id", database.url(), sshd.address())).succeeds();
    let mut expected = json!({
        "sshTunnelEnabled": true, "sshTunnelHost": "127.0.0.1", "sshTunnelPort": sshd.port().to_string(),
        "sshTunnelUsername": "ann", "sshTunnelUsePrivateKey": true, "sshTunnelPrivateKeyFile": sandbox.path("id"),
    });
    assert_eq!(saved(), expected);
    run(&sandbox, "connection test far").succeeds().prints(&[&sshd.address()]);

    run(&sandbox, "connection edit far --ssh-password password").succeeds();
    expected["sshTunnelUsePrivateKey"] = json!(false);
    expected["sshTunnelPassword"] = json!("Encrypted 2be98afc86aa7f2e4bb18bd63c99dbdde");
    assert_eq!(saved(), expected);
    run(&sandbox, "connection edit far --unset ssh").succeeds();
    assert_eq!(saved(), json!({}));
    run(&sandbox, "connection test far").succeeds();
    assert_eq!(sshd.logins(), 1);
    run(&sandbox, "connection edit far --ssh-key id").exits(2).says(&["no SSH tunnel"]);
    run(&sandbox, "connection add near shop.db --ssh 127.0.0.1").exits(2).says(&["does not apply"]);
}

#[test]
fn a_tunnel_that_cannot_work_says_why() {
    let (sshd, database) = (Sshd::with_settings("PermitOpen 127.0.0.1:1"), Postgresql::new());
    let mut sandbox = Sandbox::new().with_ssh_to(&[&sshd]);
    let (url, ssh) = (database.url(), format!("--source-ssh {} --source-ssh-key id", sshd.address()));
    for (words, code, reason) in [
        (format!("{url} {ssh}"), 1, "PermitOpen"),
        (format!("postgresql://a@127.0.0.1:1/d {ssh}"), 1, "cannot reach 127.0.0.1:1: Connection refused"),
        (format!("mysql://a@127.0.0.1:1/d {ssh}"), 1, "cannot reach 127.0.0.1:1: Connection refused"),
        (format!("{url} --source-ssh 127.0.0.1:1"), 1, "port 1: Connection refused"),
        (format!("postgresql:///d?host=/run/db {ssh}"), 2, "only to a host and a port"),
        (format!("mysql:///d?socket=/run/db {ssh}"), 2, "socket file"),
        (format!("shop.db {ssh}"), 2, "--source-ssh does not apply"),
        (format!("shop.csv {ssh}"), 2, "--source-ssh does not apply"),
        (format!("{url} --source-ssh-key id"), 2, "there is none"),
        (format!("{url} --source-ssh=-V"), 2, "host name"),
        (format!("{url} --source-ssh ann:hunter2@127.0.0.1"), 2, "without a password"),
        (format!("{url} --source-ssh ann:hunter2"), 2, "port is not a number"),
    ] {
        assert!(!run(&sandbox, &format!("describe {words}")).exits(code).says(&[reason]).stderr.contains("hunter2"));
    }
    run(sandbox.set("PATH", "/nonexistent"), &format!("describe {url} {ssh}")).exits(1).says(&["install OpenSSH"]);
    wait_until_no_tunnel_is_left(&sandbox);
}
