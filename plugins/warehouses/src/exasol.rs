//! <https://docs.exasol.com/db/latest/sql_references/data_types/datatypedetails.htm>

use typehop_plugin::Special::*;
use typehop_plugin::*;

const LONGEST_VARCHAR: u64 = 2_000_000;

pub fn dialect() -> Dialect {
    Dialect::new("EXASOL4", "Exasol")
        .group("bigint_as_decimal")
        .manual("https://docs.exasol.com/db/latest/sql_references/data_types/datatypedetails.htm")
        .natives(natives())
        .rules(rules())
        .syntax(syntax())
        .url(
            Url::new()
                .prefixes(["jdbc:exa:"])
                .pattern("jdbc:exa:{host}[:{port}]")
                .driver_class("com.exasol.jdbc.EXADriver")
                .default_port(8563),
        )
}

fn natives() -> Vec<Native> {
    // The empty string is NULL.
    let text = |length| Domain::text().length(length).without([Nul, Empty]);
    let ascii = |length| text(length).without([NonAscii, Astral]);
    let whole = |name, digits| Native::new(name, Domain::decimal(digits, 0)).on_request();
    let double = || Domain::float(64).finite().without([Subnormal]);
    let instant = || Domain::timestamp(3).zone(Zone::Instant);
    vec![
        Native::new("BOOLEAN", Domain::boolean()).aliases(["BOOL"]),
        Native::new("DECIMAL", Domain::decimal(18, 0)).aliases(["DEC", "NUMERIC"]).digits(36, 36).jdbc(Jdbc::DECIMAL),
        // Without a size it is a double.
        Native::new("NUMBER", Domain::unlimited_decimal())
            .digits(36, 36)
            .size_required()
            .case(..0, ..0, double(), Size::None)
            .on_request(),
        whole("TINYINT", 3),
        whole("SMALLINT", 9).aliases(["SHORTINT"]),
        whole("INTEGER", 18).aliases(["INT"]),
        whole("BIGINT", 36),
        Native::new("DOUBLE", double()).aliases(["DOUBLE PRECISION", "FLOAT", "REAL"]),
        Native::new("VARCHAR", text(LONGEST_VARCHAR))
            .aliases(["CHARACTER VARYING", "CHAR VARYING", "VARCHAR2", "NVARCHAR", "NVARCHAR2", "VARCHAR(#) UTF8"])
            .length(LONGEST_VARCHAR)
            .size_required(),
        Native::new("CLOB", text(LONGEST_VARCHAR))
            .aliases(["LONG VARCHAR", "CHARACTER LARGE OBJECT"])
            .length(LONGEST_VARCHAR)
            .on_request(),
        Native::new("CHAR", text(1).fixed()).aliases(["CHARACTER", "NCHAR", "CHAR(#) UTF8"]).length(2000),
        Native::new("VARCHAR(#) ASCII", ascii(LONGEST_VARCHAR)).length(LONGEST_VARCHAR).size_required().on_request(),
        Native::new("CHAR(#) ASCII", ascii(1).fixed()).length(2000).on_request(),
        Native::new("DATE", Domain::date()),
        // Older servers keep milliseconds whatever the type says.
        Native::new("TIMESTAMP", Domain::timestamp(3)).fraction(3),
        Native::new("TIMESTAMP", Domain::timestamp(3)).fraction(9).since("8.32"),
        Native::new("TIMESTAMP(#) WITH LOCAL TIME ZONE", instant()).fraction(3),
        Native::new("TIMESTAMP(#) WITH LOCAL TIME ZONE", instant()).fraction(9).since("8.32"),
        Native::new("INTERVAL YEAR(9) TO MONTH", Domain::year_month()).leading_digits(2),
        Native::new("INTERVAL DAY(9) TO SECOND(#)", Domain::day_time(3)).fraction(3).leading_digits(2),
        Native::new("HASHTYPE", Domain::custom("hashtype")).size(Size::Ignored).since("7"),
        Native::new("GEOMETRY", Domain::custom("wkt_geometry")).size(Size::Ignored).no_key(),
    ]
}

#[rustfmt::skip]
fn rules() -> Rules {
    let has_facets = |value: &ValueMeta| value.facets.is_some();
    Rules::new()
        .write([Type::INTEGER]).length(..=19).when(has_facets).named("one width for integers, or they would grow on the way back").as_type("DECIMAL(19,0)")
        .write([Type::NUMBER]).bare().as_type("DOUBLE")
        .write([Type::DATE]).bare().kind([Kind::Timestamp]).as_type("TIMESTAMP")
        .bind([]).kind([Kind::Date, Kind::Timestamp]).with(Binding::new().read_as(Crossing::Calendar).write_as(Crossing::Calendar))
}

fn syntax() -> Syntax {
    Syntax::new()
        // It reserves several hundred words.
        .always_quote(true)
        .forbidden_in_names(".")
        .transactional_ddl(true)
        .rename_table("RENAME TABLE {table} TO {new_name}")
        .identity("{type} IDENTITY {start}")
        .restart_identity("ALTER TABLE {table} ALTER COLUMN {column} SET IDENTITY {next}")
        .add_unique("")
        .create_index("")
        .on_delete("")
        .on_update("")
        .date_literal("DATE {value}")
        .timestamp_literal("TIMESTAMP {value}")
        .current_time("")
        .modify_column("ALTER TABLE {table} MODIFY COLUMN {column} {type}")
        .drop_not_null("ALTER TABLE {table} MODIFY COLUMN {column} {type} NULL")
}
