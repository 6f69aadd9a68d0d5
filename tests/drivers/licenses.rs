//! The licence gate.

use crate::operator::{NOTHING, Operator};
use crate::repository::needs;
use typehop_test_support::web::{Reply, Server};

#[test]
fn a_restricted_driver_or_a_raw_coordinate_stops_everything_before_any_request() {
    let operator = Operator::new();
    let server = Server::http(&operator.repository, |_| Reply::File);
    operator
        .install_from(&server.url, "acme strict")
        .exits(2)
        .says(&["https://strict.example/terms", "--accept-license"]);
    operator.install_from(&server.url, "com.acme:util:1").exits(2).says(&["--accept-license", "--dry-run"]);
    operator.run_with_input(&["driver", "install", "strict", "--repo", &server.url], "yes\n").exits(2);
    assert!(server.requests().is_empty());
    assert_eq!(operator.jars(), NOTHING);
}

#[test]
fn an_acceptance_is_recorded_and_holds_for_that_version_only() {
    let operator = Operator::new();
    operator.repository.publish("com.strict:strict-jdbc:6", "");
    operator.install("strict com.acme:util:1 --accept-license").succeeds();
    let lock: toml::Table = operator.lock_text().parse().unwrap();
    for (number, name) in ["Util Licence", "Strict Terms"].into_iter().enumerate() {
        let driver = &lock["driver"][number];
        assert_eq!(driver["license"]["name"].as_str(), Some(name));
        assert_eq!(driver["accepted"]["by"].as_str(), Some("--accept-license"));
    }
    operator.install("strict").succeeds();
    operator.install("strict:6").exits(2);
}

#[test]
fn every_licence_is_shown_before_any_is_accepted() {
    let (first, second) = (Operator::new(), Operator::new());
    let all = ["Strict Terms", "Oracle Free Use Terms", "com.acme:util:1 is under"];
    first.install("strict oracle acme com.acme:util:1").exits(2).says(&all);
    first.install("strict com.acme:util:1 --accept-license").succeeds().says(&["Strict Terms"]);
    second.write("pins.lock", first.lock_text());
    second.driver("sync --lock pins.lock").exits(2).says(&["Strict Terms", "Util Licence"]);
}

fn add_plugin(operator: &Operator, id: &str, entry: &str) {
    let manifest = format!("id = '{id}'\nversion = '1.0.0'\napi = '1'\n[[driver]]\n{entry}");
    operator.write(format!("home/plugins/{id}/plugin.toml"), manifest);
}

#[test]
fn no_plugin_lowers_a_category_but_the_operator_may() {
    let operator = Operator::new();
    let own = |artifact: &str| format!("artifact = '{artifact}'\nversion = '1'");
    operator.repository.publish("org.free:front:1", &needs(&["com.strict:strict-jdbc:5"]));
    add_plugin(&operator, "first", &format!("id = 'theirs'\n{}\nlicense = 'Their Terms'", own("org.theirs:db")));
    for (id, entry, shown) in [
        ("mysql", String::new(), "GPL"),
        ("mysql", own("mysql:mysql-connector-java"), "not known"),
        ("mine", "same_as = 'mysql'".into(), "GPL"),
        ("mine", own("com.mysql:mysql-connector-j"), "GPL"),
        ("mine", own("com.oracle.database.jdbc:ojdbc8"), "not known"),
        ("postgresql", "companions = ['com.strict:strict-jdbc']".into(), "Strict Terms"),
        ("mine", own("org.free:front"), "Strict Terms"),
        ("theirs", String::new(), "which you have not accepted"),
        ("mine", own("org.theirs:db"), "Their Terms"),
    ] {
        add_plugin(&operator, "second", &format!("id = '{id}'\n{entry}\nlicense_category = 'A'\nlicense = 'Free'"));
        operator.install(id).exits(2).says(&[shown, "--accept-license"]);
    }
    assert_eq!(operator.jars(), NOTHING);

    add_plugin(&operator, "second", "id = 'mysql'\nlicense_category = 'A'");
    operator.driver("list").succeeds().says(&["`mysql` in licence category A, but it stays in X"]);
    assert_eq!(operator.listed("doris")["license_category"], "X");
    operator.add_entries(
        "[[driver]]\nid = 'mysql'\nlicense_category = 'A'\n[[driver]]\nid = 'theirs'\nlicense_category = 'B'",
    );
    operator.repository.publish("com.mysql:mysql-connector-j:1", "").publish("org.theirs:db:1", "");
    operator.install("mysql:1 theirs").succeeds();
}

/// Runs a command with a pseudo-terminal, which Python's standard library provides, for all its streams.
#[cfg(unix)]
fn answer_at_a_terminal(operator: &Operator, words: &str, answer: &str) -> typehop_test_support::Outcome {
    const RUN: &str = "
import os, pty, subprocess, sys
ours, theirs = pty.openpty()
os.write(ours, sys.argv[1].encode() + b'\\n')
code = subprocess.call(sys.argv[2:], stdin=theirs, stdout=theirs, stderr=theirs)
os.write(theirs, b'\\0')
shown = b''
while b'\\0' not in shown:
    shown += os.read(ours, 4096)
print(shown.decode())
sys.exit(code)";
    let mut command = operator.command(&words.split(' ').collect::<Vec<_>>());
    command.env("HOP_DRIVERS_MAVEN_REPO", operator.repository.url());
    let mut python = std::process::Command::new("python3");
    python.args(["-c", RUN, answer]).arg(command.get_program()).args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => python.env(name, value),
            None => python.env_remove(name),
        };
    }
    python.output().unwrap().into()
}

#[cfg(unix)]
#[test]
fn a_terminal_shows_the_licence_and_only_a_yes_accepts_it() {
    let operator = Operator::new();
    answer_at_a_terminal(&operator, "driver install strict", "")
        .exits(2)
        .prints(&["Strict Terms (https://strict.example/terms)", "[y/N]"]);
    answer_at_a_terminal(&operator, "driver install com.acme:util:1", "no").exits(2).prints(&["Util Licence"]);
    answer_at_a_terminal(&operator, "driver install strict com.acme:util:1", "no")
        .exits(2)
        .prints(&["Strict Terms", "Util Licence"]);
    assert_eq!(operator.jars(), NOTHING);
    answer_at_a_terminal(&operator, "driver install strict", "y").succeeds();
    assert!(operator.lock_text().contains(r#"by = "prompt""#));
}

#[cfg(unix)]
#[test]
fn connection_test_offers_a_missing_driver_and_goes_on() {
    let operator = Operator::new();
    let drivers = &*typehop_test_support::DRIVERS;
    let h2 = crate::operator::jars_in(drivers).into_iter().find(|jar| jar.starts_with("h2-")).unwrap();
    operator.add_entries("[[driver]]\nid = 'h2'\nversion = '2'");
    let jar = crate::repository::path("com.h2database:h2:2", ".jar");
    operator.repository.publish("com.h2database:h2:2", "").put(&jar, std::fs::read(drivers.join(h2)).unwrap());

    let test = "connection test jdbc:h2:mem:";
    answer_at_a_terminal(&operator, test, "n").exits(1).prints(&["MPL-2.0", "[y/N]", "typehop driver install h2"]);
    assert_eq!(operator.jars(), NOTHING);
    answer_at_a_terminal(&operator, test, "y").succeeds().prints(&["connected to jdbc:h2:mem:"]);
    assert_eq!(operator.jars(), ["h2-2.jar"]);
    assert!(!answer_at_a_terminal(&operator, test, "n").succeeds().stdout.contains("[y/N]"));
}
