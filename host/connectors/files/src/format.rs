//! What the formats are called: their extensions and their dialects.

use std::path::Path;

use typehop_connector::FileFormat;
use typehop_storage::without_compression;

/// By the extension, which `.gz` or `.zst` may follow.
pub fn of_path(path: &Path) -> Option<FileFormat> {
    match extension_of(path)?.as_str() {
        "csv" => Some(FileFormat::Csv),
        "tsv" | "tab" => Some(FileFormat::Tsv),
        "jsonl" | "ndjson" => Some(FileFormat::Jsonl),
        "json" => Some(FileFormat::Json),
        "parquet" | "parq" => Some(FileFormat::Parquet),
        "orc" => Some(FileFormat::Orc),
        "arrow" | "arrows" | "feather" | "ipc" => Some(FileFormat::Arrow),
        "xlsx" | "xlsm" => Some(FileFormat::Xlsx),
        _ => None,
    }
}

pub fn is_data(path: &Path) -> bool {
    of_path(path).is_some()
}

pub fn extension(format: FileFormat) -> &'static str {
    match format {
        FileFormat::Csv => "csv",
        FileFormat::Tsv => "tsv",
        FileFormat::Jsonl => "jsonl",
        FileFormat::Json => "json",
        FileFormat::Parquet => "parquet",
        FileFormat::Orc => "orc",
        FileFormat::Arrow => "arrow",
        FileFormat::Xlsx => "xlsx",
    }
}

/// The id of the dialect that has its types.
pub fn dialect(format: FileFormat) -> &'static str {
    match format {
        FileFormat::Csv | FileFormat::Tsv => "CSV",
        FileFormat::Jsonl | FileFormat::Json => "JSONL",
        FileFormat::Parquet => "PARQUET",
        FileFormat::Orc => "ORC",
        FileFormat::Arrow => "ARROW",
        FileFormat::Xlsx => "XLSX",
    }
}

pub fn delimiter(format: FileFormat) -> u8 {
    if format == FileFormat::Tsv { b'\t' } else { b',' }
}

pub fn is_columnar(format: FileFormat) -> bool {
    matches!(format, FileFormat::Parquet | FileFormat::Orc | FileFormat::Arrow)
}

pub fn is_json(format: FileFormat) -> bool {
    matches!(format, FileFormat::Jsonl | FileFormat::Json)
}

/// In lower case, and before any `.gz` or `.zst`.
pub fn extension_of(path: &Path) -> Option<String> {
    Some(without_compression(path).extension()?.to_string_lossy().to_ascii_lowercase())
}
