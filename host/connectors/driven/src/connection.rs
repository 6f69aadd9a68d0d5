//! An open connection: its statements and its transactions.

use std::collections::HashMap;
use std::path::PathBuf;

use tracing::debug;
use typehop_connector::{Fetch, Field, Role, Scan, ServerFamily, TableOrQuery, Upkeep, Versions};
use typehop_findings::{Code, Finding, Result};
use typehop_plugin::{ServerVersion, Session};
use typehop_schema::{TableName, quote_exact, quote_table_exact};
use typehop_types::Mapper;
use typehop_types::server::driver::SNAPSHOT;

use crate::link::{Link, TransactionStep};
use crate::listing::{self, Listing};
use crate::open_files::FileClaim;

const READ_COMMITTED: i32 = 2;
const REPEATABLE_READ: i32 = 4;
const SERIALIZABLE: i32 = 8;

/// What the driver says of the connection.
pub struct DriverFacts {
    pub versions: Versions,
    pub server_version: Option<ServerVersion>,
    pub catalog: Option<String>,
    pub schema: Option<String>,
    /// As in MySQL.
    pub catalogs_are_schemas: bool,
    pub has_transactions: bool,
    pub has_repeatable_read: bool,
}

pub struct Connection<L> {
    pub link: L,
    /// After the link, so that it is dropped after it.
    pub _claim: Option<FileClaim>,
    pub mapper: Mapper,
    pub session: Session,
    pub about: DriverFacts,
    /// Without its secrets, and with its server as that is known outside any tunnel.
    pub url: String,
    /// Where an embedded database is kept.
    pub file: Option<PathBuf>,
    /// That of the server's protocol.
    pub family: &'static dyn ServerFamily,
    pub upkeep: &'static dyn Upkeep,
    /// A source's snapshot, or a target's transaction, is open.
    pub in_transaction: bool,
    /// The first column that was seen to draw on each sequence, by the sequence's name in lower case.
    pub sequence_users: HashMap<String, String>,
    pub(crate) listing: Listing,
}

impl<L: Link> Connection<L> {
    pub fn quote_table(&self, table: &TableName) -> String {
        let schema = table.schema.clone().or_else(|| self.link.endpoint().preferred_schema.clone());
        quote_table_exact(self.mapper.syntax(), &TableName { schema, name: table.name.clone() })
    }

    /// The SELECT for a scan. `usual` gives what is selected for a field that its family leaves alone.
    pub fn select(
        &mut self,
        scan: &Scan<'_>,
        own_rows_prefix: &str,
        fetches: &[Fetch],
        usual: impl Fn(&Field) -> String,
    ) -> Result<String> {
        let fields = scan.fields;
        let expression = |(field, fetch): (&Field, &Fetch)| match fetch {
            Fetch::Usual => usual(field),
            Fetch::Tagged(expression) => expression.clone(),
            Fetch::WithBounds(bounds) => format!("{bounds}, {}", usual(field)),
        };
        let expressions: Vec<_> = fields.iter().zip(fetches).map(expression).collect();
        let from = match scan.from {
            TableOrQuery::Table(table) => format!("{own_rows_prefix}{}", self.quote_table(table)),
            TableOrQuery::Query(sql) => {
                let sql = sql.trim().trim_end_matches(';');
                // Not every query may stand inside another, so it runs as it is if it can.
                let columns = self.query_columns(sql)?;
                let as_they_are = columns.iter().map(|column| quote_exact(self.mapper.syntax(), &column.name));
                if scan.is_plain() && as_they_are.eq(expressions.iter().cloned()) {
                    return Ok(sql.into());
                }
                scan.from.sql(self.mapper.syntax())
            }
        };
        Ok(scan.select_from(self.mapper.syntax(), &expressions, &from))
    }

    /// The schema that is meant.
    pub fn schema(&self, named: Option<&str>) -> Option<String> {
        let own = if self.about.catalogs_are_schemas { &self.about.catalog } else { &self.about.schema };
        let own = own.as_deref().map(|own| self.unpadded(own));
        named.or(self.link.endpoint().preferred_schema.as_deref()).or(own).map(String::from)
    }

    /// A catalog may fill a short name up with spaces.
    pub fn unpadded<'a>(&self, name: &'a str) -> &'a str {
        if self.mapper.syntax().get_names_end_in_space() { name } else { name.trim_end() }
    }

    pub fn execute(&mut self, sql: &str) -> Result<()> {
        debug!("{sql}");
        let executed = self.link.execute(sql);
        listing::outdate();
        self.settle(executed)
    }

    pub fn query(&mut self, sql: &str) -> Result<Vec<Vec<Option<String>>>> {
        let rows = self.link.query(sql);
        self.settle(rows)
    }

    pub fn begin(&mut self) -> Result<()> {
        self.in_transaction = true;
        self.transact(TransactionStep::Begin, self.family.standing_transaction().map(|standing| standing.commit))
    }

    pub fn commit(&mut self) -> Result<()> {
        self.in_transaction = false;
        self.transact(TransactionStep::Commit, self.family.standing_transaction().map(|standing| standing.commit))
    }

    pub fn rollback(&mut self) -> Result<()> {
        self.in_transaction = false;
        self.transact(TransactionStep::Rollback, self.family.standing_transaction().map(|standing| standing.rollback))
    }

    /// By the family's own statements if it has any, and otherwise through the driver.
    fn transact(&mut self, step: TransactionStep, statements: Option<&str>) -> Result<()> {
        let done = match statements {
            Some(sql) => self.link.execute(sql),
            None if self.about.has_transactions => self.link.transact(step),
            None => Ok(()),
        };
        listing::outdate();
        done
    }

    /// Commits or rolls back what a standing transaction has done outside any of the caller's.
    pub fn settle<T>(&mut self, outcome: Result<T>) -> Result<T> {
        if self.family.standing_transaction().is_none() || self.in_transaction {
            return outcome;
        }
        let committed = outcome.and_then(|value| self.commit().map(|()| value));
        committed.inspect_err(|_| _ = self.rollback())
    }

    /// A source's transaction starts at its first read and lasts, so that its tables agree with each other.
    /// Drivers also stream only inside a transaction.
    pub fn start_snapshot(&mut self) -> Result<()> {
        if self.in_transaction || self.link.endpoint().role != Role::Source || !self.about.has_transactions {
            return Ok(());
        }
        self.ask_for_isolation()?;
        self.in_transaction = true;
        if let Some(standing) = self.family.standing_transaction() {
            return self.link.execute(standing.new_snapshot);
        }
        let usual = if self.about.has_repeatable_read { REPEATABLE_READ } else { SERIALIZABLE };
        self.link.isolate(self.session.isolation.unwrap_or(usual));
        self.link.transact(TransactionStep::Begin)
    }

    /// Whether a server has snapshots may turn on how its database is set up.
    fn ask_for_isolation(&mut self) -> Result<()> {
        if self.session.isolation.is_none()
            && let [row] = &self.about(SNAPSHOT, 2, &TableName::new(""))?[..]
        {
            self.session.isolation = Some(row.number(1));
            let finding = row.get(2).map(|lack| {
                let message = format!("the source's tables are not read as of one moment: {lack}");
                Finding::new(Code::NoSnapshot, message).advice("stop the source's writers while it is read")
            });
            self.link.endpoint().findings.extend(finding);
        }
        Ok(())
    }

    /// With no snapshot to keep, a source's open transaction only holds locks.
    pub fn release_locks(&mut self) -> Result<()> {
        let keeps_no_snapshot = self.session.isolation.is_some_and(|level| level <= READ_COMMITTED);
        if self.link.endpoint().role == Role::Source && self.in_transaction && keeps_no_snapshot {
            self.rollback()?;
        }
        Ok(())
    }
}
