//! OpenSSH's server, with one user who exists only for it.

use std::fs;
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use super::server::{Recipe, Server};
use crate::Sandbox;

/// That of [`Sshd::PASSWORD`], by `openssl passwd -6`.
const PASSWORD_HASH: &str =
    "$6$typehop$FpCRKWca5Py9tq69oa/VocX6.mhRhQHVGNszj3ckkrni2qntcdPzn7R..1ZztLDNNz9DblxCoc66GRVttjV/51";
const SETTINGS: &str = "\
ListenAddress 127.0.0.1
PidFile none
UsePAM no
StrictModes no
LogLevel DEBUG1
";

/// A server of its own. Its user `ann` logs in with [`Self::PASSWORD`], or with a key from [`Self::new_key`].
/// It alone knows `one.test` and `two.test`, as names of this machine.
pub struct Sshd(Server);

impl Default for Sshd {
    fn default() -> Self {
        Self::with_settings("")
    }
}

impl Sshd {
    pub const PASSWORD: &str = "tunnel pa$$ 42";

    /// `more` are lines of `sshd_config`.
    pub fn with_settings(more: &str) -> Self {
        let recipe = |folder: &Path, port| {
            let at = folder.display();
            let own = format!("Port {port}\nHostKey {at}/host_key\nAuthorizedKeysFile {at}/keys\n{SETTINGS}{more}\n");
            fs::write(folder.join("sshd_config"), own).unwrap();
            fs::write(folder.join("hosts"), "127.0.0.1 localhost one.test two.test\n").unwrap();
            fs::write(folder.join("keys"), "").unwrap();
            let setup = format!(
                "echo 'ann:{PASSWORD_HASH}':$(id -u):$(id -g)::/:/bin/sh >passwd && echo ann:x:$(id -g): >group \
                 && ssh-keygen -q -t ed25519 -N '' -C '' -f host_key"
            );
            // An sshd that is not root's can log in only its own user, whom the wrapper gives a name and a password.
            let command = format!(
                "env LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_PASSWD={at}/passwd NSS_WRAPPER_GROUP={at}/group \
                 NSS_WRAPPER_HOSTS={at}/hosts /usr/sbin/sshd -D -e -f {at}/sshd_config"
            );
            Recipe { setup, command: command.split(' ').map(String::from).collect(), stop_signal: "TERM" }
        };
        Self(Server::start(recipe, |server| TcpStream::connect(("127.0.0.1", server.port)).is_ok()))
    }

    pub fn port(&self) -> u16 {
        self.0.port
    }

    /// What `--ssh` takes.
    pub fn address(&self) -> String {
        format!("ann@127.0.0.1:{}", self.port())
    }

    /// A line of `known_hosts` that gives its key to the server at this name and port.
    pub fn known_as(&self, host: &str, port: u16) -> String {
        format!("[{host}]:{port} {}", fs::read_to_string(self.0.folder.join("host_key.pub")).unwrap())
    }

    /// Writes a key that it takes into the sandbox.
    pub fn new_key(&self, sandbox: &Sandbox, file: &str, passphrase: &str) {
        let mut make = Command::new("ssh-keygen");
        make.args(["-q", "-t", "ed25519", "-a", "1", "-N", passphrase, "-f"]).arg(sandbox.path(file));
        assert!(make.status().unwrap().success());
        let keys = self.0.folder.join("keys");
        let public = fs::read_to_string(sandbox.path(format!("{file}.pub"))).unwrap();
        fs::write(&keys, fs::read_to_string(&keys).unwrap() + &public).unwrap();
    }

    pub fn logins(&self) -> usize {
        self.log().lines().filter(|line| line.starts_with("Accepted ") && line.contains(" for ann ")).count()
    }

    /// How many connections it was asked to carry to this port.
    pub fn connections_to(&self, port: u16) -> usize {
        let is_request = |line: &&str| line.contains("direct_tcpip") && line.ends_with(&format!(" port {port}"));
        self.log().lines().filter(is_request).count()
    }

    fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.0.folder.join("log")).unwrap()).into_owned()
    }
}

impl Sandbox {
    /// Makes it the home of a user who knows these servers, has no agent, and has the key `id` to each.
    pub fn with_ssh_to(mut self, servers: &[&Sshd]) -> Self {
        let known: String = servers.iter().map(|server| server.known_as("127.0.0.1", server.port())).collect();
        self.write(".ssh/known_hosts", known);
        self.set_ssh_config("");
        servers[0].new_key(&self, "id", "");
        for server in &servers[1..] {
            fs::copy(self.path("id.pub"), server.0.folder.join("keys")).unwrap();
        }
        let (home, temporary) = (self.path(""), self.path("tmp"));
        fs::create_dir(&temporary).unwrap();
        self.set("HOME", home).set("TMPDIR", temporary).set("SSH_AUTH_SOCK", "");
        self
    }

    /// A key is always named, so that `ssh` does not look for those of whoever runs the tests.
    pub fn set_ssh_config(&self, lines: &str) {
        let file = self.write(".ssh/config", format!("IdentityFile /nonexistent\n{lines}"));
        fs::set_permissions(file, fs::Permissions::from_mode(0o600)).unwrap();
    }
}
