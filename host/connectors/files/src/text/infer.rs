//! From each column's tally to its type.

use typehop_connector::{Inference, Role};
use typehop_findings::{Code, Error, Finding, Result};
use typehop_plugin::{Domain, Kind, Special, Zone};
use typehop_types::{Declared, Mapper, Typing};

use super::files::TextFiles;
use super::judge::Judge;
use super::load::TextColumn;
use super::survey::Survey;
use super::tally::{ColumnTally, is_number};
use super::twins::find_twins;
use crate::format::is_json;

/// With what the user should know of each column.
pub fn columns(
    files: &TextFiles,
    survey: &Survey,
    tallies: &[ColumnTally],
    has_nul: bool,
    mapper: &Mapper,
    role: Role,
) -> Result<(Vec<TextColumn>, Vec<Finding>)> {
    let options = &files.options;
    let file = &files.parts[0];
    if let Some((name, _)) = options.read_as.iter().find(|(name, _)| !survey.names.contains(name)) {
        return Err(
            Error::usage(format!("⟨option:read-as⟩: {file} has no column `{name}`")).suggest(name, &survey.names)
        );
    }
    let judge = Judge::new(files, survey, tallies, role != Role::Source);
    let asked_type = |name: &String| options.read_as.iter().rfind(|(asked, _)| asked == name);
    // Whoever names the decimal mark says that these are numbers, however they are spelled.
    let seeks_twins = options.infer == Inference::All && options.numbers.is_none();
    let is_open = |&column: &usize| seeks_twins && asked_type(&survey.names[column]).is_none();
    let suspects = (0..tallies.len()).filter(is_open).filter_map(|column| {
        let convention = judge.convention(&tallies[column])?;
        tallies[column].may_have_twins(convention).then_some((column, convention))
    });
    let twins = find_twins(files, tallies, suspects.collect())?;
    let empty_is_null = !is_json(files.format) && !survey.has_bare_field && options.nulls.is_empty();
    let mut columns = Vec::new();
    let mut findings = Vec::new();
    for (column, (name, tally)) in survey.names.iter().zip(tallies).enumerate() {
        if survey.unnamed.binary_search(&column).is_ok() {
            if tally.is_empty() {
                continue;
            }
            let finding = Finding::new(Code::FileLayout, format!("the header of {file} has no name for `{name}`"));
            findings.push(finding.column(name).advice("if the header is further down, add `⟨option:skip-lines⟩`"));
        }
        let asked = asked_type(name);
        let verdict = if asked.is_some() { judge.convention_of_typed(tally) } else { judge.convention(tally) };
        let (column_type, mut domain) = match asked {
            Some((_, column_type)) => {
                let domain = asked_domain(column_type, mapper)?;
                if verdict.is_none()
                    && (is_number(&domain) || matches!(domain.kind, Kind::Date | Kind::Timestamp))
                    && let Some(doubt) = judge.doubt(Code::ReadingUnsettled, &format!("column `{name}`:"), tally)
                {
                    return Err(doubt.column(name).into());
                }
                (column_type.clone(), domain)
            }
            None => {
                let domain = if judge.is_quoted_number(column, tally) {
                    Domain::text()
                } else {
                    let (domain, finding) = judge.domain(name, tally, verdict, twins.get(&column));
                    findings.extend(finding.map(|finding| finding.column(name)));
                    domain
                };
                (spell(&domain), domain)
            }
        };
        if empty_is_null && tally.empties > 0 && domain.kind == Kind::Text {
            let message = format!("`\"\"` in column `{name}` is NULL, because {file} quotes every field");
            let finding = Finding::new(Code::FileLayout, message).column(name).count(tally.empties);
            findings.push(finding.option("null", r"\N", "makes that word NULL, and these empty strings"));
        }
        let is_free_text = domain.kind == Kind::Text && domain.length.is_none();
        if is_free_text && !has_nul {
            domain = domain.without([Special::Nul]);
        } else if !is_free_text && (asked.is_some() || options.infer == Inference::First) {
            domain = domain.with([Special::Anything]);
        }
        let named = if is_number(&domain) { options.numbers } else { options.dates };
        let typing = match asked {
            _ if is_free_text => judge.typing_of_text(tally),
            Some(_) => Typing::Named,
            None if options.infer == Inference::First => Typing::Inferred(Box::new(Domain::text())),
            None => Typing::Inferred(Box::new(tally.characters())),
        };
        let convention = named.or(verdict.filter(|&convention| tally.reading(convention).is_respelled));
        columns.push(TextColumn {
            position: column,
            convention,
            is_translated: convention.is_some_and(|convention| tally.reading(convention).is_respelled),
            is_as_written: false,
            empty_is_null,
            declared: Declared { domain: Some(Box::new(domain.clone())), typing, ..Declared::new(column_type) },
            keeps_json: domain.kind == Kind::Json,
            domain,
        });
    }
    Ok((columns, findings))
}

pub fn asked_domain(column_type: &str, mapper: &Mapper) -> Result<Domain> {
    let reading = mapper.read(&Declared::new(column_type))?;
    if !reading.known {
        return Err(Error::usage(format!("⟨option:read-as⟩: `{column_type}` is not a type of {}", mapper.id()))
            .hint(format!("`typehop dialect show {}` lists them", mapper.id().to_lowercase())));
    }
    Ok(reading.domain)
}

/// The name that the dialects of text files have for an inferred domain.
fn spell(domain: &Domain) -> String {
    let scale = domain.scale.unwrap_or(0);
    match (domain.kind, domain.digits) {
        (Kind::Boolean, _) => "BOOLEAN".into(),
        (Kind::Integer, _) => if domain.bits == Some(32) { "INTEGER" } else { "BIGINT" }.into(),
        (Kind::Decimal, Some(digits)) => format!("DECIMAL({},{scale})", digits + scale),
        (Kind::Decimal, None) => "DECIMAL".into(),
        (Kind::Float, _) => "DOUBLE".into(),
        (Kind::Date, _) => "DATE".into(),
        (Kind::Time, _) => format!("TIME({scale})"),
        (Kind::Timestamp, _) if domain.zone == Zone::Local => format!("TIMESTAMP({scale})"),
        (Kind::Timestamp, _) => format!("TIMESTAMP({scale}) WITH TIME ZONE"),
        (Kind::Uuid, _) => "UUID".into(),
        (Kind::Json, _) => "JSON".into(),
        _ => "TEXT".into(),
    }
}
