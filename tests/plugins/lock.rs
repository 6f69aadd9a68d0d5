//! The lock file, and the commands that use it.

use std::fs;

use serde_json::json;
use typehop_test_support::{Sandbox, plugins};

use crate::site::{NOTHING, Site, in_use, rows};
use crate::support::{Running, Typehop, faulty, json_as, library_name};

fn verified(operator: &Sandbox, exit: i32) -> Vec<String> {
    rows(&operator.typehop("plugin verify --json").exits(exit).json(), &["id", "status"])
}

#[test]
fn verify_finds_each_difference_and_sync_mends_it() {
    let (site, operator) = (Site::new(), Sandbox::new());
    site.author.write("gutted/LICENSE", "Use it.");
    let urls = ["added", "edited", "gone", "gutted", "whole"].map(|id| site.publish(id, "1.0.0", "", None));
    operator.typehop(&format!("plugin install {}", urls.join(" "))).succeeds();
    let shown = operator.typehop("plugin show whole --json").succeeds().json();
    assert_eq!([&shown["origin"], &shown["sha256"], &shown["state"]], [&urls[4], &site.sha256("whole.zip"), "ok"]);

    operator.write("home/plugins/added/libextra.so", "");
    operator.drop_in("edited", &json_as("JSON"));
    fs::remove_dir_all(operator.home().join("plugins/gone")).unwrap();
    fs::remove_file(operator.home().join("plugins/gutted/plugin.toml")).unwrap();
    assert_eq!(
        verified(&operator, 4),
        ["added changed", "edited changed", "gone missing", "gutted missing", "whole ok"]
    );
    assert_eq!(operator.typehop("plugin verify added --json").exits(4).json()[0]["files"], json!(["libextra.so"]));
    operator.typehop("plugin verify WHOLE").succeeds();
    operator.typehop("plugin verify hole").exits(1).says(&["did you mean `whole`"]);
    operator.typehop("plugin show edited").succeeds().prints(&["changed since the install"]);

    operator.typehop("plugin remove gone").succeeds();
    operator.typehop("plugin sync").succeeds().prints(&["whole 1.0.0 is unchanged"]);
    assert_eq!(verified(&operator, 0), ["added ok", "edited ok", "gutted ok", "whole ok"]);
    assert_eq!(site.server.count("whole.zip"), 1);
}

#[test]
fn a_changed_library_is_not_loaded_unless_it_came_from_a_folder() {
    let operator = Sandbox::new();
    let built = plugins::install("tests/fixtures/faulty", &operator.path("")).join(library_name("faulty"));
    let installed = operator.home().join("plugins/faulty").join(library_name("faulty"));
    let release = |order: &str| {
        fs::write(&built, faulty(order)).unwrap();
        operator.typehop("plugin pack faulty --out faulty.zip").succeeds();
        operator.typehop("plugin install faulty.zip").succeeds();
    };
    release("7");
    let mut batch = Running::start(&operator, &["type", "batch", "--watch"]);
    let request = json!({"op": "write", "dialect": "faulty_heir", "type": "String"});
    assert_eq!(batch.ask(&request)["column_type"], "VARCHAR(7)");

    fs::write(&installed, faulty("8")).unwrap();
    let refused = operator.typehop("type write --dialect faulty_heir String").exits(1);
    refused.says(&["differs from the lock file", "plugin sync"]);
    assert!(operator.status("faulty").unwrap().contains("differs from the lock file"));
    batch.ask_until(&request, |answer, stderr| {
        assert_eq!(answer["column_type"], "VARCHAR(7)");
        stderr.contains("differs from the lock file")
    });
    operator.typehop("plugin sync").succeeds();
    assert_eq!(operator.written("faulty_heir", "String"), "VARCHAR(7)");

    operator.typehop("plugin install faulty").succeeds();
    fs::write(&installed, faulty("8")).unwrap();
    batch.ask_until(&request, |answer, _| answer["column_type"] == "VARCHAR(8)");
    let loaded = operator.typehop("type write --dialect faulty_heir String").succeeds();
    loaded.prints(&["VARCHAR(8)"]).says(&["has changed since it was installed"]);
    release("9");
    batch.ask_until(&request, |answer, _| answer["column_type"] == "VARCHAR(9)");
}

#[test]
fn sync_offers_to_remove_a_plugin_whose_key_was_withdrawn() {
    let site = Site::new();
    let operator = site.operator(&["ann"]);
    operator.typehop(&format!("plugin install {}", site.publish("house", "1.0.0", "", Some("ann")))).succeeds();
    operator.typehop("plugin key withdraw ann").succeeds();
    operator.typehop("plugin sync").exits(1).says(&["plugin key trust", "`typehop plugin remove house`"]);
    operator.typehop("plugin remove house").succeeds();
    operator.typehop("plugin sync").succeeds();
}

#[test]
fn a_plugin_with_no_record_works_and_is_left_alone() {
    let (site, operator) = (Site::new(), Sandbox::new());
    operator.drop_in("house", &json_as("JSON"));
    assert_eq!(verified(&operator, 0), ["house unrecorded"]);
    operator.typehop("plugin show house").succeeds().prints(&["not recorded"]);
    operator.typehop("plugin outdated").succeeds().says(&["`house` has no recorded origin"]);
    operator.typehop("plugin upgrade house").exits(1).says(&["no recorded origin", "plugin install"]);
    operator.write("empty.lock", "format = 1");
    for command in ["plugin upgrade", "plugin sync", "plugin sync --lock empty.lock"] {
        operator.typehop(command).succeeds();
    }
    assert_eq!(operator.written("postgresql", "JSON"), "JSON");
    operator.typehop(&format!("plugin install {}", site.publish("house", "1.0.0", "", None))).succeeds();
    assert_eq!(verified(&operator, 0), ["house ok"]);
}

#[test]
fn upgrade_follows_each_kind_of_origin_and_brings_what_is_newly_required() {
    let (site, operator) = (Site::new(), Sandbox::new());
    let ids = ["by-file", "by-folder", "by-url", "lost", "pinned"];
    ids.iter().for_each(|id| _ = site.publish(id, "1.9.0", "", None));
    let [file, folder, lost] = [site.file("by-file.zip"), site.author.path("by-folder"), site.file("lost.zip")];
    let sources = format!("{} {} {} {}", file.display(), folder.display(), site.url("by-url.zip"), lost.display());
    operator.typehop(&format!("plugin install {sources}")).succeeds();
    operator
        .typehop(&format!("plugin install {} --sha256 {}", site.url("pinned.zip"), site.sha256("pinned.zip")))
        .succeeds();
    let outdated = || rows(&operator.typehop("plugin outdated --json").succeeds().json(), &["id", "newest_version"]);
    assert_eq!(outdated(), NOTHING);

    ids.iter().for_each(|id| _ = site.publish(id, "1.10.0", "", None));
    site.publish("by-url", "1.10.0", "requires.base = \"1\"\nsources.base.from = \"base.zip\"", None);
    fs::remove_file(lost).unwrap();
    assert_eq!(outdated(), ["by-file 1.10.0", "by-folder 1.10.0", "by-url 1.10.0", "pinned 1.10.0"]);
    operator.typehop("plugin upgrade").exits(1).says(&["`by-url` requires `base`", "(404)"]);
    assert_eq!(in_use(&operator), ids.map(|id| format!("{id} 1.9.0 ok")));

    site.publish("base", "1.0.0", "", None);
    let upgraded =
        operator.typehop("plugin upgrade --json").succeeds().says(&["which is gone", "pinned by its checksum"]);
    let expected = ["by-file 1.10.0", "by-folder 1.10.0", "by-url 1.10.0", "base 1.0.0", "lost 1.9.0", "pinned 1.9.0"];
    assert_eq!(rows(&upgraded.json(), &["id", "version"]), expected);
    operator.typehop("plugin upgrade pinned").succeeds().prints(&["installed pinned 1.10.0, in place of 1.9.0"]);

    site.publish("by-url", "1.0.0", "", None);
    operator.typehop("plugin upgrade by-url").succeeds().prints(&["is unchanged"]).says(&["has no higher version"]);
    site.publish_as("by-url.zip", "intruder", "9.0.0", "", None);
    operator.typehop("plugin upgrade").exits(1).says(&["is the plugin `intruder`, and not `by-url`"]);
}

#[test]
fn sync_gives_another_machine_the_same_set_or_changes_nothing() {
    let site = Site::new();
    let first = site.operator(&["ann"]);
    let signed = site.publish("signed", "1.0.0", "requires.carried = \"1\"", Some("ann"));
    site.publish("carried", "1.0.0", "", None);
    fs::rename(site.file("carried.zip"), first.path("carried.zip")).unwrap();
    first.typehop(&format!("plugin install {signed} carried.zip")).succeeds();
    let lock = fs::read_to_string(first.home().join("plugins.lock")).unwrap();

    let second = Sandbox::new();
    second.typehop(&format!("plugin install {}", site.publish("extra", "1.0.0", "", None))).succeeds();
    second.write("usb/plugins.lock", &lock);
    fs::rename(first.path("carried.zip"), second.path("carried.zip")).unwrap();
    let sync = || second.typehop("plugin sync --lock usb/plugins.lock");
    let distrust = sync().exits(1).says(&["`signed` is signed with the key"]).stderr;
    second.typehop(distrust.split('`').find_map(|quoted| quoted.strip_prefix("typehop ")).unwrap()).succeeds();
    sync().exits(1).says(&["plugin `carried`", "not on this machine", "beside the lock file"]);
    fs::rename(second.path("carried.zip"), second.path("usb/carried.zip")).unwrap();
    site.publish("signed", "1.0.1", "", Some("ann"));
    sync().exits(1).says(&["plugin `signed`", "checksum mismatch"]);
    site.publish("signed", "1.0.0", "requires.carried = \"1\"", None);
    sync().exits(1).says(&["has no signature by the key"]);
    assert_eq!(in_use(&second), ["extra 1.0.0 ok"]);

    site.publish("signed", "1.0.0", "requires.carried = \"1\"", Some("ann"));
    sync().succeeds().prints(&["removed extra 1.0.0"]);
    assert_eq!(in_use(&second), ["carried 1.0.0 ok", "signed 1.0.0 ok"]);
    assert_eq!(fs::read_to_string(second.home().join("plugins.lock")).unwrap(), lock);
}

#[test]
fn a_damaged_or_newer_lock_file_is_refused_and_stops_no_plugin_from_working() {
    let (site, operator) = (Site::new(), Sandbox::new());
    let install = format!("plugin install {}", site.publish("house", "1.0.0", &json_as("JSON"), None));
    operator.typehop(&install).succeeds();
    let lock = fs::read_to_string(operator.home().join("plugins.lock")).unwrap();
    let record = &lock[lock.find("[[plugin]]").unwrap()..];
    for (text, why) in [
        (lock.replace("format = 1", "format = 2"), "upgrade typehop"),
        (String::new(), "`format` is missing"),
        (lock.replace("[plugin", "[plugins"), "unknown key `plugins`"),
        (format!("{lock}\n{record}"), "`house` is listed twice"),
        (lock.replace("\nsha256", "\n#"), "`house` has no sha256"),
        (lock.replace("\"plugin.toml\"", "\"../plugin.toml\""), "outside its folder"),
        (lock.replace("url = \"http", "url = \"ftp"), "URL is not valid"),
    ] {
        operator.write("given.lock", &text);
        operator.typehop("plugin sync --lock given.lock").exits(1).says(&["given.lock", why]);
    }
    operator.typehop("plugin sync --lock absent.lock").exits(1).says(&["there is no lock file"]);
    operator.write("home/plugins.lock", "format = 2");
    operator.typehop(&install).exits(1).says(&["upgrade typehop"]);
    assert_eq!(operator.written("postgresql", "JSON"), "JSON");
}
