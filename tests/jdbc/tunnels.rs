//! SSH tunnels for JDBC drivers.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};

use typehop_test_support::{DRIVERS, Database, Mariadb, Outcome, Postgresql, Running, Sandbox, Sshd, send_signal};

use crate::{H2, mariadb_jdbc, pgjdbc};

fn run(sandbox: &Sandbox, words: &str) -> Outcome {
    sandbox.run(&words.split(' ').collect::<Vec<_>>())
}

#[test]
fn a_driver_checks_the_databases_own_name_through_a_tunnel() {
    let (sshd, source, target) = (Sshd::default(), Postgresql::new(), Mariadb::new());
    let sandbox = Sandbox::with_drivers().with_ssh_to(&[&sshd]);
    let ssh = |prefix| format!("--{prefix}ssh {} --{prefix}ssh-key id", sshd.address());
    let checked = [
        format!("{}&sslmode=verify-full&sslrootcert={}", pgjdbc(&source), source.certificate("authority.pem")),
        format!(
            "{}&sslMode=verify-full&serverSslCert={}",
            mariadb_jdbc(&target, "test"),
            target.certificate("authority.pem")
        ),
    ];
    // The certificates name localhost, and not 127.0.0.1.
    for misnamed in &checked {
        run(&sandbox, &format!("connection test {misnamed} {}", ssh(""))).exits(1).says(&["verif"]);
    }
    let [from, to] = checked.map(|url| url.replace("127.0.0.1", "localhost"));
    source.sql("CREATE TABLE t AS SELECT 7 AS n");
    let before = (sshd.connections_to(source.port()), sshd.connections_to(target.port()));
    run(&sandbox, &format!("copy {from} {to} --verify {} {}", ssh("source-"), ssh("target-"))).succeeds();
    assert_eq!(target.value("SELECT n FROM t"), "7");
    assert!(sshd.connections_to(source.port()) > before.0 && sshd.connections_to(target.port()) > before.1);
    run(&sandbox, &format!("connection test {H2} {}", ssh(""))).exits(2).says(&["it is a file"]);
}

#[test]
fn a_tunnel_that_is_cut_is_named() {
    let (sshd, source) = (Sshd::default(), Postgresql::new());
    let sandbox = Sandbox::with_drivers().with_ssh_to(&[&sshd]);
    let (url, ssh, query) = (pgjdbc(&source), sshd.address(), "SELECT 1 AS n FROM pg_sleep(600)");
    let words = ["copy", &url, "out.csv", "--query", query, "--source-ssh", &ssh, "--source-ssh-key", "id"];
    let mut copy = Running::start(&mut sandbox.command(&words));
    let sleepers = "FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'";
    copy.until(|| source.value(&format!("SELECT count(*) {sleepers}")) == "1");

    let folder = sandbox.path("tmp").display().to_string();
    let is_our_login = |process: &fs::DirEntry| {
        let words = fs::read_to_string(process.path().join("cmdline")).unwrap_or_default();
        words.contains(&folder) && words.split('\0').any(|word| word == "-M")
    };
    let login = fs::read_dir("/proc").unwrap().flatten().find(is_our_login).unwrap();
    send_signal(login.file_name().to_str().unwrap().parse().unwrap(), "KILL");
    copy.outcome().exits(1).says(&[&format!("the SSH server {ssh}")]);
    source.sql(&format!("SELECT pg_terminate_backend(pid) {sleepers}"));
}

#[test]
fn a_server_that_cannot_say_who_it_is_goes_by_where_its_tunnel_ends() {
    let sshd = Sshd::default();
    let sandbox = Sandbox::with_drivers().with_ssh_to(&[&sshd]);
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut jars = fs::read_dir(&*DRIVERS).unwrap().map(|file| file.unwrap().path());
    let jar = jars.find(|jar| jar.file_name().unwrap().to_string_lossy().starts_with("h2-")).unwrap();
    // It ends when its input does.
    let serve = format!(
        "java -Dh2.bindAddress=127.0.0.1 -cp \"$0\" org.h2.tools.Server -tcp -tcpPort {port} -ifNotExists & read _; kill $!"
    );
    let mut server = Command::new("sh");
    let mut server =
        Running::start(server.args(["-c", &serve]).arg(jar).current_dir(sandbox.path("")).stdin(Stdio::piped()));
    server.until(|| TcpStream::connect(("127.0.0.1", port)).is_ok());

    let known: String = ["127.0.0.1", "one.test", "two.test"].map(|host| sshd.known_as(host, sshd.port())).concat();
    sandbox.write(".ssh/known_hosts", known);
    sandbox.set_ssh_config(&format!(
        "IdentityFile {}\nUser ann\nPort {}\nHost alias\n HostName one.test\nHost alias *.test\n ProxyJump 127.0.0.1",
        sandbox.path("id").display(),
        sshd.port()
    ));
    let url = format!("jdbc:h2:tcp://127.0.0.1:{port}/./shop");
    sandbox.write("t.csv", "n\n1\n");
    run(&sandbox, &format!("copy t.csv {url} --target-ssh one.test")).succeeds();
    let append = |tunnels| run(&sandbox, &format!("copy {url} {url} --mode append --dry-run {tunnels}"));
    append("--source-ssh one.test --target-ssh two.test").succeeds();
    for same in ["--source-ssh one.test --target-ssh alias", "--source-ssh 127.0.0.1"] {
        assert_ne!(append(same).says(&["itself"]).code, Some(0));
    }
}
