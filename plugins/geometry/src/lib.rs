//! Shapes, each with the number of its reference system. They travel as PostGIS prints them: extended well-known
//! binary, in hexadecimal.

mod duckdb;
mod limits;
mod mysql;
mod postgis;
mod shape;
mod wkb;
mod wkt;

use limits::Limits;
use shape::Geometry;
use typehop_plugin::*;

const GEOMETRY: Type = Type::named("Geometry");

const SAMPLES: [&str; 9] = [
    "POINT(0.1 -89.99999999999999)",
    "SRID=4326;POINT(-179.5 52.25)",
    "SRID=3857;LINESTRING(1e-300 2, -20037508.34 4)",
    "POLYGON((0 0, 4 0, 4 4, 0 0), (2 1, 3 1, 3 2, 2 1))",
    "GEOMETRYCOLLECTION(MULTIPOINT(1 2, 3 4), MULTILINESTRING((1 2, 3 4)), MULTIPOLYGON(((0 0, 4 0, 4 4, 0 0))))",
    "GEOMETRYCOLLECTION EMPTY",
    "POINT EMPTY",
    "POINT ZM (1 2 3 4)",
    "CIRCULARSTRING(0 0, 1 1, 2 0)",
];

fn plugin() -> Plugin {
    let geometry = ValueType::new(GEOMETRY)
        .domain(Domain::custom(GEOMETRY.name()))
        .checked_by(check)
        .cast(Cast::new(Domain::binary()).converted(|text| Ok(wkb::write(&wkb::read_hex(text)?)), from_binary))
        .samples(SAMPLES)
        .stored(postgis::storage())
        .stored(duckdb::storage())
        .stored(mysql::in_mysql())
        .stored(mysql::in_mariadb());
    Plugin::new().value_type(geometry)
}

export_plugin!(plugin);

/// Takes well-known text too. One that names no reference system is in the column's.
fn check(text: &[u8], column: &Domain) -> Result<Vec<u8>, String> {
    let limits = Limits::of(column);
    let text = text.trim_ascii();
    let geometry = match hex::decode(text) {
        Ok(bytes) => read_binary(&bytes)?,
        Err(_) => wkt::read(text, limits.usual_srid())?,
    };
    limits.admit(&geometry)?;
    Ok(wkb::write_hex(&geometry))
}

fn from_binary(bytes: &[u8]) -> Result<Vec<u8>, String> {
    Ok(wkb::write_hex(&read_binary(bytes)?))
}

/// Well-known binary, or what was copied byte for byte out of MySQL. No bytes are both.
fn read_binary(bytes: &[u8]) -> Result<Geometry, String> {
    wkb::read(bytes).or_else(|why| mysql::unpack(bytes).map_err(|_| why))
}
