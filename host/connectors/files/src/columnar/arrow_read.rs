//! Arrow's IPC files and streams: <https://arrow.apache.org/docs/format/Columnar.html#serialization-and-interprocess-communication-ipc>

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{
    Array, ArrayRef, FixedSizeBinaryArray, ListArray, MapArray, RecordBatch, RecordBatchOptions, RecordBatchReader,
    StructArray, make_array,
};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{ArrowError, DataType, Field, IntervalUnit, Schema, TimeUnit};
use typehop_connector::FileOptions;
use typehop_plugin::Zone;
use typehop_storage::Blob;

use super::calendar::Calendar;
use super::file::{Cause, ColumnarFile, StoredBatches};
use super::meaning::Meaning;
use super::shape::{Member, Shape};

const END_OF_STREAM: [u8; 8] = [0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0];

pub struct ArrowFile {
    file: File,
    members: Vec<Member>,
    rows: u64,
}

impl ColumnarFile for ArrowFile {
    const FORMAT: &str = "Arrow";

    fn open(blob: &Blob, _options: &FileOptions) -> Result<Self, Cause> {
        let file = blob.file()?;
        let members = reader(&file, None)?.schema().fields().iter().map(|field| member(field, 0)).collect();
        let rows =
            reader(&file, Some(Vec::new()))?.map(|batch| Ok(batch?.num_rows() as u64)).sum::<Result<_, Cause>>()?;
        Ok(Self { file, members, rows })
    }

    fn members(&self) -> &[Member] {
        &self.members
    }

    fn row_count(&self) -> u64 {
        self.rows
    }

    fn batches(self, positions: &[usize]) -> Result<StoredBatches, Cause> {
        let as_stored = |batch: Result<RecordBatch, ArrowError>| {
            let batch = batch?;
            let arrays = batch.columns().iter().map(stored).collect::<Result<Vec<_>, _>>()?;
            let schema = Schema::new(Vec::from_iter(arrays.iter().map(field_for)));
            let options = RecordBatchOptions::new().with_row_count(Some(batch.num_rows()));
            Ok(RecordBatch::try_new_with_options(Arc::new(schema), arrays, &options)?)
        };
        Ok(Box::new(reader(&self.file, Some(positions.into()))?.map(as_stored)))
    }

    fn calendar(&self) -> Calendar {
        Calendar { dates: false, local_times: false, instants: false, int96: false, zone: None }
    }
}

fn reader(file: &File, projection: Option<Vec<usize>>) -> Result<Box<dyn RecordBatchReader>, Cause> {
    let (mut file, mut end) = (file.try_clone()?, [0; 8]);
    file.seek(SeekFrom::End(-8))?;
    file.read_exact(&mut end)?;
    file.rewind()?;
    match end {
        [.., b'A', b'R', b'R', b'O', b'W', b'1'] => Ok(Box::new(FileReader::try_new_buffered(file, projection)?)),
        END_OF_STREAM => Ok(Box::new(StreamReader::try_new(BufReader::new(file), projection)?)),
        _ => Err("it lacks the mark that its writer puts at the end".into()),
    }
}

fn member(field: &Field, depth: usize) -> Member {
    let shape = match field.extension_type_name() {
        _ if depth > Shape::DEEPEST => Shape::TOO_DEEP,
        Some("arrow.uuid") => Shape::leaf("UUID", Meaning::Uuid),
        Some("arrow.json") => Shape::leaf("JSON", Meaning::Json),
        _ => shape(field.data_type(), depth),
    };
    Member { name: field.name().clone(), shape, nullable: field.is_nullable() }
}

fn shape(data_type: &DataType, depth: usize) -> Shape {
    use DataType::*;
    let inner = |field: &Field| member(field, depth + 1);
    let unit = |unit: &TimeUnit| match unit {
        TimeUnit::Second => ("MILLIS", 0, 1_000_000_000),
        TimeUnit::Millisecond => ("MILLIS", 3, 1_000_000),
        TimeUnit::Microsecond => ("MICROS", 6, 1000),
        TimeUnit::Nanosecond => ("NANOS", 9, 1),
    };
    match data_type {
        Boolean | Int8 | Int16 | Int32 | Int64 | UInt8 | UInt16 | UInt32 => {
            Shape::leaf(data_type.to_string().to_uppercase(), Meaning::Plain)
        }
        UInt64 => Shape::leaf("UINT64", Meaning::Unsigned),
        Float16 | Float32 => Shape::leaf("FLOAT", Meaning::Plain),
        Float64 => Shape::leaf("DOUBLE", Meaning::Plain),
        Decimal32(digits, scale @ 0..)
        | Decimal64(digits, scale @ 0..)
        | Decimal128(digits, scale @ 0..)
        | Decimal256(digits, scale @ 0..) => {
            Shape::leaf(format!("DECIMAL({digits},{scale})"), Meaning::Decimal { scale: *scale as u16 })
        }
        Null | Utf8 | LargeUtf8 | Utf8View => Shape::leaf("STRING", Meaning::Text),
        Binary | LargeBinary | BinaryView => Shape::leaf("BINARY", Meaning::Plain),
        FixedSizeBinary(width) => Shape::leaf(format!("FIXED_LEN_BYTE_ARRAY({width})"), Meaning::Plain),
        Date32 | Date64 => Shape::leaf("DATE", Meaning::Date),
        Time32(own) | Time64(own) => Shape::leaf(format!("TIME_{}", unit(own).0), Meaning::Time { tick: unit(own).2 }),
        Timestamp(own, zone) => {
            let (prefix, zone) = if zone.is_some() { ("", Zone::Instant) } else { ("LOCAL_", Zone::Local) };
            Shape::leaf(format!("{prefix}TIMESTAMP_{}", unit(own).0), Meaning::Timestamp { tick: unit(own).2, zone })
        }
        Duration(own) => Shape::leaf(format!("DURATION({})", unit(own).1), Meaning::Duration { tick: unit(own).2 }),
        Interval(_) => Shape::leaf("INTERVAL", Meaning::Interval),
        Dictionary(_, values) => shape(values, depth),
        RunEndEncoded(_, values) => inner(values).shape,
        List(item) | LargeList(item) | FixedSizeList(item, _) | ListView(item) | LargeListView(item) => {
            Shape::List(Box::new(inner(item).shape))
        }
        Struct(fields) => Shape::Struct(fields.iter().map(|field| inner(field)).collect()),
        Map(entries, _) => match inner(entries).shape {
            Shape::Struct(pair) if pair.len() == 2 => {
                Shape::Map(Box::new(pair[0].shape.clone()), Box::new(pair[1].shape.clone()))
            }
            _ => Shape::TOO_DEEP,
        },
        _ => Shape::Unreadable("is a union, or a decimal with a negative scale"),
    }
}

fn field_for(array: &ArrayRef) -> Field {
    Field::new("", array.data_type().clone(), true)
}

/// The values as Parquet would store them, which is how a view reads them.
fn stored(array: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    use DataType::*;
    let cast = |to: &DataType| cast_with_options(array, to, &CastOptions { safe: false, ..CastOptions::default() });
    let relabelled = |array: &ArrayRef, to| array.to_data().into_builder().data_type(to).build().map(make_array);
    Ok(match array.data_type() {
        Dictionary(_, values) => stored(&cast(values)?)?,
        RunEndEncoded(_, values) => stored(&cast(values.data_type())?)?,
        UInt8 | UInt16 | UInt32 => cast(&Int64)?,
        UInt64 | Time64(_) | Timestamp(..) | Duration(_) | Decimal64(..) => relabelled(array, Int64)?,
        Time32(_) | Decimal32(..) => relabelled(array, Int32)?,
        Float16 => cast(&Float32)?,
        Date64 => cast(&Date32)?,
        Null | LargeUtf8 | Utf8View => cast(&Utf8)?,
        LargeBinary | BinaryView => cast(&Binary)?,
        Interval(_) => relabelled(&cast(&Interval(IntervalUnit::MonthDayNano))?, FixedSizeBinary(16))?,
        Decimal256(..) => {
            let values = array.as_primitive::<arrow_array::types::Decimal256Type>().iter();
            Arc::new(FixedSizeBinaryArray::try_from_sparse_iter_with_size(
                values.map(|it| Some(it?.to_be_bytes())),
                32,
            )?)
        }
        LargeList(item) | FixedSizeList(item, _) | ListView(item) | LargeListView(item) => {
            stored(&cast(&List(item.clone()))?)?
        }
        List(_) => {
            let (_, offsets, values, nulls) = array.as_list::<i32>().clone().into_parts();
            let values = stored(&values)?;
            Arc::new(ListArray::try_new(Arc::new(field_for(&values)), offsets, values, nulls)?)
        }
        Struct(_) => Arc::new(stored_struct(array.as_struct())?),
        Map(..) => {
            let (_, offsets, entries, nulls, _) = array.as_map().clone().into_parts();
            let entries = stored_struct(&entries)?;
            let field = Arc::new(Field::new("entries", entries.data_type().clone(), false));
            Arc::new(MapArray::try_new(field, offsets, entries, nulls, false)?)
        }
        _ => array.clone(),
    })
}

fn stored_struct(array: &StructArray) -> Result<StructArray, ArrowError> {
    let arrays = array.columns().iter().map(stored).collect::<Result<Vec<_>, _>>()?;
    let fields =
        array.fields().iter().zip(&arrays).map(|(own, array)| field_for(array).with_nullable(own.is_nullable()));
    StructArray::try_new_with_length(fields.collect(), arrays.clone(), array.nulls().cloned(), array.len())
}
