//! What is read from a source, and the SELECT that reads it.

use typehop_findings::{Code, Error, Finding, Result};
use typehop_plugin::Syntax;
use typehop_schema::{TableName, fill, quote_exact, quote_table_exact, string_literal};

use crate::field::Field;

/// The name of a query's table.
pub(crate) const QUERY: &str = "query";
/// What a query is called where it stands inside another.
const ALIAS: &str = "q";

/// Which rows of what, with which columns, in what order.
#[derive(Clone, Copy)]
pub struct Scan<'a> {
    pub from: TableOrQuery<'a>,
    pub fields: &'a [Field],
    /// A condition in the source's own SQL.
    pub filter: Option<&'a str>,
    pub range: Option<KeyRange<'a>>,
    /// The columns to sort by, ascending as the source sorts them. They need not be among the fields.
    pub order: &'a [&'a str],
}

#[derive(Clone, Copy, Debug)]
pub enum TableOrQuery<'a> {
    Table(&'a TableName),
    Query(&'a str),
}

/// The rows whose key is at least `start` and less than `end`, so ranges that meet share no row and miss none.
/// A NULL is in no range.
#[derive(Clone, Copy, Debug)]
pub struct KeyRange<'a> {
    pub column: &'a str,
    pub start: Option<KeyValue<'a>>,
    pub end: Option<KeyValue<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub enum KeyValue<'a> {
    Integer(i128),
    /// A text, or a value such as a UUID that the source reads from one. Two databases may not sort these alike.
    Text(&'a str),
    Bytes(&'a [u8]),
}

impl<'a> Scan<'a> {
    /// Every row, as the source gives them.
    pub fn new(from: TableOrQuery<'a>, fields: &'a [Field]) -> Self {
        Self { from, fields, filter: None, range: None, order: &[] }
    }

    /// Whether it asks for every row as it is, in no order of its own.
    pub fn is_plain(&self) -> bool {
        self.refinement().is_none()
    }

    /// For a source that can only give every row as it comes.
    pub fn require_plain(&self) -> Result<()> {
        let Some(refinement) = self.refinement() else { return Ok(()) };
        Err(Error::usage(format!("{} cannot be read {refinement}: that takes a database", self.from.label())))
    }

    fn refinement(&self) -> Option<&'static str> {
        match self {
            Self { filter: Some(_), .. } => Some("with a filter"),
            _ if self.fields.iter().any(|field| field.expression.is_some()) => Some("by an expression"),
            Self { range: Some(_), .. } => Some("by a range of keys"),
            Self { order: [_, ..], .. } => Some("in a given order"),
            _ => None,
        }
    }

    /// The SELECT that gives these expressions for its rows.
    pub fn select(&self, syntax: &Syntax, values: &[String]) -> String {
        self.select_from(syntax, values, &self.from.sql(syntax))
    }

    /// As `select`, for a source that has its own way to name the table.
    pub fn select_from(&self, syntax: &Syntax, values: &[String], from: &str) -> String {
        let mut select = format!("SELECT {} FROM {from}", values.join(", "));
        let conditions = self.conditions(syntax);
        if !conditions.is_empty() {
            select += &format!(" WHERE {}", conditions.join(" AND "));
        }
        if !self.order.is_empty() {
            let columns: Vec<_> = self.order.iter().map(|column| self.from.column(syntax, column)).collect();
            select += &format!(" ORDER BY {}", columns.join(", "));
        }
        select
    }

    pub fn conditions(&self, syntax: &Syntax) -> Vec<String> {
        // The line break ends a last comment.
        let mut conditions = Vec::from_iter(self.filter.map(|filter| format!("({filter}\n)")));
        if let Some(KeyRange { column, start, end }) = self.range {
            let key = self.from.column(syntax, column);
            conditions.push(match start {
                Some(start) => format!("{key} >= {}", start.literal(syntax)),
                None => format!("{key} IS NOT NULL"),
            });
            conditions.extend(end.map(|end| format!("{key} < {}", end.literal(syntax))));
        }
        conditions
    }
}

impl KeyValue<'_> {
    pub fn literal(self, syntax: &Syntax) -> String {
        match self {
            Self::Integer(number) => number.to_string(),
            Self::Text(text) => string_literal(syntax, text),
            Self::Bytes(bytes) => {
                let template = syntax.get_expressions().write.get("bytes").map_or("X'{a}'", String::as_str);
                fill(template, &[("a", &String::from_iter(bytes.iter().map(|byte| format!("{byte:02x}"))))])
            }
        }
    }
}

impl TableOrQuery<'_> {
    /// What follows FROM.
    pub fn sql(&self, syntax: &Syntax) -> String {
        match self {
            Self::Table(name) => quote_table_exact(syntax, name),
            // The line break ends a last comment.
            Self::Query(sql) => {
                format!("({}\n) {ALIAS}", sql.trim_end_matches(|c: char| c == ';' || c.is_whitespace()))
            }
        }
    }

    /// With its table's name, since ORDER BY would take a bare one for the expression that reads the column.
    fn column(&self, syntax: &Syntax, column: &str) -> String {
        let column = quote_exact(syntax, column);
        match self {
            Self::Table(table) => format!("{}.{column}", quote_exact(syntax, &table.name)),
            Self::Query(_) => format!("{ALIAS}.{column}"),
        }
    }

    /// What the server said while it gave the rows.
    pub fn warning(&self, code: Code, message: &str) -> Finding {
        let finding = Finding::new(code, format!("reading {}, the server warned: {message}", self.label()));
        match self {
            Self::Table(name) => finding.named_table(name),
            Self::Query(_) => finding.named_table(QUERY),
        }
    }

    /// What to call it in messages.
    pub fn label(&self) -> String {
        match self {
            Self::Table(name) => format!("table {name}"),
            Self::Query(_) => "the query".to_owned(),
        }
    }
}

/// Whether an expression's value depends on which other rows are read with its own: by a window, or by a variable of MySQL.
pub fn sees_other_rows(expression: &str) -> bool {
    crate::mentions(expression, "over") || expression.contains(":=")
}
