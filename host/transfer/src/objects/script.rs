//! What was left out, as a script for the database's own client.

use std::collections::HashMap;

use typehop_findings::{Code, Finding, Severity};

use super::plan::{ObjectPlan, ObjectText};

impl ObjectPlan {
    /// `findings` are all of the command's, and give the reasons. Each loss is named, even if it has no SQL.
    pub fn script(&self, findings: &[Finding]) -> String {
        let losses = Vec::from_iter(findings.iter().filter(|it| it.severity > Severity::Note && is_of_schema(it.code)));
        let mut unwritten: HashMap<_, usize> =
            losses.iter().enumerate().map(|(at, it)| ((it.table.as_ref(), it.object.as_ref()), at)).collect();
        let mut is_written = vec![false; losses.len()];
        let mut script = match &self.foreign_dialect {
            Some(id) => comment(&format!("What typehop left out. It is in the SQL of {id}, and must be ported.")),
            None => comment("What typehop left out. Run it in the target, after the tables are there."),
        };
        self.script_start.iter().for_each(|statement| script += &format!("{statement};\n"));
        for text in &self.texts {
            let finding = unwritten.remove(&(text.table.as_ref(), Some(&text.label)));
            finding.into_iter().for_each(|at| is_written[at] = true);
            if text.is_left_out || finding.is_some() {
                script += &self.entry(text, finding.map(|at| losses[at]));
            }
        }
        for (finding, _) in losses.iter().zip(is_written).filter(|(_, is_written)| !is_written) {
            script += &format!("\n{}", comment(&finding.sentence()));
        }
        script
    }

    fn entry(&self, text: &ObjectText, finding: Option<&Finding>) -> String {
        let mut reason = finding.map_or_else(|| format!("{} is left out", text.label), Finding::sentence);
        if reason.ends_with(" is left out") && !reason.contains(" is left out: ") {
            reason += ": typehop does not make one";
        }
        let mut sql = String::new();
        if !text.statements.is_empty() {
            text.setup.iter().for_each(|statement| sql += &format!("{statement};\n"));
        }
        text.statements.iter().for_each(|statement| sql += &self.terminated(statement));
        match &text.hazard {
            _ if sql.is_empty() => format!("\n{}", comment(&reason)),
            Some(hazard) if !reason.contains(hazard) => {
                format!("\n{}", comment(&format!("{reason}\nIt is not to be run as it is: {hazard}\n{sql}")))
            }
            None if text.is_left_out => format!("\n{}{sql}", comment(&reason)),
            // The target has refused it, or would.
            _ => format!("\n{}", comment(&format!("{reason}\n{sql}"))),
        }
    }

    fn terminated(&self, statement: &str) -> String {
        if !self.needs_delimiter || !statement.contains(';') {
            return format!("{statement};\n");
        }
        let mut delimiter = ";;".to_owned();
        while statement.contains(&delimiter) {
            delimiter.push(';');
        }
        format!("DELIMITER {delimiter}\n{statement}\n{delimiter}\nDELIMITER ;\n")
    }
}

/// Some clients end a comment at a carriage return too.
fn comment(text: &str) -> String {
    text.trim_end().split(['\n', '\r']).map(|line| format!("-- {line}\n")).collect()
}

fn is_of_schema(code: Code) -> bool {
    code.word().ends_with("_left_out") && code != Code::LinesLeftOut || code == Code::CatalogUnread
}
