//! Rows in, and the step at which they appear.

use typehop_findings::Result;
use typehop_plugin::Domain;
use typehop_schema::{Table, TableName};
use typehop_values::Batch;

use crate::catalog::Catalog;
use crate::field::{Field, Inlet};

/// How the rows that were written come to be seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Publishing {
    /// They are added to a table that exists, when the transaction is committed.
    Transaction,
    /// They are added as they come, and nothing takes them back.
    Immediate,
    /// Each write makes its table anew, and the commit puts it in the place of any old one.
    WholeTable,
}

/// A sink encodes but never judges: the cells that it is given were already converted to each field's domain and
/// checked against it. If it would still change or refuse one, that is an error with `Exit::Protected`.
pub trait Sink: Catalog {
    fn publishing(&self) -> Publishing {
        Publishing::Transaction
    }

    /// Adds to the fields of a table, which need not exist yet, what only this sink knows of them: a narrower
    /// domain, another way in, or a screen for the values that it would refuse or change.
    fn adapt(&mut self, _table: &TableName, _inlets: &mut [Inlet<'_>]) -> Result<()> {
        Ok(())
    }

    /// Tells which columns a table that is about to be read was written with, for a target that keeps no names.
    fn name_columns(&mut self, _table: &TableName, _names: Vec<String>) {}

    /// The domain in which a text file's values of this inferred one keep their own characters here, if they can.
    fn as_written(&self, _inferred: &Domain) -> Option<Domain> {
        None
    }

    /// Writes the rows, and counts them. An `Err` from `batches` is returned as it is.
    fn write(
        &mut self,
        table: &Table,
        fields: &[Field],
        batches: &mut dyn Iterator<Item = Result<Batch>>,
    ) -> Result<u64>;

    /// Places for so many files, which others write and the commit publishes as one table.
    fn stage_parts(&mut self, _count: usize) -> Result<Vec<String>> {
        Err(typehop_findings::Error::usage("this target takes no table in parts"))
    }

    /// Publishes what was written.
    fn commit(&mut self) -> Result<()>;

    /// Takes back what was written and not yet published.
    fn rollback(&mut self) -> Result<()>;

    /// Whether one commit must publish every table, as they are in one file.
    fn commits_all_at_once(&self) -> bool {
        false
    }

    /// Whether other connections may write other tables meanwhile.
    fn takes_several_writers(&self) -> bool {
        true
    }

    /// Whether `write` gives the count of rows that the table took, where a trigger may drop some.
    fn counts_stored_rows(&self) -> bool {
        false
    }

    /// Whether `write` is one statement, within which rows may point at each other in any order.
    fn writes_at_once(&self) -> bool {
        false
    }
}
