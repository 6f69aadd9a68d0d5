//! <https://bbs.kingbase.com.cn/kingbase-html/v8/development/sql-plsql/sql-quick/datatype.html>
//!
//! It has PostgreSQL's types without extending it. In its default mode, as in Oracle, the empty string is NULL
//! and a DATE has a time of day.

use typehop_plugin::Special::*;
use typehop_plugin::*;

use crate::postgresql;

pub fn dialect() -> Dialect {
    let postgresql = postgresql::dialect();
    Dialect::new("KINGBASEES", "KingbaseES")
        .manual("https://bbs.kingbase.com.cn/kingbase-html/v8/development/sql-plsql/sql-quick/datatype.html")
        .natives(postgresql.natives.into_iter().map(adapted))
        .natives([
            Native::new("TINYINT", Domain::integer(8)).on_request(),
            Native::new("CLOB", Domain::text().without([Nul, Empty])).jdbc(Jdbc::CLOB).no_key().on_request(),
            Native::new("BLOB", Domain::binary()).jdbc(Jdbc::BLOB).no_key().on_request(),
        ])
        .rules(rules())
        .syntax(postgresql.syntax.reserved("LEVEL PRIOR").expressions(Spellings::standalone()))
        .url(
            Url::new()
                .prefixes(["jdbc:kingbase:", "jdbc:kingbase8:"])
                .pattern("jdbc:kingbase://{host}[:{port}]/{database}")
                .driver_class("com.kingbase.Driver")
                .default_port(54_321)
                .option_marks("?", "&"),
        )
}

#[rustfmt::skip]
fn rules() -> Rules {
    Rules::new()
        .write([Type::JSON]).bare().length(1..ValueMeta::LARGE).as_type("VARCHAR({length})")
        .write([Type::JSON]).bare().as_type("TEXT")
        .write([Type::INET]).bare().as_type("VARCHAR(45)")
        .write([Type::STRING]).kind([Kind::Text]).length(ValueMeta::LARGE..).as_type("TEXT")
        .bind([]).kind([Kind::Json, Kind::Uuid, Kind::Inet]).with(Binding::new().write_as(Crossing::Other))
}

fn adapted(mut native: Native) -> Native {
    match native.domain.kind {
        Kind::Text => native.domain = native.domain.without([Empty]),
        Kind::Json | Kind::Uuid | Kind::Inet => native.since = Some("8".into()),
        Kind::Date => {
            native.domain.kind = Kind::Timestamp;
            native.domain.scale = Some(0);
            native.on_request = true;
        }
        _ => {}
    }
    match native.name.as_str() {
        "VARCHAR" => native.aliases([
            "VARCHAR2",
            "NVARCHAR",
            "NVARCHAR2",
            "VARCHAR(# CHAR)",
            "VARCHAR2(# CHAR)",
            "CHARACTER VARYING(# CHAR)",
        ]),
        "NUMERIC" => native.aliases(["NUMBER"]),
        _ => native,
    }
}
