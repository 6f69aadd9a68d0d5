//! A bucket of an S3 server on loopback.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;

use walkdir::WalkDir;

use super::server::{Recipe, Server, unpacked};
use crate::Sandbox;

const KEY: &str = "dummy-key";
const SECRET: &str = "dummy-secret";

/// The bucket `shop`.
pub struct Bucket(Server);

impl Default for Bucket {
    fn default() -> Self {
        let recipe = |_: &Path, port: u16| {
            let settings =
                format!("HOME=. MINIO_ROOT_USER={KEY} MINIO_ROOT_PASSWORD={SECRET} MINIO_UPDATE=off MINIO_BROWSER=off");
            let command = format!(
                "env {settings} {} server data --address 127.0.0.1:{port}",
                unpacked("minio/bin/minio").display()
            );
            Recipe {
                setup: "mkdir -p data/shop".into(),
                command: command.split(' ').map(String::from).collect(),
                stop_signal: "KILL",
            }
        };
        let is_ready = |server: &Server| {
            let mut answer = String::new();
            let asked = TcpStream::connect(("127.0.0.1", server.port)).and_then(|mut stream| {
                stream.write_all(b"GET /minio/health/cluster HTTP/1.0\r\nHost: localhost\r\n\r\n")?;
                stream.read_to_string(&mut answer)
            });
            asked.is_ok() && answer.contains("200 OK")
        };
        Self(Server::start(recipe, is_ready))
    }
}

impl Bucket {
    pub fn port(&self) -> u16 {
        self.0.port
    }

    /// A sandbox whose typehop reaches it by way of this port.
    pub fn sandbox(&self, port: u16) -> Sandbox {
        let mut sandbox = Sandbox::new();
        sandbox.set("AWS_ENDPOINT_URL", format!("http://127.0.0.1:{port}")).set("AWS_REGION", "us-east-1");
        sandbox.set("AWS_ACCESS_KEY_ID", KEY).set("AWS_SECRET_ACCESS_KEY", SECRET);
        sandbox
    }

    /// By the server's own files.
    pub fn has(&self, key: &str) -> bool {
        self.0.folder.join("data/shop").join(key).exists()
    }

    pub fn unfinished_uploads(&self) -> usize {
        let files = WalkDir::new(self.0.folder.join("data/.minio.sys/multipart")).into_iter().flatten();
        files.filter(|file| file.file_name() == "xl.meta").count()
    }
}
