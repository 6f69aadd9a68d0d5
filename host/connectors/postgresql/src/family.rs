//! PostgreSQL, as another connector reaches it.

use typehop_connector::{
    FamilyCatalog, Fetch, Field, Inlet, LengthCheck, Repertoires, Safeguards, ServerFamily, SqlSession,
    StandingTransaction, TableOrQuery, TextKeys, Upkeep,
};
use typehop_findings::Result;
use typehop_plugin::{Domain, Kind};
use typehop_schema::{Column, Table, TableName};
use typehop_types::Mapper;
use typehop_types::server::Query;
use typehop_types::server::postgresql::TYPES;

use crate::catalog::{self, PostgresqlUpkeep};
use crate::safeguards::{COMMIT, LEAVE, NEW_SNAPSHOT, NO_TIMEOUTS, PostgresqlSafeguards, ROLLBACK};
use crate::{intake, lengths, text_keys};

pub struct PostgresqlFamily;

impl ServerFamily for PostgresqlFamily {
    fn exact_values(&self) -> Option<&'static str> {
        Some(crate::EXACT_TEXT)
    }

    fn no_limits(&self) -> &'static [&'static str] {
        &[NO_TIMEOUTS]
    }

    fn standing_transaction(&self) -> Option<StandingTransaction> {
        Some(StandingTransaction { commit: COMMIT, rollback: ROLLBACK, new_snapshot: NEW_SNAPSHOT, leave: LEAVE })
    }

    fn safeguards(&self) -> &'static dyn Safeguards {
        &PostgresqlSafeguards
    }

    fn upkeep(&self) -> &'static dyn Upkeep {
        &PostgresqlUpkeep
    }

    fn catalog(&self) -> Option<&'static dyn FamilyCatalog> {
        Some(&Self)
    }

    fn type_list(&self) -> Option<Query> {
        Some(TYPES)
    }

    fn complete_query(&self, database: &mut dyn SqlSession, sql: &str, columns: &mut [Column]) -> Result<Vec<String>> {
        intake::complete_query(database, sql, columns)
    }

    fn fetches(&self, database: &mut dyn SqlSession, _from: TableOrQuery<'_>, fields: &[Field]) -> Result<Vec<Fetch>> {
        let tagged = intake::tagged_reads(database, fields)?;
        let fetch = |(field, tagged): (&Field, Option<String>)| match tagged {
            Some(expression) => Fetch::Tagged(expression),
            None if field.reading.domain.kind == Kind::Array => {
                let bounds = format!("array_dims({})", field.value(database.mapper().syntax()));
                Fetch::WithBounds(format!("CASE WHEN replace({bounds}, '[1:', '') LIKE '%[%' THEN {bounds} END"))
            }
            None => Fetch::Usual,
        };
        Ok(fields.iter().zip(tagged).map(fetch).collect())
    }

    fn adapt(
        &self,
        database: &mut dyn SqlSession,
        _table: &TableName,
        inlets: &mut [Inlet<'_>],
        repertoires: &Repertoires,
    ) -> Result<()> {
        intake::adapt(database, inlets, repertoires)
    }

    fn adapt_without_server(&self, mapper: &Mapper, inlets: &mut [Inlet<'_>]) -> Result<()> {
        intake::adapt_without_server(mapper, inlets)
    }

    fn entry_check(&self, mapper: &Mapper, domains: &[&Domain]) -> Option<LengthCheck> {
        lengths::entry_check(mapper.syntax().get_max_index_entry_bytes() as usize, domains)
    }

    fn text_keys(
        &self,
        database: &dyn SqlSession,
        column_type: &str,
        collation: Option<&str>,
    ) -> Result<Option<TextKeys>> {
        text_keys::of(database, column_type, collation)
    }

    fn row_check(&self, mapper: &Mapper, domains: &[&Domain]) -> Option<LengthCheck> {
        lengths::row_check(mapper.syntax().get_max_stored_row_bytes() as usize, domains)
    }
}

impl FamilyCatalog for PostgresqlFamily {
    fn tables(&self, database: &mut dyn SqlSession, schema: Option<&str>) -> Result<Vec<TableName>> {
        catalog::tables(database, schema)
    }

    fn other_objects(&self, database: &mut dyn SqlSession, schema: Option<&str>) -> Result<Vec<String>> {
        catalog::other_objects(database, schema)
    }

    fn describe(&self, database: &mut dyn SqlSession, table: &TableName) -> Result<Option<Table>> {
        catalog::describe(database, table)
    }

    fn possible_children(&self, database: &mut dyn SqlSession, parents: &[TableName]) -> Result<Vec<TableName>> {
        catalog::children(database, parents)
    }

    fn place_of(&self, database: &mut dyn SqlSession, table: &TableName) -> Result<String> {
        catalog::place_of(database, table)
    }
}
