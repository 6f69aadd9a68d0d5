//! Bytes into text. They are UTF-8, unless a byte-order mark or the user says otherwise.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

/// A whole file. `None` if some bytes are not text.
pub fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, is_garbled) = decode_lossy(bytes);
    if is_garbled { None } else { Some(text) }
}

/// With U+FFFD for the bytes that are not text, and whether there were any.
pub fn decode_lossy(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, is_garbled) = encoding_rs::UTF_8.decode(bytes);
    (text, is_garbled)
}

/// A stream as UTF-8, and the encoding that it is read in: that of its byte-order mark, or else `assumed`.
///
/// Bad bytes are no error here. [`Encoding::text`] finds them, once the reader knows what line it is on.
pub fn decode_stream(mut bytes: impl BufRead, assumed: Encoding) -> io::Result<(impl Read, Encoding)> {
    let marked = encoding_rs::Encoding::for_bom(bytes.fill_buf()?);
    let encoding = marked.map_or(assumed, |(marked, _)| Encoding(marked));
    let foreign = if encoding == Encoding::UTF_8 { None } else { Some(encoding.0) };
    Ok((DecodeReaderBytesBuilder::new().encoding(foreign).utf8_passthru(true).strip_bom(true).build(bytes), encoding))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Encoding {
    pub const UTF_8: Self = Self(encoding_rs::UTF_8);

    /// By a label such as `windows-1252` or `latin1`.
    pub fn named(label: &str) -> Option<Self> {
        let label = label.to_ascii_lowercase();
        // As Python names them.
        let spellings =
            [label.clone(), label.trim_end_matches("-sig").replace('_', "-"), label.replace(['-', '_'], "")];
        spellings.iter().find_map(|label| encoding_rs::Encoding::for_label_no_replacement(label.as_bytes())).map(Self)
    }

    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// `None` if the bytes are not valid in it.
    #[inline]
    pub fn decode(self, bytes: &[u8]) -> Option<Cow<'_, str>> {
        self.0.decode_without_bom_handling_and_without_replacement(bytes)
    }

    /// A piece of what [`decode_stream`] gave. `None` if the bytes that it came from were not valid.
    #[inline]
    pub fn text(self, decoded: &[u8]) -> Option<&str> {
        let text = str::from_utf8(decoded).ok()?;
        // UTF-8 passes through as it is. Any other decoder puts U+FFFD for what it cannot read.
        if self != Self::UTF_8 && text.contains(char::REPLACEMENT_CHARACTER) { None } else { Some(text) }
    }
}
