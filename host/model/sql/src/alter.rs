//! ALTER TABLE: dumps add keys and defaults with it, and migrations anything.

use sqlparser::tokenizer::Token;
use typehop_findings::{Error, Result};
use typehop_schema::{Column, Computation, TableName, alike};

use crate::character_set::CharacterSet;
use crate::column::{DefinitionSpans, read_column, read_counter, read_definition};
use crate::column_type::read_type;
use crate::computed::type_computed_columns;
use crate::constraint::{column_position, is_constraint, read_constraint};
use crate::counter::take_number;
use crate::cursor::Cursor;
use crate::default::read_value;
use crate::details::take_expression;
use crate::dump::replace_table;
use crate::partitions::{add_constraint, attach_partition, drop_partition, name_alteration};
use crate::reader::{ScriptReader, unreadable};
use crate::split::is_any;
use crate::storage::{change_column_setting, change_setting};
use crate::table::ScriptTable;
use crate::tables::TableId;

/// What ADD can give a table besides columns and constraints.
const FEATURES: [&str; 8] = [
    "SYSTEM VERSIONING",
    "VERSIONING USE",
    "RESTRICT ON",
    "ROW ACCESS",
    "SEARCH OPTIMIZATION",
    "DISTRIBUTE BY",
    "ORGANIZE BY",
    "OVERFLOW TABLESPACE",
];

const COUNTER_OPTIONS: &str = "INCREMENT START MINVALUE MAXVALUE CYCLE NO";

/// Drops by name, and says whether there was such a thing.
type Dropping = fn(&mut ScriptTable, &str) -> bool;

/// In MySQL a foreign key and its index have one name.
const DROPS: [(&str, Dropping); 5] = [
    ("CHECK", ScriptTable::drop_check),
    ("FOREIGN KEY", ScriptTable::drop_foreign_key),
    ("CONSTRAINT", ScriptTable::drop_constraint),
    ("INDEX", ScriptTable::drop_index),
    ("KEY", ScriptTable::drop_index),
];

/// Follows what comes after ALTER TABLE.
pub(crate) fn alter_table(reader: &mut ScriptReader, statement: &mut Cursor, fault: Option<Error>) -> Result<()> {
    statement.take("IF EXISTS");
    statement.take("ONLY");
    let name = reader.table_name(statement).map_err(|error| unreadable(error, "ALTER TABLE"))?;
    if statement.take("ATTACH PARTITION") {
        // Its rows belong to the table that it is attached to.
        if let Some(partition) = reader.find_next(statement).filter(|id| Some(*id) != reader.tables.find(&name)) {
            let partition = reader.tables.remove(partition);
            let own_name = partition.name.clone();
            if attach_partition(reader, &name, partition, statement).is_none() {
                reader.pass_over("partition", own_name);
            }
        }
        return Ok(());
    }
    if statement.take("DETACH PARTITION")
        && let Ok(partition) = reader.table_name(statement)
    {
        drop_partition(reader, &partition);
        reader.pass_over("detached partition", partition);
        return Ok(());
    }
    let Some(id) = reader.tables.find(&name) else {
        let is_added = fault.is_none() && add_constraint(reader, &name, statement).is_some();
        if is_added || name_alteration(reader, &name, statement).is_some() {
            return Ok(());
        }
        // Dumps also use it to give views an owner, and to clear away what may be there.
        match statement.at("ADD MODIFY WITH") && !reader.has_passed_over(&name.name) {
            true => reader.left_out.name("altered but never created table", name),
            false => reader.left_out.count("ALTER statement"),
        }
        return Ok(());
    };
    fault.map_or_else(|| apply_actions(reader, statement, id), Err).or_else(|error| reader.fail_if_wanted(&name, error))
}

fn apply_actions(reader: &mut ScriptReader, statement: &mut Cursor, id: TableId) -> Result<()> {
    let mut table = reader.tables[id].clone();
    let mut adding = false;
    let mut dropping = false;
    let says_verb_once = reader.script.get_alter_says_verb_once();
    let starts = |action: &Cursor, taken| taken > 2 && starts_action(reader, action);
    let actions: Vec<Cursor> = statement.items().iter_mut().flat_map(|item| item.pieces(starts)).collect();
    for mut action in actions {
        _ = action.take("WITH CHECK") || action.take("WITH NOCHECK");
        let verb = action.word(0).to_uppercase();
        adding = action.take("ADD") || (adding && says_verb_once);
        dropping = action.take("DROP") || action.take("SET UNUSED") || (dropping && says_verb_once);
        if adding {
            add(reader, &mut action, &mut table)?;
        } else if dropping {
            drop_part(reader, &mut action, &mut table)?;
        } else if !change(reader, &mut action, &mut table)? {
            reader.left_out.count(&format!("ALTER TABLE … {verb} clause"));
        }
    }
    type_computed_columns(reader, &mut table);
    replace_table(reader, id, table);
    Ok(())
}

/// Oracle and Db2 put no commas between actions.
fn starts_action(reader: &ScriptReader, action: &Cursor) -> bool {
    let phrases = ["ALTER COLUMN", "DROP COLUMN", "DROP CONSTRAINT", "DROP PRIMARY"];
    phrases.iter().any(|phrase| action.at_phrase(phrase))
        || (action.at(reader.script.get_actions_without_commas())
            && !action.at_phrase("ADD GENERATED")
            && !action.at_phrase("DROP INDEX"))
}

fn add(reader: &mut ScriptReader, action: &mut Cursor, table: &mut ScriptTable) -> Result<()> {
    let is_column = action.take_any("COLUMN COLUMNS");
    let may_exist = action.take("IF NOT EXISTS");
    if action.at_group() {
        return action.group()?.items().iter_mut().try_for_each(|item| add_item(reader, item, table));
    }
    if !is_column
        && (action.at("PARTITION SUBPARTITION VALUES") || FEATURES.iter().any(|words| action.at_phrase(words)))
    {
        reader.left_out.count("storage clause");
    } else if may_exist && table.position(action.word(0)).is_some() {
        return Ok(());
    } else if is_column {
        add_column(reader, action, table)?;
    } else {
        add_item(reader, action, table)?;
    }
    Ok(())
}

fn add_item(reader: &ScriptReader, item: &mut Cursor, table: &mut ScriptTable) -> Result<()> {
    if is_constraint(reader, item) || item.at("DEFAULT") {
        read_constraint(reader, item, table)
    } else {
        add_column(reader, item, table)
    }
}

fn add_column(reader: &ScriptReader, item: &mut Cursor, table: &mut ScriptTable) -> Result<()> {
    let last = table.columns.len();
    read_column(reader, item, table).map(|spans| move_column(table, last, &spans))
}

fn move_column(table: &mut ScriptTable, from: usize, spans: &DefinitionSpans) {
    if let Some(to) = spans.position {
        let column = table.columns.remove(from);
        table.columns.insert(to.min(table.columns.len()), column);
    }
}

/// False if the action is none that changes what is carried.
fn change(reader: &ScriptReader, action: &mut Cursor, table: &mut ScriptTable) -> Result<bool> {
    const NO_COLUMN: &str = "CONSTRAINT PARTITION SUBPARTITION INDEX LOB DEFAULT PRIMARY FOREIGN CHECK";
    let names_column = !is_any(action.word(1), NO_COLUMN);
    if action.take("AUTO_INCREMENT") {
        table.restart_counter(take_number(action));
    } else if action.take("NOCHECK CONSTRAINT") || action.take("DISABLE CONSTRAINT") {
        match action.take("ALL") {
            true => {
                table.disabled.extend(table.foreign_keys.iter().filter_map(|key| key.name.clone()));
                table.disabled.extend(table.checks.iter().filter_map(|check| check.name.clone()));
            }
            false => table.disabled.push(action.name()?),
        }
    } else if action.take("CHECK CONSTRAINT") || action.take("ENABLE CONSTRAINT") {
        let is_all = action.at("ALL");
        let name = action.name()?;
        table.disabled.retain(|own| !is_all && !alike(own, &name));
    } else if reader.script.get_character_sets()
        && (action.at("DEFAULT CHARACTER CHARSET COLLATE") || action.at_phrase("CONVERT TO"))
    {
        return change_character_set(reader, action, table);
    } else if action.take("VALIDATE CONSTRAINT") {
        let name = action.name()?;
        table.unvalidated.retain(|(own, _)| !alike(own, &name));
    } else if action.take("ENABLE ROW LEVEL SECURITY") {
        table.left_out.push("row security".into());
    } else if action.take("SET SCHEMA") {
        table.name.schema = Some(action.name()?);
    } else if names_column && action.take("MODIFY") {
        action.take("COLUMN");
        match action.at_group() {
            true => action.group()?.items().iter_mut().try_for_each(|item| modify(reader, item, table))?,
            false => modify(reader, action, table)?,
        }
    } else if action.take("CHANGE") {
        action.take("COLUMN");
        let position = column_position(action, table)?;
        table.rename_column(position, &action.name()?);
        redefine(reader, action, table, position)?;
    } else if names_column && action.take("ALTER") {
        action.take("COLUMN");
        let position = column_position(action, table)?;
        return alter_column(reader, action, table, position);
    } else if action.take("RENAME TO")
        || action.take("RENAME AS")
        || (*action.peek(2) == Token::EOF && action.take("RENAME"))
    {
        let new = action.table_name()?;
        table.name = TableName { schema: new.schema.or(table.name.schema.take()), name: new.name };
    } else if action.take("RENAME COLUMN") || (action.word(2).eq_ignore_ascii_case("TO") && action.take("RENAME")) {
        let position = column_position(action, table)?;
        action.take("TO");
        table.rename_column(position, &action.name()?);
    } else {
        return Ok(change_setting(reader, action, table));
    }
    Ok(true)
}

/// Only CONVERT changes the columns that are there.
fn change_character_set(reader: &ScriptReader, action: &mut Cursor, table: &mut ScriptTable) -> Result<bool> {
    let converts = action.take("CONVERT TO");
    let mut new = CharacterSet::default();
    while action.take("DEFAULT") || new.take_clause(action)? {}
    if converts {
        for column in &mut table.columns {
            CharacterSet::default().apply(&new, reader.mapper, column)?;
        }
    }
    table.character_set = new;
    Ok(action.is_done())
}

fn modify(reader: &ScriptReader, item: &mut Cursor, table: &mut ScriptTable) -> Result<()> {
    let position = column_position(item, table)?;
    redefine(reader, item, table, position)
}

fn redefine(reader: &ScriptReader, item: &mut Cursor, table: &mut ScriptTable, position: usize) -> Result<()> {
    let column = &mut table.columns[position];
    if reader.script.get_modify_replaces_column() {
        *column = Column::new(&column.name, column.declared.clone());
    }
    column.nullable |= reader.script.get_modify_resets_null();
    read_definition(reader, item, table, position).map(|spans| move_column(table, position, &spans))
}

fn alter_column(reader: &ScriptReader, action: &mut Cursor, table: &mut ScriptTable, position: usize) -> Result<bool> {
    let column = &mut table.columns[position];
    if action.take("SET DEFAULT") || action.take("SET WITH DEFAULT") {
        read_value(reader, action).apply(reader, column);
    } else if action.take("DROP DEFAULT") {
        column.default = None;
    } else if action.take("SET NOT NULL") {
        column.nullable = false;
    } else if action.take("DROP NOT NULL") || action.take("SET NULL") {
        column.nullable = true;
    } else if action.take("DROP EXPRESSION") {
        column.generated = false;
        column.computation = None;
    } else if action.take("SET EXPRESSION AS") {
        let expression = take_expression(reader, action);
        column.computation =
            column.computation.take().zip(expression).map(|(old, expression)| Computation { expression, ..old });
    } else if action.take("DROP IDENTITY") {
        column.identity = None;
    } else if action.take("TYPE") || action.take("SET DATA TYPE") {
        read_type(reader, action, column)?;
        action.skip_until(|rest| rest.at("USING"));
        table.is_rewritten |= action.at("USING");
    } else if action.at("RESTART") || (action.at("SET") && is_any(action.word(1), COUNTER_OPTIONS)) {
        if column.identity.is_some() {
            read_counter(reader, action, table, position)?;
        }
    } else if action.at_phrase("ADD GENERATED") || action.at_phrase("SET GENERATED") {
        action.skip();
        read_definition(reader, action, table, position)?;
    } else if action.take("RENAME TO") {
        table.rename_column(position, &action.name()?);
    } else if action.at("SET DROP ADD RESET OPTIONS COMMENT") {
        return Ok(change_column_setting(reader, action, table, position));
    } else {
        redefine(reader, action, table, position)?;
    }
    Ok(true)
}

/// Reads what follows DROP.
fn drop_part(reader: &mut ScriptReader, action: &mut Cursor, table: &mut ScriptTable) -> Result<()> {
    if action.take("PRIMARY KEY") {
        table.set_primary_key(None, Vec::new());
    } else if let Some((_, drop)) = DROPS.iter().find(|(kind, _)| action.take(kind)) {
        action.take("IF EXISTS");
        let name = action.name()?;
        if !drop(table, &name) {
            reader.left_out.name("DROP CONSTRAINT clause", name);
        }
    } else {
        action.take_any("COLUMN COLUMNS");
        action.take("IF EXISTS");
        let mut names = if action.at_group() { action.group()?.items() } else { vec![action.next_piece()] };
        for name in &mut names {
            match name.name().ok().and_then(|name| table.position(&name)) {
                Some(position) => table.drop_column(position, reader.script.get_drop_shrinks_keys()),
                None => reader.left_out.count("ALTER TABLE … DROP clause"),
            }
        }
    }
    Ok(())
}
