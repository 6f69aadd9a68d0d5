//! <https://dev.mysql.com/doc/refman/8.4/en/information-schema.html>
//!
//! Each query names its schema and table by constants, or the server would open every table to answer it.

pub const QUERIES: [(&str, &str); 18] = [
    ("tables", TABLES),
    ("other_objects", OTHER_OBJECTS),
    ("children", CHILDREN),
    ("table", TABLE),
    ("columns", COLUMNS),
    ("indexes", INDEXES),
    ("foreign_keys", FOREIGN_KEYS),
    ("foreign_key_actions", FOREIGN_KEY_ACTIONS),
    ("checks", CHECKS),
    ("triggers", TRIGGERS),
    ("dependent_views", DEPENDENT_VIEWS),
    ("key_partners", KEY_PARTNERS),
    ("engine", ENGINE),
    ("before_insert", BEFORE_INSERT),
    ("column_needs", COLUMN_NEEDS),
    ("trigger_bodies", TRIGGER_BODIES),
    ("views", VIEWS),
    ("without_transactions", WITHOUT_TRANSACTIONS),
];

const TABLES: &str = "
    SELECT table_name FROM information_schema.tables
    WHERE table_schema = {schema_text} AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')";

const OTHER_OBJECTS: &str = "
    SELECT concat(lower(table_type), ' ', table_name) FROM information_schema.tables
      WHERE table_schema = {schema_text} AND table_type IN ('VIEW', 'SEQUENCE')
    UNION ALL SELECT concat(lower(routine_type), ' ', routine_name) FROM information_schema.routines
      WHERE routine_schema = {schema_text}
    UNION ALL SELECT concat('event ', event_name) FROM information_schema.events WHERE event_schema = {schema_text}
    ORDER BY 1";

const CHILDREN: &str = "
    SELECT DISTINCT table_schema, table_name FROM information_schema.key_column_usage
    WHERE referenced_table_schema = {schema_text}";

const TABLE: &str = "
    SELECT table_name, table_rows, auto_increment, table_type, create_options, collation(convert('' USING utf8mb4))
    FROM information_schema.tables WHERE table_schema = {schema_text} AND table_name = {name_text}";

const COLUMNS: &str = "
    SELECT column_name, concat(column_type /*!80003 , ifnull(concat(' SRID ', srs_id), '') */), is_nullable,
      column_default, extra, character_set_name, collation_name
    FROM information_schema.columns WHERE table_schema = {schema_text} AND table_name = {name_text}
      ORDER BY ordinal_position";

const INDEXES: &str = "
    SELECT index_name, non_unique, column_name, sub_part, index_type FROM information_schema.statistics
    WHERE table_schema = {schema_text} AND table_name = {name_text} ORDER BY index_name, seq_in_index";

const FOREIGN_KEYS: &str = "
    SELECT constraint_name, column_name, referenced_table_schema, referenced_table_name, referenced_column_name
    FROM information_schema.key_column_usage
    WHERE table_schema = {schema_text} AND table_name = {name_text} AND referenced_table_name IS NOT NULL
    ORDER BY constraint_name, ordinal_position";

const FOREIGN_KEY_ACTIONS: &str = "
    SELECT constraint_name, delete_rule, update_rule FROM information_schema.referential_constraints
    WHERE constraint_schema = {schema_text} AND table_name = {name_text}";

const CHECKS: &str = "
    SELECT constraint_name, '' FROM information_schema.table_constraints
    WHERE table_schema = {schema_text} AND table_name = {name_text} AND constraint_type = 'CHECK'";

const TRIGGERS: &str = "
    SELECT trigger_name, action_timing, event_manipulation, definer FROM information_schema.triggers
    WHERE event_object_schema = {schema_text} AND event_object_table = {name_text} ORDER BY action_order";

/// The server prints a view's columns with their tables.
const DEPENDENT_VIEWS: &str = "
    SELECT table_name, view_definition FROM information_schema.views
    WHERE locate(concat('`', {schema_text}, '`.`', {name_text}, '`'), view_definition)";

const KEY_PARTNERS: &str = "
    SELECT constraint_name, column_name, referenced_table_name, referenced_column_name
      FROM information_schema.key_column_usage
    WHERE table_schema = {schema_text} AND table_name = {name_text} AND referenced_table_name IS NOT NULL
    UNION ALL SELECT constraint_name, referenced_column_name, table_name, column_name
      FROM information_schema.key_column_usage
    WHERE referenced_table_schema = {schema_text} AND referenced_table_name = {name_text}";

const ENGINE: &str = "
    SELECT table_type, engine, transactions FROM information_schema.tables
    LEFT JOIN information_schema.engines USING (engine) WHERE table_schema = {schema_text}
      AND table_name = {name_text}";

const BEFORE_INSERT: &str = "
    SELECT action_statement FROM information_schema.triggers
    WHERE event_object_schema = {schema_text} AND event_object_table = {name_text} AND action_timing = 'BEFORE'
      AND event_manipulation = 'INSERT'";

const COLUMN_NEEDS: &str = "
    SELECT column_name, extra, IF(is_nullable = 'NO' AND column_default IS NULL AND extra = '', 'required', '')
    FROM information_schema.columns WHERE table_schema = {schema_text} AND table_name = {name_text}";

const TRIGGER_BODIES: &str = "
    SELECT event_object_table, action_statement FROM information_schema.triggers
      WHERE event_object_schema = {schema_text}";

const VIEWS: &str = "
    SELECT table_name, view_definition FROM information_schema.views WHERE table_schema = {schema_text}";

const WITHOUT_TRANSACTIONS: &str = "
    SELECT table_name FROM information_schema.tables JOIN information_schema.engines USING (engine)
    WHERE table_schema = {schema_text} AND transactions = 'NO'";
