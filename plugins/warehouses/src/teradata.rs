//! <https://docs.teradata.com/r/Enterprise_IntelliFlex_VMware/SQL-Data-Types-and-Literals>
//!
//! The usual server character set is LATIN, so text that may not be ASCII is declared UNICODE.

use typehop_plugin::Special::*;
use typehop_plugin::*;

const IN_ROW: u64 = 64_000;
const LARGEST_VALUE: u64 = 2_097_088_000;
const LONGEST_JSON: u64 = 16_776_192;

/// The driver does not name a column's character set.
const UNICODE_COLUMNS: &str = "SELECT TRIM(ColumnName), \
    CASE ColumnType WHEN 'CV' THEN 'VARCHAR' WHEN 'CF' THEN 'CHAR' ELSE 'CLOB' END \
    || '(' || TRIM(CAST(ColumnLength / 2 AS VARCHAR(11))) || ') CHARACTER SET UNICODE' FROM DBC.ColumnsV \
    WHERE DatabaseName = COALESCE(NULLIF({schema_text}, ''), DATABASE) AND TableName = {name_text} \
    AND CharType = 2 AND ColumnType IN ('CV', 'CF', 'CO')";

const RESERVED: &str = "ABORT ACCOUNT ADMIN AFTER AGGREGATE ALIAS AMP AVE AVERAGE BEFORE BT BUT BYTE BYTEINT BYTES \
    CASESPECIFIC CD CHARACTERS CHARS CHECKPOINT CLASS CLUSTER CM COMPRESS CS CSUM CT CV DATEFORM DEL DIAGNOSTIC DUAL \
    DUMP ECHO ENABLED EQ ERROR ET EXPAND FALLBACK FASTEXPORT FORMAT FREESPACE GE GENERATED GIVE GRAPHIC GT HASH HELP \
    INS INSTEAD JOURNAL LE LOADING LOCKING LOGGING LOGON LT MACRO MAP MAVG MAXIMUM MINIMUM MODIFY MONITOR NAMED NE \
    NOWAIT OBJECT OBJECTS OFF OVERRIDE PASSWORD PERM PERMANENT PROFILE PROTECTION QUALIFIED QUANTILE QUEUE RANDOM \
    REQUEST RESTART RESTORE RESUME RET RETRIEVE RIGHTS ROLE SEL SPOOL SS STARTUP STATEMENT STATISTICS SUMMARY SUSPEND \
    TERMINATE THRESHOLD TITLE TRACE TYPE UC UNDEFINED UPD UPPERCASE VARBYTE VARGRAPHIC VOLATILE";

pub fn dialect() -> Dialect {
    Dialect::new("TERADATA", "Teradata")
        .manual("https://docs.teradata.com/r/Enterprise_IntelliFlex_VMware/SQL-Data-Types-and-Literals")
        .natives(natives())
        .rules(rules())
        .syntax(syntax())
        .url(
            Url::new()
                .prefixes(["jdbc:teradata:"])
                .pattern("jdbc:teradata://{host}/DATABASE={database}[,DBS_PORT={port}]")
                .pattern("jdbc:teradata://{host}[/DBS_PORT={port}]")
                .driver_class("com.teradata.jdbc.TeraDriver")
                .default_port(1025)
                .option_marks("/", ","),
        )
        // The driver's own character set is ASCII.
        .session(Session::new().property("CHARSET", "UTF16").column_types(UNICODE_COLUMNS))
}

fn natives() -> Vec<Native> {
    let text = |length| Domain::text().length(length).without([Nul, Astral]);
    let varying = |name, most| Native::new(name, text(most)).length(most).size_required();
    let padded = |name, most| Native::new(name, text(1).fixed()).length(most);
    let clob = |name, most| Native::new(name, text(most)).length(most).jdbc(Jdbc::CLOB).no_key();
    let json = |name, most| {
        Native::new(name, Domain::json().length(most).without([Nul, Scalars])).length(most).since("15").no_key()
    };
    vec![
        Native::new("BYTEINT", Domain::integer(8)),
        Native::new("SMALLINT", Domain::integer(16)),
        Native::new("INTEGER", Domain::integer(32)).aliases(["INT"]),
        Native::new("BIGINT", Domain::integer(64)),
        Native::new("DECIMAL", Domain::decimal(5, 0)).aliases(["DEC", "NUMERIC"]).digits(38, 38).jdbc(Jdbc::DECIMAL),
        Native::new("NUMBER", Domain::floating_decimal(38, 126, 130)).digits(38, 38).since("14"),
        Native::new("DOUBLE PRECISION", Domain::float(64).finite().without([Subnormal]))
            .aliases(["FLOAT", "REAL"])
            .size(Size::Ignored),
        varying("VARCHAR", IN_ROW).aliases(["CHARACTER VARYING", "CHAR VARYING"]).code_page(),
        padded("CHAR", IN_ROW).aliases(["CHARACTER"]).code_page(),
        clob("CLOB", LARGEST_VALUE).aliases(["CHARACTER LARGE OBJECT"]).code_page(),
        Native::new("LONG VARCHAR", text(IN_ROW)).code_page().on_request(),
        varying("VARCHAR(#) CHARACTER SET UNICODE", IN_ROW / 2).aliases(["VARGRAPHIC"]),
        Native::new("LONG VARGRAPHIC", text(IN_ROW / 2)).on_request(),
        padded("CHAR(#) CHARACTER SET UNICODE", IN_ROW / 2).aliases(["GRAPHIC", "CHARACTER(#) CHARACTER SET UNICODE"]),
        clob("CLOB(#) CHARACTER SET UNICODE", LARGEST_VALUE / 2),
        Native::new("VARBYTE", Domain::binary().length(IN_ROW)).length(IN_ROW).size_required(),
        Native::new("BYTE", Domain::binary().length(1).fixed()).length(IN_ROW),
        Native::new("BLOB", Domain::binary().length(LARGEST_VALUE))
            .aliases(["BINARY LARGE OBJECT"])
            .length(LARGEST_VALUE)
            .jdbc(Jdbc::BLOB)
            .no_key(),
        Native::new("DATE", Domain::date()),
        Native::new("TIME", Domain::time(6)).fraction(6),
        Native::new("TIME(#) WITH TIME ZONE", Domain::time(6).zone(Zone::Offset)).fraction(6),
        Native::new("TIMESTAMP", Domain::timestamp(6)).fraction(6),
        Native::new("TIMESTAMP(#) WITH TIME ZONE", Domain::timestamp(6).zone(Zone::Offset)).fraction(6),
        // Their first field has at most four digits.
        Native::new("INTERVAL YEAR(4) TO MONTH", Domain::year_month())
            .aliases(["INTERVAL YEAR", "INTERVAL MONTH"])
            .leading_digits(2)
            .on_request(),
        Native::new("INTERVAL DAY(4) TO SECOND(#)", Domain::day_time(6))
            .matching("INTERVAL (DAY|HOUR|MINUTE|SECOND)( TO (HOUR|MINUTE|SECOND))?")
            .leading_digits(2)
            .fraction(6)
            .on_request(),
        json("JSON(#) CHARACTER SET UNICODE", LONGEST_JSON / 2),
        json("JSON", LONGEST_JSON).on_request(),
        Native::new("XML", Domain::custom("xml")).size(Size::Ignored).jdbc(Jdbc::SQLXML).no_key(),
        Native::new("PERIOD", Domain::custom("period")).size(Size::Ignored).read_only(),
        Native::new("ST_GEOMETRY", Domain::custom("wkt_geometry")).size(Size::Ignored).no_key(),
    ]
}

#[rustfmt::skip]
fn rules() -> Rules {
    Rules::new()
        .write([Type::STRING]).bare().length(1..=IN_ROW as i32).as_type("VARCHAR({length})")
        .write([Type::STRING]).bare().as_type("CLOB")
        .write([Type::JSON]).bare().as_type("JSON")
        .write([Type::INTEGER]).bare().kind([Kind::Integer]).as_type("BIGINT")
        .write(Type::NUMBERS).bare().length(10..=18).precision(..=0).as_type("DECIMAL({length},0)")
        .bind([]).native(["DATE", "TIMESTAMP"]).with(Binding::new().read_as(Crossing::Calendar).write_as(Crossing::Calendar))
        .bind([]).kind([Kind::Time, Kind::Timestamp]).with(Binding::new().read_as(Crossing::Text).write_as(Crossing::Text))
}

fn syntax() -> Syntax {
    Syntax::new()
        .grammar("teradata")
        .reserved(RESERVED)
        .unquoted_case(Case::Kept)
        .names_ignore_case(true)
        .index_names_per_table(true)
        .max_columns(2048)
        .max_row_bytes(64_000)
        .create_schema("")
        // A SET table drops duplicate rows.
        .create_table("CREATE MULTISET TABLE {table} (\n{columns}\n)")
        .create_table_without_key("CREATE MULTISET TABLE {table} (\n{columns}\n) NO PRIMARY INDEX")
        .rename_table("RENAME TABLE {table} TO {new_table}")
        .identity("{type} GENERATED BY DEFAULT AS IDENTITY (START WITH {start})")
        .restart_identity("")
        .exact_text("{type} CASESPECIFIC")
        .add_nullable_unique("CREATE UNIQUE INDEX {name} ({columns}) ON {table}")
        .create_index("CREATE {unique}INDEX {name} ({columns}) ON {table}")
        .on_delete("")
        .on_update("")
        .date_literal("DATE {value}")
        .time_literal("TIME {value}")
        .timestamp_literal("TIMESTAMP {value}")
        .current_timestamp("CURRENT_TIMESTAMP({scale})")
        .add_column("ALTER TABLE {table} ADD {definition}")
        // ADD on a column that exists widens it, and refuses any other change.
        .modify_column("ALTER TABLE {table} ADD {column} {type}")
        .drop_not_null("ALTER TABLE {table} ADD {column} NULL")
}
