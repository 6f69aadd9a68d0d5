//! What hangs on a table that JDBC's own metadata does not tell, by the queries and traits that its dialect declares.

use typehop_connector::{Attachment, ByDialect, Rebuild, SqlSession, Upkeep, ask_texts};
use typehop_findings::Result;
use typehop_plugin::Kind;
use typehop_schema::{Alteration, ColumnChange, RetypeMethod, Sql, Table, TableName};
use typehop_types::Declared;
use typehop_types::server::Query;
use typehop_types::server::driver::{
    ATTACHMENTS, COMMENTS, DEPENDENT_VIEWS, FEW_CASTS_TO_TEXT, INDEX_DESCRIPTORS, INDEX_STATEMENTS,
    INDEXES_FORBID_ALTER, RETYPE_REMAKES_COLUMN, SELF_SETTING_COLUMNS, TABLE_STATEMENT, UPDATE_TRIGGERS,
};

/// For a dialect that has no protocol.
pub struct DeclaredUpkeep;

fn about<const N: usize>(database: &mut dyn SqlSession, query: Query, table: &TableName) -> Result<Vec<[String; N]>> {
    let schema = table.schema.clone().or_else(|| database.own_schema()).unwrap_or_default();
    ask_texts(database, query, &[&schema, &table.name])
}

/// A database whose dialect never had the query has no such things. One that dropped it may.
fn if_any<const N: usize>(database: &mut dyn SqlSession, query: Query, table: &TableName) -> Result<Vec<[String; N]>> {
    if database.mapper().server().mentions(query) { about(database, query, table) } else { Ok(Vec::new()) }
}

/// The name and the statement of each index that has one of these columns.
fn indexes_with(database: &mut dyn SqlSession, table: &Table, remade: &[&str]) -> Result<Vec<[String; 2]>> {
    let sql = Sql::new(database.mapper());
    let mut found = Vec::new();
    for [index, descriptor] in about(database, INDEX_DESCRIPTORS, &table.name)? {
        let Some((kind, parts)) = descriptor.trim_end_matches(')').split_once('(') else { continue };
        let mut columns = Vec::new();
        let mut has_remade = false;
        for part in parts.split(',').map(str::trim) {
            let (number, order) = part.split_at(part.find(' ').unwrap_or(part.len()));
            let place = number.parse().ok().and_then(|number: usize| number.checked_sub(1));
            let Some(column) = place.and_then(|place| table.columns.get(place)) else { continue };
            has_remade |= remade.contains(&column.name.as_str());
            columns.push(sql.name(&column.name) + order);
        }
        if has_remade {
            let unique = if kind.starts_with("UNIQUE") { "UNIQUE " } else { "" };
            let name = sql.table(&beside(&table.name, &index));
            let on = sql.table(&table.name);
            found.push([index, format!("CREATE {unique}INDEX {name} ON {on} ({})", columns.join(", "))]);
        }
    }
    Ok(found)
}

/// The changes of a number into text, and of anything but text into a large text.
fn uncastable(sql: &Sql, table: &Table, changes: &[ColumnChange]) -> Result<Vec<Attachment>> {
    let mut found = Vec::new();
    for change in changes.iter().filter(|change| matches!(change.action, Alteration::Retype { .. })) {
        let Some(column) = table.position(&change.column.name).map(|at| &table.columns[at]) else { continue };
        let (old, new) =
            (sql.mapper().read(&column.declared)?, sql.mapper().read(&Declared::new(&change.column_type))?);
        let is_number = matches!(old.domain.kind, Kind::Integer | Kind::Decimal | Kind::Float);
        let is_large = !change.column_type.starts_with("VARCHAR") && !change.column_type.starts_with("CHAR");
        if new.domain.kind == Kind::Text && old.domain.kind != Kind::Text && (is_number || is_large) {
            let why =
                format!("{} turns no {} into {}", sql.mapper().lineage().name(), old.column_type, change.column_type);
            found.push(Attachment::lost(format!("the type of column {}", column.name), why));
        }
    }
    Ok(found)
}

fn beside(table: &TableName, name: &str) -> TableName {
    TableName { name: name.to_owned(), ..table.clone() }
}

impl Upkeep for DeclaredUpkeep {
    /// A table that has had an index is made again from its own statement, and changed while it is empty.
    fn alter(
        &self,
        database: &mut dyn SqlSession,
        table: &Table,
        changes: &[ColumnChange],
    ) -> Result<Option<Vec<String>>> {
        let retypes = changes.iter().any(|change| matches!(change.action, Alteration::Retype { .. }));
        if !retypes
            || !database.mapper().server().has(INDEXES_FORBID_ALTER)
            || about::<2>(database, INDEX_STATEMENTS, &table.name)?.is_empty()
        {
            return Ok(None);
        }
        let sql = Sql::new(database.mapper());
        let name = sql.table(&table.name);
        let aside = "temp.main.typehop_rows";
        let stored = table.columns.iter().filter(|column| !column.generated).map(|column| column.name.clone());
        let columns = sql.names(&stored.collect::<Vec<_>>());
        let mut statements =
            vec![format!("CREATE TEMP TABLE {aside} AS SELECT {columns} FROM {name}"), format!("DROP TABLE {name}")];
        statements.extend(about::<1>(database, TABLE_STATEMENT, &table.name)?.concat());
        for [column, comment] in about(database, COMMENTS, &table.name)? {
            let object = if column.is_empty() {
                format!("TABLE {name}")
            } else {
                format!("COLUMN {name}.{}", sql.name(&column))
            };
            statements.push(format!("COMMENT ON {object} IS {}", sql.text(&comment)));
        }
        statements.extend(changes.iter().flat_map(|change| change.statements(&sql, &table.name)));
        statements.extend([
            format!("INSERT INTO {name} ({columns}) SELECT {columns} FROM {aside}"),
            format!("DROP TABLE {aside}"),
        ]);
        Ok(Some(statements))
    }

    fn in_the_way(
        &self,
        database: &mut dyn SqlSession,
        tables: &[(&Table, &[ColumnChange])],
    ) -> Result<Vec<Attachment>> {
        let sql = Sql::new(database.mapper());
        let mut found = Vec::new();
        for (table, changes) in tables {
            let is_retyped = |change: &&ColumnChange| matches!(&change.action, Alteration::Retype { method, .. } if *method != RetypeMethod::Lengthened);
            let retyped: Vec<&str> =
                changes.iter().filter(is_retyped).map(|change| change.column.name.as_str()).collect();
            let server = sql.mapper().server();
            let mut indexes = Vec::new();
            if server.has(INDEXES_FORBID_ALTER) && changes.iter().any(|change| change.action != Alteration::Add) {
                indexes = about(database, INDEX_STATEMENTS, &table.name)?;
            } else if server.has(RETYPE_REMAKES_COLUMN) && !retyped.is_empty() {
                let triggers = about(database, UPDATE_TRIGGERS, &table.name)?;
                found.extend(triggers.iter().map(|[what]| Attachment::lost(what, "it would fire for every row")));
                indexes = indexes_with(database, table, &retyped)?;
            }
            if server.has(FEW_CASTS_TO_TEXT) && !retyped.is_empty() {
                found.extend(uncastable(&sql, table, changes)?);
            }
            found.extend(indexes.into_iter().map(|[name, statement]| Attachment {
                remove: vec![format!("DROP INDEX {}", sql.table(&beside(&table.name, &name)))],
                ..Attachment::restored(format!("index {name}"), vec![statement.trim_end_matches([';', '\n']).into()])
            }));
        }
        Ok(found)
    }

    fn quiet_update(&self, database: &mut dyn SqlSession, table: &Table) -> Result<Option<Vec<String>>> {
        let is_known = database.mapper().server().query(UPDATE_TRIGGERS).is_some();
        if !is_known || !about::<1>(database, UPDATE_TRIGGERS, &table.name)?.is_empty() {
            return Ok(None);
        }
        Ok(Some(if_any::<1>(database, SELF_SETTING_COLUMNS, &table.name)?.concat()))
    }

    fn attachments(&self, database: &mut dyn SqlSession, rebuild: &Rebuild<'_>) -> Result<Vec<Attachment>> {
        if database.mapper().server().query(ATTACHMENTS).is_none() {
            return ByDialect.attachments(database, rebuild);
        }
        let mut found = rebuild.described_attachments();
        found.extend(
            about(database, ATTACHMENTS, &rebuild.old.name)?.into_iter().map(|[what]| Attachment::beyond_us(what)),
        );
        for [schema, name] in if_any(database, DEPENDENT_VIEWS, &rebuild.old.name)? {
            let lost = Attachment::beyond_us(format!("view {name}"));
            let view = rebuild.sql.table(&TableName { schema: Some(schema), name });
            found.push(Attachment { remove: vec![format!("DROP VIEW {view}")], ..lost });
        }
        Ok(found)
    }
}
