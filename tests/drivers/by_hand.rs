//! Jars that typehop did not install.

use std::fs;

use crate::operator::Operator;
use crate::repository::{jar, path};

#[test]
fn a_jar_is_known_by_its_name_or_by_its_driver_class() {
    let operator = Operator::new();
    let manifest = ("META-INF/MANIFEST.MF", &b"Implementation-Version: 7.2\r\n"[..]);
    operator.write("home/lib/jdbc/vendor/nzjdbc3.jar", jar(&[manifest, ("org/netezza/Driver.class", b"")]));
    operator.write("home/lib/jdbc/mariadb-java-client-3.4.1.jar", jar(&[]));
    operator.write("home/lib/jdbc/h2-mvstore-2.2.224.jar", jar(&[]));
    for (id, version) in [("netezza", "7.2"), ("mariadb", "3.4.1")] {
        let row = operator.listed(id);
        assert_eq!((&row["installed_version"], &row["by_hand"]), (&version.into(), &true.into()));
    }
    assert_eq!(operator.listed("h2")["installed"], false);
}

#[test]
fn two_copies_or_versions_of_a_driver_are_warned_of() {
    let mut operator = Operator::new();
    operator.install("acme").succeeds();
    operator.set("HOP_SHARED_JDBC_FOLDERS", "shared,home/lib/jdbc");
    assert_eq!(operator.driver("list").succeeds().stderr, "");
    operator.write("shared/acme-jdbc-0.9.jar", jar(&[]));
    operator.driver("list").succeeds().says(&["2 copies or versions", "acme-jdbc-0.9.jar", "acme-jdbc-1.0.jar"]);
    operator.install("acme").succeeds().says(&["3 copies or versions"]);
    assert!(operator.path("shared/acme-jdbc-0.9.jar").exists());
}

#[test]
fn a_jar_that_was_there_first_is_used_but_never_overwritten_or_deleted() {
    let operator = Operator::new();
    let theirs = operator.write("home/lib/jdbc/util-1.jar", "patched by the operator");
    operator
        .install("acme --force")
        .exits(1)
        .says(&["util-1.jar is not a file that typehop installed", "move it away"]);
    assert_eq!(fs::read_to_string(&theirs).unwrap(), "patched by the operator");
    assert_eq!(operator.jars(), ["util-1.jar"]);

    fs::copy(operator.repository.folder.join(path("com.acme:util:1", ".jar")), &theirs).unwrap();
    operator.install("acme").succeeds();
    operator.driver("remove acme").succeeds().says(&["kept util-1.jar, which was added by hand"]);
    assert_eq!(operator.jars(), ["util-1.jar"]);
}

#[test]
fn an_installed_jar_that_was_changed_is_set_aside_by_a_removal() {
    let operator = Operator::new();
    let patches = [("first patch", "util-1.jar.changed"), ("second patch", "util-1.jar.changed-2")];
    for (patch, aside) in patches {
        operator.install("acme").succeeds();
        operator.write("home/lib/jdbc/util-1.jar", patch);
        operator.driver("remove acme").succeeds().says(&["util-1.jar was changed", aside]);
        assert_eq!(operator.jars(), [""; 0]);
    }
    operator.install("acme").succeeds();
    operator.driver("verify").succeeds();
    for (patch, aside) in patches {
        assert_eq!(fs::read_to_string(operator.folder().join(aside)).unwrap(), patch);
    }
}

#[test]
fn a_jar_added_by_hand_is_listed_once_and_under_no_id_to_remove() {
    let operator = Operator::new();
    operator.write("home/lib/jdbc/postgresql-42.7.4.jar", jar(&[]));
    let listed = operator.driver("list --installed").succeeds().stdout;
    let rows: Vec<_> = listed.lines().skip(1).collect();
    assert!(rows.len() == 1 && rows[0].starts_with("- ") && rows[0].contains("postgresql-42.7.4.jar"), "{listed}");
    operator.driver("remove postgresql").exits(1).says(&["was added by hand", "postgresql-42.7.4.jar"]);
    assert_eq!(operator.jars(), ["postgresql-42.7.4.jar"]);
}
