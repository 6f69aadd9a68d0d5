//! <https://maxdb.sap.com/doc/7_8/default.htm>
//!
//! MaxDB. All its numbers are decimal, and its text drops trailing spaces.

use typehop_plugin::Special::*;
use typehop_plugin::*;

const IN_ROW: u64 = 8000;
const LARGEST_VALUE: u64 = (1 << 31) - 1;

const RESERVED: &str = "ADDDATE ADDTIME ALPHA ASCII BYTE CHR CONCAT DATEDIFF DAYNAME DECODE DEGREES DIGITS EXPAND \
    FIXED GRAPHIC HEX IGNORE INITCAP INTERNAL LENGTH LIST LONGFILE MAKEDATE MAPCHAR NOROUND NUM OBJECT PACKED PI PREV \
    REJECT ROUND ROWNO SERIAL SIGN SOUNDEX STAMP STATISTICS SUBSTR SYSDBA TIMEZONE TOIDENTIFIER TRUNC UID UNICODE \
    USERGROUP UTCDATE VARGRAPHIC VARIANCE WEEK ZONED";

pub fn dialect() -> Dialect {
    Dialect::new("SAPDB", "MaxDB (SAP DB)")
        .group("bigint_as_decimal")
        .manual("https://maxdb.sap.com/doc/7_8/default.htm")
        .natives(natives())
        .rules(rules())
        .syntax(syntax())
        .url(
            Url::new()
                .prefixes(["jdbc:sapdb:"])
                .pattern("jdbc:sapdb://{host}[:{port}]/{database}")
                .driver_class("com.sap.dbtech.jdbc.DriverSapDB"),
        )
}

fn natives() -> Vec<Native> {
    let text = |length| Domain::text().length(length).without([Nul, Astral]);
    let short = || text(1).without([TrailingSpace]);
    vec![
        Native::new("BOOLEAN", Domain::boolean()),
        Native::new("SMALLINT", Domain::integer(16)),
        Native::new("INTEGER", Domain::integer(32)).aliases(["INT"]),
        Native::new("DECIMAL", Domain::decimal(5, 0))
            .aliases(["FIXED", "DEC", "NUMERIC"])
            .digits(38, 38)
            .jdbc(Jdbc::DECIMAL),
        Native::new("FLOAT", Domain::floating_decimal(38, 63, 64))
            .aliases(["DOUBLE PRECISION", "REAL"])
            .significant(38)
            .size_required(),
        Native::new("VARCHAR", short()).aliases(["VARCHAR(#) ASCII"]).length(IN_ROW).code_page(),
        Native::new("CHAR", short().fixed()).aliases(["CHARACTER", "CHAR(#) ASCII"]).length(IN_ROW).code_page(),
        Native::new("LONG ASCII", text(LARGEST_VALUE)).aliases(["LONG", "LONG VARCHAR", "CLOB"]).code_page().no_key(),
        Native::new("VARCHAR(#) UNICODE", short()).length(IN_ROW / 2),
        Native::new("CHAR(#) UNICODE", short().fixed()).length(IN_ROW / 2),
        Native::new("LONG UNICODE", text(LARGEST_VALUE / 2)).aliases(["CLOB UNICODE"]).no_key(),
        // These two drop trailing zero bytes.
        Native::new("VARCHAR(#) BYTE", Domain::binary().length(1)).length(IN_ROW).on_request(),
        Native::new("CHAR(#) BYTE", Domain::binary().length(1).fixed()).length(IN_ROW).on_request(),
        Native::new("LONG BYTE", Domain::binary().length(LARGEST_VALUE)).aliases(["BLOB"]).no_key(),
        Native::new("DATE", Domain::date()),
        Native::new("TIME", Domain::time(0)),
        Native::new("TIMESTAMP", Domain::timestamp(6)),
    ]
}

#[rustfmt::skip]
fn rules() -> Rules {
    Rules::new()
        .write([Type::STRING]).bare().length(1..=IN_ROW as i32).as_type("VARCHAR({length})")
        .write([Type::INTEGER]).length(10..=19).named("one width for 64 bits, or it would grow on the way back").as_type("DECIMAL(19,0)")
        .write([]).kind([Kind::Float]).as_type("FLOAT(38)")
        .bind([]).kind([Kind::Date, Kind::Time, Kind::Timestamp]).with(Binding::new().read_as(Crossing::Calendar).write_as(Crossing::Calendar))
}

fn syntax() -> Syntax {
    Syntax::new()
        .reserved(RESERVED)
        .max_name_length(32)
        .max_columns(1024)
        .max_key_bytes(1024)
        .max_row_bytes(8088)
        .index_names_per_table(true)
        .transactional_ddl(true)
        .rename_table("RENAME TABLE {table} TO {new_name}")
        // SERIAL puts its next number in the place of a 0.
        .identity("")
        .restart_identity("")
        .add_unique("")
        .foreign_key("FOREIGN KEY {name} ({columns}) REFERENCES {parent} ({parent_columns}){actions}")
        .drop_foreign_key("ALTER TABLE {table} DROP FOREIGN KEY {name}")
        .on_update("")
        .current_timestamp("TIMESTAMP")
        .current_date("DATE")
        .current_time("TIME")
        .add_column("ALTER TABLE {table} ADD ({definition})")
        .modify_column("ALTER TABLE {table} MODIFY ({column} {type})")
        .drop_not_null("ALTER TABLE {table} MODIFY ({column} NULL)")
}
