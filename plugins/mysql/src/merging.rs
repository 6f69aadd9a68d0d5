//! How changed rows are found and written.

pub const QUERIES: [(&str, &str); 5] = [
    ("row_stamp", ROW_STAMP),
    // The outer join makes every column take NULL.
    (
        "create_like",
        "CREATE {temporary} TABLE {name} AS SELECT {columns} FROM (SELECT 1 AS typehop_one) typehop_row \
         LEFT JOIN {table} ON false WHERE false",
    ),
    // Without the word, it would commit.
    ("drop_temporary", "DROP TEMPORARY TABLE {name}"),
    ("update_from", "UPDATE {table} JOIN {side} ON {on} SET {set}"),
    // The server gives a derived table an index of its own.
    (
        "delete_matching",
        "DELETE {table} FROM {table} JOIN (SELECT DISTINCT {columns} FROM {side}) typehop_rows ON {on}",
    ),
];

/// A row has no version, so this is a hash of its values. A FLOAT's text has only six digits, and CONCAT gives NULL
/// for what is longer than a packet.
const ROW_STAMP: &str = "
    SELECT part, epoch FROM (
      SELECT 0 AS place, 'CAST(CONV(LEFT(MD5(CONCAT(0' AS part, '' AS epoch
      UNION ALL SELECT ordinal_position, concat(', QUOTE(', replace(
          CASE WHEN data_type = 'float' THEN 'CAST(# + 0e0 AS BINARY)'
            WHEN data_type REGEXP 'text|blob|json|geom|point|line|polygon|vector' THEN 'UNHEX(MD5(#))'
            ELSE 'CAST(# AS BINARY)' END,
          '#', concat('`', replace(column_name, '`', '``'), '`')), ')'),
        concat_ws(' ', column_name, hex(column_type), collation_name)
      FROM information_schema.columns WHERE table_schema = {schema_text} AND table_name = {name_text}
      UNION ALL SELECT 100000, ')), 16), 16, 10) AS UNSIGNED)', '') parts
    ORDER BY place";
