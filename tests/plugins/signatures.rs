//! Keys, trust and signatures, with the real `minisign` on the other side.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use typehop_test_support::{Outcome, Sandbox, plugins};

use crate::site::{NOTHING, Site, in_use, rows};
use crate::support::Typehop;

fn minisign(sandbox: &Sandbox, arguments: &str, input: &str) -> Outcome {
    let mut command = Command::new("minisign");
    command.args(arguments.split(' ')).current_dir(sandbox.path(""));
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = child.expect("minisign is installed by scripts/test");
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap().into()
}

#[test]
fn keys_and_signatures_go_both_ways_between_typehop_and_minisign() {
    let sandbox = Sandbox::new();
    sandbox.write("house/plugin.toml", "id = \"house\"");
    sandbox.typehop("plugin key new ours").succeeds().says(&["has no password"]);
    minisign(&sandbox, "-G -W -p theirs.pub -s theirs.key", "").succeeds();
    for key in ["ours", "theirs"] {
        let trusted = sandbox.typehop(&format!("plugin key trust {key}.pub --json")).succeeds().json();
        let id = trusted["id"].as_str().unwrap();
        assert!(fs::read_to_string(sandbox.path(format!("{key}.pub"))).unwrap().contains(id.trim_start_matches('0')));
        sandbox.typehop(&format!("plugin pack house --out house.zip --sign {key}.key")).succeeds().prints(&[id]);
        minisign(&sandbox, &format!("-V -H -p {key}.pub -m house.zip"), "").succeeds().prints(&["plugin house 0.0.0"]);
        for format in ["", " -l"] {
            minisign(&sandbox, &format!("-S -s {key}.key -m house.zip{format}"), "").succeeds();
            sandbox.typehop("plugin install house.zip").succeeds().prints(&[&format!("signed by {id} ({key})")]);
            sandbox.typehop("plugin remove house").succeeds();
        }
    }
}

#[test]
fn an_encrypted_key_needs_its_password() {
    let mut sandbox = Sandbox::new();
    sandbox.write("house/plugin.toml", "id = \"house\"");
    let with_password = |sandbox: &Sandbox, password: &str, command: &str| -> Outcome {
        let mut command = sandbox.command(&Vec::from_iter(command.split(' ')));
        command.env("TYPEHOP_KEY_PASSWORD", password).output().unwrap().into()
    };
    assert_eq!(with_password(&sandbox, "sesame", "plugin key new ann --json").succeeds().json()["encrypted"], true);
    let pack = "plugin pack house --out house.zip --sign ann.key";
    sandbox.typehop(pack).exits(2).says(&["is encrypted", "TYPEHOP_KEY_PASSWORD"]);
    with_password(&sandbox, "barley", pack).exits(1).says(&["Wrong password"]);
    assert!(!sandbox.path("house.zip").exists());
    sandbox.set("TYPEHOP_KEY_PASSWORD", "sesame").typehop(pack).succeeds();
    minisign(&sandbox, "-S -s ann.key -m house.zip", "sesame\n").succeeds();
    minisign(&sandbox, "-V -p ann.pub -m house.zip", "").succeeds();
}

#[test]
fn a_secret_key_is_private_and_is_never_written_over_or_taken_for_a_public_one() {
    let sandbox = Sandbox::new();
    sandbox.write("house/plugin.toml", "id = \"house\"");
    sandbox.typehop("plugin key new ann").succeeds();
    let secret = fs::read_to_string(sandbox.path("ann.key")).unwrap();
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&sandbox.path("ann.key").metadata().unwrap()) & 0o777, 0o600);
    sandbox.typehop("plugin key new ann.key").exits(2).says(&["exists already"]);
    sandbox.typehop("plugin pack house --sign ann.key --out ann.key").exits(2).says(&["written over"]);
    sandbox.typehop("plugin pack house --sign ann.pub").exits(2).says(&["is not a minisign secret key"]);
    let line = secret.lines().nth(1).unwrap();
    for key in ["ann.key", line] {
        assert!(!sandbox.typehop(&format!("plugin key trust {key}")).exits(2).stderr.contains(line));
    }
    assert_eq!(fs::read_to_string(sandbox.path("ann.key")).unwrap(), secret);
}

#[test]
fn no_library_is_loaded_before_its_signature_is_found_good() {
    let site = Site::new();
    let operator = site.operator(&["ann"]);
    plugins::install("tests/fixtures/faulty", &site.author.path(""));
    let sign = |key: &str| {
        let pack = format!("plugin pack faulty --out site/faulty.zip --sign {}", site.key(key, "key"));
        site.author.typehop(&pack).succeeds();
        fs::read_to_string(site.file("faulty.zip.minisig")).unwrap()
    };
    let (strangers, good) = (sign("eve"), sign("ann"));
    site.publish("other", "1.0.0", "", Some("ann"));
    let of_another_file = fs::read_to_string(site.file("other.zip.minisig")).unwrap();
    let install = format!("-v plugin install {} --require-signature", site.url("faulty.zip"));
    for (signature, why) in [
        (strangers, "which you do not trust"),
        (of_another_file, "does not match its signature"),
        (good.replace("plugin faulty", "plugin better"), "does not match its signature"),
        (good[..good.len() / 2].into(), "its signature cannot be read"),
        (String::new(), "its signature cannot be read"),
        ("<html>Not here</html>".into(), "is not signed"),
    ] {
        fs::write(site.file("faulty.zip.minisig"), signature).unwrap();
        let refused = operator.typehop(&install).exits(1).says(&[why]);
        assert!(!refused.stderr.contains("loading plugin"), "{}", refused.stderr);
    }
    assert_eq!(in_use(&operator), NOTHING);
    fs::write(site.file("faulty.zip.minisig"), good.replace('\n', "\r\n")).unwrap();
    operator.typehop(&install).succeeds().says(&["loading plugin `faulty`"]);
}

#[test]
fn a_signed_plugin_keeps_its_signer_unless_the_change_is_allowed() {
    let site = Site::new();
    let operator = site.operator(&["ann", "bob"]);
    let url = site.publish("house", "1.0.0", "", Some("ann"));
    operator.typehop(&format!("plugin install {url}")).succeeds();
    for (key, why) in [(None, "is not signed"), (Some("bob"), "is signed with")] {
        site.publish("house", "2.0.0", "", key);
        for command in ["plugin upgrade".into(), format!("plugin install {url}")] {
            operator.typehop(&command).exits(1).says(&["was installed under the key", why, "--allow-signer-change"]);
        }
    }
    let folder = site.author.path("house");
    operator.typehop(&format!("plugin install {}", folder.display())).exits(1).says(&["is not signed"]);
    assert_eq!(in_use(&operator), ["house 1.0.0 ok"]);
    operator.typehop("plugin upgrade --allow-signer-change").succeeds().prints(&["(bob)"]).says(&["under the key"]);
    site.publish("house", "3.0.0", "", Some("bob"));
    operator.typehop("plugin upgrade").succeeds().prints(&["installed house 3.0.0, in place of 2.0.0, signed by"]);
}

#[test]
fn a_withdrawn_key_installs_nothing_more_and_its_plugins_fail_verification() {
    let site = Site::new();
    let operator = site.operator(&["ann", "bob", "ann"]);
    let install = format!("plugin install {}", site.publish("house", "1.0.0", "", Some("ann")));
    operator.typehop(&install).succeeds();
    let keys = operator.typehop("plugin key list --json").succeeds().json();
    assert_eq!(rows(&keys, &["name"]), ["ann", "bob"]);
    assert_eq!(keys[0]["plugins"][0], "house");
    operator.typehop("plugin key withdraw eve").exits(1).says(&["no trusted key is called `eve`"]);
    operator.typehop(&format!("plugin key withdraw {}", keys[1]["id"].as_str().unwrap().to_lowercase())).succeeds();
    operator.typehop("plugin key withdraw ann").succeeds().says(&["`house` was signed with it"]);
    operator.typehop(&install).exits(1).says(&["which you do not trust"]);
    operator.typehop("plugin verify").exits(4).prints(&["untrusted"]);
    operator.typehop("plugin show house").succeeds().prints(&["which you do not trust"]);
    operator.typehop(&format!("plugin key trust {} --name again", keys[0]["key"].as_str().unwrap())).succeeds();
    operator.typehop("plugin verify").succeeds();
}
