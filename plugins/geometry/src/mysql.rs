//! <https://dev.mysql.com/doc/refman/8.4/en/gis-data-formats.html>, <https://mariadb.com/kb/en/geometry-types/>
//!
//! Both store the SRID and then well-known binary, with the longitude first. MySQL's functions would swap the axes of
//! some reference systems, so values go in and out as those bytes.

use typehop_plugin::*;

use crate::limits::{ANY_COLLECTION, Limits, SRID, WGS_84};
use crate::shape::{Axes, COLLECTION, Geometry, Sort};
use crate::{GEOMETRY, wkb};

const NAMES: &str = "GEOMETRY POINT LINESTRING POLYGON MULTIPOINT MULTILINESTRING MULTIPOLYGON GEOMETRYCOLLECTION";
/// MariaDB keeps no more bits of a column's. A value may have any.
const GREATEST_IN_MARIADB: u32 = 32_766;
const SRID_IS_KNOWN: &str =
    "SELECT 1 /*!80003 FROM information_schema.st_spatial_reference_systems WHERE srs_id = {value} */";

#[rustfmt::skip]
pub fn in_mysql() -> Storage {
    let names = NAMES.split(' ').chain(["GEOMCOLLECTION"]);
    let with_srid = |limits: Limits<'static>, srid| Limits { srid, ..limits };
    let knows_srids = |_: &ValueMeta, context: &Context| context.server_is_at_least("8.0.3");
    let rules = Rules::new()
        .write([GEOMETRY]).when(is_held).when_context(knows_srids).as_derived(|value| column_type(value, " SRID ", u32::MAX))
        .write([GEOMETRY]).when(is_held).as_derived(name_for)
        .bind([GEOMETRY]).when_context(knows_srids).with(binding().before_write(pack_if_usable))
        .bind([GEOMETRY]).with(binding());
    Storage::new("MYSQL")
        .except(["MARIADB", "SINGLESTORE", "DORIS", "INFOBRIGHT"])
        .natives(names.map(|name| native(name, " SRID ", with_srid).limit_known_if(SRID, SRID_IS_KNOWN)))
        .rules(rules)
}

#[rustfmt::skip]
pub fn in_mariadb() -> Storage {
    let with_srid = |limits: Limits<'static>, named_srid| Limits { named_srid, ..limits };
    let rules = Rules::new()
        .write([GEOMETRY]).when(is_held).as_derived(|value| column_type(value, " REF_SYSTEM_ID=", GREATEST_IN_MARIADB))
        .bind([GEOMETRY]).with(binding());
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

fn column_type(value: &ValueMeta, clause: &str, greatest: u32) -> String {
    match Limits::of_value(value).any_srid() {
        Some(srid) if (1..=greatest).contains(&srid) => format!("{}{clause}{srid}", name_for(value)),
        _ => name_for(value),
    }
}

fn binding() -> Binding {
    let as_bytes = Binding::new().read_as(Crossing::Bytes).write_as(Crossing::Bytes);
    as_bytes.after_read(text_of).before_write(|text| Ok(pack(&wkb::read_hex(text)?)))
}

/// A column that was added as NOT NULL has no bytes in its old rows. As text, what is no shape still arrives whole.
fn text_of(stored: &[u8]) -> Result<Vec<u8>, String> {
    Ok(unpack(stored).map_or_else(|_| hex::encode_upper(stored).into_bytes(), |geometry| wkb::write_hex(&geometry)))
}

/// MySQL refuses a line that is too short. It stores a place that is not on earth, but its functions refuse that.
fn pack_if_usable(text: &[u8]) -> Result<Vec<u8>, String> {
    let geometry = wkb::read_hex(text)?;
    geometry.check_lengths()?;
    if geometry.srid == WGS_84 {
        geometry.check_degrees()?;
    }
    Ok(pack(&geometry))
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
