//! Rows that were set aside, as JSON Lines.

use std::fs::{File, OpenOptions};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;

use serde_json::{Map, json};
use typehop_findings::{Code, Finding, OrFail, Result};
use typehop_values::Batch;

use super::lock::lock;
use super::options::RunOptions;
use crate::job::Job;
use crate::rejects_format::{FORMAT_VERSION, whole};
use crate::sieve::Rejection;

/// The user's file. It is only ever added to, and not made until a row needs it.
pub(super) struct Rejects<'a>(Mutex<&'a Path>);

impl<'a> Rejects<'a> {
    pub fn new(path: &'a Path) -> Self {
        Self(Mutex::new(path))
    }

    /// Adds whole lines or nothing, and gives where in the file they are.
    pub fn keep(&self, spool: PendingRejects) -> Result<Option<Range<u64>>> {
        let Some(spool) = spool.0 else { return Ok(None) };
        let path = lock(&self.0);
        let append = || {
            let mut spool = spool.into_inner()?;
            spool.rewind()?;
            let mut file = OpenOptions::new().create(true).append(true).open(*path)?;
            if !file.metadata()?.is_file() {
                return io::copy(&mut spool, &mut file).map(|_| None);
            }
            file.lock()?;
            let start = file.metadata()?.len();
            let mut write = || {
                if start > 0 && !ends_with_line(&path).unwrap_or(true) {
                    file.write_all(b"\n")?;
                }
                io::copy(&mut spool, &mut file)?;
                file.sync_data()
            };
            write().inspect_err(|_| _ = file.set_len(start))?;
            io::Result::Ok(Some(start..file.metadata()?.len()))
        };
        let kept = append().or_fail(|| format!("cannot write the rejected rows to {}", path.display()));
        kept.map_err(|error| error.hint("name another file with ⟨option:rejects⟩"))
    }

    /// Removes what `keep` added for tables that then failed, unless more has been added since.
    pub fn take_back(&self, added: Option<Range<u64>>) {
        let (Some(added), path) = (added, lock(&self.0)) else { return };
        let remove = || {
            let file = OpenOptions::new().write(true).open(*path)?;
            file.lock()?;
            if file.metadata()?.len() == added.end { file.set_len(added.start) } else { Ok(()) }
        };
        if let Err(error) = remove() {
            tracing::debug!("cannot take the rejected rows back: {error}");
        }
    }
}

/// `rejected` is the rows that the whole run has set aside, with this job's so far.
pub(super) fn check_rejects(job: &Job, rejected: u64, options: &RunOptions) -> Result<()> {
    match options.max_rejects {
        Some(most) if rejected > most => Err(too_many_rejects(most).table(&job.source.table.name).into()),
        _ => Ok(()),
    }
}

pub(crate) fn too_many_rejects(most: u64) -> Finding {
    Finding::new(Code::TooManyRejects, format!("more rows would be set aside than the {most} that are allowed"))
        .advice("mend those rows, or raise ⟨option:max-rejects⟩")
}

/// A run that was killed may have left half a line.
fn ends_with_line(path: &Path) -> io::Result<bool> {
    let mut file = File::open(path)?;
    let mut last = [0];
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last).map(|()| last == *b"\n")
}

/// The rejected rows of a table that may yet be rolled back.
#[derive(Default)]
pub(super) struct PendingRejects(Option<BufWriter<File>>);

impl PendingRejects {
    pub fn append(&mut self, other: Self) -> Result<()> {
        let (Some(own), Some(more)) = (&mut self.0, other.0.as_ref()) else {
            self.0 = self.0.take().or(other.0);
            return Ok(());
        };
        let mut file = more.get_ref();
        let copied = file.rewind().and_then(|()| io::copy(&mut file, own)).and_then(|_| own.write_all(more.buffer()));
        copied.or_fail(|| "cannot keep the rejected rows in a temporary file".into())
    }

    pub fn add(&mut self, job: &Job, batch: &Batch, row: usize, rejection: &Rejection) -> Result<()> {
        let sources = job.columns.iter().map(|pair| &pair.source).zip(&batch.columns);
        let values =
            sources.map(|(field, values)| (field.name.clone(), whole(values.cell(row), &field.reading.domain)));
        let line = json!({
            "version": FORMAT_VERSION,
            "table": job.source.table.name.to_string(),
            "row_number": rejection.row_number,
            "column": job.columns[rejection.column].source.name,
            "reason": rejection.reason,
            "row": values.collect::<Map<_, _>>(),
        });
        let mut write = || {
            let file = match &mut self.0 {
                Some(file) => file,
                none => none.insert(BufWriter::new(tempfile::tempfile()?)),
            };
            writeln!(file, "{line}")
        };
        write().or_fail(|| "cannot keep rejected rows in a temporary file".into())
    }
}
