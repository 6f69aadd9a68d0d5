//! Takes the columns that a user skips out of the chosen tables, with all that would name them.

use typehop_connector::Catalog;
use typehop_findings::{Error, Result};
use typehop_schema::{DefaultValue, Table, TableName, TablePattern, alike};

use super::choice::TableChoice;
use super::patterns::pattern_in;
use crate::source_table::SourceTable;

/// `column`, in every table that has one, or `table.column`.
struct Skipped<'a> {
    text: &'a str,
    qualified: Option<(TablePattern, &'a str)>,
}

impl Skipped<'_> {
    /// Letter case plays no part: to copy `SSN` beside a skipped `ssn` would be the worse mistake.
    fn names(&self, table: &TableName, column: &str) -> bool {
        alike(self.text, column)
            || self.qualified.as_ref().is_some_and(|(pattern, name)| alike(name, column) && pattern.matches(table))
    }
}

/// Then shows the source what is left of each table.
pub fn skip_columns(source: &mut dyn Catalog, source_tables: &mut [SourceTable], choice: &TableChoice) -> Result<()> {
    let names: Vec<TableName> = source_tables.iter().map(|source_table| source_table.table.name.clone()).collect();
    let mut skipped = Vec::new();
    for text in &choice.skip_columns {
        let qualified = match text.rsplit_once('.') {
            Some((table, column)) => Some((pattern_in(source, table, &names)?, column)),
            None => None,
        };
        skipped.push(Skipped { text, qualified });
    }
    skip(source_tables.iter_mut().map(|source_table| &mut source_table.table).collect(), &skipped)?;
    source_tables.iter_mut().try_for_each(|source_table| source.admit(&mut source_table.table))
}

fn skip(mut tables: Vec<&mut Table>, skipped: &[Skipped]) -> Result<()> {
    for one in skipped {
        if !tables.iter().any(|table| table.columns.iter().any(|column| one.names(&table.name, &column.name))) {
            let columns = tables.iter().flat_map(|table| &table.columns).map(|column| &column.name);
            return Err(Error::usage(format!("⟨option:skip-column⟩: no chosen table has a column `{}`", one.text))
                .suggest(one.text, columns)
                .hint("give COLUMN or TABLE.COLUMN"));
        }
    }
    if skipped.is_empty() {
        return Ok(());
    }
    tables.iter_mut().try_for_each(|table| skip_in(table, skipped))
}

fn skip_in(table: &mut Table, skipped: &[Skipped]) -> Result<()> {
    let is_skipped = |table: &TableName, column: &str| skipped.iter().any(|one| one.names(table, column));
    let name = table.name.clone();
    let is_own = |column: &String| is_skipped(&name, column);
    let gone: Vec<String> = table.columns.extract_if(.., |column| is_own(&column.name)).map(|it| it.name).collect();
    if table.columns.is_empty() && !gone.is_empty() {
        return Err(Error::usage(format!("⟨option:skip-column⟩ leaves {name} no column"))
            .hint("⟨option:exclude⟩ the table instead"));
    }
    let mentions_one = |text: &str| gone.iter().any(|column| mentions(text, column));
    // What concerns those columns alone goes with them. What concerns others too is a loss.
    let mut lost = Vec::new();
    if table.primary_key.iter().any(is_own) {
        table.primary_key.clear();
        lost.push("primary key with a skipped column".to_owned());
    }
    for index in table.indexes.extract_if(.., |index| index.columns.iter().any(is_own)) {
        let kept: Vec<&str> = index.columns.iter().filter(|column| !is_own(column)).map(String::as_str).collect();
        if !kept.is_empty() {
            let kind = if index.unique { "unique index" } else { "index" };
            lost.push(format!("{kind} on {} and a skipped column", kept.join(", ")));
        }
    }
    let reads_only_those = |columns: &[String]| !columns.is_empty() && columns.iter().all(is_own);
    table.checks.retain(|check| !reads_only_those(&check.condition.columns));
    table.special_indexes.retain(|index| !reads_only_those(&index.keyed_columns()));
    table.foreign_keys.retain(|key| {
        let parent = TableName { schema: key.parent.schema.clone().or(name.schema.clone()), ..key.parent.clone() };
        let is_whole =
            !key.columns.iter().any(is_own) && !key.parent_columns.iter().any(|column| is_skipped(&parent, column));
        if !is_whole && !key.columns.iter().all(is_own) {
            lost.push(format!("foreign key to {} with a skipped column", key.parent));
        }
        is_whole
    });
    for column in &mut table.columns {
        if matches!(&column.default, Some(DefaultValue::Expression(sql)) if mentions_one(sql)) {
            column.default = None;
            column.default_sql = None;
            lost.push(format!("the default of {}, which reads a skipped column,", column.name));
        }
    }
    table.left_out.retain(|label| !is_about_column(label) || !mentions_one(label));
    table.left_out.extend(lost);
    Ok(())
}

/// A trigger or a policy is lost to the whole table, whatever it is called.
fn is_about_column(label: &str) -> bool {
    !["trigger", "policy", "rule", "partition", "any "].iter().any(|kind| label.starts_with(kind))
}

/// As a word, or as a part of a name such as `people_ssn_check`.
fn mentions(text: &str, column: &str) -> bool {
    let text = text.to_lowercase();
    let column = column.to_lowercase();
    text.match_indices(&column).any(|(at, _)| {
        !text[..at].ends_with(char::is_alphanumeric) && !text[at + column.len()..].starts_with(char::is_alphanumeric)
    })
}
