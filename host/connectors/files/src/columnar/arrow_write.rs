//! Writes Arrow's IPC file, or its stream.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, Decimal128Array, Decimal256Array, make_array};
use arrow_buffer::i256;
use arrow_ipc::writer::{FileWriter, StreamWriter};
use arrow_schema::{DataType, IntervalUnit, TimeUnit};
use typehop_connector::{Field, Inlet};
use typehop_findings::{OrFail, Result};
use typehop_plugin::{Kind, Zone};
use typehop_schema::Table;
use typehop_types::{Mapper, Reading};

use super::arrays::Arrays;
use super::layout::Leaf;
use super::meaning::Meaning;
use super::nesting::screen_nested;
use crate::Batches;
use crate::output::Output;

const WIDEST_IN_128_BITS: i32 = 38;

pub fn screen_arrow(inlets: &mut [Inlet<'_>], mapper: &Mapper) {
    screen_nested(inlets, mapper, leaf);
}

pub fn write_arrow(
    output: Output,
    columns: (&Table, &[Field]),
    mut batches: Batches,
    mapper: &Mapper,
    is_stream: bool,
) -> Result<()> {
    let failed = || "cannot write the rows as Arrow".to_owned();
    let mut arrays = Arrays::new(columns, mapper, ("Arrow", leaf))?;
    if is_stream {
        let mut writer = StreamWriter::try_new(output, &arrays.schema).or_fail(failed)?;
        (&mut batches).try_for_each(|batch| writer.write(&arrays.convert(&batch?)?).or_fail(failed))?;
        return writer.finish().or_fail(failed);
    }
    let mut writer = FileWriter::try_new(output, &arrays.schema).or_fail(failed)?;
    (&mut batches).try_for_each(|batch| writer.write(&arrays.convert(&batch?)?).or_fail(failed))?;
    writer.finish().or_fail(failed)
}

fn leaf(reading: &Reading) -> Option<Leaf> {
    use DataType::*;
    let domain = &reading.domain;
    let scale = domain.scale.unwrap_or(0);
    let (unit, tick) = match scale {
        ..=3 => (TimeUnit::Millisecond, 1_000_000),
        4..=6 => (TimeUnit::Microsecond, 1000),
        _ => (TimeUnit::Nanosecond, 1),
    };
    let plain = |data_type: DataType| (data_type.clone(), data_type, Meaning::Plain);
    let (stored, shown, meaning) = match (domain.kind, domain.bits.unwrap_or(64)) {
        (Kind::Boolean, _) => plain(Boolean),
        (Kind::Integer, 64) if domain.unsigned => (Int64, UInt64, Meaning::Unsigned),
        (Kind::Integer, bits) => {
            let sizes = if domain.unsigned { [UInt8, UInt16, UInt32, UInt64] } else { [Int8, Int16, Int32, Int64] };
            (Int64, sizes.get(bits.ilog2() as usize - 3)?.clone(), Meaning::Plain)
        }
        (Kind::Float, bits) => plain(if bits > 32 { Float64 } else { Float32 }),
        (Kind::Decimal, _) => {
            let (digits, meaning) = (domain.digits? + scale, Meaning::Decimal { scale: scale.try_into().ok()? });
            match digits {
                ..=WIDEST_IN_128_BITS => (FixedSizeBinary(16), Decimal128(digits as u8, scale as i8), meaning),
                _ => (FixedSizeBinary(32), Decimal256(digits as u8, scale as i8), meaning),
            }
        }
        (Kind::Date, _) => (Int32, Date32, Meaning::Date),
        (Kind::Time, _) if scale <= 3 => (Int32, Time32(unit), Meaning::Time { tick }),
        (Kind::Time, _) => (Int64, Time64(unit), Meaning::Time { tick }),
        (Kind::Timestamp, _) => {
            let zone = (domain.zone != Zone::Local).then(|| "UTC".into());
            (Int64, Timestamp(unit, zone), Meaning::Timestamp { tick, zone: domain.zone })
        }
        (Kind::Duration, _) => (Int64, Duration(unit), Meaning::Duration { tick }),
        (Kind::Interval, _) => (FixedSizeBinary(16), Interval(IntervalUnit::MonthDayNano), Meaning::Interval),
        (Kind::Uuid, _) => plain(FixedSizeBinary(16)),
        (Kind::Text | Kind::Json, _) => plain(Utf8),
        (Kind::Binary, _) if domain.fixed => plain(FixedSizeBinary(domain.length?.try_into().ok()?)),
        (Kind::Binary, _) => plain(Binary),
        _ => return None,
    };
    let extension =
        [(Kind::Uuid, "arrow.uuid"), (Kind::Json, "arrow.json")].into_iter().find(|(kind, _)| *kind == domain.kind);
    let about =
        extension.into_iter().flat_map(|(_, name)| [("ARROW:extension:name", name), ("ARROW:extension:metadata", "")]);
    let metadata = HashMap::from_iter(about.map(|(key, value)| (key.into(), value.into())));
    Some(Leaf { domain: domain.clone(), meaning, stored, shown, metadata, parquet: None })
}

/// The stored values under their own type.
pub fn shown(stored: ArrayRef, data_type: &DataType) -> Option<ArrayRef> {
    use DataType::*;
    let values = || stored.as_fixed_size_binary().iter();
    Some(match data_type {
        _ if stored.data_type() == data_type => stored,
        Int8 | Int16 | Int32 | UInt8 | UInt16 | UInt32 => arrow_cast::cast_with_options(
            &stored,
            data_type,
            &arrow_cast::CastOptions { safe: false, ..Default::default() },
        )
        .ok()?,
        Decimal128(..) => {
            let numbers = values().map(|bytes| Some(i128::from_be_bytes(bytes?.try_into().ok()?)));
            Arc::new(Decimal128Array::from_iter(numbers).with_data_type(data_type.clone()))
        }
        Decimal256(..) => {
            let numbers = values().map(|bytes| Some(i256::from_be_bytes(bytes?.try_into().ok()?)));
            Arc::new(Decimal256Array::from_iter(numbers).with_data_type(data_type.clone()))
        }
        _ => make_array(stored.to_data().into_builder().data_type(data_type.clone()).align_buffers(true).build().ok()?),
    })
}
