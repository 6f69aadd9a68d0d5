//! A binding's fields, laid on one table. An override is judged here, before anything is written.

use typehop_findings::{Code, Error, Finding, Result};
use typehop_plugin::{Domain, Kind, Special};
use typehop_types::{Declared, Description, Mapper, Reading, text_domain};

use super::{Fields, Override};
use crate::{Column, Table, TableRequest};

const CAST_HINT: &str = "add `castToString: true` (or ⟨option:cast-to-string⟩) to store the values' text";

impl Fields {
    /// These fields with `later`'s on top.
    #[must_use]
    pub fn and(mut self, later: &Self) -> Self {
        self.only_required |= later.only_required;
        self.exclude.extend(later.exclude.iter().cloned());
        for (column, given) in &later.require {
            let entry = self.entry(column);
            entry.cast_to_string |= given.cast_to_string;
            entry.ignore_string_format |= given.ignore_string_format;
            entry.ddl = given.ddl.clone().or(entry.ddl.take());
        }
        self
    }

    /// Drops the columns that are not selected, and sets the options of those that are overridden.
    pub fn apply(&self, from: &Mapper, to: &Mapper, request: &mut TableRequest) -> Result<()> {
        let table = &mut request.source;
        let mut selected = vec![!self.only_required; table.columns.len()];
        table.primary_key.iter().filter_map(|name| table.position(name)).for_each(|position| selected[position] = true);
        let excluded = self.exclude.iter().map(|name| position(table, name)).collect::<Result<Vec<_>>>()?;
        excluded.iter().for_each(|&position| selected[position] = false);
        for (name, given) in &self.require {
            let position = position(table, name)?;
            let within = |error: Error| error.within(format_args!("{}, column {name}", table.name));
            if excluded.contains(&position) {
                return Err(within(Error::usage("it is both required and excluded").hint("take it out of one list")));
            }
            selected[position] = true;
            let column = &mut table.columns[position];
            undo_inference(from, to, column, given);
            if let Some(ddl) = &given.ddl {
                let reading = from.read_column(&table.name.name, &column.name, &column.declared)?;
                judge(to, (&column.name, &reading), ddl, given.cast_to_string)
                    .map_err(|error| within(error.in_table(&table.name)))?;
            }
            let options = request.options.entry(column.name.clone()).or_default();
            options.as_text |= given.cast_to_string;
            options.ddl.clone_from(&given.ddl);
        }
        if table.columns.is_empty() {
            return Err(
                Error::failed(format!("{} has no columns", table.name)).hint("leave it out with ⟨option:exclude⟩")
            );
        }
        let mut selected = selected.into_iter();
        table.columns.retain(|_| selected.next() == Some(true));
        if table.columns.is_empty() {
            return Err(
                Error::usage(format!("{}: no column is selected", table.name)).hint("list some under `fields.require`")
            );
        }
        Ok(())
    }
}

fn position(table: &Table, column: &str) -> Result<usize> {
    table.position(column).ok_or_else(|| {
        let names: Vec<&str> = table.columns.iter().map(|column| column.name.as_str()).collect();
        Error::usage(format!("{} has no column `{column}`", table.name))
            .suggest(column, &names)
            .hint(format!("its columns are {}", names.join(", ")))
    })
}

/// A text file's column has the type that was inferred for it. As text, its values stay as the file spells them.
fn undo_inference(from: &Mapper, to: &Mapper, column: &mut Column, given: &Override) {
    if !from.syntax().get_is_file_format() {
        return;
    }
    let Some(inferred) = &column.declared.domain else { return };
    let is_format = matches!(inferred.kind, Kind::Date | Kind::Time | Kind::Timestamp | Kind::Uuid);
    let is_text = |ddl: &String| to.read(&Declared::new(ddl)).is_ok_and(|reading| reading.domain.kind == Kind::Text);
    let wants_text = given.cast_to_string || given.ddl.as_ref().is_some_and(is_text);
    if (is_format && given.ignore_string_format) || (wants_text && !matches!(inferred.kind, Kind::Text | Kind::Json)) {
        let text = Domain::text().without([Special::Nul]);
        column.declared = Declared { domain: Some(text), ..Declared::new("TEXT") };
    }
}

/// Values that are strings to begin with, whatever their type.
fn is_string(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, Text | Enum | Set | Uuid | Inet | Date | Time | Timestamp | Duration | Interval | Custom | Any)
}

fn judge(to: &Mapper, (column, reading): (&str, &Reading), ddl: &str, casts: bool) -> Result<()> {
    if to.syntax().get_is_file_format() {
        return Err(Error::usage(format!("{} is a file format and takes no DDL", to.id())).hint(CAST_HINT));
    }
    let Some(target) = to.judge(&reading.value, ddl)?.domain else { return Ok(()) };
    let source: Domain = if casts { text_domain(&reading.domain) } else { reading.domain.clone() };
    let is_text_anyway =
        || to.write(&reading.value).is_ok_and(|usual| usual.domain.is_some_and(|d| d.kind == Kind::Text));
    let takes = match target.kind {
        Kind::Text => is_string(source.kind) || is_text_anyway(),
        Kind::Boolean | Kind::Integer | Kind::Decimal | Kind::Float | Kind::Binary | Kind::Bits
            if source.kind == Kind::Text =>
        {
            false
        }
        _ => !to.dialects().fit(&source, &target).hopeless,
    };
    if takes {
        return Ok(());
    }
    let values = if casts { "text, after castToString".to_owned() } else { Description(&source).to_string() };
    let message = format!("`{ddl}` cannot take its values ({values}), and DDL converts nothing");
    let remedy = match target.kind {
        Kind::Text => CAST_HINT,
        _ => {
            "choose a type of the values' own kind, or a text type with `castToString: true` (or ⟨option:cast-to-string⟩)"
        }
    };
    Err(Finding::new(Code::TypeRefused, message).column(column).advice(remedy).into())
}
