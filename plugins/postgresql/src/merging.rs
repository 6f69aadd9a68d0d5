//! How changed rows are found and written: <https://www.postgresql.org/docs/current/ddl-system-columns.html>

pub const QUERIES: [(&str, &str); 6] = [
    ("row_stamp", ROW_STAMP),
    ("temporary_schema", "SELECT pg_my_temp_schema()::regnamespace::text"),
    ("staged_names", STAGED_NAMES),
    ("create_like", "CREATE {temporary} TABLE {name} AS SELECT {columns} FROM {table} WHERE false"),
    ("update_from", "UPDATE {table} SET {set} FROM {side} WHERE {on}"),
    ("row_address", "{table}.tableoid::text || {table}.ctid::text"),
];

/// Each version of a row has its own place and transaction. The epoch has all that changes a value without making one:
/// another server or file, a column that was dropped and added, and a type's labels or fields.
const ROW_STAMP: &str = "
    WITH RECURSIVE
      own AS (SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        WHERE nspname = {schema_text}::name AND relname = {name_text}::name
        UNION SELECT inhrelid FROM pg_inherits JOIN own ON own.oid = inhparent),
      types AS (SELECT atttypid AS oid FROM pg_attribute JOIN own ON own.oid = attrelid WHERE attnum > 0
        UNION SELECT part FROM types JOIN pg_type t USING (oid), LATERAL (
          SELECT typelem UNION SELECT typbasetype UNION SELECT rngsubtype FROM pg_range WHERE rngtypid = t.oid
          UNION SELECT atttypid FROM pg_attribute WHERE attrelid = typrelid AND attnum > 0) parts(part)),
      versions AS (
        SELECT concat_ws(' ', oid, relfilenode) AS version FROM pg_class JOIN own USING (oid)
        UNION ALL SELECT concat_ws(' ', attrelid, attnum, xmin) FROM pg_attribute WHERE attnum > 0
          AND attrelid IN (SELECT oid FROM own UNION SELECT typrelid FROM pg_type JOIN types USING (oid))
        UNION ALL SELECT concat_ws(' ', oid, xmin) FROM pg_attrdef WHERE adrelid IN (SELECT oid FROM own)
        UNION ALL SELECT concat_ws(' ', oid, enumlabel) FROM pg_enum WHERE enumtypid IN (SELECT oid FROM types))
    SELECT 'hashtextextended(xmin::text, hashtidextended(ctid, tableoid::bigint))'::text,
      concat(extract(epoch FROM pg_postmaster_start_time()), ' ', md5(string_agg(version, ',' ORDER BY version)))
    FROM versions
    HAVING (SELECT bool_and(relkind IN ('r', 'p', 'm')) FROM pg_class JOIN own USING (oid))";

/// The server names a counter and a NOT NULL after their table, and cuts such a name at 63 bytes.
const STAGED_NAMES: &str = "
    WITH t AS (SELECT c.oid, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
      WHERE nspname = {schema_text}::name AND relname = {name_text}::name)
    SELECT format('ALTER SEQUENCE %s RENAME TO %I', s.oid::regclass, concat(t.relname, '_', attname, '_seq')::name)
    FROM t JOIN pg_depend ON refobjid = t.oid AND deptype = 'i' JOIN pg_class s ON s.oid = objid AND relkind = 'S'
      JOIN pg_attribute ON attrelid = t.oid AND attnum = refobjsubid
    WHERE s.relname ~ '_typehop_' OR octet_length(s.relname) = 63
    UNION ALL SELECT format('ALTER TABLE %s RENAME CONSTRAINT %I TO %I', t.oid::regclass, conname,
      concat(t.relname, '_', attname, '_not_null')::name)
    FROM t JOIN pg_constraint ON conrelid = t.oid AND contype = 'n' JOIN pg_attribute ON attrelid = t.oid AND attnum = conkey[1]
    WHERE conname ~ '_typehop_' OR octet_length(conname) = 63
    UNION ALL SELECT format('ALTER INDEX %s RENAME TO %I', i.oid::regclass, regexp_replace(i.relname, '_typehop_[0-9a-z]+$', ''))
    FROM t JOIN pg_index ON indrelid = t.oid JOIN pg_class i ON i.oid = indexrelid WHERE i.relname ~ '_typehop_[0-9a-z]+$'";
