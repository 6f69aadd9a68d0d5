//! A binding's fields, laid on one table. An override is judged here, before anything is written.

use std::collections::BTreeMap;

use typehop_findings::{Code, Error, Finding, Result};
use typehop_plugin::{Domain, Kind, Special};
use typehop_types::{Convert, Declared, Description, Mapper, Notation, Reading, text_domain};

use super::by_type::with_rules;
use super::{Fields, Override, TypeRule};
use crate::{Column, ColumnOptions, Table, TableName, TableRequest, alike};

const CAST_HINT: &str = "add `castToString: true` (or ⟨option:cast-to-string⟩) to store the values' text";

impl Fields {
    /// These fields with `later`'s on top.
    #[must_use]
    pub fn and(mut self, later: &Self) -> Self {
        self.only_required |= later.only_required;
        self.exclude.extend(later.exclude.iter().cloned());
        for (column, given) in &later.require {
            let entry = self.entry(column);
            *entry = given.clone().or(std::mem::take(entry));
        }
        self
    }

    /// Drops the columns that are not selected, and sets the options of those that are overridden. Gives those
    /// overrides, by their columns' names.
    pub fn apply(
        &self,
        from: &Mapper,
        to: &Mapper,
        rules: &[TypeRule],
        request: &mut TableRequest,
    ) -> Result<BTreeMap<String, Override>> {
        let mut own = self.select(&mut request.source)?;
        let Table { name: table, columns, .. } = &mut request.source;
        let mut overrides = BTreeMap::new();
        for column in columns {
            let name = column.name.clone();
            let within = |error: Error| error.in_table(&*table).within(format_args!("{table}, column {name}"));
            let given = with_rules(from, (table, column), own.remove(&name).unwrap_or_default(), rules);
            let given = given.map_err(within)?;
            if given != Override::default() {
                request.options.insert(name.clone(), options(from, to, (table, column), &given).map_err(within)?);
                overrides.insert(name, given);
            }
        }
        refuse_shared_names(request)?;
        Ok(overrides)
    }

    /// Gives the required columns' overrides, by the names that the table has for them.
    fn select(&self, table: &mut Table) -> Result<BTreeMap<String, Override>> {
        let mut selected = vec![!self.only_required; table.columns.len()];
        table.primary_key.iter().filter_map(|name| table.position(name)).for_each(|position| selected[position] = true);
        let excluded = self.exclude.iter().map(|name| table.named_position(name)).collect::<Result<Vec<_>>>()?;
        excluded.iter().for_each(|&position| selected[position] = false);
        let mut overrides = BTreeMap::<String, Override>::new();
        for (name, given) in &self.require {
            let position = table.named_position(name)?;
            if excluded.contains(&position) {
                let error = Error::usage("it is both required and excluded").hint("take it out of one list");
                return Err(error.within(format_args!("{}, column {name}", table.name)));
            }
            selected[position] = true;
            let entry = overrides.entry(table.columns[position].name.clone()).or_default();
            *entry = given.clone().or(std::mem::take(entry));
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
        Ok(overrides)
    }
}

impl Table {
    /// As `position`, for a name that a user gave.
    pub fn named_position(&self, column: &str) -> Result<usize> {
        self.position(column).ok_or_else(|| {
            let names: Vec<&str> = self.columns.iter().map(|column| column.name.as_str()).collect();
            Error::usage(format!("{} has no column `{column}`", self.name))
                .suggest(column, &names)
                .hint(format!("its columns are {}", names.join(", ")))
        })
    }
}

/// Also gives the column the type that it is to be read as.
fn options(
    from: &Mapper,
    to: &Mapper,
    (table, column): (&TableName, &mut Column),
    given: &Override,
) -> Result<ColumnOptions> {
    let read = |column: &Column| from.read_column(&table.name, &column.name, &column.declared);
    if given.convert.is_none_or(|convert| !convert.takes_numbers()) {
        undo_inference(from, to, column, given);
    }
    if let Some(convert) = given.convert {
        let stored = read(column)?;
        check_convertible(from, convert, &stored)?;
        column.declared = convert.declare(&column.declared, &stored.domain);
    }
    if let Some(ddl) = &given.ddl {
        judge(to, (&column.name, &read(column)?), ddl, given.casts())?;
    }
    Ok(ColumnOptions {
        as_text: given.casts(),
        ddl: given.ddl.clone(),
        rename: given.rename.clone(),
        has_other_values: given.convert.is_some() || given.expression.is_some(),
        ..ColumnOptions::default()
    })
}

fn check_convertible(from: &Mapper, convert: Convert, stored: &Reading) -> Result<()> {
    let name = convert.name();
    let takes_numbers = convert.takes_numbers();
    if !convert.takes(&stored.domain) || from.bind(stored)?.after_read.is_some() {
        let wanted = if takes_numbers { "numbers" } else { "text" };
        return Err(Error::usage(format!("`convert: {name}` takes {wanted}, and its type is {}", stored.column_type))
            .hint("leave `convert` out, or give the column an `expression` that makes such values of it"));
    }
    if takes_numbers && stored.typing.notation(Kind::Decimal) == Notation::InDoubt {
        return Err(Error::usage(format!(
            "`convert: {name}` takes numbers, and these can be read in more than one way"
        ))
        .hint("say which with ⟨option:decimal⟩"));
    }
    Ok(())
}

fn refuse_shared_names(request: &TableRequest) -> Result<()> {
    let new_name = |column: &String| request.options.get(column).and_then(|options| options.rename.as_ref());
    for (column, name) in request.options.keys().filter_map(|column| Some((column, new_name(column)?))) {
        let mut others = request.source.columns.iter().map(|other| &other.name).filter(|other| *other != column);
        if let Some(other) = others.find(|other| alike(new_name(other).unwrap_or(other), name)) {
            let table = &request.source.name;
            return Err(Error::usage(format!("{table}: columns {column} and {other} would both be named {name}"))
                .hint("rename or exclude one of them"));
        }
    }
    Ok(())
}

/// A text file's column has the type that was inferred for it. As text, its values stay as the file spells them.
fn undo_inference(from: &Mapper, to: &Mapper, column: &mut Column, given: &Override) {
    if !from.syntax().get_is_file_format() {
        return;
    }
    let Some(inferred) = &column.declared.domain else { return };
    let is_format = matches!(inferred.kind, Kind::Date | Kind::Time | Kind::Timestamp | Kind::Uuid);
    let is_text = |ddl: &String| to.read(&Declared::new(ddl)).is_ok_and(|reading| reading.domain.kind == Kind::Text);
    let wants_text = given.casts() || given.ddl.as_ref().is_some_and(is_text) || given.convert.is_some();
    if (is_format && given.ignore_string_format == Some(true))
        || (wants_text && !matches!(inferred.kind, Kind::Text | Kind::Json))
    {
        let text = Domain::text().without([Special::Nul]);
        column.declared = Declared { domain: Some(Box::new(text)), ..Declared::new("TEXT") };
    }
}

/// Values that are strings to begin with, whatever their type.
fn is_string(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, Text | Enum | Set | Uuid | Inet | Date | Time | Timestamp | Duration | Interval | Custom | Any)
}

fn judge(to: &Mapper, (column, reading): (&str, &Reading), ddl: &str, casts: bool) -> Result<()> {
    // A text file or a sheet stores no types.
    if to.syntax().get_is_file_format() && !["PARQUET", "ORC", "ARROW"].contains(&to.id()) {
        return Err(Error::usage(format!("{} is a file format and takes no DDL", to.id())).hint(CAST_HINT));
    }
    let Some(target) = to.judge(&reading.value, ddl)?.domain else {
        if !to.syntax().get_is_file_format() {
            return Ok(());
        }
        let hint = format!("`typehop dialect show {}` lists its types", to.id().to_lowercase());
        return Err(Error::usage(format!("{} has no type {ddl}", to.id())).hint(hint).hint(CAST_HINT));
    };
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
