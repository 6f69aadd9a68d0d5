//! Follows a script statement by statement, as a database would.

use sqlparser::tokenizer::Token;
use typehop_expressions::TokenRules;
use typehop_findings::{Error, Result};
use typehop_schema::{TableName, alike};

use crate::alter::alter_table;
use crate::counter::take_number;
use crate::cursor::Cursor;
use crate::definitions;
use crate::details::{comment_on, name_comment};
use crate::domains::alter_domain;
use crate::dump::{follow_load, note_change, replace_table};
use crate::objects::create;
use crate::partitions::{attach_index, drop_partition};
use crate::procedures::{follow_call, guarded_statement, table_selected_into, tables_made_inside, virtual_table_in};
use crate::reader::ScriptReader;
use crate::sequences::SetValue;
use crate::split::{Splitter, Statement, is_any};
use crate::type_statements::{alter_type, drop_type};

/// Enough of a routine to hold its name.
const ROUTINE_HEAD: usize = 1000;

const MADE_BY_RUNNING: &str = "dynamically made table";

const SETS_SCHEMA: [&str; 5] =
    ["SET search_path", "SET SCHEMA", "SET CURRENT SCHEMA", "USE SCHEMA", "ALTER SESSION SET CURRENT_SCHEMA"];

pub(crate) fn follow_all(reader: &mut ScriptReader, text: &str) -> Result<()> {
    let syntax = reader.mapper.syntax();
    let mut splitter = Splitter::new(text, syntax);
    let rules = TokenRules::new(syntax);
    while let Some(statement) = splitter.next_statement()? {
        reader.line = statement.line;
        if follow_load(reader, &rules, &statement)? {
            continue;
        }
        note_change(reader, &statement);
        if is_any(statement.verb, "DO")
            && let Some((lines, guarded)) = guarded_statement(&statement.text())
        {
            let (mut cursor, fault) = Cursor::new(&rules, guarded, statement.line + lines);
            follow(reader, &statement, &mut cursor, fault)?;
            continue;
        }
        name_hidden_tables(reader, &statement);
        if is_any(statement.verb, "CREATE RECREATE ALTER DROP USE SET RENAME COMMENT EXEC EXECUTE sp_addtype sp_rename")
        {
            let text = statement.text();
            let text = if statement.is_routine { &text[..text.floor_char_boundary(ROUTINE_HEAD)] } else { &text };
            let (mut cursor, fault) = Cursor::new(&rules, text, statement.line);
            definitions::follow(reader, &statement, cursor.rest());
            follow(reader, &statement, &mut cursor, fault)?;
        } else if move_counter(reader, &rules, &statement).is_none() {
            count(reader, &statement);
        }
    }
    Ok(())
}

/// Follows a call of `setval`, or a row for the table in which a database keeps its counters, if this is one.
fn move_counter(reader: &mut ScriptReader, rules: &TokenRules, statement: &Statement) -> Option<()> {
    let head = statement.source[..statement.source.floor_char_boundary(40)].to_lowercase();
    let prefix = reader.script.get_internal_table_prefix();
    let is_call = is_any(statement.verb, "SELECT DO") && head.contains("setval");
    if !is_call && (prefix.is_empty() || !head.starts_with(&format!("insert into {prefix}sequence values"))) {
        return None;
    }
    let text = statement.text();
    let mut cursor = Cursor::new(rules, &text, statement.line).0;
    if is_call {
        let call = SetValue::read(rules, &mut cursor)?;
        reader.with_sequences(&call.sequence, |sequences, schemas| sequences.set_value(&call, schemas));
        return Some(());
    }
    cursor.skip_until(Cursor::at_group);
    let [mut table, mut last] = cursor.group().ok()?.items().try_into().ok()?;
    let id = reader.tables.find(&TableName::new(table.take_text()?))?;
    reader.tables[id].restart_counter(Some(take_number(&mut last)? + 1));
    Some(())
}

/// Names the tables that a statement makes although it is no CREATE TABLE.
fn name_hidden_tables(reader: &mut ScriptReader, statement: &Statement) {
    if is_any(statement.verb, "SELECT") && reader.script.get_select_into() {
        table_selected_into(&statement.text()).iter().for_each(|name| reader.left_out.name(MADE_BY_RUNNING, name));
    } else if is_any(statement.verb, "EXEC EXECUTE IF BEGIN DECLARE DO") {
        tables_made_inside(&statement.text()).iter().for_each(|name| reader.left_out.name(MADE_BY_RUNNING, name));
    } else if let Some(name) = virtual_table_in(statement.source, reader.script.get_internal_table_prefix()) {
        reader.pass_over("virtual table", TableName::new(name));
    }
}

fn count(reader: &mut ScriptReader, statement: &Statement) {
    match statement.verb {
        "" => match statement.included_file() {
            Some(file) => reader.left_out.name("included file", file),
            None => reader.left_out.count("client command"),
        },
        _ if statement.is_routine => reader.left_out.count("procedural block"),
        verb => reader.left_out.count(&format!("{} statement", verb.to_uppercase())),
    }
}

/// `fault` is the tokenizer's, which matters only in a statement that is carried.
fn follow(reader: &mut ScriptReader, statement: &Statement, cursor: &mut Cursor, fault: Option<Error>) -> Result<()> {
    if cursor.take_any("CREATE RECREATE") {
        return create(reader, cursor, fault);
    } else if cursor.take("ALTER TABLE") || cursor.take("ALTER IGNORE TABLE") {
        return alter_table(reader, cursor, fault);
    } else if (cursor.take("ALTER TYPE") && alter_type(reader, cursor).is_some())
        || (cursor.take("ALTER DOMAIN") && alter_domain(reader, cursor).is_some())
        || (cursor.take("ALTER INDEX") && attach_index(reader, cursor).is_some())
    {
        return Ok(());
    } else if cursor.take("ALTER SEQUENCE") {
        cursor.take("IF EXISTS");
        if let Ok(name) = cursor.table_name()
            && reader.with_sequences(&name, |sequences, schemas| sequences.alter(&name.name, schemas, cursor))
        {
            return Ok(());
        }
    } else if cursor.take("DROP SEQUENCE") {
        cursor.take("IF EXISTS");
        for name in cursor.items().iter_mut().filter_map(|item| item.table_name().ok()) {
            reader.with_sequences(&name, |sequences, schemas| sequences.remove(&name.name, schemas));
        }
    } else if cursor.take("COMMENT ON") {
        if (fault.is_none() && comment_on(reader, &mut cursor.rest()).is_some())
            || name_comment(reader, cursor).is_some()
        {
            return Ok(());
        }
    } else if cursor.take("DROP TABLE") {
        cursor.take("IF EXISTS");
        cursor.items().iter_mut().for_each(|item| drop_table(reader, item));
    } else if cursor.take("DROP INDEX") {
        cursor.take("CONCURRENTLY");
        cursor.take("IF EXISTS");
        cursor.items().iter_mut().for_each(|item| drop_index(reader, item));
    } else if cursor.take("DROP TYPE") || cursor.take("DROP DOMAIN") {
        cursor.take("IF EXISTS");
        cursor.items().iter_mut().for_each(|item| drop_type(reader, item));
    } else if reader.script.get_use_sets_schema() && cursor.take("USE") {
        cursor.take_any("DATABASE SCHEMA");
        reader.set_search_path(cursor);
    } else if SETS_SCHEMA.iter().any(|phrase| cursor.take(phrase)) {
        _ = cursor.take("TO") || cursor.take_token(&Token::Eq);
        reader.set_search_path(cursor);
    } else if cursor.take("RENAME") {
        cursor.take("TABLE");
        if cursor.items().iter_mut().filter_map(|item| rename_table(reader, item)).count() > 0 {
            return Ok(());
        }
    } else if cursor.at("EXEC EXECUTE sp_addtype sp_rename") && fault.is_none() && follow_call(reader, cursor).is_some()
    {
        return Ok(());
    }
    count(reader, statement);
    Ok(())
}

/// `old TO new`.
fn rename_table(reader: &mut ScriptReader, item: &mut Cursor) -> Option<()> {
    let id = reader.find_next(item)?;
    if !item.take_any("TO AS") {
        return None;
    }
    let mut table = reader.tables[id].clone();
    let new = item.table_name().ok()?;
    table.name = TableName { schema: new.schema.or(table.name.schema), name: new.name };
    replace_table(reader, id, table);
    Some(())
}

fn drop_table(reader: &mut ScriptReader, item: &mut Cursor) {
    let Ok(name) = reader.table_name(item) else { return };
    let Some(id) = reader.tables.find(&name) else {
        reader.loads.retain(|load| !alike(&load.table.to_string(), &name.to_string()));
        drop_partition(reader, &name);
        return;
    };
    if item.at("CASCADE") {
        reader.tables.drop_references_to(id);
    }
    reader.loads.retain(|load| reader.tables.find(&load.table) != Some(id));
    reader.tables.remove(id);
}

fn drop_index(reader: &mut ScriptReader, item: &mut Cursor) {
    let Ok(index) = item.table_name() else { return };
    if !item.take("ON") {
        // Before the index's name comes its schema, or in Transact-SQL its table.
        let is_there = |table: &TableName| {
            let (own, given) = (table.schema.as_ref(), index.schema.as_ref());
            given.is_none_or(|given| alike(given, &table.name) || own.is_none_or(|own| alike(given, own)))
        };
        reader
            .tables
            .iter_mut()
            .filter(|table| is_there(&table.name))
            .for_each(|table| _ = table.drop_index(&index.name));
    } else if let Some(id) = reader.find_next(item) {
        reader.tables[id].drop_index(&index.name);
    }
}
