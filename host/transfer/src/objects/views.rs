//! A view is made only if all that it reads arrives, under the same names.

use typehop_connector::object_query;
use typehop_schema::SchemaObject;
use typehop_types::server::objects::{OBJECTS, VIEWS_ARE_UNCHECKED};

use super::existing::Namesake;
use super::places::Presence;
use super::plan::Step;
use super::planner::ObjectPlanner;

impl ObjectPlanner {
    pub(super) fn plan_view(&mut self, view: &SchemaObject) {
        let mut respelled = self.respell(view);
        let name = self.places.name_for(&view.name);
        if self.is_one_dialect && name.name != view.name.name {
            respelled.hazard.get_or_insert_with(|| "it would get another name".to_owned());
        }
        if self.is_one_dialect && !view.statements.is_empty() {
            match self.existing.namesake(&self.places, view, &respelled.statements) {
                Namesake::None => {}
                Namesake::Same(_) => return self.places.set_object(view, Presence::Arrives),
                Namesake::Other => respelled.hazard = Some("the target has one with another text, which stays".into()),
                Namesake::Stranger => respelled.hazard = Some("something else has its name in the target".into()),
            }
        }
        // The catalog knows of routines that the text does not show, such as an operator's.
        let lacking = view.needs.iter().find(|label| !respelled.needs.iter().any(|own| is_namesake(own, label)));
        if let Some(label) = lacking
            && self.is_one_dialect
            && respelled.obstacle().is_none()
        {
            respelled.hazard = Some(format!("it needs {label}, which is not carried"));
        }
        if let Some(parent) =
            respelled.needs.iter().find(|own| self.inherited.iter().any(|label| is_namesake(own, label)))
        {
            respelled.hazard.get_or_insert(format!("it would miss the rows of the tables that inherit from {parent}"));
        }
        let why = if !self.is_one_dialect {
            Some(format!("views are not translated from {} to {}", self.from.id(), self.places.sql.mapper().id()))
        } else if object_query(&self.from, OBJECTS).is_none() {
            Some(format!("typehop makes no views in {}", self.from.id()))
        } else if self.tables_only {
            Some("only tables were asked for".to_owned())
        } else if view.statements.is_empty() {
            Some(
                view.unread
                    .as_ref()
                    .map_or("its text is not known".into(), |why| format!("its text cannot be read: {why}")),
            )
        } else {
            respelled.obstacle().cloned()
        };
        if let Some(why) = &why {
            self.plan.leave_out(view, Some(why));
        } else {
            let sql = &self.places.sql;
            let is_unchecked = sql.mapper().server().has(VIEWS_ARE_UNCHECKED);
            self.plan.after_tables.push(Step {
                probe: is_unchecked.then(|| format!("SELECT * FROM {} WHERE 1 = 0", sql.table(&name))),
                needs: respelled.needs.clone(),
                ..Step::new(view.label(), respelled.statements.clone())
            });
            self.claim(&name);
        }
        self.add_text(view, respelled, why.is_some());
    }
}

/// Whether two labels are one, but for a schema in the first.
fn is_namesake(label: &str, bare: &str) -> bool {
    let has_schema = |(kind, name): (&str, &str)| label.starts_with(kind) && label.ends_with(&format!(".{name}"));
    label == bare || bare.split_once(' ').is_some_and(has_schema)
}
