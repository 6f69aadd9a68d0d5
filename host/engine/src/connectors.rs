//! The connectors that this build has.

use typehop_connections::registration_for;
use typehop_connector::Connectors;
use typehop_types::Dialects;

pub fn all() -> Connectors {
    Connectors::new(&[
        &typehop_postgresql_connector::PostgresqlRegistration,
        &typehop_mysql_connector::MysqlRegistration,
        &typehop_sqlite_connector::SqliteRegistration,
        &typehop_jdbc_connector::JdbcRegistration,
        &typehop_adbc_connector::AdbcRegistration,
        &typehop_file_connector::FileRegistration,
    ])
}

pub fn takes_file_options(dialects: &Dialects, location: &str) -> bool {
    registration_for(&all(), dialects, location).is_some_and(|found| found.takes_file_options())
}
