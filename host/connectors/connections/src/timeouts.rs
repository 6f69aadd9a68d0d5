//! The time-outs that Hop's variables set.

use std::collections::BTreeMap;
use std::time::Duration;

use typehop_connector::Timeouts;
use typehop_environment::Environment;
use typehop_environment::variables::{HOP_DATABASE_CONNECTION_TIMEOUT, HOP_DATABASE_SOCKET_TIMEOUT};
use typehop_findings::{Error, Result};

const USUAL_CONNECT_SECONDS: u32 = 30;

/// `variables` are the environment's, under a Hop project's.
pub fn of_saved(variables: &BTreeMap<String, String>) -> Result<Timeouts> {
    both(|name| seconds(name, variables.get(name).map(String::as_str)))
}

/// A URL or a path does not depend on the project, so a fault in that does not stop it.
pub fn of_url(variables: &BTreeMap<String, String>, environment: &Environment) -> Result<Timeouts> {
    both(|name| {
        seconds(name, variables.get(name).map(String::as_str)).or_else(|fault| {
            let own = seconds(name, environment.get(name))?;
            tracing::warn!("in the Hop project, {}; it is passed over", fault.message);
            Ok(own)
        })
    })
}

fn both(seconds_in: impl Fn(&str) -> Result<Option<u32>>) -> Result<Timeouts> {
    let limit = |seconds: u32| (seconds > 0).then(|| Duration::from_secs(seconds.into()));
    Ok(Timeouts {
        connect: limit(seconds_in(HOP_DATABASE_CONNECTION_TIMEOUT)?.unwrap_or(USUAL_CONNECT_SECONDS)),
        socket: seconds_in(HOP_DATABASE_SOCKET_TIMEOUT)?.and_then(limit),
    })
}

fn seconds(name: &str, text: Option<&str>) -> Result<Option<u32>> {
    let Some(text) = text.map(str::trim).filter(|text| !text.is_empty()) else { return Ok(None) };
    text.parse().map(Some).map_err(|_| {
        Error::usage(format!("{name} is `{text}`, which is not a whole number of seconds"))
            .hint("0 is no limit")
            .hint("it is set in the environment, or among the Hop project's variables")
    })
}
