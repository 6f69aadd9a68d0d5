//! Where the secrets are in a URL or another connection string, even in one that is miswritten.
//!
//! People leave `@`, `/`, `?` and `&` unescaped in a password. Where two readings are possible, more is taken for secret.

use std::ops::Range;

use percent_encoding::percent_decode_str;

use crate::{MASK, is_secret};

/// How the names of the JDBC drivers start whose URLs look like a native connector's.
const NATIVE: [&str; 3] = ["postgres", "mysql", "maria"];
/// How the names of their options start.
const NATIVE_OPTIONS: [&str; 20] = [
    "host",
    "port",
    "dbname",
    "socket",
    "ssl",
    "passfile",
    "options",
    "application",
    "connect",
    "channel",
    "target",
    "load",
    "tcp",
    "keepalives",
    "enable",
    "require",
    "gss",
    "krbsrvname",
    "client_encoding",
    "fallback_application",
];
/// An option whose name has one of these may well have an `@` in its value.
const WHO: [&str; 8] = ["user", "uid", "login", "mail", "account", "acct", "principal", "role"];
const FILE_ENDINGS: [&str; 18] = [
    "/", ".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", ".gz", ".zst", ".parquet", ".orc", ".db", ".db3",
    ".sqlite", ".sqlite3", ".duckdb", ".sql", ".ddl",
];

/// Whether text in no known form has the marks of a login, so that nobody can say which part is a password.
pub fn may_be_connection_string(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    if let Some(("s3" | "gs" | "az", key)) = text.split_once("://") {
        return key.contains([':', '@', '?']);
    }
    if lower.contains("://") || is_drivers_url(text) {
        return !starts_with_any(
            text,
            &["jdbc:", "adbc:", "postgres://", "postgresql://", "mysql://", "mariadb://", "http://", "https://"],
        );
    }
    let past_drive =
        if lower.get(1..3).is_some_and(|marks| marks == ":\\" || marks == ":/") { &lower[3..] } else { &lower };
    let has_marks = past_drive.trim_start_matches('@').contains([':', '@', '{'])
        || lower.contains("%3a")
        || lower.matches('=').count() > 1;
    has_marks && !FILE_ENDINGS.iter().any(|ending| lower.ends_with(ending))
}

/// Only a URL's scheme, or else the first character, by which a user can still tell which argument is meant.
pub fn abridged(text: &str) -> String {
    match text.split_once("://").filter(|(scheme, _)| scheme.chars().all(|c| c.is_ascii_alphanumeric() || c == '+')) {
        Some((scheme, _)) => format!("{scheme}://{MASK}"),
        None => text.chars().take(1).chain(MASK.chars()).collect(),
    }
}

/// Some clients take `user:password` for a user's name.
pub fn password_in_user(user: &str) -> Option<&str> {
    Some(user.split_once(':')?.1)
}

/// In order, and apart from each other.
pub fn secrets_in(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<_> = text.match_indices('=').filter_map(|(equals, _)| option_secret(text, equals)).collect();
    found.extend(text.match_indices("://").filter_map(|(at, _)| url_password(text, at + 3)));
    found.extend(text.match_indices(['?', '&', ';']).filter_map(|(at, _)| miswritten_option(text, at)));
    found.extend(bare_password(text));
    merged(found)
}

pub(crate) fn merged(mut found: Vec<Range<usize>>) -> Vec<Range<usize>> {
    found.sort_by_key(|secret| secret.start);
    let mut merged: Vec<Range<usize>> = Vec::new();
    for secret in found.into_iter().filter(|secret| !secret.is_empty()) {
        match merged.last_mut() {
            Some(last) if secret.start <= last.end => last.end = last.end.max(secret.end),
            _ => merged.push(secret),
        }
    }
    merged
}

fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start)))
}

fn is_drivers_url(text: &str) -> bool {
    starts_with_any(text, &["jdbc:", "adbc:"])
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-' | '.')
}

fn is_likely_option(name: &str) -> bool {
    is_secret(name) || starts_with_any(name, &NATIVE_OPTIONS) || WHO.iter().any(|who| name.to_lowercase().contains(who))
}

/// What comes before the name that `text` ends with, and that name.
fn split_last_name(text: &str) -> (&str, &str) {
    let text = text.trim_end();
    text.split_at(text.trim_end_matches(is_name_character).len())
}

/// The value of `password=…`, up to the next option.
fn option_secret(text: &str, equals: usize) -> Option<Range<usize>> {
    let (before, name) = split_last_name(&text[..equals]);
    let is_user = name.eq_ignore_ascii_case("user");
    if !is_secret(name) && !is_user {
        return None;
    }
    let value = text[equals + 1..].trim_start();
    let up_to = |separators: &[char]| next_option(value, separators, starts_with_any(text, &NATIVE));
    let length = match before.trim_end().chars().next_back() {
        Some('?' | '&') => up_to(&['&']),
        Some(';' | ':') => up_to(&[';']),
        Some(',') => up_to(&[',']),
        Some('(') => up_to(&[',', ')']),
        Some('/') if is_drivers_url(text) => up_to(&[',', ';']),
        // A folder of a partitioned table.
        Some('/' | '\\') if !text.contains("://") => return None,
        _ => up_to(&[';']).max(up_to(&[' '])),
    };
    let start = text.len() - value.len();
    let secret = &value[..length.unwrap_or(value.len())];
    // A switch, such as `disconnectOnExpiredPasswords=false`.
    if matches!(secret, "true" | "false") {
        return None;
    }
    let end = start + secret.len();
    if is_user { Some(end - password_in_user(secret)?.len()..end) } else { Some(start..end) }
}

/// `password:…`, `password%3D…` or `pass%77ord=…`, after the separator at `mark`.
fn miswritten_option(text: &str, mark: usize) -> Option<Range<usize>> {
    let rest = text[mark + 1..].to_ascii_lowercase();
    let (at, sign) = ["=", ":", "%3d", "%3a"].into_iter().filter_map(|sign| Some((rest.find(sign)?, sign))).min()?;
    let name = percent_decode_str(&rest[..at]).decode_utf8_lossy();
    let is_well_written = sign == "=" && !rest[..at].contains('%');
    if is_well_written || !name.chars().all(is_name_character) || !is_secret(&name) {
        return None;
    }
    let start = mark + 1 + at + sign.len();
    let separator = if text[mark..].starts_with(';') { ';' } else { '&' };
    Some(start..next_option(&text[start..], &[separator], true).map_or(text.len(), |length| start + length))
}

/// Where the value ends: at a separator that another option follows, or nothing.
fn next_option(value: &str, separators: &[char], must_be_known: bool) -> Option<usize> {
    let starts_option = |rest: &str| {
        let rest = rest.trim_start_matches(['(', ' ']);
        let name = rest.split_once('=').map_or("", |(name, _)| name);
        let name = if separators == [' '] { name.trim_end().to_owned() } else { name.replace(' ', "") };
        let is_name = !name.is_empty() && name.chars().all(is_name_character);
        rest.is_empty() || (is_name && (!must_be_known || is_likely_option(&name)))
    };
    let quoted = quoted_length(value);
    let marks = value.match_indices(separators).map(|(at, _)| at);
    marks.filter(|&at| at >= quoted).find(|&at| starts_option(&value[at + 1..]))
}

/// Of the `'…'`, `"…"` or `{…}` that a value starts with.
fn quoted_length(value: &str) -> usize {
    let bytes = value.as_bytes();
    let close = match bytes.first() {
        Some(b'{') => b'}',
        Some(&quote @ (b'\'' | b'"')) => quote,
        _ => return 0,
    };
    let mut at = 1;
    while let Some(&byte) = bytes.get(at) {
        let is_escape = (byte == b'\\' && close == b'\'') || (byte == close && bytes.get(at + 1) == Some(&close));
        if byte == close && !is_escape {
            return at + 1;
        }
        at += 1 + usize::from(is_escape);
    }
    value.len()
}

/// `user:password@host`, from `start` on.
fn url_password(text: &str, start: usize) -> Option<Range<usize>> {
    let rest = &text[start..];
    if starts_with_any(rest, &["http://", "https://"]) {
        return None;
    }
    // Any plugin may bring a scheme for a native connector.
    let is_native = !is_drivers_url(text);
    if let Some(password) = after_escaped_colon(text, start) {
        return Some(password);
    }
    // A `[` opens an IPv6 address, unless it is in the login.
    let is_in_login = |at: usize| text[at..].starts_with('[') && login_end(text, at, !is_native).is_some();
    let mark = rest.match_indices([':', '/', '?', '[']).map(|(at, _)| start + at).find(|&at| !is_in_login(at))?;
    // A driver's options may follow the host at once.
    if is_drivers_url(text) && text[start..mark].contains('=') {
        return None;
    }
    let password = mark + 1;
    match text.as_bytes()[mark] {
        b':' => {}
        // As Oracle has it.
        b'/' if is_native => return Some(password..login_end(text, password, false)?),
        _ => return None,
    }
    let after_port = text[password..].trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = text.len() - password - after_port.len();
    let is_port = digits <= 5 && (after_port.is_empty() || after_port.starts_with(['/', '?', ',', ';']));
    match login_end(text, password, is_port && digits > 0 && !is_native) {
        Some(end) => Some(password..end),
        // The host was forgotten, or its `@` was escaped.
        None if is_native && (!is_port || digits == 0 && mark > start) => Some(password..text.len()),
        None if !is_port
            && is_drivers_url(text)
            && starts_with_any(&text[5..], &NATIVE)
            && !after_port.starts_with(['$', '%']) =>
        {
            Some(password..text.len())
        }
        None => None,
    }
}

/// `user%3Apassword@host`: the whole login was escaped at once.
fn after_escaped_colon(text: &str, start: usize) -> Option<Range<usize>> {
    let end = login_end(text, start, false)?;
    let login = text[start..end].to_ascii_lowercase();
    if login.contains(':') {
        return None;
    }
    Some(start + login.find("%3a")? + 3..end)
}

/// The last `@` that is not in an option's value.
fn login_end(text: &str, from: usize, any_name_is_an_option: bool) -> Option<usize> {
    let marks: &[char] = if is_drivers_url(text) { &['?', '&', ';', ':', ',', '/'] } else { &['?', '&'] };
    let is_in_option = |at: usize| {
        let names = text[from..at].rmatch_indices('=').map(|(equals, _)| split_last_name(&text[from..from + equals]));
        let mut options = names.filter(|(before, name)| before.ends_with(marks) && !name.is_empty());
        options.next().is_some_and(|(_, name)| any_name_is_an_option || is_likely_option(name))
    };
    text[from..].rmatch_indices('@').map(|(at, _)| from + at).find(|&at| !is_in_option(at))
}

/// A login with no `://` before it: `ann:password@host`, or Oracle's `ann/password@host`.
fn bare_password(text: &str) -> Option<Range<usize>> {
    let lower = text.to_ascii_lowercase();
    let oracle = [":thin:", ":oci:", ":oci8:"].into_iter().find_map(|kind| Some(lower.find(kind)? + kind.len()));
    let start = match oracle {
        Some(start) => start,
        None if is_drivers_url(text) && starts_with_any(&text[5..], &NATIVE) => 5,
        None if is_drivers_url(text) => return None,
        None if text.starts_with("//") => 2,
        None => 0,
    };
    let rest = &text[start..];
    let mark = rest.find([':', '/'])?;
    let (user, after) = rest.split_at(mark);
    let is_user = (mark > 0 || after.starts_with(':') && oracle.is_none())
        && !user.starts_with(['@', '.', '~'])
        && !user.contains([' ', '=', '\\']);
    let is_url = start > 0 && oracle.is_none() && rest.contains("://") || after.starts_with("://");
    let is_on_drive = mark == 1 && (after.starts_with(":\\") || after.starts_with(":/"));
    let is_file = start <= 2 && after.starts_with('/') && FILE_ENDINGS.iter().any(|ending| lower.ends_with(ending));
    if !is_user || is_url || is_on_drive || is_file {
        return None;
    }
    let password = start + mark + 1;
    Some(password..login_end(text, password, false)?)
}

#[cfg(test)]
mod tests {
    use crate::redact;

    #[test]
    fn every_way_to_write_a_password_is_masked() {
        for (shown, passwords) in [
            ("postgresql://ann:***@db/sales", &["pw", "p@ss/w", "12/34", "p@s?w=x", "a://b", "1?x=2"][..]),
            ("postgresql://ann@corp:***@db:5432/sales?application_name=a@b", &["pw", "p@w"]),
            ("postgresql://ann:***", &["pw", "pw/sales", "pw%40db/sales", "12345678", "/pw", "?pw", ",pw", ";pw"]),
            ("postgresql://ann%3A***@db/sales", &["pw"]),
            ("postgresql://[ann]:***@db/sales", &["pw", "p/w"]),
            ("jdbc:mysql://corp[ann:***@[::1]/sales", &["pw"]),
            ("postgresql://db/sales?user=ann:***&sslmode=require", &["pw"]),
            ("postgresql://db/sales?password:***&sslmode=require", &["pw", "a&b=c"]),
            ("jdbc:mariadb://ann:***", &["pw/sales"]),
            ("postgresql://db/sales?password=***&sslmode=require", &["pw", "a&b", "a&b=c", "a@b"]),
            ("mysql://cn=ann:***@db", &["pw"]),
            ("mysql://ann/***@db", &["pw"]),
            ("jdbc:postgresql://db:5432/s?user=a@b&password=***&ssl=true", &["x;y", "x&y"]),
            ("jdbc:h2:./a;USER=sa;PASSWORD=***;MODE=MySQL", &["x&y", "x;y"]),
            ("jdbc:sqlserver://db;password=***;encrypt=true", &["{a;b=c}", "{a}};b=c}"]),
            ("jdbc:oracle:thin:ann/***@//db:1521/s", &["pw", "\"p@w\"", "p:w"]),
            ("jdbc:db2://db:50000/s:password=***;user=a@b;", &["pw"]),
            ("jdbc:teradata://db/PASSWORD=***,USER=ann", &["pw"]),
            ("jdbc:mysql://address=(host=db)(password=***)(user=ann)/s", &["pw"]),
            ("jdbc:databricks://db:443;PWD=***", &["t0k"]),
            ("jdbc:acme://db;proxy=http://ann:***@gate:80", &["pw"]),
            ("host=db password = *** user=ann", &["pw", "'a b=c'", r"'a\' b=c'", "a b"]),
            ("Server=db; Password=***; User Id=ann", &["pw", "a b=c", "\"a;b=c\""]),
            ("ann:***@tcp(db:3306)/sales", &["pw", "p/w"]),
            ("scott/***@db:1521/orcl", &["tiger"]),
        ] {
            for password in passwords {
                assert_eq!(redact(&shown.replace("***", password)), shown, "{password}");
            }
        }
    }

    #[test]
    fn what_has_no_password_is_left_whole() {
        for text in [
            "postgresql://ann@db:5432/sales",
            "postgresql://ann@corp@[::1]:5432,other:5433/sales?user=a@b",
            "postgresql://db:5432/sales?sslrootcert=/home/ann@corp/root.crt",
            "jdbc:oracle:thin:@//db:1521/s?user=a@b",
            "jdbc:bigquery://https://www.example.com/bigquery/v2:443;ProjectId=p;OAuthServiceAcctEmail=a@b",
            "jdbc:bigquery://https://www.example.com:443;Owner=a@b",
            "jdbc:sqlserver://db;user=a@b;serverSpn=MSSQLSvc/db:1433@CORP",
            "jdbc:sqlserver://[::1]:1433;Owner=a@b",
            "jdbc:hive2://db:10000/d;principal=hive/_HOST@CORP",
            "jdbc:mysql://db/s?disconnectOnExpiredPasswords=false",
            "jdbc:hsqldb:file:/home/ann@corp/shop",
            "exports/token=abc/part.csv",
            "exports/ann@corp.csv",
            r"C:\Users\ann@corp\shop",
            "@shop",
        ] {
            assert_eq!(redact(text), text);
        }
    }
}
