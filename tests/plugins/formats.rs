//! What the first release stored of plugins and their drivers still opens.

use std::fs;
use std::path::PathBuf;

use typehop_test_support::{Sandbox, repository};

use crate::support::Typehop;

fn sample(name: &str) -> PathBuf {
    repository().join("tests/fixtures/formats").join(name)
}

#[test]
fn a_manifest_and_an_archive_with_its_cases() {
    let sandbox = Sandbox::new();
    sandbox.write("folder/plugin.toml", fs::read(sample("plugin-1.toml")).unwrap());
    for source in [sandbox.path("folder"), sample("plugin-1.zip")] {
        sandbox.run(&["plugin", "install", source.to_str().unwrap()]).succeeds();
        assert_eq!(sandbox.written("sampledb", "Colour"), "SHADE");
        sandbox.typehop("plugin check sample").succeeds();
    }
    sandbox.typehop("plugin check sample").prints(&["1 case"]);
}

#[test]
fn a_lock_file_the_trusted_keys_and_a_signature() {
    let sandbox = Sandbox::new();
    sandbox.write("home/trusted-keys.toml", fs::read(sample("trusted-keys-1.toml")).unwrap());
    sandbox.write("kit/plugins.lock", fs::read(sample("plugins-1.lock")).unwrap());
    sandbox.write("kit/sample.zip", fs::read(sample("plugin-1.zip")).unwrap());
    sandbox.write("kit/sample.zip.minisig", fs::read(sample("signature-1.minisig")).unwrap());
    sandbox.typehop("plugin sync --lock kit/plugins.lock --offline").succeeds().prints(&["(sample-author)"]);
    assert_eq!(sandbox.written("sampledb", "Colour"), "SHADE");
    assert_eq!(sandbox.typehop("plugin show sample --json").json()["origin"], "https://example.com/sample.zip");
}

#[test]
fn the_mark_of_a_disabled_plugin() {
    let sandbox = Sandbox::new();
    sandbox.write("home/disabled-plugins-1/redshift", "");
    assert_eq!(sandbox.status("redshift").as_deref(), Some("disabled"));
}

#[test]
fn entries_for_the_driver_registry() {
    let mut sandbox = Sandbox::new();
    sandbox.set("TYPEHOP_DRIVERS_FILE", sample("driver-entries-1.toml"));
    let listed = sandbox.typehop("driver list --json").succeeds().json();
    let entry = |id: &str| listed.as_array().unwrap().iter().find(|entry| entry["id"] == id).unwrap();
    assert_eq!([&entry("heir")["class"], &entry("heir")["license_category"]], ["com.sample.Driver", "A"]);
    assert_eq!(entry("by-hand")["class"], "com.sample.ByHand");
}
