//! A table or a query, with its columns.

use std::collections::{HashMap, HashSet};

use typehop_findings::Result;
use typehop_plugin::{Domain, Jdbc, Kind};
use typehop_schema::{Column, DefaultValue, Identity, Table, TableName, quote_exact, read_default};
use typehop_types::{Declared, Reported};

use crate::connection::Connection;
use crate::link::{Link, Metadata};
use crate::metadata::MetadataRow;

// The columns of `DatabaseMetaData.getColumns`.
const COLUMN_NAME: usize = 4;
const DATA_TYPE: usize = 5;
const TYPE_NAME: usize = 6;
const COLUMN_SIZE: usize = 7;
const DECIMAL_DIGITS: usize = 9;
const NULLABLE: usize = 11;
const COLUMN_DEF: usize = 13;
const IS_AUTOINCREMENT: usize = 23;
const IS_GENERATEDCOLUMN: usize = 24;

impl<L: Link> Connection<L> {
    pub fn describe(&mut self, given: &TableName) -> Result<Option<Table>> {
        let described = if self.lists_by_queries() { self.listed_table(given)? } else { self.reported_table(given)? };
        let Some((mut table, is_table)) = described else { return Ok(None) };
        if is_table {
            let left_out = self.ask("session.left_out", 1, self.session.left_out.clone(), &table.name)?;
            table.left_out.extend(left_out.iter().flatten().map(|row| row.text(1)));
            self.add_details(&mut table)?;
        }
        Ok(Some(table))
    }

    /// As the driver has it, and whether it is a table and no view.
    fn reported_table(&mut self, given: &TableName) -> Result<Option<(Table, bool)>> {
        let any_case = self.mapper.syntax().get_names_ignore_case();
        let mut found = self.objects(given.schema.as_deref(), Some(&given.name))?.pop();
        if found.is_none() && any_case {
            let mut all = self.objects(given.schema.as_deref(), None)?.into_iter();
            found = all.find(|object| object.name.eq_ignore_ascii_case(&given.name));
        }
        let Some(object) = found else { return Ok(None) };
        let name = TableName { schema: given.schema.clone(), name: object.name.clone() };
        let mut table = Table { columns: self.columns(&name)?, name, ..Table::default() };
        if object.is_table() {
            self.add_keys(&mut table, given)?;
        }
        Ok(Some((table, object.is_table())))
    }

    /// Types are as a result reports them, which is what a query would get too; the rest is from the catalogue.
    fn columns(&mut self, table: &TableName) -> Result<Vec<Column>> {
        let listed = self.metadata(Metadata::Columns, table.schema.as_deref(), Some(&table.name));
        let mut whole_types =
            self.ask("session.column_types", 2, self.session.column_types.clone(), table)?.unwrap_or_default();
        // A DESCRIBE goes on with sections such as `# Partition Information`, whose headings have no type.
        whole_types.truncate(whole_types.iter().take_while(|row| !row.text(2).is_empty()).count());
        // A driver may fail on a type that it does not know.
        let listed = listed.or_else(|error| if whole_types.is_empty() { Err(error) } else { Ok(Vec::new()) })?;
        let listed_by_name = by_name(&listed, COLUMN_NAME);
        let whole_types_by_name = by_name(&whole_types, 1);
        let names = listed.iter().map(|row| row.text(COLUMN_NAME)).chain(whole_types.iter().map(|row| row.text(1)));
        let is_typed = !whole_types.is_empty() || listed.iter().all(|row| row.get(TYPE_NAME).is_some());
        let asks_result = L::RESULTS_NAME_TYPES || !is_typed;
        let mut columns = match asks_result.then(|| self.selected_columns(table, names.collect())) {
            Some(Ok(columns)) => columns,
            Some(Err(error)) if listed.is_empty() && whole_types.is_empty() => return Err(error),
            _ if listed.is_empty() => {
                whole_types.iter().map(|row| Column::new(row.text(1), Declared::new(row.text(2)))).collect()
            }
            // A type may be barred from results, or the user from the rows.
            _ => {
                let places = [COLUMN_NAME, TYPE_NAME, DATA_TYPE, COLUMN_SIZE, DECIMAL_DIGITS, COLUMN_SIZE];
                listed.iter().map(|row| reported_column(row, places, true)).collect()
            }
        };
        for column in &mut columns {
            if let Some(row) = listed_by_name.get(column.name.as_str()) {
                column.nullable = row.get(NULLABLE) != Some("0");
                column.generated = row.is_yes(IS_GENERATEDCOLUMN) && !row.is_yes(IS_AUTOINCREMENT);
                self.add_default(column, row.get(COLUMN_DEF), row.is_yes(IS_AUTOINCREMENT));
            }
            if let Some(row) = whole_types_by_name.get(column.name.as_str()) {
                column.declared = Declared::new(row.text(2));
            }
            // Where a type says whether it takes NULL, one that nobody knows may do so by itself.
            column.nullable |= self.mapper.syntax().get_nullable_type() != "{type}"
                && self.mapper.read(&column.declared).is_ok_and(|reading| !reading.known);
        }
        Ok(columns)
    }

    pub(crate) fn add_default(&self, column: &mut Column, default: Option<&str>, is_counter: bool) {
        let default = default.and_then(|text| read_default(self.mapper.syntax(), text));
        let counts = matches!(&default, Some(DefaultValue::Expression(sql)) if sql.starts_with("nextval("));
        column.identity = (is_counter || counts).then(Identity::default);
        if column.identity.is_none() && !column.generated {
            column.default = default;
        }
    }

    /// Those of `SELECT *`, then the invisible ones, which only the catalogue's `names` have.
    fn selected_columns(&mut self, table: &TableName, mut names: Vec<String>) -> Result<Vec<Column>> {
        let from = self.quote_table(table);
        let select = |list: &str| format!("SELECT {list} FROM {from} WHERE 1 = 0");
        let mut columns = self.query_columns(&select("*"))?;
        // A driver may label them in capitals.
        if self.mapper.syntax().get_names_ignore_case() {
            for column in &mut columns {
                let stored = names.iter().find(|name| name.to_uppercase() == column.name);
                column.name = stored.unwrap_or(&column.name).clone();
            }
        }
        let mut known: HashSet<String> = columns.iter().map(|column| column.name.clone()).collect();
        // A driver may label a result's columns otherwise than its catalogue does.
        let names_agree = known.is_subset(&names.iter().cloned().collect());
        names.retain(|name| known.insert(name.clone()));
        if names_agree && !names.is_empty() {
            let invisible: Vec<_> = names.iter().map(|name| quote_exact(self.mapper.syntax(), name)).collect();
            columns.extend(self.query_columns(&select(&invisible.join(", ")))?);
        }
        Ok(columns)
    }

    pub fn query_columns(&mut self, sql: &str) -> Result<Vec<Column>> {
        tracing::debug!("describing {sql}");
        let mut columns = self.link.result_columns(sql)?;
        for Column { declared, .. } in &mut columns {
            // A result may not say what an enum's labels are.
            let Domain { kind, labels, .. } = self.mapper.read(declared)?.domain;
            if matches!(kind, Kind::Enum | Kind::Set) && labels.is_empty() {
                *declared = Declared { domain: Some(Box::new(Domain::text())), ..Declared::new("VARCHAR") };
            }
        }
        Ok(columns)
    }
}

fn by_name(rows: &[MetadataRow], name: usize) -> HashMap<&str, &MetadataRow> {
    rows.iter().filter_map(|row| Some((row.get(name)?, row))).collect()
}

/// Given where the row has each fact.
pub fn reported_column(
    row: &MetadataRow,
    [name, type_name, jdbc, precision, scale, display_size]: [usize; 6],
    signed: bool,
) -> Column {
    let [jdbc, precision, scale, display_size] = [jdbc, precision, scale, display_size].map(|at| row.number(at));
    let reported = Some(Reported { jdbc: Jdbc(jdbc), precision, scale, display_size, signed });
    Column::new(row.text(name), Declared { reported, ..Declared::new(row.text(type_name)) })
}
