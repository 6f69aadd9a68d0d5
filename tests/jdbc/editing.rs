//! Editing, renaming and removing saved connections.

use std::fs;

use serde_json::{Value, json};
use typehop_test_support::{Database, Mariadb, Outcome, Sandbox};

const IN_HOME: &str = "home/metadata/rdbms/shop.json";
const IN_PROJECT: &str = "project/metadata/rdbms/shop.json";

fn run(sandbox: &Sandbox, words: &str) -> Outcome {
    sandbox.run(&["connection"].into_iter().chain(words.split(' ')).collect::<Vec<_>>())
}

fn read(sandbox: &Sandbox, path: &str) -> Value {
    serde_json::from_slice(&fs::read(sandbox.path(path)).unwrap()).unwrap()
}

fn shown(sandbox: &Sandbox, key: &str) -> Value {
    run(sandbox, "show shop --json").succeeds().json()[key].clone()
}

/// With keys that typehop does not know, in no order.
fn by_hop() -> Value {
    let attributes = json!({
        "EXTRA_OPTION_POSTGRESQL.sslmode": "require", "EXTRA_OPTION_H2.MODE": "x", "THEIRS": "1",
        "FORCE_IDENTIFIERS_TO_UPPERCASE": "Y", "PREFERRED_SCHEMA_NAME": "sales",
    });
    let body = json!({
        "port": "${PORT}", "later": {"list": [1, null]}, "hostname": "old", "accessType": 0, "databaseName": "d",
        "attributes": attributes, "password": "${UNSET}", "username": "ann", "sshTunnelEnabled": false,
    });
    json!({"virtualPath": "/sales", "rdbms": {"POSTGRESQL": body}, "name": "shop"})
}

#[test]
fn edit_changes_only_what_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write(IN_HOME, by_hop().to_string());
    run(&sandbox, "edit @shop --host ::1").succeeds().prints(&["changed @shop", "shop.json"]);
    let mut expected = by_hop();
    expected["rdbms"]["POSTGRESQL"]["hostname"] = json!("[::1]");
    assert_eq!(read(&sandbox, IN_HOME).to_string(), expected.to_string());

    run(&sandbox, "edit shop --password password --lower-case --unset option.sslmode --unset schema --unset user")
        .succeeds();
    let body = &mut expected["rdbms"]["POSTGRESQL"];
    body["password"] = json!("Encrypted 2be98afc86aa7f2e4bb18bd63c99dbdde");
    body["username"] = json!("");
    body["attributes"] = json!({
        "EXTRA_OPTION_H2.MODE": "x", "THEIRS": "1",
        "FORCE_IDENTIFIERS_TO_UPPERCASE": "N", "FORCE_IDENTIFIERS_TO_LOWERCASE": "Y",
    });
    assert_eq!(read(&sandbox, IN_HOME), expected);
}

#[test]
fn a_new_url_moves_a_connection_and_keeps_its_login_and_options() {
    let sandbox = Sandbox::new();
    run(&sandbox, "add shop postgresql://ann@old:1/d?sslmode=require").succeeds();
    for (words, url) in [
        ("postgresql://new/e", "jdbc:postgresql://new:5432/e?sslmode=require"),
        ("jdbc:postgresql://whole/f", "jdbc:postgresql://whole/f"),
        ("--unset url --host third --port 2 --database g", "jdbc:postgresql://third:2/g?sslmode=require"),
    ] {
        assert_eq!(run(&sandbox, &format!("edit shop {words}")).succeeds().stderr, "");
        assert_eq!((shown(&sandbox, "url"), shown(&sandbox, "user")), (json!(url), json!("ann")));
    }
    run(&sandbox, "edit shop --type redshift").succeeds();
    assert_eq!(
        (shown(&sandbox, "type"), &shown(&sandbox, "options")["sslmode"]),
        (json!("REDSHIFT"), &json!("require"))
    );
}

#[test]
fn an_edited_password_logs_in() {
    let (sandbox, database) = (Sandbox::new(), Mariadb::new());
    run(&sandbox, &format!("add shop {}", database.url().replace("test:test@", "test:wrong@"))).succeeds();
    run(&sandbox, "test shop").exits(1);
    sandbox.run_with_input(&["connection", "edit", "shop", "--password-stdin"], "test\n").succeeds();
    run(&sandbox, "test shop").succeeds();
}

#[test]
fn an_edit_that_is_refused_changes_nothing() {
    let sandbox = Sandbox::new();
    run(&sandbox, "add shop jdbc:postgresql://db/d?sslmode=disable&user=ann --option ApplicationName=a").succeeds();
    let before = read(&sandbox, IN_HOME);
    for (words, reason) in [
        ("shop", "nothing is named"),
        ("shpo --user bob", "did you mean `shop`"),
        ("shop --host new", "decides its `hostname`"),
        ("shop --option sslmode=require", "decides its `sslmode`"),
        ("shop --user bob", "decides its `user`"),
        ("shop --unset url", "no place"),
        ("shop --schema s --unset option.applicationName", "did you mean `ApplicationName`"),
        ("shop --unset colour", "option.KEY"),
        ("shop --field attributes=1", "no setting"),
        ("shop mysql://db/d", "do not carry over"),
        ("shop --driver-class a.B", "generic"),
        ("shop --attribute QUOTE_ALL_FEILDS=Y", "QUOTE_ALL_FIELDS"),
    ] {
        run(&sandbox, &format!("edit {words}")).exits(2).says(&[reason]);
        assert_eq!(read(&sandbox, IN_HOME), before);
    }
}

#[cfg(unix)]
#[test]
fn an_edit_keeps_a_link_and_the_files_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = Sandbox::new();
    let real = sandbox.write("shared.json", by_hop().to_string());
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir_all(sandbox.home().join("metadata/rdbms")).unwrap();
    symlink(&real, sandbox.path(IN_HOME)).unwrap();
    run(&sandbox, "edit shop --user bob").succeeds();
    assert_eq!(read(&sandbox, "shared.json")["rdbms"]["POSTGRESQL"]["username"], "bob");
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
    fs::set_permissions(&real, fs::Permissions::from_mode(0o440)).unwrap();
    run(&sandbox, "edit shop --user cy").exits(1).says(&["read-only"]);
}

#[test]
fn rename_overwrites_nothing_and_both_say_what_then_shows() {
    let mut sandbox = Sandbox::new();
    run(&sandbox, "add shop a.db").succeeds();
    run(&sandbox, "add taken b.db").succeeds();
    sandbox.write(IN_PROJECT, by_hop().to_string());
    let project = sandbox.path("project");
    sandbox.set("PROJECT_HOME", project);
    let hidden = sandbox.path(IN_HOME).display().to_string();

    run(&sandbox, "rename shop taken").exits(1).says(&["@taken exists"]);
    run(&sandbox, "rename shop ../out").exits(2).says(&["cannot be a connection's name"]);
    run(&sandbox, "rename shop store").succeeds().prints(&["store.json", "@shop is now", &hidden]);
    let mut expected = by_hop();
    expected["name"] = json!("store");
    assert_eq!(read(&sandbox, "project/metadata/rdbms/store.json"), expected);
    assert!(!sandbox.path(IN_PROJECT).exists());

    let damaged = sandbox.write(IN_PROJECT, "{");
    let removed = run(&sandbox, "remove shop --json").succeeds().json();
    assert_eq!(removed, json!({"name": "shop", "path": damaged, "uncovered": hidden}));
    assert_eq!(run(&sandbox, "remove @shop --json").succeeds().json()["uncovered"], Value::Null);
    run(&sandbox, "remove shop").exits(2).says(&["no saved connection `shop`"]);
}

#[test]
fn a_new_url_drops_no_option_unasked_and_leaves_nothing_of_the_old_place() {
    let sandbox = Sandbox::new();
    run(&sandbox, "add shop jdbc:postgresql://old/d?sslmode=verify-full").succeeds();
    run(&sandbox, "edit shop jdbc:postgresql://new/d").exits(2).says(&["lacks: sslmode"]);
    run(&sandbox, "edit shop jdbc:postgresql://new/d?sslmode=require").succeeds();
    run(&sandbox, "edit shop jdbc:postgresql://new/d --unset url").succeeds();
    assert_eq!(shown(&sandbox, "url"), "jdbc:postgresql://new/d");

    run(&sandbox, "add shop postgresql://ann@old/d --force").succeeds();
    run(&sandbox, "edit shop jdbc:postgresql://new/d").succeeds();
    run(&sandbox, "edit shop --unset url").exits(2).says(&["no place to connect to"]);
}

#[test]
fn unsetting_the_password_takes_it_out_of_the_options_too() {
    let sandbox = Sandbox::new();
    run(&sandbox, "add shop postgresql://ann@db/d --option password=old-one --option sslmode=require").succeeds();
    run(&sandbox, "edit shop --unset password").succeeds();
    assert_eq!(shown(&sandbox, "options"), json!({"sslmode": "require"}));
    assert!(!fs::read_to_string(sandbox.path(IN_HOME)).unwrap().contains(".password"));
}

#[test]
#[cfg(unix)]
fn a_link_is_not_renamed_into_a_copy() {
    let sandbox = Sandbox::new();
    let shared = sandbox.write(IN_PROJECT, by_hop().to_string());
    fs::create_dir_all(sandbox.path(IN_HOME).parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(shared, sandbox.path(IN_HOME)).unwrap();
    run(&sandbox, "rename shop store").exits(1).says(&["is a link"]);
    assert!(sandbox.path(IN_HOME).is_symlink());
}

#[test]
fn a_value_that_cannot_work_is_not_saved() {
    let sandbox = Sandbox::new();
    run(&sandbox, "add shop postgresql://db/d --password ${UNSET}").succeeds();
    let before = read(&sandbox, IN_HOME);
    for (words, reason) in [
        ("edit shop --port abc", "not a number"),
        ("edit shop --port 65536", "not a number"),
        ("edit shop --option sslmode=always", "not an sslmode"),
        ("edit shop --option ssl-ca=ca.pem", "native connector"),
        ("edit shop --ssh gate:abc", "not a number"),
        ("add shop postgresql://db/d --force --option sslmode=always", "not an sslmode"),
        ("add shop --force --type oracle --host db --database d --port abc", "not a number"),
        ("add shop --force --type oracle --database d --field connectionType=SERVICE", "SERVICE_NAME"),
    ] {
        run(&sandbox, words).exits(2).says(&[reason]);
        assert_eq!(read(&sandbox, IN_HOME), before);
    }
    run(&sandbox, "edit shop --port ${PORT} --option sslmode=${MODE} --ssh ${WHO}@${GATE}:${GATE_PORT}").succeeds();
    run(&sandbox, "add erp --type oracle --host db --database d --field useTcps=TRUE").succeeds();
}
