//! A column store in MySQL 5.1, with no keys or indexes. Its maker no longer publishes a manual.

use typehop_plugin::Special::*;
use typehop_plugin::*;

pub fn dialect() -> Dialect {
    Dialect::new("INFOBRIGHT", "Infobright")
        .evidence(Evidence::Unconfirmed)
        .extends("MYSQL")
        .without(["*"])
        .natives(natives())
        // It has no cast to FLOAT.
        .rules(Rules::new().bind([]).kind([Kind::Float]).with(Binding::new().read_sql("{} * 1e0")))
        .syntax(syntax())
        // The native connector needs a later MySQL.
        .server(Server::new().protocol("").foreign_key_switch("", ""))
        .url(Url::new().default_port(5029).default_option("characterEncoding", "UTF-8"))
}

fn natives() -> Vec<Native> {
    // The least value of each word stands for NULL.
    let integer =
        |name, bits, most: i64| Native::new(name, Domain::integer(bits).between(-most, most)).size(Size::Ignored);
    // Its UTF-8 stops at three bytes.
    let text = |length| Domain::text().length(length).without([Astral]);
    let datetime = || Domain::timestamp(0).years(100, 9999).with([ZeroDate]);
    vec![
        Native::new("BOOLEAN", Domain::boolean()).aliases(["BOOL"]),
        integer("TINYINT", 8, i8::MAX.into()),
        Native::new("SMALLINT", Domain::integer(16)).size(Size::Ignored),
        Native::new("MEDIUMINT", Domain::integer(24)).size(Size::Ignored).on_request(),
        integer("INT", 32, i32::MAX.into()).aliases(["INTEGER"]),
        integer("BIGINT", 64, i64::MAX),
        Native::new("DECIMAL", Domain::decimal(10, 0)).aliases(["DEC", "NUMERIC"]).digits(18, 18).jdbc(Jdbc::DECIMAL),
        Native::new("FLOAT", Domain::float(32).finite()).size(Size::Mantissa),
        Native::new("DOUBLE", Domain::float(64).finite()).aliases(["DOUBLE PRECISION", "REAL"]),
        Native::new("VARCHAR", text(21_844)).length(21_844).size_required(),
        Native::new("CHAR", text(1).fixed().without([TrailingSpace])).length(255),
        Native::new("TINYTEXT", text(255).unit(Unit::Bytes)).on_request(),
        Native::new("TEXT", text(65_535).unit(Unit::Bytes)),
        Native::new("VARBINARY", Domain::binary().length(65_532)).length(65_532).size_required(),
        Native::new("BINARY", Domain::binary().length(1).fixed()).length(255),
        Native::new("DATE", Domain::date().years(100, 9999).with([ZeroDate])),
        Native::new("TIME", Domain::duration(838 * 3600 + 59 * 60 + 59, 0)),
        Native::new("DATETIME", datetime()),
        Native::new("TIMESTAMP", datetime().zone(Zone::Instant).span(Moment(1), Moment::day(2038, 1, 1))).on_request(),
        Native::new("YEAR", Domain::integer(16).between(0, 2155)).size(Size::Ignored).jdbc(Jdbc::DATE).on_request(),
    ]
}

fn syntax() -> Syntax {
    Syntax::new()
        .expressions(Spellings::standalone())
        .details(false)
        .create_table("CREATE TABLE {table} (\n{columns}\n) ENGINE=BRIGHTHOUSE DEFAULT CHARSET=utf8")
        .exact_text("{type} COLLATE utf8_bin")
        .max_page_bytes(0)
        .refused_column_names("")
        .default_value("")
        .large_default_value("")
        .identity("")
        .restart_identity("")
        .primary_key("")
        .add_unique("")
        .foreign_key("")
        .create_index("")
        .modify_column("")
        .drop_not_null("")
}
