//! Parses the command line, and keeps what was typed, so that its passwords can be masked.

use std::ffi::OsString;

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command, CommandFactory, FromArgMatches};
use typehop::front::printable;
use typehop::{Error, Report};

use crate::commands::Cli;
use crate::secrecy::{self, Given};
use crate::terminal::output;

/// The commands whose `--json` prints a document after any failure.
const WITH_FINDINGS: [&str; 6] = ["assess", "describe", "ddl", "copy", "sync", "verify"];

/// Exits on `--help` and on wrong usage.
pub fn parse() -> (Cli, Vec<Given>) {
    let words = crate::piped::words();
    let mut command = crate::help::fitted(Cli::command(), &words);
    let matches = command.try_get_matches_from_mut(&words).unwrap_or_else(|error| refuse(error, &words));
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    (cli, given(&command, &matches))
}

fn refuse(error: clap::Error, words: &[OsString]) -> ! {
    if !error.use_stderr() {
        error.exit();
    }
    let words: Vec<String> = words.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let error = safe(&error, &words);
    let options = || words.iter().skip(1).take_while(|word| *word != "--");
    // No global option takes a value.
    let command = options().find(|word| !word.starts_with('-')).filter(|word| WITH_FINDINGS.contains(&word.as_str()));
    if let Some(command) = command
        && options().any(|word| word == "--json")
    {
        _ = output::json(&Report::<()>::failed(as_ours(&error, command)));
    }
    error.exit()
}

/// The parser's first paragraph is the message, and its tips are hints.
fn as_ours(error: &clap::Error, command: &str) -> Error {
    let text = error.to_string();
    let message = Vec::from_iter(text.lines().map(str::trim).take_while(|line| !line.is_empty())).join(" ");
    let tips = text.lines().filter_map(|line| line.trim().strip_prefix("tip: "));
    tips.fold(Error::usage(message.trim_start_matches("error: ")), Error::hint)
        .hint(format!("`typehop {command} --help` lists its options"))
}

/// An error quotes the word that it is about, so it is made again from words that are fit to show.
fn safe(error: &clap::Error, words: &[String]) -> clap::Error {
    let quoted: String = error.context().map(|(_, value)| format!("{value}\n")).collect();
    let words = secrecy::redact_words(words.iter().cloned(), &quoted);
    let again = Cli::command().try_get_matches_from(words.iter().map(|word| printable(word).into_owned()));
    again.err().unwrap_or_else(|| clap::Error::new(error.kind()).with_cmd(&Cli::command()))
}

fn given(command: &Command, matches: &ArgMatches) -> Vec<Given> {
    let was_typed =
        |argument: &&Arg| matches.value_source(argument.get_id().as_str()) == Some(ValueSource::CommandLine);
    let typed = |argument: &Arg| {
        let id = argument.get_id().as_str();
        let values = matches.get_raw(id).into_iter().flatten();
        Given {
            name: argument.get_long().map_or_else(|| id.to_uppercase(), |long| format!("--{long}")),
            values: values.map(|value| value.to_string_lossy().into_owned()).collect(),
        }
    };
    let own = command.get_arguments().filter(|argument| argument.get_action().takes_values());
    let mut all: Vec<Given> = own.filter(was_typed).map(typed).collect();
    if let Some((name, matches)) = matches.subcommand()
        && let Some(command) = command.find_subcommand(name)
    {
        all.extend(given(command, matches));
    }
    all
}
