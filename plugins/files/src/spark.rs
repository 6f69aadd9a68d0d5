//! With the attribute `FOR_SPARK`, a type that Spark lacks gives way to one that it has.

use typehop_plugin::*;

const WIDEST_DECIMAL: i32 = 38;

#[rustfmt::skip]
pub fn rules() -> Rules {
    let is = |test: fn(&Domain) -> bool| move |value: &ValueMeta| value.facets.as_ref().is_some_and(test);
    Rules::new()
        .write([]).attribute("FOR_SPARK", "Y").when(is(is_lacking)).as_type("STRING")
        .write([]).attribute("FOR_SPARK", "Y").when(is(|domain| domain.unsigned && domain.bits == Some(64))).as_type("DECIMAL(20,0)")
}

fn is_lacking(domain: &Domain) -> bool {
    match domain.kind {
        Kind::Uuid | Kind::Time | Kind::Duration | Kind::Interval | Kind::Json => true,
        Kind::Timestamp => domain.scale > Some(6),
        Kind::Decimal => domain.digits.zip(domain.scale).is_none_or(|(digits, scale)| digits + scale > WIDEST_DECIMAL),
        _ => false,
    }
}
