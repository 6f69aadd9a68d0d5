//! The connector's abilities. Each asks the database's family first, and then the driver.

use typehop_connector::{
    Canceller, Catalog, Connector, Connectors, Endpoint, Field, Inlet, Publishing, Reopen, Repertoires, Safeguards,
    Scan, Sink, Source, SqlSession, TableOrQuery, Upkeep, Versions, enforces_foreign_keys, query_table, reopening,
};
use typehop_findings::Result;
use typehop_schema::{Table, TableName};
use typehop_types::{Declared, Dialects, Mapper};
use typehop_values::Batch;

use crate::connection::Connection;
use crate::link::Link;
use crate::{spelling, wide_text};

pub struct DrivenConnector<L> {
    connection: Connection<L>,
    repertoires: Repertoires,
    began_with_foreign_keys: bool,
    /// Since it last connected.
    has_written: bool,
    /// To open a second connection with.
    connectors: Connectors,
}

impl<L: Link> DrivenConnector<L> {
    pub fn connect(endpoint: &Endpoint, dialects: &Dialects, connectors: &Connectors) -> Result<Self> {
        let connection = L::open(endpoint, dialects, connectors)?;
        let connectors = connectors.clone();
        let mut connected = Self {
            connection,
            repertoires: Repertoires::default(),
            began_with_foreign_keys: true,
            has_written: false,
            connectors,
        };
        connected.began_with_foreign_keys = enforces_foreign_keys(&mut connected)?;
        Ok(connected)
    }

    fn read_rows(&mut self, scan: &Scan<'_>, deliver: &mut dyn FnMut(Batch) -> Result<()>) -> Result<()> {
        let family = self.connection.family;
        let fetches = family.fetches(self, scan.from, scan.fields)?;
        let own_rows_prefix = match scan.from {
            TableOrQuery::Table(table) => family.safeguards().own_rows_prefix(self, table)?,
            TableOrQuery::Query(_) => "",
        };
        let last = L::read_all_but_last(&mut self.connection, scan, own_rows_prefix, &fetches, deliver)?;
        let warning = if family.lists_warnings() {
            family.warning_of_read(self, scan.from, &fetches)?
        } else {
            self.connection.link.warning_of_read(scan.from)?
        };
        self.connection.link.endpoint().heed(warning)?;
        last.map_or(Ok(()), deliver)
    }
}

impl<L: Link> Connector for DrivenConnector<L> {
    fn versions(&self) -> Versions {
        self.connection.about.versions.clone()
    }

    fn canceller(&self) -> Canceller {
        self.connection.link.canceller()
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

impl<L: Link> Catalog for DrivenConnector<L> {
    fn mapper(&self) -> &Mapper {
        &self.connection.mapper
    }

    fn tables(&mut self, schema: Option<&str>) -> Result<Vec<TableName>> {
        match self.connection.family.catalog() {
            Some(catalog) => catalog.tables(self, schema),
            None => self.connection.tables(schema),
        }
    }

    fn other_objects(&mut self, schema: Option<&str>) -> Result<Vec<String>> {
        match self.connection.family.catalog() {
            Some(catalog) => catalog.other_objects(self, schema),
            None => self.connection.other_objects(schema),
        }
    }

    fn describe(&mut self, table: &TableName) -> Result<Option<Table>> {
        let described = match self.connection.family.catalog() {
            Some(catalog) => catalog.describe(self, table),
            None => self.connection.describe(table),
        };
        described.map_err(|error| error.within(format_args!("cannot describe table {table}")))
    }

    fn describes_details(&self) -> bool {
        self.mapper().syntax().get_details() && self.connection.family.catalog().is_some()
    }

    fn possible_children(&mut self, parents: &[TableName]) -> Result<Vec<TableName>> {
        match self.connection.family.catalog() {
            Some(catalog) => catalog.possible_children(self, parents),
            None => self.connection.children(parents),
        }
    }

    fn place_of(&mut self, table: &TableName) -> Result<String> {
        match self.connection.family.catalog() {
            Some(catalog) => catalog.place_of(self, table),
            None => Ok(self.connection.place_of(table)),
        }
    }
}

impl<L: Link> Source for DrivenConnector<L> {
    fn read(&mut self, scan: &Scan<'_>, deliver: &mut dyn FnMut(Batch) -> Result<()>) -> Result<()> {
        if self.connection.session.reads_a_copy && self.has_written && !self.connection.in_transaction {
            self.connection.reconnect()?;
            self.has_written = false;
        }
        self.connection.start_snapshot()?;
        let read = match self.connection.fields_unnested(scan) {
            Some(fields) => self.read_rows(&Scan { fields: &fields, ..*scan }, &mut |batch| {
                wide_text::refuse_replacements(scan.fields, &batch).and_then(|()| deliver(batch))
            }),
            None => self.read_rows(scan, deliver),
        };
        self.connection.settle(read)?;
        self.connection.release_locks()
    }
}

impl<L: Link> Sink for DrivenConnector<L> {
    fn publishing(&self) -> Publishing {
        if self.connection.about.has_transactions { Publishing::Transaction } else { Publishing::Immediate }
    }

    fn takes_several_writers(&self) -> bool {
        self.connection.file.is_none()
    }

    fn adapt(&mut self, table: &TableName, inlets: &mut [Inlet<'_>]) -> Result<()> {
        let repertoires = self.repertoires.clone();
        self.connection.family.adapt(self, table, inlets, &repertoires)?;
        inlets.iter_mut().for_each(spelling::screen);
        Ok(())
    }

    fn write(
        &mut self,
        table: &Table,
        fields: &[Field],
        batches: &mut dyn Iterator<Item = Result<Batch>>,
    ) -> Result<u64> {
        self.has_written = true;
        L::write(&mut self.connection, table, fields, batches)
    }

    fn commit(&mut self) -> Result<()> {
        self.connection.commit()
    }

    fn rollback(&mut self) -> Result<()> {
        self.connection.rollback()
    }
}

impl<L: Link> SqlSession for DrivenConnector<L> {
    fn execute(&mut self, sql: &str) -> Result<()> {
        self.connection.execute(sql)
    }

    fn query(&mut self, sql: &str) -> Result<Vec<Vec<Option<String>>>> {
        self.connection.query(sql)
    }

    fn describe_query(&mut self, sql: &str) -> Result<Table> {
        let sql = sql.trim().trim_end_matches(';');
        let mut columns = self.connection.query_columns(sql).map_err(|error| error.within("cannot run the query"))?;
        if let Some(query) = &self.connection.session.query_types {
            let rows = self.connection.query(&query.replace("{query}", sql))?;
            for (column, row) in columns.iter_mut().zip(rows) {
                if let Some(whole_type) = row.into_iter().nth(1).flatten() {
                    column.declared = Declared::new(whole_type);
                }
            }
        }
        let left_out = self.connection.family.complete_query(self, sql, &mut columns)?;
        Ok(Table { left_out, ..query_table(columns)? })
    }

    fn begin(&mut self) -> Result<()> {
        self.connection.begin()
    }

    fn restart_snapshot(&mut self) -> Result<()> {
        if self.connection.in_transaction {
            self.connection.rollback()?;
        }
        self.connection.start_snapshot()
    }

    fn own_schema(&self) -> Option<String> {
        self.connection.schema(None)
    }

    fn began_with_foreign_keys(&self) -> bool {
        self.began_with_foreign_keys
    }

    fn safeguards(&self) -> &'static dyn Safeguards {
        self.connection.family.safeguards()
    }

    fn upkeep(&self) -> &'static dyn Upkeep {
        self.connection.upkeep
    }

    fn reopener(&self) -> Option<Reopen> {
        let dialects = self.mapper().dialects().clone();
        let connectors = self.connectors.clone();
        Some(reopening(self.connection.link.endpoint(), move |endpoint| {
            Self::connect(endpoint, &dialects, &connectors)
        }))
    }
}
