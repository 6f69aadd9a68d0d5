//! What a reader of either format gives.

use arrow_array::RecordBatch;
use typehop_connector::FileOptions;

use super::calendar::Calendar;
use super::shape::Member;

/// What a library says when it fails.
pub type Cause = Box<dyn std::error::Error + Send + Sync>;
pub type StoredBatches = Box<dyn Iterator<Item = Result<RecordBatch, Cause>>>;

/// A file whose footer has been read.
pub trait ColumnarFile: Sized + 'static {
    const FORMAT: &str;

    fn open(blob: &typehop_storage::Blob, options: &FileOptions) -> Result<Self, Cause>;

    fn members(&self) -> &[Member];

    fn row_count(&self) -> u64;

    /// The members at these ascending positions.
    fn batches(self, positions: &[usize]) -> Result<StoredBatches, Cause>;

    /// How its writer counted early days.
    fn calendar(&self) -> Calendar;
}

/// How many rows to decode at once, so that wide rows do not fill the memory.
pub fn rows_per_batch(rows: u64, bytes: u64) -> usize {
    const BATCH_BYTES: u64 = 1 << 20;
    (BATCH_BYTES.saturating_mul(rows) / bytes.max(1)).clamp(1, 4096) as usize
}
