use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use super::server::{Recipe, Server, run_client, unpacked};
use super::{Database, Rows, sorted};
use crate::OtherSession;

/// `test` needs no password, `certified` needs the client certificate, and any other role its password.
const ACCESS: &str = "\
host all test 127.0.0.1/32 trust
hostssl all certified 127.0.0.1/32 cert
host all all 127.0.0.1/32 scram-sha-256
";

static SERVER: LazyLock<Server> = LazyLock::new(|| start(&PROGRAMS));
static NEWEST: LazyLock<Server> = LazyLock::new(|| start(&unpacked("conda/bin")));

/// Debian keeps the programs off the `PATH`, in a folder for each version.
static PROGRAMS: LazyLock<PathBuf> = LazyLock::new(|| {
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten();
    versions.map(|version| version.unwrap().path().join("bin")).max().unwrap_or_default()
});

fn start(programs: &Path) -> Server {
    Server::start(|folder, port| recipe(programs, folder, port), |server| psql(server, "postgres", "SELECT 1").is_ok())
}

fn recipe(programs: &Path, folder: &Path, port: u16) -> Recipe {
    fs::write(folder.join("access.conf"), ACCESS).unwrap();
    let program = |name| programs.join(name).display().to_string();
    let folder = folder.display();
    let settings = format!(
        "port={port} listen_addresses=127.0.0.1 unix_socket_directories= hba_file={folder}/access.conf timezone=UTC \
         fsync=off synchronous_commit=off full_page_writes=off autovacuum=off jit=off shared_buffers=64MB \
         ssl=on ssl_cert_file=../server.pem ssl_key_file=../server.key ssl_ca_file=../authority.pem"
    );
    let mut command = vec![program("postgres"), "-D".into(), "data".into()];
    command.extend(settings.split(' ').map(|setting| format!("--{setting}")));
    let setup = format!("{} -D data -U test -A trust -E UTF8 --locale=C.UTF-8 --no-sync", program("initdb"));
    Recipe { setup, command, stop_signal: "QUIT" }
}

const BETWEEN_VALUES: &str = "\x1f";

fn client(server: &Server, database: &str) -> Command {
    let mut client = Command::new(PROGRAMS.join("psql"));
    client.args(["-XqAt0", "-F", BETWEEN_VALUES, "-P", "null=NULL", "-v", "ON_ERROR_STOP=1"]);
    client.arg(format!("postgresql://test@127.0.0.1:{}/{database}?sslmode=disable&client_encoding=UTF8", server.port));
    client
}

pub(super) fn psql(server: &Server, database: &str, script: &str) -> Result<Rows, String> {
    let output = run_client(&mut client(server, database), script)?;
    Ok(output.split_terminator('\0').map(|row| row.split(BETWEEN_VALUES).map(str::to_owned).collect()).collect())
}

/// An empty database of the superuser `test`, on a server that the whole test binary shares.
pub struct Postgresql {
    server: &'static Server,
    name: String,
    url: String,
}

impl Default for Postgresql {
    fn default() -> Self {
        Self::new()
    }
}

impl Postgresql {
    pub fn new() -> Self {
        Self::created_with(&SERVER, "")
    }

    /// On PostgreSQL 18, which has pgvector and not PostGIS.
    pub fn newest() -> Self {
        Self::created_with(&NEWEST, "")
    }

    pub fn in_encoding(encoding: &str) -> Self {
        Self::created_with(&SERVER, &format!("ENCODING '{encoding}' LOCALE 'C'"))
    }

    fn created_with(server: &'static Server, options: &str) -> Self {
        let name = server.new_database_name();
        psql(server, "postgres", &format!("CREATE DATABASE {name} TEMPLATE template0 {options}")).unwrap();
        Self { url: format!("postgresql://test@127.0.0.1:{}/{name}", server.port), server, name }
    }

    pub fn session(&self) -> OtherSession {
        OtherSession::start(&mut client(self.server, &self.name))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn port(&self) -> u16 {
        self.server.port
    }

    /// `authority.pem`, which signed the server's certificate for `localhost`; `client.pem`; or `client.key`.
    pub fn certificate(&self, file: &str) -> String {
        self.server.folder.join(file).display().to_string()
    }
}

impl Database for Postgresql {
    fn url(&self) -> &str {
        &self.url
    }

    fn try_sql(&self, script: &str) -> Result<Rows, String> {
        psql(self.server, &self.name, script)
    }

    fn tables(&self) -> Vec<String> {
        sorted(self.lines("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"))
    }
}
