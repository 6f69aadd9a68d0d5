//! <https://dev.mysql.com/doc/refman/8.4/en/gis-data-formats.html>, <https://mariadb.com/kb/en/geometry-types/>
//!
//! Both store the SRID and then well-known binary, with the longitude first. MySQL's functions would swap the axes of
//! some reference systems, so values go in and out as those bytes.

use std::ops::RangeInclusive;

use typehop_plugin::*;

use crate::limits::{ANY_COLLECTION, Limits};
use crate::shape::{Axes, COLLECTION, Geometry, Sort};
use crate::{GEOMETRY, wkb};

const NAMES: &str = "GEOMETRY POINT LINESTRING POLYGON MULTIPOINT MULTILINESTRING MULTIPOLYGON GEOMETRYCOLLECTION";
/// MySQL knows no others for a column, and MariaDB keeps 15 bits. A value may have any SRID.
const EPSG_CODES: RangeInclusive<u32> = 2000..=32_766;

#[rustfmt::skip]
pub fn in_mysql() -> Storage {
    let names = NAMES.split(' ').chain(["GEOMCOLLECTION"]);
    let with_srid = |limits: Limits<'static>, srid| Limits { srid, ..limits };
    let rules = Rules::new()
        .write([GEOMETRY]).when(is_held).when_context(|_, context| context.server_is_at_least("8.0.3"))
            .as_derived(|value| column_type(value, " SRID "))
        .write([GEOMETRY]).when(is_held).as_derived(name_for)
        .bind([GEOMETRY]).with(binding().before_write(|text| {
            let geometry = wkb::read_hex(text)?;
            geometry.check_lengths().map(|()| pack(&geometry))
        }));
    Storage::new("MYSQL")
        .except(["MARIADB", "SINGLESTORE", "DORIS", "INFOBRIGHT"])
        .natives(names.map(|name| native(name, " SRID ", with_srid)))
        .rules(rules)
}

#[rustfmt::skip]
pub fn in_mariadb() -> Storage {
    let with_srid = |limits: Limits<'static>, named_srid| Limits { named_srid, ..limits };
    let rules = Rules::new()
        .write([GEOMETRY]).when(is_held).as_derived(|value| column_type(value, " REF_SYSTEM_ID="))
        .bind([GEOMETRY]).with(binding().before_write(|text| Ok(pack(&wkb::read_hex(text)?))));
    Storage::new("MARIADB").natives(NAMES.split(' ').map(|name| native(name, " REF_SYSTEM_ID=", with_srid))).rules(rules)
}

/// `clause` is what goes before a column's SRID.
fn native(name: &str, clause: &str, with_srid: fn(Limits<'static>, Option<u32>) -> Limits<'static>) -> Native {
    let shape =
        if name.ends_with("COLLECTION") { Some(ANY_COLLECTION) } else { Sort::named(name).map(|sort| sort.name) };
    let bare = Limits { shape, axes: Some(Axes::default()), is_basic: true, lacks_empty: true, ..Limits::default() };
    let domain = move |column_type: &str| {
        if column_type.contains('(') {
            return Err("it takes no size".to_owned());
        }
        let srid = column_type.split([' ', '=']).find_map(|word| word.parse().ok());
        Ok(with_srid(bare, srid).domain())
    };
    Native::new(name, bare.domain())
        .matching(format!(r"{name} {} \d+", clause.trim_matches([' ', '='])))
        .sized_by(domain)
        .examples([format!("{name}{clause}4326")])
        .no_key()
        .on_request()
}

/// A column that is known to have heights, measures or curves is better off as text.
fn is_held(value: &ValueMeta) -> bool {
    let limits = Limits::of_value(value);
    limits.axes.is_none_or(|axes| axes == Axes::default()) && limits.sort().is_none_or(Sort::is_basic)
}

fn name_for(value: &ValueMeta) -> String {
    let limits = Limits::of_value(value);
    let sort = if limits.shape == Some(ANY_COLLECTION) { Sort::numbered(COLLECTION) } else { limits.sort() };
    sort.map_or("GEOMETRY".into(), |sort| sort.name.to_ascii_uppercase())
}

fn column_type(value: &ValueMeta, clause: &str) -> String {
    match Limits::of_value(value).any_srid() {
        Some(srid) if EPSG_CODES.contains(&srid) => format!("{}{clause}{srid}", name_for(value)),
        _ => name_for(value),
    }
}

fn binding() -> Binding {
    let as_bytes = Binding::new().read_as(Crossing::Bytes).write_as(Crossing::Bytes);
    as_bytes.after_read(|stored| Ok(wkb::write_hex(&unpack(stored)?)))
}

pub fn unpack(stored: &[u8]) -> Result<Geometry, String> {
    let (srid, rest) = stored.split_first_chunk().ok_or("it is too short for a shape")?;
    Ok(Geometry { srid: u32::from_le_bytes(*srid), ..wkb::read(rest)? })
}

fn pack(geometry: &Geometry) -> Vec<u8> {
    let mut stored = geometry.srid.to_le_bytes().to_vec();
    wkb::write_shape(&geometry.shape, geometry.axes, 0, &mut stored);
    stored
}
