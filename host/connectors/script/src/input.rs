//! A script's bytes, and what its first and last lines say of it.

use std::io::{BufRead, BufReader, Read};

use typehop_connector::Endpoint;
use typehop_findings::{Error, OrFail, Result};
use typehop_storage::{Blob, Store, WebFile, is_on_web, is_remote};
use typehop_text::{Encoding, decode_stream};

const HEAD_BYTES: u64 = 16 << 10;

/// How each tool starts its dumps, their dialect, and what it writes near their end.
const TOOLS: [(&str, &str, &str); 5] = [
    ("-- phpMyAdmin SQL Dump", "mysql", ""),
    ("-- MariaDB dump", "mariadb", "-- Dump completed"),
    ("-- MySQL dump", "mysql", "-- Dump completed"),
    ("-- PostgreSQL database dump", "postgresql", "-- PostgreSQL database dump complete"),
    ("PRAGMA foreign_keys=OFF;", "sqlite", "COMMIT;"),
];

pub struct Input {
    pub blob: Blob,
    head: String,
}

impl Input {
    pub fn open(endpoint: &Endpoint) -> Result<Self> {
        let Endpoint { location, environment, caller, .. } = endpoint;
        let blob = match location.as_str() {
            "-" => Blob::piped(&caller.input),
            _ if is_on_web(location) => WebFile::at(location, &caller.interrupt)?,
            _ if is_remote(location) => {
                let (store, key) = Store::of(location, environment, &caller.interrupt)?;
                store.find(&key)?.ok_or_else(|| Error::failed(format!("there is no {}", store.address_of(&key))))?
            }
            _ => Blob::on_disk(location),
        };
        let (mut own, mut head) = (Self { blob, head: String::new() }, Vec::new());
        own.content()?.take(HEAD_BYTES).read_to_end(&mut head).or_fail(|| format!("cannot read {}", own.blob))?;
        if head.starts_with(b"PGDMP") {
            return Err(Error::usage(format!("{} is in pg_dump's custom format", own.blob))
                .hint("`pg_restore --file dump.sql` makes a script of it, with no server"));
        }
        own.head = String::from_utf8_lossy(&head).into_owned();
        Ok(own)
    }

    /// Bytes that are no UTF-8 pass as they are, since a dump may hold binary strings.
    pub fn content(&self) -> Result<impl BufRead + use<>> {
        let decoded =
            decode_stream(self.blob.content()?, Encoding::UTF_8).or_fail(|| format!("cannot read {}", self.blob));
        Ok(BufReader::new(decoded?.0))
    }

    fn tool(&self) -> Option<&(&'static str, &'static str, &'static str)> {
        TOOLS.iter().find(|(start, ..)| self.head.lines().take(4).any(|line| line.starts_with(start)))
    }

    pub fn dialect(&self) -> Option<&'static str> {
        let is_mariadb = self.head.lines().take(12).any(|line| line.starts_with("--") && line.contains("MariaDB"));
        self.tool().map(|(_, dialect, _)| if is_mariadb { "mariadb" } else { dialect })
    }

    /// A dump that is cut between two statements would load as if it were whole. One file may hold several.
    pub fn check_end(&self, script: &[u8]) -> Result<()> {
        let script = String::from_utf8_lossy(script);
        // A mark that is a statement may be in any script.
        let is_looked_for = |tool: &&(&str, &str, &str)| tool.0.starts_with("--") || self.tool() == Some(tool);
        let is_cut = |(start, _, end): &&(&str, &str, &str)| !end.is_empty() && lacks_end(&script, start, end);
        match TOOLS.iter().filter(is_looked_for).find(is_cut) {
            Some((.., end)) => Err(Error::failed(format!("it lacks the line `{end}`, with which such a dump ends"))
                .hint("it is cut short: fetch or dump it again")),
            None => Ok(()),
        }
    }

    /// The value that its first lines give a setting, such as `SET NAMES`.
    fn setting(&self, start: &str) -> Option<&str> {
        let at = self.head.to_ascii_uppercase().find(start)? + start.len();
        self.head[at..].trim_start_matches([' ', '=', '\'']).split([' ', '\'', ';', '\n']).next()
    }

    /// Of its strings.
    pub fn encoding(&self) -> Result<Encoding> {
        let named = self.setting("SET NAMES").or(self.setting("SET CLIENT_ENCODING")).unwrap_or("utf8").to_lowercase();
        let label = match named.as_str() {
            _ if named.starts_with("utf8") || ["binary", "sql_ascii"].contains(&named.as_str()) => "utf-8".into(),
            _ if named.starts_with("win") => named.replace("win", "windows-"),
            _ => named.clone(),
        };
        // In the others, a byte of a character can be a quote or a backslash.
        let is_safe = ["utf-8", "latin1", "latin2"].contains(&label.as_str()) || label.contains("125");
        Encoding::named(&label).filter(|_| is_safe).ok_or_else(|| {
            Error::failed(format!("its strings are in {named}, which is not read")).hint("dump it again in UTF-8")
        })
    }
}

/// A first line with no rows after it may be left from an edit, if another follows.
fn lacks_end(script: &str, start: &str, end: &str) -> bool {
    let (mut is_open, mut has_rows) = (false, false);
    for line in script.lines() {
        if line.starts_with(end) {
            is_open = false;
        } else if line.starts_with(start) {
            if is_open && has_rows {
                return true;
            }
            (is_open, has_rows) = (true, false);
        }
        has_rows |= line.starts_with("INSERT ");
    }
    is_open
}
