use typehop_connections::Place;
use typehop_connector::Role;
use typehop_findings::{Error, Result};
use typehop_script_connector::ScriptRegistration;

use super::SourceEnd;
use crate::call::Call;

/// The source of a call that reads no rows, and so takes a SQL script too.
pub struct CatalogSource {
    pub end: SourceEnd,
    pub is_script: bool,
}

impl CatalogSource {
    /// `from` is the dialect that a script is said to be written in.
    pub fn new(end: &SourceEnd, from: Option<&String>) -> Result<Self> {
        let mut end = end.clone();
        if let Some(from) = from {
            if end.connection.dialect.as_ref().is_some_and(|other| !other.eq_ignore_ascii_case(from)) {
                return Err(Error::usage("⟨option:from⟩ and ⟨option:source-dialect⟩ name different dialects")
                    .hint("give one of them"));
            }
            end.connection.dialect = Some(from.clone());
        }
        Ok(Self { is_script: ScriptRegistration::takes(&end.location, from.is_some()), end })
    }

    pub fn locate(&self, call: &Call) -> Result<Place> {
        if !self.is_script {
            return call.locate_source(&self.end);
        }
        call.locator().locate_as(
            &ScriptRegistration { reads_rows: false },
            &self.end.location,
            Role::Source,
            self.end.connection.clone(),
        )
    }
}
