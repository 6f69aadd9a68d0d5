//! A URL or a path, as the fields of a saved connection.

use std::collections::BTreeMap;
use std::path;

use percent_encoding::percent_decode_str;
use typehop_connector::{LocationForm, Role, dialect_of_scheme, secrets_in};
use typehop_findings::{Error, OrFail, Result};

use crate::hop::hiding::take_option;
use crate::hop::variables::has_variable;
use crate::{ConnectionSettings, Locator, Place};

pub struct LocationParts {
    pub dialect: String,
    /// Under Hop's names.
    pub fields: BTreeMap<String, String>,
    /// The login, and the options under the JDBC driver's names.
    pub settings: ConnectionSettings,
    /// What looks like a variable in the password was percent-encoded, and so is none.
    pub password_is_literal: bool,
}

pub fn take_apart(locator: &Locator, location: &str) -> Result<LocationParts> {
    if location.starts_with('@') {
        return Err(Error::usage("a saved connection cannot stand for another").hint("give its URL"));
    }
    let mut place = locator.locate(location, Role::Source, ConnectionSettings::default())?;
    let of_scheme = place.endpoint.dialect.clone();
    if !place.registration.takes_connection_settings() {
        return Err(Error::usage(format!("{} is not a database", place.endpoint.label))
            .hint("give a URL, or a SQLite or DuckDB file"));
    }
    // The connection will be used from other folders.
    let file = match place.registration.location_form() {
        LocationForm::Path => Some(place.endpoint.location.as_str()),
        LocationForm::ServerUrl | LocationForm::AdbcUrl => None,
        LocationForm::JdbcUrl => locator.connectors.for_url(location).is_none().then_some(location),
    };
    if let Some(file) = file.filter(|file| !has_variable(file)) {
        let whole = path::absolute(file).or_fail(|| format!("cannot find {file}"))?.display().to_string();
        place = locator.locate_as(place.registration, &whole, Role::Source, ConnectionSettings::default())?;
    }
    let mut location = place.endpoint.location.clone();
    let mut settings = ConnectionSettings::default();
    let field = match place.registration.location_form() {
        LocationForm::ServerUrl => return of_server(&place),
        LocationForm::AdbcUrl => {
            return Err(Error::usage("a saved connection is a JDBC URL in parts, and cannot name an ADBC driver")
                .hint("give the adbc: URL to each command, and its password in a variable"));
        }
        LocationForm::Path => "databaseName",
        LocationForm::JdbcUrl => {
            settings.password = take_option(&mut location, "password");
            // Hop passes a password on only beside its user.
            if settings.password.is_some() {
                settings.user = take_option(&mut location, "user");
            }
            "manualUrl"
        }
    };
    let dialect = place.registration.implied_dialect(&place.endpoint.location, &locator.dialects)?;
    Ok(LocationParts {
        dialect: of_scheme.or(dialect).unwrap_or("GENERIC".into()),
        fields: [(field.into(), location)].into(),
        settings,
        password_is_literal: false,
    })
}

fn of_server(Place { endpoint, registration, dialects, .. }: &Place) -> Result<LocationParts> {
    let refuse = |what: String| {
        Error::usage(format!("a saved connection is a JDBC URL in parts, and cannot hold {what}"))
            .hint("give a jdbc: URL instead, or give the driver's own options with ⟨option:option⟩")
    };
    let mut given = endpoint.server_settings()?;
    if given.get("host").is_none_or(|host| host.contains([',', '/'])) {
        return Err(refuse("anything but one TCP host".into()));
    }
    let settings = ConnectionSettings {
        user: given.remove("user"),
        password: given.remove("password"),
        ..ConnectionSettings::default()
    };
    let dialect = dialect_of_scheme(&endpoint.location, dialects)?.id().into();
    let url = &endpoint.location;
    let password_is_literal = !secrets_in(url).into_iter().any(|secret| has_variable(&url[secret]));
    let mut parts = LocationParts { dialect, fields: BTreeMap::new(), settings, password_is_literal };
    for (name, mut value) in given {
        // Hop joins the parts unescaped, and the driver then decodes them.
        if value.contains(['+', '&', '?']) || percent_decode_str(&value).decode_utf8_lossy() != value {
            return Err(refuse(format!("+, &, ? or % in `{name}`")));
        }
        let (all, name) = match name.as_str() {
            "host" => (&mut parts.fields, "hostname"),
            "port" => (&mut parts.fields, "port"),
            "dbname" => (&mut parts.fields, "databaseName"),
            _ => match registration.jdbc_terms().and_then(|terms| Some((terms, terms.option_for_driver(&name)?))) {
                Some((terms, drivers_name)) => {
                    value = terms.value_for_driver(&name, &value).map_err(|error| error.within(&endpoint.label))?;
                    (&mut parts.settings.options, drivers_name)
                }
                None => return Err(refuse(format!("the option `{name}`"))),
            },
        };
        all.insert(name.into(), value);
    }
    Ok(parts)
}
