//! DuckDB as typehop reaches it through ADBC, judged by its own client.

use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use super::server::{run_client, unpacked};
use super::{Database, Rows, sorted};
use crate::Sandbox;

impl Sandbox {
    /// A sandbox whose typehop finds the ADBC drivers.
    pub fn with_adbc() -> Self {
        let mut sandbox = Self::new();
        sandbox.set("ADBC_DRIVER_PATH", unpacked("adbc"));
        sandbox
    }
}

pub struct Duckdb {
    _folder: TempDir,
    file: PathBuf,
    url: String,
}

impl Default for Duckdb {
    fn default() -> Self {
        Self::new()
    }
}

impl Duckdb {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let file = folder.path().join("test.duckdb");
        Self { url: format!("adbc:duckdb:{}", file.display()), _folder: folder, file }
    }

    pub fn library() -> PathBuf {
        unpacked("adbc/lib/libduckdb.so")
    }
}

impl Database for Duckdb {
    fn url(&self) -> &str {
        &self.url
    }

    fn try_sql(&self, script: &str) -> Result<Rows, String> {
        let mut client = Command::new(unpacked("adbc/bin/duckdb"));
        client
            .args(["-no-init", "-bail", "-list", "-noheader", "-nullvalue", "NULL", "-separator", "\x1f"])
            .arg(&self.file);
        let output =
            run_client(client.env("TZ", "UTC"), &format!("SET autoinstall_known_extensions = false; {script};"))?;
        Ok(output.lines().map(|row| row.split('\x1f').map(str::to_owned).collect()).collect())
    }

    fn tables(&self) -> Vec<String> {
        sorted(self.lines("SELECT table_name FROM duckdb_tables()"))
    }
}
