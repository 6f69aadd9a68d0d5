//! Comments, expressions and the clauses of keys. Expressions are kept only for a dialect that can be given them,
//! or whose spellings are known.

use std::collections::HashSet;

use sqlparser::tokenizer::Token;
use typehop_schema::{
    Check, Column, DefaultValue, Deferral, Expression, IndexClauses, IndexKey, Lexer, Table, TableName, read_default,
    read_deferral, read_index_clauses,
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

/// Finds the columns that each expression reads, and what stands in its way.
pub(crate) struct Settler<'a> {
    lexer: &'a Lexer,
    keeps_expressions: bool,
    /// The script's routines, sequences and types other than enums, by name in lower case.
    not_made: HashSet<String>,
}

impl<'a> Settler<'a> {
    pub fn new(reader: &ScriptReader, lexer: &'a Lexer) -> Self {
        let objects = reader.left_out.objects();
        let kinds = ["function ", "sequence ", "type "];
        let others = objects.iter().filter_map(|label| kinds.iter().find_map(|kind| label.strip_prefix(kind)));
        let types = reader.user_types.values().flatten().filter(|(_, column)| column.enum_type.is_none());
        let names = others.chain(types.map(|(_, column)| column.name.as_str()));
        let not_made = names.chain(["nextval"]).map(str::to_lowercase).collect();
        Self { lexer, keeps_expressions: reader.mapper.syntax().get_details(), not_made }
    }

    /// `former` are the columns as they were before they were renamed or dropped.
    pub fn settle(&self, table: &mut Table, former: &[Column]) {
        let columns = table.columns.clone();
        for column in &mut table.columns {
            if let (true, Some(DefaultValue::Expression(sql))) = (self.keeps_expressions, &column.default) {
                let is_readable = !sql.contains(GARBLED) && !sql.is_empty();
                column.default_sql = is_readable.then(|| Expression { sql: sql.clone(), ..Expression::default() });
            }
        }
        let of_columns = table.columns.iter_mut().flat_map(|column| {
            column.default_sql.iter_mut().chain(column.computation.iter_mut().map(|it| &mut it.expression))
        });
        let of_indexes = table.special_indexes.iter_mut().flat_map(|index| {
            let parts = index.clauses.parts.iter_mut().filter_map(|part| match &mut part.key {
                IndexKey::Expression(expression) => Some(expression),
                IndexKey::Column(_) => None,
            });
            parts.chain(&mut index.clauses.predicate)
        });
        let of_checks = table.checks.iter_mut().map(|check| &mut check.condition);
        for expression in of_columns.chain(of_indexes).chain(of_checks) {
            let lowered = expression.sql.to_lowercase();
            let changed = Expression::new(&expression.sql, self.lexer, former).columns.pop();
            let mut words = lowered.split(|c: char| !c.is_alphanumeric() && !"_$".contains(c));
            let needed = words.find(|word| self.not_made.contains(*word));
            let obstacle = changed
                .map(|name| format!("the script renames or drops column {name}"))
                .or_else(|| needed.map(|name| format!("it needs {name}")))
                .or(expression.obstacle.take());
            *expression = Expression { obstacle, ..Expression::new(expression.sql.clone(), self.lexer, &columns) };
        }
    }
}
