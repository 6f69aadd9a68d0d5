//! A saved connection needs no Java if a native connector can do all that it asks of the JDBC driver.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use typehop_connector::{Connectors, JdbcTerms, Registration};
use typehop_types::{Dialects, Lineage};

use crate::ConnectionSettings;

/// These only tune the JDBC driver. The last is Hop's default, under a name that the driver does not know.
const TUNING: [&str; 12] = [
    "defaultRowFetchSize",
    "prepareThreshold",
    "reWriteBatchedInserts",
    "stringtype",
    "allowLoadLocalInfile",
    "allowPublicKeyRetrieval",
    "defaultFetchSize",
    "rewriteBatchedStatements",
    "useCursorFetch",
    "useServerPrepStmts",
    "cachePrepStmts",
    "zeroDateTimeBehaviorValue",
];

/// The native connector and its location, with `settings` put in its terms. `None` leaves them as they are.
/// `typed` are the caller's options, which win, and may have the native connector's names.
pub fn adapt(
    connectors: &Connectors,
    dialects: &Dialects,
    dialect: &Lineage,
    url: &str,
    settings: &mut ConnectionSettings,
    typed: &BTreeMap<String, String>,
) -> Option<(&'static dyn Registration, String)> {
    if settings.driver_class.is_some() {
        return None;
    }
    let (address, query) = url.split_once('?').unwrap_or((url, ""));
    let address = address.strip_prefix("jdbc:")?;
    let registration = connectors.for_server(&dialect.server)?;
    let terms = registration.jdbc_terms()?;
    let location = terms.location(address)?;
    // A driver with a name of its own may do what the protocol's connector does not.
    let of_scheme = dialects.for_scheme(address.split_once(':')?.0).ok()??;
    if of_scheme.server.protocol() != registration.protocol() {
        return None;
    }
    let mut given = settings.options.clone();
    for option in query.split('&').filter(|option| !option.is_empty()) {
        let (name, value) = option.split_once('=').unwrap_or((option, "true"));
        given.insert(name.into(), percent_decode_str(&value.replace('+', " ")).decode_utf8().ok()?.into());
    }
    given.extend(typed.clone());
    settings.options = native_options(terms, &given, typed)?;
    Some((registration, location))
}

/// `None` if one of them is for the driver alone.
fn native_options(
    terms: &dyn JdbcTerms,
    given: &BTreeMap<String, String>,
    typed: &BTreeMap<String, String>,
) -> Option<BTreeMap<String, String>> {
    let mut options = BTreeMap::new();
    let mut typed_natively = BTreeMap::new();
    for (name, value) in given.iter().filter(|(name, value)| !TUNING.contains(&name.as_str()) && !value.is_empty()) {
        match terms.option_from_driver(name, value, given) {
            Some((name, value)) => options.insert(name, value),
            // Under the driver's name, a value that only the driver heeds is meant for it.
            None if typed.contains_key(name) && terms.option_for_driver(name) != Some(name) => {
                typed_natively.insert(terms.option_named(name)?.to_owned(), value.clone())
            }
            None => return None,
        };
    }
    options.append(&mut typed_natively);
    Some(options)
}
