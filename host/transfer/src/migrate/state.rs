//! The one small table in which a target remembers what its own schema cannot say.

use std::collections::BTreeMap;

use typehop_connector::SqlSession;
use typehop_findings::{Error, Result};
use typehop_plugin::Domain;
use typehop_schema::{Column, Sql, Table, TableName, TableRequest, plan_tables};
use typehop_types::{Declared, value_of};

const NAME: &str = "typehop_state";
const VERSION: u32 = 1;
const COLUMNS: [&str; 4] = ["format_version", "table_name", "item", "content"];
const WIDTHS: [u64; 3] = [400, 400, 2000];

/// The highest backfill counter that was honoured.
pub(super) const BACKFILL: &str = "backfill";
/// The fingerprint of the spec that the table's incompatible change disabled.
pub(super) const DISABLED: &str = "disabled";
/// Before a column's name: its override, if no table of types lists it.
pub(super) const DDL: &str = "ddl:";
/// Before a constraint's name: a foreign key that was dropped, and is to be put back.
pub(super) const FOREIGN_KEY: &str = "foreign_key:";

#[derive(Default)]
pub(super) struct StateTable {
    /// `None` if the copy may not evolve, and so did not look.
    table: Option<TableName>,
    exists: bool,
    /// By table and item.
    pub items: BTreeMap<(String, String), String>,
    /// The statements to commit with each table's rows.
    pub due: BTreeMap<TableName, Vec<String>>,
}

impl StateTable {
    pub fn read(target: &mut dyn SqlSession, sql: &Sql) -> Result<Self> {
        let table = sql.target_name(&TableName::new(NAME));
        let mut state = Self { exists: target.exists(&table)?, ..Self::default() };
        if state.exists {
            let query = format!("SELECT {} FROM {}", sql.names(&column_names(sql)), sql.table(&table));
            let rows = target.query(&query).map_err(|error| error.within(format_args!("cannot read {table}")))?;
            for row in rows {
                let [version, name, item, content] =
                    std::array::from_fn(|at| row.get(at).cloned().flatten().unwrap_or_default());
                if !version.parse().is_ok_and(|version: u32| version <= VERSION) {
                    return Err(Error::failed(format!(
                        "{table} has format version {version}, and this release reads up to {VERSION}"
                    ))
                    .hint("upgrade typehop"));
                }
                state.items.insert((name, item), content);
            }
        }
        Ok(Self { table: Some(table), ..state })
    }

    pub fn was_read(&self) -> bool {
        self.table.is_some()
    }

    pub fn get(&self, table: &TableName, item: &str) -> Option<&String> {
        self.items.get(&(table.to_string(), item.to_owned()))
    }

    /// The statements that make the table. Only the first call gives any, and only if it is missing.
    pub fn create(&mut self, sql: &Sql) -> Result<Vec<String>> {
        let Some(name) = self.table.clone() else { return Ok(Vec::new()) };
        if self.exists {
            return Ok(Vec::new());
        }
        self.exists = true;
        let domains = [Domain::integer(32)].into_iter().chain(WIDTHS.map(|width| Domain::text().length(width)));
        let mut table = bare_table();
        for (column, domain) in table.columns.iter_mut().zip(domains) {
            column.declared = Declared::new(sql.mapper().write(&value_of(&domain))?.column_type);
        }
        let plans = plan_tables(sql.mapper(), sql.mapper(), &[TableRequest::new(table, name.clone())], &[])?;
        Ok(plans.iter().flat_map(|plan| plan.create(&name)).collect())
    }

    /// The statements that set an item, or remove it.
    pub fn set(&self, sql: &Sql, table: &str, item: &str, content: Option<&str>) -> Vec<String> {
        let Some(state) = self.table.as_ref().map(|state| sql.table(state)) else { return Vec::new() };
        let names = column_names(sql);
        let table = sql.text(table);
        let item = sql.text(item);
        let delete =
            format!("DELETE FROM {state} WHERE {} = {table} AND {} = {item}", sql.name(&names[1]), sql.name(&names[2]));
        let insert = |content| {
            format!(
                "INSERT INTO {state} ({}) VALUES ({VERSION}, {table}, {item}, {})",
                sql.names(&names),
                sql.text(content)
            )
        };
        [delete].into_iter().chain(content.map(insert)).collect()
    }
}

fn bare_table() -> Table {
    Table { columns: COLUMNS.map(|name| Column::new(name, Declared::default())).into(), ..Table::default() }
}

fn column_names(sql: &Sql) -> Vec<String> {
    sql.column_names(&bare_table(), &BTreeMap::new())
}
