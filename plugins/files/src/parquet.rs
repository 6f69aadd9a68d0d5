//! <https://parquet.apache.org/docs/file-format/types/logicaltypes/>
//!
//! A type with an annotation is named after it, and one without after how it is stored.

use typehop_plugin::*;

use crate::{LONGEST_VALUE, binary, date, nested, string, timestamp};

/// The widest decimal that Arrow's readers take.
const WIDEST_DECIMAL: u32 = 76;

pub fn dialect() -> Dialect {
    let in_microseconds = Rules::new()
        .write([])
        .named("nanoseconds end in 2262, and such a column often has 9999-12-31")
        .when(|value| value.origin.as_ref().is_some_and(|origin| origin.column_type == "INT96"))
        .as_type("LOCAL_TIMESTAMP_MICROS");
    crate::format("PARQUET", "Parquet files", "https://parquet.apache.org/docs/file-format/types/logicaltypes/")
        .natives(natives())
        .rules(
            crate::spark::rules()
                .include(unsized_decimals(WIDEST_DECIMAL as i32))
                .include(in_microseconds)
                .include(crate::nested::rules()),
        )
}

/// Its types have the names of Parquet's.
pub fn arrow() -> Dialect {
    let lacking = [
        "FLOAT16",
        "INT32 DECIMAL",
        "INT64 DECIMAL",
        "BYTE_ARRAY DECIMAL",
        "ENUM",
        "BSON",
        "INT96",
        "INTERVAL",
        "DURATION",
    ];
    let nanoseconds = i64::MAX / 1_000_000_000;
    crate::format("ARROW", "Arrow IPC files and streams", "https://arrow.apache.org/docs/format/Columnar.html")
        .natives(natives().into_iter().filter(|native| !lacking.contains(&native.name.as_str())))
        .natives([
            Native::new("DURATION", Domain::duration(nanoseconds, 6)).fraction(9),
            Native::new("INTERVAL", Domain::interval(9).max_months(1 << 31)).on_request(),
        ])
        .rules(crate::spark::rules().include(unsized_decimals(WIDEST_DECIMAL as i32)).include(crate::nested::rules()))
}

pub fn unsized_decimals(widest: i32) -> Rules {
    let is_unsized = move |domain: &Domain| {
        domain.kind == Kind::Decimal
            && domain.digits.zip(domain.scale).is_none_or(|(digits, scale)| digits + scale > widest)
    };
    Rules::new()
        .write([])
        .named("a decimal of no stated size keeps all its digits only as text")
        .when(move |value| value.facets.as_ref().is_some_and(is_unsized))
        .as_type("STRING")
}

fn natives() -> Vec<Native> {
    let instant = |scale| timestamp(scale).zone(Zone::Instant);
    let decimal =
        |name, most: u32| Native::new(name, Domain::decimal(most as i32, 0)).digits(most, most).size_required();
    let mut natives = vec![
        Native::new("BOOLEAN", Domain::boolean()),
        Native::new("INT8", Domain::integer(8)).aliases(["INT_8"]),
        Native::new("INT16", Domain::integer(16)).aliases(["INT_16"]),
        Native::new("INT32", Domain::integer(32)).aliases(["INT_32"]),
        Native::new("INT64", Domain::integer(64)).aliases(["INT_64"]),
        // Many readers mishandle these, so a wider signed type is written where there is one.
        Native::new("UINT8", Domain::integer(8).unsigned()).aliases(["UINT_8"]).on_request(),
        Native::new("UINT16", Domain::integer(16).unsigned()).aliases(["UINT_16"]).on_request(),
        Native::new("UINT32", Domain::integer(32).unsigned()).aliases(["UINT_32"]).on_request(),
        Native::new("UINT64", Domain::integer(64).unsigned()).aliases(["UINT_64"]),
        Native::new("FLOAT16", Domain::float(32)).read_only(),
        Native::new("FLOAT", Domain::float(32)),
        Native::new("DOUBLE", Domain::float(64)),
        decimal("INT32 DECIMAL", 9),
        decimal("INT64 DECIMAL", 18),
        decimal("DECIMAL", WIDEST_DECIMAL).aliases(["FIXED_LEN_BYTE_ARRAY DECIMAL"]),
        decimal("BYTE_ARRAY DECIMAL", 1000).read_only(),
        Native::new("STRING", string()).aliases(["UTF8"]),
        Native::new("ENUM", string()).on_request(),
        Native::new("JSON", Domain::json()),
        Native::new("UUID", Domain::uuid()),
        Native::new("BYTE_ARRAY", binary()).aliases(["BINARY"]),
        Native::new("FIXED_LEN_BYTE_ARRAY", Domain::binary().fixed())
            .length(LONGEST_VALUE)
            .size_required()
            .on_request(),
        Native::new("BSON", binary()).on_request(),
        Native::new("DATE", date()),
        Native::new("TIME_MILLIS", Domain::time(3)).on_request(),
        Native::new("TIME_MICROS", Domain::time(6)),
        Native::new("TIME_NANOS", Domain::time(9)),
        // As with the converted types of these names, they are adjusted to UTC.
        Native::new("TIMESTAMP_MILLIS", instant(3)).on_request(),
        Native::new("TIMESTAMP_MICROS", instant(6)),
        Native::new("TIMESTAMP_NANOS", instant(9)),
        Native::new("LOCAL_TIMESTAMP_MILLIS", timestamp(3)).on_request(),
        Native::new("LOCAL_TIMESTAMP_MICROS", timestamp(6)),
        Native::new("LOCAL_TIMESTAMP_NANOS", timestamp(9)),
        // A Julian day and nanoseconds. The file does not say whether they are in UTC.
        Native::new("INT96", Domain::timestamp(9).span(Moment::day(-5_884_323, 1, 1), Moment::day(5_874_898, 12, 31)))
            .read_only(),
        Native::new("INTERVAL", Domain::interval(3).max_months(u32::MAX.into())).read_only(),
        // A count whose unit is in the schema that Arrow's writers add.
        Native::new("DURATION", Domain::duration(i64::MAX, 6)).fraction(9).read_only(),
    ];
    natives.extend(nested(Native::on_request));
    natives
}
