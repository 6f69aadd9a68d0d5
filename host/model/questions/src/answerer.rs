use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use typehop_findings::{Error, Result};
use typehop_plugin::{Context, Domain, Origin, ServerVersion, ValueMeta};
use typehop_schema::{add_value_column, column_type, modify_value_column};
use typehop_types::{Dialects, Mapper};

use crate::{TypeAnswer, TypeOperation, TypeQuestion, WriteAnswer};

/// Questions may each bring their own settings, so the cache of mappers is emptied when it reaches this.
const MOST_MAPPERS: usize = 1024;

/// Answers questions about types, from one set of dialects.
pub struct Answerer {
    dialects: Dialects,
    context: Context,
    mappers: HashMap<Connection, Mapper>,
}

#[derive(PartialEq, Eq, Hash)]
struct Connection {
    dialect: String,
    server_version: Option<String>,
    attributes: BTreeMap<String, String>,
    options: BTreeMap<String, String>,
}

impl Answerer {
    /// `context` has the variables.
    pub fn new(dialects: Dialects, context: Context) -> Self {
        Self { dialects, context, mappers: HashMap::new() }
    }

    pub fn answer(&mut self, mut question: TypeQuestion) -> Result<TypeAnswer> {
        let (field, dialect) = match question.op {
            TypeOperation::Map => ("to", question.to.take()),
            _ => ("dialect", question.dialect.take()),
        };
        let source = (question.op == TypeOperation::Map).then(|| {
            self.mapper(Connection {
                dialect: required(question.from.take(), "from")?,
                server_version: None,
                attributes: std::mem::take(&mut question.from_attributes),
                options: std::mem::take(&mut question.from_options),
            })
        });
        let source = source.transpose()?.map(|source| source.explaining(question.explain));
        let mapper = self.mapper(Connection {
            dialect: required(dialect, field)?,
            server_version: question.server_version.take(),
            attributes: std::mem::take(&mut question.attributes),
            options: std::mem::take(&mut question.options),
        })?;
        let mapper = mapper.explaining(question.explain);
        Ok(match question.op {
            TypeOperation::Read => {
                TypeAnswer::Value(mapper.read_typed(&required(question.column_type, "column_type")?)?.into())
            }
            TypeOperation::Write => TypeAnswer::Column(column_type(&mapper, &self.value(&mut question)?)?.into()),
            TypeOperation::Map => {
                let mut reading =
                    source.as_ref().unwrap_or(&mapper).read_typed(&required(question.column_type, "column_type")?)?;
                reading.value.key = question.key;
                reading.value.auto_increment = question.auto_increment;
                let written = column_type(&mapper, &reading.value)?;
                TypeAnswer::Column(WriteAnswer { value: Some(reading.into()), ..written.into() })
            }
            TypeOperation::Add | TypeOperation::Modify => {
                let value = self.value(&mut question)?;
                let statements = if question.op == TypeOperation::Add { add_value_column } else { modify_value_column };
                let table = required(question.table, "table")?;
                let column = required(question.column, "column")?;
                let statements = statements(&mapper, &table, &column, &value)?;
                TypeAnswer::Statements { statements, fit: mapper.write(&value)?.fit }
            }
        })
    }

    fn mapper(&mut self, connection: Connection) -> Result<Mapper> {
        if let Some(mapper) = self.mappers.get(&connection) {
            return Ok(mapper.clone());
        }
        let mut context = self.context.clone();
        let version = connection.server_version.clone().map(ServerVersion::try_from);
        context.server_version = version.transpose().map_err(Error::usage)?;
        context.attributes = connection.attributes.clone();
        context.options = connection.options.clone();
        let mapper = self.dialects.mapper(&connection.dialect, context)?;
        if self.mappers.len() >= MOST_MAPPERS {
            self.mappers.clear();
        }
        self.mappers.insert(connection, mapper.clone());
        Ok(mapper)
    }

    fn value(&mut self, question: &mut TypeQuestion) -> Result<ValueMeta> {
        let value_type = self.dialects.any_value_type(&required(question.value_type.take(), "type")?)?;
        let mut value =
            ValueMeta::sized(value_type, size(question.length, "length")?, size(question.precision, "precision")?);
        value.key = question.key;
        value.auto_increment = question.auto_increment;
        let Some(mut facets) = question.facets.take().filter(|facets| !facets.is_empty()) else { return Ok(value) };
        let malformed = |error| Error::usage(format!("`facets` are not as `read` gives them: {error}"));
        let origin = facets.remove("origin").map(Origin::deserialize).transpose().map_err(malformed)?;
        value.facets = Some(Domain::deserialize(&facets).map_err(malformed)?);
        value.origin = origin.filter(|origin| self.was_read_from(&value, origin));
        Ok(value)
    }

    /// A value that was edited after it was read must not be written as the type it once had.
    fn was_read_from(&self, value: &ValueMeta, origin: &Origin) -> bool {
        let mapper = self.dialects.mapper(&origin.dialect, self.context.clone());
        mapper.and_then(|mapper| mapper.read_typed(&origin.column_type)).is_ok_and(|reading| {
            let read = &reading.value;
            (&read.value_type, read.length, read.precision, &read.facets)
                == (&value.value_type, value.length, value.precision, &value.facets)
        })
    }
}

fn required(field: Option<String>, name: &str) -> Result<String> {
    field.ok_or_else(|| Error::usage(format!("the request needs `{name}`")))
}

fn size(given: Option<i64>, name: &str) -> Result<i32> {
    let size = given.unwrap_or(ValueMeta::UNSET.into());
    let out_of_range = || Error::usage(format!("`{name}` must be from 0 to {}, or -1 for unset, not {size}", i32::MAX));
    i32::try_from(size).ok().filter(|size| *size >= ValueMeta::UNSET).ok_or_else(out_of_range)
}
