//! The server sends `?`, and no warning, for a byte that a column's character set does not define.

use std::collections::HashMap;

use typehop_connector::{Field, SqlSession, TableOrQuery, tagged};
use typehop_findings::Result;
use typehop_plugin::Kind;
use typehop_schema::quote_exact;

use crate::Mysql;

/// In any other character set, some bytes may stand for no character.
const WHOLE_SETS: [&str; 5] = ["utf8mb4", "utf8mb3", "utf8", "latin1", "binary"];

pub(crate) fn is_partial(character_set: &str) -> bool {
    !character_set.is_empty() && !WHOLE_SETS.contains(&character_set)
}

/// Gives a text's stored bytes if it has such a one, and otherwise NULL.
fn stored_if_undefined(column: &str, character_set: &str) -> String {
    let text = format!("CONVERT({column} USING utf8mb4)");
    let stored = format!("CAST({column} AS BINARY)");
    let restored = format!("CAST(CONVERT({text} USING {character_set}) AS BINARY)");
    format!("IF({text} LIKE '%?%', NULLIF({stored}, {restored}), NULL)")
}

/// Whether any row has a value for one of those expressions.
pub(crate) fn has_any(database: &mut dyn SqlSession, from: TableOrQuery<'_>, tests: &[Option<String>]) -> Result<bool> {
    let tests: Vec<_> = tests.iter().flatten().map(|bytes| format!("{bytes} IS NOT NULL")).collect();
    let source = from.sql(database.mapper().syntax());
    let search = format!("SELECT 1 FROM {source} WHERE {} LIMIT 1", tests.join(" OR "));
    Ok(!tests.is_empty() && !database.query(&search)?.is_empty())
}

/// For a driver that does not tell a result's character sets: for each field that has such a byte somewhere, an
/// expression that gives it as tagged bytes.
pub fn tagged_reads(
    database: &mut dyn SqlSession,
    from: TableOrQuery<'_>,
    fields: &[Field],
) -> Result<Vec<Option<String>>> {
    let syntax = database.mapper().syntax().clone();
    let character_set = |field: &Field| match field.reading.domain.kind {
        Kind::Text if field.bound.binding.read_sql.is_none() => format!("CHARSET(MAX({}))", field.selected(&syntax)),
        _ => "NULL".to_owned(),
    };
    let asked = fields.iter().map(character_set).collect::<Vec<_>>().join(", ");
    let sets = match database.query(&format!("SELECT {asked}, count(*) FROM {} WHERE FALSE", from.sql(&syntax))) {
        // Not every query may stand inside another.
        Err(_) if matches!(from, TableOrQuery::Query(_)) => return Ok(vec![None; fields.len()]),
        sets => sets?.concat(),
    };
    let test = |(field, set): (&Field, Option<String>)| {
        set.filter(|set| is_partial(set)).map(|set| stored_if_undefined(&field.selected(&syntax), &set))
    };
    let tests: Vec<_> = fields.iter().zip(sets).map(test).collect();
    // As a subquery it would lose its ORDER BY.
    if matches!(from, TableOrQuery::Query(_)) && !has_any(database, from, &tests)? {
        return Ok(vec![None; fields.len()]);
    }
    let whole = tagged::TEXT;
    let broken = tagged::BROKEN_TEXT;
    let read = |(field, stored): (&Field, Option<String>)| {
        let text = format!("CAST(CONVERT({} USING utf8mb4) AS BINARY)", field.selected(&syntax));
        Some(format!("COALESCE(CONCAT('{broken}', {}), CONCAT('{whole}', {text}))", stored?))
    };
    Ok(fields.iter().zip(tests).map(read).collect())
}

impl Mysql {
    /// For each field that could hold such a byte, an expression that gives its stored bytes where it does.
    pub(crate) fn undefined_bytes(&mut self, from: TableOrQuery<'_>, fields: &[Field]) -> Result<Vec<Option<String>>> {
        let character_sets = self.partial_character_sets(from, fields)?;
        let expression = |field: &Field| {
            if field.bound.binding.read_sql.is_some() {
                return None;
            }
            let character_set = character_sets.get(&field.name)?;
            Some(stored_if_undefined(&field.selected(self.mapper.syntax()), character_set))
        };
        Ok(fields.iter().map(expression).collect())
    }

    /// By column.
    fn partial_character_sets(&mut self, from: TableOrQuery<'_>, fields: &[Field]) -> Result<HashMap<String, String>> {
        let syntax = self.mapper.syntax();
        let named = |field: &Field| format!("{} AS {}", field.value(syntax), quote_exact(syntax, &field.name));
        let select = match from {
            TableOrQuery::Query(sql) if fields.iter().all(|field| field.expression.is_none()) => sql.to_owned(),
            _ => format!("SELECT {} FROM {}", Vec::from_iter(fields.iter().map(named)).join(", "), from.sql(syntax)),
        };
        let columns = self.session.stored_columns(&select)?;
        if self.partial_collations.is_empty() {
            let collation =
                |row: Vec<Option<String>>| Some((row.first()?.as_ref()?.parse().ok()?, row.get(1)?.clone()?));
            let all = self.session.text_rows("SELECT id, character_set_name FROM information_schema.collations")?;
            self.partial_collations = all.into_iter().filter_map(collation).collect();
            self.partial_collations.retain(|_, character_set| is_partial(character_set));
        }
        let partial = |column: &mysql::Column| {
            Some((column.name_str().into_owned(), self.partial_collations.get(&column.character_set())?.clone()))
        };
        Ok(columns.iter().filter_map(partial).collect())
    }
}
