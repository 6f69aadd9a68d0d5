//! From a file to its bytes as UTF-8.

use std::io::{self, BufRead, BufReader, Read};

use typehop_connector::{FileFormat, FileOptions};
use typehop_findings::{Error, Result};
use typehop_text::{Encoding, decode_stream};

use crate::part::Part;

pub const LONGEST_ROW: usize = 64 << 20;
const BUFFER_BYTES: usize = 64 * 1024;

pub struct Input<'a> {
    pub part: &'a Part,
    pub bytes: Box<dyn BufRead>,
    /// The number of the next line.
    pub line: u64,
    pub encoding: Encoding,
}

pub fn open<'a>(part: &'a Part, options: &FileOptions) -> Result<Input<'a>> {
    let assumed = options.encoding.as_deref().map_or(Ok(Encoding::UTF_8), named_encoding)?;
    let (decoded, encoding) =
        decode_stream(part.blob.content()?, assumed).map_err(|cause| unreadable(part, 1, cause))?;
    let mut bytes = BufReader::with_capacity(BUFFER_BYTES, decoded);
    let skipped = options.skip_lines.unwrap_or(0);
    for line in 1..=skipped {
        if bytes.skip_until(b'\n').map_err(|cause| unreadable(part, line, cause))? == 0 {
            return Err(Error::usage(format!("⟨option:skip-lines⟩: {part} has only {} lines", line - 1))
                .hint("give the number of lines above the header"));
        }
    }
    Ok(Input { part, bytes: Box::new(bytes), line: skipped + 1, encoding })
}

/// Enough to tell a format by.
pub fn first_bytes(part: &Part) -> Result<Vec<u8>> {
    let mut start = Vec::new();
    decode_stream(part.blob.content()?, Encoding::UTF_8)
        .and_then(|(decoded, _)| decoded.take(1024).read_to_end(&mut start))
        .map_err(|cause| unreadable(part, 1, cause))?;
    Ok(start)
}

fn named_encoding(label: &str) -> Result<Encoding> {
    Encoding::named(label).ok_or_else(|| {
        Error::usage(format!("⟨option:encoding⟩: `{label}` is not a known encoding"))
            .hint("use a name such as windows-1252, latin1, utf-16le, shift_jis or gbk")
    })
}

pub fn unreadable(part: &Part, line: u64, cause: io::Error) -> Error {
    part.fault(line, format_args!("cannot read on: {cause}"))
        .hint("if the file is cut short or damaged, fetch or export it again")
}

pub fn text<'a>(decoded: &'a [u8], encoding: Encoding, part: &Part, line: u64) -> Result<&'a str> {
    match encoding.text(decoded) {
        Some(text) => Ok(text),
        None if encoding == Encoding::UTF_8 => Err(not_utf8(part, line)),
        None => Err(part
            .fault(line, format_args!("the text is not valid {}", encoding.name()))
            .hint("check `⟨option:encoding⟩`; if the file is cut short or damaged, fetch or export it again")),
    }
}

pub fn too_long(part: &Part, line: u64) -> Error {
    part.fault(line, format_args!("the row is longer than the limit of {} MiB", LONGEST_ROW >> 20))
}

pub fn not_utf8(part: &Part, line: u64) -> Error {
    let real = crate::detect::of_first_bytes(&first_bytes(part).unwrap_or_default());
    if real == FileFormat::Xlsx || crate::format::is_columnar(real) {
        let real = crate::format::extension(real);
        return part
            .bad(format!("{part} is no text: it starts as a .{real} file does"))
            .hint(format!("rename it, or add `⟨option:source-format⟩ {real}`"));
    }
    let is_marked =
        part.blob.content().is_ok_and(|mut it| it.fill_buf().is_ok_and(|it| it.starts_with("\u{feff}".as_bytes())));
    if is_marked {
        return part
            .fault(line, "the text is not UTF-8, though the file starts with the byte-order mark that says so")
            .hint(
                "it mixes encodings: save it again in one, or remove its first three bytes and add `⟨option:encoding⟩`",
            );
    }
    part.fault(line, "the text is not UTF-8")
        .hint("name its encoding, such as `⟨option:encoding⟩ windows-1252` or `utf-16le`")
}
