//! What a script has made so far, and what its names mean in the light of that.

use std::collections::HashMap;

use indexmap::IndexMap;
use typehop_findings::{Error, Result};
use typehop_plugin::ScriptSyntax;
use typehop_schema::{Column, Lexer, SchemaObject, Sql, TableFilter, TableName};
use typehop_types::{Declared, Mapper};

use crate::cursor::Cursor;
use crate::dump::{Load, RowChanges, SettingsSoFar};
use crate::left_out::LeftOut;
use crate::sequences::Sequences;
use crate::tables::{ScriptTables, TableId};

pub(crate) struct ScriptReader<'a> {
    pub mapper: &'a Mapper,
    pub script: ScriptSyntax,
    pub lexer: Lexer,
    pub sql: Sql,
    pub tables: ScriptTables<'a>,
    /// By lower-case name: each schema that has such a type, and a column of it.
    pub user_types: HashMap<String, Vec<(String, Column)>>,
    pub sequences: Sequences,
    pub extensions: Vec<TableName>,
    /// The whole table of each partition, by the partition's full name in lower case.
    pub wholes: HashMap<String, TableName>,
    pub left_out: LeftOut,
    /// The text of views, types, triggers and routines, by kind and lower-case name.
    pub definitions: IndexMap<(String, String), SchemaObject>,
    /// The tables that are left out, by lower-case name, so that no more is said of them.
    pub passed_over: HashMap<String, TableName>,
    pub loads: Vec<Load>,
    pub changes: RowChanges,
    pub settings: SettingsSoFar,
    /// Of the statement being read.
    pub line: usize,
    /// Where a name without a schema is looked for. New objects go in the first.
    search_path: Vec<String>,
    wanted: &'a TableFilter,
}

impl<'a> ScriptReader<'a> {
    pub fn new(mapper: &'a Mapper, wanted: &'a TableFilter) -> Self {
        Self {
            mapper,
            script: mapper.syntax().get_script(),
            lexer: Lexer::new(mapper.syntax()),
            sql: Sql::new(mapper),
            tables: ScriptTables::new(mapper.syntax().get_default_schema()),
            user_types: HashMap::new(),
            sequences: Sequences::default(),
            extensions: Vec::new(),
            wholes: HashMap::new(),
            left_out: LeftOut::default(),
            definitions: IndexMap::new(),
            passed_over: HashMap::new(),
            loads: Vec::new(),
            changes: RowChanges::default(),
            settings: SettingsSoFar::default(),
            line: 1,
            search_path: Vec::new(),
            wanted,
        }
    }

    pub fn knows_type(&self, column_type: &str) -> bool {
        self.mapper.read(&Declared::new(column_type)).is_ok_and(|reading| reading.known)
    }

    pub fn set_search_path(&mut self, cursor: &mut Cursor) {
        let mut items = cursor.items();
        let names = items.iter_mut().filter(|item| !item.at("DEFAULT")).filter_map(|item| item.table_name().ok());
        let schemas = names.map(|name| name.name.trim_end().to_owned());
        self.search_path = schemas.filter(|schema| !["", "$user", "pg_catalog"].contains(&schema.as_str())).collect();
    }

    /// Where a name without a schema is looked for first, if the script has said.
    pub fn search_schema(&self) -> Option<String> {
        self.search_path.first().cloned()
    }

    /// The schemas in which a name may be, the likeliest first.
    pub fn schemas_of<'s>(&'s self, name: &'s TableName) -> Vec<&'s str> {
        match &name.schema {
            Some(schema) => vec![schema],
            None => {
                self.search_path.iter().map(String::as_str).chain([self.mapper.syntax().get_default_schema()]).collect()
            }
        }
    }

    /// Changes the script's sequences, given the schemas in which one of this name may be.
    pub fn with_sequences<T>(&mut self, name: &TableName, change: impl FnOnce(&mut Sequences, &[&str]) -> T) -> T {
        let mut sequences = std::mem::take(&mut self.sequences);
        let outcome = change(&mut sequences, &self.schemas_of(name));
        self.sequences = sequences;
        outcome
    }

    fn written_name(&self, cursor: &mut Cursor) -> Result<TableName> {
        let written = cursor.table_name()?;
        Ok(match written.name.split_once('.') {
            Some((schema, name)) if self.script.get_dots_in_quotes() => {
                TableName { schema: Some(schema.into()), name: name.into() }
            }
            _ => written,
        })
    }

    /// The name of a table that is being made.
    pub fn new_table_name(&self, cursor: &mut Cursor) -> Result<TableName> {
        let TableName { schema, name } = self.written_name(cursor)?;
        Ok(TableName { schema: schema.or_else(|| self.search_path.first().cloned()), name })
    }

    /// The name of a table that is referred to.
    pub fn table_name(&self, cursor: &mut Cursor) -> Result<TableName> {
        let TableName { schema, name } = self.written_name(cursor)?;
        let has_it = |schema: &&String| {
            self.tables.find(&TableName { schema: Some((*schema).clone()), name: name.clone() }).is_some()
        };
        let schema = schema.or_else(|| self.search_path.iter().find(has_it).or(self.search_path.first()).cloned());
        Ok(TableName { schema, name })
    }

    /// The table whose name comes next.
    pub fn find_next(&self, cursor: &mut Cursor) -> Option<TableId> {
        self.tables.find(&self.table_name(cursor).ok()?)
    }

    /// Leaves out a table, as one of this kind.
    pub fn pass_over(&mut self, kind: &str, table: TableName) {
        self.passed_over.insert(table.name.to_lowercase(), table.clone());
        self.left_out.name(kind, table);
    }

    pub fn has_passed_over(&self, table: &str) -> bool {
        self.passed_over.contains_key(&table.to_lowercase())
    }

    /// A table that was not asked for may be unreadable.
    pub fn fail_if_wanted(&mut self, table: &TableName, error: Error) -> Result<()> {
        if self.wanted.takes(table) {
            return Err(unreadable(error, &format!("table {table}")));
        }
        self.passed_over.insert(table.name.to_lowercase(), table.clone());
        Ok(())
    }
}

pub(crate) fn unreadable(error: Error, what: &str) -> Error {
    error
        .within(format_args!("cannot read {what}"))
        .hint("check that ⟨option:from⟩ names the script's database; ⟨option:exclude⟩ leaves a table out")
}
