//! What a column asks of its shapes.

use typehop_plugin::{Domain, Special, ValueMeta};

use crate::GEOMETRY;
use crate::shape::{Axes, Body, COLLECTION, Geometry, Sort};

/// The limit `shape` of a column that takes every sort of collection.
pub const ANY_COLLECTION: &str = "collection";
pub const SRID: &str = "srid";
pub const WGS_84: u32 = 4326;

/// What is unset is free.
#[derive(Clone, Copy, Default)]
pub struct Limits<'a> {
    /// A sort's name, or [`ANY_COLLECTION`].
    pub shape: Option<&'a str>,
    pub axes: Option<Axes>,
    pub srid: Option<u32>,
    /// The reference system that the column names, where the database does not hold its values to it.
    pub named_srid: Option<u32>,
    /// Only the seven sorts that every database has.
    pub is_basic: bool,
    /// Only longitudes and latitudes.
    pub in_degrees: bool,
    /// Nothing but a GeometryCollection may be empty.
    pub lacks_empty: bool,
}

impl<'a> Limits<'a> {
    pub fn of(domain: &'a Domain) -> Self {
        let limit = |name: &str| domain.limits.get(name).map(String::as_str);
        Self {
            shape: limit("shape"),
            axes: limit("dimension").map(|axes| Axes::split_off(axes).1),
            srid: limit(SRID).and_then(|srid| srid.parse().ok()),
            named_srid: domain.extra.get(SRID).and_then(|srid| srid.parse().ok()),
            is_basic: limit("form").is_some(),
            in_degrees: limit("unit").is_some(),
            lacks_empty: !domain.has(Special::Empty),
        }
    }

    pub fn of_value(value: &'a ValueMeta) -> Self {
        value.facets.as_ref().map(Self::of).unwrap_or_default()
    }

    pub fn domain(self) -> Domain {
        let limits = [
            ("shape", self.shape.map(String::from)),
            ("dimension", self.axes.map(|axes| format!("XY{}", axes.suffix()))),
            (SRID, self.srid.map(|srid| srid.to_string())),
            ("form", self.is_basic.then(|| "linear".into())),
            ("unit", self.in_degrees.then(|| "degrees".into())),
        ];
        let mut domain = Domain::custom(GEOMETRY.name());
        domain.limits.extend(limits.into_iter().filter_map(|(name, value)| Some((name.into(), value?))));
        domain.extra.extend(self.named_srid.map(|srid| (SRID.into(), srid.to_string())));
        if self.lacks_empty { domain } else { domain.with([Special::Empty]) }
    }

    pub fn sort(&self) -> Option<&'static Sort> {
        self.shape.and_then(Sort::named)
    }

    pub fn any_srid(&self) -> Option<u32> {
        self.srid.or(self.named_srid)
    }

    /// That of a text that names none.
    pub fn usual_srid(&self) -> u32 {
        self.any_srid().unwrap_or(if self.in_degrees { WGS_84 } else { 0 })
    }

    pub fn admit(&self, geometry: &Geometry) -> Result<(), String> {
        let Geometry { srid, axes, shape } = geometry;
        let name = shape.sort.name;
        let is_collection = matches!(shape.sort.body, Body::Members(_) | Body::AnyMembers);
        if let Some(held) = self.shape.filter(|held| *held != name && !(*held == ANY_COLLECTION && is_collection)) {
            return Err(format!("it is a {name}, and the column holds a {held}"));
        }
        if let Some(held) = self.axes.filter(|held| held != axes) {
            return Err(format!("its coordinates are XY{}, and the column's are XY{}", axes.suffix(), held.suffix()));
        }
        if let Some(held) = self.srid.filter(|held| held != srid) {
            return Err(format!("its SRID is {srid}, and the column's is {held}"));
        }
        if let Some(other) = shape.find(&|part| self.is_basic && !part.sort.is_basic()) {
            return Err(format!("the column cannot hold a {}", other.sort.name));
        }
        if let Some(empty) = shape.find(&|part| self.lacks_empty && part.is_empty() && part.sort.code != COLLECTION) {
            return Err(format!("the column cannot hold an empty {}", empty.sort.name));
        }
        if self.in_degrees && *srid == 0 {
            return Err("it has no SRID, and the column would give it one".into());
        }
        if self.in_degrees { geometry.check_degrees() } else { Ok(()) }
    }
}
