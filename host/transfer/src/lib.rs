//! Moves tables from one connector to another: select, plan, run, verify.
//!
//! Planning changes nothing, and its result is all that a run needs. No vendor is named here.

pub mod assess;
mod columns;
mod flat_cells;
mod gate;
mod job;
mod lanes;
mod merge;
mod migrate;
mod modes;
mod objects;
mod plan;
mod progress;
mod references;
mod rejects_format;
mod rules;
mod run;
mod sample;
mod select;
mod side_by_side;
mod sieve;
mod slices;
mod source_table;
mod spill;
mod spooled;
mod staging_names;
mod state;
mod statements;
mod structure;
mod tally;
mod targets;
mod turn;
mod verify;

pub use columns::{ColumnPair, ColumnPipeline, Decoder, bound_field};
pub use job::{Action, Job, Merging};
pub use lanes::{source_in_lanes, target_in_lanes};
pub use merge::{RowChanges, forecast};
pub use migrate::{Migration, MigrationOutcome, TableMigration};
pub use modes::{Mode, OnMisfit};
pub use objects::{Arrival, ObjectPlan, ObjectPlanner, relations_read};
pub use plan::{Plan, PlanOptions, as_blocker, expect_types, plan};
pub use rules::add_gates;
pub use run::{Board, Failure, RunConnections, RunOptions, RunReport, Status, TableReport, run};
pub use sample::first_rows;
pub use select::{SourceObjects, TableChoice, select, select_bound};
pub use slices::{Slice, Slicing, Spread, Task};
pub use source_table::SourceTable;
pub use structure::compare_structure;
pub use turn::{Turn, make_way, take_turn};
pub use verify::{Comparison, DiffFile, RejectsFile, RowDifference, VerifyOptions, give_key, verify};
