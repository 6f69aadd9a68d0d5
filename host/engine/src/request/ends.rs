use std::fmt;

use serde::{Deserialize, Serialize};
use typehop_connector::{FileFormat, FileOptions, redact};
use typehop_findings::Result;
use typehop_transfer::Slice;

use super::files::delimiter_byte;
use super::{ConnectionSettings, Naming, ReadOptions, WriteOptions};

/// Where tables are read.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SourceEnd {
    /// A URL, a path, `@name` for a saved connection, or `-` for the control's input.
    pub location: String,
    /// For a database.
    pub connection: ConnectionSettings,
    /// For a file.
    pub file: ReadOptions,
    /// The rows that the Spark module gives one of its tasks.
    #[doc(hidden)]
    pub slice: Option<Slice>,
}

/// Where tables are written.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TargetEnd {
    /// A URL, a path, `@name` for a saved connection, or `-` for the control's output. A folder ends in `/`.
    pub location: String,
    /// For a database.
    pub connection: ConnectionSettings,
    /// How its SQL is written.
    pub naming: Naming,
    /// A file's format, where its name does not say.
    pub format: Option<FileFormat>,
    /// The character between a text file's fields.
    pub delimiter: Option<char>,
    /// How else a file is written.
    pub file: WriteOptions,
}

impl<T: Into<String>> From<T> for SourceEnd {
    fn from(location: T) -> Self {
        Self { location: location.into(), ..Self::default() }
    }
}

impl<T: Into<String>> From<T> for TargetEnd {
    fn from(location: T) -> Self {
        Self { location: location.into(), ..Self::default() }
    }
}

impl SourceEnd {
    pub(crate) fn is_dump(&self) -> bool {
        self.file.format.is_none()
            && typehop_script_connector::ScriptRegistration::takes(&self.location, self.connection.dialect.is_some())
    }
}

impl TargetEnd {
    pub(crate) fn file_options(&self) -> Result<FileOptions> {
        let delimiter = self.delimiter.map(delimiter_byte).transpose()?;
        Ok(FileOptions { format: self.format, delimiter, ..self.file.file_options()? })
    }
}

/// Without its password.
impl fmt::Debug for SourceEnd {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("SourceEnd")
            .field("location", &redact(&self.location))
            .field("connection", &self.connection)
            .field("file", &self.file)
            .finish()
    }
}

/// Without its password.
impl fmt::Debug for TargetEnd {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("TargetEnd")
            .field("location", &redact(&self.location))
            .field("connection", &self.connection)
            .field("naming", &self.naming)
            .field("format", &self.format)
            .field("delimiter", &self.delimiter)
            .field("file", &self.file)
            .finish()
    }
}
