//! The fields of a saved connection's SSH tunnel.

use std::collections::BTreeMap;

use serde_json::Value;
use typehop_findings::{Error, Result};
use typehop_tunnel::{Route, SshServer};

use super::file::{ConnectionFile, texts};
use super::project::HopProject;
use crate::ssh::{ServerParts, SshSettings};

/// How the names of all of them start.
pub const PREFIX: &str = "sshTunnel";
pub const ENABLED: &str = "sshTunnelEnabled";
pub const USES_KEY: &str = "sshTunnelUsePrivateKey";
pub const JUMP_HOSTS: &str = "sshTunnelJumpHosts";
pub const LOCAL_PORT: &str = SshSettings::LOCAL_PORT;

pub struct FieldNames {
    pub host: &'static str,
    pub port: &'static str,
    pub user: &'static str,
    pub password: &'static str,
    pub key: &'static str,
    pub passphrase: &'static str,
}

pub const SERVER: FieldNames = FieldNames {
    host: "sshTunnelHost",
    port: "sshTunnelPort",
    user: "sshTunnelUsername",
    password: "sshTunnelPassword",
    key: "sshTunnelPrivateKeyFile",
    passphrase: "sshTunnelPassphrase",
};

const JUMP_HOST: FieldNames = FieldNames {
    host: "host",
    port: "port",
    user: "username",
    password: "password",
    key: "privateKeyFile",
    passphrase: "passphrase",
};

pub fn is_enabled(saved: &ConnectionFile) -> bool {
    is_on(saved.field(ENABLED))
}

fn is_on(switch: &str) -> bool {
    ["true", "y"].contains(&switch.to_lowercase().as_str())
}

/// A field that `given` stands in for is not read, so its variables need not be set.
pub fn route(saved: &ConnectionFile, project: &HopProject, given: &SshSettings) -> Result<Option<Route>> {
    if !is_enabled(saved) || given.server.is_some() {
        return Ok(None);
    }
    let mut fields = saved.fields.clone();
    let replaced = [
        (SERVER.key, given.key.is_some()),
        (SERVER.passphrase, given.key.is_some() || given.passphrase.is_some()),
        (SERVER.password, given.key.is_some() || given.password.is_some()),
    ];
    fields.retain(|name, _| !replaced.contains(&(name, true)));
    let server = server(&fields, &SERVER, is_on(saved.field(USES_KEY)), project)?;
    let server = server.ok_or_else(|| {
        Error::usage(format!("its SSH tunnel has no {}", SERVER.host))
            .hint("give one with ⟨option:ssh⟩ of `connection edit`")
    })?;
    Ok(Some(Route { jump_hosts: jump_hosts(saved, project)?, server, far_end: None }))
}

fn jump_hosts(saved: &ConnectionFile, project: &HopProject) -> Result<Vec<SshServer>> {
    let Some(list) = saved.fields.get(JUMP_HOSTS).filter(|list| !list.is_empty()) else { return Ok(Vec::new()) };
    let list: Vec<BTreeMap<String, Value>> = serde_json::from_str(list)
        .map_err(|_| Error::usage(format!("its {JUMP_HOSTS} is not a list of servers")).hint("correct the file"))?;
    let mut servers = Vec::new();
    for (place, fields) in list.into_iter().map(texts).enumerate() {
        let uses_key = fields.get("authenticationMethod").is_some_and(|method| method == "PRIVATE_KEY");
        let server = server(&fields, &JUMP_HOST, uses_key, project);
        servers.extend(server.map_err(|error| error.within(format_args!("SSH jump host {}", place + 1)))?);
    }
    Ok(servers)
}

/// `None` if it has no host, which is how a variable leaves a jump host out.
fn server(
    fields: &BTreeMap<String, String>,
    names: &FieldNames,
    uses_key: bool,
    project: &HopProject,
) -> Result<Option<SshServer>> {
    let value = |name: &str| {
        project.value(name, fields.get(name).map_or("", String::as_str)).map_err(|error| error.within(name))
    };
    let unless_empty = |name| Ok::<_, Error>(Some(value(name)?).filter(|value| !value.is_empty()));
    let Some(host) = unless_empty(names.host)? else { return Ok(None) };
    let (user, port) = (value(names.user)?, value(names.port)?);
    let mut server = ServerParts { user: user.trim(), host: host.trim(), port: port.trim() }.server()?;
    if uses_key {
        server.key = unless_empty(names.key)?.map(Into::into);
        server.passphrase = unless_empty(names.passphrase)?;
    } else {
        server.password = unless_empty(names.password)?;
    }
    Ok(Some(server))
}
