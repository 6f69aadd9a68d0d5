//! A connection to a server whose scans of large tables are shared out among lanes.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;

use typehop_connector::{
    Canceller, Catalog, Connector, KeyRange, Scan, Security, Sink, Source, SqlSession, TableOrQuery, Versions,
    sees_other_rows,
};
use typehop_findings::{Error, Result};
use typehop_schema::{Table, TableName};
use typehop_types::Mapper;
use typehop_values::Batch;

use super::Lanes;
use super::bounds::{Bounds, Cut};
use crate::side_by_side::joined;

pub(super) struct Splitting {
    inner: Box<dyn Connector>,
    lanes: Arc<Lanes>,
    bounds: HashMap<TableName, Option<Bounds>>,
}

impl Splitting {
    pub fn new(inner: Box<dyn Connector>, lanes: Arc<Lanes>) -> Self {
        Self { inner, lanes, bounds: HashMap::new() }
    }

    fn read_with(
        &mut self,
        helpers: &mut [Box<dyn Connector>],
        (scan, table): (&Scan<'_>, &TableName),
        deliver: &mut dyn FnMut(Batch) -> Result<()>,
    ) -> Result<()> {
        if !self.bounds.contains_key(table) {
            let bounds = Bounds::find(self.inner.sql_session()?, table, helpers.len() as u64 + 1)?;
            self.bounds.insert(table.clone(), bounds);
        }
        let Some(Bounds { column, cuts }) = &self.bounds[table] else {
            return self.inner.source()?.read(scan, deliver);
        };
        let next_piece = &AtomicUsize::new(0);
        let (sender, batches) = mpsc::sync_channel(1);
        let read_pieces = |connector: &mut Box<dyn Connector>, sender: mpsc::SyncSender<Batch>| {
            let mut send = |batch| sender.send(batch).map_err(|_| Error::failed("the reading was given up"));
            loop {
                let piece = next_piece.fetch_add(1, Ordering::Relaxed);
                if piece > cuts.len() {
                    return Ok(());
                }
                let [start, end] = [piece.checked_sub(1), Some(piece)].map(|at| cuts.get(at?).map(Cut::value));
                let read = connector
                    .source()?
                    .read(&Scan { range: Some(KeyRange { column, start, end }), ..*scan }, &mut send);
                read.inspect_err(|_| next_piece.store(cuts.len() + 1, Ordering::Relaxed))?;
            }
        };
        thread::scope(|scope| {
            let start = |connector| {
                let (sender, read_pieces) = (sender.clone(), &read_pieces);
                scope.spawn(move || read_pieces(connector, sender))
            };
            let readers = Vec::from_iter([&mut self.inner].into_iter().chain(helpers).map(start));
            drop(sender);
            let delivered = batches.into_iter().try_for_each(deliver);
            readers.into_iter().map(joined).fold(delivered, Result::and)
        })
    }
}

impl Source for Splitting {
    fn read(&mut self, scan: &Scan<'_>, deliver: &mut dyn FnMut(Batch) -> Result<()>) -> Result<()> {
        let is_whole = scan.fields.iter().filter_map(|field| field.expression.as_deref()).any(sees_other_rows);
        let table = match scan.from {
            TableOrQuery::Table(table)
                if scan.range.is_none() && scan.order.is_empty() && !is_whole && !self.lanes.whole.contains(table) =>
            {
                table
            }
            _ => return self.inner.source()?.read(scan, deliver),
        };
        let mut helpers = self.lanes.take();
        if helpers.is_empty() {
            return self.inner.source()?.read(scan, deliver);
        }
        // A read that fails may end a helper's snapshot, so they are not used again.
        self.read_with(&mut helpers, (scan, table), deliver)?;
        self.lanes.give(helpers);
        Ok(())
    }
}

impl Connector for Splitting {
    fn versions(&self) -> Versions {
        self.inner.versions()
    }

    fn security(&self) -> Security {
        self.inner.security()
    }

    fn canceller(&self) -> Canceller {
        self.inner.canceller()
    }

    fn as_source(&mut self) -> Option<&mut dyn Source> {
        self.inner.as_source()?;
        Some(self)
    }

    fn as_sink(&mut self) -> Option<&mut dyn Sink> {
        self.inner.as_sink()
    }

    fn as_sql_session(&mut self) -> Option<&mut dyn SqlSession> {
        self.inner.as_sql_session()
    }

    fn why_no_sql(&self) -> Error {
        self.inner.why_no_sql()
    }
}

impl Catalog for Splitting {
    fn mapper(&self) -> &Mapper {
        self.inner.mapper()
    }

    fn tables(&mut self, schema: Option<&str>) -> Result<Vec<TableName>> {
        self.inner.tables(schema)
    }

    fn other_objects(&mut self, schema: Option<&str>) -> Result<Vec<String>> {
        self.inner.other_objects(schema)
    }

    fn describe(&mut self, table: &TableName) -> Result<Option<Table>> {
        self.inner.describe(table)
    }

    fn possible_children(&mut self, parents: &[TableName]) -> Result<Vec<TableName>> {
        self.inner.possible_children(parents)
    }

    fn place_of(&mut self, table: &TableName) -> Result<String> {
        self.inner.place_of(table)
    }

    fn describes_details(&self) -> bool {
        self.inner.describes_details()
    }
}
