//! Loads the driver, connects, and lifts the server's limits.

use std::collections::BTreeMap;
use std::path::{self, Path};

use tracing::debug;
use typehop_connector::{Endpoint, Role, ServerFamily, jdbc_url, redact};
use typehop_driven_connector::{FileClaim, Link, Login, embedded};
use typehop_drivers::Located;
use typehop_findings::{Error, Result};
use typehop_plugin::{JDBC_DRIVER, Session, Url};

use crate::link::JvmLink;
use crate::tunnel;

/// Also gives the version that the driver was installed as.
pub fn log_in(
    endpoint: &Endpoint,
    form: &Url,
    drivers: &[Located],
    session: &Session,
    family: &dyn ServerFamily,
) -> Result<(Login<JvmLink>, Option<String>)> {
    let mut url = endpoint.location.as_str();
    let mut properties = properties(endpoint, &session.properties);
    let file = session.embedded.as_ref().and_then(|embedded| embedded::file_of(embedded, url, &endpoint.environment));
    if let (Some(embedded), Some(file)) = (&session.embedded, &file) {
        if endpoint.tunnel.is_some() {
            let refusal = Error::usage("it is a file, and an SSH tunnel leads only to a server");
            return Err(refusal.hint("leave the tunnel out"));
        }
        properties.extend(unless_given(endpoint, &embedded.properties));
        match endpoint.role {
            Role::Source if !file.exists() => {
                return Err(Error::failed(format!("there is no {}", file.display())).hint("check the path"));
            }
            Role::Preview if !file.exists() => url = &embedded.in_memory,
            _ => {}
        }
    }

    let enter = |tunnel| tunnel::enter(tunnel, endpoint, form, &mut properties);
    let tunnelled = endpoint.tunnel.as_deref().map(enter).transpose()?;
    let url = tunnelled.as_ref().map_or(url, |tunnelled| &tunnelled.url);

    let jars = drivers.iter().flat_map(|driver| driver.jars.clone()).collect();
    let claim = file.as_deref().map(|file| FileClaim::take(file, jars)).transpose()?;
    let is_remote = tunnelled.is_some() || file.is_none() && (url.contains("//") || url.contains('@'));
    let mut link = JvmLink::new(endpoint, is_remote)?;
    let (class, installed_version) = load(&mut link, url, file.as_deref(), drivers, session)?;
    // The driver's own limit is later than ours, so that the message is always ours.
    let login_seconds = endpoint.timeouts.connect.map_or(0, |limit| limit.as_secs().min(86_400) as i64 + 2);
    let pairs = properties.iter().flat_map(|(name, value)| [name, value]);
    link.call("connect", |request| request.text(url).integer(login_seconds).texts(pairs))?;
    endpoint.tunnel.as_deref().map_or(Ok(()), tunnel::check_used)?;
    if let (Some(claim), Some(embedded)) = (&claim, &session.embedded)
        && !embedded.shutdown.is_empty()
    {
        properties.extend(embedded.shutdown.clone());
        claim.when_last_closes(shutdown(endpoint, drivers.to_vec(), session, properties));
    }
    let standing = family.standing_transaction();
    if let Some(standing) = standing {
        link.tell("begin")?;
        link.parting = Some(standing.leave);
    }
    for statement in family.no_limits() {
        // A relative of the server may refuse it, and must still be able to say what it is.
        if link.execute(statement).is_err() && standing.is_some() {
            link.tell("rollback")?;
        }
    }
    let url = redact(tunnelled.as_ref().map_or(&endpoint.location, |tunnelled| &tunnelled.from_outside));
    Ok((Login { link, claim, url, file, driver: (JDBC_DRIVER, class) }, installed_version))
}

/// A connection with these properties stops the database, and fails whether it did or not.
fn shutdown(
    endpoint: &Endpoint,
    drivers: Vec<Located>,
    session: &Session,
    properties: BTreeMap<String, String>,
) -> impl FnOnce() + Send + use<> {
    let endpoint = endpoint.clone();
    let session = session.clone();
    move || {
        let answer = JvmLink::new(&endpoint, false).and_then(|mut link| {
            load(&mut link, &endpoint.location, None, &drivers, &session)?;
            let pairs = properties.iter().flat_map(|(name, value)| [name, value]);
            link.call("connect", |request| request.text(endpoint.location.as_str()).integer(1).texts(pairs))
        });
        if let Err(answer) = answer {
            debug!("shutting {} down: {}", endpoint.label, answer.message);
        }
    }
}

fn properties(endpoint: &Endpoint, usual: &BTreeMap<String, String>) -> BTreeMap<String, String> {
    let mut properties = endpoint.properties.clone();
    properties.extend(unless_given(endpoint, usual));
    properties.extend(endpoint.user.clone().map(|user| ("user".into(), user)));
    properties.extend(endpoint.password.clone().map(|password| ("password".into(), password)));
    properties
}

fn unless_given(endpoint: &Endpoint, usual: &BTreeMap<String, String>) -> Vec<(String, String)> {
    let in_url = jdbc_url::options(&endpoint.location).map(|(name, _)| name);
    let given: Vec<&str> = in_url.chain(endpoint.properties.keys().map(String::as_str)).collect();
    usual.clone().into_iter().filter(|(name, _)| !given.iter().any(|given| given.eq_ignore_ascii_case(name))).collect()
}

/// Gives the class and the installed version of the first driver that takes the URL.
fn load(
    link: &mut JvmLink,
    url: &str,
    file: Option<&Path>,
    drivers: &[Located],
    session: &Session,
) -> Result<(String, Option<String>)> {
    let file = file.and_then(|file| path::absolute(file).ok()).map(|file| file.display().to_string());
    let mut failure = None;
    for (driver, class) in drivers.iter().flat_map(|driver| driver.classes.iter().map(move |class| (driver, class))) {
        let jars = driver.jars.iter().map(|jar| jar.to_string_lossy());
        let system = session.system_properties.iter().flat_map(|(name, value)| [name, value]);
        let loaded =
            link.call("load", |request| request.text(url).text(class.as_str()).texts(&file).texts(jars).texts(system));
        match loaded.and_then(|reply| reply.reader().integer()) {
            Ok(0) => debug!("{class} does not take the URL"),
            Ok(_) => return Ok((class.clone(), driver.version.clone())),
            Err(error) => _ = failure.get_or_insert(error),
        }
    }
    Err(failure.unwrap_or_else(|| {
        Error::unknown("no installed driver takes this URL")
            .hint("check its spelling; `typehop driver list` shows the drivers, and `typehop driver install` adds one")
    }))
}
