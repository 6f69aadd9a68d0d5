//! What one kind of driver does for the connector.

use typehop_connector::{Canceller, Connectors, Endpoint, Fetch, Field, Scan, TableOrQuery};
use typehop_findings::{Finding, Result};
use typehop_schema::{Column, Table};
use typehop_types::Dialects;
use typehop_values::Batch;

use crate::connection::{Connection, DriverFacts};

pub type TextRows = Vec<Vec<Option<String>>>;

#[derive(Clone, Copy)]
pub enum TransactionStep {
    Begin,
    Commit,
    Rollback,
}

/// What a driver can be asked of its catalog. The rows have the columns that JDBC's `DatabaseMetaData` documents.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Metadata {
    Types,
    Tables,
    Columns,
    PrimaryKey,
    Index,
    ForeignKey,
    ReferringKey,
}

impl Metadata {
    pub fn name(self) -> &'static str {
        match self {
            Self::Types => "types",
            Self::Tables => "tables",
            Self::Columns => "columns",
            Self::PrimaryKey => "primary key",
            Self::Index => "index",
            Self::ForeignKey => "foreign key",
            Self::ReferringKey => "referring key",
        }
    }
}

/// One connection of a driver.
pub trait Link: Send + Sized + 'static {
    /// Whether a result names its columns' types as the database does, and not only as the driver carries them.
    const RESULTS_NAME_TYPES: bool;

    fn open(endpoint: &Endpoint, dialects: &Dialects, connectors: &Connectors) -> Result<Connection<Self>>;

    fn endpoint(&self) -> &Endpoint;

    fn endpoint_mut(&mut self) -> &mut Endpoint;

    fn canceller(&self) -> Canceller;

    fn facts(&mut self) -> Result<DriverFacts>;

    fn reconnect(&mut self) -> Result<()>;

    fn execute(&mut self, sql: &str) -> Result<()>;

    fn query(&mut self, sql: &str) -> Result<TextRows>;

    /// For tables and columns, the schema and the table are patterns.
    fn metadata(
        &mut self,
        what: Metadata,
        catalog: Option<&str>,
        schema: Option<&str>,
        table: Option<&str>,
    ) -> Result<TextRows>;

    fn result_columns(&mut self, sql: &str) -> Result<Vec<Column>>;

    fn transact(&mut self, step: TransactionStep) -> Result<()>;

    /// Asks that the next transaction only read, at this JDBC level. A driver may refuse either.
    fn isolate(&mut self, level: i32);

    /// Makes it the schema of the names in a query.
    fn use_schema(&mut self, about: &DriverFacts, schema: &str) -> Result<()>;

    /// Delivers the full batches, and gives back the rest, which waits until the server's warnings are known.
    fn read_all_but_last(
        connection: &mut Connection<Self>,
        scan: &Scan<'_>,
        own_rows_prefix: &str,
        fetches: &[Fetch],
        deliver: &mut dyn FnMut(Batch) -> Result<()>,
    ) -> Result<Option<Batch>>;

    /// Ends a read, and gives what the driver warned of.
    fn warning_of_read(&mut self, from: TableOrQuery<'_>) -> Result<Option<Finding>>;

    fn write(
        connection: &mut Connection<Self>,
        table: &Table,
        fields: &[Field],
        batches: &mut dyn Iterator<Item = Result<Batch>>,
    ) -> Result<u64>;
}
