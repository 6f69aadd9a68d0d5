//! Decides what becomes of the objects beside the tables. Within one dialect, sequences are made before the tables and
//! views after them. All else is left out, and its text is kept for a script.

mod existing;
mod order;
mod places;
mod plan;
mod planner;
mod respell;
mod script;
mod sequences;
mod table_parts;
mod views;

pub use order::relations_read;
pub use plan::ObjectPlan;
pub(crate) use plan::Step;
pub use planner::{Arrival, ObjectPlanner};
