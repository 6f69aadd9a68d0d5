//! What `ssh` is told: <https://man.openbsd.org/ssh_config>. Of two values for one option, it takes the first.

use std::path::{self, Path};

use typehop_environment::Environment;
use typehop_environment::variables::TYPEHOP_SSH_KNOWN_HOSTS;
use typehop_findings::{OrFail, Result};

use crate::route::SshServer;

/// These win over the user's own. Being in a file, they also reach the jump hosts of the user's configuration.
///
/// An older `ssh` lacks some of them. A list of those would take the place of the user's own `IgnoreUnknown`.
const FIXED: &str = "\
IgnoreUnknown *
StrictHostKeyChecking yes
NoHostAuthenticationForLocalhost no
BatchMode no
NumberOfPasswordPrompts 1
ClearAllForwardings yes
ForwardAgent no
ForwardX11 no
ControlMaster no
ControlPersist no
ForkAfterAuthentication no
StdinNull no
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

/// To log in, in the order that `ssh` has by itself.
const EVERY_WAY: &str = "gssapi-with-mic,hostbased,publickey,keyboard-interactive,password";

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

/// The options that say how to log in. A key or a password that is given wins over the user's configuration.
pub fn login(server: &SshServer) -> Result<Vec<String>> {
    let mut options = Vec::new();
    if let Some(key) = &server.key {
        options.push(format!("IdentityFile={}", without_tokens(key)?));
        options.extend(["IdentitiesOnly=yes".into(), "PubkeyAuthentication=yes".into()]);
    }
    let takes_password = if server.password.is_some() { "yes" } else { "no" };
    options.push(format!("PasswordAuthentication={takes_password}"));
    options.push(format!("KbdInteractiveAuthentication={takes_password}"));
    match (&server.password, &server.key) {
        (None, None) => {}
        // An agent's keys would use up the attempts that a server allows.
        (Some(_), None) => options.push("PreferredAuthentications=password,keyboard-interactive,publickey".into()),
        (_, Some(_)) => options.push(format!("PreferredAuthentications={EVERY_WAY}")),
    }
    Ok(options)
}

/// Absolute, because `ssh` looks for a relative `Include` in a folder of its own.
fn quoted(path: &Path) -> Result<String> {
    let whole = path::absolute(path).or_fail(|| format!("cannot find {}", path.display()))?;
    Ok(format!("\"{}\"", whole.to_string_lossy().replace('\\', r"\\").replace('"', "\\\"")))
}

fn without_tokens(path: &Path) -> Result<String> {
    Ok(quoted(path)?.replace('%', "%%"))
}
