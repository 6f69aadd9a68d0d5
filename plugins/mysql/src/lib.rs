//! MySQL, MariaDB, and the databases that speak their protocol.

mod catalog;
mod doris;
mod expressions;
mod infobright;
mod jdbc;
mod mariadb;
mod merging;
mod mysql;
mod objects;
mod singlestore;

use typehop_plugin::{Plugin, export_plugin};

pub fn plugin() -> Plugin {
    Plugin::new()
        .dialect(mysql::dialect())
        .dialect(mariadb::dialect())
        .dialect(doris::dialect())
        .dialect(infobright::dialect())
        .dialect(singlestore::dialect())
}

export_plugin!(plugin);
