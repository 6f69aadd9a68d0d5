//! Saves an SSH tunnel in Hop's fields.

use std::path::{self, Path};

use serde_json::{Map, Value, json};
use typehop_findings::{Error, OrFail, Result};

use crate::hop::password;
use crate::hop::tunnel::{ENABLED, JUMP_HOSTS, SERVER, USES_KEY};
use crate::hop::variables::{has_variable, is_one_variable};
use crate::ssh::{ServerParts, SshSettings};

/// How Hop saves a secret that was left blank.
const EMPTY_SECRET: &str = "Encrypted";

/// What `unset` calls the parts of a tunnel, and their fields.
pub const PARTS: [(&str, &[&str]); 3] = [
    (
        "ssh",
        &[
            ENABLED,
            USES_KEY,
            JUMP_HOSTS,
            SERVER.host,
            SERVER.port,
            SERVER.user,
            SERVER.password,
            SERVER.key,
            SERVER.passphrase,
        ],
    ),
    ("ssh-key", &[USES_KEY, SERVER.key, SERVER.passphrase]),
    ("ssh-password", &[SERVER.password]),
];

/// Changes only what `ssh` gives.
pub fn set(fields: &mut Map<String, Value>, ssh: &SshSettings, seed: Option<&str>) -> Result<()> {
    let uses_key = ssh.key.is_some() || ssh.passphrase.is_some();
    if uses_key && ssh.password.is_some() {
        return Err(
            Error::usage("a saved tunnel logs in with a key or with a password, and not with both").hint("keep one")
        );
    }
    if let Some(server) = &ssh.server {
        let parts = ServerParts::of(server);
        check(&parts)?;
        let host = parts.host.trim_matches(['[', ']']);
        for (name, value) in [(SERVER.host, host), (SERVER.port, parts.port), (SERVER.user, parts.user)] {
            fields.insert(name.into(), json!(value));
        }
        fields.insert(ENABLED.into(), json!(true));
    } else if !ssh.is_empty() && fields.get(SERVER.host).is_none_or(|host| host == "") {
        return Err(Error::usage("the connection has no SSH tunnel").hint("name its server with ⟨option:ssh⟩"));
    }
    if uses_key || ssh.password.is_some() {
        fields.insert(USES_KEY.into(), json!(uses_key));
    }
    if let Some(key) = &ssh.key {
        fields.insert(SERVER.key.into(), json!(stored_path(key)?));
    }
    for (name, secret) in [(SERVER.password, &ssh.password), (SERVER.passphrase, &ssh.passphrase)] {
        if let Some(secret) = secret {
            let stored = if is_one_variable(secret) { secret.clone() } else { password::encode_literal(secret, seed)? };
            fields.insert(name.into(), json!(stored));
        }
    }
    Ok(())
}

/// Takes out a secret that was saved for another server or another login, and says what it took.
/// `is_given` tells whether the edit names a field itself.
pub fn drop_stale_secrets(
    before: &Map<String, Value>,
    fields: &mut Map<String, Value>,
    ssh: &SshSettings,
    is_given: impl Fn(&str) -> bool,
) -> Vec<&'static str> {
    let has_changed = |name: &str| text_of(before, name) != text_of(fields, name);
    let is_other_server = [SERVER.host, SERVER.port, SERVER.user].into_iter().any(has_changed);
    let is_other_key = has_changed(SERVER.key);
    let mut dropped = Vec::new();
    let mut take = |name: &str, notice| {
        if !is_given(name) && !["", EMPTY_SECRET].contains(&text_of(fields, name).as_str()) {
            fields.shift_remove(name);
            dropped.push(notice);
        }
    };
    if ssh.key.is_some() || ssh.passphrase.is_some() {
        take(SERVER.password, "the saved SSH password was dropped, since the tunnel now logs in with a key");
    } else if is_other_server && ssh.password.is_none() {
        take(SERVER.password, "the saved SSH password was dropped, since it was for another server or user");
    }
    if ssh.password.is_some() {
        take(SERVER.passphrase, "the saved passphrase was dropped, since the tunnel now logs in with a password");
    } else if is_other_key && ssh.passphrase.is_none() {
        take(SERVER.passphrase, "the saved passphrase was dropped, since it was for another key");
    }
    dropped
}

fn text_of(fields: &Map<String, Value>, name: &str) -> String {
    match fields.get(name) {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text)) => text.trim().into(),
        Some(other) => other.to_string(),
    }
}

/// A part that is a variable is checked when it is used.
fn check<'a>(parts: &ServerParts<'a>) -> Result<()> {
    let known = |part: &'a str, stand_in| if has_variable(part) && !part.contains(':') { stand_in } else { part };
    ServerParts { user: known(parts.user, ""), host: known(parts.host, "host"), port: known(parts.port, "") }
        .server()
        .map(drop)
}

/// The connection will be used from other folders.
fn stored_path(key: &Path) -> Result<String> {
    let written = key.display().to_string();
    if has_variable(&written) {
        return Ok(written);
    }
    Ok(path::absolute(key).or_fail(|| format!("cannot find {written}"))?.display().to_string())
}
