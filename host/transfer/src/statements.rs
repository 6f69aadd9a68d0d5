//! Small statements and queries that several parts of a run share.

use typehop_connector::{ObjectCatalog, Role, SqlSession, ask_texts, object_query};
use typehop_findings::{Error, Result};
use typehop_schema::{Sql, Table, TableName, fill};
use typehop_types::server::Query;

pub(crate) fn execute(target: &mut dyn SqlSession, statements: impl IntoIterator<Item = String>) -> Result<()> {
    statements.into_iter().try_for_each(|statement| {
        tracing::debug!("{statement}");
        target.execute(&statement)
    })
}

pub(crate) fn count(target: &mut dyn SqlSession, query: &str) -> Result<u64> {
    let count = single_number(target, query)?.and_then(|count| count.try_into().ok());
    count.ok_or_else(|| Error::failed(format!("the target gave no count for `{query}`")))
}

/// `None` if the answer is NULL, or no whole number.
pub(crate) fn single_number(target: &mut dyn SqlSession, query: &str) -> Result<Option<i128>> {
    Ok(target.query(query)?.into_iter().flatten().next().flatten().and_then(|text| text.parse().ok()))
}

/// The table's name, as it means its own rows and no other table's.
pub(crate) fn own_rows(target: &mut dyn SqlSession, sql: &Sql, table: &TableName) -> Result<String> {
    Ok(format!("{}{}", target.safeguards().own_rows_prefix(target, table)?, sql.table(table)))
}

/// Work that a server may refuse, inside a transaction that must outlive that. `None` is a refusal.
pub(crate) fn if_possible<T>(
    session: &mut dyn SqlSession,
    work: impl FnOnce(&mut dyn SqlSession) -> Result<T>,
) -> Result<Option<T>> {
    let has_savepoint = session.safeguards().has_savepoints();
    if has_savepoint {
        session.execute("SAVEPOINT typehop_try")?;
    }
    let done = match work(session) {
        Ok(done) => Some(done),
        Err(error) if error.is_transient() => return Err(error),
        Err(refusal) => {
            tracing::debug!("doing without: {refusal}");
            None
        }
    };
    if has_savepoint {
        session.execute(if done.is_some() {
            "RELEASE typehop_try"
        } else {
            "ROLLBACK TO typehop_try; RELEASE typehop_try"
        })?;
    }
    Ok(done)
}

/// The rows of one of the dialect's queries about a table. There are none if it lacks the query.
pub(crate) fn ask_about<const N: usize>(
    session: &mut dyn SqlSession,
    query: Query,
    table: &TableName,
) -> Result<Vec<[String; N]>> {
    if object_query(session.mapper(), query).is_none() {
        return Ok(Vec::new());
    }
    let own = || ObjectCatalog::read(session, Role::Target, |catalog| Ok(catalog.schemas.own.clone()));
    let schema = table.schema.clone().map_or_else(own, |schema| Ok(Some(schema)))?.unwrap_or_default();
    ask_texts(session, query, &[&schema, &table.name])
}

/// One of the dialect's statements, with these words for its placeholders.
pub(crate) fn declared(sql: &Sql, query: Query, words: &[&str]) -> Option<String> {
    let words = Vec::from_iter(query.placeholders.iter().copied().zip(words.iter().copied()));
    Some(fill(object_query(sql.mapper(), query)?.sql(), &words))
}

/// Copies rows from one table of the target into another. Each pair is a column, and its value in `from`.
pub(crate) fn insert_from(
    sql: &Sql,
    (table, under): (&Table, &TableName),
    from: &TableName,
    pairs: &[(&str, &str)],
) -> Vec<String> {
    let [columns, values] =
        [0, 1].map(|side| sql.names(&Vec::from_iter(pairs.iter().map(|pair| [pair.0, pair.1][side].to_owned()))));
    let written = as_written(table, under, |name| pairs.iter().any(|(column, _)| *column == name));
    let is_always = written.columns.iter().any(|column| column.identity.is_some_and(|identity| identity.is_always));
    let overriding = if is_always { " OVERRIDING SYSTEM VALUE" } else { "" };
    let insert =
        format!("INSERT INTO {} ({columns}){overriding} SELECT {values} FROM {}", sql.table(under), sql.table(from));
    [sql.identity_insert(&written, true), vec![insert], sql.identity_insert(&written, false)].concat()
}

/// The table under another name, and with a counter only where that is given values.
pub(crate) fn as_written(table: &Table, under: &TableName, is_written: impl Fn(&str) -> bool) -> Table {
    let mut table = Table { name: under.clone(), ..table.clone() };
    for column in table.columns.iter_mut().filter(|column| column.identity.is_some() && !is_written(&column.name)) {
        column.identity = None;
    }
    table
}
