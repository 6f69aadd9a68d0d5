//! Which source column goes into which target column.

use std::collections::HashMap;

use typehop_connector::{Catalog, Field, object_query};
use typehop_findings::Result;
use typehop_schema::{Column, Sql, Table};
use typehop_types::server::objects::SEQUENCE_DEFAULTS;
use typehop_types::{Declared, Mapper};

use super::pair::{ColumnPair, bound_field};
use super::text_files::{TargetTypes, source_for, target_for, with_claim_checked};
use crate::source_table::SourceTable;

/// What it takes to pair a source's columns with a target's.
pub(crate) struct Pairing {
    pub from: Mapper,
    pub to: Sql,
    target_declares_columns: bool,
}

impl Pairing {
    pub fn new(source: &dyn Catalog, target: &dyn Catalog) -> Self {
        Self {
            from: source.mapper().clone(),
            to: Sql::new(target.mapper()),
            target_declares_columns: target.declares_columns(),
        }
    }

    /// How the source's column is read for this one of the target.
    pub fn source_for(&self, source: Field, target: &Field, as_text: bool) -> Result<Field> {
        let to = TargetTypes { mapper: self.to.mapper(), are_declared: self.target_declares_columns };
        source_for(&self.from, &to, source, target, as_text)
    }

    /// Pairs columns by name, and lists the source's that have no partner. An exact name wins over one that
    /// differs in letter case.
    pub fn with_existing(&self, source_table: &SourceTable, target: &Table) -> Result<(Vec<ColumnPair>, Vec<String>)> {
        let Self { from, to, .. } = self;
        let (source, table) = (&source_table.table, target);
        let names = to.column_names(source, &source_table.options);
        // JSON Lines has no header, so a table without rows lacks no column.
        let unlisted = |name| Column::new(name, Declared::new("TEXT"));
        let is_bare = target.columns.is_empty() && !self.target_declares_columns;
        let bare: Vec<Column> = if is_bare { names.iter().map(unlisted).collect() } else { Vec::new() };
        let mut free: HashMap<&str, &Column> =
            target.columns.iter().chain(&bare).map(|column| (column.name.as_str(), column)).collect();
        let exact: Vec<Option<&Column>> = names.iter().map(|name| free.remove(name.as_str())).collect();
        let unclaimed = target.columns.iter().rev().filter(|column| free.contains_key(column.name.as_str()));
        let mut free: HashMap<String, &Column> = unclaimed.map(|column| (column.name.to_lowercase(), column)).collect();

        let mut pairs = Vec::with_capacity(names.len());
        let mut absent = Vec::new();
        for ((column, name), exact) in source.columns.iter().zip(&names).zip(exact) {
            let Some(partner) = exact.or_else(|| free.remove(&name.to_lowercase())) else {
                absent.push(column.name.clone());
                continue;
            };
            let as_text = source_table.options.get(&column.name).is_some_and(|options| options.as_text);
            let source = bound_field(from, &source.name, column)?;
            let mut target =
                target_for(to.mapper(), bound_field(to.mapper(), &target.name, partner)?, &source, as_text)?;
            let source = self.source_for(source, &target, as_text);
            let source = source.map_err(|error| error.in_table(&source_table.table.name))?;
            // Another collation may have another code page.
            let has_one_collation = collation(&source_table.table, column) == collation(table, partner);
            to.mapper().narrow_to_sure(&mut target.reading, has_one_collation.then_some(&source.reading));
            let fit = match target.reading.known {
                true => {
                    let fit = to.mapper().dialects().fit(&source.reading.domain, &target.reading.domain);
                    to.mapper().with_doubts(fit, &source.reading.value, &target.reading.column_type)
                }
                false => to.mapper().judge(&source.reading.value, &target.reading.column_type)?.fit,
            };
            pairs.push(ColumnPair {
                column_type: target.reading.column_type.clone(),
                fit: with_claim_checked(fit, &source),
                // A counter would put a number in the place of a NULL, unless it is only a default.
                nullable: partner.nullable
                    && to.mapper().has_null(&target.reading)
                    && (partner.identity.is_none() || object_query(to.mapper(), SEQUENCE_DEFAULTS).is_some()),
                as_text,
                source,
                target,
            });
        }
        Ok((pairs, absent))
    }
}

fn collation<'a>(table: &'a Table, column: &'a Column) -> Option<&'a String> {
    column.collation.as_ref().or(table.usual_collation.as_ref())
}
