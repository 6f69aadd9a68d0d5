//! Access files, through UCanAccess.

use std::sync::LazyLock;

use typehop_test_support::{Database, Postgresql, Sandbox};

use super::sample::{assert_there_and_back, assert_true_to};
use super::servers::{Driver, beside};

static DRIVER: LazyLock<Driver> = LazyLock::new(|| Driver::install("msaccess"));

fn url(sandbox: &Sandbox) -> String {
    format!("jdbc:ucanaccess://{};newDatabaseVersion=V2010", sandbox.path("test.accdb").display())
}

#[test]
fn it_holds_what_its_dialect_claims() {
    let sandbox = DRIVER.sandbox();
    assert_true_to(&sandbox, "msaccess", &url(&sandbox));
}

#[test]
fn values_go_there_and_back() {
    let sandbox = DRIVER.sandbox();
    assert_there_and_back(&sandbox, &url(&sandbox));
}

#[test]
fn a_counter_keeps_its_numbers() {
    let (sandbox, source, back) = (DRIVER.sandbox(), Postgresql::newest(), Postgresql::newest());
    source.sql("CREATE TABLE t (id serial PRIMARY KEY, name text); INSERT INTO t VALUES (0, 'a'), (9, 'b')");
    sandbox.run(&["copy", source.url(), &url(&sandbox)]).succeeds();
    sandbox.run(&["copy", &url(&sandbox), back.url()]).succeeds();
    assert_eq!(back.lines("SELECT * FROM t ORDER BY id"), ["0|a", "9|b"]);
}

#[test]
fn a_null_is_a_misfit_in_a_column_that_would_store_it_as_no() {
    let (sandbox, source) = (DRIVER.sandbox(), Postgresql::newest());
    source.sql("CREATE TABLE t (id int PRIMARY KEY, flag boolean); INSERT INTO t VALUES (1, true)");
    sandbox.run(&["copy", source.url(), &url(&sandbox), "--column-type", "flag=YESNO", "--verify"]).succeeds();
    source.sql("UPDATE t SET id = 2, flag = NULL");
    for flags in [["--mode", "append"].as_slice(), &["--into", "u", "--column-type", "flag=YESNO"]] {
        sandbox.run(&[&["copy", source.url(), &url(&sandbox)], flags].concat()).exits(4).says(&["flag", "NULL"]);
    }
}

#[test]
fn a_file_is_read_as_it_is_stored() {
    let (sandbox, target) = (DRIVER.sandbox(), Postgresql::newest());
    DRIVER.java(&beside("AccessFile.java"), &[sandbox.path("test.accdb").to_str().unwrap()], "");
    sandbox
        .run(&["copy", &url(&sandbox), target.url(), "--lower-case", "--verify"])
        .succeeds()
        .says(&["seven decimal places"]);
    let stored = "1|1215-06-15 10:20:30.25|9999999999999999999999999999|-922337203685477.5807|\
                  0a0b0c0d-0000-1111-2222-333344445555|\\x00ff|0.25";
    assert_eq!(target.lines("SELECT * FROM things"), [stored]);
}
