//! A connection's settings, under the names of the `mysql` client:
//! <https://dev.mysql.com/doc/refman/8.4/en/connection-options.html>.

use mysql::OptsBuilder;
use typehop_connector::{Endpoint, ServerSettings};
use typehop_environment::variables::{MYSQL_HOST, MYSQL_PWD, MYSQL_TCP_PORT, USER};
use typehop_findings::{Error, Result};

use crate::tls::Tls;
use crate::tunnel::{self, TlsRelay};

const KNOWN: [&str; 11] = [
    "host",
    "port",
    "dbname",
    "user",
    "password",
    "socket",
    "ssl-mode",
    "ssl-ca",
    "ssl-cert",
    "ssl-key",
    "enable-cleartext-plugin",
];
/// A firewall forgets a quiet connection, and a dead peer is otherwise never noticed.
const KEEPALIVE_MILLISECONDS: u32 = 60_000;
const USUAL_PORT: u16 = 3306;
/// The protocol's limit. A server may send rows longer than its own limit on what it takes.
const LONGEST_PACKET: usize = 1 << 30;

pub struct ConnectOptions {
    pub driver: OptsBuilder,
    pub tls: Tls,
    pub relay: Option<TlsRelay>,
}

pub fn read(endpoint: &Endpoint) -> Result<ConnectOptions> {
    let given = endpoint.server_settings()?.into_iter();
    let settings =
        given.map(|(name, value)| Ok((known_name(&name)?.to_owned(), value))).collect::<Result<ServerSettings>>();
    settings.and_then(|settings| options(settings, endpoint)).map_err(|error| error.within(&endpoint.label))
}

/// `ssl-mode`, `ssl_mode` and `sslMode` are one name.
pub fn option_named(given: &str) -> Option<&'static str> {
    let letters = |name: &str| name.replace(['-', '_'], "").to_lowercase();
    KNOWN.into_iter().find(|known| letters(known) == letters(given))
}

fn known_name(given: &str) -> Result<&'static str> {
    option_named(given).ok_or_else(|| {
        Error::usage(format!("the MySQL connector has no option `{given}`"))
            .suggest(given, KNOWN)
            .hint("remove it, or use a jdbc:mysql: or jdbc:mariadb: URL for an option of the JDBC driver")
    })
}

fn options(mut settings: ServerSettings, endpoint: &Endpoint) -> Result<ConnectOptions> {
    let tls = Tls::take(&mut settings)?;
    let cleartext = match settings.remove("enable-cleartext-plugin").map(|on| on.to_lowercase()).as_deref() {
        Some("1" | "true" | "on") => true,
        None | Some("0" | "false" | "off") => false,
        Some(other) => {
            return Err(Error::usage(format!("enable-cleartext-plugin is `{other}`")).hint("give true or false"));
        }
    };
    let mut take =
        |name, variable| settings.remove(name).or_else(|| endpoint.environment.text(variable).map(String::from));
    let port = match take("port", MYSQL_TCP_PORT) {
        Some(port) => {
            port.parse().map_err(|_| Error::usage(format!("`{port}` is not a port")).hint("give one host and port"))?
        }
        None => USUAL_PORT,
    };
    let driver = OptsBuilder::new()
        .ip_or_hostname(take("host", MYSQL_HOST).or_else(|| Some("localhost".into())))
        .tcp_port(port)
        .user(take("user", USER))
        .pass(take("password", MYSQL_PWD))
        .db_name(settings.remove("dbname"))
        .socket(settings.remove("socket"))
        .prefer_socket(false)
        .ssl_opts(tls.options.clone())
        .enable_cleartext_plugin(cleartext)
        .max_allowed_packet(Some(LONGEST_PACKET))
        .tcp_keepalive_time_ms(Some(KEEPALIVE_MILLISECONDS))
        .tcp_connect_timeout(endpoint.timeouts.connect)
        .read_timeout(endpoint.timeouts.socket)
        .write_timeout(endpoint.timeouts.socket);
    let (driver, relay) = match &endpoint.tunnel {
        Some(tunnel) => tunnel::enter(tunnel, driver, &tls)?,
        None => (driver, None),
    };
    Ok(ConnectOptions { driver, tls, relay })
}
