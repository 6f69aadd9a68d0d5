//! <https://orc.apache.org/docs/types.html>

use typehop_plugin::*;

use crate::{binary, date, nested, string, timestamp};

pub fn dialect() -> Dialect {
    let timestamp = || timestamp(6).scale(9);
    crate::format("ORC", "ORC files", "https://orc.apache.org/docs/types.html")
        .natives([
            Native::new("BOOLEAN", Domain::boolean()),
            Native::new("TINYINT", Domain::integer(8)),
            Native::new("SMALLINT", Domain::integer(16)),
            Native::new("INT", Domain::integer(32)),
            Native::new("BIGINT", Domain::integer(64)),
            Native::new("FLOAT", Domain::float(32)),
            Native::new("DOUBLE", Domain::float(64)),
            Native::new("STRING", string()),
            Native::new("BINARY", binary()),
            Native::new("DATE", date()),
            Native::new("TIMESTAMP", timestamp()),
            Native::new("TIMESTAMP WITH LOCAL TIME ZONE", timestamp().zone(Zone::Instant)),
            Native::new("DECIMAL", Domain::decimal(38, 10)).digits(38, 38),
            Native::new("CHAR", Domain::text().length(255).fixed()).length(255),
            Native::new("VARCHAR", Domain::text().length(65_535)).length(65_535),
            Native::new("UNION", Domain::of(Kind::Nested)).aliases(["UNIONTYPE"]).size(Size::Fields).read_only(),
        ])
        .natives(nested(Native::read_only))
        .rules(crate::parquet::unsized_decimals(38))
}
