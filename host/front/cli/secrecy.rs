//! The passwords on the command line, so that no message repeats one.

use typehop::front::{MASK, Secrets, abridged, holds_login, is_doubtful, is_secret, redact};
use typehop::{Error, Result};

/// The arguments in which a connection string is at home.
const TAKE_LOGINS: [&str; 9] =
    ["SOURCE", "TARGET", "URL", "CONNECTION", "--against", "--database", "--location", "--repo", "--api-git"];
/// These name something that exists, so text with a login's marks is a mistake, and is not shown whole.
const TAKE_NO_MARKS: [&str; 12] = [
    "SOURCE",
    "TARGET",
    "URL",
    "CONNECTION",
    "NAME",
    "--against",
    "--to",
    "--from",
    "--spec",
    "--dialect",
    "--source-dialect",
    "--target-dialect",
];
/// Their keys are columns, which may well be called `password`.
const NAME_COLUMNS: [&str; 2] = ["--read-as", "--column-type"];

/// An argument that was typed, as opposed to a default.
pub struct Given {
    /// `--table`, or `SOURCE` for one that goes by its position.
    pub name: String,
    pub values: Vec<String>,
}

/// Learns the command's passwords, and refuses one that would become a name, in a file or a database.
pub fn take_in(arguments: &[Given], secrets: &Secrets) -> Result<()> {
    for Given { name, values } in arguments {
        for value in values {
            if TAKE_NO_MARKS.contains(&name.as_str()) {
                secrets.add_name(value);
            }
            if ["--password", "--ssh-password", "--ssh-passphrase"].contains(&name.as_str()) {
                secrets.add_password(value);
            } else if name.ends_with("-user") {
                secrets.add_user(value);
            } else if name == "--query" {
                secrets.add_query(value);
            } else if name.ends_with("connect-sql") {
                secrets.add_statements(value);
            } else if TAKE_LOGINS.contains(&name.as_str()) {
                secrets.add_url(value);
            } else if takes_settings(name)
                && let Some((key, setting)) = value.split_once('=')
            {
                if key.contains([':', '@']) {
                    refuse_login(name, value)?;
                }
                secrets.add_setting(key, setting);
            } else {
                refuse_login(name, value)?;
                if !NAME_COLUMNS.contains(&name.as_str()) {
                    secrets.add_url(value);
                }
            }
        }
    }
    Ok(())
}

fn takes_settings(flag: &str) -> bool {
    ["option", "attribute", "--field"].iter().any(|ending| flag.ends_with(ending))
}

fn refuse_login(argument: &str, value: &str) -> Result<()> {
    if holds_login(value) {
        return Err(Error::usage(format!("{argument} takes no URL or login, and was given {}", abridged(value)))
            .hint("`--help` says what each argument takes"));
    }
    Ok(())
}

/// For a command line that cannot be parsed, in which any word might be a password. `complaint` is the parser's.
pub fn redact_words(words: impl Iterator<Item = String>, complaint: &str) -> Vec<String> {
    let redact = |word: &str| if complaint.contains(word) && is_doubtful(word) { abridged(word) } else { redact(word) };
    let mut follows_secret_name = false;
    let mut shown: Vec<String> = Vec::new();
    for word in words {
        let is_setting = shown.last().is_some_and(|flag| takes_settings(flag));
        let is_flag = word.starts_with('-');
        let is_secret_name = (is_flag || is_setting) && !word.contains('=') && is_secret(&word);
        shown.push(match word.split_once('=') {
            Some((flag, _)) if is_flag && is_secret(flag) => format!("{flag}={MASK}"),
            Some((flag, value)) if is_flag => format!("{flag}={}", redact(value)),
            _ if !is_flag && (follows_secret_name || is_secret_name) => MASK.into(),
            _ => redact(&word),
        });
        follows_secret_name = is_secret_name || (follows_secret_name && !is_flag);
    }
    shown
}
