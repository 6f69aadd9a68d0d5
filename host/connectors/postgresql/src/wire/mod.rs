//! Values in the binary forms of each type's send and receive functions.

mod array;
mod numeric;
mod scalar;

use bytes::{Buf, BufMut};
use tokio_postgres::types::{Kind as Class, Oid, Type};
use typehop_plugin::{Domain, Kind};
use typehop_values::Cell;

use self::scalar::Scalar;

/// COPY's signature, no flags, and no extension.
pub const HEADER: &[u8] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";
pub const TRAILER: &[u8] = b"\xff\xff";
const NULL_LENGTH: i32 = -1;

/// Why a value cannot be sent as it is.
pub type Refusal = &'static str;

/// Room for the text that decoding makes.
#[derive(Default)]
pub struct Scratch {
    value: String,
    element: String,
    json: String,
}

#[derive(Clone, Copy, Debug)]
pub struct Codec {
    scalar: Scalar,
    /// For an array, its elements' type.
    element: Option<Oid>,
}

impl Codec {
    pub const TAGGED: Self = Self { scalar: Scalar::Tagged, element: None };
    pub const BYTES: Self = Self { scalar: Scalar::Bytes, element: None };

    /// `None` if we do not know the type's binary form, or the dialect takes the type for text.
    pub fn of(column_type: &Type, domain: &Domain, money_scale: u16) -> Option<Self> {
        let (mut scalar_type, element, domain) = match column_type.kind() {
            Class::Array(element) if domain.kind == Kind::Array => {
                (element, Some(element.oid()), domain.element.as_deref()?)
            }
            _ => (column_type, None, domain),
        };
        while let Class::Domain(base) = scalar_type.kind() {
            scalar_type = base;
        }
        let scalar = Scalar::of(scalar_type, money_scale)?;
        let is_string = matches!(scalar, Scalar::Text | Scalar::Jsonb | Scalar::Bytes);
        (is_string || !matches!(domain.kind, Kind::Text | Kind::Custom)).then_some(Self { scalar, element })
    }

    /// For a type that travels as `text`, or as `text[]`.
    pub fn text_for(column_type: &Type, domain: &Domain) -> Self {
        let is_array = matches!(column_type.kind(), Class::Array(_)) && domain.kind == Kind::Array;
        Self { scalar: Scalar::Text, element: is_array.then_some(Type::TEXT.oid()) }
    }

    pub fn is_array(&self) -> bool {
        self.element.is_some()
    }

    /// `None` if the bytes are not of this form.
    #[inline(always)]
    pub fn decode<'a>(&self, bytes: &'a [u8], scratch: &'a mut Scratch) -> Option<Cell<'a>> {
        match self.element {
            None => self.scalar.decode(bytes, &mut scratch.value),
            Some(_) => array::decode(self.scalar, bytes, scratch).map(Cell::Text),
        }
    }

    /// The value's bytes, if they are sent as they are.
    #[inline(always)]
    pub fn verbatim<'a>(&self, cell: Cell<'a>) -> Option<&'a [u8]> {
        match (self.element, self.scalar, cell) {
            (None, Scalar::Text | Scalar::Bytes, Cell::Text(text)) => Some(text.as_bytes()),
            (None, Scalar::Bytes, Cell::Bytes(bytes)) => Some(bytes),
            _ => None,
        }
    }

    /// Appends the value's length and bytes.
    #[inline(always)]
    pub fn encode(&self, cell: Cell<'_>, domain: &Domain, text: &mut String, out: &mut Vec<u8>) -> Result<(), Refusal> {
        match (cell, self.element) {
            (Cell::Null, _) => put_null(out),
            (_, None) => put_value(out, |out| self.scalar.encode(cell, domain, text, out)),
            (Cell::Text(json), Some(element)) => {
                put_value(out, |out| array::encode(self.scalar, element, json, text, out))
            }
            (_, Some(_)) => Err("it is not an array"),
        }
    }
}

/// The next value of a row or an array: the outer `None` if the bytes end early, the inner for NULL.
#[inline]
pub fn take_value<'a>(rest: &mut &'a [u8]) -> Option<Option<&'a [u8]>> {
    match rest.try_get_i32().ok()? {
        NULL_LENGTH => Some(None),
        length => rest.split_off(..usize::try_from(length).ok()?).map(Some),
    }
}

#[inline]
fn put_null(out: &mut Vec<u8>) -> Result<(), Refusal> {
    out.put_i32(NULL_LENGTH);
    Ok(())
}

#[inline(always)]
fn put_value(out: &mut Vec<u8>, put: impl FnOnce(&mut Vec<u8>) -> Result<(), Refusal>) -> Result<(), Refusal> {
    out.extend_from_slice(&[0; 4]);
    let start = out.len();
    put(out)?;
    let length = i32::try_from(out.len() - start).map_err(|_| "it is longer than PostgreSQL's values can be")?;
    out[start - 4..start].copy_from_slice(&length.to_be_bytes());
    Ok(())
}
