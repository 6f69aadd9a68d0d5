//! The dialects of databases that run inside their driver: H2, HSQLDB, Derby and DuckDB.

mod derby;
mod duckdb;
mod duckdb_catalog;
mod h2;
mod hsqldb;
mod standard;

use typehop_plugin::{Plugin, export_plugin};

fn plugin() -> Plugin {
    Plugin::new().dialect(h2::dialect()).dialect(hsqldb::dialect()).dialect(derby::dialect()).dialect(duckdb::dialect())
}

export_plugin!(plugin);
