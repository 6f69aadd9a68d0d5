//! The servers that a tunnel goes through, and the login to each.

use std::fmt::{self, Display};
use std::path::PathBuf;

use typehop_findings::{Error, Result};

use crate::address::{HostAndPort, is_host_name};

/// `ssh` reads no longer answer.
const LONGEST_SECRET: usize = 1000;

/// It holds secrets, so it has no `Debug`.
#[derive(Clone)]
pub struct Route {
    /// The first is reached from here, and each other from the one before it.
    pub jump_hosts: Vec<SshServer>,
    /// The one that reaches the database.
    pub server: SshServer,
    /// Where the tunnel leads, if that is not the host that the database's URL names.
    pub far_end: Option<HostAndPort>,
}

/// What is `None` is left to the user's configuration.
#[derive(Clone, Default)]
pub struct SshServer {
    /// An IPv6 address has no brackets.
    pub host: String,
    pub port: Option<u16>,
    pub user: Option<String>,
    pub key: Option<PathBuf>,
    pub password: Option<String>,
    pub passphrase: Option<String>,
}

impl Route {
    pub fn servers(&self) -> impl Iterator<Item = &SshServer> {
        self.jump_hosts.iter().chain([&self.server])
    }
}

impl SshServer {
    /// Refuses what `ssh` would take for something else. The error quotes nothing, since it may be a password.
    pub fn check(&self) -> Result<()> {
        if !is_host_name(&self.host) {
            return Err(Error::usage(
                "the SSH server has no host name, or one with a character that names do not have",
            )
            .hint("give its name, its address, or a Host of ~/.ssh/config"));
        }
        let is_name =
            |user: &str| !user.starts_with('-') && user.chars().all(|c| c.is_alphanumeric() || r".-_@\+".contains(c));
        if !self.user.as_deref().is_none_or(is_name) {
            return Err(Error::usage("the SSH user's name has a character that names do not have")
                .hint("give the name alone, without a password"));
        }
        let is_one_line = |secret: &String| secret.len() <= LONGEST_SECRET && !secret.contains(['\n', '\r', '\0']);
        if !self.password.iter().chain(&self.passphrase).all(is_one_line) {
            return Err(Error::usage(format!(
                "an SSH password or passphrase is one line, of up to {LONGEST_SECRET} bytes"
            ))
            .hint("look for a line break at its end"));
        }
        Ok(())
    }

    /// The arguments that name it to `ssh`, which come last.
    pub(crate) fn arguments(&self) -> Vec<String> {
        let port = self.port.map(|port| ["-p".into(), port.to_string()]);
        let user = self.user.clone().map(|user| ["-l".into(), user]);
        port.into_iter().chain(user).flatten().chain([self.host.clone()]).collect()
    }
}

impl Display for SshServer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(user) = &self.user {
            write!(out, "{user}@")?;
        }
        match self.port {
            Some(port) => HostAndPort { host: self.host.clone(), port }.fmt(out),
            None => out.write_str(&self.host),
        }
    }
}
