use std::fmt::{self, Display};
use std::net::IpAddr;

use typehop_findings::{Error, Result};

/// Where a tunnel leads, as the SSH server sees it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct HostAndPort {
    /// An IPv6 address has no brackets.
    pub host: String,
    pub port: u16,
}

impl HostAndPort {
    pub fn new(host: &str, port: u16) -> Result<Self> {
        let host = host.trim_matches(['[', ']']);
        if !is_host_name(host) {
            return Err(Error::usage("an SSH tunnel leads only to a host and a port")
                .hint("give the database's host as the SSH server would, such as localhost"));
        }
        Ok(Self { host: host.to_lowercase(), port })
    }
}

impl Display for HostAndPort {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, port } = self;
        if host.contains(':') { write!(out, "[{host}]:{port}") } else { write!(out, "{host}:{port}") }
    }
}

/// Such a name is no option to `ssh`, and is safe in a command that the user's configuration puts it in.
pub(crate) fn is_host_name(host: &str) -> bool {
    !host.is_empty() && !host.starts_with('-') && host.chars().all(|c| c.is_alphanumeric() || ".-_:+".contains(c))
}

pub(crate) fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// Whether another network may well have another machine of this name.
pub(crate) fn is_private(host: &str) -> bool {
    match host.parse() {
        Ok(IpAddr::V4(address)) => address.is_private() || address.is_link_local(),
        Ok(IpAddr::V6(address)) => address.is_unique_local() || address.is_unicast_link_local(),
        Err(_) => !host.contains('.') || host.ends_with(".local") || host.ends_with(".internal"),
    }
}
