//! Asks the dialect's queries of the catalog. Each is prepared once, and gives its values with their types.

use rusqlite::{Connection, Row, params_from_iter};
use typehop_connector::{Endpoint, with_parameters};
use typehop_findings::{Error, Result};
use typehop_types::server::{Query, ServerProfile};

use crate::fault::fault;

#[derive(Clone, Copy)]
pub struct CatalogReader<'a> {
    pub connection: &'a Connection,
    pub server: &'a ServerProfile,
    pub endpoint: &'a Endpoint,
}

impl CatalogReader<'_> {
    pub fn ask<T>(
        &self,
        query: Query,
        values: &[&str],
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let declared = self.server.needed(query)?;
        // A file that is locked or damaged is no fault of the query.
        let blame = |error: rusqlite::Error| match error.sqlite_error_code() {
            None | Some(rusqlite::ErrorCode::Unknown) => declared.blame(self.fault(error)),
            Some(_) => self.fault(error),
        };
        let sql = with_parameters(query, declared.sql(), values, '?');
        let mut statement = self.connection.prepare_cached(&sql).map_err(blame)?;
        declared.check_width(statement.column_count())?;
        let parameters = params_from_iter(values.iter().take(statement.parameter_count()));
        statement.query_map(parameters, read).and_then(Iterator::collect).map_err(blame)
    }

    pub fn fault(&self, error: rusqlite::Error) -> Error {
        fault(self.endpoint, error)
    }
}
