//! DuckDB's catalog: <https://duckdb.org/docs/stable/sql/meta/duckdb_table_functions>

use typehop_plugin::Server;

const CHOSEN: &str = "database_name = current_database() AND lower(schema_name) = lower({schema_text})
    AND ({name_text} = '' OR lower(table_name) = lower({name_text}))";

const TABLES: &str = "
    SELECT table_name, kind FROM (
      SELECT database_name, schema_name, table_name, 'table' AS kind FROM duckdb_tables()
      UNION ALL SELECT database_name, schema_name, view_name, 'view' FROM duckdb_views() WHERE NOT internal)
    WHERE CHOSEN";

/// Only its table's statement says that a column is generated.
const COLUMNS: &str = r#"
    SELECT table_name, column_name, data_type, is_nullable, column_default,
      coalesce(column_default IS NOT NULL AND list_bool_or(list_transform(
        [column_name, '"' || replace(column_name, '"', '""') || '"'],
        lambda name: contains(sql, if(column_index = 1, '(', ', ') || name || ' ' || data_type || ' GENERATED ALWAYS AS('))), false)
    FROM duckdb_columns() LEFT JOIN (SELECT table_oid, sql FROM duckdb_tables()) USING (table_oid)
    WHERE CHOSEN ORDER BY table_name, column_index"#;

const KEYS: &str = r#"
    SELECT table_name, kind, name, part, parent, parent_part FROM (
      SELECT database_name, schema_name, table_name, constraint_name AS name, referenced_table AS parent,
        lower(split_part(constraint_type, ' ', 1)) AS kind, unnest(constraint_column_names) AS part,
        unnest(referenced_column_names) AS parent_part, generate_subscripts(constraint_column_names, 1) AS place
      FROM duckdb_constraints() WHERE constraint_type IN ('PRIMARY KEY', 'UNIQUE', 'FOREIGN KEY')
      UNION ALL SELECT database_name, schema_name, table_name, constraint_name, NULL, 'check', NULL, NULL, 0
      FROM duckdb_constraints() WHERE constraint_type = 'CHECK'
      UNION ALL SELECT database_name, schema_name, table_name, index_name, NULL, if(is_unique, 'unique', 'index'),
        replace(regexp_replace(unnest(expressions::VARCHAR[]), '^"(.*)"$', '\1'), '""', '"'), NULL,
        generate_subscripts(expressions::VARCHAR[], 1)
      FROM duckdb_indexes()
      UNION ALL SELECT database_name, schema_name, table_name, '', NULL, 'comment', comment, NULL, 0
      FROM duckdb_tables() WHERE comment <> ''
      UNION ALL SELECT database_name, schema_name, table_name, column_name, NULL, 'column comment', comment, NULL, 0
      FROM duckdb_columns() WHERE comment <> ''
      UNION ALL SELECT database_name, schema_name, table_name, column_name, NULL, 'collation',
        regexp_extract(sql, '[(,] ?(?:' || regexp_escape(column_name) || '|"' || regexp_escape(replace(column_name, '"', '""'))
          || '") VARCHAR[^,]*? COLLATE ([\w."]+)', 1) AS found, NULL, 0
      FROM duckdb_columns() JOIN (SELECT table_oid, sql FROM duckdb_tables() WHERE sql LIKE '% COLLATE %') USING (table_oid)
      WHERE found <> '')
    WHERE CHOSEN ORDER BY table_name, kind, name, place"#;

const ATTACHMENTS: &str = "
    SELECT 'the comment' FROM duckdb_tables() WHERE schema_name = {schema_text} AND table_name = {name_text}
      AND comment <> ''
    UNION SELECT 'the comment on column ' || column_name FROM duckdb_columns()
    WHERE schema_name = {schema_text} AND table_name = {name_text} AND comment <> ''";

const INDEX_STATEMENTS: &str = "
    SELECT index_name, sql FROM duckdb_indexes()
    WHERE database_name = current_database() AND schema_name = {schema_text} AND table_name = {name_text}";

const TABLE_STATEMENT: &str = "
    SELECT sql FROM duckdb_tables() WHERE database_name = current_database() AND schema_name = {schema_text}
      AND table_name = {name_text}";

const COMMENTS: &str = "
    SELECT name, comment FROM (
      SELECT database_name, schema_name, table_name, '' AS name, comment FROM duckdb_tables()
    UNION ALL SELECT database_name, schema_name, table_name, column_name, comment FROM duckdb_columns())
    WHERE database_name = current_database() AND schema_name = {schema_text} AND table_name = {name_text}
      AND comment <> ''";

pub fn server() -> Server {
    let listings = [("listed_tables", TABLES), ("listed_columns", COLUMNS), ("listed_keys", KEYS)];
    Server::new()
        .queries(listings.map(|(name, sql)| (name, sql.replace("CHOSEN", CHOSEN))))
        .query("attachments", ATTACHMENTS)
        .query("index_statements", INDEX_STATEMENTS)
        .query("table_statement", TABLE_STATEMENT)
        .query("comments", COMMENTS)
        // An index that this has not loaded takes a deleted row's value for a duplicate.
        .query("before_changes", "DELETE FROM {table} WHERE false")
        // It has no triggers.
        .query("update_triggers", "SELECT '' WHERE false")
        .with_trait("indexes_forbid_alter", true)
}
