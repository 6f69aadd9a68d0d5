//! The one small table in which a target remembers what its own schema cannot say.

use std::collections::BTreeMap;

use typehop_connector::{SqlSession, texts_of};
use typehop_findings::{Error, Result};
use typehop_plugin::Domain;
use typehop_schema::{Column, Sql, Table, TableName, TableRequest, plan_tables};
use typehop_types::{Declared, value_of};

use crate::statements::count;

const NAME: &str = "typehop_state";
/// Each row has the version in which its kind of item came.
const OF_EVOLUTION: u32 = 1;
const OF_PROGRESS: u32 = 2;
const COLUMNS: [&str; 4] = ["format_version", "table_name", "item", "content"];
pub(crate) const PAGE_CHARACTERS: usize = 2000;
const WIDTHS: [u64; 3] = [400, 400, PAGE_CHARACTERS as u64];

/// The highest backfill counter that was honoured.
pub(crate) const BACKFILL: &str = "backfill";
/// The fingerprint of the spec that the table's incompatible change disabled.
pub(crate) const DISABLED: &str = "disabled";
/// Before a column's name: its override, if no table of types lists it.
pub(crate) const DDL: &str = "ddl:";
/// Before a constraint's name: a foreign key that was dropped, and is to be put back.
pub(crate) const FOREIGN_KEY: &str = "foreign_key:";

#[derive(Default)]
pub(crate) struct StateTable {
    /// `None` if the copy may not evolve, and so did not look.
    table: Option<TableName>,
    exists: bool,
    /// By table and item.
    pub items: BTreeMap<(String, String), String>,
    /// The statements to commit with each table's rows.
    pub due: BTreeMap<TableName, Vec<String>>,
}

impl StateTable {
    /// With no item read.
    pub fn find(target: &mut dyn SqlSession, sql: &Sql) -> Result<Self> {
        let table = sql.target_name(&TableName::new(NAME));
        Ok(Self { exists: target.exists(&table)?, table: Some(table), ..Self::default() })
    }

    /// With the items of evolution.
    pub fn read(target: &mut dyn SqlSession, sql: &Sql) -> Result<Self> {
        let mut state = Self::find(target, sql)?;
        let version = sql.name(&column_names(sql)[0]);
        for [name, item, content] in state.rows(target, sql, &format!("{version} <> {OF_PROGRESS}"))? {
            state.items.insert((name, item), content);
        }
        Ok(state)
    }

    /// A table's item of progress, which may take several rows.
    pub fn pages(&self, target: &mut dyn SqlSession, sql: &Sql, table: &TableName, item: &str) -> Result<Vec<String>> {
        let (names, table) = (column_names(sql), table.to_string());
        let [table_name, item_name] = [1, 2].map(|at| sql.name(&names[at]));
        let condition =
            format!("{table_name} = {} AND {item_name} LIKE {}", sql.text(&table), sql.text(&format!("{item}:%")));
        let mut rows = self.rows(target, sql, &condition)?;
        rows.retain(|[name, ..]| *name == table);
        rows.sort();
        Ok(rows.into_iter().map(|[.., content]| content).collect())
    }

    /// The statements that turn such an item's `old` pages into `new` ones.
    pub fn set_pages(
        &self,
        sql: &Sql,
        (table, item): (&TableName, &str),
        old: &[String],
        new: &[String],
    ) -> Vec<String> {
        let changed = (0..old.len().max(new.len())).filter(|&page| old.get(page) != new.get(page));
        let set = |page| {
            let content = new.get(page).map(String::as_str);
            self.set_in_version(sql, OF_PROGRESS, &table.to_string(), &format!("{item}:{page:05}"), content)
        };
        changed.flat_map(set).collect()
    }

    /// What drops the table, if it has no rows.
    pub fn drop_if_empty(&mut self, target: &mut dyn SqlSession, sql: &Sql) -> Result<Vec<String>> {
        let Some(table) = self.table.as_ref().filter(|_| self.exists) else { return Ok(Vec::new()) };
        self.exists = count(target, &format!("SELECT COUNT(*) FROM {}", sql.table(table)))? > 0;
        Ok(if self.exists { Vec::new() } else { sql.drop_table(table) })
    }

    fn rows(&self, target: &mut dyn SqlSession, sql: &Sql, condition: &str) -> Result<Vec<[String; 3]>> {
        let Some(table) = self.table.as_ref().filter(|_| self.exists) else { return Ok(Vec::new()) };
        let query = format!("SELECT {} FROM {} WHERE {condition}", sql.names(&column_names(sql)), sql.table(table));
        let rows = target.query(&query).map_err(|error| error.within(format_args!("cannot read {table}")))?;
        let checked = |[version, name, item, content]: [String; 4]| {
            if version.parse().is_ok_and(|version: u32| version <= OF_PROGRESS) {
                return Ok([name, item, content]);
            }
            let message = format!("{table} has format version {version}, and this release reads up to {OF_PROGRESS}");
            Err(Error::failed(message).hint("upgrade typehop"))
        };
        rows.into_iter().map(texts_of).map(checked).collect()
    }

    pub fn is_missing(&self) -> bool {
        !self.exists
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
        self.set_in_version(sql, OF_EVOLUTION, table, item, content)
    }

    fn set_in_version(&self, sql: &Sql, version: u32, table: &str, item: &str, content: Option<&str>) -> Vec<String> {
        let Some(state) = self.table.as_ref().map(|state| sql.table(state)) else { return Vec::new() };
        let names = column_names(sql);
        let table = sql.text(table);
        let item = sql.text(item);
        let delete =
            format!("DELETE FROM {state} WHERE {} = {table} AND {} = {item}", sql.name(&names[1]), sql.name(&names[2]));
        let insert = |content| {
            format!(
                "INSERT INTO {state} ({}) VALUES ({version}, {table}, {item}, {})",
                sql.names(&names),
                sql.text(content)
            )
        };
        [delete].into_iter().chain(content.map(insert)).collect()
    }
}

pub(crate) fn is_state_table(table: &TableName) -> bool {
    table.name.eq_ignore_ascii_case(NAME)
}

fn bare_table() -> Table {
    Table { columns: COLUMNS.map(|name| Column::new(name, Declared::default())).into(), ..Table::default() }
}

fn column_names(sql: &Sql) -> Vec<String> {
    sql.column_names(&bare_table(), &BTreeMap::new())
}
