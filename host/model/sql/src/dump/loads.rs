//! Which table each run of rows goes into, by what the script has made when it gets there.

use typehop_expressions::TokenRules;
use typehop_findings::{Error, Result};
use typehop_schema::{Column, TableName, alike};

use super::{LOAD_MARK, Settings};
use crate::cursor::Cursor;
use crate::partitions::whole_of;
use crate::reader::ScriptReader;
use crate::split::Statement;
use crate::tables::TableId;

#[derive(Debug)]
pub struct Load {
    pub number: usize,
    pub table: TableName,
    pub columns: Vec<String>,
    /// Whether the statement names them.
    pub are_listed: bool,
    /// As they were before later statements changed them. The first of a name is what the rows met.
    pub earlier_columns: Vec<Column>,
    pub settings: Settings,
    pub(crate) table_id: Option<TableId>,
    line: usize,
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
    reader.changes.follow_load(statement, &table.name);
    let settings = reader.settings.now.clone();
    reader.loads.push(Load {
        number,
        table,
        columns,
        are_listed,
        earlier_columns: Vec::new(),
        settings,
        table_id,
        line,
    });
    Ok(true)
}

/// For any statement that is no run of rows.
pub(crate) fn note_change(reader: &mut ScriptReader, statement: &Statement) {
    reader.settings.follow(statement);
    reader.changes.follow(statement, &reader.script, reader.loads.last().map_or(0, |load| load.number + 1));
}

/// A partition's rows are its whole table's.
fn table_of(reader: &ScriptReader, name: &TableName) -> Option<TableId> {
    whole_of(reader, name).or_else(|| reader.tables.find(name))
}

/// Gives each the name that its table has in the end. Rows for a table that the script does not make are named as left out.
pub(crate) fn settle_loads(reader: &mut ScriptReader, text: &str) -> Vec<Load> {
    reader.changes.finish(text, &reader.script);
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
