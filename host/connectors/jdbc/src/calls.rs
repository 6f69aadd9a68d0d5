//! Each thing that the connector asks of a driver, as a request to the helper.

use tracing::debug;
use typehop_connector::{Canceller, Connectors, Endpoint, Fetch, Field, Scan, TableOrQuery, Versions};
use typehop_driven_connector::{
    Connection, DriverFacts, Link, Metadata, MetadataRow, TextRows, TransactionStep, reported_column,
};
use typehop_findings::{Code, Finding, Result};
use typehop_plugin::ServerVersion;
use typehop_schema::{Column, Table};
use typehop_types::Dialects;
use typehop_values::Batch;

use crate::link::JvmLink;
use crate::write::Inserter;
use crate::{bulk, open, read};

impl Link for JvmLink {
    const RESULTS_NAME_TYPES: bool = true;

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
        self.cancel_from_outside()
    }

    fn facts(&mut self) -> Result<DriverFacts> {
        let reply = self.call("about", |none| none)?;
        let mut reply = reply.reader();
        let product = reply.text()?.unwrap_or_default();
        let version = reply.text()?.unwrap_or_default();
        Ok(DriverFacts {
            server_version: ServerVersion::find(&version),
            versions: Versions {
                server: format!("{product} {}", version.lines().next().unwrap_or("")),
                driver: reply.text()?,
            },
            catalog: reply.text()?,
            schema: reply.text()?,
            catalogs_are_schemas: reply.integer()? != 0,
            has_transactions: reply.integer()? != 0,
            has_repeatable_read: reply.integer()? != 0,
        })
    }

    fn reconnect(&mut self) -> Result<()> {
        self.tell("reconnect")
    }

    fn execute(&mut self, sql: &str) -> Result<()> {
        self.call("execute", |request| request.text(sql)).map(drop)
    }

    fn query(&mut self, sql: &str) -> Result<TextRows> {
        self.call("query", |request| request.text(sql))?.reader().rows()
    }

    fn metadata(
        &mut self,
        what: Metadata,
        catalog: Option<&str>,
        schema: Option<&str>,
        table: Option<&str>,
    ) -> Result<TextRows> {
        let reply =
            self.call("metadata", |request| request.text(what.name()).text(catalog).text(schema).text(table))?;
        reply.reader().rows()
    }

    fn result_columns(&mut self, sql: &str) -> Result<Vec<Column>> {
        let rows = self.call("columns", |request| request.text(sql))?.reader().rows()?;
        let column = |row: MetadataRow| reported_column(&row, [1, 2, 3, 4, 5, 6], row.is_yes(7));
        Ok(rows.into_iter().map(MetadataRow).map(column).collect())
    }

    fn transact(&mut self, step: TransactionStep) -> Result<()> {
        self.tell(match step {
            TransactionStep::Begin => "begin",
            TransactionStep::Commit => "commit",
            TransactionStep::Rollback => "rollback",
        })
    }

    fn isolate(&mut self, level: i32) {
        let isolated = self.call("isolation", |request| request.integer(level)).map(drop);
        for refusal in [isolated, self.tell("read only")].into_iter().filter_map(Result::err) {
            debug!("{}: {}", self.endpoint.label, refusal.message);
        }
    }

    fn use_schema(&mut self, about: &DriverFacts, schema: &str) -> Result<()> {
        let verb = if about.catalogs_are_schemas { "catalog" } else { "schema" };
        self.call(verb, |request| request.text(schema)).map(drop)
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

    fn warning_of_read(&mut self, from: TableOrQuery<'_>) -> Result<Option<Finding>> {
        let warning = self.call("warning", |none| none)?.reader().text()?;
        self.tell("finish")?;
        Ok(warning.map(|message| from.warning(Code::ValuesAltered, &message)))
    }

    fn write(
        connection: &mut Connection<Self>,
        table: &Table,
        fields: &[Field],
        batches: &mut dyn Iterator<Item = Result<Batch>>,
    ) -> Result<u64> {
        let fields = bulk::guarded(&connection.session, table, fields);
        Inserter { connection }.write(&table.name, &fields, batches)
    }
}
