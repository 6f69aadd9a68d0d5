//! Installing, upgrading and removing.

use std::fs;

use crate::operator::{ACME, NOTHING, Operator, jars_in};
use crate::repository::{jar, needs, path};
use typehop_test_support::web::{Reply, Server};

#[test]
fn a_driver_comes_with_its_dependencies_and_is_listed() {
    let operator = Operator::new();
    assert_eq!(operator.listed("acme")["installed"], false);
    operator.install("ACME").succeeds().prints(&["installed acme 1.0", "util-1.jar"]);
    assert_eq!(operator.jars(), ACME);
    assert_eq!(operator.listed("acme")["installed_version"], "1.0");
    let listed = operator.driver("list --installed").succeeds().stdout;
    let words: Vec<&str> = listed.split_whitespace().collect();
    assert_eq!(words.join(" "), "ID DATABASE LIC INSTALLED ARTIFACT acme Acme DB A 1.0 acme-jdbc:1.0");
}

#[test]
fn an_install_that_is_satisfied_makes_no_request_until_it_is_forced() {
    let operator = Operator::new();
    let server = Server::http(&operator.repository, |_| Reply::File);
    operator.install_from(&server.url, "acme").succeeds();
    fs::remove_dir_all(operator.home().join("cache")).unwrap();
    let before = server.requests().len();
    assert_eq!(operator.install_from(&server.url, "acme --json").succeeds().json()[0]["status"], "unchanged");
    operator.install_from(&server.url, "acme:[1,2)").succeeds().prints(&["already installed"]);
    assert_eq!(server.requests().len(), before);
    for run in 2..=3 {
        operator.install_from(&server.url, "acme --force").succeeds().prints(&["installed acme"]);
        assert_eq!(server.count("acme-jdbc-1.0.jar"), run);
    }
}

#[test]
fn the_target_is_the_first_shared_folder_that_is_not_a_lib_jdbc() {
    let mut operator = Operator::new();
    operator.set("HOP_SHARED_JDBC_FOLDERS", "hop/lib/jdbc/, shared,other");
    operator.install("acme").succeeds();
    assert_eq!(jars_in(&operator.path("shared")), ACME);
    operator.set("HOP_SHARED_JDBC_FOLDERS", "hop/lib/jdbc");
    operator.install("acme").succeeds();
    assert_eq!(jars_in(&operator.path("hop/lib/jdbc")), ACME);
    operator.install("acme --target chosen").succeeds();
    assert_eq!(jars_in(&operator.path("chosen")), ACME);
    assert_eq!(operator.jars(), NOTHING);
}

#[test]
fn an_upgrade_and_a_removal_delete_only_what_no_other_driver_needs() {
    let operator = Operator::new();
    operator.write("home/lib/jdbc/mine.jar", "the operator's own");
    operator.install("acme strict --accept-license").succeeds();
    operator.install("acme --driver-version 2.0").succeeds();
    assert_eq!(operator.jars(), ["acme-jdbc-2.0.jar", "mine.jar", "strict-jdbc-5.jar", "util-1.jar", "util-2.jar"]);
    operator.install("acme:1.0").succeeds();
    operator.driver("remove acme").succeeds().says(&["kept util-1.jar, which `strict` needs"]);
    assert_eq!(operator.jars(), ["mine.jar", "strict-jdbc-5.jar", "util-1.jar"]);
    operator.driver("remove STRICT").succeeds();
    assert_eq!(operator.jars(), ["mine.jar"]);
    operator.driver("remove acme").exits(1).says(&["was not installed"]);
    operator.driver("remove acmee").exits(3).says(&["did you mean `acme`"]);
}

#[test]
fn several_drivers_are_installed_together_or_not_at_all() {
    let operator = Operator::new();
    operator.install("acme strict:9 --accept-license").exits(1).says(&["strict-jdbc:9", "not found"]);
    operator.install("acme nosuch").exits(3);
    operator.install("acme:1.0 acme:2.0").exits(2).says(&["two versions"]);
    operator.install("acme strict --driver-version 2.0").exits(2);
    operator.install("acme:1.0 --driver-version 2.0").exits(2);
    assert_eq!(operator.jars(), NOTHING);
}

#[test]
fn a_raw_coordinate_is_listed_and_removed_by_its_name() {
    let operator = Operator::new();
    operator.repository.put(&path("com.acme:util:1", "-all.jar"), jar(&[]));
    operator.install("com.acme:util:jar:all:1 com.acme:util:2 --accept-license").succeeds();
    assert_eq!(operator.jars(), ["util-1-all.jar", "util-2.jar"]);
    assert_eq!(operator.listed("com.acme:util")["installed_version"], "2");
    operator.driver("remove com.acme:util com.acme:util:jar:all:1").succeeds();
    assert_eq!(operator.jars(), NOTHING);
}

#[test]
fn jars_of_one_name_from_two_groups_do_not_overwrite_each_other() {
    let operator = Operator::new();
    operator
        .repository
        .publish("org.other:util:1", "")
        .publish("org.other:both:1", &needs(&["com.acme:util:1", "org.other:util:1"]));
    operator.install("org.other:both:1 --accept-license").succeeds();
    assert_eq!(operator.jars(), ["both-1.jar", "org.other.util-1.jar", "util-1.jar"]);
    operator.driver("verify").succeeds();
}

#[test]
fn a_dry_run_prints_the_tree_with_licences_and_downloads_no_jar() {
    let operator = Operator::new();
    let server = Server::http(&operator.repository, |_| Reply::File);
    let expected = "strict: category X, needs --accept-license: Strict Terms (https://strict.example/terms)\n  \
                    com.strict:strict-jdbc:5  (no licence declared)\n    com.acme:util:1  (Util Licence)\n";
    assert_eq!(operator.install_from(&server.url, "strict --dry-run").succeeds().stdout, expected);
    let plan = operator.install_from(&server.url, "strict --dry-run --json").succeeds().json();
    assert_eq!(plan[0]["tree"][0]["dependencies"][0]["artifact"], "com.acme:util:1");
    assert_eq!(server.count(".jar"), 0);
    assert!(!operator.folder().exists());
}

#[test]
fn a_snapshot_is_found_under_its_build_time() {
    let operator = Operator::new();
    let folder = "com/acme/acme-jdbc/3-SNAPSHOT";
    let build = "<snapshot><timestamp>20260102.030405</timestamp><buildNumber>7</buildNumber></snapshot>";
    operator
        .repository
        .put(&format!("{folder}/maven-metadata.xml"), format!("<metadata><versioning>{build}</versioning></metadata>"));
    operator.repository.put(&format!("{folder}/acme-jdbc-3-20260102.030405-7.jar"), jar(&[]));
    operator.install("acme:3-SNAPSHOT").succeeds();
    assert_eq!(operator.jars(), ["acme-jdbc-3-SNAPSHOT.jar"]);
}

#[test]
fn a_dry_run_of_a_version_that_does_not_exist_fails() {
    Operator::new().install("acme:9 --dry-run").exits(1).says(&["acme-jdbc:pom:9", "not found"]);
}

#[test]
fn a_driver_that_has_moved_is_satisfied_under_its_old_name() {
    let operator = Operator::new();
    let moved = "<distributionManagement><relocation><groupId>com.acme</groupId></relocation></distributionManagement>";
    operator.repository.publish("org.old:acme-jdbc:1.0", moved);
    operator.install("org.old:acme-jdbc --driver-version 1.0 --accept-license").succeeds();
    assert_eq!(operator.jars(), ACME);
    operator.install("org.old:acme-jdbc:1.0").succeeds().prints(&["already installed"]);
}

#[test]
fn a_near_miss_is_told_the_right_form() {
    let operator = Operator::new();
    operator.install("com.acme:util").exits(2).says(&["com.acme:util:VERSION"]);
    operator.install("downloads/acme.jar").exits(2).says(&["copy it into"]);
    operator.install("acme").succeeds();
    operator.driver("remove acme:2.0").exits(1).says(&["installed are: acme"]);
    operator.driver("remove acme:1.0").succeeds();
    operator.driver("list --installed").succeeds().says(&["no driver is installed"]);
}

#[test]
fn the_list_fits_100_columns_with_a_long_version_in_it() {
    let operator = Operator::new();
    operator.write("home/lib/jdbc/ojdbc11-23.26.2.0.0.jar", jar(&[]));
    let listed = operator.driver("list").succeeds().prints(&["23.26.2.0.0 (by hand)  ojdbc11:"]).stdout;
    assert!(listed.lines().all(|line| line.chars().count() <= 100), "{listed}");
}
