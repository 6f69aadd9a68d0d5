//! <https://www.cockroachlabs.com/docs/stable/data-types>

use typehop_plugin::Special::*;
use typehop_plugin::*;

const LACKING: &str = "MONEY CIDR JSON BOX CIRCLE LINE LSEG PATH POINT POLYGON MACADDR MACADDR8 XML JSONPATH \
    PG_SNAPSHOT TXID_SNAPSHOT INT4RANGE INT8RANGE NUMRANGE DATERANGE TSRANGE TSTZRANGE INT4MULTIRANGE INT8MULTIRANGE \
    NUMMULTIRANGE DATEMULTIRANGE TSMULTIRANGE TSTZMULTIRANGE SMALLSERIAL SERIAL";

pub fn dialect() -> Dialect {
    let serials = ["SMALLSERIAL", "SERIAL", "SERIAL2", "SERIAL4", "SERIAL8"];
    Dialect::new("COCKROACHDB", "CockroachDB")
        .extends("POSTGRESQL")
        .manual("https://www.cockroachlabs.com/docs/stable/data-types")
        .without(LACKING.split_whitespace())
        // It has only a part of PostgreSQL's catalog, and stores a table by its key.
        .server(Server::new().protocol("").version_pattern(r"^CockroachDB \w+ v([\d.]+)").key_after_rows(false))
        .natives([
            // A plain INTEGER, and every serial, has 64 bits.
            Native::new("INTEGER", Domain::integer(64)).aliases(["INT", "INT64"]).on_request(),
            Native::new("INT4", Domain::integer(32)),
            Native::new("BIGSERIAL", Domain::integer(64)).aliases(serials).serial_of("BIGINT"),
            Native::new("NUMERIC", Domain::unlimited_decimal().with([Nan, Infinity]))
                .aliases(["DECIMAL", "DEC"])
                .digits(1000, 1000),
            Native::new("STRING", Domain::text().length(1 << 30)).length(1 << 30).on_request(),
            Native::new("BYTES", Domain::binary().length(1 << 30)).aliases(["BLOB"]).on_request(),
            Native::new("JSONB", Domain::json().without([Nul, DuplicateKeys])).aliases(["JSON"]).no_key(),
            Native::new("GEOMETRY", Domain::custom("geometry")).size(Size::Ignored).no_key(),
            Native::new("GEOGRAPHY", Domain::custom("geography")).size(Size::Ignored).no_key(),
        ])
        .rules(Rules::new().write(Type::NUMBERS).bare().length(5..=9).precision(..=0).as_type("INTEGER"))
        .syntax(
            Syntax::new()
                .expressions(Spellings::standalone())
                .details(false)
                .reserved("CONCURRENTLY FAMILY NOTHING VIRTUAL")
                .refused_column_names("")
                .max_key_columns(0)
                .transactional_ddl(false)
                .create_enum("CREATE TYPE IF NOT EXISTS {name} AS ENUM ({labels})")
                .rename_table("ALTER TABLE {table} RENAME TO {new_table}")
                .restart_identity(
                    "SELECT setval(pg_get_serial_sequence({qualified_text}, {column_text}), {next}, false)",
                ),
        )
}
