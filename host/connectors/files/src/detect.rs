//! The format of a file whose name may not say.

use typehop_connector::FileFormat;
use typehop_findings::{Error, Result};

use crate::format::{extension_of, of_path};
use crate::part::Part;
use crate::text;

/// By its name, or else by its first bytes, as for stdin and Hive's part files.
pub fn format_of(part: &Part) -> Result<FileFormat> {
    match part.blob.name().and_then(of_path) {
        Some(format) => Ok(format),
        None => Ok(of_first_bytes(&text::first_bytes(part)?)),
    }
}

/// Whether a file of this name may be told by its content.
pub fn is_vague(path: &std::path::Path) -> bool {
    extension_of(path).is_none_or(|extension| ["txt", "dat", "zip"].contains(&extension.as_str()))
}

pub fn unknown_name(label: &str, end: &str) -> Error {
    let unknown = Error::usage(format!("the name {label} does not say what kind of {end} it is"));
    if [".xls", ".ods", ".xlsb"].iter().any(|old| label.to_ascii_lowercase().ends_with(old)) {
        return unknown.hint("of workbooks, only .xlsx is read and written: save it as that");
    }
    unknown
        .hint(
            "give a URL, @name, or a path that ends in .db, .csv, .tsv, .json, .jsonl, .xlsx, .parquet, .orc or .arrow",
        )
        .hint(format!("or name a file's format with `⟨option:{end}-format⟩`"))
}

pub fn of_first_bytes(start: &[u8]) -> FileFormat {
    // A header may begin with the same letters as a binary format.
    let is_binary = start.iter().any(|&byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    let json = start.trim_ascii_start();
    match start {
        [b'P', b'A', b'R', b'1', ..] if is_binary => FileFormat::Parquet,
        [b'O', b'R', b'C', ..] if is_binary => FileFormat::Orc,
        [b'A', b'R', b'R', b'O', b'W', b'1', 0, 0, ..] | [0xff, 0xff, 0xff, 0xff, ..] => FileFormat::Arrow,
        [b'P', b'K', 3, 4, ..] => FileFormat::Xlsx,
        _ if json.strip_prefix(b"[").unwrap_or(json).trim_ascii_start().starts_with(b"{") => FileFormat::Jsonl,
        _ => FileFormat::Csv,
    }
}
