//! Huawei Cloud's Data Warehouse Service, which extends PostgreSQL.
//!
//! <https://support.huaweicloud.com/intl/en-us/sqlreference-dws/dws_06_0161.html>

mod foreign;

use typehop_plugin::Special::*;
use typehop_plugin::*;

const LONGEST_VARCHAR: u64 = 10_485_760;
const LARGEST_FIELD: u64 = 1_073_733_621;

const RESERVED: &str = "AUTHID BUCKETS COMPACT DELTAMERGE FENCED HDFSDIRECTORY INTERNAL LESS MAXVALUE MINUS MODIFY \
    NLSSORT PERFORMANCE PLAN PROCEDURE REJECT SYSDATE UNSHIPPABLE VERIFY";

fn plugin() -> Plugin {
    let dws = Dialect::new("DWS", "Huawei Cloud DWS")
        .extends("POSTGRESQL")
        .manual("https://support.huaweicloud.com/intl/en-us/sqlreference-dws/dws_06_0161.html")
        .without(["INT4MULTIRANGE", "INT8MULTIRANGE", "NUMMULTIRANGE", "DATEMULTIRANGE", "TSMULTIRANGE"])
        .without(["TSTZMULTIRANGE", "JSONPATH", "MACADDR8", "PG_LSN", "PG_SNAPSHOT"])
        .natives(natives())
        .rules(foreign::rules())
        .syntax(syntax())
        // Its catalog is that of PostgreSQL 9.2, and a table is spread by the key that it is made with.
        .server(Server::new().protocol("").key_after_rows(false))
        .url(
            Url::new()
                .prefixes(["jdbc:gaussdb:"])
                .pattern("jdbc:gaussdb://{host}[:{port}]/{database}")
                .driver_class("com.huawei.gauss200.jdbc.Driver")
                .default_port(8000),
        );
    Plugin::new().dialect(dws)
}

export_plugin!(plugin);

fn natives() -> Vec<Native> {
    // In Oracle compatibility, which is the default, the empty string is NULL.
    let text = |length| Domain::text().length(length).without([Nul, Empty]);
    let bytes = |length| text(length).unit(Unit::Bytes);
    vec![
        // It has no sign, unlike the TINYINT of Hive, Spark and the file formats.
        Native::new("TINYINT", Domain::integer(8).unsigned()).aliases(["INT1"]).on_request(),
        Native::new("NUMERIC", Domain::unlimited_decimal().with([Nan]))
            .aliases(["DECIMAL", "DEC", "NUMBER"])
            .digits(1000, 1000),
        Native::new("DOUBLE PRECISION", Domain::float(64)).aliases(["FLOAT8", "DOUBLE", "BINARY_DOUBLE"]),
        Native::new("TEXT", bytes(LARGEST_FIELD)).aliases(["CLOB"]).jdbc(Jdbc::VARCHAR),
        Native::new("VARCHAR", bytes(LARGEST_FIELD)).aliases(["CHARACTER VARYING", "VARCHAR2"]).length(LONGEST_VARCHAR),
        Native::new("NVARCHAR2", text(LONGEST_VARCHAR)).length(LONGEST_VARCHAR),
        Native::new("CHAR", bytes(1).fixed()).aliases(["CHARACTER", "NCHAR"]).length(LONGEST_VARCHAR),
        Native::new("BYTEA", Domain::binary().length(LARGEST_FIELD).without([Empty])).jdbc(Jdbc::BINARY),
        Native::new("BLOB", Domain::binary().length(LARGEST_FIELD).without([Empty])).aliases(["RAW"]).on_request(),
        Native::new("SMALLDATETIME", Domain::timestamp(0).step(60_000_000_000)).on_request(),
        // Its versions are not PostgreSQL's.
        Native::new("JSON", Domain::json()).no_key(),
        Native::new("JSONB", Domain::json().without([Nul, DuplicateKeys])).since("8.1.2"),
    ]
}

fn syntax() -> Syntax {
    let foreign_table = |ending: &str| {
        format!(
            "CREATE FOREIGN TABLE {{table}} (\n{{columns}}\n) SERVER {{server}}\n\
             OPTIONS (format {{format_text}}, foldername {{location}}, encoding 'utf8')\n{ending}"
        )
    };
    Syntax::new()
        .expressions(Spellings::standalone())
        .details(false)
        .reserved(RESERVED)
        .create_external_table(foreign_table("READ ONLY\nDISTRIBUTE BY ROUNDROBIN"))
        .create_writable_external_table(foreign_table("WRITE ONLY"))
        .create_enum("")
        .identity("")
        .foreign_key("")
        // Rows are spread by the primary key, so no other can be unique.
        .add_unique("")
        .create_index("CREATE INDEX {name} ON {table} ({columns})")
}
