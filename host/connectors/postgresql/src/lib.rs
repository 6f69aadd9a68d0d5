//! Reads and writes PostgreSQL by binary COPY.

mod catalog;
mod encoding;
mod family;
mod intake;
mod large_objects;
mod lengths;
mod libpq;
mod pglz;
mod read;
mod registration;
mod require_auth;
mod safeguards;
mod session;
mod settings;
mod text_keys;
mod tls;
mod trial;
mod tunnel;
mod wire;
mod write;

use std::collections::HashMap;

use typehop_connector::{
    Canceller, Catalog, Connector, Endpoint, Field, Recognition, Role, Safeguards, Scan, Sink, Source, SqlSession,
    Versions, enforces_foreign_keys, with_parameters,
};
use typehop_findings::Result;
use typehop_plugin::{ServerVersion, Syntax};
use typehop_schema::{Table, TableName, quote_exact, string_literal};
use typehop_types::server::Query;
use typehop_types::server::postgresql::{DATABASE, OWN_SCHEMA, TYPES};
use typehop_types::{Dialects, Mapper};
use typehop_values::Batch;

pub use crate::registration::PostgresqlRegistration;
use crate::safeguards::{NEW_SNAPSHOT, NO_TIMEOUTS, PostgresqlSafeguards, STAY};
use crate::session::Session;

const USUAL_PORT: u16 = 5432;

/// Literals, defaults and the text of unknown types must mean the same on every server.
const EXACT_TEXT: &str = "SET client_encoding = 'UTF8'; SET standard_conforming_strings = on; SET DateStyle = 'ISO';
                          SET IntervalStyle = 'postgres'; SET extra_float_digits = 3";

/// The server would plan a catalog query anew for each table, which takes six times as long as running it.
const PLAN_ONCE: &str =
    "SELECT set_config(name, 'force_generic_plan', false) FROM pg_settings WHERE name = 'plan_cache_mode'";

fn open(endpoint: &Endpoint, dialects: &Dialects) -> Result<Box<dyn Connector>> {
    Ok(Box::new(connect(endpoint, dialects)?))
}

fn connect(endpoint: &Endpoint, dialects: &Dialects) -> Result<Postgresql> {
    let recognition = Recognition::by_scheme(endpoint, dialects)?;
    let settings = format!("{STAY}; {NO_TIMEOUTS}; {EXACT_TEXT}; SET TimeZone = 'UTC'; {PLAN_ONCE}");
    let mut session = recognition.connect(USUAL_PORT, |endpoint| Session::connect(endpoint, &settings))?;
    let facts = ["current_setting('server_version')", "pg_backend_pid()", "current_setting('server_encoding')"];
    let ([version, process, encoding], server) = recognition.ask(facts, |sql| session.text_rows(sql))?;
    let mapper = |context| recognition.mapper(&server, ServerVersion::find(&version), context);
    let untyped = mapper(endpoint.context.clone())?;
    session.keep_vigil(process);
    if let Some(schema) = &endpoint.preferred_schema {
        // The rest of the path stays, for the types and functions of extensions.
        let first = string_literal(&Syntax::new(), &quote_exact(&Syntax::new(), schema));
        let path = format!("concat_ws(', ', {first}, nullif(current_setting('search_path'), ''))");
        session.execute(&format!("SELECT set_config('search_path', {path}, false)"))?;
    }
    let setup = untyped.lineage().native_setup();
    if !endpoint.connect_sql.is_empty() || !setup.is_empty() {
        endpoint.run_connect_sql(|statement| session.execute(statement))?;
        endpoint.run_setup(&setup, |statement| session.execute(statement));
        session.execute(EXACT_TEXT)?;
    }
    if endpoint.role == Role::Source {
        session.begin(NEW_SNAPSHOT)?;
        endpoint.snapshot.iter().try_for_each(|joining| session.execute(joining))?;
    }
    let mut context = endpoint.context.clone();
    context.attributes.insert(encoding::ATTRIBUTE.into(), encoding);
    let types = untyped.server().needed(TYPES)?;
    let listed = session.text_rows(types.sql()).map_err(|error| types.blame(error))?;
    listed.first().map_or(Ok(()), |row| types.check_width(row.len()))?;
    context.type_list = listed.into_iter().flatten().flatten().collect();
    let mut connected = Postgresql {
        mapper: mapper(context)?,
        session,
        server: format!("{} {version}", server.dialect.name()),
        began_with_foreign_keys: true,
        remembered: HashMap::new(),
        repertoires: Default::default(),
    };
    connected.began_with_foreign_keys = enforces_foreign_keys(&mut connected)?;
    Ok(connected)
}

struct Postgresql {
    session: Session,
    mapper: Mapper,
    /// Its name and version.
    server: String,
    began_with_foreign_keys: bool,
    /// The answers to what is asked again for every table.
    remembered: HashMap<&'static str, Vec<Vec<Option<String>>>>,
    repertoires: typehop_connector::Repertoires,
}

impl Connector for Postgresql {
    fn versions(&self) -> Versions {
        Versions { server: self.server.clone(), driver: None }
    }

    fn security(&self) -> typehop_connector::Security {
        self.session.security()
    }

    fn canceller(&self) -> Canceller {
        self.session.canceller()
    }

    fn as_source(&mut self) -> Option<&mut dyn Source> {
        Some(self)
    }

    fn as_sink(&mut self) -> Option<&mut dyn Sink> {
        Some(self)
    }

    fn as_sql_session(&mut self) -> Option<&mut dyn SqlSession> {
        Some(self)
    }
}

impl Catalog for Postgresql {
    fn mapper(&self) -> &Mapper {
        &self.mapper
    }

    fn place_of(&mut self, table: &TableName) -> Result<String> {
        catalog::place_of(self, table)
    }

    fn tables(&mut self, schema: Option<&str>) -> Result<Vec<TableName>> {
        catalog::tables(self, schema)
    }

    fn other_objects(&mut self, schema: Option<&str>) -> Result<Vec<String>> {
        catalog::other_objects(self, schema)
    }

    fn describe(&mut self, table: &TableName) -> Result<Option<Table>> {
        catalog::describe(self, table)
    }

    fn possible_children(&mut self, parents: &[TableName]) -> Result<Vec<TableName>> {
        catalog::children(self, parents)
    }
}

impl Source for Postgresql {
    fn read(&mut self, scan: &Scan<'_>, deliver: &mut dyn FnMut(Batch) -> Result<()>) -> Result<()> {
        let read = self.read_rows(scan, deliver);
        self.session.settle(read)
    }
}

impl Sink for Postgresql {
    fn adapt(&mut self, _table: &TableName, inlets: &mut [typehop_connector::Inlet<'_>]) -> Result<()> {
        let repertoires = self.repertoires.clone();
        intake::adapt(self, inlets, &repertoires)
    }

    fn write(
        &mut self,
        table: &Table,
        fields: &[Field],
        batches: &mut dyn Iterator<Item = Result<Batch>>,
    ) -> Result<u64> {
        self.write_rows(&table.name, fields, batches)
    }

    fn commit(&mut self) -> Result<()> {
        self.session.end(safeguards::COMMIT)
    }

    fn rollback(&mut self) -> Result<()> {
        self.session.end(safeguards::ROLLBACK).or_else(|error| if self.session.is_over() { Ok(()) } else { Err(error) })
    }

    fn counts_stored_rows(&self) -> bool {
        true
    }

    fn writes_at_once(&self) -> bool {
        true
    }
}

impl SqlSession for Postgresql {
    fn execute(&mut self, sql: &str) -> Result<()> {
        // A new schema may come first on the search path.
        if !self.session.is_begun() {
            self.remembered.clear();
        }
        self.session.execute(sql)
    }

    fn query(&mut self, sql: &str) -> Result<Vec<Vec<Option<String>>>> {
        self.session.text_rows(sql)
    }

    fn query_with(&mut self, sql: &str, parameters: &[&str]) -> Result<Vec<Vec<Option<String>>>> {
        self.session.prepared_rows(sql, parameters)
    }

    fn query_catalog(&mut self, query: Query, sql: &str, values: &[&str]) -> Result<Vec<Vec<Option<String>>>> {
        if ![DATABASE.name, OWN_SCHEMA.name].contains(&query.name) {
            return self.session.prepared_rows(&with_parameters(query, sql, values, '$'), values);
        }
        if !self.remembered.contains_key(query.name) {
            self.remembered.insert(query.name, self.session.prepared_rows(sql, &[])?);
        }
        Ok(self.remembered[query.name].clone())
    }

    fn began_with_foreign_keys(&self) -> bool {
        self.began_with_foreign_keys
    }

    fn describe_query(&mut self, sql: &str) -> Result<Table> {
        let statement = self.session.wait(self.session.client.prepare(sql));
        let statement = statement.map_err(|error| error.within("cannot run the query"))?;
        let column = |column: &tokio_postgres::Column| {
            catalog::column_of_type(self, column.name(), &column.type_().oid().to_string(), column.type_modifier())
        };
        let mut columns: Vec<_> = statement.columns().iter().map(column).collect::<Result<_>>()?;
        let left_out = intake::complete_query(self, sql, &mut columns)?;
        Ok(Table { left_out, ..typehop_connector::query_table(columns)? })
    }

    fn begin(&mut self) -> Result<()> {
        self.session.begin(safeguards::COMMIT)
    }

    fn restart_snapshot(&mut self) -> Result<()> {
        self.session.begin(NEW_SNAPSHOT)?;
        self.session.endpoint.snapshot.clone().map_or(Ok(()), |joining| self.session.execute(&joining))
    }

    fn safeguards(&self) -> &'static dyn Safeguards {
        &PostgresqlSafeguards
    }

    fn upkeep(&self) -> &'static dyn typehop_connector::Upkeep {
        &crate::catalog::PostgresqlUpkeep
    }

    fn reopener(&self) -> Option<typehop_connector::Reopen> {
        let dialects = self.mapper.dialects().clone();
        Some(typehop_connector::reopening(&self.session.endpoint, move |endpoint| connect(endpoint, &dialects)))
    }
}
