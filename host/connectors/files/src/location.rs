//! What a SOURCE or a TARGET names: stdin or stdout, a file, a folder or a pattern, on a disk or in a store.

use std::path::{self, Path, PathBuf};

use glob::{MatchOptions, Pattern};
use typehop_connector::{Endpoint, Role, real_path};
use typehop_findings::{Error, OrFail, Result};
use typehop_schema::TableName;
use typehop_storage::{Blob, Store, WebFile, is_on_web, is_remote, members_of, without_compression};
use walkdir::WalkDir;

use crate::{format, table_log};

const MOST_FILES: usize = 1_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Pipe,
    File,
    Folder,
    /// Only as a source.
    Pattern,
}

pub struct Location {
    pub form: Form,
    /// A path, or a key in the store.
    pub path: String,
    pub store: Option<Store>,
    on_web: Option<Blob>,
}

/// A file, with its path below the location.
pub type Entry = (String, Blob);

impl Location {
    pub fn new(endpoint: &Endpoint) -> Result<Self> {
        let Endpoint { location, role, environment, caller, .. } = endpoint;
        if is_on_web(location) {
            return Self::on_web(endpoint);
        }
        let (store, path) = match is_remote(location) {
            true => Store::of(location, environment, &caller.interrupt).map(|(store, key)| (Some(store), key))?,
            false => (None, location.clone()),
        };
        let mut own = Self { form: Form::File, path, store, on_web: None };
        let is_local_folder = own.store.is_none() && Path::new(&own.path).is_dir();
        own.form = match own.path.as_str() {
            "-" if own.store.is_none() => Form::Pipe,
            path if path.is_empty() || path.ends_with(path::is_separator) || is_local_folder => Form::Folder,
            path if *role != Role::Source || own.find(path)?.is_some() => Form::File,
            path if path.contains(['*', '?', '[']) => Form::Pattern,
            _ if own.store.is_some() => Form::Folder,
            _ => Form::File,
        };
        if *role == Role::Source && own.store.is_none() && matches!(own.form, Form::File | Form::Folder) {
            (Path::new(location).metadata().or_fail(|| format!("cannot open {location}")))
                .map_err(|error| error.hint("give a URL, @name, or the path of a file or a folder that exists"))?;
        }
        Ok(own)
    }

    fn on_web(Endpoint { location, role, caller, .. }: &Endpoint) -> Result<Self> {
        if *role != Role::Source {
            return Err(
                Error::usage("a web address can only be a source").hint("give a path, or s3://, gs:// or az://")
            );
        }
        let file = WebFile::at(location, &caller.interrupt)?;
        let path = file.name().map(|name| name.display().to_string()).unwrap_or_default();
        Ok(Self { form: Form::File, path, store: None, on_web: Some(file) })
    }

    pub fn find(&self, path: &str) -> Result<Option<Blob>> {
        match &self.store {
            _ if self.on_web.is_some() => Ok(self.on_web.clone()),
            Some(store) => store.find(path),
            None => Ok(Path::new(path).exists().then(|| Blob::on_disk(path))),
        }
    }

    /// The same however it was addressed.
    pub fn place_of(&self, path: &str) -> String {
        match (&self.store, &self.on_web) {
            (Some(store), _) => store.address_of(path.trim_end_matches('/')),
            (_, Some(file)) => file.to_string(),
            _ => real_path(Path::new(path)).display().to_string(),
        }
    }

    /// Of something in this folder.
    pub fn inner(&self, name: &str) -> String {
        Path::new(&self.path).join(name).display().to_string()
    }

    /// `sales` for `data/sales.csv.gz`, and `data` for `data/*.csv`.
    pub fn table_name(&self) -> TableName {
        let path = PathBuf::from(if self.form == Form::Pattern { self.fixed_folder() } else { &self.path });
        let path = match &self.store {
            _ if self.form == Form::Pipe => return TableName::new("stdin"),
            Some(_) => path,
            None => path::absolute(Path::new(".").join(&path)).unwrap_or(path),
        };
        let bare = without_compression(&path);
        let is_stem = self.form == Form::File || format::of_path(bare).is_some();
        let name = if is_stem { bare.file_stem() } else { bare.file_name() };
        TableName::new(name.map_or("data".into(), |name| name.to_string_lossy()))
    }

    pub fn is_archive(&self) -> bool {
        self.form == Form::File && format::extension_of(Path::new(&self.path)).is_some_and(|own| own == "zip")
    }

    /// The files of a folder, a pattern or an archive, in the order of their paths. Hidden ones are among them.
    pub fn entries(&self, endpoint: &Endpoint) -> Result<Vec<Entry>> {
        let mut entries = match self.form {
            Form::Folder => self.all_under(&self.path, usize::MAX, endpoint)?,
            Form::Pattern => self.matching(endpoint)?,
            _ => self.find(&self.path)?.map_or(Ok(Vec::new()), |archive| members_of(&archive))?,
        };
        entries.sort_by(|(one, _), (other, _)| one.split('/').cmp(other.split('/')));
        Ok(entries)
    }

    /// What comes before the first name of a pattern that has a wildcard.
    fn fixed_folder(&self) -> &str {
        let wildcard = self.path.find(['*', '?', '[']).unwrap_or(0);
        &self.path[..self.path[..wildcard].rfind(path::is_separator).map_or(0, |at| at + 1)]
    }

    fn matching(&self, endpoint: &Endpoint) -> Result<Vec<Entry>> {
        let (folder, rest) = self.path.split_at(self.fixed_folder().len());
        let pattern = Pattern::new(rest).map_err(|cause| Error::usage(format!("{}: {cause}", endpoint.label)))?;
        let depth = if rest.contains("**") { usize::MAX } else { rest.split('/').count() };
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let mut entries = self.all_under(folder, depth, endpoint)?;
        entries.retain(|(path, _)| pattern.matches_with(path, options));
        Ok(entries)
    }

    fn all_under(&self, folder: &str, depth: usize, endpoint: &Endpoint) -> Result<Vec<Entry>> {
        if let Some(store) = &self.store {
            let below = |(key, blob): Entry| (key.strip_prefix(folder).unwrap_or(&key).trim_matches('/').into(), blob);
            let entries = Vec::from_iter(store.list(folder)?.into_iter().map(below));
            table_log::check_listing(&endpoint.label, &entries, &endpoint.findings)?;
            return Ok(entries);
        }
        let root = Path::new(if folder.is_empty() { "." } else { folder });
        let mut entries = Vec::new();
        let is_open = |it: &walkdir::DirEntry| {
            it.depth() == 0 || !it.file_type().is_dir() || !is_hidden(&it.file_name().to_string_lossy())
        };
        for entry in WalkDir::new(root).follow_links(true).max_depth(depth).into_iter().filter_entry(is_open) {
            let entry = entry.or_fail(|| format!("cannot list {}", root.display()))?;
            if entry.file_type().is_dir() {
                table_log::check(entry.path(), &endpoint.findings)?;
                continue;
            }
            let inner = entry.path().strip_prefix(root).unwrap_or(entry.path());
            let names = Vec::from_iter(inner.iter().map(|name| name.to_string_lossy()));
            entries.push((names.join("/"), Blob::on_disk(Path::new(folder).join(inner))));
            if entries.len() > MOST_FILES {
                return Err(Error::failed(format!("{} has more files than the limit of {MOST_FILES}", root.display())));
            }
        }
        Ok(entries)
    }
}

/// Hadoop's markers and checksums, such as `_SUCCESS` and `.part-0.crc`.
pub fn is_hidden(name: &str) -> bool {
    name.starts_with(['_', '.']) && !name.contains('=')
}

/// A name as a file's, with what a path would misread escaped as in a URL.
pub fn escaped(name: &str) -> String {
    let escape = |(at, character): (usize, char)| {
        if "/\\:*?\"<>|%".contains(character) || character.is_ascii_control() || (at == 0 && character == '.') {
            format!("%{:02X}", u32::from(character))
        } else {
            character.to_string()
        }
    };
    name.char_indices().map(escape).collect()
}
