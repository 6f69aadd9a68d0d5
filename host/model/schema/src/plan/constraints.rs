//! Which indexes and foreign keys a target table gets, and what they are called.

use std::collections::HashSet;

use typehop_findings::{Code, Finding};
use typehop_plugin::Key;
use typehop_types::{Level, Written};

use super::action_paths::{ActionPaths, Event};
use super::column::native_of;
use super::detail::Feature;
use super::draft::{Draft, described};
use super::index_room::IndexRoom;
use super::limits::exceeds_key_limit;
use super::link::{KeyLink, Parent};
use super::{Ends, TablePlan};
use crate::{Check, ForeignKey, Index, ReferentialAction, Table, alike};

/// A plain index only makes queries faster, so it gives way rather than make a column hold less.
pub(super) fn keep_possible_indexes(ends: &Ends, draft: &mut Draft) {
    for (index, columns) in std::mem::take(&mut draft.indexes) {
        if !index.unique {
            let types = indexable_types(ends, draft, &columns);
            if types.is_none() && draft.prefixes(ends, &columns).is_none() {
                let why = format!("{} cannot index all that its columns hold", ends.to.mapper().id());
                draft.leave_out(Code::IndexLeftOut, described(index), &index.columns, &why);
                continue;
            }
            columns
                .iter()
                .zip(types.unwrap_or_default())
                .for_each(|(&position, written)| draft.columns[position].written = written);
        }
        draft.indexes.push((index, columns));
    }
}

fn indexable_types(ends: &Ends, draft: &Draft, positions: &[usize]) -> Option<Vec<Written>> {
    let columns = || positions.iter().map(|&position| &draft.columns[position]);
    let can_be_indexed =
        |written: &Written| !native_of(ends.to.mapper(), &written.column_type).is_some_and(|native| native.no_key);
    let types = columns().map(|column| {
        if can_be_indexed(&column.written) {
            return Some(column.written.clone());
        }
        let keyed = column.as_key(ends, Key::Indexed).ok()?;
        (can_be_indexed(&keyed) && matches!(keyed.fit.level, Level::Exact | Level::Text)).then_some(keyed)
    });
    let types: Vec<Written> = types.collect::<Option<_>>()?;
    (columns().all(|column| column.keeps_its_type(ends)) || !exceeds_key_limit(ends, types.iter())).then_some(types)
}

/// Hands out names that no table, index or constraint has: some databases keep all three in one namespace.
struct Names<'a> {
    ends: &'a Ends<'a>,
    taken: HashSet<String>,
}

impl Names<'_> {
    fn claim(&mut self, draft: &Draft, own: Option<&String>, columns: &[String], suffix: &str) -> String {
        let sql = &self.ends.to;
        let table = &draft.name.name;
        // A copy under another name may stand beside the original, whose indexes have these names.
        let own = own.filter(|name| !name.is_empty() && alike(table, &draft.source.name.name));
        let may_repeat =
            self.ends.from.syntax().get_index_names_per_table() && !sql.syntax().get_index_names_per_table();
        let wanted = match own {
            Some(name) if may_repeat && !mentions(&name.to_lowercase(), &table.to_lowercase()) => {
                format!("{table}_{name}")
            }
            Some(name) => name.clone(),
            None if table.contains(char::is_lowercase) => format!("{table}_{}_{suffix}", columns.join("_")),
            None => format!("{table}_{}_{}", columns.join("_"), suffix.to_uppercase()),
        };
        let wanted = sql.unrefused(sql.storable(&wanted), sql.syntax().get_refused_index_names());
        sql.first_free(&wanted, |name| self.taken.insert(name.to_lowercase()))
    }

    fn of_index(&mut self, draft: &Draft, index: &Index, columns: &[String]) -> String {
        let sql = &self.ends.to;
        match &index.name {
            Some(own) if draft.stays_as_it_is(self.ends) && sql.syntax().get_index_names_per_table() => {
                sql.storable(own)
            }
            own => self.claim(draft, own.as_ref(), columns, if index.unique { "key" } else { "idx" }),
        }
    }

    fn of_check(&mut self, draft: &Draft, check: &Check) -> Option<String> {
        let sql = &self.ends.to;
        let own = check.name.as_ref()?;
        if !sql.syntax().get_check_names_per_schema() {
            return Some(sql.storable(own));
        }
        Some(self.claim(draft, Some(own), std::slice::from_ref(own), "check"))
    }

    fn of_primary_key(&mut self, draft: &Draft) -> Option<String> {
        let own = draft.source.key_name.as_ref()?;
        let keeps_it = draft.stays_as_it_is(self.ends) && alike(&draft.name.name, &draft.source.name.name);
        keeps_it.then(|| self.claim(draft, Some(own), &[], "pkey"))
    }
}

/// A very short table name is inside many words by chance.
fn mentions(name: &str, table: &str) -> bool {
    name.split('_').any(|word| word == table) || (table.len() > 3 && name.contains(table))
}

pub(super) fn add_all(ends: &Ends, drafts: &[Draft], others: &[Table], plans: &mut [TablePlan]) {
    let syntax = ends.to.syntax();
    let used_by = |table: &Table| {
        let indexes = table.indexes.iter().chain(&table.special_indexes).map(|i| &i.name);
        let keys = table.foreign_keys.iter().map(|key| &key.name).chain([&table.key_name]);
        let checks = if syntax.get_check_names_per_schema() { table.checks.as_slice() } else { &[] };
        indexes
            .chain(keys)
            .chain(checks.iter().map(|check| &check.name))
            .flatten()
            .chain([&table.name.name])
            .map(|name| name.to_lowercase())
            .collect::<Vec<_>>()
    };
    let tables = || others.iter().chain(plans.iter().map(|plan| &plan.table));
    let mut taken: HashSet<String> = tables().flat_map(used_by).collect();
    taken.extend(drafts.iter().take(1).flat_map(|draft| draft.stock.relations()).map(|name| name.to_lowercase()));
    // Within one dialect, the source has kept them apart.
    if !ends.are_one_dialect() {
        taken.extend(tables().flat_map(|table| ends.to.made_up_names(table)).map(|name| name.to_lowercase()));
    }
    let mut names = Names { ends, taken };
    let parents_must_be_whole = syntax.get_add_constraint().is_empty() && !syntax.get_references_ahead();
    if syntax.get_is_file_format() {
        return;
    }
    let mut paths = ActionPaths::new(ends, others);
    let mut linked = HashSet::new();
    for (child, link) in drafts.iter().enumerate().flat_map(|(at, draft)| draft.links.iter().map(move |it| (at, it))) {
        linked.extend(link.columns.iter().map(|column| (child, *column)));
        if let Parent::Planned(parent) = link.parent {
            linked.extend(link.parent_columns.iter().map(|column| (parent, *column)));
        }
    }
    for (position, (draft, plan)) in drafts.iter().zip(plans).enumerate() {
        if !draft.primary_key.is_empty() {
            draft.add_key_details(ends, names.of_primary_key(draft), plan);
        }
        for link in &draft.links {
            let mut key = foreign_key(ends, drafts, others, (draft, &plan.table), link, &mut paths, &mut plan.notes);
            key.name = Some(names.claim(draft, link.source.name.as_ref(), &key.columns, "fkey"));
            draft.add_key_clauses(ends, link.source, &mut key, &mut plan.notes);
            plan.table.foreign_keys.push(key);
        }
        let room = IndexRoom::of(ends, draft, |column| linked.contains(&(position, column)));
        let leave_out = |index: &Index, plan: &mut TablePlan| {
            plan.offer(Feature::of_index(index), draft.source_index(ends, index), Err(room.why.clone()));
        };
        for (at, (index, positions)) in draft.indexes.iter().enumerate() {
            if room.surplus.contains(&at) {
                leave_out(index, plan);
                continue;
            }
            let points_here =
                |link: &KeyLink| link.parent == Parent::Planned(position) && link.parent_columns == *positions;
            if parents_must_be_whole && drafts.iter().flat_map(|draft| &draft.links).any(points_here) {
                plan.inline_uniques.push(plan.table.indexes.len());
            }
            let columns = draft.names(positions);
            let name = names.of_index(draft, index, &columns);
            if let Some(own) = &index.name
                && ends.to.is_among(own, syntax.get_refused_index_names())
            {
                let id = ends.to.mapper().id();
                let message = format!("index {own} is named {name}, because {id} keeps that name for itself");
                plan.notes.push(Finding::new(Code::NameChanged, message).object(index.label()));
            }
            draft.add_index(ends, (index, positions), Index::new(Some(name), columns, index.unique), plan);
        }
        for index in &draft.source.special_indexes {
            if plan.table.special_indexes.len() == room.for_special {
                leave_out(index, plan);
                continue;
            }
            draft.add_special_index(ends, index, |columns| names.of_index(draft, index, columns), plan);
        }
        for check in draft.source.checks.iter().chain(draft.domain_checks(ends)) {
            draft.add_check(ends, check, || names.of_check(draft, check), plan);
        }
        draft.add_sequences(ends, |column| names.claim(draft, None, column, "seq"), plan);
        draft.add_partitioning(ends, plan);
        let name = &mut |columns: &[String], word: &str| names.claim(draft, None, columns, word);
        draft.add_label_checks(ends, name, plan);
        draft.add_sign_checks(ends, name, plan);
        draft.add_json_checks(ends, name, plan);
        draft.add_blind_keys(ends, |column| linked.contains(&(position, column)), name, plan);
        draft.add_table_details(ends, plan);
        draft.add_late_counter(ends, plan);
        note_idle_keys(ends, plan);
    }
}

fn note_idle_keys(ends: &Ends, plan: &mut TablePlan) {
    let Table { primary_key, indexes, foreign_keys, .. } = &plan.table;
    let has_keys = !primary_key.is_empty() || !foreign_keys.is_empty() || indexes.iter().any(|index| index.unique);
    if has_keys && ends.from.syntax().get_keys_enforced() && !ends.to.syntax().get_keys_enforced() {
        let message = format!("{} records its keys, but takes rows that break them", ends.to.mapper().id());
        plan.notes.push(Finding::new(Code::MeaningChanged, message).object("keys"));
    }
}

fn foreign_key(
    ends: &Ends,
    drafts: &[Draft],
    others: &[Table],
    (child, table): (&Draft, &Table),
    link: &KeyLink,
    paths: &mut ActionPaths,
    notes: &mut Vec<Finding>,
) -> ForeignKey {
    let (parent, parent_columns) = match link.parent {
        Parent::Planned(table) => (drafts[table].name.clone(), drafts[table].names(&link.parent_columns)),
        Parent::Existing(table) => {
            let table = &others[table];
            (table.name.clone(), link.parent_columns.iter().map(|&at| table.columns[at].name.clone()).collect())
        }
    };
    let required = link.columns.iter().find(|&&at| !table.columns[at].nullable).map(|&at| &table.columns[at].name);
    let mut supported = |event: Event, action: ReferentialAction, known: &str| {
        let id = ends.to.mapper().id();
        let why = match required {
            _ if !known.split(',').any(|words| ReferentialAction::parse(words) == action) => format!("{id} lacks it"),
            Some(column) if action == ReferentialAction::SetNull && !ends.to.syntax().get_set_null_on_not_null() => {
                format!("column {column} is NOT NULL, so it could only fail")
            }
            _ if paths.add(event, action, &parent, &child.name) => return action,
            _ => format!("{id} refuses actions that form a loop, or reach a table by two paths"),
        };
        // Without a clause the change is refused too, only later in the statement.
        if !matches!(action, ReferentialAction::NoAction | ReferentialAction::Restrict) {
            let (event, words) = (event.word(), action.words());
            let message = format!("ON {event} {words} is left out of the foreign key to {parent}: {why}");
            notes.push(Finding::new(Code::ForeignKeyLeftOut, message).object(format!("ON {event} {words}")));
        }
        ReferentialAction::NoAction
    };
    let on_delete = supported(Event::Delete, link.source.on_delete, ends.to.syntax().get_on_delete());
    let on_update = supported(Event::Update, link.source.on_update, ends.to.syntax().get_on_update());
    let columns = child.names(&link.columns);
    ForeignKey { columns, parent, parent_columns, on_delete, on_update, ..ForeignKey::default() }
}
