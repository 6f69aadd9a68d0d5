//! Reads one side of a comparison as rows of fingerprints.

use typehop_connector::{Field, Scan, Source, TableOrQuery};
use typehop_environment::Interrupt;
use typehop_findings::Result;
use typehop_values::{Batch, Cell, Fingerprinter};

use crate::columns::Decoder;
use crate::job::Job;
use crate::modes::OnMisfit;
use crate::sieve::Sieve;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Source,
    Target,
}

pub(super) struct Row<'a> {
    pub fingerprints: &'a [u128],
    pub fields: &'a [Field],
    pub batch: &'a Batch,
    pub index: usize,
}

/// `copied` is the job and the policy of the copy, which may have left some of the source's values or rows out.
pub(super) fn read_rows(
    rows: &mut dyn Source,
    (job, side): (&Job, Side),
    (copied, on_misfit): (&Job, OnMisfit),
    interrupt: &Interrupt,
    mut visit: impl FnMut(Row<'_>),
) -> Result<()> {
    let (name, fields) = match side {
        Side::Source => (&job.source.table.name, job.source_fields()),
        Side::Target => (&job.target.name, job.target_fields()),
    };
    let mut decoders = Vec::new();
    let mut fingerprinters = Vec::new();
    for pair in &job.columns {
        let from_source = Decoder::towards(&pair.source, &pair.target);
        let [source, target] = Fingerprinter::pair(&from_source.domain, &pair.target.reading.domain);
        decoders.push(if side == Side::Source { from_source } else { Decoder::new(&pair.target) });
        fingerprinters.push(if side == Side::Source { source } else { target });
    }
    let mut sieve = match side {
        Side::Source => Some(Sieve::new(copied, on_misfit)).filter(Sieve::may_leave_out),
        Side::Target => None,
    };
    let mut fingerprints = Vec::new();

    let mut deliver = |batch: Batch| {
        let width = fields.len();
        fingerprints.resize(batch.rows * width, 0);
        for (column, values) in batch.columns.iter().enumerate() {
            let mut refused = Vec::new();
            let decoded = decoders[column].apply(values, &mut refused)?;
            let fingerprinter = &mut fingerprinters[column];
            let decoded = if side == Side::Source { job.columns[column].target.respelled(decoded)? } else { decoded };
            for (row, cell) in decoded.cells().enumerate() {
                fingerprints[row * width + column] = fingerprinter.fingerprint(cell);
            }
            // A value that its plugin refuses is not thereby NULL.
            for misfit in refused {
                fingerprints[misfit.row * width + column] = fingerprinter.fingerprint(values.cell(misfit.row));
            }
        }
        let sifted = sieve.as_mut().map(|sieve| sieve.judge(&batch)).transpose()?;
        for &(column, row) in sifted.iter().flat_map(|sifted| &sifted.nulled) {
            fingerprints[row * width + column] = fingerprinters[column].fingerprint(Cell::Null);
        }
        for index in
            (0..batch.rows).filter(|row| sifted.as_ref().is_none_or(|sifted| !sifted.rejected.contains_key(row)))
        {
            visit(Row { fingerprints: &fingerprints[index * width..][..width], fields: &fields, batch: &batch, index });
        }
        interrupt.check()
    };
    let read = match side {
        Side::Source => job.source.read(rows, &fields, &mut deliver),
        Side::Target => rows.read(&Scan::new(TableOrQuery::Table(name), &fields), &mut deliver),
    };
    read.map_err(|error| error.within(format_args!("cannot read {name}")))
}
