use typehop_connector::{Fetch, Field, Scan, ServerFamily};
use typehop_driven_connector::{Connection, arrays, push_cell, settle};
use typehop_findings::Result;
use typehop_plugin::{Crossing, Domain, Kind, Special, Zone};
use typehop_values::{Batch, BatchBuilder, Cell};

use crate::link::JvmLink;
use crate::wire::{Item, WireReader, garbled};

/// How a value is asked of the driver. The numbers are those of java/typehop/Rows.java.
#[derive(Clone, Copy)]
enum Getter {
    String,
    Utf8,
    Bytes,
    Boolean,
    Long,
    Decimal,
    Float,
    Double,
    LocalDate,
    LocalTime,
    OffsetTime,
    LocalDateTime,
    OffsetDateTime,
    SqlDate,
    SqlTime,
    SqlTimestamp,
    Object,
}

/// Added to the getter of an array's elements.
const ARRAY: i32 = 32;

impl Getter {
    fn of(domain: &Domain, crossing: Option<Crossing>) -> Self {
        let local = domain.zone == Zone::Local;
        match (crossing, domain.kind) {
            (Some(Crossing::Text | Crossing::Other | Crossing::Hex), _) => Self::String,
            (Some(Crossing::Utf16), _) => Self::Bytes,
            (_, Kind::Any | Kind::Nested) => Self::Object,
            (None, _) if domain.has(Special::Anything) => Self::Object,
            (Some(Crossing::Object), Kind::Binary) => Self::Object,
            (_, Kind::Binary) => Self::Bytes,
            (Some(Crossing::Bytes), _) => Self::Utf8,
            (Some(Crossing::Calendar), Kind::Date) => Self::SqlDate,
            (Some(Crossing::Calendar), Kind::Time) if local && domain.scale.is_some_and(|scale| scale <= 3) => {
                Self::SqlTime
            }
            (Some(Crossing::Calendar), Kind::Timestamp) if domain.zone != Zone::Offset => Self::SqlTimestamp,
            // Drivers give these as NULL or as a neighbour.
            (None, _) if domain.has(Special::ZeroDate) || domain.has(Special::EndOfDay) => Self::String,
            (_, Kind::Boolean) => Self::Boolean,
            (_, Kind::Integer) if domain.range().1 <= i64::MAX.into() => Self::Long,
            (_, Kind::Integer | Kind::Decimal) => Self::Decimal,
            (_, Kind::Float) if domain.bits.is_some_and(|bits| bits <= 32) => Self::Float,
            (_, Kind::Float) => Self::Double,
            (_, Kind::Date) => Self::LocalDate,
            (_, Kind::Time) if local => Self::LocalTime,
            (_, Kind::Time) => Self::OffsetTime,
            (_, Kind::Timestamp) if local => Self::LocalDateTime,
            (_, Kind::Timestamp) => Self::OffsetDateTime,
            (Some(Crossing::Object), _) => Self::Object,
            _ => Self::String,
        }
    }

    fn code(field: &Field) -> i32 {
        let domain = &field.reading.domain;
        let crossing = field.bound.binding.read_as;
        match (domain.kind, crossing) {
            _ if field.is_read_as_bytes() => Self::Bytes as i32,
            // Some drivers give an array's binary elements only as objects.
            (Kind::Array, None) if arrays::leaf(domain).kind == Kind::Binary => ARRAY + Self::Object as i32,
            (Kind::Array, None | Some(Crossing::Object | Crossing::Calendar)) => {
                ARRAY + Self::of(arrays::leaf(domain), crossing) as i32
            }
            _ => Self::of(domain, crossing) as i32,
        }
    }
}

fn getters(fetch: &Fetch, field: &Field) -> Vec<i32> {
    match fetch {
        Fetch::Usual => vec![Getter::code(field)],
        Fetch::Tagged(_) => vec![Getter::Bytes as i32],
        Fetch::WithBounds(_) => vec![Getter::String as i32, Getter::code(field)],
    }
}

pub fn read_all_but_last(
    connection: &mut Connection<JvmLink>,
    scan: &Scan<'_>,
    own_rows_prefix: &str,
    fetches: &[Fetch],
    deliver: &mut dyn FnMut(Batch) -> Result<()>,
) -> Result<Option<Batch>> {
    let fields = scan.fields;
    let mapper = connection.mapper.clone();
    let sql = connection.select(scan, own_rows_prefix, fetches, |field| field.selected(mapper.syntax()))?;
    let link = &mut connection.link;
    tracing::debug!("{sql}");
    let getters: Vec<_> = fetches.iter().zip(fields).flat_map(|(fetch, field)| getters(fetch, field)).collect();
    link.call("select", |request| {
        let request = request.text(sql.as_str()).integer(getters.len() as i64);
        getters.iter().fold(request, |request, getter| request.integer(*getter))
    })?;

    let mut builder = BatchBuilder::new(fields.iter().map(|field| &field.reading.domain));
    let mut scratch = String::new();
    link.send("fetch", |none| none)?;
    loop {
        let chunk = link.receive()?;
        let mut rows = chunk.reader();
        if rows.is_empty() {
            break;
        }
        link.send("fetch", |none| none)?;
        while !rows.is_empty() {
            push_row(&mut rows, fields, fetches, connection.family, &mut builder, &mut scratch)?;
            if builder.is_full() {
                deliver(builder.finish())?;
            }
        }
    }
    Ok(if builder.is_empty() { None } else { Some(builder.finish()) })
}

fn push_row(
    rows: &mut WireReader<'_>,
    fields: &[Field],
    fetches: &[Fetch],
    family: &dyn ServerFamily,
    builder: &mut BatchBuilder,
    scratch: &mut String,
) -> Result<()> {
    for (index, (field, fetch)) in fields.iter().zip(fetches).enumerate() {
        let domain = &field.reading.domain;
        let column_type = &field.reading.column_type;
        let bounds = if matches!(fetch, Fetch::WithBounds(_)) { rows.text()? } else { None };
        match rows.item()? {
            Item::Cell(cell) => push_cell(cell, (index, field, fetch), family, builder, scratch)?,
            container => {
                scratch.clear();
                to_json(container, rows, arrays::leaf(domain), column_type, scratch)
                    .map_err(|error| error.within(format_args!("column {}", field.name)))?;
                if let Some(bounds) = bounds {
                    *scratch = arrays::shifted(&bounds, scratch);
                }
                builder.push(index, Cell::Text(scratch));
            }
        }
    }
    builder.end_row();
    Ok(())
}

/// Appends an item of a reply, with all that it contains.
fn to_json(
    item: Item<'_>,
    rest: &mut WireReader<'_>,
    leaf: &Domain,
    column_type: &str,
    json: &mut String,
) -> Result<()> {
    let (open, close) = match item {
        Item::Cell(cell) => {
            return arrays::push_element(settle(cell, leaf, column_type, &mut String::new()), leaf, json);
        }
        Item::List => ('[', ']'),
        Item::Record => ('{', '}'),
        Item::End => return Err(garbled()),
    };
    json.push(open);
    for index in 0.. {
        let item = rest.item()?;
        if matches!(item, Item::End) {
            break;
        }
        if index > 0 {
            json.push(if open == '{' && index % 2 == 1 { ':' } else { ',' });
        }
        to_json(item, rest, leaf, column_type, json)?;
    }
    json.push(close);
    Ok(())
}
