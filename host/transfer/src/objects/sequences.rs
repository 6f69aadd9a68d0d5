//! Sequences that are more than one column's counter, and the columns that draw on them.

use std::collections::{HashMap, HashSet};

use typehop_connector::Connector;
use typehop_findings::{Code, Finding, Result};
use typehop_schema::{Column, DefaultValue, Expression, SchemaObject, Sequence, Sql, TableName};
use typehop_sql::{Mentions, NameRole};
use typehop_types::server::objects::{ADVANCE_SEQUENCE, OWN_SEQUENCE, RESTART_SEQUENCE};

use super::existing::Namesake;
use super::places::Namespace;
use super::plan::{Draw, Step};
use super::planner::{Arrival, ObjectPlanner};
use crate::select::SourceObjects;
use crate::source_table::SourceTable;
use crate::statements::single_number;

impl ObjectPlanner {
    pub(super) fn plan_sequences(
        &mut self,
        source: &mut dyn Connector,
        objects: &SourceObjects,
        tables: &mut [SourceTable],
        reads_rows: bool,
    ) -> Result<()> {
        let mut defaults = Vec::new();
        let mut borrowers = Vec::new();
        for (position, SourceTable { table, into, .. }) in tables.iter().enumerate() {
            let is_of_new_table = !self.existing.is_taken(&self.places, &self.places.sql.target_name(into));
            for (at, column) in table.columns.iter().enumerate() {
                let listed = objects.sequence_defaults.get(&(table.name.clone(), column.name.clone()));
                let sql = match (listed, &column.default) {
                    (Some(sql), _) | (None, Some(DefaultValue::Expression(sql))) => sql,
                    _ => continue,
                };
                let labels = self.sequences_in(sql);
                if table.follow_ups.contains(&format!("the sharing of the counter of column {}", column.name)) {
                    borrowers.push((position, at, sql.clone(), is_of_new_table));
                    continue;
                }
                // A driver lists no sequences.
                if !labels.is_empty() || (column.identity.is_some() && !self.from.syntax().get_details()) {
                    defaults.push((position, at, sql.clone(), is_of_new_table));
                }
                for label in labels {
                    let draw = Draw { table: table.name.clone(), column: column.name.clone(), is_of_new_table };
                    self.draws.entry(label).or_default().push(draw);
                }
            }
        }
        tables.iter().for_each(|it| self.existing.take(&self.places, &self.places.sql.target_name(&it.into)));

        let carries = self.is_one_dialect && !self.tables_only && self.from.syntax().get_details();
        let chosen: HashSet<String> = objects.chosen.iter().map(SchemaObject::label).collect();
        for object in objects.chosen.iter().chain(&objects.others).filter(|object| !object.statements.is_empty()) {
            let is_needed = self.draws.get(&object.label()).is_some_and(|all| all.iter().any(|it| it.is_of_new_table));
            if let Some(sequence) = &object.sequence
                && carries
                && (is_needed || chosen.contains(&object.label()))
            {
                self.plan_sequence(object, sequence);
            }
        }

        for (position, at, sql, is_of_new_table) in defaults {
            let table = &mut tables[position].table;
            let mut respelled = self.places.respell_default(&sql);
            let column = &mut table.columns[at];
            if carries && respelled.obstacle().is_none() && (is_of_new_table || column.identity.is_none()) {
                set_default(column, respelled.statements.remove(0), None);
            } else if reads_rows {
                give_way_to_nulls(source, &table.name, column, sql)?;
            }
        }
        // An identity's sequence is made with its table, so a follow-up gives another column its default.
        for (position, at, sql, is_of_new_table) in borrowers {
            let table = &mut tables[position].table;
            let column = &mut table.columns[at];
            if carries && is_of_new_table {
                column.identity = None;
            } else if reads_rows {
                give_way_to_nulls(source, &table.name, column, sql)?;
            }
        }
        Ok(())
    }

    fn sequences_in(&self, sql: &str) -> Vec<String> {
        let mentions = Mentions::new(sql, self.from.syntax());
        let names = mentions.with_role(NameRole::Relation).filter_map(|name| self.places.named(&name.parts, &None));
        names.filter_map(|name| Some(self.places.get(Namespace::Relations, &name)?.label.clone())).collect()
    }

    fn plan_sequence(&mut self, object: &SchemaObject, sequence: &Sequence) {
        let mut respelled = self.respell(object);
        let name = self.places.name_for(&object.name);
        let sql = &self.places.sql;
        let quoted = sql.table(&name);
        let label = object.label();
        let namesake = self.existing.namesake(&self.places, object, &respelled.statements);
        let mut loss = sequence.next.is_none().then(|| {
            let message = format!("the position of {label} is left out: this user may not read it");
            Finding::new(Code::CounterLeftOut, message).advice("grant SELECT on the sequence")
        });
        match namesake {
            _ if name.name != object.name.name || respelled.hazard.is_some() => return,
            Namesake::Stranger => return,
            Namesake::None => {
                if let Some(next) = sequence.next {
                    let values = [("name", quoted.as_str()), ("next", &next.to_string())];
                    respelled.statements.extend(self.declared(RESTART_SEQUENCE, &values));
                }
                self.plan.before_tables.push(Step::new(label.clone(), respelled.statements.clone()));
                self.claim(&name);
            }
            Namesake::Same(SchemaObject { sequence: own, .. }) => {
                let standing = own.as_ref().and_then(|own| own.next);
                let is_ahead = |next: &i128| standing.is_none_or(|own| (next - own).signum() == sequence.step.signum());
                if let Some(next) = sequence.next.filter(is_ahead) {
                    let [last, step] = [next - sequence.step, sequence.step].map(|number| number.to_string());
                    let values = [
                        ("name", quoted.as_str()),
                        ("name_text", &sql.text(&quoted)),
                        ("last", &last),
                        ("step", &step),
                    ];
                    let advance = self.declared(ADVANCE_SEQUENCE, &values);
                    self.plan.before_tables.push(Step::new(format!("{label}'s position"), advance));
                }
            }
            Namesake::Other => {
                let message = format!("{label} is not as in the source: the target has one of that name, which stays");
                loss = Some(Finding::new(Code::CounterLeftOut, message));
            }
        }
        self.plan.findings.extend(loss.map(|finding| finding.object(format!("the state of {label}"))));
        self.add_text(object, respelled, false);
        self.settled.insert(label);
    }

    pub(super) fn finish_sequence(
        &mut self,
        object: &SchemaObject,
        is_chosen: bool,
        tables: &HashMap<&TableName, &Arrival<'_>>,
    ) {
        let label = object.label();
        let draws = self.draws.remove(&label).unwrap_or_default();
        let sequence = object.sequence.clone().unwrap_or_default();
        let name = self.places.name_for(&object.name);
        let sql = &self.places.sql;
        let quoted = sql.table(&name);
        if self.settled.contains(&label) {
            if let Some((table, column)) = &sequence.owner
                && let Some(arrival) = tables.get(table)
                && arrival.is_made()
                && let Some(column) = arrival.column(column)
            {
                let values = [
                    ("name", quoted.as_str()),
                    ("table", &sql.table(&arrival.target.name)),
                    ("column", &sql.name(&column.name)),
                ];
                let step = Step::new(format!("{label}'s owner"), self.declared(OWN_SEQUENCE, &values));
                self.plan.after_tables.push(step);
            }
            return;
        }
        let counts = |draw: &Draw| {
            let column = tables.get(&draw.table).and_then(|arrival| arrival.column(&draw.column));
            column.is_some_and(|column| column.identity.is_some())
        };
        // It has become its one column's counter.
        if matches!(&draws[..], [only] if counts(only)) {
            return;
        }
        let mut respelled = self.respell(object);
        if self.is_one_dialect {
            if let Some(next) = sequence.next {
                let values = [("name", quoted.as_str()), ("next", &next.to_string())];
                respelled.statements.extend(self.declared(RESTART_SEQUENCE, &values));
            }
            if !matches!(self.existing.namesake(&self.places, object, &[]), Namesake::None) {
                respelled.hazard = Some("its name is taken in the target".to_owned());
            }
        }
        if is_chosen {
            let shared = draws.iter().any(counts).then_some("each column that draws on it gets a counter of its own");
            self.plan.leave_out(object, shared.or(respelled.hazard.as_deref()));
        }
        self.add_text(object, respelled, true);
    }
}

fn set_default(column: &mut Column, sql: String, obstacle: Option<&str>) {
    column.identity = None;
    column.default = Some(DefaultValue::Expression(sql.clone()));
    let columns = column.default_sql.take().map(|old| old.columns).unwrap_or_default();
    column.default_sql = Some(Expression { sql, columns, obstacle: obstacle.map(String::from) });
}

fn give_way_to_nulls(source: &mut dyn Connector, table: &TableName, column: &mut Column, sql: String) -> Result<()> {
    if column.identity.is_some() && column.nullable && has_null(source, table, column)? {
        set_default(column, sql, Some("a counter would not take the column's NULLs"));
    }
    Ok(())
}

fn has_null(source: &mut dyn Connector, table: &TableName, column: &Column) -> Result<bool> {
    let sql = Sql::new(source.mapper());
    let query = format!("SELECT count(*) FROM {} WHERE {} IS NULL", sql.table(table), sql.name(&column.name));
    // A dump cannot be asked. Any NULL in it is then a misfit.
    let Some(session) = source.as_sql_session() else { return Ok(false) };
    Ok(single_number(session, &query)? != Some(0))
}
