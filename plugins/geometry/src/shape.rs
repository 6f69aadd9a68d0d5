//! A shape, as well-known text and binary both describe it.

/// Collections within collections, as deep as PostGIS reads them.
pub const DEEPEST: usize = 200;

pub struct Geometry {
    /// 0 if it has no reference system.
    pub srid: u32,
    pub axes: Axes,
    pub shape: Shape,
}

/// Which coordinates a position has besides X and Y.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Axes {
    pub z: bool,
    pub m: bool,
}

pub struct Shape {
    pub sort: &'static Sort,
    /// The coordinates of a point, of a line or of each ring, end to end. None if it is empty.
    pub paths: Vec<Vec<f64>>,
    pub members: Vec<Shape>,
}

pub struct Sort {
    /// Its number in well-known binary.
    pub code: u32,
    pub name: &'static str,
    pub body: Body,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Body {
    Position,
    Line,
    Rings,
    /// The codes that they may have. Well-known text does not name the first.
    Members(&'static [u32]),
    AnyMembers,
}

pub const COLLECTION: u32 = 7;

static SORTS: [Sort; 15] = [
    Sort { code: 1, name: "Point", body: Body::Position },
    Sort { code: 2, name: "LineString", body: Body::Line },
    Sort { code: 3, name: "Polygon", body: Body::Rings },
    Sort { code: 4, name: "MultiPoint", body: Body::Members(&[1]) },
    Sort { code: 5, name: "MultiLineString", body: Body::Members(&[2]) },
    Sort { code: 6, name: "MultiPolygon", body: Body::Members(&[3]) },
    Sort { code: COLLECTION, name: "GeometryCollection", body: Body::AnyMembers },
    Sort { code: 8, name: "CircularString", body: Body::Line },
    Sort { code: 9, name: "CompoundCurve", body: Body::Members(&[2, 8]) },
    Sort { code: 10, name: "CurvePolygon", body: Body::Members(&[2, 8, 9]) },
    Sort { code: 11, name: "MultiCurve", body: Body::Members(&[2, 8, 9]) },
    Sort { code: 12, name: "MultiSurface", body: Body::Members(&[3, 10]) },
    Sort { code: 15, name: "PolyhedralSurface", body: Body::Members(&[3]) },
    Sort { code: 16, name: "Tin", body: Body::Members(&[17]) },
    Sort { code: 17, name: "Triangle", body: Body::Rings },
];

impl Sort {
    pub fn numbered(code: u32) -> Option<&'static Self> {
        SORTS.iter().find(|sort| sort.code == code)
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        SORTS.iter().find(|sort| sort.name.eq_ignore_ascii_case(name))
    }

    /// Whether it is one of the seven that every database has.
    pub fn is_basic(&self) -> bool {
        self.code <= COLLECTION
    }

    pub fn takes(&self, member: &Self) -> bool {
        match self.body {
            Body::Members(codes) => codes.contains(&member.code),
            body => body == Body::AnyMembers,
        }
    }
}

impl Axes {
    pub fn count(self) -> usize {
        2 + usize::from(self.z) + usize::from(self.m)
    }

    /// What follows a sort's name, as in `PointZM`.
    pub fn suffix(self) -> &'static str {
        ["", "Z", "M", "ZM"][usize::from(self.z) + 2 * usize::from(self.m)]
    }

    /// Takes the suffix off a name in capitals. No sort's own name ends like one.
    pub fn split_off(name: &str) -> (&str, Self) {
        let without_m = name.strip_suffix('M');
        let without_z = without_m.unwrap_or(name).strip_suffix('Z');
        (without_z.or(without_m).unwrap_or(name), Self { z: without_z.is_some(), m: without_m.is_some() })
    }
}

impl Shape {
    pub fn empty(sort: &'static Sort) -> Self {
        Self { sort, paths: Vec::new(), members: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.paths.is_empty() && self.members.is_empty()
    }

    /// This shape, or the first within it, that passes the test.
    pub fn find(&self, test: &impl Fn(&Self) -> bool) -> Option<&Self> {
        if test(self) { Some(self) } else { self.members.iter().find_map(|member| member.find(test)) }
    }
}

impl Geometry {
    pub fn check_degrees(&self) -> Result<(), String> {
        let is_on_earth = |position: &[f64]| position[0].abs() <= 180.0 && position[1].abs() <= 90.0;
        let is_off = |part: &Shape| !part.paths.iter().flat_map(|path| path.chunks(self.axes.count())).all(is_on_earth);
        self.shape.find(&is_off).map_or(Ok(()), |_| Err("it has a position that is no longitude and latitude".into()))
    }

    /// Refuses a line of fewer than two positions, and a ring of fewer than four.
    pub fn check_lengths(&self) -> Result<(), String> {
        let is_short = |shape: &Shape| {
            let fewest = match shape.sort.body {
                Body::Line => 2,
                Body::Rings => 4,
                _ => 0,
            };
            shape.paths.iter().any(|path| path.len() < fewest * self.axes.count())
        };
        self.shape.find(&is_short).map_or(Ok(()), |shape| Err(format!("a {} has too few points", shape.sort.name)))
    }
}
