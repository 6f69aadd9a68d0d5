//! Reads well-known text, with PostGIS's `SRID=4326;` before it. <https://libgeos.org/specifications/wkt/>

use crate::shape::{Axes, Body, DEEPEST, Geometry, Shape, Sort};

const NOT_A_SHAPE: &str = "the text is not a shape such as POINT(1 2), or well-known binary in hexadecimal";

/// `usual_srid` is for a text that names no reference system.
pub fn read(text: &[u8], usual_srid: u32) -> Result<Geometry, String> {
    let text = str::from_utf8(text).map_err(|_| NOT_A_SHAPE)?.to_ascii_uppercase();
    let geometry = parse(&text, usual_srid).ok_or(NOT_A_SHAPE)?;
    geometry.check_lengths()?;
    let count = geometry.axes.count();
    match geometry.shape.find(&|shape| !is_joined_up(shape, count)) {
        Some(shape) => Err(format!("the points of a {} do not join up", shape.sort.name)),
        None => Ok(geometry),
    }
}

/// Whether rings close, arcs have three points each, and a curve's parts meet. A position has `count` coordinates.
fn is_joined_up(shape: &Shape, count: usize) -> bool {
    let closes = |path: &Vec<f64>| path[..2] == path[path.len() - count..][..2];
    let parts: Vec<_> = shape.members.iter().filter_map(|member| ends(member, count)).collect();
    match shape.sort.name {
        "Polygon" | "Triangle" => shape.paths.iter().all(closes),
        "CircularString" => shape.paths.iter().all(|path| path.len() / count % 2 == 1),
        "CompoundCurve" => parts.windows(2).all(|pair| pair[0].1 == pair[1].0),
        "CurvePolygon" => parts.iter().all(|(start, end)| start == end),
        _ => true,
    }
}

/// X and Y of where a curve starts and ends.
fn ends(curve: &Shape, count: usize) -> Option<(&[f64], &[f64])> {
    match curve.paths.first() {
        Some(path) => Some((&path[..2], &path[path.len() - count..][..2])),
        None => Some((ends(curve.members.first()?, count)?.0, ends(curve.members.last()?, count)?.1)),
    }
}

fn parse(text: &str, usual_srid: u32) -> Option<Geometry> {
    let (srid, rest) = match text.strip_prefix("SRID=").and_then(|rest| rest.split_once(';')) {
        Some((srid, rest)) => (srid.trim().parse().ok()?, rest),
        None => (usual_srid, text),
    };
    let mut parser = Parser { rest, axes: None };
    let shape = parser.named_shape(DEEPEST)?;
    parser.rest.trim().is_empty().then(|| Geometry { srid, axes: parser.axes.unwrap_or_default(), shape })
}

struct Parser<'a> {
    rest: &'a str,
    /// Settled by the first suffix or position.
    axes: Option<Axes>,
}

impl<'a> Parser<'a> {
    fn named_shape(&mut self, depth: usize) -> Option<Shape> {
        let (name, mut axes) = Axes::split_off(self.take_word());
        if let ("", apart) = Axes::split_off(self.word())
            && axes == Axes::default()
        {
            self.take_word();
            axes = apart;
        }
        if axes != Axes::default() && *self.axes.get_or_insert(axes) != axes {
            return None;
        }
        self.shape(Sort::named(name)?, depth)
    }

    fn shape(&mut self, sort: &'static Sort, depth: usize) -> Option<Shape> {
        let mut shape = Shape::empty(sort);
        if self.word() == "EMPTY" {
            self.take_word();
            return Some(shape);
        }
        match sort.body {
            Body::Position => shape.paths.push(<[_; 1]>::try_from(self.list(Self::position)?).ok()?.concat()),
            Body::Line => shape.paths.push(self.path()?),
            Body::Rings => shape.paths = self.list(Self::path)?,
            Body::Members(_) | Body::AnyMembers => {
                let depth = depth.checked_sub(1)?;
                shape.members = self.list(|parser| parser.member(sort, depth))?;
            }
        }
        Some(shape)
    }

    fn member(&mut self, whole: &Sort, depth: usize) -> Option<Shape> {
        let word = self.word();
        let is_named = word != "EMPTY" && word.starts_with(|first: char| first.is_ascii_alphabetic());
        let (Body::Members([usual, ..]), false) = (whole.body, is_named) else {
            return self.named_shape(depth).filter(|member| whole.takes(member.sort));
        };
        let sort = Sort::numbered(*usual)?;
        // The points of a MultiPoint need no brackets.
        if sort.body == Body::Position && !matches!(word, "" | "EMPTY") {
            return Some(Shape { paths: vec![self.position()?], ..Shape::empty(sort) });
        }
        self.shape(sort, depth)
    }

    fn path(&mut self) -> Option<Vec<f64>> {
        Some(self.list(Self::position)?.concat())
    }

    fn position(&mut self) -> Option<Vec<f64>> {
        let mut position = Vec::new();
        while !self.word().is_empty() {
            position.push(self.take_word().parse().ok().filter(|value: &f64| value.is_finite())?);
        }
        let axes = self.axes.get_or_insert(Axes { z: position.len() > 2, m: position.len() > 3 });
        (position.len() == axes.count()).then_some(position)
    }

    /// In brackets, with commas between the items.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while self.take_mark(if items.is_empty() { '(' } else { ',' }) {
            items.push(item(self)?);
        }
        (!items.is_empty() && self.take_mark(')')).then_some(items)
    }

    fn take_mark(&mut self, mark: char) -> bool {
        self.rest.trim_start().strip_prefix(mark).inspect(|rest| self.rest = rest).is_some()
    }

    /// The next name or number. Empty at a mark, or at the end.
    fn word(&self) -> &'a str {
        let ends_word = |character: char| character.is_whitespace() || "(),".contains(character);
        self.rest.trim_start().split(ends_word).next().unwrap_or_default()
    }

    fn take_word(&mut self) -> &'a str {
        let word = self.word();
        self.rest = &self.rest.trim_start()[word.len()..];
        word
    }
}
