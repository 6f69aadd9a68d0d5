//! Certificates, logins, mirrors, proxies, several repositories and the cache.

use std::fs;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::operator::{ACME, NOTHING, Operator};
use crate::repository::{Repository, path};
use typehop_test_support::web::{Reply, Request, Server};

const PASSWORD: &str = "s3cret/&pass";

fn basic() -> String {
    format!("Basic {}", BASE64_STANDARD.encode(format!("staff:{PASSWORD}")))
}

fn behind_a_login(request: &Request) -> Reply {
    if request.header("authorization") == Some(&basic()) { Reply::File } else { Reply::status(401) }
}

fn mirror(url: &str, password: &str) -> String {
    format!(
        "<mirrors><mirror><id>inside</id><mirrorOf>*</mirrorOf><url>{url}</url></mirror></mirrors>\
         <servers><server><id>inside</id><username>staff</username><password>{password}</password></server></servers>"
    )
}

#[test]
fn an_untrusted_certificate_is_named_and_a_trusted_one_installs() {
    let mut operator = Operator::new();
    let (server, authority) = Server::https(&operator.repository, |_| Reply::File);
    operator.install_from(&server.url, "acme").exits(1).says(&[&server.url, "certificate", "SSL_CERT_FILE"]);
    assert!(server.requests().is_empty() && operator.elsewhere.requests().is_empty());
    let trusted = operator.write("authority.pem", authority);
    operator.set("SSL_CERT_FILE", trusted);
    operator.install_from(&server.url, "acme").succeeds();
    assert!(server.requests().iter().all(|request| request.header("user-agent").unwrap().starts_with("typehop/")));
}

#[test]
fn a_redirect_never_leads_from_https_to_http() {
    let mut operator = Operator::new();
    let plain = Server::http(&operator.repository, |_| Reply::File);
    let to = plain.url.clone();
    let (server, authority) =
        Server::https(&operator.repository, move |request| Reply::redirect(&format!("{to}{}", &request.target[1..])));
    let trusted = operator.write("authority.pem", authority);
    operator.set("SSL_CERT_FILE", trusted);
    operator.install_from(&server.url, "acme").exits(1).says(&["redirect from https to http was refused"]);
    assert!(plain.requests().is_empty());
}

#[test]
fn a_login_in_the_url_is_used_and_never_shown() {
    let operator = Operator::new();
    let server = Server::http(&operator.repository, behind_a_login);
    let with = |login: &str| operator.install_from(&server.url.replace("//", &format!("//{login}")), "acme -vv");
    let outcomes = [
        with("").exits(1).says(&["authentication is required (401)"]),
        with("staff:s3cret-wrong@").exits(1).says(&["authentication failed (401)"]),
        with("staff:s3cret/unescaped@").exits(2).says(&["%2F"]),
        with("staff:1/s3cret@").exits(2),
        with("staff:s3cret%2F&pass@").succeeds(),
    ];
    for text in outcomes.iter().flat_map(|outcome| [&outcome.stdout, &outcome.stderr]).chain([&operator.lock_text()]) {
        assert!(!text.contains("s3cret") && !text.contains("not found"), "{text}");
    }
    assert!(operator.elsewhere.requests().is_empty());
}

#[test]
fn a_mirror_and_its_login_come_from_mavens_settings() {
    let mut operator = Operator::new();
    let server = Server::http(&operator.repository, behind_a_login);
    operator.set_settings(&mirror(&server.url, "{AbCd=}"));
    operator.driver("install acme").exits(1).says(&["encrypted", "${env.NAME}"]);
    operator.set_settings(&mirror(&server.url, "${env.MIRROR_PASSWORD}"));
    operator.set("MIRROR_PASSWORD", PASSWORD);
    operator.driver("install acme").succeeds();
    operator.driver("install acme:9").exits(1).says(&[&server.url, "not found (404)"]);
    operator.install_from(&server.url, "acme --force").succeeds();

    let other = Server::http(&operator.repository, behind_a_login);
    operator.install_from(&other.url, "acme --force").exits(1).says(&["authentication is required"]);
    operator.install_from(&format!("inside::{}", other.url), "acme --force").succeeds();
    assert!(operator.elsewhere.requests().is_empty());
}

#[cfg(unix)]
#[test]
fn the_settings_in_the_home_folder_are_the_default() {
    let mut operator = Operator::new();
    operator.write(
        "user/.m2/settings.xml",
        format!("\u{feff}<settings>\r\n{}</settings>", mirror(&operator.repository.url(), "")),
    );
    let home = operator.path("user");
    operator.set("HOME", home).set("TYPEHOP_MAVEN_SETTINGS", "");
    operator.driver("install acme").succeeds();
    operator.write("broken.xml", "<settings><mirrors></settings>");
    operator.driver("install acme --force --settings broken.xml").exits(1).says(&["broken.xml", "not valid XML"]);
}

#[test]
fn a_login_does_not_follow_a_redirect_to_another_server() {
    let operator = Operator::new();
    let storage = Server::http(&operator.repository, |_| Reply::File);
    let to = storage.url.clone();
    let server =
        Server::http(&operator.repository, move |request| Reply::redirect(&format!("{to}{}", &request.target[1..])));
    operator.install_from(&server.url.replace("//", "//staff:secret@"), "acme").succeeds();
    assert!(server.requests().iter().all(|request| request.header("authorization").is_some()));
    assert!(storage.requests().iter().all(|request| request.header("authorization").is_none()));
}

#[test]
fn a_proxy_comes_from_the_variables_or_from_mavens_settings() {
    let mut operator = Operator::new();
    let server = Server::http(&operator.repository, |_| Reply::File);
    let port = server.port;
    let proxy = Server::http(&operator.repository, move |request| match request.header("proxy-authorization") {
        Some(login) if login == basic() => Reply::Tunnel(port),
        _ => Reply::status(407),
    });
    operator.set("no_proxy", "other.example").set("http_proxy", proxy.url.replace("//", "//staff:s3cret-wrong@"));
    assert!(!operator.install_from(&server.url, "acme").exits(1).says(&["proxy", "407"]).stderr.contains("s3cret"));
    operator.set("http_proxy", proxy.url.replace("//", "//staff:s3cret%2F%26pass@"));
    operator.install_from(&server.url, "acme").succeeds();
    assert_eq!(proxy.requests().len(), server.requests().len() + 1);

    operator.set("http_proxy", "socks5://127.0.0.1:1");
    operator.install_from(&server.url, "acme --force").exits(1).says(&["http_proxy is not an http or https URL"]);
    for (except, is_used) in [("*.example", true), ("*.example|127.*", false)] {
        operator.set_settings(&format!(
            "<proxies><proxy><host>127.0.0.1</host><port>{}</port><username>staff</username>\
             <password>s3cret/&amp;pass</password><nonProxyHosts>{except}</nonProxyHosts></proxy></proxies>",
            proxy.port
        ));
        let before = proxy.requests().len();
        operator.install_from(&server.url, "acme --force").succeeds();
        assert_eq!(proxy.requests().len() > before, is_used);
    }
}

#[test]
fn a_repository_with_only_a_snapshot_does_not_hide_a_release_in_the_next() {
    let operator = Operator::new();
    let (snapshots, releases) =
        (Repository::new(operator.path("snapshots")), Repository::new(operator.path("releases")));
    snapshots.list_versions("org.example", "db", &["2.0-SNAPSHOT"]);
    releases.publish("org.example:db:1.4", "").list_versions("org.example", "db", &["1.4"]);
    let both = format!("{} --repo {}", snapshots.url(), releases.url());
    for version in ["1.4", "latest", "RELEASE", "[1.0,)"] {
        operator.install_from(&both, &format!("org.example:db:{version} --accept-license --force")).succeeds();
        assert_eq!(operator.jars(), ["db-1.4.jar"]);
    }
    let answers = [snapshots.url(), releases.url()].map(|url| format!("{url}: not found"));
    operator.install_from(&both, "org.example:db:1.5 --accept-license").exits(1).says(&[&answers[0], &answers[1]]);
    operator
        .install_from(&both, "org.example:db:[3,) --accept-license")
        .exits(1)
        .says(&["lists: 2.0-SNAPSHOT", "lists: 1.4"]);
}

#[test]
fn offline_uses_the_cache_and_never_takes_an_unread_pom_for_an_absent_one() {
    let operator = Operator::new();
    operator.repository.delete(&path("com.acme:util:1", ".pom"));
    let server = Server::http(&operator.repository, |_| Reply::File);
    operator.install_from(&server.url, "acme --offline").exits(1).says(&["not in the cache", "without --offline"]);
    assert_eq!(operator.jars(), NOTHING);
    operator.install_from(&server.url, "acme --target first").succeeds();
    let before = server.requests().len();
    operator.install_from(&server.url, "acme --offline").succeeds();
    assert_eq!(operator.jars(), ACME);
    assert_eq!(server.requests().len(), before);
}

#[test]
fn a_damaged_file_in_the_cache_is_downloaded_again() {
    let operator = Operator::new();
    operator.install("acme --target first").succeeds();
    let shelf = fs::read_dir(operator.home().join("cache/maven-v1")).unwrap().next().unwrap().unwrap().path();
    fs::write(shelf.join(path("com.acme:util:1", ".jar")), "rot").unwrap();
    operator.install("acme").succeeds();
    assert_eq!(
        fs::read(operator.folder().join("util-1.jar")).unwrap(),
        fs::read(operator.path("first/util-1.jar")).unwrap()
    );
}

#[test]
fn jars_are_downloaded_side_by_side() {
    let operator = Operator::new();
    let waiting = Arc::new((Mutex::new(0), Condvar::new()));
    // Neither jar is served until both have been asked for.
    let server = Server::http(&operator.repository, move |request| {
        if !request.target.ends_with(".jar") {
            return Reply::File;
        }
        let (count, changed) = &*waiting;
        *count.lock().unwrap() += 1;
        changed.notify_all();
        let (_count, wait) =
            changed.wait_timeout_while(count.lock().unwrap(), Duration::from_secs(20), |count| *count < 2).unwrap();
        if wait.timed_out() { Reply::status(400) } else { Reply::File }
    });
    operator.install_from(&server.url, "acme").succeeds();
}
