//! <https://www.ibm.com/docs/en/psfa/7.1.0?topic=basics-data-types>
//!
//! Its plain text types are Latin-9, so text that may not be ASCII is written as NVARCHAR.

use typehop_plugin::Special::*;
use typehop_plugin::*;

const LONGEST_VARCHAR: u64 = 64_000;

const RESERVED: &str = "ABORT ANALYSE CLUSTER CMAX CMIN CTID DATASLICEID CREATEXID DELETEXID DECODE DISTRIBUTE \
    EXCLUDE EXPRESS EXTEND FOLLOWING GENSTATS ISNULL LISTEN LOAD MATERIALIZED MOVE NOTNULL NVL NVL2 OFF OID ONLINE \
    OTHERS PRECEDING RESET REUSE SETOF TABLEOID TIES UNBOUNDED VACUUM VERBOSE XMAX XMIN";

pub fn dialect() -> Dialect {
    Dialect::new("NETEZZA", "Netezza")
        .manual("https://www.ibm.com/docs/en/psfa/7.1.0?topic=basics-data-types")
        .natives(natives())
        .rules(rules())
        .syntax(syntax())
        .url(
            Url::new()
                .prefixes(["jdbc:netezza:"])
                .pattern("jdbc:netezza://{host}[:{port}]/{database}")
                .driver_class("org.netezza.Driver")
                .default_port(5480)
                .option_marks("?", "&"),
        )
}

fn natives() -> Vec<Native> {
    let text = |length| Domain::text().length(length).without([Nul]);
    let float = |bits| Domain::float(bits).finite().without([Subnormal]);
    let varying = |name, most| Native::new(name, text(most)).length(most).size_required();
    let padded = |name, most| Native::new(name, text(1).fixed()).length(most);
    vec![
        Native::new("BOOLEAN", Domain::boolean()).aliases(["BOOL"]),
        Native::new("BYTEINT", Domain::integer(8)).aliases(["INT1"]),
        Native::new("SMALLINT", Domain::integer(16)).aliases(["INT2"]),
        Native::new("INTEGER", Domain::integer(32)).aliases(["INT", "INT4"]),
        Native::new("BIGINT", Domain::integer(64)).aliases(["INT8"]),
        Native::new("NUMERIC", Domain::decimal(18, 0)).aliases(["DECIMAL", "DEC"]).digits(38, 38),
        Native::new("REAL", float(32)).aliases(["FLOAT4"]),
        Native::new("DOUBLE PRECISION", float(64)).aliases(["DOUBLE", "FLOAT8"]),
        // Its size counts decimal digits.
        Native::new("FLOAT", float(64)).size(Size::Ignored).case(1..=6, ..0, float(32), Size::None).on_request(),
        varying("VARCHAR", LONGEST_VARCHAR).aliases(["CHARACTER VARYING"]).code_page(),
        padded("CHAR", LONGEST_VARCHAR).aliases(["CHARACTER"]).code_page(),
        varying("NVARCHAR", LONGEST_VARCHAR / 4).aliases(["NATIONAL CHARACTER VARYING"]),
        padded("NCHAR", LONGEST_VARCHAR / 4).aliases(["NATIONAL CHARACTER"]),
        Native::new("VARBINARY", Domain::binary().length(LONGEST_VARCHAR))
            .aliases(["BINARY VARYING"])
            .length(LONGEST_VARCHAR)
            .size_required()
            .since("7.1"),
        Native::new("DATE", Domain::date()),
        Native::new("TIME", Domain::time(6)).aliases(["TIME WITHOUT TIME ZONE"]),
        Native::new("TIME WITH TIME ZONE", Domain::time(6).zone(Zone::Offset)).aliases(["TIMETZ"]),
        Native::new("TIMESTAMP", Domain::timestamp(6)).aliases(["DATETIME"]),
        Native::new("ST_GEOMETRY", Domain::custom("st_geometry")).size(Size::Ignored).no_key(),
        // It takes a month to be 30 days, so it is no home for another database's intervals.
        Native::new("INTERVAL", Domain::custom("netezza interval")),
    ]
}

#[rustfmt::skip]
fn rules() -> Rules {
    Rules::new()
        .write([Type::STRING]).bare().length(1..=LONGEST_VARCHAR as i32).as_type("VARCHAR({length})")
        .bind([]).kind([Kind::Date, Kind::Timestamp]).with(Binding::new().read_as(Crossing::Calendar).write_as(Crossing::Calendar))
        .bind([]).kind([Kind::Time]).with(Binding::new().read_as(Crossing::Text).write_as(Crossing::Text))
}

fn syntax() -> Syntax {
    Syntax::new()
        .keys_enforced(false)
        .grammar("postgresql")
        .reserved(RESERVED)
        .name_unit(Unit::Bytes)
        .max_columns(1600)
        .max_row_bytes(65_535)
        .identity("")
        .restart_identity("")
        .create_index("")
        .on_delete("")
        .on_update("")
        // It can only lengthen a VARCHAR, and refuses any other change.
        .modify_column("ALTER TABLE {table} MODIFY COLUMN ({column} {type})")
        .drop_not_null("")
}
