//! ZIP archives, which workbooks are too.

use std::fs::File;
use std::io::{self, BufReader, Write};

use typehop_findings::{Code, Error, Finding, Result};
use zip::ZipArchive;

use crate::blob::Blob;
use crate::compression::{Bounded, check_growth};

const MOST_MEMBERS: usize = 100_000;

type Archive = ZipArchive<BufReader<File>>;

fn open(archive: &Blob) -> Result<Archive> {
    let file = archive.file()?;
    let size = file.metadata().map_or(0, |file| file.len());
    let opened = ZipArchive::new(BufReader::new(file)).map_err(|cause| unreadable(archive, cause))?;
    if opened.len() > MOST_MEMBERS {
        return Err(unreadable(archive, format_args!("it has more files than the limit of {MOST_MEMBERS}")));
    }
    let claimed = opened.decompressed_size().unwrap_or(0).try_into().unwrap_or(u64::MAX);
    check_growth(claimed, size).map_err(|cause| unreadable(archive, cause))?;
    Ok(opened)
}

fn unreadable(archive: &Blob, cause: impl std::fmt::Display) -> Error {
    let message = format!("cannot read {archive}: {cause}");
    Error::failed(&message)
        .with_finding(Finding::new(Code::BadFile, message).object(archive))
        .hint("if the file is cut short or damaged, fetch or export it again")
}

/// Each file, with its path in the archive. No such path is ever written to.
pub fn members_of(archive: &Blob) -> Result<Vec<(String, Blob)>> {
    let mut opened = open(archive)?;
    let mut members = Vec::new();
    for index in 0..opened.len() {
        let member = opened.by_index_raw(index).map_err(|cause| unreadable(archive, cause))?;
        let name = member.name().map_err(|cause| unreadable(archive, cause))?.into_owned();
        if member.is_file() {
            members.push((name.clone(), Blob::member(archive, index, name)));
        }
    }
    Ok(members)
}

pub(crate) fn extract(archive: &Blob, index: usize, into: &mut dyn Write) -> Result<()> {
    copy_member(&mut open(archive)?, index, into).map(drop).map_err(|cause| unreadable(archive, cause))
}

/// For an archive that a library unpacks without limits. `most_bytes` gives the limit for each path.
pub fn check_archive(archive: &Blob, most_bytes: impl Fn(&str) -> u64) -> Result<()> {
    let mut opened = open(archive)?;
    for index in 0..opened.len() {
        let name = opened.by_index_raw(index).and_then(|member| Ok(member.name()?.into_owned())).unwrap_or_default();
        let size = copy_member(&mut opened, index, &mut io::sink()).map_err(|cause| unreadable(archive, cause))?;
        if size > most_bytes(&name) {
            let most = most_bytes(&name) >> 20;
            return Err(unreadable(archive, format_args!("its {name} is larger than the limit of {most} MiB")));
        }
    }
    Ok(())
}

fn copy_member(archive: &mut Archive, index: usize, into: &mut dyn Write) -> io::Result<u64> {
    let member = archive.by_index(index)?;
    let packed = member.compressed_size();
    io::copy(&mut Bounded::new(member, || packed), into)
}
