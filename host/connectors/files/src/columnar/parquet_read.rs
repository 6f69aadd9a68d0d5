use std::sync::Arc;

use arrow_schema::{DataType, Field, Fields, TimeUnit};
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::arrow::{ProjectionMask, parquet_to_arrow_schema};
use parquet::basic::Type as Physical;
use parquet::file::metadata::{
    FileMetaData, ParquetMetaData, ParquetMetaDataOptions, ParquetMetaDataReader, ParquetStatisticsPolicy,
    RowGroupMetaData,
};
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};
use typehop_connector::FileOptions;

use super::calendar::Calendar;
use super::file::{Cause, ColumnarFile, StoredBatches, rows_per_batch};
use super::guard::guarded;
use super::meaning::Meaning;
use super::parquet_types;
use super::ranges::Stored;
use super::shape::{Member, Shape};

pub struct ParquetFile {
    file: Stored,
    metadata: ArrowReaderMetadata,
    members: Vec<Member>,
}

impl ColumnarFile for ParquetFile {
    const FORMAT: &str = "Parquet";

    fn open(blob: &typehop_storage::Blob, options: &FileOptions) -> Result<Self, Cause> {
        let file = Stored::of(blob)?;
        let skip = ParquetStatisticsPolicy::SkipAll;
        let no_statistics = ParquetMetaDataOptions::new().with_column_stats_policy(skip.clone());
        let footer = ParquetMetaDataReader::new().with_metadata_options(Some(no_statistics)).parse_and_finish(&file)?;
        let declared = footer.file_metadata().schema_descr();
        let reader_options = ArrowReaderOptions::new()
            .with_skip_arrow_metadata(true)
            .with_column_stats_policy(skip)
            .with_parquet_schema(Arc::new(SchemaDescriptor::new(as_stored(declared.root_schema())?)));
        let metadata = with_count_of_rows(ArrowReaderMetadata::load(&file, reader_options.clone())?, reader_options)?;

        let mut leaves = declared.columns().iter().map(|column| match parquet_types::leaf(column.self_type()) {
            Shape::Leaf(native, _) if options.binary_as_text && native == "BYTE_ARRAY" => {
                Shape::leaf("STRING", Meaning::Text)
            }
            leaf => leaf,
        });
        let mut members: Vec<Member> =
            metadata.schema().fields().iter().map(|field| member(field, &mut leaves, 0)).collect();
        if members.len() != declared.root_schema().get_fields().len() {
            return Err("one of its columns is a group with no fields".into());
        }
        // Only durations need Arrow's schema, and the library panics on some, such as one with polars' Int128.
        let pairs = footer.file_metadata().key_value_metadata();
        if let Ok(schema) = guarded(|| Ok(parquet_to_arrow_schema(declared, pairs)?)) {
            mark_members(&mut members, schema.fields());
        }
        Ok(Self { file, metadata, members })
    }

    fn members(&self) -> &[Member] {
        &self.members
    }

    fn row_count(&self) -> u64 {
        let groups = self.metadata.metadata().row_groups().iter();
        groups.fold(0, |rows, group| rows.saturating_add(group.num_rows().unsigned_abs()))
    }

    fn batches(self, positions: &[usize]) -> Result<StoredBatches, Cause> {
        let groups = self.metadata.metadata().row_groups().iter().filter(|group| group.num_rows() > 0);
        let batch_rows =
            groups.map(|group| rows_per_batch(group.num_rows().unsigned_abs(), decoded_bytes(group))).min();
        let wanted = ProjectionMask::roots(self.metadata.parquet_schema(), positions.iter().copied());
        self.file.follow(self.metadata.metadata());
        let mut builder = ParquetRecordBatchReaderBuilder::new_with_metadata(self.file, self.metadata);
        if let Some(rows) = batch_rows {
            builder = builder.with_batch_size(rows);
        }
        Ok(Box::new(builder.with_projection(wanted).build()?.map(|batch| Ok(batch?))))
    }

    /// Spark used the Julian calendar before version 3, or 3.1 for INT96, and does in its legacy modes. Hive says
    /// whether it does.
    fn calendar(&self) -> Calendar {
        let pairs = self.metadata.metadata().file_metadata().key_value_metadata();
        let value = |key| Some(pairs?.iter().find(|pair| pair.key == key)?.value.as_deref().unwrap_or_default());
        let is_spark_of = |starts: &[&str]| match value("org.apache.spark.version") {
            Some(version) => starts.iter().any(|start| version.starts_with(start)),
            None => value("org.apache.spark.sql.parquet.row.metadata").is_some(),
        };
        let instants = is_spark_of(&["2."]) || value("org.apache.spark.legacyDateTime").is_some();
        let is_old_hive = value("writer.date.proleptic") == Some("false");
        Calendar {
            dates: instants || is_old_hive,
            local_times: false,
            instants,
            int96: is_spark_of(&["2.", "3.0."]) || value("org.apache.spark.legacyINT96").is_some() || is_old_hive,
            zone: value("org.apache.spark.timeZone").and_then(|zone| zone.parse().ok()),
        }
    }
}

/// The library reads no more rows than the footer counts, and some writers leave that at 0.
fn with_count_of_rows(loaded: ArrowReaderMetadata, options: ArrowReaderOptions) -> Result<ArrowReaderMetadata, Cause> {
    let (file, groups) = (loaded.metadata().file_metadata(), loaded.metadata().row_groups());
    if file.num_rows() > 0 {
        return Ok(loaded);
    }
    let rows = groups.iter().fold(0i64, |rows, group| rows.saturating_add(group.num_rows()));
    let (writer, pairs) = (file.created_by().map(String::from), file.key_value_metadata().cloned());
    let counted = FileMetaData::new(file.version(), rows, writer, pairs, file.schema_descr_ptr(), None);
    Ok(ArrowReaderMetadata::try_new(Arc::new(ParquetMetaData::new(counted, groups.into())), options)?)
}

/// A dictionary hides the size of repeated strings, unless the writer recorded it.
fn decoded_bytes(group: &RowGroupMetaData) -> u64 {
    let chunks = group.columns().iter();
    let sizes = chunks.map(|chunk| chunk.uncompressed_size().max(chunk.unencoded_byte_array_data_bytes().unwrap_or(0)));
    sizes.fold(0, |total, size| total.saturating_add(size.unsigned_abs()))
}

/// The schema without the annotations of its leaves, so that the library hands over what is stored. Its own
/// conversions lose data: an INT96 after 2262 wraps around, and an INTERVAL drops its months.
fn as_stored(field: &Type) -> parquet::errors::Result<TypePtr> {
    let info = field.get_basic_info();
    Ok(Arc::new(match field {
        Type::GroupType { fields, .. } => Type::GroupType {
            basic_info: info.clone(),
            fields: fields.iter().map(|field| as_stored(field)).collect::<Result<_, _>>()?,
        },
        Type::PrimitiveType { physical_type, type_length, .. } => {
            // INT96 is encoded exactly as twelve fixed bytes are.
            let (physical, length) = match physical_type {
                Physical::INT96 => (Physical::FIXED_LEN_BYTE_ARRAY, 12),
                other => (*other, *type_length),
            };
            let stored = Type::primitive_type_builder(info.name(), physical);
            stored.with_repetition(info.repetition()).with_length(length).build()?
        }
    }))
}

/// The library has resolved the many ways to write a list; its leaves come in the file's order.
fn member(field: &Field, leaves: &mut dyn Iterator<Item = Shape>, depth: usize) -> Member {
    let mut inner = |field: &Field| member(field, leaves, depth + 1);
    let shape = match field.data_type() {
        DataType::List(element) => Shape::List(Box::new(inner(element).shape)),
        DataType::Struct(fields) => Shape::Struct(fields.iter().map(|field| inner(field)).collect()),
        DataType::Map(entries, _) => match inner(entries).shape {
            Shape::Struct(pair) if pair.len() == 2 => {
                Shape::Map(Box::new(pair[0].shape.clone()), Box::new(pair[1].shape.clone()))
            }
            _ => Shape::Unreadable("is a map without keys and values"),
        },
        _ => leaves.next().unwrap_or(Shape::Unreadable("has no values stored")),
    };
    let shape = if depth > Shape::DEEPEST { Shape::TOO_DEEP } else { shape };
    Member { name: field.name().clone(), shape, nullable: field.is_nullable() }
}

fn mark_members(members: &mut [Member], fields: &Fields) {
    members.iter_mut().zip(fields).for_each(|(member, field)| mark_durations(&mut member.shape, field.data_type()));
}

/// Parquet has no duration. Arrow's writers store a count, and give its unit in a schema of their own.
fn mark_durations(shape: &mut Shape, arrow: &DataType) {
    match (shape, arrow) {
        (shape, DataType::Dictionary(_, values)) => mark_durations(shape, values),
        (Shape::List(element), DataType::List(item) | DataType::LargeList(item) | DataType::FixedSizeList(item, _)) => {
            mark_durations(element, item.data_type());
        }
        (Shape::Struct(members), DataType::Struct(fields)) => mark_members(members, fields),
        (Shape::Map(key, value), DataType::Map(entries, _)) => {
            if let DataType::Struct(pair) = entries.data_type() {
                [key, value].into_iter().zip(pair).for_each(|(shape, field)| mark_durations(shape, field.data_type()));
            }
        }
        (leaf @ Shape::Leaf(..), DataType::Duration(unit)) => {
            let digits = match unit {
                TimeUnit::Second => 0,
                TimeUnit::Millisecond => 3,
                TimeUnit::Microsecond => 6,
                TimeUnit::Nanosecond => 9,
            };
            *leaf = Shape::leaf(format!("DURATION({digits})"), Meaning::Duration { tick: 10i64.pow(9 - digits) });
        }
        _ => {}
    }
}
