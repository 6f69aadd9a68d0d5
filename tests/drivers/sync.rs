//! `driver sync`.

use std::fs;

use typehop_test_support::repository;

use crate::operator::{ACME, NOTHING, Operator, jars_in};
use crate::repository::path;
use typehop_test_support::web::{Reply, Server};

#[test]
fn the_container_variables_say_what_to_install() {
    let mut operator = Operator::new();
    operator.driver("sync").succeeds().says(&["nothing to install"]);
    let url = operator.repository.url();
    operator.set("HOP_DRIVERS_DOWNLOAD", " acme:2.0,, strict").set("HOP_DRIVERS_MAVEN_REPO", url);
    for no in ["", "false", "Yes"] {
        operator
            .set("HOP_DRIVERS_ACCEPT_LICENSE", no)
            .run(&["driver", "sync"])
            .exits(2)
            .says(&["HOP_DRIVERS_ACCEPT_LICENSE=true"]);
    }
    assert_eq!(operator.jars(), NOTHING);
    operator.set("HOP_DRIVERS_ACCEPT_LICENSE", "Y").run(&["driver", "sync"]).succeeds();
    assert_eq!(operator.jars(), ["acme-jdbc-2.0.jar", "strict-jdbc-5.jar", "util-1.jar", "util-2.jar"]);
    assert!(operator.lock_text().contains(r#"by = "HOP_DRIVERS_ACCEPT_LICENSE""#));
    operator.set("HOP_DRIVERS_DOWNLOAD", "nosuch").run(&["driver", "sync"]).exits(3);
}

#[test]
fn a_lock_file_gives_exactly_its_jars_without_reading_a_pom() {
    let (first, second) = (Operator::new(), Operator::new());
    let server = Server::http(&first.repository, |_| Reply::File);
    first.install_from(&server.url, "acme").succeeds();
    second.install("acme:2.0 strict --accept-license").succeeds();
    second.write("pins.lock", first.lock_text());
    let poms = server.count(".pom");
    second.driver("sync --lock pins.lock").succeeds();
    assert_eq!(second.jars(), ACME);
    assert_eq!(second.lock_text(), first.lock_text());
    assert_eq!(server.count(".pom"), poms);
    assert!(second.elsewhere.requests().is_empty());
    second.driver("sync --lock absent.lock").exits(1).says(&["absent.lock"]);
}

#[test]
fn the_folders_own_lock_file_restores_lost_jars() {
    let operator = Operator::new();
    operator.install("strict --accept-license").succeeds();
    fs::remove_file(operator.folder().join("strict-jdbc-5.jar")).unwrap();
    operator.driver("list").succeeds().says(&["`strict` has lost a jar"]);
    operator.driver("sync").succeeds();
    operator.driver("verify").succeeds();
}

#[test]
fn a_republished_jar_does_not_pass_for_the_pinned_one() {
    let (first, second) = (Operator::new(), Operator::new());
    first.install("acme").succeeds();
    second.write("pins.lock", first.lock_text());
    second.repository.put(&path("com.acme:util:1", ".jar"), "other bytes, with a checksum to match");
    second
        .driver(&format!("sync --lock pins.lock --repo {}", second.repository.url()))
        .exits(1)
        .says(&["checksum", "pins com.acme:util:1"]);
    assert_eq!(second.jars(), NOTHING);
}

#[test]
fn another_machines_lock_file_accepts_no_licence() {
    let (first, second) = (Operator::new(), Operator::new());
    first.install("strict --accept-license").succeeds();
    for pins in [first.lock_text(), first.lock_text().replace("category = \"X\"", "category = \"A\"")] {
        second.write("pins.lock", pins);
        second.driver("sync --lock pins.lock").exits(2);
    }
    second.driver("sync --lock pins.lock --accept-license").succeeds();
}

#[test]
fn only_the_recorded_repository_is_asked_and_with_its_login() {
    let (first, second) = (Operator::new(), Operator::new());
    let private = Server::http(&first.repository, |request| match request.header("authorization") {
        Some(_) => Reply::File,
        None => Reply::status(401),
    });
    let public = Server::http(&first.repository, |_| Reply::File);
    let settings = format!(
        "<servers><server><id>corp</id><username>staff</username><password>secret</password></server></servers>\
         <mirrors><mirror><id>m</id><mirrorOf>central</mirrorOf><url>{}</url></mirror></mirrors>",
        public.url
    );
    first.set_settings(&settings);
    first.install_from(&format!("corp::{}", private.url), "acme").succeeds();
    fs::remove_dir_all(first.home().join("cache")).unwrap();
    first.write("pins.lock", first.lock_text());
    first.driver("sync --lock pins.lock --target fresh").succeeds();

    // Here nothing ties the login to that address, and a lock file cannot.
    second.write("pins.lock", first.lock_text());
    second.driver("sync --lock pins.lock").exits(1).says(&["authentication is required"]);
    second.set_settings(&settings);
    second.driver("sync --lock pins.lock").exits(1).says(&["authentication is required", "ID::URL"]);
    second.driver(&format!("sync --lock pins.lock --repo {} --repo corp::{}", public.url, private.url)).succeeds();
    assert!(public.requests().is_empty());
    assert!(first.elsewhere.requests().is_empty() && second.elsewhere.requests().is_empty());
}

#[test]
fn an_export_is_all_that_a_machine_with_no_network_needs() {
    let (first, second) = (Operator::new(), Operator::new());
    let to = second.path("carried");
    let export = |names: &[&str]| first.run(&[&["driver", "export", "--to", to.to_str().unwrap()], names].concat());
    export(&[]).exits(1).says(&["no driver was installed"]);
    first.install("acme strict --accept-license").succeeds();
    first.driver("export --to home/lib/jdbc").exits(2);
    export(&["acme"]).succeeds().prints(&["exported acme 1.0"]);
    assert_eq!(jars_in(&to), ACME);
    export(&[]).succeeds();
    first.write("home/lib/jdbc/util-1.jar", "changed");
    export(&[]).exits(4).says(&["util-1.jar", "driver sync"]);
    drop(first);

    second.driver("verify --target carried").succeeds();
    second.driver("sync --lock carried/drivers.lock").exits(2).says(&["Strict Terms"]);
    second.driver("sync --lock carried/drivers.lock --accept-license").succeeds();
    assert_eq!(second.jars(), ["acme-jdbc-1.0.jar", "strict-jdbc-5.jar", "util-1.jar"]);
    second.driver("verify").succeeds();
    assert!(second.elsewhere.requests().is_empty());
}

/// A repository that wants a login, with the settings that give it one under the id `corp`.
fn private_server(operator: &Operator) -> (Server, &'static str) {
    let server = Server::http(&operator.repository, |request| match request.header("authorization") {
        Some(_) => Reply::File,
        None => Reply::status(401),
    });
    (server, "<servers><server><id>corp</id><username>staff</username><password>secret</password></server></servers>")
}

fn profile_with_corp_at(url: &str) -> String {
    format!(
        "<profiles><profile><id>p</id><repositories><repository><id>corp</id><url>{url}</url></repository></repositories>\
         </profile></profiles><activeProfiles><activeProfile>p</activeProfile></activeProfiles>"
    )
}

#[test]
fn a_lock_file_follows_a_repository_that_the_settings_have_moved() {
    let mirror_at = |url: &str| {
        format!("<mirrors><mirror><id>corp</id><mirrorOf>central</mirrorOf><url>{url}</url></mirror></mirrors>")
    };
    for settings_at in [mirror_at, profile_with_corp_at] {
        let (first, second) = (Operator::new(), Operator::new());
        let ((old, login), (new, _)) = (private_server(&first), private_server(&first));
        first.set_settings(&format!("{login}{}", settings_at(&old.url)));
        first.driver("install acme").succeeds();
        let asked = old.requests().len();

        second.write("pins.lock", first.lock_text());
        second.set_settings(&format!("{login}{}", settings_at(&new.url)));
        second.driver("sync --lock pins.lock").succeeds();
        assert_eq!(second.lock_text(), first.lock_text().replace(&old.url, &new.url));
        assert_eq!(old.requests().len(), asked);
        assert!(second.elsewhere.requests().is_empty());
    }
}

#[test]
fn a_login_that_was_named_moves_with_its_id() {
    let operator = Operator::new();
    let ((old, login), (new, _)) = (private_server(&operator), private_server(&operator));
    operator.set_settings(login);
    operator.install_from(&format!("corp::{}", old.url), "acme").succeeds();
    assert!(fs::read_to_string(operator.home().join("repositories.toml")).unwrap().contains("format = 1"));
    let asked = old.requests().len();
    operator.set_settings(&format!("{login}{}", profile_with_corp_at(&new.url)));
    operator.write("pins.lock", operator.lock_text());
    operator.driver("sync --lock pins.lock --target fresh").succeeds();
    assert_eq!((old.requests().len(), new.count(".jar")), (asked, 2));
}

#[test]
fn the_record_of_logins_opens_in_format_1_and_a_newer_one_is_refused() {
    let (first, second) = (Operator::new(), Operator::new());
    let (private, login) = private_server(&first);
    first.set_settings(login);
    first.install_from(&format!("corp::{}", private.url), "acme").succeeds();
    second.set_settings(login);
    second.write("pins.lock", first.lock_text());
    let origin = first.lock_text().split("origin = \"").nth(1).unwrap().split('"').next().unwrap().to_owned();
    let sample = fs::read_to_string(repository().join("tests/fixtures/formats/repositories-1.toml")).unwrap();
    let sample = sample.replace("http://127.0.0.1:1/maven/", &origin);
    second.write("home/repositories.toml", sample.replace("format = 1", "format = 2"));
    second.driver("sync --lock pins.lock").exits(1).says(&["repositories.toml", "upgrade typehop"]);
    for (folder, record) in [("stated", sample.clone()), ("unstated", sample.replace("format = 1", ""))] {
        second.write("home/repositories.toml", record);
        _ = fs::remove_dir_all(second.home().join("cache"));
        second.driver(&format!("sync --lock pins.lock --target {folder}")).succeeds();
    }
}
