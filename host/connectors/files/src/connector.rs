//! Files as a source of tables, and as a target's catalog.

use std::collections::HashMap;
use std::path::Path;

use typehop_connector::{
    Catalog, Connector, Endpoint, FileFormat, FileOptions, Role, Scan, Sink, Source, TableOrQuery, Versions,
};
use typehop_findings::{Error, Result};
use typehop_schema::{Table, TableName};
use typehop_storage::Compression;
use typehop_types::{Dialects, Mapper};
use typehop_values::Batch;

use crate::detect::{format_of, is_vague, unknown_name};
use crate::location::{Form, Location, escaped, is_hidden};
use crate::notes::Notes;
use crate::open_table::open_table;
use crate::part::Part;
use crate::shelf::{self, Shelf};
use crate::sink::Unpublished;
use crate::table::{self, FileTable};
use crate::{format, options, workbook};

pub fn open(endpoint: &Endpoint, dialects: &Dialects) -> Result<Box<dyn Connector>> {
    let location = Location::new(endpoint)?;
    let endpoint = &mut endpoint.clone();
    endpoint.files.in_parts |= endpoint.files.may_be_in_parts && holds_only_parts(&location, endpoint);
    let (path, is_source) = (Path::new(&location.path), endpoint.role == Role::Source);
    let named = endpoint.files.format.or_else(|| format::of_path(path));
    if named.is_none() && location.form == Form::File && !(is_source && is_vague(path)) {
        return Err(unknown_name(&endpoint.label, if is_source { "source" } else { "target" }));
    }
    let shelf = if is_source { shelf::of_source(&location, endpoint)? } else { Shelf::new() };
    let format = match (endpoint.files.format, shelf.first()) {
        (Some(format), _) => format,
        (None, Some(_)) => common_format(&shelf)?,
        (None, None) => named.map_or_else(|| written_format(&location, endpoint), Ok)?,
    };
    options::refuse_unused(&endpoint.files, format, endpoint.role, &shelf)?;
    if location.form == Form::File && Compression::of_name(path).is_some() && !is_text(format) {
        return Err(Error::usage(format!("{}: such files compress their own content", endpoint.label))
            .hint("use a file without `.gz` or `.zst`"));
    }
    if endpoint.files.files_are.is_some() && matches!(location.form, Form::File | Form::Pipe) && !location.is_archive()
    {
        return Err(Error::usage("⟨option:files-are⟩ does not apply to one file").hint("leave it out"));
    }
    if !endpoint.files.partition_by.is_empty() && (location.form != Form::Folder || location.store.is_some()) {
        return Err(Error::usage("⟨option:partition-by⟩ needs a folder on a disk, which can appear in one step")
            .hint("end the target with `/`"));
    }
    Ok(Box::new(FileConnector {
        mapper: dialects.mapper(format::dialect(format), endpoint.context.clone())?,
        text_mapper: dialects.mapper(format::dialect(FileFormat::Csv), endpoint.context.clone())?,
        location,
        format,
        endpoint: endpoint.clone(),
        shelf,
        opened: HashMap::new(),
        column_names: HashMap::new(),
        unpublished: Unpublished::default(),
    }))
}

fn holds_only_parts(location: &Location, endpoint: &Endpoint) -> bool {
    let mut entries =
        if location.form == Form::Folder { location.entries(endpoint).unwrap_or_default() } else { Vec::new() };
    entries.retain(|(path, _)| !is_hidden(path));
    !entries.is_empty() && entries.iter().all(|(path, _)| path.starts_with("part-0"))
}

fn is_text(format: FileFormat) -> bool {
    !format::is_columnar(format) && format != FileFormat::Xlsx
}

/// A source has one dialect. Those of text files and workbooks have the same types.
fn common_format(shelf: &Shelf) -> Result<FileFormat> {
    let first = &shelf[0][0];
    let format = format_of(first)?;
    for part in shelf.values().skip(1).map(|parts| &parts[0]) {
        let own = format_of(part)?;
        if own != format && (format::is_columnar(own) || format::is_columnar(format)) {
            return Err(Error::usage(format!("{first} and {part} have different formats, whose types differ"))
                .hint("copy each format by itself, with a pattern such as 'folder/*.parquet'"));
        }
    }
    Ok(format)
}

/// Of a target whose name does not say: the one format of the files in it.
fn written_format(location: &Location, endpoint: &Endpoint) -> Result<FileFormat> {
    if location.form == Form::Pipe {
        return Ok(FileFormat::Csv);
    }
    let entries = location.entries(endpoint).unwrap_or_default();
    let is_own = |path: &&String| !path.contains('/') || endpoint.files.fills_folder();
    let mut formats = entries.iter().map(|(path, _)| path).filter(is_own).filter_map(|it| format::of_path(it.as_ref()));
    formats.next().filter(|&first| formats.all(|other| other == first)).ok_or_else(|| {
        Error::usage(format!("{} does not say its format", endpoint.label))
            .hint("add `⟨option:target-format⟩ csv|tsv|json|jsonl|xlsx|parquet|orc|arrow`")
    })
}

pub struct FileConnector {
    pub location: Location,
    pub format: FileFormat,
    pub endpoint: Endpoint,
    pub mapper: Mapper,
    /// For the types that ⟨option:read-as⟩ names.
    text_mapper: Mapper,
    /// A source's tables. A target's are looked for by their names.
    shelf: Shelf,
    pub opened: HashMap<TableName, Box<dyn FileTable>>,
    /// Of the tables that a target holds without a header.
    pub column_names: HashMap<TableName, Vec<String>>,
    pub unpublished: Unpublished,
}

impl FileConnector {
    fn is_source(&self) -> bool {
        self.endpoint.role == Role::Source
    }

    /// Whether all its tables are sheets of one file.
    pub fn is_workbook(&self) -> bool {
        self.format == FileFormat::Xlsx && self.location.form != Form::Folder
    }

    /// Where a table is written. Stdout has no path.
    pub fn path_of(&self, table: &TableName) -> Option<String> {
        let file = || format!("{}.{}", escaped(&table.to_string()), format::extension(self.format));
        match self.location.form {
            Form::Pipe => None,
            Form::Folder if !self.endpoint.files.fills_folder() => Some(self.location.inner(&file())),
            _ => Some(self.location.path.clone()),
        }
    }

    /// None if there is no such table.
    fn parts_of(&self, table: &TableName) -> Result<Vec<Part>> {
        if let Some(parts) = self.shelf.get(table) {
            return Ok(parts.clone());
        }
        let is_sole = self.is_source() && self.location.form != Form::Folder && self.format != FileFormat::Xlsx;
        if is_sole && self.shelf.len() == 1 {
            return Ok(self.shelf[0].clone());
        }
        let Some(path) = self.path_of(table).filter(|_| !self.is_source() || self.location.form == Form::Folder) else {
            return Ok(Vec::new());
        };
        if self.endpoint.files.fills_folder() && (self.location.store.is_some() || Path::new(&path).exists()) {
            return Ok(shelf::parts_in(self.location.entries(&self.endpoint)?));
        }
        let Some(blob) = self.location.find(&path)? else { return Ok(Vec::new()) };
        let part = Part::new(blob);
        if self.format != FileFormat::Xlsx {
            return Ok(vec![part]);
        }
        let sheets = workbook::sheets_with_cells(&part)?;
        let sheet = sheets.into_iter().find(|sheet| *sheet == workbook::sheet_name(table));
        Ok(Vec::from_iter(sheet.map(|sheet| Part { sheet: Some(sheet), ..part })))
    }

    fn opened_table(&mut self, table: &TableName) -> Result<Option<&dyn FileTable>> {
        if !self.opened.contains_key(table) {
            let parts = self.parts_of(table)?;
            let Some(first) = parts.first() else { return Ok(None) };
            let Endpoint { findings, role, files, .. } = &self.endpoint;
            let format = if self.is_source() && files.format.is_none() { format_of(first)? } else { self.format };
            let notes = Notes { findings: findings.clone(), table: table.clone(), role: *role };
            let column_names = self.column_names.get(table).cloned().unwrap_or_default();
            let opened =
                open_table(parts, format, &FileOptions { column_names, ..files.clone() }, &self.mapper, &notes);
            self.opened.insert(table.clone(), opened.map_err(|error| error.in_table(table))?);
        }
        Ok(self.opened.get(table).map(Box::as_ref))
    }
}

impl Connector for FileConnector {
    fn versions(&self) -> Versions {
        Versions { server: format!("{} file", format::dialect(self.format)), driver: None }
    }

    fn as_source(&mut self) -> Option<&mut dyn Source> {
        Some(self)
    }

    fn as_sink(&mut self) -> Option<&mut dyn Sink> {
        Some(self)
    }
}

impl Catalog for FileConnector {
    fn mapper(&self) -> &Mapper {
        &self.mapper
    }

    fn place_of(&mut self, table: &TableName) -> Result<String> {
        let path = match self.shelf.get(table).map(Vec::as_slice) {
            Some([only]) if self.shelf.len() > 1 => only.blob.path().map(|path| path.display().to_string()),
            Some(_) if self.location.form != Form::Pipe => Some(self.location.path.clone()),
            _ => None,
        };
        let place = match path.or_else(|| self.path_of(table)) {
            Some(path) => self.location.place_of(&path),
            None if self.is_source() => "stdin".into(),
            None => "stdout".into(),
        };
        Ok(if self.is_workbook() { format!("{place}#{}", workbook::sheet_name(table).to_lowercase()) } else { place })
    }

    /// A folder is read whole, but for the names that start with `_` or `.`.
    fn place_includes(&self, folder: &str, file: &str) -> bool {
        let inner = Path::new(file).strip_prefix(folder);
        inner.is_ok_and(|inner| !inner.iter().any(|name| is_hidden(&name.to_string_lossy())))
    }

    fn declares_columns(&self) -> bool {
        false
    }

    fn tables(&mut self, _schema: Option<&str>) -> Result<Vec<TableName>> {
        if self.is_source() {
            return Ok(self.shelf.keys().cloned().collect());
        }
        let exists = self.location.form == Form::File && self.location.find(&self.location.path)?.is_some();
        Ok(exists.then(|| self.location.table_name()).into_iter().collect())
    }

    fn describe(&mut self, table: &TableName) -> Result<Option<Table>> {
        let (is_source, mapper) = (self.is_source(), self.text_mapper.clone());
        let read_as = self.endpoint.files.read_as.clone();
        let Some(opened) = self.opened_table(table)? else { return Ok(None) };
        let mut described = table::describe(opened, table, (&read_as, &mapper))?;
        // No column of a target is skipped.
        if !is_source {
            self.admit(&mut described)?;
        }
        Ok(Some(described))
    }

    fn admit(&mut self, table: &mut Table) -> Result<()> {
        let Some(opened) = self.opened_table(&table.name)? else { return Ok(()) };
        opened.admit(&mut table.columns).map_err(|error| error.in_table(&table.name))
    }

    /// A sheet cannot be added to a workbook, so it counts as there if the workbook is.
    fn exists(&mut self, table: &TableName) -> Result<bool> {
        if self.is_source() || self.endpoint.files.fills_folder() {
            return Ok(!self.parts_of(table)?.is_empty());
        }
        self.path_of(table).map_or(Ok(false), |path| Ok(self.location.find(&path)?.is_some()))
    }
}

impl Source for FileConnector {
    fn read(&mut self, scan: &Scan<'_>, deliver: &mut dyn FnMut(Batch) -> Result<()>) -> Result<()> {
        let TableOrQuery::Table(table) = scan.from else { return Err(Error::usage("a query takes a database")) };
        scan.require_plain()?;
        let opened = self.opened_table(table)?.ok_or_else(|| Error::failed(format!("the file of {table} is gone")))?;
        table::read(opened, scan.fields, deliver).map_err(|error| error.in_table(table))
    }
}
