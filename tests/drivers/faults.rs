//! A failed, killed or concurrent install leaves the previous driver working.

use std::fs;
use std::net::TcpListener;
use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use sha2::{Digest, Sha256};

use crate::operator::{ACME, Operator};
use crate::repository::{Repository, path};
use typehop_test_support::web::{Reply, Server};

fn with_acme_installed() -> Operator {
    let operator = Operator::new();
    operator.install("acme").succeeds();
    operator
}

#[track_caller]
fn assert_untouched(operator: &Operator) {
    assert_eq!(operator.jars(), ACME);
    operator.driver("verify").succeeds().prints(&ACME);
}

#[test]
fn a_checksum_mismatch_in_a_jar_or_a_pom_is_final() {
    for ending in [".jar", ".pom"] {
        let (operator, sound) = (with_acme_installed(), Operator::new());
        operator.repository.overwrite(&path("com.acme:util:2", ending), "<project/>");
        let both = format!("{} --repo {}", operator.repository.url(), sound.repository.url());
        operator.install_from(&both, "acme:2.0").exits(1).says(&["checksum mismatch", "util-2"]);
        assert_untouched(&operator);
    }
}

#[test]
fn any_published_checksum_is_checked_and_none_is_a_warning() {
    let operator = with_acme_installed();
    let jar = path("com.acme:util:2", ".jar");
    operator.repository.overwrite(&format!("{jar}.sha1"), "<html>Please log in</html>");
    operator.install("acme:2.0").exits(1).says(&["checksum file util-2.jar.sha1 holds no digest"]);
    operator.repository.delete(&format!("{jar}.sha1"));
    operator.repository.overwrite(&format!("{jar}.sha256"), "0".repeat(64));
    operator.install("acme:2.0").exits(1).says(&["checksum mismatch", "util-2"]);
    assert_untouched(&operator);

    let digest = hex::encode_upper(Sha256::digest(fs::read(operator.repository.folder.join(&jar)).unwrap()));
    operator.repository.overwrite(&format!("{jar}.sha256"), format!("{digest}  util-2.jar\r\n"));
    assert!(!operator.install("acme:2.0").succeeds().stderr.contains("warning"));
    operator.repository.delete(&format!("{jar}.sha256"));
    operator.install("acme:2.0 --force").succeeds().says(&["warning", "no checksum for util-2.jar"]);
}

#[test]
fn a_checksum_that_cannot_be_read_is_not_taken_for_none() {
    let operator = with_acme_installed();
    let server = Server::http(&operator.repository, |request| match request.target.ends_with(".jar.sha1") {
        true => Reply::status(400),
        false => Reply::File,
    });
    operator.install_from(&server.url, "acme:2.0").exits(1).says(&["checksum file", "400"]);
    assert_untouched(&operator);
}

#[test]
fn each_repository_is_listed_with_its_own_answer() {
    let operator = with_acme_installed();
    let serve = |reply: fn() -> Reply| Server::http(&operator.repository, move |_| reply()).url;
    let closed = format!("http://{}/", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    let answers = [
        (serve(|| Reply::status(401)), "authentication is required (401)"),
        (serve(|| Reply::status(404)), "not found (404)"),
        (serve(|| Reply::Silence), "timed out"),
        (serve(|| Reply::Status(503, "Retry-After: 0\r\n".into())), "the server answered 503"),
        (serve(|| Reply::redirect("/again")), "it redirects more than 10 times"),
        (Server::https(&operator.repository, |_| Reply::File).0.url, "its TLS certificate is not trusted"),
        (closed, "cannot connect"),
        (format!("{}absent/", Repository::new(operator.path("other")).url()), "there is no such folder"),
    ];
    let urls = answers.iter().map(|(url, _)| url.as_str()).collect::<Vec<_>>().join(" --repo ");
    let lines = answers.map(|(url, answer)| format!("{url}: {answer}"));
    operator.install_from(&urls, "acme:2.0 --timeout 3").exits(1).says(&lines.each_ref().map(String::as_str));
    assert_untouched(&operator);
}

#[test]
fn a_repository_that_fails_is_passed_over_with_a_warning() {
    let operator = Operator::new();
    let silent = Server::http(&operator.repository, |_| Reply::Silence);
    let both = format!("{} --repo {}", silent.url, operator.repository.url());
    operator.install_from(&both, "acme --timeout 1").succeeds().says(&["passed over", "timed out"]);
    assert!(silent.requests().len() <= 1);
}

#[test]
fn a_busy_server_and_a_broken_connection_are_tried_again() {
    let operator = Operator::new();
    let attempts = AtomicUsize::new(0);
    let server = Server::http(&operator.repository, move |request| {
        match request.target.ends_with("util-1.jar").then(|| attempts.fetch_add(1, Ordering::Relaxed)) {
            Some(0) => Reply::status(429),
            Some(1) => Reply::Cut,
            Some(2) => Reply::Status(502, "Retry-After: 0\r\n".into()),
            _ => Reply::File,
        }
    });
    operator.install_from(&server.url, "acme").succeeds();
    assert_eq!(server.count("util-1.jar"), 4);
}

#[test]
fn a_download_that_stalls_times_out_or_can_be_killed() {
    let operator = with_acme_installed();
    let (stalled, has_stalled) = mpsc::channel();
    let server = Server::http(&operator.repository, move |request| match request.target.ends_with("util-2.jar") {
        true => stalled.send(()).map_or(Reply::File, |()| Reply::Stall),
        false => Reply::File,
    });
    let mut install = operator
        .command(&["driver", "install", "acme:2.0", "--repo", &server.url])
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    has_stalled.recv_timeout(std::time::Duration::from_secs(60)).unwrap();
    install.kill().unwrap();
    install.wait().unwrap();
    assert_untouched(&operator);
    operator.install_from(&server.url, "acme:2.0 --timeout 2").exits(1).says(&["util:2", "timed out"]);
    assert_untouched(&operator);

    drop(has_stalled);
    operator.install_from(&server.url, "acme:2.0").succeeds();
    assert_eq!(operator.jars(), ["acme-jdbc-2.0.jar", "util-2.jar"]);
}

/// What a kill between the arrival of the new jars and the switch of the lock file leaves behind.
#[test]
fn the_jars_of_an_unfinished_change_are_ignored_and_then_swept_away() {
    let (operator, finished) = (with_acme_installed(), Operator::new());
    finished.install("acme:2.0").succeeds();
    operator.write("home/lib/jdbc/.drivers.journal", finished.lock_text());
    for jar in finished.jars() {
        fs::copy(finished.folder().join(&jar), operator.folder().join(&jar)).unwrap();
    }
    assert_eq!(operator.listed("acme")["installed_version"], "1.0");
    assert_eq!(operator.driver("list").succeeds().stderr, "");
    operator.install("acme").succeeds().prints(&["already installed"]);
    assert_untouched(&operator);
}

#[test]
fn a_folder_that_cannot_be_written_is_an_error() {
    let operator = with_acme_installed();
    fs::create_dir(operator.folder().join(".drivers.partial")).unwrap();
    operator.install("acme:2.0").exits(1).says(&["cannot write"]);
    assert_untouched(&operator);
}

#[test]
fn a_cache_that_cannot_be_written_is_no_repositorys_fault() {
    let operator = Operator::new();
    operator.write("home/cache", "a file in the way");
    let outcome = operator.install("acme").exits(1).says(&["cannot use the cache", "hint: set TYPEHOP_HOME"]);
    assert!(!outcome.stderr.contains(&operator.repository.url()), "{}", outcome.stderr);
}

#[test]
fn concurrent_installs_lose_nothing() {
    let operator = with_acme_installed();
    let extras = ["a", "b", "c", "d"].map(|name| format!("com.acme:{name}:1"));
    extras.iter().for_each(|extra| _ = operator.repository.publish(extra, ""));
    thread::scope(|scope| {
        for driver in extras.iter().map(String::as_str).chain(["acme:2.0", "acme:2.0", "strict"]) {
            let operator = &operator;
            scope.spawn(move || operator.install(&format!("{driver} --accept-license")).succeeds());
        }
    });
    let expected = ["a-1", "acme-jdbc-2.0", "b-1", "c-1", "d-1", "strict-jdbc-5", "util-1", "util-2"]
        .map(|name| format!("{name}.jar"));
    assert_eq!(operator.jars(), expected);
    operator.driver("verify").succeeds().prints(&expected.each_ref().map(String::as_str));
}
