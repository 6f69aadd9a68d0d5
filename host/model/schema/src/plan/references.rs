//! Foreign keys: finding their parents, and giving both sides one type.

use std::collections::HashMap;

use typehop_findings::{Code, Result};
use typehop_plugin::Kind;
use typehop_types::server::objects::REFERENCES_ANY_INDEX;

use super::column::UNCOLLATED;
use super::draft::Draft;
use super::link::{KeyLink, Parent};
use super::{Ends, TableRequest};
use crate::{ForeignKey, Table, TableName, alike};

/// Finds tables by a name that may differ in case, or lack its schema.
struct Directory<'a>(HashMap<String, Vec<(usize, &'a TableName)>>);

impl<'a> Directory<'a> {
    fn new(names: impl Iterator<Item = &'a TableName>) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        names.enumerate().for_each(|entry| by_name.entry(entry.1.name.to_lowercase()).or_default().push(entry));
        Self(by_name)
    }

    fn parent_of(&self, child: &TableName, parent: &TableName) -> Option<usize> {
        let wanted = parent.schema.as_ref().or(child.schema.as_ref());
        let in_schema = |name: &TableName| match (&name.schema, wanted) {
            (Some(schema), Some(wanted)) => alike(schema, wanted),
            (schema, wanted) => schema.is_none() && wanted.is_none(),
        };
        let namesakes = self.0.get(&parent.name.to_lowercase())?.iter();
        let possible =
            namesakes.filter(|(_, name)| in_schema(name) || (name.schema.is_none() && parent.schema.is_none()));
        possible
            .min_by_key(|(_, name)| (*name != parent, !in_schema(name), name.name != parent.name))
            .map(|(position, _)| *position)
    }
}

/// The requests' positions in their own order, except that a parent moves ahead of its children.
pub(super) fn parents_first(requests: &[TableRequest]) -> Vec<usize> {
    let directory = Directory::new(requests.iter().map(|request| &request.source.name));
    let mut seen = vec![false; requests.len()];
    let mut order = Vec::new();
    for root in 0..requests.len() {
        let mut path = Vec::from_iter((!seen[root]).then_some(root));
        while let Some(&child) = path.last() {
            seen[child] = true;
            let table = &requests[child].source;
            let mut parents = table.foreign_keys.iter().filter_map(|key| directory.parent_of(&table.name, &key.parent));
            match parents.find(|&parent| !seen[parent]) {
                Some(parent) => path.push(parent),
                None => order.extend(path.pop()),
            }
        }
    }
    order
}

/// Gives each draft the foreign keys that can be carried, and a note for each of the rest.
pub(super) fn link<'a>(ends: &Ends, drafts: &mut [Draft<'a>], others: &[Table]) {
    if ends.to.syntax().get_is_file_format() {
        return;
    }
    let sources: Vec<&'a Table> = drafts.iter().map(|draft| draft.source).collect();
    let planned = Directory::new(sources.iter().map(|table| &table.name));
    let existing = Directory::new(others.iter().map(|table| &table.name));
    for (child, source) in sources.iter().enumerate() {
        for key in &source.foreign_keys {
            let beside_child = TableName::new(ends.to.target_name(&key.parent).name);
            let parent = planned.parent_of(&source.name, &key.parent).map(Parent::Planned).or_else(|| {
                let shares_schema = key.parent.schema.is_none() || key.parent.schema == source.name.schema;
                let wanted = if shares_schema { &beside_child } else { &key.parent };
                existing.parent_of(&drafts[child].name, wanted).map(Parent::Existing)
            });
            match resolve(ends, drafts, others, child, key, parent) {
                Ok(link) => drafts[child].links.push(link),
                Err(why) => drafts[child].leave_out(
                    Code::ForeignKeyLeftOut,
                    &format!("the foreign key to {}", key.parent),
                    &key.columns,
                    &why,
                ),
            }
        }
    }
}

fn resolve<'a>(
    ends: &Ends,
    drafts: &[Draft],
    others: &[Table],
    child: usize,
    key: &'a ForeignKey,
    parent: Option<Parent>,
) -> Result<KeyLink<'a>, String> {
    let syntax = ends.to.syntax();
    let id = ends.to.mapper().id();
    if syntax.get_foreign_key().is_empty() {
        return Err(format!("typehop makes none in {id}"));
    }
    let parent = parent.ok_or("that table is not among these")?;
    if parent == Parent::Planned(child) && !syntax.get_references_own_table() {
        return Err(format!("in {id}, none can point at its own table"));
    }
    let positions =
        |table: &Table, names: &[String]| names.iter().map(|name| table.position(name)).collect::<Option<Vec<_>>>();
    let (table, unique_keys): (&Table, Vec<Vec<usize>>) = match parent {
        Parent::Planned(position) => {
            if position > child && syntax.get_add_constraint().is_empty() && !syntax.get_references_ahead() {
                return Err(format!("the tables refer to each other, which {id} does not allow"));
            }
            let draft = &drafts[position];
            let uniques = draft.indexes.iter().filter(|(index, _)| index.unique).map(|(_, columns)| columns.clone());
            (draft.source, uniques.chain([draft.primary_key.clone()]).collect())
        }
        Parent::Existing(position) => {
            let table = &others[position];
            let uniques = table.indexes.iter().filter(|index| index.unique).map(|index| &index.columns);
            (table, uniques.chain([&table.primary_key]).filter_map(|names| positions(table, names)).collect())
        }
    };
    let named = if key.parent_columns.is_empty() { &table.primary_key } else { &key.parent_columns };
    let (columns, referenced) =
        drafts[child].positions(&key.columns).zip(positions(table, named)).ok_or("one of its columns is")?;
    let covers =
        |unique: &&Vec<usize>| unique.len() == referenced.len() && unique.iter().all(|c| referenced.contains(c));
    let unique = unique_keys.iter().find(covers).filter(|unique| !unique.is_empty() && unique.len() == columns.len());
    // The source has an index that starts with these columns. Should the target lack it, it refuses the key.
    let takes_any_index = ends.to.mapper().server().has(REFERENCES_ANY_INDEX) && drafts[child].stays_as_it_is(ends);
    let unique = unique.or((takes_any_index && referenced.len() == columns.len()).then_some(&referenced));
    let unique = unique.ok_or("it does not point at a primary key or a unique constraint")?;
    if let Parent::Planned(position) = parent
        && !syntax.get_references_nullable_unique()
        && *unique != drafts[position].primary_key
        && unique.iter().any(|&at| table.columns[at].nullable && !drafts[position].primary_key.contains(&at))
    {
        return Err(format!("in {id}, none can point at unique columns that take many NULLs"));
    }
    // Some databases want the columns in the order of the parent's key.
    let partner = |parent_column: &usize| referenced.iter().position(|c| c == parent_column).map(|at| columns[at]);
    let columns = unique.iter().filter_map(partner).collect();
    Ok(KeyLink { source: key, columns, parent, parent_columns: unique.clone(), mismatched: false })
}

/// The column at the top of the chain of foreign keys that starts at this one.
pub(super) fn origin(drafts: &[Draft], table: usize, column: usize) -> (Parent, usize) {
    let mut at = (Parent::Planned(table), column);
    let mut passed = Vec::new();
    while let (Parent::Planned(table), column) = at {
        let step =
            |link: &KeyLink| Some((link.parent, link.parent_columns[link.columns.iter().position(|c| *c == column)?]));
        let next = drafts[table].links.iter().find_map(step);
        match next {
            Some(next) if !passed.contains(&next) && !drafts[table].columns[column].options.chooses_type() => {
                passed.push(at);
                at = next;
            }
            _ => break,
        }
    }
    at
}

/// Gives each foreign key column its parent's type, since most databases insist on it.
pub(super) fn match_parents(ends: &Ends, drafts: &mut [Draft], others: &[Table]) -> Result<()> {
    for child in 0..drafts.len() {
        for column in drafts[child].links.iter().flat_map(|link| link.columns.clone()).collect::<Vec<_>>() {
            let top = origin(drafts, child, column);
            let (enum_type, domain) = match top {
                (Parent::Planned(table), position) => {
                    let parent = &drafts[table].columns[position];
                    (&parent.enum_type, parent.written.domain.as_ref())
                }
                (Parent::Existing(table), position) => {
                    let parent = &others[table].columns[position];
                    (&parent.enum_type, parent.declared.domain.as_deref())
                }
            };
            if let (Some(name), Some(domain)) = (enum_type.clone(), domain.cloned()) {
                drafts[child].columns[column].share_enum(ends, name, &domain);
                continue;
            }
            let (column_type, collated) = match top {
                (Parent::Planned(table), position) if drafts[table].columns[position].keeps_its_type(ends) => continue,
                (Parent::Planned(table), position) => {
                    let parent = &drafts[table].columns[position];
                    (parent.written.column_type.clone(), parent.collated.clone())
                }
                (Parent::Existing(table), position) => {
                    let parent = &others[table].columns[position];
                    let collated = parent.collation.as_ref().map(|clause| format!("{UNCOLLATED} {clause}"));
                    (ends.to.mapper().read(&parent.declared)?.column_type, collated.unwrap_or(UNCOLLATED.into()))
                }
            };
            let column = &mut drafts[child].columns[column];
            column.impose(ends, &column_type)?;
            column.collated = collated;
        }
    }
    mark_mismatched(ends, drafts, others)
}

fn mark_mismatched(ends: &Ends, drafts: &mut [Draft], others: &[Table]) -> Result<()> {
    for child in 0..drafts.len() {
        for at in 0..drafts[child].links.len() {
            let link = &drafts[child].links[at];
            let mut mismatched = false;
            for (&column, &parent_column) in link.columns.iter().zip(&link.parent_columns) {
                let parent_kind: Option<Kind> = match link.parent {
                    Parent::Planned(table) => drafts[table].columns[parent_column].kind(),
                    Parent::Existing(table) => {
                        Some(ends.to.mapper().read(&others[table].columns[parent_column].declared)?.domain.kind)
                    }
                };
                let column = &drafts[child].columns[column];
                mismatched |= column.options.chooses_type() && column.kind() != parent_kind;
            }
            drafts[child].links[at].mismatched = mismatched;
        }
    }
    Ok(())
}

pub(super) fn drop_mismatched(draft: &mut Draft) {
    for link in draft.links.extract_if(.., |link| link.mismatched).collect::<Vec<_>>() {
        let what = format!("the foreign key to {}", link.source.parent);
        draft.leave_out(
            Code::ForeignKeyLeftOut,
            &what,
            &link.source.columns,
            "its columns were given another type than the parent's",
        );
    }
}
