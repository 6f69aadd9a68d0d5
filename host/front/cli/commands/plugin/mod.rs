//! `typehop plugin`

mod check;
mod dev;
mod install;
mod key;
mod list;
mod new;
mod ship;
mod show;

use std::path::PathBuf;
use std::process;

use clap::{Args, Subcommand};
use typehop::Result;
use typehop::front::{TRIAL_SURVIVED, try_library};

use crate::front::Front;

#[derive(Subcommand)]
#[command(after_help = "Examples:\n  typehop plugin new acme --toml --extends postgresql\n  \
    typehop plugin check acme\n  typehop plugin install acme")]
pub enum Command {
    /// List the plugins that were found, and whether each works
    #[command(after_help = "Examples:\n  typehop plugin list")]
    List,
    /// Show what a plugin provides and overrides, where it came from and who signed it
    #[command(after_help = "Examples:\n  typehop plugin show acme\n  typehop plugin show clickhouse")]
    Show {
        /// Its id, or one of its dialects or value types
        id: String,
    },
    /// Start a dialect, a rule set or a value type that works as it is
    #[command(after_help = "Examples:\n  typehop plugin new acme --kind dialect --extends postgresql\n  \
        typehop plugin new house-rules --kind rules --toml")]
    New(new::Arguments),
    /// Replace the copy of the API in a plugin's folder with this typehop's
    #[command(after_help = "Examples:\n  typehop plugin update-api acme")]
    UpdateApi {
        /// The plugin's folder
        #[arg(value_name = "DIR", default_value = ".")]
        folder: PathBuf,
    },
    /// Rebuild and reload a plugin as it is edited, and show which mappings change
    #[command(after_help = "Examples:\n  typehop plugin dev acme")]
    Dev {
        /// The plugin's folder
        #[arg(value_name = "DIR", default_value = ".")]
        folder: PathBuf,
    },
    /// Check a plugin's manifest, rules and example cases, and its claims on a real server
    #[command(after_help = "Examples:\n  typehop plugin check acme\n  \
        typehop plugin check acme --against postgresql://me@localhost/scratch")]
    Check(Box<check::Arguments>),
    /// Build a plugin, and put it in one archive with its licence and checksums
    #[command(after_help = "Examples:\n  typehop plugin pack acme --out acme.zip --sign acme.key")]
    Pack(ship::Pack),
    /// Make a key to sign plugins with, and choose whose keys to trust
    #[command(subcommand)]
    Key(key::Command),
    /// Check and install plugins with what they require, all or none. Their libraries will run with your rights
    #[command(after_help = "Examples:\n  typehop plugin install acme.zip acme-rules.zip\n  \
        typehop plugin install https://example.com/acme.zip --require-signature\n  \
        typehop plugin install com.example:typehop-acme:1.0 --accept-license")]
    Install(install::Install),
    /// Check the installed plugins against the lock file, offline
    #[command(after_help = "Examples:\n  typehop plugin verify")]
    Verify(install::Ids),
    /// Show the installed plugins whose origin has a newer version
    #[command(after_help = "Examples:\n  typehop plugin outdated")]
    Outdated(install::Outdated),
    /// Bring installed plugins to the newest version at their origin
    #[command(after_help = "Examples:\n  typehop plugin upgrade\n  typehop plugin upgrade acme")]
    Upgrade(install::Upgrade),
    /// Install exactly what a lock file records
    #[command(after_help = "Examples:\n  typehop plugin sync\n  typehop plugin sync --lock plugins.lock")]
    Sync(install::Sync),
    /// Delete an installed plugin, unless another needs it
    #[command(visible_alias = "uninstall", after_help = "Examples:\n  typehop plugin remove acme")]
    Remove(Named),
    /// Turn a plugin off, wherever it is, unless another needs it
    #[command(after_help = "Examples:\n  typehop plugin disable acme")]
    Disable(Named),
    /// Turn a disabled plugin on again
    #[command(after_help = "Examples:\n  typehop plugin enable acme")]
    Enable(Named),
    /// The child process in which an unseen library is first loaded
    #[command(hide = true, after_help = "Examples:\n  typehop plugin try-library ./libacme.so acme")]
    TryLibrary { file: PathBuf, crate_name: String },
}

#[derive(Args)]
pub struct Named {
    /// The plugin's id, as `typehop plugin list` shows it
    id: String,
}

pub fn run(front: &Front, command: Command) -> Result<()> {
    match command {
        Command::List => list::run(front),
        Command::Check(arguments) => check::run(front, *arguments),
        Command::New(arguments) => new::run(front, arguments),
        Command::Dev { folder } => dev::run(front, &folder),
        Command::Pack(arguments) => ship::pack(front, arguments),
        Command::Show { id } => show::run(front, &id),
        Command::UpdateApi { folder } => new::update_api(front, &folder),
        Command::Key(command) => key::run(front, command),
        Command::Install(arguments) => install::install(front, arguments),
        Command::Verify(ids) => install::verify(front, ids),
        Command::Outdated(arguments) => install::outdated(front, arguments),
        Command::Upgrade(arguments) => install::upgrade(front, arguments),
        Command::Sync(arguments) => install::sync(front, arguments),
        Command::Remove(Named { id }) => ship::print_change(front, &front.engine.remove_plugin(&id)?),
        Command::Disable(Named { id }) => ship::print_change(front, &front.engine.disable_plugin(&id)?),
        Command::Enable(Named { id }) => ship::print_change(front, &front.engine.enable_plugin(&id)?),
        Command::TryLibrary { file, crate_name } => {
            try_library(&file, &crate_name);
            process::exit(TRIAL_SURVIVED.into())
        }
    }
}
