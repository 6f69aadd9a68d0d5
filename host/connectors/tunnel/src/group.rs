//! A private folder, and processes that use it. None of it outlasts this process, however that ends.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use typehop_environment::Environment;
use typehop_environment::variables::{SOURCE_SECRETS, TARGET_SECRETS};

/// Its input is a pipe from this process. When that closes, it ends the process group that it leads.
const KEEPER: &str = r#"trap '' TERM; read -r _; kill -s TERM 0; command -p rm -rf -- "$1""#;

pub struct ProcessGroup {
    keeper: Child,
    folder: PathBuf,
    launcher: Launcher,
}

/// Makes the commands of a group. They are apart from the terminal's, so that a run can still roll back after Ctrl-C.
#[derive(Clone)]
pub struct Launcher {
    group: u32,
    environment: Environment,
}

impl ProcessGroup {
    pub fn start(environment: &Environment) -> io::Result<Self> {
        let folder = system::private_folder()?;
        let mut keeper = without_secrets(environment, "/bin/sh");
        keeper.args(["-c", KEEPER, "sh"]).arg(folder.path());
        system::join_group(&mut keeper, 0);
        let keeper = keeper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let launcher = Launcher { group: keeper.id(), environment: environment.clone() };
        Ok(Self { keeper, folder: folder.keep(), launcher })
    }

    pub fn launcher(&self) -> &Launcher {
        &self.launcher
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.join(name)
    }

    /// Writes a file that only its owner can read or run.
    pub fn write(&self, name: &str, text: &str) -> io::Result<()> {
        system::for_owner(OpenOptions::new().write(true).create_new(true))
            .open(self.path(name))?
            .write_all(text.as_bytes())
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // Waiting closes the keeper's input first.
        _ = self.keeper.wait();
    }
}

impl Launcher {
    /// It runs in this process's folder, where `ssh` by hand would look for the configuration's relative paths.
    pub fn command(&self, program: &str) -> Command {
        let mut command = without_secrets(&self.environment, program);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        system::join_group(&mut command, self.group);
        command
    }

    /// A command that reads and writes a connection.
    pub fn command_on(&self, program: &str, connection: TcpStream) -> io::Result<Command> {
        let mut command = self.command(program);
        command.stdin(system::as_stdio(connection.try_clone()?)).stdout(system::as_stdio(connection));
        Ok(command)
    }
}

/// The other variables stay, because the user's configuration may run a command that needs them.
fn without_secrets(environment: &Environment, program: &str) -> Command {
    let mut command = environment.command(program);
    SOURCE_SECRETS.into_iter().chain(TARGET_SECRETS).for_each(|name| _ = command.env_remove(name));
    command
}

#[cfg(unix)]
mod system {
    use std::fs::{OpenOptions, Permissions};
    use std::net::TcpStream;
    use std::os::fd::OwnedFd;
    use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
    use std::os::unix::process::CommandExt;
    use std::process::{Command, Stdio};
    use std::{env, io, path};

    const FOR_OWNER: u32 = 0o700;
    /// A socket's path may have 103 bytes, and our names and those that `ssh` makes of them take the rest.
    const LONGEST_PARENT: usize = 56;

    /// Its path is one plain word, because `ssh` writes it into a jump host's command without quotes.
    pub fn private_folder() -> io::Result<tempfile::TempDir> {
        let usual = path::absolute(env::temp_dir())?;
        let bytes = usual.as_os_str().as_encoded_bytes();
        let is_plain = bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b"/.-_+".contains(byte));
        let parent = if is_plain && bytes.len() <= LONGEST_PARENT { usual } else { "/tmp".into() };
        tempfile::Builder::new()
            .prefix("typehop-ssh-")
            .permissions(Permissions::from_mode(FOR_OWNER))
            .tempdir_in(parent)
    }

    pub fn for_owner(options: &mut OpenOptions) -> &mut OpenOptions {
        options.mode(FOR_OWNER)
    }

    /// 0 is a new group.
    pub fn join_group(command: &mut Command, group: u32) {
        command.process_group(group.cast_signed());
    }

    pub fn as_stdio(connection: TcpStream) -> Stdio {
        OwnedFd::from(connection).into()
    }
}

/// OpenSSH has no master connections there, so no group starts.
#[cfg(not(unix))]
mod system {
    use std::fs::OpenOptions;
    use std::io;
    use std::net::TcpStream;
    use std::process::{Command, Stdio};

    pub fn private_folder() -> io::Result<tempfile::TempDir> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "on this system, open it yourself with `ssh -L`"))
    }

    pub fn for_owner(options: &mut OpenOptions) -> &mut OpenOptions {
        options
    }

    pub fn join_group(_command: &mut Command, _group: u32) {}

    pub fn as_stdio(_connection: TcpStream) -> Stdio {
        Stdio::null()
    }
}
