//! Converts a job's batches, and applies the policy to the values that do not fit.

use std::collections::BTreeMap;

use typehop_connector::{shown, shown_key};
use typehop_findings::{Code, Finding, Result};
use typehop_plugin::{Kind, Special};
use typehop_types::Level;
use typehop_values::{Batch, Cell, Misfit, Values, ValuesBuilder, facet};

use crate::columns::{ColumnPair, ColumnPipeline, Converter, counts_bytes_for_characters, how_to_read, take_overflows};
use crate::gate::Passage;
use crate::job::{Action, Job};
use crate::modes::OnMisfit;

pub(crate) struct Sieve<'a> {
    pub job: &'a Job,
    /// The run's.
    usual_policy: OnMisfit,
    /// For each column.
    policies: Vec<OnMisfit>,
    pipelines: Vec<ColumnPipeline>,
    passage: Option<Passage<'a>>,
    /// The rows of the batches before this one.
    rows_before: u64,
}

/// A batch in the target's domains, and the policy's verdicts on it.
#[derive(Default)]
pub(crate) struct Sifted {
    pub columns: Vec<Values>,
    rows: usize,
    /// Every value that does not fit, with its column, whatever becomes of it.
    pub misfits: Vec<(usize, Misfit)>,
    /// The column and row of each value that became NULL.
    pub nulled: Vec<(usize, usize)>,
    pub rejected: BTreeMap<usize, Rejection>,
    /// The rows for which no policy has a way.
    stopping: BTreeMap<usize, Rejection>,
}

/// Why a row cannot be written.
pub(crate) struct Rejection {
    /// From 1, in the order that the source gave.
    pub row_number: u64,
    pub column: usize,
    pub reason: String,
    /// The key or the limit that refuses it, if its values fit.
    pub refused_by: Option<String>,
}

impl<'a> Sieve<'a> {
    pub fn new(job: &'a Job, usual_policy: OnMisfit) -> Self {
        let policies = Vec::from_iter(job.columns.iter().map(|it| job.source.on_misfit(&it.source.name, usual_policy)));
        let pipeline = |(pair, policy): (&ColumnPair, &OnMisfit)| ColumnPipeline::new(pair, *policy == OnMisfit::Text);
        let pipelines = job.columns.iter().zip(&policies).map(pipeline).collect();
        Self { job, usual_policy, policies, pipelines, passage: job.gate.as_deref().map(Passage::new), rows_before: 0 }
    }

    /// Whether a policy could keep a value or a row from the target.
    pub fn may_leave_out(&self) -> bool {
        self.passage.is_some() || self.policies.iter().any(|policy| matches!(policy, OnMisfit::Null | OnMisfit::Reject))
    }

    /// What is done about a column's misfits. A column that was to become text has by now, if it could.
    pub fn way_of(&self, column: usize) -> OnMisfit {
        match self.policies[column] {
            OnMisfit::Null if self.job.columns[column].nullable => OnMisfit::Null,
            OnMisfit::Reject => OnMisfit::Reject,
            _ => OnMisfit::Stop,
        }
    }

    /// Fails at a misfit for which no policy has a way.
    pub fn sift(&mut self, batch: &Batch) -> Result<Sifted> {
        let sifted = self.judge(batch)?;
        match sifted.stopping.first_key_value() {
            Some((&row, rejection)) => Err(self.stop(batch, row, rejection, &sifted).into()),
            None => Ok(sifted),
        }
    }

    /// What the policies leave out.
    pub fn judge(&mut self, batch: &Batch) -> Result<Sifted> {
        let mut sifted = Sifted { rows: batch.rows, ..Sifted::default() };
        let mut misfits = Vec::new();
        for (column, (pipeline, values)) in self.pipelines.iter_mut().zip(&batch.columns).enumerate() {
            let readable = readable(values, &self.job.columns[column].source.reading.domain);
            sifted.columns.push(pipeline.apply(readable.as_ref().unwrap_or(values), &mut misfits)?);
            misfits.extend(values.unreadable.iter().cloned());
            if !self.job.columns[column].nullable {
                misfits.extend(values.null_rows().map(|row| Misfit { row, reason: "the column is NOT NULL".into() }));
            }
            sifted.misfits.extend(misfits.drain(..).map(|misfit| (column, misfit)));
        }
        sifted.misfits.extend(take_overflows(&self.job.columns, &mut sifted.columns));
        for &(column, Misfit { row, ref reason }) in &sifted.misfits {
            let rows = match self.way_of(column) {
                OnMisfit::Null => {
                    sifted.nulled.push((column, row));
                    continue;
                }
                OnMisfit::Reject => &mut sifted.rejected,
                _ => &mut sifted.stopping,
            };
            let row_number = self.rows_before + row as u64 + 1;
            rows.entry(row).or_insert_with(|| Rejection {
                row_number,
                column,
                reason: reason.clone(),
                refused_by: None,
            });
        }
        self.turn_away(&mut sifted)?;
        // A row that is set aside is kept whole, whatever its other values are.
        sifted.nulled.retain(|(_, row)| !sifted.rejected.contains_key(row));
        sifted.stopping.retain(|row, _| !sifted.rejected.contains_key(row));
        self.rows_before += batch.rows as u64;
        Ok(sifted)
    }

    /// Rejects the rows that the gate refuses. One that stops the copy is not there yet.
    fn turn_away(&mut self, sifted: &mut Sifted) -> Result<()> {
        let Some(passage) = &mut self.passage else { return Ok(()) };
        let comparable = passage.comparable(&sifted.columns)?;
        for row in 0..sifted.rows {
            if !sifted.rejected.contains_key(&row)
                && !sifted.stopping.contains_key(&row)
                && let Some((place, reason)) = passage.refusal(&sifted.columns, &comparable, row)?
            {
                let row_number = self.rows_before + row as u64 + 1;
                let refused_by = Some(place.label.clone());
                sifted.rejected.insert(row, Rejection { row_number, column: place.column, reason, refused_by });
            }
        }
        Ok(())
    }

    /// The rows to write.
    pub fn kept(&self, sifted: Sifted) -> Batch {
        let Sifted { mut columns, rows, rejected, .. } = sifted;
        if rejected.is_empty() {
            return Batch { columns, rows };
        }
        for (values, pair) in columns.iter_mut().zip(&self.job.columns) {
            let mut builder = ValuesBuilder::new(&pair.target.reading.domain);
            (0..rows).filter(|row| !rejected.contains_key(row)).for_each(|row| builder.push(values.cell(row)));
            *values = builder.finish();
        }
        Batch { columns, rows: rows - rejected.len() }
    }

    /// It counts the column's misfits in this batch: the rest are not read.
    fn stop(&self, batch: &Batch, row: usize, rejection: &Rejection, sifted: &Sifted) -> Finding {
        let Rejection { row_number, column, reason, .. } = rejection;
        let key = row_key(self.job, batch, row).map(|key| format!(" ({key})")).unwrap_or_default();
        let table = &self.job.source.table.name;
        let pair = &self.job.columns[*column];
        let value = shown(batch.columns[*column].cell(row), &pair.source.reading.domain);
        let name = &pair.source.name;
        let column_type = &pair.column_type;
        let message = format!(
            "table {table}, column {name}, row {row_number}{key}: {value} does not fit {column_type}: {reason}"
        );
        let alike = || sifted.stopping.iter().filter(|(_, other)| other.column == *column);
        let keys = alike().map(|(&row, other)| sample_of(self.job, batch, row, other.row_number));
        let finding = Finding::new(Code::Misfit, message).named_table(table).column(name);
        self.with_ways_out(finding.count(alike().count() as u64).sample(keys), pair, batch.columns[*column].cell(row))
    }

    pub fn with_ways_out(&self, mut finding: Finding, pair: &ColumnPair, cell: Cell<'_>) -> Finding {
        let is_new = matches!(self.job.action, Action::Create(_));
        let is_key = self.job.target.primary_key.contains(&pair.target.name);
        let own_policy = self.job.source.overrides.get(&pair.source.name).and_then(|given| given.on_misfit);
        let policy = own_policy.unwrap_or(self.usual_policy);
        let mut converter = Converter::of(&pair.source.reading);
        let is_unconverted = converter.as_mut().is_some_and(|converter| converter.convert(cell).is_err());
        let is_text_among_numbers = matches!(cell, Cell::Text(_) | Cell::Bytes(_))
            && matches!(pair.source.reading.domain.kind, Kind::Integer | Kind::Float);
        if is_unconverted {
            finding = finding.advice("check the column's `convert` in the spec");
        } else if !is_new
            && converter.is_none()
            && let Some(advice) = how_to_read(cell, pair.target.reading.domain.kind)
        {
            finding = finding.advice(advice);
        } else if let Some(mend) = self.job.mends.get(&pair.target.name).filter(|_| !is_text_among_numbers) {
            finding = finding.option("evolve", "", mend);
        } else if !is_new {
            finding = finding.advice("change the target's column to a type that holds the value");
        }
        if own_policy.is_some() {
            return finding.advice("change the column's `onMisfit` in the spec: `reject` sets such rows aside");
        }
        let is_no_text = matches!(cell, Cell::BrokenText(_)) || matches!(cell, Cell::Text(text) if text.contains('\0'));
        if is_new && is_no_text && converter.is_none() {
            finding = finding.advice("give the column `convert: bytes` in a spec, which keeps every value");
        } else if is_new && policy != OnMisfit::Text && !is_unconverted && cell != Cell::Null && text_holds_more(pair) {
            finding = finding.option("on-misfit", "text", "creates such columns as text");
        }
        if policy != OnMisfit::Null && (pair.nullable || is_new && !is_key) {
            finding = finding.option("on-misfit", "null", "writes NULL for such values, and counts them");
        }
        finding.option("on-misfit", "reject", "sets such rows aside in a file, and copies the rest")
    }
}

fn row_key(job: &Job, batch: &Batch, row: usize) -> Option<String> {
    let part = |at: usize| {
        let source = &job.columns[at].source;
        (source.name.as_str(), batch.columns[at].cell(row), &source.reading.domain)
    };
    let key = shown_key(job.key().into_iter().map(part));
    (!key.is_empty()).then_some(key)
}

/// A row as a finding's sample names it: by its key, or else by its number.
pub(crate) fn sample_of(job: &Job, batch: &Batch, row: usize, row_number: u64) -> String {
    row_key(job, batch, row).unwrap_or_else(|| format!("row {row_number}"))
}

fn text_holds_more(pair: &ColumnPair) -> bool {
    let source = &pair.source.reading.domain;
    let target = &pair.target.reading.domain;
    match (source.kind, target.kind) {
        _ if source.has(Special::Anything) => true,
        (Kind::Text, Kind::Text) => counts_bytes_for_characters(pair),
        (Kind::Binary, Kind::Binary) => {
            source.extra.contains_key(facet::LARGE_OBJECT) || pair.fit.level != Level::Exact
        }
        _ => true,
    }
}

/// With NULL for what the source could not read. `None` if there is no such value.
fn readable(values: &Values, domain: &typehop_plugin::Domain) -> Option<Values> {
    values.unreadable.first()?;
    let (mut unreadable, mut builder) = (values.unreadable.iter().peekable(), ValuesBuilder::new(domain));
    for (row, cell) in values.cells().enumerate() {
        builder.push(if unreadable.next_if(|it| it.row == row).is_some() { typehop_values::Cell::Null } else { cell });
    }
    Some(builder.finish())
}
