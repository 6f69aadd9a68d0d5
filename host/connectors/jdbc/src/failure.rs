//! Turns a Java exception into one line and the next step.

use typehop_connector::Endpoint;
use typehop_driven_connector::{kind_of_state, one_line};
use typehop_findings::{Code, Error, ErrorKind, Finding, Result};

use crate::wire::WireReader;

/// A class file's major version is its Java release plus this.
const CLASS_VERSION_OFFSET: u32 = 44;

struct Thrown {
    class: String,
    sql_state: String,
    message: String,
}

/// `reply` has the exception and its causes. Secrets are masked before a message is cut short.
pub fn explain(verb: &str, mut reply: WireReader<'_>, endpoint: &Endpoint) -> Result<Error> {
    let scrub = if verb == "connect" { Endpoint::scrub } else { Endpoint::scrub_after_login };
    let mut chain = Vec::new();
    while !reply.is_empty() {
        let mut text = || reply.text().map(Option::unwrap_or_default);
        chain.push(Thrown { class: text()?, sql_state: text()?, message: scrub(endpoint, &text()?) });
    }
    let find = |class: &str| chain.iter().find(|thrown| thrown.class.ends_with(class));
    let has_state = |class: &str| chain.iter().any(|thrown| thrown.sql_state.starts_with(class));
    let is_of_kind = |kind| chain.iter().any(|thrown| kind_of_state(&thrown.sql_state) == Some(kind));
    if let Some((needed, running)) = find("UnsupportedClassVersionError").and_then(|thrown| releases(&thrown.message)) {
        return Ok(Error::failed(format!("the driver needs Java {needed}, and this is Java {running}")).hint(
            "set JAVA_HOME to a newer Java, or install an older driver with `typehop driver install --driver-version`",
        ));
    }
    if let Some(thrown) = find("NoClassDefFoundError")
        && matches!(verb, "load" | "connect")
    {
        return Ok(Error::failed(format!("the driver lacks the class {}", thrown.message))
            .hint("install it with `typehop driver install`, which brings its dependencies, or add their jars too"));
    }
    if let Some(thrown) = find("InvalidPathException").filter(|thrown| thrown.message.contains("unmappable")) {
        let path = thrown.message.split_once(": ").map_or("", |(_, path)| path);
        return Ok(Error::failed(format!("in this locale, Java cannot spell the path {path}"))
            .hint("choose a UTF-8 locale, as with LC_ALL=C.UTF-8"));
    }
    let error = Error::failed(summary(&chain));
    let says_password = || error.message.to_lowercase().contains("password");
    let stateless = chain.iter().all(|thrown| thrown.sql_state.is_empty());
    Ok(match verb {
        _ if find("OutOfMemoryError").is_some() => error.hint("give Java more, as in TYPEHOP_JAVA_OPTIONS=-Xmx8g"),
        "load" => error
            .within("cannot load the driver")
            .hint("check that the class is a JDBC driver's, and the jars with `typehop driver verify`"),
        "connect" if has_state("28") || says_password() => error.hint("check the user name and the password"),
        "connect" => error.hint("check the URL, and that the database is running and not locked by another program"),
        _ if is_of_kind(ErrorKind::ConnectionLost) => {
            error.of_kind(ErrorKind::ConnectionLost).hint(endpoint.hint_for_lost_connection())
        }
        _ if is_of_kind(ErrorKind::UnknownName) => error.of_kind(ErrorKind::UnknownName),
        _ if is_of_kind(ErrorKind::Aborted) => error.of_kind(ErrorKind::Aborted),
        "insert" if has_state("22") => refused(error).hint("give the column a type that holds it, such as text"),
        "insert" | "execute" if has_state("22") || has_state("23") => refused(error),
        "insert" if stateless => refused(error),
        _ => error.hint("-v shows the statement, and the driver's own account"),
    })
}

fn refused(error: Error) -> Error {
    Finding::new(Code::RowsRefused, error.message).into()
}

/// A failed batch says little until its cause.
fn summary(chain: &[Thrown]) -> String {
    let chain = match chain {
        [batch, causes @ ..] if batch.class.contains("BatchUpdate") && !causes.is_empty() => causes,
        _ => chain,
    };
    let line = |thrown: &Thrown| {
        let message = thrown.message.split("; SQL statement:").next().unwrap_or_default();
        one_line(if message.trim().is_empty() { &thrown.class } else { message })
    };
    let first = chain.first().map(line).unwrap_or_default();
    let root = chain.last().map(line).unwrap_or_default();
    if first.contains(&root) || root.contains(&first) { first } else { format!("{first}: {root}") }
}

/// From "… (class file version 65.0), this version of the Java Runtime only recognizes … up to 61.0".
fn releases(message: &str) -> Option<(u32, u32)> {
    let major = |word: &str| word.trim_matches([')', ',']).split_once('.')?.0.parse::<u32>().ok();
    let mut releases = message.split(' ').filter_map(|word| major(word)?.checked_sub(CLASS_VERSION_OFFSET));
    releases.next().zip(releases.next())
}
