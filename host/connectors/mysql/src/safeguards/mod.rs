//! The safeguards of MySQL and MariaDB, for their native connector and for their JDBC drivers.

mod engines;
mod stand_in;
mod together;

use typehop_connector::{
    Handover, Safeguards, SqlSession, StandIn, TableOrQuery, Trigger, Undo, ask, ask_texts, losses_by_counting,
    reached_by_triggers,
};
use typehop_findings::{Code, ErrorKind, Finding, Findings, Result};
use typehop_schema::{TableName, quote_table_exact};
use typehop_types::server::mysql::{ENGINE, INDEXES, TRIGGER_BODIES};

use crate::catalog::{Grants, SERVER, rows, schema_or_own};

/// The server's limits are meant for applications. Each statement is skipped on a server that lacks its setting.
pub const NO_LIMITS: [&str; 5] = [
    "SET sql_select_limit = 18446744073709551615, sql_safe_updates = 0",
    "SET completion_type = 0",
    "SET max_statement_time = 0, idle_transaction_timeout = 0, idle_readonly_transaction_timeout = 0, \
     idle_write_transaction_timeout = 0",
    "SET max_execution_time = 0",
    "SET wait_timeout = 2147483, net_read_timeout = 2147483, net_write_timeout = 2147483, \
     lock_wait_timeout = 31536000, innodb_lock_wait_timeout = 31536000, sql_big_selects = 1",
];

/// A table made LIKE one of another engine, such as MERGE or FEDERATED, would share its rows.
const SELF_CONTAINED_ENGINES: [&str; 4] = ["MyISAM", "Aria", "MEMORY", "CSV"];

pub struct MysqlSafeguards;

impl Safeguards for MysqlSafeguards {
    /// Opening a table keeps it from being altered until the transaction ends. The snapshot starts only at the first
    /// row that is read, and so after every table is held.
    fn hold(&self, source: &mut dyn SqlSession, scanned: &[TableOrQuery<'_>], _findings: &Findings) -> Result<bool> {
        source.restart_snapshot()?;
        let mut tables = Vec::new();
        for from in scanned {
            // One statement holds its own tables.
            let TableOrQuery::Table(name) = from else { continue };
            let probe = format!("SELECT 1 FROM {} LIMIT 0", from.sql(source.mapper().syntax()));
            source.query(&probe).map_err(|error| error.within(format_args!("cannot read {}", from.label())))?;
            tables.push(TableName::clone(name));
        }
        let mut is_indirect = tables.len() < scanned.len();
        for same_schema in tables.chunk_by(|one, other| one.schema == other.schema) {
            let views = engines::views(source, same_schema[0].schema.as_deref())?;
            is_indirect |= views.iter().any(|[view, _]| same_schema.iter().any(|table| table.name == *view));
        }
        Ok(is_indirect)
    }

    fn starts_snapshots_together(&self) -> bool {
        true
    }

    fn start_together(
        &self,
        keeper: &mut dyn SqlSession,
        sessions: &mut [&mut dyn SqlSession],
        tables: &[TableName],
    ) -> Result<bool> {
        together::start(keeper, sessions, tables)
    }

    fn outside_snapshot(&self, source: &mut dyn SqlSession, tables: &[TableName]) -> Result<Vec<TableName>> {
        engines::without_transactions(source, tables)
    }

    fn freeze(&self, source: &mut dyn SqlSession, tables: &[TableName]) -> Result<()> {
        let locks: Vec<_> = tables.iter().map(|table| format!("{} READ", quoted(source, table))).collect();
        source.execute(&format!("LOCK TABLES {}", locks.join(", ")))
    }

    /// A view has no checksum, so every table that could be under it stands for it.
    fn checksum(&self, source: &mut dyn SqlSession, table: &TableName) -> Result<Option<String>> {
        let own = source.query(&format!("CHECKSUM TABLE {}", quoted(source, table)))?.concat().pop().flatten();
        let names = engines::plain_tables(source, table.schema.as_deref())?;
        if own.is_some() || names.is_empty() {
            return Ok(own);
        }
        let tables: Vec<_> =
            names.into_iter().map(|name| quoted(source, &TableName { name, ..table.clone() })).collect();
        Ok(Some(rows::<2>(source, &format!("CHECKSUM TABLE {}", tables.join(", ")), &[])?.concat().join(" ")))
    }

    /// The catalog lists only the columns that the user has a privilege on.
    fn hides_columns(&self, database: &mut dyn SqlSession, table: &TableName) -> Result<bool> {
        let table = quoted(database, table);
        let mut can_select = |what: &str| match database.query(&format!("SELECT {what} FROM {table} LIMIT 0")) {
            Err(error) if error.is_transient() => Err(error),
            outcome => Ok(outcome.is_ok()),
        };
        Ok(!can_select("*")? && can_select("1")?)
    }

    fn risks_of_emptying(&self, target: &mut dyn SqlSession, table: &TableName) -> Result<Vec<Finding>> {
        let mut risks = Vec::new();
        let triggers = triggers(target, table)?;
        let reached = reached_by_triggers(target, table, &triggers)?;
        let can_roll_back = self.undo(target, table)? == Undo::Rollback;
        // Where both can be rolled back, the run counts what is really lost.
        for other in if can_roll_back { engines::without_transactions(target, &reached)? } else { reached } {
            let message =
                format!("a trigger of {table} may delete rows of {other}, and no rollback could restore them");
            risks.push(Finding::new(Code::OtherTableChanged, message).object(other));
        }
        if can_roll_back && may_have_hidden_children(target, table)? {
            let message = format!("this user cannot see whether other tables point at the rows of {table}");
            risks.push(
                Finding::new(Code::HiddenTables, message).advice("connect as a user who may SELECT the whole schema"),
            );
        }
        Ok(risks)
    }

    fn may_hide_keys(&self, target: &mut dyn SqlSession) -> Result<bool> {
        Ok(!Grants::read(target)?.sees_every_schema())
    }

    /// A hidden key must refuse the deletion if it would, and must not cascade. So the deletion is first tried with the
    /// keys on, and taken back. A trigger is not run twice, since not all that it does can be taken back.
    fn empty(&self, target: &mut dyn SqlSession, table: &TableName, deletion: &str) -> Result<()> {
        let could_cascade = self.may_hide_keys(target)?
            && rows::<1>(target, "SELECT @@foreign_key_checks + 0", &[])?.concat() == ["1"]
            && self.undo(target, table)? == Undo::Rollback
            && triggers(target, table)?.iter().all(|[own, _]| *own != table.name);
        if !could_cascade {
            return target.execute(deletion);
        }
        for statement in ["SAVEPOINT typehop_trial", deletion, "ROLLBACK TO SAVEPOINT typehop_trial"] {
            target.execute(statement)?;
        }
        target.execute("SET foreign_key_checks = 0")?;
        let deleted = target.execute(deletion);
        deleted.and(target.execute("SET foreign_key_checks = 1"))
    }

    fn losses_beside(&self, target: &mut dyn SqlSession, tables: &[TableName]) -> Result<Vec<(String, i64)>> {
        losses_by_counting(target, tables, triggers)
    }

    fn turn_queries(&self, keys: &[i64]) -> Vec<String> {
        keys.iter().map(|key| format!("SELECT GET_LOCK('typehop {key:016x}', 0)")).collect()
    }

    fn database_of(&self, database: &mut dyn SqlSession) -> Result<Option<String>> {
        Ok(rows::<1>(database, &format!("SELECT {SERVER}"), &[])?.concat().pop())
    }

    fn undo(&self, target: &mut dyn SqlSession, table: &TableName) -> Result<Undo> {
        let schema = schema_or_own(target, table.schema.as_deref())?;
        let key: &[&str] = &[&schema, &table.name];
        let [kind, engine, transactions] = ask_texts(target, ENGINE, key)?.pop().unwrap_or_default();
        if kind == "VIEW" && !engines::without_transactions(target, std::slice::from_ref(table))?.is_empty() {
            return Ok(Undo::Impossible);
        }
        Ok(match transactions.as_str() {
            "NO" if SELF_CONTAINED_ENGINES.contains(&engine.as_str()) => Undo::StandIn,
            "NO" => Undo::Impossible,
            _ => Undo::Rollback,
        })
    }

    fn make_stand_in(&self, target: &mut dyn SqlSession, stand_in: &StandIn<'_>) -> Result<()> {
        stand_in::make(target, stand_in)
    }

    fn hand_over(&self, target: &mut dyn SqlSession, stand_in: &StandIn<'_>) -> Result<Handover> {
        stand_in::hand_over(target, stand_in)
    }

    fn rename_together(&self, target: &dyn SqlSession, names: &[(&TableName, &TableName)]) -> Option<String> {
        Some(rename(target, names))
    }
}

fn rename(target: &dyn SqlSession, names: &[(&TableName, &TableName)]) -> String {
    let pairs: Vec<_> =
        names.iter().map(|(from, to)| format!("{} TO {}", quoted(target, from), quoted(target, to))).collect();
    format!("RENAME TABLE {}", pairs.join(", "))
}

fn quoted(database: &dyn SqlSession, table: &TableName) -> String {
    quote_table_exact(database.mapper().syntax(), table)
}

fn triggers(database: &mut dyn SqlSession, beside: &TableName) -> Result<Vec<Trigger>> {
    let schema = schema_or_own(database, beside.schema.as_deref())?;
    ask_texts(database, TRIGGER_BODIES, &[&schema])
}

/// Whether the table has rows that a table which this user cannot see might point at.
fn may_have_hidden_children(target: &mut dyn SqlSession, table: &TableName) -> Result<bool> {
    // Only a user with privileges on the whole schema is told that a table does not exist.
    let absent = quoted(target, &TableName { name: "typehop looks for no table".into(), ..table.clone() });
    match target.query(&format!("SELECT 1 FROM {absent}")) {
        Err(error) if error.is_transient() => return Err(error),
        Err(error) if error.kind != ErrorKind::UnknownName => {}
        _ => return Ok(false),
    }
    let schema = schema_or_own(target, table.schema.as_deref())?;
    let any_row = format!("SELECT 1 FROM {} LIMIT 1", quoted(target, table));
    Ok(!ask(target, INDEXES, &[&schema, &table.name])?.is_empty() && !target.query(&any_row)?.is_empty())
}
