//! Reads `information_schema` through any connection, so that a table is described alike over JDBC.

mod alter;
mod columns;
mod details;
mod garbled;
mod grants;
mod keys;
mod shown;
mod stored;
mod upkeep;

use columns::Facts;
pub(crate) use grants::Grants;
use keys::{add_foreign_keys, add_indexes};
use shown::Shown;
use typehop_connector::{SqlSession, ask, ask_texts, can_list, check_all_listed, texts_of};
use typehop_findings::{Error, Result};
use typehop_schema::{Table, TableName, UNSEEN_CODE, UNSEEN_CONSTRAINTS};
use typehop_types::server::mysql::{
    CHECKS, CHILDREN, COLUMNS, FOREIGN_KEYS, INDEXES, OTHER_OBJECTS, TABLE, TABLES, TRIGGERS,
};
pub use upkeep::MysqlUpkeep;

/// The same for any two connections to one server.
/// Machines in two networks may have one name. A UUID ends in the address of its maker's network card.
pub(crate) const SERVER: &str = "concat_ws('/', @@hostname, right(uuid(), 12), @@port, @@datadir)";

pub fn place_of(database: &mut dyn SqlSession, table: &TableName) -> Result<String> {
    let schema = schema_or_own(database, table.schema.as_deref())?;
    let server = &format!("SELECT {SERVER}, @@lower_case_table_names");
    let [server, folds_case] = rows(database, server, &[])?.pop().unwrap_or_default();
    let name = format!("{schema:?}/{:?}", table.name);
    Ok(format!("mysql:{server}/{}", if folds_case == "0" { name } else { name.to_lowercase() }))
}

pub fn tables(database: &mut dyn SqlSession, schema: Option<&str>) -> Result<Vec<TableName>> {
    let wanted = schema_or_own(database, schema)?;
    let named = |[name]: [String; 1]| TableName { schema: schema.map(str::to_owned), name };
    let mut tables: Vec<_> = ask_texts(database, TABLES, &[&wanted])?.into_iter().map(named).collect();
    tables.sort();
    Ok(tables)
}

pub fn other_objects(database: &mut dyn SqlSession, schema: Option<&str>) -> Result<Vec<String>> {
    let schema = schema_or_own(database, schema)?;
    let mut objects = Vec::new();
    if can_list(database, OTHER_OBJECTS, &mut objects) {
        objects = ask_texts::<1>(database, OTHER_OBJECTS, &[&schema])?.concat();
    }
    if !Grants::read(database)?.sees_routines_and_events(&schema) {
        objects.push(UNSEEN_CODE.into());
    }
    Ok(objects)
}

/// The tables of any schema that have a foreign key into the schemas of these.
pub fn children(database: &mut dyn SqlSession, parents: &[TableName]) -> Result<Vec<TableName>> {
    typehop_connector::children_by_query(database, parents, [CHILDREN, FOREIGN_KEYS], schema_or_own)
}

pub fn describe(database: &mut dyn SqlSession, name: &TableName) -> Result<Option<Table>> {
    let schema = schema_or_own(database, name.schema.as_deref())?;
    let key: &[&str] = &[&schema, &name.name];
    let Some([stored_name, row_count, next, table_type, options, usual_collation]) =
        ask_texts(database, TABLE, key)?.pop()
    else {
        return Ok(None);
    };
    let name = TableName { schema: name.schema.clone(), name: stored_name };
    let mut table = Table { name, estimated_rows: row_count.parse().ok().filter(|rows| *rows > 0), ..Table::default() };
    let grants = Grants::read(database)?;
    let mut shown = None;
    let is_table = matches!(table_type.as_str(), "BASE TABLE" | "SYSTEM VERSIONED");
    // The catalog tells everything only to a user who may do more than read, and in the whole schema.
    let is_reader = !grants.has("TRIGGER", &schema, None);
    let syntax = database.mapper().syntax().clone();
    if is_table && (is_reader || syntax.get_details()) {
        shown = Shown::read(database, &table.name)?;
        if shown.is_none() && is_reader {
            table.left_out.push(UNSEEN_CONSTRAINTS.to_owned());
        }
    }
    let checks = match &shown {
        Some(shown) if is_reader => shown.checks(),
        _ if can_list(database, CHECKS, &mut table.left_out) => ask_texts(database, CHECKS, key)?,
        _ => Vec::new(),
    };
    table.usual_collation = Some(format!("COLLATE {usual_collation}"));
    let mut facts = Facts {
        usual_collation,
        next: next.parse().ok(),
        // Names in a clause are quoted as the session's mode has it.
        checks: checks.iter().map(|[_, clause]| clause.replace('"', "`")).collect(),
    };
    for row in ask(database, COLUMNS, key)? {
        let column = facts.column(database.mapper(), row, &mut table.left_out)?;
        table.columns.push(column);
    }
    check_all_listed(database, COLUMNS, &table)?;
    garbled::restore(database, &mut table)?;
    if can_list(database, FOREIGN_KEYS, &mut table.left_out) {
        add_foreign_keys(database, key, &mut table)?;
    }
    if let Some(shown) = &shown {
        shown.add_actions(&mut table);
    }
    if can_list(database, INDEXES, &mut table.left_out) {
        add_indexes(database, key, &mut table)?;
    }

    let checks = checks.into_iter().filter(|[_, clause]| facts.checks.contains(&clause.replace('"', "`")));
    table.left_out.extend(checks.map(|[name, _]| format!("check {name}")));
    let mut triggers = Vec::new();
    if can_list(database, TRIGGERS, &mut table.left_out) {
        triggers = ask_texts(database, TRIGGERS, key)?;
    }
    if is_table && triggers.is_empty() && !grants.has("TRIGGER", &schema, Some(&table.name.name)) {
        table.left_out.push(UNSEEN_CODE.into());
    }
    table.left_out.extend(triggers.into_iter().map(|[name]| format!("trigger {name}")));
    if options.contains("partitioned") {
        table.left_out.push("partitioning".to_owned());
    }
    if table_type == "SYSTEM VERSIONED" {
        table.left_out.push("history of versions".to_owned());
    }
    if let Some(shown) = &shown
        && syntax.get_details()
    {
        details::add(&syntax, &shown.0, &facts.usual_collation, &mut table);
    }
    Ok(Some(table))
}

pub(crate) fn schema_or_own(database: &mut dyn SqlSession, schema: Option<&str>) -> Result<String> {
    if let Some(schema) = schema {
        return Ok(schema.to_owned());
    }
    let own = rows::<1>(database, "SELECT database()", &[])?.concat().concat();
    if own.is_empty() {
        return Err(Error::usage("the URL names no database").hint("add one, as in mysql://user@host/shop"));
    }
    Ok(own)
}

/// NULL is the empty text.
pub(crate) fn rows<const N: usize>(
    database: &mut dyn SqlSession,
    sql: &str,
    parameters: &[&str],
) -> Result<Vec<[String; N]>> {
    Ok(database.query_with(sql, parameters)?.into_iter().map(texts_of).collect())
}
