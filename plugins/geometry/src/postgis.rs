//! <https://postgis.net/docs/using_postgis_dbmanagement.html>

use typehop_plugin::*;

use crate::limits::{Limits, WGS_84};
use crate::shape::{Axes, COLLECTION, Sort};
use crate::{GEOMETRY, wkb};

/// PostGIS puts another number in the place of a greater one.
const GREATEST_SRID: u32 = 999_999;

/// Those of its types, tables and views that an application's table may well have.
const NAMES: [&str; 6] =
    ["geometry", "geography", "spheroid", "spatial_ref_sys", "geometry_columns", "geography_columns"];

#[rustfmt::skip]
pub fn storage() -> Storage {
    let geography = Limits { in_degrees: true, is_basic: true, ..Limits::default() };
    let rules = Rules::new()
        .write([GEOMETRY]).as_derived(column_type)
        .bind([GEOMETRY]).with(Binding::new().write_as(Crossing::Other).before_write(with_a_held_srid));
    Storage::new("POSTGRESQL")
        .except(["REDSHIFT", "CRATEDB", "DWS", "KINGBASEES"])
        .natives([native("GEOMETRY", Limits::default()), native("GEOGRAPHY", geography)])
        .rules(rules)
}

fn native(name: &str, bare: Limits<'static>) -> Native {
    Native::new(name, bare.domain())
        .sized_by(move |column_type| Ok(limits_of(column_type, bare)?.domain()))
        .examples(["(Point,4326)", "(PointZM)", "(Geometry,4326)"].map(|sizes| format!("{name}{sizes}")))
        .needs(extension())
        .on_request()
}

fn extension() -> Prerequisite {
    let names = NAMES.join("', '");
    let possible = format!(
        "SELECT 1 FROM pg_available_extensions, pg_namespace n
         WHERE name = 'postgis' AND nspname = 'public' AND current_setting('is_superuser') = 'on'
           AND NOT EXISTS (SELECT 1 FROM pg_type WHERE typnamespace = n.oid AND typname IN ('{names}'))"
    );
    Prerequisite::new("CREATE EXTENSION IF NOT EXISTS postgis SCHEMA public").possible_if(possible).names(NAMES)
}

fn limits_of(column_type: &str, bare: Limits<'static>) -> Result<Limits<'static>, String> {
    let Some((_, rest)) = column_type.split_once('(') else { return Ok(bare) };
    let sizes = rest.split(')').next().unwrap_or(rest).replace(['\'', '"', ' '], "").to_ascii_uppercase();
    let (name, srid) = sizes.split_once(',').unwrap_or((&sizes, "0"));
    let (name, axes) = Axes::split_off(name);
    let sort = Sort::named(name);
    if sort.is_none() && name != "GEOMETRY" {
        return Err("its first size must be a shape, such as Point or MultiPolygonZ".into());
    }
    let srid = match srid.parse() {
        _ if matches!(srid, "0" | "-1") => bare.in_degrees.then_some(WGS_84),
        Ok(srid @ ..=GREATEST_SRID) => Some(srid),
        _ => return Err(format!("its second size must be an SRID of at most {GREATEST_SRID}")),
    };
    let is_basic = bare.is_basic || sort.is_some_and(|sort| sort.code < COLLECTION);
    Ok(Limits { shape: sort.map(|sort| sort.name), axes: Some(axes), srid, is_basic, ..bare })
}

fn column_type(value: &ValueMeta) -> String {
    let limits = Limits::of_value(value);
    let name = if limits.in_degrees { "GEOGRAPHY" } else { "GEOMETRY" };
    // No size leaves the coordinates free.
    let Some(axes) = limits.axes else { return name.into() };
    let shape = format!("{}{}", limits.sort().map_or("Geometry", |sort| sort.name), axes.suffix());
    match limits.any_srid() {
        Some(srid @ 1..=GREATEST_SRID) => format!("{name}({shape},{srid})"),
        _ if shape == "Geometry" || limits.in_degrees => name.into(),
        _ => format!("{name}({shape})"),
    }
}

fn with_a_held_srid(text: &[u8]) -> Result<Vec<u8>, String> {
    match wkb::read_hex(text)?.srid {
        ..=GREATEST_SRID => Ok(text.to_vec()),
        srid => Err(format!("its SRID is {srid}, and PostGIS has none above {GREATEST_SRID}")),
    }
}
