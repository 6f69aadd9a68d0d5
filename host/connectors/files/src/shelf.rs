//! Which tables some files make: one in many parts, or one for each file, folder or sheet.

use std::collections::HashSet;
use std::path::Path;

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;
use typehop_connector::{Endpoint, FileFormat, FileOptions, FilesAre};
use typehop_findings::{Code, Error, Finding, Result};
use typehop_schema::TableName;
use typehop_storage::{Blob, without_compression};

use crate::detect::format_of;
use crate::location::{Entry, Form, Location, is_hidden};
use crate::open_table::column_names;
use crate::part::Part;
use crate::{format, workbook};

/// What Hive calls the folder of the rows whose value is NULL.
pub const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";
/// An empty file which says that those beside it are tables of their own, however alike.
pub const TABLES_MARK: &str = "_typehop_tables";

/// Each table has a part at least.
pub type Shelf = IndexMap<TableName, Vec<Part>>;

pub fn of_source(location: &Location, endpoint: &Endpoint) -> Result<Shelf> {
    let (options, name) = (&endpoint.files, location.table_name());
    let blob = match location.form {
        Form::Pipe => Some(Blob::piped(&endpoint.caller.input)),
        Form::File if !location.is_archive() => location.find(&location.path)?,
        _ => None,
    };
    if let Some(blob) = blob {
        return tables_in(name, vec![Part::new(blob)], options);
    }
    let entries = location.entries(endpoint)?;
    let is_marked = entries.iter().any(|(path, _)| path == TABLES_MARK);
    let entries = data_files(entries, is_marked, endpoint)?;
    let is_pattern = location.form == Form::Pattern;
    let are_parts = match options.files_are {
        Some(said) => said == FilesAre::Parts,
        None if location.is_archive() && entries.len() == 1 => false,
        None => !is_marked && are_parts(&entries, is_pattern, options)?,
    };
    if are_parts {
        return tables_in(name, entries.into_iter().map(part_of).collect(), options);
    }
    let mut groups = IndexMap::<String, Vec<Part>>::new();
    for (path, blob) in entries {
        let (first, rest) = path.split_once('/').unwrap_or((&path, ""));
        groups.entry(first.into()).or_default().push(part_of((rest.into(), blob)));
    }
    let mut shelf = Shelf::new();
    for (file, parts) in groups {
        let bare = without_compression(Path::new(&file));
        let stem = if format::is_data(bare) { bare.file_stem().unwrap_or_default() } else { bare.as_os_str() };
        for (name, parts) in tables_in(TableName::new(decoded(&stem.to_string_lossy())), parts, options)? {
            if let Some(other) = shelf.get(&name) {
                return Err(Error::usage(format!("{} and {} would both be the table {name}", other[0], parts[0]))
                    .hint("rename one, or choose among them with a pattern such as 'folder/*.csv'"));
            }
            shelf.insert(name, parts);
        }
    }
    Ok(shelf)
}

/// The parts of one table, in the folders of its partitions.
pub fn parts_in(entries: Vec<Entry>) -> Vec<Part> {
    entries.into_iter().filter(|(path, _)| !path.split('/').any(is_hidden)).map(part_of).collect()
}

/// Without what is plainly no table, such as a README.
fn data_files(mut entries: Vec<Entry>, is_marked: bool, endpoint: &Endpoint) -> Result<Vec<Entry>> {
    let is_own_table = |path: &str| is_marked && path.starts_with('_') && format::is_data(Path::new(path));
    entries.retain(|(path, _)| is_own_table(path) || !path.split('/').any(is_hidden));
    if endpoint.files.format.is_none() && entries.iter().any(|(path, _)| format::is_data(Path::new(path))) {
        let is_other =
            |(path, _): &mut Entry| Path::new(path).extension().is_some() && !format::is_data(Path::new(path));
        for (_, other) in entries.extract_if(.., is_other) {
            let message = format!("{other} is left out, since its name does not say that it holds a table");
            endpoint.findings.add(Finding::new(Code::ObjectLeftOut, message).object(other));
        }
    }
    // An archive is often one folder.
    let is_wrapped = endpoint.location.to_ascii_lowercase().ends_with(".zip");
    if let Some((folder, _)) = entries.first().and_then(|(path, _)| path.split_once('/')).filter(|_| is_wrapped) {
        let folder = format!("{folder}/");
        if !folder.contains('=') && entries.iter().all(|(path, _)| path.starts_with(&folder)) {
            entries.iter_mut().for_each(|(path, _)| path.replace_range(..folder.len(), ""));
        }
    }
    if entries.is_empty() {
        return Err(Error::failed(format!("{} has no data files in it", endpoint.label))
            .hint("name a file, or the folder that holds the part files"));
    }
    Ok(entries)
}

/// Files are parts if their columns are the same but for some that were added, or if they are named alike and share any.
pub fn are_parts(entries: &[Entry], is_pattern: bool, options: &FileOptions) -> Result<bool> {
    let folders = || entries.iter().filter_map(|(path, _)| Some(path.split_once('/')?.0));
    if !is_pattern && folders().next().is_some() {
        let has_partitions = folders().any(|folder| folder.contains('='));
        if let Some(odd) = folders().find(|folder| has_partitions && !folder.contains('=')) {
            return Err(Error::failed(format!("{odd} is neither a part file nor a partition"))
                .hint("name the folder of one table, whose own folders are called like `year=2024`"));
        }
        return Ok(has_partitions);
    }
    let [(first_path, first), others @ ..] = entries else { return Ok(true) };
    let about = |blob: &Blob| -> Result<(FileFormat, HashSet<String>)> {
        let part = Part::new(blob.clone());
        let format = options.format.map_or_else(|| format_of(&part), Ok)?;
        let names = column_names(&part, format, options).into_iter().collect();
        blob.release();
        Ok((format, names))
    };
    let (format, names) = if others.is_empty() { return Ok(true) } else { about(first)? };
    for (path, blob) in others {
        // The parts of one job differ by a number, and there may be thousands.
        if is_numbered_part(path) && is_numbered_part(first_path) {
            continue;
        }
        let (own_format, own) = about(blob)?;
        let is_grown = own.is_subset(&names) || own.is_superset(&names);
        let is_kin = family(path) == family(first_path) && !own.is_disjoint(&names);
        if own_format != format || !is_grown && !is_kin {
            return Ok(false);
        }
    }
    Ok(true)
}

fn is_numbered_part(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|name| name.starts_with("part-") || name.starts_with("0000"))
}

/// A file's name without its numbers.
fn family(path: &str) -> String {
    let words = path.rsplit('/').next().unwrap_or(path).split(|letter: char| !letter.is_alphanumeric());
    let is_number = |word: &&str| word.len() >= 4 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    words.filter(|word| !is_number(word)).flat_map(str::chars).filter(|letter| !letter.is_ascii_digit()).collect()
}

fn part_of((path, blob): Entry) -> Part {
    let folders = path.rsplit_once('/').map_or("", |(folders, _)| folders).split('/');
    let column = |(name, value): (&str, &str)| (decoded(name), (value != NULL_PARTITION).then(|| decoded(value)));
    Part { partition: folders.filter_map(|folder| folder.split_once('=')).map(column).collect(), ..Part::new(blob) }
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8().unwrap_or(text.into()).into_owned()
}

/// One table, unless they are workbooks.
fn tables_in(name: TableName, parts: Vec<Part>, options: &FileOptions) -> Result<Shelf> {
    if options.format.map_or_else(|| format_of(&parts[0]), Ok)? != FileFormat::Xlsx {
        return Ok([(name, parts)].into());
    }
    let mut shelf = Shelf::new();
    for part in parts {
        let sheets = workbook::sheets_with_cells(&part)?;
        for sheet in &sheets {
            let is_unnamed = sheets.len() == 1 && sheet.trim_end_matches(|it: char| it.is_ascii_digit()) == "Sheet";
            let name = if is_unnamed { name.clone() } else { TableName::new(sheet) };
            shelf.entry(name).or_default().push(Part { sheet: Some(sheet.clone()), ..part.clone() });
        }
    }
    if shelf.is_empty() {
        return Err(Error::failed(format!("no sheet of {name} has a value")).hint("export it again"));
    }
    Ok(shelf)
}
