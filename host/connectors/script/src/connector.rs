use std::collections::HashMap;

use typehop_connector::{Catalog, Connector, Endpoint, Versions};
use typehop_findings::{Code, Error, Finding, Result};
use typehop_schema::{SchemaObject, Table, TableFilter, TableName, TablePattern};
use typehop_sql::{LeftOut, Script, read_script};
use typehop_types::{Dialects, Mapper};

use crate::input;

pub struct ScriptConnector {
    endpoint: Endpoint,
    mapper: Mapper,
    /// Only a wanted table has to be readable, so the script is not read until its tables are asked for.
    wanted: TableFilter,
    contents: Option<ScriptContents>,
}

struct ScriptContents {
    /// In the script's order.
    names: Vec<TableName>,
    tables: HashMap<TableName, Table>,
    left_out: LeftOut,
    objects: Vec<SchemaObject>,
}

impl ScriptConnector {
    pub fn new(endpoint: &Endpoint, dialects: &Dialects) -> Result<Self> {
        if endpoint.dialect.is_none() {
            let assumed = Finding::new(Code::SettingAssumed, "the script is read as standard SQL");
            endpoint.findings.add(assumed.option("from", "DIALECT", "names its database"));
        }
        Ok(Self {
            endpoint: endpoint.clone(),
            mapper: dialects.mapper(endpoint.dialect.as_deref().unwrap_or("generic"), endpoint.context.clone())?,
            wanted: TableFilter::default(),
            contents: None,
        })
    }

    fn contents(&mut self) -> Result<&ScriptContents> {
        let contents = match self.contents.take() {
            Some(contents) => contents,
            None => self.read()?,
        };
        Ok(self.contents.insert(contents))
    }

    fn read(&self) -> Result<ScriptContents> {
        let bytes = input::read(&self.endpoint)?;
        let Script { tables, left_out, objects } = read_script(&bytes, &self.mapper, &self.wanted)
            .map_err(|error| error.within(input::name(&self.endpoint)))?;
        let names: Vec<TableName> = tables.iter().map(|table| table.name.clone()).collect();
        Ok(ScriptContents { tables: names.iter().cloned().zip(tables).collect(), names, left_out, objects })
    }

    fn default_schema(&self) -> &str {
        self.mapper.syntax().get_default_schema()
    }
}

impl Connector for ScriptConnector {
    fn versions(&self) -> Versions {
        Versions { server: "SQL script".into(), driver: None }
    }

    fn why_no_sql(&self) -> Error {
        Error::usage("⟨option:query⟩ needs a database, and a script is not run")
            .hint("choose tables with ⟨option:table⟩")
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

    fn place_of(&mut self, table: &TableName) -> Result<String> {
        let schema = table.schema.as_deref().unwrap_or(self.default_schema());
        Ok(format!("{} {schema}.{}", self.endpoint.location, table.name))
    }
}
