//! Saves an SSH tunnel in Hop's fields.

use std::path::{self, Path};

use serde_json::{Map, Value, json};
use typehop_findings::{Error, OrFail, Result};

use crate::hop::password;
use crate::hop::tunnel::{ENABLED, JUMP_HOSTS, SERVER, USES_KEY};
use crate::hop::variables::{has_variable, is_one_variable};
use crate::ssh::{ServerParts, SshSettings};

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
