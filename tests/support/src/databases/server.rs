//! A server process on loopback that cannot outlive the tests.

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tempfile::TempDir;

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;
const LONGEST_START: Duration = Duration::from_secs(180);

/// Its input is a pipe from the test process, which closes however that process ends.
const KEEPER: &str = r#"
folder=$1 signal=$2 setup=$3; shift 3
sh -c "$setup" && { "$@" </dev/null & }
[ -n "$!" ] || exit 1
read -r _
kill -s "$signal" "$!"; wait
cd / && rm -rf "$folder"
"#;

pub struct Server {
    pub port: u16,
    pub folder: PathBuf,
    keeper: Child,
    databases: AtomicU32,
}

/// How to run a server. Both commands start in its folder, which holds `authority.pem`, `server.pem` and `server.key`.
pub struct Recipe {
    /// A shell command that makes the data folder.
    pub setup: String,
    pub command: Vec<String>,
    /// The signal that ends the server and its children at once.
    pub stop_signal: &'static str,
}

impl Server {
    pub fn start(recipe: impl FnOnce(&Path, u16) -> Recipe, answers: impl Fn(&Self) -> bool) -> Self {
        let folder = TempDir::with_prefix("typehop-server-").unwrap().keep();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        write_certificates(&folder);
        let Recipe { setup, command, stop_signal } = recipe(&folder, port);
        let log = File::create(folder.join("log")).unwrap();

        let mut keeper = Command::new("sh");
        keeper.args(["-c", KEEPER, "sh"]).arg(&folder).args([stop_signal, &setup]).args(command);
        // In a group of its own, it survives the Ctrl-C that ends the tests.
        keeper.current_dir(&folder).process_group(0);
        if fs::metadata(&folder).unwrap().uid() == 0 {
            for path in [folder.clone(), folder.join("server.key")] {
                chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
            }
            keeper.uid(NOBODY).gid(NOBODY);
        }
        let keeper = keeper.stdin(Stdio::piped()).stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();

        let mut server = Self { port, folder, keeper, databases: AtomicU32::new(0) };
        let started = Instant::now();
        while !answers(&server) {
            let failed = server.keeper.try_wait().unwrap().is_some() || started.elapsed() > LONGEST_START;
            assert!(!failed, "the server did not start:\n{}", fs::read_to_string(server.folder.join("log")).unwrap());
            thread::sleep(Duration::from_millis(200));
        }
        server
    }

    pub fn new_database_name(&self) -> String {
        format!("test_{}", self.databases.fetch_add(1, Ordering::Relaxed))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Waiting closes the keeper's input first.
        _ = self.keeper.wait();
    }
}

/// The server's certificate names `localhost` and not `127.0.0.1`, so that tests can see a name being checked.
fn write_certificates(folder: &Path) {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, "typehop test authority");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    fs::write(folder.join("authority.pem"), authority.pem()).unwrap();
    for (file, name) in [("server", "localhost"), ("client", "certified")] {
        let mut subject = CertificateParams::new([name.to_owned()]).unwrap();
        subject.distinguished_name.push(DnType::CommonName, name);
        let (key, key_file) = (KeyPair::generate().unwrap(), folder.join(format!("{file}.key")));
        fs::write(folder.join(format!("{file}.pem")), subject.signed_by(&key, &authority).unwrap().pem()).unwrap();
        fs::write(&key_file, key.serialize_pem()).unwrap();
        fs::set_permissions(key_file, Permissions::from_mode(0o600)).unwrap();
    }
}

/// A program of the servers that are newer than the system's, such as `conda/bin/mysqld`.
pub fn unpacked(program: &str) -> PathBuf {
    let user = TempDir::new().unwrap().path().metadata().unwrap().uid();
    let path = PathBuf::from(format!("/var/tmp/typehop-servers-{user}/{program}"));
    assert!(path.exists(), "{} is missing: run scripts/install-servers", path.display());
    path
}

/// Feeds a script to a command-line client, and gives what it printed.
pub fn run_client(client: &mut Command, script: &str) -> Result<String, String> {
    let started = client.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = started.unwrap_or_else(|error| panic!("cannot run {:?}: {error}", client.get_program()));
    let mut input = child.stdin.take().unwrap();
    let output = thread::scope(|scope| {
        // A client stops reading at its first error.
        scope.spawn(move || _ = input.write_all(script.as_bytes()));
        child.wait_with_output().unwrap()
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}
