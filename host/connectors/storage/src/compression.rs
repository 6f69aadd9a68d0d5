//! gzip and Zstandard, and the limit that stops a bomb of either.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::rc::Rc;

use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;
use typehop_findings::{OrFail, Result};

const BUFFER_BYTES: usize = 64 << 10;
/// Up to this size anything is unpacked. Past it, only what was packed less tightly than real data ever is.
const ALWAYS_UNPACKED: u64 = 256 << 20;
const MOST_TIMES: u64 = 900;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    Gzip,
    Zstd,
}

impl Compression {
    pub fn of_name(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "gz" => Some(Self::Gzip),
            "zst" => Some(Self::Zstd),
            _ => None,
        }
    }

    /// Gives `content` a writer that packs into `output`, or `output` itself.
    pub fn packing(
        compression: Option<Self>,
        output: &mut (dyn Write + Send),
        content: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>,
    ) -> Result<()> {
        let failed = || "cannot write the file".to_owned();
        match compression {
            None => content(output),
            Some(Self::Gzip) => {
                let mut packed = GzEncoder::new(output, flate2::Compression::default());
                content(&mut packed).and_then(|()| packed.finish().map(drop).or_fail(failed))
            }
            Some(Self::Zstd) => {
                let mut packed = zstd::Encoder::new(output, 0).or_fail(failed)?;
                packed.include_checksum(true).or_fail(failed)?;
                content(&mut packed).and_then(|()| packed.finish().map(drop).or_fail(failed))
            }
        }
    }
}

/// The file's name, less any `.gz` or `.zst`.
pub fn without_compression(path: &Path) -> &Path {
    match path.file_stem() {
        Some(stem) if Compression::of_name(path).is_some() => Path::new(stem),
        _ => path,
    }
}

/// Its first bytes say whether it is compressed, since stdin has no name.
pub(crate) fn unpacked(file: impl Read + 'static) -> io::Result<Box<dyn BufRead>> {
    let packed = Rc::new(Cell::new(0));
    let mut file = BufReader::with_capacity(BUFFER_BYTES, Counted(file, packed.clone()));
    let inner: Box<dyn Read> = match file.fill_buf()? {
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(file)),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Box::new(zstd::Decoder::with_buffer(file)?),
        _ => return Ok(Box::new(file)),
    };
    Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, Bounded::new(inner, move || packed.get()))))
}

struct Counted<R>(R, Rc<Cell<u64>>);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&length| self.1.set(self.1.get() + length as u64))
    }
}

/// Fails once it has given far more than `packed` says that it took.
pub(crate) struct Bounded<R, P> {
    inner: R,
    packed: P,
    given: u64,
}

impl<R: Read, P: Fn() -> u64> Bounded<R, P> {
    pub fn new(inner: R, packed: P) -> Self {
        Self { inner, packed, given: 0 }
    }
}

impl<R: Read, P: Fn() -> u64> Read for Bounded<R, P> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        self.given += length as u64;
        check_growth(self.given, (self.packed)()).map(|()| length)
    }
}

pub(crate) fn check_growth(unpacked: u64, packed: u64) -> io::Result<()> {
    if unpacked > ALWAYS_UNPACKED && unpacked / MOST_TIMES > packed {
        let reason = format!("it unpacks to more than the limit of {MOST_TIMES} times its size; unpack it yourself");
        return Err(io::Error::other(reason));
    }
    Ok(())
}
