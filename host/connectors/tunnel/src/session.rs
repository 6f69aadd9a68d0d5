//! The logins to a route's servers.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use tracing::debug;
use typehop_environment::variables::HOP_DATABASE_CONNECTION_TIMEOUT;
use typehop_environment::{Environment, Interrupt};
use typehop_findings::{Error, ErrorKind, OrFail, Result};

use crate::group::{Launcher, ProcessGroup};
use crate::route::{Route, SshServer};
use crate::{complaints, config};

const POLL: Duration = Duration::from_millis(10);
/// The shell tells the helper that answers prompts which process may ask.
const START_SSH: &str = r#"export TYPEHOP_SSH_PROCESS=$$; exec ssh "$@""#;

pub struct SshSession {
    /// One for each server of the route. Their sockets and logs are named by their places here.
    masters: Vec<Child>,
    group: ProcessGroup,
    private_paths: usize,
}

impl SshSession {
    /// `limit` is for each login.
    pub fn open(
        route: &Route,
        environment: &Environment,
        limit: Option<Duration>,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let cannot_prepare = || "cannot prepare an SSH tunnel in the temporary folder".to_owned();
        let group = ProcessGroup::start(environment).or_fail(cannot_prepare)?;
        group.write("config", &config::file(environment)?).or_fail(cannot_prepare)?;
        group.write("askpass", config::ASKPASS).or_fail(cannot_prepare)?;
        let mut session = Self { masters: Vec::new(), group, private_paths: 0 };
        for server in route.servers() {
            debug!("logging in to {server} by SSH");
            let logged_in = session.start(server).and_then(|()| session.await_login(server, limit, interrupt));
            interrupt.check()?;
            logged_in.map_err(|error| error.within(format_args!("cannot open an SSH tunnel through {server}")))?;
        }
        Ok(session)
    }

    fn start(&mut self, server: &SshServer) -> Result<()> {
        if let Some(key) = &server.key {
            let readable = File::open(key).or_fail(|| format!("cannot read the key {}", key.display()));
            readable.map_err(|error| error.hint("check the path, and who may read it"))?;
        }
        let place = self.masters.len();
        let mut options = config::login(server)?;
        if let Some(before) = place.checked_sub(1) {
            options.push(format!("ProxyCommand=ssh {}", self.through_master(before, "'[%h]:%p'").join(" ")));
            options.push("ProxyUseFdpass=no".into());
        }
        let cannot_start = || "cannot start ssh".to_owned();
        let log = File::create(self.group.path(log_of(place))).or_fail(cannot_start)?;
        let mut ssh = self.launcher().command("/bin/sh");
        ssh.args(["-c", START_SSH, "sh", "-N", "-M", "-S"]).arg(self.socket_of(place));
        ssh.arg("-F").arg(self.group.path("config"));
        ssh.args(options.iter().flat_map(|option| ["-o", option])).args(server.arguments());
        ssh.env("SSH_ASKPASS", self.group.path("askpass")).env("SSH_ASKPASS_REQUIRE", "force");
        let mut master = ssh.stdin(Stdio::piped()).stderr(log).spawn().or_fail(cannot_start)?;
        // One that has ended already says why in its log.
        _ = master.stdin.take().map(|mut input| input.write_all(config::answers(server).as_bytes()));
        self.masters.push(master);
        Ok(())
    }

    /// A master makes its socket once it is logged in.
    fn await_login(&mut self, server: &SshServer, limit: Option<Duration>, interrupt: &Interrupt) -> Result<()> {
        let place = self.last();
        let start = Instant::now();
        while !self.socket_of(place).exists() {
            interrupt.check()?;
            if let Some(status) = self.masters[place].try_wait().or_fail(|| "cannot wait for ssh".into())? {
                let log = self.log();
                debug!("from ssh:\n{log}");
                return Err(complaints::failed_login(server, status, &log));
            }
            if let Some(limit) = limit.filter(|&limit| start.elapsed() >= limit) {
                return Err(Error::failed(format!("no answer in {} s", limit.as_secs()))
                    .of_kind(ErrorKind::TimedOut)
                    .hint(format!(
                        "check the SSH server's host and port, or raise {HOP_DATABASE_CONNECTION_TIMEOUT}"
                    )));
            }
            thread::sleep(POLL);
        }
        Ok(())
    }

    pub fn launcher(&self) -> &Launcher {
        self.group.launcher()
    }

    pub fn new_private_path(&mut self) -> PathBuf {
        self.private_paths += 1;
        self.group.path(self.private_paths.to_string())
    }

    /// The arguments of an `ssh` that joins its input and output to this address, as the last server sees it.
    pub fn arguments_to_reach(&self, address: &str) -> Vec<String> {
        self.through_master(self.last(), address)
    }

    /// The name that the user's configuration gives to a server's alias.
    pub fn real_host(&self, server: &SshServer) -> Result<String> {
        let mut ssh = self.launcher().command("ssh");
        ssh.args(["-G", "-F"]).arg(self.group.path("config")).args(server.arguments()).stdout(Stdio::piped());
        let settings = ssh.output().or_fail(|| "cannot start ssh".into())?.stdout;
        let settings = String::from_utf8_lossy(&settings);
        Ok(settings.lines().find_map(|line| line.strip_prefix("hostname ")).unwrap_or(&server.host).to_lowercase())
    }

    pub fn has_ended(&mut self) -> bool {
        self.masters.iter_mut().any(|master| !matches!(master.try_wait(), Ok(None)))
    }

    /// What the last master has said.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.group.path(log_of(self.last()))).unwrap_or_default()).into_owned()
    }

    fn last(&self) -> usize {
        self.masters.len() - 1
    }

    fn socket_of(&self, place: usize) -> PathBuf {
        self.group.path(format!("master-{place}"))
    }

    /// Without its master, `ssh` would connect by itself. The command that fails stops that.
    fn through_master(&self, place: usize, address: &str) -> Vec<String> {
        let socket = self.socket_of(place).display().to_string();
        ["-F", "none", "-o", "ProxyCommand=false", "-S", &socket, "-W", address, "master"].map(String::from).into()
    }
}

impl Drop for SshSession {
    fn drop(&mut self) {
        for master in self.masters.iter_mut().rev() {
            _ = master.kill();
            _ = master.wait();
        }
    }
}

fn log_of(place: usize) -> String {
    format!("log-{place}")
}
