use std::sync::Arc;

use arrow_schema::DataType;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::basic::{Compression, LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::schema::types::{SchemaDescriptor, Type};
use typehop_connector::{Codec, Field, FileOptions, Inlet};
use typehop_findings::{Code, Finding, OrFail, Result};
use typehop_plugin::{Kind, Zone};
use typehop_schema::{Table, TableName};
use typehop_types::{Mapper, Reading};

use super::arrays::Arrays;
use super::file::Cause;
use super::guard::guarded;
use super::layout::{Layout, Leaf};
use super::meaning::Meaning;
use super::nesting::screen_nested;
use super::parquet_types;
use super::shape::Shape;
use crate::Batches;
use crate::output::Output;

/// A row group is built in memory.
const ROW_GROUP_BYTES: usize = 20 << 20;
/// A column with more distinct values than this holds is stored plainly.
const DICTIONARY_BYTES: usize = 128 << 10;
/// Even an empty dictionary takes 74 KB, so those of a wider table would leave a row group no room for rows.
const MOST_DICTIONARIES: usize = 128;

/// Spark reads no wider decimal.
const WIDEST_IN_SPARK: i32 = 38;

/// How a leaf is declared.
#[derive(Clone)]
pub struct Primitive {
    physical: Physical,
    length: i32,
    logical: Option<LogicalType>,
}

/// Gives a finding for each column whose type keeps Spark from opening the file.
pub fn screen_parquet(table: &TableName, inlets: &mut [Inlet<'_>], mapper: &Mapper) -> Vec<Finding> {
    screen_nested(inlets, mapper, leaf);
    let finding = |Inlet { target: Field { name, reading, .. }, .. }: &Inlet<'_>| {
        let leaf = std::iter::successors(Some(&reading.domain), |list| list.element.as_deref()).last()?;
        let is_beyond = match leaf.kind {
            Kind::Decimal => leaf.digits? + leaf.scale? > WIDEST_IN_SPARK,
            Kind::Timestamp => leaf.scale > Some(6),
            kind => matches!(kind, Kind::Uuid | Kind::Time),
        };
        let message = format!("Spark cannot open a file with the {} of column {name}", reading.column_type);
        let finding = Finding::new(Code::FileLayout, message).table(table).column(name);
        is_beyond.then(|| finding.option("cast-to-string", name, "stores it as text"))
    };
    inlets.iter().filter_map(finding).collect()
}

pub fn write_parquet(
    output: Output,
    columns: (&Table, &[Field]),
    batches: Batches,
    mapper: &Mapper,
    options: &FileOptions,
) -> Result<()> {
    let (mut arrays, fields) = (Arrays::new(columns, mapper, ("Parquet", leaf))?, columns.1);
    let compression = match options.codec.unwrap_or(Codec::Snappy) {
        Codec::Snappy => Compression::SNAPPY,
        Codec::Zstd => Compression::ZSTD(Default::default()),
        Codec::Gzip => Compression::GZIP(Default::default()),
        Codec::Lz4 => Compression::LZ4_RAW,
        Codec::None => Compression::UNCOMPRESSED,
    };
    let group_rows = options.row_group_rows;
    let mut writer = writing(|| {
        let columns = arrays.layouts.iter().zip(arrays.schema.fields());
        let declared =
            columns.map(|(layout, it)| declared(layout, it.name(), it.is_nullable())).collect::<Result<_, _>>()?;
        let root = Type::group_type_builder("schema").with_fields(declared).build()?;
        let properties = WriterProperties::builder()
            .set_compression(compression)
            .set_max_row_group_row_count(Some(group_rows.map_or(1 << 20, |rows| rows.get())))
            .set_statistics_enabled(EnabledStatistics::Chunk)
            .set_dictionary_enabled(fields.len() <= MOST_DICTIONARIES)
            .set_dictionary_page_size_limit(DICTIONARY_BYTES);
        let options = ArrowWriterOptions::new()
            .with_properties(properties.build())
            .with_skip_arrow_metadata(true)
            .with_parquet_schema(SchemaDescriptor::new(Arc::new(root)));
        Ok(ArrowWriter::try_new_with_options(output, arrays.schema.clone(), options)?)
    })?;
    for batch in batches {
        let batch = arrays.convert(&batch?)?;
        writing(|| {
            writer.write(&batch)?;
            if group_rows.is_none() && writer.memory_size() > ROW_GROUP_BYTES {
                writer.flush()?;
            }
            Ok(())
        })?;
    }
    writing(|| Ok(writer.close().map(drop)?))
}

fn writing<T>(work: impl FnOnce() -> Result<T, Cause>) -> Result<T> {
    guarded(work).or_fail(|| "cannot write the Parquet file".into())
}

fn declared(layout: &Layout, name: &str, nullable: bool) -> parquet::errors::Result<Arc<Type>> {
    let repetition = if nullable { Repetition::OPTIONAL } else { Repetition::REQUIRED };
    let group = |name, repetition, logical, fields| {
        let group = Type::group_type_builder(name).with_repetition(repetition);
        group.with_logical_type(logical).with_fields(fields).build().map(Arc::new)
    };
    match layout {
        Layout::Leaf(leaf) => {
            leaf.parquet.clone().ok_or(ParquetError::NYI(name.into()))?.named(name, repetition).map(Arc::new)
        }
        Layout::List(element) => {
            let list = group("list", Repetition::REPEATED, None, vec![declared(element, "element", true)?])?;
            group(name, repetition, Some(LogicalType::List), vec![list])
        }
        Layout::Map(pair) => {
            let pair = vec![declared(&pair[0], "key", false)?, declared(&pair[1], "value", true)?];
            group(name, repetition, Some(LogicalType::Map), vec![group("key_value", Repetition::REPEATED, None, pair)?])
        }
        Layout::Struct(members) => group(
            name,
            repetition,
            None,
            members.iter().map(|(name, own)| declared(own, name, true)).collect::<Result<_, _>>()?,
        ),
    }
}

impl Primitive {
    fn named(self, name: &str, repetition: Repetition) -> parquet::errors::Result<Type> {
        let mut leaf =
            Type::primitive_type_builder(name, self.physical).with_repetition(repetition).with_length(self.length);
        if let Some(LogicalType::Decimal(decimal)) = &self.logical {
            leaf = leaf.with_precision(decimal.precision).with_scale(decimal.scale);
        }
        leaf.with_logical_type(self.logical).build()
    }
}

/// A type in the file, if that reads back as the one which was planned.
fn leaf(reading: &Reading) -> Option<Leaf> {
    let native = reading.native.as_deref()?;
    let domain = &reading.domain;
    let bits = domain.bits.unwrap_or(64);
    let scale = domain.scale.unwrap_or(0);
    let precision = domain.digits.unwrap_or(0) + scale;
    let unit = match scale {
        ..=3 => TimeUnit::MILLIS,
        4..=6 => TimeUnit::MICROS,
        _ => TimeUnit::NANOS,
    };
    let integer = |is_long| if is_long { Physical::INT64 } else { Physical::INT32 };
    let fixed = Physical::FIXED_LEN_BYTE_ARRAY;
    let bytes = Physical::BYTE_ARRAY;
    let decimal = Some(LogicalType::decimal(scale, precision));
    let (physical, length, logical) = match domain.kind {
        Kind::Boolean => (Physical::BOOLEAN, -1, None),
        Kind::Integer => {
            let annotation = (domain.unsigned || bits < 32).then(|| LogicalType::integer(bits as i8, !domain.unsigned));
            (integer(bits > 32), -1, annotation)
        }
        Kind::Float => (if bits > 32 { Physical::DOUBLE } else { Physical::FLOAT }, -1, None),
        Kind::Decimal if native.starts_with("INT") => (integer(native.starts_with("INT64")), -1, decimal),
        // The fewest bytes that hold the digits and a sign.
        Kind::Decimal => (fixed, ((f64::from(precision) * 10f64.log2() + 1.0) / 8.0).ceil() as i32, decimal),
        Kind::Date => (Physical::INT32, -1, Some(LogicalType::Date)),
        Kind::Time => (integer(scale > 3), -1, Some(LogicalType::time(false, unit))),
        Kind::Timestamp => (Physical::INT64, -1, Some(LogicalType::timestamp(domain.zone != Zone::Local, unit))),
        Kind::Uuid => (fixed, 16, Some(LogicalType::Uuid)),
        Kind::Json => (bytes, -1, Some(LogicalType::Json)),
        Kind::Text => (bytes, -1, Some(if native == "ENUM" { LogicalType::Enum } else { LogicalType::String })),
        Kind::Binary if domain.fixed => (fixed, domain.length?.try_into().ok()?, None),
        Kind::Binary => (bytes, -1, (native == "BSON").then_some(LogicalType::Bson)),
        _ => return None,
    };
    let primitive = Primitive { physical, length, logical };
    let leaf = primitive.clone().named("", Repetition::OPTIONAL).ok()?;
    let Shape::Leaf(name, meaning) = parquet_types::leaf(&leaf) else { return None };
    let stored = carrier(&leaf, meaning);
    let own = Leaf {
        domain: domain.clone(),
        meaning,
        shown: stored.clone(),
        stored,
        metadata: Default::default(),
        parquet: Some(primitive),
    };
    (name.split('(').next() == native.split('(').next()).then_some(own)
}

/// The array that carries a leaf's stored values.
fn carrier(leaf: &Type, meaning: Meaning) -> DataType {
    match (leaf, leaf.get_physical_type()) {
        (_, Physical::BOOLEAN) => DataType::Boolean,
        (_, Physical::INT32) => DataType::Int32,
        (_, Physical::INT64) => DataType::Int64,
        (_, Physical::FLOAT) => DataType::Float32,
        (_, Physical::DOUBLE) => DataType::Float64,
        (Type::PrimitiveType { type_length, .. }, Physical::FIXED_LEN_BYTE_ARRAY) => {
            DataType::FixedSizeBinary(*type_length)
        }
        _ if matches!(meaning, Meaning::Text | Meaning::Json) => DataType::Utf8,
        _ => DataType::Binary,
    }
}
