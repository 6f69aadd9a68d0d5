use typehop_connector::{Connector, Connectors, Endpoint, Registration};
use typehop_findings::Result;
use typehop_types::Dialects;

/// A source or a target that is located, but not yet opened.
#[derive(Clone)]
pub struct Place {
    pub endpoint: Endpoint,
    /// Of the connector that opens it.
    pub registration: &'static dyn Registration,
    pub(crate) dialects: Dialects,
    pub(crate) connectors: Connectors,
}

impl Place {
    /// Each call opens one more connection.
    pub fn open(&self) -> Result<Box<dyn Connector>> {
        let Endpoint { tunnel, label, .. } = &self.endpoint;
        self.registration.open(&self.endpoint, &self.dialects, &self.connectors).map_err(|error| {
            let fault = tunnel.as_ref().and_then(|tunnel| tunnel.fault());
            fault.map_or(error, |fault| fault.within(format_args!("cannot connect to {label}")))
        })
    }
}
