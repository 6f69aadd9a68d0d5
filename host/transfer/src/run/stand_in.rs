//! An existing table without transactions gets its rows by way of another, so that a failure cannot destroy its own.

use typehop_connector::{SqlSession, StandIn};
use typehop_findings::Result;
use typehop_schema::TableName;

use super::board::Status;
use super::harvest::Harvest;
use super::staging::drop_all;
use super::worker::{Run, Worker};
use crate::staging_names::staging_name;
use crate::statements::execute;

impl Worker<'_> {
    pub fn fill_by_stand_in(&mut self, position: usize) -> Result<()> {
        let Run { plan, board, .. } = self.run;
        let job = &plan.jobs[position];
        let name = &job.target.name;
        let beside = [staging_name(&plan.sql, name), staging_name(&plan.sql, name)];
        let stand_in = StandIn {
            table: name,
            filled: &beside[0],
            spare: &beside[1],
            columns: job.columns.iter().map(|pair| pair.target.name.as_str()).collect(),
            replaces: !job.action.keeps_other_rows(),
        };
        let mut outcome = self.write_and_hand_over(position, &stand_in);
        if stand_in.replaces && board.report().tables[position].status == Status::Unknown {
            outcome = outcome.map_err(|error| match self.keep_old_rows(&stand_in) {
                Some(kept) => error.hint(format!("the old rows of {name} are in the table {kept}")),
                None => error,
            });
            self.discard(&beside[..1]);
        } else {
            self.discard(&beside);
        }
        outcome?;
        self.tidy(|target| execute(target, plan.migration.records(name)))
    }

    fn write_and_hand_over(&mut self, position: usize, stand_in: &StandIn<'_>) -> Result<()> {
        let Run { plan, board, .. } = self.run;
        let safeguards = self.session()?.safeguards();
        let mut harvest = Harvest::default();
        let made = safeguards.make_stand_in(self.session()?, stand_in);
        made.map_err(|error| {
            error.within(format_args!("{} has no transactions, and no table can be made beside it", stand_in.table))
        })?;
        self.insert(position, stand_in.filled, &mut harvest)?;
        self.check_computed_in_stand_in(&plan.jobs[position], stand_in.filled, &mut harvest)?;
        let handover = safeguards.hand_over(self.session()?, stand_in)?;

        let mut is_part_done = false;
        let step = |worker: &mut Self| {
            let outcome = worker.execute(handover.statements);
            is_part_done = !handover.is_atomic && outcome.is_err();
            outcome
        };
        // Once the filled table is gone, the swap can no longer come late.
        let confirm = |target: &mut dyn SqlSession| {
            drop_all(target, &plan.sql, std::slice::from_ref(stand_in.filled))?;
            target.exists(stand_in.spare).map(Some)
        };
        let outcome = self.publish(&[position], harvest, step, if handover.is_atomic { Some(&confirm) } else { None });
        if is_part_done {
            board.set_status(&[position], Status::Unknown);
        }
        // A connection that is lost has let go already.
        _ = self.execute(handover.release);
        outcome
    }

    /// Under a name that no later run takes for a leftover.
    fn keep_old_rows(&mut self, stand_in: &StandIn<'_>) -> Option<TableName> {
        let sql = &self.run.plan.sql;
        let kept = TableName { name: stand_in.spare.name.replace("_typehop_", "_oldrows_"), ..stand_in.spare.clone() };
        self.tidy(|target| execute(target, sql.rename_table(stand_in.spare, &kept))).ok().map(|()| kept)
    }
}
