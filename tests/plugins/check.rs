//! `plugin check` with no server: each check passes on sound plugins, and fails on one made to fail it.

use typehop_test_support::{Sandbox, plugins};

use crate::support::{Typehop, drop_in_faulty, faulty, json_as};

const DIALECT: &str = "[[dialect]]\nid = \"MINE\"\nextends = \"POSTGRESQL\"\n";

/// The problems, each as `check: message`.
fn problems(manifest: &str, cases: &str) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.write("mine/plugin.toml", format!("id = \"mine\"\n{manifest}"));
    sandbox.write("mine/cases.toml", cases);
    let outcome = sandbox.typehop("plugin check mine");
    let problems: Vec<String> = outcome.stdout.lines().skip(1).map(|line| line.trim().into()).collect();
    outcome.exits(i32::from(!problems.is_empty()));
    problems
}

#[track_caller]
fn assert_only(problems: &[String], check: &str, part: &str) {
    assert!(problems.iter().any(|problem| problem.contains(part)), "no `{part}` in {problems:#?}");
    assert!(problems.iter().all(|problem| problem.starts_with(check)), "not only `{check}` in {problems:#?}");
}

#[test]
fn every_bundled_and_example_plugin_passes() {
    let sandbox = Sandbox::new();
    for example in ["acme", "geometry", "postgis"] {
        plugins::install(format!("examples/plugins/{example}"), &sandbox.home().join("plugins"));
    }
    sandbox.typehop("plugin check").succeeds().prints(&["acme: ok", "postgis: ok", "postgresql: ok", "uuid: ok"]);
}

#[test]
fn each_check_finds_its_fault() {
    let own = |rest: &str| format!("{DIALECT}{rest}");
    let native = |keys: &str| own(&format!("native = [{{ name = \"ODD\", on_request = true, {keys} }}]"));
    for (manifest, check, part) in [
        (own("without = [\"JSNB\"]"), "manifest", "did you mean `JSONB`"),
        (own("write = [{ from_group = \"bigint_as_decimel\", as = \"TEXT\" }]"), "manifest", "`bigint_as_decimal`"),
        (own("write = [{ type = \"Strng\", as = \"TEXT\" }]"), "manifest", "did you mean `String`"),
        (json_as("JSON").replace("postgresql", "postgersql"), "manifest", "unknown dialect `postgersql`"),
        (format!("aliases = {{ my = \"YOURS\" }}\n{DIALECT}"), "manifest", "does not provide"),
        (format!("requires = {{ absent = \"1\" }}\n{DIALECT}"), "manifest", "not installed"),
        (own("[[driver]]\nid = \"mine\"\nsame_as = \"nothing\""), "manifest", "which is no driver"),
        (format!("aliases = {{ pg = \"MINE\" }}\n{DIALECT}"), "manifest", "`pg` is taken by plugin `postgresql`"),
        (own("[[value_type]]\nname = \"uuid\""), "manifest", "`uuid` is taken by plugin `uuid`"),
        (own("write = [{ from = \"mysq\", as = \"TEXT\" }]"), "manifest", "unknown dialect `mysq`"),
        (own("write = [{ from = \"pg\", as = \"TEXT\" }]"), "manifest", "write `POSTGRESQL`"),
        (native("domain = { kind = \"text\", max = 9 }"), "ignored", "`max` means nothing in a domain of kind text"),
        (native("domain = { kind = \"array\", element = { kind = \"uuid\", bits = 9 } }"), "ignored", "`bits`"),
        (native("domain.kind = \"text\", max = 9"), "ignored", "it takes no size"),
        (native("domain.kind = \"text\", size = \"digits\""), "ignored", "`size` changes nothing"),
        (native("domain.kind = \"text\", size = \"length\", size_required = true"), "ignored", "needs `max`"),
        (native("domain.kind = \"text\", since = \"new\""), "ignored", "not a version"),
        (own("read = [{ length = { min = 9, max = 1 }, as = \"String\" }]"), "ignored", "never answers"),
        (own("write = [{ type = \"JSON\", as = \"TEXT\", refuse = \"no\" }]"), "ignored", "never written"),
        (own("bind = [{ with.write_sql = \"upper(value)\" }]"), "ignored", "leaves the value out"),
        (own("without = [\"*\"]\nnative = [{ name = \"INT\", domain.kind = \"integer\" }]"), "writable", "String"),
        (own("write = [{ type = \"JSON\", as = \"JSNB\" }]"), "listed", "JSON is written as JSNB"),
        (json_as("JSNB"), "listed", "POSTGRESQL: JSON is written as JSNB"),
        (own("write = [{ type = \"JSON\", attributes.OLD = \"Y\", as = \"JSNB\" }]"), "listed", "gives JSNB"),
        (own("read = [{ native = \"BIGINT\", as = \"Boolean\" }]"), "stable", "read as Boolean"),
        (
            "[rules]\ndialects = [\"postgresql\"]\nwrite = [{ type = \"UUID\", as = \"TEXT\" }, \
             { type = \"String\", length.min = 9999999, as = \"VARCHAR\" }]"
                .into(),
            "stable",
            "UUID is written as TEXT",
        ),
        (
            own(
                "write = [{ type = \"String\", as = \"TEXT\" }, { type = \"string\", length.max = 9, as = \"VARCHAR(9)\" }]",
            ),
            "hidden",
            "`write string as VARCHAR(9)` never answers",
        ),
        (
            own("read = [{ native = [\"XML\", \"BOX\"], as = \"String\" }, { native = \"xml\", as = \"String\" }]"),
            "hidden",
            "`read xml as String` never answers",
        ),
    ] {
        assert_only(&problems(&manifest, ""), check, part);
    }
}

#[test]
fn a_rule_that_can_answer_is_not_called_hidden() {
    for rules in [
        "{ type = \"JSON\", as = \"JSONB\" }, { type = \"JSON\", as = \"TEXT\" }",
        "{ type = \"String\", length = { min = 1, max = 9 }, as = \"VARCHAR(9)\" }, { type = \"String\", as = \"TEXT\" }",
        "{ type = \"UUID\", options.old = \"1\", as = \"TEXT\" }, { type = \"UUID\", as = \"UUID\" }",
    ] {
        assert_eq!(problems(&format!("{DIALECT}write = [{rules}]"), ""), [""; 0]);
    }
}

#[test]
fn a_case_that_fails_is_named_by_its_line() {
    let case = |rest: &str| format!("\u{feff}\r\n[[case]]\r\nop = \"read\"\r\ndialect = \"mine\"\r\n{rest}");
    for passing in
        ["column_type = \"TEXT\"\nexpect.type = \"String\"", "column_type = \"TEXTT\"\nexpect.error = \"unknown\""]
    {
        assert_eq!(problems(DIALECT, &case(passing)), [""; 0]);
    }
    for (rest, part) in [
        ("column_type = \"TEXT\"\nexpect.type = \"Date\"", "line 2: type is \"String\", not \"Date\""),
        ("column_type = \"TEXT\"\nexpect.facets.kind = \"json\"", "facets.kind is \"text\""),
        ("column_type = \"TEXT\"\nexpect.tipe = \"String\"", "tipe is null"),
        ("column_type = \"TEXT\"\nexpect.error = \"unknown\"", "error is null"),
        ("column_type = \"TEXT\"\nexpect = {}", "expects nothing"),
        ("colum_type = \"TEXT\"\nexpect.type = \"String\"", "unknown field `colum_type`"),
        ("[[cases]]", "line 5"),
    ] {
        assert_only(&problems(DIALECT, &case(rest)), "cases", part);
    }
    assert_only(&problems(DIALECT, "format = 2\n[[trial]]"), "cases", "upgrade typehop");
}

#[test]
fn a_library_must_agree_with_its_manifest_and_not_panic() {
    let sandbox = Sandbox::new();
    drop_in_faulty(&sandbox, &faulty("panic in a rule"));
    sandbox.typehop("plugin check faulty").exits(1).prints(&["writable: FAULTY_HEIR: String cannot", "on request"]);
    sandbox.drop_in("faulty", "api = \"1\"\nlibrary = \"faulty\"\ndialects = [\"FAULTY\"]");
    let report = sandbox.typehop("plugin check faulty --json").exits(1).json();
    assert_eq!(report["plugins"][0]["problems"][0]["check"], "manifest");
}

#[test]
fn what_is_no_plugin_is_named() {
    let sandbox = Sandbox::new();
    sandbox.typehop("plugin check redshfit").exits(1).says(&["did you mean `redshift`"]);
    sandbox.typehop("plugin check ./nowhere").exits(2).says(&["has no plugin.toml"]);
    sandbox.write("saved/plugin.toml.txt", "");
    sandbox.typehop("plugin check saved").exits(2).says(&["has no plugin.toml"]);
    sandbox.write("plugin.toml", "id = \"here\"\n[rules]\ndialect = []");
    sandbox.typehop("plugin check").exits(1).says(&["line 3", "did you mean `dialects`"]);
}

#[test]
fn each_kind_of_toml_scaffold_passes_on_any_parent() {
    let sandbox = Sandbox::new();
    for parent in ["postgres", "mysql", "sqlite", "oracle", "generic"] {
        for kind in ["dialect", "rules", "value-type"] {
            sandbox.typehop(&format!("plugin new {parent}-{kind} --toml --kind {kind} --extends {parent}")).succeeds();
            sandbox.typehop(&format!("plugin check {parent}-{kind}")).succeeds();
        }
    }
}

#[test]
fn new_overwrites_nothing_and_refuses_a_name_that_cannot_work() {
    let sandbox = Sandbox::new();
    let licence = sandbox.write("mine/LICENSE", "my own");
    sandbox.typehop("plugin new mine --toml").exits(2).says(&["already has a LICENSE"]);
    assert_eq!(std::fs::read_to_string(licence).unwrap(), "my own");
    sandbox.typehop("plugin new my.db --toml").exits(2).says(&["cannot be a plugin's id"]);
    sandbox.typehop("plugin new mariadb --toml").exits(2).says(&["taken by plugin `mysql`"]);
    sandbox.typehop("plugin new other --toml --extends postgersql").exits(3).says(&["did you mean"]);
    sandbox.typehop("plugin new other --api-path nowhere").exits(2).says(&["--api-git"]);
    assert!(!sandbox.path("mine/plugin.toml").exists() && !sandbox.path("other").exists());
}
