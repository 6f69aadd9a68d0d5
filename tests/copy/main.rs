//! Copies between real databases.

mod assessing;
mod bindings;
mod boundaries;
mod browser;
mod buckets;
mod choosing;
mod column_habits;
mod commands;
mod computed;
mod connecting;
mod details;
mod differences;
mod dirty;
mod django;
mod dumped_rows;
mod dumps;
mod engines;
mod enums;
mod escapes;
mod every_statement;
mod evolving_details;
mod expected_types;
mod findings;
mod flags;
mod foreseeing;
mod geometry;
mod interruptions;
mod keep_going;
mod keys;
mod library;
mod mending;
mod misfits;
mod modes;
mod names;
mod objects;
mod one_dialect;
mod passwords;
mod postgresql_corners;
mod property;
mod quirks;
mod refused_shapes;
mod remedies;
mod report_page;
mod route;
mod safety;
mod scans;
mod server_limits;
mod side_by_side;
mod stored_forms;
mod structure;
mod sync;
mod tls;
mod tunnels;
mod types;
mod ui;
mod vectors;
mod verification;

use typehop_test_support::{Database, Mariadb, Outcome, Postgresql, Sandbox, Sqlite};

/// A database that has run a script.
fn with<D: Database + Default>(script: &str) -> D {
    let database = D::default();
    database.sql(script);
    database
}

/// An empty database of each kind.
fn one_of_each() -> [Box<dyn Database>; 3] {
    [Box::new(Postgresql::new()), Box::new(Mariadb::new()), Box::new(Sqlite::new())]
}

fn copy(source: &dyn Database, target: &dyn Database, flags: &[&str]) -> Outcome {
    Sandbox::new().run(&[&["copy", source.url(), target.url()], flags].concat())
}

fn verify(source: &dyn Database, target: &dyn Database, flags: &[&str]) -> Outcome {
    Sandbox::new().run(&[&["verify", source.url(), target.url()], flags].concat())
}
