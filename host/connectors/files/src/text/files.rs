use std::sync::mpsc::{self, SyncSender};
use std::{panic, thread};

use typehop_connector::{FileFormat, FileOptions};
use typehop_findings::Result;

use super::chunk::{Chunk, Chunks};
use super::survey::Survey;
use super::{csv_read, input, json_read};
use crate::part::Part;
use crate::{format, workbook};

/// A table of more parts does not keep temporary copies of them open.
const MOST_KEPT: usize = 16;

/// The files of one table, and how they are read.
pub struct TextFiles {
    pub parts: Vec<Part>,
    pub format: FileFormat,
    pub options: FileOptions,
}

impl TextFiles {
    /// Splits the files on another thread, while `take` works on their values.
    pub fn pass(&self, take: impl FnMut(&Chunk) -> Result<()>) -> Result<Survey> {
        self.pass_with(Survey::default(), take)
    }

    pub fn pass_with(&self, mut survey: Survey, mut take: impl FnMut(&Chunk) -> Result<()>) -> Result<Survey> {
        let (sender, receiver) = mpsc::sync_channel(2);
        thread::scope(|scope| {
            let splitter = scope.spawn(move || {
                (0..self.parts.len()).try_for_each(|index| self.split(index, &mut survey, &sender)).map(|()| survey)
            });
            let taken = receiver.into_iter().try_for_each(|chunk| take(&chunk));
            let survey = splitter.join().unwrap_or_else(|panic| panic::resume_unwind(panic));
            taken.and(survey)
        })
    }

    fn split(&self, index: usize, survey: &mut Survey, sender: &SyncSender<Chunk>) -> Result<()> {
        let (part, options, chunks) = (&self.parts[index], &self.options, &mut Chunks::new(index, sender));
        match self.format {
            FileFormat::Xlsx => workbook::split(part, options, survey, chunks)?,
            FileFormat::Jsonl | FileFormat::Json => json_read::split(part, (self.format, options), survey, chunks)?,
            _ => {
                let input = input::open(part, options)?;
                csv_read::split(input, &self.parts[0], format::delimiter(self.format), options, survey, chunks)?;
            }
        }
        if self.parts.len() > MOST_KEPT {
            part.blob.release();
        }
        chunks.send()
    }
}

/// Those of its first rows. The splitting stops there, since nobody takes them.
pub fn column_names(part: &Part, format: FileFormat, options: &FileOptions) -> Vec<String> {
    let (files, mut survey) =
        (TextFiles { parts: vec![part.clone()], format, options: options.clone() }, Survey::default());
    let (sender, _) = mpsc::sync_channel(0);
    _ = files.split(0, &mut survey, &sender);
    survey.names.into_iter().collect()
}
