use std::path::Path;
use std::process::Command;
use std::sync::{Arc, LazyLock};

use super::server::{Recipe, Server, run_client, unpacked};
use super::{Database, Rows, sorted};
use crate::OtherSession;

const QUICK: &str = "--innodb-log-file-size=32M --innodb-buffer-pool-size=64M --innodb-doublewrite=0 \
                     --innodb-flush-log-at-trx-commit=0 --innodb-flush-method=nosync --debug-no-sync";

static SERVER: LazyLock<Arc<Server>> = LazyLock::new(|| start(&[]));

static NEWEST: LazyLock<Arc<Server>> = LazyLock::new(|| {
    let recipe = |folder: &Path, port| {
        let folder = folder.display();
        let options = format!(
            "--no-defaults --datadir={folder}/data --tmpdir={folder} {QUICK} --port={port} --bind-address=127.0.0.1 \
             --socket={folder}/socket --skip-name-resolve --skip-grant-tables"
        );
        let program = unpacked("debian/mariadbd").display().to_string();
        let tables = unpacked("debian/usr/share/mariadb/mariadb_system_tables.sql").display().to_string();
        let setup = format!(
            "mkdir data && (echo 'CREATE DATABASE mysql;'; echo 'USE mysql;'; cat {tables}) | {program} {options} --bootstrap"
        );
        let command = [program].into_iter().chain(options.split(' ').map(str::to_owned)).collect();
        Recipe { setup, command, stop_signal: "KILL" }
    };
    Arc::new(Server::start(recipe, |server| client(server, "mysql", "SELECT 1").is_ok()))
});

fn start(options: &[&str]) -> Arc<Server> {
    let recipe = |folder: &Path, port| {
        let folder = folder.display();
        let place = format!("--no-defaults --datadir={folder}/data --tmpdir={folder} {QUICK}");
        let usual = format!(
            "{place} --port={port} --bind-address=127.0.0.1 --socket={folder}/socket --skip-name-resolve \
             --character-set-server=utf8mb4 --default-time-zone=+00:00 \
             --ssl-cert={folder}/server.pem --ssl-key={folder}/server.key --ssl-ca={folder}/authority.pem"
        );
        // Debian keeps the server off an ordinary user's `PATH`.
        let program = Some("/usr/sbin/mariadbd").filter(|path| Path::new(path).exists()).unwrap_or("mariadbd");
        let command = [program].into_iter().chain(usual.split(' ')).chain(options.iter().copied());
        let setup = format!("mariadb-install-db {place} --skip-test-db --auth-root-authentication-method=normal");
        Recipe { setup, command: command.map(str::to_owned).collect(), stop_signal: "KILL" }
    };
    let add_user = "GRANT ALL ON *.* TO test@'127.0.0.1' IDENTIFIED BY 'test' WITH GRANT OPTION";
    Arc::new(Server::start(recipe, |server| client(server, "mysql", add_user).is_ok()))
}

fn command(server: &Server, database: &str) -> Command {
    let mut client = Command::new("mariadb");
    client.args(["--no-defaults", "-uroot", "--skip-ssl", "--default-character-set=utf8mb4", "--binary-mode", "-NB"]);
    client.arg("--socket").arg(server.folder.join("socket")).arg(database).env_remove("MYSQL_PWD");
    client
}

fn client(server: &Server, database: &str, script: &str) -> Result<Rows, String> {
    run_client(&mut command(server, database), script).map(|output| batch_rows(&output))
}

/// What the client prints in batch mode.
pub(super) fn batch_rows(output: &str) -> Rows {
    output.split_terminator('\n').map(|row| row.split('\t').map(unescape).collect()).collect()
}

fn unescape(value: &str) -> String {
    let parts = value.split(r"\\").map(|part| part.replace(r"\t", "\t").replace(r"\n", "\n").replace(r"\0", "\0"));
    parts.collect::<Vec<_>>().join(r"\")
}

/// An empty utf8mb4 database. Its URL logs in as `test`, with the password `test`.
pub struct Mariadb {
    server: Arc<Server>,
    name: String,
    url: String,
}

impl Default for Mariadb {
    fn default() -> Self {
        Self::new()
    }
}

impl Mariadb {
    /// On a server that the whole test binary shares.
    pub fn new() -> Self {
        Self::on(SERVER.clone())
    }

    /// On a server of its own, started with these options. That takes seconds.
    pub fn with_options(options: &[&str]) -> Self {
        Self::on(start(options))
    }

    /// On a shared MariaDB 11.8, which has vectors, and asks no password.
    pub fn newest() -> Self {
        Self::on(NEWEST.clone())
    }

    fn on(server: Arc<Server>) -> Self {
        let name = server.new_database_name();
        client(&server, "mysql", &format!("CREATE DATABASE {name}")).unwrap();
        Self { url: format!("mariadb://test:test@127.0.0.1:{}/{name}", server.port), server, name }
    }

    pub fn session(&self) -> OtherSession {
        OtherSession::start(command(&self.server, &self.name).arg("--unbuffered"))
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

impl Database for Mariadb {
    fn url(&self) -> &str {
        &self.url
    }

    fn try_sql(&self, script: &str) -> Result<Rows, String> {
        client(&self.server, &self.name, script)
    }

    fn tables(&self) -> Vec<String> {
        let listed = self.sql("SHOW FULL TABLES WHERE table_type <> 'VIEW'");
        sorted(listed.into_iter().map(|mut row| row.swap_remove(0)).collect())
    }
}
