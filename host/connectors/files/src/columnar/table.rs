//! A table in Parquet or ORC files.

use std::collections::HashSet;

use typehop_connector::FileOptions;
use typehop_findings::{Code, Finding, Result};
use typehop_plugin::{Domain, Special};
use typehop_schema::{Column, alike};
use typehop_types::Declared;
use typehop_values::Cell;

use super::file::{Cause, ColumnarFile};
use super::guard::guarded;
use super::meaning::Meaning;
use super::shape::{Member, Shape};
use super::view::View;
use crate::notes::Notes;
use crate::part::Part;
use crate::rows::{Rows, WantedColumn};
use crate::table::FileTable;

struct ColumnarTable<F> {
    parts: Vec<Part>,
    options: FileOptions,
    members: Vec<Member>,
    rows: u64,
    notes: Notes,
    format: std::marker::PhantomData<fn() -> F>,
}

pub fn open<F: ColumnarFile>(parts: Vec<Part>, options: &FileOptions, notes: &Notes) -> Result<Box<dyn FileTable>> {
    let mut members = Vec::new();
    let mut rows = 0u64;
    let mut lacks = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        let file: F = open_part(part, options)?;
        rows = rows.saturating_add(file.row_count());
        if index == 0 {
            members = file.members().to_vec();
        }
        let known = members.len();
        let lacking = merge(&mut members, file.members()).map_err(|how| part.differs_from(&parts[0], how))?;
        lacks.extend(lacking.iter().map(|column| part.lacks(column)));
        lacks.extend(members[known..].iter().map(|member| parts[0].lacks(&member.name)));
        if parts.len() > 1 {
            part.blob.release();
        }
    }
    let mut told = HashSet::new();
    lacks.into_iter().filter(|finding| told.insert(finding.column.clone())).for_each(|finding| notes.add(finding));
    Ok(Box::new(ColumnarTable::<F> {
        parts,
        options: options.clone(),
        members,
        rows,
        notes: notes.clone(),
        format: std::marker::PhantomData,
    }))
}

fn open_part<F: ColumnarFile>(part: &Part, options: &FileOptions) -> Result<F> {
    let size = match part.blob.object().map(|object| object.size()) {
        Some(size) => Some(size),
        None => part.blob.file()?.metadata().ok().map(|file| file.len()),
    };
    if size == Some(0) {
        return Err(part.bad(format!("{part} is empty")).hint("export it again"));
    }
    reading::<F, _>(part, || F::open(&part.blob, options))
}

pub fn column_names<F: ColumnarFile>(part: &Part, options: &FileOptions) -> Vec<String> {
    let names = |file: F| file.members().iter().map(|member| member.name.clone()).collect();
    open_part(part, options).map(names).unwrap_or_default()
}

fn reading<F: ColumnarFile, T>(part: &Part, work: impl FnOnce() -> Result<T, Cause>) -> Result<T> {
    guarded(work).map_err(|cause| {
        part.bad(format!("cannot read {part} as {}: {cause}", F::FORMAT))
            .hint("if the file is cut short or damaged, fetch or export it again")
    })
}

fn check_readable(members: &[Member], kept: &[Column]) -> Result<()> {
    let kept: HashSet<&String> = kept.iter().map(|column| &column.name).collect();
    let mut names = HashSet::new();
    for Member { name, shape, .. } in members.iter().filter(|member| kept.contains(&member.name)) {
        let (reason, effect) = match shape.unreadable() {
            _ if !names.insert(name) => ("appears twice", "leaves out both"),
            Some(reason) => (reason, "leaves it out"),
            None => continue,
        };
        let mut finding = Finding::new(Code::BadFile, format!("column `{name}` {reason}")).column(name);
        if kept.iter().any(|other| !alike(other, name)) {
            finding = finding.option("skip-column", name, effect);
        }
        return Err(finding.advice("export the file again, with that column changed").into());
    }
    Ok(())
}

/// Joins a part's columns to the table's by name, and gives those that it lacks. One is NOT NULL only if every part says so.
fn merge(members: &mut Vec<Member>, others: &[Member]) -> Result<Vec<String>, String> {
    const WIDENINGS: [&[&str]; 2] = [&["INT8", "INT16", "INT32", "INT64"], &["TINYINT", "SMALLINT", "INT", "BIGINT"]];
    let places = places(members, others);
    let mut lacking = Vec::new();
    for (member, place) in members.iter_mut().zip(&places) {
        let Some(other) = place.map(|at| &others[at]) else {
            member.nullable = true;
            lacking.push(member.name.clone());
            continue;
        };
        let rank = |widening: &[&str], shape: &Shape| widening.iter().position(|name| *name == shape.to_string());
        match WIDENINGS.iter().find_map(|it| rank(it, &member.shape).zip(rank(it, &other.shape))) {
            Some((own, others)) if own < others => member.shape = other.shape.clone(),
            None if member.shape != other.shape => return Err(format!("it has `{other}` in place of `{member}`")),
            _ => {}
        }
        member.nullable |= other.nullable;
    }
    let taken = HashSet::<usize>::from_iter(places.into_iter().flatten());
    let added = others.iter().enumerate().filter(|(at, _)| !taken.contains(at));
    members.extend(added.map(|(_, other)| Member { nullable: true, ..other.clone() }));
    Ok(lacking)
}

/// Where each of the table's columns is among a part's.
fn places(members: &[Member], own: &[Member]) -> Vec<Option<usize>> {
    let place = |(at, member): (usize, &Member)| match own.get(at) {
        Some(same) if same.name == member.name => Some(at),
        _ => own.iter().position(|other| other.name == member.name),
    };
    members.iter().enumerate().map(place).collect()
}

impl<F: ColumnarFile> FileTable for ColumnarTable<F> {
    fn parts(&self) -> &[Part] {
        &self.parts
    }

    fn columns(&self) -> Vec<Column> {
        let column = |Member { name, shape, nullable }: &Member| {
            // No writer has to check that what it calls JSON is.
            let domain =
                matches!(shape, Shape::Leaf(_, Meaning::Json)).then(|| Domain::json().with([Special::Anything]));
            Column {
                nullable: *nullable,
                ..Column::new(name, Declared { domain: domain.map(Box::new), ..Declared::new(shape.to_string()) })
            }
        };
        self.members.iter().map(column).collect()
    }

    fn admit(&self, kept: &mut Vec<Column>) -> Result<()> {
        check_readable(&self.members, kept).map_err(|error| error.within(&self.parts[0]))
    }

    fn row_count(&self) -> u64 {
        self.rows
    }

    fn read(&self, wanted: &[WantedColumn], rows: &mut Rows) -> Result<()> {
        let mut scratch = String::new();
        for part in &self.parts {
            let file: F = open_part(part, &self.options)?;
            let (mut joined, members) = (self.members.clone(), file.members().to_vec());
            if merge(&mut joined, &members).is_err() || joined != self.members {
                return Err(part.bad(format!("{part} changed while it was being read")).hint("try again"));
            }
            let places = places(&self.members, &members);
            let (mut wanted, absent): (Vec<&WantedColumn>, Vec<_>) =
                wanted.iter().partition(|it| places[it.column].is_some());
            wanted.sort_by_key(|wanted| places[wanted.column]);
            let positions = Vec::from_iter(wanted.iter().filter_map(|wanted| places[wanted.column]));
            let promised = file.row_count();
            let calendar = file.calendar();
            let mut found = 0;
            let mut batches = reading::<F, _>(part, || file.batches(&positions))?;
            while let Some(batch) = reading::<F, _>(part, || batches.next().transpose())? {
                let arrays = batch.columns().iter().zip(&positions);
                let views = arrays.map(|(array, &position)| View::new(array, &members[position].shape, &calendar));
                let views: Vec<View> = reading::<F, _>(part, || views.collect())?;
                for (_, &position) in views.iter().zip(&positions).filter(|(view, _)| view.is_rebased()) {
                    let name = &members[position].name;
                    let message = format!(
                        "column `{name}` has early days, which its writer counted by the Julian calendar; \
                         they keep the dates that it showed"
                    );
                    self.notes.add(Finding::new(Code::CalendarChanged, message).column(name));
                }
                for row in 0..batch.num_rows() {
                    for (view, wanted) in views.iter().zip(&wanted) {
                        rows.builder.push(wanted.position, view.cell(row, &mut scratch));
                    }
                    absent.iter().for_each(|wanted| rows.builder.push(wanted.position, Cell::Null));
                    rows.end_row(part)?;
                }
                found += batch.num_rows() as u64;
            }
            if self.parts.len() > 1 {
                part.blob.release();
            }
            if found < promised {
                return reading::<F, _>(part, || Err(format!("it has {found} of the {promised} rows it lists").into()));
            }
        }
        Ok(())
    }
}
