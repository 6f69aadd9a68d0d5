//! Moving a sequence past the values that were copied. Other tables and sessions may draw on it too.

use serde::Deserialize;
use typehop_connector::{Advance, SqlSession};
use typehop_findings::Result;
use typehop_schema::{Sql, TableName};
use typehop_types::server::postgresql::SEQUENCE;

use super::table::sequence_of;
use super::{existing_relation, records};

#[derive(Deserialize)]
struct Sequence {
    least: i64,
    most: i64,
    step: i64,
    may_read: bool,
    may_move: bool,
    tells_last_value: bool,
}

pub(super) fn advance(
    database: &mut dyn SqlSession,
    table: &TableName,
    column: &str,
    [lowest, highest]: [i128; 2],
) -> Result<Advance> {
    let relation = existing_relation(database, table)?.oid;
    let Some(name) = sequence_of(database, &relation, column)? else { return Ok(Advance::Unknown) };
    let literal = Sql::new(database.mapper()).text(&name);
    let refused = |why: &str| Ok(Advance::Refused { sequence: name.clone(), why: why.to_owned() });
    let Some(sequence) = records::<Sequence>(database, SEQUENCE, &[&name])?.pop() else {
        return refused("this user may neither read nor update it");
    };
    let Sequence { least, most, step, .. } = sequence;
    let (last_taken, is_before) = if step > 0 { (highest, "<=") } else { (lowest, ">=") };
    let next = if sequence.may_read {
        format!("(SELECT last_value::numeric + is_called::int * ({step})::numeric FROM {name})")
    } else if sequence.may_move {
        format!("nextval({literal})")
    } else if sequence.tells_last_value {
        format!("pg_sequence_last_value({literal})::numeric + ({step})")
    } else {
        "NULL".to_owned()
    };
    let is_behind = format!("coalesce({next} {is_before} {last_taken}, true)");
    let is_in_range = (least.into()..=most.into()).contains(&last_taken);
    if sequence.may_move && is_in_range {
        // Without the lock, the lower of two tables' values could be set last.
        let key = format!("'pg_class'::regclass::int, {literal}::regclass::int");
        database.query(&format!("SELECT 1 FROM pg_advisory_lock({key})"))?;
        database.query(&format!("SELECT setval({literal}, {last_taken})::text WHERE {is_behind}"))?;
        database.query(&format!("SELECT 1 FROM pg_advisory_unlock({key})"))?;
    } else if !database.query(&format!("SELECT 1 WHERE {is_behind}"))?.is_empty() {
        return refused(if is_in_range { "this user may not update it" } else { "the values go beyond its range" });
    }
    Ok(Advance::Done)
}
