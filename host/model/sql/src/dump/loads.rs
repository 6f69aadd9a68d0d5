//! Which table each run of rows goes into, by what the script has made when it gets there.

use typehop_expressions::TokenRules;
use typehop_findings::{Error, Result};
use typehop_schema::{Column, TableName, alike};

use super::LOAD_MARK;
use crate::cursor::Cursor;
use crate::partitions::whole_of;
use crate::reader::ScriptReader;
use crate::split::{Statement, is_any, repeats_batch};
use crate::tables::TableId;

/// Enough of a statement to hold the names of its tables.
const SHOWN_BYTES: usize = 100_000;

#[derive(Debug)]
pub struct Load {
    pub number: usize,
    pub table: TableName,
    pub columns: Vec<String>,
    /// Whether the statement names them.
    pub are_listed: bool,
    /// As they were before later statements changed them. The first of a name is what the rows met.
    pub earlier_columns: Vec<Column>,
    pub(crate) table_id: Option<TableId>,
    line: usize,
}

/// A statement that may change rows, and that only a server could follow.
#[derive(Debug)]
pub struct RowChange {
    pub line: usize,
    pub verb: String,
    /// Empty if it is about every table.
    pub source: String,
    /// It changes only the rows of loads with a lower number, unless it may add its own.
    pub loads_before: Option<usize>,
}

/// Gives whether the statement stands for a run of rows.
pub(crate) fn follow_load(reader: &mut ScriptReader, rules: &TokenRules, statement: &Statement) -> Result<bool> {
    let Some((number, head)) = statement.source.strip_prefix(LOAD_MARK).and_then(|rest| rest.split_once(' ')) else {
        return Ok(false);
    };
    let (mut cursor, line) = (Cursor::new(rules, head, statement.line).0, statement.line);
    let table = reader.table_name(&mut cursor)?;
    let are_listed = cursor.at_group();
    let columns = match are_listed {
        true => cursor.group()?.items().iter_mut().map(|item| Ok(item.table_name()?.name)).collect::<Result<_>>()?,
        false => {
            let found = table_of(reader, &table).map(|id| &reader.tables[id]);
            found.iter().flat_map(|table| &table.columns).map(|column| column.name.clone()).collect()
        }
    };
    let number = number.parse().map_err(|_| Error::failed(format!("line {line}: the statement cannot be read")))?;
    let table_id = table_of(reader, &table);
    reader.loads.push(Load { number, table, columns, are_listed, earlier_columns: Vec::new(), table_id, line });
    Ok(true)
}

pub(crate) fn note_change(reader: &mut ScriptReader, statement: &Statement) {
    let source = &statement.source[..statement.source.floor_char_boundary(SHOWN_BYTES)];
    let has =
        |words| source.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|word| is_any(word, words));
    let (verb, so_far) = (statement.verb, Some(reader.loads.last().map_or(0, |load| load.number + 1)));
    let second = source.split_whitespace().nth(1).unwrap_or("WORK");
    if is_any(verb, "BEGIN START") && is_any(second, "WORK TRAN TRANSACTION ISOLATION DEFERRED IMMEDIATE EXCLUSIVE") {
        reader.open_transaction = Some(statement.line);
    }
    if is_any(verb, "END ROLLBACK") || has("COMMIT") {
        reader.open_transaction = None;
    }
    let prefix = reader.script.get_internal_table_prefix();
    let (source, loads_before) = match () {
        () if !prefix.is_empty() && source.split_whitespace().nth(2).is_some_and(|table| table.starts_with(prefix)) => {
            return;
        }
        () if is_any(verb, "ROLLBACK") => ("", so_far),
        () if is_any(verb, "UPDATE DELETE TRUNCATE") => (source, so_far),
        () if is_any(verb, "INSERT REPLACE MERGE UPSERT LOAD BULK IMPORT") || is_any(verb, "COPY") && !has("TO") => {
            (source, None)
        }
        () if is_any(verb, "DO BEGIN DECLARE IF WHILE WITH")
            && has("INSERT UPDATE DELETE MERGE")
            && !has("CONSTRAINT") =>
        {
            (source, None)
        }
        () if verb.is_empty() && source.starts_with("\\copy") => (source, None),
        () => return,
    };
    reader.changes.push(RowChange {
        line: statement.line,
        verb: verb.to_uppercase(),
        source: source.into(),
        loads_before,
    });
}

/// A partition's rows are its whole table's.
fn table_of(reader: &ScriptReader, name: &TableName) -> Option<TableId> {
    whole_of(reader, name).or_else(|| reader.tables.find(name))
}

/// Gives each the name that its table has in the end. Rows for a table that the script does not make are named as left out.
pub(crate) fn settle_loads(reader: &mut ScriptReader, text: &str) -> Vec<Load> {
    let repeat = text.lines().position(|line| repeats_batch(line, &reader.script)).map(|at| (at + 1, "repeating GO"));
    let open = reader.open_transaction.map(|line| (line, "uncommitted BEGIN"));
    for (line, verb) in repeat.into_iter().chain(open) {
        reader.changes.push(RowChange {
            line,
            verb: verb.into(),
            source: String::new(),
            loads_before: Some(usize::MAX),
        });
    }
    let mut loads = std::mem::take(&mut reader.loads);
    loads.retain(|load| table_of(reader, &load.table).is_some() || !reader.has_passed_over(&load.table.name));
    for load in &mut loads {
        let Some(id) = table_of(reader, &load.table) else {
            reader.left_out.name("rows of the missing table", format!("{} (line {})", load.table, load.line));
            continue;
        };
        load.table = reader.tables[id].name.clone();
        load.table.schema.take_if(|schema| alike(schema, reader.mapper.syntax().get_default_schema()));
    }
    loads
}
