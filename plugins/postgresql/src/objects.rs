//! What stands beside tables. The server prints a name with its schema unless the session's search path finds it.
//! <https://www.postgresql.org/docs/current/functions-info.html#FUNCTIONS-INFO-CATALOG>

pub const QUERIES: [(&str, &str); 10] = [
    ("schemas", SCHEMAS),
    ("objects", OBJECTS),
    ("sequences", SEQUENCES),
    ("sequence_defaults", SEQUENCE_DEFAULTS),
    ("extension_tables", EXTENSION_TABLES),
    ("restart_sequence", "ALTER SEQUENCE {name} RESTART WITH {next}"),
    ("advance_sequence", ADVANCE_SEQUENCE),
    ("own_sequence", "ALTER SEQUENCE {name} OWNED BY {table}.{column}"),
    ("script_start", "SET client_encoding = 'UTF8';\nSET check_function_bodies = false"),
    ("use_schema", "SET search_path = {schema}, public"),
];

const SCHEMAS: &str = "
    SELECT nspname::text, CASE WHEN nspname = current_schema() THEN 'own' ELSE 'beside' END FROM pg_namespace n
    WHERE nspname = current_schema() OR nspname !~ '^(pg_|information_schema$)' AND n.oid IN (
      SELECT namespace FROM (
        SELECT tableoid, oid, relnamespace FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'f')
          OR relkind = 'S' AND NOT EXISTS (SELECT 1 FROM pg_depend
            WHERE classid = pg_class.tableoid AND objid = pg_class.oid AND deptype IN ('a', 'i'))
        UNION ALL SELECT tableoid, oid, pronamespace FROM pg_proc WHERE oid >= 16384) o (catalog, id, namespace)
      WHERE NOT EXISTS (SELECT 1 FROM pg_depend WHERE classid = catalog AND objid = id AND deptype IN ('e', 'i')))
    ORDER BY 1";

/// An enum that a table uses comes with that table.
const OBJECTS: &str = r"
    WITH space AS (SELECT oid FROM pg_namespace WHERE nspname = {schema_text}::name),
    member AS (SELECT classid, objid FROM pg_depend WHERE deptype = 'e'
      OR deptype = 'i' AND classid = 'pg_proc'::regclass),
    shown AS (
      SELECT oid, relname, relkind, reloptions, relispopulated,
        CASE relkind WHEN 'v' THEN 'view' ELSE 'materialized view' END AS kind
      FROM pg_class c WHERE relnamespace = (SELECT oid FROM space) AND relkind IN ('v', 'm')
        AND (c.tableoid, c.oid) NOT IN (SELECT * FROM member)),
    own_type AS (
      SELECT t.oid AS id, t.* FROM pg_type t WHERE typnamespace = (SELECT oid FROM space)
        AND (t.tableoid, t.oid) NOT IN (SELECT * FROM member)),
    routine AS (
      SELECT p.oid AS id, p.* FROM pg_proc p WHERE pronamespace = (SELECT oid FROM space) AND p.oid >= 16384
        AND (p.tableoid, p.oid) NOT IN (SELECT * FROM member)),
    part (place, step, kind, name, on_table, statement, needs) AS (
      SELECT oid, 0, kind, relname, NULL::name,
        format(E'CREATE %s %s%s AS\n%s%s', upper(kind), oid::regclass,
          ' WITH (' || array_to_string(reloptions, ', ') || ')', rtrim(pg_get_viewdef(oid), ';'),
          CASE WHEN NOT relispopulated THEN E'\n  WITH NO DATA' END),
        (SELECT string_agg(DISTINCT coalesce('function ' || p.proname, 'operator ' || o.oprname), E'\n')
          FROM pg_rewrite r JOIN pg_depend d ON d.classid = r.tableoid AND d.objid = r.oid
            LEFT JOIN pg_proc p ON refclassid = 'pg_proc'::regclass AND p.oid = refobjid
            LEFT JOIN pg_operator o ON refclassid = 'pg_operator'::regclass AND o.oid = refobjid
          WHERE ev_class = shown.oid AND rulename = '_RETURN' AND refobjid >= 16384
            AND (refclassid, refobjid) NOT IN (SELECT * FROM member))
      FROM shown
      UNION ALL SELECT oid, 1, kind, relname, NULL, pg_get_indexdef(indexrelid), NULL
        FROM shown JOIN pg_index ON indrelid = oid
      UNION ALL SELECT s.oid, 2, kind, relname, NULL, format('ALTER VIEW %s ALTER COLUMN %I SET DEFAULT %s',
          s.oid::regclass, attname, pg_get_expr(adbin, adrelid)), NULL
        FROM shown s JOIN pg_attrdef ON adrelid = s.oid JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum
      UNION ALL SELECT oid, 3, kind, relname, NULL, format('COMMENT ON %s %s%s IS %L',
          CASE objsubid WHEN 0 THEN upper(kind) ELSE 'COLUMN' END, oid::regclass, '.' || quote_ident(attname),
          description), NULL
        FROM shown JOIN pg_description ON objoid = oid AND classoid = 'pg_class'::regclass
          LEFT JOIN pg_attribute ON attrelid = oid AND attnum = objsubid
      UNION ALL SELECT r.oid, 0, 'rule', rulename, relname, rtrim(pg_get_ruledef(r.oid, true), ';'), NULL
        FROM pg_rewrite r JOIN pg_class c ON c.oid = ev_class
        WHERE relnamespace = (SELECT oid FROM space) AND rulename <> '_RETURN'
          AND (c.tableoid, c.oid) NOT IN (SELECT * FROM member)
      UNION ALL SELECT g.oid, step, 'trigger', tgname, relname, CASE step WHEN 0 THEN pg_get_triggerdef(g.oid, true)
          ELSE format('ALTER TABLE %s %s TRIGGER %I', tgrelid::regclass,
            CASE tgenabled WHEN 'D' THEN 'DISABLE' WHEN 'R' THEN 'ENABLE REPLICA' ELSE 'ENABLE ALWAYS' END, tgname)
          END, NULL
        FROM pg_trigger g JOIN pg_class c ON c.oid = tgrelid, generate_series(0, 1) step
        WHERE relnamespace = (SELECT oid FROM space) AND NOT tgisinternal AND (step = 0 OR tgenabled <> 'O')
          AND (c.tableoid, c.oid) NOT IN (SELECT * FROM member)
      UNION ALL SELECT id, 0, 'function', proname, NULL, CASE WHEN aggfnoid IS NULL THEN pg_get_functiondef(id)
          WHEN aggkind = 'n' THEN format('CREATE AGGREGATE %I.%I(%s) (%s)', {schema_text}, proname,
            coalesce(nullif(pg_get_function_arguments(id), ''), '*'),
            concat_ws(', ', 'SFUNC = ' || aggtransfn, 'STYPE = ' || format_type(aggtranstype, NULL),
              'FINALFUNC = ' || nullif(aggfinalfn::text, '-'), CASE WHEN aggfinalextra THEN 'FINALFUNC_EXTRA' END,
              'COMBINEFUNC = ' || nullif(aggcombinefn::text, '-'), 'INITCOND = ' || quote_literal(agginitval)))
          END, NULL
        FROM routine LEFT JOIN pg_aggregate ON aggfnoid = id
      UNION ALL SELECT id, 0, 'domain', typname, NULL, concat('CREATE DOMAIN ', id::regtype, ' AS ',
          format_type(typbasetype, typtypmod),
          (SELECT ' COLLATE ' || quote_ident(collname) FROM pg_collation c
            WHERE c.oid = typcollation AND collname <> 'default'),
          ' DEFAULT ' || pg_get_expr(typdefaultbin, 0), CASE WHEN typnotnull THEN ' NOT NULL' END,
          (SELECT string_agg(format(' CONSTRAINT %I %s', conname,
              regexp_replace(pg_get_constraintdef(k.oid), ' NOT VALID$', '')), '' ORDER BY conname)
            FROM pg_constraint k WHERE contypid = id AND contype = 'c')), NULL
        FROM own_type WHERE typtype = 'd'
      UNION ALL SELECT id, 0, 'type', typname, NULL, format('CREATE TYPE %s AS ENUM (%s)', id::regtype,
          (SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder) FROM pg_enum
            WHERE enumtypid = id)), NULL
        FROM own_type WHERE typtype = 'e' AND NOT EXISTS (SELECT 1 FROM pg_depend d
          LEFT JOIN pg_class c ON classid = 'pg_class'::regclass AND c.oid = objid
          WHERE refclassid = 'pg_type'::regclass AND refobjid IN (id, typarray)
            AND (relkind IN ('r', 'p') OR classid = 'pg_type'::regclass AND deptype = 'n'))
      UNION ALL SELECT id, 0, 'type', typname, NULL, format('CREATE TYPE %s AS (%s)', id::regtype,
          (SELECT string_agg(format('%I %s', attname, format_type(atttypid, atttypmod)), ', ' ORDER BY attnum)
            FROM pg_attribute WHERE attrelid = typrelid AND NOT attisdropped)), NULL
        FROM own_type JOIN pg_class c ON c.oid = typrelid WHERE relkind = 'c')
    SELECT kind, name::text, on_table::text, statement, NULL, needs FROM part ORDER BY place, step, statement";

/// A serial column's sequence is that column's counter, unless another default draws on it too.
const SEQUENCES: &str = "
    SELECT c.relname::text,
      format('CREATE SEQUENCE %s AS %s INCREMENT BY %s MINVALUE %s MAXVALUE %s START WITH %s CACHE %s%s',
        c.oid::regclass, format_type(seqtypid, NULL), seqincrement, seqmin, seqmax, seqstart, seqcache,
        CASE WHEN seqcycle THEN ' CYCLE' END),
      format('SELECT %s, %s, %s, %s, %s %s',
        CASE WHEN may_read THEN format('last_value::numeric + is_called::int * (%s)::numeric', seqincrement)
          ELSE 'NULL' END,
        seqincrement, seqmin, seqmax, seqcycle::int, CASE WHEN may_read THEN 'FROM ' || c.oid::regclass END),
      o.relname::text, attname::text
    FROM pg_sequence JOIN pg_class c ON c.oid = seqrelid JOIN pg_namespace n ON n.oid = c.relnamespace
      CROSS JOIN LATERAL (SELECT has_sequence_privilege(seqrelid, 'SELECT')
        AND has_schema_privilege(n.oid, 'USAGE') AS may_read) privilege
      LEFT JOIN pg_depend d ON d.classid = c.tableoid AND d.objid = c.oid AND d.deptype IN ('a', 'e', 'i')
      LEFT JOIN pg_class o ON o.oid = d.refobjid AND d.deptype = 'a'
      LEFT JOIN pg_attribute ON attrelid = o.oid AND attnum = d.refobjsubid
    WHERE nspname = {schema_text}::name AND (d.deptype IS NULL OR d.deptype = 'a' AND EXISTS (
      SELECT 1 FROM pg_depend u JOIN pg_attrdef f ON u.classid = 'pg_attrdef'::regclass AND f.oid = u.objid
      WHERE u.refclassid = c.tableoid AND u.refobjid = c.oid
        AND NOT EXISTS (SELECT 1 FROM pg_class WHERE oid = adrelid AND relispartition)
        AND (adrelid <> o.oid OR adnum <> attnum OR pg_get_expr(adbin, adrelid) !~ '^nextval[(].*::regclass[)]$')))
    ORDER BY 1";

const SEQUENCE_DEFAULTS: &str = "
    SELECT relname::text, attname::text, pg_get_expr(adbin, adrelid)
    FROM pg_attrdef JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum
      JOIN pg_class c ON c.oid = adrelid JOIN pg_namespace n ON n.oid = relnamespace
    WHERE nspname = {schema_text}::name AND relkind IN ('r', 'p') AND adbin::text LIKE '%:funcid 1574 %'";

/// An extension says which of its tables' rows are the user's.
const EXTENSION_TABLES: &str = "
    SELECT relname::text, format('SELECT 1 FROM %s %s LIMIT 1', c.oid::regclass, condition)
    FROM pg_extension, unnest(extconfig, extcondition) AS own (relation, condition)
      JOIN pg_class c ON c.oid = relation JOIN pg_namespace n ON n.oid = relnamespace
    WHERE nspname = {schema_text}::name AND relkind = 'r' AND has_table_privilege(c.oid, 'SELECT')
      AND has_schema_privilege(n.oid, 'USAGE')";

const ADVANCE_SEQUENCE: &str = "SELECT setval({name_text}, {last}) FROM {name} \
    WHERE (last_value::numeric - ({last})) * ({step}) <= 0";
