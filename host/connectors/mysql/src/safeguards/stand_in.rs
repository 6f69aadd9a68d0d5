//! MyISAM and its like keep whatever a failed statement wrote. So the rows go into a table beside the real one, where
//! the server can refuse them at no cost, and then reach the real one in a step that needs no more of the client.

use typehop_connector::{Handover, SqlSession, StandIn, ask, ask_texts, mentions};
use typehop_findings::{Code, Finding, Result};
use typehop_schema::quote_exact;
use typehop_types::server::mysql::{BEFORE_INSERT, COLUMN_NEEDS, COMPOUND_STATEMENTS, INDEXES, TABLE, TRIGGERS};

use super::{quoted, rename};
use crate::catalog::{rows, schema_or_own};

pub(super) fn make(target: &mut dyn SqlSession, stand_in: &StandIn<'_>) -> Result<()> {
    let StandIn { table, filled: name, .. } = *stand_in;
    let schema = schema_or_own(target, table.schema.as_deref())?;
    let key: &[&str] = &[&schema, &table.name];
    if set_by_triggers(target, stand_in, key)?.is_some() {
        let columns = column_list(target, stand_in);
        let name = quoted(target, name);
        let table = quoted(target, table);
        return target
            .execute(&format!("CREATE TABLE {name} ENGINE = MyISAM AS SELECT {columns} FROM {table} LIMIT 0"));
    }
    target.execute(&format!("CREATE TABLE {} LIKE {}", quoted(target, name), quoted(target, table)))?;
    // LIKE starts the counter again, and ids that were once used must not come back.
    let [_, _, next] = ask_texts(target, TABLE, key)?.pop().unwrap_or_default();
    match next.parse::<u64>() {
        Ok(next) => target.execute(&format!("ALTER TABLE {} AUTO_INCREMENT = {next}", quoted(target, name))),
        Err(_) => Ok(()),
    }
}

/// If triggers set columns that are not written, those of them that have no default. The stand-in has no triggers, so it
/// must then lack such columns, and their keys.
fn set_by_triggers(target: &mut dyn SqlSession, stand_in: &StandIn<'_>, key: &[&str]) -> Result<Option<Vec<String>>> {
    let triggers = ask_texts::<1>(target, BEFORE_INSERT, key)?.concat().join(" ");
    let mut is_any_set = false;
    let mut required = Vec::new();
    for [name, _, need] in ask_texts(target, COLUMN_NEEDS, key)? {
        if stand_in.columns.contains(&name.as_str()) {
            continue;
        }
        match (mentions(&triggers, &name), need.is_empty()) {
            (true, true) => is_any_set = true,
            (true, false) => required.push(name),
            (false, true) => {}
            // Nothing gives it a value, as a stand-in with every column will find.
            (false, false) => return Ok(None),
        }
    }
    Ok((is_any_set || !required.is_empty()).then_some(required))
}

fn column_list(target: &dyn SqlSession, stand_in: &StandIn<'_>) -> String {
    Vec::from_iter(stand_in.columns.iter().map(|name| quote_exact(target.mapper().syntax(), name))).join(", ")
}

pub(super) fn hand_over(target: &mut dyn SqlSession, stand_in: &StandIn<'_>) -> Result<Handover> {
    let schema = schema_or_own(target, stand_in.table.schema.as_deref())?;
    let key: &[&str] = &[&schema, &stand_in.table.name];
    if stand_in.replaces
        && ask(target, TRIGGERS, key)?.is_empty()
        && !ask_texts(target, TABLE, key)?.iter().any(|[_, _, _, table_type]| table_type == "SYSTEM VERSIONED")
    {
        let swap = rename(target, &[(stand_in.table, stand_in.spare), (stand_in.filled, stand_in.table)]);
        return Ok(Handover { statements: vec![swap], is_atomic: true, release: Vec::new() });
    }

    // Triggers and history would leave with a renamed table, and an append must keep what others write meanwhile.
    let [table, filled, spare] = [stand_in.table, stand_in.filled, stand_in.spare].map(|name| quoted(target, name));
    let mut columns = column_list(target, stand_in);
    let mut values = column_list(target, stand_in);
    // The server looks for their values before it runs the triggers.
    for column in set_by_triggers(target, stand_in, key)?.unwrap_or_default() {
        columns = format!("{columns}, {}", quote_exact(target.mapper().syntax(), &column));
        values += ", NULL";
    }
    let insert = format!("INSERT INTO {table} ({columns}) SELECT {values} FROM {filled}");
    let mut statements = vec![insert];
    if stand_in.replaces {
        target.execute(&format!("CREATE TABLE {spare} AS SELECT * FROM {table}"))?;
        statements.insert(0, format!("DELETE FROM {table}"));
        if target.mapper().server().has(COMPOUND_STATEMENTS) {
            statements = vec![format!("BEGIN NOT ATOMIC {}; END", statements.join("; "))];
        }
    }
    target.execute(&format!("LOCK TABLES {table} WRITE, {filled} WRITE"))?;
    let release = vec!["UNLOCK TABLES".to_owned()];
    refuse_duplicates(target, stand_in, key).inspect_err(|_| _ = target.execute(&release[0]))?;
    Ok(Handover { statements, is_atomic: false, release })
}

/// Finds the duplicates that the stand-in could not: those with old rows, and those under keys that it lacks.
fn refuse_duplicates(target: &mut dyn SqlSession, stand_in: &StandIn<'_>, key: &[&str]) -> Result<()> {
    let table = quoted(target, stand_in.table);
    let filled = quoted(target, stand_in.filled);
    let is_keyless = set_by_triggers(target, stand_in, key)?.is_some();
    let columns = ask_texts::<3>(target, COLUMN_NEEDS, key)?;
    let is_known = |column: &String| {
        let is_counted = columns.iter().any(|[name, extra, _]| name == column && extra.contains("auto_increment"));
        stand_in.columns.contains(&column.as_str()) || !is_keyless && !is_counted
    };
    let unique = ask_texts(target, INDEXES, key)?.into_iter().filter(|[_, non_unique, _, _]| non_unique == "0");
    let parts = Vec::from_iter(unique.map(|[index, _, column, prefix]| [index, column, prefix]));
    for parts in parts.chunk_by(|[one, ..], [other, ..]| one == other) {
        if !parts.iter().all(|[_, column, _]| is_known(column)) {
            continue;
        }
        let values_in = |table: &str| {
            let value = |[_, column, prefix]: &[String; 3]| {
                let column = format!("{table}.{}", quote_exact(target.mapper().syntax(), column));
                if prefix.is_empty() { column } else { format!("LEFT({column}, {prefix})") }
            };
            Vec::from_iter(parts.iter().map(value)).join(", ")
        };
        let old = values_in(&table);
        let new = values_in(&filled);
        let mut searches = Vec::new();
        if is_keyless {
            searches.push(format!("WHERE concat({new}) IS NOT NULL GROUP BY {new} HAVING count(*) > 1"));
        }
        if !stand_in.replaces {
            searches.push(format!("JOIN {table} ON ({old}) = ({new})"));
        }
        for search in searches {
            let query = format!("SELECT concat_ws('-', {new}) FROM {filled} {search} LIMIT 1");
            if let Some([value]) = rows(target, &query, &[])?.pop() {
                let index = &parts[0][0];
                let message = format!("two rows would have '{value}' for the unique key {index}");
                let finding = Finding::new(Code::RowsRefused, message).table(stand_in.table).object(index);
                return Err(finding.advice("correct the rows, or the target's constraint").into());
            }
        }
    }
    Ok(())
}
