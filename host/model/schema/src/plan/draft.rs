//! A table while it is being planned.

use std::collections::{BTreeMap, HashSet};

use typehop_findings::{Code, Error, Finding, Result};
use typehop_plugin::{Key, Kind};
use typehop_types::Declared;
use typehop_types::server::objects::KEYS_TAKE_NULL;

use super::column::{ColumnDraft, UNCOLLATED, is_collection, native_of};
use super::default_clause::default_clause;
use super::fit_finding::meaning_changed;
use super::link::KeyLink;
use super::{ColumnPlan, Ends, Expected, TablePlan, TableRequest};
use crate::{Column, ColumnSql, Identity, Index, IndexClauses, Stock, Table, TableName, left_out_finding};

/// Whether a table's rows fit their page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PageFit {
    #[default]
    Sure,
    /// Not if its long columns' values are short enough to stay there. Some servers refuse the table, and some such rows.
    Doubtful,
    /// Not even with all its long values elsewhere.
    Exceeded,
}

pub(super) struct Draft<'a> {
    pub request: usize,
    pub source: &'a Table,
    pub tables_only: bool,
    pub stock: &'a Stock,
    pub name: TableName,
    pub columns: Vec<ColumnDraft<'a>>,
    /// Positions in `columns`, here and below. Empty if the target has no keys.
    pub primary_key: Vec<usize>,
    pub indexes: Vec<(&'a Index, Vec<usize>)>,
    pub links: Vec<KeyLink<'a>>,
    pub notes: Vec<Finding>,
    pub page_fit: PageFit,
}

impl<'a> Draft<'a> {
    pub fn new(ends: &Ends, index: usize, request: &'a TableRequest) -> Result<Self> {
        let source = &request.source;
        let sql = &ends.to;
        refuse_column_count(ends, source)?;
        let stock = &*request.stock;
        let name = stock.table_name(sql, &request.target);
        let holder = stock.stranger(sql, &sql.target_name(&request.target));
        let clash = holder.map(|kind| format!("the target's {kind} {} has its name", request.target.name));
        let mut notes = Vec::new();
        if let Some(why) = clash.or_else(|| sql.why_renamed(&request.target.name, &name.name)) {
            notes.push(Finding::new(Code::NameChanged, format!("the table is named {}, because {why}", name.name)));
        }
        let mut columns = Vec::new();
        for (column, target) in source.columns.iter().zip(sql.column_names(source, &request.options)) {
            let options = request.options.get(&column.name).cloned().unwrap_or_default();
            if let Some(why) = sql.why_renamed(options.rename.as_ref().unwrap_or(&column.name), &target) {
                let message = format!("column `{}` is named {target}, because {why}", column.name);
                notes.push(Finding::new(Code::NameChanged, message).column(&column.name));
            }
            if let Some(Expected::Refuted(why)) = &options.expected {
                notes.push(Finding::new(Code::WideTypeKept, why).column(&column.name));
            }
            let draft = ColumnDraft::new(ends, (&source.name, &name), column, target, options);
            let mut draft = draft.map_err(|error| error.within(format_args!("column {}", column.name)))?;
            if !ends.are_one_dialect() && !request.tables_only && sql.syntax().get_details() {
                draft.make_enum(ends, &name);
                draft.collate(ends, source, stock);
            }
            draft.keep_code_page(ends, source);
            if let Some(collation) = stock.lacking_collation(&draft.collated) {
                let message =
                    format!("the collation of column {} is left out: the target lacks {collation}", column.name);
                notes.push(Finding::new(Code::CollationLeftOut, message).column(&column.name));
                draft.collated = UNCOLLATED.into();
            }
            columns.push(draft);
        }
        let mut draft = Self {
            request: index,
            source,
            tables_only: request.tables_only,
            stock,
            name,
            columns,
            primary_key: Vec::new(),
            indexes: Vec::new(),
            links: Vec::new(),
            page_fit: PageFit::Sure,
            notes,
        };
        if !sql.syntax().get_is_file_format() {
            draft.take_primary_key(ends);
            draft.take_indexes(ends);
        }
        Ok(draft)
    }

    /// `None` if one of the columns is not there, as when it was excluded.
    pub fn positions(&self, names: &[String]) -> Option<Vec<usize>> {
        names.iter().map(|name| self.source.position(name)).collect()
    }

    pub fn names(&self, positions: &[usize]) -> Vec<String> {
        positions.iter().map(|&position| self.columns[position].name.clone()).collect()
    }

    pub fn leave_out(&mut self, code: Code, what: &str, columns: &[String], why: &str) {
        let object = format!("{what} ({})", columns.join(", "));
        self.notes.push(Finding::new(code, format!("{object} is left out: {why}")).object(object));
    }

    fn take_primary_key(&mut self, ends: &Ends) {
        let syntax = ends.to.syntax();
        let key = &self.source.primary_key;
        let has_keys = !syntax.get_primary_key().is_empty() || syntax.get_create_table().contains("{key}");
        match self.positions(key) {
            _ if key.is_empty() => {}
            Some(positions) if has_keys => {
                let positions = distinct(ends, positions, &self.source.key_clauses);
                match too_many_for_a_key(ends, positions.len()) {
                    Some(why) => self.leave_out(Code::PrimaryKeyLeftOut, "the primary key", key, &why),
                    None => self.primary_key = positions,
                }
            }
            Some(_) => self.leave_out(
                Code::PrimaryKeyLeftOut,
                "the primary key",
                key,
                &format!("{} has none", ends.to.mapper().id()),
            ),
            None => self.leave_out(Code::PrimaryKeyLeftOut, "the primary key", key, "one of its columns is"),
        }
    }

    /// Takes the source's indexes. Another dialect gets no second one that does the same, which some refuse.
    fn take_indexes(&mut self, ends: &Ends) {
        let syntax = ends.to.syntax();
        let source = self.source;
        let (uniques, plain): (Vec<_>, Vec<_>) = source.indexes.iter().partition(|index| index.unique);
        for index in uniques.into_iter().chain(plain) {
            if let Some(why) = too_many_for_a_key(ends, index.columns.len()) {
                self.leave_out(Code::IndexLeftOut, described(index), &index.columns, &why);
                continue;
            }
            let possible = match index.unique {
                true => !syntax.get_add_unique().is_empty() || syntax.get_create_index().contains("{unique}"),
                false => !syntax.get_create_index().is_empty(),
            };
            let stands_out =
                self.stays_as_it_is(ends) || (self.allows_details(ends).is_ok() && !index.clauses.are_none());
            let has_twin = |columns: &Vec<usize>| {
                *columns == self.primary_key || self.indexes.iter().any(|(_, others)| others == columns)
            };
            let columns = self.positions(&index.columns).map(|columns| distinct(ends, columns, &index.clauses));
            match columns.filter(|columns| !columns.is_empty()) {
                Some(columns) if !stands_out && has_twin(&columns) => {}
                Some(columns) if possible => self.indexes.push((index, columns)),
                Some(_) => self.leave_out(
                    Code::IndexLeftOut,
                    described(index),
                    &index.columns,
                    &format!("{} has none", ends.to.mapper().id()),
                ),
                None => self.leave_out(Code::IndexLeftOut, described(index), &index.columns, "one of its columns is"),
            }
        }
    }

    /// The column lists whose values the target must be able to compare.
    pub fn keys(&self) -> Vec<Vec<usize>> {
        let uniques = self.indexes.iter().filter(|(index, _)| index.unique).map(|(_, columns)| columns);
        let foreign = self.links.iter().map(|link| &link.columns);
        std::iter::once(&self.primary_key).chain(uniques).chain(foreign).cloned().collect()
    }

    pub fn choose_key_types(&mut self, ends: &Ends) -> Result<()> {
        for position in self.keys().concat() {
            let key = if self.primary_key.contains(&position) { Key::Primary } else { Key::Indexed };
            let column = &mut self.columns[position];
            if column.key.is_none() {
                column
                    .make_key(ends, key)
                    .map_err(|error| error.within(format_args!("column {}", column.source.name)))?;
            }
        }
        // A key of one INTEGER would become the rowid, which the source's is not. Under this name it is stored alike.
        if let [key] = self.primary_key[..]
            && self.source.row_ids.is_some()
            && self.columns[key].keeps_its_type(ends)
            && self.columns[key].written.column_type == "INTEGER"
        {
            self.columns[key].impose(ends, "INT")?;
        }
        Ok(())
    }

    /// The plan, but for its indexes and foreign keys.
    pub fn finish(&self, ends: &Ends) -> TablePlan {
        let table = Table {
            name: self.name.clone(),
            columns: Vec::with_capacity(self.columns.len()),
            primary_key: self.names(&self.primary_key),
            estimated_rows: self.source.estimated_rows,
            ..Table::default()
        };
        let mut plan = TablePlan {
            request: self.request,
            table,
            // Thousands of plans are held at once, so none has spare room.
            columns: Vec::with_capacity(self.columns.len()),
            notes: self.notes.clone(),
            page_fit: self.page_fit,
            source_sql: BTreeMap::new(),
            sql: ends.to.clone(),
            details: Vec::new(),
            inline_uniques: Vec::new(),
            required_by_key: Vec::new(),
        };
        (0..self.columns.len()).for_each(|position| self.finish_column(ends, position, &mut plan));
        if !ends.to.syntax().get_is_file_format() {
            (0..self.columns.len()).for_each(|position| self.add_column_details(ends, position, &mut plan));
            self.note_what_is_lost(ends, &mut plan.notes);
        }
        plan
    }

    fn finish_column(&self, ends: &Ends, position: usize, plan: &mut TablePlan) {
        let draft = &self.columns[position];
        let has_statements = !ends.to.syntax().get_is_file_format();
        let identity = if has_statements { self.identity(ends, position, plan) } else { None };
        let is_counted = draft.source.identity.is_some() || draft.reading.serial;
        let default = if has_statements && !is_counted { default_clause(ends, draft, &mut plan.notes) } else { None };
        let is_required = self.key_refuses_null(ends, position) || identity.is_some() || draft.reading.serial;
        let nullable = !has_not_null(ends) || (!is_required && (draft.source.nullable || draft.options.nullable));

        let brings_its_counter = || {
            identity.is_some()
                && native_of(ends.to.mapper(), &draft.written.column_type).is_some_and(|own| own.serial_of.is_some())
        };

        if draft.source.is_required_by_key && self.primary_key.contains(&position) && self.stays_as_it_is(ends) {
            plan.required_by_key.push(position);
        }

        let mut column = Column::new(&draft.name, Declared::new(&draft.written.column_type));
        column.nullable = nullable;
        column.identity = identity;
        column.default = default.as_ref().and(draft.source.default.clone());
        column.collation =
            draft.collated.strip_prefix(UNCOLLATED).map(str::trim).filter(|c| !c.is_empty()).map(String::from);
        if draft.enum_type.is_some() {
            column.enum_type.clone_from(&draft.enum_type);
            column.declared.domain = draft.written.domain.clone().map(Box::new);
        }
        plan.table.columns.push(column);
        // Its own words say whether it takes NULL.
        let is_kept_unknown = !draft.reading.known && draft.written.column_type == draft.source.declared.column_type;
        plan.columns.push(ColumnPlan {
            source: draft.source.name.clone(),
            name: draft.name.clone(),
            reading: draft.reading.clone(),
            written: draft.written.clone(),
            sql: ColumnSql {
                name: draft.name.clone(),
                column_type: draft.spelled(),
                nullable,
                takes_no_wrapper: draft.options.ddl.is_some()
                    || is_kept_unknown
                    || is_collection(draft.written.domain.as_ref()),
                default,
                identity: if brings_its_counter() { None } else { identity.map(|identity| identity.next.unwrap_or(1)) },
            },
        });
    }

    fn key_refuses_null(&self, ends: &Ends, position: usize) -> bool {
        // A key of one INTEGER would count, and so put a number in the place of a NULL.
        let would_count = self.primary_key.len() == 1 && self.columns[position].written.column_type == "INTEGER";
        let takes_null = ends.to.mapper().server().has(KEYS_TAKE_NULL) && self.stays_as_it_is(ends) && !would_count;
        self.primary_key.contains(&position) && !takes_null
    }

    /// Whether the column has the place in the primary key that the target wants of a counter.
    pub fn may_count(&self, ends: &Ends, position: usize) -> bool {
        // A relative took it at the start of a longer key.
        let leads_key = ends.are_relatives() && self.primary_key.first() == Some(&position);
        !ends.to.syntax().get_identity_needs_key() || self.primary_key == [position] || leads_key
    }

    fn identity(&self, ends: &Ends, position: usize, plan: &mut TablePlan) -> Option<Identity> {
        let draft = &self.columns[position];
        let syntax = ends.to.syntax();
        let id = ends.to.mapper().id();
        let identity = draft.source.identity.or(draft.reading.serial.then(Identity::default))?;
        let why_not = if syntax.get_identity().is_empty() {
            format!("{id} has no identity columns")
        } else if !ends.to.can_count(draft.written.domain.as_ref()) {
            let is_needed = matches!(draft.options.expected, Some(Expected::Refuted(_)));
            let way_out = if is_needed { "" } else { "; an override to an integer type keeps it" };
            format!("{} cannot have one in {id}{way_out}", draft.written.column_type)
        } else if self.counts_late(ends, position) {
            return None;
        } else if !self.may_count(ends, position) {
            format!("in {id} typehop gives one only to a one-column primary key")
        } else if !ends.are_one_dialect() && plan.table.columns.iter().any(|column| column.identity.is_some()) {
            "the table already has one".to_owned()
        } else {
            // A counter that has run out is no reason to fail.
            let range = draft.written.domain.as_ref().filter(|domain| domain.kind == Kind::Integer).map(|d| d.range());
            let greatest = range.map_or(i128::MAX, |(_, greatest)| greatest);
            return Some(Identity::at(identity.next.map(|next| next.clamp(1, greatest.max(1)))));
        };
        let message = format!("the counter of column {} is left out: {why_not}", draft.source.name);
        plan.notes.push(Finding::new(Code::CounterLeftOut, message).column(&draft.source.name));
        None
    }

    fn note_what_is_lost(&self, ends: &Ends, notes: &mut Vec<Finding>) {
        for column in &self.columns {
            let name = &column.source.name;
            if !ends.are_one_dialect() {
                notes.extend(column.collation_finding(ends));
            }
            let is_number = matches!(column.reading.domain.kind, Kind::Integer | Kind::Decimal | Kind::Float);
            if is_number
                && column.kind() == Some(Kind::Text)
                && !column.options.chooses_type()
                && self.allows_details(ends).is_ok()
            {
                let changed = meaning_changed(&format!("column {name}"), &["as text, so that 10 sorts before 9"]);
                notes.extend(changed.map(|finding| finding.column(name)));
            }
            if !column.source.nullable && !has_not_null(ends) {
                let message = format!("NOT NULL is left out of column {name}");
                notes.push(Finding::new(Code::NotNullLeftOut, message).column(name));
            }
        }
        if ends.are_one_dialect() && self.source.row_ids.as_ref().is_some_and(|row_ids| row_ids.have_gaps) {
            let message = "its rowids are left out: no column holds them, so the rows are numbered anew";
            notes.push(Finding::new(Code::SettingLeftOut, message).object("its rowids"));
        }
        notes.extend(self.source.left_out.iter().map(|label| left_out_finding(label)));
    }
}

pub(super) fn described(index: &Index) -> &'static str {
    if index.unique { "the unique constraint" } else { "the index" }
}

/// Some databases let a key name a column twice, and others do not.
fn distinct(ends: &Ends, mut positions: Vec<usize>, clauses: &IndexClauses) -> Vec<usize> {
    if !ends.are_one_dialect() && clauses.parts.is_empty() {
        let mut seen = HashSet::new();
        positions.retain(|position| seen.insert(*position));
    }
    positions
}

fn too_many_for_a_key(ends: &Ends, columns: usize) -> Option<String> {
    let most = ends.to.syntax().get_max_key_columns() as usize;
    (most > 0 && columns > most).then(|| format!("one in {} has at most {most} columns", ends.to.mapper().id()))
}

fn has_not_null(ends: &Ends) -> bool {
    let syntax = ends.to.syntax();
    let has_clause = !syntax.get_not_null().is_empty() && ends.to.is_new_enough_for(syntax.get_not_null()).is_ok();
    syntax.get_is_file_format() || has_clause || syntax.get_nullable_type() != "{type}"
}

fn refuse_column_count(ends: &Ends, table: &Table) -> Result<()> {
    let count = table.columns.len();
    let most = ends.to.syntax().get_max_columns() as usize;
    if count == 0 {
        Err(Error::failed("the table has no columns"))
    } else if most > 0 && count > most {
        Err(Error::failed(format!("the table has {count} columns, and {} allows {most}", ends.to.mapper().id()))
            .hint("leave some out with `fields.exclude` in a ⟨option:spec⟩ file"))
    } else {
        Ok(())
    }
}
