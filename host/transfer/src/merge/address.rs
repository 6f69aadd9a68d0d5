//! How a statement finds a row of the target that was read.

use typehop_connector::{Field, SqlSession};
use typehop_findings::Result;
use typehop_plugin::{Kind, Special};
use typehop_schema::{Column, Sql, Table};
use typehop_types::Declared;
use typehop_types::server::merging::ROW_ADDRESS;

use crate::columns::bound_field;
use crate::job::Job;
use crate::statements::{declared, if_possible};

#[derive(Clone, Default)]
pub(crate) struct Address {
    /// Columns, or one expression.
    pub fields: Vec<Field>,
    /// No other row has it. Otherwise a statement may reach more rows than it is meant to, which the next survey finds.
    pub is_exact: bool,
    /// It stays the same when the row is updated, as far as the rows' key does.
    pub allows_update: bool,
}

impl Address {
    /// A unique key, or else the server's own address of a row, or else those of its values that can be compared.
    pub fn of(job: &Job, target: &mut dyn SqlSession, sql: &Sql) -> Result<Self> {
        let table = &job.target;
        let exact = |fields| Self { fields, is_exact: true, allows_update: true };
        let uniques = table.indexes.iter().filter(|index| index.unique).map(|index| &index.columns);
        let keys = [&table.primary_key].into_iter().chain(uniques).filter(|_| sql.syntax().get_keys_enforced());
        for key in keys.filter(|key| !key.is_empty() && key.iter().all(|name| is_required(table, name))) {
            if let Some(fields) = comparable(sql, table, key)? {
                return Ok(exact(fields));
            }
        }
        if let Some(expression) = declared(sql, ROW_ADDRESS, &[&sql.name(&table.name.name)]) {
            // A view has none.
            let probe = format!("SELECT {expression} FROM {} WHERE 1 = 0", sql.table(&table.name));
            if if_possible(target, |target| target.query(&probe))?.is_some() {
                let field =
                    bound_field(sql.mapper(), &table.name, &Column::new("typehop_address", Declared::new("TEXT")))?;
                return Ok(exact(vec![Field { expression: Some(expression), ..field }]));
            }
        }
        let name = |at: usize| job.columns[at].target.name.clone();
        let key = Vec::from_iter(job.pairing_key().into_iter().map(name));
        if let Some(fields) = comparable(sql, table, &key)?.filter(|fields| !fields.is_empty()) {
            return Ok(Self { fields, is_exact: false, allows_update: true });
        }
        let each = (0..job.columns.len()).map(|at| comparable(sql, table, &[name(at)]));
        Ok(Self {
            fields: each.collect::<Result<Vec<_>>>()?.into_iter().flatten().flatten().collect(),
            ..Self::default()
        })
    }
}

fn is_required(table: &Table, column: &str) -> bool {
    table.position(column).is_some_and(|at| !table.columns[at].nullable)
}

/// `None` unless each column's values, read and written back, are `=` to what is stored.
fn comparable(sql: &Sql, table: &Table, columns: &[String]) -> Result<Option<Vec<Field>>> {
    let mut fields = Vec::new();
    for name in columns {
        let Some(at) = table.position(name) else { return Ok(None) };
        let field = bound_field(sql.mapper(), &table.name, &table.columns[at])?;
        let domain = &field.reading.domain;
        let comes_back = match domain.kind {
            Kind::Integer | Kind::Text | Kind::Binary => true,
            // A column that holds anything has many spellings of these.
            Kind::Boolean | Kind::Decimal | Kind::Date | Kind::Time | Kind::Timestamp | Kind::Uuid | Kind::Enum => {
                !domain.has(Special::Anything)
            }
            _ => false,
        };
        // Some databases have no `=` for a large object.
        let is_large = sql.mapper().server().protocol().is_none() && !sql.mapper().can_be_key(&field.reading);
        if !comes_back || is_large || field.bound.after_read.is_some() || field.bound.before_write.is_some() {
            return Ok(None);
        }
        fields.push(field);
    }
    Ok(Some(fields))
}
