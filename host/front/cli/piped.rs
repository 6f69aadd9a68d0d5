//! `typehop piped`, for the Python module. Its arguments are the first line of stdin, as a JSON list, so that no
//! password is on a command line. Its report and its progress are lines of JSON on stderr, so that rows can have stdout.

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::sync::LazyLock;

/// Starts each such line. No message has this character.
const MARK: char = '\u{1e}';

static IS_ON: LazyLock<bool> = LazyLock::new(|| env::args_os().skip(1).eq(["piped"]));

pub fn is_on() -> bool {
    *IS_ON
}

/// With the program's name first.
pub fn words() -> Vec<OsString> {
    if !is_on() {
        return env::args_os().collect();
    }
    let mut line = String::new();
    _ = io::stdin().read_line(&mut line);
    let words: Vec<String> = serde_json::from_str(&line).unwrap_or_default();
    env::args_os().take(1).chain(words.into_iter().map(OsString::from)).collect()
}

pub fn tell(json: &str) {
    _ = io::stderr().write_all(format!("\n{MARK}{json}\n").as_bytes());
}
