//! Reads and writes SQLite files.

mod affinity;
mod catalog;
mod describe;
mod details;
mod family;
mod fault;
mod file;
mod intake;
mod registration;
mod rows;
mod safeguards;
mod upkeep;
mod url;

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use rusqlite::types::ValueRef;
use rusqlite::{Connection, InterruptHandle, Row};
use typehop_connector::{
    Canceller, Catalog, Connector, Endpoint, Field, Role, Scan, Sink, Source, SqlSession, TableOrQuery, Versions,
    Vigil, can_list, check_all_listed, dialect_of_scheme, enforces_foreign_keys,
};
use typehop_findings::{Error, Result};
use typehop_plugin::ServerVersion;
use typehop_schema::{Table, TableName};
use typehop_types::server::sqlite::{COLUMNS, OTHER_OBJECTS, PROTOCOL};
use typehop_types::{Dialects, Mapper};
use typehop_values::Batch;

use crate::catalog::CatalogReader;
use crate::describe::Definitions;
use crate::fault::fault;
use crate::file::DatabaseFile;
pub use crate::registration::SqliteRegistration;
use crate::upkeep::SqliteUpkeep;

fn open(endpoint: &Endpoint, dialects: &Dialects) -> Result<Box<dyn Connector>> {
    let own = dialect_of_scheme(PROTOCOL, dialects)?;
    let mut context = endpoint.context.clone();
    context.server_version = ServerVersion::find(rusqlite::version());
    let mapper = dialects.mapper(endpoint.dialect.as_deref().unwrap_or(own.id()), context)?.on(&own);
    let vigil = Vigil::start(&endpoint.label, || Some("a lock that another program holds, or for the disk".into()));
    let waiting = vigil.wait();
    let (file, connection) = DatabaseFile::open(endpoint)?;
    let setup = mapper.lineage().native_setup();
    endpoint.run_setup(&setup, |statement| connection.execute_batch(statement).map_err(|error| fault(endpoint, error)));
    drop(waiting);
    let interrupt = Arc::new(Mutex::new(connection.get_interrupt_handle()));
    let definitions = Definitions::default();
    let mut sqlite = Sqlite {
        connection,
        file,
        interrupt,
        definitions,
        vigil,
        checks_foreign_keys: false,
        mapper,
        endpoint: endpoint.clone(),
    };
    sqlite.checks_foreign_keys = enforces_foreign_keys(&mut sqlite)?;
    sqlite.require_schema(endpoint.preferred_schema.as_deref())?;
    Ok(Box::new(sqlite))
}

struct Sqlite {
    /// Before `file`, so that it is closed before a private copy is removed.
    connection: Connection,
    file: DatabaseFile,
    interrupt: Arc<Mutex<InterruptHandle>>,
    definitions: Definitions,
    /// Over the statements that may have to wait for a lock.
    vigil: Vigil,
    /// Only if the user asked for it.
    checks_foreign_keys: bool,
    mapper: Mapper,
    endpoint: Endpoint,
}

impl Sqlite {
    /// A target's schema is an attached file, which no statement of ours creates.
    fn require_schema(&self, schema: Option<&str>) -> Result<()> {
        let Some(schema) = schema else { return Ok(()) };
        if self.endpoint.role == Role::Source {
            return Ok(());
        }
        let sql = "SELECT count(*) > 0 FROM pragma_database_list WHERE name = ? COLLATE NOCASE";
        if self.connection.query_row(sql, [schema], |row| row.get(0)).map_err(|error| self.fault(error))? {
            return Ok(());
        }
        Err(Error::usage(format!(
            "{} has no schema `{schema}`: SQLite's schemas are attached files",
            self.endpoint.label
        ))
        .hint(format!(
            "name no schema, or run this with ⟨option:target-connect-sql⟩: ATTACH 'FILE' AS {}",
            describe::quote(schema)
        )))
    }

    fn catalog(&self) -> CatalogReader<'_> {
        CatalogReader { connection: &self.connection, server: self.mapper.server(), endpoint: &self.endpoint }
    }

    fn fault(&self, error: rusqlite::Error) -> Error {
        fault(&self.endpoint, error)
    }
}

impl Drop for Sqlite {
    fn drop(&mut self) {
        self.file.remove_if_unused(&self.connection);
    }
}

impl Connector for Sqlite {
    fn versions(&self) -> Versions {
        Versions { server: format!("SQLite {}", rusqlite::version()), driver: None }
    }

    fn canceller(&self) -> Canceller {
        let interrupt = self.interrupt.clone();
        Box::new(move || interrupt.lock().unwrap_or_else(PoisonError::into_inner).interrupt())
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

impl Catalog for Sqlite {
    fn mapper(&self) -> &Mapper {
        &self.mapper
    }

    fn place_of(&mut self, table: &TableName) -> Result<String> {
        self.require_schema(table.schema.as_deref())?;
        let place = format!("sqlite:{}/{}", self.file.path().display(), describe::schema_of(table).to_lowercase());
        Ok(format!("{place}/{}", table.name.to_ascii_lowercase()))
    }

    fn tables(&mut self, schema: Option<&str>) -> Result<Vec<TableName>> {
        describe::tables(self.catalog(), schema)
    }

    fn other_objects(&mut self, schema: Option<&str>) -> Result<Vec<String>> {
        let mut objects = Vec::new();
        if can_list(self, OTHER_OBJECTS, &mut objects) {
            objects = describe::other_objects(self.catalog(), schema)?;
        }
        Ok(objects)
    }

    fn describe(&mut self, name: &TableName) -> Result<Option<Table>> {
        let mut definitions = std::mem::take(&mut self.definitions);
        let found = describe::table(self.catalog(), self.mapper().syntax(), &mut definitions, name);
        self.definitions = definitions;
        let Some(mut table) = found? else { return Ok(None) };
        check_all_listed(self, COLUMNS, &table)?;
        if self.endpoint.role == Role::Source {
            self.narrow_untyped(TableOrQuery::Table(name), &mut table.columns)?;
        }
        Ok(Some(table))
    }
}

impl Source for Sqlite {
    fn read(&mut self, scan: &Scan<'_>, deliver: &mut dyn FnMut(Batch) -> Result<()>) -> Result<()> {
        self.read_rows(scan, deliver)
    }
}

impl Sink for Sqlite {
    fn adapt(&mut self, table: &TableName, inlets: &mut [typehop_connector::Inlet<'_>]) -> Result<()> {
        intake::adapt(self, table, inlets)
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
        let _waiting = self.vigil.wait();
        self.execute("COMMIT")
    }

    fn rollback(&mut self) -> Result<()> {
        // An interrupt or a full disk has rolled back already.
        let ended = if self.connection.is_autocommit() { Ok(()) } else { self.execute("ROLLBACK") };
        // After a failed write, SQLite leaves it to the next reader to put the old pages back from the journal.
        self.query("SELECT count(*) FROM sqlite_schema").and(ended)
    }

    fn takes_several_writers(&self) -> bool {
        false
    }
}

impl SqlSession for Sqlite {
    fn execute(&mut self, sql: &str) -> Result<()> {
        self.connection.execute_batch(sql).map_err(|error| self.fault(error))
    }

    fn query(&mut self, sql: &str) -> Result<Vec<Vec<Option<String>>>> {
        let run = || {
            let mut statement = self.connection.prepare(sql)?;
            let width = statement.column_count();
            let texts = |row: &Row<'_>| (0..width).map(|column| row.get_ref(column).map(shown)).collect();
            statement.query_map([], texts)?.collect::<rusqlite::Result<_>>()
        };
        run().map_err(|error| self.fault(error))
    }

    fn describe_query(&mut self, sql: &str) -> Result<Table> {
        let columns = describe::query_columns(&self.connection, sql).map_err(|error| self.fault(error))?;
        let mut table = typehop_connector::query_table(columns)?;
        self.narrow_untyped(TableOrQuery::Query(sql), &mut table.columns)?;
        Ok(table)
    }

    fn begin(&mut self) -> Result<()> {
        let _waiting = self.vigil.wait();
        self.execute("BEGIN IMMEDIATE")
    }

    fn began_with_foreign_keys(&self) -> bool {
        self.checks_foreign_keys
    }

    fn safeguards(&self) -> &'static dyn typehop_connector::Safeguards {
        &safeguards::SqliteSafeguards
    }

    fn upkeep(&self) -> &'static dyn typehop_connector::Upkeep {
        &crate::SqliteUpkeep
    }

    fn database_file(&self) -> Option<&Path> {
        Some(self.file.path())
    }

    /// A reader keeps a writer of the same file from committing, so the reader moves to a copy.
    fn make_way_for(&mut self, database_file: &Path) -> Result<()> {
        if self.file.path() == database_file {
            self.connection = self.file.move_to_copy(&self.connection, &self.endpoint)?;
            *self.interrupt.lock().unwrap_or_else(PoisonError::into_inner) = self.connection.get_interrupt_handle();
        }
        Ok(())
    }
}

fn shown(value: ValueRef<'_>) -> Option<String> {
    match value {
        ValueRef::Null => None,
        ValueRef::Integer(number) => Some(number.to_string()),
        ValueRef::Real(number) => Some(format!("{number:?}")),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Some(String::from_utf8_lossy(bytes).into_owned()),
    }
}
