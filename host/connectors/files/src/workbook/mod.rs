//! Excel's workbooks. A sheet is a table, whose types are inferred as a text file's are.

mod read;
mod write;

pub use read::{sheets_with_cells, split};
pub use write::{Book, screen, sheet_name};

/// A workbook that defines this name means its rows without values as rows of NULLs.
const KEEPS_BLANK_ROWS: &str = "typehop_blank_rows";
/// The number that a sheet shows as 1970-01-01.
const DAY_OF_1970: i64 = 25_569;
/// Excel takes 1900 for a leap year, so the days before this one count from another start.
const FALSE_LEAP_DAY: i64 = 60;
const MILLIS_A_DAY: i64 = 86_400_000;
