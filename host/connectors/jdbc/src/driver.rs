//! Which dialect and which driver an endpoint gets.

use std::sync::Arc;

use typehop_connector::Endpoint;
use typehop_drivers::{Drivers, Located};
use typehop_findings::{Error, Exit, Result};
use typehop_plugin::{Context, Session, Url};
use typehop_types::server::ServerProfile;
use typehop_types::{Dialects, Lineage};

pub struct DriverChoice {
    /// As far as the URL tells, or else the user.
    pub implied: Arc<Lineage>,
    /// What is taken for the server until it has been asked.
    pub expected: ServerProfile,
    /// Whose driver takes the URL, if any is known to.
    pub driver_of: Option<String>,
    pub driver_class: Option<String>,
    /// The user named the class, so no other will do.
    class_is_given: bool,
    pub session: Session,
    /// The form of that driver's URLs.
    pub url: Url,
}

impl DriverChoice {
    pub fn new(endpoint: &Endpoint, dialects: &Dialects) -> Result<Self> {
        let mapper = |dialect: &str| dialects.mapper(dialect, Context::default());
        let by_url = dialects.dialect_for_url(&endpoint.location)?;
        let rules = mapper(endpoint.dialect.as_deref().or(by_url.as_deref()).unwrap_or("GENERIC"))?;
        let implied = dialects.lineage(by_url.as_deref().unwrap_or(rules.id()))?;
        let driven = match by_url {
            Some(by_url) if !rules.context().extends(&by_url) => mapper(&by_url)?,
            _ => rules.clone(),
        };
        let usual_class = driven.lineage().url.driver_class.clone().filter(|class| !class.is_empty());
        Ok(Self {
            expected: implied.server.under(rules.server()),
            implied,
            driver_of: usual_class.is_some().then(|| driven.id().into()),
            driver_class: endpoint.driver_class.clone().or(usual_class),
            class_is_given: endpoint.driver_class.is_some(),
            session: driven.lineage().session(),
            url: driven.lineage().url.clone(),
        })
    }

    /// The drivers to try, read from the folders now. The error says how to install a missing one.
    pub fn locate(&self, endpoint: &Endpoint, dialects: &Dialects) -> Result<Vec<Located>> {
        let drivers = Drivers::new(&endpoint.environment, dialects.registry())?;
        let Some(class) = &self.driver_class else { return drivers.locate_all() };
        let by_class = || drivers.locate_class(class).map(|found| Located { classes: vec![class.clone()], ..found });
        let by_dialect = match &self.driver_of {
            Some(dialect) if !self.class_is_given => drivers.locate(dialect),
            _ => return Ok(vec![by_class()?]),
        };
        match by_dialect {
            Err(Error { exit: Exit::Unknown, .. }) => Ok(vec![by_class()?]),
            found => Ok(vec![found?]),
        }
    }
}
