//! From an endpoint to a connection that is set up.

use std::path::PathBuf;
use std::sync::Arc;

use adbc_core::Driver;
use adbc_core::options::{OptionDatabase, OptionValue};
use typehop_connector::{Connectors, Endpoint, Recognition, Role, redact};
use typehop_driven_connector::{Connection, FileClaim, Link, Login, recognise};
use typehop_findings::{Error, Result};
use typehop_plugin::ADBC_DRIVER;
use typehop_types::Dialects;
use url::Url;

use crate::address::Address;
use crate::link::AdbcLink;
use crate::{failure, library};

/// The path of a database that leaves nothing behind.
const IN_MEMORY: &str = ":memory:";

pub fn open(endpoint: &Endpoint, dialects: &Dialects, connectors: &Connectors) -> Result<Connection<AdbcLink>> {
    let address = Address::read(&endpoint.location, dialects)?;
    let recognition = Recognition::new(endpoint, dialects, address.dialect.clone())?;
    let mut login = log_in(endpoint, dialects, &address)?;
    login.link.start(connectors.family_of(&address.dialect.server))?;
    let about = login.link.facts()?;
    let opening = recognise(&mut login.link, &recognition, &about)?;
    let family = connectors.family_of(&opening.profile);
    opening.finish(login, about, address.dialect.session(), family)
}

fn log_in(endpoint: &Endpoint, dialects: &Dialects, address: &Address<'_>) -> Result<Login<AdbcLink>> {
    let Address { adbc, rest, dialect } = address;
    let mut options = adbc.options.clone();
    options.extend(endpoint.properties.clone());
    let name = options.remove("driver").unwrap_or(adbc.driver.clone());
    let entrypoint = options.remove("entrypoint").or(adbc.entrypoint.clone());
    let file = adbc.path_option.as_ref().map(|_| file_of(rest, endpoint));
    let mut is_in_file = file.is_some();
    match adbc.path_option.clone().zip(file.as_ref()) {
        Some((_, file)) if endpoint.role == Role::Source && !file.exists() => {
            return Err(Error::failed(format!("there is no {}", file.display())).hint("check the path"));
        }
        Some((option, file)) => {
            is_in_file = endpoint.role != Role::Preview || file.exists();
            options.insert(option, if is_in_file { file.display().to_string() } else { IN_MEMORY.into() });
            options.extend(endpoint.user.clone().map(|user| ("username".into(), user)));
            options.extend(endpoint.password.clone().map(|password| ("password".into(), password)));
        }
        None => _ = options.insert("uri".into(), with_login(format!("{}{rest}", adbc.uri_prefix), endpoint)?),
    }

    let mut driver = library::load(&name, entrypoint.as_deref(), &endpoint.environment)?;
    let claim = file.as_deref().map(|file| FileClaim::take(file, vec![name.into()])).transpose()?;
    let options =
        options.into_iter().map(|(name, value)| (OptionDatabase::from(name.as_str()), OptionValue::from(value)));
    let open = || driver.new_database_with_opts(options).map_err(|error| failure::of_login(&error, endpoint));
    let database = match file.as_deref().filter(|_| is_in_file) {
        Some(file) => library::shared(file, open)?,
        None => Arc::new({ open }()?),
    };
    let mapper = dialects.mapper(dialect.id(), Default::default())?;
    let link = AdbcLink::new(database, endpoint, adbc.clone(), mapper)?;
    Ok(Login { link, claim, url: redact(&endpoint.location), file, driver: (ADBC_DRIVER, adbc.driver.clone()) })
}

/// A driver would take a word before a `:` for a mode of its own, so a relative path starts with `./`.
fn file_of(address: &str, endpoint: &Endpoint) -> PathBuf {
    // `adbc:x:///a` has an empty host.
    let path = address.strip_prefix("//").filter(|path| path.starts_with('/')).unwrap_or(address);
    match path.strip_prefix("~/").zip(endpoint.environment.user_home()) {
        Some((in_home, home)) => home.join(in_home),
        None if path.contains(':') => PathBuf::from(".").join(path),
        None => path.into(),
    }
}

/// Not every driver has options for a login, and all read it from their URI.
fn with_login(uri: String, endpoint: &Endpoint) -> Result<String> {
    if endpoint.user.is_none() && endpoint.password.is_none() {
        return Ok(uri);
    }
    let escaped = |text: &String| text.replace('%', "%25");
    let joined = Url::parse(&uri).ok().and_then(|mut url| {
        endpoint.user.iter().try_for_each(|user| url.set_username(&escaped(user))).ok()?;
        endpoint.password.iter().try_for_each(|password| url.set_password(Some(&escaped(password)))).ok()?;
        Some(url.into())
    });
    joined.ok_or_else(|| {
        Error::usage("a user and a password need an address with one host")
            .hint("write //host/database, or give them in it")
    })
}
