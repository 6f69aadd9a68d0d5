//! From an endpoint to a connection, through the driver and with the session that its server turns out to need.

use typehop_connector::{Connectors, Endpoint, Recognised, Recognition};
use typehop_driven_connector::{Connection, Link, recognise};
use typehop_findings::Result;
use typehop_plugin::Session;
use typehop_types::Dialects;

use crate::driver::DriverChoice;
use crate::link::JvmLink;
use crate::login::log_in;

pub fn open(endpoint: &Endpoint, dialects: &Dialects, connectors: &Connectors) -> Result<Connection<JvmLink>> {
    let choice = DriverChoice::new(endpoint, dialects)?;
    let drivers = choice.locate(endpoint, dialects)?;
    let recognition = Recognition::new(endpoint, dialects, choice.implied.clone())?;
    let expected = connectors.family_of(&choice.expected);
    let (mut login, installed_version) = log_in(endpoint, &choice.url, &drivers, &choice.session, expected)?;
    let about = login.link.facts()?;
    let is_product = |(name, _): &(&String, &String)| about.versions.server.starts_with(name.as_str());
    if let (None, Some((_, dialect))) = (&endpoint.dialect, choice.session.products.iter().find(is_product)) {
        drop(login);
        let mut named = endpoint.clone();
        named.dialect = Some(dialect.clone());
        return open(&named, dialects, connectors);
    }
    let opening = recognise(&mut login.link, &recognition, &about)?;
    let family = connectors.family_of(&opening.profile);
    let session = session_for(endpoint, dialects, &choice, &opening.server)?;
    if session.properties != choice.session.properties || opening.profile.protocol() != choice.expected.protocol() {
        drop(login);
        (login, _) = log_in(endpoint, &choice.url, &drivers, &session, family)?;
    }
    let mut connection = opening.finish(login, about, session, family)?;
    // Some drivers report a version that never changes.
    if let Some((reported, installed)) = connection.about.versions.driver.as_mut().zip(installed_version)
        && !reported.contains(&installed)
    {
        *reported += &format!(" (installed as {installed})");
    }
    Ok(connection)
}

/// A server that is more than its URL said has its own dialect's session, through the driver that reached it.
fn session_for(
    endpoint: &Endpoint,
    dialects: &Dialects,
    choice: &DriverChoice,
    server: &Recognised,
) -> Result<Session> {
    let is_product = |named: &String| choice.session.products.values().any(|id| id.eq_ignore_ascii_case(named));
    let named = endpoint.dialect.as_deref().map(|name| dialects.lineage(name)).transpose()?;
    let mut session = match named {
        Some(named) if named.ancestry.iter().any(is_product) => named.session(),
        None if !choice.implied.ancestry.iter().any(|id| id == server.dialect.id()) => server.dialect.session(),
        _ => return Ok(choice.session.clone()),
    };
    session.properties = choice.session.properties.clone().into_iter().chain(session.properties).collect();
    Ok(session)
}
