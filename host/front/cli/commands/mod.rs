//! One module for each command: its flags, the request that they make, and its report for people.

mod assess;
mod connection;
mod copy;
mod ddl;
mod describe;
mod dialect;
mod driver;
mod plugin;
mod shell;
mod sync;
mod types;
mod ui;
mod verify;

use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand};
use typehop::{Report, Result};

use crate::flags::GlobalFlags;
use crate::front::Front;
use crate::secrecy::{self, Given};

/// Translate column types, write DDL and move tables. A value arrives unchanged, or you are told
/// which one would not, and why.
#[derive(Parser)]
#[command(name = "typehop", version, max_term_width = 100)]
#[command(after_help = "Examples:
  typehop copy shop.db postgresql://localhost/shop --verify
  typehop ddl schema.sql --from oracle --to postgresql
  typehop driver install h2
  typehop plugin new acme --kind dialect --extends postgresql")]
pub struct Cli {
    #[command(flatten)]
    pub global: GlobalFlags,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Read a source once, and count all that would stop a copy or be lost in it
    Assess(Box<assess::Arguments>),
    /// Move tables between databases and files, checking every value
    Copy(Box<copy::Arguments>),
    /// Make a target's tables equal to their source's, writing only the rows that differ
    Sync(Box<sync::Arguments>),
    /// Compare a target's rows with its source's
    Verify(Box<verify::Arguments>),
    /// Show a source's tables and what their columns can hold
    Describe(Box<describe::Arguments>),
    /// Write the statements that make a source's tables in another database
    Ddl(Box<ddl::Arguments>),
    /// Do all this in a browser, on a page that only this machine can reach
    Ui(ui::Arguments),
    /// Translate, read and write column types
    #[command(subcommand)]
    Type(types::Command),
    /// List and inspect dialects
    #[command(subcommand)]
    Dialect(dialect::Command),
    /// List, write and install plugins
    #[command(subcommand)]
    Plugin(plugin::Command),
    /// Save, show and test connections
    #[command(subcommand)]
    Connection(connection::Command),
    /// Install and check JDBC drivers
    Driver(driver::Arguments),
    /// Print a script that completes commands and options in a shell
    #[command(
        after_help = "Examples:\n  typehop completions bash > ~/.local/share/bash-completion/completions/typehop"
    )]
    Completions { shell: clap_complete::Shell },
    /// Write the man pages into a folder
    #[command(hide = true)]
    Man { folder: PathBuf },
}

impl Command {
    /// Over in milliseconds, of which copying the plugins' libraries would be a good part.
    pub fn is_brief(&self) -> bool {
        match self {
            Self::Type(command) => !matches!(command, types::Command::Batch { .. }),
            Self::Dialect(_) | Self::Plugin(plugin::Command::List) => true,
            _ => false,
        }
    }
}

pub fn run(front: &Front, command: Command, given: &[Given]) -> Result<()> {
    if let Err(error) = secrecy::take_in(given, front.secrets()) {
        return match command {
            Command::Assess(_)
            | Command::Copy(_)
            | Command::Sync(_)
            | Command::Verify(_)
            | Command::Describe(_)
            | Command::Ddl(_) => front.conclude(Report::<()>::failed(error)),
            _ => Err(error),
        };
    }
    match command {
        Command::Assess(arguments) => assess::run(front, *arguments),
        Command::Copy(arguments) => copy::run(front, *arguments),
        Command::Sync(arguments) => sync::run(front, *arguments),
        Command::Verify(arguments) => verify::run(front, *arguments),
        Command::Describe(arguments) => describe::run(front, *arguments),
        Command::Ddl(arguments) => ddl::run(front, *arguments),
        Command::Ui(arguments) => ui::run(front, arguments),
        Command::Type(command) => types::run(front, command),
        Command::Dialect(command) => dialect::run(front, command),
        Command::Plugin(command) => plugin::run(front, command),
        Command::Connection(command) => connection::run(front, command),
        Command::Driver(arguments) => driver::run(front, arguments),
        Command::Completions { shell } => shell::completions(Cli::command(), shell),
        Command::Man { folder } => shell::man_pages(Cli::command(), &folder),
    }
}
