//! The real stdout, which only the front writes to. What a plugin or a driver prints goes to stderr.

use std::fs::File;
use std::io::{self, IsTerminal, LineWriter, Write};
use std::sync::OnceLock;

static RESERVED: OnceLock<File> = OnceLock::new();

/// Moves it out of the reach of other code, unless an argument names it as a file.
#[cfg(unix)]
#[allow(unsafe_code)]
pub fn reserve() {
    use std::os::fd::AsFd;

    const PATHS: [&str; 3] = ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"];
    if std::env::args_os().any(|word| PATHS.iter().any(|path| word.to_string_lossy().ends_with(path))) {
        return;
    }
    if let Ok(copy) = io::stdout().as_fd().try_clone_to_owned() {
        RESERVED.get_or_init(|| copy.into());
        // SAFETY: both descriptors stay open, so nothing that owns one is left with a stale number.
        unsafe { libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO) };
    }
}

pub fn writer() -> Box<dyn Write + Send> {
    match RESERVED.get() {
        Some(file) => Box::new(LineWriter::new(file)),
        None => Box::new(io::stdout()),
    }
}

pub fn is_terminal() -> bool {
    RESERVED.get().map_or_else(|| io::stdout().is_terminal(), File::is_terminal)
}
