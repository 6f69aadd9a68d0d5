//! The tables that a script has made so far, by name.

use std::collections::{BTreeMap, HashMap};
use std::ops::{Index, IndexMut};

use typehop_schema::{Table, TableName, alike};

use crate::settler::Settler;
use crate::table::ScriptTable;

/// Counts up in the order in which tables are made.
pub(crate) type TableId = usize;

#[derive(Default)]
pub(crate) struct ScriptTables<'a> {
    default_schema: &'a str,
    made: BTreeMap<TableId, ScriptTable>,
    /// By lower-case name, without the schema.
    namesakes: HashMap<String, Vec<TableId>>,
}

impl<'a> ScriptTables<'a> {
    pub fn new(default_schema: &'a str) -> Self {
        Self { default_schema, ..Self::default() }
    }

    /// The table that a statement means. Scripts are careless of case, and name a schema only sometimes.
    pub fn find(&self, name: &TableName) -> Option<TableId> {
        let in_schema = |own: &TableName| {
            let [own, wanted] = [own, name].map(|table| table.schema.as_deref().unwrap_or(self.default_schema));
            alike(own, wanted)
        };
        let namesakes = self.namesakes.get(&name.name.to_lowercase())?.iter().map(|&id| (id, &self[id].name));
        let possible = namesakes.filter(|(_, own)| in_schema(own) || own.schema.is_none() || name.schema.is_none());
        possible.min_by_key(|(_, own)| (!in_schema(own), own.name != name.name, *own != name)).map(|(id, _)| id)
    }

    /// A foreign key's parent is looked for first in its child's schema.
    fn parent_of(&self, child: &TableName, parent: &TableName) -> Option<TableId> {
        let beside = TableName { schema: parent.schema.clone().or(child.schema.clone()), name: parent.name.clone() };
        self.find(&beside).or_else(|| self.find(parent))
    }

    pub fn add(&mut self, table: ScriptTable) {
        self.insert(self.made.last_key_value().map_or(0, |(last, _)| last + 1), table);
    }

    fn insert(&mut self, id: TableId, table: ScriptTable) {
        self.namesakes.entry(table.name.name.to_lowercase()).or_default().push(id);
        self.made.insert(id, table);
    }

    pub fn remove(&mut self, id: TableId) -> ScriptTable {
        let table = self.made.remove(&id).unwrap_or_default();
        self.namesakes.entry(table.name.name.to_lowercase()).or_default().retain(|own| *own != id);
        table
    }

    /// Puts a changed table in its place, and lets the foreign keys that point at it follow its new names.
    pub fn replace(&mut self, id: TableId, mut table: ScriptTable) {
        let renamed_columns = std::mem::take(&mut table.renamed_columns);
        let name = std::mem::replace(&mut table.name, self[id].name.clone());
        self[id] = table;
        if renamed_columns.is_empty() && name == self[id].name {
            return;
        }
        for (child, at, _) in self.references().into_iter().filter(|(.., parent)| *parent == id) {
            let key = &mut self[child].foreign_keys[at];
            key.parent = name.clone();
            for (old, new) in &renamed_columns {
                key.parent_columns.iter_mut().filter(|column| alike(column, old)).for_each(|own| new.clone_into(own));
            }
        }
        let table = ScriptTable { name, ..self.remove(id) };
        self.insert(id, table);
    }

    pub fn drop_references_to(&mut self, id: TableId) {
        for (child, at, _) in self.references().into_iter().rev().filter(|(.., parent)| *parent == id) {
            self[child].foreign_keys.remove(at);
        }
    }

    /// Each foreign key whose parent is here, as its table, its position there and its parent.
    fn references(&self) -> Vec<(TableId, usize, TableId)> {
        let keys = self.made.iter().flat_map(|(&id, table)| (0..table.foreign_keys.len()).map(move |at| (id, at)));
        keys.filter_map(|(id, at)| Some((id, at, self.parent_of(&self[id].name, &self[id].foreign_keys[at].parent)?)))
            .collect()
    }

    /// Their names must stay as they are.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut ScriptTable> {
        self.made.values_mut()
    }

    /// In the script's order. The default schema is no schema.
    pub fn finish(mut self, settler: &Settler) -> Vec<Table> {
        for (child, at, parent) in self.references() {
            self[child].foreign_keys[at].parent = self[parent].name.clone();
        }
        let mut tables: Vec<Table> = self.made.into_values().map(|table| table.finish(settler)).collect();
        for table in &mut tables {
            for name in table.foreign_keys.iter_mut().map(|key| &mut key.parent).chain([&mut table.name]) {
                name.schema.take_if(|schema| alike(schema, self.default_schema));
            }
        }
        tables
    }
}

impl Index<TableId> for ScriptTables<'_> {
    type Output = ScriptTable;

    fn index(&self, id: TableId) -> &ScriptTable {
        &self.made[&id]
    }
}

impl IndexMut<TableId> for ScriptTables<'_> {
    fn index_mut(&mut self, id: TableId) -> &mut ScriptTable {
        self.made.get_mut(&id).expect("an id is used only while its table exists")
    }
}
