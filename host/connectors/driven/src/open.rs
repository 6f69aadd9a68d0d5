//! From a driver's connection to one that is set up.

use std::path::PathBuf;

use tracing::debug;
use typehop_connector::{Recognised, Recognition, ServerFamily, Upkeep, is_secret, jdbc_url, redact};
use typehop_findings::Result;
use typehop_plugin::{ServerVersion, Session};
use typehop_types::server::ServerProfile;

use crate::connection::{Connection, DriverFacts};
use crate::link::{Link, Metadata};
use crate::open_files::FileClaim;
use crate::upkeep::DeclaredUpkeep;

pub struct Login<L> {
    pub link: L,
    /// After the link, so that it is dropped after it.
    pub claim: Option<FileClaim>,
    /// With no password, and as it is without a tunnel.
    pub url: String,
    pub file: Option<PathBuf>,
    /// The attribute that tells rules which driver it is, and its value.
    pub driver: (&'static str, String),
}

/// A server that has said what it is.
pub struct Opening<'a> {
    pub recognition: &'a Recognition<'a>,
    pub server: Recognised,
    pub version: Option<ServerVersion>,
    pub profile: ServerProfile,
}

pub fn recognise<'a>(
    link: &mut impl Link,
    recognition: &'a Recognition<'a>,
    about: &DriverFacts,
) -> Result<Opening<'a>> {
    let mut texts = Vec::new();
    if let Some(declared) = recognition.version_query() {
        let rows = link.query(declared.sql()).map_err(|error| declared.blame(error))?;
        texts.extend(rows.into_iter().take(1).flatten().flatten());
    }
    // A driver may report a version that it was told for compatibility's sake.
    let version = texts.first().and_then(|text| ServerVersion::find(text)).or(about.server_version.clone());
    let server = recognition.recognise(texts, &about.versions.server)?;
    let profile = recognition.mapper(&server, None, Default::default())?.server().clone();
    Ok(Opening { recognition, server, version, profile })
}

impl Opening<'_> {
    pub fn finish<L: Link>(
        self,
        mut login: Login<L>,
        mut about: DriverFacts,
        session: Session,
        family: &'static dyn ServerFamily,
    ) -> Result<Connection<L>> {
        let Self { recognition, server, version, profile } = self;
        let link = &mut login.link;
        set_up(link, &session, &mut about)?;
        family.exact_values().into_iter().try_for_each(|statement| link.execute(statement))?;
        let standing = family.standing_transaction();
        if let Some(standing) = standing {
            link.execute(standing.commit)?;
        }

        let endpoint = link.endpoint().clone();
        let mut context = endpoint.context.clone();
        context.type_list = type_list(link, family, &profile)?;
        context.attributes.insert(login.driver.0.into(), login.driver.1.clone());
        let masked = redact(&endpoint.location);
        let in_url = jdbc_url::options(&masked).filter(|(name, _)| !is_secret(name));
        context.options.extend(in_url.map(|(name, value)| (name.to_owned(), value.to_owned())));
        let mapper = recognition.mapper(&server, version, context)?;
        let upkeep: &dyn Upkeep = if profile.protocol().is_some() { family.upkeep() } else { &DeclaredUpkeep };
        let Login { link, claim, url, file, .. } = login;
        let mut connection = Connection {
            link,
            _claim: claim,
            mapper,
            session,
            about,
            url,
            file,
            family,
            upkeep,
            in_transaction: false,
            sequence_users: Default::default(),
            listing: Default::default(),
        };
        if let Some(stored) =
            endpoint.preferred_schema.as_deref().and_then(|given| connection.stored_schema_name(given))
        {
            let mut context = connection.mapper.context().clone();
            context.attributes.insert("PREFERRED_SCHEMA_NAME".into(), stored.clone());
            connection.mapper = recognition.mapper(&server, context.server_version.clone(), context)?;
            use_schema(&mut connection.link, &connection.about, &stored);
            connection.link.endpoint_mut().preferred_schema = Some(stored);
        }
        if standing.is_some() {
            connection.start_snapshot()?;
        }
        Ok(connection)
    }
}

impl<L: Link> Connection<L> {
    pub fn reconnect(&mut self) -> Result<()> {
        self.link.reconnect()?;
        set_up(&mut self.link, &self.session, &mut self.about)
    }
}

fn set_up(link: &mut impl Link, session: &Session, about: &mut DriverFacts) -> Result<()> {
    let endpoint = link.endpoint().clone();
    endpoint.run_connect_sql(|statement| link.execute(statement))?;
    if !endpoint.connect_sql.is_empty() {
        *about = link.facts()?;
    }
    endpoint.run_setup(&session.setup, |statement| link.execute(statement));
    if let Some(schema) = &endpoint.preferred_schema {
        use_schema(link, about, schema);
    }
    Ok(())
}

/// Tables are qualified with it anyway; this is for the names in a query. A target's may not exist yet.
fn use_schema(link: &mut impl Link, about: &DriverFacts, schema: &str) {
    if let Err(error) = link.use_schema(about, schema) {
        debug!("cannot make {schema} the current schema: {}", error.message);
    }
}

fn type_list(link: &mut impl Link, family: &dyn ServerFamily, server: &ServerProfile) -> Result<Vec<String>> {
    let rows = match family.type_list() {
        Some(query) => {
            let declared = server.needed(query)?;
            let rows = link.query(declared.sql()).map_err(|error| declared.blame(error))?;
            rows.first().map_or(Ok(()), |row| declared.check_width(row.len()))?;
            rows
        }
        // Some drivers have none.
        None => link.metadata(Metadata::Types, None, None, None).unwrap_or_default(),
    };
    Ok(rows.into_iter().filter_map(|row| row.into_iter().next()?).collect())
}
