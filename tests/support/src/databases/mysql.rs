use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use super::mariadb::batch_rows;
use super::server::{Recipe, Server, run_client, unpacked};
use super::{Database, Rows, sorted};

static SERVER: LazyLock<Server> = LazyLock::new(|| {
    let add_user =
        "CREATE USER IF NOT EXISTS test@'127.0.0.1' IDENTIFIED BY 'test'; GRANT ALL ON *.* TO test@'127.0.0.1'";
    Server::start(recipe, |server| client(server, "mysql", add_user).is_ok())
});

fn recipe(folder: &Path, port: u16) -> Recipe {
    let folder = folder.display();
    let program = unpacked("conda/bin/mysqld").display().to_string();
    let place = format!(
        "--no-defaults --datadir={folder}/data --tmpdir={folder} --innodb-flush-method=nosync --innodb-doublewrite=OFF \
         --innodb-flush-log-at-trx-commit=0 --skip-log-bin"
    );
    let options = format!(
        "{place} --port={port} --bind-address=127.0.0.1 --socket={folder}/socket --mysqlx=OFF --skip-name-resolve"
    );
    let setup = format!("{program} {place} --initialize-insecure");
    let command = [program].into_iter().chain(options.split(' ').map(str::to_owned)).collect();
    Recipe { setup, command, stop_signal: "KILL" }
}

fn client(server: &Server, database: &str, script: &str) -> Result<Rows, String> {
    let mut client = Command::new(unpacked("conda/bin/mysql"));
    client.args(["--no-defaults", "-uroot", "--default-character-set=utf8mb4", "--binary-mode", "-NB"]);
    client.arg("--socket").arg(server.folder.join("socket")).arg(database).env_remove("MYSQL_PWD");
    run_client(&mut client, script).map(|output| batch_rows(&output))
}

/// An empty database on a MySQL 9 that the whole test binary shares.
pub struct Mysql {
    name: String,
    url: String,
}

impl Default for Mysql {
    fn default() -> Self {
        Self::new()
    }
}

impl Mysql {
    pub fn new() -> Self {
        let name = SERVER.new_database_name();
        client(&SERVER, "mysql", &format!("CREATE DATABASE {name}")).unwrap();
        Self { url: format!("mysql://test:test@127.0.0.1:{}/{name}", SERVER.port), name }
    }
}

impl Database for Mysql {
    fn url(&self) -> &str {
        &self.url
    }

    fn try_sql(&self, script: &str) -> Result<Rows, String> {
        client(&SERVER, &self.name, script)
    }

    fn tables(&self) -> Vec<String> {
        let listed = self.sql("SHOW FULL TABLES WHERE table_type <> 'VIEW'");
        sorted(listed.into_iter().map(|mut row| row.swap_remove(0)).collect())
    }
}
