//! One table in folders such as `year=2024`. They are filled beside their place, and then renamed.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use tempfile::TempDir;
use typehop_connector::{Field, FileFormat, Inlet, real_path};
use typehop_findings::{Error, OrFail, Result};
use typehop_plugin::Kind;
use typehop_schema::Table;
use typehop_values::{Batch, BatchBuilder, Cell, write_text};

use crate::location::{escaped, is_hidden};
use crate::output::Output;
use crate::shelf::NULL_PARTITION;
use crate::staged::appeared;
use crate::{Batches, format};

const MOST_PARTITIONS: usize = 10_000;
/// When the rows that wait weigh this much, each partition gets another file.
const WAITING_BYTES: usize = 48 << 20;
const LONGEST_NAME: usize = 255;

type Encode<'a> = &'a dyn Fn(Output, &Table, &[Field], Batches) -> Result<()>;

/// Refuses the columns and the values that no folder's name would give back.
pub fn screen(columns: &[String], inlets: &mut [Inlet<'_>]) -> Result<()> {
    let names = Vec::from_iter(inlets.iter().map(|inlet| inlet.target.name.clone()));
    if !columns.is_empty() && names.iter().all(|name| columns.contains(name)) {
        return Err(Error::usage("⟨option:partition-by⟩ leaves the files no column"));
    }
    for column in columns {
        let Some(inlet) = inlets.iter_mut().find(|inlet| inlet.target.name == *column) else {
            return Err(
                Error::usage(format!("⟨option:partition-by⟩: there is no column `{column}`")).suggest(column, &names)
            );
        };
        let field = inlet.target.clone();
        if field.reading.domain.kind == Kind::Binary {
            return Err(Error::usage(format!("⟨option:partition-by⟩: `{column}` is binary")).hint("choose another"));
        }
        inlet.target.screen_cells(move |cell| match cell {
            Cell::Text(NULL_PARTITION) => Err("as a folder's name it means NULL".into()),
            _ if folder_name(&field, cell).len() > LONGEST_NAME => Err("it is too long for a folder's name".into()),
            _ => Ok(()),
        });
    }
    Ok(())
}

fn folder_name(field: &Field, cell: Cell<'_>) -> String {
    let mut value = String::new();
    match cell {
        Cell::Null => value.push_str(NULL_PARTITION),
        _ => write_text(cell, &field.reading.domain, &mut value),
    }
    [&field.name, &value].map(|text| escaped(text).replace('=', "%3D")).join("=")
}

pub struct StagedFolder {
    temporary: TempDir,
    destination: PathBuf,
    format: FileFormat,
}

struct Partition {
    builder: BatchBuilder,
    waiting: Vec<Batch>,
}

impl StagedFolder {
    pub fn new(destination: &Path, format: FileFormat) -> Result<Self> {
        let destination = real_path(destination);
        let failed = || format!("cannot write {}", destination.display());
        let beside = destination.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(beside).or_fail(failed)?;
        let temporary = tempfile::Builder::new().prefix(".typehop-").tempdir_in(beside).or_fail(failed)?;
        let own = Self { temporary, destination, format };
        own.refuse_strangers().map(|()| own)
    }

    /// For a file that another process writes.
    pub fn place_for(&self, name: &str) -> Result<String> {
        fs::create_dir_all(self.new_rows()).or_fail(|| format!("cannot write {}", self.destination.display()))?;
        Ok(self.new_rows().join(name).display().to_string())
    }

    fn new_rows(&self) -> PathBuf {
        self.temporary.path().join("new")
    }

    pub fn fill(
        &self,
        by: &[String],
        (table, fields): (&Table, &[Field]),
        batches: Batches,
        encode: Encode,
    ) -> Result<()> {
        let keys = Vec::from_iter(by.iter().filter_map(|name| fields.iter().position(|field| field.name == *name)));
        let stored = Vec::from_iter((0..fields.len()).filter(|at| !keys.contains(at)));
        let own_fields = Vec::from_iter(stored.iter().map(|&at| fields[at].clone()));
        let own_table =
            Table { columns: stored.iter().map(|&at| table.columns[at].clone()).collect(), ..table.clone() };
        let new = || Partition {
            builder: BatchBuilder::new(own_fields.iter().map(|it| &it.reading.domain)),
            waiting: Vec::new(),
        };
        let mut partitions = IndexMap::<PathBuf, Partition>::new();
        let (mut weight, mut files) = (0, 0);
        let mut flush = |partitions: &mut IndexMap<PathBuf, Partition>| {
            files += 1;
            partitions.drain(..).try_for_each(|(folder, mut rows)| {
                rows.waiting.push(rows.builder.finish());
                let batches = &mut rows.waiting.into_iter().filter(|batch| batch.rows > 0).map(Ok);
                self.write(&folder, files, |output| encode(output, &own_table, &own_fields, batches))
            })
        };
        let mut is_empty = true;
        for batch in batches {
            let batch = batch?;
            for row in 0..batch.rows {
                let folder = keys.iter().map(|&at| folder_name(&fields[at], batch.columns[at].cell(row))).collect();
                let rows = partitions.entry(folder).or_insert_with(new);
                for (column, &at) in stored.iter().enumerate() {
                    let cell = batch.columns[at].cell(row);
                    weight += cell.weight();
                    rows.builder.push(column, cell);
                }
                rows.builder.end_row();
                is_empty = false;
                if rows.builder.is_full() {
                    rows.waiting.push(rows.builder.finish());
                }
            }
            if partitions.len() > MOST_PARTITIONS {
                return Err(Error::usage(format!("the rows make more partitions than the limit of {MOST_PARTITIONS}"))
                    .hint("give ⟨option:partition-by⟩ a column with fewer values"));
            }
            if weight > WAITING_BYTES {
                weight = 0;
                flush(&mut partitions)?;
            }
        }
        // Only a file keeps the columns.
        if is_empty {
            partitions.insert(keys.iter().map(|&at| folder_name(&fields[at], Cell::Null)).collect(), new());
        }
        flush(&mut partitions)
    }

    fn write(&self, folder: &Path, number: usize, content: impl FnOnce(Output) -> Result<()>) -> Result<()> {
        let failed = || format!("cannot write in {}", self.destination.join(folder).display());
        let folder = self.new_rows().join(folder);
        fs::create_dir_all(&folder).or_fail(failed)?;
        let file = File::create_new(folder.join(format!("part-{number:05}.{}", format::extension(self.format))));
        let mut output = BufWriter::new(file.or_fail(failed)?);
        content(&mut output)?;
        output.flush().and_then(|()| output.get_ref().sync_all()).or_fail(failed)
    }

    /// The folder is replaced whole, so it may hold nothing but partitions.
    fn refuse_strangers(&self) -> Result<()> {
        for entry in self.destination.read_dir().into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_marker = is_hidden(&name) && (name.starts_with("_SUCCESS") || name.ends_with(".crc"));
            let is_partition = name.contains('=') && entry.path().is_dir();
            if !is_marker && !is_partition && !name.starts_with("part-") {
                return Err(Error::protected(format!(
                    "{} has {name} in it, which is no partition",
                    self.destination.display()
                ))
                .hint("give a new folder, or one that holds only this table"));
            }
        }
        Ok(())
    }

    pub fn publish(self, overwrites: bool) -> Result<()> {
        let failed = || format!("cannot write {}", self.destination.display());
        self.refuse_strangers()?;
        if let Ok(old) = self.destination.metadata() {
            fs::set_permissions(self.new_rows(), old.permissions()).or_fail(failed)?;
        }
        if self.destination.read_dir().map_or(true, |mut entries| entries.next().is_none()) {
            return fs::rename(self.new_rows(), &self.destination).or_fail(failed);
        }
        if !overwrites {
            return Err(appeared(&self.destination));
        }
        exchange(&self.new_rows(), &self.destination).or_fail(failed)
    }
}

#[cfg(target_os = "linux")]
fn exchange(new: &Path, old: &Path) -> std::io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, new, CWD, old, RenameFlags::EXCHANGE)?)
}

#[cfg(not(target_os = "linux"))]
fn exchange(new: &Path, old: &Path) -> std::io::Result<()> {
    let aside = new.with_file_name("old");
    fs::rename(old, &aside)?;
    fs::rename(new, old).inspect_err(|_| _ = fs::rename(&aside, old))
}
