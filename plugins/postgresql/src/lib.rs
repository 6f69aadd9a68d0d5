//! PostgreSQL, and the databases that grew out of it.

mod adbc;
mod catalog;
mod cockroachdb;
mod cratedb;
mod expressions;
mod greenplum;
mod jdbc;
mod kingbasees;
mod merging;
mod objects;
mod partitions;
mod postgresql;
mod user_types;

use typehop_plugin::{Plugin, export_plugin};

fn plugin() -> Plugin {
    Plugin::new()
        .dialect(postgresql::dialect())
        .dialect(cockroachdb::dialect())
        .dialect(cratedb::dialect())
        .dialect(greenplum::dialect())
        .dialect(kingbasees::dialect())
}

export_plugin!(plugin);
