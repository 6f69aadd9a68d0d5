//! <https://dev.mysql.com/doc/refman/8.4/en/data-types.html>
//!
//! Text is taken to be utf8mb4, as the tables that typehop creates are.

use typehop_plugin::Special::*;
use typehop_plugin::*;

use crate::{catalog, expressions, jdbc, objects};

/// 65,535 bytes at four a character.
const LONGEST_VARCHAR: u64 = 16_383;
const LONGEST_TIME: i64 = 838 * 3600 + 59 * 60 + 59;
pub const LONGEST_LOB: u64 = (1 << 32) - 1;

const SPATIAL: &str =
    "GEOMETRY POINT LINESTRING POLYGON MULTIPOINT MULTILINESTRING MULTIPOLYGON GEOMETRYCOLLECTION GEOMCOLLECTION";

const RESERVED: &str = "ACCESSIBLE ADD ANALYZE ASC BEFORE CASCADE CHANGE CONTINUE DATABASE DATABASES DAY_HOUR \
    DAY_MICROSECOND DAY_MINUTE DAY_SECOND DELAYED DENSE_RANK DESC DISTINCTROW DIV DUAL ELSEIF EMPTY ENCLOSED ESCAPED \
    EXIT EXPLAIN FIRST_VALUE FLOAT4 FLOAT8 FORCE FULLTEXT GENERATED GROUPS HIGH_PRIORITY HOUR_MICROSECOND HOUR_MINUTE \
    HOUR_SECOND IF IGNORE INDEX INFILE INT1 INT2 INT3 INT4 INT8 IO_AFTER_GTIDS IO_BEFORE_GTIDS ITERATE JSON_TABLE KEY \
    KEYS KILL LAG LAST_VALUE LEAD LEAVE LIMIT LINEAR LINES LOAD LOCK LONG LONGBLOB LONGTEXT LOOP LOW_PRIORITY MANUAL \
    MASTER_BIND MASTER_SSL_VERIFY_SERVER_CERT MAXVALUE MEDIUMBLOB MEDIUMINT MEDIUMTEXT MIDDLEINT MINUTE_MICROSECOND \
    MINUTE_SECOND MOD NO_WRITE_TO_BINLOG NTH_VALUE NTILE OPTIMIZE OPTIMIZER_COSTS OPTION OPTIONALLY OUTFILE PARALLEL \
    PURGE QUALIFY RANK READ READ_WRITE REGEXP RENAME REPEAT REPLACE REQUIRE RESIGNAL RESTRICT RLIKE ROW_NUMBER SCHEMA \
    SCHEMAS SECOND_MICROSECOND SEPARATOR SHOW SIGNAL SPATIAL SQL_BIG_RESULT SQL_CALC_FOUND_ROWS SQL_SMALL_RESULT SSL \
    STARTING STORED STRAIGHT_JOIN TERMINATED TINYBLOB TINYINT TINYTEXT UNDO UNLOCK UNSIGNED USAGE USE UTC_DATE \
    UTC_TIME UTC_TIMESTAMP VARCHARACTER VIRTUAL WHILE WRITE XOR YEAR_MONTH ZEROFILL";

pub fn dialect() -> Dialect {
    Dialect::new("MYSQL", "MySQL")
        .manual("https://dev.mysql.com/doc/refman/8.4/en/data-types.html")
        .evidence(Evidence::Engine)
        .natives(numbers().into_iter().flat_map(signed_and_unsigned))
        .natives(others())
        .natives(SPATIAL.split(' ').map(spatial))
        .rules(rules().rule("values that the JDBC drivers change", jdbc::Bindings))
        .session(jdbc::session())
        .server(server())
        .syntax(syntax())
        .url(
            Url::new()
                .prefixes(["jdbc:mysql:"])
                .pattern("jdbc:mysql://{host}[:{port}]/{database}")
                .driver_class("com.mysql.cj.jdbc.Driver")
                .default_port(3306)
                .option_marks("?", "&")
                .default_option("defaultFetchSize", "500")
                .default_option("useCursorFetch", "true"),
        )
}

fn server() -> Server {
    Server::new()
        .protocol("mysql")
        .schemes(["mysql"])
        // Some relatives name themselves only in the comment.
        .query("version", "SELECT version() AS version, @@version_comment AS remark")
        .queries(catalog::QUERIES)
        .queries(objects::QUERIES)
        .queries(crate::merging::QUERIES)
        .with_trait("client_needs_delimiter", true)
        .with_trait("enums_hold_blanks", true)
        .with_trait("parses_json", true)
        .with_trait("references_any_index", true)
        .foreign_key_switch("SET foreign_key_checks = 0", "SET foreign_key_checks = 1")
}

fn numbers() -> Vec<Native> {
    // The number in brackets is a display width.
    let integer = |name, bits| Native::new(name, Domain::integer(bits)).size(Size::Ignored);
    // BOOLEAN is stored as TINYINT(1).
    let flag = Likely::new(Domain::boolean(), "MIN({}) < 0 OR MAX({}) > 1").size(1);
    vec![
        integer("TINYINT", 8).aliases(["INT1"]).likely(flag),
        integer("SMALLINT", 16).aliases(["INT2"]),
        integer("MEDIUMINT", 24).aliases(["INT3", "MIDDLEINT"]).on_request(),
        integer("INT", 32).aliases(["INTEGER", "INT4"]),
        integer("BIGINT", 64).aliases(["INT8"]),
        Native::new("DECIMAL", Domain::decimal(10, 0))
            .aliases(["NUMERIC", "DEC", "FIXED"])
            .digits(65, 30)
            .jdbc(Jdbc::DECIMAL)
            .likely(few_digits()),
        Native::new("FLOAT", Domain::float(32).finite()).aliases(["FLOAT4"]).size(Size::Mantissa),
        Native::new("DOUBLE", Domain::float(64).finite())
            .aliases(["DOUBLE PRECISION", "REAL", "FLOAT8"])
            .size(Size::Ignored),
    ]
}

fn signed_and_unsigned(signed: Native) -> [Native; 2] {
    let names: Vec<String> = [signed.name.clone()].into_iter().chain(signed.aliases.clone()).collect();
    let with = |suffix: &'static str| names.iter().map(move |name| format!("{name} {suffix}"));
    let mut unsigned = signed.clone();
    unsigned.name = format!("{}(#) UNSIGNED", signed.name);
    unsigned.aliases = with("UNSIGNED").skip(1).chain(with("UNSIGNED ZEROFILL")).chain(with("ZEROFILL")).collect();
    unsigned.domain = signed.domain.clone().unsigned();
    // UNSIGNED is deprecated on all but integers.
    unsigned.on_request |= signed.domain.kind != Kind::Integer;
    if signed.domain == Domain::integer(64) {
        unsigned = unsigned.likely(signed_key());
    }
    [signed.aliases(with("SIGNED")), unsigned]
}

/// Frameworks make their keys unsigned, and the columns that point at them, and never count past what a signed one holds.
fn signed_key() -> Likely {
    Likely::new(Domain::integer(64), format!("MAX({{}}) > {}", i64::MAX))
}

/// Sums of money are declared with room to spare. A target whose numbers are doubles would otherwise get text.
pub fn few_digits() -> Likely {
    let unless = "MAX(CHAR_LENGTH(TRIM(BOTH '0' FROM REPLACE(ABS({}), '.', '')))) > 15";
    Likely::new(Domain::unlimited_decimal().significant(15), unless)
}

fn time_of_day() -> Likely {
    let unless = "MAX({} < CAST('00:00:00' AS TIME) OR {} >= CAST('24:00:00' AS TIME)) = 1";
    Likely::new(Domain::of(Kind::Time), unless)
}

fn lob(name: &str, domain: Domain, bytes: u64) -> Native {
    let unit = if domain.kind == Kind::Text { Unit::Bytes } else { domain.unit };
    let jdbc = if domain.kind == Kind::Text { Jdbc::LONGVARCHAR } else { Jdbc::LONGVARBINARY };
    Native::new(name, domain.length(bytes).unit(unit)).jdbc(jdbc).size(Size::Ignored).no_key()
}

/// Without the plugin `geometry`, a shape is the bytes that are stored: a reference system's number, and well-known binary.
fn spatial(name: &str) -> Native {
    lob(name, Domain::binary(), LONGEST_LOB).matching(format!(r"{name} (SRID|REF_SYSTEM_ID) \d+")).on_request()
}

/// Given a length, it is the smallest of its family that is sure to hold that many.
fn sized_lob(name: &str, domain: Domain, bytes_each: i32) -> Native {
    const MEDIUM: i32 = (1 << 24) - 1;
    let of = |bytes| lob(name, domain.clone(), bytes);
    of(65_535).case(MEDIUM / bytes_each + 1.., ..0, of(LONGEST_LOB).domain, Size::None).case(
        65_535 / bytes_each + 1..,
        ..0,
        of(MEDIUM as u64).domain,
        Size::None,
    )
}

fn others() -> Vec<Native> {
    let last_second = Moment::day(2038, 1, 19).at(3, 14, 7);
    // Zero dates need a lax sql_mode, which typehop's sessions have.
    let datetime = || Domain::timestamp(0).years(0, 9999).with([ZeroDate]);
    vec![
        Native::new("SERIAL", Domain::integer(64).unsigned()).serial_of("BIGINT UNSIGNED").likely(signed_key()),
        // It is TINYINT(1) to the server, and reads back as that.
        Native::new("BOOLEAN", Domain::boolean()).aliases(["BOOL"]),
        Native::new("BIT", Domain::bit_string().length(1).fixed()).length(64),
        Native::new("VARCHAR", Domain::text().length(LONGEST_VARCHAR))
            .aliases(["CHARACTER VARYING", "NVARCHAR", "NATIONAL VARCHAR", "NCHAR VARYING", "VARCHAR BINARY"])
            .aliases(["CHAR VARYING", "NATIONAL CHARACTER VARYING", "NATIONAL CHAR VARYING"])
            .length(LONGEST_VARCHAR)
            .size_required(),
        Native::new("CHAR", Domain::text().length(1).fixed().without([TrailingSpace]))
            .aliases(["CHARACTER", "NCHAR", "NATIONAL CHAR", "NATIONAL CHARACTER", "CHAR BINARY"])
            .length(255),
        lob("TINYTEXT", Domain::text(), 255).on_request(),
        sized_lob("TEXT", Domain::text(), 4),
        lob("MEDIUMTEXT", Domain::text(), (1 << 24) - 1).aliases(["LONG", "LONG VARCHAR"]),
        lob("LONGTEXT", Domain::text(), LONGEST_LOB),
        Native::new("VARBINARY", Domain::binary().length(65_532)).length(65_532).size_required(),
        Native::new("BINARY", Domain::binary().length(1).fixed()).length(255),
        lob("TINYBLOB", Domain::binary(), 255).on_request(),
        sized_lob("BLOB", Domain::binary(), 1),
        lob("MEDIUMBLOB", Domain::binary(), (1 << 24) - 1).aliases(["LONG VARBINARY"]),
        lob("LONGBLOB", Domain::binary(), LONGEST_LOB),
        Native::new("ENUM", Domain::of(Kind::Enum)).size(Size::Labels),
        Native::new("SET", Domain::of(Kind::Set)).size(Size::Labels),
        Native::new("DATE", Domain::date().years(0, 9999).with([ZeroDate])),
        Native::new("TIME", Domain::duration(LONGEST_TIME, 0)).fraction(6).likely(time_of_day()),
        Native::new("DATETIME", datetime()).fraction(6),
        Native::new("TIMESTAMP", datetime().zone(Zone::Instant).span(Moment(1), last_second)).fraction(6),
        // 0, and 1901 to 2155. Drivers call it a date.
        Native::new("YEAR", Domain::integer(16).between(0, 2155)).size(Size::Ignored).jdbc(Jdbc::DATE).on_request(),
        Native::new("JSON", Domain::json().without([DuplicateKeys, LongNumbers])).since("5.7.8").no_key(),
    ]
}

/// The habits of MySQL's driver, for dialects that use it.
#[rustfmt::skip]
pub fn driver_rules() -> Rules {
    Rules::new()
        .read([Jdbc::DATE, Jdbc::TIME]).native(["YEAR"]).option("yearIsDateType", "false").as_sized(Type::INTEGER, 4, 0)
}

#[rustfmt::skip]
fn rules() -> Rules {
    Rules::new()
        .include(driver_rules())
        .write(Type::NUMBERS).bare().length(1..=9).precision(..=0).as_type("INT")
        .write([Type::BINARY]).bare().as_type("LONGBLOB")
        // The JDBC drivers would give a year as a date.
        .bind([Type::DATE, Type::INTEGER]).native(["YEAR"]).with(Binding::new().read_sql("{} + 0").before_write(whole_year))
}

/// The server takes 5 for 2005, with no warning.
fn whole_year(digits: &[u8]) -> Result<Vec<u8>, String> {
    let is_held = digits == b"0" || digits.len() == 4 && digits > b"1900".as_slice();
    is_held.then(|| digits.to_vec()).ok_or_else(|| "the column holds 0, and 1901 to 2155".into())
}

fn syntax() -> Syntax {
    Syntax::new()
        .grammar("mysql")
        .expressions(expressions::mysql())
        .quotes("`", "`")
        .reserved(RESERVED)
        .unquoted_case(Case::Kept)
        .names_ignore_case(true)
        .index_names_per_table(true)
        .max_name_length(64)
        .names_end_in_space(false)
        .astral_in_names(false)
        .refused_table_names("#mysql50#*")
        // InnoDB's own.
        .refused_column_names("DB_ROW_ID DB_TRX_ID DB_ROLL_PTR")
        .refused_index_names("PRIMARY GEN_CLUST_INDEX")
        .backslash_escapes(true)
        .max_key_bytes(3072)
        .max_key_columns(16)
        .max_indexes(64)
        .max_row_bytes(65_535)
        // Half of InnoDB's usual page.
        .max_page_bytes(8126)
        .usual_packet_bytes(64 << 20)
        .max_columns(1017)
        .create_table("CREATE TABLE {table} (\n{columns}\n) DEFAULT CHARSET=utf8mb4")
        .rename_table("RENAME TABLE {table} TO {new_table}")
        // A TIMESTAMP that says neither may be made NOT NULL.
        .null("NULL")
        .large_default_value("DEFAULT ({value})")
        .current_timestamp("CURRENT_TIMESTAMP({scale})")
        .current_date("(CURRENT_DATE)")
        .current_time("(CURRENT_TIME)")
        .identity("{type} AUTO_INCREMENT")
        .identity_needs_key(true)
        .restart_identity("ALTER TABLE {table} AUTO_INCREMENT = {next}")
        .exact_text("{type} COLLATE utf8mb4_0900_bin")
        .on_delete("CASCADE, SET NULL, RESTRICT")
        .on_update("CASCADE, SET NULL, RESTRICT")
        .set_null_on_not_null(false)
        .drop_foreign_key("ALTER TABLE {table} DROP FOREIGN KEY {name}")
        .rounds_singles_as_text(true)
        .details(true)
        .expression_indexes(true)
        // What a function makes of a longer one is a TEXT.
        .max_indexed_operand(512)
        .expressions_read_counters(false)
        .expressions_read_set_keys(false)
        .computations_read_cascading_keys(false)
        .check_names_per_schema(true)
        .astral_comments(false)
        .create_index_using("CREATE {method} INDEX {name} ON {table} ({columns})")
        .table_comment("ALTER TABLE {table} COMMENT = {comment}")
        .comment_clause("COMMENT {comment}")
        .update_stamp("ON UPDATE {value}")
        .add_column("ALTER TABLE {table} ADD {definition}")
        .modify_column("ALTER TABLE {table} MODIFY {definition}")
        .drop_not_null("ALTER TABLE {table} MODIFY {definition}")
}
