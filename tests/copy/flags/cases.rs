//! Each flag, and the kinds of source or target on which it has an effect. On any other kind it is refused.

use Kind::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Postgresql,
    Mariadb,
    Sqlite,
    Jdbc,
    /// A saved connection to PostgreSQL.
    Saved,
    Csv,
    Jsonl,
    Parquet,
    Orc,
    /// Of CSV files.
    Folder,
    /// CSV on stdin or stdout.
    Pipe,
    Script,
}

const SERVERS: &[Kind] = &[Postgresql, Mariadb, Jdbc, Saved];
const DATABASES: &[Kind] = &[Postgresql, Mariadb, Sqlite, Jdbc, Saved];
const DATABASES_AND_SCRIPTS: &[Kind] = &[Postgresql, Mariadb, Sqlite, Jdbc, Saved, Script];
const DATABASES_AND_FOLDERS: &[Kind] = &[Postgresql, Mariadb, Sqlite, Jdbc, Saved, Folder];
const FILES: &[Kind] = &[Csv, Jsonl, Parquet, Orc, Folder, Pipe];
const TEXT_FILES: &[Kind] = &[Csv, Jsonl, Folder, Pipe];
const CSV_FILES: &[Kind] = &[Csv, Folder, Pipe];
const ALL_BUT_PIPES: &[Kind] = &[Postgresql, Mariadb, Sqlite, Jdbc, Saved, Csv, Jsonl, Parquet, Orc, Folder];
const ALL: &[Kind] = &[Postgresql, Mariadb, Sqlite, Jdbc, Saved, Csv, Jsonl, Parquet, Orc, Folder, Pipe, Script];

#[derive(Clone, Copy)]
pub struct Case {
    /// The flag and its value.
    pub words: &'static [&'static str],
    pub applies_to: &'static [Kind],
    /// What the command has both with the flag and without it.
    pub beside: &'static str,
    /// The flags of an earlier copy into the same target.
    pub after: Option<&'static str>,
    /// What is seen with the flag, and not without it.
    pub shows: Option<&'static str>,
    /// What is seen without the flag, and not with it.
    pub hides: Option<&'static str>,
    /// No connector sees it, so a database, a file and a script stand for every source.
    pub is_general: bool,
    /// The only command whose result shows it.
    pub seen_in: Option<&'static str>,
    /// Where what it asks for is so already.
    pub moot_on: &'static [Kind],
}

const fn case(words: &'static [&'static str], applies_to: &'static [Kind]) -> Case {
    Case {
        words,
        applies_to,
        beside: "",
        after: None,
        shows: None,
        hides: None,
        is_general: false,
        seen_in: None,
        moot_on: &[],
    }
}

const fn general(words: &'static [&'static str]) -> Case {
    Case { is_general: true, ..case(words, ALL) }
}

impl Case {
    const fn beside(self, beside: &'static str) -> Self {
        Self { beside, ..self }
    }

    const fn after(self, flags: &'static str) -> Self {
        Self { after: Some(flags), ..self }
    }

    const fn seen_in(self, command: &'static str) -> Self {
        Self { seen_in: Some(command), ..self }
    }

    const fn moot_on(self, kinds: &'static [Kind]) -> Self {
        Self { moot_on: kinds, ..self }
    }

    const fn shows(self, text: &'static str) -> Self {
        Self { shows: Some(text), ..self }
    }

    const fn hides(self, text: &'static str) -> Self {
        Self { hides: Some(text), ..self }
    }
}

/// These have tests of their own, since what they change is not in a command's result.
pub const TESTED_APART: [&str; 15] = [
    "--help",
    "--help-all",
    "--resume",
    "--partition-by",
    "--verbose",
    "--quiet",
    "--jobs",
    "--keep-going",
    "--key",
    "--diff",
    "--structure",
    "--source-ssh",
    "--source-ssh-key",
    "--target-ssh",
    "--target-ssh-key",
];

const EXTERNAL: &str = "--to dws --stored-as parquet --location /bucket";

/// Tried on every kind of source, with each command that has the flag.
pub const OF_SOURCES: &[Case] = &[
    case(&["--table", "absent"], ALL).shows("no table `absent`"),
    case(&["--exclude", "*"], ALL).shows("to take"),
    case(&["--query", "SELECT id AS asked FROM people"], DATABASES).shows("asked"),
    case(&["--skip-column", "ssn"], ALL).hides("ssn"),
    case(&["--keep-schemas"], DATABASES_AND_SCRIPTS).beside("--table SCHEMA.people"),
    case(&["--source-user", "stranger"], SERVERS),
    case(&["--source-option", "MODE=absent"], DATABASES),
    case(&["--source-attribute", "SUPPORTS_TIMESTAMP_DATA_TYPE=N"], ALL).seen_in("describe").moot_on(&[Jsonl]),
    case(&["--source-attribute", "supports_timestamp_data_type=N"], &[]),
    case(&["--source-schema", "absent"], SERVERS),
    case(&["--source-connect-sql", "SELECT absent"], DATABASES).shows("statement 1"),
    case(&["--source-dialect", "absent"], &[Postgresql, Mariadb, Sqlite, Jdbc, Saved, Pipe, Script]).shows("dialect"),
    case(&["--from", "absent"], &[Postgresql, Mariadb, Sqlite, Jdbc, Saved, Pipe, Script]).shows("dialect"),
    case(&["--source-driver-class", "org.example.Absent"], &[Jdbc, Saved]).shows("org.example.absent"),
    case(&["--source-format", "jsonl"], FILES).moot_on(&[Jsonl]),
    case(&["--source-format", "csv"], FILES).moot_on(CSV_FILES),
    case(&["--infer", "text"], TEXT_FILES),
    case(&["--read-as", "id=TEXT"], TEXT_FILES),
    case(&["--ignore-string-format", "since"], TEXT_FILES).seen_in("ddl").moot_on(&[Jsonl]),
    case(&["--encoding", "windows-1252"], TEXT_FILES).hides("größe"),
    case(&["--skip-lines", "1"], TEXT_FILES),
    case(&["--decimal", "comma"], CSV_FILES),
    case(&["--date-order", "dmy"], CSV_FILES),
    case(&["--date-order", "dmy"], TEXT_FILES).beside("--read-as born=DATE").seen_in("copy"),
    case(&["--delimiter", "|"], CSV_FILES),
    case(&["--no-quotes"], CSV_FILES),
    case(&["--no-header"], CSV_FILES),
    case(&["--null", "NA"], CSV_FILES),
    case(&["--blank-rows", "keep"], CSV_FILES),
    case(&["--null-in", "score=NA"], CSV_FILES),
    case(&["--date-format", "born=%d/%m/%Y"], CSV_FILES),
    case(&["--money", "amount"], CSV_FILES).beside("--decimal point").moot_on(CSV_FILES),
    case(&["--backslashes"], CSV_FILES).moot_on(CSV_FILES),
    case(&["--json-key", "absent"], &[Jsonl]),
    case(&["--files-are", "tables"], &[Folder]).seen_in("describe"),
    case(&["--binary-as-text"], &[Parquet]),
    general(&["--json"]).shows("\"findings\""),
    general(&["--no-builtin-plugins"]),
    general(&["--emit-spec"]).shows("bindings:"),
    general(&["--into", "renamed"]).shows("renamed"),
    general(&["--spec", "spec.yaml"]).hides("ssn"),
    general(&["--column-type", "ssn=VARCHAR(77)"]),
    general(&["--cast-to-string", "id"]),
    general(&["--lower-case"]).beside("--into Loud"),
    general(&["--upper-case"]),
    general(&["--no-boolean"]),
    general(&["--target-schema", "stage"]).shows("stage.people"),
    general(&["--target-attribute", "FORCE_IDENTIFIERS_TO_UPPERCASE=Y"]),
];

/// Tried with `ddl`, whose target is a dialect.
pub const OF_DDL: &[Case] = &[
    case(&["--tables-only"], ALL).moot_on(ALL),
    case(&["--left-out", "-"], &[]),
    general(&["--to", "oracle"]).shows("\"people\""),
    general(&["--no-timestamp"]).beside("--to oracle"),
    general(&["--server-version", "11"]).beside("--to oracle --server-version 23"),
    general(&["--quote-all"]).shows("\"people\""),
    general(&["--fold-reserved-words"]).beside("--into Order"),
    general(&["--strict"]).beside("--into a_name_that_is_longer_than_all_the_63_bytes_which_postgresql_keeps"),
    general(&["--allow", "name_changed"])
        .beside("--strict --into a_name_that_is_longer_than_all_the_63_bytes_which_postgresql_keeps"),
    general(&["--location", "/elsewhere"]).beside(EXTERNAL).shows("/elsewhere"),
    general(&["--stored-as", "orc"]).beside(EXTERNAL).hides("parquet"),
    general(&["--server", "lake"]).beside(EXTERNAL).shows("lake"),
    general(&["--write-only"]).beside(EXTERNAL),
    case(&["--no-external"], &[Parquet, Orc]).beside("--to dws").shows("create table"),
];

const MISFIT: &str = "SOURCE=odd.csv --read-as n=INTEGER";

/// Tried on every kind of target with `copy`, and with `verify` if it has the flag.
pub const OF_TARGETS: &[Case] = &[
    case(&["--into", "renamed"], DATABASES_AND_FOLDERS).shows("renamed"),
    case(&["--keep-schemas"], DATABASES_AND_FOLDERS).beside("--table main.people --dry-run").shows("→ main.people"),
    case(&["--mode", "replace"], ALL_BUT_PIPES).after("").shows("finished"),
    case(&["--on-misfit", "null"], ALL).beside(MISFIT).shows("became null"),
    case(&["--rejects", "aside.jsonl"], ALL)
        .beside("SOURCE=odd.csv --read-as n=INTEGER --on-misfit reject")
        .shows("aside.jsonl"),
    case(&["--rejects", "aside.jsonl"], &[]),
    case(&["--max-rejects", "5"], &[]),
    case(&["--rejects", "-"], &[]).beside("--on-misfit reject"),
    case(&["--exclude", "payers"], ALL).beside("--strict").shows("copied"),
    case(&["--target-attribute", "QUOTE_ALL_FIELD=Y"], &[]),
    case(&["--evolve"], DATABASES).after("--skip-column ssn").beside("--mode replace").shows("finished"),
    case(&["--tables-only"], ALL).beside("--dry-run").moot_on(ALL),
    case(&["--left-out", "-"], &[]),
    case(&["--dry-run"], ALL).hides("copied"),
    case(&["--verify"], ALL_BUT_PIPES).shows("verified"),
    case(&["--json"], ALL_BUT_PIPES).shows("\"findings\""),
    case(&["--strict"], ALL).hides("copied"),
    case(&["--allow", "view_left_out"], ALL).beside("--strict").shows("copied"),
    case(&["--spec", "spec.yaml"], ALL).beside("--dry-run").hides("ssn"),
    case(&["--column-type", "ssn=VARCHAR(77)"], &[Postgresql, Mariadb, Sqlite, Jdbc, Saved, Orc])
        .beside("--dry-run")
        .shows("varchar(77)"),
    case(&["--cast-to-string", "id"], ALL).beside("--dry-run"),
    case(&["--target-user", "stranger"], SERVERS).after("").beside("--mode replace"),
    case(&["--target-option", "MODE=absent"], DATABASES),
    case(&["--target-attribute", "FORCE_IDENTIFIERS_TO_UPPERCASE=Y"], ALL).beside("--dry-run --json"),
    case(&["--target-schema", "stage"], &[Postgresql, Mariadb, Jdbc, Saved, Folder]).beside("--dry-run").shows("stage"),
    case(&["--target-connect-sql", "SELECT absent"], DATABASES).shows("statement 1"),
    case(&["--target-dialect", "absent"], DATABASES).shows("dialect"),
    case(&["--target-driver-class", "org.example.Absent"], &[Jdbc, Saved]).shows("org.example.absent"),
    case(&["--target-format", "tsv"], FILES).shows("id\tssn"),
    case(&["--target-delimiter", "|"], CSV_FILES).shows("id|ssn"),
    case(&["--target-null", "NA"], CSV_FILES)
        .beside("SOURCE=odd.csv --read-as n=INTEGER --on-misfit null")
        .shows("2,na"),
    case(&["--target-no-header"], CSV_FILES).hides("id,ssn"),
    case(&["--excel"], CSV_FILES).shows("\u{feff}id"),
    case(&["--codec", "zstd"], &[Parquet]),
    case(&["--row-group-rows", "1"], &[Parquet]).beside("SOURCE=odd.csv"),
    case(&["--quote-all"], DATABASES).beside("--dry-run"),
    case(&["--lower-case"], ALL).beside("--dry-run --json"),
    case(&["--upper-case"], ALL).beside("--dry-run --json"),
    case(&["--fold-reserved-words"], DATABASES).beside("--dry-run --into Order").moot_on(&[Mariadb, Sqlite]),
    case(&["--no-boolean"], ALL).beside("--dry-run"),
    // Its other type for a date and a time is the same one.
    case(&["--no-timestamp"], DATABASES).beside("--dry-run").moot_on(&[Postgresql, Saved]),
];
