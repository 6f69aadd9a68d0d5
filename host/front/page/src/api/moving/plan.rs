//! A move as the page has it, and the engine's requests for it.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use typehop::copy::Mode;
use typehop::front::redact;
use typehop::request::{
    ColumnOverrides, ConnectionSettings, Convention, FileFormat, ReadOptions, SourceEnd, Strictness, Tables, TargetEnd,
    TargetNames,
};
use typehop::{AssessRequest, CopyRequest, Error, Result, VerifyRequest};

/// It goes into commands, which go back to the browser, so it may hold no password.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Plan {
    pub source: String,
    pub target: String,
    pub source_schema: Option<String>,
    pub target_schema: Option<String>,
    pub target_format: Option<FileFormat>,
    pub into: Option<String>,
    pub keep_schemas: bool,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub file: FileReading,
    /// The user's own.
    pub spec_file: Option<String>,
    pub mode: Mode,
    pub evolve: bool,
    pub tables_only: bool,
    pub keep_going: bool,
    pub strictness: Strictness,
}

/// The options of a text file that the page has controls for.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FileReading {
    pub encoding: Option<String>,
    pub delimiter: Option<char>,
    pub no_header: bool,
    pub no_quotes: bool,
    pub skip_lines: Option<u64>,
    pub decimal: Option<Convention>,
    pub date_order: Option<Convention>,
}

impl Plan {
    pub fn checked(self) -> Result<Self> {
        for (end, location) in [("source", &self.source), ("target", &self.target)] {
            if redact(location) != *location && !Path::new(location).exists() {
                return Err(Error::usage(format!(
                    "the {end} has a password in it, which would be in every command too"
                ))
                .hint("save it under Connections, and choose it here by its name"));
            }
            if location.starts_with('-') {
                return Err(Error::usage(format!("the {end} starts with -, as an option does"))
                    .hint("start a file's path with ./"));
            }
        }
        Ok(self)
    }

    pub fn source_end(&self) -> SourceEnd {
        let FileReading { encoding, delimiter, no_header, no_quotes, skip_lines, decimal, date_order } =
            self.file.clone();
        let file = ReadOptions {
            encoding,
            delimiter,
            no_header,
            no_quotes,
            skip_lines,
            decimal,
            date_order,
            ..ReadOptions::default()
        };
        SourceEnd { location: self.source.clone(), connection: in_schema(&self.source_schema), file, slice: None }
    }

    /// `mend` is the spec that an assessment wrote, which has the user's own in it.
    pub fn copy(&self, mend: Option<&Path>) -> CopyRequest {
        let spec = mend.map(PathBuf::from).or(self.spec_file.as_ref().map(PathBuf::from));
        CopyRequest {
            source: self.source_end(),
            target: TargetEnd {
                connection: in_schema(&self.target_schema),
                format: self.target_format,
                ..TargetEnd::from(&self.target)
            },
            tables: Tables { include: self.include.clone(), exclude: self.exclude.clone(), ..Tables::default() },
            names: TargetNames { keep_schemas: self.keep_schemas, into: self.into.clone() },
            columns: ColumnOverrides { spec, ..ColumnOverrides::default() },
            mode: self.mode,
            evolve: self.evolve,
            tables_only: self.tables_only,
            keep_going: self.keep_going,
            strictness: self.strictness.clone(),
            verify: true,
            ..CopyRequest::default()
        }
    }

    pub fn assess(&self) -> AssessRequest {
        let CopyRequest { source, target, tables, names, columns, mode, evolve, tables_only, strictness, .. } =
            self.copy(None);
        AssessRequest {
            source,
            target,
            tables,
            names,
            columns,
            mode,
            evolve,
            tables_only,
            strictness,
            ..AssessRequest::default()
        }
    }

    pub fn verify(&self, mend: Option<&Path>, rejects: Option<PathBuf>) -> VerifyRequest {
        let CopyRequest { source, target, tables, names, columns, strictness, .. } = self.copy(mend);
        VerifyRequest { source, target, tables, names, columns, strictness, rejects, ..VerifyRequest::default() }
    }
}

fn in_schema(schema: &Option<String>) -> ConnectionSettings {
    let attributes = schema.iter().map(|schema| (ConnectionSettings::SCHEMA.into(), schema.clone())).collect();
    ConnectionSettings { attributes, ..ConnectionSettings::default() }
}
