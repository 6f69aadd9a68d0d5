use typehop_findings::{Code, Error, Finding, Result};
use typehop_plugin::ServerVersion;
use typehop_schema::{ColumnPlan, Ddl, TablePlan, TableRequest, drop_extensions_of, fit_finding, left_out_finding};
use typehop_transfer::{SourceTable, left_out, select_bound};
use typehop_types::Mapper;

use super::{DdlRequest, Translated, TranslatedTable};
use crate::call::Call;
use crate::request::applicable::SourceParts;
use crate::request::{CatalogSource, ConnectionSettings, attributes};
use crate::types::ColumnMapping;

pub fn translate(call: &Call, request: &DdlRequest) -> Result<Translated> {
    let DdlRequest { tables, names, columns, .. } = request;
    request.strictness.check()?;
    attributes::check("target-attribute", &request.target_attributes)?;
    let source = CatalogSource::new(&request.source, request.from.as_ref())?;
    SourceParts { source: &source.end, is_script: source.is_script, tables, names, columns }.check(call)?;

    let to = target_mapper(call, request)?;
    let Contents { mapper: from, chosen, mut left_out, skipped } = read(call, request, &source, &to)?;
    call.spare_names(&chosen);
    let requests: Vec<TableRequest> = chosen.iter().map(SourceTable::request).collect();
    let ddl = match request.external.external(&source.end.location, &from, &to, &call.findings)? {
        Some(external) => external.ddl(&from, &to, &requests)?,
        None => Ddl::new(&from, &to, &requests)?,
    };
    drop_extensions_of(&mut left_out, &to, ddl.plans.iter().map(|plan| &plan.table));
    call.findings.extend(left_out.iter().map(|label| left_out_finding(label)));
    if !skipped.is_empty() {
        call.findings.add(Finding::new(Code::StatementsSkipped, format!("left out {}", skipped.join(", "))));
    }
    left_out.extend(skipped);
    let mut tables = Vec::new();
    for plan in &ddl.plans {
        let name = requests[plan.request].source.name.to_string();
        call.findings.extend(plan.notes.iter().cloned());
        for ColumnPlan { source, reading, written, .. } in &plan.columns {
            let finding = fit_finding(source, reading, &written.column_type, &written.fit);
            call.findings.extend(finding.map(|finding| finding.table(&name)));
        }
        tables.push(translated_table(call, name, plan));
    }
    call.findings.check()?;
    Ok(Translated { from: from.id().into(), to: to.id().into(), statements: ddl.statements, tables, left_out })
}

fn target_mapper(call: &Call, request: &DdlRequest) -> Result<Mapper> {
    let mut context = call.locator().context;
    context.attributes.extend(request.target_attributes.clone());
    context.attributes.extend(request.naming.attributes());
    if let Some(schema) = &request.target_schema {
        context.attributes.insert(ConnectionSettings::SCHEMA.into(), schema.clone());
    }
    context.server_version =
        request.server_version.clone().map(ServerVersion::try_from).transpose().map_err(Error::usage)?;
    call.engine.dialects().mapper(&request.to, context)
}

struct Contents {
    mapper: Mapper,
    chosen: Vec<SourceTable>,
    /// What else the source has.
    left_out: Vec<String>,
    /// A script's statements that define no table.
    skipped: Vec<String>,
}

fn read(call: &Call, request: &DdlRequest, source: &CatalogSource, to: &Mapper) -> Result<Contents> {
    let choice = request.tables.choice(&request.names, &call.findings);
    let spec = request.columns.load()?;
    if source.is_script && source.end.connection.dialect.is_none() {
        return Err(
            Error::usage("a script's dialect is not guessed").hint("add ⟨option:from⟩, as in `⟨option:from⟩ oracle`")
        );
    }
    let mut source = call.open(&source.locate(call)?)?;
    let chosen = select_bound(source.as_mut(), to, &choice, &spec)?;
    let left_out = left_out(source.as_mut(), &choice)?;
    Ok(Contents { mapper: source.mapper().clone(), chosen, left_out, skipped: source.skipped_statements()? })
}

fn translated_table(call: &Call, name: String, plan: &TablePlan) -> TranslatedTable {
    let columns = plan.columns.iter().map(|column| ColumnMapping {
        name: column.source.clone(),
        target_name: column.name.clone(),
        source_type: column.reading.column_type.clone(),
        target_type: column.written.column_type.clone(),
        fit: column.written.fit.clone(),
        is_source_type_known: column.reading.known,
    });
    TranslatedTable {
        table: name,
        target_table: plan.table.name.to_string(),
        columns: columns.collect(),
        notes: call.wording.texts(plan.notes.iter().map(|note| &note.message)),
    }
}
