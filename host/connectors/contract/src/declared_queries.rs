//! Asks the queries of the catalog that a connection's dialect declares.

use typehop_findings::{Error, Result};
use typehop_schema::{Table, quote_table_exact};
use typehop_types::server::{FOREIGN_KEYS_ENFORCED, Query};

use crate::sql_session::SqlSession;

/// `values` are those of its placeholders, in order. It is an error if the dialect lacks the query.
pub fn ask(database: &mut dyn SqlSession, query: Query, values: &[&str]) -> Result<Vec<Vec<Option<String>>>> {
    let declared = database.mapper().server().needed(query)?;
    let rows = database.query_catalog(query, declared.sql(), values).map_err(|error| declared.blame(error))?;
    rows.first().map_or(Ok(()), |row| declared.check_width(row.len()))?;
    Ok(rows)
}

/// As `ask`, with the empty text for NULL.
pub fn ask_texts<const N: usize>(
    database: &mut dyn SqlSession,
    query: Query,
    values: &[&str],
) -> Result<Vec<[String; N]>> {
    Ok(ask(database, query, values)?.into_iter().map(texts_of).collect())
}

/// The first values of a row, with the empty text for NULL.
pub fn texts_of<const N: usize>(row: Vec<Option<String>>) -> [String; N] {
    let mut values = row.into_iter();
    std::array::from_fn(|_| values.next().flatten().unwrap_or_default())
}

/// Whether the dialect has the query. If not, what that would list is named among what is left out.
pub fn can_list(database: &dyn SqlSession, query: Query, left_out: &mut Vec<String>) -> bool {
    let mapper = database.mapper();
    let is_declared = mapper.server().query(query).is_some();
    if !is_declared {
        let what = query.lists.unwrap_or(query.name);
        left_out.push(format!("any {what}, which dialect {} cannot list", mapper.id()));
    }
    is_declared
}

/// A column that a replaced query passed over would be neither copied nor missed by `verify`.
pub fn check_all_listed(database: &mut dyn SqlSession, columns: Query, table: &Table) -> Result<()> {
    if !database.mapper().server().replaces(columns) {
        return Ok(());
    }
    let name = quote_table_exact(database.mapper().syntax(), &table.name);
    let selected = database.describe_query(&format!("SELECT * FROM {name} WHERE 1 = 0"))?.columns;
    let Some(missed) = selected.iter().find(|column| table.position(&column.name).is_none()) else { return Ok(()) };
    let declared = database.mapper().server().needed(columns)?;
    let error = Error::failed(format!("it does not list column {} of {}", missed.name, table.name));
    Err(declared.blame(error).hint("make it list every column; a copy can be told to leave one out"))
}

/// Whether a new session enforces foreign keys, and so must again after they were turned off.
pub fn enforces_foreign_keys(database: &mut dyn SqlSession) -> Result<bool> {
    if database.mapper().server().query(FOREIGN_KEYS_ENFORCED).is_none() {
        return Ok(true);
    }
    Ok(ask_texts(database, FOREIGN_KEYS_ENFORCED, &[])? != [["0"]])
}
