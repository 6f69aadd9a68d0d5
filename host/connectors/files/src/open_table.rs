//! Checks that some files are one table, and hands them to their format's reader.

use typehop_connector::{FileFormat, FileOptions, Role};
use typehop_findings::{Code, Finding, Result};
use typehop_types::Mapper;

use crate::columnar::{ArrowFile, OrcFile, ParquetFile};
use crate::detect::format_of;
use crate::notes::Notes;
use crate::part::Part;
use crate::table::FileTable;
use crate::{columnar, format, text};

pub fn open_table(
    parts: Vec<Part>,
    format: FileFormat,
    options: &FileOptions,
    mapper: &Mapper,
    notes: &Notes,
) -> Result<Box<dyn FileTable>> {
    let first = &parts[0];
    for part in &parts[1..] {
        if options.format.is_none() && format_of(part)? != format_of(first)? {
            return Err(part.differs_from(first, "it has another format"));
        }
        if !part.partition_columns().eq(first.partition_columns()) {
            return Err(part.differs_from(first, "it is partitioned by other columns"));
        }
    }
    if parts.len() > 1 {
        let message =
            format!("{first} and the other files of its folder are read as one table ({} files)", parts.len());
        let finding = Finding::new(Code::FileLayout, message).object(first);
        notes.add(match first.partition.is_empty() {
            true => finding.option("files-are", "tables", "makes each a table"),
            false => finding,
        });
    }
    let file = first.clone();
    let mut options = options.clone();
    options.read_as.retain(|(column, _)| file.partition_columns().all(|partition| partition != column));
    let table = match format {
        FileFormat::Parquet => columnar::open::<ParquetFile>(parts, &options, notes),
        FileFormat::Orc => columnar::open::<OrcFile>(parts, &options, notes),
        FileFormat::Arrow => columnar::open::<ArrowFile>(parts, &options, notes),
        _ => text::open(parts, format, &options, mapper, notes),
    }?;
    // JSON has no header, so that is how a table without rows is written.
    let may_be_empty = format::is_json(format) && notes.role != Role::Source;
    if table.columns().is_empty() && !may_be_empty {
        let error = match format::is_columnar(format) {
            true => file.bad(format!("{file} has no columns")),
            false => file.fault(1, "the file is empty, so it has no columns"),
        };
        return Err(error.hint("export it again"));
    }
    Ok(table)
}

/// As far as its start shows them. What is wrong with a file is told when it is read.
pub fn column_names(part: &Part, format: FileFormat, options: &FileOptions) -> Vec<String> {
    match format {
        FileFormat::Parquet => columnar::column_names::<ParquetFile>(part, options),
        FileFormat::Orc => columnar::column_names::<OrcFile>(part, options),
        FileFormat::Arrow => columnar::column_names::<ArrowFile>(part, options),
        FileFormat::Xlsx => crate::workbook::sheets_with_cells(part)
            .unwrap_or_default()
            .into_iter()
            .flat_map(|sheet| {
                let names = text::column_names(&Part { sheet: Some(sheet.clone()), ..part.clone() }, format, options);
                names.into_iter().map(move |name| format!("{sheet}.{name}"))
            })
            .collect(),
        _ => text::column_names(part, format, options),
    }
}
