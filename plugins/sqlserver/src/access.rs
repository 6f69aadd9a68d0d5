//! <https://learn.microsoft.com/en-us/office/client-developer/access/desktop-database-reference/sql-data-types>
//!
//! Access files, through the UCanAccess driver. It answers queries from a copy that it keeps in HSQLDB.

use typehop_plugin::Special::*;
use typehop_plugin::*;

const LONGEST_TEXT: u64 = 255;
/// In the driver's copy.
const LONGEST_MEMO: u64 = 1 << 24;
const LARGEST_VALUE: u64 = 1 << 30;

const RESERVED: &str = "ALPHANUMERIC AUTOINCREMENT BYTE COUNTER CURRENCY DATETIME DISALLOW DISTINCTROW EQV GENERAL \
    GUID IGNORE IMP LOGICAL LONGBINARY LONGTEXT MEMO MONEY NAME NOTE OLEOBJECT OWNERACCESS PARAMETERS PASSWORD PIVOT \
    SHORT SINGLE STDEV STRING TABLEID TEXT TRANSFORM VAR XOR YES YESNO";

/// The copy's types are wider than the file's. It does not know a whole NUMERIC's digits.
const COLUMN_TYPES: &str = "SELECT c.COLUMN_NAME, \
    CASE c.ORIGINAL_TYPE WHEN 'FLOAT' THEN 'SINGLE' WHEN 'NUMERIC' THEN 'DECIMAL(28,0)' ELSE c.ORIGINAL_TYPE END \
    FROM UCA_METADATA.COLUMNS c JOIN UCA_METADATA.TABLES t ON t.TABLE_ID = c.TABLE_ID \
    JOIN INFORMATION_SCHEMA.COLUMNS i \
    ON i.TABLE_SCHEMA = 'PUBLIC' AND i.TABLE_NAME = t.ESCAPED_TABLE_NAME AND i.COLUMN_NAME = c.ESCAPED_COLUMN_NAME \
    WHERE t.TABLE_NAME = {name_text} AND (c.ORIGINAL_TYPE IN ('MONEY', 'GUID', 'BYTE', 'MEMO') \
    OR c.ORIGINAL_TYPE IN ('FLOAT', 'NUMERIC') AND i.DATA_TYPE = 'NUMERIC' AND i.NUMERIC_PRECISION > 28)";

pub fn dialect() -> Dialect {
    Dialect::new("MSACCESS", "Microsoft Access database")
        .group("bigint_as_decimal")
        .manual("https://learn.microsoft.com/en-us/office/client-developer/access/desktop-database-reference/sql-data-types")
        .evidence(Evidence::Engine)
        .natives(natives())
        .rules(rules())
        .syntax(syntax())
        .session(session())
        .url(
            Url::new()
                .prefixes(["jdbc:ucanaccess:"])
                .pattern("jdbc:ucanaccess://{database};showSchema=true")
                .driver_class("net.ucanaccess.jdbc.UcanaccessDriver")
                .default_option("newDatabaseVersion", "V2010"),
        )
}

fn session() -> Session {
    Session::new()
        // Or the copy outlasts its connection.
        .property("immediatelyReleaseResources", "true")
        // Rows reach the file at the commit, too late for the driver's DISABLE AUTOINCREMENT to keep their numbers.
        .system_property("jackcess.allowAutoNumberInsert", "true")
        .reads_a_copy()
        .column_types(COLUMN_TYPES)
}

fn natives() -> Vec<Native> {
    let text = |length| Domain::text().length(length).unit(Unit::Utf16).without([Nul]);
    vec![
        // It stores NULL as No.
        Native::new("YESNO", Domain::boolean())
            .aliases(["BOOLEAN", "BIT", "LOGICAL", "LOGICAL1"])
            .no_null()
            .on_request(),
        Native::new("BYTE", Domain::integer(8).unsigned()).aliases(["TINYINT", "INTEGER1"]),
        Native::new("SMALLINT", Domain::integer(16)).aliases(["SHORT", "INTEGER2"]),
        // INTEGER is 16 bits to the driver and 32 to Access's own SQL, so it is written as LONG.
        Native::new("LONG", Domain::integer(32)).aliases(["INTEGER", "INT", "INTEGER4"]),
        Native::new("COUNTER", Domain::integer(32)).aliases(["AUTOINCREMENT"]).serial_of("LONG"),
        // The driver gives a new column 18 digits unless it has a scale. One that exists is read as a DECIMAL.
        Native::new("NUMERIC", Domain::decimal(18, 0)).digits(28, 28).case(
            19..=28,
            ..=0,
            Domain::decimal(18, 0),
            Size::None,
        ),
        Native::new("DECIMAL", Domain::decimal(18, 0)).aliases(["DEC"]).digits(28, 28).read_only(),
        Native::new("CURRENCY", Domain::decimal(19, 4).bits(64)).aliases(["MONEY"]).on_request(),
        Native::new("SINGLE", Domain::float(32).finite())
            .aliases(["REAL", "FLOAT4", "IEEESINGLE"])
            .read_only()
            .doubt("the driver rounds it to seven decimal places"),
        Native::new("DOUBLE", Domain::float(64).finite()).aliases(["FLOAT", "FLOAT8", "IEEEDOUBLE", "NUMBER"]),
        Native::new("TEXT", text(LONGEST_TEXT))
            .aliases(["VARCHAR", "CHARACTER VARYING", "ALPHANUMERIC", "STRING"])
            .length(LONGEST_TEXT),
        Native::new("CHAR", text(LONGEST_TEXT).fixed()).aliases(["CHARACTER", "NCHAR"]).length(LONGEST_TEXT),
        Native::new("MEMO", text(LONGEST_MEMO))
            .aliases(["LONGTEXT", "LONGVARCHAR", "LONGCHAR", "NOTE", "NTEXT"])
            .no_key(),
        Native::new("OLE", Domain::binary().length(LARGEST_VALUE))
            .aliases(["LONGBINARY", "BLOB", "IMAGE", "GENERAL", "OLEOBJECT"])
            .no_key(),
        // The driver's own SQL moves a day before 1583, so none is written to a new column. It calls one that exists
        // a TIMESTAMP.
        Native::new("DATETIME", Domain::timestamp(3).years(1583, 9999)).aliases(["DATE", "TIME"]),
        Native::new("TIMESTAMP", Domain::timestamp(3).years(100, 9999)).read_only(),
        // The driver makes a new one an AutoNumber, which puts values of its own in the place of those it is given.
        Native::new("GUID", Domain::uuid()).aliases(["UNIQUEIDENTIFIER"]).read_only(),
    ]
}

#[rustfmt::skip]
fn rules() -> Rules {
    Rules::new()
        .write([Type::STRING]).bare().length(1..=LONGEST_TEXT as i32).as_type("TEXT")
        .write([Type::NUMBER]).bare().as_type("DOUBLE")
        .write([Type::INTEGER]).length(10..=19).named("one width for 64 bits, or it would grow on the way back").as_type("NUMERIC(19,0)")
        .write([Type::BOOLEAN]).bare().as_type("YESNO")
        // The driver's getters count a date before 1582 by the Julian calendar, and the file does not.
        .bind([]).kind([Kind::Timestamp]).with(Binding::new().read_sql("UNIX_MILLIS({})").read_as(Crossing::Text).after_read(from_millis))
        // In a table with a key, `getBytes` gives a reference to the value.
        .bind([]).kind([Kind::Binary]).with(Binding::new().read_as(Crossing::Object))
        .bind([]).native(["GUID"]).with(Binding::new().read_sql("SUBSTRING({}, 2, 36)"))
}

fn from_millis(text: &[u8]) -> Result<Vec<u8>, String> {
    let millis: i64 = String::from_utf8_lossy(text).parse().map_err(|_| "it is not a count of milliseconds")?;
    let (day, rest) = (Moment(millis.div_euclid(1000)).at(0, 0, 0), millis.rem_euclid(86_400_000));
    let (hour, minute, second) = (rest / 3_600_000, rest / 60_000 % 60, rest / 1000 % 60);
    Ok(format!("{day} {hour:02}:{minute:02}:{second:02}.{:03}", rest % 1000).into_bytes())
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
