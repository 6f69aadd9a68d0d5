//! SQLite has one writer and a true snapshot, so only its triggers need watching.

use typehop_connector::{Safeguards, SqlSession, Trigger, ask_texts, losses_by_counting};
use typehop_findings::Result;
use typehop_schema::{TableName, quote_exact};
use typehop_types::server::sqlite::TRIGGER_BODIES;

pub struct SqliteSafeguards;

impl Safeguards for SqliteSafeguards {
    fn losses_beside(&self, target: &mut dyn SqlSession, tables: &[TableName]) -> Result<Vec<(String, i64)>> {
        losses_by_counting(target, tables, triggers)
    }
}

fn triggers(database: &mut dyn SqlSession, beside: &TableName) -> Result<Vec<Trigger>> {
    let schema = quote_exact(database.mapper().syntax(), crate::describe::schema_of(beside));
    ask_texts(database, TRIGGER_BODIES, &[&schema])
}
