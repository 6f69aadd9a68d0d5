//! <https://docs.rocketsoftware.com/bundle?labelkey=prod_universe>
//!
//! UniVerse stores every value as text between marks of its own, and computes with doubles.

use typehop_plugin::Special::*;
use typehop_plugin::*;

const LONGEST_VARCHAR: u64 = 65_535;

pub fn dialect() -> Dialect {
    Dialect::new("UNIVERSE", "IBM UniVerse database")
        .group("bigint_as_decimal")
        .evidence(Evidence::Unconfirmed)
        .manual("https://docs.rocketsoftware.com/bundle?labelkey=prod_universe")
        .natives(natives())
        .rules(rules())
        .syntax(syntax())
        .url(
            Url::new()
                .prefixes(["jdbc:ibm-u2:", "jdbc:rs-u2:"])
                .pattern("jdbc:ibm-u2://{host}/{database}")
                .driver_class("com.ibm.u2.jdbc.UniJDBCDriver"),
        )
}

fn natives() -> Vec<Native> {
    let text = |length| Domain::text().length(length).unit(Unit::Bytes).without([Nul]);
    let double = || Domain::float(64).finite().without([Subnormal]);
    vec![
        Native::new("SMALLINT", Domain::integer(16)),
        Native::new("INTEGER", Domain::integer(32)).aliases(["INT"]),
        // Only the digits of a double are sure to be kept.
        Native::new("DECIMAL", Domain::decimal(9, 0).significant(15))
            .aliases(["DEC", "NUMERIC"])
            .digits(38, 9)
            .jdbc(Jdbc::DECIMAL),
        Native::new("DOUBLE PRECISION", double()).aliases(["FLOAT", "REAL"]).size(Size::Ignored),
        Native::new("VARCHAR", text(254)).aliases(["CHARACTER VARYING"]).length(LONGEST_VARCHAR),
        Native::new("CHAR", text(1).fixed()).aliases(["CHARACTER"]).length(254),
        Native::new("DATE", Domain::date()),
        Native::new("TIME", Domain::time(0)),
    ]
}

#[rustfmt::skip]
fn rules() -> Rules {
    Rules::new()
        .write(Type::NUMBERS).bare().length(1..=9).precision(..=0).as_type("INTEGER")
        .write([Type::INTEGER]).length(10..=19).named("one width for 64 bits, or it would grow on the way back").as_type("DECIMAL(19,0)")
        .bind([]).kind([Kind::Date, Kind::Time]).with(Binding::new().read_as(Crossing::Calendar).write_as(Crossing::Calendar))
}

fn syntax() -> Syntax {
    Syntax::new()
        .reserved("ASSOC ASSOCIATED ASSOCIATION CONV DICT DISPLAYNAME EVAL FMT MULTIVALUED SINGLEVALUED SYNONYM UNNEST")
        .unquoted_case(Case::Kept)
        .create_schema("")
        .rename_table("")
        .identity("")
        .restart_identity("")
        .on_delete("CASCADE, SET NULL, SET DEFAULT")
        .on_update("CASCADE, SET NULL, SET DEFAULT")
        .current_timestamp("")
        .modify_column("")
        .drop_not_null("")
}
