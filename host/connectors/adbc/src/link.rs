//! One connection of an ADBC driver.

use std::sync::{Arc, Mutex, PoisonError};

use adbc_core::error::Result as DriverResult;
use adbc_core::options::{OptionConnection, OptionStatement};
use adbc_core::{CancelHandle, Connection as _, Database, Optionable, Statement};
use adbc_driver_manager::{ManagedConnection, ManagedDatabase, ManagedStatement};
use arrow_array::RecordBatchReader;
use typehop_connector::{
    Canceller, Connectors, Endpoint, Fetch, Field, Scan, ServerFamily, TableOrQuery, Versions, Vigil,
};
use typehop_driven_connector::{Connection, DriverFacts, Link, Metadata, TextRows, TransactionStep};
use typehop_findings::{Finding, Result};
use typehop_plugin::{Adbc, ServerVersion};
use typehop_schema::{Column, Table};
use typehop_sql::statements_for_server;
use typehop_types::{Dialects, Mapper};
use typehop_values::Batch;

use crate::{failure, library, objects, open, read, results, write};

pub struct AdbcLink {
    pub connection: ManagedConnection,
    pub endpoint: Endpoint,
    pub adbc: Adbc,
    /// Of the URL's dialect, for its quotes and comments.
    mapper: Mapper,
    running: Arc<Mutex<Option<Box<dyn CancelHandle>>>>,
    /// Tells of long waits for a server.
    pub vigil: Vigil,
    is_in_transaction: bool,
    /// What is run before closing.
    parting: Option<&'static str>,
    /// After the connection, so that it is dropped after it.
    database: Share,
}

struct Share(Option<Arc<ManagedDatabase>>);

impl Drop for Share {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(library::release);
    }
}

impl AdbcLink {
    pub fn new(database: Arc<ManagedDatabase>, endpoint: &Endpoint, adbc: Adbc, mapper: Mapper) -> Result<Self> {
        Ok(Self {
            connection: database.new_connection().map_err(|error| failure::of_login(&error, endpoint))?,
            endpoint: endpoint.clone(),
            vigil: if adbc.path_option.is_some() { Vigil::default() } else { Vigil::start(&endpoint.label, || None) },
            adbc,
            mapper,
            running: Arc::default(),
            is_in_transaction: false,
            parting: None,
            database: Share(Some(database)),
        })
    }

    /// Lifts the server's limits. A family with statements of its own for transactions has them all to itself.
    pub fn start(&mut self, family: &dyn ServerFamily) -> Result<()> {
        // A relative of the server may refuse one, and must still be able to say what it is.
        family.no_limits().iter().for_each(|statement| _ = self.execute(statement));
        if let Some(standing) = family.standing_transaction() {
            self.execute(standing.rollback)?;
            self.parting = Some(standing.leave);
        }
        Ok(())
    }

    /// The statement that a cancel now goes to.
    pub fn statement(&mut self) -> DriverResult<ManagedStatement> {
        let statement = self.connection.new_statement()?;
        *self.running.lock().unwrap_or_else(PoisonError::into_inner) = Some(statement.get_cancel_handle());
        Ok(statement)
    }

    pub fn update(&mut self, sql: &str) -> DriverResult<()> {
        let mut statement = self.statement()?;
        statement.set_sql_query(sql)?;
        let _waiting = self.vigil.wait();
        statement.execute_update().map(drop)
    }

    /// The statement must outlive its result.
    fn small_query<T>(
        &mut self,
        sql: &str,
        take: impl FnOnce(&mut dyn RecordBatchReader) -> DriverResult<T>,
    ) -> Result<T> {
        let run = |link: &mut Self| {
            let mut statement = link.statement()?;
            for (name, value) in &link.adbc.small_query_options {
                statement.set_option(OptionStatement::from(name.as_str()), value.as_str().into())?;
            }
            statement.set_sql_query(sql)?;
            let _waiting = link.vigil.wait();
            take(&mut statement.execute()?)
        };
        let outcome = run(self);
        self.checked(outcome)
    }

    pub fn checked<T>(&self, outcome: DriverResult<T>) -> Result<T> {
        outcome.map_err(|error| failure::of_statement(&error, &self.endpoint))
    }

    /// A driver may take only one at a time. What cannot be split is left for the server to refuse.
    fn statements_in(&self, sql: &str) -> Vec<String> {
        let split = sql.contains(';').then(|| statements_for_server(sql, self.mapper.syntax()).ok());
        split.flatten().unwrap_or_else(|| vec![sql.into()])
    }

    fn set_autocommit(&mut self, is_on: bool) -> DriverResult<()> {
        self.connection.set_option(OptionConnection::AutoCommit, is_on.to_string().into())?;
        self.is_in_transaction = !is_on;
        Ok(())
    }
}

impl Drop for AdbcLink {
    fn drop(&mut self) {
        if let Some(statements) = self.parting {
            _ = self.execute(statements);
        }
        if self.is_in_transaction {
            _ = self.connection.rollback();
        }
    }
}

impl Link for AdbcLink {
    const RESULTS_NAME_TYPES: bool = false;

    fn open(endpoint: &Endpoint, dialects: &Dialects, connectors: &Connectors) -> Result<Connection<Self>> {
        open::open(endpoint, dialects, connectors)
    }

    fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    fn endpoint_mut(&mut self) -> &mut Endpoint {
        &mut self.endpoint
    }

    fn canceller(&self) -> Canceller {
        let running = self.running.clone();
        Box::new(move || {
            if let Some(statement) = &*running.lock().unwrap_or_else(PoisonError::into_inner) {
                _ = statement.try_cancel();
            }
        })
    }

    fn facts(&mut self) -> Result<DriverFacts> {
        let [product, version, driver, driver_version] = self.checked(objects::versions(&self.connection))?;
        let current = |option| self.connection.get_option_string(option).ok().filter(|name| !name.is_empty());
        Ok(DriverFacts {
            server_version: ServerVersion::find(&version),
            versions: Versions {
                server: format!("{product} {version}"),
                driver: Some(format!("{driver} {driver_version}")),
            },
            catalog: current(OptionConnection::CurrentCatalog),
            schema: current(OptionConnection::CurrentSchema),
            catalogs_are_schemas: false,
            has_transactions: !self.adbc.ingest_commits,
            has_repeatable_read: true,
        })
    }

    fn reconnect(&mut self) -> Result<()> {
        if let Some(database) = &self.database.0 {
            self.connection = database.new_connection().map_err(|error| failure::of_login(&error, &self.endpoint))?;
        }
        Ok(())
    }

    fn execute(&mut self, sql: &str) -> Result<()> {
        let executed = self.statements_in(sql).iter().try_for_each(|statement| self.update(statement));
        self.checked(executed)
    }

    fn query(&mut self, sql: &str) -> Result<TextRows> {
        self.small_query(sql, results::texts)
    }

    fn metadata(
        &mut self,
        what: Metadata,
        catalog: Option<&str>,
        schema: Option<&str>,
        table: Option<&str>,
    ) -> Result<TextRows> {
        self.checked(objects::rows(&self.connection, what, [catalog, schema, table]))
    }

    fn result_columns(&mut self, sql: &str) -> Result<Vec<Column>> {
        let empty = format!("SELECT * FROM {} WHERE 1 = 0", TableOrQuery::Query(sql).sql(self.mapper.syntax()));
        self.small_query(&empty, |result| Ok(results::columns(&result.schema())))
    }

    fn transact(&mut self, step: TransactionStep) -> Result<()> {
        let done = match step {
            TransactionStep::Begin if self.is_in_transaction => Ok(()),
            TransactionStep::Begin => self.set_autocommit(false),
            _ if !self.is_in_transaction => Ok(()),
            TransactionStep::Commit => self.connection.commit().and_then(|()| self.set_autocommit(true)),
            TransactionStep::Rollback => self.connection.rollback().and_then(|()| self.set_autocommit(true)),
        };
        self.checked(done)
    }

    /// Drivers take neither option, or only before they connect.
    fn isolate(&mut self, _level: i32) {}

    fn use_schema(&mut self, _about: &DriverFacts, schema: &str) -> Result<()> {
        let set = self.connection.set_option(OptionConnection::CurrentSchema, schema.into());
        self.checked(set)
    }

    fn read_all_but_last(
        connection: &mut Connection<Self>,
        scan: &Scan<'_>,
        own_rows_prefix: &str,
        fetches: &[Fetch],
        deliver: &mut dyn FnMut(Batch) -> Result<()>,
    ) -> Result<Option<Batch>> {
        read::read_all_but_last(connection, scan, own_rows_prefix, fetches, deliver)
    }

    fn warning_of_read(&mut self, _from: TableOrQuery<'_>) -> Result<Option<Finding>> {
        Ok(None)
    }

    fn write(
        connection: &mut Connection<Self>,
        table: &Table,
        fields: &[Field],
        batches: &mut dyn Iterator<Item = Result<Batch>>,
    ) -> Result<u64> {
        write::write(connection, table, fields, batches)
    }
}
