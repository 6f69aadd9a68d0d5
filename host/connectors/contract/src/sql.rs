//! Pieces of SQL that are the same on every database.

use typehop_plugin::Syntax;
use typehop_schema::{fill, quote_exact, string_literal};
use typehop_types::server::Query;

use crate::field::Field;

/// The fields' names, quoted and separated by commas.
pub fn column_list(syntax: &Syntax, fields: &[Field]) -> String {
    fields.iter().map(|field| quote_exact(syntax, &field.name)).collect::<Vec<_>>().join(", ")
}

/// Puts literals in place of `$1` to `$9`.
pub(crate) fn with_literals(syntax: &Syntax, sql: &str, parameters: &[&str]) -> String {
    let mut parts = sql.split('$');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |sql, part| {
        let number = part.get(..1).and_then(|digit| digit.parse::<usize>().ok());
        match number.and_then(|number| parameters.get(number.checked_sub(1)?)) {
            Some(text) => sql + &string_literal(syntax, text) + &part[1..],
            None => sql + "$" + part,
        }
    })
}

/// The SQL with a numbered parameter, such as `$1`, for each string, and each name put in as it is given.
pub fn with_parameters(query: Query, sql: &str, values: &[&str], mark: char) -> String {
    filled(query, sql, values, |number, _| format!("{mark}{number}"))
}

/// The SQL with a literal for each string, and each name put in as it is given.
pub fn with_literals_for(syntax: &Syntax, query: Query, sql: &str, values: &[&str]) -> String {
    filled(query, sql, values, |_, text| string_literal(syntax, text))
}

/// `string` words a placeholder that stands for a string, given its number and its value.
pub(crate) fn filled(query: Query, sql: &str, values: &[&str], string: impl Fn(usize, &str) -> String) -> String {
    let worded = |((name, value), number): ((&&str, &&str), usize)| {
        if name.ends_with("_text") { string(number, value) } else { (*value).to_owned() }
    };
    let words = Vec::from_iter(query.placeholders.iter().zip(values).zip(1..).map(worded));
    fill(sql, &Vec::from_iter(query.placeholders.iter().copied().zip(words.iter().map(String::as_str))))
}
