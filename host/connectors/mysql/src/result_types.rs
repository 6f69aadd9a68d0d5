//! The column type that holds a column of a query's result, from the little that the protocol says of it.

use mysql::consts::ColumnFlags;
use mysql::consts::ColumnType::*;
use typehop_connector::{SqlSession, ask_texts};
use typehop_findings::Result;
use typehop_plugin::{Domain, Kind};
use typehop_schema::Column;
use typehop_types::Declared;
use typehop_types::server::mysql::COLUMNS;

use crate::{json, places};

const BINARY_CHARACTER_SET: u16 = 63;
/// Results come in utf8mb4, and their lengths in its bytes.
const BYTES_A_CHARACTER: u32 = 4;
const BYTES_A_FLOAT: u32 = 4;
const LONGEST_SIZED: u32 = 16_383;
const MOST_DIGITS: u32 = 65;
const MOST_PLACES: u32 = 30;
const MOST_FRACTION: u8 = 6;

/// MariaDB sends a vector as binary, and neither server says a shape's sort or reference system. A column that comes
/// straight from a table has them in the catalog.
pub fn declared_column(database: &mut dyn SqlSession, result: &mysql::Column) -> Result<Column> {
    let mut column = column(result);
    let is_binary_string =
        result.column_type() == MYSQL_TYPE_VAR_STRING && result.character_set() == BINARY_CHARACTER_SET;
    if (is_binary_string || result.column_type() == MYSQL_TYPE_GEOMETRY) && !result.org_table_ref().is_empty() {
        let listed = ask_texts::<7>(database, COLUMNS, &[&result.schema_str(), &result.org_table_str()])?;
        if let Some([_, column_type, ..]) = listed.into_iter().find(|[name, ..]| *name == result.org_name_str())
            && database.mapper().read(&Declared::new(&column_type))?.domain.kind == Kind::Custom
        {
            column.declared = Declared::new(column_type);
        }
    }
    Ok(column)
}

pub fn column(result: &mysql::Column) -> Column {
    let length = result.column_length();
    let fraction = result.decimals().min(MOST_FRACTION);
    let is_unsigned = result.flags().contains(ColumnFlags::UNSIGNED_FLAG);
    let integer = |name: &str| format!("{name}{}", if is_unsigned { " unsigned" } else { "" });
    let is_binary = result.character_set() == BINARY_CHARACTER_SET;
    let mut domain = None;
    if result.column_type() == MYSQL_TYPE_FLOAT
        && let Some(declared) = places::declared_single(length, result.decimals())
    {
        return Column::new(result.name_str(), declared);
    }
    let column_type = match result.column_type() {
        MYSQL_TYPE_TINY => integer("tinyint"),
        MYSQL_TYPE_SHORT => integer("smallint"),
        MYSQL_TYPE_INT24 => integer("mediumint"),
        MYSQL_TYPE_LONG => integer("int"),
        MYSQL_TYPE_LONGLONG => integer("bigint"),
        MYSQL_TYPE_FLOAT => "float".into(),
        MYSQL_TYPE_DOUBLE => "double".into(),
        MYSQL_TYPE_DECIMAL | MYSQL_TYPE_NEWDECIMAL => {
            // The length counts the point and the sign.
            let places = u32::from(result.decimals());
            let digits = length.saturating_sub(u32::from(places > 0) + u32::from(!is_unsigned)).max(places).max(1);
            if digits > MOST_DIGITS || places > MOST_PLACES {
                domain = Some(Domain::decimal(digits as i32, places as i32));
            }
            format!("decimal({},{})", digits.min(MOST_DIGITS), places.min(MOST_PLACES))
        }
        MYSQL_TYPE_BIT => format!("bit({length})"),
        MYSQL_TYPE_YEAR => "year".into(),
        MYSQL_TYPE_DATE | MYSQL_TYPE_NEWDATE => "date".into(),
        MYSQL_TYPE_TIME | MYSQL_TYPE_TIME2 => format!("time({fraction})"),
        MYSQL_TYPE_DATETIME | MYSQL_TYPE_DATETIME2 => format!("datetime({fraction})"),
        MYSQL_TYPE_TIMESTAMP | MYSQL_TYPE_TIMESTAMP2 => format!("timestamp({fraction})"),
        MYSQL_TYPE_JSON => {
            domain = Some(json::domain());
            "json".into()
        }
        MYSQL_TYPE_GEOMETRY => "geometry".into(),
        MYSQL_TYPE_VECTOR => format!("vector({})", (length / BYTES_A_FLOAT).max(1)),
        MYSQL_TYPE_NULL => "longtext".into(),
        _ if is_binary && (1..=LONGEST_SIZED).contains(&length) => format!("varbinary({length})"),
        _ if is_binary => "longblob".into(),
        _ if (1..=LONGEST_SIZED).contains(&(length / BYTES_A_CHARACTER)) => {
            format!("varchar({})", length / BYTES_A_CHARACTER)
        }
        _ => "longtext".into(),
    };
    Column::new(result.name_str(), Declared { domain, ..Declared::new(column_type) })
}
