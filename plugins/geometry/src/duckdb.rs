//! <https://duckdb.org/docs/stable/sql/data_types/geometry>
//!
//! Its text drops the last zeros of an exponent, so values cross as well-known binary.

use typehop_plugin::*;

use crate::limits::Limits;
use crate::{GEOMETRY, wkb};

pub fn storage() -> Storage {
    // A column has one reference system, in its type, and a value's own would be dropped.
    let limits = Limits { srid: Some(0), is_basic: true, ..Limits::default() };
    let native = Native::new("GEOMETRY", limits.domain()).size(Size::Ignored).since("1.5").no_key().on_request();
    let binding = Binding::new()
        .read_sql("hex(ST_AsWKB({}))")
        .read_as(Crossing::Text)
        .after_read(|text| Ok(wkb::write_hex(&wkb::read_hex(text)?)))
        .write_sql("ST_GeomFromWKB(unhex({}))")
        .write_as(Crossing::Text);
    Storage::new("DuckDB").natives([native]).rules(Rules::new().bind([GEOMETRY]).with(binding))
}
