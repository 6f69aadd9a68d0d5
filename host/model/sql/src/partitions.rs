//! Partitions that are tables with names of their own, in a dialect whose other databases can be given them.

use std::collections::HashMap;

use typehop_schema::{DefaultValue, Expression, Partition, PartitionIndex, Partitioning, TableName, alike};
use typehop_types::Mapper;

use crate::cursor::Cursor;
use crate::details::text_of_rest;
use crate::reader::ScriptReader;
use crate::sequences::sequence_of_default;
use crate::table::{PartitionPart, ScriptTable};
use crate::tables::TableId;

fn key(reader: &ScriptReader, name: &TableName) -> String {
    reader.full_name(name).to_string().to_lowercase()
}

fn expression(sql: String) -> Expression {
    Expression { sql, ..Expression::default() }
}

/// The whole table, if this is a partition of one.
pub(crate) fn whole_of(reader: &ScriptReader, partition: &TableName) -> Option<TableId> {
    reader.tables.find(reader.wholes.get(&key(reader, partition))?)
}

/// Takes what follows PARTITION BY.
pub(crate) fn take_partition_key(statement: &mut Cursor, table: &mut ScriptTable) {
    let start = statement.position();
    statement.skip();
    statement.skip();
    table.partitioning = Some(Partitioning { key: expression(statement.text_since(start)), partitions: Vec::new() });
}

/// Follows what comes after PARTITION OF. `None` if the partition is not kept.
pub(crate) fn create_partition(reader: &mut ScriptReader, name: &TableName, statement: &mut Cursor) -> Option<()> {
    let parent = reader.table_name(statement).ok()?;
    let has_clauses = statement.at_group() && statement.skip();
    let start = statement.position();
    statement.skip_until(|it| it.at("TABLESPACE USING") || (it.at("WITH") && it.position() > start + 2));
    let id = add(reader, &parent, name, statement.text_since(start))?;
    if has_clauses || !statement.is_done() {
        reader.tables[id].left_out.push(format!("what partition {} says beside its bounds", name.name));
    }
    Some(())
}

/// Follows what comes after ATTACH PARTITION. `None` if the partition is not kept.
pub(crate) fn attach_partition(
    reader: &mut ScriptReader,
    parent: &TableName,
    child: ScriptTable,
    bounds: &Cursor,
) -> Option<()> {
    let own = child.partitioning.unwrap_or_default();
    let own_key = if own.key.sql.is_empty() { String::new() } else { format!(" PARTITION BY {}", own.key.sql) };
    let id = add(reader, parent, &child.name, text_of_rest(bounds) + &own_key)?;
    for Partition { name, parent, bounds, .. } in own.partitions {
        add(reader, parent.as_ref().unwrap_or(&child.name), &name, bounds.sql);
    }
    let whole = &mut reader.tables[id];
    let checks = child.checks.iter().filter(|check| !whole.checks.iter().any(|own| own.name == check.name));
    let indexes = child.indexes.iter().chain(&child.special_indexes).map(|index| index.label());
    let settings = child.clauses.iter().map(|clause| clause.label.clone());
    let keys = child.foreign_keys.iter().map(|key| format!("foreign key to {}", key.parent));
    let mut lost = Vec::from_iter(checks.map(|check| check.label()).chain(indexes).chain(settings).chain(keys));
    lost.extend(child.comment.map(|_| "the comment".to_owned()));
    for column in &child.columns {
        lost.extend(column.comment.as_ref().map(|_| format!("the comment of column {}", column.name)));
        let Some(own) = whole.position(&column.name).map(|at| &whole.columns[at]) else { continue };
        if own.nullable && !column.nullable {
            lost.push(format!("NOT NULL of column {}", column.name));
        }
        if column.default != own.default && !column.default.as_ref().is_some_and(|it| draws(reader.mapper, it)) {
            lost.push(format!("default of column {}", column.name));
        }
    }
    whole.left_out.extend(lost.iter().map(|label| format!("{label} of partition {}", child.name.name)));
    whole.left_out.extend(child.left_out);
    whole.partition_parts.extend(child.partition_parts);
    Some(())
}

/// A dump gives such a default to the whole table later than to its partitions.
fn draws(mapper: &Mapper, default: &DefaultValue) -> bool {
    matches!(default, DefaultValue::Expression(sql) if sequence_of_default(mapper.syntax(), sql).is_some())
}

/// Names what ALTER TABLE changes in a partition, if this is one.
pub(crate) fn name_alteration(reader: &mut ScriptReader, partition: &TableName, action: &Cursor) -> Option<()> {
    let id = whole_of(reader, partition)?;
    (!action.at("OWNER") && action.count_phrase("DEFAULT nextval") == 0).then_some(())?;
    reader.tables[id].left_out.push(format!("what line {} changes in partition {}", action.line(), partition.name));
    Some(())
}

fn add(reader: &mut ScriptReader, parent: &TableName, name: &TableName, bounds: String) -> Option<TableId> {
    let (id, parent) = match whole_of(reader, parent) {
        Some(id) => (id, Some(reader.full_name(parent))),
        None => (reader.tables.find(parent)?, None),
    };
    let partition = Partition { name: reader.full_name(name), parent, bounds: expression(bounds), indexes: Vec::new() };
    reader.tables[id].partitioning.as_mut()?.partitions.push(partition);
    reader.wholes.insert(key(reader, name), reader.tables[id].name.clone());
    reader.passed_over.insert(name.name.to_lowercase(), name.clone());
    Some(id)
}

/// Follows DROP TABLE or DETACH PARTITION, if that is about a partition.
pub(crate) fn drop_partition(reader: &mut ScriptReader, name: &TableName) -> Option<()> {
    let id = whole_of(reader, name)?;
    reader.wholes.remove(&key(reader, name));
    let mut gone = vec![reader.full_name(name).to_string()];
    let is_gone = |gone: &[String], name: &TableName| gone.iter().any(|own| alike(own, &name.to_string()));
    let whole = &mut reader.tables[id];
    whole.partitioning.as_mut()?.partitions.retain(|partition| {
        let goes = is_gone(&gone, &partition.name) || partition.parent.as_ref().is_some_and(|it| is_gone(&gone, it));
        gone.extend(goes.then(|| partition.name.to_string()));
        !goes
    });
    whole.partition_parts.retain(|part| !is_gone(&gone, &part.partition));
    Some(())
}

/// Keeps what ALTER TABLE adds to a partition, if this is one.
pub(crate) fn add_constraint(reader: &mut ScriptReader, partition: &TableName, action: &Cursor) -> Option<()> {
    let mut ahead = action.rest();
    ahead.take("ADD").then_some(())?;
    let name = if ahead.take("CONSTRAINT") { ahead.name().ok()? } else { format!("on line {}", action.line()) };
    let kinds =
        [("PRIMARY", "primary key"), ("UNIQUE", "unique index"), ("FOREIGN", "foreign key"), ("CHECK", "check")];
    let kind = kinds.iter().find(|(word, _)| ahead.at(word)).map_or("exclusion", |(_, kind)| kind);
    add_part(
        reader,
        partition,
        kind,
        PartitionIndex { name, start: "ALTER TABLE".into(), rest: expression(text_of_rest(action)) },
    )
}

/// Keeps an index of a partition, if this is one. `rest` follows the partition's name.
pub(crate) fn add_index(
    reader: &mut ScriptReader,
    partition: &TableName,
    (name, is_unique): (Option<&str>, bool),
    rest: &Cursor,
) -> Option<()> {
    let named = name.map(|name| reader.sql.name(name) + " ").unwrap_or_default();
    let start = format!("CREATE {}INDEX {named}ON", if is_unique { "UNIQUE " } else { "" });
    let name = name.map_or_else(|| format!("on line {}", rest.line()), String::from);
    add_part(reader, partition, "index", PartitionIndex { name, start, rest: expression(text_of_rest(rest)) })
}

fn add_part(
    reader: &mut ScriptReader,
    partition: &TableName,
    kind: &'static str,
    statement: PartitionIndex,
) -> Option<()> {
    let (id, partition) = (whole_of(reader, partition)?, reader.full_name(partition));
    let index = TableName { name: statement.name.clone(), ..partition.clone() };
    reader.wholes.insert(key(reader, &index), reader.tables[id].name.clone());
    reader.tables[id].partition_parts.push(PartitionPart { partition, kind, statement, is_share: false });
    Some(())
}

/// Follows what comes after ALTER INDEX, if it makes a partition's index a share of its parent's.
pub(crate) fn attach_index(reader: &mut ScriptReader, statement: &mut Cursor) -> Option<()> {
    statement.table_name().ok()?;
    statement.take("ATTACH PARTITION").then_some(())?;
    let index = statement.table_name().ok()?;
    let id = whole_of(reader, &index)?;
    reader.tables[id].partition_parts.iter_mut().find(|part| part.statement.name == index.name)?.is_share = true;
    Some(())
}

/// Gives each partition its shares, and the whole table the statements that make the rest of its parts.
pub(crate) fn settle_partitions(reader: &mut ScriptReader) {
    let usual = reader.mapper.syntax().get_default_schema();
    for table in reader.tables.iter_mut() {
        let Some(mut partitioning) = table.partitioning.take() else { continue };
        let names = partitioning.partitions.iter().map(|partition| partition.name.to_string().to_lowercase());
        let places: HashMap<String, usize> = names.zip(0..).collect();
        for PartitionPart { partition, kind, statement, is_share } in std::mem::take(&mut table.partition_parts) {
            let Some(&at) = places.get(&partition.to_string().to_lowercase()) else { continue };
            let own = &mut partitioning.partitions[at];
            if !is_share {
                let sql = format!("{} {} {}", statement.start, reader.sql.table(&own.name), statement.rest.sql);
                table.follow_ups.push((format!("{kind} {} of partition {}", statement.name, own.name.name), sql));
            } else if kind != "primary key" {
                own.indexes.push(statement);
            } else if !statement.name.ends_with("_pkey") {
                table.left_out.push(format!("the name of key {} of partition {}", statement.name, own.name.name));
            }
        }
        let home = table.name.schema.as_deref().unwrap_or(usual);
        for partition in &mut partitioning.partitions {
            for name in partition.parent.iter_mut().chain([&mut partition.name]) {
                name.schema.take_if(|schema| alike(schema, home));
            }
        }
        table.partitioning = Some(partitioning);
    }
}
