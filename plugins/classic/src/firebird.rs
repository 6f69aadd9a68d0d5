//! <https://firebirdsql.org/file/documentation/html/en/refdocs/fblangref50/firebird-50-language-reference.html#fblangref50-datatypes>
//!
//! A database's default character set is NONE unless it was given one, so text that may not be ASCII is declared
//! UTF8.

use typehop_plugin::Special::*;
use typehop_plugin::*;

const LONGEST_VARCHAR: u64 = 32_765;

/// The driver does not name a column's character set.
const COLUMN_TYPES: &str = "SELECT TRIM(c.RDB$FIELD_NAME), \
    IIF(f.RDB$FIELD_TYPE = 261, 'BLOB SUB_TYPE TEXT', \
        TRIM(IIF(f.RDB$FIELD_TYPE = 14, 'CHAR', 'VARCHAR')) || '(' || f.RDB$CHARACTER_LENGTH || ')') \
    || ' CHARACTER SET ' || TRIM(s.RDB$CHARACTER_SET_NAME) \
    FROM RDB$RELATION_FIELDS c JOIN RDB$FIELDS f ON f.RDB$FIELD_NAME = c.RDB$FIELD_SOURCE \
    JOIN RDB$CHARACTER_SETS s ON s.RDB$CHARACTER_SET_ID = f.RDB$CHARACTER_SET_ID \
    WHERE c.RDB$RELATION_NAME = {name_text} AND s.RDB$CHARACTER_SET_NAME IN ('UTF8', 'OCTETS') \
    AND (f.RDB$FIELD_TYPE IN (14, 37) OR f.RDB$FIELD_TYPE = 261 AND f.RDB$FIELD_SUB_TYPE = 1)";

const RESERVED: &str = "ACTIVE ADMIN AFTER ASCENDING AUTO BEFORE COMPUTED CONTAINING DELETING DESCENDING GDSCODE \
    GENERATOR GEN_ID INACTIVE INSERTING INT128 PAGE PASSWORD PLAN POST_EVENT PUBLICATION RECORD_VERSION RECREATE \
    RESETTING RETURNING_VALUES ROLE ROW_COUNT SEGMENT SHADOW SORT STARTING STATISTICS SUB_TYPE SUSPEND TYPE UNBOUNDED \
    UPDATING VARIABLE WAIT WEEKDAY YEARDAY";

pub fn dialect() -> Dialect {
    Dialect::new("FIREBIRD", "Firebird SQL")
        .manual("https://firebirdsql.org/file/documentation/html/en/refdocs/fblangref50/firebird-50-language-reference.html#fblangref50-datatypes")
        .natives(shared_natives())
        .natives(later_natives())
        .evidence(Evidence::Engine)
        .rules(shared_rules().write([Type::BINARY]).bare().as_type("BLOB"))
        .syntax(shared_syntax())
        .url(
            Url::new()
                .prefixes(["jdbc:firebirdsql:", "jdbc:firebird:"])
                .pattern("jdbc:firebirdsql://{host}[:{port}]/{database}")
                .driver_class("org.firebirdsql.jdbc.FBDriver")
                .default_port(3050)
                .option_marks("?", "&"),
        )
        .session(Session::new().property("encoding", "UTF8").column_types(COLUMN_TYPES))
}

/// What it had when it parted from InterBase.
pub fn shared_natives() -> Vec<Native> {
    let varying = |name, domain: Domain, most| Native::new(name, domain.length(most)).length(most).size_required();
    let padded = |name, domain: Domain, most| Native::new(name, domain.length(1).fixed()).length(most);
    vec![
        Native::new("SMALLINT", Domain::integer(16)),
        Native::new("INTEGER", Domain::integer(32)).aliases(["INT"]),
        numeric(18),
        // Before Firebird 4 its size counts decimal digits, so from 8 it may be a double.
        Native::new("FLOAT", Domain::float(32).finite()).aliases(["REAL"]).size(Size::Ignored).case(
            8..=53,
            ..0,
            Domain::float(64).finite(),
            Size::None,
        ),
        Native::new("DOUBLE PRECISION", Domain::float(64).finite()),
        varying("VARCHAR", Domain::text(), LONGEST_VARCHAR).aliases(["CHARACTER VARYING", "CHAR VARYING"]).code_page(),
        padded("CHAR", Domain::text(), LONGEST_VARCHAR).aliases(["CHARACTER"]).code_page(),
        Native::new("BLOB SUB_TYPE TEXT", Domain::text()).aliases(["BLOB SUB_TYPE 1"]).code_page().no_key(),
        varying("VARCHAR(#) CHARACTER SET UTF8", Domain::text(), LONGEST_VARCHAR / 4),
        padded("CHAR(#) CHARACTER SET UTF8", Domain::text(), LONGEST_VARCHAR / 4),
        Native::new("BLOB SUB_TYPE TEXT CHARACTER SET UTF8", Domain::text()).no_key(),
        varying("VARCHAR(#) CHARACTER SET OCTETS", Domain::binary(), LONGEST_VARCHAR).aliases(["VARBINARY"]),
        padded("CHAR(#) CHARACTER SET OCTETS", Domain::binary(), LONGEST_VARCHAR).aliases(["BINARY"]),
        Native::new("BLOB", Domain::binary()).aliases(["BLOB SUB_TYPE BINARY", "BLOB SUB_TYPE 0"]).no_key(),
        Native::new("DATE", Domain::date()),
        Native::new("TIME", Domain::time(4)).aliases(["TIME WITHOUT TIME ZONE"]),
        Native::new("TIMESTAMP", Domain::timestamp(4)).aliases(["TIMESTAMP WITHOUT TIME ZONE"]),
    ]
}

fn numeric(most_digits: u32) -> Native {
    Native::new("NUMERIC", Domain::decimal(9, 0)).aliases(["DECIMAL", "DEC"]).digits(most_digits, most_digits)
}

fn later_natives() -> Vec<Native> {
    vec![
        Native::new("BIGINT", Domain::integer(64)),
        Native::new("BOOLEAN", Domain::boolean()).since("3"),
        Native::new("INT128", Domain::integer(128)).since("4"),
        numeric(38).since("4"),
        Native::new("DECFLOAT", Domain::floating_decimal(34, 6145, 6176).with([Nan, Infinity]))
            .significant(34)
            .since("4"),
        Native::new("TIME WITH TIME ZONE", Domain::time(4).zone(Zone::Offset)).since("4"),
        Native::new("TIMESTAMP WITH TIME ZONE", Domain::timestamp(4).zone(Zone::Offset)).since("4"),
    ]
}

#[rustfmt::skip]
pub fn shared_rules() -> Rules {
    Rules::new()
        .write([Type::STRING]).bare().length(1..=LONGEST_VARCHAR as i32).as_type("VARCHAR({length})")
        .write([Type::STRING]).bare().as_type("BLOB SUB_TYPE TEXT")
}

pub fn shared_syntax() -> Syntax {
    Syntax::new()
        .reserved(RESERVED)
        // Firebird 4 and later take 63 characters.
        .max_name_length(31)
        .name_unit(Unit::Bytes)
        .max_key_bytes(1600)
        .max_row_bytes(65_000)
        .create_schema("")
        .rename_table("")
        .on_delete("CASCADE, SET NULL, SET DEFAULT")
        .on_update("CASCADE, SET NULL, SET DEFAULT")
        .add_column("ALTER TABLE {table} ADD {definition}")
        // It refuses a change that could lose a value.
        .modify_column("ALTER TABLE {table} ALTER COLUMN {column} TYPE {type}")
}
