use std::collections::HashMap;

use typehop_connector::{Catalog, Connector, Endpoint, Scan, Source, TableOrQuery, Versions, mentions};
use typehop_findings::{Code, Error, Finding, Result};
use typehop_schema::{SchemaObject, Table, TableFilter, TableName, TablePattern};
use typehop_sql::{LeftOut, Load, RowChange, Script, read_script, sort_script};
use typehop_types::{Dialects, Mapper};
use typehop_values::Batch;

use crate::input::Input;
use crate::rows::TableRows;
use crate::spool::Spool;
use crate::storing::Session;

pub struct ScriptConnector {
    endpoint: Endpoint,
    mapper: Mapper,
    /// Only a wanted table has to be readable, so the script is not read until its tables are asked for.
    wanted: TableFilter,
    contents: Option<ScriptContents>,
    input: Input,
    /// All but the rows, once it has been read.
    script: Option<Vec<u8>>,
    spool: Option<Spool>,
}

struct ScriptContents {
    /// In the script's order.
    names: Vec<TableName>,
    tables: HashMap<TableName, Table>,
    left_out: LeftOut,
    objects: Vec<SchemaObject>,
    loads: Vec<Load>,
    changes: Vec<RowChange>,
}

impl ScriptContents {
    fn changes_to<'a>(&'a self, table: &'a TableName) -> impl Iterator<Item = &'a RowChange> {
        let first_load = self.loads.iter().find(|load| load.table == *table).map(|load| load.number);
        self.changes.iter().filter(move |change| {
            let has_rows = change.loads_before.is_none_or(|before| first_load.is_some_and(|first| first < before));
            has_rows && (change.source.is_empty() || mentions(&change.source, &table.name))
        })
    }
}

impl ScriptConnector {
    pub fn new(endpoint: &Endpoint, dialects: &Dialects, reads_rows: bool) -> Result<Self> {
        let input = Input::open(endpoint)?;
        let dialect = endpoint.dialect.as_deref().or(input.dialect());
        if dialect.is_none() && reads_rows {
            return Err(Error::usage(format!(
                "{} does not say whose script it is, and databases read literals differently",
                input.blob
            ))
            .hint("name its dialect with ⟨option:source-dialect⟩"));
        }
        if dialect.is_none() {
            let assumed = Finding::new(Code::SettingAssumed, "the script is read as standard SQL");
            endpoint.findings.add(assumed.option("from", "DIALECT", "names its database"));
        }
        Ok(Self {
            endpoint: endpoint.clone(),
            mapper: dialects.mapper(dialect.unwrap_or("generic"), endpoint.context.clone())?,
            wanted: TableFilter::default(),
            contents: None,
            input,
            script: None,
            spool: reads_rows.then(Spool::new).transpose()?,
        })
    }

    fn contents(&mut self) -> Result<&ScriptContents> {
        let contents = match self.contents.take() {
            Some(contents) => contents,
            None => self.read_script().map_err(|error| error.within(&self.input.blob))?,
        };
        Ok(self.contents.insert(contents))
    }

    fn read_script(&mut self) -> Result<ScriptContents> {
        let script = match self.script.take() {
            Some(script) => script,
            None => self.sort()?,
        };
        let Script { tables, left_out, objects, loads, changes } =
            read_script(self.script.insert(script), &self.mapper, &self.wanted)?;
        let names: Vec<TableName> = tables.iter().map(|table| table.name.clone()).collect();
        Ok(ScriptContents {
            tables: names.iter().cloned().zip(tables).collect(),
            names,
            left_out,
            objects,
            loads,
            changes,
        })
    }

    fn sort(&mut self) -> Result<Vec<u8>> {
        let (content, syntax) = (&mut self.input.content()?, self.mapper.syntax());
        let Some(spool) = &mut self.spool else { return sort_script(content, syntax, None) };
        let interrupt = &self.endpoint.caller.interrupt;
        let script =
            sort_script(content, syntax, Some(&mut |piece| interrupt.check().and_then(|()| spool.add(piece))))?;
        self.input.check_end(&script).map(|()| script)
    }

    fn session(&self) -> Result<Session> {
        let script = String::from_utf8_lossy(self.script.as_deref().unwrap_or_default());
        let keeps_zero = mentions(&script, "NO_AUTO_VALUE_ON_ZERO");
        let rules = self.mapper.syntax().get_script();
        Ok(Session {
            mapper: self.mapper.clone(),
            encoding: self.input.encoding()?,
            findings: self.endpoint.findings.clone(),
            counts_for_zero: rules.get_zero_asks_counter() && !keeps_zero,
            rules,
        })
    }

    fn default_schema(&self) -> &str {
        self.mapper.syntax().get_default_schema()
    }
}

impl Connector for ScriptConnector {
    fn versions(&self) -> Versions {
        Versions { server: "SQL script".into(), driver: None }
    }

    fn as_source(&mut self) -> Option<&mut dyn Source> {
        self.spool.as_ref()?;
        Some(self)
    }

    fn why_no_sql(&self) -> Error {
        Error::usage("⟨option:query⟩ needs a database, and a script is not run")
            .hint("choose tables with ⟨option:table⟩")
    }
}

impl Source for ScriptConnector {
    fn read(&mut self, scan: &Scan<'_>, deliver: &mut dyn FnMut(Batch) -> Result<()>) -> Result<()> {
        let TableOrQuery::Table(name) = scan.from else { return Err(self.why_no_sql()) };
        scan.require_plain()?;
        self.contents()?;
        let session = self.session()?;
        let (Some(contents), Some(spool)) = (&self.contents, &mut self.spool) else { return Ok(()) };
        let table =
            contents.tables.get(name).ok_or_else(|| Error::failed(format!("the script makes no table {name}")))?;
        let mut rows = TableRows::new(&session, (table, scan.fields), deliver)?;
        rows.knows_counters = !contents.changes_to(name).any(|change| change.is_of_counters);
        for load in contents.loads.iter().filter(|load| load.table == *name) {
            rows.add_load(load, spool)?;
        }
        rows.flush()
    }
}

impl Catalog for ScriptConnector {
    fn mapper(&self) -> &Mapper {
        &self.mapper
    }

    fn choose(&mut self, tables: &[String], exclude: &[String]) -> Result<Option<Vec<TableName>>> {
        let pattern = |text: &String| TablePattern::with_default_schema(text, self.default_schema());
        self.wanted = TableFilter {
            tables: tables.iter().map(pattern).collect(),
            exclude: exclude.iter().map(pattern).collect(),
        };
        self.contents = None;
        self.tables(None).map(Some)
    }

    fn spans_schemas(&self) -> bool {
        true
    }

    fn tables(&mut self, schema: Option<&str>) -> Result<Vec<TableName>> {
        let names = self.contents()?.names.iter();
        Ok(names.filter(|name| schema.is_none() || name.schema.as_deref() == schema).cloned().collect())
    }

    fn other_objects(&mut self, _schema: Option<&str>) -> Result<Vec<String>> {
        Ok(self.contents()?.left_out.objects())
    }

    fn defined_objects(&mut self) -> Result<Vec<SchemaObject>> {
        Ok(self.contents()?.objects.clone())
    }

    fn skipped_statements(&mut self) -> Result<Vec<String>> {
        Ok(self.contents()?.left_out.counts())
    }

    fn describe(&mut self, table: &TableName) -> Result<Option<Table>> {
        Ok(self.contents()?.tables.get(table).cloned())
    }

    /// Tells of the statements that would change its rows.
    fn admit(&mut self, table: &mut Table) -> Result<()> {
        let (findings, reads_rows) = (self.endpoint.findings.clone(), self.spool.is_some());
        let may_give_computed = self.mapper.syntax().get_script().get_inserts_give_computed();
        let contents @ ScriptContents { loads, .. } = self.contents()?;
        for column in table.columns.iter_mut().filter(|column| column.generated && reads_rows) {
            let gives = |load: &Load| load.table == table.name && load.columns.contains(&column.name);
            column.lacks_values = !(may_give_computed && loads.iter().any(gives));
        }
        let change = contents.changes_to(&table.name).find(|change| reads_rows && !change.is_of_counters);
        if let Some(RowChange { line, verb, .. }) = change {
            let message = format!(
                "the {verb} statement at line {line} may change the rows of {}, and only a server could follow it",
                table.name
            );
            let finding = Finding::new(Code::ValuesAltered, message).named_table(&table.name);
            findings.add(finding.advice("run the script on a server, and copy from there; here it can only be passed over, with any rows that it adds"));
        }
        Ok(())
    }

    fn place_of(&mut self, table: &TableName) -> Result<String> {
        let schema = table.schema.as_deref().unwrap_or(self.default_schema());
        Ok(format!("{} {schema}.{}", self.endpoint.location, table.name))
    }
}
