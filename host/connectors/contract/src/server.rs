//! What the connectors that speak a server's own protocol share: its URL, and the errors of reaching it.

use std::collections::BTreeMap;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use typehop_findings::{Code, Error, ErrorKind, Finding, Result};

use crate::{Endpoint, abridged, is_secret, secrets_in};

/// Every setting of a connection by name: `user`, `password`, `host`, `port`, `dbname` and the URL's options.
/// Several hosts, and their ports, are separated by commas.
pub type ServerSettings = BTreeMap<String, String>;

impl Endpoint {
    /// The settings in `scheme://user:password@host:port/database?option=value`, and this endpoint's own over them.
    pub fn server_settings(&self) -> Result<ServerSettings> {
        let mut settings = parse_url(&self.location).ok_or_else(|| {
            // Any part of it may be a password.
            let shown = if self.label.starts_with('@') { self.label.clone() } else { abridged(&self.label) };
            Error::usage(format!("cannot read the URL {shown}"))
                .hint("write scheme://user:password@host:port/database?option=value")
                .hint("in a name or a password, write / as %2F, ? as %3F, & as %26, = as %3D and % as %25")
                .hint("write no `:` after a host without its port; give a user's name that has one with its own flag")
        })?;
        settings.extend(self.properties.clone());
        settings.extend(self.user.clone().map(|user| ("user".into(), user)));
        settings.extend(self.password.clone().map(|password| ("password".into(), password)));
        settings.retain(|_, value| !value.is_empty());
        Ok(settings)
    }

    pub fn connect_timed_out(&self, limit: Duration) -> Error {
        Error::failed(format!("cannot connect to {}: no answer in {} s", self.label, limit.as_secs()))
            .of_kind(ErrorKind::TimedOut)
            .hint("check the host and the port, or raise HOP_DATABASE_CONNECTION_TIMEOUT")
    }

    pub fn socket_timed_out(&self) -> Error {
        let seconds = self.timeouts.socket.unwrap_or_default().as_secs();
        Error::failed(format!("{} gave no answer in {seconds} s", self.label))
            .of_kind(ErrorKind::TimedOut)
            .hint("look for a lock or a slow query, or raise HOP_DATABASE_SOCKET_TIMEOUT (0 is no limit)")
    }

    pub fn connection_lost(&self, cause: &str) -> Error {
        Error::failed(format!("lost the connection to {}: {cause}", self.label))
            .of_kind(ErrorKind::ConnectionLost)
            .hint(self.hint_for_lost_connection())
    }

    pub fn hint_for_lost_connection(&self) -> String {
        match &self.tunnel {
            Some(tunnel) => format!("check that the server is up, and the SSH server {}", tunnel.route().server),
            None => "check that the server is up".into(),
        }
    }

    /// Runs a dialect's statements. One that fails is a finding.
    pub fn run_setup(&self, statements: &[String], mut run: impl FnMut(&str) -> Result<()>) {
        for statement in statements {
            if let Err(error) = run(statement) {
                let message = format!("`{statement}` failed on {}: {}", self.label, error.message);
                self.findings.add(Finding::new(Code::SessionNotSetUp, message));
            }
        }
    }

    /// Runs the statements that follow connecting. One may hold a password, so an error names it by number.
    pub fn run_connect_sql(&self, mut run: impl FnMut(&str) -> Result<()>) -> Result<()> {
        self.connect_sql.iter().enumerate().try_for_each(|(index, statement)| {
            run(statement).map_err(|error| {
                Error::failed(self.scrub(&error.message))
                    .within(format!("statement {} of the SQL to run after connecting to {}", index + 1, self.label))
                    .hint("correct or remove that statement")
            })
        })
    }
}

/// Whether what follows a JDBC URL's `//` is one host, and a database whose name means the same in a native URL.
pub fn is_plain_server(address: &str) -> bool {
    !address.starts_with(['/', ':']) && !address.contains([',', '(', '@', '%', '+'])
}

fn parse_url(url: &str) -> Option<ServerSettings> {
    let (_, rest) = url.split_once("://")?;
    let (rest, options) = rest.split_once('?').unwrap_or((rest, ""));
    let (authority, database) = rest.split_once('/').unwrap_or((rest, ""));
    // The `/` was part of a password, and what came before it must not be taken for a host.
    if database.contains('@') {
        return None;
    }
    let (login, addresses) = authority.rsplit_once('@').unwrap_or(("", authority));
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (hosts, ports): (Vec<_>, Vec<_>) = addresses.split(',').map(split_address).collect::<Option<_>>()?;
    let hosts = hosts.join(",");
    let ports = if ports.concat().is_empty() { String::new() } else { ports.join(",") };

    let parts = [("user", user), ("password", password), ("host", &hosts), ("port", &ports), ("dbname", database)];
    let options = options.split('&').filter(|option| !option.is_empty()).map(|option| option.split_once('='));
    // Only a password is kept out of messages, so all that may be one must be sent as one.
    let in_options = options.clone().flatten().filter(|(name, _)| is_secret(name)).map(|(_, value)| value);
    let passwords: Vec<&str> = in_options.chain([password]).collect();
    if secrets_in(url).into_iter().any(|secret| !passwords.iter().any(|own| own.contains(&url[secret.clone()]))) {
        return None;
    }
    let decode = |text| Some(percent_decode_str(text).decode_utf8().ok()?.into_owned());
    parts.into_iter().map(Some).chain(options).map(|pair| Some((decode(pair?.0)?, decode(pair?.1)?))).collect()
}

fn split_address(address: &str) -> Option<(&str, &str)> {
    let (host, port) = match address.strip_prefix('[') {
        Some(bracketed) => bracketed.split_once(']').map(|(host, rest)| (host, rest.trim_start_matches(':')))?,
        None => address.split_once(':').unwrap_or((address, "")),
    };
    (port.is_empty() || port.parse::<u16>().is_ok()).then_some((host, port))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(url: &str) -> Option<String> {
        let set = parse_url(url)?.into_iter().filter(|(_, value)| !value.is_empty());
        Some(set.map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn a_url_is_read_as_the_databases_own_clients_read_it() {
        for (url, settings) in [
            ("x://ann:p@s%2Fs#@db:99/a%20b?k=v+w", "dbname=a b host=db k=v+w password=p@s/s# port=99 user=ann"),
            ("x://[::1]:99,other/shop", "dbname=shop host=::1,other port=99,"),
            ("x://ann@/shop?host=/run/db", "dbname=shop host=/run/db user=ann"),
            ("x://", ""),
        ] {
            assert_eq!(shown(url).as_deref(), Some(settings));
        }
    }

    #[test]
    fn part_of_a_password_is_never_taken_for_a_host() {
        for url in [
            "x://ann:12/34@db/shop",
            "x://ann:pa?ss@db/shop",
            "x://ann:12?34@db/shop",
            "x://db:port/shop",
            "mysql://ann:p@ss?w=x@db/shop",
            "mysql://db/shop;password=pw",
            "mysql://db/shop?password=p&w=x",
        ] {
            assert_eq!(shown(url), None);
        }
    }
}
