//! Vectors of 32-bit floats, such as embeddings. They travel as `[1,2.5,-3]`, which is also a JSON array.

mod floats;
mod mysql;
mod pgvector;

use typehop_plugin::*;

const VECTOR: Type = Type::named("Vector");
/// The limit of a column of 16-bit floats, and its value.
const HALF: (&str, &str) = ("precision", "half");

fn plugin() -> Plugin {
    let element = Domain::float(32).without([Special::Nan, Special::Infinity]);
    let vector = ValueType::new(VECTOR)
        .domain(vectors().fixed())
        .checked_by(check)
        .cast(Cast::new(Domain::array(element)))
        .cast(Cast::new(Domain::binary()).converted(mysql::pack, from_binary))
        .samples(["[0]", "[1,-2.5,0.1]", "[-0,1e-45,3.4028235e38]", "[0.5,-65504,0.000000059604645]"])
        .stored(pgvector::storage())
        .stored(mysql::in_mysql())
        .stored(mysql::in_mariadb())
        .stored(in_an_array("DUCKDB", "FLOAT[]"))
        .stored(in_an_array("H2", "REAL ARRAY"));
    Plugin::new().value_type(vector)
}

export_plugin!(plugin);

fn vectors() -> Domain {
    Domain::custom(VECTOR.name())
}

fn in_an_array(dialect: &str, column_type: &str) -> Storage {
    Storage::new(dialect).rules(Rules::new().write([VECTOR]).as_type(column_type))
}

/// Whether the value's column was given its length by a person, and so has vectors of just that length.
fn is_sized(value: &ValueMeta) -> bool {
    let is_fixed = value.facets.as_ref().is_none_or(|domain| domain.fixed);
    let length = u64::try_from(value.length).unwrap_or(0);
    length > 0 && (is_fixed || length != mysql::USUAL_LENGTH && length < pgvector::LONGEST)
}

/// A binary column has the floats end to end, as MySQL stores them, unless it has a vector's text.
fn from_binary(bytes: &[u8]) -> Result<Vec<u8>, String> {
    let is_text = bytes.starts_with(b"[") && bytes.ends_with(b"]") && bytes.is_ascii();
    if is_text { Ok(bytes.to_vec()) } else { mysql::unpack(bytes) }
}

fn check(text: &[u8], column: &Domain) -> Result<Vec<u8>, String> {
    let elements = floats::parse(text)?;
    let count = elements.len() as u64;
    match column.length {
        Some(length) if column.fixed && count != length => {
            return Err(format!("its length is {count}, and the column holds vectors of {length}"));
        }
        Some(most) if count > most => return Err(format!("its length is {count}, and the column holds up to {most}")),
        _ => {}
    }
    if column.limits.contains_key(HALF.0)
        && let Some(at) = elements.iter().position(|element| !floats::is_half(*element))
    {
        return Err(format!("element {} would be rounded to a 16-bit float", at + 1));
    }
    floats::print(elements)
}
