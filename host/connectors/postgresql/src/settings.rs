//! A connection's settings, under libpq's names and with its fallbacks:
//! <https://www.postgresql.org/docs/current/libpq-connect.html#LIBPQ-PARAMKEYWORDS>.

use std::error::Error as _;
use std::fs;
use std::path::PathBuf;

use tokio_postgres::Config;
use typehop_connector::{Endpoint, ServerSettings};
use typehop_environment::{Environment, variables};
use typehop_findings::{Error, Result};

use crate::tls::{Tls, TlsFiles};
use crate::{libpq, tunnel};

/// Each setting, and the variable that stands in for it.
const KNOWN: [(&str, Option<&str>); 38] = [
    ("host", Some(variables::PGHOST)),
    ("hostaddr", Some(variables::PGHOSTADDR)),
    ("port", Some(variables::PGPORT)),
    ("dbname", Some(variables::PGDATABASE)),
    ("user", Some(variables::PGUSER)),
    ("password", Some(variables::PGPASSWORD)),
    ("passfile", Some(variables::PGPASSFILE)),
    ("options", Some(variables::PGOPTIONS)),
    ("application_name", Some(variables::PGAPPNAME)),
    ("connect_timeout", Some(variables::PGCONNECT_TIMEOUT)),
    ("sslmode", Some(variables::PGSSLMODE)),
    ("sslrootcert", Some(variables::PGSSLROOTCERT)),
    ("sslcert", Some(variables::PGSSLCERT)),
    ("sslkey", Some(variables::PGSSLKEY)),
    ("sslnegotiation", Some(variables::PGSSLNEGOTIATION)),
    ("channel_binding", Some(variables::PGCHANNELBINDING)),
    ("target_session_attrs", Some(variables::PGTARGETSESSIONATTRS)),
    ("load_balance_hosts", Some(variables::PGLOADBALANCEHOSTS)),
    ("require_auth", Some(variables::PGREQUIREAUTH)),
    ("gssencmode", Some(variables::PGGSSENCMODE)),
    ("sslsni", Some(variables::PGSSLSNI)),
    ("ssl_min_protocol_version", Some(variables::PGSSLMINPROTOCOLVERSION)),
    ("ssl_max_protocol_version", Some(variables::PGSSLMAXPROTOCOLVERSION)),
    ("sslcrl", Some(variables::PGSSLCRL)),
    ("sslcrldir", Some(variables::PGSSLCRLDIR)),
    ("requirepeer", Some(variables::PGREQUIREPEER)),
    ("tcp_user_timeout", None),
    ("keepalives", None),
    ("keepalives_idle", None),
    ("keepalives_interval", None),
    ("keepalives_retries", None),
    ("keepalives_count", None),
    ("client_encoding", None),
    ("fallback_application_name", None),
    ("sslcompression", None),
    ("krbsrvname", None),
    ("gsslib", None),
    ("gssdelegation", None),
];

/// Where Debian's and upstream's builds keep the server's socket.
const SOCKET_FOLDERS: [&str; 2] = ["/var/run/postgresql", "/tmp"];

pub fn read(endpoint: &Endpoint) -> Result<(Config, Tls)> {
    let mut settings = endpoint.server_settings()?;
    if let Some(name) = settings.keys().find(|name| option_named(name).is_none()) {
        return Err(Error::usage(format!("{}: the PostgreSQL connector has no option `{name}`", endpoint.label))
            .suggest(name, KNOWN.map(|(known, _)| known))
            .hint("remove it, or use a jdbc:postgresql: URL for an option of the JDBC driver"));
    }
    let names_certificates = ["sslrootcert", "sslcert"].into_iter().any(|name| settings.contains_key(name));
    fill_from_environment(&mut settings, endpoint);
    libpq::translate(&mut settings).map_err(|error| error.within(&endpoint.label))?;
    let mut file =
        |name, usual| settings.remove(name).map(PathBuf::from).or_else(|| in_home(&endpoint.environment, usual));
    let passfile = file("passfile", ".pgpass");
    let tls_files = TlsFiles {
        root: file("sslrootcert", ".postgresql/root.crt"),
        certificate: file("sslcert", ".postgresql/postgresql.crt"),
        key: file("sslkey", ".postgresql/postgresql.key"),
        are_named: names_certificates,
    };
    if !settings.contains_key("password")
        && let Some(lines) = passfile.and_then(|path| fs::read_to_string(path).ok())
    {
        let login = endpoint.environment.get(variables::USER);
        settings.extend(password_for(&settings, login, &lines).map(|password| ("password".into(), password)));
    }
    let tls = Tls::take(&mut settings, tls_files).map_err(|error| error.within(&endpoint.label))?;
    if tls.barred.is_every_password() {
        settings.remove("password");
    }
    if let Some(tunnel) = &endpoint.tunnel {
        tunnel::enter(tunnel, &mut settings).map_err(|error| error.within(&endpoint.label))?;
    }

    let quoted =
        |(name, value): (&String, &String)| format!("{name}='{}' ", value.replace('\\', r"\\").replace('\'', r"\'"));
    let mut config: Config =
        settings.iter().map(quoted).collect::<String>().parse().map_err(|error: tokio_postgres::Error| {
            let cause = error.source().map_or(error.to_string(), ToString::to_string);
            Error::usage(format!("{}: {cause}", endpoint.label)).hint("the options are those of libpq")
        })?;
    config.ssl_mode(tls.mode);
    Ok((config, tls))
}

pub fn option_named(given: &str) -> Option<&'static str> {
    KNOWN.into_iter().map(|(known, _)| known).find(|known| *known == given)
}

fn in_home(environment: &Environment, relative: &str) -> Option<PathBuf> {
    Some(environment.user_home()?.join(relative)).filter(|path| path.exists())
}

fn fill_from_environment(settings: &mut ServerSettings, endpoint: &Endpoint) {
    for (name, variable) in KNOWN {
        if let Some(value) = variable.and_then(|variable| endpoint.environment.text(variable)) {
            settings.entry(name.into()).or_insert_with(|| value.into());
        }
    }
    // The usual two hours outlast a firewall's memory of a quiet connection.
    settings.entry("keepalives_idle".into()).or_insert_with(|| "60".into());
    settings.entry("fallback_application_name".into()).or_insert_with(|| "typehop".into());
    if !settings.contains_key("host") && !settings.contains_key("hostaddr") {
        let socket = format!(".s.PGSQL.{}", settings.get("port").map_or("5432", String::as_str));
        let serves = |folder: &&str| endpoint.tunnel.is_none() && PathBuf::from(folder).join(&socket).exists();
        let folder = SOCKET_FOLDERS.into_iter().find(serves);
        settings.insert("host".into(), folder.unwrap_or("localhost").into());
    }
}

/// The first matching line of a password file: `host:port:database:user:password`, where `*` matches anything.
fn password_for(settings: &ServerSettings, login: Option<&str>, lines: &str) -> Option<String> {
    let get = |name| settings.get(name).map(String::as_str);
    let host = get("host").or(get("hostaddr")).map(|host| if host.starts_with('/') { "localhost" } else { host });
    let user = get("user").or(login);
    let wanted = [host, get("port").or(Some("5432")), get("dbname").or(user), user];
    lines.lines().map(split_fields).find_map(|fields| {
        let matches = fields.iter().zip(wanted).all(|(field, wanted)| field == "*" || wanted == Some(field));
        if matches { fields.into_iter().nth(wanted.len()) } else { None }
    })
}

fn split_fields(line: &str) -> Vec<String> {
    let mut fields = Vec::new();
    let mut field = String::new();
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        match character {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.extend(characters.next()),
            _ => field.push(character),
        }
    }
    fields.push(field);
    fields
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_matching_line_of_a_password_file_wins() {
        let settings = [("host", "db"), ("user", "ann"), ("dbname", "shop")];
        let settings = settings.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
        let lines = "# comment\r\ndb:5433:*:ann:other\r\n*:5432:shop:ann:a\\:b\\\\\r\n*:*:*:*:last";
        assert_eq!(password_for(&settings, None, lines).as_deref(), Some(r"a:b\"));
        assert_eq!(password_for(&settings, None, "db:5432:shop:bob:his"), None);
    }
}
