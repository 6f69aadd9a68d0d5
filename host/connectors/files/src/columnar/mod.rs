//! Parquet, ORC and Arrow. Their libraries move stored values; what those mean is decided here, the same way for all.

mod arrays;
mod arrow_read;
mod arrow_write;
mod calendar;
mod file;
mod guard;
mod layout;
mod meaning;
mod nesting;
mod orc_footers;
mod orc_nanos;
mod orc_read;
mod orc_statistics;
mod orc_streams;
mod orc_timestamps;
mod orc_write;
mod parquet_read;
mod parquet_types;
mod parquet_write;
mod ranges;
mod shape;
mod table;
mod view;

pub use arrow_read::ArrowFile;
pub use arrow_write::{screen_arrow, write_arrow};
pub use guard::panic_will_be_caught;
pub use orc_read::OrcFile;
pub use orc_write::{screen_orc, write_orc};
pub use parquet_read::ParquetFile;
pub use parquet_write::{screen_parquet, write_parquet};
pub use table::{column_names, open};
