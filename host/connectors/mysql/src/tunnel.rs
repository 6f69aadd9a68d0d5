//! Sends the driver through an SSH tunnel.

use mysql::{Opts, OptsBuilder};
use typehop_connector::{HostAndPort, Tunnel};
use typehop_findings::{Error, Result};

use crate::tls::Tls;
#[cfg(unix)]
pub use crate::tls_relay::TlsRelay;

/// No tunnel opens on such a system.
#[cfg(not(unix))]
pub enum TlsRelay {}

#[cfg(not(unix))]
impl TlsRelay {
    fn start(_: std::path::PathBuf, _: std::net::SocketAddr, _: &str, _: &mysql::SslOpts) -> Result<Self> {
        Err(Error::failed("this system has no socket files"))
    }

    pub fn failure(&self) -> Option<String> {
        None
    }
}

/// The relay must be kept for as long as the options are used.
pub fn enter(tunnel: &Tunnel, driver: OptsBuilder, tls: &Tls) -> Result<(OptsBuilder, Option<TlsRelay>)> {
    let direct = Opts::from(driver.clone());
    if direct.get_socket().is_some() {
        return Err(Error::usage("an SSH tunnel does not lead to a socket file").hint("remove socket, and give a host"));
    }
    let server = HostAndPort::new(&direct.get_ip_or_hostname(), direct.get_tcp_port())?;
    let entrance = tunnel.entrance(&server)?;
    match tls.options.as_ref().filter(|options| !options.skip_domain_validation()) {
        Some(options) => {
            let socket = tunnel.new_private_path()?;
            let relay = TlsRelay::start(socket.clone(), entrance, &server.host, options)?;
            Ok((driver.socket(Some(socket.to_string_lossy())).ssl_opts(None), Some(relay)))
        }
        None => Ok((driver.ip_or_hostname(Some(entrance.ip().to_string())).tcp_port(entrance.port()), None)),
    }
}
