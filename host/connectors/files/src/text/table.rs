//! A table in text files: one pass infers its columns, and another reads its rows.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use typehop_connector::{FileFormat, FileOptions, Inference};
use typehop_findings::{Code, Error, Finding, Result};
use typehop_schema::Column;
use typehop_types::Mapper;

use super::by_column::{Habit, check_rules};
use super::chunk::Mark;
use super::files::TextFiles;
use super::infer;
use super::load::TextColumn;
use super::survey::Survey;
use super::tally::ColumnTally;
use crate::format::is_json;
use crate::notes::Notes;
use crate::part::Part;
use crate::rows::{Rows, WantedColumn};
use crate::table::FileTable;

struct TextTable {
    files: TextFiles,
    names: IndexSet<String>,
    repeats: HashMap<String, String>,
    columns: Vec<TextColumn>,
    /// Those about one column, which wait until it is known not to be skipped.
    findings: Vec<Finding>,
    notes: Notes,
    keeps_blank_rows: bool,
    rows: u64,
}

pub fn open(
    parts: Vec<Part>,
    format: FileFormat,
    options: &FileOptions,
    mapper: &Mapper,
    notes: &Notes,
) -> Result<Box<dyn FileTable>> {
    let files = TextFiles { parts, format, options: options.clone() };
    let mut tallies = Vec::<ColumnTally>::new();
    let mut scratch = Default::default();
    let (mut rows, mut blank_rows) = (0, 0);
    let mut blank_lines = Vec::new();
    let mut has_nul = false;
    let mut habits = Vec::<Habit>::new();
    let survey = files.pass_with(Survey { is_for_findings: true, ..Survey::default() }, |chunk| {
        has_nul |= chunk.may_hold_nul();
        for (row, values) in chunk.rows() {
            if row.is_blank {
                blank_rows += 1;
                if blank_rows <= 5 {
                    blank_lines.push(format!("line {}", row.line));
                }
            } else {
                rows += 1;
            }
            for value in values {
                if value.column() >= tallies.len() {
                    tallies.resize_with(value.column() + 1, ColumnTally::default);
                    habits.resize(tallies.len(), Habit::Unseen);
                }
                if value.mark == Mark::Unreadable {
                    continue;
                }
                habits[value.column()].add(chunk.text(value));
                let tally = &mut tallies[value.column()];
                if options.infer == Inference::All || tally.is_empty() {
                    tally.add(chunk.text(value), value.mark, (chunk.part, row.line), &mut scratch);
                } else if !is_json(format) && (options.infer == Inference::Text || tally.texts > 0) {
                    tally.add_clue(chunk.text(value).trim_ascii(), (chunk.part, row.line), &mut scratch);
                }
            }
        }
        Ok(())
    })?;
    let (mut findings, general): (Vec<_>, _) =
        survey.findings.iter().cloned().partition(|finding| finding.column.is_some());
    general.into_iter().for_each(|finding| notes.add(finding));
    let keeps_blank_rows = options.keep_blank_rows.unwrap_or(survey.ends_open || survey.names.len() == 1);
    if blank_rows > 0 && options.keep_blank_rows.is_none() {
        notes.add(of_blank_rows(&files.parts[0], blank_rows, keeps_blank_rows).sample(blank_lines));
    }
    tallies.resize_with(survey.names.len(), ColumnTally::default);
    check_rules(options, &survey, &files.parts[0])?;
    let (columns, inferred) = infer::columns(&files, &survey, &tallies, has_nul, mapper, notes.role)?;
    findings.extend(inferred);
    for (at, name) in survey.names.iter().enumerate() {
        let is_open =
            matches!(format, FileFormat::Csv | FileFormat::Tsv) && options.read_as.iter().all(|it| it.0 != *name);
        findings.extend(habits.get(at).filter(|_| is_open).and_then(|habit| habit.finding(name)));
        let lacking = survey.headers.iter().find(|(_, own)| own.len() < survey.names.len() && !own.contains(&at));
        findings.extend(lacking.filter(|_| !survey.unnamed.contains(&at)).map(|(part, _)| part.lacks(name)));
    }
    let rows = rows + if keeps_blank_rows { blank_rows } else { 0 };
    let Survey { names, repeats, .. } = survey;
    Ok(Box::new(TextTable { files, names, repeats, columns, findings, notes: notes.clone(), keeps_blank_rows, rows }))
}

fn of_blank_rows(file: &Part, count: u64, are_kept: bool) -> Finding {
    let finding = if are_kept {
        let message = format!("rows with no values in {file} are NULLs ({count})");
        Finding::new(Code::FileLayout, message).option("blank-rows", "skip", "leaves them out")
    } else {
        let message = format!("rows with no values in {file} are left out ({count})");
        Finding::new(Code::LinesLeftOut, message).option("blank-rows", "keep", "makes them rows of NULLs")
    };
    finding.object(file).count(count)
}

impl FileTable for TextTable {
    fn parts(&self) -> &[Part] {
        &self.files.parts
    }

    fn columns(&self) -> Vec<Column> {
        self.columns.iter().map(|column| Column::new(&self.names[column.position], column.declared.clone())).collect()
    }

    fn admit(&self, kept: &mut Vec<Column>) -> Result<()> {
        let mut names: HashSet<String> = kept.iter().map(|column| column.name.clone()).collect();
        // A repeat goes with the column whose name it has in the header.
        for (repeat, own) in &self.repeats {
            if !names.contains(own) {
                names.remove(repeat);
            }
        }
        if names.is_empty() && !kept.is_empty() {
            return Err(Error::usage(format!("⟨option:skip-column⟩ leaves {} no column", self.files.parts[0])));
        }
        kept.retain(|column| names.contains(&column.name));
        for finding in &self.findings {
            if finding.column.as_ref().is_some_and(|column| names.contains(column)) {
                self.notes.add(finding.clone());
            }
        }
        Ok(())
    }

    fn row_count(&self) -> u64 {
        self.rows
    }

    fn read(&self, wanted: &[WantedColumn], rows: &mut Rows) -> Result<()> {
        let changed = || {
            let file = &self.files.parts[0];
            file.bad(format!("{file} changed while it was being read")).hint("try again when nothing is writing to it")
        };
        let columns: Vec<TextColumn> =
            wanted.iter().map(|wanted| self.columns[wanted.column].asked_as(wanted.reading)).collect();
        let mut slots = vec![None; self.names.len()];
        let mut scratch = Default::default();
        let mut count = 0;
        let survey = self.files.pass(|chunk| {
            for (row, values) in chunk.rows().filter(|(row, _)| self.keeps_blank_rows || !row.is_blank) {
                slots.fill(None);
                for value in values {
                    *slots.get_mut(value.column()).ok_or_else(changed)? = Some(*value);
                }
                let part = &self.files.parts[chunk.part];
                for (wanted, column) in wanted.iter().zip(&columns) {
                    let value = slots[column.position].map(|value| (chunk.text(&value), value.mark));
                    if let Some((reason, Mark::Unreadable)) = value {
                        rows.builder.push_unreadable(wanted.position, &format!("{part}, line {}", row.line), reason);
                        continue;
                    }
                    let cell = column.cell(value, &mut scratch);
                    let cell =
                        cell.map_err(|cause| part.fault(row.line, cause).hint("mend the file, and try again"))?;
                    rows.builder.push(wanted.position, cell);
                }
                rows.end_row(part)?;
                count += 1;
            }
            Ok(())
        })?;
        if count == self.rows && survey.names.iter().eq(&self.names) { Ok(()) } else { Err(changed()) }
    }
}
