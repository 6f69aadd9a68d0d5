//! CSV, TSV, JSON, and the cells of a sheet. A file is read twice: once to infer its types, and once for its values.

mod by_column;
mod chunk;
mod codes;
mod csv_layout;
mod csv_read;
mod csv_records;
mod csv_write;
mod escapes;
mod files;
mod infer;
mod input;
mod json_document;
mod json_read;
mod json_write;
mod judge;
mod limits;
mod load;
mod seen;
mod spelling;
mod survey;
mod table;
mod tally;
mod twins;

pub use chunk::{Chunks, Mark};
pub use csv_read::enter_names;
pub use csv_write::write_csv;
pub use files::column_names;
pub use infer::asked_domain;
pub use input::first_bytes;
pub use json_write::{write_json_array, write_jsonl};
pub use limits::{as_written_in_csv, as_written_in_jsonl, screen_csv, screen_jsonl};
pub use survey::Survey;
pub use table::open;
