//! <https://dev.mysql.com/doc/refman/9.4/en/vector.html>, <https://mariadb.com/kb/en/vector/>
//!
//! Both store the floats end to end, with the least significant byte first.

use typehop_plugin::*;

use crate::{VECTOR, floats, is_sized, vectors};

/// What MySQL gives a column with no size.
pub const USUAL_LENGTH: u64 = 2048;
const LONGEST: u64 = 16_383;

/// A column holds vectors of up to its length.
#[rustfmt::skip]
pub fn in_mysql() -> Storage {
    let rules = Rules::new()
        .write([VECTOR]).length(1..).as_type("VECTOR({length})")
        .write([VECTOR]).length(..1).as_type(format!("VECTOR({LONGEST})"))
        .bind([VECTOR]).with(binding());
    Storage::new("MYSQL")
        .except(["MARIADB", "SINGLESTORE", "DORIS", "INFOBRIGHT"])
        .natives([native(vectors().length(USUAL_LENGTH)).since("9.0")])
        .rules(rules)
}

/// A column holds vectors of its length alone, within the row.
#[rustfmt::skip]
pub fn in_mariadb() -> Storage {
    let rules = Rules::new()
        .write([VECTOR]).when(is_sized).as_type("VECTOR({length})")
        .bind([VECTOR]).with(binding().before_write(pack_if_measurable));
    Storage::new("MARIADB").natives([native(vectors().fixed().bits(32)).size_required().since("11.7")]).rules(rules)
}

fn native(domain: Domain) -> Native {
    Native::new("VECTOR", domain).length(LONGEST).examples(["VECTOR(3)"]).no_key().on_request()
}

fn binding() -> Binding {
    Binding::new().read_as(Crossing::Bytes).write_as(Crossing::Bytes).after_read(unpack).before_write(pack)
}

pub fn unpack(stored: &[u8]) -> Result<Vec<u8>, String> {
    match stored.as_chunks() {
        (elements @ [_, ..], []) => floats::print(elements.iter().copied().map(f32::from_le_bytes)),
        _ => Err("its bytes are not those of a vector".into()),
    }
}

pub fn pack(text: &[u8]) -> Result<Vec<u8>, String> {
    Ok(floats::parse(text)?.into_iter().flat_map(f32::to_le_bytes).collect())
}

fn pack_if_measurable(text: &[u8]) -> Result<Vec<u8>, String> {
    let stored = pack(text)?;
    let squares = stored.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes).powi(2));
    match squares.sum::<f32>().is_finite() {
        true => Ok(stored),
        false => Err("MariaDB takes no vector whose squares add up to more than a 32-bit float holds".into()),
    }
}
