//! `typehop plugin key`

use std::path::PathBuf;

use clap::Subcommand;
use tracing::info;
use typehop::plugins::{KeyPassword, PluginKey};
use typehop::{Error, Result};

use crate::front::Front;
use crate::terminal::{output, prompt};

const PASSWORD_VARIABLE: &str = "TYPEHOP_KEY_PASSWORD";

#[derive(Subcommand)]
#[command(after_help = "Examples:\n  typehop plugin key new acme\n  typehop plugin key trust acme.pub")]
pub enum Command {
    /// Make a pair of keys to sign plugins with. TYPEHOP_KEY_PASSWORD, or a password that you type, encrypts it
    #[command(after_help = "Examples:\n  typehop plugin key new acme\n  typehop plugin pack acme --sign acme.key")]
    New {
        /// The keys are written to NAME.key and NAME.pub
        #[arg(value_name = "NAME")]
        path: PathBuf,
    },
    /// Accept plugins that are signed with a key
    #[command(after_help = "Examples:\n  typehop plugin key trust acme.pub")]
    Trust {
        /// A minisign public key: its file, or that file's second line
        #[arg(value_name = "FILE|KEY")]
        key: String,
        /// What to call it [default: the file's name]
        #[arg(long)]
        name: Option<String>,
    },
    /// Show the trusted keys, and the installed plugins that each signed
    #[command(after_help = "Examples:\n  typehop plugin key list")]
    List,
    /// Stop trusting a key
    #[command(visible_alias = "remove", after_help = "Examples:\n  typehop plugin key withdraw acme")]
    Withdraw {
        /// Its id or its name
        key: String,
    },
}

pub fn run(front: &Front, command: Command) -> Result<()> {
    let engine = &front.engine;
    match command {
        Command::New { path } => front.print(&engine.new_plugin_key(&path, new_password()?.as_ref())?, |made| {
            let (secret, public) = (made.secret_file.display(), made.public_file.display());
            output::line(format_args!("wrote {secret}, the secret key\nwrote {public}, the public key {}", made.id))?;
            if !made.encrypted {
                info!("{secret} has no password: whoever can read it can sign as you");
            }
            Ok(())
        }),
        Command::Trust { key, name } => front
            .print(&engine.trust_plugin_key(&key, name.as_deref())?, |key| output::line(format_args!("trusted {key}"))),
        Command::List => front.print(&engine.list_plugin_keys()?, |keys| print_list(keys)),
        Command::Withdraw { key } => {
            front.print(&engine.withdraw_plugin_key(&key)?, |key| output::line(format_args!("withdrew {key}")))
        }
    }
}

/// `None` if the variable has it, or nobody is there to ask.
pub fn ask_password(question: &str) -> Result<Option<KeyPassword>> {
    if std::env::var_os(PASSWORD_VARIABLE).is_some() {
        return Ok(None);
    }
    Ok(prompt::password(question)?.map(KeyPassword))
}

fn new_password() -> Result<Option<KeyPassword>> {
    let password = ask_password("A password for the secret key, or none:")?.filter(|password| !password.0.is_empty());
    if password.is_some() && ask_password("The same again:")? != password {
        return Err(Error::usage("the two passwords differ").hint("run the command again"));
    }
    Ok(password)
}

fn print_list(keys: &[PluginKey]) -> Result<()> {
    if keys.is_empty() {
        info!("no key is trusted; `typehop plugin key trust FILE` adds one");
        return Ok(());
    }
    let cells = |PluginKey { id, name, key, plugins, .. }| [id, name.unwrap_or("-".into()), key, plugins.join(", ")];
    output::wide_table(["ID", "NAME", "KEY", "PLUGINS"], keys.iter().cloned().map(cells))
}
