//! Runs the real binary in a throwaway home, and starts servers for it.

mod databases;
pub mod plugins;
mod proxy;
mod running;
mod sandbox;
pub mod web;

pub use databases::{
    Bucket, DRIVERS, Database, Duckdb, Embedded, Mariadb, Mysql, Pgbouncer, Postgresql, Rows, Sqlite, Sshd,
};
pub use proxy::{Proxy, Verdict};
pub use running::{OtherSession, Running, send_signal};
pub use sandbox::{Outcome, Sandbox, build_folder, repository};
