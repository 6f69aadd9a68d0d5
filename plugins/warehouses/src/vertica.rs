//! <https://docs.vertica.com/latest/en/sql-reference/data-types/>

use typehop_plugin::Special::*;
use typehop_plugin::*;

const LONGEST_VARCHAR: u64 = 65_000;
const LARGEST_VALUE: u64 = 32_000_000;

const RESERVED: &str = "CORRELATION ENCODED EPOCH ILIKEB INTERVALYM ISNULL KSAFE LIKEB NOTNULL NULLSEQUAL PINNED \
    PROJECTION SEGMENTED TIMESERIES UNBOUNDED UNSEGMENTED";

pub fn dialect() -> Dialect {
    Dialect::new("VERTICA", "Vertica")
        .manual("https://docs.vertica.com/latest/en/sql-reference/data-types/")
        .natives(natives())
        .rules(rules())
        .syntax(syntax())
        .url(
            Url::new()
                .pattern("jdbc:vertica://{host}[:{port}]/{database}")
                .driver_class("com.vertica.Driver")
                .default_port(5433)
                .option_marks("?", "&"),
        )
}

fn natives() -> Vec<Native> {
    let text = |length| Domain::text().length(length).unit(Unit::Bytes).without([Nul]);
    let binary = |length| Domain::binary().length(length);
    let timestamp = || Domain::timestamp(6).years(-290_277, 294_276).with([Infinity]);
    // It counts microseconds in 64 bits.
    let days = Domain::day_time(6).max_seconds(i64::MAX / 1_000_000 - 1);
    vec![
        Native::new("BOOLEAN", Domain::boolean()).aliases(["BOOL"]),
        // The least value stands for NULL.
        Native::new("INTEGER", Domain::integer(64).between(-i64::MAX, i64::MAX))
            .aliases(["INT", "BIGINT", "INT8", "SMALLINT", "TINYINT"]),
        Native::new("NUMERIC", Domain::decimal(37, 15)).aliases(["DECIMAL"]).digits(1024, 1024),
        Native::new("NUMBER", Domain::decimal(38, 0)).digits(1024, 1024).on_request(),
        Native::new("MONEY", Domain::decimal(18, 4)).digits(1024, 1024).on_request(),
        Native::new("FLOAT", Domain::float(64)).aliases(["DOUBLE PRECISION", "FLOAT8", "REAL"]).size(Size::Ignored),
        Native::new("VARCHAR", text(80)).aliases(["CHARACTER VARYING"]).length(LONGEST_VARCHAR),
        Native::new("CHAR", text(1).fixed()).aliases(["CHARACTER"]).length(LONGEST_VARCHAR),
        Native::new("LONG VARCHAR", text(1 << 20)).length(LARGEST_VALUE).since("7").no_key(),
        Native::new("VARBINARY", binary(80)).aliases(["BINARY VARYING", "BYTEA", "RAW"]).length(LONGEST_VARCHAR),
        Native::new("BINARY", binary(1).fixed()).length(LONGEST_VARCHAR),
        Native::new("LONG VARBINARY", binary(1 << 20)).length(LARGEST_VALUE).since("7").no_key(),
        Native::new("DATE", Domain::date().years(-290_277, 5_874_897)),
        Native::new("TIME", Domain::time(6)).aliases(["TIME WITHOUT TIME ZONE"]).fraction(6),
        Native::new("TIMETZ", Domain::time(6).zone(Zone::Offset))
            .aliases(["TIME WITH TIME ZONE", "TIME WITH TIMEZONE"])
            .fraction(6),
        Native::new("TIMESTAMP", timestamp())
            .aliases(["DATETIME", "SMALLDATETIME", "TIMESTAMP WITHOUT TIME ZONE"])
            .fraction(6),
        Native::new("TIMESTAMPTZ", timestamp().zone(Zone::Instant))
            .aliases(["TIMESTAMP WITH TIME ZONE", "TIMESTAMP WITH TIMEZONE"])
            .fraction(6),
        Native::new("INTERVAL YEAR TO MONTH", Domain::year_month()).aliases(["INTERVAL YEAR", "INTERVAL MONTH"]),
        Native::new("INTERVAL DAY TO SECOND", days)
            .aliases(["INTERVAL"])
            .matching("INTERVAL (DAY|HOUR|MINUTE|SECOND)( TO (HOUR|MINUTE|SECOND))?")
            .fraction(6),
        Native::new("UUID", Domain::uuid()).since("9"),
        Native::new("GEOMETRY", Domain::custom("vertica_geometry")).size(Size::Ignored).no_key(),
        Native::new("GEOGRAPHY", Domain::custom("geography")).size(Size::Ignored).no_key(),
    ]
}

#[rustfmt::skip]
fn rules() -> Rules {
    Rules::new()
        .write([Type::NUMBER]).bare().as_type("FLOAT")
        .bind([]).kind([Kind::Date, Kind::Timestamp]).with(Binding::new().read_as(Crossing::Calendar).write_as(Crossing::Calendar))
        .bind([]).kind([Kind::Time]).with(Binding::new().read_as(Crossing::Text).write_as(Crossing::Text))
}

fn syntax() -> Syntax {
    Syntax::new()
        .keys_enforced(false)
        .grammar("postgresql")
        .reserved(RESERVED)
        .unquoted_case(Case::Kept)
        .names_ignore_case(true)
        .name_unit(Unit::Bytes)
        .max_columns(1600)
        .default_schema("public")
        .displays_bit_data_doubled(true)
        // Its IDENTITY takes no given values.
        .identity("")
        .restart_identity("")
        .create_index("")
        .on_delete("")
        .on_update("")
}
