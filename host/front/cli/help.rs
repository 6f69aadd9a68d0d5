//! `--help` has the flags that most runs need, and only names the others. `--help-all` explains every one.

use std::ffi::OsString;

use clap::{Arg, ArgAction, Command};

const ALL: &str = "help-all";
const WIDTH: usize = 100;

pub fn fitted(command: Command, words: &[OsString]) -> Command {
    let wants_brief = words.iter().any(|word| word == "--help" || word == "-h");
    command.mut_subcommands(|command| {
        if !command.get_arguments().any(|argument| group_of(argument).is_some()) {
            return command;
        }
        let all = Arg::new(ALL).long(ALL).action(ArgAction::HelpLong).help("Print help for every flag");
        let command = command.arg(all.help_heading(None::<&str>));
        if wants_brief { brief(command) } else { command }
    })
}

fn group_of(argument: &Arg) -> Option<&str> {
    argument.get_help_heading().filter(|_| !argument.is_positional() && !argument.is_hide_set())
}

fn brief(command: Command) -> Command {
    let mut groups = Vec::<(&str, Vec<&str>)>::new();
    for (group, flag) in command.get_arguments().filter_map(|argument| group_of(argument).zip(argument.get_long())) {
        match groups.iter_mut().find(|(known, _)| *known == group) {
            Some((_, flags)) => flags.push(flag),
            None => groups.push((group, vec![flag])),
        }
    }
    let mut text = String::from("More options, which --help-all explains:");
    for (group, flags) in groups {
        text += &format!("\n  {group}:");
        for flag in flags {
            let column = text.len() - text.rfind('\n').unwrap_or(0);
            text += &format!("{} --{flag}", if column + flag.len() + 3 > WIDTH { "\n   " } else { "" });
        }
    }
    text.extend(command.get_after_help().map(|examples| format!("\n\n{examples}")));
    let help = Arg::new("help").short('h').long("help").action(ArgAction::HelpShort).help("Print help");
    let hide_grouped = |argument: Arg| if group_of(&argument).is_some() { argument.hide(true) } else { argument };
    command.mut_args(hide_grouped).after_help(text).disable_help_flag(true).arg(help.help_heading(None::<&str>))
}
