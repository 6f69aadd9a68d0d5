//! PostgreSQL's safeguards, for its native connector and for its JDBC driver.

mod snapshot;

use typehop_connector::{Safeguards, SqlSession, TableOrQuery};
use typehop_findings::{Code, Finding, Findings, Result};
use typehop_schema::{ForeignKey, TableName};
use typehop_types::server::postgresql::DATABASE;

use crate::catalog::{existing_relation, texts};

/// A session is never outside a transaction, so that a pooler such as PgBouncer keeps it on one server connection.
/// Its settings, statements and locks then stay its own, and the pooler closes that connection when it leaves.
pub const STAY: &str = "BEGIN ISOLATION LEVEL READ COMMITTED";
/// A deferred check fails before the COMMIT, which would end the transaction and skip the BEGIN that follows.
pub const COMMIT: &str = "SET CONSTRAINTS ALL IMMEDIATE; COMMIT; BEGIN ISOLATION LEVEL READ COMMITTED";
pub const ROLLBACK: &str = "ROLLBACK; BEGIN ISOLATION LEVEL READ COMMITTED";
pub const NEW_SNAPSHOT: &str = "ROLLBACK; BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";

/// The limits of the server, the database and the role are meant for applications.
pub const NO_TIMEOUTS: &str = "
    SET statement_timeout = 0;
    SELECT set_config(name, '0', false) FROM pg_settings
    WHERE name IN ('lock_timeout', 'idle_in_transaction_session_timeout', 'idle_session_timeout', 'transaction_timeout')";
/// For a driver that ends the transaction before it leaves, and so hands its server connection back to the pool.
pub const LEAVE: &str =
    "ROLLBACK; BEGIN; SELECT pg_advisory_unlock_all(); RESET SESSION AUTHORIZATION; RESET ALL; DEALLOCATE ALL; COMMIT";

/// Each lock takes a place in the server's table of them, so a run with more tables than this locks the database.
const MOST_TABLE_LOCKS: usize = 200;
/// The letters of `typehop`.
const DATABASE_LOCK: i64 = 0x0074_7970_6568_6f70;

/// A key from a table to itself often needs no loosening, so it is left alone for a user who could not drop it.
const FOREIGN_KEY: &str = "
    SELECT (condeferrable AND confdeltype <> 'r')::text, format('%s.%I', connamespace::regnamespace, conname),
      format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
      format('ALTER TABLE %s ADD CONSTRAINT %I %s; COMMENT ON CONSTRAINT %2$I ON %1$s IS %4$L', conrelid::regclass,
        conname, pg_get_constraintdef(oid), obj_description(oid, 'pg_constraint'))
    FROM pg_constraint WHERE conrelid = $1::regclass AND conname = $2::name AND contype = 'f'
      AND (conrelid <> confrelid OR pg_has_role((SELECT relowner FROM pg_class WHERE oid = conrelid), 'USAGE'))";

/// Cascades, triggers, rules and views are the ways from one table's DELETE to another table.
const CAN_REACH_OTHERS: &str = "
    SELECT 'yes'::text FROM pg_class
    WHERE oid::regclass = ANY (string_to_array($1, chr(1))::regclass[]) AND (relhastriggers OR relhasrules OR relkind <> 'r')";

/// A partition's rows are its parent's, and a view's are those of the tables under it.
const OWN: &str = "
    WITH RECURSIVE own(relation) AS (
      SELECT unnest(string_to_array($1, chr(1))::regclass[])::oid
      UNION SELECT part FROM own JOIN (
        SELECT inhparent, inhrelid FROM pg_inherits JOIN pg_class p ON p.oid = inhparent WHERE relkind = 'p'
        UNION ALL SELECT ev_class, refobjid FROM pg_rewrite r JOIN pg_depend ON classid = r.tableoid AND objid = r.oid
          WHERE rulename = '_RETURN' AND refclassid = 'pg_class'::regclass AND ev_class >= 16384
      ) parts(whole, part) ON whole = relation)";

const NET_ROWS: &str = "
    SELECT sum(pg_stat_get_xact_tuples_inserted(relation) - pg_stat_get_xact_tuples_deleted(relation))::text
    FROM own WHERE current_setting('track_counts')::bool
    HAVING NOT EXISTS (SELECT 1 FROM pg_class JOIN own ON oid = relation WHERE relkind NOT IN ('r', 'p'))";

/// TRUNCATE counts no rows, but it writes the table's entry in the catalog.
const LOSSES: &str = "
    SELECT oid::regclass::text, (pg_stat_get_xact_tuples_deleted(oid) - pg_stat_get_xact_tuples_inserted(oid)
      + (xmin::text = (txid_current() % 4294967296)::text)::int
      + CASE WHEN oid IN (SELECT conrelid FROM pg_constraint WHERE confdeltype IN ('n', 'd'))
        THEN pg_stat_get_xact_tuples_updated(oid) ELSE 0 END)::text
    FROM pg_class WHERE relkind = 'r' AND relpersistence <> 't' AND oid >= 16384 AND oid NOT IN (SELECT relation FROM own)";

pub struct PostgresqlSafeguards;

impl Safeguards for PostgresqlSafeguards {
    fn hold(&self, source: &mut dyn SqlSession, scanned: &[TableOrQuery<'_>], findings: &Findings) -> Result<bool> {
        snapshot::hold(source, scanned, findings)
    }

    fn check_read(&self, source: &mut dyn SqlSession, from: TableOrQuery<'_>, findings: &Findings) -> Result<()> {
        snapshot::check_read(source, from, findings)
    }

    fn share_snapshot(&self, source: &mut dyn SqlSession) -> Result<Option<String>> {
        snapshot::share(source)
    }

    fn hides_rows(&self, target: &mut dyn SqlSession, table: &TableName) -> Result<bool> {
        Ok(existing_relation(target, table)?.hides_rows)
    }

    fn risks_of_emptying(&self, target: &mut dyn SqlSession, table: &TableName) -> Result<Vec<Finding>> {
        if !self.hides_rows(target, table)? {
            return Ok(Vec::new());
        }
        let message = format!("row security may hide rows of {table} in the target, and those would stay as they are");
        Ok(vec![Finding::new(Code::HiddenRows, message).advice("connect as a role with BYPASSRLS")])
    }

    /// The lock reaches partitions, and the tables under a view. A foreign table cannot be locked.
    fn keep_writers_out(&self, target: &mut dyn SqlSession, table: &TableName) -> Result<()> {
        let name = existing_relation(target, table)?.own_rows();
        let lock =
            format!("SAVEPOINT typehop_lock; LOCK TABLE {name} IN SHARE ROW EXCLUSIVE MODE; RELEASE typehop_lock");
        match target.execute(&lock) {
            Err(error) if !error.is_transient() => target.execute("ROLLBACK TO typehop_lock; RELEASE typehop_lock"),
            outcome => outcome,
        }
    }

    fn net_rows(&self, target: &mut dyn SqlSession, table: &TableName) -> Result<Option<i64>> {
        let name = existing_relation(target, table)?.full_name;
        let net_rows = target.query_with(&format!("{OWN} {NET_ROWS}"), &[&name])?.concat().pop().flatten();
        Ok(net_rows.and_then(|count| count.parse().ok()))
    }

    fn own_rows_prefix(&self, database: &mut dyn SqlSession, table: &TableName) -> Result<&'static str> {
        Ok(existing_relation(database, table)?.own_rows_prefix())
    }

    fn turn_queries(&self, keys: &[i64]) -> Vec<String> {
        let exclusive = |key: &i64| format!("SELECT pg_try_advisory_lock({key})::int");
        if keys.len() > MOST_TABLE_LOCKS {
            return vec![exclusive(&DATABASE_LOCK)];
        }
        let shared = format!("SELECT pg_try_advisory_lock_shared({DATABASE_LOCK})::int");
        [shared].into_iter().chain(keys.iter().map(exclusive)).collect()
    }

    fn database_of(&self, database: &mut dyn SqlSession) -> Result<Option<String>> {
        Ok(texts(database, DATABASE, &[])?.pop())
    }

    fn commit_mark(&self, target: &mut dyn SqlSession) -> Result<Option<String>> {
        first(target, "SELECT extract(epoch FROM pg_postmaster_start_time()) || '/' || txid_current()")
    }

    /// A server that has started anew, or another one, may have given the number to another transaction.
    fn was_committed(&self, target: &mut dyn SqlSession, mark: &str) -> Result<Option<bool>> {
        let query = "SELECT txid_status(split_part($1, '/', 2)::bigint)
                     WHERE extract(epoch FROM pg_postmaster_start_time())::text = split_part($1, '/', 1)";
        Ok(match target.query_with(query, &[mark])?.into_iter().flatten().flatten().next().as_deref() {
            Some("committed") => Some(true),
            Some("aborted") => Some(false),
            _ => None,
        })
    }

    fn run_deferred_triggers(&self, target: &mut dyn SqlSession) -> Result<bool> {
        target.execute("SET CONSTRAINTS ALL IMMEDIATE").map(|()| true)
    }

    fn has_savepoints(&self) -> bool {
        true
    }

    /// Only a superuser can turn a key's triggers off. Anyone can defer a deferrable key, and its owner can drop any.
    fn loosen(&self, target: &mut dyn SqlSession, keys: &[(&TableName, &ForeignKey)]) -> Result<Option<Vec<String>>> {
        let mut restore = vec!["SET CONSTRAINTS ALL IMMEDIATE".to_owned()];
        for (table, key) in keys {
            let table = existing_relation(target, table)?.full_name;
            for row in target.query_with(FOREIGN_KEY, &[&table, key.name.as_deref().unwrap_or_default()])? {
                let [Some(can_defer), Some(name), Some(drop), Some(add)] = row.as_slice() else { continue };
                if can_defer == "true" {
                    target.execute(&format!("SET CONSTRAINTS {name} DEFERRED"))?;
                } else {
                    target.execute(drop)?;
                    restore.push(add.clone());
                }
            }
        }
        Ok(Some(restore))
    }

    fn losses_beside(&self, target: &mut dyn SqlSession, tables: &[TableName]) -> Result<Vec<(String, i64)>> {
        let names = tables.iter().map(|table| Ok(existing_relation(target, table)?.full_name));
        let names = names.collect::<Result<Vec<_>>>()?.join("\u{1}");
        if target.query_with(CAN_REACH_OTHERS, &[&names])?.is_empty() {
            return Ok(Vec::new());
        }
        let loss = |row: Vec<Option<String>>| Some((row.first()?.clone()?, row.get(1)?.as_ref()?.parse().ok()?));
        Ok(target.query_with(&format!("{OWN} {LOSSES}"), &[&names])?.into_iter().filter_map(loss).collect())
    }
}

fn first(database: &mut dyn SqlSession, query: &str) -> Result<Option<String>> {
    Ok(database.query(query)?.into_iter().flatten().next().flatten())
}
