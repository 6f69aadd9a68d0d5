//! What `ssh` is told: <https://man.openbsd.org/ssh_config>. Of two values for one option, it takes the first.

use std::path::{self, Path};

use typehop_environment::Environment;
use typehop_environment::variables::TYPEHOP_SSH_KNOWN_HOSTS;
use typehop_findings::{OrFail, Result};

use crate::route::SshServer;

/// These win over the user's own. Being in a file, they also reach the jump hosts of the user's configuration.
const FIXED: &str = "\
StrictHostKeyChecking yes
NoHostAuthenticationForLocalhost no
BatchMode no
NumberOfPasswordPrompts 1
ClearAllForwardings yes
ControlPersist no
PermitLocalCommand no
LogLevel INFO
";

/// Answers from the login's stdin, so that no secret is in an argument, a variable or a file. A jump host of the
/// user's configuration is asked for by another process, and gets no answer.
pub const ASKPASS: &str = r#"#!/bin/sh
[ "$PPID" = "$TYPEHOP_SSH_PROCESS" ] && IFS= read -r password && IFS= read -r passphrase || exit 1
case $1 in
  "Enter passphrase for "*) echo "typehop: asked for a passphrase" >&2; printf '%s\n' "$passphrase" ;;
  *[Pp]assword*) printf '%s\n' "$password" ;;
  *) exit 1 ;;
esac
"#;
pub const ASKED_FOR_PASSPHRASE: &str = "typehop: asked for a passphrase";

/// `ssh` asks once for each key that it may use, and for each way to send a password.
const MOST_QUESTIONS: usize = 8;

/// What [`ASKPASS`] reads.
pub fn answers(server: &SshServer) -> String {
    let [password, passphrase] = [&server.password, &server.passphrase].map(|it| it.as_deref().unwrap_or_default());
    format!("{password}\n{passphrase}\n").repeat(MOST_QUESTIONS)
}

/// By itself, `ssh` would look in the account's home, and not in the environment's.
pub fn file(environment: &Environment) -> Result<String> {
    let mut config = FIXED.to_owned();
    if let Some(named) = environment.path(TYPEHOP_SSH_KNOWN_HOSTS) {
        config += &format!("UserKnownHostsFile {}\n", without_tokens(named)?);
    }
    let mut known_hosts = "/dev/null".to_owned();
    if let Some(home) = environment.user_home() {
        config += &format!("Include {}\n", quoted(&home.join(".ssh/config"))?);
        known_hosts = without_tokens(&home.join(".ssh/known_hosts"))?;
    }
    Ok(format!("{config}Include /etc/ssh/ssh_config\nUserKnownHostsFile {known_hosts}\nServerAliveInterval 30\n"))
}

/// The options that say how to log in.
pub fn login(server: &SshServer) -> Result<Vec<String>> {
    let mut options = Vec::new();
    if let Some(key) = &server.key {
        options.extend([format!("IdentityFile={}", without_tokens(key)?), "IdentitiesOnly=yes".into()]);
    }
    match (&server.password, &server.key) {
        (None, _) => options.extend(["PasswordAuthentication=no".into(), "KbdInteractiveAuthentication=no".into()]),
        // An agent's keys would use up the attempts that a server allows.
        (Some(_), None) => options.push("PreferredAuthentications=password,keyboard-interactive,publickey".into()),
        (Some(_), Some(_)) => {}
    }
    Ok(options)
}

/// Absolute, because `ssh` runs in another folder.
fn quoted(path: &Path) -> Result<String> {
    let whole = path::absolute(path).or_fail(|| format!("cannot find {}", path.display()))?;
    Ok(format!("\"{}\"", whole.to_string_lossy().replace('\\', r"\\").replace('"', "\\\"")))
}

fn without_tokens(path: &Path) -> Result<String> {
    Ok(quoted(path)?.replace('%', "%%"))
}
