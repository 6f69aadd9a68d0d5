use std::fs;

use typehop_test_support::{Database, Sandbox, Sqlite};

use crate::{fixture, print, print_from};

#[test]
fn a_fault_is_located_and_nothing_is_loaded() {
    let deep = format!("{{\"a\":1}}\n{{\"a\":{}{}}}\n", "[".repeat(100_000), "]".repeat(100_000));
    let wide = format!("{}\n", "a,".repeat(20_000));
    let many_keys: String = (0..20_000).map(|key| format!("{{\"{key}\":1}}\n")).collect();
    let database = Sqlite::new();
    for (name, content, place, cause) in [
        ("t.csv", "a,b\n1,2\n3\n", "line 3", "1 field, but the header has 2"),
        ("t.csv", "a,b\r\n\"x\r\ny\",2\r\n3,4,5\r\n", "line 4", "3 fields"),
        ("t.csv", "a,b\n1,\"cut short\n", "line 2", "field 2 opens a quote"),
        ("t.csv", "a,b\n\"x\" y,2\n", "line 2", "field 1 opens a quote"),
        ("t.csv", "", "line 1", "empty"),
        ("t.csv", "\n \n", "line 1", "empty"),
        ("t.csv", &wide, "line 1", "limit of 16384"),
        ("t.csv", "item;price, EUR\nx;1,5\n", "line 1", "both `,` and `;` split"),
        ("t.json", "[\n  {\"a\": 1},\n  2\n]\n", "line 3", "an object"),
        ("t.jsonl", "", "line 1", "empty"),
        ("t.jsonl", "{\"a\":1}\n{\"a\":tru}\n", "line 2", "bad JSON"),
        ("t.jsonl", "{\"a\":1}\n{\"a\":\"cut", "line 2", "does not end"),
        ("t.jsonl", "{\"a\":1}\n[{\"a\":1}]\n", "line 2", "not a JSON object"),
        ("t.jsonl", "{\"a\":1,\"a\":2}\n", "line 1", "`a` appears twice"),
        ("t.jsonl", "{\"a\":\"ok\"}\n{\"a\":\"\\ud800\"}\n", "line 2", "surrogate"),
        ("t.jsonl", &deep, "line 2", "limit of 128"),
        ("t.jsonl", &many_keys, "line 16385", "limit of 16384"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(name, content);
        sandbox.run(&["copy", name, database.url()]).exits(1).says(&[&format!("{name}, {place}"), cause, "hint:"]);
        assert!(database.tables().is_empty(), "{cause}");
    }
}

#[test]
fn an_endless_line_is_refused() {
    print("t.jsonl", vec![b' '; 65 << 20], &[]).exits(1).says(&["line 1", "limit of 64 MiB"]);
}

#[test]
fn a_gzip_file_that_is_cut_short_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", (0..5000).map(|row| format!("r{row}\n")).collect::<String>());
    sandbox.run(&["copy", "t.csv", "t.csv.gz"]).succeeds();
    let whole = fs::read(sandbox.path("t.csv.gz")).unwrap();
    let outcome = print("t.csv.gz", &whole[..whole.len() / 2], &[]).exits(1).says(&["t.csv.gz, line", "cut short"]);
    assert_eq!(outcome.stdout, "");
}

#[test]
fn a_damaged_columnar_file_is_an_error_and_never_a_panic() {
    let mut chance = fastrand::Rng::with_seed(8);
    for name in ["types.parquet", "types.orc"] {
        let whole = fs::read(fixture(name)).unwrap();
        print(name, "", &[]).exits(1).says(&[name, "empty"]);
        print(name, &whole[..whole.len() - 20], &[]).exits(1).says(&[name, "cut short"]);
        for _ in 0..30 {
            let (mut damaged, at) = (whole.clone(), chance.usize(..whole.len()));
            damaged[at] = chance.u8(..);
            let outcome = print(name, damaged, &[]);
            assert!(
                matches!(outcome.code, Some(0..=4)) && !outcome.stderr.contains("panicked"),
                "byte {at}: {outcome:?}"
            );
        }
    }
}

#[test]
fn a_parquet_page_that_fails_its_checksum_is_refused() {
    let mut bytes = fs::read(fixture("checksum.parquet")).unwrap();
    assert_eq!(print("t.parquet", &bytes, &[]).succeeds().stdout, "{\"word\":\"intact\"}\n");
    let at = bytes.windows(6).position(|window| window == b"intact").unwrap();
    bytes[at] = b'I';
    assert_eq!(print("t.parquet", &bytes, &[]).exits(1).says(&["t.parquet", "checksum"]).stdout, "");
}

#[cfg(unix)]
#[test]
fn what_is_not_a_plain_file_is_never_replaced() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", "a\n1\n");
    assert!(std::process::Command::new("mkfifo").arg(sandbox.path("pipe.csv")).status().unwrap().success());
    sandbox.run(&["copy", "in.csv", "pipe.csv", "--mode", "replace"]).exits(2).says(&["not a plain file", "`-`"]);
    assert!(!sandbox.path("pipe.csv").is_file());
}

#[test]
fn a_failed_copy_leaves_the_old_file_and_no_other() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", format!("n\n{}x\n", "1\n".repeat(20_000)));
    for target in ["out/t.csv", "out/t.parquet", "out/t.orc"] {
        let old = sandbox.write(target, "old");
        sandbox.run(&["copy", "in.csv", target]).exits(4).says(&["--mode replace"]);
        sandbox.run(&["copy", "in.csv", target, "--infer", "first", "--mode", "replace"]).exits(4);
        assert_eq!(fs::read_to_string(old).unwrap(), "old");
    }
    assert_eq!(fs::read_dir(sandbox.path("out")).unwrap().count(), 3);
}

#[test]
fn a_name_that_says_no_format_is_not_guessed_at() {
    print("t.dbf", "a\n1\n", &[]).exits(2).says(&["--source-format"]);
    print("t.dbf", "a\n1\n", &["--source-format", "csv"]).succeeds().prints(&["{\"a\":1}"]);
}

#[test]
fn an_option_that_would_do_nothing_is_refused() {
    print("t.jsonl", r#"{"a":"n/a"}"#, &["--null", "n/a"]).exits(2).says(&["--null does not apply to JSONL"]);
    print("t.csv", "a\n1\n", &["--target-delimiter", ";"]).exits(2).says(&["--target-delimiter does not apply"]);
    print_from(&Sandbox::new(), &fixture("types.orc"), &["--read-as", "id=text"]).exits(2).says(&["--column-type"]);
}
