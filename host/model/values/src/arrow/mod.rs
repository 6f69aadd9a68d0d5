//! Values in Arrow's own types, as other programs give and take them.

mod read;
mod write;

use arrow_schema::TimeUnit;
pub use read::ArrowCells;
pub use write::{arrow_array, arrow_type};

/// The nanoseconds in one unit.
fn tick(unit: TimeUnit) -> i64 {
    match unit {
        TimeUnit::Second => 1_000_000_000,
        TimeUnit::Millisecond => 1_000_000,
        TimeUnit::Microsecond => 1000,
        TimeUnit::Nanosecond => 1,
    }
}
