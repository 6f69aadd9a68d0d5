//! A table while a script is still making it.

use typehop_schema::{
    Check, Clause, ClausePlace, Column, ForeignKey, Index, IndexClauses, IndexKey, PartitionIndex, Partitioning, Sql,
    Table, TableName, alike, position_by_name,
};

use crate::character_set::CharacterSet;
use crate::settler::Settler;

/// An index or a constraint that a statement gives to one partition.
#[derive(Clone)]
pub(crate) struct PartitionPart {
    pub partition: TableName,
    pub kind: &'static str,
    /// With the partition's name between its start and its rest.
    pub statement: PartitionIndex,
    /// It is the partition's share of an index of the whole.
    pub is_share: bool,
}

/// A [`Table`], with what later statements may refer to.
#[derive(Clone, Default)]
pub(crate) struct ScriptTable {
    pub name: TableName,
    pub columns: Vec<Column>,
    pub primary_key: Vec<String>,
    pub indexes: Vec<Index>,
    pub key_clauses: IndexClauses,
    pub special_indexes: Vec<Index>,
    pub foreign_keys: Vec<ForeignKey>,
    pub checks: Vec<Check>,
    pub comment: Option<String>,
    pub clauses: Vec<Clause>,
    pub partitioning: Option<Partitioning>,
    pub partition_parts: Vec<PartitionPart>,
    /// The label and the SQL of what can be made only once all tables are there.
    pub follow_ups: Vec<(String, String)>,
    /// Each constraint that older rows need not obey, as its name and the clause that adds it.
    pub unvalidated: Vec<(String, String)>,
    /// Each column whose own counter has a sequence with a name, and that name.
    pub counter_names: Vec<(String, TableName)>,
    /// As they were before they were renamed or dropped.
    pub former_columns: Vec<Column>,
    /// The statement being read computes new values for a column.
    pub is_rewritten: bool,
    pub left_out: Vec<String>,
    pub primary_key_name: Option<String>,
    /// Each default that is a constraint, as its name and its column.
    pub named_defaults: Vec<(String, String)>,
    /// The names of the constraints that are switched off.
    pub disabled: Vec<String>,
    /// The old and new names of the columns that the current statement has renamed.
    pub renamed_columns: Vec<(String, String)>,
    /// For the text columns that name none.
    pub character_set: CharacterSet,
}

impl ScriptTable {
    pub fn position(&self, column: &str) -> Option<usize> {
        position_by_name(self.columns.iter().map(|column| column.name.as_str()), column)
    }

    pub fn set_primary_key(&mut self, name: Option<String>, columns: Vec<String>) {
        self.primary_key_name = name;
        self.primary_key = columns;
        self.key_clauses = IndexClauses::default();
    }

    pub fn restart_counter(&mut self, next: Option<i128>) {
        self.columns.iter_mut().filter_map(|column| column.identity.as_mut()).for_each(|identity| identity.next = next);
    }

    /// Of a column, or else of the table. `None` if there is no such column.
    pub fn set_comment(&mut self, column: Option<&str>, comment: Option<String>) -> Option<()> {
        let own = match column {
            Some(column) => {
                let position = self.position(column)?;
                &mut self.columns[position].comment
            }
            None => &mut self.comment,
        };
        *own = comment.filter(|text| !text.is_empty());
        Some(())
    }

    /// The keys that have the column go with it, or where `keys_shrink` only lose it.
    pub fn drop_column(&mut self, position: usize, keys_shrink: bool) {
        let column = self.columns.remove(position);
        let name = column.name.clone();
        self.former_columns.push(column);
        self.special_indexes.retain(|index| !index.columns.contains(&name) || (keys_shrink && index.columns.len() > 1));
        self.all_clauses().for_each(|clauses| clauses.parts.retain(|part| part.key != IndexKey::Column(name.clone())));
        for key in self
            .indexes
            .iter_mut()
            .chain(&mut self.special_indexes)
            .map(|index| &mut index.columns)
            .chain([&mut self.primary_key])
        {
            let goes = !keys_shrink && key.contains(&name);
            key.retain(|column| !goes && *column != name);
        }
        self.indexes.retain(|index| !index.columns.is_empty());
        self.foreign_keys.retain(|key| !key.columns.contains(&name));
    }

    pub fn rename_column(&mut self, position: usize, new: &str) {
        if self.columns[position].name != new {
            self.former_columns.push(self.columns[position].clone());
        }
        let old = std::mem::replace(&mut self.columns[position].name, new.to_owned());
        for clauses in self.all_clauses() {
            let parts = clauses.parts.iter_mut().filter_map(|part| match &mut part.key {
                IndexKey::Column(name) => Some(name),
                IndexKey::Expression(_) => None,
            });
            parts.chain(&mut clauses.included).filter(|name| alike(name, &old)).for_each(|name| new.clone_into(name));
        }
        let indexed = self.indexes.iter_mut().chain(&mut self.special_indexes).flat_map(|index| &mut index.columns);
        let foreign = self.foreign_keys.iter_mut().flat_map(|key| &mut key.columns);
        let defaulted = self.named_defaults.iter_mut().map(|(_, column)| column);
        let counted = self.counter_names.iter_mut().map(|(column, _)| column);
        let placed = self.clauses.iter_mut().filter_map(|clause| match &mut clause.place {
            ClausePlace::Column(name) => Some(name),
            _ => None,
        });
        let mentions =
            indexed.chain(foreign).chain(defaulted).chain(counted).chain(placed).chain(&mut self.primary_key);
        mentions.filter(|name| **name == old).for_each(|name| new.clone_into(name));
        self.renamed_columns.push((old, new.to_owned()));
    }

    fn all_clauses(&mut self) -> impl Iterator<Item = &mut IndexClauses> {
        let indexes = self.indexes.iter_mut().chain(&mut self.special_indexes);
        indexes.map(|index| &mut index.clauses).chain([&mut self.key_clauses])
    }

    /// Whether the table had such a check. If not, the name may be one that the server gave.
    pub fn drop_check(&mut self, name: &str) -> bool {
        let is_it = |check: &mut Check| check.name.as_ref().is_some_and(|own| alike(own, name));
        if self.checks.extract_if(.., is_it).count() > 0 || self.forget_left_out(name) {
            return true;
        }
        for check in self.checks.iter_mut().filter(|check| check.name.is_none()) {
            check.condition.obstacle = Some(format!("the script drops {name}, which may be its name"));
        }
        false
    }

    /// Whether the table had such an index.
    pub fn drop_index(&mut self, name: &str) -> bool {
        let is_it = |index: &mut Index| {
            // MySQL names one after its first column.
            let is_mysqls = index.name.is_none() && index.columns.first().is_some_and(|first| alike(first, name));
            let suffix = if index.unique { "key" } else { "idx" };
            is_mysqls || is_called(name, &index.name, (&self.name, &index.columns, suffix))
        };
        self.indexes.extract_if(.., is_it).chain(self.special_indexes.extract_if(.., is_it)).count() > 0
            || self.forget_left_out(name)
    }

    /// Whether the table had such a key.
    pub fn drop_foreign_key(&mut self, name: &str) -> bool {
        let is_it = |key: &mut ForeignKey| is_called(name, &key.name, (&self.name, &key.columns, "fkey"));
        self.foreign_keys.extract_if(.., is_it).count() > 0
    }

    /// Whether the table had a constraint of that name, of any kind.
    pub fn drop_constraint(&mut self, name: &str) -> bool {
        self.disabled.retain(|own| !alike(own, name));
        self.unvalidated.retain(|(own, _)| !alike(own, name));
        if let Some(at) = self.named_defaults.iter().position(|(own, _)| alike(own, name)) {
            let (_, owner) = self.named_defaults.remove(at);
            self.columns.iter_mut().filter(|column| column.name == owner).for_each(|column| column.default = None);
            true
        } else if is_called(name, &self.primary_key_name, (&self.name, &[], "pkey")) {
            self.set_primary_key(None, Vec::new());
            true
        } else {
            self.drop_foreign_key(name) || self.drop_index(name) || self.drop_check(name)
        }
    }

    fn forget_left_out(&mut self, name: &str) -> bool {
        let is_it = |label: &str| label.rsplit_once(' ').is_some_and(|(_, own)| alike(own, name));
        let is_constraint = |clause: &Clause| clause.text.sql.starts_with("ADD ");
        let clauses = self.clauses.extract_if(.., |clause| is_constraint(clause) && is_it(&clause.label)).count();
        self.left_out.extract_if(.., |label| is_it(label)).count() + clauses > 0
    }

    /// Only their own dialect can be given such constraints.
    fn set_unvalidated_apart(&mut self, sql: &Sql) {
        for (name, addition) in std::mem::take(&mut self.unvalidated) {
            if self.drop_foreign_key(&name) {
                let schema = self.name.schema.clone().or(Some(sql.syntax().get_default_schema().to_owned()));
                let table = sql.table(&TableName { schema, name: self.name.name.clone() });
                self.follow_ups
                    .push((format!("unvalidated foreign key {name}"), format!("ALTER TABLE {table} {addition}")));
            } else if self.drop_check(&name) {
                self.add_alteration(format!("check {name}"), addition, false);
            }
        }
    }

    pub fn finish(mut self, settler: &Settler) -> Table {
        // The rows need not obey these.
        for name in std::mem::take(&mut self.disabled) {
            if self.drop_constraint(&name) {
                self.left_out.push(format!("disabled constraint {name}"));
            }
        }
        self.set_unvalidated_apart(settler.sql);
        let Self { name, mut columns, primary_key, indexes, foreign_keys, mut left_out, .. } = self;
        for column in columns.iter_mut().filter(|column| column.nullable && primary_key.contains(&column.name)) {
            (column.nullable, column.is_required_by_key) = (false, settler.sql.syntax().get_script().get_free_types());
        }
        let follow_ups = Vec::from_iter(self.follow_ups.iter().map(|(label, _)| label.clone()));
        left_out.extend(follow_ups.iter().cloned());
        let Self { key_clauses, special_indexes, checks, comment, clauses, .. } = self;
        let is_given = |own: &String| settler.keeps_key_names && *own != format!("{}_pkey", name.name);
        let key_name = self.primary_key_name.filter(is_given);
        let mut table = Table {
            name,
            columns,
            primary_key,
            key_name,
            key_clauses,
            indexes,
            special_indexes,
            foreign_keys,
            checks,
            comment,
            collation: self.character_set.of_table(),
            usual_collation: self.character_set.usual(),
            clauses,
            left_out,
            left_out_sql: self.follow_ups.into_iter().collect(),
            follow_ups,
            partitioning: self.partitioning.map(Box::new),
            ..Table::default()
        };
        settler.settle(&mut table, &self.former_columns);
        table
    }
}

/// What the script does not name has the name that PostgreSQL makes of its table, columns and kind.
fn is_called(name: &str, own: &Option<String>, (table, columns, suffix): (&TableName, &[String], &str)) -> bool {
    let made = || [std::slice::from_ref(&table.name), columns, &[suffix.into()]].concat().join("_");
    alike(&own.clone().unwrap_or_else(made), name)
}
