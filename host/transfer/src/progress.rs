//! What a sync or a resumed copy notes in the target for the next run. Each note stays true whenever a run ends, so
//! none need be committed with any rows.

use std::sync::{Mutex, PoisonError};

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use twox_hash::XxHash3_128;
use typehop_connector::{Catalog, SqlSession};
use typehop_findings::Result;
use typehop_schema::{Sql, TableName};

use crate::source_table::SourceTable;
use crate::state::{PAGE_CHARACTERS, StateTable};
use crate::statements::execute;

/// The ranges in which a table was last found equal to its source.
pub(crate) const SYNCED: &str = "synced";
/// The ranges of the source that a waiting table's rows came from.
pub(crate) const WAITING: &str = "waiting";
/// The source of the unfinished copy that gave a table its rows, if it has any.
const CLAIM: &str = "resume";

const MARKS_A_PAGE: usize = PAGE_CHARACTERS * 6 / u64::BITS as usize;

/// Each mark is a hash of all that was true of one range of keys.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Marks {
    /// What they are about, if that is more than their table.
    pub subject: u128,
    /// The keys in a range. 0 if there are no marks.
    pub width: i128,
    pub marks: Vec<u64>,
}

impl Marks {
    fn pages(&self) -> Vec<String> {
        let page =
            |marks: &[u64]| BASE64_STANDARD_NO_PAD.encode(Vec::from_iter(marks.iter().flat_map(|it| it.to_le_bytes())));
        let first = (*self != Self::default()).then(|| format!("{} {}", self.subject, self.width));
        first.into_iter().chain(self.marks.chunks(MARKS_A_PAGE).map(page)).collect()
    }

    fn of_pages(pages: &[String]) -> Option<Self> {
        let (subject, width) = pages.first()?.split_once(' ')?;
        let bytes =
            pages[1..].iter().map(|page| BASE64_STANDARD_NO_PAD.decode(page).ok()).collect::<Option<Vec<_>>>()?;
        let marks = bytes.iter().flat_map(|page| page.as_chunks().0).map(|mark| u64::from_le_bytes(*mark)).collect();
        Some(Self { subject: subject.parse().ok()?, width: width.parse().ok().filter(|width| *width >= 0)?, marks })
    }
}

/// To be used outside any transaction.
pub(crate) struct Progress {
    sql: Sql,
    /// Held while it is written, since the table has no key by which writers could pass each other.
    state: Mutex<StateTable>,
}

/// What tells one source's table from another.
pub(crate) fn origin(source: &mut dyn Catalog, table: &SourceTable) -> Result<String> {
    let place = table.query.clone().map_or_else(|| source.place_of(&table.table.name), Ok)?;
    Ok(format!("{:x}", XxHash3_128::oneshot(place.as_bytes())))
}

impl Progress {
    pub fn find(target: &mut dyn SqlSession, sql: &Sql) -> Result<Self> {
        Ok(Self { sql: sql.clone(), state: Mutex::new(StateTable::find(target, sql)?) })
    }

    /// What cannot be understood is as if it had not been noted.
    pub fn marks(&self, target: &mut dyn SqlSession, table: &TableName, item: &str) -> Result<Marks> {
        match self.pages(target, table, item) {
            // It may be another user's.
            Err(error) if !error.is_transient() && error.message.starts_with("cannot read") => Ok(Marks::default()),
            pages => Ok(Marks::of_pages(&pages?).unwrap_or_default()),
        }
    }

    pub fn set_marks(&self, target: &mut dyn SqlSession, table: &TableName, item: &str, marks: &Marks) -> Result<()> {
        self.set(target, (table, item), &marks.pages())
    }

    pub fn is_claimed(&self, target: &mut dyn SqlSession, table: &TableName, origin: &str) -> Result<bool> {
        Ok(self.pages(target, table, CLAIM)? == [origin])
    }

    pub fn claim(&self, target: &mut dyn SqlSession, table: &TableName, origin: String) -> Result<()> {
        self.set(target, (table, CLAIM), &[origin])
    }

    /// What claims a table, to be run in the step that makes it.
    pub fn claiming(&self, table: &TableName, origin: String) -> Vec<String> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner).set_pages(&self.sql, (table, CLAIM), &[], &[origin])
    }

    /// For a table that another kind of run has written.
    pub fn disclaim(&self, target: &mut dyn SqlSession, table: &TableName) -> Result<()> {
        self.set(target, (table, CLAIM), &[])
    }

    pub fn make_table(&self, target: &mut dyn SqlSession) -> Result<()> {
        execute(target, self.state.lock().unwrap_or_else(PoisonError::into_inner).create(&self.sql)?)
    }

    /// Once a resumed copy is complete, nothing of it is left.
    pub fn forget<'a>(&self, target: &mut dyn SqlSession, tables: impl Iterator<Item = &'a TableName>) -> Result<()> {
        for table in tables {
            [CLAIM, WAITING, SYNCED].into_iter().try_for_each(|item| self.set(target, (table, item), &[]))?;
        }
        let drop = self.state.lock().unwrap_or_else(PoisonError::into_inner).drop_if_empty(target, &self.sql)?;
        execute(target, drop)
    }

    fn pages(&self, target: &mut dyn SqlSession, table: &TableName, item: &str) -> Result<Vec<String>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner).pages(target, &self.sql, table, item)
    }

    fn set(&self, target: &mut dyn SqlSession, (table, item): (&TableName, &str), pages: &[String]) -> Result<()> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let old = state.pages(target, &self.sql, table, item)?;
        if old == pages {
            return Ok(());
        }
        if let Err(refusal) = execute(target, state.create(&self.sql)?) {
            // Another run may have made it.
            *state = StateTable::find(target, &self.sql)?;
            if state.is_missing() {
                return Err(refusal);
            }
        }
        target.begin()?;
        let written = execute(target, state.set_pages(&self.sql, (table, item), &old, pages));
        written.and_then(|()| target.commit()).inspect_err(|_| _ = target.rollback())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_come_back_from_pages_that_fit_their_column() {
        let marks = Marks { subject: u128::MAX, width: 128, marks: (0..1000).map(|n| u64::MAX - n).collect() };
        let pages = marks.pages();
        assert!(pages.iter().all(|page| page.len() <= PAGE_CHARACTERS));
        assert_eq!(Marks::of_pages(&pages), Some(marks));
        assert_eq!(Marks::default().pages(), [""; 0]);
    }
}
