//! Plugins in Rust, made and built outside the workspace as a third party would.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use typehop_plugin::API_VERSION;
use typehop_test_support::{Outcome, Sandbox, build_folder, repository};

use crate::support::{Running, Typehop};

/// All share one target folder, so that the API's dependencies are compiled once.
fn sandbox() -> Sandbox {
    let mut sandbox = Sandbox::new();
    let path = env::join_paths([build_folder()].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap())));
    sandbox.set("PATH", path.unwrap()).set("CARGO_NET_OFFLINE", "true");
    sandbox.set("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("outside"));
    sandbox
}

/// Runs a script where, and with the variables that, the sandbox runs typehop.
fn shell(sandbox: &Sandbox, script: &str) -> Outcome {
    shell_command(sandbox, script).output().unwrap().into()
}

fn shell_command(sandbox: &Sandbox, script: &str) -> Command {
    let typehop = sandbox.command(&[]);
    let mut shell = Command::new("sh");
    shell.args(["-ec", script]).current_dir(sandbox.path(""));
    for (name, value) in typehop.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    shell
}

const TUTORIAL_PORT: &str = "8000";

/// What the tutorial leaves running in another terminal.
struct WebServer {
    child: Child,
    port: String,
}

impl WebServer {
    /// On any free port, which its first line gives.
    fn start(sandbox: &Sandbox, command: &str) -> Self {
        let mut shell = shell_command(sandbox, &format!("exec {}", command.replace(TUTORIAL_PORT, "0")));
        let mut child =
            shell.env("PYTHONUNBUFFERED", "1").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let line = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let port = line.split(' ').skip_while(|word| *word != "port").nth(1).unwrap().into();
        Self { child, port }
    }
}

impl Drop for WebServer {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// An `sh` block is run, and a `text` block has lines that it must print, with `…` for any text. Any other block is
/// the file that its first line names.
#[test]
fn the_tutorial_leads_from_an_empty_folder_to_a_signed_plugin_installed_from_a_url() {
    let page = fs::read_to_string(repository().join("docs/plugins.md")).unwrap();
    let tutorial = page.split("\n## ").find(|section| section.starts_with("A dialect in Rust")).unwrap();
    let (sandbox, mut printed, mut server) = (sandbox(), String::new(), None);
    for block in tutorial.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sh", script) if script.contains("http.server") => server = Some(WebServer::start(&sandbox, script)),
            ("sh", script) => {
                let script = script.replace(TUTORIAL_PORT, server.as_ref().map_or("", |server| &server.port));
                // A release build would compile every dependency a second time.
                printed = shell(&sandbox, &script.replace("plugin pack", "plugin pack --profile dev")).succeeds().stdout
            }
            ("text", lines) => {
                for part in lines.split(['\n', '…']) {
                    assert!(printed.contains(part), "no `{part}` in:\n{printed}");
                }
            }
            (_, file) => _ = sandbox.write(file.lines().next().unwrap().trim_start_matches(['/', '#', ' ']), file),
        }
    }
    fs::remove_dir_all(sandbox.path("tiny")).unwrap();
    assert_eq!(sandbox.written("tiny", "JSON"), "JSON");
    let shown = sandbox.typehop("plugin show tiny --json").succeeds().json();
    assert_eq!(shown["origin"], format!("http://127.0.0.1:{}/tiny.zip", server.unwrap().port));
    assert_eq!(shown["signer"]["name"], "tiny-author");
}

#[test]
fn a_new_plugin_has_the_whole_api_and_nothing_of_this_machine() {
    let sandbox = sandbox();
    sandbox.typehop("plugin new fresh").succeeds();
    let files = |folder: &Path| -> Vec<_> {
        let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
        let files = entries.filter(|entry| entry.file_type().is_file());
        files
            .map(|it| (it.path().strip_prefix(folder).unwrap().to_owned(), fs::read_to_string(it.path()).unwrap()))
            .collect()
    };
    assert!(files(&sandbox.path("fresh/api/typehop-plugin/src")) == files(&repository().join("plugin-api/src")));
    for (name, text) in files(&sandbox.path("fresh")) {
        let places = [repository().to_owned(), sandbox.path("")].map(|place| place.display().to_string());
        assert!(!places.iter().any(|place| text.contains(place)) && !name.ends_with("Cargo.lock"), "{name:?}");
    }
}

#[test]
fn update_api_brings_the_copy_and_the_manifest_to_this_version_and_never_back() {
    let sandbox = sandbox();
    sandbox.typehop("plugin new aged").succeeds();
    let stated = "id = \"aged\"\napi = '1' # mine\nlibrary = \"plugin_aged\"\n";
    let manifest = sandbox.write("aged/plugin.toml", stated);
    let stale = sandbox.write("aged/api/typehop-plugin/src/stale.rs", "");
    let copy_of = |version: &str| {
        sandbox.write("aged/api/typehop-plugin/Cargo.toml", format!("[package]\nversion = \"{version}\""));
        sandbox.typehop("plugin update-api aged")
    };
    copy_of("1.99.0").exits(1).says(&["has API 1.99.0", "upgrade typehop"]);
    assert!(stale.exists());
    copy_of("1.0.0").succeeds().prints(&[&format!("wrote API {API_VERSION}"), "in place of 1.0.0"]);
    assert!(!stale.exists() && sandbox.path("aged/api/typehop-plugin/src/lib.rs").exists());
    let minor = API_VERSION.rsplit_once('.').unwrap().0;
    assert_eq!(fs::read_to_string(manifest).unwrap(), stated.replace("'1'", &format!("\"{minor}\"")));

    sandbox.typehop("plugin new declared --toml").succeeds();
    sandbox.write("declared/api/notes.txt", "mine");
    sandbox.typehop("plugin update-api declared").exits(2).says(&["is not a copy of the plugin API"]);
    assert!(sandbox.path("declared/api/notes.txt").exists());
}

#[cfg(unix)]
#[test]
fn the_api_can_come_from_a_checkout_or_from_git() {
    let sandbox = sandbox();
    std::os::unix::fs::symlink(repository(), sandbox.path("sources")).unwrap();
    sandbox.typehop("plugin new near --extends postgresql --api-path sources/plugin-api").succeeds();
    let manifest = |id: &str| fs::read_to_string(sandbox.path(id).join("Cargo.toml")).unwrap();
    assert!(manifest("near").contains("path = \"../") && !sandbox.path("near/api").exists());
    shell(&sandbox, "cd near && cargo test").succeeds().prints(&["test passes_the_checks ... ok"]);
    sandbox.typehop("plugin new far --api-git https://example.com/typehop.git").succeeds();
    assert!(manifest("far").contains("typehop-plugin = { git = \"https://example.com/typehop.git\" }"));
    sandbox.typehop("plugin new lost --api-path home").exits(2).says(&["sources are not at home"]);
}

/// Its first block is the library, and each other is the file that its first line names.
#[test]
fn the_front_page_of_the_api_is_a_whole_plugin() {
    let source = fs::read_to_string(repository().join("plugin-api/src/lib.rs")).unwrap();
    let page: String =
        source.lines().filter_map(|line| Some(format!("{}\n", line.strip_prefix("//!")?.trim()))).collect();
    let (sandbox, sources) = (sandbox(), repository().display().to_string());
    for block in page.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        let name =
            if language.is_empty() { "src/lib.rs" } else { text.lines().next().unwrap().trim_start_matches("# ") };
        sandbox.write(format!("front/{name}"), text.replace("../typehop", &sources));
    }
    sandbox.write("front/Cargo.lock", fs::read(repository().join("Cargo.lock")).unwrap());
    sandbox.typehop("plugin check front").succeeds();
    sandbox.typehop("plugin install front --profile dev").succeeds();
    assert_eq!(sandbox.written("acme", "JSON"), "DOCUMENT");
}

#[test]
fn rule_sets_and_value_types_work_as_they_are_scaffolded_wherever_they_are_moved() {
    let sandbox = sandbox();
    for (id, kind, value_type) in [("4-rules", "rules", "UUID"), ("Colour", "value-type", "colour")] {
        sandbox.typehop(&format!("plugin new first/{id} --kind {kind}")).succeeds();
        fs::rename(sandbox.path("first").join(id), sandbox.path(id)).unwrap();
        let checked = sandbox.typehop(&format!("plugin check {id}")).succeeds();
        assert!(!checked.stderr.contains("warning"), "{}", checked.stderr);
        sandbox.typehop(&format!("plugin install {id} --profile dev")).succeeds();
        assert_eq!(sandbox.written("redshift", value_type), "VARCHAR(40)");
    }
}

#[test]
fn dev_rebuilds_and_keeps_the_last_good_version_through_a_compiler_error() {
    let sandbox = sandbox();
    sandbox.typehop("plugin new edited --extends postgresql").succeeds();
    let source = sandbox.path("edited/src/lib.rs");
    let code = fs::read_to_string(&source).unwrap();
    let edit = |answer: &str| {
        fs::rename(sandbox.write("draft", code.replace("as_type(\"DOCUMENT\")", answer)), &source).unwrap();
    };
    let mut dev = Running::start(&sandbox, &["plugin", "dev", "edited", "--json"]);
    assert_eq!(dev.next_line()["changes"][0]["dialect"], "edited");

    edit("as_tipe(\"TEXT\")");
    assert_eq!(dev.next_line()["loaded"], false);
    assert!(dev.stderr().contains("no method named `as_tipe`"), "{}", dev.stderr());

    edit("as_type(\"TEXT\")");
    let round = dev.next_line();
    assert_eq!([&round["changes"][0]["before"], &round["changes"][0]["after"]], ["DOCUMENT [exact]", "TEXT [text]"]);
    assert_eq!(round["plugins"][0]["problems"][0]["check"], "cases");
}
