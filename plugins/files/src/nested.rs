//! Lists, maps and structs stay what they are, where all their parts can be written.

use typehop_plugin::*;

/// The words of the types that are read and not written, or whose values JSON would not give back.
const UNWRITTEN: [&str; 8] =
    ["INT96", "FLOAT16", "INTERVAL", "DURATION", "JSON", "BYTE_ARRAY DECIMAL", "UNREADABLE", "<>"];

pub fn rules() -> Rules {
    Rules::new()
        .write([])
        .named("nested values stay nested")
        .when(|value| nested_type(value).is_some())
        .as_derived(|value| nested_type(value).unwrap_or_default())
}

fn nested_type(value: &ValueMeta) -> Option<String> {
    let domain = value.facets.as_ref().filter(|domain| matches!(domain.kind, Kind::Array | Kind::Nested))?;
    match value.origin.as_ref().filter(|origin| ["PARQUET", "ARROW"].contains(&origin.dialect.as_str())) {
        Some(origin) if UNWRITTEN.iter().any(|word| origin.column_type.contains(word)) => None,
        Some(origin) => {
            Some(origin.column_type.replace("INT32 DECIMAL", "DECIMAL").replace("INT64 DECIMAL", "DECIMAL"))
        }
        None => type_of(domain),
    }
}

fn type_of(domain: &Domain) -> Option<String> {
    let bits = domain.bits.unwrap_or(64);
    Some(match domain.kind {
        Kind::Array => format!("LIST<{}>", type_of(domain.element.as_deref()?)?),
        Kind::Boolean => "BOOLEAN".into(),
        Kind::Integer if bits + u32::from(domain.unsigned) <= 32 => "INT32".into(),
        Kind::Integer if bits + u32::from(domain.unsigned) <= 64 => "INT64".into(),
        Kind::Float => if bits > 32 { "DOUBLE" } else { "FLOAT" }.into(),
        Kind::Decimal
            if domain.scale? >= 0 && (1..=38).contains(&(domain.digits? + domain.scale?)) && domain.digits? >= 0 =>
        {
            format!("DECIMAL({},{})", domain.digits? + domain.scale?, domain.scale?)
        }
        Kind::Text => "STRING".into(),
        Kind::Binary => "BYTE_ARRAY".into(),
        Kind::Date => "DATE".into(),
        Kind::Timestamp if domain.scale <= Some(6) && domain.zone == Zone::Local => "LOCAL_TIMESTAMP_MICROS".into(),
        Kind::Timestamp if domain.scale <= Some(6) && domain.zone == Zone::Instant => "TIMESTAMP_MICROS".into(),
        _ => return None,
    })
}
