use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use typehop_connector::{
    Catalog, Connector, Endpoint, Field, FileFormat, FileOptions, Inlet, Publishing, Role, Scan, Sink, Source,
    TableOrQuery, Versions,
};
use typehop_environment::Caller;
use typehop_findings::{Error, Findings, Result};
use typehop_plugin::Domain;
use typehop_schema::{Table, TableName};
use typehop_types::{Dialects, Mapper};
use typehop_values::Batch;

use crate::location::FileLocation;
use crate::notes::Notes;
use crate::open_table::open_table;
use crate::output::{Output, to_pipe};
use crate::part::Part;
use crate::staged::{self, NewFolders, Staged};
use crate::table::{self, FileTable};
use crate::{columnar, format, options, table_log, text};

pub fn open(endpoint: &Endpoint, dialects: &Dialects) -> Result<Box<dyn Connector>> {
    let location = FileLocation::new(&endpoint.location, endpoint.role)?;
    if let (FileLocation::Folder(folder), Role::Source) = (&location, endpoint.role) {
        table_log::check(folder, &endpoint.findings)?;
    }
    let format = endpoint.files.format.map_or_else(|| location.format(endpoint.role, &endpoint.caller.input), Ok)?;
    options::refuse_unused(&endpoint.files, format, endpoint.role)?;
    if location.is_gzip() && format::is_columnar(format) {
        return Err(Error::usage(format!("{}: Parquet and ORC compress their own content", endpoint.label))
            .hint("use a file without `.gz`"));
    }
    Ok(Box::new(FileConnector {
        mapper: dialects.mapper(format::dialect(format), endpoint.context.clone())?,
        location,
        format,
        role: endpoint.role,
        options: endpoint.files.clone(),
        opened: HashMap::new(),
        staged: Vec::new(),
        new_folders: NewFolders::default(),
        cleared: HashSet::new(),
        findings: endpoint.findings.clone(),
        caller: endpoint.caller.clone(),
    }))
}

struct FileConnector {
    location: FileLocation,
    format: FileFormat,
    role: Role,
    options: FileOptions,
    mapper: Mapper,
    /// By path; stdin has none.
    opened: HashMap<Option<PathBuf>, Box<dyn FileTable>>,
    staged: Vec<Staged>,
    /// After `staged`, so that they are empty by the time they are dropped.
    new_folders: NewFolders,
    /// The folders that were searched for leftovers.
    cleared: HashSet<PathBuf>,
    findings: Findings,
    caller: Caller,
}

impl FileConnector {
    fn path_of(&self, table: &TableName) -> Option<PathBuf> {
        self.location.path_of(table, self.role, self.format)
    }

    fn opened_table(&mut self, table: &TableName) -> Result<Option<&dyn FileTable>> {
        let path = self.path_of(table);
        if !self.opened.contains_key(&path) {
            let parts = match &path {
                None if self.role == Role::Source => vec![Part::piped(&self.caller.input)],
                Some(path) if path.exists() => Part::list(path)?,
                _ => return Ok(None),
            };
            let partitioned = parts.iter().filter(|part| !part.partition.is_empty());
            for folder in BTreeSet::from_iter(partitioned.filter_map(|part| part.path()?.parent())) {
                table_log::check(folder, &self.findings)?;
            }
            let notes = Notes { findings: self.findings.clone(), table: table.clone(), role: self.role };
            let opened = open_table(parts, self.format, &self.options, &self.mapper, &notes);
            let opened = opened.map_err(|error| error.in_table(table))?;
            self.opened.insert(path.clone(), opened);
        }
        Ok(self.opened.get(&path).map(Box::as_ref))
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
        Ok(match self.path_of(table) {
            Some(path) => typehop_connector::real_path(&path).display().to_string(),
            None if self.role == Role::Source => "stdin".into(),
            None => "stdout".into(),
        })
    }

    /// A folder is read whole, but for the names that start with `_` or `.`.
    fn place_includes(&self, folder: &str, file: &str) -> bool {
        let is_passed_over = |name: &str| name.starts_with(['_', '.']) && !name.contains('=');
        let inner = Path::new(file).strip_prefix(folder);
        inner.is_ok_and(|inner| !inner.iter().any(|name| is_passed_over(&name.to_string_lossy())))
    }

    fn declares_columns(&self) -> bool {
        false
    }

    fn tables(&mut self, _schema: Option<&str>) -> Result<Vec<TableName>> {
        let exists = self.role == Role::Source || matches!(&self.location, FileLocation::File(path) if path.exists());
        Ok(exists.then(|| self.location.table_name()).into_iter().collect())
    }

    fn describe(&mut self, table: &TableName) -> Result<Option<Table>> {
        let is_source = self.role == Role::Source;
        let Some(opened) = self.opened_table(table)? else { return Ok(None) };
        let mut described = table::describe(opened, table)?;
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

    fn exists(&mut self, table: &TableName) -> Result<bool> {
        Ok(self.path_of(table).map_or(self.role == Role::Source, |path| path.exists()))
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

impl Sink for FileConnector {
    fn publishing(&self) -> Publishing {
        Publishing::WholeTable
    }

    fn adapt(&mut self, _table: &TableName, inlets: &mut [Inlet<'_>]) -> Result<()> {
        match self.format {
            FileFormat::Csv | FileFormat::Tsv => text::screen_csv(inlets),
            FileFormat::Jsonl => text::screen_jsonl(inlets),
            FileFormat::Orc => columnar::screen_orc(inlets),
            FileFormat::Parquet => {}
        }
        Ok(())
    }

    fn as_written(&self, inferred: &Domain) -> Option<Domain> {
        match self.format {
            FileFormat::Csv | FileFormat::Tsv => text::as_written_in_csv(inferred),
            FileFormat::Jsonl => text::as_written_in_jsonl(inferred),
            FileFormat::Orc | FileFormat::Parquet => None,
        }
    }

    fn write(
        &mut self,
        table: &Table,
        fields: &[Field],
        batches: &mut dyn Iterator<Item = Result<Batch>>,
    ) -> Result<u64> {
        let mut rows = 0;
        let batches = &mut batches.inspect(|batch| rows += batch.as_ref().map_or(0, |batch| batch.rows as u64));
        let content = |output: Output| match self.format {
            FileFormat::Csv | FileFormat::Tsv => text::write_csv(output, fields, batches, self.format, &self.options),
            FileFormat::Jsonl => text::write_jsonl(output, fields, batches),
            FileFormat::Parquet => columnar::write_parquet(output, table, fields, batches),
            FileFormat::Orc => columnar::write_orc(output, fields, batches),
        };
        match self.path_of(&table.name) {
            Some(path) => {
                let folder = staged::folder_of(&path);
                if self.cleared.insert(folder.clone()) {
                    staged::clear_leftovers(&folder, &self.findings);
                }
                self.new_folders.note(&folder);
                let staged = Staged::write(&path, &self.findings, content)?;
                self.staged.push(staged);
            }
            None => to_pipe(&self.caller.output, content)?,
        }
        Ok(rows)
    }

    fn commit(&mut self) -> Result<()> {
        self.opened.clear();
        self.staged.drain(..).try_for_each(|staged| staged.publish(self.options.overwrites))
    }

    fn rollback(&mut self) -> Result<()> {
        self.staged.clear();
        self.new_folders = NewFolders::default();
        Ok(())
    }
}
