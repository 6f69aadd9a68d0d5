//! Amazon Redshift, which extends PostgreSQL from another library.
//!
//! <https://docs.aws.amazon.com/redshift/latest/dg/c_Supported_data_types.html>

use typehop_plugin::Special::*;
use typehop_plugin::*;

const LONGEST_VARCHAR: u64 = 65_535;
const LONGEST_CHAR: u64 = 4096;
const LARGEST_VALUE: u64 = 16_777_216;
const FIRST_DAY: Moment = Moment::day(-4712, 1, 1);
const LAST_SECOND: Moment = Moment::day(294_276, 12, 31).at(23, 59, 59);

const RESERVED: &str = "AES128 AES256 ALLOWOVERWRITE AZ64 BACKUP BETWEEN BLANKSASNULL BYTEDICT BZIP2 CREDENTIALS \
    CURRENT_USER_ID DEFLATE DEFRAG DELTA DELTA32K DISABLE EMPTYASNULL ENABLE ENCODE ENCRYPT ENCRYPTION EXPLICIT \
    GLOBALDICT256 GLOBALDICT64K GZIP IDENTITY IGNORE INTERVAL LANGUAGE LUN LUNS LZO LZOP MINUS MOSTLY16 MOSTLY32 \
    MOSTLY8 NEW NULLS OFF OFFLINE OID OLD OPEN PARALLEL PARTITION PERCENT PERMISSIONS PIVOT RAW READRATIO RECOVER \
    REJECTLOG RESORT RESPECT RESTORE SNAPSHOT SYSDATE SYSTEM TAG TDES TEXT255 TEXT32K TIMESTAMP TOP TRUNCATECOLUMNS \
    UNNEST UNPIVOT WALLET WITHOUT";

fn plugin() -> Plugin {
    let redshift = Dialect::new("REDSHIFT", "Redshift")
        .extends("POSTGRESQL")
        .manual("https://docs.aws.amazon.com/redshift/latest/dg/c_Supported_data_types.html")
        // It has fewer of PostgreSQL's types than it lacks, and other limits on most of those.
        .without(["*"])
        .natives(natives())
        .rules(rules())
        .syntax(syntax())
        // It lacks some of the settings that PostgreSQL's session sets. Its driver takes pgjdbc's `reWriteBatchedInserts`.
        .session(Session::new().setup(""))
        // Its catalog is that of PostgreSQL 8, and its COPY reads only files.
        .server(Server::new().protocol("").version_pattern(r", Redshift \d").key_after_rows(false))
        .url(
            Url::new()
                .prefixes(["jdbc:redshift:"])
                .pattern("jdbc:redshift://{host}[:{port}]/{database}")
                .driver_class("com.amazon.redshift.jdbc42.Driver")
                .default_port(5439)
                .default_option("tcpKeepAlive", "true"),
        );
    Plugin::new().dialect(redshift)
}

export_plugin!(plugin);

fn natives() -> Vec<Native> {
    let text = |length| Domain::text().length(length).unit(Unit::Bytes).without([Nul]);
    let ascii = |length| text(length).fixed().without([NonAscii, Astral]);
    let timestamp = || Domain::timestamp(6).span(FIRST_DAY, LAST_SECOND);
    vec![
        Native::new("BOOLEAN", Domain::boolean()).aliases(["BOOL"]),
        Native::new("SMALLINT", Domain::integer(16)).aliases(["INT2"]),
        Native::new("INTEGER", Domain::integer(32)).aliases(["INT", "INT4"]),
        Native::new("BIGINT", Domain::integer(64)).aliases(["INT8"]),
        // Up to 19 digits are stored in 64 bits.
        Native::new("NUMERIC", Domain::decimal(18, 0)).aliases(["DECIMAL"]).digits(38, 37).case(
            19..=19,
            ..=19,
            Domain::decimal(19, 0).bits(64),
            Size::Digits,
        ),
        Native::new("REAL", Domain::float(32)).aliases(["FLOAT4"]),
        Native::new("DOUBLE PRECISION", Domain::float(64)).aliases(["FLOAT8", "FLOAT"]),
        // TEXT is only another name for VARCHAR(256).
        Native::new("VARCHAR", text(256))
            .aliases(["CHARACTER VARYING", "NVARCHAR", "NATIONAL CHARACTER VARYING", "TEXT"])
            .length(LONGEST_VARCHAR),
        Native::new("VARCHAR(MAX)", text(LONGEST_VARCHAR))
            .aliases(["CHARACTER VARYING(MAX)", "NVARCHAR(MAX)"])
            .on_request(),
        Native::new("CHAR", ascii(1)).aliases(["CHARACTER", "NCHAR", "NATIONAL CHARACTER"]).length(LONGEST_CHAR),
        Native::new("CHAR(MAX)", ascii(LONGEST_CHAR)).aliases(["CHARACTER(MAX)"]).on_request(),
        Native::new("BPCHAR", ascii(256)).length(LONGEST_CHAR).on_request(),
        Native::new("VARBYTE", Domain::binary().length(64_000))
            .aliases(["VARBINARY", "BINARY VARYING"])
            .length(LARGEST_VALUE),
        Native::new("DATE", Domain::date().span(FIRST_DAY, LAST_SECOND)),
        Native::new("TIME", Domain::time(6)).aliases(["TIME WITHOUT TIME ZONE"]),
        // It keeps the time in UTC, and not the offset.
        Native::new("TIMETZ", Domain::time(6).zone(Zone::Instant)).aliases(["TIME WITH TIME ZONE"]).on_request(),
        Native::new("TIMESTAMP", timestamp()).aliases(["TIMESTAMP WITHOUT TIME ZONE", "DATETIME"]),
        Native::new("TIMESTAMPTZ", timestamp().zone(Zone::Instant)).aliases(["TIMESTAMP WITH TIME ZONE"]),
        Native::new("INTERVAL YEAR TO MONTH", Domain::year_month().max_months(1 << 31))
            .aliases(["INTERVAL YEAR", "INTERVAL MONTH"]),
        Native::new("INTERVAL DAY TO SECOND", Domain::day_time(6).max_seconds(i64::MAX / 1_000_000 - 1))
            .matching("INTERVAL (DAY|HOUR|MINUTE|SECOND)( TO (HOUR|MINUTE|SECOND))?")
            .fraction(6),
        Native::new(
            "SUPER",
            Domain::json().length(LARGEST_VALUE).unit(Unit::Bytes).without([Nul, DuplicateKeys, LongNumbers]),
        )
        .no_key(),
        Native::new("GEOMETRY", Domain::custom("geometry")).on_request(),
        Native::new("GEOGRAPHY", Domain::custom("geography")),
        Native::new("HLLSKETCH", Domain::custom("hllsketch")),
    ]
}

#[rustfmt::skip]
fn rules() -> Rules {
    // As with pgjdbc, from which it comes, the driver's own conversions move the earliest dates.
    let as_text = Binding::new().read_sql("CAST({} AS VARCHAR)").read_as(Crossing::Text).write_as(Crossing::Other);
    let has_19_digits = |value: &ValueMeta| value.total_digits() == 19;
    Rules::new()
        .write([Type::JSON]).as_type("SUPER")
        .write(Type::NUMBERS).from_group("bigint_as_decimal").from(&[], &["DECIMAL", "NUMERIC"]).length(19..=19).precision(..=0).named("their 64 bits, or it would grow on the way back").as_type("BIGINT")
        .write(Type::NUMBERS).kind([Kind::Decimal]).length(0..).when(has_19_digits).named("19 digits are stored in 64 bits, and overflow").as_type("NUMERIC(20,{precision})")
        .bind([]).kind([Kind::Date, Kind::Timestamp]).with(as_text)
        // The server prints a REAL with eight digits at most, and some need nine.
        .bind([]).native(["REAL"]).with(Binding::new().read_sql("CAST({} AS DOUBLE PRECISION)"))
        .bind([]).native(["SUPER"]).with(super_as_json())
}

/// A plain string would be stored as one JSON string.
fn super_as_json() -> Binding {
    Binding::new().read_sql("JSON_SERIALIZE({})").write_sql("JSON_PARSE({})").write_as(Crossing::Text)
}

fn syntax() -> Syntax {
    Syntax::new()
        .keys_enforced(false)
        .expressions(Spellings::standalone())
        .details(false)
        .grammar("redshift")
        .reserved(RESERVED)
        .max_name_length(127)
        .names_ignore_case(true)
        .backslash_escapes(true)
        .create_enum("")
        .identity("{type} GENERATED BY DEFAULT AS IDENTITY({start}, 1)")
        .restart_identity("")
        .create_index("")
        .on_delete("")
        .on_update("")
        .current_timestamp("GETDATE()")
        .drop_not_null("")
        // In place it can only lengthen a VARCHAR.
        .modify_column(
            "ALTER TABLE {table} ADD COLUMN {scratch} {type}{default};\n\
             UPDATE {table} SET {scratch} = CAST({column} AS {type});\n\
             ALTER TABLE {table} DROP COLUMN {column};\n\
             ALTER TABLE {table} RENAME COLUMN {scratch} TO {column}",
        )
}
