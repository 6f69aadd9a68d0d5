//! Where a stream's rows go: into the caller's transaction, or into a table of the run's own, a commit at a time.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use typehop_connector::{Field, Sink, SqlSession};
use typehop_findings::Result;
use typehop_schema::{Sql, Table};
use typehop_values::Batch;

use super::lock::lock;
use crate::side_by_side::joined;
use crate::statements::execute;

/// A run that dies loses the leg that it was in: a sixteenth of its rows so far, within these bounds.
const LEGS_SO_FAR: u64 = 16;
const LEG_ROWS: [u64; 2] = [2000, 500_000];

type Batches<'a> = &'a mut dyn Iterator<Item = Result<Batch>>;

pub(super) enum Outlet<'a> {
    Whole(&'a mut dyn Sink),
    /// Each session takes the next batch when it is ready for one.
    Shared {
        sessions: Vec<&'a mut dyn SqlSession>,
        sql: &'a Sql,
        commits_often: bool,
    },
}

impl Outlet<'_> {
    pub fn write(&mut self, table: &Table, fields: &[Field], batches: Batches<'_>) -> Result<u64> {
        let (sessions, legs) = match self {
            Self::Whole(sink) => return sink.write(table, fields, batches),
            Self::Shared { sessions, sql, commits_often } => {
                (sessions, &Legs { sql, table, fields, are_short: *commits_often })
            }
        };
        if let [only] = &mut sessions[..] {
            return legs.write(*only, batches);
        }
        let has_failed = &AtomicBool::new(false);
        let (sender, receiver) = mpsc::sync_channel(1);
        let receiver = Arc::new(Mutex::new(receiver));
        thread::scope(|scope| {
            let writers = Vec::from_iter(sessions.iter_mut().map(|session| {
                let receiver = receiver.clone();
                scope.spawn(move || {
                    let written = legs.write(*session, &mut std::iter::from_fn(|| lock(&receiver).recv().ok().map(Ok)));
                    written.inspect_err(|_| has_failed.store(true, Ordering::Relaxed))
                })
            }));
            drop(receiver);
            let mut unfailed = batches.take_while(|_| !has_failed.load(Ordering::Relaxed));
            let fed = unfailed.try_for_each(|batch| batch.map(|batch| _ = sender.send(batch)));
            drop(sender);
            let written = Vec::from_iter(writers.into_iter().map(joined));
            fed.and(written.into_iter().sum())
        })
    }

    /// Lets go of the target's locks, without waiting for the source.
    pub fn give_up(&mut self) {
        if let Self::Whole(sink) = self {
            _ = sink.rollback();
        }
    }
}

struct Legs<'a> {
    sql: &'a Sql,
    table: &'a Table,
    fields: &'a [Field],
    are_short: bool,
}

impl Legs<'_> {
    fn write(&self, session: &mut dyn SqlSession, batches: Batches<'_>) -> Result<u64> {
        let mut batches = batches.peekable();
        let mut written = 0;
        while batches.peek().is_some() {
            let [least, most] = LEG_ROWS;
            let mut room = if self.are_short { (written / LEGS_SO_FAR).clamp(least, most) } else { u64::MAX };
            let mut leg = std::iter::from_fn(|| {
                let batch = if room > 0 { batches.next()? } else { return None };
                room = room.saturating_sub(batch.as_ref().map_or(0, |batch| batch.rows as u64));
                Some(batch)
            });
            session.begin()?;
            written += self.write_leg(session, &mut leg).inspect_err(|_| _ = session.rollback())?;
        }
        Ok(written)
    }

    fn write_leg(&self, session: &mut dyn SqlSession, leg: Batches<'_>) -> Result<u64> {
        execute(session, self.sql.identity_insert(self.table, true))?;
        let written = session.write(self.table, self.fields, leg)?;
        execute(session, self.sql.identity_insert(self.table, false))?;
        session.commit().map(|()| written)
    }
}
