//! `sync --every`.
#![cfg(unix)]

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use typehop_test_support::{Database, Postgresql, Proxy, Running, Sandbox, Verdict, send_signal};

use crate::with;

#[test]
fn it_outlives_a_lost_connection_and_ends_on_a_signal() {
    let source: Postgresql = with("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)");
    let (target, sandbox, is_down) = (Postgresql::new(), Sandbox::new(), Arc::new(AtomicBool::new(false)));
    let down = is_down.clone();
    let proxy =
        Proxy::start(
            source.url(),
            move |_| if down.load(Ordering::SeqCst) { Verdict::CutBefore } else { Verdict::Pass },
        );
    let has_rows = |rows: &str| target.try_sql("SELECT count(*) FROM t").is_ok_and(|found| found[0][0] == rows);
    let mut running =
        Running::start(&mut sandbox.command(&["sync", &proxy.url, target.url(), "--every", "1s", "--json"]));
    running.until(|| has_rows("1"));
    is_down.store(true, Ordering::SeqCst);
    running.until_it_says("trying again");
    source.sql("INSERT INTO t VALUES (2)");
    is_down.store(false, Ordering::SeqCst);
    running.until(|| has_rows("2"));
    send_signal(running.id(), "TERM");
    let lines = running.outcome().stdout;
    assert!(lines.lines().count() >= 3);
    assert!(lines.lines().all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok()));
    sandbox.run(&["sync", source.url(), target.url(), "--every", "5"]).exits(2).says(&["5m"]);
}
