//! <https://learn.microsoft.com/en-us/office/client-developer/access/desktop-database-reference/sql-data-types>
//!
//! Access files, through the UCanAccess driver.

use typehop_plugin::Special::*;
use typehop_plugin::*;

const LONGEST_TEXT: u64 = 255;
const LARGEST_VALUE: u64 = 1 << 30;

const RESERVED: &str = "ALPHANUMERIC AUTOINCREMENT BYTE COUNTER CURRENCY DATETIME DISALLOW DISTINCTROW EQV GENERAL \
    GUID IGNORE IMP LOGICAL LONGBINARY LONGTEXT MEMO MONEY NAME NOTE OLEOBJECT OWNERACCESS PARAMETERS PASSWORD PIVOT \
    SHORT SINGLE STDEV STRING TABLEID TEXT TRANSFORM VAR XOR YES YESNO";

pub fn dialect() -> Dialect {
    Dialect::new("MSACCESS", "Microsoft Access database")
        .group("bigint_as_decimal")
        .manual("https://learn.microsoft.com/en-us/office/client-developer/access/desktop-database-reference/sql-data-types")
        .natives(natives())
        .rules(rules())
        .syntax(syntax())
        .url(
            Url::new()
                .prefixes(["jdbc:ucanaccess:"])
                .pattern("jdbc:ucanaccess://{database};showSchema=true")
                .driver_class("net.ucanaccess.jdbc.UcanaccessDriver")
                .default_option("newDatabaseVersion", "V2010"),
        )
}

fn natives() -> Vec<Native> {
    let text = |length| Domain::text().length(length).unit(Unit::Utf16).without([Nul]);
    vec![
        // It stores NULL as No.
        Native::new("YESNO", Domain::boolean()).aliases(["BOOLEAN", "BIT", "LOGICAL", "LOGICAL1"]).on_request(),
        Native::new("BYTE", Domain::integer(8).unsigned()).aliases(["TINYINT", "INTEGER1"]),
        Native::new("SMALLINT", Domain::integer(16)).aliases(["SHORT", "INTEGER2"]),
        // INTEGER is 16 bits to the driver and 32 to Access's own SQL, so it is written as LONG.
        Native::new("LONG", Domain::integer(32)).aliases(["INTEGER", "INT", "INTEGER4"]),
        Native::new("COUNTER", Domain::integer(32)).aliases(["AUTOINCREMENT"]).serial_of("LONG"),
        Native::new("NUMERIC", Domain::decimal(18, 0)).aliases(["DECIMAL", "DEC"]).digits(28, 28),
        Native::new("CURRENCY", Domain::decimal(19, 4).bits(64)).aliases(["MONEY"]).on_request(),
        Native::new("SINGLE", Domain::float(32).finite()).aliases(["REAL", "FLOAT4", "IEEESINGLE"]),
        Native::new("DOUBLE", Domain::float(64).finite()).aliases(["FLOAT", "FLOAT8", "IEEEDOUBLE", "NUMBER"]),
        Native::new("TEXT", text(LONGEST_TEXT))
            .aliases(["VARCHAR", "CHARACTER VARYING", "ALPHANUMERIC", "STRING"])
            .length(LONGEST_TEXT),
        Native::new("CHAR", text(LONGEST_TEXT).fixed()).aliases(["CHARACTER", "NCHAR"]).length(LONGEST_TEXT),
        Native::new("MEMO", text(LARGEST_VALUE / 2))
            .aliases(["LONGTEXT", "LONGVARCHAR", "LONGCHAR", "NOTE", "NTEXT"])
            .no_key(),
        Native::new("OLE", Domain::binary().length(LARGEST_VALUE))
            .aliases(["LONGBINARY", "BLOB", "IMAGE", "GENERAL", "OLEOBJECT"])
            .no_key(),
        Native::new("DATETIME", Domain::timestamp(0).years(100, 9999)).aliases(["TIMESTAMP", "DATE", "TIME"]),
        Native::new("GUID", Domain::uuid()).aliases(["UNIQUEIDENTIFIER"]).on_request(),
    ]
}

#[rustfmt::skip]
fn rules() -> Rules {
    Rules::new()
        .write([Type::STRING]).bare().length(1..=LONGEST_TEXT as i32).as_type("TEXT")
        .write([Type::NUMBER]).bare().as_type("DOUBLE")
        .write([Type::INTEGER]).length(10..=19).named("one width for 64 bits, or it would grow on the way back").as_type("NUMERIC(19,0)")
        .write([Type::BOOLEAN]).bare().as_type("YESNO")
}

fn syntax() -> Syntax {
    Syntax::new()
        .quotes("[", "]")
        .forbidden_in_names(".!`[]\"")
        .reserved(RESERVED)
        .unquoted_case(Case::Kept)
        .names_ignore_case(true)
        .max_name_length(64)
        .max_columns(255)
        .create_schema("")
        .identity("COUNTER")
        .restart_identity("")
        .identity_insert_on("DISABLE AUTOINCREMENT ON {table}")
        .identity_insert_off("ENABLE AUTOINCREMENT ON {table}")
        .add_unique("")
        .on_delete("CASCADE, SET NULL")
        .on_update("CASCADE")
        .timestamp_literal("")
        .current_timestamp("Now()")
        .current_date("Date()")
        .current_time("")
        // Access clears the values that the new type cannot hold.
        .modify_column("")
        .drop_not_null("")
}
