//! Opens a database file for its role.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};
use tempfile::{NamedTempFile, TempPath};
use typehop_connector::{Endpoint, Role};
use typehop_findings::{Error, OrFail, Result};

use crate::fault;

/// The most that SQLite's counter of milliseconds holds.
const LONGEST_WAIT: Duration = Duration::from_millis(i32::MAX as u64);

pub struct DatabaseFile {
    path: PathBuf,
    copy: Option<TempPath>,
    /// It was made by opening it.
    is_new: bool,
}

impl DatabaseFile {
    pub fn open(endpoint: &Endpoint) -> Result<(Self, Connection)> {
        // SQLite takes a relative path that starts with `file:` for a URI.
        let given = std::path::absolute(&endpoint.location).or_fail(|| endpoint.label.clone())?;
        let is_new = endpoint.role == Role::Target && fs::symlink_metadata(&given).is_err();
        let connection = match endpoint.role {
            Role::Source if !given.exists() => {
                return Err(Error::failed(format!("there is no file {}", endpoint.label)).hint("check the path"));
            }
            Role::Preview if !given.exists() => connect(Path::new(":memory:"), endpoint)?,
            _ => connect(&given, endpoint).inspect_err(|_| {
                if is_new && fs::metadata(&given).is_ok_and(|file| file.len() == 0) {
                    _ = fs::remove_file(&given);
                }
            })?,
        };
        let path = fs::canonicalize(&given).unwrap_or(given);

        Ok((Self { path, copy: None, is_new }, connection))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The path with this ending, as SQLite names a journal.
    fn beside(&self, ending: &str) -> PathBuf {
        let mut name = self.path.clone().into_os_string();
        name.push(ending);
        name.into()
    }

    /// A copy that failed leaves no empty database behind. The lock keeps it from being another program's by now.
    pub fn remove_if_unused(&self, connection: &Connection) {
        let is_empty = || {
            connection.busy_timeout(Duration::ZERO)?;
            connection.execute_batch("BEGIN EXCLUSIVE")?;
            connection.query_row("SELECT count(*) = 0 FROM sqlite_schema", [], |row| row.get::<_, bool>(0))
        };
        if self.is_new && is_empty() == Ok(true) {
            ["", "-journal", "-wal", "-shm"].into_iter().for_each(|ending| _ = fs::remove_file(self.beside(ending)));
        }
    }

    /// Ends the reader's hold on the file, and connects to a temporary copy of it.
    pub fn move_to_copy(&mut self, reader: &Connection, endpoint: &Endpoint) -> Result<Connection> {
        let copy = NamedTempFile::new().or_fail(|| format!("cannot make a snapshot of {}", endpoint.label))?;
        let copy = self.copy.insert(copy.into_temp_path());
        let copied = reader.execute_batch("COMMIT").and_then(|()| reader.execute("VACUUM INTO ?", [copy.to_str()]));
        copied.map_err(|error| fault(endpoint, error))?;
        connect(copy, endpoint)
    }
}

fn connect(path: &Path, endpoint: &Endpoint) -> Result<Connection> {
    let failed = |error| fault(endpoint, error);
    let access = match endpoint.role {
        Role::Target => OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE,
        Role::Source | Role::Preview => OpenFlags::SQLITE_OPEN_READ_ONLY,
    };
    let connection = Connection::open_with_flags(path, access | OpenFlags::SQLITE_OPEN_NO_MUTEX).map_err(failed)?;
    connection.busy_timeout(endpoint.timeouts.connect.unwrap_or(LONGEST_WAIT).min(LONGEST_WAIT)).map_err(failed)?;
    // As SQLite has it unless built otherwise: replacing a parent's rows must not cascade to its children.
    connection.execute_batch("PRAGMA foreign_keys = OFF; PRAGMA cache_size = -8192").map_err(failed)?;
    set_pragmas(&connection, endpoint)?;
    endpoint.run_connect_sql(|statement| connection.execute_batch(statement).map_err(failed))?;
    if endpoint.role == Role::Source {
        connection.execute_batch("BEGIN").map_err(failed)?;
    }
    // The first read starts the snapshot, and shows whether this is a database at all.
    connection.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(())).map_err(failed)?;
    Ok(connection)
}

fn set_pragmas(connection: &Connection, endpoint: &Endpoint) -> Result<()> {
    let failed = |error| fault(endpoint, error);
    for (name, value) in &endpoint.properties {
        let known: Vec<String> = connection
            .prepare("PRAGMA pragma_list")
            .and_then(|mut list| list.query_map([], |row| row.get(0))?.collect())
            .map_err(failed)?;
        if !known.contains(&name.to_lowercase()) {
            return Err(Error::usage(format!("{}: SQLite has no option `{name}`", endpoint.label))
                .suggest(name, known)
                .hint("an option is the name of a PRAGMA, such as journal_mode"));
        }
        connection.pragma_update(None, name, value).map_err(failed)?;
    }
    Ok(())
}
