//! Comments, expressions and the clauses of keys. Expressions are kept only for a dialect that can be given them,
//! or whose spellings are known.

use sqlparser::tokenizer::Token;
use typehop_schema::{
    Check, DefaultValue, Deferral, Expression, IndexClauses, TableName, read_default, read_deferral, read_index_clauses,
};

use crate::cursor::{Cursor, GARBLED};
use crate::reader::ScriptReader;
use crate::table::ScriptTable;

/// All that is left, which is not taken.
pub(crate) fn text_of_rest(item: &Cursor) -> String {
    let mut rest = item.rest();
    rest.skip_until(|_| false);
    rest.text_since(0)
}

/// The clauses of the key or the index whose list is the first bracket that comes. Storage is passed over.
pub(crate) fn index_clauses(reader: &ScriptReader, sql: &str, table: &ScriptTable) -> (Vec<String>, IndexClauses) {
    let (columns, clauses) = read_index_clauses(sql, &reader.lexer, &table.columns).unwrap_or_default();
    (columns, IndexClauses { options: None, ..clauses })
}

/// Takes the words that say when a constraint is tested.
pub(crate) fn take_deferral(reader: &ScriptReader, item: &mut Cursor) -> Deferral {
    let start = item.position();
    let phrases = ["DEFERRABLE", "NOT DEFERRABLE", "INITIALLY DEFERRED", "INITIALLY IMMEDIATE"];
    while phrases.iter().any(|phrase| item.take(phrase)) {}
    read_deferral(&reader.lexer.pieces(&item.text_since(start)))
}

/// Takes the bracket that comes next, if it is an expression that can be kept.
pub(crate) fn take_expression(reader: &ScriptReader, item: &mut Cursor) -> Option<Expression> {
    let syntax = reader.mapper.syntax();
    if !syntax.get_details() && syntax.get_expressions().read.is_empty() || !item.at_group() {
        return None;
    }
    Some(Expression { sql: text_of_rest(&item.group().ok()?), ..Expression::default() })
}

/// Reads what follows CHECK. False if it is not one that every row and every heir obeys.
pub(crate) fn read_check(
    reader: &ScriptReader,
    item: &mut Cursor,
    table: &mut ScriptTable,
    name: Option<&str>,
) -> bool {
    let Some(condition) = take_expression(reader, item) else { return false };
    let is_plain = !["NOT VALID", "NOT ENFORCED", "NO INHERIT"].iter().any(|phrase| item.at_phrase(phrase));
    if is_plain {
        table.checks.push(Check { name: name.map(String::from), condition });
    }
    is_plain
}

/// Takes the literal that comes next.
pub(crate) fn take_comment(reader: &ScriptReader, item: &mut Cursor) -> Option<String> {
    let start = item.position();
    item.skip();
    match read_default(reader.mapper.syntax(), &item.text_since(start)) {
        Some(DefaultValue::Text(text)) if !text.contains(GARBLED) => Some(text),
        _ => None,
    }
}

/// Follows what comes after COMMENT ON, if it is about a table that the script has made, or a column of one.
pub(crate) fn comment_on(reader: &mut ScriptReader, statement: &mut Cursor) -> Option<()> {
    let is_column = statement.take("COLUMN");
    if !is_column && !statement.take("TABLE") {
        return None;
    }
    let mut path = vec![statement.name().ok()?];
    while statement.take_token(&Token::Period) {
        path.push(statement.name().ok()?);
    }
    let column = if is_column { path.pop() } else { None };
    let name = path.pop()?;
    let id = reader.tables.find(&reader.full_name(&TableName { schema: path.pop(), name }))?;
    statement.take("IS").then_some(())?;
    let comment = if statement.take("NULL") { None } else { Some(take_comment(reader, statement)?) };
    statement.is_done().then_some(())?;
    let table = &mut reader.tables[id];
    let own = match column {
        Some(column) => {
            let position = table.position(&column)?;
            &mut table.columns[position].comment
        }
        None => &mut table.comment,
    };
    *own = comment.filter(|text| !text.is_empty());
    Some(())
}
