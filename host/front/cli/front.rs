//! The engine, as this process sets it up, and what every command needs to use it.

use std::env;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use serde::Serialize;
use typehop::front::Secrets;
use typehop::{Control, Engine, EngineOptions, Environment, Report, Result};

use crate::flags::GlobalFlags;
use crate::terminal::findings::FindingsPrinter;
use crate::terminal::progress::DownloadBar;
use crate::terminal::{as_flag, output, prompt, stdout};

pub struct Front {
    pub engine: Engine,
    pub control: Control,
    pub findings: FindingsPrinter,
    pub json: bool,
    /// A bar would be torn by a log's lines.
    pub shows_progress: bool,
}

impl Front {
    pub fn new(flags: &GlobalFlags, is_brief: bool) -> Self {
        let engine = Engine::with_options(EngineOptions {
            builtin_plugins: !flags.no_builtin_plugins,
            plugin_folders: Vec::from_iter(plugins_beside_binary()),
            trial_program: this_program(),
            load_in_place: is_brief,
            spell_option: as_flag,
            ..EngineOptions::new(Environment::of_process())
        });
        let mut control = Control::new().with_input(io::stdin()).with_output(stdout::writer(), stdout::is_terminal());
        if !flags.quiet {
            let bar = DownloadBar::default();
            control = control.on_event(move |event| bar.follow(&event));
        }
        if io::stdin().is_terminal() && io::stderr().is_terminal() {
            control = control.on_question(prompt::confirm);
        }
        Self {
            engine,
            control,
            findings: FindingsPrinter::new(flags.verbose > 0),
            json: flags.json,
            shows_progress: !flags.quiet && flags.verbose == 0,
        }
    }

    pub fn secrets(&self) -> &Secrets {
        self.control.secrets()
    }

    /// As JSON, or for people.
    pub fn print<T: Serialize>(&self, answer: &T, for_people: impl FnOnce(&T) -> Result<()>) -> Result<()> {
        if self.json { output::json(answer) } else { for_people(answer) }
    }

    /// Ends a command about data, however it went: shows the findings that are left, and prints the one JSON document.
    pub fn conclude<T: Serialize>(&self, report: Report<T>) -> Result<()> {
        self.findings.show_report(&report);
        if self.json {
            output::json(&report)?;
        }
        report.error.map_or(Ok(()), Err)
    }
}

/// The release archive has them in `lib/plugins`, beside `bin`.
fn plugins_beside_binary() -> Option<PathBuf> {
    Some(env::current_exe().ok()?.parent()?.parent()?.join("lib").join("plugins"))
}

/// On Linux it is still there after an upgrade has replaced its file.
fn this_program() -> Option<PathBuf> {
    let running = Path::new("/proc/self/exe");
    if running.exists() { Some(running.into()) } else { env::current_exe().ok() }
}
