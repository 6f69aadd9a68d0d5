//! Files as a target: each table is written whole, and the commit makes it appear.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use typehop_connector::{Field, FileFormat, Inlet, Publishing, Sink};
use typehop_findings::{Code, Finding, OrFail, Result};
use typehop_plugin::Domain;
use typehop_schema::{Table, TableName};
use typehop_storage::{Compression, StagedObjects, Upload};

use crate::connector::FileConnector;
use crate::location::{Form, is_hidden};
use crate::output::{Output, to_pipe};
use crate::part::Part;
use crate::partitions::StagedFolder;
use crate::shelf::{TABLES_MARK, are_parts};
use crate::staged::{self, NewFolders, Staged, appeared};
use crate::workbook::{self, Book};
use crate::{Batches, columnar, text};

#[derive(Default)]
pub struct Unpublished {
    files: Vec<Waiting>,
    book: Option<Book>,
    /// After `files`, so that they are empty by the time they are dropped.
    new_folders: NewFolders,
    /// The folders that were searched for leftovers.
    cleared: HashSet<PathBuf>,
    /// The files that were written, by name.
    written: Vec<String>,
    is_marked: bool,
}

enum Waiting {
    File(Staged),
    Folder(StagedFolder),
    Object(Upload, String),
    Objects(StagedObjects),
}

impl FileConnector {
    fn encode(&self, output: Output, table: &Table, fields: &[Field], batches: Batches) -> Result<()> {
        let (options, findings) = (&self.endpoint.files, &self.endpoint.findings);
        match self.format {
            FileFormat::Csv | FileFormat::Tsv => {
                let formulas = text::write_csv(output, fields, batches, self.format, options)?;
                findings.extend(formulas.map(|finding| finding.table(&table.name)));
                Ok(())
            }
            FileFormat::Jsonl => text::write_jsonl(output, fields, batches),
            FileFormat::Json => text::write_json_array(output, fields, batches),
            FileFormat::Parquet => columnar::write_parquet(output, (table, fields), batches, &self.mapper, options),
            FileFormat::Orc => columnar::write_orc(output, fields, batches),
            FileFormat::Arrow => {
                let is_stream = self.location.form == Form::Pipe || self.location.path.ends_with(".arrows");
                columnar::write_arrow(output, (table, fields), batches, &self.mapper, is_stream)
            }
            FileFormat::Xlsx => {
                let mut book = Book::default();
                book.add_sheet(&table.name, fields, batches)?;
                book.save(output)
            }
        }
    }

    /// Writes a file where it waits for the commit. Stdout cannot wait.
    fn stage(&mut self, path: Option<String>, content: impl FnOnce(&Self, Output) -> Result<()>) -> Result<()> {
        let Some(path) = path else { return to_pipe(&self.endpoint.caller.output, |output| content(self, output)) };
        let waiting = if let Some(store) = &self.location.store {
            let mut upload = Upload::new(store, &path);
            Compression::packing(Compression::of_name(path.as_ref()), &mut upload, |output| content(self, output))?;
            Waiting::Object(upload, store.address_of(&path))
        } else {
            let folder = staged::folder_of(path.as_ref());
            if self.unpublished.cleared.insert(folder.clone()) {
                staged::clear_leftovers(&folder, &self.endpoint.findings);
            }
            self.unpublished.new_folders.note(&folder);
            Waiting::File(Staged::write(path.as_ref(), &self.endpoint.findings, |output| content(self, output))?)
        };
        self.unpublished.files.push(waiting);
        self.unpublished.written.extend(Path::new(&path).file_name().map(|name| name.to_string_lossy().into()));
        Ok(())
    }

    /// A workbook is replaced whole, so a sheet that is not written again would be lost.
    fn refuse_lost_sheets(&self, book: &Book) -> Result<()> {
        let old = self.location.find(&self.location.path)?.filter(|_| self.location.form == Form::File);
        let sheets = old.and_then(|old| workbook::sheets_with_cells(&Part::new(old)).ok()).unwrap_or_default();
        for sheet in sheets.iter().filter(|sheet| !book.has(sheet)) {
            let message = format!("{} has the sheet {sheet}, which a new workbook would lack", self.endpoint.label);
            self.endpoint.heed(Some(Finding::new(Code::AdditionsLost, message).advice("write to another file")))?;
        }
        Ok(())
    }

    /// Tables that look like parts of one, or whose names hide them, must still be read back as they were written.
    fn mark_if_unclear(&mut self) -> Result<()> {
        let Unpublished { written, is_marked, .. } = &self.unpublished;
        if self.location.form != Form::Folder || *is_marked || written.is_empty() {
            return Ok(());
        }
        let mut entries = self.location.entries(&self.endpoint).unwrap_or_default();
        entries.retain(|(path, _)| written.contains(path));
        let is_unclear = entries.iter().any(|(path, _)| is_hidden(path))
            || entries.len() > 1 && are_parts(&entries, false, &self.endpoint.files).unwrap_or(false);
        // Files that are clearly tables stay so, however many are added.
        self.unpublished.is_marked = is_unclear || entries.len() > 1 && !written.iter().any(|it| is_hidden(it));
        if !is_unclear {
            return Ok(());
        }
        let mark = self.location.inner(TABLES_MARK);
        match &self.location.store {
            Some(store) => Upload::new(store, &mark).publish(true).map(drop),
            None => {
                std::fs::File::create(&mark).and_then(|mut it| it.flush()).or_fail(|| format!("cannot write {mark}"))
            }
        }
    }
}

impl Sink for FileConnector {
    fn publishing(&self) -> Publishing {
        Publishing::WholeTable
    }

    fn commits_all_at_once(&self) -> bool {
        self.is_workbook()
    }

    fn adapt(&mut self, table: &TableName, inlets: &mut [Inlet<'_>]) -> Result<()> {
        let options = &self.endpoint.files;
        match self.format {
            FileFormat::Csv | FileFormat::Tsv => text::screen_csv(inlets),
            FileFormat::Jsonl | FileFormat::Json => text::screen_jsonl(inlets),
            FileFormat::Orc => columnar::screen_orc(inlets),
            FileFormat::Xlsx => self.endpoint.findings.extend(workbook::screen(table, inlets)),
            FileFormat::Parquet => self.endpoint.findings.extend(columnar::screen_parquet(table, inlets, &self.mapper)),
            FileFormat::Arrow => columnar::screen_arrow(inlets, &self.mapper),
        }
        crate::partitions::screen(&options.partition_by, inlets)
    }

    fn name_columns(&mut self, table: &TableName, names: Vec<String>) {
        if self.endpoint.files.no_header {
            let partitions = &self.endpoint.files.partition_by;
            self.column_names.insert(table.clone(), names.into_iter().filter(|it| !partitions.contains(it)).collect());
        }
    }

    fn as_written(&self, inferred: &Domain) -> Option<Domain> {
        match self.format {
            _ if !self.endpoint.files.partition_by.is_empty() => None,
            FileFormat::Csv | FileFormat::Tsv => text::as_written_in_csv(inferred),
            FileFormat::Jsonl | FileFormat::Json => text::as_written_in_jsonl(inferred),
            FileFormat::Orc | FileFormat::Parquet | FileFormat::Arrow | FileFormat::Xlsx => None,
        }
    }

    fn write(&mut self, table: &Table, fields: &[Field], batches: Batches) -> Result<u64> {
        self.name_columns(&table.name, fields.iter().map(|field| field.name.clone()).collect());
        let mut rows = 0;
        let batches = &mut batches.inspect(|batch| rows += batch.as_ref().map_or(0, |batch| batch.rows as u64));
        if self.is_workbook() {
            self.unpublished.book.get_or_insert_default().add_sheet(&table.name, fields, batches)?;
        } else if self.endpoint.files.partition_by.is_empty() {
            self.stage(self.path_of(&table.name), |own, output| own.encode(output, table, fields, batches))?;
        } else {
            let folder = StagedFolder::new(self.location.path.as_ref(), self.format)?;
            let encode = |output: Output, table: &Table, fields: &[Field], rows: Batches| {
                self.encode(output, table, fields, rows)
            };
            folder.fill(&self.endpoint.files.partition_by, (table, fields), batches, &encode)?;
            self.unpublished.files.push(Waiting::Folder(folder));
        }
        Ok(rows)
    }

    fn stage_parts(&mut self, count: usize) -> Result<Vec<String>> {
        let names = (0..count).map(|at| format!("part-{at:05}.{}", crate::format::extension(self.format)));
        let (places, waiting) = match (&self.location.store, self.location.form) {
            (_, Form::Pipe) => return Ok(vec!["-".into(); count]),
            (_, Form::File) => {
                return Err(
                    typehop_findings::Error::usage("slices are written to a folder").hint("end the target with `/`")
                );
            }
            (Some(store), _) => {
                let objects = StagedObjects::new(store, &self.location.path, names.collect())?;
                (objects.places(), Waiting::Objects(objects))
            }
            (None, _) => {
                let folder = StagedFolder::new(self.location.path.as_ref(), self.format)?;
                (names.map(|name| folder.place_for(&name)).collect::<Result<_>>()?, Waiting::Folder(folder))
            }
        };
        self.unpublished.files.push(waiting);
        Ok(places)
    }

    fn commit(&mut self) -> Result<()> {
        self.opened.clear();
        if let Some(mut book) = self.unpublished.book.take() {
            self.refuse_lost_sheets(&book)?;
            let path = (self.location.form == Form::File).then(|| self.location.path.clone());
            self.stage(path, |_, output| book.save(output))?;
        }
        let overwrites = self.endpoint.files.overwrites;
        self.unpublished.files.drain(..).try_for_each(|waiting| match waiting {
            Waiting::File(file) => file.publish(overwrites),
            Waiting::Folder(folder) => folder.publish(overwrites),
            Waiting::Objects(objects) => objects.publish(),
            Waiting::Object(upload, address) => {
                upload.publish(overwrites)?.then_some(()).ok_or(appeared(address.as_ref()))
            }
        })?;
        self.mark_if_unclear()
    }

    fn rollback(&mut self) -> Result<()> {
        self.unpublished.files.clear();
        self.unpublished.book = None;
        self.unpublished.new_folders = NewFolders::default();
        Ok(())
    }

    /// Whether a folder is marked depends on all its tables.
    fn takes_several_writers(&self) -> bool {
        false
    }
}
