//! Well-known binary: ISO's, and PostGIS's extension of it that has the reference system.
//! <https://libgeos.org/specifications/wkb/>

use crate::shape::{Axes, Body, DEEPEST, Geometry, Shape, Sort};

const HAS_Z: u32 = 1 << 31;
const HAS_M: u32 = 1 << 30;
const HAS_SRID: u32 = 1 << 29;
const LITTLE_ENDIAN: u8 = 1;

pub fn read_hex(text: &[u8]) -> Result<Geometry, String> {
    read(&hex::decode(text).map_err(|_| "the text is not a shape in well-known text, or in hexadecimal")?)
}

pub fn read(bytes: &[u8]) -> Result<Geometry, String> {
    let mut reader = Reader { rest: bytes, is_little_endian: true };
    match reader.geometry(DEEPEST) {
        Some(geometry) if reader.rest.is_empty() => Ok(geometry),
        _ => Err("it is not a shape in well-known binary".into()),
    }
}

pub fn write_hex(geometry: &Geometry) -> Vec<u8> {
    hex::encode_upper(write(geometry)).into_bytes()
}

pub fn write(geometry: &Geometry) -> Vec<u8> {
    let mut bytes = Vec::new();
    write_shape(&geometry.shape, geometry.axes, geometry.srid, &mut bytes);
    bytes
}

pub fn write_shape(shape: &Shape, axes: Axes, srid: u32, out: &mut Vec<u8>) {
    let flag = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
    let count = |count: usize, out: &mut Vec<u8>| out.extend((count as u32).to_le_bytes());
    let coordinates = |path: &[f64], out: &mut Vec<u8>| out.extend(path.iter().flat_map(|value| value.to_le_bytes()));
    let path = |path: &[f64], out: &mut Vec<u8>| {
        count(path.len() / axes.count(), out);
        coordinates(path, out);
    };
    out.push(LITTLE_ENDIAN);
    out.extend((shape.sort.code | flag(axes.z, HAS_Z) | flag(axes.m, HAS_M) | flag(srid != 0, HAS_SRID)).to_le_bytes());
    if srid != 0 {
        out.extend(srid.to_le_bytes());
    }
    let first = shape.paths.first().map(Vec::as_slice);
    match shape.sort.body {
        // An empty point has no other form.
        Body::Position => coordinates(first.unwrap_or(&[f64::NAN; 4][..axes.count()]), out),
        Body::Line => path(first.unwrap_or_default(), out),
        Body::Rings => {
            count(shape.paths.len(), out);
            shape.paths.iter().for_each(|ring| path(ring, out));
        }
        Body::Members(_) | Body::AnyMembers => {
            count(shape.members.len(), out);
            shape.members.iter().for_each(|member| write_shape(member, axes, 0, out));
        }
    }
}

struct Reader<'a> {
    rest: &'a [u8],
    is_little_endian: bool,
}

impl Reader<'_> {
    fn geometry(&mut self, depth: usize) -> Option<Geometry> {
        let [order @ (0 | 1)] = self.take()? else { return None };
        self.is_little_endian = order == LITTLE_ENDIAN;
        let flagged = self.number()?;
        // ISO adds 1000 for Z, 2000 for M and 3000 for both.
        let code = flagged & !(HAS_Z | HAS_M | HAS_SRID);
        let thousands @ 0..=3 = code / 1000 else { return None };
        let axes = Axes { z: flagged & HAS_Z != 0 || thousands % 2 == 1, m: flagged & HAS_M != 0 || thousands >= 2 };
        let srid = if flagged & HAS_SRID != 0 { self.number()? } else { 0 };
        let mut shape = Shape::empty(Sort::numbered(code % 1000)?);
        match shape.sort.body {
            Body::Position => {
                let position = self.coordinates(axes.count())?;
                if !position[..2].iter().all(|value| value.is_nan()) {
                    shape.paths.push(position);
                }
            }
            Body::Line => shape.paths.extend(Some(self.path(axes)?).filter(|path| !path.is_empty())),
            Body::Rings => shape.paths = (0..self.number()?).map(|_| self.path(axes)).collect::<Option<_>>()?,
            Body::Members(_) | Body::AnyMembers => {
                for _ in 0..self.number()? {
                    let member = self.geometry(depth.checked_sub(1)?)?;
                    if member.axes != axes || ![0, srid].contains(&member.srid) || !shape.sort.takes(member.shape.sort)
                    {
                        return None;
                    }
                    shape.members.push(member.shape);
                }
            }
        }
        Some(Geometry { srid, axes, shape })
    }

    fn path(&mut self, axes: Axes) -> Option<Vec<f64>> {
        let positions = usize::try_from(self.number()?).ok()?;
        self.coordinates(positions.checked_mul(axes.count())?)
    }

    fn coordinates(&mut self, count: usize) -> Option<Vec<f64>> {
        (0..count).map(|_| self.take().map(f64::from_le_bytes)).collect()
    }

    fn number(&mut self) -> Option<u32> {
        self.take().map(u32::from_le_bytes)
    }

    /// With the least significant byte first.
    fn take<const COUNT: usize>(&mut self) -> Option<[u8; COUNT]> {
        let (first, rest) = self.rest.split_first_chunk::<COUNT>()?;
        self.rest = rest;
        let mut bytes = *first;
        if !self.is_little_endian {
            bytes.reverse();
        }
        Some(bytes)
    }
}
