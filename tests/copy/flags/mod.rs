//! Every flag against every kind of source and target: it takes effect, or it is refused.
//!
//! A command runs with a flag and without it. All that it prints and writes is compared.

mod cases;
mod ends;

use std::collections::HashMap;
use std::sync::LazyLock;

use cases::{Case, Kind, OF_DDL, OF_SOURCES, OF_TARGETS, TESTED_APART};
use ends::{End, drain_files};
use typehop_test_support::{Database, Outcome, Postgresql, Sandbox};

use crate::with;

const COMMANDS: [&str; 4] = ["copy", "verify", "describe", "ddl"];
const REFUSED: Option<i32> = Some(2);

/// By command, as its help lists them.
static FLAGS: LazyLock<HashMap<&str, Vec<String>>> = LazyLock::new(|| {
    let flags = |command| {
        let help = Sandbox::new().run(&[command, "--help-all"]).succeeds().stdout;
        let lines = help.lines().filter(|line| line.starts_with("      --") || line.starts_with("  -"));
        let flags = lines.filter_map(|line| line.split([' ', '.']).find(|word| word.starts_with("--")));
        (command, flags.map(String::from).collect())
    };
    COMMANDS.map(flags).into()
});

fn has(command: &str, flag: &str) -> bool {
    FLAGS[command].iter().any(|own| own == flag)
}

#[test]
fn every_flag_has_a_case() {
    for command in COMMANDS {
        let more = match command {
            "ddl" => OF_DDL,
            "describe" => &[],
            _ => OF_TARGETS,
        };
        assert!(FLAGS[command].len() > 20);
        for flag in FLAGS[command].iter().filter(|flag| !TESTED_APART.contains(&flag.as_str())) {
            assert!(OF_SOURCES.iter().chain(more).any(|case| case.words[0] == flag), "{command} {flag} has no case");
        }
    }
}

/// What a command printed and wrote.
#[derive(Clone, PartialEq)]
struct Seen {
    code: Option<i32>,
    text: String,
}

impl Seen {
    fn new(outcome: Outcome, written: &str) -> Self {
        let printed = outcome.stdout.lines().filter(|line| !line.contains("\"seconds\""));
        Self {
            code: outcome.code,
            text: format!("{}\n{}{written}", Vec::from_iter(printed).join("\n"), outcome.stderr),
        }
    }

    fn has(&self, text: &str) -> bool {
        self.text.to_lowercase().contains(text)
    }
}

/// What is wrong with a flag's effect.
fn fault(case: &Case, kind: Kind, with: &Seen, without: impl FnOnce() -> Seen) -> Option<String> {
    let wrong = |what: &str| Some(format!("{what}:\n{}", with.text));
    if !case.applies_to.contains(&kind) {
        return if with.code == REFUSED { None } else { wrong("is not refused") };
    }
    let without = without();
    if with.has("does not apply") || without.has("does not apply") {
        wrong("is refused")
    } else if case.moot_on.contains(&kind) {
        None
    } else if *with == without {
        wrong("has no effect")
    } else if case.shows.is_some_and(|text| !with.has(text) || without.has(text)) {
        wrong("does not bring what it should")
    } else if case.hides.is_some_and(|text| with.has(text) || !without.has(text)) {
        wrong("does not take away what it should")
    } else {
        None
    }
}

/// A later flag takes the place of an earlier one of its name.
fn command_line(start: &[&str], groups: [&[&str]; 3]) -> Vec<String> {
    let mut words: Vec<String> = start.iter().map(|word| word.to_string()).collect();
    for word in groups.concat() {
        if let Some(at) = words.iter().position(|own| own == word && word.starts_with("--")) {
            let has_value = words.get(at + 1).is_some_and(|next| !next.starts_with("--"));
            words.drain(at..=at + usize::from(has_value));
        }
        words.push(word.into());
    }
    words
}

fn run(end: &End, words: &[String]) -> Outcome {
    end.sandbox.run_with_input(&words.iter().map(String::as_str).collect::<Vec<_>>(), end.input())
}

fn try_source(kind: Kind) {
    let (end, mut faults) = (End::source(kind), Vec::new());
    let source = end.argument.as_str();
    let line = |command: &str, beside: &str, flag: &[&str]| {
        let beside = beside.replace("SCHEMA", &end.schema);
        let (start, usual): (&[&str], &[&str]) = match command {
            "describe" => (&[command, source], &[]),
            "ddl" => (&[command, source], &["--to", "postgresql"]),
            _ => (&[command, source, "out/"], &["--target-format", "jsonl"]),
        };
        let dialect: &[&str] = if kind == Kind::Script { &["--from", "postgresql"] } else { &[] };
        command_line(&[start, dialect].concat(), [usual, &Vec::from_iter(beside.split_whitespace()), flag])
    };
    let commands: &[&str] = match kind {
        Kind::Script => &["describe", "ddl"],
        // Each run starts a JVM.
        Kind::Jdbc => &["copy"],
        _ => &["copy", "describe", "ddl"],
    };
    for &command in commands {
        let mut baselines = HashMap::new();
        let of_ddl = if command == "ddl" { OF_DDL } else { &[] };
        for case in OF_SOURCES.iter().chain(of_ddl).filter(|case| has(command, case.words[0])) {
            let is_stood_for = case.is_general && !matches!(kind, Kind::Sqlite | Kind::Csv | Kind::Script);
            let is_unseen = case.applies_to.contains(&kind) && case.seen_in.is_some_and(|own| own != command);
            if is_stood_for || is_unseen {
                continue;
            }
            let copied = run(&end, &line(command, case.beside, case.words));
            // What a copy refuses, `verify` refuses; and what it wrote, `verify` finds.
            if command == "copy" && has("verify", case.words[0]) && kind != Kind::Jdbc {
                let verified = run(&end, &line("verify", case.beside, case.words));
                if verified.code != copied.code {
                    faults.push(format!("verify {:?} differs from copy:\n{verified:?}\n{copied:?}", case.words));
                }
            }
            let see = |outcome| Seen::new(outcome, &drain_files(&end.sandbox.path("out")));
            let with = see(copied);
            let baseline = || see(run(&end, &line(command, case.beside, &[])));
            let fault = fault(case, kind, &with, || baselines.entry(case.beside).or_insert_with(baseline).clone());
            faults.extend(fault.map(|fault| format!("{command} {:?} {fault}", case.words)));
        }
    }
    assert!(faults.is_empty(), "from {kind:?}:\n{}", faults.join("\n\n"));
}

fn try_target(kind: Kind) {
    let (end, mut faults, mut baselines) = (End::target(kind), Vec::new(), HashMap::new());
    let line = |command: &str, beside: &str, flag: &[&str]| {
        let mut beside: Vec<&str> = beside.split_whitespace().collect();
        let other = beside.first().and_then(|first| first.strip_prefix("SOURCE="));
        beside.retain(|word| !word.starts_with("SOURCE="));
        let usual: &[&str] = if kind == Kind::Folder { &["--target-format", "csv"] } else { &[] };
        command_line(&[command, other.unwrap_or("shop.db"), &end.argument], [usual, &beside, flag])
    };
    for case in OF_TARGETS {
        // Each run starts a JVM, and the other flags are no connector's business.
        if kind == Kind::Jdbc && !case.words[0].starts_with("--target-") {
            continue;
        }
        let mut copy = |flag: &[&str]| {
            if let Some(flags) = case.after {
                run(&end, &line("copy", flags, &[])).succeeds();
            }
            let copied = run(&end, &line("copy", case.beside, flag));
            let is_comparable = copied.code == REFUSED || case.beside.is_empty();
            // One writes the file of rejected rows, and the other reads it.
            let is_shared = flag.first().is_some_and(|flag| has("verify", flag) && *flag != "--rejects");
            if is_shared && is_comparable && kind != Kind::Pipe {
                let verified = run(&end, &line("verify", "", flag));
                if verified.code != copied.code {
                    faults.push(format!("verify {flag:?} differs from copy:\n{verified:?}\n{copied:?}"));
                }
            }
            Seen::new(copied, &end.drain())
        };
        let with = copy(case.words);
        let without = || baselines.entry((case.beside, case.after)).or_insert_with(|| copy(&[])).clone();
        let fault = fault(case, kind, &with, without);
        faults.extend(fault.map(|fault| format!("copy {:?} {fault}", case.words)));
    }
    assert!(faults.is_empty(), "into {kind:?}:\n{}", faults.join("\n\n"));
}

macro_rules! tests {
    ($try:ident: $($name:ident $kind:ident),*) => {
        $(#[test]
        fn $name() {
            $try(Kind::$kind);
        })*
    };
}

tests!(try_source: from_postgresql Postgresql, from_mariadb Mariadb, from_sqlite Sqlite, from_jdbc Jdbc,
    from_a_saved_connection Saved, from_csv Csv, from_jsonl Jsonl, from_parquet Parquet, from_orc Orc,
    from_a_folder Folder, from_stdin Pipe, from_a_script Script);
tests!(try_target: into_postgresql Postgresql, into_mariadb Mariadb, into_sqlite Sqlite, into_jdbc Jdbc,
    into_a_saved_connection Saved, into_csv Csv, into_jsonl Jsonl, into_parquet Parquet, into_orc Orc,
    into_a_folder Folder, into_stdout Pipe);

#[test]
fn more_jobs_open_more_connections_or_say_why_not() {
    for kind in [Kind::Postgresql, Kind::Mariadb, Kind::Sqlite] {
        let (source, target) = (End::source(kind), with::<Postgresql>("CREATE SEQUENCE connections"));
        source.database.as_ref().unwrap().sql("CREATE TABLE pets (id int)");
        let copy = |jobs| {
            target.sql("ALTER SEQUENCE connections RESTART");
            let flags = ["--mode", "replace", "--target-connect-sql", "SELECT nextval('connections')", "--jobs", jobs];
            let copied = source.sandbox.run(&[&["copy", &source.argument, target.url()], &flags[..]].concat());
            (copied.succeeds().stderr, target.value("SELECT last_value FROM connections"))
        };
        let ((_, with_one), (said, with_two)) = (copy("1"), copy("2"));
        assert_eq!(said.contains("one_job"), with_two == with_one, "{kind:?}: {said}");
    }
}

#[test]
fn verbose_says_more_and_quiet_says_nothing() {
    let end = End::target(Kind::Sqlite);
    let said = |flags: &[&str]| {
        let outcome = end.sandbox.run(&[&["ddl", "shop.db", "--to", "mysql"], flags].concat());
        outcome.succeeds().stderr.len()
    };
    assert!(said(&["--quiet"]) == 0 && said(&[]) > 0 && said(&["--verbose"]) > said(&[]));
}

#[test]
fn a_command_line_that_cannot_be_parsed_still_gives_its_document() {
    let sandbox = Sandbox::new();
    for command in COMMANDS {
        for words in
            [&["--json", command][..], &[command, "a", "--tabel", "--json"], &["-v", command, "--json", "--infer=x"]]
        {
            let document = sandbox.run(words).exits(2).says(&["error:"]).json();
            assert!(document["findings"].is_array() && document["error"]["kind"] == "usage", "{document}");
            assert!(document["error"]["message"].as_str().unwrap().contains(['<', '-']), "{document}");
        }
        assert_eq!(sandbox.run(&[command, "--absent"]).exits(2).stdout, "");
    }
}

#[test]
fn only_a_slip_in_an_attributes_name_is_refused() {
    let end = End::target(Kind::Sqlite);
    let ddl = |attribute| end.sandbox.run(&["ddl", "shop.db", "--to", "mysql", "--target-attribute", attribute]);
    ddl("QUOTE_ALL_FEILDS=Y").exits(2).says(&["did you mean `QUOTE_ALL_FIELDS`"]);
    ddl("SUPPORTS_JSON_DATA_TYPE=Y").succeeds();
    end.sandbox.run(&["connection", "add", "shop", "shop.db", "--attribute", "SQL_CONECT=SELECT 1"]).exits(2);
}

#[test]
fn a_schema_of_sqlite_must_be_attached() {
    let end = End::target(Kind::Sqlite);
    let copy = |flags: &[&str]| end.sandbox.run(&[&["copy", "shop.db", "new.db"], flags].concat());
    for flags in [["--target-schema", "side"], ["--into", "side.people"]] {
        copy(&flags).exits(2).says(&["ATTACH"]);
        assert!(!end.sandbox.path("new.db").exists());
    }
    let attach = format!("ATTACH '{}' AS side", end.argument);
    copy(&["--target-schema", "side", "--target-connect-sql", &attach]).succeeds();
    assert_eq!(end.database.unwrap().tables(), ["people"]);
}
