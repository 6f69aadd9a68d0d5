//! A closure or a converter that crashes, hangs or prints.
#![cfg(unix)]

use serde_json::json;
use typehop_test_support::{Database, Postgresql, Running, Sandbox, send_signal};

use crate::support::{Typehop, drop_in_faulty, faulty};

const WRITE: &str = "type write --dialect faulty_heir String";

fn sandbox_with(order: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    drop_in_faulty(&sandbox, &faulty(order));
    sandbox.write("words.csv", "word\nq\n");
    sandbox
}

fn copy_to(target: &Postgresql) -> [&str; 5] {
    ["copy", "words.csv", target.url(), "--target-dialect", "faulty_heir"]
}

#[test]
fn one_that_ends_the_process_is_named_and_leaves_no_table() {
    let target = Postgresql::new();
    for (deed, told) in [("abort", "aborted"), ("crash", "crashed"), ("overflow", "crashed"), ("exit", "ended")] {
        let told = format!("error: plugin `faulty`: its code {told}");
        sandbox_with(&format!("{deed} in a rule")).typehop(WRITE).exits(1).says(&[&told, "plugin disable faulty"]);
        sandbox_with(&format!("{deed} in a converter")).run(&copy_to(&target)).exits(1).says(&[&told]);
        assert_eq!(target.tables(), [""; 0]);
    }
}

#[test]
fn a_crash_is_named_although_java_has_taken_the_signal() {
    let (sandbox, target) = (Sandbox::with_drivers(), Postgresql::new());
    drop_in_faulty(&sandbox, &faulty("crash in a converter"));
    let source = ["copy", "jdbc:h2:mem:words", "--query", "SELECT 'q' AS word", "--into", "words"];
    let outcome = sandbox.run(&[&source[..], &copy_to(&target)[2..]].concat());
    outcome.exits(1).says(&["error: plugin `faulty`: its code crashed"]);
}

#[test]
fn a_crash_elsewhere_is_blamed_on_no_plugin() {
    let sandbox = sandbox_with("1");
    let mut running = crate::support::Running::start(&sandbox, &["type", "batch"]);
    running.ask(&json!({"op": "write", "dialect": "faulty_heir", "type": "String"}));
    send_signal(running.child.id(), "ABRT");
    assert_eq!(running.child.wait().unwrap().code(), None);
    assert_eq!(running.stderr(), "");
}

#[test]
fn one_that_hangs_does_not_outlast_a_signal() {
    let interrupted = |order: &str, arguments: &[&str]| {
        let sandbox = sandbox_with(order);
        let mut running = Running::start(&mut sandbox.command(arguments));
        running.until_it_says("hanging");
        send_signal(running.id(), "TERM");
        running.outcome()
    };
    let target = Postgresql::new();
    let named = ["interrupted", "plugin `faulty` was not answering"];
    std::thread::scope(|scope| {
        scope.spawn(|| interrupted("hang in a rule", &Vec::from_iter(WRITE.split(' '))));
        let check = ["plugin", "check", "faulty", "--against", target.url()];
        scope.spawn(move || interrupted("hang in a rule", &check).exits(1).says(&named));
        interrupted("hang in a converter", &copy_to(&target)).exits(1).says(&named);
    });
    assert_eq!(target.tables(), [""; 0]);
}

#[test]
fn what_one_prints_goes_to_stderr() {
    for order in ["print as it loads", "print as it declares", "print in a rule"] {
        let outcome = sandbox_with(order).typehop(&format!("{WRITE} --json")).succeeds().says(&["chatter"]);
        assert_eq!(outcome.json()["column_type"], "VARCHAR(1)");
    }
    let answers =
        sandbox_with("print in a rule").batch(&[json!({"op": "write", "dialect": "faulty_heir", "type": "String"})]);
    assert_eq!(answers[0]["column_type"], "VARCHAR(1)");

    let target = Postgresql::new();
    let arguments = [&copy_to(&target)[..], &["--json"]].concat();
    let copied = sandbox_with("print in a converter").run(&arguments).succeeds().says(&["chatter"]);
    assert_eq!(copied.json()["rows"], 1);
    let read = ["copy", target.url(), "-", "--target-format", "csv", "--source-dialect", "faulty"];
    assert_eq!(sandbox_with("print as it declares").run(&read).succeeds().says(&["chatter"]).stdout, "word\nq\n");
}
