//! What a new table gets beside its keys, and loses if its rows are against it. The source counts the rows that break a check.

use typehop_connector::{Connector, SqlSession};
use typehop_findings::{Code, Findings, Result};
use typehop_plugin::{Kind, Special};
use typehop_schema::{Feature, Sql, TablePlan, quote_exact};
use typehop_types::Mapper;

use super::report::{MisfitOutcome, TableRows};
use super::untested::Untested;
use crate::job::Job;

/// What answers for the rows.
enum Witness {
    /// No row can be against it, or its rows are counted as an index's.
    Needless,
    /// A condition in the source's SQL, with the columns that it reads.
    Condition(String, Vec<String>),
    None,
}

pub(super) fn foresee(
    source: &mut dyn Connector,
    (job, plan): (&Job, &TablePlan),
    rows: &TableRows,
    findings: &Findings,
) -> Result<()> {
    let added = plan.additions(&job.target.name).into_iter().map(|addition| addition.feature);
    let mut asked = Vec::new();
    for feature in plan.inline_features().map(|(_, feature)| feature).chain(added) {
        match witness(source.mapper(), (job, plan), feature) {
            Witness::Needless => {}
            Witness::Condition(condition, columns) => asked.push((feature, condition, columns)),
            Witness::None => Untested::feature(feature).tell(job, findings),
        }
    }
    let conditions = Vec::from_iter(asked.iter().map(|(_, condition, _)| condition.as_str()));
    let counts = match source.as_sql_session() {
        Some(session) if !asked.is_empty() => count_breaking(session, job, &conditions)?,
        _ => Vec::new(),
    };
    for (at, (feature, _, columns)) in asked.iter().enumerate() {
        // The source counts its own rows, which are not those that arrive.
        let mut troubled = rows.troubled_columns.iter();
        let is_nulled = troubled.any(|it| it.outcome == MisfitOutcome::Nulled && columns.contains(&it.name));
        match counts.get(at).copied().flatten() {
            Some(0) if !is_nulled => {}
            Some(count) if !is_nulled && rows.rejected == 0 => {
                let finding = feature.left_out(&format!("it does not hold for {count} of the rows"));
                findings.add(finding.table(&job.source.table.name).count(count));
            }
            _ => Untested::feature(feature).tell(job, findings),
        }
    }
    Ok(())
}

fn witness(from: &Mapper, (job, plan): (&Job, &TablePlan), feature: &Feature) -> Witness {
    let loss = feature.left_out("");
    let is_it = |other: &Feature| other.label == feature.label;
    let indexes = plan.table.indexes.iter().chain(&plan.table.special_indexes);
    match (loss.code, &loss.column) {
        (Code::CheckLeftOut, None) => of_check(job, &feature.label),
        (Code::CheckLeftOut, Some(column)) => of_type(from, job, column),
        (Code::ComputationLeftOut, _) if plan.unproven_computations().any(|(_, it, _)| is_it(it)) => Witness::None,
        (Code::CollationLeftOut, _) if indexes.filter_map(|index| plan.feature_of(index)).any(is_it) => {
            Witness::Needless
        }
        (Code::IndexLeftOut | Code::PrimaryKeyLeftOut, _) => Witness::Needless,
        // They arrive only in their own dialect, where the source has held its rows to them.
        (Code::ComputationLeftOut | Code::ObjectLeftOut | Code::TypeChanged, _) => Witness::Needless,
        // They judge no row.
        (Code::DefaultLeftOut | Code::CommentLeftOut | Code::CounterLeftOut | Code::SettingLeftOut, _) => {
            Witness::Needless
        }
        _ => Witness::None,
    }
}

/// A source can have rows that break its own check: it was added later, or turned off for a while.
fn of_check(job: &Job, label: &str) -> Witness {
    let table = &job.source.table;
    let of_domains = table.columns.iter().filter_map(|column| column.user_type.as_ref()).flat_map(|own| &own.checks);
    match table.checks.iter().chain(of_domains).find(|check| check.label() == label) {
        Some(check) => Witness::Condition(check.condition.sql.clone(), check.condition.columns.clone()),
        // One that the source has not validated arrives as that.
        None if table.clauses.iter().any(|clause| clause.label == label) => Witness::Needless,
        None => Witness::None,
    }
}

/// For a check that does the work of the source's type.
fn of_type(from: &Mapper, job: &Job, column: &str) -> Witness {
    let Some(pair) = job.columns.iter().chain(&job.computed).find(|pair| pair.source.name == column) else {
        return Witness::None;
    };
    let domain = &pair.source.reading.domain;
    let name = quote_exact(from.syntax(), column);
    if domain.kind == Kind::Enum {
        let sql = Sql::new(from);
        let labels = Vec::from_iter(domain.labels.iter().map(|label| sql.text(label)));
        Witness::Condition(format!("{name} IN ({})", labels.join(", ")), Vec::new())
    } else if domain.unsigned && domain.has(Special::Anything) {
        Witness::Condition(format!("{name} >= 0"), Vec::new())
    } else {
        Witness::Needless
    }
}

/// For each condition. None if the source will not say.
fn count_breaking(source: &mut dyn SqlSession, job: &Job, conditions: &[&str]) -> Result<Vec<Option<u64>>> {
    // The line break ends a last comment.
    let counts = Vec::from_iter(conditions.iter().map(|it| format!("COUNT(CASE WHEN NOT ({it}\n) THEN 1 END)")));
    let query = job.source.select_own(source, &counts)?;
    match source.query(&query) {
        Ok(rows) => Ok(rows.concat().into_iter().map(|count| count?.parse().ok()).collect()),
        Err(error) if error.is_transient() => Err(error),
        // The failure may have ended its transaction.
        Err(_) => source.restart_snapshot().map(|()| Vec::new()),
    }
}
