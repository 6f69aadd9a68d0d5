use typehop_connector::{FileFormat, FileOptions, Inference, Role};
use typehop_findings::{Error, Result};

use crate::format;
use crate::shelf::Shelf;

/// Refuses an option that would have no effect, since whoever gave it expects one.
pub fn refuse_unused(options: &FileOptions, format: FileFormat, role: Role, shelf: &Shelf) -> Result<()> {
    let is_partition = |name: &String| shelf.values().any(|parts| parts[0].partition_columns().any(|own| own == name));
    let is_book = format == FileFormat::Xlsx;
    let is_text = !format::is_columnar(format);
    let is_csv = matches!(format, FileFormat::Csv | FileFormat::Tsv);
    // In JSON a string stays a string, unless it is to be read as something else.
    let reads_spellings = is_csv || (is_text && !options.read_as.is_empty());
    let uses = [
        ("⟨option:infer⟩", options.infer != Inference::All, is_text),
        ("⟨option:read-as⟩", !options.read_as.iter().all(|(column, _)| is_partition(column)), is_text),
        ("⟨option:encoding⟩", options.encoding.is_some(), is_text && !is_book),
        ("⟨option:skip-lines⟩", options.skip_lines.is_some(), is_text),
        ("⟨option:decimal⟩", options.numbers.is_some(), reads_spellings),
        ("⟨option:date-order⟩", options.dates.is_some(), reads_spellings),
        (
            if role == Role::Source { "⟨option:delimiter⟩" } else { "⟨option:target-delimiter⟩" },
            options.delimiter.is_some(),
            is_csv,
        ),
        ("⟨option:no-quotes⟩", options.no_quotes, is_csv),
        (
            if role == Role::Source { "⟨option:no-header⟩" } else { "⟨option:target-no-header⟩" },
            options.no_header,
            is_csv || is_book && role == Role::Source,
        ),
        (
            if role == Role::Source { "⟨option:null⟩" } else { "⟨option:target-null⟩" },
            !options.nulls.is_empty(),
            is_csv || is_book && role == Role::Source,
        ),
        ("⟨option:blank-rows⟩", options.keep_blank_rows.is_some(), is_csv || is_book),
        ("⟨option:null-in⟩", !options.nulls_in.is_empty(), is_csv),
        ("⟨option:date-format⟩", !options.date_formats.is_empty(), is_csv),
        ("⟨option:money⟩", !options.money.is_empty(), is_csv),
        ("⟨option:backslashes⟩", options.backslashes, is_csv),
        ("⟨option:excel⟩", options.excel, is_csv),
        ("⟨option:json-key⟩", options.json_key.is_some(), format::is_json(format)),
        ("⟨option:codec⟩", options.codec.is_some(), format == FileFormat::Parquet),
        ("⟨option:row-group-rows⟩", options.row_group_rows.is_some(), format == FileFormat::Parquet),
        ("⟨option:binary-as-text⟩", options.binary_as_text, format == FileFormat::Parquet),
    ];
    let Some((option, ..)) = uses.into_iter().find(|&(_, is_given, applies)| is_given && !applies) else {
        return Ok(());
    };
    let way_out = match option {
        "⟨option:infer⟩" | "⟨option:read-as⟩" => {
            "the file declares its types; choose the target's with `⟨option:column-type⟩`"
        }
        "⟨option:decimal⟩" | "⟨option:date-order⟩" if is_text => {
            "name the columns that it is for with `⟨option:read-as⟩`"
        }
        _ => "leave it out",
    };
    Err(Error::usage(format!("{option} does not apply to {} files", format::dialect(format))).hint(way_out))
}
