//! How a column is laid out in arrays. A nested value comes as JSON, and is taken apart again here.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef, ListArray, MapArray, StructArray};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, Field, Fields};
use serde::Deserializer;
use serde::de::{MapAccess, Visitor};
use serde_json::value::RawValue;
use typehop_plugin::{Domain, Kind};
use typehop_types::{Declared, Mapper, Reading};
use typehop_values::{Cell, Values, ValuesBuilder};

use super::arrays::stored_array;
use super::arrow_write::shown;
use super::meaning::Meaning;

pub enum Layout {
    Leaf(Box<Leaf>),
    List(Box<Layout>),
    Map(Box<[Layout; 2]>),
    Struct(Vec<(String, Layout)>),
}

pub struct Leaf {
    pub domain: Domain,
    pub meaning: Meaning,
    /// The array that its cells are put in, and the type that this is given.
    pub stored: DataType,
    pub shown: DataType,
    pub metadata: HashMap<String, String>,
    pub parquet: Option<super::parquet_write::Primitive>,
}

pub type LeafOf = fn(&Reading) -> Option<Leaf>;

impl Layout {
    /// `None` if the format cannot write it.
    pub fn of(reading: &Reading, mapper: &Mapper, leaf: LeafOf) -> Option<Self> {
        if !matches!(reading.domain.kind, Kind::Array | Kind::Nested) {
            return leaf(reading).map(|leaf| Self::Leaf(Box::new(leaf)));
        }
        let inner = |column_type: &str| Self::of(&mapper.read(&Declared::new(column_type.trim())).ok()?, mapper, leaf);
        let (name, inside) = reading.column_type.trim().strip_suffix('>')?.split_once('<')?;
        Some(match (name.trim().to_uppercase().as_str(), &items(inside)[..]) {
            ("LIST" | "ARRAY", [element]) => Self::List(Box::new(inner(element)?)),
            ("MAP", [key, value]) => Self::Map(Box::new([inner(key)?, inner(value)?])),
            ("STRUCT", members) => {
                let member = |text: &&str| named(text).and_then(|(name, own)| Some((name, inner(own)?)));
                Self::Struct(members.iter().map(member).collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }

    pub fn field(&self, name: &str, nullable: bool) -> Field {
        let data_type = match self {
            Self::Leaf(leaf) => {
                return Field::new(name, leaf.shown.clone(), nullable).with_metadata(leaf.metadata.clone());
            }
            Self::List(element) => DataType::List(Arc::new(element.field("element", true))),
            Self::Map(pair) => {
                let pair = Fields::from(vec![pair[0].field("key", false), pair[1].field("value", true)]);
                DataType::Map(Arc::new(Field::new("key_value", DataType::Struct(pair), false)), false)
            }
            Self::Struct(members) => {
                DataType::Struct(members.iter().map(|(name, own)| own.field(name, true)).collect())
            }
        };
        Field::new(name, data_type, nullable)
    }

    /// The error is a row that cannot be stored.
    pub fn array(&self, values: &Values) -> Result<ArrayRef, usize> {
        if let Self::Leaf(leaf) = self {
            let as_it_is = values.arrow().filter(|array| *array.data_type() == leaf.shown);
            return match as_it_is {
                Some(array) => Ok(array),
                None => shown(stored_array(values, leaf.meaning, &leaf.stored)?, &leaf.shown).ok_or(0),
            };
        }
        let document = |(row, cell)| match cell {
            Cell::Null => Ok(None),
            Cell::Text(json) => Ok(Some(json)),
            _ => Err(row),
        };
        let documents = values.cells().enumerate().map(document).collect::<Result<Vec<_>, _>>()?;
        self.of_json(&documents)
            .ok_or_else(|| documents.chunks(1).position(|one| self.of_json(one).is_none()).unwrap_or(0))
    }

    pub fn of_json(&self, documents: &[Option<&str>]) -> Option<ArrayRef> {
        let documents = Vec::from_iter(documents.iter().map(|json| json.filter(|json| json.trim() != "null")));
        let nulls = Some(NullBuffer::from_iter(documents.iter().map(Option::is_some)));
        let objects =
            || documents.iter().map(|json| json.map_or(Some(Vec::new()), entries)).collect::<Option<Vec<_>>>();
        Some(match (self, self.field("", true).data_type()) {
            (Self::List(element), DataType::List(field)) => {
                let list = |json: &Option<&str>| serde_json::from_str::<Vec<Box<RawValue>>>(json.unwrap_or("[]")).ok();
                let lists = documents.iter().map(list).collect::<Option<Vec<_>>>()?;
                let values = element.of_json(&Vec::from_iter(lists.iter().flatten().map(|json| Some(json.get()))))?;
                let offsets = OffsetBuffer::from_lengths(lists.iter().map(Vec::len));
                Arc::new(ListArray::try_new(field.clone(), offsets, values, nulls).ok()?)
            }
            (Self::Map(pair), DataType::Map(field, _)) => {
                let (objects, DataType::Struct(fields)) = (objects()?, field.data_type()) else { return None };
                let quoted = objects.iter().flatten().map(|(key, _)| match pair[0] {
                    Self::Leaf(_) => serde_json::to_string(key).ok(),
                    _ => Some(key.clone()),
                });
                let keys = pair[0].of_json(&Vec::from_iter(Vec::from_iter(quoted).iter().map(Option::as_deref)))?;
                let values = pair[1].of_json(&Vec::from_iter(objects.iter().flatten().map(|(_, json)| Some(*json))))?;
                let both = StructArray::try_new(fields.clone(), vec![keys, values], None).ok()?;
                let offsets = OffsetBuffer::from_lengths(objects.iter().map(Vec::len));
                Arc::new(MapArray::try_new(field.clone(), offsets, both, nulls, false).ok()?)
            }
            (Self::Struct(members), DataType::Struct(fields)) => {
                let objects = objects()?;
                let has_its_keys = |(object, json): (&Vec<(String, &str)>, &Option<&str>)| {
                    json.is_none() || object.iter().map(|(key, _)| key).eq(members.iter().map(|(name, _)| name))
                };
                objects.iter().zip(&documents).all(has_its_keys).then_some(())?;
                let array = |(at, (_, member)): (usize, &(String, Self))| {
                    member.of_json(&Vec::from_iter(objects.iter().map(|object| Some(object.get(at)?.1))))
                };
                let arrays = members.iter().enumerate().map(array).collect::<Option<_>>()?;
                Arc::new(StructArray::try_new(fields.clone(), arrays, nulls).ok()?)
            }
            (Self::Leaf(leaf), _) => {
                let mut values = ValuesBuilder::new(&leaf.domain);
                for json in &documents {
                    match json.map(str::trim) {
                        None => values.push(Cell::Null),
                        Some(json) if leaf.domain.kind == Kind::Json => values.push(Cell::Text(json)),
                        Some(json) if json.starts_with('"') => {
                            values.push_text(&serde_json::from_str::<String>(json).ok()?)
                        }
                        Some(json) if json.starts_with(['[', '{']) || leaf.domain.kind == Kind::Text => return None,
                        Some(json) => values.push_text(json),
                    }
                }
                self.array(&values.finish()).ok()?
            }
            _ => return None,
        })
    }
}

/// What is between the commas of a type's brackets.
fn items(inside: &str) -> Vec<&str> {
    let (mut depth, mut is_quoted) = (0, false);
    let parts = inside.split(|letter| {
        is_quoted ^= letter == '`';
        depth +=
            if is_quoted { 0 } else { i32::from(matches!(letter, '<' | '(')) - i32::from(matches!(letter, '>' | ')')) };
        letter == ',' && depth == 0 && !is_quoted
    });
    parts.collect()
}

/// `name: TYPE`, whose name may be in backticks.
fn named(member: &str) -> Option<(String, &str)> {
    let (member, mut is_quoted) = (member.trim(), false);
    let (name, column_type) = member.split_once(|letter| {
        is_quoted ^= letter == '`';
        letter == ':' && !is_quoted
    })?;
    let inner = name.strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
    Some((inner.map_or(name.trim().into(), |inner| inner.replace("``", "`")), column_type))
}

/// In their order, and with any key that repeats.
fn entries(json: &str) -> Option<Vec<(String, &str)>> {
    serde_json::Deserializer::from_str(json).deserialize_map(Entries).ok()
}

struct Entries;

impl<'de> Visitor<'de> for Entries {
    type Value = Vec<(String, &'de str)>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        let entries = std::iter::from_fn(|| object.next_entry::<String, &RawValue>().transpose());
        entries.map(|entry| entry.map(|(key, value)| (key, value.get()))).collect()
    }
}
