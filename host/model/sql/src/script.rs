//! A whole script, and the tables that are wanted of it.

use std::borrow::Cow;
use std::collections::HashSet;

use typehop_findings::{Error, Result};
use typehop_schema::{SchemaObject, Table, TableFilter, TableName, TablePattern, table_like_name};
use typehop_types::Mapper;

use crate::domains::{note_needs, settle_types};
use crate::draws::settle_sequences;
use crate::dump::{Load, RowChange, settle_loads};
use crate::key_triggers::follow_key_triggers;
use crate::left_out::LeftOut;
use crate::partitions::settle_partitions;
use crate::reader::ScriptReader;
use crate::settler::Settler;
use crate::statements;

#[derive(Debug)]
pub struct Script {
    /// In the script's order. The dialect's default schema is no schema.
    pub tables: Vec<Table>,
    pub left_out: LeftOut,
    /// Those of the objects in `left_out` whose text is kept.
    pub objects: Vec<SchemaObject>,
    /// If its rows were taken out to be kept.
    pub loads: Vec<Load>,
    pub changes: Vec<RowChange>,
}

/// The wanted tables of a script in the mapper's dialect. It is UTF-8, or UTF-16 with a byte-order mark.
pub fn read_script(bytes: &[u8], mapper: &Mapper, wanted: &TableFilter) -> Result<Script> {
    let text = typehop_text::decode_lossy(bytes).0;
    // Some editors end lines with a carriage return alone.
    let text = if text.trim_end().contains('\n') { text } else { Cow::from(text.replace('\r', "\n")) };
    let mut reader = ScriptReader::new(mapper, wanted);
    statements::follow_all(&mut reader, &text)?;

    follow_key_triggers(&mut reader);
    settle_types(&mut reader);
    settle_partitions(&mut reader);
    let loads = settle_loads(&mut reader, &text);
    let sequences = settle_sequences(&mut reader);
    let routines = names_of(&reader, &["function "]);
    note_needs(&mut reader, &routines);
    let not_made = names_of(&reader, &["function ", "sequence ", "type "]);
    let keeps_expressions = mapper.syntax().get_details();
    // Where keys are clauses of a table, the primary one always has the same name.
    let keeps_key_names = keeps_expressions && !reader.script.get_key_clauses();
    let settler = Settler { lexer: &reader.lexer, sql: &reader.sql, keeps_expressions, keeps_key_names, not_made };
    let mut tables = reader.tables.finish(&settler);
    forget_schemas(&mut reader.left_out, &tables, reader.definitions.values().filter(|object| object.is_type()));
    let objects = reader.left_out.objects();
    let views = objects.iter().filter_map(|label| table_like_name(label)).map(TableName::new);
    let unread = Vec::from_iter(views.chain(reader.passed_over.into_values()));
    refuse_idle_patterns(wanted, &tables, &unread)?;
    tables.retain(|table| wanted.takes(&table.name));
    if tables.is_empty() {
        return Err(Error::failed("the script creates no table to take")
            .hint("check any ⟨option:exclude⟩, and that it has CREATE TABLE statements, in UTF-8"));
    }
    Ok(Script {
        tables,
        loads,
        changes: reader.changes.all,
        left_out: reader.left_out,
        objects: sequences.into_iter().chain(reader.definitions.into_values()).collect(),
    })
}

/// A schema comes with its tables and types.
fn forget_schemas<'a>(left_out: &mut LeftOut, tables: &'a [Table], types: impl Iterator<Item = &'a SchemaObject>) {
    let names = tables.iter().flat_map(|table| table.partitions().chain([&table.name]));
    let names = names.chain(types.map(|object| &object.name));
    let schemas: HashSet<String> = names.filter_map(|name| Some(name.schema.as_ref()?.to_lowercase())).collect();
    left_out.retain("schema", |name| !schemas.contains(&name.to_lowercase()));
}

/// A pattern that matches nothing is a slip. A view, or a table that was not read, can be excluded but not taken.
fn refuse_idle_patterns(wanted: &TableFilter, tables: &[Table], unread: &[TableName]) -> Result<()> {
    let names = || tables.iter().map(|table| &table.name.name);
    let is_made = |pattern: &TablePattern| tables.iter().any(|table| pattern.matches(&table.name));
    let is_unread = |pattern: &TablePattern| unread.iter().any(|name| pattern.matches(name));
    if let Some(missing) = wanted.tables.iter().find(|pattern| !is_made(pattern)) {
        return Err(Error::failed(format!("the script creates no table `{}`", missing.text))
            .suggest(&missing.text, names())
            .hint("`typehop describe SCRIPT --from DIALECT` lists its tables"));
    }
    if let Some(idle) = wanted.exclude.iter().find(|pattern| !is_made(pattern) && !is_unread(pattern)) {
        return Err(Error::usage(format!("⟨option:exclude⟩ `{}` matches no table of the script", idle.text))
            .suggest(&idle.text, names())
            .hint("correct it, or leave it out"));
    }
    Ok(())
}

/// In lower case, the names of the script's objects of these kinds.
fn names_of(reader: &ScriptReader, kinds: &[&str]) -> HashSet<String> {
    let objects = reader.left_out.objects();
    let names = objects.iter().filter_map(|label| kinds.iter().find_map(|kind| label.strip_prefix(kind)));
    names.filter_map(|name| name.rsplit('.').next()).chain(["nextval"]).map(str::to_lowercase).collect()
}
