//! Arguments in, tables or JSON out. The engine does the work.

mod arguments;
mod commands;
#[cfg(unix)]
mod crashes;
mod flags;
mod front;
mod help;
mod piped;
mod secrecy;
mod signals;
mod terminal;

use std::mem::ManuallyDrop;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use commands::Cli;
use front::Front;
use typehop::front::{exit_through_java, panic_will_be_caught};
use typehop::{Error, Exit};

fn main() -> ExitCode {
    let (Cli { global, command }, given) = arguments::parse();
    #[cfg(unix)]
    {
        terminal::stdout::reserve();
        crashes::blame_plugins();
    }
    // Freeing every dialect piece by piece would take a tenth of a short command's time.
    let front = ManuallyDrop::new(Front::new(&global, command.is_brief()));
    terminal::log::start(global.log_level(), front.secrets().clone());
    let secrets = front.secrets().clone();
    panic::set_hook(Box::new(move |panic| {
        if !panic_will_be_caught() {
            let fault = Error::failed(format!("internal fault: {}", panic.to_string().replace('\n', " ")));
            let fault = fault.hint("this is a bug in typehop; please report it, with the command that led to it");
            terminal::log::error(&fault, &secrets);
        }
    }));
    // Unwinding drops the connections, which rolls back.
    let code = match panic::catch_unwind(AssertUnwindSafe(|| commands::run(&front, command, &given))) {
        Ok(Ok(())) => 0,
        Ok(Err(error)) => {
            terminal::log::error(&error, front.secrets());
            error.exit as u8
        }
        Err(_) => Exit::Failed as u8,
    };
    exit_through_java(code);
    ExitCode::from(code)
}
