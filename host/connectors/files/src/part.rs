//! One of the files that make up a table.

use std::fmt::{self, Display};

use typehop_findings::{Code, Error, Finding};
use typehop_storage::Blob;

#[derive(Clone)]
pub struct Part {
    pub blob: Blob,
    /// The column and the value of each folder such as `year=2024` that it is in.
    pub partition: Vec<(String, Option<String>)>,
    /// Of a workbook.
    pub sheet: Option<String>,
}

impl Part {
    pub fn new(blob: Blob) -> Self {
        Self { blob, partition: Vec::new(), sheet: None }
    }

    pub fn partition_columns(&self) -> impl Iterator<Item = &str> {
        self.partition.iter().map(|(column, _)| column.as_str())
    }

    /// An error about the file's content. The message names the file.
    pub fn bad(&self, message: String) -> Error {
        Error::failed(&message).with_finding(Finding::new(Code::BadFile, message).object(self))
    }

    pub fn fault(&self, line: u64, cause: impl Display) -> Error {
        let message = format!("{self}, line {line}: {cause}");
        let finding = Finding::new(Code::BadFile, &message).object(self).sample([format!("line {line}")]);
        Error::failed(message).with_finding(finding)
    }

    pub fn differs_from(&self, first: &Self, how: impl Display) -> Error {
        self.bad(format!("{self} is not part of the same table as {first}: {how}"))
            .hint("move the odd file out, or make each file a table with `⟨option:files-are⟩ tables`")
    }

    /// For a part that has not all of its table's columns.
    pub fn lacks(&self, column: &str) -> Finding {
        let message =
            format!("parts are joined by their columns' names, and `{column}` is NULL for the rows of {self}");
        Finding::new(Code::FileLayout, message).column(column).object(self)
    }
}

impl Display for Part {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.blob.fmt(out)?;
        self.sheet.iter().try_for_each(|sheet| write!(out, " (sheet {sheet})"))
    }
}
