//! An SSH tunnel, as a request gives it.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use typehop_connector::{MASK, redact};
use typehop_findings::{Error, Result};
use typehop_tunnel::{Route, SshServer};

/// The SSH server through which a database is reached. What is left out comes from a saved connection, unless
/// `server` is given, and then from the user's `~/.ssh/config`.
///
/// `Debug` masks its secrets, and its serialised form does not.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SshSettings {
    /// `[USER@]HOST[:PORT]`.
    pub server: Option<String>,
    /// The file of the private key to log in with.
    pub key: Option<PathBuf>,
    /// That of the key.
    pub passphrase: Option<String>,
    /// The SSH user's.
    pub password: Option<String>,
}

/// The parts of `[USER@]HOST[:PORT]`. One that is left out is empty.
pub struct ServerParts<'a> {
    pub user: &'a str,
    pub host: &'a str,
    pub port: &'a str,
}

impl SshSettings {
    /// Stands in a saved `jdbc:` URL for the tunnel's port on this machine. The tunnel then leads to the
    /// connection's `hostname` and `port`.
    pub const LOCAL_PORT: &str = "${sshTunnel.localPort}";

    pub(crate) fn is_empty(&self) -> bool {
        self.server.is_none() && self.key.is_none() && self.passphrase.is_none() && self.password.is_none()
    }

    /// `saved` is the tunnel of a saved connection, if it has one and these settings name no other server.
    pub(crate) fn route(&self, saved: Option<Route>, option_prefix: &str) -> Result<Option<Route>> {
        let mut route = match (&self.server, saved) {
            (Some(server), _) => {
                Route { jump_hosts: Vec::new(), server: ServerParts::of(server).server()?, far_end: None }
            }
            (None, Some(saved)) => saved,
            (None, None) if self.key.is_some() => {
                return Err(Error::usage(format!(
                    "⟨option:{option_prefix}ssh-key⟩ is for an SSH tunnel, and there is none"
                ))
                .hint(format!("name its server with ⟨option:{option_prefix}ssh⟩")));
            }
            (None, None) => return Ok(None),
        };
        let server = &mut route.server;
        server.key = self.key.clone().or(server.key.take());
        server.passphrase = self.passphrase.clone().or(server.passphrase.take());
        server.password = self.password.clone().or(server.password.take());
        Ok(Some(route))
    }
}

impl<'a> ServerParts<'a> {
    pub fn of(text: &'a str) -> Self {
        let text = text.strip_prefix("ssh://").unwrap_or(text);
        let (user, address) = text.rsplit_once('@').unwrap_or(("", text));
        let (host, port) = match address.rsplit_once(':') {
            Some((host, port)) if host.ends_with(']') || !host.contains(':') => (host, port),
            _ => (address, ""),
        };
        Self { user, host, port }
    }

    pub fn server(&self) -> Result<SshServer> {
        // It is not quoted: in `ann:password`, the password stands where the port would.
        let not_a_port =
            || Error::usage("the SSH server's port is not a number up to 65535").hint("give [USER@]HOST[:PORT]");
        let server = SshServer {
            host: self.host.trim_matches(['[', ']']).into(),
            port: match self.port {
                "" => None,
                port => Some(port.parse().map_err(|_| not_a_port())?),
            },
            user: Some(self.user).filter(|user| !user.is_empty()).map(String::from),
            ..SshServer::default()
        };
        server.check().map(|()| server)
    }
}

impl fmt::Debug for SshSettings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("SshSettings")
            .field("server", &self.server.as_deref().map(redact))
            .field("key", &self.key)
            .field("passphrase", &self.passphrase.as_ref().map(|_| MASK))
            .field("password", &self.password.as_ref().map(|_| MASK))
            .finish()
    }
}
