//! The order that the target's foreign keys ask for, and which tables must change together.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use typehop_schema::Sql;

use crate::job::{Action, Job};
use crate::references::Directory;

/// Jobs that succeed or fail as one.
#[derive(Debug, Default)]
pub(crate) struct Unit {
    /// Positions in the plan, parents first.
    pub jobs: Vec<usize>,
    /// Jobs of earlier units whose tables its foreign keys point at.
    pub parents: BTreeSet<usize>,
    /// Jobs of earlier units that must be over before this starts.
    pub after: BTreeSet<usize>,
    /// Those that need be finished only before its new tables get their foreign keys.
    pub keys_after: BTreeSet<usize>,
    /// The plan's migration runs in its transaction.
    pub migrates: bool,
}

/// For each job, the other jobs whose tables its foreign keys point at.
fn parents(jobs: &[Job]) -> Vec<Vec<usize>> {
    let directory = Directory::new(jobs.iter().map(|job| &job.target.name));
    let of = |(child, job): (usize, &Job)| {
        let named = job.target.foreign_keys.iter().map(|key| &key.parent).chain(&job.target.follow_up_parents);
        let found = named.filter_map(|parent| directory.find(parent));
        found.filter(|&parent| parent != child).collect()
    };
    jobs.iter().enumerate().map(of).collect()
}

/// The nodes that can be reached from `root` and are not yet `seen`, each after those that it leads to.
fn deepest_first(edges: &[Vec<usize>], root: usize, seen: &mut [bool]) -> Vec<usize> {
    let mut found = Vec::new();
    let mut path = if seen[root] { Vec::new() } else { vec![root] };
    while let Some(&node) = path.last() {
        seen[node] = true;
        match edges[node].iter().find(|&&next| !seen[next]) {
            Some(&next) => path.push(next),
            None => found.extend(path.pop()),
        }
    }
    found
}

fn all_deepest_first(edges: &[Vec<usize>]) -> Vec<usize> {
    let mut seen = vec![false; edges.len()];
    (0..edges.len()).flat_map(|root| deepest_first(edges, root, &mut seen)).collect()
}

/// In place, since thousands of jobs take megabytes.
pub(super) fn parents_first(mut jobs: Vec<Job>) -> Vec<Job> {
    let mut places = vec![0; jobs.len()];
    for (place, job) in all_deepest_first(&parents(&jobs)).into_iter().enumerate() {
        places[job] = place;
    }
    for at in 0..jobs.len() {
        while places[at] != at {
            let place = places[at];
            jobs.swap(at, place);
            places.swap(at, place);
        }
    }
    jobs
}

/// The groups of nodes that all lead to each other, each after the groups that it leads to (Kosaraju's method).
fn circles(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut reversed = vec![Vec::new(); edges.len()];
    for (node, nexts) in edges.iter().enumerate() {
        nexts.iter().for_each(|&next| reversed[next].push(node));
    }
    let mut seen = vec![false; edges.len()];
    let roots = all_deepest_first(edges).into_iter().rev();
    let mut groups: Vec<_> = roots.map(|root| deepest_first(&reversed, root, &mut seen)).collect();
    groups.retain(|group| !group.is_empty());
    groups.reverse();
    groups
}

/// Jobs that need each other are one unit: tables whose keys form a circle, a parent and a child whose rows are both
/// replaced or merged, and the tables that one transaction alters. Every other table is a unit of its own.
pub(super) fn units(sql: &Sql, jobs: &[Job], migrating: &[usize]) -> Vec<Unit> {
    let parents = parents(jobs);
    let mut needs = parents.clone();
    let namesakes = sql.namesakes(&Vec::from_iter(jobs.iter().map(|job| &job.target)));
    needs.iter_mut().zip(&namesakes).for_each(|(needs, namesakes)| needs.extend(namesakes));
    let early = BTreeSet::from_iter(namesakes.concat());
    // Two transactions cannot both make one type.
    let mut type_makers = HashMap::new();
    for (position, job) in jobs.iter().enumerate() {
        for &parent in &parents[position] {
            if matches!(
                (&job.action, &jobs[parent].action),
                (Action::Replace, Action::Replace) | (Action::Merge(_), Action::Merge(_))
            ) {
                needs[parent].push(position);
            }
        }
        let types = job.target.columns.iter().filter_map(|column| match &column.enum_type {
            Some(name) => Some(name.to_string()),
            None => sql.mapper().prerequisite(&column.declared.column_type).map(String::from),
        });
        needs[position].extend(types.map(|name| *type_makers.entry(name).or_insert(position)));
    }
    // A trigger may write to any table, which must then be compared again.
    let mut merged = Vec::from_iter((0..jobs.len()).filter(|&job| jobs[job].action.is_merge()));
    if !merged.iter().any(|&job| jobs[job].has_meddlers()) {
        merged.clear();
    }
    for together in [migrating, &merged] {
        for (one, next) in together.iter().zip(together.iter().cycle().skip(1)) {
            needs[*one].push(*next);
        }
    }

    let unit = |mut group: Vec<usize>| {
        group.sort_unstable();
        let mut unit = Unit { migrates: migrating.first().is_some_and(|job| group.contains(job)), ..Unit::default() };
        for &job in &group {
            let keys_come_later =
                matches!(&jobs[job].action, Action::Create(table) if !table.foreign_keys().is_empty());
            for (at, &other) in needs[job].iter().enumerate().filter(|(_, other)| group.binary_search(other).is_err()) {
                let is_parent = at < parents[job].len();
                if is_parent {
                    unit.parents.insert(other);
                }
                if is_parent && keys_come_later { &mut unit.keys_after } else { &mut unit.after }.insert(other);
            }
        }
        group.sort_by_key(|job| Reverse(early.contains(job).then_some(jobs[*job].target.name.name.len())));
        Unit { jobs: group, ..unit }
    };
    circles(&needs).into_iter().map(unit).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_circle_is_one_group_and_comes_after_what_it_needs() {
        let edges = [vec![], vec![2], vec![1, 4], vec![1], vec![0], vec![]];
        let mut groups = circles(&edges);
        groups.iter_mut().for_each(|group| group.sort_unstable());
        assert_eq!(groups, [vec![0], vec![4], vec![1, 2], vec![3], vec![5]]);
    }
}
