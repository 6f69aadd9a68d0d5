//! Calls and blocks that make or change tables.

use sqlparser::tokenizer::Token;
use typehop_expressions::TokenRules;
use typehop_schema::{Column, TableName, alike};
use typehop_types::Declared;

use crate::column_type::read_type;
use crate::cursor::Cursor;
use crate::dump::replace_table;
use crate::reader::ScriptReader;
use crate::split::is_any;

/// Follows a call of Transact-SQL's `sp_addtype`, `sp_rename` or `sp_addextendedproperty`, if this is one.
pub(crate) fn follow_call(reader: &mut ScriptReader, call: &mut Cursor) -> Option<()> {
    call.take_any("EXEC EXECUTE");
    let procedure = call.table_name().ok()?.name;
    let arguments: Vec<String> = call.items().iter().map_while(argument).collect();
    let [first, second, rest @ ..] = arguments.as_slice() else { return None };
    let third = rest.first().map_or("", String::as_str);
    match procedure.to_lowercase().as_str() {
        "sp_addtype" => add_type(reader, first, second, third),
        "sp_rename" => rename(reader, first, second, third),
        "sp_addextendedproperty" | "sp_updateextendedproperty" => describe(reader, &arguments),
        _ => None,
    }
}

/// The value of `'x'`, `x` or `@name = 'x'`.
fn argument(item: &Cursor) -> Option<String> {
    match item.peek(if *item.peek(1) == Token::Eq { 2 } else { 0 }) {
        Token::SingleQuotedString(text) | Token::NationalStringLiteral(text) => Some(text.clone()),
        Token::Word(word) => Some(word.value.clone()),
        _ => None,
    }
}

/// The property that tools show as the description of a table or a column is its comment.
fn describe(reader: &mut ScriptReader, arguments: &[String]) -> Option<()> {
    let [property, text, _, schema, kind, table, part @ ..] = arguments else { return None };
    let column = match part {
        [kind, name] if alike(kind, "COLUMN") => Some(name.as_str()),
        _ if part.iter().all(|argument| alike(argument, "NULL")) => None,
        _ => return None,
    };
    (is_any(property, "MS_Description Description") && alike(kind, "TABLE")).then_some(())?;
    let id = reader.tables.find(&TableName { schema: Some(schema.clone()), name: table.clone() })?;
    reader.tables[id].set_comment(column, Some(text.clone()))
}

fn add_type(reader: &mut ScriptReader, name: &str, definition: &str, nulls: &str) -> Option<()> {
    let rules = TokenRules::new(reader.mapper.syntax());
    let mut model = Column::new(name, Declared::new(""));
    read_type(reader, &mut Cursor::new(&rules, definition, 1).0, &mut model).ok()?;
    model.nullable = !alike(nulls, "NOT NULL") && !alike(nulls, "NONULL");
    reader.add_user_type(&TableName::new(name), model);
    Some(())
}

fn rename(reader: &mut ScriptReader, old: &str, new: &str, kind: &str) -> Option<()> {
    let rules = TokenRules::new(reader.mapper.syntax());
    let find = |name: &str| reader.find_next(&mut Cursor::new(&rules, name, 1).0);
    let find_column = || {
        let (table, name) = old.rsplit_once('.')?;
        let id = find(table)?;
        Some((id, reader.tables[id].position(name.trim_matches(['[', ']', '"']))?))
    };
    let column = if kind.is_empty() || is_any(kind, "COLUMN") { find_column() } else { None };
    let id = match column {
        Some((id, _)) => id,
        None if kind.is_empty() || is_any(kind, "OBJECT") => find(old)?,
        None => return None,
    };
    let mut table = reader.tables[id].clone();
    match column {
        Some((_, position)) => table.rename_column(position, new),
        None => new.clone_into(&mut table.name.name),
    }
    replace_table(reader, id, table);
    Some(())
}

/// The tables that a block or a string of SQL would make if it were run.
pub(crate) fn tables_made_inside(text: &str) -> Vec<&str> {
    // SQL Server's comments are calls, and their text is prose.
    if text.contains("extendedproperty") {
        return Vec::new();
    }
    let words: Vec<&str> =
        text.split(|c: char| c.is_whitespace() || "(');".contains(c)).filter(|w| !w.is_empty()).collect();
    let creates = |at: &usize| alike(words[at - 2], "CREATE") && alike(words[at - 1], "TABLE");
    let name = |at: usize| words[at..].iter().copied().find(|word| !is_any(word, "IF NOT EXISTS"));
    (2..words.len()).filter(creates).filter_map(name).collect()
}

/// The table that `SELECT … INTO` would make.
pub(crate) fn table_selected_into(text: &str) -> Option<&str> {
    let words = text.split_whitespace().take_while(|word| !alike(word, "FROM") && !word.contains('\''));
    words.skip_while(|word| !alike(word, "INTO")).find(|word| !is_any(word, "INTO TABLE TEMP TEMPORARY UNLOGGED"))
}

/// The virtual table that sqlite3's `.dump` makes by writing to the catalog.
pub(crate) fn virtual_table_in<'a>(statement: &'a str, internal_prefix: &str) -> Option<&'a str> {
    if internal_prefix.is_empty() {
        return None;
    }
    let (_, values) =
        statement.strip_prefix("INSERT INTO ")?.strip_prefix(internal_prefix)?.split_once("VALUES('table','")?;
    Some(values.split_once("','")?.0)
}

/// The statement in `DO $$ BEGIN …; EXCEPTION WHEN duplicate_object …`, which is how PostgreSQL's migrations say
/// IF NOT EXISTS, and the number of lines before it.
pub(crate) fn guarded_statement(block: &str) -> Option<(usize, &str)> {
    let (first, rest) = block.split_once(';')?;
    let start = first.to_ascii_uppercase().find("BEGIN")? + "BEGIN".len();
    let verb = first[start..].split_whitespace().next()?;
    let is_guarded = alike(rest.split_whitespace().next()?, "EXCEPTION") && is_any(verb, "CREATE ALTER");
    is_guarded.then(|| (first[..start].matches('\n').count(), &first[start..]))
}
