use std::fs::File;
use std::io::{self, BufReader};
use std::sync::Arc;

use arrow_schema::{DataType as Arrow, Field, Schema, SchemaRef};
use bytes::Bytes;
use orc_rust::array_decoder::NaiveStripeDecoder;
use orc_rust::projection::ProjectionMask;
use orc_rust::proto::{CalendarKind, Footer};
use orc_rust::reader::ChunkReader;
use orc_rust::reader::metadata::FileMetadata;
use orc_rust::schema::{DataType, NamedColumn, RootDataType};
use orc_rust::statistics::TypeStatistics;
use orc_rust::stripe::Stripe;
use typehop_connector::FileOptions;
use typehop_plugin::Zone;

use super::calendar::Calendar;
use super::file::{Cause, ColumnarFile, StoredBatches, rows_per_batch};
use super::meaning::Meaning;
use super::orc_footers::{Tail, inflated};
use super::orc_timestamps::{NANOS, Timestamps, as_seconds};
use super::shape::{Member, Shape};

pub struct OrcFile {
    file: Bounded,
    metadata: FileMetadata,
    footer: Footer,
    block_bytes: u64,
    members: Vec<Member>,
}

impl ColumnarFile for OrcFile {
    const FORMAT: &str = "ORC";

    fn open(blob: &typehop_storage::Blob, _options: &FileOptions) -> Result<Self, Cause> {
        let mut file = Bounded(blob.file()?);
        let Tail { metadata, footer, block_bytes } = Tail::read(&mut file)?;
        let version = metadata.file_format_version();
        // The draft of ORC 2 encodes decimals differently, and would be misread.
        if !["", "0.11", "0.12"].contains(&version) {
            return Err(format!("its format has version {version}, and only 0.11 and 0.12 are supported").into());
        }
        let members = metadata.root_data_type().children().iter().map(|column| member(column, 0)).collect();
        Ok(Self { file, metadata, footer, block_bytes, members })
    }

    fn members(&self) -> &[Member] {
        &self.members
    }

    fn row_count(&self) -> u64 {
        self.metadata.number_of_rows()
    }

    fn batches(self, positions: &[usize]) -> Result<StoredBatches, Cause> {
        let batch_rows = rows_per_batch(self.row_count().max(1), self.decoded_bytes());
        let is_java = self.is_java();
        let Self { mut file, metadata, footer: Footer { types, .. }, block_bytes, .. } = self;
        let root = metadata.root_data_type();
        let stripes = metadata.stripe_metadatas().len();
        let numbers = positions.iter().map(|&position| root.children()[position].data_type().column_index());
        let wanted = ProjectionMask::roots(root, numbers);
        let completed = schema(&root.project(&wanted));
        let stored = as_seconds(&types)?.project(&wanted);
        let batches_of = move |index: usize| -> Result<StoredBatches, Cause> {
            let listed = &metadata.stripe_metadatas()[index];
            inflated(file.get_bytes(listed.footer_offset(), listed.footer_length())?, &metadata, block_bytes)?;
            let stripe = Stripe::new(&mut file, &metadata, &stored, listed)?;
            let mut timestamps = Timestamps::new(&stripe, is_java, &types, completed.clone());
            let decoder = NaiveStripeDecoder::new(stripe, schema(&stored), batch_rows)?;
            Ok(Box::new(decoder.map(move |batch| timestamps.complete(&batch?))))
        };
        let by_stripe = (0..stripes).map(batches_of);
        Ok(Box::new(by_stripe.flat_map(|batches| batches.unwrap_or_else(|cause| Box::new([Err(cause)].into_iter())))))
    }

    /// Java's writer counted by the Julian calendar before it began to say.
    fn calendar(&self) -> Calendar {
        let is_julian = match self.footer.calendar() {
            CalendarKind::UnknownCalendar => self.is_java(),
            calendar => calendar == CalendarKind::JulianGregorian,
        };
        Calendar { dates: is_julian, local_times: is_julian, instants: is_julian, ..Calendar::default() }
    }
}

impl OrcFile {
    fn is_java(&self) -> bool {
        self.footer.writer() == 0
    }

    /// The length of all strings if the writer recorded it, and at least the stored size.
    fn decoded_bytes(&self) -> u64 {
        let metadata = &self.metadata;
        let strings = metadata.column_file_statistics().iter().map(|column| match column.type_statistics() {
            Some(TypeStatistics::String { sum, .. } | TypeStatistics::Binary { sum }) => sum.unsigned_abs(),
            _ => 0,
        });
        let stored = metadata.stripe_metadatas().iter().map(|stripe| stripe.data_length());
        strings.chain(stored).fold(0, u64::saturating_add)
    }
}

fn member(column: &NamedColumn, depth: usize) -> Member {
    Member { name: column.name().into(), shape: shape(column.data_type(), depth), nullable: true }
}

fn shape(declared: &DataType, depth: usize) -> Shape {
    let inner = |declared| Box::new(shape(declared, depth + 1));
    let timestamp = |native, zone| Shape::leaf(native, Meaning::Timestamp { tick: 1, zone });
    match declared {
        _ if depth > Shape::DEEPEST => Shape::TOO_DEEP,
        DataType::Boolean { .. } => Shape::leaf("BOOLEAN", Meaning::Plain),
        DataType::Byte { .. } => Shape::leaf("TINYINT", Meaning::Plain),
        DataType::Short { .. } => Shape::leaf("SMALLINT", Meaning::Plain),
        DataType::Int { .. } => Shape::leaf("INT", Meaning::Plain),
        DataType::Long { .. } => Shape::leaf("BIGINT", Meaning::Plain),
        DataType::Float { .. } => Shape::leaf("FLOAT", Meaning::Plain),
        DataType::Double { .. } => Shape::leaf("DOUBLE", Meaning::Plain),
        DataType::Binary { .. } => Shape::leaf("BINARY", Meaning::Plain),
        DataType::Varchar { max_length: length @ 1.., .. } => Shape::leaf(format!("VARCHAR({length})"), Meaning::Text),
        DataType::Char { max_length: length @ 1.., .. } => Shape::leaf(format!("CHAR({length})"), Meaning::Text),
        DataType::String { .. } | DataType::Varchar { .. } | DataType::Char { .. } => {
            Shape::leaf("STRING", Meaning::Text)
        }
        DataType::Decimal { precision: precision @ 1..=38, scale: scale @ ..=38, .. } => {
            Shape::leaf(format!("DECIMAL({precision},{scale})"), Meaning::Decimal { scale: *scale as u16 })
        }
        DataType::Decimal { .. } => {
            Shape::Unreadable("is a decimal with no precision, as Hive 0.11 and 0.12 wrote them")
        }
        DataType::Date { .. } => Shape::leaf("DATE", Meaning::Date),
        DataType::Timestamp { .. } => timestamp("TIMESTAMP", Zone::Local),
        DataType::TimestampWithLocalTimezone { .. } => timestamp("TIMESTAMP WITH LOCAL TIME ZONE", Zone::Instant),
        DataType::List { child, .. } => Shape::List(inner(child)),
        DataType::Map { key, value, .. } => Shape::Map(inner(key), inner(value)),
        DataType::Struct { children, .. } => {
            Shape::Struct(children.iter().map(|child| member(child, depth + 1)).collect())
        }
        DataType::Union { .. } => Shape::Unreadable("holds a union, which has no single type to convert"),
    }
}

/// What to decode to.
fn schema(root: &RootDataType) -> SchemaRef {
    Arc::new(Schema::new(Vec::from_iter(root.children().iter().map(|column| field(column.name(), column.data_type())))))
}

fn field(name: &str, declared: &DataType) -> Field {
    let decoded = match declared {
        DataType::Timestamp { .. } | DataType::TimestampWithLocalTimezone { .. } => NANOS,
        DataType::List { child, .. } => Arrow::List(Arc::new(field("item", child))),
        DataType::Map { key, value, .. } => {
            let pair = vec![field("keys", key).with_nullable(false), field("values", value)];
            Arrow::Map(Arc::new(Field::new_struct("entries", pair, false)), false)
        }
        DataType::Struct { children, .. } => {
            Arrow::Struct(children.iter().map(|child| field(child.name(), child.data_type())).collect())
        }
        other => other.to_arrow_data_type(),
    };
    Field::new(name, decoded, true)
}

/// The library allocates whatever length a damaged file claims, which would end the process.
struct Bounded(File);

impl ChunkReader for Bounded {
    type T = BufReader<File>;

    fn len(&self) -> u64 {
        self.0.len()
    }

    fn get_read(&self, offset: u64) -> io::Result<Self::T> {
        self.0.get_read(offset)
    }

    fn get_bytes(&self, offset: u64, length: u64) -> io::Result<Bytes> {
        if offset.saturating_add(length) > self.len() {
            return Err(io::Error::other("it points past its own end"));
        }
        self.0.get_bytes(offset, length)
    }
}
