//! What a driver tells of itself and of its catalog, as the rows that a JDBC driver would give.

use adbc_core::Connection;
use adbc_core::error::{Error, Result, Status};
use adbc_core::options::{InfoCode, ObjectDepth};
use adbc_driver_manager::ManagedConnection;
use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, StructArray};
use typehop_driven_connector::{Metadata, TextRows};
use typehop_values::ArrowCells;

use crate::results::text;

/// One row of a struct array.
struct Record(StructArray, usize);

impl Record {
    fn all_in(array: &StructArray) -> Vec<Self> {
        (0..array.len()).map(|row| Self(array.clone(), row)).collect()
    }

    fn text(&self, name: &str) -> Option<String> {
        text_at(self.0.column_by_name(name)?, self.1)
    }

    fn list(&self, name: &str) -> Option<ArrayRef> {
        let lists = self.0.column_by_name(name)?.as_list_opt::<i32>()?;
        lists.is_valid(self.1).then(|| lists.value(self.1))
    }

    fn records(&self, name: &str) -> Vec<Self> {
        self.list(name).and_then(|list| list.as_struct_opt().map(Self::all_in)).unwrap_or_default()
    }
}

fn text_at(array: &dyn Array, row: usize) -> Option<String> {
    text(ArrowCells::new(&array.slice(row, 1)).ok()?.cell(0))
}

/// The product's name and version, and the driver's.
pub fn versions(connection: &ManagedConnection) -> Result<[String; 4]> {
    let codes = [InfoCode::VendorName, InfoCode::VendorVersion, InfoCode::DriverName, InfoCode::DriverVersion];
    let mut texts = [const { String::new() }; 4];
    for batch in connection.get_info(Some(codes.into()))? {
        let batch = batch?;
        let Some(values) = batch.column(1).as_union_opt() else { continue };
        for row in 0..batch.num_rows() {
            let code = text_at(batch.column(0), row);
            if let Some(place) = codes.iter().position(|known| Some(u32::from(known).to_string()) == code) {
                texts[place] = text_at(&values.value(row), 0).unwrap_or_default();
            }
        }
    }
    Ok(texts)
}

pub fn rows(
    connection: &ManagedConnection,
    what: Metadata,
    [catalog, schema, table]: [Option<&str>; 3],
) -> Result<TextRows> {
    let (depth, tables) = match what {
        Metadata::Types => return Err(Error::with_message_and_status("ADBC lists no types", Status::NotImplemented)),
        Metadata::Tables => (ObjectDepth::Tables, table),
        Metadata::ReferringKey => (ObjectDepth::All, None),
        _ => (ObjectDepth::All, table),
    };
    let mut rows = Vec::new();
    for batch in connection.get_objects(depth, catalog, schema, tables, None, None)? {
        for own_catalog in Record::all_in(&batch?.into()) {
            for own_schema in own_catalog.records("catalog_db_schemas") {
                for found in own_schema.records("db_schema_tables") {
                    let place =
                        [own_catalog.text("catalog_name"), own_schema.text("db_schema_name"), found.text("table_name")];
                    // The names were taken for patterns.
                    let is_it =
                        schema.is_none_or(|schema| place[1].as_deref() == Some(schema)) && place[2].as_deref() == table;
                    match what {
                        Metadata::Tables => rows.push([&place[..], &[found.text("table_type")]].concat()),
                        Metadata::Columns => rows.extend(columns(&place, &found)),
                        Metadata::ReferringKey => {
                            rows.extend(
                                keys(what, &place, &found).into_iter().filter(|row| row[2].as_deref() == table),
                            );
                        }
                        _ if is_it => rows.extend(keys(what, &place, &found)),
                        _ => {}
                    }
                }
            }
        }
    }
    Ok(rows)
}

/// ADBC has JDBC's columns, under other names.
fn columns(place: &[Option<String>], table: &Record) -> TextRows {
    const NAMES: [&str; 21] = [
        "column_name",
        "xdbc_data_type",
        "xdbc_type_name",
        "xdbc_column_size",
        "",
        "xdbc_decimal_digits",
        "xdbc_num_prec_radix",
        "xdbc_nullable",
        "remarks",
        "xdbc_column_def",
        "",
        "",
        "",
        "ordinal_position",
        "xdbc_is_nullable",
        "",
        "",
        "",
        "",
        "xdbc_is_autoincrement",
        "xdbc_is_generatedcolumn",
    ];
    let row = |column: &Record| [place, &NAMES.map(|name| column.text(name))].concat();
    table.records("table_columns").iter().map(row).collect()
}

fn keys(what: Metadata, place: &[Option<String>], table: &Record) -> TextRows {
    let wanted = match what {
        Metadata::PrimaryKey => "PRIMARY KEY",
        Metadata::Index => "UNIQUE",
        _ => "FOREIGN KEY",
    };
    let mut rows = Vec::new();
    for key in table.records("table_constraints") {
        let is_wanted = key.text("constraint_type").is_some_and(|kind| kind == wanted);
        let Some(columns) = key.list("constraint_column_names").filter(|_| is_wanted) else { continue };
        let parents = key.records("constraint_column_usage");
        for at in 0..columns.len() {
            let [column, number, name] =
                [text_at(&columns, at), Some((at + 1).to_string()), key.text("constraint_name")];
            rows.push(match what {
                Metadata::PrimaryKey => [place, &[column, number, name]].concat(),
                Metadata::Index => [place, &[Some("0".into()), None, name, None, number, column]].concat(),
                _ => {
                    let parent = ["fk_catalog", "fk_db_schema", "fk_table", "fk_column_name"];
                    let parent = parent.map(|part| parents.get(at).and_then(|usage| usage.text(part)));
                    [&parent, place, &[column, number, None, None, name]].concat()
                }
            });
        }
    }
    rows
}
