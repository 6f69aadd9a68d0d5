//! <https://cratedb.com/docs/crate/reference/en/latest/general/ddl/data-types.html>
//!
//! It speaks PostgreSQL's protocol, but has no columns of dates, times or binary.

use typehop_plugin::Special::*;
use typehop_plugin::*;

/// Every column is indexed, and the index takes no longer text.
const LONGEST_TEXT: u64 = 32_766;

pub fn dialect() -> Dialect {
    Dialect::new("CRATEDB", "CrateDB")
        .extends("POSTGRESQL")
        .manual("https://cratedb.com/docs/crate/reference/en/latest/general/ddl/data-types.html")
        .without(["*"])
        .natives(natives())
        .rules(rules())
        .syntax(syntax())
        // It lacks some of the settings that PostgreSQL's session sets.
        .session(Session::new().setup(""))
        // It has neither PostgreSQL's whole catalog nor its COPY.
        .server(Server::new().protocol("").version_pattern(r"^CrateDB ([\d.]+)").key_after_rows(false))
        .url(
            Url::new()
                .prefixes(["jdbc:crate:"])
                .pattern("jdbc:crate://{host}[:{port}]/{database}")
                .driver_class("io.crate.client.jdbc.CrateDriver"),
        )
}

fn natives() -> Vec<Native> {
    let text = |length| Domain::text().length(length).without([Nul]);
    let timestamp = || Domain::timestamp(3).years(-29_718, 33_657);
    vec![
        Native::new("BOOLEAN", Domain::boolean()).aliases(["BOOL"]),
        Native::new("BYTE", Domain::integer(8)).on_request(),
        Native::new("SMALLINT", Domain::integer(16)).aliases(["SHORT", "INT2"]),
        Native::new("INTEGER", Domain::integer(32)).aliases(["INT", "INT4"]),
        Native::new("BIGINT", Domain::integer(64)).aliases(["LONG", "INT8"]),
        Native::new("NUMERIC", Domain::decimal(38, 0)).aliases(["DECIMAL"]).digits(38, 37).size_required().since("5.9"),
        Native::new("REAL", Domain::float(32)).aliases(["FLOAT", "FLOAT4"]),
        Native::new("DOUBLE PRECISION", Domain::float(64)).aliases(["DOUBLE", "FLOAT8"]),
        Native::new("TEXT", text(LONGEST_TEXT).unit(Unit::Bytes)).aliases(["STRING"]).jdbc(Jdbc::VARCHAR),
        Native::new("VARCHAR", text(LONGEST_TEXT / 4)).aliases(["CHARACTER VARYING"]).length(LONGEST_TEXT / 4),
        Native::new("CHAR", text(1).fixed()).aliases(["CHARACTER", "BPCHAR"]).length(LONGEST_TEXT / 4).since("5.1"),
        Native::new("BIT", Domain::bit_string().length(1).fixed()).length(LONGEST_TEXT),
        Native::new("TIMESTAMP", timestamp()).aliases(["TIMESTAMP WITHOUT TIME ZONE"]),
        Native::new("TIMESTAMP WITH TIME ZONE", timestamp().zone(Zone::Instant)).aliases(["TIMESTAMPTZ"]),
        Native::new("IP", Domain::inet().without([Netmask, HostBits])).on_request(),
        // It takes only objects, and gives each key one type.
        Native::new("OBJECT", Domain::json().without([Nul, DuplicateKeys, Scalars, LongNumbers]))
            .size(Size::Ignored)
            .no_key()
            .on_request(),
        Native::new("ARRAY", Domain::of(Kind::Array)).size(Size::Element).no_key(),
        Native::new("GEO_POINT", Domain::custom("geo_point")).no_key(),
        Native::new("GEO_SHAPE", Domain::custom("geo_shape")).no_key(),
    ]
}

#[rustfmt::skip]
fn rules() -> Rules {
    Rules::new()
        .write([Type::JSON]).bare().as_type("OBJECT")
        .write([Type::INET]).bare().as_type("IP")
        .write([Type::NUMBER]).bare().as_type("DOUBLE PRECISION")
        .bind([]).native(["OBJECT", "IP"]).with(Binding::new().write_as(Crossing::Other))
}

fn syntax() -> Syntax {
    Syntax::new()
        .expressions(Spellings::standalone())
        .details(false)
        .reserved(
            "BYTE COSTS DENY DIRECTORY IP OBJECT PERSISTENT RESET SHORT STRATIFY STRING TRANSIENT TRY_CAST UNBOUNDED",
        )
        .forbidden_in_names(".[]")
        .max_name_length(255)
        .refused_column_names("")
        .max_key_columns(0)
        .max_columns(1000)
        .default_schema("doc")
        .transactional_ddl(false)
        .create_schema("")
        .create_enum("")
        .identity("")
        .restart_identity("")
        .add_unique("")
        .foreign_key("")
        .create_index("")
        .modify_column("")
        .drop_not_null("")
}
