//! A table or a query that was chosen from the source.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use typehop_connector::{Connector, Field, Scan, Source, SqlSession, TableOrQuery};
use typehop_environment::Interrupt;
use typehop_findings::Result;
use typehop_schema::{ColumnOptions, OnMisfit, Override, SpecBinding, Stock, Table, TableName, TableRequest};
use typehop_types::{Mapper, Typing};
use typehop_values::Batch;

use crate::spooled::Spooled;
use crate::statements::{count, if_possible};

/// A table of fewer is not worth splitting, resuming or comparing by ranges.
pub(crate) const MANY_ROWS: u64 = 10_000;

/// A table or a query of the source.
#[derive(Clone, Debug)]
pub struct SourceTable {
    pub table: Table,
    pub query: Option<String>,
    /// The name wanted in the target, before the target's own rules for names.
    pub into: TableName,
    /// What a spec says of it.
    pub binding: SpecBinding,
    /// The overrides of its columns.
    pub options: BTreeMap<String, ColumnOptions>,
    /// What a spec says of its columns, or of their types.
    pub(crate) overrides: BTreeMap<String, Override>,
    /// As [`TableRequest::tables_only`].
    pub tables_only: bool,
    /// It, or another source table of the run, reads tables that it does not name: it is a query or a view.
    pub(crate) is_indirect: bool,
    /// As [`TableRequest::stock`].
    pub(crate) stock: Arc<Stock>,
    /// Its rows, if they were read ahead.
    pub(crate) spooled: Arc<OnceLock<Spooled>>,
    /// As [`crate::Slice::keys`].
    pub(crate) slice_keys: Option<(String, [Option<String>; 2])>,
    /// How many those are, once that was needed.
    pub(crate) counted: Arc<OnceLock<Option<u64>>>,
}

impl SourceTable {
    pub(crate) fn new(table: Table, query: Option<String>, into: TableName) -> Self {
        Self {
            table,
            query,
            into,
            binding: Default::default(),
            options: BTreeMap::new(),
            overrides: BTreeMap::new(),
            tables_only: false,
            is_indirect: false,
            stock: Arc::default(),
            spooled: Arc::default(),
            slice_keys: None,
            counted: Arc::default(),
        }
    }

    /// What the table would be created from.
    pub fn request(&self) -> TableRequest {
        TableRequest {
            options: self.options.clone(),
            tables_only: self.tables_only,
            stock: self.stock.clone(),
            ..TableRequest::new(self.table.clone(), self.into.clone())
        }
    }

    pub(crate) fn table_or_query(&self) -> TableOrQuery<'_> {
        self.query.as_deref().map_or(TableOrQuery::Table(&self.table.name), TableOrQuery::Query)
    }

    /// About how many rows it has. `None` if only reading would tell. A catalog's small estimate may be an old one.
    pub(crate) fn size(&self, source: &mut dyn Connector) -> Result<Option<u64>> {
        if let Some(known) = self.counted.get() {
            return Ok(*known);
        }
        let estimate = self.table.estimated_rows;
        let rows = match source.as_sql_session() {
            Some(session) if self.query.is_none() && self.spooled.get().is_none() && estimate < Some(MANY_ROWS) => {
                let syntax = session.mapper().syntax();
                let query = Scan::new(self.table_or_query(), &[]).select(syntax, &["COUNT(*)".into()]);
                if_possible(session, |session| count(session, &query))?
            }
            _ => estimate,
        };
        Ok(*self.counted.get_or_init(|| rows))
    }

    /// The policy for one of its columns, given the run's.
    pub(crate) fn on_misfit(&self, column: &str, usual: OnMisfit) -> OnMisfit {
        self.overrides.get(column).and_then(|given| given.on_misfit).unwrap_or(usual)
    }

    /// Whether a spec makes its rows other than those that the source has.
    pub(crate) fn has_other_rows(&self) -> bool {
        let alters_rows = |given: &Override| given.expression.is_some() || given.on_misfit.is_some();
        let SpecBinding { filter, query, rejects_refused_rows, .. } = &self.binding;
        filter.is_some() || query.is_some() || *rejects_refused_rows || self.overrides.values().any(alters_rows)
    }

    /// Every row that was chosen, with these columns. A converted one has its values as they are stored.
    pub(crate) fn read(
        &self,
        source: &mut dyn Source,
        fields: &[Field],
        deliver: &mut dyn FnMut(Batch) -> Result<()>,
    ) -> Result<()> {
        let fields = self.as_stored(source.mapper(), fields)?;
        match self.spooled.get() {
            Some(rows) => rows.read(&fields, deliver),
            None => source.read(&self.scan(&fields), deliver),
        }
    }

    /// Reads its rows ahead, so that `read` no longer needs the source.
    pub(crate) fn spool(&self, source: &mut dyn Source, fields: &[Field], interrupt: &Interrupt) -> Result<()> {
        let fields = self.as_stored(source.mapper(), fields)?;
        let rows = Spooled::fill(source, &self.scan(&fields), interrupt)?;
        self.spooled.get_or_init(|| rows);
        Ok(())
    }

    pub(crate) fn scan<'a>(&'a self, fields: &'a [Field]) -> Scan<'a> {
        Scan { filter: self.binding.filter.as_deref(), ..Scan::new(self.table_or_query(), fields) }
    }

    /// The query for these values of the chosen rows, without those of any table that inherits from it.
    pub(crate) fn select_own(&self, source: &mut dyn SqlSession, values: &[String]) -> Result<String> {
        let prefix = match self.query {
            Some(_) => "",
            None => source.safeguards().own_rows_prefix(source, &self.table.name)?,
        };
        let (scan, syntax) = (self.scan(&[]), source.mapper().syntax());
        Ok(scan.select_from(syntax, values, &format!("{prefix}{}", scan.from.sql(syntax))))
    }

    /// The fields as the source must be asked for them.
    fn as_stored(&self, from: &Mapper, fields: &[Field]) -> Result<Vec<Field>> {
        let as_stored = |field: &Field| {
            let name = &field.name;
            let stored = match &field.reading.typing {
                Typing::Converted(stored) => {
                    Field::new(from, name, from.read_column(&self.table.name.name, name, &stored.declared)?)?
                }
                _ => field.clone(),
            };
            Ok(Field { expression: self.overrides.get(name).and_then(|given| given.expression.clone()), ..stored })
        };
        fields.iter().map(as_stored).collect()
    }
}
