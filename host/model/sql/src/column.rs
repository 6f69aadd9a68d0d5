//! A column's definition: its name, its type and its options.

use std::ops::Range;

use sqlparser::tokenizer::Token;
use typehop_findings::{Error, Result};
use typehop_schema::{Column, Computation, Deferral, Identity, Index, IndexClauses, alike};
use typehop_types::Declared;

use crate::character_set::CharacterSet;
use crate::column_type::{OPTIONS, at_option, read_type};
use crate::constraint::{column_list, column_position, constraint_name, described, pass_disabled, references};
use crate::cursor::Cursor;
use crate::default::read_value;
use crate::details::{read_check, take_comment, take_deferral, take_expression};
use crate::reader::ScriptReader;
use crate::split::is_any;
use crate::table::ScriptTable;

/// Where parts of a definition are in its statement.
#[derive(Default)]
pub(crate) struct DefinitionSpans {
    pub column_type: Range<usize>,
    pub not_null: Vec<Range<usize>>,
    /// The place among the other columns that `FIRST` or `AFTER` gives it.
    pub position: Option<usize>,
}

/// Reads a definition and adds the column to the table.
pub(crate) fn read_column(
    reader: &ScriptReader,
    item: &mut Cursor,
    table: &mut ScriptTable,
) -> Result<DefinitionSpans> {
    let repeated = item.fault("a column is defined twice:");
    let name = item.name()?;
    if table.columns.iter().any(|column| column.name == name) {
        return Err(Error::failed(format!("{} {name}", repeated.message)));
    }
    table.columns.push(Column::new(name, Declared::new("")));
    let position = table.columns.len() - 1;
    let spans = read_definition(reader, item, table, position)?;
    let column = &table.columns[position];
    if spans.column_type.is_empty() && !column.generated && !reader.script.get_free_types() {
        let untyped = item.fault(&format!("column {} has no type", column.name));
        table.columns[position].declared = type_of_parent(reader, table, position).ok_or(untyped)?;
    }
    Ok(spans)
}

/// Oracle lets a column with a foreign key go without a type.
fn type_of_parent(reader: &ScriptReader, table: &ScriptTable, position: usize) -> Option<Declared> {
    let key = table.foreign_keys.last().filter(|key| key.columns == [table.columns[position].name.as_str()])?;
    let parent = if key.parent == table.name { table } else { &reader.tables[reader.tables.find(&key.parent)?] };
    let column = key.parent_columns.first().or(parent.primary_key.first())?;
    Some(parent.columns[parent.position(column)?].declared.clone())
}

/// Reads what follows a column's name, changing only what it mentions.
pub(crate) fn read_definition(
    reader: &ScriptReader,
    item: &mut Cursor,
    table: &mut ScriptTable,
    position: usize,
) -> Result<DefinitionSpans> {
    // IBM i gives a column a second, short name.
    if item.take("FOR COLUMN") {
        item.skip();
    }
    let column = &mut table.columns[position];
    let mut spans = DefinitionSpans { column_type: read_type(reader, item, column)?, ..DefinitionSpans::default() };
    // These types are short for a counter with a key.
    if is_any(&column.declared.column_type, "SERIAL") && reader.script.get_serial_is_unique() {
        table.indexes.push(Index::new(None, vec![column.name.clone()], true));
    } else if is_any(&column.declared.column_type, "IDENTITY") && !reader.knows_type("IDENTITY") {
        column.declared = Declared::new("BIGINT");
        column.identity = Some(Identity::default());
        table.primary_key = vec![column.name.clone()];
    }
    let mut character_set = CharacterSet::default();
    let has_character_sets = reader.script.get_character_sets();
    while !item.is_done() {
        let start = item.position();
        let name = constraint_name(item)?;
        if let Some(name) = &name
            && item.at("DEFAULT")
        {
            table.named_defaults.push((name.clone(), table.columns[position].name.clone()));
        }
        if (has_character_sets && character_set.take_option(item)?)
            || pass_disabled(reader, item, table, name.as_deref())
        {
            continue;
        }
        if item.take("NOT NULL") {
            table.columns[position].nullable = false;
            if item.take("ON CONFLICT") {
                item.skip();
            }
            spans.not_null.push(item.bytes_since(start));
        } else if item.take("SRID") {
            // It may follow other options, but says what the type holds.
            item.skip();
            let declared = &mut table.columns[position].declared;
            let whole = format!("{} {}", declared.column_type, item.text_since(start));
            if reader.knows_type(&whole) {
                declared.column_type = whole;
            }
        } else if item.take("FIRST") {
            spans.position = Some(0);
        } else if item.take("AFTER") {
            let earlier = column_position(item, table)?;
            spans.position = Some(earlier + usize::from(earlier < position));
        } else if !read_key_option(reader, item, table, position, name)? {
            read_option(reader, item, table, position)?;
        }
    }
    if has_character_sets {
        character_set.apply(&table.character_set, reader.mapper, &mut table.columns[position])?;
    }
    Ok(spans)
}

fn read_key_option(
    reader: &ScriptReader,
    item: &mut Cursor,
    table: &mut ScriptTable,
    position: usize,
    name: Option<String>,
) -> Result<bool> {
    if item.take("PRIMARY KEY") || item.take("KEY") {
        let columns = key_columns(item, table, position)?;
        table.set_primary_key(name, columns);
        table.key_clauses.deferral = take_deferral(reader, item);
    } else if item.take("UNIQUE") {
        item.take("KEY");
        let nulls_not_distinct = item.take("NULLS NOT DISTINCT");
        let columns = key_columns(item, table, position)?;
        let clauses =
            IndexClauses { nulls_not_distinct, deferral: take_deferral(reader, item), ..IndexClauses::default() };
        let indexes = if nulls_not_distinct { &mut table.special_indexes } else { &mut table.indexes };
        indexes.push(Index { clauses, ..Index::new(name, columns, true) });
    } else if reader.script.get_column_indexes() && item.take("INDEX") {
        let name = Some(item.name()?);
        let unique = item.take("UNIQUE");
        let columns = key_columns(item, table, position)?;
        table.indexes.push(Index::new(name, columns, unique));
    } else if item.take("FOREIGN KEY") || item.at("REFERENCES") {
        let columns = key_columns(item, table, position)?;
        item.skip_until(|item| item.at("REFERENCES"));
        table.foreign_keys.push(references(reader, item, name, columns)?);
    } else if item.at("CHECK") {
        let line = item.line();
        item.skip();
        if is_json_check(item, &table.columns[position]) {
            table.columns[position].declared = Declared::new("JSON");
        } else if !read_check(reader, item, table, name.as_deref()) {
            table.left_out.push(described("check", name.as_deref(), line));
        }
    } else if item.at("DEFERRABLE") || item.at_phrase("NOT DEFERRABLE") {
        if take_deferral(reader, item) != Deferral::Never {
            table.left_out.push(format!("deferring of a constraint on {}", table.columns[position].name));
        }
    } else {
        return Ok(false);
    }
    Ok(true)
}

/// MariaDB dumps a JSON column as LONGTEXT with this check.
fn is_json_check(item: &Cursor, column: &Column) -> bool {
    let names_it = matches!(item.peek(3), Token::Word(word) if alike(&word.value, &column.name));
    let ends_there = [4, 5].iter().all(|ahead| *item.peek(*ahead) == Token::RParen);
    alike(&column.declared.column_type, "LONGTEXT") && alike(item.word(1), "json_valid") && names_it && ends_there
}

/// The column itself, unless a list follows: Transact-SQL needs no comma between a column and a table's constraint.
fn key_columns(item: &mut Cursor, table: &ScriptTable, position: usize) -> Result<Vec<String>> {
    item.take_any("CLUSTERED NONCLUSTERED");
    let listed = if item.at_group() { column_list(item, table)? } else { None };
    Ok(listed.unwrap_or_else(|| vec![table.columns[position].name.clone()]))
}

fn read_option(reader: &ScriptReader, item: &mut Cursor, table: &mut ScriptTable, position: usize) -> Result<()> {
    let start = item.position();
    let column = &mut table.columns[position];
    if item.take("NULL") {
        column.nullable = true;
    } else if item.take("DEFAULT") || item.take("WITH DEFAULT") {
        // H2 says this of a counter, with no value.
        if !(item.take("ON NULL") && column.identity.is_some()) {
            read_value(reader, item).apply(reader, column);
        }
    } else if item.take("GENERATED") {
        item.skip_until(|item| item.at("AS"));
        item.take("AS");
        column.generated = !item.at("IDENTITY");
        column.computation = take_computation(reader, item);
    } else if item.take_any("IDENTITY AUTO_INCREMENT AUTOINCREMENT AUTO_RANDOM") {
        let (next, step) = counter_options(item)?;
        column.identity = Some(Identity::at(next));
        if step.is_some_and(|step| step != 1) {
            table.left_out.push(format!("the step of the counter of {}", column.name));
        }
    } else if item.take_any("AS COMPUTED MATERIALIZED ALIAS") {
        column.generated = true;
        column.computation = take_computation(reader, item);
        item.skip_until(|item| item.at("NOT PRIMARY UNIQUE CONSTRAINT COMMENT"));
    } else if item.take("CHARACTER SET") || item.take_any("CHARSET COLLATE") {
        // InterSystems has collations such as %EXACT.
        item.take_token(&Token::Mod);
        item.table_name()?;
        let clause = item.text_since(start);
        column.collation =
            Some(column.collation.take().map_or(clause.clone(), |earlier| format!("{earlier} {clause}")));
    } else if item.take("ON UPDATE") {
        column.is_stamped_on_update = item.at("CURRENT_TIMESTAMP NOW LOCALTIME LOCALTIMESTAMP");
        if !column.is_stamped_on_update {
            table.left_out.push(format!("ON UPDATE of {}", column.name));
        }
        item.skip();
    } else if item.take("COMMENT") {
        match take_comment(reader, item) {
            Some(text) => column.comment = (!text.is_empty()).then_some(text),
            None => table.left_out.push(format!("the comment on {}", column.name)),
        }
    } else if item.take("COMPRESS") {
        // Teradata lists values here, and Db2 says SYSTEM DEFAULT.
        _ = item.take("NULL") || item.take("SYSTEM DEFAULT");
    } else {
        item.skip();
    }
    Ok(())
}

fn take_computation(reader: &ScriptReader, item: &mut Cursor) -> Option<Computation> {
    let expression = take_expression(reader, item)?;
    // Where it needs no brackets, these may have held only its start.
    if !item.is_done() && (!matches!(item.peek(0), Token::Word(_)) || item.at("COLLATE AT")) {
        return None;
    }
    Some(Computation { expression, is_stored: item.take_any("STORED PERSISTENT") })
}

/// A counter's start and step, from `(1, 1)` or from `START WITH 1 INCREMENT BY 1`, in brackets or not.
pub(crate) fn counter_options(item: &mut Cursor) -> Result<(Option<i128>, Option<i128>)> {
    let mut inner = if item.at_group() { Some(item.group()?) } else { None };
    let is_bracketed = inner.is_some();
    let options = inner.as_mut().unwrap_or(item);
    let mut start = options.take_integer();
    let mut step = if start.is_some() && options.take_token(&Token::Comma) { options.take_integer() } else { None };
    while !options.is_done() && (is_bracketed || !options.at(OPTIONS) || options.at("AS")) {
        if options.take_any("START RESTART") {
            options.take("WITH");
            start = options.take_integer();
        } else if options.take("INCREMENT") {
            options.take("BY");
            step = options.take_integer();
        } else if is_bracketed || !at_option(options) || options.at("AS") {
            options.skip();
        } else {
            break;
        }
    }
    Ok((start, step))
}
