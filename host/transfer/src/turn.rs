//! Runs that write the same table take turns, from before one looks at it until it has ended.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::path::PathBuf;
use std::time::Duration;
use std::{env, io, thread};

use twox_hash::XxHash3_128;
use typehop_connector::Connector;
use typehop_environment::Interrupt;
use typehop_findings::{OrFail, Result};
use typehop_schema::{Sql, TableName};

use crate::source_table::SourceTable;
use crate::statements::single_number;

const BETWEEN_TRIES: Duration = Duration::from_millis(100);

/// A server's locks go with the connection that took them. A lock file goes with this.
#[must_use]
pub struct Turn(Option<(PathBuf, File)>);

/// To be called before the source's tables are described, if the target is to be written.
pub fn make_way(source: &mut dyn Connector, target: &mut dyn Connector) -> Result<()> {
    let file = target.as_sql_session().and_then(|target| target.database_file());
    match (source.as_sql_session(), file) {
        (Some(source), Some(file)) => source.make_way_for(file),
        _ => Ok(()),
    }
}

/// Only statements can get in each other's way: a table that is written whole appears in one step.
/// A slice goes into a table of its own, while the run that it belongs to has the database's turn.
pub fn take_turn(
    target: &mut dyn Connector,
    source_tables: &[SourceTable],
    is_slice: bool,
    interrupt: &Interrupt,
) -> Result<Turn> {
    let Some(target) = target.as_sql_session() else { return Ok(Turn(None)) };
    let sql = Sql::new(target.mapper());
    let mut waiter = Waiter { interrupt, has_said: false };
    let places =
        source_tables.iter().map(|source_table| Ok(key_of(&target.place_of(&sql.target_name(&source_table.into))?)));
    let keys = Vec::from_iter(places.collect::<Result<BTreeSet<i64>>>()?);
    let queries = target.safeguards().turn_queries(&keys);
    let locked = queries.iter().try_for_each(|query| waiter.until(|| Ok(single_number(target, query)? == Some(1))));
    match locked {
        Ok(()) if !queries.is_empty() => return Ok(Turn(None)),
        Err(error) if error.is_transient() => return Err(error),
        // A cluster may refuse such locks.
        _ => {}
    }
    let path = match target.database_file() {
        _ if is_slice => env::temp_dir().join(format!("typehop-turn-{:016x}", keys.first().unwrap_or(&0))),
        Some(file) => {
            let mut name = file.as_os_str().to_owned();
            name.push("-typehop-turn");
            name.into()
        }
        None => env::temp_dir().join(format!("typehop-turn-{:016x}", key_of(&target.place_of(&TableName::new(""))?))),
    };
    let mut locked = None;
    waiter.until(|| {
        locked = try_lock(&path).or_fail(|| format!("cannot lock {}", path.display()))?;
        Ok(locked.is_some())
    })?;
    Ok(Turn(locked.map(|file| (path, file))))
}

/// A name may yet be matched without regard to letter case.
fn key_of(place: &str) -> i64 {
    XxHash3_128::oneshot(place.to_lowercase().as_bytes()) as i64
}

struct Waiter<'a> {
    interrupt: &'a Interrupt,
    has_said: bool,
}

impl Waiter<'_> {
    fn until(&mut self, mut is_had: impl FnMut() -> Result<bool>) -> Result<()> {
        while !is_had()? {
            if !self.has_said {
                tracing::info!("waiting for another typehop run to finish with the target's tables");
                self.has_said = true;
            }
            self.interrupt.check()?;
            thread::sleep(BETWEEN_TRIES);
        }
        Ok(())
    }
}

fn try_lock(path: &PathBuf) -> io::Result<Option<File>> {
    // Another user's file can still be locked if it is opened only for reading.
    let file = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            File::options().append(true).create(true).open(path)?
        }
        opened => opened?,
    };
    match file.try_lock() {
        // The run before may have removed the file since it was opened.
        Ok(()) if same_file::Handle::from_path(path).ok() == Some(same_file::Handle::from_file(file.try_clone()?)?) => {
            Ok(Some(file))
        }
        Ok(()) | Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        if let Some((path, _locked)) = &self.0 {
            _ = fs::remove_file(path);
        }
    }
}
