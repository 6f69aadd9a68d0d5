//! Installing from URLs and coordinates, several at once, with what they require; and being killed while at it.

use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use base64::prelude::{BASE64_STANDARD, Engine};
use typehop_test_support::Sandbox;
use typehop_test_support::web::{Reply, Server};

use crate::site::{NOTHING, Site, in_use, rows};
use crate::support::Typehop;

const PARENT: &str = "[[dialect]]\nid = \"PARENT\"\nextends = \"POSTGRESQL\"";
const CHILD: &str = "[[dialect]]\nid = \"CHILD\"\nextends = \"PARENT\"";

#[test]
fn several_are_installed_in_any_order_or_not_at_all() {
    let site = Site::new();
    let parent = site.publish("parent", "1.0.0", PARENT, None);
    site.publish("child", "1.0.0", &format!("requires.parent = \"1\"\n{CHILD}"), None);
    let child = site.file("child.zip").display().to_string();
    for sources in [format!("{child} {parent}"), format!("{parent} {child} {parent}")] {
        let operator = Sandbox::new();
        operator.write("orphan/plugin.toml", "id = \"orphan\"\nrequires.absent = \"1\"");
        operator.typehop(&format!("plugin install {sources} orphan")).exits(1).says(&["needs plugin `absent`"]);
        operator.typehop(&format!("plugin install {sources} {}", site.url("no.zip"))).exits(1).says(&["(404)"]);
        assert_eq!(in_use(&operator), NOTHING);
        assert!(!operator.home().join("plugins.lock").exists());
        let report = operator.typehop(&format!("plugin install {sources} --json")).succeeds().json();
        assert_eq!(rows(&report["also"], &["status"]), ["installed"]);
        assert_eq!(in_use(&operator), ["child 1.0.0 ok", "parent 1.0.0 ok"]);
    }
    let other = site.publish_as("other.zip", "parent", "2.0.0", PARENT, None);
    Sandbox::new().typehop(&format!("plugin install {parent} {other}")).exits(2).says(&["are the plugin `parent`"]);
}

#[test]
fn a_checksum_pins_each_archive() {
    let (site, operator) = (Site::new(), Sandbox::new());
    let [one, two] = ["one", "two"].map(|id| site.publish(id, "1.0.0", "", None));
    let [first, second] = ["one.zip", "two.zip"].map(|name| site.sha256(name));
    let install = |rest: String| operator.typehop(&format!("plugin install {rest}"));
    install(format!("{one} {two} --sha256 {first} --sha256 {first}")).exits(1).says(&["checksum mismatch", &second]);
    install(format!("{one} {two} --sha256 {first}")).exits(2).says(&["once for each archive"]);
    install(format!("{one} --sha256 {}", &first[1..])).exits(2).says(&["is not a SHA-256"]);
    install(format!("{} --sha256 {first}", site.author.path("one").display())).exits(2).says(&["is a folder"]);
    assert_eq!(in_use(&operator), NOTHING);
    assert_eq!(
        install(format!("{one} {two} --sha256 {} --sha256 {second}", first.to_uppercase())).succeeds().stderr,
        ""
    );
    install(one).succeeds().says(&["nothing shows who made it"]);
}

#[test]
fn a_bad_download_installs_nothing_and_names_the_cause() {
    let site = Site::answering(|request| match request.target.as_str() {
        "/moved.zip" => Reply::redirect("/house.zip"),
        "/cut.zip" => Reply::Cut,
        "/silent.zip" => Reply::Silence,
        "/private.zip" => Reply::status(401),
        "/house.zip.minisig" => Reply::status(403),
        _ => Reply::File,
    });
    let (house, operator) = (site.publish("house", "1.0.0", "", None), Sandbox::new());
    fs::copy(site.file("house.zip"), site.file("cut.zip")).unwrap();
    fs::write(site.file("page.zip"), "<html>Please log in</html>").unwrap();
    for (name, why) in [
        ("cut.zip", "the download was interrupted"),
        ("silent.zip --timeout 1", "timed out"),
        ("private.zip", "authentication is required"),
        ("page.zip", "page.zip is not a plugin archive"),
        ("house.zip --offline", "offline"),
    ] {
        operator.typehop(&format!("plugin install {}", site.url(name))).exits(1).says(&[why]);
    }
    operator.typehop(&format!("plugin install {}", house.replace("http", "ftp"))).exits(2).says(&["not valid"]);
    assert_eq!(in_use(&operator), NOTHING);
    for url in [site.url("moved.zip"), house, format!("file://{}", site.file("house.zip").display())] {
        operator.typehop(&format!("plugin install {url}")).succeeds();
    }
}

#[test]
fn https_needs_a_trusted_certificate() {
    let (site, mut operator) = (Site::new(), Sandbox::new());
    site.publish("house", "1.0.0", "", None);
    let (server, authority) = Server::https(&site.file(""), |_| Reply::File);
    let install = format!("plugin install {}house.zip", server.url);
    operator.typehop(&install).exits(1).says(&["certificate is not trusted"]);
    let authority = operator.write("authority.pem", authority);
    operator.set("SSL_CERT_FILE", authority).typehop(&install).succeeds();
}

#[test]
fn a_login_and_a_query_are_sent_but_never_shown_or_stored() {
    let login = format!("Basic {}", BASE64_STANDARD.encode("ann:sesame"));
    let site = Site::answering(move |request| match request.header("authorization") == Some(&login) {
        true => Reply::File,
        false => Reply::status(401),
    });
    let (url, operator) = (site.publish("house", "1.0.0", "", None), Sandbox::new());
    let with_login = |url: &str| url.replace("//", "//ann:sesame@");
    let installed = operator.typehop(&format!("-vv plugin install {}?t=sesame --json", with_login(&url))).succeeds();
    assert_eq!(installed.json()["origin"], url);
    assert_eq!(site.server.count("house.zip?t=sesame"), 1);
    let failed = operator.typehop(&format!("-vv plugin install {}x?t=sesame", with_login(&url))).exits(1);
    let miswritten = ["ann:sesame@127.0.0.1:1/house.zip", "http://ann:1/sesame@127.0.0.1:1/house.zip"];
    let refused = miswritten.map(|url| operator.typehop(&format!("plugin install {url}")).exits(2).stderr).concat();
    let lock = operator.home().join("plugins.lock");
    for text in [installed.stdout, installed.stderr, failed.stderr, refused, fs::read_to_string(&lock).unwrap()] {
        assert!(!text.contains("sesame"), "{text}");
    }
    let (other, sync) = (Sandbox::new(), format!("plugin sync --lock {}", lock.display()));
    for (home, command) in [(&other, sync.as_str()), (&operator, "plugin outdated")] {
        let refused = home.typehop(command).exits(1);
        let advice = refused.says(&["authentication is required", "full URL to `typehop plugin install`"]).stderr;
        assert!(!advice.contains("<server>"), "{advice}");
    }
    other.typehop(&format!("{sync} --repo {}", with_login(&site.url("")))).succeeds();
    operator.typehop(&format!("plugin install {}", with_login(&url))).succeeds();
    operator.typehop("plugin outdated").exits(1).says(&["<server>", "--repo"]);
}

#[test]
fn a_requirement_replaces_no_plugin() {
    let site = Site::new();
    let operator = site.operator(&["ann"]);
    let [older, pinned, newer] = [1, 2, 3]
        .map(|major| site.publish_as(&format!("base-{major}.zip"), "base", &format!("{major}.0.0"), "", Some("ann")));
    let top = site.publish("top", "1.0.0", "", None);
    operator.typehop(&format!("plugin install {top}")).succeeds();
    operator.typehop(&format!("plugin install {pinned} --sha256 {}", site.sha256("base-2.zip"))).succeeds();
    for (major, source) in [(1, &older), (3, &newer)] {
        site.publish("top", "2.0.0", &format!("requires.base = \"{major}\"\nsources.base.from = \"{source}\""), None);
        for command in [format!("plugin install {top}"), "plugin upgrade".into()] {
            operator.typehop(&command).exits(1).says(&["a requirement replaces no plugin", "name its new version"]);
        }
    }
    assert_eq!(in_use(&operator), ["base 2.0.0 ok", "top 1.0.0 ok"]);
    fs::remove_dir_all(operator.home().join("plugins/base")).unwrap();
    operator.typehop(&format!("plugin install {top}")).exits(1).says(&["records version 2.0.0", "plugin sync"]);
    operator.typehop(&format!("plugin install {top} {newer}")).succeeds();
    assert_eq!(in_use(&operator), ["base 3.0.0 ok", "top 2.0.0 ok"]);

    site.publish("redshift", "99.0.0", "", None);
    site.publish("top", "3.0.0", "requires.redshift = \"99\"\nsources.redshift.from = \"redshift.zip\"", None);
    operator.typehop("plugin upgrade top").exits(1).says(&["`redshift` (built in)", "replaces no plugin"]);
}

#[test]
fn a_lock_file_follows_a_mirror_that_the_settings_have_moved() {
    let (site, first, second) = (Site::new(), Sandbox::new(), Sandbox::new());
    site.publish_as("g/house/1.0.0/house-1.0.0.zip", "house", "1.0.0", "", None);
    let metadata = "<metadata><versioning><versions><version>1.0.0</version></versions></versioning></metadata>";
    fs::write(site.file("g/house/maven-metadata.xml"), metadata).unwrap();
    let (old, new) = (&site.server, &Server::http(&site.file(""), |_| Reply::File));
    let through = |mirror: &Server, home: &Sandbox, command: &str| {
        let mirror = format!("<mirror><id>corp</id><mirrorOf>central</mirrorOf><url>{}</url></mirror>", mirror.url);
        home.write("settings.xml", format!("<settings><mirrors>{mirror}</mirrors></settings>"));
        home.typehop(&format!("plugin {command} --settings settings.xml")).succeeds();
    };
    let lock_of = |home: &Sandbox| fs::read_to_string(home.home().join("plugins.lock")).unwrap();
    through(old, &first, "install g:house:1.0.0 --accept-license");
    let asked = old.requests().len();
    second.write("pins.lock", lock_of(&first));
    through(new, &second, "sync --lock pins.lock --accept-license");
    through(new, &first, "outdated");
    assert_eq!(lock_of(&second), lock_of(&first).replace(&old.url, &new.url));
    assert_eq!(old.requests().len(), asked);
}

#[test]
fn what_is_required_comes_from_where_the_manifest_says() {
    let site = Site::new();
    site.publish_as("deep/base.zip", "base", "1.2.0", "requires.top = \"1\"", None);
    site.publish_as(
        "deep/parent.zip",
        "parent",
        "1.0.0",
        "requires.base = \"1.2\"\nsources.base.from = \"base.zip\"",
        None,
    );
    let top = site.publish("top", "1.0.0", "requires.parent = \"1\"\nsources.parent.from = \"deep/parent.zip\"", None);
    for source in [top, site.file("top.zip").display().to_string()] {
        let operator = Sandbox::new();
        operator.typehop(&format!("plugin install {source}")).succeeds().prints(&["installed base 1.2.0"]);
        assert_eq!(in_use(&operator), ["base 1.2.0 ok", "parent 1.0.0 ok", "top 1.0.0 ok"]);
        assert!(!operator.typehop(&format!("plugin install {source}")).succeeds().stdout.contains("parent"));
    }
}

#[test]
fn a_source_must_give_what_was_required_and_be_as_sure_as_what_requires_it() {
    let site = Site::new();
    let operator = site.operator(&["ann"]);
    site.publish("base", "1.0.0", "", None);
    site.publish("other", "1.0.0", "", None);
    let install = |versions: &str, source: &str| {
        let top = format!("requires.base = \"{versions}\"\nsources.base = {{ {source} }}");
        operator.typehop(&format!("plugin install {}", site.publish("top", "1.0.0", &top, Some("ann"))))
    };
    let pinned = |sha256: String| format!("from = \"base.zip\", sha256 = \"{sha256}\"");
    install("1", "from = \"other.zip\"").exits(1).says(&["`top` requires `base`", "is the plugin `other`"]);
    install("2", "from = \"base.zip\"").exits(1).says(&["has version 1.0.0, and not ^2"]);
    install("1", "from = \"base.zip\"").exits(1).says(&["is not signed, and `[sources]` gives no sha256"]);
    install("1", &pinned(site.sha256("other.zip"))).exits(1).says(&["checksum mismatch"]);
    install("1", &format!("from = \"file://{}\"", site.file("base.zip").display())).exits(2).says(&["not valid"]);
    assert_eq!(in_use(&operator), NOTHING);
    install("1", &pinned(site.sha256("base.zip"))).succeeds();
    operator.write("slip/plugin.toml", "id = \"slip\"\nrequires.base = \"1\"\nsources.bsae.from = \"base.zip\"");
    operator.typehop("plugin install slip").exits(1).says(&["`bsae`, which is not in `requires`"]);
}

#[test]
fn a_coordinate_is_signed_upgraded_and_synced_through_its_own_repository() {
    let site = Site::new();
    let operator = site.operator(&["ann"]);
    let release = |version: &str| {
        site.publish_as(&format!("g/house/{version}/house-{version}.zip"), "house", version, "", Some("ann"));
        let versions = format!("<version>1.0.0</version><version>{version}</version><version>3.0.0-beta</version>");
        let metadata = format!("<metadata><versioning><versions>{versions}</versions></versioning></metadata>");
        fs::write(site.file("g/house/maven-metadata.xml"), metadata).unwrap();
    };
    release("1.0.0");
    let repository = format!("--repo {}", site.url(""));
    let both = operator.typehop(&format!("plugin install g:house:1.0.0 g:shed:1 {repository}")).exits(2);
    both.says(&["g:house:zip:1.0.0", "g:shed:zip:1", "--accept-license"]);
    let install = format!("plugin install g:house:[1,2) {repository} --accept-license");
    operator.typehop(&install).succeeds().prints(&["installed house 1.0.0, signed by"]);

    release("1.1.0");
    let outdated = operator.typehop("plugin outdated --json").succeeds().json();
    assert_eq!(rows(&outdated, &["id", "version", "newest_version"]), ["house 1.0.0 1.1.0"]);
    operator.typehop("plugin upgrade").exits(2).says(&["--accept-license"]);
    operator.typehop("plugin upgrade --accept-license").succeeds().prints(&["1.1.0, in place of 1.0.0"]);
    let other = site.operator(&["ann"]);
    let lock = operator.home().join("plugins.lock");
    other.typehop(&format!("plugin sync --lock {} --accept-license", lock.display())).succeeds();
    assert_eq!(in_use(&other), ["house 1.1.0 ok"]);

    // An old archive, with its good signature, under a new version's name.
    release("1.2.0");
    site.publish_as("g/house/1.2.0/house-1.2.0.zip", "house", "1.0.0", "", Some("ann"));
    operator.typehop("plugin upgrade --accept-license").exits(1).says(&["holds version 1.0.0"]);
}

/// Two plugins that work only in the same version.
fn publish_pair(site: &Site, major: u8) -> String {
    let version = format!("{major}.0.0");
    let child = site.publish("child", &version, &format!("requires.parent = \"{major}\"\n{CHILD}"), None);
    format!("plugin install {child} {}", site.publish("parent", &version, PARENT, None))
}

#[track_caller]
fn version_of_pair(operator: &Sandbox) -> u8 {
    let found = in_use(operator);
    let major = [1, 2].into_iter().find(|it| found == [format!("child {it}.0.0 ok"), format!("parent {it}.0.0 ok")]);
    operator.typehop("plugin verify").succeeds();
    assert_eq!(operator.written("child", "JSON"), "JSONB");
    major.unwrap_or_else(|| panic!("{found:?}"))
}

#[test]
fn an_install_that_is_killed_in_a_download_leaves_the_old_versions() {
    let (site, operator) = (Site::new(), Sandbox::new());
    operator.typehop(&publish_pair(&site, 1)).succeeds();
    let (stalled, has_stalled) = mpsc::channel();
    let stalling = Site::answering(move |request| match request.target.as_str() {
        "/parent.zip" => stalled.send(()).map_or(Reply::Cut, |()| Reply::Stall),
        _ => Reply::File,
    });
    let install = publish_pair(&stalling, 2);
    let mut running = operator.command(&Vec::from_iter(install.split(' '))).spawn().unwrap();
    has_stalled.recv().unwrap();
    running.kill().unwrap();
    running.wait().unwrap();
    assert_eq!(version_of_pair(&operator), 1);
}

#[test]
fn an_install_that_is_killed_as_it_writes_leaves_all_old_or_all_new() {
    let (old, new) = (Site::new(), Site::new());
    let (old, new, _sites) = (publish_pair(&old, 1), publish_pair(&new, 2), [old, new]);
    for (hidden, delay) in [(".staging", 0), (".staging", 5), (".incoming", 0), (".incoming", 1), (".incoming", 3)] {
        let operator = Sandbox::new();
        operator.typehop(&old).succeeds();
        let mut install = operator.command(&Vec::from_iter(new.split(' ')));
        let mut running = install.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let has_begun = || {
            let mut entries = fs::read_dir(operator.home().join("plugins")).unwrap().flatten();
            entries.any(|entry| entry.file_name().to_string_lossy().starts_with(hidden))
        };
        while !has_begun() && running.try_wait().unwrap().is_none() {
            thread::yield_now();
        }
        thread::sleep(Duration::from_millis(delay));
        running.kill().unwrap();
        running.wait().unwrap();
        version_of_pair(&operator);
        operator.typehop(&new).succeeds();
        assert_eq!(version_of_pair(&operator), 2);
    }
}

/// What a kill leaves between the moves of two plugins, an instant too short to aim at.
#[test]
fn plugins_that_are_half_moved_count_as_installed_and_the_next_change_finishes_the_move() {
    let (old, new, finished) = (Site::new(), Site::new(), Sandbox::new());
    let install_old = publish_pair(&old, 1);
    finished.typehop(&publish_pair(&new, 2)).succeeds();
    let states = |operator: &Sandbox| rows(&operator.typehop("plugin verify --json").succeeds().json(), &["status"]);
    for command in ["plugin enable child", "plugin sync", "plugin upgrade"] {
        let operator = Sandbox::new();
        operator.typehop(&install_old).succeeds();
        for (from, to) in [
            ("plugins/child/plugin.toml", "child/plugin.toml"),
            ("plugins/child/plugin.toml", ".incoming-1/child/plugin.toml"),
            ("plugins/parent/plugin.toml", ".incoming-1/parent/plugin.toml"),
            ("plugins/parent/plugin.toml", ".staging-left/plugin.toml"),
            ("plugins.lock", ".incoming-1/plugins.lock"),
        ] {
            operator.write(format!("home/plugins/{to}"), fs::read(finished.home().join(from)).unwrap());
        }
        assert_eq!(version_of_pair(&operator), 2);
        assert_eq!(states(&operator), ["pending", "pending"]);
        operator.typehop("plugin verify").says(&["an install is pending", "plugin sync"]);

        operator.typehop(command).succeeds().says(&["finished an install"]);
        assert!(
            [".incoming-1", ".staging-left"].iter().all(|left| !operator.home().join("plugins").join(left).exists())
        );
        let [lock, expected] =
            [&operator, &finished].map(|it| fs::read_to_string(it.home().join("plugins.lock")).unwrap());
        assert_eq!(lock, expected);
        assert_eq!(states(&operator), ["ok", "ok"]);
        assert_eq!(version_of_pair(&operator), 2);
    }
}
