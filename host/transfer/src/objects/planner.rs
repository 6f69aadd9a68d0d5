//! What the planning of every kind of object shares.

use std::collections::{BTreeSet, HashMap, HashSet};

use typehop_connector::{Connector, object_query};
use typehop_expressions::Translator;
use typehop_findings::Result;
use typehop_schema::{Column, SchemaObject, Table, TableName, TablePlan, statements};
use typehop_types::Mapper;
use typehop_types::server::Query;

use super::existing::Existing;
use super::places::{Namespace, Place, Places, Presence};
use super::plan::{Draw, ObjectPlan, ObjectText};
use super::respell::Respelled;
use crate::job::{Action, Job};
use crate::select::SourceObjects;
use crate::source_table::SourceTable;

/// A table, and what it becomes.
pub struct Arrival<'a> {
    pub(super) source: &'a SourceTable,
    pub(super) target: &'a Table,
    /// If the table is made.
    pub(super) plan: Option<&'a TablePlan>,
    /// Each column's name in the source, and in the target.
    columns: HashMap<&'a str, &'a str>,
}

impl<'a> Arrival<'a> {
    pub fn of_job(job: &'a Job) -> Self {
        let pairs = job.columns.iter().chain(&job.computed).chain(&job.only_computed);
        let columns = pairs.map(|pair| (pair.source.name.as_str(), pair.target.name.as_str())).collect();
        let plan = if let Action::Create(plan) = &job.action { Some(&**plan) } else { None };
        Self { source: &job.source, target: &job.target, plan, columns }
    }

    pub fn of_plan(source: &'a SourceTable, plan: &'a TablePlan) -> Self {
        let columns = plan.columns.iter().map(|column| (column.source.as_str(), column.name.as_str())).collect();
        Self { source, target: &plan.table, plan: Some(plan), columns }
    }

    pub(super) fn is_made(&self) -> bool {
        self.plan.is_some()
    }

    pub(super) fn column(&self, source: &str) -> Option<&'a Column> {
        Some(&self.target.columns[self.target.position(self.columns.get(source)?)?])
    }
}

/// It starts before the tables are planned, since their defaults turn on it, and finishes after them.
pub struct ObjectPlanner {
    pub(super) places: Places,
    pub(super) existing: Existing,
    pub(super) plan: ObjectPlan,
    pub(super) from: Mapper,
    pub(super) translator: Translator,
    pub(super) is_one_dialect: bool,
    pub(super) tables_only: bool,
    /// The columns that draw on each sequence, by its label.
    pub(super) draws: HashMap<String, Vec<Draw>>,
    /// The labels of the types and sequences that were dealt with at the start.
    pub(super) settled: HashSet<String>,
    /// The labels of the tables that others inherit from. Their copies have only their own rows.
    pub(super) inherited: HashSet<String>,
    /// The names by which a query reads a table's rowids, by the label of each table that gets new ones.
    pub(super) renumbered: HashMap<String, Vec<String>>,
    pub(super) objects: SourceObjects,
}

impl ObjectPlanner {
    pub(super) fn place_tables(
        &mut self,
        source: &mut dyn Connector,
        arrivals: &[Arrival<'_>],
        asks_again: bool,
    ) -> Result<()> {
        for schema in BTreeSet::from_iter(arrivals.iter().map(|it| it.source.table.name.schema.as_deref())) {
            for table in source.tables(schema)? {
                let name = self.places.name_for(&table);
                let place = Place {
                    label: format!("table {table}"),
                    name,
                    presence: Presence::Absent,
                    lost_columns: Vec::new(),
                };
                self.places.set(Namespace::Relations, &table, place);
            }
        }
        for arrival in arrivals.iter().filter(|arrival| arrival.source.query.is_none()) {
            let table = &arrival.source.table;
            let whole = if asks_again { source.describe(&table.name)? } else { None };
            let arrives = |name: &str| {
                arrival.columns.get(name).is_some_and(|own| self.places.sql.same_name(own, name))
                    && !arrival.source.options.get(name).is_some_and(|options| options.has_other_values)
            };
            let columns = whole.as_ref().unwrap_or(table).columns.iter().map(|column| column.name.clone());
            let lost_columns = columns.filter(|name| !arrives(name)).collect();
            let place = |label: String, from: &TableName, to: &TableName, lost_columns| {
                let presence = if from.name == to.name { Presence::Arrives } else { Presence::Renamed };
                Place { label, name: to.clone(), presence, lost_columns }
            };
            let own = place(format!("table {}", table.name), &table.name, &arrival.target.name, lost_columns);
            self.places.set(Namespace::Relations, &table.name, own);
            self.place_parts(arrival);
            for column in &table.columns {
                if let Some(from) = &column.enum_type
                    && let Some(to) = arrival.column(&column.name).and_then(|it| it.enum_type.as_ref())
                {
                    self.places.set(Namespace::Types, from, place(format!("type {from}"), from, to, Vec::new()));
                }
            }
        }
        Ok(())
    }

    /// Between two dialects, its text stays as it is.
    pub(super) fn respell(&self, object: &SchemaObject) -> Respelled {
        if self.is_one_dialect {
            self.places.respell(object)
        } else {
            Respelled { statements: object.statements.clone(), ..Respelled::default() }
        }
    }

    pub(super) fn add_text(&mut self, object: &SchemaObject, respelled: Respelled, is_left_out: bool) {
        let Respelled { statements, hazard, .. } = respelled;
        let presence = match (is_left_out, &hazard) {
            (false, _) => Presence::Arrives,
            (true, None) if !statements.is_empty() => Presence::InScript,
            (true, _) => Presence::Absent,
        };
        self.places.set_object(object, presence);
        let table = object.table.as_ref().map(ToString::to_string);
        let setup = object.setup.clone();
        self.plan.texts.push(ObjectText { label: object.label(), table, setup, statements, is_left_out, hazard });
    }

    /// Notes that an object is made under this name.
    pub(super) fn claim(&mut self, name: &TableName) {
        self.existing.take(&self.places, name);
        self.need_schema(name);
    }

    /// Holds only until the tables' names are taken, with the sequences.
    pub(super) fn is_new(&self, table: &SourceTable) -> bool {
        !self.existing.is_taken(&self.places, &self.places.sql.target_name(&table.into))
    }

    pub(super) fn need_schema(&mut self, name: &TableName) {
        let is_new = |schema: &&String| {
            !self.plan.new_schemas.contains(schema) && *schema != self.places.sql.syntax().get_default_schema()
        };
        self.plan.new_schemas.extend(name.schema.as_ref().filter(is_new).cloned());
    }

    /// One of the target's declared statements, filled.
    pub(super) fn declared(&self, statement: Query, values: &[(&str, &str)]) -> Vec<String> {
        let declared = object_query(self.places.sql.mapper(), statement);
        declared.map(|declared| statements(declared.sql(), values)).unwrap_or_default()
    }
}
