//! What the messages of `ssh` mean. Its exit code is the same for all of them, and it does not translate them.

use std::process::ExitStatus;

use typehop_environment::variables::TYPEHOP_SSH_KNOWN_HOSTS;
use typehop_findings::{Error, ErrorKind};

use crate::config::ASKED_FOR_PASSPHRASE;
use crate::route::SshServer;

/// As a shell reports it.
const NO_SUCH_PROGRAM: i32 = 127;
/// What follows the real cause when a jump host fails.
const AFTERMATH: [&str; 3] =
    ["kex_exchange_identification:", "Connection closed by UNKNOWN", "stdio forwarding failed"];

pub fn failed_login(server: &SshServer, status: ExitStatus, log: &str) -> Error {
    if status.code() == Some(NO_SUCH_PROGRAM) {
        return Error::failed("there is no ssh on the PATH").hint("install OpenSSH's client, 8.4 or later");
    }
    let by_hand = format!("ssh {}", server.arguments().join(" "));
    if let Some(host) = between(log, "Host key for ", " has changed") {
        let file = between(log, "Add correct host key in ", " to get rid").unwrap_or_default();
        return Error::failed(format!("the host key of {host} has changed, so this may be another machine"))
            .hint("ask the server's owner whether it has a new key")
            .hint(format!("if so, run `ssh-keygen -f '{file}' -R '{host}'`, and accept the new one with `{by_hand}`"));
    }
    if let Some(host) = between(log, " host key is known for ", " and you") {
        return Error::failed(format!("the host key of {host} is not known"))
            .hint(format!("run `{by_hand}` once, and accept the key if its fingerprint is the server's"))
            .hint(format!("or set {TYPEHOP_SSH_KNOWN_HOSTS} to a file that has the key"));
    }
    if let Some(ways) = between(log, ": Permission denied (", ")") {
        return refused(server, ways, log).of_kind(ErrorKind::Denied);
    }
    let cause = last_words(log).map_or_else(|| format!("ssh ended with {status}"), String::from);
    Error::failed(cause).hint(format!("check the SSH server's host and port, and that `{by_hand}` works"))
}

fn refused(server: &SshServer, ways: &str, log: &str) -> Error {
    if let Some(key) = between(log, "Load key \"", "\": bad permissions") {
        return Error::failed(format!("others can read the key {key}, so ssh does not use it"))
            .hint("run `chmod 600` on it");
    }
    if log.contains("ssh_askpass: exec") {
        return Error::failed("ssh cannot run the helper that gives it a password or a passphrase")
            .hint("set TMPDIR to a folder with a short and plain path, in which programs may run");
    }
    let hint = match server {
        _ if !log.contains(ASKED_FOR_PASSPHRASE) => "check the SSH user, and the key, the agent or the password",
        SshServer { passphrase: Some(_), .. } => "check the key's passphrase",
        _ => "the key has a passphrase: add it to an agent with `ssh-add`, or give the passphrase",
    };
    let unusable = log.lines().find(|line| line.starts_with("Load key ")).map(|line| format!(" ({})", line.trim()));
    Error::failed(format!("the login was refused; the server takes {ways}{}", unusable.unwrap_or_default())).hint(hint)
}

/// Why the server declined to carry connections, each with the next step.
pub fn failed_forwards(log: &str) -> impl Iterator<Item = (&str, &'static str)> {
    let causes = log.lines().filter_map(|line| Some(line.split_once(": open failed: ")?.1.trim()));
    causes.map(|cause| match cause.strip_prefix("connect failed: ") {
        Some(cause) => (cause, "give the database's host and port as the SSH server would, and check that it runs"),
        None => (cause, "ask for AllowTcpForwarding and PermitOpen on the SSH server to allow it"),
    })
}

pub fn last_words(log: &str) -> Option<&str> {
    let mut lines = log.lines().rev().map(str::trim).filter(|line| !line.is_empty());
    lines.clone().find(|line| !AFTERMATH.iter().any(|start| line.starts_with(start))).or(lines.next())
}

fn between<'a>(text: &'a str, before: &str, after: &str) -> Option<&'a str> {
    Some(text.split_once(before)?.1.split_once(after)?.0)
}
