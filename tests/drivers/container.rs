//! The entry point of the container image.

use std::env;
use std::fs::File;
use std::process::Command;

use typehop_test_support::{Outcome, build_folder, repository};

use crate::operator::{NOTHING, Operator};
use typehop_test_support::web::{Reply, Server};

const ROWS: &str = "id,name\n1,two words\n";
const PASS_ROWS_ON: [&str; 7] = ["copy", "-", "-", "--source-format", "csv", "--target-format", "csv"];

fn start(operator: &Operator, arguments: &[&str]) -> Outcome {
    let mut entry_point = Command::new(repository().join("scripts/container-entry-point"));
    for (name, value) in operator.command(&[]).get_envs() {
        match value {
            Some(value) => entry_point.env(name, value),
            None => entry_point.env_remove(name),
        };
    }
    entry_point.env("PATH", format!("{}:{}", build_folder().display(), env::var("PATH").unwrap()));
    entry_point.args(arguments).current_dir(operator.path("")).stdin(File::open(operator.write("rows", ROWS)).unwrap());
    entry_point.output().unwrap().into()
}

#[test]
fn the_listed_drivers_are_installed_before_the_command_and_apart_from_its_data() {
    let mut operator = Operator::new();
    let server = Server::http(&operator.repository, |_| Reply::File);
    operator.set("HOP_DRIVERS_MAVEN_REPO", &server.url).set("HOP_DRIVERS_DOWNLOAD", " , ");
    assert_eq!(start(&operator, &["--version"]).succeeds().stderr, "");
    assert!(server.requests().is_empty());

    operator.set("HOP_DRIVERS_DOWNLOAD", "acme:2.0, strict").set("HOP_DRIVERS_ACCEPT_LICENSE", "true");
    assert_eq!(start(&operator, &PASS_ROWS_ON).succeeds().says(&["installed acme 2.0"]).stdout, ROWS);
    assert_eq!(operator.jars(), ["acme-jdbc-2.0.jar", "strict-jdbc-5.jar", "util-1.jar", "util-2.jar"]);

    // A restart needs no network, and ends as its command does.
    let requests = server.requests().len();
    start(&operator, &["dialect", "show", "no such"]).exits(3).says(&["no such"]);
    assert_eq!(server.requests().len(), requests);
}

#[test]
fn a_driver_that_cannot_be_installed_stops_the_container() {
    let mut operator = Operator::new();
    let server = Server::http(&operator.repository, |_| Reply::File);
    operator.set("HOP_DRIVERS_MAVEN_REPO", &server.url);
    for (drivers, reason) in [
        ("acme,strict", "HOP_DRIVERS_ACCEPT_LICENSE=true"),
        ("acme,nosuch", "no driver `nosuch`"),
        ("acme:9", "not found"),
    ] {
        operator.set("HOP_DRIVERS_DOWNLOAD", drivers);
        assert_eq!(start(&operator, &PASS_ROWS_ON).exits(8).says(&[reason]).stdout, "");
        assert_eq!(operator.jars(), NOTHING);
    }
}
