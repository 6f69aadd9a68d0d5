//! A translated computation is kept only if it gives the source's value in every row.

use typehop_findings::Result;
use typehop_schema::{TableName, TablePlan};

use super::harvest::Harvest;
use super::worker::Worker;
use crate::staging_names::staging_name;
use crate::statements::count;

impl Worker<'_> {
    /// A name for the table in which the rows wait during the proof, if there is anything to prove.
    pub fn waiting_room(&self, table: &TablePlan, target: &TableName) -> Option<TableName> {
        table.unproven_computations().next().map(|_| staging_name(&self.run.plan.sql, target))
    }

    /// Puts the rows in `aside`, with the source's values in every column. Gives the plan without what failed on them.
    pub fn prove_computations(
        &mut self,
        position: usize,
        (table, aside): (&TablePlan, &TableName),
        harvest: &mut Harvest,
    ) -> Result<TablePlan> {
        let plan = self.run.plan;
        let job = &plan.jobs[position];
        let bare = table.bare();
        self.execute(bare.create(aside))?;
        if plan.needs_staging {
            self.begun(|worker| {
                worker.insert_as(position, &job.writing_what_is_not_computed_in(&bare.table), aside, harvest)?;
                worker.session()?.commit()
            })?;
        } else {
            self.insert_as(position, &job.writing_what_is_not_computed_in(&bare.table), aside, harvest)?;
        }

        let mut failed = Vec::new();
        for (number, feature, proof) in table.unproven_computations() {
            let query = format!("SELECT COUNT(*) FROM {} WHERE NOT ({proof})", plan.sql.table(aside));
            let finding = match self.attempt_to(|worker| count(worker.session()?, &query))? {
                Ok(0) => continue,
                Ok(rows) => {
                    feature.left_out(&format!("the target computes another value for {rows} of the rows")).count(rows)
                }
                Err(refusal) => feature.left_out(&refusal.message),
            };
            failed.push(number);
            harvest.findings.push(finding.table(&job.source.table.name));
        }
        Ok(table.without(&failed))
    }

    /// Moves the rows to a table that exists, and drops the one that they were in.
    pub fn move_rows(&mut self, table: &TablePlan, from: &TableName, to: &TableName) -> Result<()> {
        let sql = &self.run.plan.sql;
        let written = table.table.columns.iter().filter(|column| !column.generated);
        let columns = sql.names(&Vec::from_iter(written.map(|column| column.name.clone())));
        let insert = format!("INSERT INTO {} ({columns}) SELECT {columns} FROM {}", sql.table(to), sql.table(from));
        self.execute([vec![insert], sql.drop_table(from)].concat())
    }
}
