//! A table beside the real one, in which changed rows wait for the statements that need them.

use typehop_connector::{Field, SqlSession, ask_texts, object_query};
use typehop_findings::Result;
use typehop_schema::{Column, Index, Sql, Table, TableName, TableRequest, plan_tables};
use typehop_types::Declared;
use typehop_types::server::merging::{CREATE_LIKE, DROP_TEMPORARY, TEMPORARY_SCHEMA};

use crate::staging_names::staging_name;
use crate::statements::{declared, execute};

/// Its columns are numbered, so that no statement need say which table a name is of.
pub(super) struct SideTable {
    pub table: Table,
    is_temporary: bool,
}

pub(crate) fn has_temporary_tables(sql: &Sql) -> bool {
    object_query(sql.mapper(), CREATE_LIKE).is_some()
}

impl SideTable {
    /// With a column for each of these of the real table. Rows are looked up by the first `keyed`.
    pub fn create(
        target: &mut dyn SqlSession,
        sql: &Sql,
        real: &Table,
        fields: &[&Field],
        keyed: usize,
    ) -> Result<Self> {
        let is_temporary = has_temporary_tables(sql);
        let has_own_schema = object_query(sql.mapper(), TEMPORARY_SCHEMA).is_some();
        let mut name = staging_name(sql, &real.name);
        if has_own_schema {
            name.schema = None;
        }
        let names = Vec::from_iter((0..fields.len()).map(|at| format!("typehop_{at}")));
        let named = Vec::from_iter(fields.iter().copied().zip(names.iter().map(String::as_str)));
        let (mut table, statements) = create_like(sql, real, (&name, is_temporary), &named, &names[..keyed])?;
        execute(target, statements)?;
        if has_own_schema {
            table.name.schema = ask_texts::<1>(target, TEMPORARY_SCHEMA, &[])?.concat().pop();
        }
        Ok(Self { table, is_temporary })
    }

    pub fn drop_statements(&self, sql: &Sql) -> Vec<String> {
        let own = declared(sql, DROP_TEMPORARY, &[&sql.table(&self.table.name)]).filter(|_| self.is_temporary);
        own.map_or_else(|| sql.drop_table(&self.table.name), |statement| vec![statement])
    }
}

/// An empty table that has these of the real one's columns under these names, and nothing that judges a row.
pub(crate) fn create_like(
    sql: &Sql,
    real: &Table,
    (name, is_temporary): (&TableName, bool),
    fields: &[(&Field, &str)],
    indexed: &[String],
) -> Result<(Table, Vec<String>)> {
    let column = |(field, name): &(&Field, &str)| match real.position(&field.name).map(|at| &real.columns[at]) {
        Some(own) => Column { collation: own.collation.clone(), ..Column::new(*name, own.declared.clone()) },
        None => Column::new(*name, Declared::new(&field.reading.column_type)),
    };
    let mut table = Table { name: name.clone(), columns: fields.iter().map(column).collect(), ..Table::default() };
    let selected = fields.iter().map(|(field, name)| format!("{} AS {}", field.value(sql.syntax()), sql.name(name)));
    let words: [&str; 4] = [
        if is_temporary { "TEMPORARY" } else { "" },
        &sql.table(name),
        &Vec::from_iter(selected).join(", "),
        &sql.table(&real.name),
    ];
    if let Some(statement) = declared(sql, CREATE_LIKE, &words) {
        return Ok((table, vec![statement]));
    }
    table.indexes.extend((!indexed.is_empty()).then(|| Index::new(None, indexed.to_vec(), false)));
    let plan = plan_tables(sql.mapper(), sql.mapper(), &[TableRequest::new(table, name.clone())], &[])?.remove(0);
    Ok((Table { name: name.clone(), ..plan.table.clone() }, [plan.create(name), plan.after_rows(name)].concat()))
}
